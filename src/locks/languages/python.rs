//! pytest and unittest.

use super::{
    Case, Declaration, Effect, Language, Name, Table, claiming, has_line_starting, unknown_assertion,
};
use crate::locks::model::matchers::{self, Matcher};
use crate::locks::model::{Claim, Hinders, Hindrance, Mock, Relation};
use crate::locks::patterns::stem;
use crate::locks::syntax::{self, Kind, Term};

pub(super) const LANGUAGE: Language = Language {
    name: Name::Python,
    extensions: &["py"],
    grammar: &syntax::python::GRAMMAR,
    collects: |path| stem(path).starts_with("test") || stem(path).ends_with("_test"),
    may_hold_tests: |text| {
        has_line_starting(text, &["def test_", "async def test_"]) && text.contains("assert")
    },
    declaration,
    effect,
};

fn declaration(definition: &Term) -> Option<Declaration> {
    let (name, marks) = (definition.text(), definition.part(2));
    let marked = || marks.parts().iter().fold(Case::of(definition), with_mark);
    if definition.kind() == Kind::Class {
        let is_suite = name.starts_with("Test")
            || definition.part(0).parts().iter().any(|base| base.name().contains("Test"));
        let mut suite = is_suite.then(marked)?;
        let members = definition.part(1);
        let constructor = members.parts().iter().find(|member| member.is(Kind::Function, "__init__"));
        suite.hindrances.extend(constructor.filter(|_| definition.part(0).parts().is_empty()).map(|at| {
            Hindrance::new(Hinders::Skips, "is in a class with a constructor, which pytest passes over", at)
        }));
        return Some(Declaration::Suite(suite));
    }
    let fixture = marks.parts().iter().find(|mark| mark.name() == "fixture");
    Some(match name {
        _ if definition.kind() != Kind::Function => return None,
        _ if fixture
            .is_some_and(|mark| mark.field("autouse").is_some_and(|value| value.text() == "true")) =>
        {
            Declaration::SetUp(definition.clone())
        }
        _ if fixture.is_some() => Declaration::Fixture,
        "setUp" | "setUpClass" | "asyncSetUp" | "setUpModule" | "setup_method" | "setup_class"
        | "setup_function" | "setup_module" => Declaration::SetUp(definition.clone()),
        "tearDown" | "teardown_method" | "teardown_function" => Declaration::TearDown(definition.clone()),
        _ if name.starts_with("test") => {
            let (mut test, body) = (marked(), definition.part(1));
            let pause = body.parts().iter().find(|statement| statement.is(Kind::Operator, "yield"));
            test.hindrances.extend(
                pause.map(|at| Hindrance::new(Hinders::Skips, "is a generator, which nothing runs", at)),
            );
            Declaration::Test(test)
        }
        _ => return None,
    })
}

fn with_mark(mut case: Case, mark: &Term) -> Case {
    let arguments = mark.positional();
    let first = arguments.first().or(mark.field("condition"));
    let conditional = |hindrance: Hindrance| first.into_iter().cloned().fold(hindrance, Hindrance::when);
    match (mark.name(), first) {
        _ if mark.kind() == Kind::List => return mark.parts().iter().fold(case, with_mark),
        ("skip" | "nottest", _) => case.hindrances.push(Hindrance::skip(mark)),
        ("skipif" | "skipIf", _) => case.hindrances.push(conditional(Hindrance::skip(mark))),
        ("skipUnless", Some(condition)) => {
            case.hindrances.push(Hindrance::skip(mark).when(condition.under("!")))
        }
        ("xfail" | "expectedFailure", _) => {
            case.hindrances.push(conditional(Hindrance::new(Hinders::Skips, "is expected to fail", mark)))
        }
        ("flaky" | "retry", _) => {
            let count = mark
                .field("reruns")
                .or(mark.field("max_runs"))
                .or(first)
                .cloned()
                .unwrap_or_else(|| mark.numeral(1.0));
            case.hindrances
                .push(Hindrance::new(Hinders::Retries, "is retried when it fails", mark).when(count));
        }
        ("parametrize", _) => case.tables.extend(table(mark, &arguments)),
        ("expand", Some(rows)) => case.tables.push(Table { pattern: None, rows: rows.clone() }),
        _ => case.mocks.extend(patch(mark)),
    }
    case
}

fn table(mark: &Term, arguments: &[Term]) -> Option<Table> {
    let names = arguments.first().or(mark.field("argnames"))?;
    let rows = arguments.get(1).or(mark.field("argvalues"))?;
    let listed: Vec<&str> = match names.kind() {
        Kind::Text => names.text().split(',').map(str::trim).filter(|name| !name.is_empty()).collect(),
        _ => names.parts().iter().map(Term::text).collect(),
    };
    let is_bare = listed.len() == 1 && names.kind() == Kind::Text;
    let row = |row: &Term| match row.name() {
        "param" if row.kind() == Kind::Call => {
            let marks = row
                .field("marks")
                .map(|marks| with_mark(Case::of(row), marks).hindrances)
                .unwrap_or_default();
            let values = row.list(&row.positional());
            match marks.into_iter().find(|mark| mark.effect == Hinders::Skips) {
                Some(skip) => row.derive(
                    Kind::Operator,
                    "skipped",
                    vec![values, skip.condition.unwrap_or_else(|| row.boolean(true))],
                ),
                None => values,
            }
        }
        _ if is_bare && !row.is(Kind::Operator, "...") => row.list(std::slice::from_ref(row)),
        _ => row.clone(),
    };
    let rows = if rows.kind() == Kind::List {
        rows.list(&Vec::from_iter(rows.parts().iter().map(row)))
    } else {
        rows.clone()
    };
    let names: Vec<Term> = listed.iter().map(|name| mark.leaf(Kind::Name, name)).collect();
    Some(Table { pattern: Some(mark.list(&names)), rows })
}

/// `patch("a.b.f")`, `patch.object(b, "f")` and `monkeypatch.setattr` in both forms.
fn patch(call: &Term) -> Option<Mock> {
    let is_patch = matches!(call.name(), "patch" | "setattr")
        || call.name() == "object" && call.receiver()?.name() == "patch";
    match call.positional().as_slice() {
        _ if !is_patch || call.field("wraps").is_some() => None,
        [dotted, ..] if dotted.kind() == Kind::Text => {
            let mut names = dotted.text().rsplit('.');
            let name = names.next()?;
            Some(Mock::named(names.next().map(|owner| dotted.leaf(Kind::Name, owner)).as_ref(), name, call))
        }
        [owner, name, ..] => Some(Mock::named(Some(owner), name.text(), call)),
        _ => None,
    }
}

fn effect(call: &Term) -> Option<Effect> {
    if call.kind() == Kind::Let {
        return match (call.part(0).text(), call.part(1)) {
            ("pytestmark", marks) => Some(Effect::Marks(with_mark(Case::of(call), &marks))),
            ("__test__", value) if value.is(Kind::Constant, "false") => {
                Some(Effect::Hinders(Hindrance::skip(call)))
            }
            _ => None,
        };
    }
    let arguments = call.positional();
    let is_ours = call.kind() == Kind::Call
        && call.receiver().is_none_or(|owner| matches!(owner.name(), "pytest" | "unittest" | "contextlib"));
    match (call.name(), arguments.as_slice()) {
        ("assert", [never]) if never.is(Kind::Constant, "false") || never.is(Kind::Number, "0") => {
            Some(Effect::Fails)
        }
        ("assert", [condition]) => claiming(vec![Claim::bare(condition, Relation::Truthy)]),
        ("assertNumQueries", [count, ..]) => {
            claiming(vec![Claim::equal(&call.leaf(Kind::Name, "queries"), count)])
        }
        ("fail", _) if is_ours => Some(Effect::Fails),
        ("skip" | "skipTest" | "SkipTest", _) if is_ours => Some(Effect::Hinders(Hindrance::skip(call))),
        ("xfail", _) if is_ours => {
            Some(Effect::Hinders(Hindrance::new(Hinders::Skips, "is expected to fail", call)))
        }
        ("exit" | "_exit", _) if matches!(call.root(), "sys" | "os") => super::exits(call),
        ("importorskip", [module, ..]) => {
            Some(Effect::Hinders(Hindrance::skip(call).when(module.under("missing"))))
        }
        ("suppress", _) if is_ours => {
            Some(Effect::Hinders(Hindrance::new(Hinders::Swallows, "has its failure suppressed", call)))
        }
        ("raises" | "assertRaises" | "assertRaisesRegex" | "assertRaisesMessage", _) => {
            claiming(raises(call, &arguments))
        }
        ("match", [pattern]) if let Some([code]) = call.receiver().and_then(|it| it.operands("thrown")) => {
            claiming(matchers::throws(code, std::slice::from_ref(pattern)).split_off(1))
        }
        ("warns" | "assertWarns" | "assertLogs" | "deprecated_call", [details @ .., body]) => {
            claiming(vec![Claim::other(
                &matchers::result(body),
                "warns",
                &[details, &Vec::from_iter(call.field("match").cloned())].concat(),
            )])
        }
        (name, _)
            if name.starts_with("assert_")
                && name.contains(['c', 'w'])
                && (name.contains("call") || name.contains("await")) =>
        {
            claiming(Matcher::named(name).claims(call.receiver()?, call.arguments()))
        }
        (name, [subject, rest @ ..]) if name.starts_with("assert") && !name.contains('_') => {
            claiming(unittest(call, subject, rest))
        }
        _ => patch(call).map(|mock| Effect::Mocks(vec![mock], None)).or_else(|| unknown_assertion(call)),
    }
}

/// The block of a `with` arrives as the last argument; the older form passes a function and its arguments.
fn raises(call: &Term, arguments: &[Term]) -> Vec<Claim> {
    let fixed = if matches!(call.name(), "raises" | "assertRaises") { 1 } else { 2 };
    let Some((details, [function, rest @ ..])) = arguments.split_at_checked(fixed) else { return Vec::new() };
    let subject = match function.operands("=>") {
        Some(_) => function.clone(),
        None => call.derive(Kind::Call, "", [std::slice::from_ref(function), rest].concat()),
    };
    matchers::throws(&subject, &[details, &Vec::from_iter(call.field("match").cloned())].concat())
}

fn unittest(call: &Term, subject: &Term, rest: &[Term]) -> Vec<Claim> {
    let matcher = Matcher::named(call.name());
    match (matcher.word.as_str(), rest) {
        ("true" | "false", _) => vec![Claim::bare(subject, Relation::Truthy).not_if(matcher.word == "false")],
        ("almostequal", [expected, places @ ..]) => {
            let places = call.field("places").or(places.first()).map_or(Some(7.0), Term::number);
            let distance =
                call.field("delta").map_or(places.map(|places| 10f64.powf(-places) / 2.0), Term::number);
            vec![
                Claim::new(subject, Relation::Near(distance.unwrap_or(f64::NAN)), expected)
                    .not_if(matcher.negated),
            ]
        }
        _ => matcher.claims(subject, rest),
    }
}
