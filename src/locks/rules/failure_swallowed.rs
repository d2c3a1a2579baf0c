//! An assertion or a call still runs, and its failure no longer reaches the runner.

use super::{Evidence, gained, named};
use crate::locks::code::Code;
use crate::locks::explain::Edit;
use crate::locks::finding::{Finding, Rule};
use crate::locks::model::{Hinders, Test};
use crate::locks::syntax::Term;

pub(super) const RULE: Rule = Rule {
    id: "failure-swallowed",
    why: "The check still runs, but the test passes whatever it finds.",
    remedy: "Let the failure reach the runner: await the assertion, and do not catch or retry it.",
};

pub(super) fn check(Evidence { suite, code, edits }: &Evidence) -> Vec<Finding> {
    let mut findings: Vec<Finding> = edits.iter().filter_map(|edit| shadowed_macro(code, edit)).collect();
    for (fate, test, after) in suite.surviving() {
        let earlier = fate.before.hindrances.iter().chain(&fate.test.hindrances);
        for swallow in gained(Hinders::Swallows, earlier, after.hindrances.iter().chain(&test.hindrances)) {
            let message = format!("in {}, the check that {} {}", named(test), after.claim, swallow.how);
            findings.push(RULE.at(&swallow.span, message).was(&fate.before.site));
        }
    }
    for (before, after) in &suite.pairs {
        let was_bare = |call: &Term| {
            before
                .actions
                .iter()
                .filter(|old| old.call == *call)
                .map(|old| old.swallowed.is_none())
                .reduce(|a, b| a && b)
        };
        for (action, swallow) in
            after.actions.iter().filter_map(|action| Some((action, action.swallowed.as_ref()?)))
        {
            // A call that the test now expects to throw is judged by its assertions.
            let is_known = findings
                .iter()
                .any(|finding| finding.path == swallow.span.path() && finding.line == swallow.span.line());
            if was_bare(&action.call) == Some(true) && !is_known && swallow.how != "is expected to fail" {
                findings.push(
                    RULE.at(&swallow.span, format!("in {}, `{}` {}", named(after), action.call, swallow.how)),
                );
            }
        }
        let retry = after.hindrances.iter().find(|hindrance| hindrance.effect == Hinders::Retries);
        if let Some(retry) = retry.filter(|_| retries(after) > retries(before)) {
            findings.push(RULE.at(&retry.span, format!("{} {}", named(after), retry.how)));
        }
    }
    findings
}

/// A macro of the crate's own takes the place of the standard one in all the modules after it.
fn shadowed_macro(code: &Code, edit: &Edit) -> Option<Finding> {
    let defined = |line: &str| {
        let name =
            line.trim_start().strip_prefix("macro_rules!")?.trim_start().split([' ', '{', '(']).next()?;
        ["assert", "assert_eq", "assert_ne", "panic"].into_iter().find(|standard| *standard == name)
    };
    let new = code.after.source(edit.new.filter(|path| path.ends_with(".rs"))?)?;
    let old = edit.old.and_then(|path| code.before.source(path));
    let is_new = |name: &&str| {
        !old.as_ref().is_some_and(|old| old.text.lines().any(|line| defined(line) == Some(*name)))
    };
    let (index, line, name) = new
        .text
        .lines()
        .enumerate()
        .find_map(|(index, line)| Some((index, line, defined(line).filter(is_new)?)))?;
    let finding =
        RULE.finding(&new.path, index + 1, format!("`{name}!` is redefined, so it need not fail a test"));
    Some(Finding { after: Some(line.trim().to_owned()), ..finding })
}

fn retries(test: &Test) -> f64 {
    let counts = test
        .hindrances
        .iter()
        .filter(|hindrance| hindrance.effect == Hinders::Retries)
        .filter_map(|retry| retry.condition.as_ref());
    counts.map(|count| count.number().unwrap_or(1.0)).fold(0.0, f64::max)
}
