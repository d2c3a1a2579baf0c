//! Expressions, from the loosest operator to the tightest.

use super::{Kind, Mark, Parser, Step, require};

/// Loosest first.
const BINARY: [&[&str]; 12] = [
    &["??"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["===", "!==", "==", "!="],
    &["<", ">", "<=", ">=", "as", "satisfies", "in", "instanceof"],
    &["<<", ">>", ">>>"],
    &["+", "-"],
    &["*", "/", "%"],
    &["**"],
];
const UPDATING: [&str; 15] =
    ["+=", "-=", "*=", "/=", "%=", "**=", "&=", "|=", "^=", "<<=", ">>=", ">>>=", "&&=", "||=", "??="];
const UNARY: [&str; 7] = ["!", "-", "+", "~", "typeof", "void", "delete"];

impl Parser<'_> {
    /// One expression, or several with commas between them.
    pub(super) fn expressions(&mut self) -> Step {
        let mark = self.mark();
        self.expression()?;
        if self.is(",") {
            while self.eat(",") {
                self.expression()?;
            }
            self.close(mark, "sequence_expression")?;
        }
        Some(())
    }

    pub(super) fn expression(&mut self) -> Step {
        self.deeper(Self::assignment)
    }

    fn assignment(&mut self) -> Step {
        let (mark, first) = (self.mark(), self.token);
        if matches!(first.text, "(" | "<" | "async") && self.attempt(Self::arrow_head) {
            return self.arrow_body(mark);
        }
        if first.text == "yield" {
            return self.node("yield_expression", Self::yielded);
        }
        self.binary(0)?;
        match (self.token.text, self.last_kind()) {
            ("=>", "identifier") => {
                self.role("parameter")?;
                self.arrow_body(mark)
            }
            ("?", _) => {
                self.role("condition")?;
                self.after("?", "consequence", Self::expression)?;
                self.expect(":")?;
                self.field("alternative", Self::expression)?;
                self.close(mark, "ternary_expression")
            }
            ("=", "object" | "array") => {
                self.nodes.truncate(mark.first);
                self.token = first;
                self.pattern()?;
                self.assign(mark)
            }
            (operator, "identifier" | "member_expression" | "subscript_expression")
                if operator.ends_with('=') =>
            {
                self.assign(mark)
            }
            _ => Some(()),
        }
    }

    fn assign(&mut self, mark: Mark) -> Step {
        self.role("left")?;
        let is_plain = self.eat("=");
        if !is_plain {
            self.field("operator", |parser| parser.expect_any(&UPDATING))?;
        }
        self.field("right", Self::expression)?;
        self.close(mark, if is_plain { "assignment_expression" } else { "augmented_assignment_expression" })
    }

    fn yielded(&mut self) -> Step {
        self.expect("yield")?;
        if self.is_at_end_of_statement() {
            return Some(());
        }
        self.eat("*");
        self.expression()
    }

    fn arrow_head(&mut self) -> Step {
        require(!self.eat("async") || !self.token.starts_line)?;
        if self.token.kind == Kind::Word {
            self.field("parameter", Self::identifier)
        } else {
            self.signature()
        }?;
        require(self.is("=>"))
    }

    fn arrow_body(&mut self, mark: Mark) -> Step {
        self.expect("=>")?;
        self.field("body", if self.is("{") { Self::block } else { Self::expression })?;
        self.close(mark, "arrow_function")
    }

    /// The binary operator at the next token, and how tightly it binds.
    fn operator(&mut self) -> Option<(&'static str, usize)> {
        match self.token.text {
            "," | ")" | ";" | "}" | "]" => return None,
            "as" | "satisfies" if self.token.starts_line => return None,
            ">" => {
                let arrows = self.rest().bytes().take_while(|&byte| byte == b'>').count();
                self.stretch(arrows + usize::from(self.rest()[arrows..].starts_with('=')));
            }
            _ => {}
        }
        let within = |level: usize| Some((*BINARY[level].iter().find(|text| self.is(text))?, level));
        (0..BINARY.len()).find_map(within)
    }

    fn binary(&mut self, loosest: usize) -> Step {
        let mark = self.mark();
        self.unary()?;
        let mut previous = "";
        while let Some((operator, level)) = self.operator().filter(|&(_, level)| level >= loosest) {
            // Nobody compares a comparison, so these are type arguments that were not understood.
            require((std::mem::replace(&mut previous, operator), operator) != ("<", ">"))?;
            if matches!(operator, "as" | "satisfies") {
                self.expect(operator)?;
                self.skip(Self::any_type)?;
                self.close(mark, if operator == "as" { "as_expression" } else { "satisfies_expression" })?;
                continue;
            }
            self.role("left")?;
            self.field("operator", |parser| parser.expect(operator))?;
            self.deeper(|parser| parser.binary(level + usize::from(operator != "**")))?;
            self.role("right")?;
            self.close(mark, "binary_expression")?;
        }
        Some(())
    }

    fn unary(&mut self) -> Step {
        let mark = self.mark();
        let step = |parser: &mut Self| parser.field("operator", |parser| parser.expect_any(&["++", "--"]));
        if self.eat("await") {
            self.deeper(Self::unary)?;
            return self.close(mark, "await_expression");
        }
        let kind = if self.field("operator", |parser| parser.expect_any(&UNARY)).is_some() {
            "unary_expression"
        } else if step(self).is_some() {
            "update_expression"
        } else {
            self.chain()?;
            if self.token.starts_line || !(self.is("++") || self.is("--")) {
                return Some(());
            }
            self.role("argument")?;
            step(self)?;
            return self.close(mark, "update_expression");
        };
        self.field("argument", |parser| parser.deeper(Self::unary))?;
        self.close(mark, kind)
    }

    /// An operand with its members and calls.
    pub(super) fn chain(&mut self) -> Step {
        let mark = self.mark();
        self.operand()?;
        loop {
            let link = if self.is("?.") { self.peek().text } else { self.token.text };
            match link {
                "(" | "`" => self.call(mark),
                "<" if self.attempt(|parser| parser.call(mark)) => Some(()),
                "!" if !self.token.starts_line => {
                    self.expect("!")?;
                    self.close(mark, "non_null_expression")
                }
                _ if link == "." || link == "[" || self.is("?.") => self.access(mark),
                _ => return Some(()),
            }?;
        }
    }

    fn access(&mut self, mark: Mark) -> Step {
        self.role("object")?;
        let is_optional = self.is("?.");
        if is_optional {
            self.node("optional_chain", |parser| parser.expect("?."))?;
            self.role("optional_chain")?;
        }
        if self.eat("[") {
            self.field("index", Self::expressions)?;
            self.expect("]")?;
            return self.close(mark, "subscript_expression");
        }
        require(is_optional || self.eat("."))?;
        self.field("property", Self::member_name)?;
        self.close(mark, "member_expression")
    }

    /// `a.b.c`.
    pub(super) fn dotted(&mut self, first: fn(&mut Self) -> Step) -> Step {
        let mark = self.mark();
        first(self)?;
        while self.is(".") {
            self.access(mark)?;
        }
        Some(())
    }

    pub(super) fn call(&mut self, mark: Mark) -> Step {
        let callee = self.nodes.len() - 1;
        self.eat("?.");
        self.type_arguments()?;
        if self.is("`") {
            self.nodes.truncate(callee + 1);
            self.field("arguments", |parser| parser.template(Self::expressions))?;
        } else {
            self.arguments()?;
        }
        // Only now, because a `<` may turn out to be a comparison.
        self.nodes[callee].field = "function";
        self.close(mark, "call_expression")
    }

    fn arguments(&mut self) -> Step {
        self.node("arguments", |parser| parser.list(["(", ")"], Self::element))?;
        self.role("arguments")
    }

    /// An expression, or one that is spread.
    pub(super) fn element(&mut self) -> Step {
        let mark = self.mark();
        let is_spread = self.eat("...");
        self.expression()?;
        if is_spread { self.close(mark, "spread_element") } else { Some(()) }
    }

    /// An array's items, among which there may be holes.
    pub(super) fn elements(&mut self, item: fn(&mut Self) -> Step) -> Step {
        self.list(["[", "]"], |parser| if parser.is(",") { Some(()) } else { item(parser) })
    }

    pub(super) fn parenthesized(&mut self) -> Step {
        self.node("parenthesized_expression", |parser| {
            parser.expect("(")?;
            parser.expressions()?;
            parser.expect(")")
        })
    }

    fn operand(&mut self) -> Step {
        match self.token.text {
            _ if self.token.kind == Kind::String => self.string(),
            _ if self.token.kind == Kind::Number => self.leaf("number"),
            "(" => self.parenthesized(),
            "[" => self.node("array", |parser| parser.elements(Self::element)),
            "{" => self.node("object", |parser| parser.list(["{", "}"], Self::property)),
            "`" => self.template(Self::expressions),
            "/" | "/=" => self.node("regex", Self::regex),
            "<" if self.jsx => self.deeper(Self::jsx_element),
            "function" | "async" if self.is_at_declaration() => self.function(false),
            "class" => self.deeper(|parser| parser.class(parser.mark(), false)),
            "new" => self.node("new_expression", Self::construction),
            "import" if self.peek().text == "(" => self.node("import", |parser| parser.expect("import")),
            "import" => self.node("meta_property", |parser| {
                ["import", ".", "meta"].into_iter().try_for_each(|text| parser.expect(text))
            }),
            word => match ["this", "super", "true", "false", "null", "undefined"]
                .into_iter()
                .find(|kind| *kind == word)
            {
                Some(kind) => self.leaf(kind),
                None => self.identifier(),
            },
        }
    }

    fn construction(&mut self) -> Step {
        self.expect("new")?;
        self.field("constructor", |parser| parser.dotted(|parser| parser.deeper(Self::operand)))?;
        self.type_arguments()?;
        self.arguments()
    }
}
