//! How alike two terms are, when they are not the same.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::locks::syntax::{Kind, Term};

/// The most pairs that are scored against each other.
pub(super) const MOST_PAIRS: usize = 250_000;

#[derive(Default)]
pub(super) struct Words(FxHashSet<u64>);

impl Words {
    pub(super) fn of(term: &Term) -> Self {
        Self(
            term.walk()
                .filter(|part| !part.text().is_empty())
                .map(|part| FxBuildHasher.hash_one(part.text()))
                .collect(),
        )
    }

    pub(super) fn from_hashes(hashes: impl Iterator<Item = u64>) -> Self {
        Self(hashes.collect())
    }

    /// From 0 to 1.
    pub(super) fn overlap(&self, other: &Self) -> f64 {
        2.0 * self.0.intersection(&other.0).count() as f64 / (self.0.len() + other.0.len()).max(1) as f64
    }
}

/// Pairs left with right, the highest scores first and each at most once.
pub(super) fn best_pairs(mut scored: Vec<(f64, usize, usize)>) -> Vec<(usize, usize)> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut lefts, mut rights) = (FxHashSet::default(), FxHashSet::default());
    scored.retain(|(_, left, right)| !lefts.contains(left) && rights.insert(*right) && lefts.insert(*left));
    scored.into_iter().map(|(_, left, right)| (left, right)).collect()
}

/// The smallest parts in which two terms differ.
pub(in crate::locks) fn differences<'a>(before: &'a Term, after: &'a Term) -> Vec<(&'a Term, &'a Term)> {
    let is_same_shape = before.kind() == after.kind()
        && before.parts().len() == after.parts().len()
        && !before.parts().is_empty();
    match () {
        () if before == after => Vec::new(),
        // An argument that gained or lost its name.
        () if after.kind() == Kind::Pair && after.parts().get(1) == Some(before)
            || before.kind() == Kind::Pair && before.parts().get(1) == Some(after) =>
        {
            Vec::new()
        }
        () if is_same_shape
            && is_keyed(before)
            && before.pairs().all(|(key, _)| after.field(key.text()).is_some()) =>
        {
            before
                .pairs()
                .flat_map(|(key, value)| {
                    after.field(key.text()).map(|theirs| differences(value, theirs)).unwrap_or_default()
                })
                .collect()
        }
        // One function, reached by another path.
        () if is_same_shape
            && before.kind() == Kind::Call
            && before.name() == after.name()
            && [before, after].into_iter().all(is_qualified) =>
        {
            before.arguments().iter().zip(after.arguments()).flat_map(|(a, b)| differences(a, b)).collect()
        }
        () if is_same_shape && before.text() == after.text() && !is_keyed(before) => {
            before.parts().iter().zip(after.parts()).flat_map(|(a, b)| differences(a, b)).collect()
        }
        () => vec![(before, after)],
    }
}

/// A record of named fields alone: not a set, and with nothing spread into it.
fn is_keyed(term: &Term) -> bool {
    term.kind() == Kind::Record && term.pairs().count() == term.parts().len()
}

fn is_qualified(call: &Term) -> bool {
    call.part(0).walk().all(|part| matches!(part.kind(), Kind::Name | Kind::Member))
}

/// The scalars in a term, in an order of their own.
pub(super) fn scalars(term: &Term) -> Vec<u64> {
    let mut found: Vec<u64> = term.walk().filter(|part| part.is_scalar()).map(Term::fingerprint).collect();
    found.sort_unstable();
    found
}
