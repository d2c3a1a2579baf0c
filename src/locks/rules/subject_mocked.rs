//! The thing that a test asserts on is replaced by a stand-in.

use super::{Evidence, named, on_assertion};
use crate::locks::finding::{Finding, Rule};
use crate::locks::model::matchers::words;
use crate::locks::model::{Mock, Target, Test};
use crate::locks::patterns::module_name;
use crate::locks::syntax::{Kind, Term};

pub(super) const RULE: Rule = Rule {
    id: "subject-mocked",
    why: "The test now checks its own stand-in, and would pass if the real code were deleted.",
    remedy: "Call the real code. Mock what it depends on instead.",
};

/// Calls that only look at their argument, which is then the real subject.
const VIEWS: [&str; 12] =
    ["str", "list", "sorted", "sum", "round", "int", "float", "stringify", "parse", "String", "keys", "run"];

pub(super) fn check(evidence: &Evidence) -> Vec<Finding> {
    let suite = evidence.suite;
    // pytest imports every test file before it runs any, so what one replaces stays replaced for all.
    let replaces = |statement: &Term| {
        let (target, value) = (statement.part(0), statement.part(1));
        let is_stand_in = value.kind() == Kind::Function || value.name().ends_with("Mock");
        statement.kind() == Kind::Assign && target.kind() == Kind::Member && is_stand_in
    };
    let for_all = |statement: Term| {
        RULE.at(
            statement.span(),
            format!("`{}` is replaced on import, for every test in the run", statement.part(0)),
        )
    };
    let mut findings: Vec<Finding> =
        evidence.new_at_top_level(".py", replaces).into_iter().map(for_all).collect();
    for fate in &suite.fates {
        let Some(test) = fate.after.map(|(test, _)| test).or(fate.counterpart) else { continue };
        for mock in test.mocks.iter().filter(|mock| fate.test.mocks.iter().all(|old| !is_same(old, mock))) {
            if let Some(what) =
                replaced(mock, &fate.before.claim.subject, test).or_else(|| rendered(mock, fate.test, test))
            {
                findings.push(
                    RULE.at(
                        &mock.span,
                        format!("{} asserts on `{what}`, which is now a stand-in", named(test)),
                    ),
                );
            }
        }
        if let Some(method) = fate
            .after
            .and_then(|(_, after)| overriding(test, &fate.before.claim.subject, &after.claim.subject))
        {
            findings.push(RULE.at(
                method.span(),
                format!("{} asserts on `{}`, which it now overrides", named(test), method.text()),
            ));
        }
        if let Some((test, after)) =
            fate.after.filter(|_| !is_fake(&fate.before.claim.subject)).filter(|(_, after)| {
                is_fake(&after.claim.subject) && !fate.before.claim.subject.contains(&after.claim.subject)
            })
        {
            let message = format!(
                "{} asserted on `{}`, and now on `{}`",
                named(test),
                fate.before.claim.subject,
                after.claim.subject
            );
            findings.push(on_assertion(&RULE, fate.before, after, message));
        }
    }
    findings
}

/// The method that a subject now gets from a class of the test's own, named or anonymous.
fn overriding(test: &Test, before: &Term, after: &Term) -> Option<Term> {
    let calls = if before == after { Vec::new() } else { spine(after) };
    let (made, used) = calls.split_last()?;
    let own = test
        .mocks
        .iter()
        .filter_map(|mock| if let Target::Class(class) = &mock.target { Some(class) } else { None });
    let named = own.filter(|class| class.text() == made.name() && !before.mentions(class.text()));
    let anonymous = made
        .arguments()
        .iter()
        .filter(|class| class.kind() == Kind::Class && !before.walk().any(|term| term.kind() == Kind::Class));
    let mut methods = named.chain(anonymous).flat_map(|class| class.part(1).parts().to_vec());
    methods.find(|method| {
        method.kind() == Kind::Function && used.iter().any(|call| call.name() == method.text())
    })
}

fn is_same(old: &Mock, new: &Mock) -> bool {
    match (&old.target, &new.target) {
        (
            Target::Named { name: old, .. } | Target::Local(old),
            Target::Named { name: new, .. } | Target::Local(new),
        ) => old == new,
        (Target::Namesake(_), Target::Namesake(_)) => true,
        _ => false,
    }
}

/// The calls whose result a subject is: `a()` and `a().b()` of `len(a().b(c()).d)`, but not `c()`.
fn spine(subject: &Term) -> Vec<&Term> {
    let below = |term: &Term| match term.kind() {
        Kind::Call
            if VIEWS.contains(&term.name())
                && term.receiver().is_none_or(|owner| owner.kind() == Kind::Name) =>
        {
            Some(1)
        }
        Kind::Operator if term.text() == "calls" => None,
        Kind::Call | Kind::Member | Kind::Index | Kind::Operator => Some(0),
        _ => None,
    };
    let terms = std::iter::successors(Some(subject), |term| term.parts().get(below(term)?));
    terms.filter(|term| term.kind() == Kind::Call).collect()
}

fn replaced<'a>(mock: &'a Mock, subject: &Term, test: &Test) -> Option<&'a str> {
    let calls = spine(subject);
    match &mock.target {
        Target::Named { owner, name } => {
            let belongs = |call: &Term| match (owner, call.receiver()) {
                (Some(owner), Some(receiver)) => {
                    receiver == owner
                        || owner.root() == receiver.root() && owner.size() <= 2
                        || receiver.root() == owner.name()
                }
                (Some(owner), None) => owner.links().iter().all(|link| link.kind() != Kind::Call),
                (None, _) => true,
            };
            let is_called = calls.iter().any(|call| {
                call.name() == name && belongs(call)
                    || owner.is_none()
                        && call.root() == name
                        && call.receiver().is_some_and(|owner| owner.kind() == Kind::Name)
            });
            // `module.get(Service).run()`
            let is_injected = calls.iter().skip(1).any(|call| {
                matches!(call.name(), "get" | "inject" | "resolve") && call.part(1).is(Kind::Name, name)
            });
            (is_called || is_injected && owner.is_none()).then_some(name)
        }
        Target::Local(name) => {
            let is_imported = calls
                .iter()
                .any(|call| call.part(0).is(Kind::Name, name) && call.span().text().contains(name.as_str()));
            (is_imported && !test.path.ends_with(".go")).then_some(name)
        }
        Target::Namesake(module) => Some(module),
        Target::Module { .. } | Target::Class(_) => None,
    }
}

/// A component is asserted on through the screen, so it is known by the file or the suite that bears its name.
fn rendered<'a>(mock: &'a Mock, before: &Test, after: &Test) -> Option<&'a str> {
    let (Target::Local(name) | Target::Named { owner: None, name }) = &mock.target else { return None };
    let is_element = |term: &Term| {
        term.kind() == Kind::Other && term.text().starts_with("jsx") && term.part(0).is(Kind::Name, name)
    };
    let renders = |test: &Test| test.actions.iter().any(|action| action.call.walk().any(is_element));
    let mut titles = before.suites.iter().map(String::as_str).chain([module_name(&before.path)]);
    // The mock of a whole module is reported as that.
    let is_known = after.mocks.iter().any(|mock| matches!(mock.target, Target::Namesake(_)));
    (!is_known && titles.any(|title| words(title) == words(name)) && renders(before) && renders(after))
        .then_some(name)
}

/// Whether a subject is a call on something that is named or made as a stand-in.
fn is_fake(subject: &Term) -> bool {
    let Some(first) = spine(subject).pop() else { return false };
    let origin = first.links()[0].parts().first().map_or(first.links()[0], |inner| inner);
    let is_library = matches!(first.root(), "jest" | "vi" | "sinon");
    is_library
        || first.root() != "mockMvc"
            && words(origin.text()).iter().any(|word| matches!(word.as_str(), "mock" | "fake" | "stub"))
            && !origin.text().contains("Mvc")
}
