//! TypeScript's types. They are checked only to find their end, and their nodes have no children.

use super::{Kind, Parser, Step, is_reserved, require};

impl Parser<'_> {
    /// Reads a type's node if the next token is `sign`.
    fn optional(
        &mut self,
        sign: &str,
        (field, kind): (&'static str, &'static str),
        read: fn(&mut Self) -> Step,
    ) -> Step {
        if self.is(sign) { self.field(field, |parser| parser.opaque(kind, read)) } else { Some(()) }
    }

    pub(super) fn annotation(&mut self) -> Step {
        self.optional(":", ("type", "type_annotation"), |parser| parser.type_after(":"))
    }

    pub(super) fn return_annotation(&mut self) -> Step {
        self.optional(":", ("return_type", "type_annotation"), |parser| parser.result_after(":"))
    }

    pub(super) fn type_arguments(&mut self) -> Step {
        self.optional("<", ("type_arguments", "type_arguments"), |parser| {
            parser.list(["<", ">"], Self::any_type)
        })
    }

    pub(super) fn type_parameters(&mut self) -> Step {
        self.optional("<", ("type_parameters", "type_parameters"), |parser| {
            parser.list(["<", ">"], |parser| {
                parser.eat("const");
                parser.identifier()?;
                parser.type_after("extends")?;
                parser.type_after("=")
            })
        })
    }

    pub(super) fn alias(&mut self) -> Step {
        self.after("type", "name", Self::identifier)?;
        self.type_parameters()?;
        self.expect("=")?;
        self.any_type()?;
        self.semicolon()
    }

    pub(super) fn interface(&mut self) -> Step {
        self.after("interface", "name", Self::identifier)?;
        self.type_parameters()?;
        self.supertypes("extends")?;
        self.braced("interface_body", Self::type_member)
    }

    pub(super) fn supertypes(&mut self, keyword: &'static str) -> Step {
        let mut is_there = self.eat(keyword);
        while is_there {
            self.type_operand()?;
            is_there = self.eat(",");
        }
        Some(())
    }

    fn type_after(&mut self, sign: &'static str) -> Step {
        self.after(sign, "type", Self::any_type)
    }

    /// What a function returns, which may be a predicate.
    fn result_after(&mut self, sign: &'static str) -> Step {
        self.expect(sign)?;
        self.eat("asserts");
        self.any_type()?;
        if self.token.starts_line { Some(()) } else { self.type_after("is") }
    }

    pub(super) fn any_type(&mut self) -> Step {
        self.deeper(|parser| {
            let function_head = |parser: &mut Self| {
                parser.eat("new");
                parser.type_parameters()?;
                parser.parameters()?;
                require(parser.is("=>"))
            };
            if matches!(parser.token.text, "(" | "<" | "new") && parser.attempt(function_head) {
                return parser.result_after("=>");
            }
            parser.expect_any(&["|", "&"]);
            parser.type_operand()?;
            while parser.expect_any(&["|", "&"]).is_some() {
                parser.type_operand()?;
            }
            if parser.is("extends") && !parser.token.starts_line {
                for sign in ["extends", "?", ":"] {
                    parser.expect(sign)?;
                    parser.any_type()?;
                }
            }
            Some(())
        })
    }

    fn type_operand(&mut self) -> Step {
        while self.expect_any(&["keyof", "readonly", "typeof", "infer", "unique", "-"]).is_some() {}
        match self.token.text {
            _ if matches!(self.token.kind, Kind::String | Kind::Number) => self.leaf("literal_type"),
            "void" | "null" | "undefined" | "true" | "false" | "const" => self.leaf("predefined_type"),
            "{" => self.braced("object_type", Self::type_member),
            "[" => self.list(["[", "]"], Self::tuple_item),
            "(" => self.list(["(", ")"], Self::any_type),
            "`" => self.template(Self::any_type),
            _ => self.type_name(),
        }?;
        while !self.token.starts_line && self.is("[") {
            self.list(["[", "]"], Self::any_type)?;
        }
        Some(())
    }

    fn type_name(&mut self) -> Step {
        self.dotted(|parser| {
            if parser.eat("import") {
                return parser.list(["(", ")"], Self::string);
            }
            require(parser.is("this") || !is_reserved(parser.token.text))?;
            parser.word("type_identifier")
        })?;
        if self.token.starts_line { Some(()) } else { self.type_arguments() }
    }

    fn tuple_item(&mut self) -> Step {
        self.eat("...");
        self.attempt(|parser| {
            parser.word("identifier")?;
            parser.eat("?");
            parser.expect(":")
        });
        self.any_type()?;
        self.eat("?");
        Some(())
    }

    fn type_member(&mut self) -> Step {
        self.expect_any(&["+", "-"]);
        self.modifiers(&["readonly", "get", "set"]);
        if self.eat("[") {
            self.dotted(Self::identifier)?;
            [":", "in", "as"].into_iter().try_for_each(|sign| self.type_after(sign))?;
            self.expect("]")?;
        } else if !self.is("(") && !self.is("<") {
            self.key()?;
        }
        self.expect_any(&["+", "-"]);
        self.eat("?");
        if self.is("(") || self.is("<") { self.deeper(Self::signature) } else { self.annotation() }?;
        if self.eat(",") { Some(()) } else { self.semicolon() }
    }
}
