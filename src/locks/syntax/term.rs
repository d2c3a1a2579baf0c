//! The small syntax tree that all five languages are lowered to. Two terms are equal when they say
//! the same thing, wherever and however they were written.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Span;

/// What a term is. Each comment gives its text, then its parts in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// An absent part.
    Nothing,
    Name,
    Text,
    Number,
    /// `true`, `false`, `null` or `undefined`.
    Constant,
    Regex,
    /// Name \[object\].
    Member,
    /// \[object, index\].
    Index,
    /// \[callee, arguments…\]; constructors and macros too.
    Call,
    /// \[key, value\]: a field, or a named argument.
    Pair,
    List,
    /// Type name \[pairs…\].
    Record,
    /// Operator \[operands…\].
    Operator,
    /// \[pieces…\] of an interpolated string.
    Template,
    /// \[promise\].
    Await,
    /// Name \[parameters, body, marks\]. Marks are decorators, annotations and attributes.
    Function,
    /// Name \[bases, body, marks\]; Rust's modules too.
    Class,
    Block,
    /// Declared type \[pattern, value, marks\].
    Let,
    /// \[target, value\].
    Assign,
    /// \[condition, then, else\].
    If,
    /// \[pattern, items, body\].
    For,
    /// \[head, body\] of any other loop.
    Loop,
    /// \[body, handlers, finally\]; a handler is a `Pair` of its exception's `Let` and its body.
    Try,
    /// \[resources, body\].
    With,
    /// \[value\].
    Return,
    /// \[value\].
    Throw,
    /// `break` or `continue`.
    Jump,
    /// Module \[pairs of local and imported name…\]; `*` imports the module itself.
    Import,
    /// The grammar's own name \[children…\].
    Other,
}

#[derive(Debug)]
struct Node {
    kind: Kind,
    text: Box<str>,
    parts: Vec<Term>,
    span: Span,
    hash: u64,
    size: u32,
    depth: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Term(Arc<Node>);

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.0.hash == other.0.hash
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Term {
    pub(crate) fn new(kind: Kind, text: &str, parts: Vec<Term>, span: Span) -> Self {
        let mut hasher = rustc_hash::FxHasher::default();
        (kind, text).hash(&mut hasher);
        if kind == Kind::Record {
            // The order of fields means nothing.
            let mixed = parts.iter().map(|part| part.0.hash ^ (part.0.hash >> 29));
            hasher.write_u64(mixed.fold(0, u64::wrapping_add));
        } else {
            parts.hash(&mut hasher);
        }
        let hash = hasher.finish();
        let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let size = parts.iter().fold(1u32, |sum, part| sum.saturating_add(part.0.size));
        let depth = parts.iter().map(|part| part.0.depth).max().unwrap_or(0) + 1;
        Self(Arc::new(Node { kind, text: text.into(), parts, span, hash, size, depth }))
    }

    /// A new term at this one's place.
    pub(crate) fn derive(&self, kind: Kind, text: &str, parts: Vec<Term>) -> Self {
        Self::new(kind, text, parts, self.0.span.clone())
    }

    pub(crate) fn leaf(&self, kind: Kind, text: &str) -> Self {
        self.derive(kind, text, Vec::new())
    }

    pub(crate) fn with_parts(&self, parts: Vec<Term>) -> Self {
        self.derive(self.kind(), self.text(), parts)
    }

    /// `operator` applied to this term alone.
    pub(crate) fn under(&self, operator: &str) -> Self {
        self.derive(Kind::Operator, operator, vec![self.clone()])
    }

    pub(crate) fn joined(&self, operator: &str, right: &Term) -> Self {
        self.derive(Kind::Operator, operator, vec![self.clone(), right.clone()])
    }

    pub(crate) fn member(&self, name: &str) -> Self {
        self.derive(Kind::Member, name, vec![self.clone()])
    }

    pub(crate) fn paired(&self, value: Term) -> Self {
        self.derive(Kind::Pair, "", vec![self.clone(), value])
    }

    pub(crate) fn list(&self, items: &[Term]) -> Self {
        self.derive(Kind::List, "", items.to_vec())
    }

    pub(crate) fn nothing(&self) -> Self {
        self.leaf(Kind::Nothing, "")
    }

    pub(crate) fn boolean(&self, value: bool) -> Self {
        self.leaf(Kind::Constant, if value { "true" } else { "false" })
    }

    pub(crate) fn numeral(&self, value: f64) -> Self {
        self.leaf(Kind::Number, &value.to_string())
    }

    pub(crate) fn kind(&self) -> Kind {
        self.0.kind
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn parts(&self) -> &[Term] {
        &self.0.parts
    }

    /// A part that the term's kind promises. A tree with syntax errors may lack it, and the term
    /// then stands in for it.
    pub(crate) fn part(&self, index: usize) -> Term {
        self.0.parts.get(index).cloned().unwrap_or_else(|| self.nothing())
    }

    pub(crate) fn span(&self) -> &Span {
        &self.0.span
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        self.0.hash
    }

    pub(crate) fn size(&self) -> u32 {
        self.0.size
    }

    pub(crate) fn depth(&self) -> u32 {
        self.0.depth
    }

    pub(crate) fn is(&self, kind: Kind, text: &str) -> bool {
        self.kind() == kind && self.text() == text
    }

    pub(crate) fn is_nothing(&self) -> bool {
        self.kind() == Kind::Nothing
    }

    pub(crate) fn is_null(&self) -> bool {
        self.is(Kind::Constant, "null") || self.is(Kind::Constant, "undefined")
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self.kind(), Kind::Text | Kind::Number | Kind::Constant | Kind::Regex)
    }

    /// Whether the term is data alone, with no name or call in it.
    pub(crate) fn is_literal(&self) -> bool {
        let container = matches!(self.kind(), Kind::List | Kind::Record | Kind::Pair);
        self.is_scalar() || container && self.parts().iter().all(Term::is_literal)
    }

    pub(crate) fn number(&self) -> Option<f64> {
        (self.kind() == Kind::Number).then(|| self.text().parse().ok())?
    }

    /// The operands, if this is `operator`.
    pub(crate) fn operands(&self, operator: &str) -> Option<&[Term]> {
        self.is(Kind::Operator, operator).then(|| self.parts())
    }

    /// The last name of `a.b.name` or `a.b.name(…)`, or nothing.
    pub(crate) fn name(&self) -> &str {
        match (self.kind(), self.parts().first()) {
            (Kind::Name | Kind::Member, _) => self.text(),
            (Kind::Call, Some(callee)) => callee.name(),
            _ => "",
        }
    }

    /// The `a.b` of `a.b.name` or `a.b.name(…)`.
    pub(crate) fn receiver(&self) -> Option<&Term> {
        match self.kind() {
            Kind::Member => self.parts().first(),
            Kind::Call => self.parts().first()?.receiver(),
            _ => None,
        }
    }

    pub(crate) fn arguments(&self) -> &[Term] {
        match self.kind() {
            Kind::Call => self.parts().get(1..).unwrap_or_default(),
            _ => &[],
        }
    }

    /// The arguments that have no name.
    pub(crate) fn positional(&self) -> Vec<Term> {
        self.arguments().iter().filter(|argument| argument.kind() != Kind::Pair).cloned().collect()
    }

    /// A record's field, or a call's named argument.
    pub(crate) fn field(&self, key: &str) -> Option<&Term> {
        self.pairs().filter(|(name, _)| name.text() == key && name.is_scalar()).last().map(|(_, value)| value)
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = (&Term, &Term)> {
        self.parts().iter().filter_map(|part| match (part.kind(), part.parts()) {
            (Kind::Pair, [key, value]) => Some((key, value)),
            _ => None,
        })
    }

    /// This term and all below it, outermost first.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.parts().iter().rev());
            Some(next)
        })
    }

    pub(crate) fn contains(&self, other: &Term) -> bool {
        self.walk().any(|term| term == other)
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.walk().any(|term| matches!(term.kind(), Kind::Name | Kind::Member) && term.text() == name)
    }

    /// The steps of `a.b(…).c`, from the left: `a`, `a.b(…)` and `a.b(…).c`.
    pub(crate) fn links(&self) -> Vec<&Term> {
        let mut links: Vec<&Term> = std::iter::successors(Some(self), |link| link.receiver()).collect();
        links.reverse();
        links
    }

    /// The first name of `a.b(…).c`.
    pub(crate) fn root(&self) -> &str {
        self.receiver().map_or_else(|| self.name(), Term::root)
    }
}
