//! JUnit 4 and 5, TestNG, AssertJ, Hamcrest, Mockito and Spring's test support.

use super::{Case, Declaration, Effect, Language, Name, Table, claiming, java_http};
use crate::locks::model::matchers::{self, Matcher};
use crate::locks::model::{Claim, Hinders, Hindrance, Mock, Relation, getter};
use crate::locks::patterns::stem;
use crate::locks::syntax::{self, Kind, Term};

pub(super) const LANGUAGE: Language = Language {
    name: Name::Java,
    extensions: &["java"],
    grammar: &syntax::java::GRAMMAR,
    collects: |path| {
        stem(path).starts_with("Test")
            || ["Test", "Tests", "TestCase", "IT"].iter().any(|end| stem(path).ends_with(end))
    },
    may_hold_tests: |text| text.contains("@Test") || text.contains("@ParameterizedTest"),
    declaration,
    effect,
};

/// AssertJ's links that only describe the assertion.
const DESCRIPTIONS: [&str; 5] =
    ["as", "describedAs", "withFailMessage", "overridingErrorMessage", "usingRecursiveComparison"];

fn declaration(definition: &Term) -> Option<Declaration> {
    let marks = definition.part(2);
    let has = |names: &[&str]| marks.parts().iter().any(|mark| names.contains(&mark.name()));
    let mut case = Case::of(definition);
    let mut rows = Vec::new();
    marks.parts().iter().for_each(|mark| apply(&mut case, mark, &mut rows));
    if !rows.is_empty() {
        case.tables.push(Table { pattern: None, rows: definition.list(&rows) });
    }
    match definition.kind() {
        Kind::Class => Some(Declaration::Suite(case)),
        Kind::Function
            if has(&["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "RetryingTest"]) =>
        {
            if has(&["private", "static"]) {
                case.hindrances.push(Hindrance::new(
                    Hinders::Skips,
                    "is hidden from JUnit by its modifiers",
                    definition,
                ));
            }
            Some(Declaration::Test(case))
        }
        Kind::Function if has(&["BeforeEach", "Before", "BeforeAll", "BeforeClass", "BeforeMethod"]) => {
            Some(Declaration::SetUp(definition.clone()))
        }
        Kind::Function if has(&["AfterEach", "After", "AfterMethod"]) => {
            Some(Declaration::TearDown(definition.clone()))
        }
        _ => None,
    }
}

fn apply(case: &mut Case, mark: &Term, rows: &mut Vec<Term>) {
    let first = mark
        .arguments()
        .first()
        .map(|first| if first.kind() == Kind::Pair { first.part(1) } else { first.clone() });
    let items =
        |value: &Term| if value.kind() == Kind::List { value.parts().to_vec() } else { vec![value.clone()] };
    match (mark.name(), first) {
        ("Disabled" | "Ignore", _) => case.hindrances.push(Hindrance::skip(mark)),
        (name, _) if name.starts_with("Disabled") || name.starts_with("Enabled") => {
            case.hindrances.push(Hindrance::skip(mark).when(mark.clone()))
        }
        ("RetryingTest", Some(count)) => case
            .hindrances
            .push(Hindrance::new(Hinders::Retries, "is retried when it fails", mark).when(count)),
        ("Test", _) => {
            case.throws =
                mark.field("expected").or(mark.field("expectedExceptions")).map(|error| vec![error.clone()]);
            case.hindrances
                .extend(mark.field("enabled").map(|enabled| Hindrance::skip(mark).when(enabled.under("!"))));
        }
        ("ValueSource", Some(values)) => rows.extend(items(&values)),
        ("NullSource", _) => rows.push(mark.leaf(Kind::Constant, "null")),
        ("EmptySource", _) => rows.push(mark.leaf(Kind::Text, "")),
        ("NullAndEmptySource", _) => {
            rows.extend([mark.leaf(Kind::Constant, "null"), mark.leaf(Kind::Text, "")])
        }
        ("CsvSource", Some(first)) => {
            let lines = items(mark.field("value").or(mark.field("textBlock")).unwrap_or(&first));
            let delimiter = mark.field("delimiter").map_or(",", Term::text);
            rows.extend(
                lines
                    .iter()
                    .flat_map(|line| line.text().lines().map(move |text| csv_row(line, text, delimiter))),
            );
        }
        ("MethodSource", source) => {
            let method = mark.leaf(Kind::Name, source.as_ref().map_or(case.name.text(), Term::text));
            case.tables.push(Table { pattern: None, rows: mark.derive(Kind::Call, "", vec![method]) });
        }
        ("MockBean" | "MockitoBean", Some(types)) => {
            case.mocks.extend(items(&types).iter().map(|kind| Mock::named(None, kind.name(), mark)))
        }
        _ => {}
    }
}

fn csv_row(at: &Term, line: &str, delimiter: &str) -> Term {
    let cell = |cell: &str| match cell.trim() {
        "" => at.leaf(Kind::Constant, "null"),
        word @ ("true" | "false") => at.leaf(Kind::Constant, word),
        word => word
            .parse()
            .map_or_else(|_| at.leaf(Kind::Text, word.trim_matches('\'')), |number| at.numeral(number)),
    };
    at.list(&Vec::from_iter(line.split(delimiter).map(cell)))
}

fn effect(term: &Term) -> Option<Effect> {
    if term.kind() == Kind::Let {
        let is_mock = term
            .part(2)
            .parts()
            .iter()
            .any(|mark| matches!(mark.name(), "Mock" | "MockBean" | "MockitoBean"));
        return is_mock.then(|| Effect::Mocks(vec![Mock::named(None, term.text(), term)], None));
    }
    let links = term.links();
    let start = links.iter().position(|link| link.kind() == Kind::Call && link.name() != "inOrder")?;
    let (call, rest) = (links[start], &links[start + 1..]);
    let expectations = java_http::claims(&links);
    match (call.name(), call.arguments()) {
        _ if !expectations.is_empty() => claiming(expectations),
        ("assert", [condition]) => claiming(vec![Claim::bare(condition, Relation::Truthy)]),
        ("exit", _) if call.root() == "System" => super::exits(call),
        ("fail", _) => Some(Effect::Fails),
        ("abort", _) if start == 0 || call.root() == "Assumptions" => {
            Some(Effect::Hinders(Hindrance::skip(call)))
        }
        ("assumeFalse", [condition, ..]) => {
            Some(Effect::Hinders(Hindrance::skip(call).when(condition.clone())))
        }
        ("assumeTrue" | "assumeThat" | "assumeNotNull" | "assumingThat", [condition, ..]) => {
            Some(Effect::Hinders(Hindrance::skip(call).when(condition.under("!"))))
        }
        ("mock" | "mockStatic" | "mockConstruction", [kind, ..]) => Some(Effect::Mocks(
            vec![Mock::named(None, kind.name(), call)],
            Some(call.derive(Kind::Call, "", vec![kind.clone()])),
        )),
        ("when" | "given", [stubbed]) if term.name() != "thenCallRealMethod" => {
            let stubbed = matchers::result(stubbed);
            Some(Effect::Mocks(vec![Mock::named(stubbed.receiver(), stubbed.name(), term)], None))
        }
        ("doReturn" | "doThrow" | "doAnswer" | "doNothing" | "willReturn", _) => Some(Effect::Mocks(
            vec![Mock::named(term.receiver()?.arguments().first(), term.name(), term)],
            None,
        )),
        ("verify", [mock, mode @ ..]) => claiming(verified(mock, mode.first(), rest.first()?)),
        ("then", [mock]) if rest.first()?.name() == "should" => {
            claiming(verified(mock, rest[0].arguments().first(), rest.get(1)?))
        }
        ("then", [mock]) if let Some(what) = rest.first()?.name().strip_prefix("shouldHave") => {
            claiming(vec![Claim::other(mock, &format!("verify{what}"), &[])])
        }
        ("verifyNoInteractions" | "verifyNoMoreInteractions", mocks) => {
            claiming(mocks.iter().map(|mock| Claim::other(mock, call.name(), &[])).collect())
        }
        ("assertThat", [.., subject, matcher]) => claiming(hamcrest(subject, matcher, false)),
        ("assertThat" | "then", [error]) if is_expected_catch(error, rest) => {
            let code = error.part(1);
            claiming([matchers::throws(&code, &[]), fluent(matchers::thrown(&code), rest)].concat())
        }
        ("assertThat" | "assertThatCode" | "then", [subject]) => claiming(fluent(subject.clone(), rest)),
        ("assertThatThrownBy", [code, ..]) => {
            claiming([matchers::throws(code, &[]), fluent(matchers::thrown(code), rest)].concat())
        }
        ("assertThatExceptionOfType", [kind]) => thrown_by(kind, rest),
        ("assertThatNoException", []) => {
            claiming(Matcher::named("notThrows").claims(rest.first()?.arguments().first()?, &[]))
        }
        (name, [])
            if let Some(kind) = name.strip_prefix("assertThat").filter(|it| it.ends_with("Exception")) =>
        {
            thrown_by(&call.leaf(Kind::Name, kind), rest)
        }
        ("assertThrows" | "assertThrowsExactly", [kind, code, ..]) => {
            claiming(matchers::throws(code, std::slice::from_ref(kind)))
        }
        ("assertAll" | "assertTimeout" | "assertSoftly", _) => None,
        (name, arguments) if name.starts_with("assert") => claiming(junit(&Matcher::named(name), arguments)),
        _ => None,
    }
}

/// `catchThrowable(code)` gives null if nothing is thrown, and these checks then fail.
fn is_expected_catch(error: &Term, links: &[&Term]) -> bool {
    let needs_error =
        |link: &&Term| link.name().ends_with("InstanceOf") || link.name().starts_with("hasMessage");
    matches!(error.name(), "catchThrowable" | "catchException") && links.iter().any(needs_error)
}

/// AssertJ's `.isThrownBy(code)`, and the links after it.
fn thrown_by(kind: &Term, links: &[&Term]) -> Option<Effect> {
    let code = links.first()?.arguments().first()?;
    let about_error = fluent(matchers::thrown(code), &links[1..]);
    claiming([matchers::throws(code, std::slice::from_ref(kind)), about_error].concat())
}

/// JUnit 4 puts the message first and JUnit 5 last; both put the expected value before the actual one.
fn junit(matcher: &Matcher, mut arguments: &[Term]) -> Vec<Claim> {
    let is_message = |term: &Term| {
        matches!(term.kind(), Kind::Text | Kind::Template)
            || matches!(term.text(), "=>" | "+")
            || term.name() == "format"
    };
    let needed = if matcher.compares() { 2 } else { 1 };
    match arguments {
        _ if arguments.len() <= needed => {}
        [rest @ .., last] if is_message(last) => arguments = rest,
        [first, rest @ ..] if is_message(first) => arguments = rest,
        _ => {}
    }
    match arguments {
        [expected, actual, delta] if matcher.word == "equals" => {
            vec![
                Claim::new(actual, Relation::Near(delta.number().unwrap_or(f64::NAN)), expected)
                    .not_if(matcher.negated),
            ]
        }
        [expected, actual, ..] if matcher.compares() => {
            matcher.claims(actual, std::slice::from_ref(expected))
        }
        [subject, rest @ ..] => matcher.claims(subject, rest),
        [] => Vec::new(),
    }
}

fn fluent(mut subject: Term, links: &[&Term]) -> Vec<Claim> {
    let mut claims = Vec::new();
    for link in links.iter().filter(|link| !DESCRIPTIONS.contains(&link.name())) {
        let matcher = Matcher::named(link.name().strip_prefix("with").unwrap_or(link.name()));
        match (link.name(), link.arguments()) {
            (name @ ("first" | "singleElement"), _) => {
                if name == "singleElement" {
                    claims.push(Claim::equal(&subject.under("len"), &link.numeral(1.0)));
                }
                subject = getter(&subject, &[link.numeral(0.0)]);
            }
            ("element", [at, ..]) => subject = getter(&subject, std::slice::from_ref(at)),
            ("isPresent" | "isNotPresent", []) => {
                claims.extend(Matcher::named("empty").not_if(!matcher.negated).claims(&subject, &[]))
            }
            ("hasValue", [value]) => claims.push(Claim::equal(&getter(&subject, &[]), value)),
            ("extracting" | "filteredOn" | "last" | "get" | "cause", arguments) => {
                subject = link.derive(Kind::Call, "", [&[subject.member(link.name())], arguments].concat());
            }
            (name, _) if name.starts_with("ignoring") || name.starts_with("comparingOnly") => {
                subject = matchers::ignoring(&subject, link)
            }
            ("doesNotThrowAnyException", _) => {
                claims.extend(Matcher::named("notThrows").claims(&subject, &[]))
            }
            ("contains" | "doesNotContain", items) => {
                claims.extend(items.chunks(1).flat_map(|item| matcher.claims(&subject, item)))
            }
            (_, arguments) => claims.extend(matcher.claims(&subject, arguments)),
        }
    }
    claims
}

pub(super) fn hamcrest(subject: &Term, matcher: &Term, negated: bool) -> Vec<Claim> {
    let is_matcher = |term: &Term| {
        term.kind() == Kind::Call && term.name().starts_with(char::is_lowercase) && term.root() == term.name()
    };
    match (matcher.name(), matcher.arguments()) {
        ("is" | "not", [inner]) if is_matcher(inner) => {
            hamcrest(subject, inner, negated != (matcher.name() == "not"))
        }
        ("is" | "not", [value]) => {
            vec![Claim::equal(subject, value).not_if(negated != (matcher.name() == "not"))]
        }
        // Hamcrest's `contains` takes all the items, in their order.
        ("contains", items) if !items.iter().any(is_matcher) => {
            vec![Claim::equal(subject, &matcher.list(items)).not_if(negated)]
        }
        ("allOf", all) => all.iter().flat_map(|inner| hamcrest(subject, inner, negated)).collect(),
        (name, arguments) => Matcher::named(name).not_if(negated).claims(subject, arguments),
    }
}

/// `verify(mock, times(2)).save(order)`
fn verified(mock: &Term, mode: Option<&Term>, call: &Term) -> Vec<Claim> {
    let calls = mock.member(call.name()).under("calls");
    let count = mode.and_then(|mode| mode.arguments().first()).cloned().unwrap_or_else(|| call.numeral(1.0));
    let how_often = match mode.map_or("times", Term::name) {
        "never" => return vec![Claim::equal(&calls, &call.numeral(0.0))],
        "atLeast" | "atLeastOnce" => Claim::new(&calls, Relation::AtLeast, &count),
        "atMost" | "atMostOnce" => Claim::new(&calls, Relation::Above, &count).not_if(true),
        "times" => Claim::equal(&calls, &count),
        _ => Claim::equal(&calls, &call.numeral(1.0)),
    };
    let plain = |argument: &Term| match (argument.name(), argument.arguments()) {
        ("eq", [value]) => value.clone(),
        _ => argument.clone(),
    };
    let arguments = Vec::from_iter(call.arguments().iter().map(plain));
    vec![how_often, Claim::new(&calls, Relation::Contains, &call.list(&arguments))]
}
