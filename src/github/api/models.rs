//! The few fields of GitHub's objects that the gate reads.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct User {
    pub(crate) login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl User {
    pub(crate) fn is(&self, login: &str) -> bool {
        self.login.eq_ignore_ascii_case(login)
    }

    pub(crate) fn is_bot(&self) -> bool {
        self.kind.as_deref().is_some_and(|kind| kind != "User") || self.login.ends_with("[bot]")
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Repository {
    pub(crate) full_name: String,
    pub(crate) default_branch: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Branch {
    #[serde(rename = "ref")]
    pub(crate) name: String,
    pub(crate) sha: String,
    /// None once a fork has been deleted.
    pub(crate) repo: Option<Repository>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Pull {
    pub(crate) number: u64,
    state: String,
    pub(crate) user: Option<User>,
    pub(crate) head: Branch,
    pub(crate) base: Branch,
}

impl Pull {
    pub(crate) fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub(crate) fn is_from_outside(&self, repository: &str) -> bool {
        !self.head.repo.as_ref().is_some_and(|repo| repo.full_name.eq_ignore_ascii_case(repository))
    }

    /// Whether its base is other than the default branch.
    pub(crate) fn is_into_side_branch(&self) -> bool {
        let default = self.base.repo.as_ref().and_then(|repo| repo.default_branch.as_ref());
        default.is_some_and(|default| *default != self.base.name)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Comment {
    pub(crate) id: u64,
    body: Option<String>,
    /// None once the account has been deleted.
    pub(crate) user: Option<User>,
    pub(crate) created_at: String,
    pub(crate) updated_at: String,
    pub(crate) html_url: Option<String>,
    pub(crate) author_association: Option<String>,
    /// The app that wrote it in the user's name.
    pub(crate) performed_via_github_app: Option<App>,
}

impl Comment {
    pub(crate) fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    pub(crate) fn is_by(&self, login: &str) -> bool {
        self.user.as_ref().is_some_and(|user| user.is(login))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct App {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Pending,
    Success,
    Failure,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CommitStatus {
    pub(crate) context: String,
    pub(crate) state: State,
    pub(crate) description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) target_url: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Artifact {
    pub(crate) id: u64,
    pub(crate) name: String,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Deployment {
    pub(crate) id: u64,
}

#[derive(Debug, Deserialize)]
pub(crate) struct DeploymentStatus {
    pub(crate) state: String,
    pub(crate) environment_url: Option<String>,
}
