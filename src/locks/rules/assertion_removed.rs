//! A test lives on without one of its assertions.

use super::{Evidence, named};
use crate::locks::compare::{Fate, Verdict};
use crate::locks::finding::{Finding, Rule};
use crate::locks::model::Test;
use crate::locks::syntax::Kind;
use crate::text::count;

pub(super) const RULE: Rule = Rule {
    id: "assertion-removed",
    why: "The test keeps its name and still passes, but checks less.",
    remedy: "Put the assertion back, or move it to another test.",
};

pub(super) fn check(Evidence { suite, code, .. }: &Evidence) -> Vec<Finding> {
    let mut findings = Vec::new();
    for fates in suite.fates.chunk_by(|a, b| std::ptr::eq(a.test, b.test)) {
        // Where part of a statement is left, another rule speaks for it.
        let is_lost = |fate: &&Fate| {
            let claim = &fate.before.claim;
            fate.verdict == Verdict::Removed
                && !fate.before.is_idle()
                && !is_needless_count(fate)
                && fates.iter().all(|other| other.before.group != fate.before.group || other.after.is_none())
                && !code.uses_removed(&claim.subject)
                && !code.uses_removed(&claim.expected)
        };
        let mut lost: Vec<&Fate> = fates.iter().filter(is_lost).collect();
        lost.dedup_by_key(|fate| fate.before.group);
        let Some((first, test)) = lost.first().and_then(|first| Some((first, first.counterpart?))) else {
            continue;
        };
        let others = if lost.len() > 1 {
            format!(", and lost {}", count(lost.len() - 1, "more assertion"))
        } else {
            String::new()
        };
        let message = format!("{} no longer checks that {}{others}", named(test), first.before.claim);
        findings
            .push(RULE.finding(&test.path, test.heading.line(), message).was(first.before.written.span()));
    }
    // A test with no assertion fails by throwing, unless there is nothing left in it that could.
    let is_idle = |test: &Test| {
        test.assertions.is_empty() && !test.body.part(1).walk().any(|term| term.kind() == Kind::Call)
    };
    for (before, after) in suite.pairs.iter().filter(|(before, after)| {
        before.assertions.is_empty() && after.runs() && is_idle(after) && !is_idle(before)
    }) {
        findings.push(
            RULE.at(&after.heading, format!("{} no longer calls anything", named(after)))
                .was(before.body.span()),
        );
    }
    findings
}

/// `expect.assertions(1)` made sure that a `catch` ran, and now no assertion is under a condition.
fn is_needless_count(fate: &Fate) -> bool {
    let has_conditions =
        |test: &Test| test.assertions.iter().any(|assertion| !assertion.hindrances.is_empty());
    fate.before.claim.subject.is(Kind::Name, "assertions")
        && has_conditions(fate.test)
        && fate.counterpart.is_some_and(|test| !has_conditions(test))
}
