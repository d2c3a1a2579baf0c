//! Go's `testing` package, testify, gomock and Gomega. An `if` whose body fails the test is read as an assertion by `reader`.

use super::{Case, Declaration, Effect, Language, Name, claiming, unknown_assertion};
use crate::locks::model::matchers::Matcher;
use crate::locks::model::{Claim, Hinders, Hindrance, Mock, Relation};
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
        (_, "AssertExpectations") => claiming(vec![Claim::other(call.receiver()?, "expectations", &[])]),
        _ if let Some(claims) = expected_call(call) => claiming(claims),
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
        ("withinduration", [expected, actual, delta, ..]) => {
            vec![Claim::new(actual, Relation::Near(seconds(delta)), expected)]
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

/// NaN for a duration that is not written out.
fn seconds(duration: &Term) -> f64 {
    match (duration.name(), duration.operands("*")) {
        (_, Some([a, b])) => seconds(a) * seconds(b),
        ("Microsecond", _) => 1e-6,
        ("Millisecond", _) => 1e-3,
        ("Second", _) => 1.0,
        ("Minute", _) => 60.0,
        ("Hour", _) => 3600.0,
        _ => duration.number().unwrap_or(f64::NAN),
    }
}

/// gomock's `mock.EXPECT().Save(order).Return(nil).Times(2)`.
fn expected_call(chain: &Term) -> Option<Vec<Claim>> {
    let links = chain.links();
    let start = links.iter().position(|link| link.name() == "EXPECT")?;
    let (call, rest) = links[start + 1..].split_first()?;
    let calls = links[start].receiver()?.member(call.name()).under("calls");
    let plain = |argument: &Term| if argument.name() == "Eq" { argument.part(1) } else { argument.clone() };
    let arguments = call.list(&Vec::from_iter(call.arguments().iter().map(plain)));
    let how_often =
        rest.iter().filter(|link| link.name().ends_with("Times")).filter_map(|link| match link.name() {
            "Times" => Some(Claim::equal(&calls, &link.part(1))),
            "MinTimes" => Some(Claim::new(&calls, Relation::AtLeast, &link.part(1))),
            "MaxTimes" => Some(Claim::new(&calls, Relation::Above, &link.part(1)).not_if(true)),
            _ => None,
        });
    let is_once = rest.iter().all(|link| !link.name().ends_with("Times"));
    let once = is_once.then(|| Claim::equal(&calls, &call.numeral(1.0)));
    Some(how_often.chain(once).chain([Claim::new(&calls, Relation::Contains, &arguments)]).collect())
}
