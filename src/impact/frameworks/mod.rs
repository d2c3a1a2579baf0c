//! Finds the apps of a revision. A framework is one file here and one line of `FRAMEWORKS`.

mod angular;
mod astro;
mod html;
mod next;
mod nuxt;
mod pattern;
mod react_router;
mod remix;
mod site;
mod sveltekit;
mod tables;
mod tanstack;
mod vue_router;

use std::collections::BTreeSet;

pub(super) use self::pattern::nested;
pub(super) use self::site::{Page, Root, Site};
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

/// The tools whose `NAME.config.*` shapes every page.
const BUILD_TOOLS: &[&str] = &[
    "next",
    "nuxt",
    "svelte",
    "astro",
    "remix",
    "react-router",
    "vite",
    "vue",
    "webpack",
    "rspack",
    "rsbuild",
    "rollup",
    "craco",
    "babel",
    "postcss",
    "tailwind",
    "uno",
    "windi",
    "panda",
    "app",
    "quasar",
    "lingui",
    "next-i18next",
    "contentlayer",
    "source",
    "velite",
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
        add_configuration(site);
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
            || name.split_once(".config.").is_some_and(|(tool, _)| BUILD_TOOLS[..7].contains(&tool))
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

fn add_configuration(site: &mut Site<'_>) {
    const NAMES: &[&str] = &[
        ".babelrc",
        ".swcrc",
        ".postcssrc",
        ".browserslistrc",
        "angular.json",
        "project.json",
        "tsr.config.json",
    ];
    const ENVIRONMENTS: &[&str] = &[".env", ".env.local", ".env.development", ".env.production"];
    let project = site.project;
    let inside = paths::join(&site.root, "package.json");
    let configures = |path: &str| {
        let name = paths::name(path);
        let is_config = name.split_once(".config.").is_some_and(|(tool, _)| BUILD_TOOLS.contains(&tool))
            || NAMES.contains(&paths::stem(name))
            || NAMES.contains(&name);
        is_config || ENVIRONMENTS.contains(&name)
    };
    // A workspace's root may configure its apps, unless it is an app of its own.
    let is_inherited = |path: &str| {
        ["postcss", "tailwind", "babel", ".babelrc", ".browserslistrc", ".env", "angular"]
            .contains(&paths::stem(path))
    };
    for dir in paths::ancestors(&inside) {
        let beside = project
            .under(dir)
            .filter(|&file| paths::below(dir, project.path(file)).is_some_and(|name| !name.contains('/')));
        let applies = |path: &str| configures(path) && (dir == site.root || is_inherited(path));
        site.shell.extend(beside.filter(|&file| applies(project.path(file))));
    }
    let unplugins =
        ["unplugin-auto-import", "unplugin-vue-components"].map(|package| site.depends_on(package));
    site.auto_imports |= unplugins[0];
    if unplugins[1] {
        let components = site.under("src").into_iter().filter(|(_, path)| path.ends_with(".vue"));
        site.components.extend(
            components
                .map(|(file, path)| (file, paths::stem(path.trim_end_matches("/index.vue")).to_owned())),
        );
    }
}
