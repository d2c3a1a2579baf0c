//! What the change did to the code under test. Files are parsed only when a rule asks.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::explain::Edit;
use super::languages::Language;
use super::patterns::module_name;
use super::revision::Revision;
use super::role::Role;
use super::syntax::{Kind, Term};

/// The most files that are searched for a constant's value.
const MOST_SEARCHED: usize = 3000;

pub(super) struct Code<'a> {
    pub(super) before: &'a Revision<'a>,
    pub(super) after: &'a Revision<'a>,
    pub(super) edits: Vec<&'a Edit<'a>>,
    departures: OnceLock<Departures>,
}

/// Names that the code defined before the change, and no longer does.
#[derive(Default)]
struct Departures {
    removed: FxHashSet<String>,
    renamed: FxHashSet<String>,
}

impl<'a> Code<'a> {
    pub(super) fn new(before: &'a Revision<'a>, after: &'a Revision<'a>, edits: &'a [Edit<'a>]) -> Self {
        let is_code =
            |edit: &&Edit| Language::of(edit.path()).is_some() && (after.role)(edit.path()) == Role::Code;
        Self { before, after, edits: edits.iter().filter(is_code).collect(), departures: OnceLock::new() }
    }

    /// Whether the term uses a function, class or field that was removed. Its tests may go with it.
    pub(super) fn uses_removed(&self, term: &Term) -> bool {
        let removed = &self.departures().removed;
        !removed.is_empty()
            && term
                .walk()
                .any(|part| matches!(part.kind(), Kind::Name | Kind::Member) && removed.contains(part.text()))
    }

    pub(super) fn no_longer_has(&self, name: &str) -> bool {
        self.departures().removed.contains(name) || self.departures().renamed.contains(name)
    }

    /// Whether a word, such as a field's name, has left the changed code.
    pub(super) fn no_longer_says(&self, word: &str) -> bool {
        let says = |revision: &Revision, path: Option<&str>| {
            let source = path.and_then(|path| revision.source(path));
            source.is_some_and(|source| {
                source.text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|own| own == word)
            })
        };
        self.edits.iter().any(|edit| says(self.before, edit.old))
            && !self.edits.iter().any(|edit| says(self.after, edit.new))
    }

    /// Whether the changed code declares `class` as a kind of `base`.
    pub(super) fn defines_subclass(&self, class: &str, base: &str) -> bool {
        let headings = [format!("class {class}({base}"), format!("class {class} extends {base}")];
        let mut sources = self.edits.iter().filter_map(|edit| self.after.source(edit.new?));
        !base.is_empty() && sources.any(|source| headings.iter().any(|heading| source.text.contains(heading)))
    }

    fn departures(&self) -> &Departures {
        self.departures.get_or_init(|| {
            let roots = |revision: &Revision, paths: Vec<&str>| {
                Vec::from_iter(paths.into_iter().filter_map(|path| Some(revision.parsed(path)?.root.clone())))
            };
            let before = roots(self.before, self.edits.iter().filter_map(|edit| edit.old).collect());
            let after = roots(self.after, self.edits.iter().filter_map(|edit| edit.new).collect());
            let (was, is): (Vec<&Term>, Vec<&Term>) =
                (before.iter().flat_map(definitions).collect(), after.iter().flat_map(definitions).collect());
            // A name that is imported here lives on elsewhere.
            let imports = after
                .iter()
                .flat_map(Term::walk)
                .filter(|term| term.kind() == Kind::Import)
                .flat_map(Term::pairs);
            let kept: FxHashSet<String> = is
                .iter()
                .map(|term| defined_name(term))
                .chain(imports.map(|(local, _)| local.text().to_owned()))
                .collect();
            let old_names: FxHashSet<String> = was.iter().map(|term| defined_name(term)).collect();
            let new_bodies: FxHashSet<Term> = is
                .iter()
                .filter(|term| !old_names.contains(&defined_name(term)))
                .map(|term| term.part(1))
                .collect();
            let mut departures = Departures::default();
            for definition in was.iter().filter(|term| !kept.contains(&defined_name(term))) {
                let is_renamed = definition.part(1).size() > 2 && new_bodies.contains(&definition.part(1));
                if is_renamed { &mut departures.renamed } else { &mut departures.removed }
                    .insert(defined_name(definition));
            }
            let deleted =
                self.edits.iter().filter(|edit| edit.new.is_none()).map(|edit| module_name(edit.path()));
            departures.removed.extend(deleted.filter(|name| !kept.contains(*name)).map(str::to_owned));
            departures
        })
    }

    /// Whether the head's code defines a constant of this name with this value.
    pub(super) fn defines_constant(&self, constant: &Term, value: &Term) -> bool {
        let language = Language::of(constant.span().path()).map(|language| language.name);
        let paths =
            self.after.paths.iter().filter(|path| Language::of(path).map(|theirs| theirs.name) == language);
        let mentioning = paths.take(MOST_SEARCHED).filter(|path| {
            self.after.source(path).is_some_and(|source| source.text.contains(constant.text()))
        });
        mentioning.filter_map(|path| self.after.parsed(path)).any(|parsed| {
            parsed.root.walk().any(|term| {
                matches!(term.kind(), Kind::Let | Kind::Pair)
                    && term.part(0).text() == constant.text()
                    && term.part(1) == *value
            })
        })
    }
}

/// Rust's inline tests are not code under test.
pub(super) fn is_test_item(term: &Term) -> bool {
    let is_test = |mark: &Term| {
        mark.span().path().ends_with(".rs") && super::syntax::rust::marks_test(mark.span().text())
    };
    matches!(term.kind(), Kind::Function | Kind::Class)
        && term.parts().get(2).is_some_and(|marks| marks.parts().iter().any(is_test))
}

/// The functions, classes, constants and fields of a file, but not the variables inside its functions.
fn definitions(root: &Term) -> Vec<&Term> {
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(term) = pending.pop() {
        match term.kind() {
            _ if is_test_item(term) => {}
            Kind::Function => {
                found.push(term);
                found.extend(term.walk().filter(|part| {
                    part.kind() == Kind::Assign && matches!(part.part(0).root(), "self" | "this")
                }));
            }
            Kind::Class | Kind::Let => {
                found.push(term);
                pending.extend(term.parts().get(1).filter(|_| term.kind() == Kind::Class));
            }
            Kind::Block | Kind::If | Kind::Try => pending.extend(term.parts()),
            _ => {}
        }
    }
    found
        .retain(|term| !matches!(defined_name(term).as_str(), "" | "_" | "new" | "constructor" | "__init__"));
    found
}

fn defined_name(definition: &Term) -> String {
    match definition.kind() {
        Kind::Let | Kind::Assign => definition.part(0).name().to_owned(),
        _ => definition.text().to_owned(),
    }
}
