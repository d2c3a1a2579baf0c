//! Java as terms.

use tree_sitter::Node;

use super::{Grammar, Kind, Lowering, Term};

pub(crate) const GRAMMAR: Grammar = Grammar { language: |_| tree_sitter_java::LANGUAGE.into(), lower };

fn lower(cx: &Lowering, node: Node) -> Term {
    match node.kind() {
        "identifier" | "this" | "super" => cx.word(node, Kind::Name),
        "type_identifier" | "scoped_type_identifier" | "scoped_identifier" | "generic_type" => {
            cx.type_name(node)
        }
        "true" | "false" => cx.word(node, Kind::Constant),
        "null_literal" => cx.constant(node, "null"),
        kind if kind.ends_with("integer_literal") || kind.ends_with("floating_point_literal") => {
            cx.number(node)
        }
        "string_literal" | "character_literal" => match cx.text(node).strip_prefix("\"\"\"") {
            Some(block) => {
                let lines: Vec<&str> = block.trim_end_matches('"').lines().skip(1).map(str::trim).collect();
                cx.string(node, &lines.join("\n"))
            }
            None => cx.quoted(node),
        },
        "field_access" => cx.shape(node, Kind::Member, cx.field_text(node, "field"), &["object"]),
        "array_access" => cx.shape(node, Kind::Index, "", &["array", "index"]),
        "method_invocation" => {
            let callee = match cx.field(node, "object") {
                object if object.is_nothing() => cx.field(node, "name"),
                object => object.member(cx.field_text(node, "name")),
            };
            cx.call(node, callee, cx.children_of(node, "arguments"))
        }
        "object_creation_expression" => {
            let mut arguments = cx.children_of(node, "arguments");
            let body = cx.nodes(node).into_iter().filter(|child| child.kind() == "class_body");
            arguments.extend(body.map(|body| class(cx, body, "", cx.term(body))));
            cx.call(node, cx.field(node, "type"), arguments)
        }
        "method_reference" => match cx.children(node).as_slice() {
            [object, method] => cx.call(node, object.member(method.text()), Vec::new()).under("=>"),
            _ => cx.other(node),
        },
        "expression_statement"
        | "parenthesized_expression"
        | "class_literal"
        | "finally_clause"
        | "superclass" => cx.inner(node),
        "cast_expression" | "array_creation_expression" => cx.field(node, "value"),
        "array_initializer" | "element_value_array_initializer" => cx.gather(node, Kind::List),
        "element_value_pair" => cx.string(node, cx.field_text(node, "key")).paired(cx.field(node, "value")),
        "annotation" | "marker_annotation" => {
            cx.call(node, cx.field(node, "name"), cx.children_of(node, "arguments"))
        }
        "binary_expression" => cx.binary(node),
        "instanceof_expression" => cx.shape(node, Kind::Operator, "instanceof", &["left", "right"]),
        "unary_expression" => cx.shape(node, Kind::Operator, cx.field_text(node, "operator"), &["operand"]),
        "update_expression" => cx.step(node),
        "ternary_expression" => {
            cx.shape(node, Kind::Operator, "?", &["condition", "consequence", "alternative"])
        }
        "assignment_expression" => cx.assignment(node),
        "formal_parameter" => cx.field(node, "name"),
        "lambda_expression" => match cx.field(node, "parameters") {
            only if only.kind() == Kind::Name => cx.function(node, "", vec![only], Vec::new()),
            _ => cx.function(node, "", cx.children_of(node, "parameters"), Vec::new()),
        },
        "method_declaration" | "constructor_declaration" => cx.function(
            node,
            cx.field_text(node, "name"),
            cx.children_of(node, "parameters"),
            marks(cx, node),
        ),
        "class_declaration" | "interface_declaration" | "enum_declaration" | "record_declaration" => {
            class(cx, node, cx.field_text(node, "name"), cx.field(node, "body"))
        }
        "block"
        | "class_body"
        | "interface_body"
        | "enum_body"
        | "constructor_body"
        | "enum_body_declarations" => cx.block(node),
        "local_variable_declaration" | "field_declaration" | "constant_declaration" => variables(cx, node),
        "enum_constant" | "resource" => cx.binding(node, "", cx.field(node, "name"), cx.field(node, "value")),
        "import_declaration" => {
            let path = cx.nodes(node).first().map_or("", |path| cx.text(*path));
            let name = cx.inner(node);
            cx.make(node, Kind::Import, path, vec![name.paired(name.clone())])
        }
        "assert_statement" => {
            cx.call(node, cx.make(node, Kind::Name, "assert", Vec::new()), vec![cx.inner(node)])
        }
        "if_statement" => cx.shape(node, Kind::If, "", &["condition", "consequence", "alternative"]),
        "switch_expression" => switch(cx, node),
        "enhanced_for_statement" => cx.shape(node, Kind::For, "", &["name", "value", "body"]),
        "for_statement" | "while_statement" | "do_statement" => {
            cx.shape(node, Kind::Loop, "", &["condition", "body"])
        }
        "try_statement" | "try_with_resources_statement" => attempt(cx, node),
        "return_statement" | "yield_statement" => cx.wrap(node, Kind::Return, ""),
        "throw_statement" => cx.wrap(node, Kind::Throw, ""),
        "break_statement" => cx.make(node, Kind::Jump, "break", Vec::new()),
        "continue_statement" => cx.make(node, Kind::Jump, "continue", Vec::new()),
        "package_declaration" => cx.nothing(node),
        _ => cx.other(node),
    }
}

/// Annotations as calls, and keywords such as `private` as names.
fn marks(cx: &Lowering, node: Node) -> Vec<Term> {
    let Some(modifiers) = node.child(0).filter(|first| first.kind() == "modifiers") else {
        return Vec::new();
    };
    let mark = |mark: Node| if mark.is_named() { cx.term(mark) } else { cx.word(mark, Kind::Name) };
    modifiers.children(&mut modifiers.walk()).filter(|mark| !mark.is_extra()).map(mark).collect()
}

fn class(cx: &Lowering, node: Node, name: &str, body: Term) -> Term {
    let bases = cx.list(node, cx.terms(&cx.field_nodes(node, "superclass")));
    cx.make(node, Kind::Class, name, vec![bases, body, cx.list(node, marks(cx, node))])
}

fn variables(cx: &Lowering, node: Node) -> Term {
    let declared =
        node.child_by_field_name("type").map_or_else(|| cx.nothing(node), |kind| cx.type_name(kind));
    let marks = cx.list(node, marks(cx, node));
    let variable = |variable: Node| {
        let parts = vec![cx.field(variable, "name"), cx.field(variable, "value"), marks.clone()];
        cx.make(node, Kind::Let, declared.text(), parts)
    };
    cx.make(
        node,
        Kind::Block,
        "inline",
        cx.field_nodes(node, "declarator").into_iter().map(variable).collect(),
    )
}

fn switch(cx: &Lowering, node: Node) -> Term {
    let value = cx.field(node, "condition");
    let groups = node.child_by_field_name("body").map(|body| cx.nodes(body)).unwrap_or_default();
    let case = |group: Node| {
        let (labels, body): (Vec<Node>, Vec<Node>) =
            cx.nodes(group).iter().partition(|n| n.kind() == "switch_label");
        let label = labels.iter().flat_map(|label| cx.children(*label)).next();
        let mut body = cx.terms(&body);
        body.retain(|statement| !statement.is(Kind::Jump, "break"));
        (label.map(|label| value.joined("==", &label)), cx.make(group, Kind::Block, "", body))
    };
    cx.cases(node, groups.into_iter().map(case).collect())
}

fn attempt(cx: &Lowering, node: Node) -> Term {
    let (mut handlers, mut afterwards) = (Vec::new(), cx.nothing(node));
    for clause in cx.nodes(node) {
        match (clause.kind(), clause.named_child(0)) {
            ("finally_clause", _) => afterwards = cx.term(clause),
            ("catch_clause", Some(parameter)) => {
                let caught = cx.nodes(parameter).into_iter().find(|child| child.kind() == "catch_type");
                let caught = cx.type_name(caught.unwrap_or(parameter));
                let name = cx.binding(clause, caught.text(), cx.field(parameter, "name"), cx.nothing(clause));
                handlers.push(name.paired(cx.field(clause, "body")));
            }
            _ => {}
        }
    }
    let mut body = cx.children_of(node, "resources");
    body.extend(cx.children_of(node, "body"));
    cx.make(
        node,
        Kind::Try,
        "",
        vec![cx.make(node, Kind::Block, "", body), cx.list(node, handlers), afterwards],
    )
}
