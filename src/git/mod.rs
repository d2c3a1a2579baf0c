//! Revisions and the working tree as read-only snapshots, and the diff between two of them.

mod command;
mod diff;
mod draft;
mod export;
mod lineage;
mod merging;
mod notes;
mod objects;
mod quarantine;
mod reftable;
mod repo;
mod snapshot;
mod worktree;

pub(crate) use diff::{Change, ChangeKind, diff, line_diff};
pub(crate) use merging::Incoming;
pub(crate) use quarantine::Quarantine;
pub(crate) use repo::{Repo, Revision};
pub(crate) use snapshot::{File, Mode, Snapshot};

use crate::error::{Error, Kind};

pub(crate) type BlobId = gix::ObjectId;
pub(crate) type CommitId = gix::ObjectId;

impl From<gix::Error> for Error {
    fn from(error: gix::Error) -> Self {
        Self::caused_by(Kind::Git, &error)
    }
}

/// For the errors of gix's lower crates, which have no common type.
fn failed(error: impl std::fmt::Display) -> Error {
    Error::git(error.to_string())
}
