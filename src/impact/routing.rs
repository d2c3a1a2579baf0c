//! What changed in the routes themselves: pages added, removed, or served by other files.

use std::collections::BTreeSet;

use super::change::{Cause, Versions};
use super::findings::Findings;
use super::frameworks::{Page, Root, Site};
use super::graph::{Address, Node};
use super::{Reach, RouteChange, paths};
use crate::git::Change;

pub(super) struct Routing<'r> {
    pub before: &'r [Site<'r>],
    pub after: &'r [Site<'r>],
    pub versions: &'r Versions<'r>,
    pub changes: &'r [Change],
    /// The changes that may have a runtime effect, by their places in `changes`.
    pub suspects: Vec<usize>,
}

impl Routing<'_> {
    pub(super) fn compare_pages(&self, findings: &mut Findings) {
        let find = |sites: &'_ [Site<'_>], site: &Site<'_>, pattern: &str| {
            sites.iter().position(|other| other.root == site.root && other.pages.contains_key(pattern))
        };
        self.blame_tables(findings);
        for site in self.before {
            for (pattern, page) in
                site.pages.iter().filter(|(pattern, _)| find(self.after, site, pattern).is_none())
            {
                findings.add_route(
                    site,
                    pattern,
                    RouteChange::Removed,
                    Reach::OwnPage,
                    self.blame(site, page),
                );
            }
        }
        for site in self.after {
            let was = |file| self.versions.old_file(file);
            for (pattern, page) in &site.pages {
                let Some(old_site) = find(self.before, site, pattern).map(|at| &self.before[at]) else {
                    findings.add_route(
                        site,
                        pattern,
                        RouteChange::Added,
                        Reach::OwnPage,
                        self.blame(site, page),
                    );
                    continue;
                };
                let old_page = &old_site.pages[pattern];
                let (old, new) = (files(old_page), files(page));
                // What wraps a page has its role from its name: a `template` is no `layout`.
                let is_kept = |file, now| {
                    was(now) == Some(file)
                        && (!page.around.contains(&Root::File(now))
                            && !old_page.around.contains(&Root::File(file))
                            || paths::stem(old_site.project.path(file))
                                == paths::stem(site.project.path(now)))
                };
                let lost = old
                    .iter()
                    .filter(|&&file| !new.iter().any(|&now| is_kept(file, now)))
                    .map(|&file| old_site.project.path(file));
                let gained = new
                    .iter()
                    .filter(|&&file| was(file).is_none_or(|file| !old.contains(&file)))
                    .map(|&file| site.project.path(file));
                for path in lost.chain(gained) {
                    let blamed = self.changed(path).unwrap_or_else(|| self.blame(site, page));
                    findings.add_route(site, pattern, RouteChange::Changed, Reach::Specific, blamed);
                }
            }
        }
    }

    /// A changed table that names a page's file which came or went has changed for that page.
    fn blame_tables(&self, findings: &mut Findings) {
        for (sites, other) in [(self.before, self.versions.head), (self.after, self.versions.base)] {
            for (site, &table) in
                sites.iter().flat_map(|site| site.tables.iter().map(move |table| (site, table)))
            {
                let path = site.project.path(table);
                let Some(blamed) = self.changed(path) else { continue };
                let is_listed_anew = |&file: &usize| {
                    let module = site.project.path(file);
                    other.find(module).is_none()
                        && paths::below(paths::dir(path), module)
                            .is_some_and(|name| site.project.contains(table, name))
                };
                for (pattern, _) in
                    site.pages.iter().filter(|(_, page)| files(page).iter().any(is_listed_anew))
                {
                    findings.add_route(site, pattern, RouteChange::Changed, Reach::Specific, blamed);
                }
            }
        }
    }

    /// Endpoints and files of a shell that came or went with a file, which its symbols do not show.
    pub(super) fn causes(&self, change: &Change) -> Option<Cause> {
        let old_path = change.old.as_ref().map(|file| file.path.as_str());
        let before = old_path.map(|path| self.served(self.before, path)).unwrap_or_default();
        let after = change.new.as_ref().map(|file| self.served(self.after, &file.path)).unwrap_or_default();
        let nodes: Vec<Node> = before.symmetric_difference(&after).cloned().collect();
        (!nodes.is_empty()).then(|| Cause::new("(route)", &change.path, nodes))
    }

    fn served(&self, sites: &[Site<'_>], path: &str) -> BTreeSet<Node> {
        let mut nodes = BTreeSet::new();
        for site in sites {
            let Some(file) = site.project.find(path) else { continue };
            let endpoints = site.endpoints.iter().filter(|endpoint| endpoint.files.contains(&file));
            nodes.extend(endpoints.map(|endpoint| {
                Node::Endpoint(Address {
                    app: site.name().to_owned(),
                    pattern: endpoint.pattern.clone(),
                    method: endpoint.method,
                })
            }));
            let now = self.after.iter().position(|other| other.root == site.root);
            nodes.extend(now.filter(|_| site.shell.contains(&file)).map(Node::Shell));
        }
        nodes
    }

    fn changed(&self, path: &str) -> Option<&str> {
        self.changes
            .iter()
            .find(|change| change.paths().any(|changed| changed == path))
            .map(|change| change.path.as_str())
    }

    /// The changed file that most likely made a page come, go or move.
    fn blame(&self, site: &Site<'_>, page: &Page) -> &str {
        let roots =
            page.own.iter().map(|root| root.file()).chain([page.file]).chain(site.tables.iter().copied());
        let mut related =
            roots.chain(page.around.iter().map(|root| root.file())).map(|file| site.project.path(file));
        let suspects = || self.suspects.iter().map(|&at| self.changes[at].path.as_str());
        let found = related
            .find_map(|path| self.changed(path))
            .or_else(|| suspects().find(|path| site.holds(path)))
            .or_else(|| suspects().next());
        found.or(self.changes.first().map(|change| change.path.as_str())).unwrap_or("")
    }
}

/// The files that a framework picks for a page by their paths.
fn files(page: &Page) -> BTreeSet<usize> {
    page.own
        .iter()
        .chain(&page.around)
        .filter(|root| matches!(root, Root::File(_)))
        .map(|root| root.file())
        .collect()
}
