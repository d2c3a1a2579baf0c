//! Rust's macros as terms. The grammar leaves their arguments as tokens, so they are parsed again.

use tree_sitter::Node;

use super::{Kind, Lowering, Term};

const DEEPEST_JSON: usize = 32;

pub(super) fn invocation(cx: &Lowering, node: Node) -> Term {
    let name = cx.field(node, "macro");
    let tokens = cx.nodes(node).pop();
    match name.name() {
        "vec" => cx.list(node, arguments(cx, tokens)),
        "matches" => cx.make(node, Kind::Operator, "matches", arguments(cx, tokens)),
        "format" => cx.call(node, name.leaf(Kind::Name, "format!"), uninlined(arguments(cx, tokens))),
        "json" if let Some(value) = tokens.and_then(|tokens| json(cx, &inside(tokens), 0)) => value,
        "proptest" if let Some(suite) = tokens.and_then(|tokens| properties(cx, tokens)) => suite,
        other => cx.call(node, name.leaf(Kind::Name, &format!("{other}!")), arguments(cx, tokens)),
    }
}

/// The expressions between a token tree's commas.
pub(super) fn arguments(cx: &Lowering, tokens: Option<Node>) -> Vec<Term> {
    let Some(tokens) = tokens else { return Vec::new() };
    let inside = inside(tokens);
    let (Some(first), Some(last)) = (inside.first(), inside.last()) else { return Vec::new() };
    let expression = |prefix, first: &Node, last: &Node, suffix| {
        Some(cx.reparse(prefix, first.start_byte()..last.end_byte(), suffix)?.part(1))
    };
    if let Some(call) = expression("const A:A=f(", first, last, ");") {
        return call.arguments().to_vec();
    }
    let argument = |tokens: &[Node]| {
        let (first, last) = (tokens.first()?, tokens.last()?);
        let pattern = || Some(cx.reparse("let ", first.start_byte()..last.end_byte(), "=a;")?.part(0));
        let parsed = expression("const A:A=", first, last, ";").or_else(pattern);
        Some(parsed.unwrap_or_else(|| cx.make(*first, Kind::Other, "tokens", cx.terms(tokens))))
    };
    inside.split(|token| token.kind() == ",").filter_map(argument).collect()
}

/// `"{a} {}", b` as `"{} {}", a, b`.
fn uninlined(arguments: Vec<Term>) -> Vec<Term> {
    let Some((pattern, values)) = arguments.split_first() else { return arguments };
    let has_names = values.iter().any(|value| value.kind() == Kind::Assign);
    if pattern.kind() != Kind::Text || pattern.text().contains("{{") || has_names {
        return arguments;
    }
    let (mut pieces, mut given, mut values) = (Vec::new(), values.iter().cloned(), Vec::new());
    for (index, piece) in pattern.text().split('{').enumerate() {
        let name =
            piece.split([':', '}']).next().filter(|name| name.starts_with(char::is_alphabetic) && index > 0);
        values.extend(match name {
            Some(name) => Some(pattern.leaf(Kind::Name, name)),
            None if index > 0 => given.next(),
            None => None,
        });
        pieces.push(&piece[name.map_or(0, str::len)..]);
    }
    [pattern.leaf(Kind::Text, &pieces.join("{"))].into_iter().chain(values).chain(given).collect()
}

/// The functions of `proptest! { … }`, as a module. Their parameters are not Rust, and stay unknown.
fn properties(cx: &Lowering, tokens: Node) -> Option<Term> {
    let all = inside(tokens);
    let (mut functions, mut marks) = (Vec::new(), Vec::new());
    for (index, token) in all.iter().enumerate() {
        match (cx.text(*token), &all[index + 1..]) {
            ("#", [mark, ..]) => marks.extend(cx.reparse("#", mark.byte_range(), " fn f() {}")),
            ("fn", [name, _, body, ..]) => {
                let body = cx.reparse("fn f() ", body.byte_range(), "")?.part(1);
                let parts =
                    vec![cx.list(*name, Vec::new()), body, cx.list(*name, std::mem::take(&mut marks))];
                functions.push(cx.make(*name, Kind::Function, cx.text(*name), parts));
            }
            _ => {}
        }
    }
    let (none, is_suite) = (cx.list(tokens, Vec::new()), !functions.is_empty());
    let body = cx.make(tokens, Kind::Block, "", functions);
    is_suite.then(|| cx.make(tokens, Kind::Class, "proptest", vec![none.clone(), body, none]))
}

/// The value of `json!(…)`, as records and lists.
fn json(cx: &Lowering, tokens: &[Node], depth: usize) -> Option<Term> {
    let (first, last) = tokens.first().zip(tokens.last()).filter(|_| depth < DEEPEST_JSON)?;
    let items = |read: &dyn Fn(&[Node]) -> Option<Term>| {
        let all = inside(*first);
        all.split(|token| token.kind() == ",")
            .filter(|item| !item.is_empty())
            .map(read)
            .collect::<Option<Vec<_>>>()
    };
    let field = |field: &[Node]| match field {
        [key, colon, value @ ..] if cx.text(*colon) == ":" => {
            Some(cx.term(*key).paired(json(cx, value, depth + 1)?))
        }
        _ => None,
    };
    match (cx.text(*first), tokens.len()) {
        ("null", 1) => Some(cx.constant(*first, "null")),
        (text, 1) if text.starts_with('{') => Some(cx.make(*first, Kind::Record, "", items(&field)?)),
        (text, 1) if text.starts_with('[') => {
            Some(cx.list(*first, items(&|item| json(cx, item, depth + 1))?))
        }
        (_, 1) if first.kind().ends_with("_literal") => Some(cx.term(*first)),
        _ => Some(cx.reparse("const A:A=", first.start_byte()..last.end_byte(), ";")?.part(1)),
    }
}

/// The tokens between a pair of brackets.
fn inside(tokens: Node) -> Vec<Node> {
    let all: Vec<Node> = tokens.children(&mut tokens.walk()).filter(|token| !token.is_extra()).collect();
    all.get(1..all.len().saturating_sub(1)).unwrap_or_default().to_vec()
}
