//! Which assertion became which. The surest matches are made first, across the whole change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{MOST_PAIRS, Words, best_pairs};
use super::strength::{self, Strength};
use super::{Fate, Verdict, subjects};
use crate::locks::code::Code;
use crate::locks::model::{Assertion, Claim, Relation, Test};
use crate::locks::syntax::{Kind, Term};

const LEAST_LIKENESS: f64 = 0.6;

/// An assertion at the head, and whether one at the base has been traced to it.
struct Slot<'a> {
    test: &'a Test,
    assertion: &'a Assertion,
    is_taken: bool,
}

struct Tracing<'a, 'c> {
    fates: Vec<Fate<'a>>,
    slots: Vec<Slot<'a>>,
    strength: Strength<'c>,
}

pub(super) fn follow<'a>(
    before: &'a [Test],
    after: &'a [Test],
    partners: &[Option<usize>],
    code: &Code,
) -> Vec<Fate<'a>> {
    let mut tracing = Tracing { fates: Vec::new(), slots: Vec::new(), strength: Strength { code } };
    let mut slots_of = Vec::new();
    for test in after {
        let first = tracing.slots.len();
        tracing.slots.extend(test.assertions.iter().map(|assertion| Slot {
            test,
            assertion,
            is_taken: false,
        }));
        slots_of.push(Vec::from_iter(first..tracing.slots.len()));
    }
    let mut groups: Vec<(Vec<usize>, &[usize])> = Vec::new();
    for (test, partner) in before.iter().zip(partners) {
        let (first, counterpart) = (tracing.fates.len(), partner.map(|index| &after[index]));
        // What did not run before and does not now has nothing to lose.
        let counts = test.runs() || counterpart.is_some_and(Test::runs);
        let assertions =
            distinct(test).into_iter().filter(|assertion| counts && (assertion.runs() || !test.runs()));
        tracing.fates.extend(assertions.map(|before| Fate {
            test,
            counterpart,
            before,
            after: None,
            verdict: Verdict::Removed,
        }));
        groups.push((
            Vec::from_iter(first..tracing.fates.len()),
            partner.map_or(&[], |index| &slots_of[index]),
        ));
    }
    for (fates, slots) in &groups {
        tracing.identical(fates, slots);
        tracing.repeated(fates, slots);
        tracing.reordered(fates, slots);
    }
    let everything = Vec::from_iter(0..tracing.fates.len());
    tracing.identical(&everything, &tracing.gained());
    for (fates, slots) in &groups {
        tracing.implied(fates, slots);
        tracing.alike(fates, slots, true);
        tracing.redundant(fates);
    }
    tracing.implied(&everything, &tracing.gained());
    tracing.alike(&everything, &tracing.gained(), false);
    groups.iter().for_each(|(fates, slots)| tracing.emptied(fates, slots));
    tracing.fates
}

/// A claim that is made twice counts twice only if something may have happened in between.
fn distinct(test: &Test) -> Vec<&Assertion> {
    let mut expectations: FxHashMap<&Term, FxHashSet<u64>> = FxHashMap::default();
    for Assertion { claim, .. } in test.assertions.iter().filter(|assertion| assertion.claim.is_equality()) {
        expectations.entry(&claim.subject).or_default().insert(claim.key());
    }
    let (mut by_place, mut by_moment) = (FxHashSet::default(), FxHashSet::default());
    let is_new = |assertion: &&Assertion| {
        let key = (assertion.claim.key(), assertion.runs());
        let has_state = expectations.get(&assertion.claim.subject).is_some_and(|keys| keys.len() > 1);
        by_place.insert((key, assertion.site.start))
            && (by_moment.insert((key, assertion.moment)) || has_state)
    };
    test.assertions.iter().filter(is_new).collect()
}

fn is_next(first: &Assertion, second: &Assertion) -> bool {
    let between = first.site.source.text.get(first.site.end..second.site.start);
    first.site.path() == second.site.path()
        && between.is_some_and(|text| !text.contains(char::is_alphanumeric))
}

impl<'a> Tracing<'a, '_> {
    /// The assertions that are new to their test.
    fn gained(&self) -> Vec<usize> {
        (0..self.slots.len()).filter(|slot| !self.slots[*slot].is_taken).collect()
    }

    fn open(&self, fates: &[usize]) -> Vec<usize> {
        fates.iter().copied().filter(|fate| self.fates[*fate].after.is_none()).collect()
    }

    fn settle(&mut self, fate: usize, slot: usize, verdict: Verdict) {
        let Slot { test, assertion, is_taken } = &mut self.slots[slot];
        *is_taken = true;
        (self.fates[fate].after, self.fates[fate].verdict) = (Some((*test, *assertion)), verdict);
    }

    fn identical(&mut self, fates: &[usize], slots: &[usize]) {
        let mut free: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for slot in slots {
            free.entry(self.slots[*slot].assertion.claim.key()).or_default().push(*slot);
        }
        let open = self.open(fates);
        for fate in &open {
            let before = self.fates[*fate].before;
            let Some(same) = free.get_mut(&before.claim.key()) else { continue };
            let distance = |slot: &usize| {
                let Slot { test, assertion, .. } = self.slots[*slot];
                (
                    !test.runs(),
                    !assertion.runs(),
                    assertion.hindrances.len().abs_diff(before.hindrances.len()),
                )
            };
            if let Some(position) = (0..same.len().min(64)).min_by_key(|position| distance(&same[*position]))
            {
                let slot = same.remove(position);
                self.settle(*fate, slot, Verdict::Kept);
            }
        }
    }

    /// The repeats that `distinct` dropped are not new to their test either.
    fn repeated(&mut self, fates: &[usize], slots: &[usize]) {
        let Some(first) = fates.first() else { return };
        let mut dropped: FxHashMap<u64, usize> = FxHashMap::default();
        for assertion in &self.fates[*first].test.assertions {
            *dropped.entry(assertion.claim.key()).or_default() += 1;
        }
        for fate in fates {
            dropped.entry(self.fates[*fate].before.claim.key()).and_modify(|count| *count -= 1);
        }
        for slot in slots {
            let Slot { assertion, is_taken, .. } = &mut self.slots[*slot];
            if let Some(count) =
                dropped.get_mut(&assertion.claim.key()).filter(|count| **count > 0 && !*is_taken)
            {
                (*count, *is_taken) = (*count - 1, true);
            }
        }
    }

    /// Where one subject is expected to have several values in turn, their order is part of the claim.
    fn reordered(&mut self, fates: &[usize], slots: &[usize]) {
        // With an assertion added or dropped among them, which is which cannot be told.
        let gained = slots
            .iter()
            .map(|slot| &self.slots[*slot])
            .filter(|slot| !slot.is_taken)
            .map(|slot| slot.assertion);
        let dropped = self.open(fates).into_iter().map(|fate| self.fates[fate].before);
        let unsure: FxHashSet<&Term> =
            gained.chain(dropped).map(|assertion| &assertion.claim.subject).collect();
        let mut last: FxHashMap<&Term, (&Assertion, &Assertion)> = FxHashMap::default();
        for index in fates {
            let Fate { before, after: Some((_, after)), .. } = self.fates[*index] else { continue };
            if unsure.contains(&before.claim.subject)
                || !before.claim.is_equality()
                || before.claim.negated
                || before.site.start != before.written.span().start
                || before.claim.subject.size() < 3
            {
                continue;
            }
            if let Some((earlier, now)) = last.insert(&before.claim.subject, (before, after))
                && now.group > after.group
                && now.site.start > after.site.start
                && earlier.claim.expected != before.claim.expected
                && earlier.site.start != before.site.start
            {
                (self.fates[*index].verdict, self.fates[*index].after) =
                    (Verdict::Changed, self.fates[*index].after.map(|(test, _)| (test, now)));
            }
        }
    }

    fn implied(&mut self, fates: &[usize], slots: &[usize]) {
        let open = self.open(fates);
        let mut facts: FxHashMap<Term, Vec<(Claim, usize)>> = FxHashMap::default();
        for slot in slots.iter().filter(|_| !open.is_empty()) {
            let Slot { assertion, is_taken, .. } = self.slots[*slot];
            // An assertion that was there all along speaks of its own moment, but for what merely exists.
            for fact in strength::consequences(&assertion.claim).into_iter().filter(|_| assertion.runs()) {
                facts
                    .entry(fact.subject.clone())
                    .or_default()
                    .push((fact, if is_taken { usize::MAX - slot } else { *slot }));
            }
        }
        for fate in open {
            let claim = &self.fates[fate].before.claim;
            let is_usable = |slot: usize| {
                slot < self.slots.len()
                    || strength::rank(claim) <= 1
                        && self.slots[usize::MAX - slot].assertion.claim.key() != claim.key()
            };
            if let Some(slot) = self.strength.covered(claim, &facts, &is_usable) {
                self.settle(fate, slot.min(usize::MAX - slot), Verdict::Kept);
            }
        }
    }

    /// Outside its own test, an assertion is only recognised if it still says as much, or is about the same thing.
    fn alike(&mut self, fates: &[usize], slots: &[usize], is_own_test: bool) {
        let old: Vec<_> = self
            .open(fates)
            .into_iter()
            .map(|fate| (fate, Words::of(&self.fates[fate].before.claim.subject)))
            .collect();
        let free = slots.iter().filter(|slot| !old.is_empty() && !self.slots[**slot].is_taken);
        let new: Vec<_> =
            free.map(|slot| (*slot, Words::of(&self.slots[*slot].assertion.claim.subject))).collect();
        let mut scored = Vec::new();
        for ((fate, theirs), (slot, ours)) in
            old.iter().flat_map(|old| new.iter().map(move |new| (old, new))).take(MOST_PAIRS)
        {
            let (before, after) = (self.fates[*fate].before, self.slots[*slot].assertion);
            let score = self.likeness(before, after, theirs.overlap(ours));
            let is_orphan = self.fates[*fate].counterpart.is_none();
            let fits = || {
                score >= 1.2 && self.verdict(before, after) == Verdict::Kept
                    || is_orphan && before.claim.subject == after.claim.subject
            };
            if score >= LEAST_LIKENESS && (is_own_test || fits()) {
                // Among equals, the statement that reads most alike wins.
                scored.push((
                    score + Words::of(&before.written).overlap(&Words::of(&after.written)) / 2.0,
                    *fate,
                    *slot,
                ));
            }
        }
        for (fate, slot) in best_pairs(scored) {
            self.settle(fate, slot, self.verdict(self.fates[fate].before, self.slots[slot].assertion));
        }
    }

    /// A length says nothing beside the whole list, if no statement came between the two.
    fn redundant(&mut self, fates: &[usize]) {
        for fate in self.open(fates) {
            let length = self.fates[fate].before;
            let says_it = |whole: &&Fate| {
                whole.verdict == Verdict::Kept
                    && length.claim.subject.is(Kind::Operator, "len")
                    && (is_next(length, whole.before) || is_next(whole.before, length))
                    && strength::parts_of(&whole.before.claim)
                        .iter()
                        .any(|part| part.key() == length.claim.key())
            };
            let neighbours = fates.iter().filter(|other| other.abs_diff(fate) == 1);
            if let Some(after) = neighbours.map(|other| &self.fates[*other]).find(says_it).map(|it| it.after)
            {
                (self.fates[fate].after, self.fates[fate].verdict) = (after, Verdict::Kept);
            }
        }
    }

    /// An assertion that cannot fail, where one that could has gone, is that one.
    fn emptied(&mut self, fates: &[usize], slots: &[usize]) {
        let is_empty =
            |slot: &&usize| !self.slots[**slot].is_taken && self.slots[**slot].assertion.claim.cannot_fail();
        let empty: Vec<usize> = slots.iter().filter(is_empty).copied().collect();
        for (fate, slot) in self.open(fates).into_iter().zip(empty) {
            self.settle(fate, slot, self.verdict(self.fates[fate].before, self.slots[slot].assertion));
        }
    }

    fn likeness(&self, before: &Assertion, after: &Assertion, words: f64) -> f64 {
        let (old, new) = (&before.claim.subject, &after.claim.subject);
        let throws = |assertion: &Assertion| assertion.claim.relation == Relation::Throws;
        if throws(before) != throws(after)
            && old != new
            && !new.links().contains(&old)
            && !old.links().contains(&new)
        {
            return 0.0;
        }
        let is_other_field = old.kind() == Kind::Member
            && new.kind() == Kind::Member
            && old.receiver() == new.receiver()
            && old != new;
        if is_other_field && before.claim.expected != after.claim.expected {
            return 0.0;
        }
        let core = if new.kind() == Kind::Operator { new.part(0) } else { new.clone() };
        let same_facet = old.kind() == new.kind()
            && (old.name() == new.name() && old.text() == new.text() || old.kind() == Kind::Name);
        let same_check =
            before.claim.relation == after.claim.relation && before.claim.negated == after.claim.negated;
        let is_telling = before.claim.expected.kind() == Kind::Text && before.claim.expected.text().len() > 3;
        let bonuses = [
            (old == new, 2.0),
            (before.written == after.written && (same_facet || same_check), 1.0),
            (old != new && (old.contains(&core) && core.size() > 1 || new.contains(old)), 0.4),
            (same_facet, 0.2),
            (same_check, 0.1),
            (before.claim.expected == after.claim.expected && (same_check || is_telling), 0.4),
            (subjects::is_same_text_shown(&before.claim, &after.claim), 0.6),
            (subjects::is_same_text_shown(&after.claim, &before.claim), 0.6),
        ];
        words + bonuses.iter().filter(|(holds, _)| *holds).map(|(_, bonus)| bonus).sum::<f64>()
    }

    fn verdict(&self, before: &Assertion, after: &Assertion) -> Verdict {
        let (old, new) = (&before.claim, &after.claim);
        // A variable that a callback changes can look like a constant. Its statement is then still the same.
        if new.cannot_fail()
            && !old.cannot_fail()
            && (before.written != after.written || new.subject == new.expected)
        {
            return Verdict::Loosened;
        }
        let verdict = self.strength.compare(old, new);
        if old.subject == new.subject {
            return verdict;
        }
        let is_same_part = |fact: &Claim| {
            let (ours, theirs) = (&fact.subject, &old.subject);
            *ours != new.subject
                && ours.is(theirs.kind(), theirs.text())
                && ours.parts().get(1..) == theirs.parts().get(1..)
        };
        if strength::parts_of(new)
            .iter()
            .any(|fact| is_same_part(fact) && self.strength.compare(old, fact) == Verdict::Kept)
        {
            return Verdict::Kept;
        }
        subjects::verdict(old, new, verdict)
    }
}
