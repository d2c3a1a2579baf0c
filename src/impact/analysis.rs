//! The analysis of a diff from start to finish, and the ruling on each changed file.

use super::change::{self, Cause, Pair, Reader, Versions};
use super::findings::{Findings, Tally};
use super::frameworks::Site;
use super::graph::{Graph, Node, Walk};
use super::project::Project;
use super::routing::Routing;
use super::source::Language;
use super::source::summary::AtLoad;
use super::{Effect, FileImpact, Impact, paths, roles};
use crate::git::{Change, ChangeKind};
use crate::text::{count, some_of};

/// Past this many changed symbols, those of one file are followed together.
const MOST_CAUSES: usize = 500;

/// One side of the diff.
pub(super) type Side<'p> = (&'p Project<'p>, &'p [Site<'p>]);

struct Changed<'c> {
    change: &'c Change,
    pair: Pair,
    /// Why it need not be read at all.
    excuse: Option<&'static str>,
    causes: Vec<Cause>,
    fingerprints: Vec<(String, String)>,
}

pub(super) fn run<'p>(
    (base, base_sites): Side<'p>,
    (head, sites): Side<'p>,
    changes: &'p [Change],
) -> Impact {
    let graph = Graph::new(head, sites);
    let read = |change| {
        let pair = Pair::of(change, base, head);
        Changed {
            change,
            pair,
            excuse: excuse(&graph, base, change, pair),
            causes: Vec::new(),
            fingerprints: Vec::new(),
        }
    };
    let mut files: Vec<Changed<'_>> = changes.iter().map(read).collect();
    let as_code =
        files.iter().filter(|file| file.excuse.is_none() && !change::is_lockfile(&file.change.path));
    let versions = Versions::new(base, head, &as_code.map(|file| file.pair).collect::<Vec<_>>());
    let reader = Reader::new(&graph, &versions, base_sites);
    let mut routing =
        Routing { before: base_sites, after: sites, versions: &versions, changes, suspects: Vec::new() };
    for (at, file) in files.iter_mut().enumerate() {
        if file.excuse.is_none() {
            file.causes = reader.causes(file.change, file.pair);
            file.causes.extend(routing.causes(file.change));
        }
        if file.excuse.is_none() || roles::is_declarations(&file.change.path) {
            file.causes.extend(reader.compiled_types(file.pair));
        }
        routing.suspects.extend((!file.causes.is_empty()).then_some(at));
        // What a lockfile pins is in its blob, not in the names of its packages.
        if !change::is_lockfile(&file.change.path) {
            file.fingerprints =
                file.causes.iter().map(|cause| (cause.symbol.clone(), cause.fingerprint.clone())).collect();
        }
    }
    if files.iter().map(|file| file.causes.len()).sum::<usize>() > MOST_CAUSES {
        files.iter_mut().for_each(|file| merge(&mut file.causes));
    }

    let differs = |node: &Node| versions.differs(node);
    let mut walk = Walk::new(&graph, &differs);
    let mut findings = Findings::default();
    walk.explore(files.iter().flat_map(|file| &file.causes).flat_map(|cause| &cause.nodes));
    let mut rerouted = Findings::default();
    routing.compare_pages(&mut rerouted);
    let rerouted = rerouted.tallies();
    for file in files.iter_mut().filter(|file| !rerouted.contains_key(file.change.path.as_str())) {
        widen(file, &mut walk, &reader);
    }
    for file in &files {
        file.causes.iter().for_each(|cause| findings.add(&walk, &file.change.path, cause));
    }
    routing.compare_pages(&mut findings);

    let tallies = findings.tallies();
    let files = files
        .into_iter()
        .map(|file| rule(tallies.get(file.change.path.as_str()).copied(), file, &walk, &reader))
        .collect();
    let (routes, endpoints) = findings.finish(sites);
    Impact { files, routes, endpoints, ..Impact::default() }
}

/// All that a change to any part of one file would reach.
pub(super) fn of_file<'p>((project, sites): Side<'p>, file: usize) -> Impact {
    let graph = Graph::new(project, sites);
    let (summary, path) = (project.summary(file), project.path(file));
    let symbols = summary
        .symbols
        .iter()
        .enumerate()
        .map(|(at, symbol)| Cause::new(&symbol.name, &(), vec![Node::Symbol(file, at)]));
    let mut causes: Vec<Cause> = symbols.collect();
    causes.extend(roles::is_schema(path).then(|| Cause::new("(schema)", &(), vec![Node::Database])));
    // A barrel has no symbols of its own.
    causes.extend(
        causes.is_empty().then(|| Cause::new("(exports)", &(), vec![Node::Export(file, "*".to_owned())])),
    );
    let mut walk = Walk::new(&graph, &|_| true);
    walk.explore(causes.iter().flat_map(|cause| &cause.nodes));
    let mut findings = Findings::default();
    causes.iter().for_each(|cause| findings.add(&walk, path, cause));
    let (routes, endpoints) = findings.finish(sites);
    Impact { routes, endpoints, ..Impact::default() }
}

fn excuse(graph: &Graph<'_>, base: &Project<'_>, change: &Change, pair: Pair) -> Option<&'static str> {
    let is_test =
        change.paths().all(roles::is_test_file) && pair.new.is_none_or(|new| graph.is_only_a_test(new));
    let has_values = |project: &Project<'_>, file: Option<usize>| {
        file.is_some_and(|file| project.contains(file, "const enum"))
    };
    if change.paths().all(roles::is_declarations)
        && !has_values(base, pair.old)
        && !has_values(graph.project, pair.new)
    {
        Some("declares only types")
    } else if is_test || change::is_manifest(&change.path) && roles::is_test(&change.path) {
        Some("a test")
    } else if pair.new.is_some_and(|new| graph.is_generated(new)) {
        Some("generated from the route files")
    } else {
        None
    }
}

fn merge(causes: &mut Vec<Cause>) {
    if causes.len() > 1 {
        let symbol = some_of(&causes.iter().map(|cause| &cause.symbol).collect::<Vec<_>>(), 3);
        let (nodes, texts): (Vec<_>, Vec<_>) =
            causes.drain(..).map(|cause| (cause.nodes, cause.texts)).unzip();
        causes.push(Cause { texts: texts.concat(), ..Cause::new(&symbol, &(), nodes.concat()) });
    }
}

/// Adds coarser starting points to the causes that reach nothing, where there is reason to.
fn widen(file: &mut Changed<'_>, walk: &mut Walk<'_>, reader: &Reader<'_>) {
    let project = reader.head.project;
    if file.causes.is_empty() && file.excuse.is_none() && file.pair.new.is_none() {
        file.causes.extend(
            Some(reader.fallback(file.change))
                .filter(|nodes| !nodes.is_empty())
                .map(|nodes| Cause::new("(whole file)", &(), nodes)),
        );
    }
    for (at, cause) in file.causes.iter_mut().enumerate() {
        let reached = walk.from(&cause.nodes);
        if !reached.nodes().any(|(_, node)| matches!(node, Node::Page { .. } | Node::Endpoint(_))) {
            // A value that no page reads was still computed, which may be what it is for.
            let computed = reached.nodes().filter_map(|(_, node)| match *node {
                Node::Symbol(file, symbol)
                    if project.summary(file).symbols[symbol].at_load == AtLoad::Calls =>
                {
                    Some(Node::Module(file))
                }
                _ => None,
            });
            let wider: Vec<Node> =
                computed.chain(if at == 0 { reader.fallback(file.change) } else { Vec::new() }).collect();
            cause.nodes.extend(wider);
        }
        walk.explore(&cause.nodes);
    }
}

fn rule(tally: Option<Tally>, file: Changed<'_>, walk: &Walk<'_>, reader: &Reader<'_>) -> FileImpact {
    let graph = reader.head;
    let reaches_an_unlisted_page = || {
        let nodes: Vec<Node> = file.causes.iter().flat_map(|cause| cause.nodes.iter().cloned()).collect();
        walk.from(&nodes).nodes().filter_map(|(_, node)| node.file()).any(|file| graph.is_unlisted_page(file))
    };
    let (effect, inert, reason) = match (tally, file.excuse) {
        _ if graph.sites.iter().any(|site| site.computes_routes) && reaches_an_unlisted_page() => {
            (Effect::Unknown, false, "it reaches a page whose route is added at run time".to_owned())
        }
        (Some(Tally { pages, endpoints }), _) => {
            let counts =
                [(pages, "page"), (endpoints, "endpoint")].into_iter().filter(|&(number, _)| number > 0);
            (
                Effect::Runtime,
                false,
                format!(
                    "reaches {}",
                    counts.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(" and ")
                ),
            )
        }
        (None, Some(excuse)) => (Effect::None, true, excuse.to_owned()),
        (None, None) => {
            let (effect, inert, reason) = unreached(&file, walk, reader);
            (effect, inert, reason.to_owned())
        }
    };
    FileImpact { path: file.change.path.clone(), effect, inert, reason, fingerprints: file.fingerprints }
}

/// The effect of a change that reaches no page, whether it is inert, and why.
fn unreached(file: &Changed<'_>, walk: &Walk<'_>, reader: &Reader<'_>) -> (Effect, bool, &'static str) {
    let Changed { change, pair, causes, .. } = file;
    let (graph, path) = (reader.head, change.path.as_str());
    let nodes: Vec<Node> = causes.iter().flat_map(|cause| cause.nodes.iter().cloned()).collect();
    let reached = walk.from(&nodes);
    let mut touched: Vec<_> = reached.nodes().filter_map(|(_, node)| node.file()).chain(pair.new).collect();
    touched.sort_unstable();
    touched.dedup();
    touched.retain(|&file| Some(file) == pair.new || roles::excuse(graph.project.path(file)).is_none());
    let was_accounted_for = |old| {
        let (base, summary) = (reader.base(), reader.base().project.summary(old));
        // Nothing but an import starts a component, whereas a script may be run by name.
        let is_component =
            matches!(paths::extension(base.project.path(old)), "tsx" | "jsx" | "vue" | "svelte" | "astro");
        is_component || summary.symbols.is_empty() && summary.exports.is_empty() || base.is_loaded(old)
    };
    let is_same_place = matches!(change.kind, ChangeKind::Modified)
        || change.kind == ChangeKind::Added && Language::of(path).is_script();
    let excuse = change
        .paths()
        .map(roles::excuse)
        .reduce(Option::and)
        .flatten()
        .filter(|_| !is_published(graph.project, path) && !may_be_a_page(graph, path));
    match excuse {
        _ if causes.is_empty() && change::is_manifest(path) => {
            (Effect::None, false, "changes nothing that the app runs")
        }
        _ if causes.is_empty() && is_same_place => {
            (Effect::None, true, "only comments, types, formatting or local names differ")
        }
        Some(excuse) => (Effect::None, roles::is_test(path) || roles::is_project_document(path), excuse),
        None if change::is_manifest(path) && !graph.sites.is_empty() => {
            (Effect::None, false, "no page uses the packages that changed")
        }
        None if !touched.iter().all(|&file| graph.is_loaded(file)) => {
            (Effect::Unknown, false, unexplained(path))
        }
        None if change.kind != ChangeKind::Modified && !pair.old.is_none_or(was_accounted_for) => {
            (Effect::Unknown, false, unexplained(path))
        }
        None if pair.new.is_none() => (Effect::None, false, "deleted, and no page uses it any more"),
        None if causes.is_empty() => (Effect::None, false, "moved, and its users have followed it"),
        None => {
            (Effect::None, false, "the code that pages use is the same; the rest is unused or only moved")
        }
    }
}

/// HTML in a folder that is served can be visited even if nothing links to it.
fn may_be_a_page(graph: &Graph<'_>, path: &str) -> bool {
    let serves = |site: &Site<'_>| {
        site.static_dir.as_deref().is_some_and(|dir| paths::below(&paths::join("", dir), path).is_some())
    };
    Language::of(path) == Language::Html && !path.contains("fixtures") && graph.sites.iter().any(serves)
}

/// Whether Markdown belongs to a site generator whose routes are not read here.
fn is_published(project: &Project<'_>, path: &str) -> bool {
    const GENERATORS: &[&str] =
        &["@docusaurus/core", "vitepress", "vuepress", "@11ty/eleventy", "gatsby", "hexo", "docus"];
    let by_package = || {
        GENERATORS
            .iter()
            .any(|package| project.resolver.packages.version(paths::dir(path), package).is_some())
    };
    let by_config = || {
        paths::ancestors(path).any(|dir| {
            ["_config.yml", "hugo.toml"].iter().any(|name| project.find(&paths::join(dir, name)).is_some())
        })
    };
    Language::of(path) == Language::Markdown
        && !roles::is_project_document(path)
        && !path.starts_with('.')
        && (by_package() || by_config())
}

fn unexplained(path: &str) -> &'static str {
    match Language::of(path) {
        Language::Other if roles::is_schema(path) => "no page is known to use the database",
        Language::Other
            if matches!(
                paths::extension(path),
                "py" | "rb" | "go" | "java" | "php" | "rs" | "cs" | "kt" | "ex"
            ) =>
        {
            "server code, which no import leads to"
        }
        _ => "no page is known to load it",
    }
}
