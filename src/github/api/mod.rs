//! Every call that the gate makes to GitHub's REST API.

mod models;
mod transport;

use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

pub(super) use models::{Artifact, Comment, CommitStatus, Pull, State};
use models::{Deployment, DeploymentStatus};
use transport::Transport;

use super::Runner;
use crate::error::Result;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub(super) struct Api {
    transport: Transport,
    /// `/repos/OWNER/NAME`
    repo: String,
}

impl Api {
    pub(super) fn new(runner: &Runner) -> Result<Self> {
        Ok(Self { transport: Transport::new(runner)?, repo: format!("/repos/{}", runner.repository) })
    }

    pub(super) fn pull(&self, number: u64) -> Result<Pull> {
        self.transport.get(&format!("{}/pulls/{number}", self.repo))?.json()
    }

    /// All of them, or those from `owner:branch`.
    pub(super) fn open_pulls(&self, head: Option<&str>) -> Result<Vec<Pull>> {
        let filter = head.map(|head| format!("&head={}", encode(head))).unwrap_or_default();
        self.transport.list(&format!("{}/pulls?state=open{filter}", self.repo))
    }

    /// Oldest first.
    pub(super) fn comments(&self, pull: u64) -> Result<Vec<Comment>> {
        self.transport.list(&format!("{}/issues/{pull}/comments", self.repo))
    }

    /// Gives the new comment, unless GitHub's answer was lost. `known` are the comments that were there before.
    pub(super) fn add_comment(&self, pull: u64, body: &str, known: &[Comment]) -> Result<Option<Comment>> {
        let is_new_copy = |comment: &Comment| {
            comment.body().trim() == body.trim() && known.iter().all(|old| old.id != comment.id)
        };
        let has_arrived = || Ok(self.comments(pull)?.iter().any(is_new_copy));
        let path = format!("{}/issues/{pull}/comments", self.repo);
        let reply =
            self.transport.send_unless(Method::POST, &path, Some(&json!({ "body": body })), has_arrived)?;
        reply.map(|reply| reply.json()).transpose()
    }

    /// False if the comment is gone.
    pub(super) fn edit_comment(&self, id: u64, body: &str) -> Result<bool> {
        self.change_comment(Method::PATCH, id, Some(&json!({ "body": body })))
    }

    pub(super) fn delete_comment(&self, id: u64) -> Result<()> {
        self.change_comment(Method::DELETE, id, None).map(drop)
    }

    fn change_comment(&self, method: Method, id: u64, body: Option<&Value>) -> Result<bool> {
        let reply = self.transport.send(method, &format!("{}/issues/comments/{id}", self.repo), body)?;
        if reply.is_not_found() { Ok(false) } else { reply.success().map(|()| true) }
    }

    pub(super) fn can_write(&self, login: &str) -> Result<bool> {
        let reply =
            self.transport.get(&format!("{}/collaborators/{}/permission", self.repo, encode(login)))?;
        Ok(!reply.is_not_found()
            && matches!(reply.json::<Value>()?["permission"].as_str(), Some("admin" | "maintain" | "write")))
    }

    /// False too where the token may not read the organisation's teams, as the workflow's own cannot.
    pub(super) fn is_in_team(&self, org: &str, team: &str, login: &str) -> Result<bool> {
        let [org, team, login] = [org, team, login].map(encode);
        let reply = self.transport.get(&format!("/orgs/{org}/teams/{team}/memberships/{login}"))?;
        Ok(!reply.is_not_found() && !reply.is_forbidden() && reply.json::<Value>()?["state"] == "active")
    }

    /// Those with this context, newest first.
    pub(super) fn statuses(&self, commit: &str, context: &str) -> Result<Vec<CommitStatus>> {
        let path = format!("{}/commits/{commit}/statuses", self.repo);
        let mut statuses: Vec<CommitStatus> = self.transport.list_if_visible(&path)?;
        statuses.retain(|status| status.context.eq_ignore_ascii_case(context));
        Ok(statuses)
    }

    pub(super) fn add_status(&self, commit: &str, status: &CommitStatus) -> Result<()> {
        let has_arrived = || Ok(self.statuses(commit, &status.context)?.first() == Some(status));
        let (path, body) = (format!("{}/statuses/{commit}", self.repo), serde_json::to_value(status)?);
        let reply = self.transport.send_unless(Method::POST, &path, Some(&body), has_arrived)?;
        reply.map_or(Ok(()), |reply| reply.success())
    }

    pub(super) fn artifacts(&self, run: &str) -> Result<Vec<Artifact>> {
        let path = format!("{}/actions/runs/{run}/artifacts?per_page=100", self.repo);
        Ok(serde_json::from_value(self.transport.get(&path)?.json::<Value>()?["artifacts"].take())?)
    }

    /// The address of the commit's newest deployment to this environment, once that has succeeded.
    pub(super) fn deployed_url(&self, commit: &str, environment: &str) -> Result<Option<String>> {
        let path = format!("{}/deployments?sha={commit}&environment={}", self.repo, encode(environment));
        let deployments: Vec<Deployment> = self.transport.list(&path)?;
        let Some(newest) = deployments.iter().map(|deployment| deployment.id).max() else { return Ok(None) };
        let statuses: Vec<DeploymentStatus> =
            self.transport.list(&format!("{}/deployments/{newest}/statuses", self.repo))?;
        // A deployment turns inactive when another branch deploys to the same environment.
        let current = statuses.into_iter().find(|status| status.state != "inactive");
        Ok(current.filter(|status| status.state == "success").and_then(|status| status.environment_url))
    }
}

fn encode(word: &str) -> String {
    utf8_percent_encode(word, RESERVED).to_string()
}
