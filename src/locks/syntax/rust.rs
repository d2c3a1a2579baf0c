//! Rust as terms.

use tree_sitter::Node;

use super::rust_macros::{arguments, invocation};
use super::{Grammar, Kind, Lowering, Term};

pub(crate) const GRAMMAR: Grammar = Grammar { language: |_| tree_sitter_rust::LANGUAGE.into(), lower };

fn lower(cx: &Lowering, node: Node) -> Term {
    match node.kind() {
        "identifier" if cx.text(node) == "None" => cx.constant(node, "null"),
        "identifier" | "self" | "super" | "crate" => cx.word(node, Kind::Name),
        "type_identifier" | "scoped_type_identifier" | "generic_type" | "primitive_type" => {
            cx.type_name(node)
        }
        "field_identifier" => cx.word(node, Kind::Text),
        "boolean_literal" => cx.word(node, Kind::Constant),
        "integer_literal" | "float_literal" => cx.number(node),
        "negative_literal" => cx.wrap(node, Kind::Operator, "-"),
        "string_literal" | "char_literal" => {
            let text = cx.text(node).trim_start_matches(['b', 'c']);
            cx.string(node, text.get(1..text.len().saturating_sub(1)).unwrap_or_default())
        }
        "raw_string_literal" => {
            cx.make(node, Kind::Text, node.named_child(0).map_or("", |text| cx.text(text)), Vec::new())
        }
        "scoped_identifier" => match cx.field(node, "path") {
            path if matches!(path.name(), "" | "super" | "crate" | "self") => cx.field(node, "name"),
            path => cx.make(node, Kind::Member, cx.field_text(node, "name"), vec![path]),
        },
        "field_expression" => match cx.field(node, "field") {
            index if index.kind() == Kind::Number => {
                cx.make(node, Kind::Index, "", vec![cx.field(node, "value"), index])
            }
            name => cx.shape(node, Kind::Member, name.text(), &["value"]),
        },
        "index_expression" => cx.gather(node, Kind::Index),
        "call_expression" => cx.call(node, cx.field(node, "function"), cx.children_of(node, "arguments")),
        "tuple_struct_pattern" => cx.gather(node, Kind::Call),
        "macro_invocation" => invocation(cx, node),
        "generic_function"
        | "expression_statement"
        | "parenthesized_expression"
        | "await_expression"
        | "else_clause"
        | "type_cast_expression"
        | "unsafe_block"
        | "async_block"
        | "attribute_item"
        | "reference_pattern" => cx.inner(node),
        "inner_attribute_item" => cx.wrap(node, Kind::Operator, "#!"),
        "try_expression" => cx.call(node, cx.inner(node).member("unwrap"), Vec::new()),
        "reference_expression" => cx.field(node, "value"),
        "parameter" => cx.field(node, "pattern"),
        "mut_pattern" | "ref_pattern" => cx.children(node).pop().unwrap_or_else(|| cx.nothing(node)),
        "attribute" => cx.call(node, cx.inner(node), arguments(cx, node.child_by_field_name("arguments"))),
        "array_expression" if node.child_by_field_name("length").is_some() => cx.other(node),
        "array_expression" | "tuple_expression" | "unit_expression" | "tuple_pattern" | "slice_pattern" => {
            let item = |item: Node| {
                if item.is_named() {
                    Some(cx.term(item))
                } else {
                    (item.kind() == "_").then(|| cx.word(item, Kind::Name))
                }
            };
            cx.list(
                node,
                node.children(&mut node.walk()).filter(|item| !item.is_extra()).filter_map(item).collect(),
            )
        }
        "struct_expression" => {
            cx.make(node, Kind::Record, cx.field(node, "name").name(), cx.children_of(node, "body"))
        }
        "struct_pattern" => cx.make(
            node,
            Kind::Record,
            cx.field(node, "type").name(),
            cx.children(node).into_iter().skip(1).collect(),
        ),
        "field_initializer" => cx.shape(node, Kind::Pair, "", &["field", "value"]),
        "field_pattern" if node.child_by_field_name("pattern").is_some() => {
            cx.shape(node, Kind::Pair, "", &["name", "pattern"])
        }
        "shorthand_field_initializer" | "field_pattern" => {
            cx.word(node, Kind::Text).paired(cx.word(node, Kind::Name))
        }
        "binary_expression" => cx.binary(node),
        "unary_expression" => match cx.text(node).get(..1) {
            Some(operator @ ("!" | "-")) => cx.wrap(node, Kind::Operator, operator),
            _ => cx.inner(node),
        },
        "range_expression" => cx.make(
            node,
            Kind::Operator,
            if cx.text(node).contains("..=") { "..=" } else { ".." },
            cx.children(node),
        ),
        "assignment_expression" | "compound_assignment_expr" => cx.assignment(node),
        "let_declaration" if node.child_by_field_name("alternative").is_some() => {
            let binding = cx.binding(node, "", cx.field(node, "pattern"), cx.field(node, "value"));
            let mismatch = binding.part(1).joined("matches", &binding.part(0)).under("!");
            let check =
                cx.make(node, Kind::If, "", vec![mismatch, cx.field(node, "alternative"), cx.nothing(node)]);
            cx.make(node, Kind::Block, "inline", vec![check, binding])
        }
        "let_declaration" => cx.binding(node, "", cx.field(node, "pattern"), cx.field(node, "value")),
        "const_item" | "static_item" | "enum_variant" | "field_declaration" => {
            cx.binding(node, "", cx.field(node, "name"), cx.field(node, "value"))
        }
        "let_condition" => cx.shape(node, Kind::Operator, "matches", &["value", "pattern"]),
        "closure_expression" | "function_item" => function(cx, node),
        "mod_item" | "impl_item" | "struct_item" | "enum_item" | "trait_item" => {
            let none = cx.list(node, Vec::new());
            let class = cx.make(
                node,
                Kind::Class,
                cx.field_text(node, "name"),
                vec![none.clone(), cx.field(node, "body"), none],
            );
            marked(cx, node, class)
        }
        "block" | "declaration_list" | "enum_variant_list" | "field_declaration_list" => cx.block(node),
        "use_declaration" => {
            let path: String = cx.field_text(node, "argument").split_whitespace().collect();
            cx.make(node, Kind::Import, &path, Vec::new())
        }
        "if_expression" => cx.shape(node, Kind::If, "", &["condition", "consequence", "alternative"]),
        "match_expression" => choice(cx, node),
        "for_expression" => cx.shape(node, Kind::For, "", &["pattern", "value", "body"]),
        "while_expression" | "loop_expression" => cx.shape(node, Kind::Loop, "", &["condition", "body"]),
        "return_expression" => cx.wrap(node, Kind::Return, ""),
        "break_expression" => cx.make(node, Kind::Jump, "break", Vec::new()),
        "continue_expression" => cx.make(node, Kind::Jump, "continue", Vec::new()),
        "empty_statement" | "macro_definition" | "type_arguments" => cx.nothing(node),
        _ => cx.other(node),
    }
}

/// The attributes written above an item.
pub(crate) fn attributes(item: Node) -> Vec<Node> {
    let earlier = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let above = earlier.take_while(|node| node.kind() == "attribute_item" || node.is_extra());
    let mut attributes: Vec<Node> = above.filter(|node| !node.is_extra()).collect();
    attributes.reverse();
    attributes
}

fn marked(cx: &Lowering, node: Node, item: Term) -> Term {
    item.with_parts(vec![item.part(0), item.part(1), cx.list(node, cx.terms(&attributes(node)))])
}

fn function(cx: &Lowering, node: Node) -> Term {
    let mut parameters =
        node.child_by_field_name("parameters").map(|list| cx.nodes(list)).unwrap_or_default();
    parameters.retain(|parameter| !matches!(parameter.kind(), "attribute_item" | "self_parameter"));
    let function = cx.function(node, cx.field_text(node, "name"), cx.terms(&parameters), Vec::new());
    if node.kind() == "function_item" { marked(cx, node, function) } else { function }
}

fn choice(cx: &Lowering, node: Node) -> Term {
    let value = cx.field(node, "value");
    let arms = node.child_by_field_name("body").map(|body| cx.nodes(body)).unwrap_or_default();
    let arm = |arm: Node| {
        let mut body = vec![cx.field(arm, "value")];
        let condition = arm.child_by_field_name("pattern").and_then(|pattern| {
            let guard = pattern.child_by_field_name("condition").map(|guard| cx.term(guard));
            let shape = cx.inner(pattern);
            // `other => …` takes any value, as `_` does.
            let is_name = guard.is_none()
                && shape.kind() == Kind::Name
                && !shape.text().starts_with(char::is_uppercase);
            let is_any = is_name || pattern.child(0).is_some_and(|first| first.kind() == "_");
            if is_name {
                body.insert(0, cx.binding(pattern, "", shape.clone(), value.clone()));
            }
            let matches = (!is_any).then(|| value.joined("matches", &shape));
            matches.into_iter().chain(guard).reduce(|left, right| left.joined("&&", &right))
        });
        (condition, cx.make(arm, Kind::Block, "", body))
    };
    cx.cases(node, arms.into_iter().map(arm).collect())
}

/// A quick look that spares most files the parser.
pub(crate) fn may_hold_tests(text: &str) -> bool {
    text.match_indices("#[").any(|(start, _)| marks_test(text[start..].split(']').next().unwrap_or_default()))
}

/// Whether an attribute, as it is written, is `#[cfg(test)]`, `#[test]` or one of their kin.
pub(crate) fn marks_test(attribute: &str) -> bool {
    let unquoted: String = attribute.split('"').step_by(2).collect();
    let mut words =
        unquoted.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name = unquoted.split(['(', ']', '=']).next().unwrap_or_default().trim_end();
    match words.next() {
        Some("cfg") => words.take_while(|word| *word != "not").any(|word| word == "test"),
        _ => name.ends_with("test") || name.ends_with("test_case"),
    }
}
