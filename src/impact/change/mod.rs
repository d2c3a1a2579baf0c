//! From each changed file to the nodes of the graph that its change starts from.

mod code;
mod lockfile;
mod manifest;
mod types;
mod versions;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde_json::Value;

pub(super) use self::versions::{Pair, Versions};
use super::files::FileId;
use super::frameworks::{self, Site};
use super::graph::{Graph, Node};
use super::source::Language;
use super::{paths, roles};
use crate::git::{Change, ChangeKind, Mode};

/// One changed thing in a file.
pub(super) struct Cause {
    pub symbol: String,
    pub fingerprint: String,
    pub nodes: Vec<Node>,
    /// The text that it adds to the page.
    pub texts: Vec<String>,
}

impl Cause {
    pub(super) fn new(symbol: &str, content: &impl serde::Serialize, nodes: Vec<Node>) -> Self {
        Self { symbol: symbol.to_owned(), fingerprint: crate::digest::of(content), nodes, texts: Vec::new() }
    }
}

pub(super) struct Reader<'p> {
    pub head: &'p Graph<'p>,
    pub versions: &'p Versions<'p>,
    base_sites: &'p [Site<'p>],
    /// Needed only for what was removed.
    base: OnceLock<Graph<'p>>,
}

/// Whether a file is read for what it configures rather than as symbols.
pub(super) fn is_manifest(path: &str) -> bool {
    manifest::is_one(path)
}

pub(super) fn is_lockfile(path: &str) -> bool {
    lockfile::is_one(path)
}

impl<'p> Reader<'p> {
    pub(super) fn new(head: &'p Graph<'p>, versions: &'p Versions<'p>, base_sites: &'p [Site<'p>]) -> Self {
        Self { head, versions, base_sites, base: OnceLock::new() }
    }

    pub(super) fn base(&self) -> &Graph<'p> {
        self.base.get_or_init(|| Graph::new(self.versions.base, self.base_sites))
    }

    pub(super) fn causes(&self, change: &Change, pair: Pair) -> Vec<Cause> {
        if is_manifest(&change.path) {
            return self.manifest(&change.path, pair);
        }
        let mut causes = self.code(pair);
        if change.kind == ChangeKind::Modified {
            causes.extend(pair.new.and_then(|new| self.shown_as_text(new)));
        }
        if matches!(change.kind, ChangeKind::Deleted | ChangeKind::Renamed) {
            causes.extend(pair.old.and_then(|old| self.left_behind(old, pair.new)));
        }
        if roles::is_schema(&change.path) && (!causes.is_empty() || pair.new.is_none()) {
            causes.push(Cause::new("(schema)", &(), vec![Node::Database]));
        }
        causes.extend(self.patch(&change.path));
        if roles::is_translation(&change.path) {
            causes.extend(self.translated_keys(pair));
        }
        causes
    }

    /// Where to start from when a file's causes reach nothing, but its kind says that they matter.
    pub(super) fn fallback(&self, change: &Change) -> Vec<Node> {
        let path = &change.path;
        let has_mode = |mode| change.old.iter().chain(&change.new).any(|file| file.mode == mode);
        let is_table = self
            .head
            .sites
            .iter()
            .any(|site| site.tables.iter().any(|&table| self.head.project.path(table) == path));
        let is_opaque =
            (has_mode(Mode::Submodule) || has_mode(Mode::Symlink)) && roles::excuse(path).is_none();
        if is_opaque {
            let kind = if has_mode(Mode::Submodule) { "a submodule" } else { "a link" };
            self.head.project.note(format!(
                "{path} is {kind}, so it counts for every page that may use what lies behind it"
            ));
            return self.shells(paths::dir(path));
        }
        let is_ambient = is_table || roles::is_translation(path) || roles::is_site_icon(path);
        frameworks::owner(self.head.sites, path).filter(|_| is_ambient).map(Node::Shell).into_iter().collect()
    }

    /// The apps in or around a folder.
    fn shells_around(&self, dir: &str) -> Vec<Node> {
        let (sites, inside) = (self.head.sites, paths::join(dir, "_"));
        let is_within = |site: usize| paths::below(dir, &paths::join(&sites[site].root, "_")).is_some();
        (0..sites.len())
            .filter(|&site| is_within(site) || frameworks::owner(sites, &inside) == Some(site))
            .map(Node::Shell)
            .collect()
    }

    /// The apps in or around a folder or, if there are none, all that might use it.
    fn shells(&self, dir: &str) -> Vec<Node> {
        Some(self.shells_around(dir))
            .filter(|shells| !shells.is_empty())
            .unwrap_or_else(|| self.shells_around(""))
    }

    /// Those who import a file as a string, in which comments and layout count.
    fn shown_as_text(&self, file: FileId) -> Option<Cause> {
        let (head, mut nodes) = (self.head.project, Vec::new());
        let importers = self.head.index.importers(file).iter().map(|importer| importer.file);
        for user in
            importers.filter(|&user| head.scan(user).may_mention("raw") && !self.head.is_only_a_test(user))
        {
            for (at, import) in head.summary(user).imports.iter().enumerate() {
                let is_raw = import.specifier.contains("?raw") || import.specifier.contains("raw-loader!");
                if is_raw && head.links(user).imports[at].files.contains(&file) {
                    nodes.extend(self.head.users_of_import(user, at));
                }
            }
        }
        (!nodes.is_empty()).then(|| Cause::new("(text)", &head.text(file), nodes))
    }

    /// Those who used a file at its old path, and have not followed it to its new one.
    fn left_behind(&self, old: FileId, new: Option<FileId>) -> Option<Cause> {
        let (base, head) = (self.base(), self.head.project);
        let mut nodes = BTreeSet::new();
        for importer in base.index.importers(old) {
            let Some(user) = head.find(base.project.path(importer.file)) else { continue };
            for (at, import) in head.summary(user).imports.iter().enumerate() {
                let (was, is) = (
                    base.project.resolver.resolve(importer.file, &import.specifier),
                    &head.links(user).imports[at],
                );
                // A broken path may still end like the file's new one.
                let follows = new.is_some_and(|new| is.files.contains(&new))
                    && (was.guessed || !is.guessed)
                    && !import.specifier.contains('*');
                if was.files.contains(&old) && !follows {
                    nodes.extend(
                        head.links(user).users_of_import[at]
                            .iter()
                            .map(|&(symbol, _)| Node::Symbol(user, symbol)),
                    );
                    nodes.extend(head.load(user, at).is_eager().then_some(Node::Module(user)));
                }
            }
        }
        let at_head = |node: Node| {
            let Node::Symbol(file, was) = node else { return None };
            let user = head.find(base.project.path(file))?;
            (0..head.summary(user).symbols.len())
                .find(|&at| self.versions.old_symbol((user, at)) == Some((file, was)))
                .map(|at| Node::Symbol(user, at))
        };
        let before: BTreeSet<Node> = base.all_implicit_users(old).into_iter().filter_map(at_head).collect();
        let after: BTreeSet<Node> =
            new.into_iter().flat_map(|new| self.head.all_implicit_users(new)).collect();
        nodes.extend(before.symmetric_difference(&after).cloned());
        // Only an automatic import follows a file by itself: a string or a folder's listing does not.
        let is_code = base.project.language(old).is_script() || base.project.language(old).is_markup();
        if is_code {
            nodes.extend(base.users_by_name(old).into_iter().filter_map(at_head));
        } else {
            nodes.extend(before);
        }
        // A glob that now takes the file in.
        for user in new.iter().flat_map(|&new| self.head.index.importers(new)).map(|importer| importer.file) {
            let globs = head.summary(user).imports.iter().enumerate().filter(|(at, import)| {
                import.specifier.contains('*')
                    && new.is_some_and(|new| head.links(user).imports[*at].files.contains(&new))
            });
            nodes.extend(
                globs
                    .flat_map(|(at, _)| &head.links(user).users_of_import[at])
                    .map(|&(symbol, _)| Node::Symbol(user, symbol)),
            );
        }
        (!nodes.is_empty())
            .then(|| Cause::new("(old path)", &base.project.path(old), nodes.into_iter().collect()))
    }

    /// The code that asks for a changed message by its key.
    fn translated_keys(&self, pair: Pair) -> Vec<Cause> {
        const MOST_KEYS: usize = 40;
        let (base, head) = (self.versions.base, self.head.project);
        let Some((old, new)) =
            pair.old.zip(pair.new).filter(|&(_, new)| head.language(new) == Language::Json)
        else {
            return Vec::new();
        };
        // A run shows one language, and where English is one of them, it is that.
        let (path, dir) = (head.path(new), paths::dir(head.path(new)));
        let english = ["en", "en-US"].map(|code| {
            [
                format!("{dir}/{code}.json"),
                paths::join(paths::dir(dir), &format!("{code}/{}", paths::name(path))),
            ]
        });
        if !english.as_flattened().iter().any(|english| english == path)
            && english.as_flattened().iter().any(|english| head.find(english).is_some())
        {
            return Vec::new();
        }
        let [before, after] = [base.text(old), head.text(new)].map(|text| {
            let mut found = BTreeSet::new();
            messages(&serde_json::from_str(&text).unwrap_or_default(), "", &mut found);
            found
        });
        let changed = after
            .difference(&before)
            .chain(before.difference(&after).filter(|(key, _)| !after.iter().any(|(kept, _)| kept == key)));
        let cause = |message @ (key, text): &(String, String)| {
            let last = key.rsplit('.').next().unwrap_or(key);
            let asks = |asked: &str| {
                format!(".{key}").ends_with(&format!(".{}", asked.rsplit(':').next().unwrap_or(asked)))
            };
            let users = self.head.symbols_where(
                head.all(),
                |scan| scan.may_mention(last),
                |_, symbol| symbol.literals.iter().any(|literal| asks(&literal.text)),
            );
            let is_shown = after.contains(message) && !text.contains(['{', '<']);
            Cause { texts: Vec::from_iter(is_shown.then(|| text.clone())), ..Cause::new(key, text, users) }
        };
        changed.take(MOST_KEYS).map(cause).filter(|cause| !cause.nodes.is_empty()).collect()
    }
}

/// Each message of a catalogue, under its dotted key.
fn messages(value: &Value, key: &str, found: &mut BTreeSet<(String, String)>) {
    match value {
        Value::Object(entries) => entries.iter().for_each(|(name, inner)| {
            messages(inner, format!("{key}.{name}").trim_start_matches('.'), found)
        }),
        Value::String(text) => found.extend([(key.to_owned(), text.clone())]),
        _ => {}
    }
}
