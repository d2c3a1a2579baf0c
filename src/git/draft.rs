//! A file that is not written yet, for the questions that are asked before an edit.

use gix::worktree::stack::state::ignore::Source;

use super::snapshot::{Listing, Unstaged};
use super::{Mode, Repo, Snapshot, failed};
use crate::error::Result;

impl Repo {
    /// A commit's snapshot with other text at one path, or without that file.
    pub(crate) fn with_draft(&self, commit: &Snapshot, path: &str, text: Option<&str>) -> Result<Snapshot> {
        let mut listing = Listing::default();
        for file in commit.files().iter().filter(|file| file.path != path) {
            listing.add(commit.raw_name(file), file.id, file.mode);
        }
        if let Some(bytes) = text.map(str::as_bytes) {
            let hash = self.objects.with(gix::Repository::object_hash);
            let id = gix::objs::compute_hash(hash, gix::objs::Kind::Blob, bytes).map_err(failed)?;
            let mode = commit.get(path).map(|file| file.mode).filter(|mode| *mode == Mode::Executable);
            listing.add(path.into(), id, mode.unwrap_or(Mode::File));
            listing.unstaged.insert(id, Unstaged::Bytes(bytes.to_vec()));
        }
        Ok(Snapshot::new(self.objects.clone(), listing, None))
    }

    /// Whether git would leave a file at this path out of the working tree's snapshot.
    pub(crate) fn ignores(&self, path: &str) -> Result<bool> {
        self.objects.with(|git| {
            let index = git.index_or_empty()?;
            let mut rules = git.excludes(&index, None, Source::WorktreeThenIdMappingIfNotSkipped)?;
            Ok(index.entry_by_path(path.into()).is_none() && rules.at_path(path, None)?.is_excluded())
        })
    }
}
