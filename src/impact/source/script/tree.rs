//! A syntax tree, copied from tree-sitter into one array that is cheap to walk many times.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use crate::impact::source::summary::Problem;

const DEEPEST: usize = 400;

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
            kinds: kinds.map(|id| language.node_kind_for_id(id).unwrap_or("").to_owned()).collect(),
            fields: fields.map(|id| language.field_name_for_id(id).unwrap_or("").to_owned()).collect(),
            language,
        }
    }
}

static TYPESCRIPT: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()));
static TSX: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into()));

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

struct Entry {
    kind: &'static str,
    field: &'static str,
    named: bool,
    broken: bool,
    start: usize,
    end: usize,
    parent: usize,
    /// The place of the first entry after its descendants.
    after: usize,
}

pub(super) struct Tree<'s> {
    source: &'s str,
    entries: Vec<Entry>,
}

impl<'s> Tree<'s> {
    pub(super) fn parse(source: &'s str, jsx: bool) -> Result<Self, Problem> {
        let grammar: &Grammar = if jsx { &TSX } else { &TYPESCRIPT };
        let mut tree = parse(grammar, source.as_bytes())?;
        // The second is read as two comparisons, without an error.
        if tree.root_node().has_error() || source.contains("<typeof import") {
            let repaired = super::repair::for_the_grammar(source, jsx);
            if repaired != source.as_bytes() {
                tree = parse(grammar, &repaired)?;
            }
        }
        Ok(Self { source, entries: flatten(grammar, &tree, source)? })
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node { tree: self, at: 0 }
    }
}

fn parse(grammar: &Grammar, source: &[u8]) -> Result<tree_sitter::Tree, Problem> {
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
        if kind != "comment" || instructs_the_bundler(source.get(node.byte_range()).unwrap_or("")) {
            entries.push(Entry {
                kind,
                field: cursor.field_id().map_or("", |id| &grammar.fields[usize::from(id.get())]),
                named: node.is_named(),
                broken: any_broken && node.has_error(),
                start: node.start_byte(),
                end: node.end_byte(),
                parent: open.last().copied().unwrap_or(0),
                after: entries.len() + 1,
            });
        }
        if cursor.goto_first_child() {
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

fn instructs_the_bundler(comment: &str) -> bool {
    let body = comment.trim_start_matches(['/', '*', ' ']);
    ["webpackIgnore", "webpackMode", "turbopackIgnore", "@vite-ignore"]
        .iter()
        .any(|hint| body.starts_with(hint))
}

#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    tree: &'t Tree<'t>,
    at: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.at]
    }

    pub(super) fn kind(self) -> &'static str {
        self.entry().kind
    }

    /// The field by which its parent holds it, or `""`.
    pub(super) fn role(self) -> &'static str {
        self.entry().field
    }

    pub(super) fn is_named(self) -> bool {
        self.entry().named
    }

    pub(super) fn is_broken(self) -> bool {
        self.entry().broken
    }

    pub(super) fn start(self) -> usize {
        self.entry().start
    }

    pub(super) fn text(self) -> &'t str {
        self.tree.source.get(self.entry().start..self.entry().end).unwrap_or("")
    }

    /// The source between this node and a later one.
    pub(super) fn text_until(self, next: Self) -> &'t str {
        self.tree.source.get(self.entry().end..next.start()).unwrap_or("")
    }

    pub(super) fn parent(self) -> Self {
        Self { at: self.entry().parent, ..self }
    }

    /// Its children, punctuation and keywords included.
    pub(super) fn tokens(self) -> impl Iterator<Item = Node<'t>> {
        let within = move |at: usize| (at < self.entry().after).then_some(Self { at, ..self });
        std::iter::successors(within(self.at + 1), move |child| within(child.entry().after))
    }

    pub(super) fn children(self) -> impl Iterator<Item = Node<'t>> {
        self.tokens().filter(|child| child.is_named() && child.kind() != "comment")
    }

    pub(super) fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        (self.at..self.entry().after).map(move |at| Self { at, ..self })
    }

    pub(super) fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        self.tokens().find(|child| child.role() == name)
    }

    pub(super) fn child(self, kind: &str) -> Option<Self> {
        self.tokens().find(|child| child.kind() == kind)
    }

    pub(super) fn has(self, kind: &str) -> bool {
        self.child(kind).is_some()
    }

    pub(super) fn is_wrapper(self) -> bool {
        matches!(
            self.kind(),
            "parenthesized_expression"
                | "as_expression"
                | "satisfies_expression"
                | "non_null_expression"
                | "instantiation_expression"
                | "type_assertion"
        )
    }

    /// The expression inside any parentheses and type assertions.
    pub(super) fn bare(self) -> Self {
        let inner = || self.children().find(|child| child.kind() != "type_arguments");
        self.is_wrapper().then(inner).flatten().map_or(self, Self::bare)
    }

    /// The outermost of the parentheses and type assertions around it.
    pub(super) fn wrapped(self) -> Self {
        if self.parent().is_wrapper() { self.parent().wrapped() } else { self }
    }

    pub(super) fn is_function(self) -> bool {
        matches!(
            self.kind(),
            "arrow_function"
                | "function_expression"
                | "function_declaration"
                | "generator_function"
                | "generator_function_declaration"
                | "method_definition"
        )
    }

    /// A call's or a construction's arguments, unwrapped.
    pub(super) fn arguments(self) -> impl Iterator<Item = Node<'t>> {
        let list = self.field("arguments").filter(|list| list.kind() == "arguments");
        list.into_iter().flat_map(Self::children).map(Self::bare)
    }

    pub(super) fn callee(self) -> Option<Self> {
        self.field("function").or_else(|| self.field("constructor")).map(Self::bare)
    }

    /// `c` of `a.b.c`, and a plain name itself.
    pub(super) fn last_name(self) -> &'t str {
        match self.kind() {
            "member_expression" => self.field("property").map_or("", Self::text),
            "identifier" | "import" => self.text(),
            _ => "",
        }
    }

    /// `a` of `a.b().c`.
    pub(super) fn first_name(self) -> &'t str {
        match self.field("object").or_else(|| self.callee()) {
            Some(inner) => inner.bare().first_name(),
            None => self.last_name(),
        }
    }

    /// The name of an object's property or method, or of a JSX attribute.
    pub(super) fn key(self) -> &'t str {
        let key = match self.kind() {
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => Some(self),
            "spread_element" | "rest_pattern" | "jsx_expression" => None,
            _ => self.field("key").or_else(|| self.field("name")).or_else(|| self.first()),
        };
        key.map_or("", |key| key.text().trim_matches(['"', '\'']))
    }

    /// The value of an object's property.
    pub(super) fn property(self, key: &str) -> Option<Self> {
        let found = self.children().find(|property| property.key() == key)?;
        Some(found.field("value").map_or(found, Self::bare))
    }
}
