//! Go as terms.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{Grammar, Kind, Lowering, Term};

pub(crate) const GRAMMAR: Grammar = Grammar { language: |_| tree_sitter_go::LANGUAGE.into(), lower };

fn lower(cx: &Lowering, node: Node) -> Term {
    match node.kind() {
        "identifier" | "field_identifier" | "package_identifier" | "blank_identifier" => {
            cx.word(node, Kind::Name)
        }
        "type_identifier" | "qualified_type" | "generic_type" => cx.type_name(node),
        "interface_type" => cx.make(node, Kind::Name, "any", Vec::new()),
        "true" | "false" => cx.word(node, Kind::Constant),
        "nil" => cx.constant(node, "null"),
        "int_literal" | "float_literal" => cx.number(node),
        "interpreted_string_literal" | "rune_literal" => cx.quoted(node),
        "raw_string_literal" => cx.make(node, Kind::Text, cx.text(node).trim_matches('`'), Vec::new()),
        "selector_expression" => cx.shape(node, Kind::Member, cx.field_text(node, "field"), &["operand"]),
        "index_expression" => cx.shape(node, Kind::Index, "", &["operand", "index"]),
        "call_expression" => cx.call(node, cx.field(node, "function"), cx.children_of(node, "arguments")),
        "expression_statement" | "parenthesized_expression" | "go_statement" | "literal_element" => {
            cx.inner(node)
        }
        "type_conversion_expression" | "type_assertion_expression" => cx.field(node, "operand"),
        "defer_statement" => cx.wrap(node, Kind::Operator, "defer"),
        "variadic_argument" => cx.wrap(node, Kind::Operator, "..."),
        "composite_literal" => match node.child_by_field_name("body") {
            Some(body) => composite(cx, body, node.child_by_field_name("type"), 0),
            None => cx.other(node),
        },
        "expression_list" => match cx.children(node) {
            only if only.len() == 1 => only[0].clone(),
            items => cx.list(node, items),
        },
        "binary_expression" => cx.binary(node),
        "unary_expression" => match cx.field_text(node, "operator") {
            "*" => cx.field(node, "operand"),
            operator => cx.shape(node, Kind::Operator, operator, &["operand"]),
        },
        "inc_statement" | "dec_statement" => cx.step(node),
        "assignment_statement" => cx.assignment(node),
        "short_var_declaration" => cx.binding(node, "", cx.field(node, "left"), cx.field(node, "right")),
        "var_spec" | "const_spec" => match cx.terms(&cx.field_nodes(node, "name")).as_slice() {
            [only] => cx.binding(node, "", only.clone(), cx.field(node, "value")),
            names => cx.binding(node, "", cx.list(node, names.to_vec()), cx.field(node, "value")),
        },
        "var_declaration" | "var_spec_list" | "const_declaration" | "type_declaration"
        | "import_declaration" | "import_spec_list" => {
            cx.make(node, Kind::Block, "inline", cx.children(node))
        }
        "type_spec" => {
            let none = cx.list(node, Vec::new());
            let fields = node.child_by_field_name("type").map(|kind| fields(cx, kind)).unwrap_or_default();
            let declare = |field: &Term| cx.binding(node, "", field.part(0), cx.nothing(node));
            let body = cx.make(node, Kind::Block, "", fields.iter().map(declare).collect());
            cx.make(node, Kind::Class, cx.field_text(node, "name"), vec![none.clone(), body, none])
        }
        "import_spec" => cx.make(node, Kind::Import, cx.field(node, "path").text(), Vec::new()),
        "function_declaration" | "func_literal" | "method_declaration" => {
            let receiver = names(cx, node, "receiver").into_iter().map(|name| name.under("receiver"));
            cx.function(node, cx.field_text(node, "name"), names(cx, node, "parameters"), receiver.collect())
        }
        "block" => cx.make(node, Kind::Block, "", statements(cx, node)),
        "if_statement" => {
            initialised(cx, node, cx.shape(node, Kind::If, "", &["condition", "consequence", "alternative"]))
        }
        "expression_switch_statement" => initialised(cx, node, switch(cx, node)),
        "select_statement" => cx.make(
            node,
            Kind::Block,
            "",
            cx.nodes(node).into_iter().map(|case| selected(cx, case)).collect(),
        ),
        "for_statement" => match cx.nodes(node).first() {
            Some(range) if range.kind() == "range_clause" => {
                let pattern = cx.list(*range, cx.children_of(*range, "left"));
                let items = cx.field(*range, "right").under("entries");
                cx.make(node, Kind::For, "", vec![pattern, items, cx.field(node, "body")])
            }
            _ => cx.make(node, Kind::Loop, "", vec![cx.nothing(node), cx.field(node, "body")]),
        },
        "statement_list" => cx.block(node),
        "return_statement" => cx.wrap(node, Kind::Return, ""),
        "break_statement" => cx.make(node, Kind::Jump, "break", Vec::new()),
        "continue_statement" => cx.make(node, Kind::Jump, "continue", Vec::new()),
        "package_clause" => cx.nothing(node),
        _ => cx.other(node),
    }
}

fn statements(cx: &Lowering, node: Node) -> Vec<Term> {
    let list = cx.nodes(node).into_iter().find(|child| child.kind() == "statement_list");
    list.map(|list| cx.children(list)).unwrap_or_default()
}

/// `if x := f(); x > 0 {…}` is a block of two statements.
fn initialised(cx: &Lowering, node: Node, statement: Term) -> Term {
    match cx.field(node, "initializer") {
        none if none.is_nothing() => statement,
        first => cx.make(node, Kind::Block, "", vec![first, statement]),
    }
}

fn names(cx: &Lowering, node: Node, field: &str) -> Vec<Term> {
    let declarations = node.child_by_field_name(field).map(|list| cx.nodes(list)).unwrap_or_default();
    declarations.into_iter().flat_map(|declaration| cx.terms(&cx.field_nodes(declaration, "name"))).collect()
}

fn switch(cx: &Lowering, node: Node) -> Term {
    let value = cx.field(node, "value");
    let case = |case: Node| {
        let test = |label: Term| if value.is_nothing() { label } else { value.joined("==", &label) };
        let labels = cx.children_of(case, "value").into_iter().take(32).map(test);
        (
            labels.reduce(|left, right| left.joined("||", &right)),
            cx.make(case, Kind::Block, "", statements(cx, case)),
        )
    };
    cx.cases(
        node,
        cx.nodes(node).into_iter().filter(|child| child.kind().ends_with("_case")).map(case).collect(),
    )
}

/// A case of a `select`, as an `if` on whether its channel is ready.
fn selected(cx: &Lowering, case: Node) -> Term {
    let mut body = statements(cx, case);
    let channel = match case.child_by_field_name("communication") {
        Some(receive) if receive.kind() == "receive_statement" => {
            let (pattern, value) = (cx.field(receive, "left"), cx.field(receive, "right"));
            if !pattern.is_nothing() {
                body.insert(0, cx.binding(receive, "", pattern, value.clone()));
            }
            value.part(0)
        }
        Some(send) => cx.term(send),
        None => cx.make(case, Kind::Name, "default", Vec::new()),
    };
    let body = cx.make(case, Kind::Block, "", body);
    cx.make(case, Kind::If, "", vec![channel.under("ready"), body, cx.nothing(case)])
}

/// A struct type's fields, each paired with its zero value.
fn fields(cx: &Lowering, kind: Node) -> Vec<Term> {
    let list = kind.named_child(0).filter(|_| kind.kind() == "struct_type");
    let mut fields = Vec::new();
    for field in list.map(|list| cx.nodes(list)).unwrap_or_default() {
        let zero = match cx.field_text(field, "type") {
            "bool" => cx.constant(field, "false"),
            "string" => cx.string(field, ""),
            name if ["int", "uint", "float"]
                .iter()
                .any(|number| name.trim_end_matches(char::is_numeric) == *number) =>
            {
                cx.nothing(field).numeral(0.0)
            }
            _ => cx.constant(field, "null"),
        };
        let names = cx.field_nodes(field, "name");
        fields.extend(names.into_iter().map(|name| cx.word(name, Kind::Text).paired(zero.clone())));
    }
    fields
}

fn declared_structs(cx: &Lowering, inside: Node) -> FxHashMap<String, Vec<Term>> {
    let mut pending = Vec::from_iter(std::iter::successors(Some(inside), Node::parent).last());
    let mut structs = FxHashMap::default();
    while let Some(node) = pending.pop() {
        match (node.kind(), node.child_by_field_name("type")) {
            ("type_spec", Some(kind)) => {
                drop(structs.insert(cx.field_text(node, "name").to_owned(), fields(cx, kind)))
            }
            ("source_file" | "type_declaration" | "function_declaration" | "block" | "statement_list", _) => {
                pending.extend(cx.nodes(node));
            }
            _ => {}
        }
    }
    structs
}

/// A slice, map or struct. The rows of a table leave out their type, and often their fields' names.
fn composite(cx: &Lowering, body: Node, kind: Option<Node>, depth: usize) -> Term {
    let kind = kind
        .map(|kind| if kind.kind() == "pointer_type" { kind.named_child(0).unwrap_or(kind) } else { kind });
    let element =
        kind.and_then(|kind| kind.child_by_field_name("element").or(kind.child_by_field_name("value")));
    let value = |node: Node| match node.named_child(0).filter(|inner| inner.kind() == "literal_value") {
        Some(inner) if depth < 16 => composite(cx, inner, element, depth + 1),
        _ => cx.term(node),
    };
    let is_map = kind.is_some_and(|kind| kind.kind() == "map_type");
    let item = |item: Node| match cx.nodes(item).as_slice() {
        [key, field] if item.kind() == "keyed_element" => match cx.term(*key) {
            name if name.kind() == Kind::Name && !is_map => name.leaf(Kind::Text, name.text()),
            key => key,
        }
        .paired(value(*field)),
        _ => value(item),
    };
    let mut items: Vec<Term> = cx.nodes(body).into_iter().map(item).collect();
    let (name, declared) = match kind {
        Some(kind) if kind.kind() == "struct_type" => ("", fields(cx, kind)),
        Some(kind) if element.is_none() => {
            (cx.text(kind), cx.struct_fields(cx.text(kind), || declared_structs(cx, body)))
        }
        _ => ("", Vec::new()),
    };
    let is_keyed = items.iter().all(|item| item.kind() == Kind::Pair);
    if !is_map && (element.is_some() || !is_keyed && declared.is_empty()) {
        return cx.list(body, items);
    }
    if !is_keyed {
        items = declared.iter().zip(items).map(|(field, item)| field.part(0).paired(item)).collect();
    }
    // The rows of a table are read field by field, so they need the fields that they leave out.
    if depth > 0 {
        let missing: Vec<Term> = declared
            .into_iter()
            .filter(|zero| items.iter().all(|item| item.part(0) != zero.part(0)))
            .collect();
        items.extend(missing);
    }
    cx.make(body, Kind::Record, name.rsplit('.').next().unwrap_or_default(), items)
}
