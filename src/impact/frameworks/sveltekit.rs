//! SvelteKit: `+page`, `+layout`, `+error` and `+server` files in folders.

use rustc_hash::FxHashMap;

use super::{Framework, Site, pattern};
use crate::impact::files::FileId;
use crate::impact::paths;

pub(super) const SVELTEKIT: Framework = Framework {
    name: "SvelteKit",
    packages: &["@sveltejs/kit"],
    aliases: &[("$lib", "src/lib"), ("#lib", "src/lib")],
    read,
};

#[derive(Default)]
struct Folder<'p> {
    /// The component first, then its loaders.
    page: Vec<FileId>,
    has_component: bool,
    layout: Vec<FileId>,
    /// The folder named after `@`, from whose layout a page or a layout inherits instead.
    page_reset: Option<&'p str>,
    layout_reset: Option<&'p str>,
}

fn read(site: &mut Site<'_>) {
    let routes = site.option("svelte.config", "routes").unwrap_or_else(|| "src/routes".to_owned());
    let mut folders = FxHashMap::<&str, Folder<'_>>::default();
    for (file, path) in site.under(&routes) {
        let (kind, reset) = paths::stem(path)
            .split_once('@')
            .map_or((paths::stem(path), None), |(kind, reset)| (kind, Some(reset)));
        let folder = folders.entry(paths::dir(path)).or_default();
        match kind {
            "+page" if site.project.language(file).is_script() => folder.page.push(file),
            "+page" => {
                folder.page.insert(0, file);
                (folder.has_component, folder.page_reset) = (true, reset);
            }
            "+layout" | "+error" => {
                folder.layout.push(file);
                folder.layout_reset = folder.layout_reset.or(reset);
            }
            "+server" => site.add_endpoint(address(paths::dir(path)), None, file),
            _ => {}
        }
    }
    let mut dirs: Vec<&str> = folders.keys().copied().collect();
    dirs.sort_unstable();
    for dir in dirs {
        let matchers = dir
            .split('=')
            .skip(1)
            .filter_map(|rest| site.script(&format!("src/params/{}", rest.split(']').next()?)));
        let around: Vec<FileId> = layouts(&folders, dir).into_iter().chain(matchers).collect();
        for &file in &folders[dir].page {
            if folders[dir].has_component {
                site.add_page(address(dir), file, around.iter().copied());
            } else {
                site.add_endpoint(address(dir), None, file);
            }
        }
    }
    site.add_to_shell(&[
        "src/app.html",
        "src/error.html",
        "src/hooks",
        "src/hooks.server",
        "src/hooks.client",
        "src/hooks/index",
        "src/hooks.server/index",
        "src/hooks.client/index",
        "src/service-worker",
        "src/service-worker/index",
        "src/instrumentation.server",
    ]);
}

fn address(dir: &str) -> String {
    pattern::of(dir.split('/').map(pattern::bracketed))
}

fn layouts(folders: &FxHashMap<&str, Folder<'_>>, dir: &str) -> Vec<FileId> {
    let mut layouts = Vec::new();
    let mut skipping_to = folders[dir].page_reset;
    for dir in paths::ancestors(&paths::join(dir, "+page")) {
        if skipping_to.is_none_or(|name| name == paths::name(dir)) {
            let folder = folders.get(dir);
            layouts.extend(folder.iter().flat_map(|folder| &folder.layout));
            skipping_to = folder.and_then(|folder| folder.layout_reset);
        }
    }
    layouts
}
