//! TanStack Router and Start: route files, or routes made in code with `createRoute`.

use super::site::{Root, Site};
use super::{Framework, pattern, tables};
use crate::impact::evaluate::{At, is_call_to};
use crate::impact::files::FileId;
use crate::impact::paths;

pub(super) const TANSTACK: Framework = Framework {
    name: "TanStack Router",
    packages: &[
        "@tanstack/react-router",
        "@tanstack/solid-router",
        "@tanstack/vue-router",
        "@tanstack/react-start",
    ],
    aliases: &[],
    read,
};

/// Suffixes of the files that hold a piece of a route.
const PIECES: [&str; 6] = ["lazy", "route", "component", "errorComponent", "pendingComponent", "loader"];

fn read(site: &mut Site<'_>) {
    let sources = site.under("");
    let root = sources
        .iter()
        .filter(|(_, path)| paths::stem(path).ends_with("__root"))
        .min_by_key(|(_, path)| path.len());
    match root {
        Some(&(file, path)) => {
            site.shell.push(file);
            from_files(site, paths::dir(path), paths::stem(path) != "__root");
            let src = paths::dir(paths::dir(path));
            ["router", "client", "server", "ssr", "start"]
                .iter()
                .for_each(|name| site.add_to_shell(&[&format!("{src}/{name}")]));
        }
        None => from_code(site),
    }
    site.generated.extend(
        sources
            .iter()
            .filter(|(_, path)| paths::name(path).starts_with("routeTree.gen."))
            .map(|&(file, _)| file),
    );
    site.add_browser_entry();
}

/// The path that the generator wrote into a route file, spelt as a file's would be by default.
fn generated_path(source: &str) -> Option<String> {
    let (_, call) = source.split_once("FileRoute(")?;
    let id =
        call.trim_start().strip_prefix(['"', '\'', '`'])?.split(['"', '\'', '`']).next()?.replace('.', "[.]");
    Some(if id.ends_with('/') { id + "index" } else { id })
}

fn from_files(site: &mut Site<'_>, dir: &str, has_prefix: bool) {
    let project = site.project;
    let configs = [site.script("vite.config"), site.file("tsr.config.json")];
    let renames = |config| {
        ["routeToken", "indexToken", "routeFileIgnore", "virtualRouteConfig"]
            .iter()
            .any(|option| project.text(config).contains(option))
    };
    let has_own_names = has_prefix || configs.into_iter().flatten().any(renames);
    let is_route = |&(file, path): &(FileId, &str)| {
        (project.language(file).is_script() || path.ends_with(".vue"))
            && paths::stem(path) != "__root"
            && !path.split('/').any(|name| name.starts_with('-'))
    };
    let named = |(file, path): (FileId, &str)| {
        let name = if has_own_names {
            generated_path(&project.text(file))?
        } else {
            paths::without_extension(path).to_owned()
        };
        Some((file, name))
    };
    let files: Vec<(FileId, String)> =
        site.under(dir).into_iter().filter(is_route).filter_map(named).collect();
    let mut routes: Vec<(Vec<&str>, FileId)> = files
        .iter()
        .map(|(file, name)| {
            let mut segments = pattern::flat_segments(name);
            while segments.pop_if(|last| !has_own_names && PIECES.contains(last)).is_some() {}
            (segments, *file)
        })
        .collect();
    // In reverse, an index route comes before the layout whose address it shares.
    routes.sort_by(|a, b| b.cmp(a));
    for (own, file) in &routes {
        let named = own.iter().filter(|segment| **segment != "index" && !pattern::is_group(segment));
        let address = pattern::of(named.map(|segment| pattern::dollared(segment)));
        let serves = ["handlers", "createAPIFileRoute", "createServerFileRoute"]
            .iter()
            .any(|word| project.contains(*file, word));
        if serves && !project.contains(*file, "component:") {
            site.add_endpoint(address, None, *file);
        } else if own.last().is_some_and(|last| !last.starts_with('_') && !pattern::is_group(last)) {
            let layouts =
                routes.iter().filter(|(other, _)| other.len() < own.len() && own.starts_with(other));
            site.add_page(address, *file, layouts.map(|&(_, layout)| layout));
        }
    }
}

fn from_code(site: &mut Site<'_>) {
    let is_route = |value: &_| is_call_to(value, &["createRoute", "Route"]);
    for file in site.mentioning(&["getParentRoute"]) {
        for route in At::search(site.project, file, is_route) {
            let mut chain: Vec<At<'_>> =
                std::iter::successors(options_of(route), |options| parent_of(*options)).take(40).collect();
            chain.retain(|options| options.field("getParentRoute").is_some());
            let Some(&own) = chain.first() else { continue };
            site.entries.push(tables::entry(own));
            let paths = chain.iter().rev().filter_map(|options| options.field("path")?.text());
            let address = pattern::of(paths.collect::<Vec<_>>().join("/").split('/').map(pattern::dollared));
            let shown = own.field("component").and_then(|shown| tables::component(shown, 0));
            if own.field("path").is_some() {
                let around: Vec<Root> = chain[1..].iter().map(|&options| tables::entry(options)).collect();
                site.add_route(address, shown.map_or(file, |(file, _)| file), tables::entry(own), around);
            }
        }
    }
}

fn parent_of(options: At<'_>) -> Option<At<'_>> {
    options_of(options.field("getParentRoute")?.returned()?)
}

fn options_of(route: At<'_>) -> Option<At<'_>> {
    route.resolve().call()?.1.first().map(|options| options.resolve())
}
