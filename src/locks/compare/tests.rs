//! Which test became which.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::likeness::{MOST_PAIRS, Words, best_pairs};
use crate::locks::explain::Edit;
use crate::locks::model::Test;
use crate::locks::model::matchers::words;

/// How alike a test with a new name must be.
const LEAST_LIKENESS: f64 = 0.5;

/// For each earlier test, the index of what it became.
pub(super) fn pair(before: &[Test], after: &[Test], edits: &[Edit]) -> Vec<Option<usize>> {
    let renames: FxHashMap<&str, &str> = edits.iter().filter_map(|edit| edit.old.zip(edit.new)).collect();
    let file =
        |test: &Test| FxBuildHasher.hash_one(renames.get(test.path.as_str()).copied().unwrap_or(&test.path));
    let claims = |test: &Test| Vec::from_iter(test.assertions.iter().map(|assertion| assertion.claim.key()));
    // From the surest evidence to the least.
    let keys: [&dyn Fn(&Test) -> u64; 7] = [
        &|test| FxBuildHasher.hash_one((file(test), &test.suites, &test.name, &test.body, claims(test))),
        &|test| FxBuildHasher.hash_one((file(test), &test.suites, &test.name, &test.body)),
        &|test| FxBuildHasher.hash_one((&test.name, &test.body, claims(test))),
        &|test| FxBuildHasher.hash_one((file(test), &test.suites, &test.name, claims(test))),
        &|test| FxBuildHasher.hash_one((file(test), &test.suites, &test.name)),
        &|test| FxBuildHasher.hash_one((&test.name, &test.body)),
        &|test| FxBuildHasher.hash_one((test.body.parts().get(1), claims(test))),
    ];
    let (mut partners, mut is_taken) = (vec![None; before.len()], vec![false; after.len()]);
    for key in keys {
        let mut free: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
        for index in (0..after.len()).filter(|index| !is_taken[*index]) {
            free.entry(key(&after[index])).or_default().push_back(index);
        }
        for (test, partner) in before.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = free.get_mut(&key(test)).and_then(VecDeque::pop_front);
            partner.iter().for_each(|index| is_taken[*index] = true);
        }
    }
    let left: Vec<_> = (0..before.len())
        .filter(|index| partners[*index].is_none())
        .map(|index| (index, Traits::of(&before[index])))
        .collect();
    let right: Vec<_> = (0..after.len())
        .filter(|index| !is_taken[*index] && !left.is_empty())
        .map(|index| (index, Traits::of(&after[index])))
        .collect();
    let candidates = left.iter().flat_map(|old| right.iter().map(move |new| (old, new))).take(MOST_PAIRS);
    let scored = candidates.map(|((old, theirs), (new, ours))| (theirs.likeness(ours), *old, *new));
    for (old, new) in best_pairs(scored.filter(|(score, ..)| *score >= LEAST_LIKENESS).collect()) {
        partners[old] = Some(new);
    }
    partners
}

struct Traits {
    name: Words,
    subjects: Words,
    statements: Words,
    body: Words,
}

impl Traits {
    fn of(test: &Test) -> Self {
        Self {
            name: Words::from_hashes(words(&test.name).iter().map(|word| FxBuildHasher.hash_one(word))),
            subjects: Words::from_hashes(
                test.assertions.iter().map(|assertion| assertion.claim.subject.fingerprint()),
            ),
            statements: Words::from_hashes(
                test.assertions.iter().map(|assertion| assertion.written.fingerprint()),
            ),
            body: Words::of(&test.body.part(1)),
        }
    }

    fn likeness(&self, other: &Self) -> f64 {
        let (subjects, body) = (self.subjects.overlap(&other.subjects), self.body.overlap(&other.body));
        // Any two tests of one file share most of their words, so those alone must be nearly all.
        (0.7 * subjects + 0.3 * body)
            .max(0.3 * self.statements.overlap(&other.statements) + 0.3 * body)
            .max(2.5 * body - 1.5)
            + 0.6 * (self.name.overlap(&other.name) - 0.4).max(0.0)
    }
}
