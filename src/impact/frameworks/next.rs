//! Next.js: the `app` and `pages` routers, and middleware.

use rustc_hash::FxHashMap;

use super::site::{Root, SCRIPTS, Site};
use super::{Framework, pattern};
use crate::impact::evaluate::At;
use crate::impact::files::FileId;
use crate::impact::paths;

pub(super) const NEXT: Framework = Framework { name: "Next.js", packages: &["next"], aliases: &[], read };

/// The files of a folder that take part in every page at or below it.
const WRAPPERS: &[&str] =
    &["layout", "template", "loading", "error", "not-found", "forbidden", "unauthorized", "default"];
const ICONS: &[&str] = &["favicon", "icon", "apple-icon", "opengraph-image", "twitter-image"];

fn read(site: &mut Site<'_>) {
    let configured: Vec<String> = site
        .options("next.config", "pageExtensions")
        .into_iter()
        .flat_map(At::items)
        .filter_map(At::text)
        .collect();
    let usual = SCRIPTS[..4].iter().chain(&["mdx"]).map(|&extension| extension.to_owned());
    let extensions: Vec<String> = if configured.is_empty() { usual.collect() } else { configured };
    for (name, router) in [("app", app_router as fn(&mut Site<'_>, &[Module<'_>])), ("pages", pages_router)] {
        let files = [name, &format!("src/{name}")]
            .map(|dir| site.under(dir))
            .into_iter()
            .find(|files| !files.is_empty());
        let modules: Vec<Module<'_>> =
            files.into_iter().flatten().map(|(file, path)| Module::new(file, path, &extensions)).collect();
        router(site, &modules);
    }
    for dir in ["", "src/"] {
        let everywhere = [
            "instrumentation",
            "instrumentation-client",
            "i18n",
            "i18n/request",
            "app/global-error",
            "app/global-not-found",
        ];
        everywhere.iter().for_each(|stem| site.add_to_shell(&[&format!("{dir}{stem}")]));
        site.script(&format!("{dir}mdx-components"))
            .into_iter()
            .for_each(|file| add_mdx_components(site, file));
        for name in ["middleware", "proxy"] {
            site.script(&format!("{dir}{name}")).into_iter().for_each(|file| add_middleware(site, file));
        }
    }
    site.add_to_shell(&["sentry.client.config", "sentry.server.config", "sentry.edge.config"]);
}

struct Module<'p> {
    file: FileId,
    path: &'p str,
    /// Its path without the extension, if that is one of the app's `pageExtensions`.
    route: Option<&'p str>,
}

impl<'p> Module<'p> {
    fn new(file: FileId, path: &'p str, extensions: &[String]) -> Self {
        let routes = extensions
            .iter()
            .filter_map(|extension| path.strip_suffix(extension.as_str())?.strip_suffix('.'));
        Self { file, path, route: routes.min_by_key(|route| route.len()) }
    }

    fn name(&self) -> &'p str {
        self.route.map_or("", paths::name)
    }
}

fn pages_router(site: &mut Site<'_>, modules: &[Module<'_>]) {
    let is_wrapper = |module: &&Module<'_>| matches!(module.route, Some("_app" | "_document" | "_error"));
    let wrappers: Vec<FileId> = modules.iter().filter(is_wrapper).map(|module| module.file).collect();
    for module in modules.iter().filter(|module| !is_wrapper(module)) {
        match module.route {
            Some(route) if route.starts_with("api/") => {
                site.add_endpoint(pattern::of_file(route), None, module.file)
            }
            Some(route) => site.add_page(pattern::of_file(route), module.file, wrappers.iter().copied()),
            None => {}
        }
    }
}

fn app_router(site: &mut Site<'_>, modules: &[Module<'_>]) {
    let routable: Vec<&Module<'_>> = modules
        .iter()
        .filter(|module| !paths::dir(module.path).split('/').any(|folder| folder.starts_with('_')))
        .collect();
    let mut wrappers = FxHashMap::<&str, Vec<FileId>>::default();
    for module in &routable {
        let is_icon = module.route.is_none()
            && ICONS
                .contains(&paths::stem(module.path).trim_end_matches(|letter: char| letter.is_ascii_digit()));
        if is_icon || WRAPPERS.contains(&module.name()) {
            // A slot is shown by the layout beside it, on every page of that layout.
            let dir = paths::dir(module.path);
            wrappers
                .entry(if paths::name(dir).starts_with('@') { paths::dir(dir) } else { dir })
                .or_default()
                .push(module.file);
        }
    }
    let around = |path| paths::ancestors(path).filter_map(|dir| wrappers.get(dir)).flatten().copied();
    let is_secondary =
        |path: &str| path.split('/').any(|folder| folder.starts_with('@') || folder.starts_with("(."));
    let (secondary, primary): (Vec<_>, Vec<_>) =
        routable.into_iter().partition(|module| is_secondary(module.path));
    for module in primary.into_iter().chain(secondary) {
        if !["page", "route", "sitemap", "robots", "manifest"]
            .iter()
            .chain(ICONS)
            .any(|&name| name == module.name())
        {
            continue;
        }
        let address = address(paths::dir(module.path));
        let below = |name: &str| pattern::nested(&address, name);
        match module.name() {
            "page"
                if is_secondary(module.path)
                    && !site.pages.contains_key(&address)
                    && (module.path.contains("(.") || address.ends_with('*')) =>
            {
                // It has no address of its own, and appears over the pages beside it.
                let beside = self::address(
                    module.path.split('@').next().unwrap_or("").split("(.").next().unwrap_or(""),
                );
                let pages = site.pages.iter_mut().filter(|(pattern, _)| pattern.starts_with(&beside));
                pages.for_each(|(_, page)| page.around.push(Root::File(module.file)));
            }
            "page" => site.add_page(address, module.file, around(module.path)),
            "route" => site.add_endpoint(address, None, module.file),
            "sitemap" => site.add_endpoint(below("sitemap.xml"), None, module.file),
            "robots" => site.add_endpoint(below("robots.txt"), None, module.file),
            "manifest" => site.add_endpoint(below("manifest.webmanifest"), None, module.file),
            icon => site.add_endpoint(below(icon), None, module.file),
        }
    }
}

/// The pattern of a folder of `app`. An intercepting route has that of the page that it intercepts.
fn address(dir: &str) -> String {
    let mut segments: Vec<String> = Vec::new();
    for mut folder in dir.split('/').filter(|folder| !folder.starts_with('@')) {
        while let Some((marker, rest)) = folder.strip_prefix("(.").and_then(|marked| marked.split_once(')')) {
            segments.truncate(match marker {
                "" => segments.len(),
                "." => segments.len().saturating_sub(1),
                _ => 0,
            });
            folder = rest;
        }
        segments.extend(
            Some(
                folder
                    .strip_prefix("%5F")
                    .map_or_else(|| pattern::bracketed(folder), |rest| format!("_{rest}")),
            )
            .filter(|segment| !segment.is_empty()),
        );
    }
    pattern::of(segments)
}

/// `@next/mdx` gives these to each document. Other plugins load their documents in ways of their own.
fn add_mdx_components(site: &mut Site<'_>, file: FileId) {
    let project = site.project;
    let documents = project.all().filter(|&other| project.path(other).ends_with(".mdx"));
    let inserts: Vec<_> = documents.map(|document| (file, document)).collect();
    let takes_markdown = !site.options("next.config", "extension").is_empty();
    if site.depends_on("@next/mdx") && !takes_markdown && !inserts.is_empty() {
        site.inserts.extend(inserts);
    } else {
        site.shell.push(file);
    }
}

fn add_middleware(site: &mut Site<'_>, file: FileId) {
    let matcher = At::export(site.project, file, "config").and_then(|config| config.field("matcher"));
    let sources = matcher.map(|matcher| {
        matcher.items().into_iter().map(|item| item.field("source").unwrap_or(item).text()).collect()
    });
    // A matcher that cannot be read matches everything.
    let sources: Option<Vec<String>> = sources.flatten();
    let applies = |pattern: &str| {
        sources.as_ref().is_none_or(|sources| sources.iter().any(|source| may_match(source, pattern)))
    };
    for (_, page) in site.pages.iter_mut().filter(|(pattern, _)| applies(pattern)) {
        page.around.push(Root::File(file));
    }
    // Where it also runs for every page, listing each endpoint would add only questions.
    if !site.pages.keys().all(|pattern| applies(pattern)) {
        site.endpoints
            .iter_mut()
            .filter(|endpoint| applies(&endpoint.pattern))
            .for_each(|endpoint| endpoint.files.push(file));
    }
}

/// Whether some address of a route may fit a matcher.
fn may_match(matcher: &str, route: &str) -> bool {
    if let Some((before, excluded)) = matcher.split_once("((?!") {
        let rest = route.strip_prefix(before).unwrap_or("");
        let mut words = excluded.split(['|', ')']).filter(|word| {
            !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "_-/".contains(letter))
        });
        return may_match(&format!("{before}:rest*"), route)
            && (excluded.contains("(?") || !words.any(|word| rest.starts_with(word)));
    }
    let mut segments = route.split('/').filter(|segment| !segment.is_empty());
    for wanted in matcher.split('/').filter(|segment| !segment.is_empty()) {
        let choices = choices(wanted);
        if choices.is_empty() && wanted.contains(['*', '+', '(', '?', '{']) {
            let needs_a_segment = wanted.starts_with(':') && wanted.ends_with('+');
            return !needs_a_segment || segments.next().is_some();
        }
        match segments.next() {
            // Middleware often adds the locale itself, after matching the address without one.
            Some("*" | ":locale" | ":lang" | ":lng") => return true,
            Some(segment) if choices.contains(&segment) => {}
            Some(segment) if segment == wanted || segment.contains(':') || wanted.starts_with(':') => {}
            _ => return false,
        }
    }
    segments.next().is_none_or(|segment| matches!(segment, "*" | ":locale" | ":lang" | ":lng"))
}

/// The words of `(admin|account)`. Locales give none, since a page's pattern need not show them.
fn choices(segment: &str) -> Vec<&str> {
    let inside = segment.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let words: Vec<&str> = inside.into_iter().flat_map(|inside| inside.split('|')).collect();
    let is_word = |word: &&str| {
        !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || letter == '-')
    };
    let is_locale = |word: &&str| word.split('-').next().is_some_and(|language| language.len() == 2);
    if words.iter().all(is_word) && !words.iter().any(is_locale) { words } else { Vec::new() }
}
