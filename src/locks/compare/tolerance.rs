//! The options by which a matcher that the model does not know lets its subject differ.

use crate::locks::model::matchers::TOLERANCES;
use crate::locks::syntax::{Kind, Term};

fn is_tolerance(part: &Term) -> bool {
    match part.kind() {
        Kind::Pair => TOLERANCES.contains(&part.part(0).text()),
        Kind::Record => !part.parts().is_empty() && part.parts().iter().all(is_tolerance),
        _ => false,
    }
}

/// A matcher's arguments, without its tolerances.
pub(super) fn exact_arguments(matcher: &Term) -> Vec<&Term> {
    matcher.parts().iter().filter(|part| !is_tolerance(part)).collect()
}

/// A tolerance that is left out is taken for the tightest.
pub(super) fn is_wider(ours: &Term, theirs: &Term) -> bool {
    let allowed = |matcher: &Term, name| matcher.walk().find_map(|part| part.field(name)?.number());
    TOLERANCES.into_iter().any(|name| allowed(ours, name) > allowed(theirs, name))
}
