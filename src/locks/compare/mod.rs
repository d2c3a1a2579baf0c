//! Following each test and each assertion from the base to the head.

mod anchored;
mod assertions;
mod calls;
mod containers;
mod likeness;
mod self_made;
mod strength;
mod subjects;
mod tests;
mod tolerance;
mod values;

pub(super) use likeness::differences;
pub(super) use subjects::has_other_input;

use super::code::Code;
use super::explain::Edit;
use super::model::{Assertion, Test};

pub(super) struct SuiteChange<'a> {
    /// Each test with what it became, under any name and in any file.
    pub(super) pairs: Vec<(&'a Test, &'a Test)>,
    /// The tests that became no single test. Their assertions may still live on.
    pub(super) unpaired: Vec<&'a Test>,
    pub(super) added: Vec<&'a Test>,
    pub(super) fates: Vec<Fate<'a>>,
}

/// What became of one assertion.
pub(super) struct Fate<'a> {
    pub(super) test: &'a Test,
    /// What its test became.
    pub(super) counterpart: Option<&'a Test>,
    pub(super) before: &'a Assertion,
    /// Where it is now, which may be in another test.
    pub(super) after: Option<(&'a Test, &'a Assertion)>,
    pub(super) verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// As strong as it was, or stronger.
    Kept,
    Loosened,
    Changed,
    /// It expects the same of other input.
    InputChanged,
    Removed,
}

impl<'a> SuiteChange<'a> {
    pub(super) fn new(before: &'a [Test], after: &'a [Test], edits: &[Edit], code: &Code) -> Self {
        let partners = tests::pair(before, after, edits);
        let mut is_taken = vec![false; after.len()];
        partners.iter().flatten().for_each(|index| is_taken[*index] = true);
        let with_partners = || before.iter().zip(&partners);
        Self {
            pairs: with_partners().filter_map(|(test, partner)| Some((test, &after[(*partner)?]))).collect(),
            unpaired: with_partners()
                .filter(|(_, partner)| partner.is_none())
                .map(|(test, _)| test)
                .collect(),
            added: after
                .iter()
                .zip(is_taken)
                .filter(|(_, is_taken)| !is_taken)
                .map(|(test, _)| test)
                .collect(),
            fates: assertions::follow(before, after, &partners, code),
        }
    }

    /// The assertions with this verdict that still exist, each with what it became.
    pub(super) fn judged(
        &self,
        verdict: Verdict,
    ) -> impl Iterator<Item = (&Fate<'a>, &'a Test, &'a Assertion)> {
        self.surviving().filter(move |(fate, ..)| fate.verdict == verdict)
    }

    pub(super) fn surviving(&self) -> impl Iterator<Item = (&Fate<'a>, &'a Test, &'a Assertion)> {
        self.fates.iter().filter_map(|fate| fate.after.map(|(test, assertion)| (fate, test, assertion)))
    }
}
