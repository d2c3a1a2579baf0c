//! What every language needs to turn a tree-sitter tree into terms.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Parser, Tree};

use super::{Kind, Source, Span, Term};

/// Trees nested deeper than this are not read.
pub(crate) const DEEPEST: usize = 400;
const MOST_TERMS_FOR_A_BYTE: usize = 64;

/// A language's grammar, and its way of turning one node into a term.
pub(crate) struct Grammar {
    pub(crate) language: fn(path: &str) -> tree_sitter::Language,
    pub(crate) lower: fn(&Lowering, Node) -> Term,
}

/// Why a tree is incomplete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    SyntaxError { line: usize },
    TooDeep,
}

pub(crate) struct Parsed {
    pub(crate) root: Term,
    pub(crate) flaw: Option<Flaw>,
}

impl Grammar {
    pub(crate) fn tree(&self, path: &str, text: &str) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&(self.language)(path)).ok()?;
        parser.parse(super::javascript::without_module_types(text).as_bytes(), None)
    }

    pub(crate) fn parse(&self, source: &Arc<Source>) -> Option<Parsed> {
        let tree = self.tree(&source.path, &source.text)?;
        let shared = Shared::default();
        let lowering = Lowering { grammar: self, source, text: &source.text, shift: 0, shared: &shared };
        let root = lowering.block(tree.root_node());
        let flaw = match first_error(tree.root_node()) {
            _ if shared.too_deep.get() => Some(Flaw::TooDeep),
            error => error.map(|node| Flaw::SyntaxError { line: node.start_position().row + 1 }),
        };
        Some(Parsed { root, flaw })
    }
}

fn first_error(root: Node) -> Option<Node> {
    let step =
        |node: &Node<'_>| (0..node.child_count()).position(|i| node.child(i).is_some_and(|c| c.has_error()));
    let mut node = root.has_error().then_some(root)?;
    while let Some(child) = step(&node).and_then(|index| node.child(index as u32)) {
        node = child;
    }
    Some(node)
}

#[derive(Default)]
struct Shared {
    depth: Cell<usize>,
    too_deep: Cell<bool>,
    structs: RefCell<Option<FxHashMap<String, Vec<Term>>>>,
}

pub(crate) struct Lowering<'a> {
    grammar: &'a Grammar,
    source: &'a Arc<Source>,
    /// The text that was parsed: the source, or a fragment that starts `shift` bytes into it.
    text: &'a str,
    shift: isize,
    shared: &'a Shared,
}

impl<'a> Lowering<'a> {
    pub(crate) fn term(&self, node: Node) -> Term {
        let depth = self.shared.depth.get();
        if depth >= DEEPEST {
            self.shared.too_deep.set(true);
            return self.nothing(node);
        }
        self.shared.depth.set(depth + 1);
        let term = (self.grammar.lower)(self, node);
        self.shared.depth.set(depth);
        // `a++` names `a` twice, so each level of such nesting doubles what a walk must visit.
        if term.size() as usize > (node.byte_range().len() + 16) * MOST_TERMS_FOR_A_BYTE {
            self.shared.too_deep.set(true);
            return self.nothing(node);
        }
        term
    }

    pub(crate) fn make(&self, node: Node, kind: Kind, text: &str, parts: Vec<Term>) -> Term {
        let place = |byte: usize| byte.saturating_add_signed(self.shift);
        let span = Span {
            source: self.source.clone(),
            start: place(node.start_byte()),
            end: place(node.end_byte()),
        };
        Term::new(kind, text, parts, span)
    }

    pub(crate) fn text(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub(crate) fn field_text(&self, node: Node, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub(crate) fn nothing(&self, node: Node) -> Term {
        self.make(node, Kind::Nothing, "", Vec::new())
    }

    /// The node's own text, as a term of this kind.
    pub(crate) fn word(&self, node: Node, kind: Kind) -> Term {
        self.make(node, kind, self.text(node), Vec::new())
    }

    pub(crate) fn constant(&self, node: Node, text: &str) -> Term {
        self.make(node, Kind::Constant, text, Vec::new())
    }

    pub(crate) fn field(&self, node: Node, field: &str) -> Term {
        node.child_by_field_name(field).map_or_else(|| self.nothing(node), |child| self.term(child))
    }

    /// A term of this kind whose parts are these fields.
    pub(crate) fn shape(&self, node: Node, kind: Kind, text: &str, fields: &[&str]) -> Term {
        self.make(node, kind, text, fields.iter().map(|field| self.field(node, field)).collect())
    }

    /// The named children, without comments.
    pub(crate) fn nodes<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
    }

    pub(crate) fn field_nodes<'t>(&self, node: Node<'t>, field: &str) -> Vec<Node<'t>> {
        node.children_by_field_name(field, &mut node.walk()).filter(Node::is_named).collect()
    }

    pub(crate) fn terms(&self, nodes: &[Node]) -> Vec<Term> {
        nodes.iter().map(|node| self.term(*node)).collect()
    }

    pub(crate) fn children(&self, node: Node) -> Vec<Term> {
        self.terms(&self.nodes(node))
    }

    /// The children of a field, such as a call's arguments.
    pub(crate) fn children_of(&self, node: Node, field: &str) -> Vec<Term> {
        node.child_by_field_name(field).map(|child| self.children(child)).unwrap_or_default()
    }

    /// The first child, for nodes that only wrap another.
    pub(crate) fn inner(&self, node: Node) -> Term {
        self.nodes(node).first().map_or_else(|| self.nothing(node), |child| self.term(*child))
    }

    pub(crate) fn wrap(&self, node: Node, kind: Kind, text: &str) -> Term {
        self.make(node, kind, text, vec![self.inner(node)])
    }

    pub(crate) fn gather(&self, node: Node, kind: Kind) -> Term {
        self.make(node, kind, "", self.children(node))
    }

    pub(crate) fn list(&self, node: Node, items: Vec<Term>) -> Term {
        self.make(node, Kind::List, "", items)
    }

    pub(crate) fn block(&self, node: Node) -> Term {
        self.gather(node, Kind::Block)
    }

    pub(crate) fn call(&self, node: Node, callee: Term, mut arguments: Vec<Term>) -> Term {
        arguments.insert(0, callee);
        self.make(node, Kind::Call, "", arguments)
    }

    pub(crate) fn binary(&self, node: Node) -> Term {
        self.shape(node, Kind::Operator, self.field_text(node, "operator"), &["left", "right"])
    }

    /// `a = b`, and `a += b` as `a = a + b`.
    pub(crate) fn assignment(&self, node: Node) -> Term {
        let (target, mut value) = (self.field(node, "left"), self.field(node, "right"));
        let operator = self.field_text(node, "operator").trim_end_matches('=');
        if !operator.is_empty() {
            value = target.joined(operator, &value);
        }
        self.make(node, Kind::Assign, "", vec![target, value])
    }

    /// `a++` and `a--`.
    pub(crate) fn step(&self, node: Node) -> Term {
        let target = self.inner(node);
        let value =
            target.joined(if self.text(node).contains("++") { "+" } else { "-" }, &target.numeral(1.0));
        self.make(node, Kind::Assign, "", vec![target, value])
    }

    pub(crate) fn binding(&self, node: Node, declared: &str, pattern: Term, value: Term) -> Term {
        self.make(node, Kind::Let, declared, vec![pattern, value, self.list(node, Vec::new())])
    }

    /// A function. A body that is not a block is the value that it returns.
    pub(crate) fn function(&self, node: Node, name: &str, parameters: Vec<Term>, marks: Vec<Term>) -> Term {
        let mut body = self.field(node, "body");
        if !matches!(body.kind(), Kind::Block | Kind::Nothing) {
            body = body.derive(Kind::Block, "", vec![body.derive(Kind::Return, "", vec![body.clone()])]);
        }
        self.make(node, Kind::Function, name, vec![self.list(node, parameters), body, self.list(node, marks)])
    }

    /// A switch as a chain of `if`s. A case without a condition is the default.
    pub(crate) fn cases(&self, node: Node, cases: Vec<(Option<Term>, Term)>) -> Term {
        if cases.len() > DEEPEST / 4 {
            let apart = cases.into_iter().map(|case| self.cases(node, vec![case]));
            return self.make(node, Kind::Block, "", apart.collect());
        }
        let default = cases.iter().find(|(condition, _)| condition.is_none());
        let last = default.map_or_else(|| self.nothing(node), |(_, body)| body.clone());
        cases.into_iter().rev().fold(last, |otherwise, (condition, body)| match condition {
            Some(condition) => body.derive(Kind::If, "", vec![condition, body.clone(), otherwise]),
            None => otherwise,
        })
    }

    /// Any node that has no shape of its own.
    pub(crate) fn other(&self, node: Node) -> Term {
        match self.children(node) {
            parts if parts.is_empty() => self.word(node, Kind::Other),
            parts => self.make(node, Kind::Other, node.kind(), parts),
        }
    }

    /// A type or a dotted name, by its last word and without its type arguments.
    pub(crate) fn type_name(&self, node: Node) -> Term {
        let text = self.text(node).split(['<', '{', '(']).next().unwrap_or_default();
        let mut words = text.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
        self.make(node, Kind::Name, words.find(|word| !word.is_empty()).unwrap_or_default(), Vec::new())
    }

    pub(crate) fn number(&self, node: Node) -> Term {
        self.make(node, Kind::Number, &super::literals::number(self.text(node)), Vec::new())
    }

    pub(crate) fn string(&self, node: Node, content: &str) -> Term {
        self.make(node, Kind::Text, &super::literals::unescape(content), Vec::new())
    }

    /// A string between single characters, such as `"…"` or `'…'`.
    pub(crate) fn quoted(&self, node: Node) -> Term {
        let text = self.text(node);
        self.string(node, text.get(1..text.len().saturating_sub(1)).unwrap_or_default())
    }

    /// Parses a stretch of the text again, between `prefix` and `suffix`: a macro's argument.
    pub(crate) fn reparse(&self, prefix: &str, range: std::ops::Range<usize>, suffix: &str) -> Option<Term> {
        let text = format!("{prefix}{}{suffix}", self.text.get(range.clone())?);
        let tree =
            self.grammar.tree(&self.source.path, &text).filter(|tree| !tree.root_node().has_error())?;
        let shift = self.shift + range.start as isize - prefix.len() as isize;
        Some(Lowering { text: &text, shift, ..*self }.inner(tree.root_node()))
    }

    /// The fields of a struct that this file declares. `find` lists them all, once.
    pub(crate) fn struct_fields(
        &self,
        name: &str,
        find: impl FnOnce() -> FxHashMap<String, Vec<Term>>,
    ) -> Vec<Term> {
        let mut structs = self.shared.structs.borrow_mut();
        structs.get_or_insert_with(find).get(name).cloned().unwrap_or_default()
    }
}
