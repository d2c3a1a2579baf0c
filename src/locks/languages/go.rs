//! Go's `testing` package, testify and Gomega. An `if` whose body fails the test is read as an assertion by `reader`.

use super::{Case, Declaration, Effect, Language, Name, claiming, unknown_assertion};
use crate::locks::model::matchers::Matcher;
use crate::locks::model::{Hinders, Hindrance, Mock};
use crate::locks::syntax::{self, Kind, Term};

pub(super) const LANGUAGE: Language = Language {
    name: Name::Go,
    extensions: &["go"],
    grammar: &syntax::go::GRAMMAR,
    collects: |path| {
        path.ends_with("_test.go")
            && !path.split('/').any(|name| name.starts_with(['_', '.']) || name == "testdata")
    },
    may_hold_tests: |text| text.contains("\nfunc Test") && text.contains("testing.T"),
    declaration,
    effect,
};

/// testify's words that a suite has as its own methods.
const SUITE_WORDS: [&str; 14] = [
    "equal",
    "equalvalues",
    "true",
    "false",
    "nil",
    "error",
    "erroris",
    "equalerror",
    "len",
    "empty",
    "contains",
    "greater",
    "less",
    "panics",
];

fn declaration(function: &Term) -> Option<Declaration> {
    let is_named = |prefix| {
        function.text().strip_prefix(prefix).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase))
    };
    match function.text() {
        _ if function.kind() != Kind::Function => None,
        "SetupTest" | "SetupSuite" | "TestMain" | "init" => Some(Declaration::SetUp(function.clone())),
        _ => (is_named("Test") || is_named("Fuzz")).then(|| Declaration::Test(Case::of(function))),
    }
}

fn effect(call: &Term) -> Option<Effect> {
    if call.kind() != Kind::Call {
        return None;
    }
    let owner = call.receiver().map_or("", Term::name);
    let is_test = matches!(owner, "t" | "tb" | "T" | "tt" | "st" | "b" | "f" | "test");
    let arguments = call.arguments();
    match (owner, call.name()) {
        (_, "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow") if is_test => Some(Effect::Fails),
        ("assert" | "require", "Fail" | "FailNow" | "Failf")
        | ("log", "Fatal" | "Fatalf")
        | ("", "panic") => Some(Effect::Fails),
        (_, "Skip" | "Skipf" | "SkipNow") if is_test => Some(Effect::Hinders(Hindrance::skip(call))),
        ("os", "Exit") if arguments.first().is_some_and(|code| code.is(Kind::Number, "0")) => {
            Some(Effect::Hinders(Hindrance::new(Hinders::Swallows, "exits with 0 whatever happens", call)))
        }
        ("assert" | "require", "New") => None,
        ("assert" | "require", name)
            if arguments
                .first()
                .is_some_and(|first| matches!(first.name(), "t" | "tb" | "T" | "tt" | "b" | "c")) =>
        {
            testify(name, &arguments[1..])
        }
        ("Require" | "Assert", name) => testify(name, arguments),
        ("New", name) if matches!(call.root(), "assert" | "require") => testify(name, arguments),
        ("suite", name) if SUITE_WORDS.contains(&Matcher::named(name).word.as_str()) => {
            testify(name, arguments)
        }
        ("Expect" | "Ω", verb @ ("To" | "ToNot" | "NotTo" | "Should" | "ShouldNot")) => {
            let (subject, matcher) = (call.receiver()?.arguments().first()?, arguments.first()?);
            claiming(
                Matcher::named(matcher.name())
                    .not_if(verb.contains("Not"))
                    .claims(subject, matcher.arguments()),
            )
        }
        ("monkey" | "gomonkey" | "patches", "Patch" | "ApplyFunc" | "ApplyFuncReturn") => {
            Some(Effect::Mocks(vec![Mock::named(None, arguments.first()?.name(), call)], None))
        }
        _ => unknown_assertion(
            &call.with_parts(call.parts().iter().filter(|part| !part.is(Kind::Name, "t")).cloned().collect()),
        ),
    }
}

fn testify(name: &str, arguments: &[Term]) -> Option<Effect> {
    let formatted = name.strip_suffix('f').filter(|rest| !rest.ends_with('O'));
    let matcher = Matcher::named(formatted.unwrap_or(name));
    claiming(match (matcher.word.as_str(), arguments) {
        ("panicswithvalue" | "panicswitherror", [value, code, ..]) => {
            Matcher::named("panics").claims(code, std::slice::from_ref(value))
        }
        ("elementsmatch", [expected, actual, ..]) if expected.kind() == Kind::List => {
            matcher.claims(actual, std::slice::from_ref(expected))
        }
        ("panics", [code, ..]) => matcher.claims(code, &[]),
        (word, [expected, actual, rest @ ..]) if matcher.compares() && word != "erroris" => {
            let used = if word.starts_with("in") { rest.len().min(1) } else { 0 };
            matcher.claims(actual, &[std::slice::from_ref(expected), &rest[..used]].concat())
        }
        (_, [subject, rest @ ..]) => matcher.claims(subject, &rest[..rest.len().min(1)]),
        _ => Vec::new(),
    })
}
