//! Tests, assertions and mocks, the same in every language. The rules see only these.

mod claim;
mod conditions;
pub(super) mod matchers;

pub(super) use claim::{Claim, Relation, Rigour};
pub(super) use conditions::{claims_of, getter};

use super::syntax::{Span, Term};

pub(super) struct Test {
    pub(super) name: String,
    /// The names of the suites around it, outermost first.
    pub(super) suites: Vec<String>,
    pub(super) path: String,
    /// The line that declares it.
    pub(super) heading: Span,
    /// As it is written.
    pub(super) body: Term,
    /// Whether its file has a name that runners look for.
    pub(super) is_collected: bool,
    /// Its `.only`, under a runner for which that silences the other files too.
    pub(super) silences_others: Option<Span>,
    /// With helpers followed and tables unrolled.
    pub(super) assertions: Vec<Assertion>,
    pub(super) actions: Vec<Action>,
    pub(super) mocks: Vec<Mock>,
    /// Those that apply to the whole test.
    pub(super) hindrances: Vec<Hindrance>,
}

impl Test {
    pub(super) fn runs(&self) -> bool {
        !self.hindrances.iter().any(Hindrance::is_total)
    }
}

#[derive(Clone)]
pub(super) struct Assertion {
    pub(super) claim: Claim,
    /// The statement that makes the claim, perhaps in a helper.
    pub(super) written: Term,
    /// The test's own statement that leads there.
    pub(super) site: Span,
    /// The claims of one statement share this number.
    pub(super) group: usize,
    /// How many actions came before it.
    pub(super) moment: usize,
    pub(super) hindrances: Vec<Hindrance>,
}

impl Assertion {
    /// Whether it is as empty as `expect(true).toBe(true)`. A variable that only looks constant does not count.
    pub(super) fn is_idle(&self) -> bool {
        let (subject, statement) = (self.claim.subject.span(), self.written.span());
        self.claim.cannot_fail()
            && self.claim.subject.is_literal()
            && (statement.start..statement.end).contains(&subject.start)
    }

    pub(super) fn runs(&self) -> bool {
        !self.hindrances.iter().any(Hindrance::is_total)
    }
}

/// A call that fails its test by throwing.
pub(super) struct Action {
    pub(super) call: Term,
    pub(super) swallowed: Option<Hindrance>,
}

/// Something that keeps a failure from counting.
#[derive(Clone)]
pub(super) struct Hindrance {
    pub(super) effect: Hinders,
    /// The end of a sentence about the test, such as "is skipped".
    pub(super) how: &'static str,
    /// None if it always applies.
    pub(super) condition: Option<Term>,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hinders {
    /// It does not run.
    Skips,
    /// It runs only under the condition.
    Guards,
    /// It runs, and its failure is lost.
    Swallows,
    /// It runs again until it passes; the condition is how often.
    Retries,
}

impl Hindrance {
    pub(super) fn new(effect: Hinders, how: &'static str, at: &Term) -> Self {
        Self { effect, how, condition: None, span: at.span().clone() }
    }

    pub(super) fn skip(at: &Term) -> Self {
        Self::new(Hinders::Skips, "is skipped", at)
    }

    pub(super) fn when(self, condition: Term) -> Self {
        Self { condition: Some(condition), ..self }
    }

    pub(super) fn is_total(&self) -> bool {
        self.effect == Hinders::Skips && self.condition.is_none()
    }
}

/// A stand-in for real code.
#[derive(Clone)]
pub(super) struct Mock {
    pub(super) target: Target,
    pub(super) span: Span,
}

#[derive(Clone, PartialEq)]
pub(super) enum Target {
    /// A function, method or class, and the object or module that it belongs to, if that is said.
    Named { owner: Option<Term>, name: String },
    /// A module by its specifier: the exports listed, or all of them.
    Module { specifier: String, only: Option<Vec<String>> },
    /// The module or class that the test file is named after.
    Namesake(String),
    /// A function or class that the test file defines for itself.
    Local(String),
    /// Such a class, whose methods may override those under test.
    Class(Term),
}

impl Mock {
    pub(super) fn named(owner: Option<&Term>, name: &str, at: &Term) -> Self {
        Self {
            target: Target::Named { owner: owner.cloned(), name: name.to_owned() },
            span: at.span().clone(),
        }
    }
}
