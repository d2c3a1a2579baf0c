//! How commits and branches are related.

use super::{CommitId, Repo, Revision};
use crate::error::Result;

/// Enough digits of a commit's id to stay unique as a repository grows.
const SHORT_ID: usize = 12;

impl Repo {
    /// Whether the object is here, and is a commit.
    pub(crate) fn has_commit(&self, id: CommitId) -> bool {
        self.objects.with(|repo| repo.find_commit(id).is_ok())
    }

    /// Whether `ancestor` is `commit` or in its history.
    pub(crate) fn contains(&self, commit: CommitId, ancestor: CommitId) -> Result<bool> {
        Ok(commit == ancestor || self.objects.with(|repo| repo.is_ancestor(ancestor, commit))?)
    }

    /// Whether two commits share no history. A shallow clone cannot tell.
    pub(crate) fn are_unrelated(&self, one: CommitId, other: CommitId) -> bool {
        self.objects
            .with(|repo| matches!((repo.is_shallow(), repo.merge_base(one, other)), (Ok(false), Ok(None))))
    }

    /// A commit by the first of `names` that stands for it, and otherwise by its id.
    pub(crate) fn naming<'a>(&self, commit: CommitId, names: impl IntoIterator<Item = &'a str>) -> Revision {
        let short = commit.to_hex_with_len(SHORT_ID).to_string();
        let stands_for_it = |name: &String| self.find(name) == Some(commit);
        let name = names.into_iter().map(str::to_owned).chain([short]).find(stands_for_it);
        Revision { name: name.unwrap_or_else(|| commit.to_string()), commit }
    }

    pub(crate) fn remotes(&self) -> Vec<String> {
        self.objects.with(|repo| repo.remote_names().iter().map(ToString::to_string).collect())
    }

    /// The full names of the references that start with `prefix`, and their objects.
    pub(crate) fn references(&self, prefix: &str) -> Result<Vec<(String, CommitId)>> {
        self.objects.with(|repo| {
            let mut found = Vec::new();
            for reference in repo.references()?.prefixed(prefix)? {
                let reference = reference.map_err(super::failed)?;
                found.extend(reference.try_id().map(|id| (reference.name().to_string(), id.detach())));
            }
            Ok(found)
        })
    }
}
