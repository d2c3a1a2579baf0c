//! Whose fault a failure is: this change's, or one that the base has too.

use std::collections::HashMap;

use super::differences::BaseRun;
use super::head::Unsettled;
use crate::evidence::{Attempt, BaseOutcome, Failure, FailureKind, OnBase};

type Signature = (FailureKind, String);
type Tally = HashMap<Signature, usize>;

/// A failure without what differs between two starts of one app.
fn signature(failure: &Failure, origin: &str) -> Signature {
    let port = origin.rsplit(':').next().unwrap_or(origin);
    (failure.kind, failure.message.replace(&format!("localhost:{port}"), "localhost"))
}

fn tally(failures: &[Failure], origin: &str) -> Tally {
    let mut tally = Tally::new();
    failures.iter().for_each(|failure| *tally.entry(signature(failure, origin)).or_default() += 1);
    tally
}

/// How often each run of the two revisions had each failure.
struct Counts {
    head: Vec<Tally>,
    base: Vec<Tally>,
}

impl Counts {
    fn of(Unsettled { result, origin, first_origin }: &Unsettled, base: &BaseRun) -> Self {
        // A run that stopped early says nothing about how often the whole of it errs.
        let first = result.first_attempt.iter().filter(|first| first.reached_its_end());
        let on_head =
            std::iter::once((&result.attempt, origin)).chain(first.map(|first| (first, first_origin)));
        let on_base = std::iter::once(&base.attempt.failures).chain(&base.recounts);
        Self {
            head: on_head.map(|(attempt, origin)| tally(&attempt.failures, origin)).collect(),
            base: on_base.map(|failures| tally(failures, &base.origin)).collect(),
        }
    }

    /// The base has it as often as the better run here does, give or take what its own runs differ by.
    fn is_old(&self, failure: &Signature) -> bool {
        let here = self.head.iter().filter_map(|tally| tally.get(failure)).min();
        let on_base = || self.base.iter().map(|tally| tally.get(failure).copied().unwrap_or(0));
        let (least, most) = (on_base().min().unwrap_or(0), on_base().max().unwrap_or(0));
        failure.0.can_be_old() && here.is_some_and(|here| *here <= most + (most - least))
    }
}

/// Whether all that stands between the head and a pass is how often it had errors that the base has too.
pub(super) fn hangs_on_a_count(head: &Unsettled, base: &BaseRun) -> bool {
    let counts = Counts::of(head, base);
    let is_known = |failure: &Signature| failure.0.can_be_old() && counts.base[0].contains_key(failure);
    counts.head[0].keys().all(is_known) && !counts.head[0].keys().all(|failure| counts.is_old(failure))
}

/// Makes warnings of the old errors, and says how the base fared.
pub(super) fn assign(head: &mut Unsettled, base: BaseRun) {
    let counts = Counts::of(head, &base);
    let Unsettled { result, origin, first_origin } = head;
    let (old, base) = (&counts.base[0], base.attempt);
    if result.attempt.passed() {
        let outcome = if base.passed() { BaseOutcome::Passes } else { BaseOutcome::FailsDifferently };
        result.on_base = Some(OnBase { outcome, attempt: base });
        return;
    }
    let excuse = |attempt: &mut Attempt, origin: &str| {
        let is_old = |failure: &mut Failure| counts.is_old(&signature(failure, origin));
        attempt.old_errors.extend(attempt.failures.extract_if(.., is_old));
        attempt.fail_if_it_asserted_nothing();
    };
    excuse(&mut result.attempt, origin);
    result.first_attempt.iter_mut().for_each(|first| excuse(first, first_origin));
    let is_shared = |failure: &Signature| failure.0.can_be_old() && counts.head[0].contains_key(failure);
    let outcome = if base.assertions > 0 && old.keys().all(is_shared) {
        BaseOutcome::Passes
    } else if result.attempt.failures.iter().all(|failure| old.contains_key(&signature(failure, origin))) {
        BaseOutcome::FailsAlike
    } else {
        BaseOutcome::FailsDifferently
    };
    result.on_base = Some(OnBase { outcome, attempt: base });
}
