//! A merge that has not been committed yet: what is coming in, and the tree that it makes.

use gix::index::entry::Flags;

use super::snapshot::Listing;
use super::worktree::mode_of;
use super::{CommitId, Repo, Snapshot};
use crate::error::{Error, Result};
use crate::text;

/// A commit that is being merged into `HEAD`.
#[derive(Clone, Debug)]
pub(crate) struct Incoming {
    pub(crate) commit: CommitId,
    /// Its local branch, if it has one.
    pub(crate) branch: Option<String>,
}

impl Repo {
    /// Empty when no merge is under way.
    pub(crate) fn incoming(&self) -> Result<Vec<Incoming>> {
        let id = |hex: &str| CommitId::from_hex(hex.trim().as_bytes()).ok();
        // While `git merge` is still running, it names the other side only in the environment.
        let mut heads: Vec<(CommitId, Option<String>)> = std::env::vars_os()
            .filter_map(|(key, name)| {
                Some((id(key.to_str()?.strip_prefix("GITHEAD_")?)?, name.into_string().ok()))
            })
            .collect();
        if heads.is_empty() {
            let (merge, squash) = (self.state_file("MERGE_HEAD")?, self.state_file("SQUASH_MSG")?);
            let squashed = squash.lines().find_map(|line| line.strip_prefix("commit "));
            let listed = merge.lines().chain(squashed.filter(|_| merge.is_empty()));
            heads.extend(listed.filter_map(id).map(|commit| (commit, None)));
        }
        let branches = if heads.is_empty() { Vec::new() } else { self.references("refs/heads/")? };
        let incoming = |(commit, typed): (CommitId, Option<String>)| {
            let at_commit = branches.iter().filter(|(_, tip)| *tip == commit);
            let names = at_commit.filter_map(|(name, _)| name.strip_prefix("refs/heads/"));
            let branch = names.min_by_key(|name| Some(*name) != typed.as_deref());
            Incoming { commit, branch: branch.map(str::to_owned) }
        };
        Ok(heads.into_iter().map(incoming).collect())
    }

    /// The files that the next commit would have. They have no commit yet, so `merged` stands for them.
    pub(crate) fn staged(&self, merged: CommitId) -> Result<Snapshot> {
        let index = self.objects.with(gix::Repository::index_or_empty)?;
        let mut listing = Listing::default();
        for entry in index.entries().iter().filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD)) {
            let name = entry.path(&index);
            if entry.stage_raw() != 0 {
                return Err(Error::git(format!("{name} still has a conflict"))
                    .hint("resolve it, then run `git add` and `git commit`"));
            } else if entry.mode.is_sparse() {
                listing.add_tree(&self.objects, name, entry.id)?;
            } else {
                listing.add(name, entry.id, mode_of(entry.mode));
            }
        }
        Ok(Snapshot::new(self.objects.clone(), listing, Some(merged)))
    }

    /// A file in this worktree's own git folder; empty if there is none.
    fn state_file(&self, name: &str) -> Result<String> {
        let path = self.objects.with(|repo| repo.git_dir().join(name));
        Ok(if path.exists() { text::decode(&fs_err::read(path)?).into_owned() } else { String::new() })
    }
}
