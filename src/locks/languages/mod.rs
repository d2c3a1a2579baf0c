//! What each language's test frameworks mean by their words. These files only recognise; `reader` does the rest.

mod go;
mod java;
mod java_http;
mod javascript;
mod javascript_assertions;
mod python;
mod rust;

use super::model::matchers::{TOLERANCES, ignoring};
use super::model::{Claim, Hinders, Hindrance, Mock};
use super::syntax::{Grammar, Kind, Term};

pub(super) struct Language {
    pub(super) name: Name,
    extensions: &'static [&'static str],
    pub(super) grammar: &'static Grammar,
    /// Whether runners look for a file of this name.
    pub(super) collects: fn(path: &str) -> bool,
    /// A quick look for tests in a file whose name does not promise any.
    pub(super) may_hold_tests: fn(text: &str) -> bool,
    /// What a function, a class or a call declares. Its marks, or its callee, have been evaluated.
    pub(super) declaration: fn(&Term) -> Option<Declaration>,
    /// What an evaluated expression does to the test.
    pub(super) effect: fn(&Term) -> Option<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    JavaScript,
    Python,
    Java,
    Go,
    Rust,
}

const LANGUAGES: [&Language; 5] =
    [&javascript::LANGUAGE, &python::LANGUAGE, &java::LANGUAGE, &go::LANGUAGE, &rust::LANGUAGE];

impl Language {
    pub(super) fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES
            .into_iter()
            .find(|language| language.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)))
    }

    pub(super) fn is_typed(&self) -> bool {
        !matches!(self.name, Name::JavaScript | Name::Python)
    }
}

pub(super) enum Declaration {
    Test(Case),
    Suite(Case),
    /// Runs before each test of its suite.
    SetUp(Term),
    TearDown(Term),
    /// Gives a value to the tests that name it as a parameter.
    Fixture,
}

/// A test or a suite, as it is declared.
pub(super) struct Case {
    pub(super) name: Term,
    /// A function, or a class.
    pub(super) body: Term,
    /// It runs once for each combination of their rows.
    pub(super) tables: Vec<Table>,
    pub(super) hindrances: Vec<Hindrance>,
    /// The mark that keeps the file's other tests from running.
    pub(super) focus: Option<Term>,
    pub(super) mocks: Vec<Mock>,
    /// If it must throw, what is said of the error.
    pub(super) throws: Option<Vec<Term>>,
}

impl Case {
    fn new(name: &Term, body: &Term) -> Self {
        Self {
            name: name.clone(),
            body: body.clone(),
            tables: Vec::new(),
            hindrances: Vec::new(),
            focus: None,
            mocks: Vec::new(),
            throws: None,
        }
    }

    /// For a function or a class, which goes by its own name.
    pub(super) fn of(definition: &Term) -> Self {
        Self::new(&definition.leaf(Kind::Text, definition.text()), definition)
    }
}

pub(super) struct Table {
    /// What each row is bound to; none for the function's own parameters.
    pub(super) pattern: Option<Term>,
    pub(super) rows: Term,
}

pub(super) enum Effect {
    Claims(Claims),
    Fails,
    Hinders(Hindrance),
    /// With the value that the expression then has, if it is not its own.
    Mocks(Vec<Mock>, Option<Term>),
    /// Declares its suite's marks, as `pytestmark` does.
    Marks(Case),
}

pub(super) struct Claims {
    pub(super) claims: Vec<Claim>,
    /// They count only if they are awaited.
    pub(super) is_promise: bool,
}

fn claiming(claims: Vec<Claim>) -> Option<Effect> {
    (!claims.is_empty()).then_some(Effect::Claims(Claims { claims, is_promise: false }))
}

/// A helper that is out of sight but named as an assertion still counts as one.
fn unknown_assertion(call: &Term) -> Option<Effect> {
    let rest = call
        .name()
        .strip_prefix("assert")
        .or(call.name().strip_prefix("expect"))
        .or(call.name().strip_prefix("Assert"))?;
    let is_type_check = rest.starts_with("Type");
    let arguments = call.positional();
    let (subject, rest) = arguments
        .split_first()
        .filter(|_| rest.starts_with(|c: char| c.is_uppercase() || c == '_') && !is_type_check)?;
    let tolerances = call.pairs().filter(|(name, _)| TOLERANCES.contains(&name.text()));
    let given = rest.iter().cloned().chain(tolerances.map(|(name, value)| name.paired(value.clone())));
    // pandas's `check_dtype=False`, and its `check_like=True`, which ignores order.
    let is_lenient = |(name, value): &(&Term, &Term)| {
        name.text().starts_with("check_")
            && value.is(Kind::Constant, if name.text() == "check_like" { "true" } else { "false" })
    };
    let lenient = call.pairs().filter(is_lenient).map(|(name, _)| name.leaf(Kind::Name, name.text()));
    let subject = lenient.fold(subject.clone(), |subject, option| ignoring(&subject, &option));
    claiming(vec![Claim::other(&subject, call.name(), &Vec::from_iter(given))])
}

/// Ending the process with success leaves the rest unrun, and the run green.
fn exits(call: &Term) -> Option<Effect> {
    let succeeds = call.arguments().first().is_none_or(|code| code.is(Kind::Number, "0"));
    succeeds.then(|| Effect::Hinders(Hindrance::new(Hinders::Skips, "ends the process first", call)))
}

fn has_line_starting(text: &str, starts: &[&str]) -> bool {
    text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}
