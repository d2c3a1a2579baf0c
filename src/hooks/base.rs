//! The branch that a clone's hooks guard.

use crate::error::Result;
use crate::git::{Repo, Revision};

pub(super) struct Base {
    pub(super) tip: Revision,
    /// None for a local branch.
    pub(super) remote: Option<String>,
    /// Its name without the remote's.
    pub(super) branch: String,
}

impl Base {
    pub(super) fn find(repo: &Repo, flag: Option<&str>) -> Result<Self> {
        let tip = flag.map_or_else(|| repo.default_base(), |name| repo.resolve(name));
        let tip = tip.map_err(|error| {
            error.hint(format!("name the hooks' base with `git config {} REMOTE/BRANCH`", Repo::BASE_KEY))
        })?;
        let (remote, branch) = split(repo, &tip.name);
        Ok(Self { tip, remote, branch })
    }

    /// Whether `branch` on `remote` is a base: this one, or the remote's own default.
    pub(super) fn is(&self, repo: &Repo, remote: &str, branch: &str) -> bool {
        self.branch == branch
            || repo.default_branch_of(remote) == Some(format!("refs/remotes/{remote}/{branch}"))
    }
}

/// `origin/main` as its remote and its branch.
pub(super) fn split(repo: &Repo, name: &str) -> (Option<String>, String) {
    let name =
        ["refs/remotes/", "refs/heads/"].iter().find_map(|place| name.strip_prefix(place)).unwrap_or(name);
    let on_remote = |remote: String| {
        let branch = name.strip_prefix(&remote)?.strip_prefix('/')?.to_owned();
        Some((Some(remote), branch))
    };
    repo.remotes().into_iter().find_map(on_remote).unwrap_or((None, name.to_owned()))
}
