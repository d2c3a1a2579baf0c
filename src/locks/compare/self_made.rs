//! Subjects that the test makes up, so that the code under test has no say in them.

use crate::locks::syntax::{Kind, Term};

/// The standard functions and packages from which a test can work out an answer.
const STANDARD: &str = "Date Math Number String parseInt parseFloat strings strconv math min max round abs sum \
                        sorted str int float Integer Double";

pub(super) fn is_self_made(subject: &Term) -> bool {
    let counted = subject.operands("len").and_then(<[Term]>::first);
    counted.is_some_and(|data| data.is_literal() && !data.parts().is_empty())
        || subject.links().iter().any(|link| link.kind() == Kind::Call && is_written_out(&link.part(0)))
        || subject.is(Kind::Operator, "throw")
        || is_worked_out(subject)
}

/// The method of an object that the test wrote out.
fn is_written_out(member: &Term) -> bool {
    let owner = member.part(0);
    let owner = owner.walk().find(|term| !term.is(Kind::Operator, "changed"));
    owner.and_then(|owner| owner.field(member.text())).is_some_and(|it| it.is(Kind::Operator, "=>"))
}

/// `Math.round(80 * 1.19)`, where there was `gross(80)`.
fn is_worked_out(subject: &Term) -> bool {
    let mut names = subject.walk().filter(|term| term.kind() == Kind::Name).peekable();
    names.peek().is_some()
        && names.all(|name| STANDARD.split(' ').any(|standard| standard == name.text()))
        && subject.walk().any(Term::is_scalar)
        && !subject.walk().any(|term| term.is(Kind::Operator, "changed"))
}

/// `{ ...order, status: 'paid' }`, where there was `order`.
pub(super) fn overwrites_fields(old: &Term, new: &Term) -> bool {
    let later = new.parts().iter().skip_while(|part| **part != old.under("..."));
    new.kind() == Kind::Record && later.skip(1).any(|part| part.kind() == Kind::Pair)
}
