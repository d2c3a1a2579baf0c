//! Who imports a file, found from the scans alone.
//!
//! Specifiers are grouped by their last name, and a group is resolved only when a file of that
//! name is asked about. The few that may name any file (aliases, packages, globs) are kept apart.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::git::Mode;
use crate::impact::files::FileId;
use crate::impact::project::Project;
use crate::impact::{paths, resolve};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Importer {
    pub file: FileId,
    /// It spells out each name that it takes.
    pub by_name: bool,
}

#[derive(Default)]
struct Group<'p> {
    specifiers: Vec<(Importer, &'p str)>,
    importers: OnceLock<FxHashMap<FileId, Vec<Importer>>>,
}

pub(crate) struct Index<'p> {
    project: &'p Project<'p>,
    by_stem: FxHashMap<&'p str, Group<'p>>,
    renamed: Group<'p>,
    globs: Vec<(FileId, String)>,
    /// A link gives a file a second name.
    link_stems: Vec<&'p str>,
    /// By file. A barrel is asked about once for each of its exports.
    known: Vec<OnceLock<Vec<Importer>>>,
}

impl<'p> Index<'p> {
    pub(crate) fn new(project: &'p Project<'p>) -> Self {
        let importing = project.scanned(project.all(), |scan| scan.specifiers().next().is_some());
        let renaming = project.resolver.renaming();
        let wild: Vec<&str> = renaming.iter().copied().filter(|pattern| pattern.contains('*')).collect();
        let has_workspace = project.resolver.packages.0.keys().any(|dir| !dir.is_empty());
        let is_renamed = |specifier: &str| match paths::name(specifier) {
            "" | "." | ".." => true,
            _ if paths::is_relative(specifier) => false,
            _ => {
                specifier.starts_with(['#', '~']) && !specifier.starts_with("~/")
                    || renaming.contains(specifier)
                    || wild.iter().any(|pattern| paths::fits(pattern, specifier))
                    || has_workspace && project.resolver.workspace(specifier).is_some()
            }
        };
        let links = project.snapshot.files().iter().filter(|file| file.mode == Mode::Symlink);
        let link_stems = links.flat_map(|link| resolve::stems(&link.path)).collect();
        let mut index = Self {
            project,
            by_stem: FxHashMap::default(),
            renamed: Group::default(),
            globs: Vec::new(),
            link_stems,
            known: project.all().map(|_| OnceLock::new()).collect(),
        };
        for file in importing {
            for (specifier, by_name) in project.scan(file).specifiers() {
                let specifier = resolve::plain(specifier);
                if specifier.contains('*') {
                    index.globs.extend(
                        project.resolver.patterns(file, specifier).into_iter().map(|pattern| (file, pattern)),
                    );
                    continue;
                }
                let group = if is_renamed(specifier) {
                    &mut index.renamed
                } else {
                    index.by_stem.entry(paths::stem(specifier)).or_default()
                };
                group.specifiers.push((Importer { file, by_name }, specifier));
            }
        }
        index
    }

    /// The files that may import `file`, each once.
    pub(crate) fn importers(&self, file: FileId) -> &[Importer] {
        self.known[file].get_or_init(|| self.find_importers(file))
    }

    fn find_importers(&self, file: FileId) -> Vec<Importer> {
        let path = self.project.path(file);
        // A package's folder stands for its main file.
        let package = paths::stem(self.project.resolver.packages.holding(path));
        let stems = resolve::stems(path).chain([package]).chain(self.link_stems.iter().copied());
        let groups = stems.filter_map(|stem| self.by_stem.get(stem)).chain([&self.renamed]);
        let named = groups.filter_map(|group| self.resolved(group).get(&file)).flatten().copied();
        let globbing = self.globs.iter().filter(|(_, pattern)| paths::fits(pattern, path));
        let mut importers: Vec<Importer> =
            named.chain(globbing.map(|&(file, _)| Importer { file, by_name: false })).collect();
        importers.sort();
        importers.dedup_by_key(|importer| importer.file);
        importers
    }

    fn resolved<'g>(&self, group: &'g Group<'p>) -> &'g FxHashMap<FileId, Vec<Importer>> {
        group.importers.get_or_init(|| {
            let mut importers = FxHashMap::<_, Vec<_>>::default();
            for &(importer, specifier) in &group.specifiers {
                for &target in self.project.resolver.resolve(importer.file, specifier).files.iter() {
                    importers.entry(target).or_default().push(importer);
                }
            }
            importers
        })
    }
}
