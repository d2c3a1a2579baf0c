//! Whether one claim says as much as another.

use rustc_hash::FxHashMap;

use super::tolerance::{exact_arguments, is_wider};
use super::{Verdict, anchored, calls, containers};
use crate::locks::code::Code;
use crate::locks::model::{Claim, Relation, Rigour};
use crate::locks::syntax::{Kind, Term};

/// Matchers that say less than the others of their kind.
const VAGUE: [&str; 8] =
    ["attached", "oneof", "finite", "nan", "blank", "satisfy", "elementsmatch", "countequal"];

/// Python's types that look like variables, which are free to be renamed.
const BUILT_IN_TYPES: [&str; 10] =
    ["int", "float", "str", "bytes", "bool", "list", "dict", "tuple", "set", "object"];

pub(super) struct Strength<'a> {
    pub(super) code: &'a Code<'a>,
}

/// How much a kind of claim pins down: from that the subject exists, to its very value.
pub(super) fn rank(claim: &Claim) -> u8 {
    match (claim.relation, claim.negated) {
        (Relation::Equals(_), true) => u8::from(!claim.expected.is_null()),
        (Relation::Truthy | Relation::IsA, _) => 1,
        (Relation::Equals(_), false) => 5,
        (Relation::Near(_), false) => 4,
        (Relation::Other, _) if VAGUE.contains(&claim.expected.text()) => 2,
        (Relation::Above | Relation::AtLeast, _) | (_, true) => 2,
        (Relation::Other, false) if claim.expected.text().contains("snapshot") => 4,
        _ => 3,
    }
}

/// The claim, and what follows from it about the subject's parts and about what the subject is part of.
pub(super) fn consequences(claim: &Claim) -> Vec<Claim> {
    let Claim { subject, expected, .. } = claim;
    let mut facts = parts_of(claim);
    facts.push(claim.clone());
    facts.extend(calls::listed(claim));
    facts.extend(anchored::as_equality(claim));
    let exists = |term: &Term| Claim::bare(term, Relation::Truthy);
    let outer = |term: &Term| {
        term.receiver()
            .or(term.parts().first().filter(|_| term.kind() == Kind::Index || term.is(Kind::Operator, "len")))
            .cloned()
    };
    let mut inner = subject.clone();
    while let Some(whole) = outer(&inner) {
        match inner.name() {
            unwrap @ ("unwrap" | "unwrap_err") => {
                facts.extend([exists(&whole.under("ok")).not_if(unwrap != "unwrap"), exists(&whole)])
            }
            _ if inner.is(Kind::Operator, "len")
                && expected.is(Kind::Number, "0")
                && claim.is_equality()
                && !claim.negated =>
            {
                facts
                    .extend([exists(&whole).not_if(true), Claim::equal(&whole, &whole.leaf(Kind::Text, ""))]);
                facts.push(Claim::is_null(&whole).not_if(true));
            }
            key if inner.kind() == Kind::Member && rank(claim) > 0 && !claim.negated => facts.extend([
                exists(&whole),
                Claim::new(&whole, Relation::Contains, &whole.leaf(Kind::Text, key)),
            ]),
            _ => facts.push(exists(&whole)),
        }
        inner = whole;
    }
    let (empty, zero) = (subject.leaf(Kind::Text, ""), subject.numeral(0.0));
    if let Some([sized]) =
        subject.operands("len").filter(|_| range(claim).is_some_and(|(least, _)| least > 0.0))
    {
        facts.push(Claim::equal(sized, &empty).not_if(true));
    }
    // Python's way to say that a list is empty, or is not.
    let is_python_truth = claim.relation == Relation::Truthy && subject.span().path().ends_with(".py");
    if is_python_truth || claim.is_equality() && claim.negated && *expected == empty {
        facts.push(Claim::equal(&subject.under("len"), &zero).not_if(claim.negated != is_python_truth));
    }
    if claim.relation == Relation::Contains && !claim.negated {
        let count = if subject.is(Kind::Operator, "calls") { subject.clone() } else { subject.under("len") };
        facts.push(Claim::new(&count, Relation::Above, &subject.numeral(0.0)));
    }
    // The same items in any order are as many.
    let items = match (claim.relation, expected.text()) {
        (Relation::Other, "elementsmatch" | "countequal") => {
            expected.parts().first().filter(|list| list.kind() == Kind::List)
        }
        (Relation::Other, "containsexactlyinanyorder" | "containsinanyorder") => Some(expected),
        _ => None,
    };
    if let Some(items) = items.filter(|_| !claim.negated) {
        facts.push(Claim::equal(&subject.under("len"), &subject.numeral(items.parts().len() as f64)));
    }
    if claim.is_equality() && !claim.negated && expected.kind() == Kind::Text {
        facts.push(Claim::equal(
            &subject.under("len"),
            &subject.numeral(expected.text().chars().count() as f64),
        ));
    }
    facts.extend(Vec::from_iter(facts.iter().flat_map(containers::respelled)));
    facts
}

/// A claim about a whole record or list, as claims about each part.
pub(super) fn parts_of(claim: &Claim) -> Vec<Claim> {
    let Claim { subject, expected, .. } = claim;
    let direct: Vec<Claim> = match expected.kind() {
        _ if claim.negated || !claim.is_equality() && claim.relation != Relation::Like => Vec::new(),
        Kind::Record => {
            expected.pairs().map(|(key, value)| Claim::equal(&subject.member(key.text()), value)).collect()
        }
        Kind::List if claim.is_equality() => {
            let item = |(value, at): (&Term, u32)| {
                Claim::equal(
                    &subject.derive(Kind::Index, "", vec![subject.clone(), subject.numeral(at.into())]),
                    value,
                )
            };
            let length = Claim::equal(&subject.under("len"), &subject.numeral(expected.parts().len() as f64));
            expected.parts().iter().zip(0..).map(item).chain([length]).collect()
        }
        _ => Vec::new(),
    };
    direct.into_iter().flat_map(|part| [parts_of(&part), vec![part]].concat()).collect()
}

/// The numbers that a claim allows.
fn range(claim: &Claim) -> Option<(f64, f64)> {
    let value = claim.expected.number()?;
    let is_count = claim.subject.is(Kind::Operator, "len") || claim.subject.is(Kind::Operator, "calls");
    let (above, below, least) = if is_count {
        (value + 1.0, value - 1.0, 0.0)
    } else {
        (value.next_up(), value.next_down(), f64::MIN)
    };
    Some(match (claim.relation, claim.negated) {
        (Relation::Equals(_), false) => (value, value),
        (Relation::Equals(_), true) if is_count && value == 0.0 => (1.0, f64::MAX),
        (Relation::Near(distance), false) if distance.is_finite() => (value - distance, value + distance),
        (Relation::Above, false) => (above, f64::MAX),
        (Relation::AtLeast, false) => (value, f64::MAX),
        (Relation::Above, true) => (least, value),
        (Relation::AtLeast, true) => (least, below),
        _ => return None,
    })
}

impl Strength<'_> {
    /// The slot of a fact that says as much as the claim, or of the first of several that do together.
    pub(super) fn covered(
        &self,
        claim: &Claim,
        facts: &FxHashMap<Term, Vec<(Claim, usize)>>,
        is_usable: &dyn Fn(usize) -> bool,
    ) -> Option<usize> {
        let known = facts.get(&claim.subject).into_iter().flatten();
        let direct = known
            .filter(|(_, slot)| is_usable(*slot))
            .find(|(fact, _)| self.implies(&calls::with_captured(fact, facts), claim))
            .map(|(_, slot)| *slot);
        // A weaker claim about the whole is a loosening, whatever it says of the parts.
        let is_about_whole =
            |fact: &Claim| rank(fact) >= 3 && !facts.contains_key(&fact.subject.member(fact.expected.text()));
        let is_rewritten = || {
            facts.get(&claim.subject).is_some_and(|known| {
                known.iter().any(|(fact, slot)| is_usable(*slot) && is_about_whole(fact))
            })
        };
        direct.or_else(|| {
            let parts = parts_of(claim);
            let leaves = parts.iter().filter(|part| parts_of(part).is_empty() && !is_rewritten());
            leaves
                .map(|part| self.covered(part, facts, is_usable))
                .collect::<Option<Vec<usize>>>()?
                .first()
                .copied()
        })
    }

    /// As if both were about one subject.
    pub(super) fn compare(&self, before: &Claim, after: &Claim) -> Verdict {
        if self.implies(after, before) {
            return Verdict::Kept;
        }
        let is_opposite = before.negated != after.negated
            && before.relation == after.relation
            && before.expected == after.expected;
        let is_opposite = is_opposite
            || (before.relation == Relation::Throws && !before.negated)
                != (after.relation == Relation::Throws && !after.negated);
        let is_vaguer = rank(after) < rank(before) && !is_opposite;
        let is_vague_pattern = after.relation == Relation::Matches
            && [".*", ".+", "\\d", "\\w", "|"]
                .iter()
                .any(|any| after.expected.text().contains(any) && !before.expected.text().contains(any));
        if self.implies(before, after) || is_vaguer || is_vague_pattern {
            Verdict::Loosened
        } else {
            Verdict::Changed
        }
    }

    fn implies(&self, strong: &Claim, weak: &Claim) -> bool {
        if let Some((ours, theirs)) = range(strong).zip(range(weak)) {
            let coerces = |claim: &Claim| claim.relation == Relation::Equals(Rigour::Loose);
            return ours.0 >= theirs.0
                && ours.1 <= theirs.1
                && !(coerces(strong) && weak.is_equality() && !coerces(weak));
        }
        let (ours, theirs) = (&strong.expected, &weak.expected);
        let is_existence = weak.is_equality() && weak.negated && theirs.is_null()
            || weak.relation == Relation::Truthy && !weak.negated;
        match (strong.relation, weak.relation) {
            _ if strong.negated && weak.negated && strong.is_equality() && weak.is_equality() => {
                self.fits(ours, theirs) || ours.is_null() && theirs.is_null() && !strong.cannot_fail()
            }
            (Relation::Equals(rigour), _) if !strong.negated => self.holds(weak, ours, rigour),
            (Relation::Throws, other) | (other, Relation::Throws) => {
                other == Relation::Throws && strong.negated == weak.negated
            }
            _ if is_existence && (!strong.negated || range(strong).is_some()) => true,
            _ if strong.negated != weak.negated => false,
            (Relation::IsA, Relation::IsA)
                if theirs.parts().contains(ours)
                    || self.code.defines_subclass(ours.name(), theirs.name()) =>
            {
                !strong.negated
            }
            (Relation::IsA, Relation::IsA) if ours.kind() == Kind::List && !strong.negated => {
                ours.parts().iter().all(|kind| kind == theirs || theirs.parts().contains(kind))
            }
            (Relation::IsA, Relation::IsA) if BUILT_IN_TYPES.contains(&ours.name()) => ours == theirs,
            (Relation::Near(near), Relation::Near(far)) => {
                self.fits(ours, theirs) && (near <= far || near.is_nan() || far.is_nan())
            }
            (Relation::Above, Relation::AtLeast) if !strong.negated => ours == theirs,
            (
                Relation::Contains | Relation::Matches | Relation::Like,
                Relation::Contains | Relation::Matches | Relation::Like,
            ) => {
                let (whole, part) = if strong.negated { (theirs, ours) } else { (ours, theirs) };
                let is_calls = strong.subject.is(Kind::Operator, "calls");
                let is_other_variant = variant(whole).zip(variant(part)).is_some_and(|(a, b)| {
                    a != b && !self.code.no_longer_has(a) && !self.code.no_longer_has(b)
                });
                !is_other_variant
                    && (self.fits(whole, part)
                        || !is_calls
                            && self.includes(whole, part)
                            && !(whole.kind() == Kind::Regex && whole.text().contains('|')))
            }
            (Relation::Other, Relation::Contains) => {
                ours.text().ends_with("swith") && self.includes(&ours.part(0), theirs)
            }
            (Relation::Other, Relation::Other) if ours.text() == theirs.text() => {
                let is_longer =
                    ours.text().ends_with("swith") && self.includes(&ours.part(0), &theirs.part(0));
                let (given, needed) = (exact_arguments(ours), exact_arguments(theirs));
                is_longer
                    || given.len() >= needed.len()
                        && given.iter().zip(needed).all(|(a, b)| self.fits(a, b))
                        && !is_wider(ours, theirs)
            }
            (Relation::Other, Relation::Other) => ours.text() == "visible" && theirs.text() == "attached",
            (ours_is, theirs_is) => ours_is == theirs_is && self.fits(ours, theirs),
        }
    }

    /// Whether a subject that equals `value` satisfies the claim. A weaker kind of claim gets the benefit of the doubt.
    fn holds(&self, claim: &Claim, value: &Term, rigour: Rigour) -> bool {
        let expected = &claim.expected;
        let holds = match claim.relation {
            Relation::Equals(_) if claim.negated => {
                value == expected || value.is_null() && expected.is_null()
            }
            // `equals { status: order.status }` asks nothing of that field of `order`.
            Relation::Equals(_) if value.contains(&claim.subject) && !expected.contains(&claim.subject) => {
                false
            }
            Relation::Equals(needed) => {
                (rigour >= needed
                    || rigour == Rigour::Deep
                        && expected.kind() != Kind::Record
                        && expected.kind() != Kind::List
                        && !expected.is_literal()
                        && is_plain(expected))
                    && self.fits(value, expected)
            }
            Relation::Throws => return false,
            Relation::Other | Relation::IsA => {
                return !claim.negated && !value.is_null() && claim.expected.text() != "visible";
            }
            Relation::Like if variant(value).zip(variant(expected)).is_some_and(|(a, b)| a != b) => false,
            _ if !value.is_literal() && !matches!(value.kind(), Kind::List | Kind::Record) => {
                return !claim.negated || claim.relation != Relation::Truthy;
            }
            Relation::Truthy => {
                !value.is_null()
                    && !matches!(
                        (value.kind(), value.text()),
                        (Kind::Constant, "false") | (Kind::Number, "0") | (Kind::Text, "")
                    )
            }
            Relation::Matches | Relation::Contains
                if expected.kind() == Kind::Regex || claim.relation == Relation::Matches =>
            {
                regex::RegexBuilder::new(expected.text())
                    .case_insensitive(true)
                    .build()
                    .map_or(true, |regex| regex.is_match(value.text()))
            }
            Relation::Contains | Relation::Like | Relation::Matches => self.includes(value, expected),
            Relation::Near(_) | Relation::Above | Relation::AtLeast => return true,
        };
        holds != claim.negated
    }
}

/// An enum's member or a constant, for which identity and equality are one.
fn is_plain(term: &Term) -> bool {
    term.kind() == Kind::Member && term.root().starts_with(char::is_uppercase)
}

/// The variant that a value or a pattern names, in Rust.
fn variant(term: &Term) -> Option<&str> {
    let name = if term.kind() == Kind::Record { term.text() } else { term.name() };
    let is_variant = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    (is_variant && term.span().path().ends_with(".rs")).then_some(name)
}
