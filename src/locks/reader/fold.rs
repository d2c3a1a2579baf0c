//! Working out what can be known of a value, and giving equal values one spelling.

use rustc_hash::FxHashSet;

use crate::locks::syntax::{Kind, Term};

/// A value past these limits is replaced by a name for it.
const DEEPEST_VALUE: u32 = 48;
const LARGEST_VALUE: u32 = 20_000;
const LONGEST_TEXT: usize = 1 << 16;

/// Methods that change how a value is held, and not the value.
const CONVERSIONS: [&str; 13] = [
    "clone",
    "cloned",
    "copied",
    "iter",
    "into_iter",
    "as_str",
    "as_ref",
    "as_deref",
    "as_slice",
    "to_owned",
    "to_vec",
    "into",
    "await",
];

pub(super) fn bounded(value: Term) -> Term {
    if value.depth() <= DEEPEST_VALUE && value.size() <= LARGEST_VALUE {
        return value;
    }
    value.leaf(Kind::Name, &format!("value_{:x}", value.fingerprint()))
}

pub(super) fn member(object: &Term, name: &str, at: &Term) -> Term {
    let is_whole = |record: &Term| record.parts().iter().all(|part| part.kind() == Kind::Pair);
    let record = object.operands("&").and_then(<[Term]>::first).unwrap_or(object);
    match name {
        _ if record.kind() == Kind::Record
            && let Some(value) = record.field(name) =>
        {
            value.clone()
        }
        // A row of a table that leaves out an optional field.
        _ if object.is(Kind::Record, "")
            && is_whole(object)
            && !object.parts().is_empty()
            && name != "length" =>
        {
            at.leaf(Kind::Constant, "undefined")
        }
        "length" | "size" => length(object),
        "call_count" | "callCount" => object.under("calls"),
        "value" | "exception" if object.is(Kind::Operator, "thrown") => object.clone(),
        _ => status_code(object.name(), name)
            .map_or_else(|| at.derive(Kind::Member, name, vec![object.clone()]), |code| at.numeral(code)),
    }
}

fn length(value: &Term) -> Term {
    match value.receiver() {
        Some(mock) if value.is(Kind::Member, "calls") && mock.is(Kind::Member, "mock") => {
            mock.part(0).under("calls")
        }
        Some(mock) if value.is(Kind::Member, "call_args_list") => mock.under("calls"),
        _ => value.under("len"),
    }
}

/// `http.StatusNotFound`, `HttpStatus.NOT_FOUND` and their kin are 404.
fn status_code(owner: &str, name: &str) -> Option<f64> {
    if !matches!(owner, "http" | "HttpStatus" | "HTTPStatus" | "StatusCode" | "StatusCodes" | "status") {
        return None;
    }
    let letters = |text: &str| text.replace(|c: char| !c.is_ascii_alphabetic(), "").to_ascii_lowercase();
    let wanted = letters(name.trim_start_matches("Status").trim_start_matches("HTTP_"));
    let reason = |code: &u16| http::StatusCode::from_u16(*code).ok()?.canonical_reason().map(letters);
    (100..520)
        .find(|code| reason(code).as_ref() == Some(&wanted))
        .filter(|_| name.starts_with(char::is_uppercase))
        .map(f64::from)
}

pub(super) fn index(object: &Term, index: &Term) -> Term {
    let position = index.number().filter(|number| *number >= 0.0).map(|number| number as usize);
    match (object.kind(), position.and_then(|position| object.parts().get(position))) {
        (Kind::List, Some(item)) if !object.parts().iter().any(|item| item.is(Kind::Operator, "...")) => {
            item.clone()
        }
        _ if index.kind() == Kind::Text && !matches!(index.text(), "length" | "size") => {
            member(object, index.text(), object)
        }
        _ => object.derive(Kind::Index, "", vec![object.clone(), index.clone()]),
    }
}

/// Items with the spreads of known lists and records written out.
pub(super) fn spread(items: Vec<Term>) -> Vec<Term> {
    let inner = |item: Term| match item.operands("...") {
        Some([known]) if matches!(known.kind(), Kind::List | Kind::Record) => known.parts().to_vec(),
        _ => vec![item],
    };
    items.into_iter().flat_map(inner).collect()
}

/// In `{ ...defaults, done: true }` the later field of a name is the one that counts.
pub(super) fn without_overridden(record: Term) -> Term {
    if record.kind() != Kind::Record {
        return record;
    }
    let mut seen = FxHashSet::default();
    let is_last = |field: &&Term| {
        field.kind() != Kind::Pair || !field.part(0).is_scalar() || seen.insert(field.part(0))
    };
    let mut fields: Vec<Term> = record.parts().iter().rev().filter(is_last).cloned().collect();
    fields.reverse();
    record.with_parts(fields)
}

pub(super) fn template(pieces: Term) -> Term {
    let length: usize = pieces.parts().iter().map(|piece| piece.text().len()).sum();
    if length > LONGEST_TEXT || !pieces.parts().iter().all(Term::is_scalar) {
        return pieces;
    }
    pieces.leaf(Kind::Text, &String::from_iter(pieces.parts().iter().map(Term::text)))
}

/// Arithmetic and concatenation. Comparisons stay as they are: an assertion is made of them.
pub(super) fn operator(term: Term) -> Term {
    let numbers: Vec<f64> = term.parts().iter().map_while(Term::number).collect();
    let number = match (term.text(), numbers.as_slice(), term.parts()) {
        ("-", [a], [_]) => 0.0 - a,
        ("+", [a, b], _) => a + b,
        ("-", [a, b], _) => a - b,
        ("*", [a, b], _) => a * b,
        ("/", [a, b], _) if *b != 0.0 => a / b,
        ("+", _, [a, b]) if a.kind() == Kind::List && b.kind() == Kind::List => {
            return term.list(&[a.parts(), b.parts()].concat());
        }
        ("+", _, [a, b]) if [a, b].iter().any(|side| matches!(side.kind(), Kind::Text | Kind::Template)) => {
            let pieces = |side: &Term| {
                if side.kind() == Kind::Template { side.parts().to_vec() } else { vec![side.clone()] }
            };
            return template(term.derive(Kind::Template, "", [pieces(a), pieces(b)].concat()));
        }
        ("?", _, [condition, yes, no]) if let Some(known) = truth(condition) => {
            return if known { yes } else { no }.clone();
        }
        ("??", _, [value, fallback]) if value.is_literal() => {
            return if value.is_null() { fallback } else { value }.clone();
        }
        // How long a `select` waits, and by which clock, is no part of its claim.
        ("ready", _, [channel])
            if ["After", "NewTimer", "WithTimeout"].iter().any(|it| channel.mentions(it)) =>
        {
            return term.leaf(Kind::Name, "timeout").under("ready");
        }
        ("entries", _, [items]) => return entries(items).unwrap_or(term),
        _ => return term,
    };
    term.numeral(number)
}

fn entries(items: &Term) -> Option<Term> {
    let entries: Vec<Term> = match items.kind() {
        Kind::List => items
            .parts()
            .iter()
            .zip(0u32..)
            .map(|(item, at)| item.list(&[item.numeral(at.into()), item.clone()]))
            .collect(),
        Kind::Record => items.pairs().map(|(key, value)| key.list(&[key.clone(), value.clone()])).collect(),
        _ => return None,
    };
    Some(items.list(&entries))
}

/// The calls of standard libraries that only build or convert a value.
pub(super) fn call(call: Term) -> Term {
    let (receiver, arguments) = (call.receiver(), call.arguments());
    let owner = receiver.map_or("", Term::name);
    let is_error = |value: &Term| value.is(Kind::Operator, "thrown");
    let folded = match (call.name(), receiver, arguments) {
        ("len", None, [value]) | ("len" | "size" | "length", Some(value), []) => Some(length(value)),
        ("callCount", Some(mock), []) => Some(mock.part(0).under("calls")),
        (name, Some(value), []) if CONVERSIONS.contains(&name) => Some(value.clone()),
        ("to_string", Some(text), []) if text.kind() == Kind::Text => Some(text.clone()),
        ("from" | "freeze" | "spy" | "mocked", _, [value])
            if matches!(owner, "String" | "Object" | "" | "Mockito" | "jest" | "vi") =>
        {
            Some(value.clone())
        }
        (
            "int" | "int32" | "int64" | "uint" | "uint8" | "uint16" | "uint32" | "uint64" | "float32"
            | "float64",
            None,
            [number],
        ) if number.is_scalar() => Some(number.clone()),
        ("of" | "asList" | "singletonList" | "emptyList", ..)
            if matches!(owner, "List" | "Arrays" | "Stream" | "Arguments" | "Collections" | "") =>
        {
            Some(call.list(arguments))
        }
        ("arguments", None, _) => Some(call.list(arguments)),
        ("dict", None, fields) if fields.iter().all(|field| field.kind() == Kind::Pair) => {
            Some(call.derive(Kind::Record, "", fields.to_vec()))
        }
        ("entries" | "enumerate", _, [items]) | ("items" | "entries" | "enumerate", Some(items), []) => {
            entries(items)
        }
        ("zip", None, [a, b]) if a.kind() == Kind::List && b.kind() == Kind::List => Some(call.list(
            &Vec::from_iter(a.parts().iter().zip(b.parts()).map(|(a, b)| a.list(&[a.clone(), b.clone()]))),
        )),
        ("str", None, [error]) if is_error(error) => Some(error.member("message")),
        ("getMessage" | "Error", Some(error), []) => Some(error.member("message")),
        ("expect", Some(value), [message])
            if call.span().path().ends_with(".rs") && message.kind() == Kind::Text =>
        {
            Some(call.with_parts(vec![value.member("unwrap")]))
        }
        ("orElseThrow", Some(optional), []) => Some(call.with_parts(vec![optional.member("get")])),
        ("expect_err", Some(value), [_]) => Some(call.with_parts(vec![value.member("unwrap_err")])),
        ("format!", _, [pattern, value]) if pattern.is(Kind::Text, "{}") && !value.is_scalar() => {
            Some(call.with_parts(vec![value.member("to_string")]))
        }
        ("Sprintf" | "format!", _, [pattern, values @ ..]) if pattern.kind() == Kind::Text => {
            formatted(pattern, values)
        }
        _ => None,
    };
    folded.unwrap_or(call)
}

fn formatted(pattern: &Term, values: &[Term]) -> Option<Term> {
    let plain =
        ["%s", "%d", "%v"].iter().fold(pattern.text().to_owned(), |text, verb| text.replace(verb, "{}"));
    let texts: Vec<&str> = plain.split("{}").collect();
    let mut pieces = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        pieces.extend((!text.is_empty()).then(|| pattern.leaf(Kind::Text, text)));
        pieces.extend(values.get(index).cloned());
    }
    (texts.len() == values.len() + 1).then(|| template(pattern.derive(Kind::Template, "", pieces)))
}

/// Whether a condition holds, if that is known.
pub(super) fn truth(condition: &Term) -> Option<bool> {
    match (condition.kind(), condition.text(), condition.parts()) {
        (Kind::Constant, text, _) => Some(text == "true"),
        (Kind::Number, text, _) => Some(text != "0"),
        (Kind::Text, text, _) => Some(!text.is_empty()),
        (Kind::Operator, "!", [operand]) => truth(operand).map(|known| !known),
        (Kind::Operator, operator @ ("&&" | "||"), [a, b]) => {
            let (decisive, sides) = (operator == "||", [truth(a), truth(b)]);
            if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) }
        }
        (Kind::Operator, operator @ ("==" | "===" | "!=" | "!=="), [a, b])
            if a.is_scalar() && b.is_scalar() =>
        {
            Some((a == b || a.is_null() && b.is_null()) == operator.starts_with('='))
        }
        (Kind::Operator, operator @ ("<" | "<=" | ">" | ">="), [a, b]) => {
            let (a, b) = (a.number()?, b.number()?);
            Some(if a == b { operator.ends_with('=') } else { (a < b) == operator.starts_with('<') })
        }
        _ => None,
    }
}

/// A condition without the operands that are known not to matter, and without double negations.
pub(super) fn simplify(condition: &Term) -> Term {
    match (condition.text(), condition.parts()) {
        _ if condition.kind() != Kind::Operator => condition.clone(),
        (operator @ ("&&" | "||"), [a, b]) => match (truth(a), truth(b)) {
            (Some(known), _) if known == (operator == "&&") => simplify(b),
            (_, Some(known)) if known == (operator == "&&") => simplify(a),
            _ => condition.with_parts(vec![simplify(a), simplify(b)]),
        },
        ("!", [operand]) => match simplify(operand) {
            inner if inner.is(Kind::Operator, "!") => inner.part(0),
            inner => inner.under("!"),
        },
        _ => condition.clone(),
    }
}
