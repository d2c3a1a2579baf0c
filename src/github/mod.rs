//! The gate on a pull request, in three jobs.
//!
//! `plan` and `publish` can write to GitHub, and read the branch only as git objects. `record` runs the
//! branch's code and can write nothing. None trusts another: each works out the plan and who approved it anew.

mod annotations;
mod api;
mod codeowners;
mod commands;
mod comment;
mod decisions;
mod event;
mod evidence;
mod fetch;
mod job;
mod plan;
mod preview;
mod publish;
mod queue;
mod record;
mod review;
mod runner;
mod status;
mod target;
mod workflows;

pub(crate) use annotations::inert;
pub(crate) use job::{Job, Options, Outcome};
pub(crate) use publish::JobResult;
pub(crate) use runner::Runner;
pub(crate) use workflows::{ACTION_PLACEHOLDER, workflow_files};
