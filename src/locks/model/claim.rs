//! What an assertion says, in one form for all its spellings.

use std::fmt::{self, Display, Formatter};
use std::hash::BuildHasher;

use crate::locks::syntax::{Kind, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::locks) enum Rigour {
    /// With coercion, as by JavaScript's `==`.
    Loose,
    Deep,
    /// In identity or in type as well.
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::locks) enum Relation {
    Equals(Rigour),
    /// Within this distance; NaN if the source does not say how far.
    Near(f64),
    Above,
    AtLeast,
    Truthy,
    Contains,
    /// Has at least these fields or items.
    Like,
    Matches,
    IsA,
    Throws,
    /// Any other matcher: the expected term is its name, with its arguments.
    Other,
}

#[derive(Clone, Debug)]
pub(in crate::locks) struct Claim {
    pub(in crate::locks) subject: Term,
    pub(in crate::locks) relation: Relation,
    pub(in crate::locks) expected: Term,
    pub(in crate::locks) negated: bool,
}

impl Claim {
    pub(in crate::locks) fn new(subject: &Term, relation: Relation, expected: &Term) -> Self {
        Self { subject: subject.clone(), relation, expected: expected.clone(), negated: false }
    }

    pub(in crate::locks) fn bare(subject: &Term, relation: Relation) -> Self {
        Self::new(subject, relation, &subject.nothing())
    }

    pub(in crate::locks) fn equal(subject: &Term, expected: &Term) -> Self {
        Self::new(subject, Relation::Equals(Rigour::Deep), expected)
    }

    pub(in crate::locks) fn is_null(subject: &Term) -> Self {
        Self::equal(subject, &subject.leaf(Kind::Constant, "null"))
    }

    pub(in crate::locks) fn other(subject: &Term, name: &str, arguments: &[Term]) -> Self {
        Self::new(subject, Relation::Other, &subject.derive(Kind::Operator, name, arguments.to_vec()))
    }

    pub(in crate::locks) fn not_if(self, negated: bool) -> Self {
        Self { negated: self.negated != negated, ..self }
    }

    pub(in crate::locks) fn is_equality(&self) -> bool {
        matches!(self.relation, Relation::Equals(_))
    }

    /// Equal for claims that say the same. Equality reads both ways.
    pub(in crate::locks) fn key(&self) -> u64 {
        let (subject, expected) = (self.subject.fingerprint(), self.expected.fingerprint());
        let sides = if self.is_equality() {
            (subject.min(expected), subject.max(expected))
        } else {
            (subject, expected)
        };
        let detail = match self.relation {
            Relation::Equals(rigour) => rigour as u64,
            Relation::Near(distance) => distance.to_bits(),
            _ => 0,
        };
        rustc_hash::FxBuildHasher.hash_one((
            sides,
            std::mem::discriminant(&self.relation),
            detail,
            self.negated,
        ))
    }

    /// Whether it holds whatever the code does.
    pub(in crate::locks) fn cannot_fail(&self) -> bool {
        let is_size = self.subject.is(Kind::Operator, "len") || self.subject.is(Kind::Operator, "calls");
        match (self.relation, self.negated, self.expected.number()) {
            (Relation::Throws, ..) => false,
            (Relation::Truthy, false, _) if self.subject.is(Kind::Other, "generator_expression") => true,
            // A query that finds nothing gives `null`.
            (Relation::Equals(_), true, _) if self.subject.name().starts_with("query") => {
                self.expected.is(Kind::Constant, "undefined")
            }
            (Relation::AtLeast, false, Some(least)) if is_size => least <= 0.0,
            (Relation::Above, false, Some(bound)) if is_size => bound < 0.0,
            (Relation::Equals(_) | Relation::Near(_), false, _) if self.subject == self.expected => true,
            (Relation::Contains | Relation::Matches, false, _) if self.expected.is(Kind::Text, "") => true,
            (Relation::Equals(_), false, _) => false,
            _ => self.subject.is_literal() && (self.expected.is_literal() || self.expected.is_nothing()),
        }
    }

    /// The claim without its subject: "equals `36`".
    pub(in crate::locks) fn predicate(&self) -> String {
        let expected = &self.expected;
        let (yes, no) = match self.relation {
            Relation::Equals(Rigour::Loose) => ("loosely equals", "does not loosely equal"),
            Relation::Equals(Rigour::Deep) => ("equals", "does not equal"),
            Relation::Equals(Rigour::Strict) => ("strictly equals", "does not strictly equal"),
            Relation::Near(distance) if distance.is_finite() => {
                let distance = format!("{distance:.9}");
                let (not, distance) = (
                    if self.negated { "not " } else { "" },
                    distance.trim_end_matches('0').trim_end_matches('.'),
                );
                return format!("is {not}within {distance} of `{expected}`");
            }
            Relation::Near(_) => ("is near", "is not near"),
            Relation::Above => ("is above", "is at most"),
            Relation::AtLeast => ("is at least", "is below"),
            Relation::Truthy => ("is truthy", "is falsy"),
            Relation::Contains => ("contains", "does not contain"),
            Relation::Like => ("includes", "does not include"),
            Relation::Matches => ("matches", "does not match"),
            Relation::IsA => ("is a", "is not a"),
            Relation::Throws => ("throws", "does not throw"),
            Relation::Other => {
                let call = expected.derive(
                    Kind::Call,
                    "",
                    [&[expected.leaf(Kind::Name, expected.text())], expected.parts()].concat(),
                );
                return format!("{} `{call}`", if self.negated { "does not satisfy" } else { "satisfies" });
            }
        };
        let verb = if self.negated { no } else { yes };
        if expected.is_nothing() { verb.to_owned() } else { format!("{verb} `{expected}`") }
    }
}

impl Display for Claim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.subject, self.predicate())
    }
}
