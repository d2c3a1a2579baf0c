//! The apps under test, and how to start those that the map does not describe.

use super::dev_script::{Port, Scripts};
use super::priority;
use super::workspace::vite_port;
use crate::config::{self, App, Map};
use crate::error::Result;
use crate::git::Snapshot;
use crate::impact;

#[derive(Clone, Debug)]
pub(crate) struct PlannedApp {
    pub(crate) config: App,
    /// The patterns of all its pages.
    pub(crate) routes: Vec<String>,
    /// Its router runs in the browser, so a static server answers every page with `index.html`.
    pub(crate) client_routed: bool,
    /// What its URLs start with and its routes do not: `/docs`, or `/#` for a hash router.
    pub(crate) base_path: Option<String>,
    /// Its pages `/404` and `/500` answer with those statuses.
    pub(super) has_error_routes: bool,
}

impl PlannedApp {
    /// Its sign-in page, if the map has no page of it signed in.
    pub(crate) fn unused_sign_in(&self) -> Option<&str> {
        let is_used = self.config.pages.values().any(|page| page.needs.is_some());
        priority::sign_in_page(self.routes.iter().map(String::as_str)).filter(|_| !is_used)
    }
}

struct PackageManager {
    lockfile: &'static str,
    install: &'static str,
    run: &'static str,
    /// What stands between a script's name and its own flags.
    separator: &'static str,
}

const NPM: PackageManager =
    PackageManager { lockfile: "package-lock.json", install: "npm ci", run: "npm run", separator: " --" };
const PACKAGE_MANAGERS: [PackageManager; 5] = [
    PackageManager {
        lockfile: "pnpm-lock.yaml",
        install: "pnpm install --frozen-lockfile",
        run: "pnpm run",
        separator: "",
    },
    PackageManager {
        lockfile: "yarn.lock",
        install: "yarn install --frozen-lockfile",
        run: "yarn run",
        separator: "",
    },
    PackageManager {
        lockfile: "bun.lock",
        install: "bun install --frozen-lockfile",
        run: "bun run",
        separator: "",
    },
    PackageManager {
        lockfile: "bun.lockb",
        install: "bun install --frozen-lockfile",
        run: "bun run",
        separator: "",
    },
    NPM,
];

pub(crate) fn resolve_apps(head: &Snapshot, map: &Map, found: &[impact::App]) -> Result<Vec<PlannedApp>> {
    let mut roots: Vec<&str> = map.apps.iter().map(|app| app.root.as_str()).collect();
    if roots.is_empty() {
        roots.extend(found.iter().map(|app| app.root.as_str()));
        roots.dedup();
    }
    if roots.is_empty() {
        roots.push(".");
    }
    let planned = |root: &str| {
        let found: Vec<_> = found.iter().filter(|app| app.root == root).collect();
        let mut config =
            map.app(root).cloned().unwrap_or_else(|| App { root: root.to_owned(), ..App::default() });
        if config.start.is_none() && config.static_dir.is_none() && config.url.is_none() {
            let guess = guess_app(head, root, found.first().copied())?;
            config = App {
                start: guess.start,
                static_dir: guess.static_dir,
                install: config.install.or(guess.install),
                port: config.port.or(guess.port),
                ..config
            };
        }
        let routes = found.iter().flat_map(|app| &app.routes).map(|route| route.pattern.clone()).collect();
        Ok(PlannedApp {
            config,
            routes,
            base_path: found.iter().find_map(|app| app.base_path.clone()),
            client_routed: found.iter().any(|app| app.client_routed),
            has_error_routes: found.iter().any(|app| matches!(app.framework, "Next.js" | "Astro")),
        })
    };
    roots.into_iter().map(planned).collect()
}

/// How the app at `root` most likely starts, from its `package.json` and lockfile.
pub(super) fn guess_app(head: &Snapshot, root: &str, found: Option<&impact::App>) -> Result<App> {
    let source = head.text(&config::join(root, "package.json"))?;
    let scripts: Scripts = source.and_then(|source| serde_json::from_str(&source).ok()).unwrap_or_default();
    let app = App { root: root.to_owned(), ..App::default() };
    let Some((name, port)) = scripts.serving() else {
        let served = found.and_then(|app| app.static_dir.as_deref());
        return Ok(App { static_dir: served.map(|dir| relative(root, dir)), ..app });
    };

    let locked = nearest_lockfile(head, root);
    let manager = locked.as_ref().map_or(&NPM, |(manager, _)| manager);
    let flags =
        if port == Port::Flag { format!("{} --port $PORT", manager.separator) } else { String::new() };
    let port = match port {
        Port::Named(port) => Some(port),
        Port::Usual(usual) => Some(vite_port(head, root)?.unwrap_or(usual)),
        Port::Flag | Port::Environment => None,
    };
    let install = match locked {
        Some((manager, 0)) => manager.install.to_owned(),
        Some((manager, levels)) => format!("cd {} && {}", vec![".."; levels].join("/"), manager.install),
        None => "npm install".to_owned(),
    };
    Ok(App { install: Some(install), start: Some(format!("{} {name}{flags}", manager.run)), port, ..app })
}

/// What runs a script of the package in `dir`, such as `npm run`.
pub(super) fn runner(head: &Snapshot, dir: &str) -> &'static str {
    nearest_lockfile(head, dir).map_or(NPM.run, |(manager, _)| manager.run)
}

/// The package manager, and how many folders above `root` its lockfile is.
fn nearest_lockfile(head: &Snapshot, root: &str) -> Option<(&'static PackageManager, usize)> {
    let depth = if root == "." { 0 } else { root.split('/').count() };
    (0..=depth).find_map(|levels| {
        let dir = config::join(root, &"../".repeat(levels));
        let manager = PACKAGE_MANAGERS
            .iter()
            .find(|manager| head.get(&config::join(&dir, manager.lockfile)).is_some())?;
        Some((manager, levels))
    })
}

fn relative(root: &str, dir: &str) -> String {
    config::join(".", if root == "." { dir } else { dir.strip_prefix(root).unwrap_or(dir) })
}
