//! Finding the repository, and naming its revisions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::objects::Objects;
use super::reftable::Reftable;
use super::snapshot::Listing;
use super::{CommitId, Mode, Snapshot, worktree};
use crate::error::{Error, Result};
use crate::text;

#[derive(Clone)]
pub(crate) struct Repo {
    pub(super) objects: Arc<Objects>,
    root: Option<PathBuf>,
    common_dir: PathBuf,
    reftable: Option<Reftable>,
}

/// A commit, and the name by which the user knows it.
#[derive(Clone, Debug)]
pub(crate) struct Revision {
    pub(crate) name: String,
    pub(crate) commit: CommitId,
}

impl Repo {
    pub(crate) const BASE_KEY: &str = "diffproof.base";

    /// The repository around the current folder, or the one that `GIT_DIR` names.
    pub(crate) fn discover() -> Result<Self> {
        Self::around(&std::env::current_dir()?)
    }

    /// As `discover`, from another folder.
    pub(crate) fn around(dir: &Path) -> Result<Self> {
        Self::discover_and(&crate::process::real_path(dir)?, |_| Ok(()))
    }

    /// As `around`, with a chance to change where objects are read from.
    pub(super) fn discover_and(
        here: &Path,
        adjust: impl FnOnce(&mut gix::ThreadSafeRepository) -> Result<()>,
    ) -> Result<Self> {
        let mut shared =
            gix::ThreadSafeRepository::discover_with_environment_overrides(here).map_err(|error| {
                Error::git(format!("{} is not in a git repository that can be read", here.display()))
                    .note(error.to_string())
                    .hint("change to your project's folder, or run `git init`")
            })?;
        adjust(&mut shared)?;
        Self::new(shared)
    }

    pub(crate) fn open(dir: &Path) -> Result<Self> {
        Self::new(gix::ThreadSafeRepository::open(dir)?)
    }

    fn new(shared: gix::ThreadSafeRepository) -> Result<Self> {
        let objects = Arc::new(Objects::new(shared));
        let (root, common_dir) = objects.with(|repo| -> Result<_> {
            Ok((
                repo.workdir().map(crate::process::real_path).transpose()?,
                crate::process::real_path(repo.common_dir())?,
            ))
        })?;
        let reftable = objects.with(|repo| Reftable::of(repo.git_dir(), &common_dir));
        Ok(Self { objects, root, common_dir, reftable })
    }

    /// The top of the working tree.
    pub(crate) fn root(&self) -> Result<&Path> {
        self.root.as_deref().ok_or_else(|| {
            Error::git("this repository has no working tree").hint("name a commit with `--head REV`")
        })
    }

    /// The `.git` folder that all linked worktrees share.
    pub(crate) fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    pub(crate) fn config(&self, key: &str) -> Option<String> {
        self.objects.with(|repo| repo.config_snapshot().string(key).map(|value| value.to_string()))
    }

    /// The checked-out branch; none when `HEAD` is detached.
    pub(crate) fn branch(&self) -> Option<String> {
        self.target_of("HEAD")?.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// The local branch that `name` stands for, if it is one.
    pub(crate) fn branch_named(&self, name: &str) -> Option<String> {
        if name == "HEAD" {
            return self.branch();
        }
        let short = name.strip_prefix("refs/heads/").unwrap_or(name);
        self.find(&format!("refs/heads/{short}")).map(|_| short.to_owned())
    }

    pub(crate) fn find(&self, name: &str) -> Option<CommitId> {
        if let Some(reftable) = &self.reftable {
            return reftable.commit(name);
        }
        self.objects
            .with(|repo| Some(repo.rev_parse_single(name).ok()?.object().ok()?.peel_to_commit().ok()?.id))
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Revision> {
        if let Some(commit) = self.find(name) {
            return Ok(Revision { name: name.to_owned(), commit });
        }
        let branches = self.branches();
        if branches.is_empty() && self.find("HEAD").is_none() {
            return Err(no_commits());
        }
        let error = Error::git(format!("`{name}` is not a commit in this repository"));
        let remote = format!("origin/{name}");
        let suggestion = branches.iter().map(String::as_str).find(|branch| *branch == remote);
        Err(match suggestion.or_else(|| text::closest(name, branches.iter().map(String::as_str))) {
            Some(branch) => error.hint(format!("did you mean `{branch}`?")),
            None if self.is_shallow() => shallow(error),
            None => error.hint("run `git fetch`, or see the branches with `git branch --all`"),
        })
    }

    /// The base that a flag names, else the one in git's configuration.
    pub(crate) fn chosen_base(&self, flag: Option<&str>) -> Option<String> {
        flag.map(str::to_owned).or_else(|| self.config(Self::BASE_KEY))
    }

    /// Git's `diffproof.base`, else the remote's default branch, else its `main` or `master`, else the local one.
    pub(crate) fn default_base(&self) -> Result<Revision> {
        if let Some(name) = self.chosen_base(None) {
            return self.resolve(&name);
        }
        let remotes: Vec<String> =
            self.objects.with(|repo| repo.remote_names().iter().map(ToString::to_string).collect());
        let remote = remotes
            .iter()
            .find(|name| *name == "origin")
            .or(remotes.first())
            .map_or("origin", String::as_str);
        let candidates = self.default_branch_of(remote).into_iter().chain(
            [format!("refs/remotes/{remote}"), "refs/heads".to_owned()]
                .into_iter()
                .flat_map(|place| [format!("{place}/main"), format!("{place}/master")]),
        );
        for reference in candidates {
            if let Some(commit) = self.find(&reference) {
                let name = reference.splitn(3, '/').last().unwrap_or(&reference).to_owned();
                return Ok(Revision { name, commit });
            }
        }
        if self.find("HEAD").is_none() {
            return Err(no_commits());
        }
        let error = Error::git("there is no `main`, `master` or remote default branch to compare with")
            .hint("name the branch that you will merge into with `--base REV`");
        Err(if self.is_shallow() { shallow(error) } else { error })
    }

    /// The full name of the reference that `REMOTE/HEAD` points at.
    pub(crate) fn default_branch_of(&self, remote: &str) -> Option<String> {
        self.target_of(&format!("refs/remotes/{remote}/HEAD"))
    }

    fn target_of(&self, symbolic: &str) -> Option<String> {
        if let Some(reftable) = &self.reftable {
            return reftable.target(symbolic);
        }
        self.objects.with(|repo| {
            Some(repo.try_find_reference(symbolic).ok()??.target().try_name()?.as_bstr().to_string())
        })
    }

    pub(crate) fn merge_base(&self, base: &Revision, head: CommitId) -> Result<CommitId> {
        let found =
            self.objects.with(|repo| repo.merge_base(base.commit, head).map(|id| id.map(|id| id.detach())));
        match found {
            Ok(Some(commit)) => Ok(commit),
            _ if self.is_shallow() => {
                Err(shallow(Error::git(format!("no common ancestor with `{}`", base.name))))
            }
            Ok(None) => Err(Error::git(format!("no common ancestor with `{}`", base.name))
                .hint("name the branch that this one began from with `--base REV`")),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn snapshot(&self, commit: CommitId) -> Result<Snapshot> {
        let tree =
            self.objects.with(|repo| -> Result<_> { Ok(repo.find_commit(commit)?.tree_id()?.detach()) })?;
        Snapshot::of_tree(self.objects.clone(), tree, Some(commit))
    }

    /// Only these paths of a commit, without listing the rest.
    pub(crate) fn excerpt(&self, commit: CommitId, paths: &BTreeSet<&str>) -> Result<Snapshot> {
        let mut listing = Listing::default();
        self.objects.with(|repo| -> Result<()> {
            let tree = repo.find_commit(commit)?.tree()?;
            for path in paths {
                if let Some(entry) = tree.lookup_entry(path.split('/'))?
                    && let Some(mode) = Mode::of(entry.mode().kind())
                {
                    listing.add((*path).into(), entry.object_id(), mode);
                }
            }
            Ok(())
        })?;
        Ok(Snapshot::new(self.objects.clone(), listing, Some(commit)))
    }

    /// The files that git does not ignore, as they are on disk.
    pub(crate) fn working_tree(&self) -> Result<Snapshot> {
        worktree::snapshot(self)
    }

    fn is_shallow(&self) -> bool {
        self.objects.with(|repo| repo.is_shallow().unwrap_or(false))
    }

    fn branches(&self) -> Vec<String> {
        if let Some(reftable) = &self.reftable {
            return reftable.branches();
        }
        self.objects
            .with(|repo| {
                let references = repo.references().ok()?;
                Some(
                    references
                        .all()
                        .ok()?
                        .flatten()
                        .map(|branch| branch.name().shorten().to_string())
                        .collect(),
                )
            })
            .unwrap_or_default()
    }
}

fn no_commits() -> Error {
    Error::git("this repository has no commits, so there is nothing to compare with")
        .hint("make the first one with `git add -A && git commit -m 'Start'`")
}

fn shallow(error: Error) -> Error {
    error
        .note("this is a shallow clone, which lacks the history between the branches")
        .hint("run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or check out with `fetch-depth: 0`")
}
