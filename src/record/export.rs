//! A revision's files outside the repository, with what `install` made of them kept for the next time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::app::{PREPARE_TIMEOUT, run_step};
use super::environment::Environment;
use super::packages::Installed;
use super::{Event, Progress};
use crate::config::{App, MAP_FILE};
use crate::error::{Error, Kind, Result};
use crate::git::Snapshot;
use crate::home::Home;
use crate::{digest, process};

/// The files that decide what an install does.
const MANIFESTS: [&str; 20] = [
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "yarn.lock",
    ".yarnrc.yml",
    ".npmrc",
    "bun.lock",
    "bun.lockb",
    "pyproject.toml",
    "poetry.lock",
    "uv.lock",
    "Pipfile.lock",
    "Gemfile",
    "Gemfile.lock",
    "composer.lock",
    "go.sum",
    "Cargo.lock",
    "mix.lock",
];
/// An install that makes one of these has built the code, so it is good for no other revision.
const BUILD_OUTPUTS: [&str; 7] = ["dist", "build", "out", "lib", "target", ".next", ".output"];
const KEPT_EXPORTS: usize = 4;
const INSTALLED_LIST: &str = "installed.json";

/// No other command uses the folder until this is dropped.
pub(crate) struct Export {
    /// The revision's root.
    pub(crate) dir: PathBuf,
    _lock: File,
}

impl Export {
    /// Exports `snapshot`, and runs each app's `install` unless the same manifests were installed before.
    /// Where `head` is the working tree and has the same manifests, its packages are copied instead.
    pub(crate) fn install(
        home: &Home,
        snapshot: &Snapshot,
        head: &Snapshot,
        apps: &[&App],
        checkout: Option<&Path>,
        progress: Progress,
    ) -> Result<Self> {
        let exports = home.cache_dir("exports")?;
        let installs: Vec<(&App, &String)> =
            apps.iter().filter_map(|app| Some((*app, app.install.as_ref()?))).collect();
        let commands: Vec<_> = installs.iter().map(|(app, line)| (&app.root, line)).collect();
        let decides = |path: &str| {
            !commands.is_empty()
                && (is_manifest(path) || commands.iter().any(|(_, line)| line.contains(name_of(path))))
        };
        let manifests = snapshot.tree_digest(decides);
        // A commit under judgement gets a clean install, and so does its base.
        let at_hand = checkout
            .filter(|_| head.commit().is_none() && head.tree_digest(decides) == manifests)
            .and_then(|checkout| Installed::find(checkout, snapshot, &installs));
        let stamps = at_hand.as_ref().map(|packages| &packages.stamps);
        let (slot, lock) = claim_slot(&exports, &digest::of(&(&commands, manifests, stamps)))?;
        prune(&exports);

        let (dir, list) = (slot.join("tree"), slot.join(INSTALLED_LIST));
        let installed: Option<BTreeSet<PathBuf>> =
            fs_err::read(&list).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let installed =
            installed.filter(|paths| paths.iter().all(|path| dir.join(path).symlink_metadata().is_ok()));
        if installed.is_none() && list.exists() {
            fs_err::remove_file(&list)?;
        }
        fs_err::create_dir_all(&dir)?;
        clear_except(&dir, Path::new(""), installed.as_ref().unwrap_or(&BTreeSet::new()))?;
        snapshot.export(&dir)?;

        if installed.is_some() {
            progress(Event::Doing("install: reused, as the lockfiles are the same".to_owned()));
        } else if let Some(packages) = at_hand {
            progress(Event::Doing(
                "install: copying your packages, as the lockfiles are the same".to_owned(),
            ));
            packages.copy_to(&dir)?;
            fs_err::write(&list, serde_json::to_vec(&made_in(&dir, snapshot)?)?)?;
        } else if !installs.is_empty() {
            for (app, line) in &installs {
                let environment = Environment::from_files(app, checkout, &|_| {})?;
                let mut command = process::shell(line, &dir.join(&app.root));
                command.envs(&environment.0);
                let secrets: BTreeMap<_, _> =
                    environment.0.into_iter().filter(|(_, value)| value.len() >= 8).collect();
                run_step("install", line, command, PREPARE_TIMEOUT, &secrets, progress)?;
            }
            let made = made_in(&dir, snapshot)?;
            let is_served = |path: &PathBuf| {
                apps.iter()
                    .filter_map(|app| app.served_dir())
                    .any(|served| Path::new(&served).starts_with(path))
            };
            if !made
                .iter()
                .any(|path| is_served(path) || BUILD_OUTPUTS.iter().any(|name| path.ends_with(name)))
            {
                fs_err::write(&list, serde_json::to_vec(&made)?)?;
            }
        }
        Ok(Self { dir, _lock: lock })
    }

    /// An app that starts in the checkout, where its packages are, fails here without an `install`.
    pub(super) fn explain(&self, app: &App, mut error: Error) -> Error {
        let root = self.dir.join(&app.root);
        let manifest = fs_err::read_to_string(root.join("package.json")).unwrap_or_default();
        let needs_packages =
            ["\"dependencies\"", "\"devDependencies\""].iter().any(|key| manifest.contains(key));
        let mut folders = root.ancestors().take_while(|folder| folder.starts_with(&self.dir));
        let has_packages = folders.any(|folder| folder.join("node_modules").exists());
        if error.kind == Kind::App && app.install.is_none() && needs_packages && !has_packages {
            error.message += "; this copy of the revision has no packages, as the map gives no `install`";
            error.hints = vec![format!("give the app an `install:`, such as `npm ci`, in {MAP_FILE}")];
        }
        error
    }
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_manifest(path: &str) -> bool {
    let name = name_of(path);
    MANIFESTS.contains(&name)
        || name.starts_with("requirements")
        || [".prisma", ".patch"].iter().any(|end| name.ends_with(end))
}

/// An install can hold its own absolute path, so a folder is reused in place, and a second user gets another.
fn claim_slot(exports: &Path, key: &str) -> Result<(PathBuf, File)> {
    for number in 1.. {
        let slot = exports.join(format!("{key}-{number}"));
        let lock = fs_err::File::create(slot.with_extension("lock"))?.into_file();
        match lock.try_lock() {
            Ok(()) => return Ok((slot, lock)),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
    unreachable!("some slot is free")
}

/// Deletes the exports that were used longest ago. A cache that cannot be pruned still works.
fn prune(exports: &Path) {
    let slots = std::fs::read_dir(exports)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_dir());
    let mut slots: Vec<PathBuf> = slots.collect();
    slots.sort_by_cached_key(|slot| {
        std::cmp::Reverse(slot.with_extension("lock").metadata().and_then(|lock| lock.modified()).ok())
    });
    for slot in slots.iter().skip(KEPT_EXPORTS) {
        if let Ok(lock) = File::options().create(true).append(true).open(slot.with_extension("lock"))
            && lock.try_lock().is_ok()
        {
            let _ = std::fs::remove_file(slot.join(INSTALLED_LIST));
            let _ = std::fs::remove_dir_all(slot);
        }
    }
}

/// Removes whatever an earlier revision or its build left.
fn clear_except(root: &Path, folder: &Path, kept: &BTreeSet<PathBuf>) -> Result<()> {
    for entry in fs_err::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        match entry.file_type()?.is_dir() {
            _ if kept.contains(&path) => {}
            true if kept.iter().any(|inner| inner.starts_with(&path)) => clear_except(root, &path, kept)?,
            true => fs_err::remove_dir_all(entry.path())?,
            false => fs_err::remove_file(entry.path())?,
        }
    }
    Ok(())
}

/// The topmost paths in `dir` that are not the snapshot's.
fn made_in(dir: &Path, snapshot: &Snapshot) -> Result<BTreeSet<PathBuf>> {
    let mut made = BTreeSet::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(folder) = pending.pop() {
        for entry in fs_err::read_dir(dir.join(&folder))? {
            let path = folder.join(entry?.file_name());
            let Some(name) = path.to_str().map(|name| name.replace('\\', "/")) else { continue };
            if !snapshot.under(&name).is_empty() {
                pending.push(path);
            } else if snapshot.get(&name).is_none() {
                made.insert(path);
            }
        }
    }
    Ok(made)
}
