//! Putting the shims in place beside the user's own hooks, and taking them out again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::base::Base;
use super::receive::protected_patterns;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::{process, text};

/// One script serves every hook: it goes by its own name.
const SHIM: &str = include_str!("../../hooks/shim.sh");
const MARK: &str = "\n# diffproof-shim:";
const KEPT_EXTENSION: &str = "before-diffproof";
/// Where the shim looks when diffproof is not on PATH.
const PROGRAM_KEY: &str = "diffproof.program";
/// In a folder of hooks that lies outside the repository: the repositories that installed into it.
const USERS_FILE: &str = "diffproof.repositories";

const CLIENT_HOOKS: [&str; 3] = ["pre-push", "pre-merge-commit", "pre-commit"];
const SERVER_HOOKS: [&str; 1] = ["pre-receive"];
/// Texts in the hooks that Lefthook and the pre-commit framework write.
const LEFTHOOK_MARK: &str = "call_lefthook";
const PRE_COMMIT_MARK: &str = "pre-commit.com";
/// The pre-commit framework gives this to a hook that it finds in its place, and keeps running it.
const LEGACY_EXTENSION: &str = "legacy";

#[derive(Serialize)]
pub(crate) struct Changed {
    version: u32,
    pub(crate) folder: PathBuf,
    pub(crate) hooks: Vec<ChangedHook>,
    pub(crate) notes: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct ChangedHook {
    pub(crate) name: &'static str,
    /// Whether the user has a hook of this name too.
    pub(crate) has_own: bool,
}

/// A bare repository is a server, and any other is one if `server` says so.
pub(crate) fn install(repo: &Repo, server: bool) -> Result<Changed> {
    let is_server = server || repo.root().is_err();
    let folder = Folder::of(repo)?;
    let names: &[&'static str] = if is_server { &SERVER_HOOKS } else { &CLIENT_HOOKS };
    let slots = names.iter().map(|name| folder.slot(name)).collect::<Result<Vec<_>>>()?;
    slots.iter().try_for_each(Slot::check_room)?;

    fs_err::create_dir_all(&folder.path)?;
    repo.set_config(PROGRAM_KEY, Some(&std::env::current_exe()?.to_string_lossy()))?;
    let mut changed = folder.unchanged();
    if folder.is_shared {
        folder.set_user(repo, true)?;
        changed.notes.push("Other repositories may share this folder. Only those that ran `diffproof hook install` are gated.".to_owned());
    } else if !folder.path.starts_with(repo.common_dir()) {
        changed.notes.push("This folder is in the working tree: commit the hooks to share them.".to_owned());
    }
    if slots.iter().any(|slot| slot.holds(LEFTHOOK_MARK)) {
        changed.notes.push(
            "Lefthook removes these whenever it installs its own. diffproof's docs/hooks.md has a recipe that lasts."
                .to_owned(),
        );
    }
    changed.notes.push(match Base::find(repo, None) {
        _ if is_server => format!("Protected: {}.", protected_patterns(repo).join(", ")),
        Ok(base) => format!("The base is {}.", base.tip.name),
        Err(_) => format!(
            "There is no base yet: push `main`, or run `git config {} REMOTE/BRANCH`.",
            Repo::BASE_KEY
        ),
    });
    for slot in slots {
        changed.hooks.push(slot.install()?);
    }
    Ok(changed)
}

pub(crate) fn uninstall(repo: &Repo) -> Result<Changed> {
    let folder = Folder::of(repo)?;
    repo.set_config(PROGRAM_KEY, None)?;
    let mut changed = folder.unchanged();
    let others = if folder.is_shared { folder.set_user(repo, false)? } else { 0 };
    if others > 0 {
        changed.notes.push(
            "This repository is no longer gated. The shims stay for the others that use them.".to_owned(),
        );
        return Ok(changed);
    }
    for name in CLIENT_HOOKS.into_iter().chain(SERVER_HOOKS) {
        changed.hooks.extend(folder.slot(name)?.uninstall()?);
    }
    Ok(changed)
}

struct Folder {
    path: PathBuf,
    /// It is outside the repository, as a global `core.hooksPath` is.
    is_shared: bool,
}

impl Folder {
    fn of(repo: &Repo) -> Result<Self> {
        let mut path = repo.hooks_dir()?;
        if path.exists() && !path.is_dir() {
            return Err(Error::config(format!(
                "git looks for hooks in {}, which is not a folder",
                path.display()
            ))
            .hint("see where that is set with `git config --show-origin core.hooksPath`"));
        }
        // Husky rewrites the folder `_` at each `npm install`, and runs the scripts beside it.
        if path.ends_with("_") && path.join("h").is_file() {
            path.pop();
        }
        let is_own =
            path.starts_with(repo.common_dir()) || repo.root().is_ok_and(|root| path.starts_with(root));
        Ok(Self { path, is_shared: !is_own })
    }

    fn unchanged(&self) -> Changed {
        Changed { version: 1, folder: self.path.clone(), hooks: Vec::new(), notes: Vec::new() }
    }

    fn slot(&self, name: &'static str) -> Result<Slot> {
        let at = |path: PathBuf| -> Result<Slot> {
            Ok(Slot { name, kept: path.with_extension(KEPT_EXTENSION), content: content_of(&path)?, path })
        };
        let usual = at(self.path.join(name))?;
        let moved = at(usual.path.with_extension(LEGACY_EXTENSION))?;
        Ok(if usual.is_users() && usual.holds(PRE_COMMIT_MARK) && moved.holds(MARK) { moved } else { usual })
    }

    /// Adds the repository to the folder's users or removes it, and gives their number.
    fn set_user(&self, repo: &Repo, is_user: bool) -> Result<usize> {
        let file = self.path.join(USERS_FILE);
        let listed = content_of(&file)?;
        let this = repo.common_dir().to_string_lossy();
        let others = listed.iter().flat_map(|listed| listed.lines()).filter(|user| *user != this);
        let users: BTreeSet<&str> = others.chain(is_user.then_some(&*this)).collect();
        if !users.is_empty() {
            fs_err::write(file, Vec::from_iter(users.iter().copied()).join("\n"))?;
        } else if listed.is_some() {
            fs_err::remove_file(file)?;
        }
        Ok(users.len())
    }
}

/// The place of one hook.
struct Slot {
    name: &'static str,
    path: PathBuf,
    /// Where the user's own hook is while the shim is in its place.
    kept: PathBuf,
    content: Option<String>,
}

impl Slot {
    fn holds(&self, mark: &str) -> bool {
        self.content.as_ref().is_some_and(|content| content.contains(mark))
    }

    fn is_users(&self) -> bool {
        self.content.is_some() && !self.holds(MARK)
    }

    /// Something may have replaced the shim since it was installed. Neither of the user's two hooks is lost.
    fn check_room(&self) -> Result<()> {
        if self.is_users() && content_of(&self.kept)?.is_some_and(|kept| Some(kept) != self.content) {
            let (path, kept) = (self.path.display(), self.kept.display());
            return Err(Error::config(format!(
                "{path} is not diffproof's, and {kept} holds an earlier hook"
            ))
            .hint("merge the two into the first, delete the second, and install again"));
        }
        Ok(())
    }

    fn install(self) -> Result<ChangedHook> {
        if self.is_users() {
            fs_err::rename(&self.path, &self.kept)?;
        }
        // Whole or not at all: on a server, a push may arrive at any moment.
        let draft = self.path.with_extension("diffproof-draft");
        fs_err::write(&draft, text::with_lf(SHIM))?;
        process::make_executable(&draft)?;
        fs_err::rename(draft, &self.path)?;
        Ok(ChangedHook { name: self.name, has_own: self.kept.symlink_metadata().is_ok() })
    }

    fn uninstall(self) -> Result<Option<ChangedHook>> {
        if !self.holds(MARK) {
            return Ok(None);
        }
        // The framework has written its hook again, and would refuse to run the copy that was kept.
        if !self.path.ends_with(self.name)
            && content_of(&self.kept)?.is_some_and(|kept| kept.contains(PRE_COMMIT_MARK))
        {
            fs_err::remove_file(&self.kept)?;
        }
        let has_own = self.kept.symlink_metadata().is_ok();
        if has_own { fs_err::rename(&self.kept, &self.path) } else { fs_err::remove_file(&self.path) }?;
        Ok(Some(ChangedHook { name: self.name, has_own }))
    }
}

/// None if nothing is there. A link to nothing is still the user's, and reads as empty.
fn content_of(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(path.is_symlink().then(String::new));
    }
    Ok(Some(text::decode(&fs_err::read(path)?).into_owned()))
}
