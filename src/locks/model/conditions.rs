//! From a boolean expression to the claims in it, so that `assert(a == b)` and `assertEqual(a, b)` are one.

use super::matchers::ignoring;
use super::{Claim, Relation, Rigour};
use crate::locks::syntax::{Kind, Term};

/// The claim in its plainest form, split where it says several things.
/// In a `typed` language a truthy value can only be `true`.
pub(in crate::locks) fn claims_of(claim: Claim, typed: bool) -> Vec<Claim> {
    let simpler = match claim.relation {
        Relation::Truthy => condition(&claim.subject, claim.negated),
        Relation::Equals(rigour) => equality(&claim, rigour, typed),
        Relation::Contains
            if claim.subject.kind() == Kind::List
                && !claim.subject.parts().is_empty()
                && fixedness(&claim.expected) == 0 =>
        {
            Some(vec![
                Claim::other(&claim.expected, "oneof", std::slice::from_ref(&claim.subject))
                    .not_if(claim.negated),
            ])
        }
        Relation::Above | Relation::AtLeast => bound(&claim).map(|claim| vec![claim]),
        _ => None,
    };
    match simpler {
        Some(claims) => claims.into_iter().flat_map(|claim| claims_of(claim, typed)).collect(),
        None => vec![claim],
    }
}

fn condition(subject: &Term, negated: bool) -> Option<Vec<Claim>> {
    let truthy = |term: &Term| Claim::bare(term, Relation::Truthy).not_if(negated);
    let (strict, deep) = (Relation::Equals(Rigour::Strict), Relation::Equals(Rigour::Deep));
    let claim = match (subject.kind(), subject.text(), subject.parts()) {
        (Kind::Operator, "!", [operand]) => Claim::bare(operand, Relation::Truthy).not_if(true),
        (Kind::Operator, "&&", [a, b]) if !negated => return Some(vec![truthy(a), truthy(b)]),
        (Kind::Operator, "||", [a, b]) if negated => return Some(vec![truthy(a), truthy(b)]),
        (Kind::Operator, quantifier @ ("all" | "any"), each) => {
            return (negated == (quantifier == "any")).then(|| each.iter().map(truthy).collect());
        }
        (Kind::Operator, "len", [_]) => Claim::new(subject, Relation::Above, &subject.numeral(0.0)),
        (Kind::Operator, operator, [a, b]) => match operator {
            "==" | "!=" => Claim::new(a, deep, b).not_if(operator == "!="),
            "===" | "!==" => Claim::new(a, strict, b).not_if(operator == "!=="),
            ">" | "<=" => Claim::new(a, Relation::Above, b).not_if(operator == "<="),
            ">=" | "<" => Claim::new(a, Relation::AtLeast, b).not_if(operator == "<"),
            "in" if b.is_literal() && !a.is_literal() => Claim::other(a, "oneof", std::slice::from_ref(b)),
            "in" => Claim::new(b, Relation::Contains, a),
            "instanceof" => Claim::new(a, Relation::IsA, b),
            "matches" => pattern(a, b),
            _ => return None,
        },
        (Kind::Member, "called", [mock]) => {
            Claim::equal(&mock.under("calls"), &mock.numeral(0.0)).not_if(true)
        }
        (Kind::Call, ..) => predicate(subject)?,
        _ => return None,
    };
    Some(vec![claim.not_if(negated)])
}

fn pattern(value: &Term, pattern: &Term) -> Claim {
    match (pattern.name(), pattern.arguments()) {
        // The grammar gives the `_` of `let Err(_)` no node.
        ("Some" | "Ok" | "Err", []) if pattern.kind() == Kind::Call => {
            self::pattern(value, &pattern.with_parts(vec![pattern.part(0), pattern.leaf(Kind::Name, "_")]))
        }
        ("Some", [inner]) if is_open(inner) => Claim::is_null(value).not_if(true),
        (variant @ ("Ok" | "Err"), [inner]) if is_open(inner) => {
            Claim::bare(&value.under("ok"), Relation::Truthy).not_if(variant == "Err")
        }
        (variant @ ("Some" | "Ok" | "Err"), [inner]) => self::pattern(&unwrapped(value, variant), inner),
        _ if pattern
            .walk()
            .any(|term| is_open(term) || matches!(term.kind(), Kind::Other | Kind::Operator)) =>
        {
            Claim::new(value, Relation::Like, &unnamed(pattern))
        }
        _ => Claim::equal(value, pattern),
    }
}

fn is_open(term: &Term) -> bool {
    term.kind() == Kind::Name && !term.text().starts_with(char::is_uppercase)
}

/// A pattern with `_` for each name that it binds.
fn unnamed(pattern: &Term) -> Term {
    match pattern.kind() {
        _ if is_open(pattern) => pattern.leaf(Kind::Name, "_"),
        Kind::Member => pattern.clone(),
        _ => pattern.with_parts(pattern.parts().iter().map(unnamed).collect()),
    }
}

fn unwrapped(value: &Term, variant: &str) -> Term {
    value.derive(Kind::Call, "", vec![value.member(if variant == "Err" { "unwrap_err" } else { "unwrap" })])
}

/// Java's `container.get(…)`.
pub(in crate::locks) fn getter(container: &Term, arguments: &[Term]) -> Term {
    container.derive(Kind::Call, "", [&[container.member("get")], arguments].concat())
}

fn predicate(call: &Term) -> Option<Claim> {
    let is_package = |receiver: &&Term| {
        let packages = [
            "strings", "bytes", "slices", "maps", "reflect", "cmp", "errors", "regexp", "re", "math",
            "Objects", "Arrays", "Object",
        ];
        receiver.kind() == Kind::Name && packages.contains(&receiver.text())
    };
    let receiver = call.receiver();
    let operands: Vec<Term> = receiver
        .filter(|receiver| !is_package(receiver))
        .into_iter()
        .cloned()
        .chain(call.positional())
        .collect();
    Some(match (call.name(), operands.as_slice()) {
        ("bool" | "Boolean", [value]) => Claim::bare(value, Relation::Truthy),
        ("equals" | "Equal" | "DeepEqual" | "deepEquals" | "eq" | "Is" | "is", [a, b]) => Claim::equal(a, b),
        ("Equal", [a, b, options @ ..]) if call.root() == "cmp" => {
            let (want, got) = if fixedness(b) > fixedness(a) { (b, a) } else { (a, b) };
            Claim::equal(&with_options(got, options), want)
        }
        ("includes" | "contains", [choices, value])
            if choices.kind() == Kind::List && !value.is_literal() =>
        {
            Claim::other(value, "oneof", std::slice::from_ref(choices))
        }
        ("includes" | "contains" | "Contains" | "has" | "containsKey" | "contains_key", [a, b]) => {
            Claim::new(a, Relation::Contains, b)
        }
        ("startsWith" | "startswith" | "starts_with" | "HasPrefix", [a, b]) => {
            Claim::other(a, "startswith", std::slice::from_ref(b))
        }
        ("endsWith" | "endswith" | "ends_with" | "HasSuffix", [a, b]) => {
            Claim::other(a, "endswith", std::slice::from_ref(b))
        }
        ("isinstance", [a, b]) => Claim::new(a, Relation::IsA, b),
        // An empty `Optional` is not null.
        (name @ ("isEmpty" | "is_empty" | "isPresent"), [a]) => {
            Claim::equal(&a.under("len"), &a.numeral(0.0)).not_if(name == "isPresent")
        }
        (name @ ("is_none" | "is_some"), [a]) => Claim::is_null(a).not_if(name != "is_none"),
        (name @ ("is_ok" | "is_err"), [a]) => {
            Claim::bare(&a.under("ok"), Relation::Truthy).not_if(name == "is_err")
        }
        ("test", [regex, text]) if regex.kind() == Kind::Regex => Claim::new(text, Relation::Matches, regex),
        ("search" | "match", [regex, text]) if receiver.is_some_and(|re| re.text() == "re") => {
            Claim::new(text, Relation::Matches, regex)
        }
        ("match" | "matches", [text, regex]) => Claim::new(text, Relation::Matches, regex),
        ("isclose", [a, b]) => {
            Claim::new(a, Relation::Near(tolerance(call, b, ["abs_tol", "rel_tol"], 1e-9)), b)
        }
        _ => return None,
    })
}

/// A subject as go-cmp's options let it be seen. Unexported fields make `cmp` panic unless they are ignored.
fn with_options(subject: &Term, options: &[Term]) -> Term {
    let is_lenient = |option: &&Term| {
        option.kind() == Kind::Call
            && ["Ignore", "Equate", "Sort"].iter().any(|start| option.name().starts_with(start))
            && !matches!(option.name(), "IgnoreUnexported" | "EquateErrors" | "EquateComparable")
    };
    options
        .iter()
        .flat_map(Term::walk)
        .filter(is_lenient)
        .fold(subject.clone(), |subject, option| ignoring(&subject, option))
}

/// The larger of an absolute and a relative tolerance, as pytest and `math.isclose` take them.
fn tolerance(call: &Term, expected: &Term, [absolute, relative]: [&str; 2], default: f64) -> f64 {
    let positional = call.positional();
    let relative = call.field(relative).or(positional.get(1).filter(|_| call.name() == "approx"));
    let scale = expected.number().map_or(1.0, f64::abs);
    let value = |term: &Term| term.number().unwrap_or(f64::NAN);
    match (call.field(absolute).map(value), relative.map(value)) {
        (Some(absolute), Some(relative)) => absolute.max(relative * scale),
        (Some(absolute), None) => absolute,
        (None, relative) => relative.unwrap_or(default) * scale,
    }
}

fn equality(claim: &Claim, rigour: Rigour, typed: bool) -> Option<Vec<Claim>> {
    let Claim { subject, expected, negated, .. } = claim;
    let again = |subject: &Term, expected: &Term| Claim::new(subject, claim.relation, expected);
    let is_boolean = expected.is(Kind::Constant, "true") || expected.is(Kind::Constant, "false");
    let first = expected.arguments().first();
    let simpler = match (expected.name(), first) {
        _ if let Some(pairs) = gathered(subject, expected).filter(|_| !negated) => {
            return Some(pairs.into_iter().map(|(ours, theirs)| Claim::equal(ours, theirs)).collect());
        }
        _ if fixedness(subject) > fixedness(expected) => again(expected, subject),
        _ if is_boolean
            && (typed
                || subject.text() != "len"
                    && condition(subject, false).or(condition(subject, true)).is_some()) =>
        {
            Claim::bare(subject, Relation::Truthy).not_if(expected.text() == "false")
        }
        _ if subject.name() == "Diff" && expected.is(Kind::Text, "") && subject.arguments().len() > 1 => {
            let (want, got) = (subject.part(1), subject.part(2));
            let (want, got) = if fixedness(&got) > fixedness(&want) { (got, want) } else { (want, got) };
            again(&with_options(&got, &subject.arguments()[2..]), &want)
        }
        ("approx", Some(value)) => {
            Claim::new(subject, Relation::Near(tolerance(expected, value, ["abs", "rel"], 1e-6)), value)
        }
        ("objectContaining" | "arrayContaining", Some(part)) => Claim::new(subject, Relation::Like, part),
        ("stringContaining", Some(part)) => Claim::new(subject, Relation::Contains, part),
        ("stringMatching", Some(pattern)) => Claim::new(subject, Relation::Matches, pattern),
        ("any", Some(kind)) if expected.root() == "expect" => Claim::new(subject, Relation::IsA, kind),
        ("anything", None) => Claim::is_null(subject).not_if(true),
        (variant @ ("Some" | "Ok" | "Err"), Some(inner)) => again(&unwrapped(subject, variant), inner),
        ("of", Some(inner)) if expected.root() == "Optional" && !negated => {
            Claim::equal(&getter(subject, &[]), inner)
        }
        ("empty", None) if expected.root() == "Optional" => {
            Claim::equal(&subject.under("len"), &expected.numeral(0.0))
        }
        _ if subject.is(Kind::Operator, "typeof")
            || subject.is(Kind::Call, "") && subject.name() == "type" && subject.arguments().len() == 1 =>
        {
            Claim::new(subject.parts().last()?, Relation::IsA, expected)
        }
        _ if expected.is(Kind::List, "") && expected.parts().is_empty() => {
            Claim::equal(&subject.under("len"), &expected.numeral(0.0))
        }
        // For a scalar, identity is equality. A list of them has no class or `undefined` to be strict about.
        _ if rigour == Rigour::Strict && (expected.is_scalar() || is_plain_list(expected)) => {
            Claim::equal(subject, expected)
        }
        _ => return None,
    };
    Some(vec![simpler.not_if(*negated)])
}

fn is_plain_list(term: &Term) -> bool {
    term.kind() == Kind::List && term.parts().iter().all(|item| item.is_scalar() && !item.is_null())
}

/// The parts of `(a, b) == (1, 2)` or `{ a, b } == { a: 1, b: 2 }`, each with what is expected of it.
fn gathered<'a>(subject: &'a Term, expected: &'a Term) -> Option<Vec<(&'a Term, &'a Term)>> {
    let (ours, theirs) = (subject.parts(), expected.parts());
    let is_alike = subject.is(expected.kind(), expected.text()) && ours.len() == theirs.len();
    if !is_alike || subject.is_literal() || ours.iter().any(|part| part.is(Kind::Operator, "...")) {
        return None;
    }
    match subject.kind() {
        Kind::List => Some(ours.iter().zip(theirs).collect()),
        Kind::Record => {
            let field = |pair: &'a Term| Some((pair.parts().get(1)?, expected.field(pair.part(0).text())?));
            ours.iter().map(field).collect()
        }
        _ => None,
    }
}

fn bound(claim: &Claim) -> Option<Claim> {
    let Claim { subject, expected, negated, relation } = claim;
    if fixedness(subject) > fixedness(expected) {
        let mirrored = if *relation == Relation::Above { Relation::AtLeast } else { Relation::Above };
        return Some(Claim::new(expected, mirrored, subject).not_if(!negated));
    }
    let distance = subject
        .arguments()
        .first()
        .or(subject.receiver())
        .filter(|_| subject.name().eq_ignore_ascii_case("abs"))?;
    let [a, b] = distance.operands("-")? else { return None };
    let (actual, wanted) = if fixedness(a) > fixedness(b) { (b, a) } else { (a, b) };
    Some(Claim::new(actual, Relation::Near(expected.number().unwrap_or(f64::NAN)), wanted).not_if(!negated))
}

/// How much a term looks like the expected side of a comparison.
fn fixedness(term: &Term) -> u8 {
    let is_constant = |term: &Term| match term.kind() {
        Kind::Name => term.text().starts_with(char::is_uppercase),
        Kind::Member => term.part(0).kind() == Kind::Name && term.text().starts_with(char::is_uppercase),
        _ => false,
    };
    match term.kind() {
        _ if term.is_literal() => 3,
        Kind::List | Kind::Record | Kind::Template => 2,
        Kind::Call if matches!(term.name(), "approx" | "Some" | "Ok" | "Err") => 2,
        _ => u8::from(is_constant(term)),
    }
}
