//! Copying the checkout's installed packages to the base, where installing would only fetch the same again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use rayon::prelude::*;
use regex::Regex;

use crate::config::{self, App};
use crate::error::Result;
use crate::git::Snapshot;
use crate::process;

const PACKAGES: &str = "node_modules";
/// Each package manager rewrites one of these when it installs.
const STAMPS: [&str; 5] =
    [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".bin"];
/// Tools keep compiled code here, which is the working tree's.
const CACHES: [&str; 6] = [".cache", ".vite", ".vite-temp", ".vitest", ".astro", ".tmp"];
const INSTALL_SCRIPTS: [&str; 4] = ["preinstall", "install", "postinstall", "prepare"];
/// As install scripts, these make nothing that the copy lacks and a dev server would not make again.
const HARMLESS_TOOLS: [&str; 7] =
    ["husky", "lefthook", "simple-git-hooks", "patch-package", "svelte-kit", "nuxt", "nuxi"];

static PLAIN_INSTALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:cd ([\w./-]+) && )?(?:(?:npm|pnpm|yarn|bun) (?:ci|install|i)|yarn)(?: --[\w-]+)*$")
        .expect("a valid pattern")
});
/// Settings that copy the repository's own code into `node_modules`, so that the base would run the head's.
static COPIES_OWN_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)"file:|"injected"|inject-?workspace|install-links"#).expect("a valid pattern")
});

/// The packages that the working tree runs on.
pub(super) struct Installed<'a> {
    checkout: &'a Path,
    /// Each `node_modules`, from the repository's root.
    folders: BTreeSet<String>,
    /// They change when the user installs again.
    pub(super) stamps: Vec<SystemTime>,
}

impl<'a> Installed<'a> {
    /// `None` unless a copy would do all that these `install` commands do.
    pub(super) fn find(
        checkout: &'a Path,
        snapshot: &Snapshot,
        installs: &[(&App, &String)],
    ) -> Option<Self> {
        let mut found = Self { checkout, folders: BTreeSet::new(), stamps: Vec::new() };
        for (app, line) in installs {
            let moved = PLAIN_INSTALL.captures(line.trim())?.get(1);
            let root = config::join(&app.root, moved.map_or(".", |dir| dir.as_str()));
            let packages = checkout.join(&root).join(PACKAGES);
            let stamp = |name: &&str| packages.join(name).metadata().ok()?.modified().ok();
            found.stamps.push(STAMPS.iter().filter_map(stamp).max()?);
            for file in snapshot.under(&root) {
                let (dir, name) = file.path.rsplit_once('/').unwrap_or((".", &file.path));
                if !["package.json", ".npmrc", "pnpm-workspace.yaml"].contains(&name) {
                    continue;
                }
                let source = snapshot.text(&file.path).ok()??;
                if COPIES_OWN_CODE.is_match(&source) || builds_on_install(&source) {
                    return None;
                }
                let folder = config::join(dir, PACKAGES);
                if checkout.join(&folder).is_dir() && snapshot.under(&folder).is_empty() {
                    found.folders.insert(folder);
                }
            }
        }
        (!found.folders.is_empty()).then_some(found)
    }

    /// Copies, and never links: what the base's tools write must not reach the checkout.
    pub(super) fn copy_to(&self, export: &Path) -> Result<()> {
        self.folders.iter().try_for_each(|folder| self.copy_folder(Path::new(folder), export))
    }

    fn copy_folder(&self, folder: &Path, export: &Path) -> Result<()> {
        process::check_interrupt()?;
        fs_err::create_dir_all(export.join(folder))?;
        let entries = fs_err::read_dir(self.checkout.join(folder))?.collect::<Result<Vec<_>, _>>()?;
        entries.par_iter().try_for_each(|entry| -> Result<()> {
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
            let (from, to) = (entry.path(), export.join(&path));
            if folder.ends_with(PACKAGES) && CACHES.iter().any(|name| path.ends_with(name)) {
                return Ok(());
            }
            if kind.is_dir() {
                self.copy_folder(&path, export)?;
            } else if kind.is_symlink() {
                // A link to a workspace's package must lead to the base's own.
                let target = fs_err::read_link(&from)?;
                let moved = target.strip_prefix(self.checkout).ok().map(|inner| export.join(inner));
                process::symlink(&moved.unwrap_or(target), &to)?;
            } else if kind.is_file() {
                fs_err::copy(&from, &to)?;
                // pnpm's launchers name the folder that they were installed in.
                if folder.ends_with(".bin")
                    && let Ok(launcher) = std::fs::read_to_string(&to)
                {
                    let (old, new) = (self.checkout.join(""), export.join(""));
                    fs_err::write(&to, launcher.replace(&*old.to_string_lossy(), &new.to_string_lossy()))?;
                }
            }
            Ok(())
        })
    }
}

fn builds_on_install(manifest: &str) -> bool {
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Manifest {
        scripts: BTreeMap<String, String>,
    }
    let scripts = serde_json::from_str::<Manifest>(manifest).unwrap_or_default().scripts;
    let commands = INSTALL_SCRIPTS.iter().filter_map(|name| scripts.get(*name));
    let mut programs =
        commands.flat_map(|line| line.split(['&', ';'])).filter_map(|part| part.split_whitespace().next());
    programs.any(|program| !HARMLESS_TOOLS.contains(&program))
}
