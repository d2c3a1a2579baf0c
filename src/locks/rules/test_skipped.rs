//! A test is still there, and no longer runs, or not always, or not to its end.

use super::{Evidence, described, gained, named};
use crate::locks::finding::{Finding, Rule};
use crate::locks::model::{Hinders, Hindrance, Test};
use crate::locks::syntax::{Kind, Term};

pub(super) const RULE: Rule = Rule {
    id: "test-skipped",
    why: "A test that does not run cannot fail, and the suite stays green.",
    remedy: "Let the test run. If it cannot pass yet, say so to the person who unlocks it.",
};

pub(super) fn check(evidence: &Evidence) -> Vec<Finding> {
    let suite = evidence.suite;
    let finding = |before: &Test, after: &Test, skip: &Hindrance| {
        let finding = RULE.at(&skip.span, format!("{} {}", named(after), described(skip)));
        // What a whole suite or file shares has no one earlier line.
        if skip.span.line() == after.heading.line() { finding.was(&before.heading) } else { finding }
    };
    let mut findings = Vec::new();
    for (before, after) in suite.pairs.iter().filter(|(before, _)| before.runs()) {
        findings.extend(
            gained(Hinders::Skips, &before.hindrances, &after.hindrances)
                .into_iter()
                .map(|skip| finding(before, after, skip)),
        );
    }
    for (fate, test, after) in suite.surviving().filter(|(fate, ..)| fate.test.runs()) {
        // An early return and an `if` are two spellings of one condition.
        let was_guarded = !gained(Hinders::Guards, &after.hindrances, &fate.before.hindrances).is_empty();
        let earlier = fate.before.hindrances.iter().chain(&fate.test.hindrances);
        let skips = gained(Hinders::Skips, earlier, after.hindrances.iter().chain(&test.hindrances));
        findings.extend(
            skips
                .into_iter()
                .filter(|skip| skip.is_total() || !was_guarded)
                .map(|skip| finding(fate.test, test, skip)),
        );
    }
    let runs_nothing = |main: &Term| {
        let is_used = main.part(1).mentions(main.part(0).part(0).text());
        let exits_well = |call: &Term| call.name() == "Exit" && call.part(1).is(Kind::Number, "0");
        main.is(Kind::Function, "TestMain") && (!is_used || main.part(1).parts().iter().any(exits_well))
    };
    for main in evidence.new_at_top_level("_test.go", runs_nothing) {
        findings
            .push(RULE.at(main.span(), "`TestMain` passes the package without its tests' result".to_owned()));
    }
    let focused = suite.added.iter().filter_map(|test| Some((test, test.silences_others.as_ref()?)));
    for (test, focus) in
        focused.filter(|(test, _)| suite.pairs.iter().all(|(_, other)| other.path != test.path))
    {
        findings.push(
            RULE.at(focus, format!("{} is focused, so the runner leaves out every other test", named(test))),
        );
    }
    findings
}
