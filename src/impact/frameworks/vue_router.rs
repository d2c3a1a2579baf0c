//! Vue Router: a table of routes, or the files of `src/pages` where a plugin makes one from them.

use super::{Framework, Site, nuxt, tables};

pub(super) const VUE_ROUTER: Framework =
    Framework { name: "Vue Router", packages: &["vue-router"], aliases: &[("@", "src")], read };

const ROUTERS: [&str; 4] = ["createRouter", "VueRouter", "Router", "addRoute"];
const GENERATED_TABLES: [&str; 4] =
    ["vue-router/auto-routes", "vue-router/auto", "~pages", "virtual:generated-pages"];

fn read(site: &mut Site<'_>) {
    let project = site.project;
    let mut files = site.mentioning(&[ROUTERS.as_slice(), &["ViteSSG"]].concat());
    let imports = |file, wanted: &dyn Fn(&str) -> bool| {
        project.scan(file).specifiers().any(|(specifier, _)| wanted(specifier))
    };
    if files.iter().any(|&file| imports(file, &|specifier| GENERATED_TABLES.contains(&specifier))) {
        nuxt::add_pages(site, "src/pages");
        site.shell.extend(site.under("src/layouts").into_iter().map(|(file, _)| file));
    }
    files.retain(|&file| {
        imports(file, &|specifier| specifier.starts_with("vue-router"))
            || project.contains(file, "addRoute")
            || project.contains(file, "createRouter")
    });
    tables::read(site, &files, &ROUTERS);
    site.add_browser_entry();
}
