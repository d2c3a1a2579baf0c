//! From two revisions to the findings of the syntax rules.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::code::Code;
use super::compare::SuiteChange;
use super::finding::{Finding, Unchecked};
use super::helpers::{self, MOST_DEPENDENTS};
use super::languages::Language;
use super::model::Test;
use super::revision::Revision;
use super::role::Role;
use super::rules::{self, Evidence};
use super::{additions, settings};
use crate::error::Result;

/// A changed file's path on each side.
#[derive(Clone, Copy)]
pub(super) struct Edit<'a> {
    pub(super) old: Option<&'a str>,
    pub(super) new: Option<&'a str>,
}

impl<'a> Edit<'a> {
    pub(super) fn path(&self) -> &'a str {
        self.new.or(self.old).unwrap_or_default()
    }
}

#[derive(Default)]
pub(super) struct Explanation {
    pub(super) findings: Vec<Finding>,
    pub(super) unchecked: Vec<Unchecked>,
    /// The test files whose only change is that they gained test cases.
    pub(super) only_gained_cases: BTreeSet<String>,
}

pub(super) fn explain<'a>(
    before: &'a Revision<'a>,
    after: &'a Revision<'a>,
    edits: &'a [Edit<'a>],
) -> Result<Explanation> {
    let mut unchecked = Vec::new();
    let files = test_files(before, after, edits, &mut unchecked);
    let read =
        |revision: &Revision, path: Option<&str>| match path.filter(|path| revision.may_hold_tests(path)) {
            Some(path) => revision.tests(path),
            None => (Vec::new(), None),
        };
    let readings: Vec<_> = files
        .par_iter()
        .map(|file| rayon::join(|| read(before, file.old), || read(after, file.new)))
        .collect();
    let (mut old_tests, mut new_tests, mut only_gained_cases) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (file, ((mut old, old_problem), (mut new, new_problem))) in files.iter().zip(readings) {
        if let Some(problem) = new_problem.or(old_problem
            .map(|problem| Unchecked { reason: format!("at the base, {}", problem.reason), ..problem }))
        {
            keep_readable(&mut old, &mut new, after, file);
            unchecked.push(problem);
        } else if file.old == file.new && additions::only_cases(before, after, file.path(), &old, &new) {
            only_gained_cases.insert(file.path().to_owned());
        }
        old_tests.append(&mut old);
        new_tests.append(&mut new);
    }
    let code = Code::new(before, after, edits);
    let suite = SuiteChange::new(&old_tests, &new_tests, edits, &code);
    let findings = rules::check(&Evidence { suite: &suite, code: &code, edits });
    only_gained_cases.retain(|path| findings.iter().all(|finding| finding.path != *path));
    unchecked.extend(edits.iter().filter_map(|edit| unreadable(after, edit)));
    unchecked.sort();
    unchecked.dedup_by(|a, b| a.path == b.path);
    before.failure().and(after.failure())?;
    Ok(Explanation { findings, unchecked, only_gained_cases })
}

/// The changed files that may hold tests, and the unchanged ones whose helpers changed.
fn test_files<'a>(
    before: &Revision<'a>,
    after: &Revision<'a>,
    edits: &[Edit<'a>],
    unchecked: &mut Vec<Unchecked>,
) -> Vec<Edit<'a>> {
    let holds_tests = |edit: &&Edit| {
        edit.old.is_some_and(|old| before.may_hold_tests(old))
            || edit.new.is_some_and(|new| after.may_hold_tests(new))
    };
    let mut files: Vec<Edit> = edits.par_iter().filter(holds_tests).copied().collect();
    let mut seen: BTreeSet<&str> = edits.iter().map(Edit::path).collect();
    for helper in edits.iter().map(Edit::path) {
        let mut dependents = helpers::dependents(if after.has(helper) { after } else { before }, helper);
        dependents.retain(|path| seen.insert(path));
        if dependents.len() > MOST_DEPENDENTS {
            let reason = format!(
                "{} test files use it, and only the first {MOST_DEPENDENTS} were read",
                dependents.len()
            );
            unchecked.push(Unchecked { path: helper.to_owned(), reason });
        }
        files.extend(
            dependents
                .into_iter()
                .take(MOST_DEPENDENTS)
                .map(|path| Edit { old: Some(path), new: Some(path) }),
        );
    }
    files
}

/// In a file that could be read only in part, a test that seems to be missing may only be out of sight.
fn keep_readable(old: &mut Vec<Test>, new: &mut Vec<Test>, after: &Revision, file: &Edit) {
    let Some(path) = file.new else { return };
    let is_whole = |test: &Test| !test.body.walk().any(|term| term.is(super::syntax::Kind::Other, "ERROR"));
    let source = after.source(path);
    let is_read = source.is_some()
        && after
            .parsed(path)
            .is_some_and(|parsed| matches!(parsed.flaw, Some(super::syntax::Flaw::SyntaxError { .. })));
    new.retain(|test| is_read && is_whole(test));
    old.retain(|test| {
        let is_gone = source.as_ref().is_some_and(|source| {
            test.heading.quote().contains(&test.name) && !source.text.contains(&test.name)
        });
        is_gone
            || is_whole(test)
                && new.iter().any(|theirs| theirs.name == test.name && theirs.suites == test.suites)
    });
}

/// A test in a language that no rule reads, or a configuration that cannot be parsed.
fn unreadable(after: &Revision, edit: &Edit) -> Option<Unchecked> {
    const OTHER_LANGUAGES: [&str; 12] =
        ["rb", "php", "cs", "kt", "swift", "scala", "ex", "exs", "dart", "c", "cc", "cpp"];
    let path = edit.new?;
    let reason = match (after.role)(path) {
        Role::Test if OTHER_LANGUAGES.contains(&path.rsplit('.').next()?) && Language::of(path).is_none() => {
            "no rule reads its language"
        }
        Role::Runner | Role::Manifest | Role::Automation
            if after.source(path).and_then(|source| settings::read(path, &source.text)).is_none() =>
        {
            "it cannot be parsed"
        }
        _ => return None,
    };
    Some(Unchecked { path: path.to_owned(), reason: reason.to_owned() })
}
