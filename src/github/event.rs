//! What started this run. An event only says where to look: the facts come from the API, as they are now.

use serde_json::Value;

use super::Runner;
use crate::error::{Error, Result};
use crate::text;

pub(super) struct Event {
    /// None where the event is about no pull request.
    pub(super) about: Option<About>,
    /// The commit that the event saw at the head.
    pub(super) commit: Option<String>,
    pub(super) comment: Option<CommentEvent>,
}

pub(super) enum About {
    Pull(u64),
    /// The open pull request from `owner:branch`, which may be among those that the event lists.
    Branch {
        label: String,
        listed: Vec<u64>,
    },
    /// The open pull request whose head is the event's commit.
    Commit,
    /// A merge queue's temporary branch, and the commit that it was built on.
    Queue {
        branch: String,
        parent: Option<String>,
    },
}

#[derive(Clone, Copy)]
pub(super) struct CommentEvent {
    pub(super) id: u64,
    pub(super) is_new: bool,
    pub(super) is_edit: bool,
}

impl Event {
    pub(super) fn read(runner: &Runner) -> Result<Self> {
        let payload: Value = serde_json::from_str(&text::decode(&fs_err::read(&runner.event_path)?))
            .map_err(|error| Error::usage(format!("GITHUB_EVENT_PATH does not name a JSON file: {error}")))?;
        let text = |pointer| payload.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
        let number = |pointer| payload.pointer(pointer).and_then(Value::as_u64);
        let (about, commit) = match runner.event_name.as_str() {
            "pull_request" | "pull_request_target" => (
                number("/pull_request/number").or(number("/number")).map(About::Pull),
                text("/pull_request/head/sha"),
            ),
            "issue_comment" => {
                let is_on_pull = payload["issue"]["pull_request"].is_object();
                (number("/issue/number").filter(|_| is_on_pull).map(About::Pull), None)
            }
            "merge_group" => {
                let queue = |branch| About::Queue { branch, parent: text("/merge_group/base_sha") };
                let is_over = payload["action"] == "destroyed";
                (text("/merge_group/head_ref").filter(|_| !is_over).map(queue), text("/merge_group/head_sha"))
            }
            "workflow_run" => (about_run(&payload["workflow_run"], runner), text("/workflow_run/head_sha")),
            "deployment_status" => (Some(About::Commit), text("/deployment/sha")),
            _ => (None, None),
        };
        let comment =
            number("/comment/id").filter(|_| runner.event_name == "issue_comment").map(|id| CommentEvent {
                id,
                is_new: payload["action"] == "created",
                is_edit: payload["action"] == "edited",
            });
        Ok(Self { about, commit, comment })
    }
}

fn about_run(run: &Value, runner: &Runner) -> Option<About> {
    let branch = run["head_branch"].as_str();
    match run["event"].as_str().unwrap_or("pull_request") {
        "merge_group" => Some(About::Queue { branch: branch?.to_owned(), parent: None }),
        "deployment_status" => Some(About::Commit),
        "pull_request" | "pull_request_target" => {
            let source = run["head_repository"]["full_name"].as_str().unwrap_or(&runner.repository);
            // For a fork the list is empty, or names the fork's own pull requests.
            let is_ours = source.eq_ignore_ascii_case(&runner.repository);
            let listed = run["pull_requests"].as_array().filter(|_| is_ours).into_iter().flatten();
            let listed = listed.filter_map(|pull| pull["number"].as_u64()).collect();
            let owner = source.split('/').next()?;
            Some(About::Branch { label: format!("{owner}:{}", branch.unwrap_or_default()), listed })
        }
        _ => None,
    }
}
