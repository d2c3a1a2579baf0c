//! What changed inside one file: its symbols, its exports, and what loading it does.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::versions::{Pair, Place};
use super::{Cause, Reader};
use crate::impact::files::FileId;
use crate::impact::graph::Node;
use crate::impact::paths;
use crate::impact::project::{Definition, Project};
use crate::impact::resolve::packages::DEPENDENCY_FIELDS;
use crate::impact::source::Language;
use crate::impact::source::summary::{AtLoad, Load, Summary, Symbol, TOP_LEVEL, Target};

/// How many modules are searched for side effects before they are assumed.
const WIDEST_SEARCH: usize = 200;

impl Reader<'_> {
    pub(super) fn code(&self, Pair { old, new }: Pair) -> Vec<Cause> {
        let mut causes = Vec::new();
        if let Some(new) = new {
            let changed = self.changed_symbols(old, new);
            causes.extend(changed.iter().map(|&at| self.symbol_cause(new, at)));
            causes.extend(self.exports(old, new, &changed));
            causes.extend(old.and_then(|old| self.loads(old, new, changed.is_empty())));
        }
        causes.extend(old.iter().flat_map(|&old| self.removed_symbols(old, new)));
        causes
    }

    fn changed_symbols(&self, old: Option<FileId>, new: FileId) -> BTreeSet<usize> {
        let (versions, after) = (self.versions, self.head.project.summary(new));
        let Some(old) = old.filter(|&old| marks(versions.base.path(old)).eq(marks(versions.head.path(new))))
        else {
            return (0..after.symbols.len())
                .filter(|&at| old.is_some() || !versions.is_same((new, at), false))
                .collect();
        };
        let before = versions.base.summary(old);
        let mut changed: BTreeSet<usize> =
            (0..after.symbols.len()).filter(|&at| !versions.is_same((new, at), false)).collect();
        let stayed = |at: usize| {
            versions.old_symbol((new, at)).filter(|(file, _)| *file == old).map(|(_, was)| (at, was))
        };
        let stayed: Vec<(usize, usize)> = (0..after.symbols.len()).filter_map(stayed).collect();
        let statements_changed = changed.iter().any(|&at| after.symbols[at].name == TOP_LEVEL);
        let mut moved = Vec::new();
        for &(at, was) in &stayed {
            let (symbol, previous) = (&after.symbols[at], &before.symbols[was]);
            let runs_at_another_time = symbol.at_load != AtLoad::Nothing
                && !statements_changed
                && symbol.statements_before != previous.statements_before;
            let is_elsewhere =
                symbol.part.as_ref().zip(previous.part.as_ref()).is_some_and(|(part, old_part)| {
                    part.anchor != old_part.anchor && !changed.contains(&part.parent)
                        || versions.old_symbol((new, part.parent)) != Some((old, old_part.parent))
                });
            moved.extend((runs_at_another_time || is_elsewhere).then_some(at));
        }
        // Order matters among what runs at load, and among the routes of a table.
        for is_ordered in
            [|symbol: &Symbol| symbol.at_load != AtLoad::Nothing, |symbol: &Symbol| symbol.part.is_some()]
        {
            let ordered: Vec<_> = stayed.iter().filter(|(at, _)| is_ordered(&after.symbols[*at])).collect();
            moved.extend(
                ordered
                    .windows(2)
                    .filter(|pair| pair[0].1 > pair[1].1)
                    .flat_map(|pair| [pair[0].0, pair[1].0]),
            );
        }
        changed.extend(moved);
        changed
    }

    fn symbol_cause(&self, file: FileId, at: usize) -> Cause {
        let (head, summary) = (self.head.project, self.head.project.summary(file));
        let symbol = &summary.symbols[at];
        let previous = self
            .versions
            .old_symbol((file, at))
            .map(|(old, was)| &self.versions.base.summary(old).symbols[was]);
        let mut nodes = vec![Node::Symbol(file, at)];
        if symbol.broken {
            head.note(format!(
                "{} has a syntax error, so it counts as a whole for every file that imports it",
                head.path(file)
            ));
        }
        if symbol.broken
            || previous.is_some_and(|previous| previous.at_load == AtLoad::Acts || previous.broken)
        {
            nodes.push(Node::Module(file));
        }
        nodes.extend(previous.iter().flat_map(|previous| previous.provides.iter().cloned().map(Node::Tag)));
        nodes.extend(self.relisted_tags(file, at));
        let shown: FxHashSet<&str> =
            previous.iter().flat_map(|previous| &previous.texts).map(|text| text.trim()).collect();
        let texts = symbol
            .texts
            .iter()
            .map(|text| text.trim())
            .filter(|text| !shown.contains(text))
            .map(str::to_owned)
            .collect();
        Cause { symbol: symbol.name.clone(), fingerprint: summary.fingerprint(symbol), nodes, texts }
    }

    /// The selectors that an NgModule, or a list for one, has gained or lost.
    fn relisted_tags(&self, file: FileId, at: usize) -> Vec<Node> {
        let (base, head) = (self.versions.base, self.head.project);
        let is_angular = head.resolver.packages.0.values().any(|manifest| {
            DEPENDENCY_FIELDS.iter().any(|&field| manifest[field].get("@angular/core").is_some())
        });
        let before = self.versions.old_symbol((file, at)).filter(|_| is_angular);
        let Some(before) = before else { return Vec::new() };
        let (before, after) = (listed_tags(base, before, 3), listed_tags(head, (file, at), 3));
        before.symmetric_difference(&after).map(|&tag| Node::Tag(tag.to_owned())).collect()
    }

    /// What goes with a symbol, beyond what its former users show by changing too.
    fn removed_symbols(&self, old: FileId, new: Option<FileId>) -> Vec<Cause> {
        let before = self.versions.base.summary(old);
        let removed = before.symbols.iter().enumerate().filter(|&(at, _)| !self.versions.is_kept((old, at)));
        let cause = |(at, symbol): (usize, &Symbol)| {
            let mut nodes: Vec<Node> = symbol.provides.iter().cloned().map(Node::Tag).collect();
            nodes.extend(
                new.filter(|_| {
                    symbol.at_load != AtLoad::Nothing
                        && (symbol.at_load == AtLoad::Acts || self.has_no_readers(old, at))
                })
                .map(Node::Module),
            );
            if let Some(part) = &symbol.part {
                nodes.extend(
                    part.handles
                        .iter()
                        .flat_map(|handler| self.base().addresses(old, handler))
                        .map(Node::Endpoint),
                );
                let parent = |new| {
                    (0..self.head.project.summary(new).symbols.len())
                        .find(|&at| self.versions.old_symbol((new, at)) == Some((old, part.parent)))
                        .map(|at| Node::Symbol(new, at))
                };
                nodes.extend(new.filter(|_| !self.base().stands_alone(old, at)).and_then(parent));
            }
            (!nodes.is_empty() || symbol.part.is_some()).then(|| Cause::new(&symbol.name, &"removed", nodes))
        };
        removed.filter_map(cause).collect()
    }

    /// Whether a value was exported and never imported, so that computing it was its only use.
    fn has_no_readers(&self, old: FileId, at: usize) -> bool {
        let (base, name) = (self.versions.base, &self.versions.base.summary(old).symbols[at].name);
        let is_read = || {
            self.base().index.importers(old).iter().any(|importer| base.scan(importer.file).may_mention(name))
        };
        base.links(old).users_of_symbol[at].iter().all(|&user| user == at) && !is_read()
    }

    fn exports(&self, old: Option<FileId>, new: FileId, changed: &BTreeSet<usize>) -> Vec<Cause> {
        let Self { versions, .. } = self;
        let after = versions.head.summary(new);
        let before = old.map(|old| (old, versions.base.summary(old)));
        let same_directives = before.is_some_and(|(_, before)| before.directives == after.directives);
        let mut names: BTreeSet<&str> = before
            .iter()
            .flat_map(|(_, before)| &before.exports)
            .chain(&after.exports)
            .map(|(name, _)| name.as_str())
            .collect();
        names.retain(|name| {
            let was = before.and_then(|(old, before)| Some((old, before.export(name)?)));
            match after.export(name) {
                Some(Target::Symbol(at)) if changed.contains(at) => false,
                Some(target) => {
                    !(same_directives && was.is_some_and(|was| versions.is_written_alike(was, (new, target))))
                }
                None => true,
            }
        });
        let (old_stars, new_stars) =
            (old.map_or(Vec::new(), |old| starred(versions.base, old)), starred(versions.head, new));
        if !same_directives || !versions.are_same_files(&old_stars, &new_stars) {
            names.extend(
                starred_names(versions.base, old_stars).chain(starred_names(versions.head, new_stars)),
            );
        }
        let cause = |name: &str| {
            let node = Some(Node::Rebound(new, name.to_owned())).filter(|node| versions.differs(node))?;
            let now =
                after.export(name).map_or_else(|| loaded(after).join("\n"), |target| after.describe(target));
            Some(Cause::new(&format!("export {name}"), &(now, &after.directives), vec![node]))
        };
        let mut causes: Vec<Cause> = names.into_iter().filter_map(cause).collect();
        if before
            .is_some_and(|(old, _)| foreign_stars(versions.base, old) != foreign_stars(versions.head, new))
        {
            causes.push(Cause::new("export *", &loaded(after), vec![Node::Export(new, "*".to_owned())]));
        }
        causes
    }

    /// A change in which modules load with the file, or in their order. To prove that there is
    /// no effect, side effects are looked for `deeply`; otherwise only in the modules themselves.
    fn loads(&self, old: FileId, new: FileId, deeply: bool) -> Option<Cause> {
        let (base, head) = (self.versions.base, self.versions.head);
        let before = loads(base, old, Some);
        let after = loads(head, new, |file| self.versions.old_file(file));
        let acting = |project, these: &[Loaded], others: &[Loaded]| -> Vec<Identity> {
            let acts = |loaded: &&Loaded| {
                let is_on_both_sides = others.iter().any(|other| other.identity == loaded.identity);
                loaded.is_bare
                    || loaded.file.is_some_and(|file| has_effects(project, file, deeply && !is_on_both_sides))
            };
            let stays_in_place = |loaded: &&Loaded| {
                !loaded.is_bare
                    && others.iter().any(|other| other.identity == loaded.identity && !other.is_bare)
                    && !deeply
            };
            these
                .iter()
                .filter(|loaded| !stays_in_place(loaded))
                .filter(acts)
                .map(|loaded| loaded.identity.clone())
                .collect()
        };
        let is_same = before.iter().map(Loaded::key).eq(after.iter().map(Loaded::key));
        // Between rules of equal weight, the later stylesheet wins.
        let styles = |project: &Project<'_>, these: &[Loaded], others: &[Loaded]| -> Vec<Identity> {
            let kept =
                these.iter().filter(|loaded| others.iter().any(|other| other.identity == loaded.identity));
            let is_style =
                |loaded: &&Loaded| loaded.file.is_some_and(|file| project.language(file).is_style());
            kept.filter(is_style).map(|loaded| loaded.identity.clone()).collect()
        };
        let differs = !is_same
            && (acting(base, &before, &after) != acting(head, &after, &before)
                || styles(base, &before, &after) != styles(head, &after, &before));
        differs.then(|| Cause::new("(imports)", &loaded(head.summary(new)), vec![Node::Module(new)]))
    }
}

/// The selectors of what a symbol names, itself or through other lists.
fn listed_tags<'p>(project: &'p Project<'p>, (file, at): Place, depth: usize) -> BTreeSet<&'p str> {
    let symbol = &project.summary(file).symbols[at];
    let is_decorator =
        |target: &Target| matches!(target, Target::Import { name: Some(name), .. } if name == "Component");
    let mut tags = BTreeSet::new();
    // What a component imports is for its own template alone.
    if depth == 0 || symbol.uses.iter().any(is_decorator) {
        return tags;
    }
    for target in &symbol.uses {
        if let Definition::Symbol(file, at) = project.definition(file, target) {
            tags.extend(project.summary(file).symbols[at].provides.iter().map(String::as_str));
            tags.extend(listed_tags(project, (file, at), depth - 1));
        }
    }
    tags
}

/// The parts of a file's name that tell a bundler or a framework how to treat it, as in `auth.global.ts`.
fn marks(path: &str) -> impl Iterator<Item = &str> {
    let is_mark = |word: &&str| match *word {
        "module" => Language::of(path).is_style(),
        word => matches!(word, "client" | "server" | "global" | "worker" | "svelte" | "remote"),
    };
    paths::name(paths::without_extension(path)).split('.').skip(1).filter(is_mark)
}

#[derive(Clone, PartialEq)]
enum Identity {
    /// A file as the base knows it.
    File(FileId),
    Specifier(String),
}

struct Loaded {
    identity: Identity,
    file: Option<FileId>,
    is_bare: bool,
}

impl Loaded {
    fn key(&self) -> (&Identity, bool) {
        (&self.identity, self.is_bare)
    }
}

/// What loads along with a file, in order.
fn loads(project: &Project<'_>, file: FileId, at_base: impl Fn(FileId) -> Option<FileId>) -> Vec<Loaded> {
    let imports = project.summary(file).imports.iter().zip(&project.links(file).imports);
    let eager = imports.enumerate().filter(|&(at, _)| project.load(file, at).is_eager());
    let loaded = eager.map(|(_, (import, resolved))| {
        let file = resolved.files.first().copied();
        let identity = file
            .and_then(&at_base)
            .map_or_else(|| Identity::Specifier(import.specifier.clone()), Identity::File);
        Loaded { identity, file, is_bare: import.load == Load::Bare }
    });
    loaded.collect()
}

fn loaded(summary: &Summary) -> Vec<&str> {
    summary
        .imports
        .iter()
        .filter(|import| import.load != Load::Elided)
        .map(|import| import.specifier.as_str())
        .collect()
}

fn has_effects(project: &Project<'_>, file: FileId, deeply: bool) -> bool {
    let mut seen = FxHashSet::from_iter([file]);
    let mut pending = vec![file];
    while let Some(file) = pending.pop() {
        let loads = loads(project, file, Some);
        let acts = project.summary(file).symbols.iter().any(|symbol| symbol.at_load == AtLoad::Acts);
        if acts || loads.iter().any(|loaded| loaded.is_bare) || seen.len() > WIDEST_SEARCH {
            return true;
        }
        pending.extend(
            loads.iter().filter_map(|loaded| loaded.file).filter(|&file| deeply && seen.insert(file)),
        );
    }
    false
}

fn starred(project: &Project<'_>, file: FileId) -> Vec<FileId> {
    project
        .summary(file)
        .stars
        .iter()
        .flat_map(|&import| project.links(file).imports[import].files.iter().copied())
        .collect()
}

/// The packages and missing files behind `export * from`, whose names cannot be listed.
fn foreign_stars<'p>(project: &'p Project<'p>, file: FileId) -> BTreeSet<&'p str> {
    let summary = project.summary(file);
    let foreign =
        summary.stars.iter().filter(|&&import| project.links(file).imports[import].files.is_empty());
    foreign.map(|&import| summary.imports[import].specifier.as_str()).collect()
}

/// Every name that these files export, their own `export *` included.
fn starred_names<'p>(project: &'p Project<'p>, mut pending: Vec<FileId>) -> impl Iterator<Item = &'p str> {
    let mut seen = BTreeSet::new();
    while let Some(file) = pending.pop() {
        if seen.insert(file) {
            pending.extend(starred(project, file));
        }
    }
    seen.into_iter()
        .flat_map(|file| &project.summary(file).exports)
        .map(|(name, _)| name.as_str())
        .filter(|&name| name != "default")
}
