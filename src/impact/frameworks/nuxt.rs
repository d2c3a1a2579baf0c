//! Nuxt: pages, layouts, middleware, server routes, layers, and what it imports automatically.

use indexmap::IndexSet;

use super::nuxt_wrappers::add_named;
use super::site::{Feed, Site};
use super::{Framework, pattern};
use crate::impact::evaluate::{At, is_call_to};
use crate::impact::files::FileId;
use crate::impact::paths;
use crate::impact::source::summary::Method;

pub(super) const NUXT: Framework = Framework {
    name: "Nuxt",
    packages: &["nuxt", "nuxt3", "nuxt-nightly"],
    aliases: &[
        ("~", "app"),
        ("~", "."),
        ("~", "src"),
        ("@", "app"),
        ("@", "."),
        ("@", "src"),
        ("~~", "."),
        ("@@", "."),
        ("#shared", "shared"),
        ("#server", "server"),
        ("#layers", "layers"),
    ],
    read,
};

const CONTENT_FUNCTIONS: &[&str] = &[
    "queryCollection",
    "queryCollectionNavigation",
    "queryContent",
    "ContentDoc",
    "ContentList",
    "ContentNavigation",
    "useContent",
];

fn read(site: &mut Site<'_>) {
    // A module or a library depends on Nuxt too.
    if site.script("nuxt.config").is_none() && site.under("pages").is_empty() && site.under("app").is_empty()
    {
        return;
    }
    let layers = layers(site);
    let sources: Vec<String> = layers.iter().map(|layer| sources(site, layer)).collect();
    for (layer, src) in layers.iter().zip(&sources) {
        add_pages(site, &format!("{src}/pages"));
        add_components(site, src);
        add_component_folders(site, layer, src);
        add_server(site, &format!("{layer}/server"));
        let everywhere = [
            "app.vue",
            "error.vue",
            "app.config",
            "router.options",
            "app/router.options",
            "spa-loading-template.html",
        ];
        everywhere.iter().for_each(|name| site.add_to_shell(&[&format!("{src}/{name}")]));
        site.add_to_shell(&[
            &format!("{layer}/nuxt.config"),
            &format!("{layer}/i18n.config"),
            &format!("{layer}/i18n/i18n.config"),
        ]);
        for dir in [
            format!("{src}/plugins"),
            format!("{layer}/modules"),
            format!("{layer}/server/middleware"),
            format!("{layer}/server/plugins"),
        ] {
            site.shell.extend(site.under(&dir).into_iter().map(|(file, _)| file));
        }
        let content = site.project.under(&paths::join(&site.root, &format!("{layer}/content")));
        let config = site.script(&format!("{layer}/content.config")).map(|file| file..file + 1);
        site.feeds.extend([content].into_iter().chain(config).map(|files| Feed {
            files,
            module: None,
            functions: CONTENT_FUNCTIONS,
            collection: None,
        }));
    }
    if let Some(app) = site.file(&format!("{}/app.vue", sources[0])).filter(|_| site.pages.is_empty()) {
        site.add_page("/".to_owned(), app, []);
    }
    for src in &sources {
        add_named(site, &format!("{src}/layouts"), "layout");
        add_named(site, &format!("{src}/middleware"), "middleware");
    }
    site.auto_imports = true;
    site.layers = layers
        .iter()
        .map(|layer| paths::join(&site.root, layer))
        .filter(|dir| *dir != site.root && !site.holds(dir))
        .collect();
}

/// The app's own folder, then those that it extends, and those that they extend. Each is relative to the app.
fn layers(site: &Site<'_>) -> Vec<String> {
    let local =
        site.under("layers").into_iter().filter(|(_, path)| paths::name(path).starts_with("nuxt.config."));
    let local = local.map(|(_, path)| paths::join(&site.root, &format!("layers/{}", paths::dir(path))));
    let mut dirs: IndexSet<String> = std::iter::once(site.root.clone()).chain(local).collect();
    let up = "../".repeat(paths::ancestors(&paths::join(&site.root, "_")).count() - 1);
    let mut layers = Vec::new();
    while let Some(dir) = dirs.get_index(layers.len()).cloned() {
        let layer = format!("./{up}{dir}");
        let entries =
            site.options(&format!("{layer}/nuxt.config"), "extends").into_iter().flat_map(At::items);
        // An entry may be a pair of a name and its options.
        for name in entries.filter_map(|entry| entry.items().first()?.text()) {
            let in_workspace = || site.project.resolver.workspace(&name).map(str::to_owned);
            dirs.extend(if paths::is_relative(&name) {
                Some(paths::join(&dir, &name))
            } else {
                in_workspace()
            });
        }
        layers.push(layer);
    }
    layers
}

fn sources(site: &Site<'_>, layer: &str) -> String {
    let in_app = ["app.vue", "pages/", "components/", "layouts/"]
        .iter()
        .any(|name| site.under(&format!("{layer}/app")).iter().any(|(_, path)| path.starts_with(name)));
    let dir = site.option(&format!("{layer}/nuxt.config"), "srcDir");
    format!("{layer}/{}", dir.as_deref().unwrap_or(if in_app { "app" } else { "." }))
}

/// Adds a folder of pages. `a.vue` wraps the pages in the folder `a`.
pub(super) fn add_pages(site: &mut Site<'_>, dir: &str) {
    let is_page = |path: &str| {
        matches!(paths::extension(path), "vue" | "tsx" | "jsx" | "md")
            && !path.split('/').any(|name| name.starts_with('-'))
    };
    // In reverse, `a/index.vue` comes before `a.vue`, and so is the page's own file.
    for (file, path) in site.under(dir).into_iter().rev().filter(|(_, path)| is_page(path)) {
        let parents: Vec<FileId> = paths::ancestors(path)
            .filter(|parent| !parent.is_empty())
            .filter_map(|parent| site.file(&format!("{dir}/{parent}.vue")))
            .collect();
        let route = paths::without_extension(path).trim_end_matches(".client").trim_end_matches(".server");
        // Nuxt 2 writes a parameter as `_id`.
        let route: Vec<String> = route
            .split('/')
            .map(|name| {
                name.strip_prefix('_').map_or(name.to_owned(), |name| {
                    format!("[{}]", if name.is_empty() { "..." } else { name })
                })
            })
            .collect();
        let address =
            pattern::of_file(&route.into_iter().filter(|name| name != "index").collect::<Vec<_>>().join("/"));
        let own = meta(site, file, "path").and_then(At::text).filter(|path| path.starts_with('/'));
        let aliases = meta(site, file, "alias").into_iter().flat_map(At::items).filter_map(At::text);
        for alias in aliases.filter(|alias| alias.starts_with('/')) {
            site.add_page(pattern::nested("", &alias), file, parents.clone());
        }
        site.add_page(own.map_or(address, |path| pattern::nested("", &path)), file, parents);
    }
}

pub(super) fn meta<'p>(site: &Site<'p>, page: FileId, key: &str) -> Option<At<'p>> {
    let scan = site.project.scan(page);
    (scan.may_mention("definePageMeta") && scan.may_mention(key)).then_some(())?;
    let calls = At::search(site.project, page, |value| is_call_to(value, &["definePageMeta"]));
    calls.into_iter().find_map(|call| call.call()?.1.first()?.field(key))
}

fn add_components(site: &mut Site<'_>, src: &str) {
    let is_configured = !site.options("nuxt.config", "components").is_empty();
    for (file, path) in site.under(src) {
        let Some((_, path)) = format!("/{path}")
            .split_once("/components/")
            .map(|(before, rest)| (before.len(), rest.to_owned()))
        else {
            continue;
        };
        if !is_component(&path) {
            continue;
        }
        let route = paths::join(paths::dir(&path), paths::stem(&path));
        let segments: Vec<&str> =
            route.trim_end_matches("/index").split('/').filter(|name| !pattern::is_group(name)).collect();
        // Nuxt drops a folder's name where the file repeats it, and options can drop any. So each
        // way of keeping the first folders counts, and with options, each way of keeping the last.
        let (name, folders) = segments.split_last().unwrap_or((&"", &[]));
        let prefixed = (0..=folders.len()).filter(|&kept| {
            is_configured
                || repeats(name, &folders[kept..])
                || folders[kept..] == ["global"]
                || folders[kept..] == ["content"]
        });
        let mut tags: Vec<String> =
            prefixed.map(|kept| [&folders[..kept], &[*name]].concat().join("-")).collect();
        tags.extend(
            (1..folders.len()).filter(|_| is_configured).map(|dropped| segments[dropped..].join("-")),
        );
        site.components.extend(tags.into_iter().map(|tag| (file, tag)));
    }
}

/// The folders that the `components` option lists, each perhaps with a prefix for its tags.
fn add_component_folders(site: &mut Site<'_>, layer: &str, src: &str) {
    let options = site.options(&format!("{layer}/nuxt.config"), "components");
    for entry in options.into_iter().flat_map(|option| option.field("dirs").unwrap_or(option).items()) {
        // A layer spells its folder as `join(currentDir, "./ui")` or `resolve("./ui")`.
        let path = entry.field("path").unwrap_or(entry);
        let Some(path) = path.text().or_else(|| path.resolve().call()?.1.last()?.text()) else { continue };
        let dir = match path.split_once('/') {
            Some(("~~" | "@@", rest)) => format!("{layer}/{rest}"),
            Some(("~" | "@", rest)) => format!("{src}/{rest}"),
            _ => format!("{src}/{path}"),
        };
        let prefix = entry.field("prefix").and_then(At::text).unwrap_or_default();
        for (file, path) in site.under(&dir).into_iter().filter(|(_, path)| is_component(path)) {
            let route = paths::join(&prefix, &paths::join(paths::dir(path), paths::stem(path)));
            let segments: Vec<&str> = route.trim_end_matches("/index").split('/').collect();
            let Some((name, folders)) = segments.split_last() else { continue };
            let tags = (0..=folders.len()).map(|kept| [&folders[..kept], &[*name]].concat().join("-"));
            site.components.extend(tags.map(|tag| (file, tag)));
        }
    }
}

fn is_component(path: &str) -> bool {
    matches!(paths::extension(path), "vue" | "tsx" | "jsx" | "ts" | "js")
}

/// Whether a component's name starts with the names of these folders.
fn repeats(name: &str, folders: &[&str]) -> bool {
    let letters = |text: &str| text.replace(['-', '_'], "").to_lowercase();
    letters(name).starts_with(&letters(&folders.concat()))
}

fn add_server(site: &mut Site<'_>, dir: &str) {
    for (file, path) in site.under(dir) {
        let route = path.strip_prefix("routes/").or(path.starts_with("api/").then_some(path));
        let Some(route) =
            route.filter(|_| site.project.language(file).is_script()).map(paths::without_extension)
        else {
            continue;
        };
        let method = Method::named(paths::extension(route));
        site.add_endpoint(
            pattern::of_file(if method.is_some() { paths::without_extension(route) } else { route }),
            method,
            file,
        );
    }
}
