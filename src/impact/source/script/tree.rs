//! A syntax tree in one array, which is cheap to walk many times. Its node kinds are tree-sitter's.
//!
//! A string and a type have no children, and comments and JSX text have no nodes.

use super::{direct, grammar};
use crate::impact::source::summary::Problem;

pub(super) const DEEPEST: usize = 400;

#[derive(Clone, Default)]
pub(super) struct Entry {
    pub kind: &'static str,
    pub field: &'static str,
    pub named: bool,
    pub broken: bool,
    pub start: usize,
    pub end: usize,
    pub parent: usize,
    /// The place of the first entry after its descendants.
    pub after: usize,
}

pub(super) struct Tree<'s> {
    source: &'s str,
    entries: Vec<Entry>,
}

impl<'s> Tree<'s> {
    pub(super) fn parse(source: &'s str, jsx: bool) -> Result<Self, Problem> {
        let entries = direct::parse(source, jsx).map_or_else(|| grammar::parse(source, jsx), Ok)?;
        Ok(Self { source, entries })
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node { tree: self, at: 0 }
    }
}

/// Whether every node of this kind is a type, and nothing more.
pub(super) fn is_type_kind(kind: &str) -> bool {
    matches!(
        kind,
        "type_annotation"
            | "type_arguments"
            | "type_parameters"
            | "type_alias_declaration"
            | "interface_declaration"
            | "function_signature"
            | "method_signature"
            | "abstract_method_signature"
            | "index_signature"
            | "implements_clause"
    )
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

    /// The sibling before it.
    pub(super) fn previous(self) -> Option<Self> {
        let mut node = Self { at: self.at.checked_sub(1)?, ..self };
        while node != self.parent() && node.parent() != self.parent() {
            node = node.parent();
        }
        (node != self.parent()).then_some(node)
    }

    /// Whether the compiler erases it.
    pub(super) fn is_type(self) -> bool {
        match self.kind() {
            // Each use of a constant enum becomes its value.
            "ambient_declaration" => !self.child("enum_declaration").is_some_and(|inner| inner.has("const")),
            "public_field_definition" => {
                (self.has("declare") || self.has("abstract")) && !self.has("decorator")
            }
            "internal_module" | "module" => {
                self.field("body").is_none_or(|body| body.children().all(Self::is_type))
            }
            "export_statement" => self.field("declaration").is_some_and(Self::is_type),
            "expression_statement" => self.first().is_some_and(Self::is_type),
            kind => is_type_kind(kind),
        }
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
