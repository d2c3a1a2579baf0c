//! The names that a piece of syntax binds.

use super::tree::Node;

/// Adds the names that a destructuring pattern or a parameter list binds.
pub(super) fn bound<'t>(pattern: Node<'t>, names: &mut Vec<&'t str>) {
    let inner = match pattern.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => return names.push(pattern.text()),
        "object_pattern"
        | "array_pattern"
        | "rest_pattern"
        | "formal_parameters"
        | "lexical_declaration"
        | "variable_declaration" => return pattern.children().for_each(|child| bound(child, names)),
        "variable_declarator" => "name",
        "pair_pattern" => "value",
        "assignment_pattern" | "object_assignment_pattern" => "left",
        "required_parameter" | "optional_parameter" => "pattern",
        _ => return,
    };
    if let Some(inner) = pattern.field(inner) {
        bound(inner, names);
    }
}

/// The name of a function, class, enum or namespace that a statement declares.
pub(super) fn declared(statement: Node<'_>) -> Option<&str> {
    match statement.kind() {
        "function_declaration"
        | "generator_function_declaration"
        | "class_declaration"
        | "abstract_class_declaration"
        | "enum_declaration"
        | "internal_module"
        | "module" => statement.field("name").map(Node::text),
        "ambient_declaration" if !statement.is_type() => statement.first().and_then(declared),
        _ => None,
    }
}

/// Adds the names that come into scope inside `node`.
pub(super) fn opened_by<'t>(node: Node<'t>, names: &mut Vec<&'t str>) {
    match node.kind() {
        // What a namespace declares may be read from outside, by name.
        "statement_block" if matches!(node.parent().kind(), "internal_module" | "module") => {}
        "statement_block" | "for_statement" => node.children().for_each(|child| of_statement(child, names)),
        "switch_body" => {
            node.children().flat_map(Node::children).for_each(|child| of_statement(child, names))
        }
        "for_in_statement" if node.field("kind").is_some_and(|kind| kind.text() != "var") => {
            node.field("left").into_iter().for_each(|left| bound(left, names));
        }
        "catch_clause" => node.field("parameter").into_iter().for_each(|error| bound(error, names)),
        "class" => names.extend(node.field("name").map(Node::text)),
        _ if node.is_function() => of_function(node, names),
        _ => {}
    }
}

/// Whether a `let` gives each of its names a value, and nothing in its block can give them another.
pub(super) fn could_be_const(declaration: Node<'_>) -> bool {
    // Bounds the work in a generated function with thousands of them.
    const LONGEST_BLOCK: usize = 20_000;
    let block = declaration.parent();
    if declaration.kind() != "lexical_declaration"
        || block.kind() != "statement_block"
        || block.text().len() > LONGEST_BLOCK
        || declaration.children().any(|declarator| declarator.field("value").is_none())
    {
        return false;
    }
    let mut names = vec!["eval"];
    bound(declaration, &mut names);
    let written = block.descendants().filter_map(|node| match node.kind() {
        "assignment_expression" | "augmented_assignment_expression" | "for_in_statement" => {
            node.field("left")
        }
        "update_expression" => node.first(),
        "call_expression" => node.callee().filter(|callee| callee.text() == "eval"),
        _ => None,
    });
    let variables = written
        .filter(|target| !matches!(target.bare().kind(), "member_expression" | "subscript_expression"));
    !variables.flat_map(Node::descendants).any(|node| names.contains(&node.text()))
}

fn of_statement<'t>(statement: Node<'t>, names: &mut Vec<&'t str>) {
    if statement.kind() == "lexical_declaration" {
        bound(statement, names);
    }
    names.extend(declared(statement));
}

fn of_function<'t>(function: Node<'t>, names: &mut Vec<&'t str>) {
    if matches!(function.kind(), "function_expression" | "generator_function") {
        names.extend(function.field("name").map(Node::text));
    }
    let own = names.len();
    if let Some(parameters) = function.field("parameters").or_else(|| function.field("parameter")) {
        bound(parameters, names);
    }
    let Some(body) = function.field("body").filter(|body| body.text().contains("var")) else { return };
    let mut hoisted = Vec::new();
    vars(body, &mut hoisted);
    for name in hoisted {
        if !names[own..].contains(&name) {
            names.push(name);
        }
    }
}

fn vars<'t>(node: Node<'t>, names: &mut Vec<&'t str>) {
    match node.kind() {
        "variable_declaration" => bound(node, names),
        "for_in_statement" if node.has("var") => {
            node.field("left").into_iter().for_each(|left| bound(left, names))
        }
        _ => {}
    }
    if !node.is_function() {
        node.children().for_each(|child| vars(child, names));
    }
}
