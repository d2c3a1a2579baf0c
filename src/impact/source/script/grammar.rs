//! Tree-sitter's reading of a script, which covers all syntax and survives errors.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use super::lexer::instructs_the_bundler;
use super::tree::{DEEPEST, Entry, is_type_kind};
use crate::impact::source::summary::Problem;

struct Grammar {
    language: Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

impl Grammar {
    fn new(language: Language) -> Self {
        let kinds = (0..=u16::MAX).take(language.node_kind_count());
        let fields = (0..=u16::MAX).take(language.field_count() + 1);
        Self {
            kinds: kinds.map(|id| merged(language.node_kind_for_id(id).unwrap_or("")).to_owned()).collect(),
            fields: fields.map(|id| language.field_name_for_id(id).unwrap_or("").to_owned()).collect(),
            language,
        }
    }
}

fn merged(kind: &str) -> &str {
    if matches!(kind, "type_predicate_annotation" | "asserts_annotation") { "type_annotation" } else { kind }
}

static TYPESCRIPT: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()));
static TSX: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into()));

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub(super) fn parse(source: &str, jsx: bool) -> Result<Vec<Entry>, Problem> {
    let grammar: &Grammar = if jsx { &TSX } else { &TYPESCRIPT };
    let mut tree = run(grammar, source.as_bytes())?;
    // The second is read as two comparisons, without an error.
    if tree.root_node().has_error() || source.contains("<typeof import") {
        let repaired = super::repair::for_the_grammar(source, jsx);
        if repaired != source.as_bytes() {
            tree = run(grammar, &repaired)?;
        }
    }
    flatten(grammar, &tree, source)
}

fn run(grammar: &Grammar, source: &[u8]) -> Result<tree_sitter::Tree, Problem> {
    // Error recovery can take quadratic time. Counting steps, unlike a clock, is repeatable.
    let mut steps_left = source.len() / 10 + 1000;
    let mut count = |_: &ParseState| {
        steps_left = steps_left.saturating_sub(1);
        if steps_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar.language).map_err(|_| Problem::Syntax)?;
        let options = ParseOptions::new().progress_callback(&mut count);
        let mut read = |offset: usize, _| source.get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options)).ok_or(Problem::Syntax)
    })
}

fn flatten(grammar: &'static Grammar, tree: &tree_sitter::Tree, source: &str) -> Result<Vec<Entry>, Problem> {
    let mut entries: Vec<Entry> = Vec::with_capacity(tree.root_node().descendant_count());
    let mut open: Vec<usize> = Vec::new();
    let mut cursor = tree.walk();
    let any_broken = tree.root_node().has_error();
    loop {
        let node = cursor.node();
        let kind = grammar.kinds.get(usize::from(node.kind_id())).map_or("ERROR", String::as_str);
        let parent = open.last().copied().unwrap_or(0);
        let is_asserted_type = entries.last().is_some_and(|keyword| {
            keyword.parent == parent
                && matches!(keyword.kind, "as" | "satisfies")
                && entries[parent].kind.ends_with("_expression")
        });
        let is_kept = match kind {
            "comment" => instructs_the_bundler(source.get(node.byte_range()).unwrap_or("")),
            "jsx_text" | "html_character_reference" => false,
            _ => !is_asserted_type,
        };
        if is_kept {
            entries.push(Entry {
                kind,
                field: cursor.field_id().map_or("", |id| &grammar.fields[usize::from(id.get())]),
                named: node.is_named(),
                broken: any_broken && node.has_error(),
                start: node.start_byte(),
                end: node.end_byte(),
                parent,
                after: entries.len() + 1,
            });
        }
        if is_kept && kind != "string" && !is_type_kind(kind) && cursor.goto_first_child() {
            open.push(entries.len() - 1);
            if open.len() > DEEPEST {
                return Err(Problem::TooDeep);
            }
            continue;
        }
        while !cursor.goto_next_sibling() {
            let Some(parent) = open.pop() else { return Ok(entries) };
            entries[parent].after = entries.len();
            cursor.goto_parent();
        }
    }
}
