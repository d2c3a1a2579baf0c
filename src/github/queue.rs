//! A merge queue's commit: a pull request on top of the base and of those ahead of it.

use crate::error::{Error, Kind, Result};
use crate::git::Snapshot;
use crate::verify::Comparison;

#[derive(Clone)]
pub(super) struct Group {
    pub(super) reference: String,
    pub(super) commit: String,
    /// What the queue put the pull request on top of.
    pub(super) parent: String,
    pub(super) pull: u64,
}

impl Group {
    /// GitHub names the branch `gh-readonly-queue/BASE/pr-NUMBER-PARENT`.
    pub(super) fn new(branch: &str, commit: &str, parent: Option<&str>) -> Result<Self> {
        let parts = || {
            let (number, named_parent) = branch.rsplit_once("/pr-")?.1.split_once('-')?;
            Some((number.parse().ok()?, named_parent))
        };
        let (pull, named_parent) = parts()
            .ok_or_else(|| Error::new(Kind::Github, format!("`{branch}` is not a merge queue's branch")))?;
        Ok(Self {
            reference: format!("refs/heads/{}", branch.strip_prefix("refs/heads/").unwrap_or(branch)),
            commit: commit.to_owned(),
            parent: parent.unwrap_or(named_parent).to_owned(),
            pull,
        })
    }
}

/// Whether the group changes nothing but what the pull request does, so that what people decided carries over.
/// A file that both sides changed is git's merge of the two, which only the recording can judge.
pub(super) fn adds_nothing(group: &Comparison, pull: &Comparison) -> bool {
    let id = |snapshot: &Snapshot, path| snapshot.get(path).map(|file| (file.id, file.mode));
    let is_the_pulls = |path| {
        let (before, after) = (id(&pull.base, path), id(&pull.head, path));
        before != after && (id(&group.head, path) == after || id(&group.base, path) != before)
    };
    group.changes.iter().flat_map(|change| change.paths()).all(is_the_pulls)
}
