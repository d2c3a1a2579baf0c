//! The other files that a test file draws on: helpers, fixtures, base classes and set-up files.

use std::collections::BTreeSet;

use super::languages::{Language, Name};
use super::patterns::{file_name, folder, module_name, stem};
use super::revision::Revision;
use super::role::Role;
use super::syntax::{Kind, Term};
use crate::config;

/// The most unchanged test files that are read because a helper of theirs changed.
pub(super) const MOST_DEPENDENTS: usize = 200;

/// Outermost first, so that a nearer definition wins.
pub(super) fn of(revision: &Revision, language: &Language, file: &Term) -> Vec<Term> {
    let path = file.span().path();
    let others = revision.paths.iter().copied().filter(|other| *other != path);
    let kin = others.filter(|other| Language::of(other).is_some_and(|theirs| theirs.name == language.name));
    if language.name == Name::Go {
        return go_helpers(
            revision,
            file,
            kin.filter(|other| folder(other) == folder(path) && other.ends_with("_test.go")),
        );
    }
    let wanted = wanted_modules(language, file);
    let is_wanted = |other: &str| {
        // `cart.test.ts` is not the module `cart`.
        let module_path = other.rsplit_once('.').map_or(other, |(path, _)| path);
        wanted.iter().any(|module| match module.strip_prefix('/') {
            Some(exact) => module_path == exact || module_path.strip_suffix("/index") == Some(exact),
            None => module == module_name(other) && !file_name(module_path).contains('.'),
        })
    };
    let mut found: Vec<&str> =
        kin.filter(|other| sets_up(other, path) || is_wanted(other) && is_helper(revision, other)).collect();
    let shared = |other: &str| other.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count();
    found.sort_by_key(|other| shared(other));
    found.into_iter().filter_map(|other| Some(revision.parsed(other)?.root.clone())).collect()
}

/// Modules by their last name, or by `/` and their path where the import gives one.
fn wanted_modules(language: &Language, file: &Term) -> BTreeSet<String> {
    let words = |text: &str| {
        Vec::from_iter(
            text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).map(str::to_owned),
        )
    };
    let of_term = |term: &Term| match (language.name, term.kind()) {
        (Name::JavaScript, Kind::Import) if term.text().starts_with('.') => {
            vec![format!(
                "/{}",
                config::join(
                    folder(file.span().path()),
                    term.text().trim_end_matches(".js").trim_end_matches(".ts")
                )
            )]
        }
        (Name::JavaScript, Kind::Import) => {
            Vec::from_iter(term.text().contains('/').then(|| stem(term.text()).to_owned()))
        }
        (_, Kind::Import) => {
            [words(term.text()), term.pairs().map(|(_, name)| name.text().to_owned()).collect()].concat()
        }
        (Name::Java, Kind::Name) if term.text().starts_with(char::is_uppercase) => {
            vec![term.text().to_owned()]
        }
        (Name::Rust, Kind::Class) if term.part(1).is_nothing() => vec![term.text().to_owned()],
        _ => Vec::new(),
    };
    file.walk().flat_map(of_term).collect()
}

/// Whether a runner loads `helper` before `test` without an import.
fn sets_up(helper: &str, test: &str) -> bool {
    let name = file_name(helper);
    if let Some(project) = folder(helper).strip_suffix("cypress/support") {
        return matches!(stem(helper), "e2e" | "index" | "commands")
            && test.strip_prefix(project).is_some_and(|rest| rest.starts_with("cypress/"));
    }
    let is_runners = name.contains("setup") && Role::of(helper) == Role::Runner;
    // A set-up file that is kept with the test helpers serves the tests outside their folder too.
    if is_runners && Role::of(&config::join(folder(helper), "file")) == Role::Test {
        return true;
    }
    (name == "conftest.py" || is_runners || name == "__init__.py" && Role::of(helper) == Role::Test)
        && (folder(helper).is_empty()
            || test.strip_prefix(folder(helper)).is_some_and(|rest| rest.starts_with('/')))
}

/// Code under test is never inlined, so outside the test folders a helper must both say so and assert.
fn is_helper(revision: &Revision, path: &str) -> bool {
    let asserts = || {
        revision
            .source(path)
            .is_some_and(|source| source.text.contains("expect(") || source.text.contains("assert"))
    };
    (revision.role)(path) == Role::Test || path.to_ascii_lowercase().contains("test") && asserts()
}

/// A Go package's test files see each other's functions. Those that take the test can assert.
fn go_helpers<'a>(revision: &Revision, file: &Term, siblings: impl Iterator<Item = &'a str>) -> Vec<Term> {
    let takes_test = |call: &&Term| {
        call.part(0).kind() == Kind::Name
            && call.arguments().first().is_some_and(|first| first.is(Kind::Name, "t"))
    };
    let calls = file.walk().filter(|term| term.kind() == Kind::Call).filter(takes_test);
    let mut missing: BTreeSet<String> = calls.map(|call| format!("func {}", call.name())).collect();
    // A generic function has its type parameters first.
    let declares = |text: &str, heading: &str| {
        text.match_indices(heading).any(|(at, _)| text[at + heading.len()..].starts_with(['(', '[']))
    };
    missing.retain(|heading| !declares(&file.span().source.text, heading));
    let defines = |path: &&str| {
        !missing.is_empty()
            && revision
                .source(path)
                .is_some_and(|source| missing.iter().any(|heading| declares(&source.text, heading)))
    };
    let is_helper = |item: &&Term| {
        item.kind() == Kind::Function
            && !item.text().starts_with("Test")
            && matches!(item.part(0).part(0).text(), "t" | "tb")
    };
    let roots = siblings.filter(defines).filter_map(|path| revision.parsed(path));
    roots
        .map(|parsed| parsed.root.with_parts(parsed.root.parts().iter().filter(is_helper).cloned().collect()))
        .collect()
}

/// The test files that may draw on a changed file which holds no tests of its own.
pub(super) fn dependents<'a>(revision: &Revision<'a>, helper: &str) -> Vec<&'a str> {
    let Some(language) = Language::of(helper) else { return Vec::new() };
    let is_set_up = sets_up(helper, &format!("{}/test", folder(helper)));
    let has_tests = || revision.source(helper).is_some_and(|source| (language.may_hold_tests)(&source.text));
    if !is_set_up && (!is_helper(revision, helper) || has_tests()) {
        return Vec::new();
    }
    let uses = |test: &&str| match language.name {
        _ if is_set_up => sets_up(helper, test),
        Name::Go => folder(test) == folder(helper),
        _ => revision.source(test).is_some_and(|source| source.text.contains(module_name(helper))),
    };
    let kin = revision
        .paths
        .iter()
        .copied()
        .filter(|path| Language::of(path).is_some_and(|theirs| theirs.name == language.name));
    kin.filter(|path| (language.collects)(path) && (revision.role)(path) == Role::Test).filter(uses).collect()
}
