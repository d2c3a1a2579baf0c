//! What an app needs from the other packages of its repository: libraries built, and a server running.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::apps::runner;
use crate::config::{self, App};
use crate::error::Result;
use crate::git::Snapshot;

const SERVER_FOLDERS: [&str; 3] = ["api", "server", "backend"];
const VITE_CONFIGS: [&str; 4] = ["vite.config.ts", "vite.config.js", "vite.config.mts", "vite.config.mjs"];

static PROXY_PORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)\bproxy\s*:.*?//(?:localhost|127\.0\.0\.1):(\d{2,5})").expect("a valid pattern")
});

static OWN_PORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bserver\s*:\s*\{[^{}]*\bport\s*:\s*(\d{2,5})").expect("a valid pattern"));

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    name: String,
    main: Value,
    exports: Value,
    scripts: BTreeMap<String, String>,
    dependencies: BTreeMap<String, IgnoredAny>,
    dev_dependencies: BTreeMap<String, IgnoredAny>,
}

pub(super) struct Workspace<'a> {
    snapshot: &'a Snapshot,
    /// By folder.
    packages: BTreeMap<&'a str, Package>,
}

impl<'a> Workspace<'a> {
    pub(super) fn read(snapshot: &'a Snapshot) -> Result<Self> {
        let mut packages = BTreeMap::new();
        for file in snapshot.files() {
            let (dir, name) = file.path.rsplit_once('/').unwrap_or((".", &file.path));
            // The folder goes into commands as it is.
            let is_plain = || dir.chars().all(|c| c.is_alphanumeric() || "-_./@".contains(c));
            if name == "package.json" && is_plain() {
                let source = snapshot.text(&file.path)?.unwrap_or_default();
                packages.insert(dir, serde_json::from_str(&source).unwrap_or_default());
            }
        }
        Ok(Self { snapshot, packages })
    }

    /// Adds to a guessed app the builds that it imports, and the server that it proxies to.
    pub(super) fn complete(&self, mut app: App) -> Result<App> {
        let Some(start) = app.start.clone() else { return Ok(app) };
        let mut used = Vec::new();
        self.add_dependencies(&app.root, &mut BTreeSet::new(), &mut used);
        let builds: Vec<String> = used
            .into_iter()
            .filter(|dir| *dir != app.root && self.needs_build(dir))
            .map(|dir| self.command(&app.root, dir, "", "build"))
            .collect();
        app.setup = (!builds.is_empty()).then(|| builds.join(" && "));
        if let Some((dir, port)) = self.server_of(&app.root)? {
            // Left alone, it would take the app's own $PORT.
            let server = self.command(&app.root, dir, &format!("PORT={port} "), "dev");
            app.start = Some(format!("{server} & {start}"));
            app.ready = Some(format!("http://localhost:{port}"));
        }
        Ok(app)
    }

    /// A command that seems to prepare the app's database. It may write to the user's own, so it is only offered.
    pub(super) fn seeding(&self, root: &str) -> Result<Option<String>> {
        let mut dirs = std::iter::once(root).chain(self.server_of(root)?.map(|(dir, _)| dir));
        let prepares = |name: &&String| {
            (name.contains("seed") || name.contains("migrate"))
                && !(name.contains("remote") || name.contains("prod"))
                && name.chars().all(|c| c.is_alphanumeric() || ":-_".contains(c))
        };
        Ok(dirs.find_map(|dir| {
            Some(self.command(root, dir, "", self.packages.get(dir)?.scripts.keys().find(prepares)?))
        }))
    }

    /// Each package comes after those that it depends on.
    fn add_dependencies(&self, dir: &str, seen: &mut BTreeSet<&'a str>, ordered: &mut Vec<&'a str>) {
        let Some(user) = self.packages.get(dir) else { return };
        for (&other, Package { name, .. }) in &self.packages {
            let is_used = user.dependencies.contains_key(name) || user.dev_dependencies.contains_key(name);
            if is_used && seen.insert(other) {
                self.add_dependencies(other, seen, ordered);
                ordered.push(other);
            }
        }
    }

    /// Whether it is imported from a folder that git does not have.
    fn needs_build(&self, dir: &str) -> bool {
        let package = &self.packages[dir];
        let entries = format!("{}{}", package.main, package.exports);
        let mut paths = entries.split('"').filter(|entry| entry.ends_with("js"));
        package.scripts.contains_key("build")
            && paths.any(|path| {
                let folder = path.trim_start_matches("./").split_once('/');
                folder.is_some_and(|(folder, _)| self.snapshot.under(&config::join(dir, folder)).is_empty())
            })
    }

    /// The package beside the app that its Vite proxy leads to, and the port that it expects.
    fn server_of(&self, root: &str) -> Result<Option<(&'a str, u16)>> {
        let port = port_in_vite_config(self.snapshot, root, &PROXY_PORT)?;
        let server = SERVER_FOLDERS.iter().find_map(|name| {
            let beside = config::join(root, &format!("../{name}"));
            let (dir, package) = self.packages.get_key_value(beside.as_str())?;
            (*dir != root && package.scripts.contains_key("dev")).then_some(*dir)
        });
        Ok(server.zip(port))
    }

    /// Runs a script of the package in `dir`, from the app's `root`.
    fn command(&self, root: &str, dir: &str, variables: &str, script: &str) -> String {
        let run = format!("{variables}{} {script}", runner(self.snapshot, dir));
        if dir == root {
            return run;
        }
        let (from, to) = (folders(root), folders(dir));
        let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
        let way = [vec![".."; from.len() - shared], to[shared..].to_vec()].concat().join("/");
        format!("(cd {way} && {run})")
    }
}

/// The port that Vite's configuration gives its own server.
pub(super) fn vite_port(snapshot: &Snapshot, root: &str) -> Result<Option<u16>> {
    port_in_vite_config(snapshot, root, &OWN_PORT)
}

fn port_in_vite_config(snapshot: &Snapshot, root: &str, pattern: &Regex) -> Result<Option<u16>> {
    let mut port = None;
    for name in VITE_CONFIGS {
        let source = snapshot.text(&config::join(root, name))?.unwrap_or_default();
        port = port.or(pattern.captures(&source).and_then(|found| found[1].parse().ok()));
    }
    Ok(port)
}

fn folders(path: &str) -> Vec<&str> {
    path.split('/').filter(|part| *part != ".").collect()
}
