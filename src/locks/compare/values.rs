//! Whether a value is, or holds, the one that a claim expects.

use super::likeness::{differences, scalars};
use super::strength::Strength;
use crate::locks::syntax::{Kind, Term};

impl Strength<'_> {
    pub(super) fn includes(&self, whole: &Term, part: &Term) -> bool {
        match (whole.kind(), part.kind()) {
            (Kind::Text | Kind::Regex, Kind::Text | Kind::Regex) => {
                whole.text().replace('\\', "").contains(&part.text().replace('\\', ""))
            }
            (Kind::Record, Kind::Record) => part.pairs().all(|(key, value)| {
                whole.field(key.text()).is_some_and(|ours| {
                    self.fits(ours, value) || ours.kind() == Kind::Record && self.includes(ours, value)
                })
            }),
            (Kind::Record, _) => whole.field(part.text()).is_some(),
            (Kind::List, Kind::List) if part.parts().iter().all(|item| whole.parts().contains(item)) => true,
            _ => whole.parts().iter().any(|item| self.fits(item, part)),
        }
    }

    /// Whether `value` is what `pattern` expects: the same, another spelling of it, or a case of its wildcards.
    pub(super) fn fits(&self, value: &Term, pattern: &Term) -> bool {
        // The rows of a table that could not be unrolled are known only by the data in them.
        if [value, pattern].iter().all(|term| term.walk().any(|part| part.is(Kind::Operator, "each")))
            && scalars(value) == scalars(pattern)
        {
            return true;
        }
        differences(value, pattern).into_iter().all(|(value, pattern)| match () {
            () if is_wildcard(pattern) => {
                !is_wildcard(value)
                    || value.name() == pattern.name() && value.parts().len() >= pattern.parts().len()
            }
            () if is_wildcard(value) => false,
            () => self.is_respelling(value, pattern) || self.is_respelling(pattern, value),
        })
    }

    fn is_respelling(&self, a: &Term, b: &Term) -> bool {
        let is_named = |term: &Term| matches!(term.kind(), Kind::Name | Kind::Member);
        let is_constant = |term: &Term| {
            is_named(term)
                && (term.name().starts_with(char::is_uppercase)
                    || term.root().starts_with(char::is_uppercase))
                && term.links().iter().all(|link| is_named(link))
        };
        match () {
            () if a.is_scalar() && b.is_scalar() => {
                a.text() == b.text()
                    && a.kind() != Kind::Number
                    && b.kind() != Kind::Number
                    && a.kind() != Kind::Constant
                    && b.kind() != Kind::Constant
            }
            () if let Some((a, b)) =
                without_zeros(a).zip(without_zeros(b)).filter(|it| (&it.0, &it.1) != (a, b)) =>
            {
                self.fits(&a, &b)
            }
            () if a.kind() == Kind::Record
                && b.kind() == Kind::Record
                && a.parts().len() == b.parts().len()
                && a.pairs().count() == a.parts().len()
                && a.text() == b.text() =>
            {
                let is_renamed = |key: &Term, value: &Term| {
                    self.code.no_longer_says(key.text())
                        && b.pairs().any(|(theirs, same)| same == value && a.field(theirs.text()).is_none())
                };
                a.pairs().all(|(key, value)| {
                    b.field(key.text()).map_or_else(|| is_renamed(key, value), |theirs| theirs == value)
                })
            }
            () if is_named(a) && b.is_literal() => self.code.defines_constant(a, b),
            () if a.is_literal() && b.is_literal()
                || (a.kind() == Kind::Operator) != (b.kind() == Kind::Operator) =>
            {
                false
            }
            () if is_named(a) && is_named(b) && a.name() == b.name() => true,
            () if is_constant(a) || is_constant(b) => is_named(b) && self.code.no_longer_has(a.name()),
            // Built in another way, from the same data.
            () if a.kind() == Kind::Call
                && b.kind() == Kind::Call
                && a.name() != b.name()
                && !texts(a).is_empty() =>
            {
                texts(a) == texts(b)
            }
            () => {
                scalars(a) == scalars(b) || scalars(a).is_empty() && !b.is_literal() && a.kind() == Kind::Name
            }
        }
    }
}

/// `expect.any(Number)`, `mock.ANY`, `any()`, `_` and their like.
fn is_wildcard(term: &Term) -> bool {
    let name = term.name();
    let is_any =
        name.strip_prefix("any").is_some_and(|rest| !rest.starts_with(char::is_lowercase) || rest == "thing")
            && term.kind() == Kind::Call;
    is_any
        || matches!(
            name,
            "ANY" | "Anything" | "_" | "Exception" | "BaseException" | "Throwable" | "RuntimeException"
        )
        || term.root() == "expect"
        || term.root() == "gomock" && name == "Any"
        || term.is(Kind::Name, "Error")
}

/// A Go struct without the fields that have the value which they would have anyway.
fn without_zeros(term: &Term) -> Option<Term> {
    let is_struct =
        term.kind() == Kind::Record && !term.text().is_empty() && term.span().path().ends_with(".go");
    let is_set = |field: &&Term| {
        let value = field.part(1);
        !matches!(
            (value.kind(), value.text()),
            (Kind::Number, "0") | (Kind::Text, "") | (Kind::Constant, "false" | "null")
        )
    };
    is_struct.then(|| term.with_parts(term.parts().iter().filter(is_set).cloned().collect()))
}

fn texts(term: &Term) -> Vec<&str> {
    term.walk().filter(|part| part.kind() == Kind::Text).map(Term::text).collect()
}
