//! From a diff to the pages that it reaches.

mod analysis;
mod cache;
mod change;
mod evaluate;
mod files;
mod findings;
mod frameworks;
mod graph;
mod paths;
mod project;
mod resolve;
mod roles;
mod routing;
mod source;
mod specs;
mod title;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use self::cache::Cache;
use self::files::Files;
use self::frameworks::Site;
use self::project::Project;
use crate::error::Result;
use crate::git::{Change, Snapshot};

pub(crate) struct Request<'a> {
    pub(crate) base: &'a Snapshot,
    pub(crate) head: &'a Snapshot,
    pub(crate) changes: &'a [Change],
    /// Empty to discover them.
    pub(crate) apps: &'a [DeclaredApp],
    /// A folder that may not exist yet, and may not be writable.
    pub(crate) cache: Option<&'a Path>,
}

#[derive(Clone, Debug)]
pub(crate) struct DeclaredApp {
    /// `.` or `apps/web`.
    pub(crate) root: String,
    /// The folder that diffproof serves, from the repository's root.
    pub(crate) static_dir: Option<String>,
}

impl DeclaredApp {
    pub(crate) fn all_in(map: &crate::config::Map) -> Vec<Self> {
        map.apps.iter().map(|app| Self { root: app.root.clone(), static_dir: app.served_dir() }).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Impact {
    pub(crate) apps: Vec<App>,
    /// One for each change.
    pub(crate) files: Vec<FileImpact>,
    pub(crate) routes: Vec<AffectedRoute>,
    pub(crate) endpoints: Vec<AffectedEndpoint>,
    /// Where the analysis fell back to something coarser, and why.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct App {
    pub(crate) root: String,
    /// Its name as people know it, such as `Next.js`. Plain HTML is `HTML`.
    pub(crate) framework: &'static str,
    /// For plain HTML, the folder that is `/`, from the repository's root.
    pub(crate) static_dir: Option<String>,
    /// Its router runs in the browser.
    pub(crate) client_routed: bool,
    /// What its configuration puts before each route: `/docs`, or `/#` for a hash router.
    pub(crate) base_path: Option<String>,
    /// Every page at the head.
    pub(crate) routes: Vec<Route>,
    /// The request handlers that its framework finds by their paths.
    pub(crate) endpoints: Vec<Route>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Route {
    pub(crate) pattern: String,
    /// The page's own file.
    pub(crate) file: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Effect {
    Runtime,
    None,
    /// Nothing explains the file, or some changed part of it: the plan asks.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct FileImpact {
    pub(crate) path: String,
    pub(crate) effect: Effect,
    pub(crate) reason: String,
    /// The change cannot matter, whoever loads the file.
    pub(crate) inert: bool,
    /// (symbol, hash of its changed tokens), for the plan's digest. Empty where the whole blob must stand in.
    pub(crate) fingerprints: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RouteChange {
    Added,
    Removed,
    Changed,
}

/// Sorts most direct first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    OwnPage,
    Specific,
    /// Only through something that most pages share.
    Shared,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Because {
    /// The changed file.
    pub(crate) path: String,
    pub(crate) symbol: String,
    /// The chain from the changed symbol to the page.
    pub(crate) via: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct AffectedRoute {
    pub(crate) app: String,
    pub(crate) pattern: String,
    pub(crate) change: RouteChange,
    pub(crate) reach: Reach,
    pub(crate) because: Vec<Because>,
    pub(crate) title: String,
    /// Texts that the diff adds to this page.
    pub(crate) look_for: Vec<String>,
    /// (name, value), from existing specs and from links in the code.
    pub(crate) suggested_params: Vec<(String, String)>,
    pub(crate) specs: Vec<Spec>,
}

/// A Playwright or Cypress spec that visits a route.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Spec {
    pub(crate) path: String,
    /// Runs it from the app's root, and writes `junit`.
    pub(crate) command: String,
    /// From the repository's root.
    pub(crate) junit: String,
}

#[derive(Clone, Debug)]
pub(crate) struct AffectedEndpoint {
    pub(crate) app: String,
    pub(crate) pattern: String,
    pub(crate) because: Vec<Because>,
    pub(crate) has_known_caller: bool,
}

pub(crate) fn analyse(request: &Request) -> Result<Impact> {
    let cache = Cache::open(request.cache, request.head);
    let impact = {
        let (base_files, head_files) = (Files::new(request.base, &cache), Files::new(request.head, &cache));
        let (base, head) = (Project::new(&base_files), Project::new(&head_files));
        let sites = frameworks::discover(&head, request.apps);
        let base_sites = frameworks::discover(&base, request.apps);
        let impact = analysis::run((&base, &base_sites), (&head, &sites), request.changes);
        base_files.finish()?;
        Impact { apps: sites.iter().map(App::of).collect(), notes: head_files.finish()?, ..impact }
    };
    cache.save();
    Ok(impact)
}

/// The apps of a revision, and their pages.
pub(crate) fn discover(snapshot: &Snapshot, apps: &[DeclaredApp], cache: Option<&Path>) -> Result<Vec<App>> {
    Ok(explain(snapshot, apps, cache, None)?.apps)
}

/// The apps of a revision and, given a file, all that a change to any part of it would reach.
pub(crate) fn explain(
    snapshot: &Snapshot,
    apps: &[DeclaredApp],
    cache: Option<&Path>,
    path: Option<&str>,
) -> Result<Impact> {
    let cache = Cache::open(cache, snapshot);
    let impact = {
        let files = Files::new(snapshot, &cache);
        let project = Project::new(&files);
        let sites = frameworks::discover(&project, apps);
        let impact =
            path.and_then(|path| files.find(path)).map(|file| analysis::of_file((&project, &sites), file));
        Impact {
            apps: sites.iter().map(App::of).collect(),
            notes: files.finish()?,
            ..impact.unwrap_or_default()
        }
    };
    cache.save();
    Ok(impact)
}

/// The (path, symbol) pairs that both the branch and the base's `tip` have changed since `request.base`.
pub(crate) fn overlap(request: &Request, tip: &Snapshot) -> Result<Vec<(String, String)>> {
    let mut both = Vec::new();
    for change in request.changes {
        let path = change.old_path.as_ref().unwrap_or(&change.path);
        let sides =
            [(request.base, change.old.as_ref()), (request.head, change.new.as_ref()), (tip, tip.get(path))];
        let ids = sides.map(|(_, file)| file.map(|file| file.id));
        if ids[2] == ids[0] || ids[2] == ids[1] || roles::excuse(path).is_some() {
            continue;
        }
        let mut versions = [const { BTreeMap::new() }; 3];
        for (version, (snapshot, file)) in versions.iter_mut().zip(sides) {
            let Some(file) = file else { continue };
            let summary = source::summarise(&snapshot.content(file)?, source::Language::of(&file.path));
            version.extend(
                summary.symbols.iter().map(|symbol| (symbol.name.clone(), summary.fingerprint(symbol))),
            );
        }
        let [base, ours, theirs] = &versions;
        let names: BTreeSet<&String> = ours.keys().chain(theirs.keys()).collect();
        let is_contested = |name: &&String| {
            let (base, ours, theirs) = (base.get(*name), ours.get(*name), theirs.get(*name));
            ours != base && theirs != base && ours != theirs
        };
        both.extend(names.into_iter().filter(is_contested).map(|name| (change.path.clone(), name.clone())));
    }
    Ok(both)
}

impl App {
    fn of(site: &Site<'_>) -> Self {
        let route = |pattern: &String, file| Route {
            pattern: pattern.clone(),
            file: site.project.path(file).to_owned(),
        };
        Self {
            root: site.name().to_owned(),
            framework: site.framework,
            static_dir: site.static_dir.clone(),
            client_routed: site.client_routed,
            base_path: frameworks::base_path(site),
            routes: site.pages.iter().map(|(pattern, page)| route(pattern, page.file)).collect(),
            endpoints: site
                .endpoints
                .iter()
                .map(|endpoint| route(&endpoint.pattern, endpoint.files[0]))
                .collect(),
        }
    }
}
