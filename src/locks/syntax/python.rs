//! Python as terms.

use tree_sitter::Node;

use super::{Grammar, Kind, Lowering, Term};

pub(crate) const GRAMMAR: Grammar = Grammar { language: |_| tree_sitter_python::LANGUAGE.into(), lower };

fn lower(cx: &Lowering, node: Node) -> Term {
    match node.kind() {
        "identifier" | "dotted_name" => cx.word(node, Kind::Name),
        "true" | "false" => cx.constant(node, node.kind()),
        "none" => cx.constant(node, "null"),
        "integer" | "float" => cx.number(node),
        "string" => string(cx, node),
        "concatenated_string" => cx.gather(node, Kind::Template),
        "attribute" => cx.shape(node, Kind::Member, cx.field_text(node, "attribute"), &["object"]),
        "subscript" => cx.shape(node, Kind::Index, "", &["value", "subscript"]),
        "slice" => {
            let shape: String = cx.text(node).split_whitespace().collect();
            cx.make(node, Kind::Other, &shape, Vec::new())
        }
        "call" => match node.child_by_field_name("arguments") {
            Some(generator) if generator.kind() != "argument_list" => {
                cx.call(node, cx.field(node, "function"), vec![cx.term(generator)])
            }
            _ => cx.call(node, cx.field(node, "function"), cx.children_of(node, "arguments")),
        },
        "keyword_argument" => cx.string(node, cx.field_text(node, "name")).paired(cx.field(node, "value")),
        "expression_statement"
        | "parenthesized_expression"
        | "decorator"
        | "typed_parameter"
        | "as_pattern_target"
        | "finally_clause"
        | "await"
        | "case_pattern" => cx.inner(node),
        "list_splat" | "dictionary_splat" | "list_splat_pattern" | "dictionary_splat_pattern" => {
            cx.wrap(node, Kind::Operator, "...")
        }
        "list" | "tuple" | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern" => {
            cx.gather(node, Kind::List)
        }
        "set" => cx.make(node, Kind::Record, "set", cx.children(node)),
        "dictionary" => cx.gather(node, Kind::Record),
        "pair" => cx.shape(node, Kind::Pair, "", &["key", "value"]),
        "default_parameter" | "typed_default_parameter" => {
            cx.shape(node, Kind::Operator, "default", &["name", "value"])
        }
        "binary_operator" => cx.binary(node),
        "boolean_operator" => {
            let operator = if cx.field_text(node, "operator") == "and" { "&&" } else { "||" };
            cx.shape(node, Kind::Operator, operator, &["left", "right"])
        }
        "not_operator" => cx.wrap(node, Kind::Operator, "!"),
        "yield" => cx.wrap(node, Kind::Operator, "yield"),
        "unary_operator" => cx.wrap(node, Kind::Operator, cx.field_text(node, "operator")),
        "comparison_operator" => comparison(cx, node),
        "conditional_expression" => match cx.children(node).as_slice() {
            [yes, condition, no] => {
                cx.make(node, Kind::Operator, "?", vec![condition.clone(), yes.clone(), no.clone()])
            }
            _ => cx.other(node),
        },
        "assignment" => match cx.field(node, "left") {
            target if matches!(target.kind(), Kind::Member | Kind::Index) => cx.assignment(node),
            pattern => cx.binding(node, "", pattern, cx.field(node, "right")),
        },
        "named_expression" => cx.binding(node, "", cx.field(node, "name"), cx.field(node, "value")),
        "augmented_assignment" => cx.assignment(node),
        "lambda" | "function_definition" | "class_definition" => definition(cx, node, Vec::new()),
        "decorated_definition" => match cx.nodes(node).split_last() {
            Some((last, decorators)) => definition(cx, *last, cx.terms(decorators)),
            None => cx.other(node),
        },
        // Python's blocks are not scopes.
        "block" => cx.make(node, Kind::Block, "inline", cx.children(node)),
        "else_clause" => cx.field(node, "body"),
        "import_statement" | "import_from_statement" => import(cx, node),
        "assert_statement" => {
            cx.call(node, cx.make(node, Kind::Name, "assert", Vec::new()), vec![cx.inner(node)])
        }
        "if_statement" => {
            let branch = |branch: Node| match branch.kind() {
                "else_clause" => (None, cx.term(branch)),
                _ => (Some(cx.field(branch, "condition")), cx.field(branch, "consequence")),
            };
            let branches = std::iter::once(node).chain(cx.field_nodes(node, "alternative"));
            let chain = cx.cases(node, branches.map(branch).collect());
            cx.make(node, chain.kind(), "", chain.parts().to_vec())
        }
        "match_statement" => {
            let subject = cx.field(node, "subject");
            let cases = node.child_by_field_name("body").map(|body| cx.nodes(body)).unwrap_or_default();
            let case =
                |case: Node| (Some(subject.joined("==", &cx.inner(case))), cx.field(case, "consequence"));
            cx.cases(node, cases.into_iter().map(case).collect())
        }
        "for_statement" => cx.shape(node, Kind::For, "", &["left", "right", "body"]),
        "while_statement" => cx.shape(node, Kind::Loop, "", &["condition", "body"]),
        "try_statement" => attempt(cx, node),
        "with_statement" => cx.make(node, Kind::With, "", vec![cx.inner(node), cx.field(node, "body")]),
        "with_clause" => cx.gather(node, Kind::List),
        "with_item" => match cx.inner(node) {
            named if named.kind() == Kind::Let => named,
            value => cx.binding(node, "", cx.nothing(node), value),
        },
        "as_pattern" => cx.binding(node, "", cx.field(node, "alias"), cx.inner(node)),
        "return_statement" => cx.wrap(node, Kind::Return, ""),
        "raise_statement" => cx.wrap(node, Kind::Throw, ""),
        "break_statement" | "continue_statement" => cx.word(node, Kind::Jump),
        "pass_statement" | "keyword_separator" | "positional_separator" => cx.nothing(node),
        _ => cx.other(node),
    }
}

fn string(cx: &Lowering, node: Node) -> Term {
    let is_raw = cx.text(node).chars().take_while(char::is_ascii_alphabetic).any(|c| matches!(c, 'r' | 'R'));
    let piece = |piece: Node| match piece.kind() {
        "string_content" if is_raw => Some(cx.word(piece, Kind::Text)),
        "string_content" => Some(cx.string(piece, cx.text(piece))),
        "interpolation" => Some(cx.inner(piece)),
        _ => None,
    };
    let pieces: Vec<Term> = cx.nodes(node).into_iter().filter_map(piece).collect();
    match pieces.as_slice() {
        [] => cx.string(node, ""),
        [only] if only.kind() == Kind::Text => cx.make(node, Kind::Text, only.text(), Vec::new()),
        _ => cx.make(node, Kind::Template, "", pieces),
    }
}

/// `a < b < c` is `a < b && b < c`.
fn comparison(cx: &Lowering, node: Node) -> Term {
    let operands = cx.children(node);
    let operators: Vec<Node> = node.children_by_field_name("operators", &mut node.walk()).collect();
    let compare = |(pair, operator): (&[Term], Node)| {
        let join = |operator| cx.make(node, Kind::Operator, operator, pair.to_vec());
        match operator.kind() {
            "is" => join("==="),
            "is not" => join("!=="),
            "not in" => join("in").under("!"),
            other => join(other),
        }
    };
    let comparisons = operands.windows(2).zip(operators).take(super::DEEPEST).map(compare);
    comparisons.reduce(|left, right| left.joined("&&", &right)).unwrap_or_else(|| cx.other(node))
}

fn definition(cx: &Lowering, node: Node, marks: Vec<Term>) -> Term {
    let name = cx.field_text(node, "name");
    if node.kind() != "class_definition" {
        let mut parameters = cx.children_of(node, "parameters");
        parameters.retain(|parameter| !parameter.is_nothing() && !matches!(parameter.text(), "self" | "cls"));
        return cx.function(node, name, parameters, marks);
    }
    let bases = cx.list(node, cx.children_of(node, "superclasses"));
    cx.make(node, Kind::Class, name, vec![bases, cx.field(node, "body"), cx.list(node, marks)])
}

fn import(cx: &Lowering, node: Node) -> Term {
    let from = cx.field_text(node, "module_name");
    let one = |item: Node| {
        let aliased = item.kind() == "aliased_import";
        let name = if aliased { cx.field(item, "name") } else { cx.term(item) };
        let local = if aliased { cx.field(item, "alias") } else { name.clone() };
        let module = if from.is_empty() { name.text() } else { from };
        let imported = name.leaf(Kind::Name, name.text().rsplit('.').next().unwrap_or_default());
        cx.make(node, Kind::Import, module, vec![local.paired(imported)])
    };
    let mut imports: Vec<Term> = cx.field_nodes(node, "name").into_iter().map(one).collect();
    if imports.is_empty() {
        imports.push(cx.make(node, Kind::Import, from, Vec::new()));
    }
    cx.make(node, Kind::Block, "inline", imports)
}

fn attempt(cx: &Lowering, node: Node) -> Term {
    let (mut handlers, mut afterwards) = (Vec::new(), Vec::new());
    for clause in cx.nodes(node).into_iter().skip(1) {
        if !clause.kind().starts_with("except") {
            afterwards.push(cx.term(clause));
            continue;
        }
        let mut parts = cx.children(clause);
        let body = parts.pop().unwrap_or_else(|| cx.nothing(clause));
        let (name, caught) = match parts.first() {
            Some(named) if named.kind() == Kind::Let => (named.part(0), named.part(1)),
            caught => (cx.nothing(clause), caught.cloned().unwrap_or_else(|| cx.nothing(clause))),
        };
        handlers.push(cx.binding(clause, caught.name(), name, cx.nothing(clause)).paired(body));
    }
    let afterwards = cx.make(node, Kind::Block, "inline", afterwards);
    cx.make(node, Kind::Try, "", vec![cx.field(node, "body"), cx.list(node, handlers), afterwards])
}
