//! Rust's built-in tests, with rstest, test-case, proptest, approx and assert_cmd.

use super::{Case, Declaration, Effect, Language, Name, Table, claiming, unknown_assertion};
use crate::locks::model::matchers::Matcher;
use crate::locks::model::{Claim, Hindrance, Relation};
use crate::locks::syntax::{self, Kind, Term};

pub(super) const LANGUAGE: Language = Language {
    name: Name::Rust,
    extensions: &["rs"],
    grammar: &syntax::rust::GRAMMAR,
    collects: |_| true,
    may_hold_tests: syntax::rust::may_hold_tests,
    declaration,
    effect,
};

fn declaration(item: &Term) -> Option<Declaration> {
    let marks = item.part(2);
    let mut case = Case::of(item);
    let mut rows = Vec::new();
    for mark in marks.parts() {
        match (mark.name(), mark.arguments()) {
            ("ignore", _) => case.hindrances.push(Hindrance::skip(mark)),
            ("cfg", [condition]) => case.hindrances.extend(left_out_unless(condition, mark)),
            ("cfg_attr", [condition, rest @ ..])
                if rest.iter().any(|attribute| attribute.mentions("ignore")) =>
            {
                case.hindrances.push(Hindrance::skip(mark).when(opaque(condition)));
            }
            ("should_panic", details) => {
                case.throws =
                    Some(details.iter().filter_map(|detail| detail.parts().last().cloned()).collect())
            }
            (_, values) if mark.root() == "case" || mark.name() == "test_case" => {
                rows.push(mark.list(values))
            }
            _ => {}
        }
    }
    if !rows.is_empty() {
        case.tables.push(Table { pattern: None, rows: item.list(&rows) });
    }
    match item.kind() {
        Kind::Class if !item.text().is_empty() => Some(Declaration::Suite(case)),
        Kind::Function
            if marks
                .parts()
                .iter()
                .any(|mark| mark.name().ends_with("test") || mark.name() == "test_case") =>
        {
            Some(Declaration::Test(case))
        }
        _ => None,
    }
}

/// What `#[cfg(condition)]` asks for besides `test`.
fn left_out_unless(condition: &Term, mark: &Term) -> Vec<Hindrance> {
    match (condition.name(), condition.arguments()) {
        ("test", _) => Vec::new(),
        ("all", conditions) => {
            conditions.iter().flat_map(|condition| left_out_unless(condition, mark)).collect()
        }
        _ => vec![Hindrance::skip(mark).when(opaque(condition).under("!"))],
    }
}

/// `feature = "x"` parses as an assignment, and must not be read as one.
fn opaque(condition: &Term) -> Term {
    condition.leaf(Kind::Other, &condition.span().text().split_whitespace().collect::<String>())
}

fn effect(call: &Term) -> Option<Effect> {
    if let Some([attribute]) = call.operands("#!") {
        let condition = attribute.arguments().first().filter(|_| attribute.name() == "cfg")?;
        return left_out_unless(condition, call).pop().map(Effect::Hinders);
    }
    let name = call.name().trim_start_matches("debug_").trim_start_matches("prop_");
    match (name, call.arguments()) {
        ("panic!" | "unreachable!" | "bail!", _) => Some(Effect::Fails),
        ("assert!", [never, ..]) if never.is(Kind::Constant, "false") => Some(Effect::Fails),
        ("assert!" | "ensure!", [condition, ..]) => claiming(vec![Claim::bare(condition, Relation::Truthy)]),
        ("assert_eq!" | "assert_ne!", [left, right, ..]) => {
            claiming(vec![Claim::equal(left, right).not_if(name == "assert_ne!")])
        }
        ("assert_matches!", [value, pattern, ..]) => {
            claiming(vec![Claim::bare(&value.joined("matches", pattern), Relation::Truthy)])
        }
        _ if let Some(claim) = nearness(call) => claiming(vec![claim]),
        _ => claiming(command_claims(call)).or_else(|| unknown_assertion(call)),
    }
}

/// The macros of the approx and assert_approx_eq crates, where their tolerances are known.
fn nearness(call: &Term) -> Option<Claim> {
    let default = match call.name() {
        "assert_abs_diff_eq!" | "assert_relative_eq!" => f64::EPSILON,
        "assert_approx_eq!" => 1e-6,
        _ => return None,
    };
    let [a, b, tolerances @ ..] = call.arguments() else { return None };
    // float-cmp's macro of the same name starts with a type.
    if matches!(a.name(), "f32" | "f64") {
        return None;
    }
    let (actual, expected) = if a.is_literal() { (b, a) } else { (a, b) };
    // `epsilon = 0.1` has been read as an assignment, so its name is left only in the source.
    let words = call.span().text().split(|c: char| !c.is_alphanumeric() && c != '_');
    let mut names = words.filter(|word| matches!(*word, "epsilon" | "max_relative"));
    let mut widest = None;
    for tolerance in tolerances {
        let scale = expected.number().filter(|_| names.next() == Some("max_relative")).map_or(1.0, f64::abs);
        widest = Some((tolerance.number()? * scale).max(widest.unwrap_or(0.0)));
    }
    Some(Claim::new(actual, Relation::Near(widest.unwrap_or(default)), expected))
}

/// assert_cmd's `command.assert().success().stdout("done")`.
fn command_claims(chain: &Term) -> Vec<Claim> {
    let links = chain.links();
    let mut links = links.into_iter().skip_while(|link| link.name() != "assert" || link.kind() != Kind::Call);
    let Some(run) = links.next() else { return Vec::new() };
    let claims = |link: &Term| match (link.name(), link.arguments()) {
        (outcome @ ("success" | "failure"), []) => {
            vec![Claim::equal(&run.member("code"), &link.numeral(0.0)).not_if(outcome == "failure")]
        }
        (part @ ("code" | "stdout" | "stderr"), [expected]) => satisfying(&run.member(part), expected),
        _ => Vec::new(),
    };
    links.filter(|link| link.kind() == Kind::Call).flat_map(claims).collect()
}

/// A value to equal, or a predicate such as `contains("a").and(contains("b").not())`.
fn satisfying(subject: &Term, expected: &Term) -> Vec<Claim> {
    let inner = || expected.receiver().map(|inner| satisfying(subject, inner)).unwrap_or_default();
    match (expected.name(), expected.arguments()) {
        ("and", [other]) => [inner(), satisfying(subject, other)].concat(),
        ("not", []) => inner().into_iter().map(|claim| claim.not_if(true)).collect(),
        ("diff", [value]) => vec![Claim::equal(subject, value)],
        (
            name @ ("contains" | "starts_with" | "ends_with" | "is_empty" | "is_match" | "eq" | "ne"),
            values,
        ) => Matcher::named(if name == "ne" { "not_eq" } else { name }).claims(subject, values),
        _ => vec![Claim::equal(subject, expected)],
    }
}
