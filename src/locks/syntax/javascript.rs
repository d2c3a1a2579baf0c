//! JavaScript and TypeScript as terms. Types are dropped.

use std::borrow::Cow;

use tree_sitter::Node;

use super::{Grammar, Kind, Lowering, Term};

pub(crate) const GRAMMAR: Grammar = Grammar {
    language: |path| match path.to_ascii_lowercase().rsplit('.').next() {
        Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        _ => tree_sitter_typescript::LANGUAGE_TSX.into(),
    },
    lower,
};

/// The grammar cannot parse Vitest's `importOriginal<typeof import('./a')>()`, so that type is blanked.
pub(super) fn without_module_types(text: &str) -> Cow<'_, str> {
    let mut blanked = Cow::Borrowed(text);
    for (start, _) in text.match_indices("<typeof import(") {
        let length = text[start..].bytes().take(256).position(|byte| byte == b')').unwrap_or(0) + 2;
        if text.get(start + length - 2..).is_some_and(|rest| rest.starts_with(")>(")) {
            blanked.to_mut().replace_range(start..start + length, &" ".repeat(length));
        }
    }
    blanked
}

fn lower(cx: &Lowering, node: Node) -> Term {
    match node.kind() {
        "identifier" | "this" | "shorthand_property_identifier_pattern" => cx.word(node, Kind::Name),
        "property_identifier" | "private_property_identifier" => cx.word(node, Kind::Text),
        "true" | "false" | "null" | "undefined" => cx.word(node, Kind::Constant),
        "number" => cx.number(node),
        "string" => cx.quoted(node),
        "string_fragment" | "escape_sequence" => cx.string(node, cx.text(node)),
        "template_string" => cx.gather(node, Kind::Template),
        "regex" => cx.make(node, Kind::Regex, cx.field_text(node, "pattern"), Vec::new()),
        "member_expression" => cx.shape(node, Kind::Member, cx.field_text(node, "property"), &["object"]),
        "subscript_expression" => cx.shape(node, Kind::Index, "", &["object", "index"]),
        "call_expression" => call(cx, node),
        "new_expression" => cx.call(node, cx.field(node, "constructor"), cx.children_of(node, "arguments")),
        "expression_statement"
        | "parenthesized_expression"
        | "non_null_expression"
        | "as_expression"
        | "satisfies_expression"
        | "template_substitution"
        | "else_clause"
        | "computed_property_name"
        | "jsx_expression"
        | "finally_clause" => cx.inner(node),
        "await_expression" => cx.wrap(node, Kind::Await, ""),
        "spread_element" | "rest_pattern" => cx.wrap(node, Kind::Operator, "..."),
        "array" | "array_pattern" => cx.gather(node, Kind::List),
        "object" | "object_pattern" => record(cx, node),
        "pair" | "pair_pattern" => cx.shape(node, Kind::Pair, "", &["key", "value"]),
        "shorthand_property_identifier" => cx.word(node, Kind::Name),
        "assignment_pattern" | "object_assignment_pattern" => {
            cx.shape(node, Kind::Operator, "default", &["left", "right"])
        }
        "required_parameter" | "optional_parameter" => match cx.field(node, "value") {
            value if value.is_nothing() => cx.field(node, "pattern"),
            value => cx.field(node, "pattern").joined("default", &value),
        },
        "binary_expression" => cx.binary(node),
        "unary_expression" => cx.shape(node, Kind::Operator, cx.field_text(node, "operator"), &["argument"]),
        "update_expression" => cx.step(node),
        "ternary_expression" => {
            cx.shape(node, Kind::Operator, "?", &["condition", "consequence", "alternative"])
        }
        "assignment_expression" | "augmented_assignment_expression" => cx.assignment(node),
        "arrow_function" | "function_expression" | "generator_function" => function(cx, node, ""),
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            function(cx, node, cx.field_text(node, "name"))
        }
        "class_declaration" | "abstract_class_declaration" | "class" => {
            let none = cx.list(node, Vec::new());
            cx.make(
                node,
                Kind::Class,
                cx.field_text(node, "name"),
                vec![none.clone(), cx.field(node, "body"), none],
            )
        }
        "statement_block" | "class_body" => cx.block(node),
        "lexical_declaration" | "variable_declaration" | "sequence_expression" => {
            cx.make(node, Kind::Block, "inline", cx.children(node))
        }
        "variable_declarator" | "public_field_definition" => declarator(cx, node),
        "export_statement" => match cx.field(node, "declaration") {
            declaration if declaration.is_nothing() => cx.field(node, "value"),
            declaration => declaration,
        },
        "import_statement" => import(cx, node),
        "if_statement" => cx.shape(node, Kind::If, "", &["condition", "consequence", "alternative"]),
        "switch_statement" => switch(cx, node),
        "for_in_statement" if cx.field_text(node, "operator") == "of" => {
            cx.shape(node, Kind::For, "", &["left", "right", "body"])
        }
        "for_in_statement" => cx.shape(node, Kind::Loop, "", &["right", "body"]),
        "for_statement" | "while_statement" | "do_statement" => {
            cx.shape(node, Kind::Loop, "", &["condition", "body"])
        }
        "try_statement" => {
            let handlers = cx.list(node, cx.terms(&cx.field_nodes(node, "handler")));
            cx.make(node, Kind::Try, "", vec![cx.field(node, "body"), handlers, cx.field(node, "finalizer")])
        }
        "catch_clause" => {
            cx.binding(node, "", cx.field(node, "parameter"), cx.nothing(node)).paired(cx.field(node, "body"))
        }
        "return_statement" => cx.wrap(node, Kind::Return, ""),
        "throw_statement" => cx.wrap(node, Kind::Throw, ""),
        "break_statement" => cx.make(node, Kind::Jump, "break", Vec::new()),
        "continue_statement" => cx.make(node, Kind::Jump, "continue", Vec::new()),
        "type_alias_declaration"
        | "interface_declaration"
        | "ambient_declaration"
        | "type_annotation"
        | "type_arguments"
        | "empty_statement"
        | "jsx_closing_element" => cx.nothing(node),
        "jsx_text" => {
            let words: Vec<&str> = cx.text(node).split_whitespace().collect();
            cx.string(node, &words.join(" "))
        }
        "jsx_element" => {
            let parts = cx.children(node).into_iter().filter(|part| !part.is(Kind::Text, ""));
            cx.make(node, Kind::Other, "jsx", parts.collect())
        }
        _ => cx.other(node),
    }
}

fn call(cx: &Lowering, node: Node) -> Term {
    let mut callee = cx.field(node, "function");
    let arguments = match node.child_by_field_name("arguments") {
        Some(template) if template.kind() == "template_string" => vec![cx.term(template)],
        _ => cx.children_of(node, "arguments"),
    };
    // The grammar reads `await f<T>(x)` as a call of `await f`.
    let awaited = callee.kind() == Kind::Await;
    if awaited {
        callee = callee.part(0);
    }
    let call = cx.call(node, callee, arguments);
    if awaited { cx.make(node, Kind::Await, "", vec![call]) } else { call }
}

fn record(cx: &Lowering, node: Node) -> Term {
    let keyed = |field: Term| match field.kind() {
        Kind::Name | Kind::Function => field.leaf(Kind::Text, field.text()).paired(field),
        Kind::Operator if field.text() == "default" => {
            field.leaf(Kind::Text, field.part(0).text()).paired(field)
        }
        _ => field,
    };
    cx.make(node, Kind::Record, "", cx.children(node).into_iter().map(keyed).collect())
}

fn function(cx: &Lowering, node: Node, name: &str) -> Term {
    let mut parameters = cx.children_of(node, "parameters");
    parameters.extend(cx.terms(&cx.field_nodes(node, "parameter")));
    let is_async = cx.text(node).starts_with("async");
    let marks = is_async.then(|| cx.make(node, Kind::Name, "async", Vec::new()));
    cx.function(node, name, parameters, Vec::from_iter(marks))
}

/// A variable, or `const { a } = require('module')` as the import that it is.
fn declarator(cx: &Lowering, node: Node) -> Term {
    let (pattern, value) = (cx.field(node, "name"), cx.field(node, "value"));
    let loaded = if value.kind() == Kind::Await { value.part(0) } else { value.clone() };
    let is_import = loaded.kind() == Kind::Call && matches!(loaded.part(0).text(), "require" | "import");
    if !is_import || loaded.part(1).kind() != Kind::Text {
        return cx.binding(node, "", pattern, value);
    }
    let names = match pattern.kind() {
        Kind::Record => pattern.pairs().map(|(key, local)| local.paired(key.clone())).collect(),
        _ => vec![pattern.paired(pattern.leaf(Kind::Name, "*"))],
    };
    cx.make(node, Kind::Import, loaded.part(1).text(), names)
}

fn import(cx: &Lowering, node: Node) -> Term {
    let mut names = Vec::new();
    let mut pending = cx.nodes(node);
    while let Some(next) = pending.pop() {
        match next.kind() {
            "import_clause" | "named_imports" => pending.extend(cx.nodes(next)),
            "identifier" => names.push(cx.term(next).paired(cx.term(next))),
            "namespace_import" => {
                names.push(cx.inner(next).paired(cx.make(next, Kind::Name, "*", Vec::new())))
            }
            "import_specifier" => {
                let (name, alias) = (cx.field(next, "name"), cx.field(next, "alias"));
                names.push(if alias.is_nothing() { name.clone() } else { alias }.paired(name));
            }
            _ => {}
        }
    }
    cx.make(node, Kind::Import, cx.field(node, "source").text(), names)
}

fn switch(cx: &Lowering, node: Node) -> Term {
    let value = cx.field(node, "value");
    let cases = node.child_by_field_name("body").map(|body| cx.nodes(body)).unwrap_or_default();
    let case = |case: Node| {
        let label = case.child_by_field_name("value").map(|label| value.joined("===", &cx.term(label)));
        let mut body = cx.terms(&cx.field_nodes(case, "body"));
        body.retain(|statement| !statement.is(Kind::Jump, "break"));
        (label, cx.make(case, Kind::Block, "", body))
    };
    cx.cases(node, cases.into_iter().map(case).collect())
}
