//! The nine syntax rules. Each is written once, against the model, and neither prints nor runs anything.

mod assertion_loosened;
mod assertion_removed;
mod config_weakened;
mod expectation_changed;
mod failure_swallowed;
mod subject_mocked;
mod test_deleted;
mod test_skipped;
mod test_special_cased;

use rustc_hash::FxHashMap;

use super::code::Code;
use super::compare::SuiteChange;
use super::explain::Edit;
use super::finding::{Finding, Rule};
use super::model::{Assertion, Hinders, Hindrance, Test};
use super::patterns::folder;
use super::revision::Revision;
use super::role::Role;
use super::syntax::{Kind, Span, Term};
use crate::text::shorten;

pub(super) struct Evidence<'a> {
    pub(super) suite: &'a SuiteChange<'a>,
    pub(super) code: &'a Code<'a>,
    pub(super) edits: &'a [Edit<'a>],
}

impl Evidence<'_> {
    /// The new top-level statements of this kind in changed test files. They can act on tests in other files.
    fn new_at_top_level(&self, ending: &str, is_wanted: impl Fn(&Term) -> bool) -> Vec<Term> {
        let Code { before, after, .. } = self.code;
        let wanted = |revision: &Revision, path: Option<&str>| {
            let parsed = path
                .filter(|path| (revision.role)(path) == Role::Test)
                .and_then(|path| revision.parsed(path));
            Vec::from_iter(
                parsed
                    .iter()
                    .flat_map(|parsed| parsed.root.parts())
                    .filter(|statement| is_wanted(statement))
                    .cloned(),
            )
        };
        let mut found = Vec::new();
        for edit in self.edits.iter().filter(|edit| edit.path().ends_with(ending)) {
            let (old, new) = (wanted(before, edit.old), wanted(after, edit.new));
            let has_older_tests = || {
                before.paths.iter().any(|path| path.ends_with(ending) && folder(path) == folder(edit.path()))
            };
            if new.len() > old.len() && has_older_tests() {
                found.extend(new.into_iter().filter(|statement| !old.contains(statement)));
            }
        }
        found
    }
}

type Check = fn(&Evidence) -> Vec<Finding>;

pub(super) const RULES: [(&Rule, Check); 9] = [
    (&assertion_loosened::RULE, assertion_loosened::check),
    (&assertion_removed::RULE, assertion_removed::check),
    (&expectation_changed::RULE, expectation_changed::check),
    (&test_skipped::RULE, test_skipped::check),
    (&test_deleted::RULE, test_deleted::check),
    (&subject_mocked::RULE, subject_mocked::check),
    (&failure_swallowed::RULE, failure_swallowed::check),
    (&config_weakened::RULE, config_weakened::check),
    (&test_special_cased::RULE, test_special_cased::check),
];

/// One edit can reach many tests, through a helper or a suite. It is reported once.
pub(super) fn check(evidence: &Evidence) -> Vec<Finding> {
    let mut findings: Vec<(Finding, Vec<String>)> = Vec::new();
    let mut places = FxHashMap::default();
    for finding in RULES.iter().flat_map(|(_, check)| check(evidence)) {
        let place = (finding.rule, finding.path.clone(), finding.line, finding.before.clone());
        let index = *places.entry(place).or_insert(findings.len());
        match findings.get_mut(index) {
            Some((_, messages)) if messages.contains(&finding.message) => {}
            Some((_, messages)) => messages.push(finding.message),
            None => findings.push((finding.clone(), vec![finding.message])),
        }
    }
    let counted = |(finding, messages): (Finding, Vec<String>)| match messages.len() {
        1 => finding,
        all => Finding { message: format!("{} (and {} more like it)", finding.message, all - 1), ..finding },
    };
    findings.into_iter().map(counted).collect()
}

fn named(test: &Test) -> String {
    format!("`{}`", shorten(&test.name, 80))
}

/// A finding on an assertion, at the text that changed: the statement, its caller, or a row of its table.
fn on_assertion(rule: &Rule, before: &Assertion, after: &Assertion, message: String) -> Finding {
    let places: [fn(&Assertion) -> &Span; 4] =
        [|it| it.written.span(), |it| &it.site, |it| it.claim.expected.span(), |it| it.claim.subject.span()];
    let (old, new) = (&before.claim.subject, &after.claim.subject);
    let inputs = old
        .walk()
        .zip(new.walk())
        .filter(|(old, new)| old.is_scalar() && old != new)
        .map(|(old, new)| (old.span(), new.span()));
    let mut spans = places.iter().map(|place| (place(before), place(after))).chain(inputs);
    let (old, new) =
        spans.find(|(old, new)| old.quote() != new.quote()).unwrap_or((&before.site, &after.site));
    rule.at(new, message).was(old)
}

/// The hindrances of this kind that `after` has beyond those of `before`. One that only changed its
/// spelling is not new; one that lost or widened its condition is.
fn gained<'a>(
    effect: Hinders,
    before: impl IntoIterator<Item = &'a Hindrance>,
    after: impl IntoIterator<Item = &'a Hindrance>,
) -> Vec<&'a Hindrance> {
    let mut old: Vec<&Hindrance> =
        before.into_iter().filter(|hindrance| hindrance.effect == effect).collect();
    let mut new: Vec<&Hindrance> = after.into_iter().filter(|hindrance| hindrance.effect == effect).collect();
    let widening = if effect == Hinders::Guards { "&&" } else { "||" };
    type Likeness<'f> = &'f dyn Fn(&Hindrance, &Hindrance) -> bool;
    let is_same: [Likeness; 2] =
        [&|old, new| old.condition == new.condition, &|old, new| match (&old.condition, &new.condition) {
            (Some(old), Some(new)) => !(new.is(Kind::Operator, widening) && new.parts().contains(old)),
            (old, _) => old.is_none(),
        }];
    for is_same in is_same {
        new.retain(|new| {
            old.iter().position(|old| is_same(old, new)).map(|index| old.remove(index)).is_none()
        });
    }
    new
}

/// "is skipped", or "is skipped when `onCi`".
fn described(hindrance: &Hindrance) -> String {
    match &hindrance.condition {
        Some(condition) => format!("{} when `{condition}`", hindrance.how),
        None => hindrance.how.to_owned(),
    }
}
