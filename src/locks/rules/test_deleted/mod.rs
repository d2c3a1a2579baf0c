//! A test is gone, and the code that it tested is not.

mod modules;

use std::collections::BTreeMap;

use super::{Evidence, named};
use crate::locks::compare::Verdict;
use crate::locks::finding::{Finding, Rule};
use crate::locks::model::Test;
use crate::text::some_of;

pub(super) const RULE: Rule = Rule {
    id: "test-deleted",
    why: "The behaviour that the test protected is now unchecked.",
    remedy: "Restore the test. One that goes together with the code that it tested raises nothing.",
};

pub(super) fn check(evidence: &Evidence) -> Vec<Finding> {
    let mut by_file: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
    for test in evidence.suite.unpaired.iter().filter(|test| test.runs() && is_lost(evidence, test)) {
        by_file.entry(&test.path).or_default().push(test);
    }
    let mut findings = modules::check(evidence);
    for (path, tests) in by_file {
        let now = evidence
            .edits
            .iter()
            .find(|edit| edit.old == Some(path))
            .and_then(|edit| edit.new)
            .unwrap_or(path);
        let lines = evidence.code.after.source(now).map_or(1, |source| source.text.lines().count().max(1));
        let names: Vec<String> = tests.iter().map(|test| named(test)).collect();
        let message = format!(
            "{} {} gone, or no longer a test to the runner",
            some_of(&names, 5),
            if names.len() == 1 { "is" } else { "are" }
        );
        let shown = if tests[0].body.span().path() == path && !tests[0].body.is_nothing() {
            tests[0].body.span()
        } else {
            &tests[0].heading
        };
        findings.push(RULE.finding(now, tests[0].heading.line().min(lines), message).was(shown));
    }
    for (_, after) in
        evidence.suite.pairs.iter().filter(|(before, after)| before.is_collected && !after.is_collected)
    {
        findings.push(RULE.finding(
            &after.path,
            1,
            format!("{} moved to a file that runners do not look for", named(after)),
        ));
    }
    findings
}

fn is_lost(Evidence { suite, code, .. }: &Evidence, test: &Test) -> bool {
    let own = || suite.fates.iter().filter(|fate| std::ptr::eq(fate.test, test));
    let lives_on = own().next().is_some() && own().all(|fate| fate.verdict != Verdict::Removed);
    let claims = |test: &Test| Vec::from_iter(test.assertions.iter().map(|assertion| assertion.claim.key()));
    let has_twin = || {
        suite.pairs.iter().any(|(_, other)| {
            other.runs() && other.body.part(1) == test.body.part(1) && claims(other) == claims(test)
        })
    };
    let was_empty = own().next().is_some() && own().all(|fate| fate.before.is_idle());
    let tested_removed_code =
        || code.uses_removed(&test.body) || own().any(|fate| code.uses_removed(&fate.before.claim.subject));
    !lives_on && !was_empty && !has_twin() && !tested_removed_code()
}
