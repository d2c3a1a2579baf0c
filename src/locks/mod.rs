//! Keeping tests, and the gate's own files, out of the author's reach.

use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::error::Result;
use crate::git::{Change, Snapshot};

pub(crate) struct Request<'a> {
    /// The merge base.
    pub(crate) base: &'a Snapshot,
    pub(crate) head: &'a Snapshot,
    pub(crate) changes: &'a [Change],
    pub(crate) settings: &'a Settings,
    /// The unlocks that stand, oldest first.
    pub(crate) checkpoints: &'a [Unlock],
}

/// A person's `unlock`.
pub(crate) struct Unlock {
    pub(crate) digest: String,
    pub(crate) on_this_branch: bool,
    /// None where only the digest is known, as for a comment on a pull request.
    pub(crate) checkpoint: Option<Checkpoint>,
}

/// The tests and locked files as a person accepted them, path by path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Locks {
    pub(crate) version: u32,
    pub(crate) digest: String,
    pub(crate) findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    pub(crate) rule: &'static str,
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) message: String,
    pub(crate) unlocked: bool,
}

impl Locks {
    /// The findings that still wait for `unlock`.
    pub(crate) fn blocking(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.unlocked)
    }

    /// Whether a change to the gate's own files waits for `unlock`. Nothing runs until it has one.
    pub(crate) fn gate_changed(&self) -> bool {
        self.blocking().any(|finding| finding.rule == "gate-changed")
    }

    /// The tests and locked files that the branch added or changed: what an `unlock` would cover.
    pub(crate) fn covered_paths(&self) -> Vec<&str> {
        self.findings.iter().map(|finding| finding.path.as_str()).collect()
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {}
    }
}

pub(crate) fn check(_request: &Request) -> Result<Locks> {
    Ok(Locks { version: 1, digest: crate::digest::of_bytes(b""), findings: Vec::new() })
}
