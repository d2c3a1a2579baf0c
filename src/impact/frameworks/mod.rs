//! Finds the apps of a revision. A framework is one file here and one line of `FRAMEWORKS`.

mod angular;
mod astro;
mod hosting;
mod html;
mod next;
mod nuxt;
mod nuxt_wrappers;
mod pattern;
mod proxies;
mod react_router;
mod remix;
mod rewrites;
mod site;
mod sveltekit;
mod tables;
mod tanstack;
mod vue_router;

use std::collections::BTreeSet;

pub(super) use self::hosting::base_path;
pub(super) use self::pattern::nested;
pub(super) use self::site::{Feed, Page, Root, Site};
use super::project::Project;
use super::{DeclaredApp, paths, roles};

pub(super) struct Framework {
    name: &'static str,
    /// It is tried where a manifest depends on one of these.
    packages: &'static [&'static str],
    /// The aliases that it provides, with their folders.
    aliases: &'static [(&'static str, &'static str)],
    /// Fills in the site. One with no page and no endpoint is not this framework's.
    read: fn(&mut Site<'_>),
}

/// Those that are built on another come before it.
const FRAMEWORKS: [Framework; 9] = [
    next::NEXT,
    nuxt::NUXT,
    sveltekit::SVELTEKIT,
    astro::ASTRO,
    remix::REMIX,
    tanstack::TANSTACK,
    angular::ANGULAR,
    react_router::REACT_ROUTER,
    vue_router::VUE_ROUTER,
];

pub(super) fn aliases(
    depends_on: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let used = FRAMEWORKS
        .iter()
        .filter(move |framework| framework.packages.iter().any(|package| depends_on(package)));
    used.flat_map(|framework| framework.aliases.iter().copied())
}

/// Whether every page of an app runs on this package.
pub(super) fn is_foundation(package: &str) -> bool {
    matches!(
        package,
        "react"
            | "react-dom"
            | "vue"
            | "svelte"
            | "preact"
            | "solid-js"
            | "vite"
            | "webpack"
            | "@angular/core"
    ) || FRAMEWORKS.iter().any(|framework| framework.packages.contains(&package))
}

/// The declared apps or, with none, those that the revision seems to hold. Sorted by root.
pub(super) fn discover<'p>(project: &'p Project<'p>, declared: &[DeclaredApp]) -> Vec<Site<'p>> {
    let mut sites: Vec<Site<'p>> = declared.iter().map(|app| read_declared(project, app)).collect();
    if declared.is_empty() {
        // Innermost first, so that a workspace's root does not claim the routes of its apps.
        for root in roots(project).into_iter().rev() {
            let holds_an_app = sites.iter().any(|site| paths::below(root, &site.root).is_some());
            let site = read(project, root).filter(|site| {
                !holds_an_app
                    || site.pages.values().any(|page| owner(&sites, project.path(page.file)).is_none())
            });
            sites.extend(site);
        }
        let plain = html::discover(project, &sites);
        sites.extend(plain);
    }
    for site in &mut sites {
        hosting::add(site);
    }
    sites.sort_by(|a, b| a.root.cmp(&b.root));
    sites
}

/// The innermost app that holds a path.
pub(super) fn owner(sites: &[Site<'_>], path: &str) -> Option<usize> {
    (0..sites.len()).filter(|&site| sites[site].holds(path)).max_by_key(|&site| sites[site].root.len())
}

fn read_declared<'p>(project: &'p Project<'p>, app: &DeclaredApp) -> Site<'p> {
    let root = paths::join("", &app.root);
    let served = app.static_dir.as_deref().map(|dir| paths::join("", dir));
    // A served folder that is not committed is a build of the app's sources.
    let as_committed =
        served.map(|dir| html::read(project, &root, &dir)).filter(|site| !site.pages.is_empty());
    match (read(project, &root), as_committed) {
        (Some(site), _) | (None, Some(site)) => site,
        (None, None) => html::read_anywhere(project, &root),
    }
}

fn read<'p>(project: &'p Project<'p>, root: &str) -> Option<Site<'p>> {
    FRAMEWORKS.iter().find_map(|framework| {
        let mut site = Site::new(project, root, framework.name);
        framework
            .packages
            .iter()
            .any(|package| site.depends_on(package))
            .then(|| (framework.read)(&mut site))?;
        (!site.pages.is_empty() || !site.endpoints.is_empty()).then_some(site)
    })
}

/// The folders that may be an app: packages, and the projects of a workspace with one manifest.
fn roots<'p>(project: &'p Project<'p>) -> BTreeSet<&'p str> {
    let marks_a_project = |name: &str| {
        matches!(name, "package.json" | "project.json")
            || hosting::APP_TOOLS.contains(&paths::configured_tool(name))
    };
    let marks =
        project.all().map(|file| project.path(file)).filter(|path| marks_a_project(paths::name(path)));
    let is_app =
        |path: &&str| !roles::is_test(path) && !path.contains("node_modules/") && !is_layer(project, path);
    marks.filter(is_app).map(paths::dir).collect()
}

/// A Nuxt layer is part of the app that holds it.
fn is_layer(project: &Project<'_>, path: &str) -> bool {
    path.rsplit_once("layers/")
        .is_some_and(|(app, _)| project.resolver.packages.version(app, "nuxt").is_some())
}
