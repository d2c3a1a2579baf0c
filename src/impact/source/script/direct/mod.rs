//! The fast path to a syntax tree: recursive descent over everyday JavaScript, TypeScript and JSX.
//!
//! It builds tree-sitter's nodes, under the same names, and recovers from nothing. At an error or
//! at rare syntax it gives up, and tree-sitter reads the file.

mod declarations;
mod expressions;
mod jsx;
mod literals;
mod modules;
mod statements;
mod types;

use super::lexer::{self, Kind, Token};
use super::tree::{DEEPEST, Entry};

/// None once the parser has given up.
type Step = Option<()>;

/// How deep it recurses, which a small stack must hold.
const MOST_OPEN: usize = 150;
/// How many times over it may read the source while it tries alternatives.
const MOST_READINGS: usize = 8;

pub(super) fn parse(source: &str, jsx: bool) -> Option<Vec<Entry>> {
    let mut parser = Parser {
        source,
        jsx,
        token: lexer::next(source, 0),
        taken: 0,
        nodes: Vec::with_capacity(source.len() / 3),
        open: 0,
        fuel: (source.len() + 100) * MOST_READINGS,
    };
    parser.node("program", |parser| {
        while parser.token.kind != Kind::End {
            parser.statement()?;
        }
        Some(())
    })?;
    parents_first(&parser.nodes)
}

struct Parser<'s> {
    source: &'s str,
    jsx: bool,
    /// The next token.
    token: Token<'s>,
    /// Where the last token ended.
    taken: usize,
    /// Children come before their parent, so that an operator can wrap what was read before it.
    nodes: Vec<Closed>,
    open: usize,
    fuel: usize,
}

struct Closed {
    kind: &'static str,
    field: &'static str,
    named: bool,
    mark: Mark,
    end: usize,
}

/// Where a node starts: among the nodes, and in the source.
#[derive(Clone, Copy)]
struct Mark {
    first: usize,
    start: usize,
}

impl<'s> Parser<'s> {
    fn is(&self, text: &str) -> bool {
        self.token.text == text
    }

    fn peek(&self) -> Token<'s> {
        lexer::next(self.source, self.token.end())
    }

    /// The source from the next token on.
    fn rest(&self) -> &'s str {
        &self.source[self.token.start..]
    }

    fn jump(&mut self, to: usize) {
        if self.fuel == 0 {
            self.token = Token { kind: Kind::Unknown, text: "", start: to, starts_line: false };
        } else {
            self.token = lexer::next(self.source, to);
            self.fuel = self.fuel.saturating_sub(self.token.end() - to);
        }
    }

    /// Makes the next token this long, where the grammar knows better than the lexer.
    fn stretch(&mut self, length: usize) {
        self.token.text = &self.rest()[..length];
    }

    fn mark(&self) -> Mark {
        Mark { first: self.nodes.len(), start: self.token.start }
    }

    fn close(&mut self, mark: Mark, kind: &'static str) -> Step {
        self.nodes.push(Closed { kind, field: "", named: true, mark, end: self.taken });
        Some(())
    }

    fn take(&mut self, kind: &'static str, named: bool) -> Step {
        self.taken = self.token.end();
        self.nodes.push(Closed { kind, field: "", named, mark: self.mark(), end: self.taken });
        self.jump(self.taken);
        Some(())
    }

    /// Takes the next token as a named node.
    fn leaf(&mut self, kind: &'static str) -> Step {
        self.take(kind, true)
    }

    fn expect(&mut self, text: &'static str) -> Step {
        require(self.is(text))?;
        self.take(text, false)
    }

    fn eat(&mut self, text: &'static str) -> bool {
        self.expect(text).is_some()
    }

    fn expect_any(&mut self, texts: &[&'static str]) -> Step {
        self.take(texts.iter().find(|text| self.is(text))?, false)
    }

    fn last_kind(&self) -> &'static str {
        self.nodes.last().map_or("", |node| node.kind)
    }

    /// Names the field by which its parent will hold the last node.
    fn role(&mut self, field: &'static str) -> Step {
        self.nodes.last_mut().map(|node| node.field = field)
    }

    fn field(&mut self, field: &'static str, read: impl FnOnce(&mut Self) -> Step) -> Step {
        read(self)?;
        self.role(field)
    }

    /// Reads a field that `sign` announces, if it is there.
    fn after(&mut self, sign: &'static str, field: &'static str, read: fn(&mut Self) -> Step) -> Step {
        if self.eat(sign) { self.field(field, read) } else { Some(()) }
    }

    /// Every recursion passes through here.
    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Step) -> Step {
        require(self.open < MOST_OPEN)?;
        self.open += 1;
        let step = read(self);
        self.open -= 1;
        step
    }

    fn node(&mut self, kind: &'static str, read: impl FnOnce(&mut Self) -> Step) -> Step {
        let mark = self.mark();
        read(self)?;
        self.close(mark, kind)
    }

    /// Checks some syntax, and keeps no node of it.
    fn skip(&mut self, read: impl FnOnce(&mut Self) -> Step) -> Step {
        let first = self.nodes.len();
        read(self)?;
        self.nodes.truncate(first);
        Some(())
    }

    /// A node without children, as a type is.
    fn opaque(&mut self, kind: &'static str, read: impl FnOnce(&mut Self) -> Step) -> Step {
        self.node(kind, |parser| parser.skip(read))
    }

    /// Reads something if it is there, and otherwise goes back.
    fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Step) -> bool {
        let (first, token, taken) = (self.nodes.len(), self.token, self.taken);
        let is_there = read(self).is_some();
        if !is_there {
            self.nodes.truncate(first);
            (self.token, self.taken) = (token, taken);
        }
        is_there
    }

    /// Items between brackets, with commas between them.
    fn list(&mut self, [open, close]: [&'static str; 2], mut item: impl FnMut(&mut Self) -> Step) -> Step {
        self.expect(open)?;
        while !self.is(close) {
            item(self)?;
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close)
    }

    fn is_at_end_of_statement(&self) -> bool {
        self.is(";") || self.is("}") || self.token.starts_line || self.token.kind == Kind::End
    }

    fn semicolon(&mut self) -> Step {
        require(self.eat(";") || self.is_at_end_of_statement())
    }

    /// Any word, a reserved one too.
    fn word(&mut self, kind: &'static str) -> Step {
        require(self.token.kind == Kind::Word && !self.token.text.starts_with('#'))?;
        self.leaf(kind)
    }

    fn identifier(&mut self) -> Step {
        require(!is_reserved(self.token.text))?;
        self.word("identifier")
    }
}

fn require(condition: bool) -> Step {
    condition.then_some(())
}

#[rustfmt::skip]
fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "await" | "break" | "case" | "catch" | "class" | "const" | "continue" | "debugger" | "default"
            | "delete" | "do" | "else" | "enum" | "export" | "extends" | "false" | "finally" | "for"
            | "function" | "if" | "import" | "in" | "instanceof" | "let" | "new" | "null" | "return"
            | "super" | "switch" | "this" | "throw" | "true" | "try" | "typeof" | "undefined" | "var"
            | "void" | "while" | "with" | "yield"
    )
}

/// A node's new place is that of its first descendant, plus one for each of its ancestors.
fn parents_first(nodes: &[Closed]) -> Option<Vec<Entry>> {
    let mut entries = vec![Entry::default(); nodes.len()];
    let mut ancestors: Vec<(usize, usize)> = Vec::new();
    for (at, &Closed { kind, field, named, mark: Mark { first, start }, end }) in
        nodes.iter().enumerate().rev()
    {
        while ancestors.pop_if(|&mut (first, _)| first > at).is_some() {}
        require(ancestors.len() <= DEEPEST)?;
        let (place, after) = (first + ancestors.len(), at + 1 + ancestors.len());
        let parent = ancestors.last().map_or(0, |&(_, place)| place);
        entries[place] = Entry { kind, field, named, broken: false, start, end, parent, after };
        ancestors.push((first, place));
    }
    Some(entries)
}
