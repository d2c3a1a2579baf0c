//! References that are kept as a reftable, which gix cannot read, so git is asked.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::CommitId;

#[derive(Clone)]
pub(super) struct Reftable {
    git_dir: PathBuf,
}

impl Reftable {
    pub(super) fn of(git_dir: &Path, common_dir: &Path) -> Option<Self> {
        common_dir.join("reftable").is_dir().then(|| Self { git_dir: git_dir.to_owned() })
    }

    pub(super) fn commit(&self, name: &str) -> Option<CommitId> {
        self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])?
            .parse()
            .ok()
    }

    /// The full name of the reference that a symbolic one points at.
    pub(super) fn target(&self, name: &str) -> Option<String> {
        self.ask(&["symbolic-ref", "--quiet", "--", name])
    }

    pub(super) fn branches(&self) -> Vec<String> {
        self.ask(&["for-each-ref", "--format=%(refname:short)"])
            .iter()
            .flat_map(|names| names.lines())
            .map(str::to_owned)
            .collect()
    }

    fn ask(&self, args: &[&str]) -> Option<String> {
        let answer = Command::new("git").arg("--git-dir").arg(&self.git_dir).args(args).output().ok()?;
        answer.status.success().then(|| crate::text::decode(&answer.stdout).trim().to_owned())
    }
}
