//! Files of the head that the app under test would not find.

use super::{Case, Comparison};
use crate::error::{Error, Result};
use crate::git::Mode;
use crate::text::some_of;

impl Case {
    /// The working tree runs where it is, so a run there says nothing of a changed file that is not checked out.
    pub(super) fn require_changes_on_disk(&self) -> Result<()> {
        let Comparison { repo, head, .. } = &self.comparison;
        if head.commit().is_some() {
            return Ok(());
        }
        let root = repo.root()?;
        let planned = self.plan.workflows.iter().flat_map(|workflow| &workflow.files);
        let is_left_out = |path: &&String| head.get(path).is_some_and(|file| !head.is_in(root, file));
        let left_out = indexmap::IndexSet::<_>::from_iter(planned.filter(is_left_out));
        if left_out.is_empty() {
            return Ok(());
        }
        let paths = some_of(&Vec::from_iter(left_out), 5);
        Err(Error::git(format!("this sparse checkout leaves out changed files: {paths}")).hint(
            "record the commit with `--head HEAD`, or add their folders with `git sparse-checkout add`",
        ))
    }

    /// A likely cause of a failure, where a commit was exported.
    pub(super) fn missing_from_export(&self) -> Option<String> {
        let head = Some(&self.comparison.head).filter(|head| head.commit().is_some())?;
        let missing =
            head.files().iter().filter(|file| file.mode == Mode::Submodule || head.is_lfs_pointer(file));
        let paths: Vec<&str> = missing.map(|file| file.path.as_str()).collect();
        (!paths.is_empty()).then(|| {
            format!(
                "A commit is recorded without its submodules and Git LFS files: {}. If the app needs them, check the commit out and verify it without `--head`.",
                some_of(&paths, 5)
            )
        })
    }
}
