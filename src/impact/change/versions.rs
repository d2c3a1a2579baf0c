//! Pairs each symbol of the head with the one that it was at the base, and tells if they differ.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::git::Change;
use crate::impact::files::FileId;
use crate::impact::graph::Node;
use crate::impact::project::{Definition, Project};
use crate::impact::resolve;
use crate::impact::source::summary::{AtLoad, Hash, Summary, Target};

/// A symbol: its file, and its place there.
pub(super) type Place = (FileId, usize);

/// A changed file at the base and at the head.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub old: Option<FileId>,
    pub new: Option<FileId>,
}

impl Pair {
    pub(crate) fn of(change: &Change, base: &Project<'_>, head: &Project<'_>) -> Self {
        Self {
            old: change.old.as_ref().and_then(|file| base.find(&file.path)),
            new: change.new.as_ref().and_then(|file| head.find(&file.path)),
        }
    }
}

pub(crate) struct Versions<'p> {
    pub base: &'p Project<'p>,
    pub head: &'p Project<'p>,
    /// For each changed file of the head, the file that it was.
    old_files: FxHashMap<FileId, Option<FileId>>,
    old_symbols: FxHashMap<Place, Place>,
    kept: FxHashSet<Place>,
}

impl<'p> Versions<'p> {
    pub(crate) fn new(base: &'p Project<'p>, head: &'p Project<'p>, pairs: &[Pair]) -> Self {
        base.will_summarise(pairs.iter().filter_map(|pair| pair.old));
        head.will_summarise(pairs.iter().filter_map(|pair| pair.new));
        let old_files = pairs.iter().filter_map(|pair| Some((pair.new?, pair.old))).collect();
        let mut versions =
            Self { base, head, old_files, old_symbols: FxHashMap::default(), kept: FxHashSet::default() };
        for (old, new) in pairs.iter().filter_map(|pair| pair.old.zip(pair.new)) {
            let by_name: FxHashMap<&str, usize> = base
                .summary(old)
                .symbols
                .iter()
                .enumerate()
                .map(|(at, symbol)| (symbol.name.as_str(), at))
                .collect();
            for (at, symbol) in head.summary(new).symbols.iter().enumerate() {
                by_name
                    .get(symbol.name.as_str())
                    .into_iter()
                    .for_each(|&was| versions.pair((old, was), (new, at)));
            }
        }
        for same_name in [true, false] {
            versions.pair_moved(pairs, same_name);
        }
        versions
    }

    fn pair(&mut self, old: Place, new: Place) {
        self.old_symbols.insert(new, old);
        self.kept.insert(old);
    }

    /// Pairs what was removed with what was added in the same shape: a move, or a new name.
    fn pair_moved(&mut self, pairs: &[Pair], same_name: bool) {
        let movable = |project: &'p Project<'p>, file: FileId| {
            let summary = project.summary(file);
            let symbols = summary
                .symbols
                .iter()
                .enumerate()
                .filter(|(_, symbol)| symbol.part.is_none() && symbol.at_load != AtLoad::Acts);
            symbols.map(move |(at, symbol)| {
                ((file, at), (symbol.shape, &summary.directives, same_name.then_some(&symbol.name)))
            })
        };
        let (base, head) = (self.base, self.head);
        let mut removed = FxHashMap::<(Hash, _, _), Vec<Place>>::default();
        for (place, key) in pairs.iter().filter_map(|pair| pair.old).flat_map(|old| movable(base, old)) {
            removed.entry(key).or_default().extend(Some(place).filter(|place| !self.kept.contains(place)));
        }
        removed.values_mut().for_each(|places| places.reverse());
        for (place, key) in pairs.iter().filter_map(|pair| pair.new).flat_map(|new| movable(head, new)) {
            if let Some(old) =
                removed.get_mut(&key).filter(|_| !self.old_symbols.contains_key(&place)).and_then(Vec::pop)
            {
                self.pair(old, place);
            }
        }
    }

    pub(super) fn old_symbol(&self, new: Place) -> Option<Place> {
        match self.old_files.get(&new.0) {
            Some(_) => self.old_symbols.get(&new).copied(),
            None => Some((self.old_file(new.0)?, new.1)),
        }
    }

    pub(crate) fn old_file(&self, new: FileId) -> Option<FileId> {
        self.old_files.get(&new).copied().unwrap_or_else(|| self.base.find(self.head.path(new)))
    }

    pub(super) fn is_kept(&self, old: Place) -> bool {
        self.kept.contains(&old)
    }

    /// Whether a symbol has the tokens that it had, and names the same things.
    ///
    /// Unless `deeply`, an import that is written as before counts as the same. If it now leads
    /// elsewhere, that is a change to the file that exports it, and is found there.
    pub(super) fn is_same(&self, new: Place, deeply: bool) -> bool {
        let Some(old) = self.old_symbol(new) else { return false };
        let (before, after) = (self.base.summary(old.0), self.head.summary(new.0));
        let Some((was, is)) = before.symbols.get(old.1).zip(after.symbols.get(new.1)) else { return false };
        let same_use = |(a, b)| {
            loaders(before, a) == loaders(after, b)
                && (!deeply && self.is_written_alike((old.0, a), (new.0, b))
                    || self
                        .is_same_definition(&self.base.definition(old.0, a), &self.head.definition(new.0, b)))
        };
        was.shape == is.shape
            && before.directives == after.directives
            && was.uses.len() == is.uses.len()
            && was.uses.iter().zip(&is.uses).all(same_use)
    }

    pub(super) fn is_written_alike(&self, (old, a): (FileId, &Target), (new, b): (FileId, &Target)) -> bool {
        match (a, b) {
            (Target::Symbol(a), Target::Symbol(b)) => self.old_symbol((new, *b)) == Some((old, *a)),
            (Target::Import { import: from, name: a }, Target::Import { import, name: b }) => {
                let (before, after) = (
                    &self.base.links(old).imports[*from].files,
                    &self.head.links(new).imports[*import].files,
                );
                a == b && !after.is_empty() && self.are_same_files(before, after)
            }
            _ => false,
        }
    }

    pub(super) fn are_same_files(&self, before: &[FileId], after: &[FileId]) -> bool {
        after.iter().map(|&file| self.old_file(file)).eq(before.iter().copied().map(Some))
    }

    fn is_same_definition(&self, old: &Definition<'_>, new: &Definition<'_>) -> bool {
        match (old, new) {
            (&Definition::Symbol(file, at), &Definition::Symbol(new_file, new_at)) => {
                self.old_symbol((new_file, new_at)) == Some((file, at))
            }
            (Definition::Modules(before, a), Definition::Modules(after, b)) => {
                a == b && self.are_same_files(before, after)
            }
            _ => old == new,
        }
    }

    /// Whether a node that a rebound export leads to is really different from the base's.
    pub(crate) fn differs(&self, node: &Node) -> bool {
        match node {
            Node::Rebound(file, name) => {
                let before = self.old_file(*file).and_then(|old| self.base.exported(old, name));
                let same_directives = self.old_file(*file).is_some_and(|old| {
                    self.base.summary(old).directives == self.head.summary(*file).directives
                });
                !(same_directives
                    && before
                        .zip(self.head.exported(*file, name))
                        .is_some_and(|(old, new)| self.is_same_definition(&old, &new)))
            }
            &Node::Symbol(file, at) => !self.is_same((file, at), true),
            _ => true,
        }
    }
}

/// What an import asks the bundler to make of its file, such as `?raw` or `?worker`.
fn loaders<'s>(summary: &'s Summary, target: &Target) -> (&'s str, &'s str) {
    let Target::Import { import, .. } = target else { return ("", "") };
    let specifier = &summary.imports[*import].specifier;
    specifier.split_once(resolve::plain(specifier)).unwrap_or_default()
}
