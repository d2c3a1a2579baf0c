//! The roundabout ways to say how a mock was called.

use rustc_hash::FxHashMap;

use crate::locks::model::{Claim, Relation};
use crate::locks::syntax::{Kind, Term};

/// What `mock.call_args_list == […]` or `mock.mock.calls` says of the number of calls, and of each.
pub(super) fn listed(claim: &Claim) -> Vec<Claim> {
    let Claim { subject, expected, .. } = claim;
    let calls = match (subject.name(), subject.receiver()) {
        _ if claim.negated || !claim.is_equality() || expected.kind() != Kind::List => return Vec::new(),
        _ if let Some(mock) = called(subject) => {
            return vec![Claim::new(&mock.under("calls"), Relation::Contains, expected)];
        }
        ("call_args_list" | "await_args_list" | "mock_calls", Some(mock)) => mock.under("calls"),
        ("calls", Some(state)) if state.is(Kind::Member, "mock") => state.part(0).under("calls"),
        _ => return Vec::new(),
    };
    let made = |call: &Term| {
        let arguments = if call.kind() == Kind::List { call.parts() } else { call.arguments() };
        Claim::new(&calls, Relation::Contains, &call.list(arguments))
    };
    let count = Claim::equal(&calls, &calls.numeral(expected.parts().len() as f64));
    expected.parts().iter().map(made).chain([count]).collect()
}

/// The mock whose arguments in one call these are: `mock.call_args.args` or `mock.mock.lastCall`.
fn called(arguments: &Term) -> Option<&Term> {
    let record = arguments.receiver()?;
    matches!((record.name(), arguments.name()), ("call_args" | "await_args", "args") | ("mock", "lastCall"))
        .then(|| record.receiver())?
}

/// A claim about a call, with the value that is expected of each of Mockito's captors in its place.
pub(super) fn with_captured(claim: &Claim, facts: &FxHashMap<Term, Vec<(Claim, usize)>>) -> Claim {
    let captured = |argument: &Term| {
        let captor = argument.receiver().filter(|_| argument.name() == "capture")?;
        let known = facts.get(&captor.derive(Kind::Call, "", vec![captor.member("getValue")]))?;
        known
            .iter()
            .find(|(fact, _)| fact.is_equality() && !fact.negated)
            .map(|(fact, _)| fact.expected.clone())
    };
    if !claim.subject.is(Kind::Operator, "calls") {
        return claim.clone();
    }
    let arguments = claim.expected.parts().iter().map(|it| captured(it).unwrap_or_else(|| it.clone()));
    Claim { expected: claim.expected.with_parts(arguments.collect()), ..claim.clone() }
}
