//! Statements and control flow.

use super::{Kind, Parser, Step, require};

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Step {
        self.deeper(|parser| match parser.token.text {
            "{" => parser.block(),
            ";" => parser.node("empty_statement", |parser| parser.expect(";")),
            "if" => parser.node("if_statement", Self::branch),
            "for" => parser.for_loop(),
            "while" => parser.node("while_statement", |parser| {
                parser.headed("while", "condition")?;
                parser.field("body", Self::statement)
            }),
            "do" => parser.node("do_statement", |parser| {
                parser.after("do", "body", Self::statement)?;
                parser.headed("while", "condition")?;
                parser.semicolon()
            }),
            "switch" => parser.node("switch_statement", |parser| {
                parser.headed("switch", "value")?;
                parser.field("body", |parser| parser.braced("switch_body", Self::case))
            }),
            "try" => parser.node("try_statement", Self::guarded),
            "return" => parser.leave("return_statement", "return", Self::expressions),
            "throw" => parser.leave("throw_statement", "throw", Self::expressions),
            "break" => parser.leave("break_statement", "break", |_| None),
            "continue" => parser.leave("continue_statement", "continue", |_| None),
            "import" if !matches!(parser.peek().text, "(" | ".") => {
                parser.node("import_statement", Self::import)
            }
            "export" | "@" => parser.export_or_class(),
            _ if parser.is_at_declaration() => parser.declaration(),
            _ => parser.node("expression_statement", |parser| {
                parser.expressions()?;
                parser.semicolon()
            }),
        })
    }

    pub(super) fn block(&mut self) -> Step {
        self.braced("statement_block", Self::statement)
    }

    pub(super) fn braced(&mut self, kind: &'static str, item: fn(&mut Self) -> Step) -> Step {
        self.node(kind, |parser| {
            parser.expect("{")?;
            while !parser.eat("}") {
                item(parser)?;
            }
            Some(())
        })
    }

    fn headed(&mut self, keyword: &'static str, field: &'static str) -> Step {
        self.expect(keyword)?;
        self.field(field, Self::parenthesized)
    }

    fn leave(&mut self, kind: &'static str, keyword: &'static str, operand: fn(&mut Self) -> Step) -> Step {
        self.node(kind, |parser| {
            parser.expect(keyword)?;
            if keyword == "throw" || !parser.is_at_end_of_statement() {
                require(!parser.token.starts_line)?;
                operand(parser)?;
            }
            parser.semicolon()
        })
    }

    fn branch(&mut self) -> Step {
        self.headed("if", "condition")?;
        self.field("consequence", Self::statement)?;
        self.clause("else", "else_clause", "alternative", Self::statement)
    }

    /// What follows `keyword`, if that is there.
    fn clause(
        &mut self,
        keyword: &'static str,
        kind: &'static str,
        field: &'static str,
        read: fn(&mut Self) -> Step,
    ) -> Step {
        let mark = self.mark();
        if self.eat(keyword) {
            read(self)?;
            self.close(mark, kind)?;
            self.role(field)?;
        }
        Some(())
    }

    fn guarded(&mut self) -> Step {
        self.after("try", "body", Self::block)?;
        require(self.is("catch") || self.is("finally"))?;
        self.clause("catch", "catch_clause", "handler", |parser| {
            if parser.eat("(") {
                parser.field("parameter", Self::pattern)?;
                parser.annotation()?;
                parser.expect(")")?;
            }
            parser.field("body", Self::block)
        })?;
        self.clause("finally", "finally_clause", "finalizer", |parser| parser.field("body", Self::block))
    }

    fn case(&mut self) -> Step {
        self.node(if self.is("case") { "switch_case" } else { "switch_default" }, |parser| {
            if !parser.eat("default") {
                parser.expect("case")?;
                parser.field("value", Self::expressions)?;
            }
            parser.expect(":")?;
            while !matches!(parser.token.text, "case" | "default" | "}") && parser.token.kind != Kind::End {
                parser.field("body", Self::statement)?;
            }
            Some(())
        })
    }

    fn for_loop(&mut self) -> Step {
        let mark = self.mark();
        self.expect("for")?;
        self.eat("await");
        self.expect("(")?;
        let iterates = self.attempt(|parser| {
            if parser.expect_any(&["const", "let", "var"]).is_some() {
                parser.role("kind")?;
            }
            parser.field("left", Self::pattern)?;
            parser.field("operator", |parser| parser.expect_any(&["in", "of"]))
        });
        if iterates { self.field("right", Self::expressions) } else { self.counting() }?;
        self.expect(")")?;
        self.field("body", Self::statement)?;
        self.close(mark, if iterates { "for_in_statement" } else { "for_statement" })
    }

    /// The three parts of `for (…; …; …)`.
    fn counting(&mut self) -> Step {
        if matches!(self.token.text, "const" | "let" | "var" | ";") {
            self.field("initializer", Self::statement)?;
            require(self.source[..self.taken].ends_with(';'))?;
        } else {
            self.field("initializer", Self::expressions)?;
            self.expect(";")?;
        }
        if self.is(";") {
            self.field("condition", Self::statement)?;
        } else {
            self.field("condition", Self::expressions)?;
            self.field("condition", |parser| parser.expect(";"))?;
        }
        if self.is(")") { Some(()) } else { self.field("increment", Self::expressions) }
    }
}
