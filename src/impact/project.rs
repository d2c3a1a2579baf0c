//! One revision as a set of linked modules.

use std::ops::Deref;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::files::{FileId, Files};
use super::resolve::{Resolved, Resolver};
use super::source::summary::{ANY, Load, Target};

pub(super) struct Project<'a> {
    files: &'a Files<'a>,
    pub resolver: Resolver<'a>,
    links: Vec<OnceLock<Links>>,
}

/// A file's summary, turned round: who uses each of its symbols and imports.
pub(super) struct Links {
    /// What each import names.
    pub imports: Vec<Resolved>,
    pub users_of_symbol: Vec<Vec<usize>>,
    /// For each import, the symbols that use it and the name that each takes.
    pub users_of_import: Vec<Vec<(usize, Option<String>)>>,
}

/// Where a name leads, once imports and re-exports are followed.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Definition<'a> {
    Symbol(FileId, usize),
    /// Whole modules: a namespace, a glob, or a name that they do not show.
    Modules(Vec<FileId>, Option<String>),
    /// An installed package, or a file that is missing.
    Outside(&'a str, Option<String>),
    Global(&'a str),
}

impl<'a> Deref for Project<'a> {
    type Target = Files<'a>;

    fn deref(&self) -> &Files<'a> {
        self.files
    }
}

impl<'a> Project<'a> {
    pub(super) fn new(files: &'a Files<'a>) -> Self {
        Self { files, resolver: Resolver::new(files), links: files.all().map(|_| OnceLock::new()).collect() }
    }

    pub(super) fn links(&self, file: FileId) -> &Links {
        self.links[file].get_or_init(|| {
            let summary = self.files.summary(file);
            let mut links = Links {
                imports: summary
                    .imports
                    .iter()
                    .map(|import| self.resolver.import(file, &import.specifier))
                    .collect(),
                users_of_symbol: vec![Vec::new(); summary.symbols.len()],
                users_of_import: vec![Vec::new(); summary.imports.len()],
            };
            for (user, symbol) in summary.symbols.iter().enumerate() {
                for (_, target) in
                    symbol.uses.iter().enumerate().filter(|(place, _)| !symbol.listed.contains(place))
                {
                    match target {
                        Target::Symbol(used) => links.users_of_symbol[*used].push(user),
                        Target::Import { import, name } => {
                            links.users_of_import[*import].push((user, name.clone()))
                        }
                        Target::Global(_) => {}
                    }
                }
            }
            links
        })
    }

    /// When an import's module runs, given the compiler's options.
    pub(super) fn load(&self, file: FileId, import: usize) -> Load {
        match self.files.summary(file).imports[import].load {
            Load::Elided if self.resolver.keeps_imports(file) => Load::Static,
            load => load,
        }
    }

    pub(super) fn definition(&self, file: FileId, target: &'a Target) -> Definition<'a> {
        self.follow(file, target, None, &mut FxHashSet::default())
    }

    /// What the file exports under `name`, if anything.
    pub(super) fn exported(&self, file: FileId, name: &str) -> Option<Definition<'a>> {
        self.export(file, name, &mut FxHashSet::default())
    }

    fn follow(
        &self,
        file: FileId,
        target: &'a Target,
        member: Option<&str>,
        seen: &mut Seen,
    ) -> Definition<'a> {
        let (import, name) = match target {
            Target::Symbol(symbol) => return Definition::Symbol(file, *symbol),
            Target::Global(name) => return Definition::Global(name),
            Target::Import { import, name } => (*import, name.as_deref().or(member)),
        };
        let specifier = &self.files.summary(file).imports[import].specifier;
        match (&*self.links(file).imports[import].files, name) {
            ([], _) => Definition::Outside(specifier, name.map(str::to_owned)),
            (&[only], Some(name)) => self
                .export(only, name, seen)
                .unwrap_or_else(|| Definition::Modules(vec![only], Some(name.to_owned()))),
            (several, _) => Definition::Modules(several.to_vec(), name.map(str::to_owned)),
        }
    }

    fn export(&self, file: FileId, name: &str, seen: &mut Seen) -> Option<Definition<'a>> {
        if seen.len() > LONGEST_SEARCH || !seen.insert((file, name.to_owned())) {
            return None;
        }
        let summary = self.files.summary(file);
        let (first, member) =
            name.split_once('.').map_or((name, None), |(first, member)| (first, Some(member)));
        if let Some(target) = summary.export(first).or_else(|| summary.export(ANY)) {
            return Some(self.follow(file, target, member, seen));
        }
        let starred =
            summary.stars.iter().flat_map(|&import| self.links(file).imports[import].files.iter().copied());
        let may_hold = |&file: &FileId| {
            self.scan(file).may_mention(first)
                || self
                    .scan(file)
                    .specifiers()
                    .any(|(specifier, by_name)| !by_name && specifier.starts_with('.'))
        };
        starred.filter(|_| first != "default").filter(may_hold).find_map(|file| self.export(file, name, seen))
    }
}

type Seen = FxHashSet<(FileId, String)>;

/// Bounds the recursion through barrels. Past it, a name is compared by the barrel that it comes from.
const LONGEST_SEARCH: usize = 500;
