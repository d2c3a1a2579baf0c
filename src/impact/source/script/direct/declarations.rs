//! Variables, functions, classes and enums, and the patterns that bind names.

use super::{Kind, Mark, Parser, Step, is_reserved, require};

const ACCESS: [&str; 3] = ["public", "protected", "private"];
const OF_METHODS: [&str; 3] = ["async", "get", "set"];
const OF_MEMBERS: [&str; 7] = ["declare", "static", "abstract", "readonly", "async", "get", "set"];

impl Parser<'_> {
    pub(super) fn is_at_declaration(&self) -> bool {
        let next = || Some(self.peek()).filter(|next| next.kind == Kind::Word && !next.starts_line);
        match self.token.text {
            "const" | "let" | "var" | "function" | "class" | "enum" => true,
            "async" => next().is_some_and(|next| next.text == "function"),
            "abstract" => next().is_some_and(|next| next.text == "class"),
            "type" | "interface" => next().is_some_and(|next| !is_reserved(next.text) && next.text != "as"),
            _ => false,
        }
    }

    pub(super) fn declaration(&mut self) -> Step {
        match self.token.text {
            "function" | "async" => self.function(true),
            "class" | "abstract" => self.class(self.mark(), true),
            "type" => self.opaque("type_alias_declaration", Self::alias),
            "interface" => self.opaque("interface_declaration", Self::interface),
            "var" => self.node("variable_declaration", Self::variables),
            _ if self.is("enum") || self.peek().text == "enum" => {
                self.node("enum_declaration", Self::enumeration)
            }
            _ => self.node("lexical_declaration", Self::variables),
        }
    }

    fn variables(&mut self) -> Step {
        if !self.eat("var") {
            self.field("kind", |parser| parser.expect_any(&["const", "let"]))?;
        }
        loop {
            self.node("variable_declarator", |parser| {
                parser.field("name", Self::pattern)?;
                parser.annotation()?;
                parser.after("=", "value", Self::expression)
            })?;
            if !self.eat(",") {
                return self.semicolon();
            }
        }
    }

    fn enumeration(&mut self) -> Step {
        self.eat("const");
        self.after("enum", "name", Self::identifier)?;
        let member = |parser: &mut Self| {
            let mark = parser.mark();
            parser.field("name", Self::key)?;
            if parser.is("=") {
                parser.after("=", "value", Self::expression)?;
                parser.close(mark, "enum_assignment")?;
            }
            Some(())
        };
        self.field("body", |parser| parser.node("enum_body", |parser| parser.list(["{", "}"], member)))
    }

    pub(super) fn function(&mut self, is_declared: bool) -> Step {
        let mark = self.mark();
        self.eat("async");
        self.expect("function")?;
        let is_generator = self.eat("*");
        if is_declared || self.token.kind == Kind::Word {
            self.field("name", Self::identifier)?;
        }
        self.signature()?;
        if is_declared && !self.is("{") {
            self.semicolon()?;
            self.nodes.truncate(mark.first);
            return self.close(mark, "function_signature");
        }
        self.field("body", Self::block)?;
        let kind = match (is_generator, is_declared) {
            (false, false) => "function_expression",
            (false, true) => "function_declaration",
            (true, false) => "generator_function",
            (true, true) => "generator_function_declaration",
        };
        self.close(mark, kind)
    }

    pub(super) fn signature(&mut self) -> Step {
        self.type_parameters()?;
        self.field("parameters", Self::parameters)?;
        self.return_annotation()
    }

    pub(super) fn parameters(&mut self) -> Step {
        self.node("formal_parameters", |parser| parser.list(["(", ")"], Self::parameter))
    }

    fn parameter(&mut self) -> Step {
        let mark = self.mark();
        self.decorators()?;
        self.modifiers(&["readonly"]);
        self.field(
            "pattern",
            |parser| if parser.is("this") { parser.leaf("this") } else { parser.pattern() },
        )?;
        let is_optional = self.eat("?");
        self.annotation()?;
        self.after("=", "value", Self::expression)?;
        self.close(mark, if is_optional { "optional_parameter" } else { "required_parameter" })
    }

    pub(super) fn pattern(&mut self) -> Step {
        self.deeper(|parser| match parser.token.text {
            "{" => parser.node("object_pattern", |parser| parser.list(["{", "}"], Self::pattern_property)),
            "[" => parser.node("array_pattern", |parser| parser.elements(Self::pattern_with_default)),
            "..." => parser.node("rest_pattern", |parser| {
                parser.expect("...")?;
                parser.pattern()
            }),
            _ => parser.identifier(),
        })
    }

    fn pattern_with_default(&mut self) -> Step {
        let mark = self.mark();
        self.pattern()?;
        self.default_value(mark, "assignment_pattern")
    }

    fn default_value(&mut self, mark: Mark, kind: &'static str) -> Step {
        if self.is("=") {
            self.role("left")?;
            self.after("=", "right", Self::expression)?;
            self.close(mark, kind)?;
        }
        Some(())
    }

    fn pattern_property(&mut self) -> Step {
        let mark = self.mark();
        if self.is("...") {
            self.pattern()
        } else if self.is("[") || self.peek().text == ":" {
            self.field("key", Self::key)?;
            self.expect(":")?;
            self.field("value", Self::pattern_with_default)?;
            self.close(mark, "pair_pattern")
        } else {
            require(!is_reserved(self.token.text))?;
            self.word("shorthand_property_identifier_pattern")?;
            self.default_value(mark, "object_assignment_pattern")
        }
    }

    pub(super) fn key(&mut self) -> Step {
        match self.token.kind {
            Kind::String => self.string(),
            Kind::Number => self.leaf("number"),
            Kind::Word => self.member_name(),
            _ => self.node("computed_property_name", |parser| {
                parser.expect("[")?;
                parser.expression()?;
                parser.expect("]")
            }),
        }
    }

    pub(super) fn member_name(&mut self) -> Step {
        let is_private = self.token.text.starts_with('#');
        if is_private { self.leaf("private_property_identifier") } else { self.word("property_identifier") }
    }

    /// Takes the words before a member's name. Each of them may also be the name itself.
    pub(super) fn modifiers(&mut self, plain: &[&'static str]) {
        loop {
            let (word, is_access) = (self.token.text, ACCESS.contains(&self.token.text));
            let is_before_a_name = || {
                let next = self.peek();
                !next.starts_line && (next.kind != Kind::Punctuation || matches!(next.text, "[" | "*"))
            };
            if !(is_access || word == "override" || plain.contains(&word)) || !is_before_a_name() {
                return;
            }
            match word {
                _ if is_access => self.node("accessibility_modifier", |parser| parser.expect_any(&ACCESS)),
                "override" => self.node("override_modifier", |parser| parser.expect("override")),
                _ => self.expect_any(plain),
            };
        }
    }

    pub(super) fn decorators(&mut self) -> Step {
        while self.is("@") {
            let mark = self.mark();
            self.expect("@")?;
            let callee = self.mark();
            self.dotted(Self::identifier)?;
            if self.is("(") {
                self.call(callee)?;
            }
            self.close(mark, "decorator")?;
            self.role("decorator")?;
        }
        Some(())
    }

    pub(super) fn class(&mut self, mark: Mark, is_declared: bool) -> Step {
        let declared = if self.eat("abstract") { "abstract_class_declaration" } else { "class_declaration" };
        self.expect("class")?;
        if is_declared || !matches!(self.token.text, "{" | "extends" | "implements") {
            require(!is_reserved(self.token.text))?;
            self.field("name", |parser| parser.word("type_identifier"))?;
        }
        self.type_parameters()?;
        if !self.is("{") {
            self.node("class_heritage", Self::heritage)?;
        }
        self.field("body", |parser| parser.braced("class_body", Self::member))?;
        self.close(mark, if is_declared { declared } else { "class" })
    }

    fn heritage(&mut self) -> Step {
        if self.is("extends") {
            self.node("extends_clause", |parser| {
                parser.after("extends", "value", Self::chain)?;
                parser.type_arguments()
            })?;
        }
        if self.is("implements") {
            self.opaque("implements_clause", |parser| parser.supertypes("implements"))?;
        }
        Some(())
    }

    /// A field's decorators are inside it, and a method's stand before it.
    fn member(&mut self) -> Step {
        if self.eat(";") {
            return Some(());
        }
        let decorated = self.mark();
        self.decorators()?;
        let mark = self.mark();
        self.modifiers(&OF_MEMBERS);
        self.eat("*");
        self.field("name", Self::key)?;
        self.expect_any(&["?", "!"]);
        if !self.is("(") && !self.is("<") {
            self.annotation()?;
            self.after("=", "value", Self::expression)?;
            self.close(decorated, "public_field_definition")?;
            return self.semicolon();
        }
        self.signature()?;
        if self.is("{") {
            self.field("body", Self::block)?;
            return self.close(mark, "method_definition");
        }
        let is_abstract = self.nodes.drain(mark.first..).any(|node| node.kind == "abstract");
        self.close(mark, if is_abstract { "abstract_method_signature" } else { "method_signature" })?;
        self.semicolon()
    }

    /// One entry of an object literal.
    pub(super) fn property(&mut self) -> Step {
        if self.is("...") {
            return self.element();
        }
        let mark = self.mark();
        self.modifiers(&OF_METHODS);
        self.eat("*");
        let (is_plain, name) = (self.nodes.len() == mark.first, self.token);
        self.key()?;
        if is_plain && self.is(":") {
            self.role("key")?;
            self.after(":", "value", Self::expression)?;
            self.close(mark, "pair")
        } else if is_plain && (self.is(",") || self.is("}")) {
            require(name.kind == Kind::Word && !is_reserved(name.text))?;
            self.nodes.pop();
            self.close(mark, "shorthand_property_identifier")
        } else {
            self.role("name")?;
            self.signature()?;
            self.field("body", Self::block)?;
            self.close(mark, "method_definition")
        }
    }
}
