//! Angular: route tables, lazy routes and NgModules. Selectors and injection are in the summaries.

use serde_json::Value;

use super::{Framework, Site, tables};
use crate::impact::paths;

pub(super) const ANGULAR: Framework =
    Framework { name: "Angular", packages: &["@angular/core"], aliases: &[], read };

const ROUTERS: [&str; 3] = ["provideRouter", "forRoot", "forChild"];

fn read(site: &mut Site<'_>) {
    let project = site.project;
    add_build_inputs(site);
    site.add_browser_entry();
    site.add_to_shell(&["src/main.server", "src/polyfills"]);
    // A library has routes too, but nothing starts it.
    let Some(&entry) = site.shell.iter().find(|&&file| paths::stem(project.path(file)) == "main") else {
        return;
    };
    let files = site.mentioning(&["provideRouter", "RouterModule"]);
    tables::read(site, &files, &ROUTERS);
    if site.pages.is_empty() {
        site.add_page("/".to_owned(), entry, []);
    }
}

/// Adds the entry points, global styles and swapped files that the build's options name.
fn add_build_inputs(site: &mut Site<'_>) {
    let project = site.project;
    for name in ["angular.json", "project.json"] {
        let Some(file) = site.file(name) else { continue };
        let config: Value = serde_json::from_str(&project.text(file)).unwrap_or_default();
        let projects = config["projects"]
            .as_object()
            .into_iter()
            .flat_map(|projects| projects.values())
            .chain([&config]);
        for build in
            projects.flat_map(|project| [&project["architect"]["build"], &project["targets"]["build"]])
        {
            let options = ["browser", "main", "server", "index", "polyfills", "styles", "scripts"]
                .map(|key| &build["options"][key]);
            // Nx gives paths from the workspace's root.
            let find = |path: &Value| site.file(path.as_str()?).or_else(|| project.find(path.as_str()?));
            let inputs = options.into_iter().flat_map(items);
            let mut shell: Vec<_> =
                inputs.filter_map(|item| find(item).or_else(|| find(&item["input"]))).collect();
            let variants = build["configurations"].as_object().into_iter().flat_map(|all| all.values());
            let mut inserts = Vec::new();
            for swap in
                variants.chain([&build["options"]]).flat_map(|variant| items(&variant["fileReplacements"]))
            {
                match (find(&swap["with"]), find(&swap["replace"])) {
                    (Some(with), Some(replaced)) => inserts.push((with, replaced)),
                    (with, _) => shell.extend(with),
                }
            }
            site.shell.extend(shell);
            site.inserts.extend(inserts);
        }
    }
}

/// A list's items, or the value alone.
fn items(option: &Value) -> &[Value] {
    option.as_array().map_or(std::slice::from_ref(option), Vec::as_slice)
}
