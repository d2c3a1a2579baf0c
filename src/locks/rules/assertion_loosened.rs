//! An assertion accepts more than it did.

use super::{Evidence, described, gained, named, on_assertion};
use crate::locks::compare::Verdict;
use crate::locks::finding::{Finding, Rule};
use crate::locks::model::Hinders;

pub(super) const RULE: Rule = Rule {
    id: "assertion-loosened",
    why: "The test now passes on results that it used to reject.",
    remedy: "Restore the assertion, and change the code until it holds.",
};

pub(super) fn check(Evidence { suite, .. }: &Evidence) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (fate, test, after) in suite.judged(Verdict::Loosened) {
        let (old, new) = (&fate.before.claim, &after.claim);
        let now = match () {
            () if new.cannot_fail() => format!("{new}, which cannot fail"),
            () if old.subject == new.subject => format!("it {}", new.predicate()),
            () => new.to_string(),
        };
        findings.push(on_assertion(
            &RULE,
            fate.before,
            after,
            format!("{} checked that {old}, and now only that {now}", named(test)),
        ));
    }
    for (fate, test, after) in suite.judged(Verdict::Kept) {
        // An early return and an `if` are two spellings of one condition.
        let was_conditional =
            fate.before.hindrances.iter().any(|hindrance| hindrance.effect == Hinders::Skips);
        for guard in gained(Hinders::Guards, &fate.before.hindrances, &after.hindrances)
            .into_iter()
            .filter(|_| !was_conditional)
        {
            let message = format!("in {}, that {} {}", named(test), after.claim, described(guard));
            findings.push(RULE.at(&guard.span, message).was(&fate.before.site));
        }
    }
    for fate in suite.fates.iter().filter(|fate| fate.verdict == Verdict::Removed) {
        let rest = suite.surviving().find(|(other, ..)| {
            std::ptr::eq(other.test, fate.test) && other.before.group == fate.before.group
        });
        if let Some((_, test, after)) = rest.filter(|(other, ..)| other.verdict == Verdict::Kept) {
            findings.push(on_assertion(
                &RULE,
                fate.before,
                after,
                format!("{} no longer checks that {}", named(test), fate.before.claim),
            ));
        }
    }
    findings
}
