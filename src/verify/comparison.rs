//! Two revisions, their diff, and the rules that judge it.

use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::error::Result;
use crate::git::{self, Change, Repo, Revision, Snapshot};
use crate::home::Home;
use crate::text::shell_word;
use crate::{impact, locks};

pub(crate) struct Comparison {
    pub(crate) repo: Repo,
    pub(crate) home: Home,
    /// The base as the user knows it, such as `origin/main`.
    pub(crate) base_name: String,
    /// The merge base, where the diff starts.
    pub(crate) base: Snapshot,
    /// The tip of the base branch, where the rules come from.
    pub(crate) tip: Snapshot,
    pub(crate) head: Snapshot,
    /// The head's branch, if it is one.
    pub(crate) branch: Option<String>,
    pub(crate) changes: Vec<Change>,
    pub(crate) settings: Settings,
    /// The `--base` and `--head` that name this comparison again, for commands to be pasted.
    pub(crate) flags: String,
}

impl Comparison {
    /// As `--base` and `--head` name them, in the repository around the current folder.
    pub(crate) fn open(base: Option<&str>, head: Option<&str>) -> Result<Self> {
        Self::open_in(&std::env::current_dir()?, base, head)
    }

    /// As `open`, in the repository around `dir`.
    pub(crate) fn open_in(dir: &Path, base: Option<&str>, head: Option<&str>) -> Result<Self> {
        let repo = Repo::around(dir)?;
        let flag = |name, value: Option<&str>| {
            value.map(|value| format!(" --{name} {}", shell_word(value))).unwrap_or_default()
        };
        let flags = flag("base", base) + &flag("head", head);
        let base = base.map_or_else(|| repo.default_base(), |name| repo.resolve(name))?;
        let head_name = head.unwrap_or("HEAD");
        let head_commit = repo.resolve(head_name)?.commit;
        let merge_base = repo.merge_base(&base, head_commit)?;
        let head = if head.is_some() { repo.snapshot(head_commit)? } else { repo.working_tree()? };
        let branch = repo.branch_named(head_name);
        Ok(Self { flags, ..Self::between(repo, base, merge_base, head, branch)? })
    }

    pub(crate) fn between(
        repo: Repo,
        target: Revision,
        from: git::CommitId,
        head: Snapshot,
        branch: Option<String>,
    ) -> Result<Self> {
        let base = repo.snapshot(from)?;
        let tip = if target.commit == from { base.clone() } else { repo.snapshot(target.commit)? };
        let settings = Settings::load(&target.name, &|path| tip.text(path), &|path| head.text(path))?;
        let changes = git::diff(&base, &head)?;
        Ok(Self {
            repo,
            home: Home::locate()?,
            base_name: target.name,
            base,
            tip,
            head,
            branch,
            changes,
            settings,
            flags: String::new(),
        })
    }

    /// The apps that the head's map lists.
    pub(crate) fn declared_apps(&self) -> Vec<impact::DeclaredApp> {
        impact::DeclaredApp::all_in(&self.settings.map)
    }

    pub(crate) fn impact_cache(&self) -> PathBuf {
        self.home.cache.join("impact")
    }

    pub(crate) fn locks_given(&self, checkpoints: &[locks::Unlock]) -> Result<locks::Locks> {
        let Self { base, head, changes, settings, .. } = self;
        locks::check(&locks::Request { base, head, changes, settings, checkpoints })
    }
}
