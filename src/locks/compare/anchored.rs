//! A pattern that only one text matches is as good as that text.

use crate::locks::model::{Claim, Relation};
use crate::locks::syntax::Kind;

/// `matches /^done\.$/` as `equals "done."`.
pub(super) fn as_equality(claim: &Claim) -> Option<Claim> {
    let pattern = &claim.expected;
    let is_plain = match pattern.kind() {
        // A flag, such as `i`, lets other texts match.
        Kind::Regex => !pattern.span().text().ends_with(char::is_alphabetic),
        kind => kind == Kind::Text,
    };
    if claim.relation != Relation::Matches || claim.negated || !is_plain {
        return None;
    }
    let mut rest = pattern.text().strip_prefix('^')?.strip_suffix('$')?.chars();
    let mut text = String::new();
    while let Some(c) = rest.next() {
        text.push(match c {
            '\\' => rest.next().filter(|escaped| !escaped.is_alphanumeric())?,
            _ if ".*+?|()[]{}^$".contains(c) => return None,
            _ => c,
        });
    }
    Some(Claim::equal(&claim.subject, &pattern.leaf(Kind::Text, &text)))
}
