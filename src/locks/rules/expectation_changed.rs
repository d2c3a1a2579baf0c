//! A test expects something else, or the same of other input.

use rustc_hash::FxHashSet;
use similar::DiffTag;

use super::{Evidence, named, on_assertion};
use crate::git;
use crate::locks::code::Code;
use crate::locks::compare::{Verdict, differences, has_other_input};
use crate::locks::explain::Edit;
use crate::locks::finding::{Finding, Rule};
use crate::locks::model::Test;
use crate::locks::role::Role;
use crate::locks::syntax::{Kind, Term};

pub(super) const RULE: Rule = Rule {
    id: "expectation-changed",
    why: "An expectation that is edited to match the code turns a bug into the specification.",
    remedy: "If the behaviour is meant to change, say so to the person who unlocks it. Otherwise fix the code.",
};

pub(super) fn check(Evidence { suite, code, edits }: &Evidence) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (fate, test, after) in suite.judged(Verdict::Changed) {
        let (old, new) = (&fate.before.claim, &after.claim);
        let now =
            if old.subject == new.subject { format!("it {}", new.predicate()) } else { new.to_string() };
        findings.push(on_assertion(
            &RULE,
            fate.before,
            after,
            format!(
                "{} expected that {old}, and now that {now}{}",
                named(test),
                hidden_difference(&old.expected, &new.expected)
            ),
        ));
    }
    for (fate, test, after) in suite.judged(Verdict::InputChanged) {
        let message = format!(
            "{} checked that {}, and now gives it other input: `{}`{}",
            named(test),
            fate.before.claim,
            after.claim.subject,
            hidden_difference(&fate.before.claim.subject, &after.claim.subject)
        );
        findings.push(on_assertion(&RULE, fate.before, after, message));
    }
    findings.extend(suite.pairs.iter().filter_map(|(before, after)| other_set_up(before, after)));
    findings.extend(edits.iter().filter_map(|edit| rewritten_snapshot(code, edit)));
    findings
}

/// The assertions are the same, and the object that they look at was given other data.
fn other_set_up(before: &Test, after: &Test) -> Option<Finding> {
    let only_in = |ours: &Test, theirs: &Test| {
        let theirs: FxHashSet<&Term> = theirs.actions.iter().map(|action| &action.call).collect();
        let calls = ours.actions.iter().map(|action| &action.call);
        Vec::from_iter(calls.filter(|call| !theirs.contains(call)).cloned())
    };
    let claims = |test: &Test| Vec::from_iter(test.assertions.iter().map(|assertion| assertion.claim.key()));
    let is_looked_at = |call: &Term| {
        let object = call.receiver().filter(|object| object.kind() == Kind::Call);
        // A file that the test writes, as `path.write_text(…)` or `writeFile(path, …)`.
        let writes = call.name().to_ascii_lowercase().starts_with("write");
        let path = if call.positional().len() > 1 { call.arguments().first() } else { call.receiver() };
        let mut objects = object.into_iter().chain(path.filter(|_| writes));
        objects.any(|object| after.assertions.iter().any(|it| it.claim.subject.contains(object)))
    };
    let mut replaced = only_in(before, after).into_iter().zip(only_in(after, before));
    let (old, new) = replaced.find(|(old, new)| is_looked_at(new) && has_other_input(old, new))?;
    let message = format!("{} was set up with `{old}`, and now expects the same of `{new}`", named(after));
    (claims(before) == claims(after)).then(|| RULE.at(new.span(), message).was(old.span()))
}

/// Where two long values are cut to the same text, the place at which they part.
fn hidden_difference(old: &Term, new: &Term) -> String {
    let is_hidden = old.to_string() == new.to_string();
    let Some((old, new)) = differences(old, new).into_iter().next().filter(|_| is_hidden) else {
        return String::new();
    };
    let shared = old.text().chars().zip(new.text().chars()).take_while(|(a, b)| a == b).count();
    let from_there = |term: &Term| match term.kind() {
        Kind::Text => term.leaf(
            Kind::Text,
            &String::from_iter(term.text().chars().skip(shared.saturating_sub(12)).take(36)),
        ),
        _ => term.clone(),
    };
    let (old, new) = (from_there(old).to_string(), from_there(new).to_string());
    if old == new { String::new() } else { format!(" (`{old}` became `{new}`)") }
}

fn rewritten_snapshot(code: &Code, edit: &Edit) -> Option<Finding> {
    let path = edit.new.filter(|path| (code.after.role)(path) == Role::Snapshot)?;
    let (old, new) = (code.before.source(edit.old?)?, code.after.source(path)?);
    let diff = git::line_diff(&old.text, &new.text);
    let excerpt = |text: &str, lines: std::ops::Range<usize>| {
        Vec::from_iter(text.lines().skip(lines.start).take(lines.len().min(8))).join("\n")
    };
    let mut replaced = diff
        .ops()
        .iter()
        .filter(|op| op.tag() == DiffTag::Replace)
        .map(|op| (op, excerpt(&old.text, op.old_range()), excerpt(&new.text, op.new_range())));
    let (op, before, after) = replaced.find(|(_, before, _)| !before.starts_with("// "))?;
    let finding =
        RULE.finding(path, op.new_range().start + 1, "a recorded snapshot was rewritten".to_owned());
    Some(Finding { before: Some(before), after: Some(after), ..finding })
}
