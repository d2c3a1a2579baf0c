//! Plain HTML: each file is a page. A bundled app with no router is one too.

use std::collections::BTreeSet;

use super::Site;
use crate::impact::project::Project;
use crate::impact::source::Language;
use crate::impact::{paths, roles};

/// Folders whose HTML is a server's template, a report or a fragment.
const NOT_SERVED: &[&str] = &[
    "node_modules",
    "templates",
    "views",
    "_layouts",
    "_includes",
    "partials",
    "emails",
    "coverage",
    "htmlcov",
];
const USUAL_FOLDERS: [&str; 8] = ["", "public", "src", "static", "www", "site", "web", "docs"];

fn is_page(path: &str) -> bool {
    let is_hidden = |folder: &str| NOT_SERVED.contains(&folder) || folder.starts_with('.');
    Language::of(path) == Language::Html
        && !paths::dir(path).split('/').any(is_hidden)
        && !roles::is_test(path)
}

/// The sites among the HTML files that no framework accounts for.
pub(super) fn discover<'p>(project: &'p Project<'p>, others: &[Site<'p>]) -> Vec<Site<'p>> {
    let pages = project
        .all()
        .map(|file| project.path(file))
        .filter(|path| is_page(path) && super::owner(others, path).is_none());
    let pages: Vec<&str> = pages.collect();
    let mut homes: BTreeSet<&str> =
        pages.iter().filter(|path| paths::stem(path) == "index").map(|path| paths::dir(path)).collect();
    if homes.is_empty() && others.is_empty() {
        homes.extend(pages.iter().map(|path| paths::dir(path)).min_by_key(|dir| dir.len()));
    }
    let packages = &project.resolver.packages;
    let mut sites: Vec<Site<'p>> = Vec::new();
    for home in homes {
        let index = paths::join(home, "index.html");
        let package = packages.holding(&index);
        let is_within = |site: &Site<'_>| {
            site.static_dir
                .as_deref()
                .is_some_and(|dir| paths::below(&paths::join("", dir), &index).is_some())
        };
        let is_taken =
            sites.iter().any(|site| site.root == package) || package.is_empty() && !others.is_empty();
        let is_usual = USUAL_FOLDERS.iter().any(|folder| paths::join(package, folder) == home);
        if !sites.iter().any(|site| {
            is_within(site)
                && paths::below(package, &site.root).or((package == site.root).then_some("")).is_some()
        }) {
            sites.push(read(project, if is_usual && !is_taken { package } else { home }, home));
        }
    }
    // A site in a package of its own is not also part of the site around it.
    let roots: Vec<String> = sites.iter().chain(others).map(|site| site.root.clone()).collect();
    for site in &mut sites {
        let inner: Vec<&String> = roots.iter().filter(|root| root.len() > site.root.len()).collect();
        site.pages.retain(|_, page| {
            !inner.iter().any(|root| paths::below(root, project.path(page.file)).is_some())
        });
    }
    sites
}

/// A declared app that no framework explains. It may have no pages at all.
pub(super) fn read_anywhere<'p>(project: &'p Project<'p>, root: &str) -> Site<'p> {
    let mut homes = USUAL_FOLDERS.iter().map(|folder| paths::join(root, folder));
    let home = homes.find(|home| project.find(&paths::join(home, "index.html")).is_some());
    read(project, root, home.as_deref().unwrap_or(root))
}

/// The folders that look like tests or templates by name, but that the site's pages or scripts point into.
fn linked_folders<'p>(project: &'p Project<'p>, served: &str) -> BTreeSet<&'p str> {
    let inside =
        || project.under(served).filter_map(|file| Some((file, paths::below(served, project.path(file))?)));
    let hidden = inside().map(|(_, path)| path).filter(|path| {
        Language::of(path) == Language::Html && !is_page(path) && !path.contains("node_modules/")
    });
    let outermost =
        |path| paths::ancestors(path).filter(|dir| !is_page(&paths::join(dir, "index.html"))).last();
    let mut folders: BTreeSet<&str> = hidden.filter_map(outermost).collect();
    folders.retain(|folder| {
        let name = paths::name(folder);
        let spellings =
            [format!("{name}/"), format!("/{name}"), format!("href=\"{name}"), format!("href='{name}")];
        let mut sources = inside().filter(|&(file, path)| {
            is_page(path) || project.language(file).is_script() && roles::excuse(path).is_none()
        });
        sources.any(|(file, _)| spellings.iter().any(|spelling| project.contains(file, spelling)))
    });
    folders
}

/// The site whose `/` is the folder `served`.
pub(super) fn read<'p>(project: &'p Project<'p>, root: &str, served: &str) -> Site<'p> {
    let mut site = Site::new(project, root, "HTML");
    site.static_dir = Some(if served.is_empty() { "." } else { served }.to_owned());
    let linked = linked_folders(project, served);
    // A folder that exists to be served holds nothing else.
    let is_served = |path: &str| {
        is_page(path)
            || Language::of(path) == Language::Html
                && (served != root && roles::is_test(path) && paths::name(served) != "src"
                    || linked.iter().any(|folder| paths::below(folder, path).is_some()))
    };
    for file in project.under(served) {
        let Some(path) = paths::below(served, project.path(file)).filter(|path| is_served(path)) else {
            continue;
        };
        let path = path.strip_prefix("public/").filter(|_| site.depends_on("vite")).unwrap_or(path);
        let address = if paths::stem(path) == "index" { paths::dir(path) } else { path };
        site.add_page(format!("/{address}"), project.resolver.module(project.path(file)).unwrap_or(file), []);
    }
    // These bundlers put the entry script into the page themselves.
    if ["react-scripts", "@vue/cli-service", "html-webpack-plugin"]
        .iter()
        .any(|package| site.depends_on(package))
    {
        site.add_browser_entry();
    }
    site
}
