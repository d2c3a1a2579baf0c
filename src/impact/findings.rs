//! Collects what the causes reach into affected routes and endpoints.

use std::collections::BTreeMap;

use super::change::Cause;
use super::frameworks::{Page, Root, Site};
use super::graph::{Address, Node, Walk};
use super::source::Language;
use super::specs::Visits;
use super::{AffectedEndpoint, AffectedRoute, Because, Reach, RouteChange, title};

/// A page that hundreds of changes reach shows the chains of the first few.
const MOST_CHAINS: usize = 25;
const MOST_TEXTS: usize = 5;
/// In a smaller app, code that most pages use is not yet called shared. A stylesheet is.
const FEWEST_SHARING: usize = 10;

struct Found {
    change: RouteChange,
    because: Vec<(Reach, Because)>,
    look_for: Vec<(Reach, String)>,
}

#[derive(Default)]
pub(super) struct Findings {
    /// By app and pattern.
    routes: BTreeMap<(String, String), Found>,
    endpoints: BTreeMap<(String, String), AffectedEndpoint>,
    /// Whether some page calls an endpoint.
    called: BTreeMap<Node, bool>,
}

/// How many pages and endpoints something reaches.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub pages: usize,
    pub endpoints: usize,
}

impl Findings {
    fn route(&mut self, site: &Site<'_>, pattern: &str) -> &mut Found {
        let unchanged = || Found { change: RouteChange::Changed, because: Vec::new(), look_for: Vec::new() };
        self.routes.entry((site.name().to_owned(), pattern.to_owned())).or_insert_with(unchanged)
    }

    /// Records a page that was added or removed, or whose files are no longer the same ones.
    pub(super) fn add_route(
        &mut self,
        site: &Site<'_>,
        pattern: &str,
        change: RouteChange,
        reach: Reach,
        path: &str,
    ) {
        let found = self.route(site, pattern);
        found.change = change;
        if !found.because.iter().any(|(known, because)| because.path == path && *known <= reach) {
            found.because.push((
                reach,
                Because { path: path.to_owned(), symbol: "(route)".to_owned(), via: Vec::new() },
            ));
        }
    }

    /// Records all that one cause in the file at `path` reaches.
    pub(super) fn add(&mut self, walk: &Walk<'_>, path: &str, cause: &Cause) {
        self.add_endpoints(walk, path, cause);
        self.add_pages(walk, path, cause);
    }

    /// A handler that only calls a changed one is not itself changed, and is not listed.
    fn add_endpoints(&mut self, walk: &Walk<'_>, path: &str, cause: &Cause) {
        let reached = walk.until(&cause.nodes, |node| matches!(node, Node::Endpoint(_)));
        for (step, node) in reached.nodes() {
            let Node::Endpoint(Address { app, pattern, .. }) = node else { continue };
            let new = || AffectedEndpoint {
                app: app.clone(),
                pattern: pattern.clone(),
                because: Vec::new(),
                has_known_caller: false,
            };
            let endpoint = self.endpoints.entry((app.clone(), pattern.clone())).or_insert_with(new);
            let is_called = self.called.entry(node.clone()).or_insert_with(|| {
                walk.from(std::slice::from_ref(node))
                    .nodes()
                    .any(|(_, node)| matches!(node, Node::Page { .. }))
            });
            endpoint.has_known_caller |= *is_called;
            if endpoint.because.last().is_none_or(|last| last.path != path || last.symbol != cause.symbol) {
                let chain = (endpoint.because.len() < MOST_CHAINS).then(|| reached.chain(step));
                endpoint.because.push(because(path, cause, chain));
            }
        }
    }

    fn add_pages(&mut self, walk: &Walk<'_>, path: &str, cause: &Cause) {
        let reached = walk.from(&cause.nodes);
        // By site and page: whether only through something shared, and the step that gets there.
        let mut pages = BTreeMap::<usize, BTreeMap<usize, (bool, usize)>>::new();
        for (step, node) in reached.nodes() {
            if let &Node::Page { site, page, shared } = node {
                let best = pages.entry(site).or_default().entry(page).or_insert((shared, step));
                *best = (shared, step).min(*best);
            }
        }
        let fewest = if Language::of(path).is_style() { 2 } else { FEWEST_SHARING };
        for (site, hits) in pages {
            let site = &walk.graph.sites[site];
            let specific = hits.values().filter(|(shared, _)| !shared).count();
            let is_widespread = specific >= fewest && specific * 2 > site.pages.len();
            for (place, (pattern, page)) in site.pages.iter().enumerate() {
                let Some(&(shared, step)) = hits.get(&place) else { continue };
                let indirect = if shared || is_widespread { Reach::Shared } else { Reach::Specific };
                let reach = if is_own(site, page, path, cause) { Reach::OwnPage } else { indirect };
                let found = self.route(site, pattern);
                let chain = (found.because.len() < MOST_CHAINS || reach == Reach::OwnPage)
                    .then(|| reached.chain(step));
                found.because.push((reach, because(path, cause, chain)));
                let is_worth_seeking = |text: &&String| (3..=80).contains(&text.chars().count());
                found.look_for.extend(
                    cause
                        .texts
                        .iter()
                        .filter(is_worth_seeking)
                        .take(MOST_TEXTS)
                        .map(|text| (reach, text.clone())),
                );
            }
        }
    }

    /// What each changed file reaches, by its path.
    pub(super) fn tallies(&self) -> BTreeMap<&str, Tally> {
        fn files<'f>(because: impl Iterator<Item = &'f Because>) -> std::collections::BTreeSet<&'f str> {
            because.map(|because| because.path.as_str()).collect()
        }
        let mut tallies = BTreeMap::<_, Tally>::new();
        for found in self.routes.values() {
            files(found.because.iter().map(|(_, because)| because))
                .into_iter()
                .for_each(|path| tallies.entry(path).or_default().pages += 1);
        }
        for endpoint in self.endpoints.values() {
            files(endpoint.because.iter())
                .into_iter()
                .for_each(|path| tallies.entry(path).or_default().endpoints += 1);
        }
        tallies
    }

    pub(super) fn finish(self, sites: &[Site<'_>]) -> (Vec<AffectedRoute>, Vec<AffectedEndpoint>) {
        let mut visits = BTreeMap::new();
        let route = |((app, pattern), mut found): ((String, String), Found)| {
            found.because.sort_by_key(|(reach, _)| *reach);
            found.look_for.sort_by_key(|(reach, _)| *reach);
            let site = sites.iter().find(|site| site.name() == app && site.pages.contains_key(&pattern));
            let (specs, suggested_params) = site
                .map(|site| visits.entry(app.clone()).or_insert_with(|| Visits::of(site, sites)).to(&pattern))
                .unwrap_or_default();
            let look_for: indexmap::IndexSet<String> =
                found.look_for.into_iter().map(|(_, text)| text).collect();
            AffectedRoute {
                title: title::of(
                    &pattern,
                    site.map(|site| site.project.text(site.pages[&pattern].file)).as_deref(),
                ),
                change: found.change,
                reach: found.because.first().map_or(Reach::Specific, |(reach, _)| *reach),
                because: found.because.into_iter().map(|(_, because)| because).collect(),
                look_for: look_for.into_iter().take(MOST_TEXTS).collect(),
                app,
                pattern,
                suggested_params,
                specs,
            }
        };
        (self.routes.into_iter().map(route).collect(), self.endpoints.into_values().collect())
    }
}

fn because(path: &str, cause: &Cause, chain: Option<Vec<String>>) -> Because {
    let via = chain.into_iter().flatten().filter(|link| link != path).collect();
    Because { path: path.to_owned(), symbol: cause.symbol.clone(), via }
}

fn is_own(site: &Site<'_>, page: &Page, path: &str, cause: &Cause) -> bool {
    let is_cause = |root: &Root| match *root {
        Root::File(file) => site.project.path(file) == path,
        Root::Symbol(file, symbol) => cause.nodes.contains(&Node::Symbol(file, symbol)),
    };
    let is_table = page.own.iter().any(|root| root.file() == page.file);
    page.own.iter().any(is_cause) || !is_table && site.project.path(page.file) == path
}
