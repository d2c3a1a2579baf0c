//! The tokens of a file that do something when it runs, and what each one's running depends on.

use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::stretch::Stretch;
use super::uncounted::may_be_skipped;

const SCRIPTS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];
/// Prose that may quote a `<script>`, and data that may hold one.
const NEVER_RUN: [&str; 6] = ["md", "mdx", "txt", "json", "yaml", "yml"];
const MAX_ANCHORS: usize = 8;

const FUNCTIONS: [&str; 7] = [
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
    "public_field_definition",
];

/// What a compiler erases, and what has no moment at which it runs.
const INERT: &str = "comment html_comment hash_bang_line import_statement export_clause namespace_export \
    type_annotation type_alias_declaration interface_declaration type_arguments type_parameters type_identifier \
    predefined_type ambient_declaration function_signature method_signature abstract_method_signature \
    index_signature implements_clause accessibility_modifier override_modifier type_predicate_annotation \
    export default static readonly abstract as satisfies else try finally do jsx_closing_element \
    ( ) [ ] { } , ; : ? . => ` ${ </ />";

/// Whenever one of these is evaluated, so are its parts; `is_certain` knows the exceptions.
const EVALUATE_THEIR_PARTS: &str = "jsx_element jsx_opening_element jsx_self_closing_element jsx_attribute \
    jsx_expression template_string template_substitution object pair array arguments spread_element \
    call_expression new_expression member_expression subscript_expression parenthesized_expression \
    unary_expression update_expression binary_expression assignment_expression as_expression \
    non_null_expression variable_declarator lexical_declaration variable_declaration expression_statement \
    return_statement throw_statement";

#[derive(Default)]
pub(super) struct Code {
    /// The bytes that are JavaScript or TypeScript, in order.
    pub(super) parts: Vec<Range<usize>>,
    pub(super) tokens: Vec<Token<usize>>,
}

#[derive(Clone, Debug)]
pub(super) struct Token<Place> {
    pub(super) bytes: Range<usize>,
    /// Where a source map would point for it.
    pub(super) place: Range<Place>,
    /// Where the expressions start that cannot be evaluated without it, innermost first.
    pub(super) anchors: Vec<Place>,
    /// The `catch` that an earlier statement of its `try` may have left for. V8 does not count such an exit.
    pub(super) catch: Option<Range<Place>>,
    pub(super) stretch: Stretch<Place>,
    /// None at the top level.
    pub(super) function: Option<usize>,
    /// Tokens with one branch run together or not at all.
    pub(super) branch: usize,
    /// It is evaluated whenever its file is.
    pub(super) is_unconditional: bool,
    /// Compilers credit it with the code that only defines the function, too.
    pub(super) starts_function: bool,
    /// It is in a `<script>` in one of the file's strings.
    pub(super) is_quoted: bool,
    pub(super) is_named: bool,
}

impl Token<usize> {
    pub(super) fn placed<Place>(&self, place: impl Fn(usize) -> Place) -> Token<Place> {
        let range = |bytes: &Range<usize>| place(bytes.start)..place(bytes.end);
        Token {
            bytes: self.bytes.clone(),
            place: range(&self.place),
            anchors: self.anchors.iter().map(|anchor| place(*anchor)).collect(),
            catch: self.catch.as_ref().map(range),
            stretch: Stretch {
                start: self.stretch.start.as_ref().map(range),
                follows_an_exit: self.stretch.follows_an_exit,
                is_uncounted: self.stretch.is_uncounted,
            },
            function: self.function,
            branch: self.branch,
            is_unconditional: self.is_unconditional,
            starts_function: self.starts_function,
            is_quoted: self.is_quoted,
            is_named: self.is_named,
        }
    }
}

fn extension(path: &str) -> String {
    path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase()
}

pub(super) fn is_script(path: &str) -> bool {
    SCRIPTS.contains(&extension(path).as_str())
}

pub(super) fn read(path: &str, text: &str) -> Code {
    let extension = extension(path);
    let mut blocks = if NEVER_RUN.contains(&extension.as_str()) { Vec::new() } else { script_blocks(text) };
    if !is_script(path) {
        let has_jsx = text.contains("lang=\"tsx\"") || text.contains("lang=\"jsx\"");
        let tokens = tokens_in_blocks(text, &blocks, has_jsx);
        return tokens.map(|tokens| Code { parts: blocks, tokens }).unwrap_or_default();
    }
    let Some(tree) = parse(text, !extension.ends_with("ts")) else { return Code::default() };
    blocks.retain(|block| {
        let around = tree.root_node().descendant_for_byte_range(block.start, block.end);
        around.is_some_and(|node| matches!(node.kind(), "template_string" | "string_fragment"))
    });
    let mut tokens = tokens_of(&tree, text);
    // A server that sends a script has not run it.
    for block in &blocks {
        let around = |token: Token<usize>| {
            let Range { start, end } = token.bytes;
            let parts = [start..end.min(block.start), start.max(block.end)..end];
            parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .map(move |bytes| Token { bytes, ..token.clone() })
        };
        tokens = tokens.into_iter().flat_map(around).collect();
    }
    let quoted = tokens_in_blocks(text, &blocks, false).into_iter().flatten();
    tokens.extend(quoted.map(|token| Token { is_quoted: true, ..token }));
    tokens.sort_by_key(|token| token.bytes.start);
    Code { parts: Vec::from_iter(std::iter::once(0..text.len())), tokens }
}

fn script_blocks(text: &str) -> Vec<Range<usize>> {
    static BLOCK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?is)<script\b([^>]*)>(.*?)</script").expect("a valid pattern"));
    static DATA: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\btype\s*=\s*\S*(json|importmap|template|html|rules)").expect("a valid pattern")
    });
    let code =
        BLOCK.captures_iter(text).filter(|found| !DATA.is_match(&found[1]) && !found[2].trim().is_empty());
    code.filter_map(|found| Some(found.get(2)?.range())).collect()
}

fn tokens_in_blocks(text: &str, blocks: &[Range<usize>], has_jsx: bool) -> Option<Vec<Token<usize>>> {
    let mut code = String::with_capacity(text.len());
    for block in blocks {
        code.extend(std::iter::repeat_n(' ', block.start - code.len()));
        code.extend([&text[block.clone()], "\n;"]);
    }
    Some(tokens_of(&parse(&code, has_jsx)?, &code))
}

fn parse(text: &str, has_jsx: bool) -> Option<Tree> {
    use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
    let mut parser = Parser::new();
    parser.set_language(&if has_jsx { LANGUAGE_TSX } else { LANGUAGE_TYPESCRIPT }.into()).ok()?;
    // Recovering from errors can take quadratic time.
    let mut budget = 0..text.len() / 10 + 1000;
    let mut step =
        |_: &ParseState| budget.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let mut input = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut input, None, Some(ParseOptions::new().progress_callback(&mut step)))
}

/// A node that is yet to be visited, with what it inherits.
#[derive(Clone)]
struct Visit<'t> {
    node: Node<'t>,
    anchors: Vec<usize>,
    catch: Option<Range<usize>>,
    /// The `catch` of the `try` whose block this is.
    own_catch: Option<Range<usize>>,
    stretch: Stretch<usize>,
    parent_kind: &'t str,
    function: Option<usize>,
    branch: usize,
    is_unconditional: bool,
    /// Where the node before it ends, and where its parent starts.
    after: usize,
    parent_start: usize,
}

fn tokens_of(tree: &Tree, text: &str) -> Vec<Token<usize>> {
    let mut tokens = Vec::new();
    let mut pending = vec![Visit {
        node: tree.root_node(),
        anchors: Vec::new(),
        catch: None,
        own_catch: None,
        stretch: Stretch::default(),
        parent_kind: "",
        function: None,
        branch: 0,
        is_unconditional: true,
        after: 0,
        parent_start: 0,
    }];
    let mut branches = 1..;
    while let Some(visit) = pending.pop() {
        let node = visit.node;
        if node.child_count() == 0 || matches!(node.kind(), "string" | "regex") {
            tokens.extend(token(visit, text));
            continue;
        }
        let (mut cursor, mut after, mut statements) = (node.walk(), node.start_byte(), 0);
        let (first_child, is_function) = (pending.len(), is_function(node));
        let mut stretch = visit.stretch.within(node, visit.parent_kind);
        let mut is_there = cursor.goto_first_child();
        while is_there {
            let (child, field) = (cursor.node(), cursor.field_name().unwrap_or_default());
            if !is_inert(node, child, field) {
                let mut next = Visit {
                    node: child,
                    after,
                    parent_start: node.start_byte(),
                    parent_kind: node.kind(),
                    own_catch: None,
                    ..visit.clone()
                };
                if let Some(stretch) = stretch.as_mut().filter(|_| field != "value") {
                    next.stretch = stretch.pass(child, text);
                }
                if !is_certain(node, field, text) {
                    (next.anchors, next.branch) = (Vec::new(), branches.next().unwrap_or_default());
                    next.is_unconditional = node.kind() == "program";
                } else if !node.kind().ends_with("_statement") && !node.kind().ends_with("_declaration") {
                    // Minifiers merge the statements of several branches, and credit the first with the result.
                    next.anchors.insert(0, node.start_byte());
                    next.anchors.truncate(MAX_ANCHORS);
                }
                if is_function {
                    (next.function, next.catch) = (Some(node.start_byte()), None);
                    next.stretch = Stretch::default();
                } else if node.kind() == "try_statement" && field == "body" {
                    next.own_catch = node.child_by_field_name("handler").map(|catch| catch.byte_range());
                } else if visit.own_catch.is_some() && statements > 0 {
                    next.catch.clone_from(&visit.own_catch);
                }
                next.stretch.is_uncounted |= may_be_skipped(node, child, field, text);
                statements += 1;
                pending.push(next);
            }
            (after, is_there) = (child.end_byte(), cursor.goto_next_sibling());
        }
        pending[first_child..].reverse();
    }
    tokens
}

fn token(visit: Visit, text: &str) -> Option<Token<usize>> {
    let Visit { node, anchors, catch, function, branch, is_unconditional, after, parent_start, .. } = visit;
    let bytes = node.byte_range();
    let first = text.get(bytes.clone())?.trim().chars().next()?;
    let place = match node.kind() {
        "jsx_text" => after..bytes.end,
        // V8 counts `&&` with what follows it, and maps seldom name an operator.
        _ if !node.is_named() && !first.is_alphabetic() => parent_start..parent_start,
        _ => bytes.clone(),
    };
    let (starts_function, is_named) = (function == Some(place.start), node.is_named());
    Some(Token {
        bytes,
        place,
        anchors,
        catch,
        stretch: visit.stretch,
        function,
        branch,
        is_unconditional,
        starts_function,
        is_quoted: false,
        is_named,
    })
}

pub(super) fn is_function(node: Node) -> bool {
    node.is_named() && FUNCTIONS.contains(&node.kind())
}

pub(super) fn lists(kinds: &str, node: Node) -> bool {
    kinds.split(' ').any(|kind| kind == node.kind())
}

fn is_inert(parent: Node, node: Node, field: &str) -> bool {
    let only_child_is =
        |kind| node.named_child_count() == 1 && node.named_child(0).is_some_and(|it| it.kind() == kind);
    match (parent.kind(), node.kind()) {
        // A function's name is also what exports and hot reloading refer to.
        (kind, _) if field == "name" && FUNCTIONS.contains(&kind) => true,
        ("public_field_definition", _) => field != "value",
        (kind, "<" | ">") => kind != "binary_expression",
        ("as_expression" | "satisfies_expression", _) => node.start_byte() > parent.start_byte(),
        // A directive, such as `'use client'`.
        (_, "expression_statement") => only_child_is("string"),
        (_, "export_statement") => node.child_by_field_name("source").is_some(),
        _ => lists(INERT, node),
    }
}

/// Whether the part in `field` is evaluated whenever `parent` is.
fn is_certain(parent: Node, field: &str, text: &str) -> bool {
    let may_stop_short = match parent.kind() {
        "binary_expression" => {
            let operator = parent.child_by_field_name("operator").map(|operator| operator.kind());
            field == "right" && matches!(operator, Some("&&" | "||" | "??"))
        }
        "call_expression" | "member_expression" | "subscript_expression" => {
            let mut cursor = parent.walk();
            let last_part = parent.named_children(&mut cursor).last().map_or(0, |part| part.start_byte());
            let chain = text.get(parent.start_byte()..last_part).unwrap_or_default();
            !matches!(field, "function" | "object") && chain.contains("?.")
        }
        _ => false,
    };
    !may_stop_short && lists(EVALUATE_THEIR_PARTS, parent)
}
