//! JSX. Its text makes no node, because it is read from between the other children.

use super::{Kind, Parser, Step, lexer, require};

impl Parser<'_> {
    pub(super) fn jsx_element(&mut self) -> Step {
        let mark = self.mark();
        self.expect("<")?;
        self.tag_name()?;
        self.type_arguments()?;
        while !self.is(">") {
            if self.rest().starts_with("/>") {
                self.stretch(2);
                self.expect("/>")?;
                return self.close(mark, "jsx_self_closing_element");
            }
            self.field("attribute", if self.is("{") { Self::embedded } else { Self::attribute })?;
        }
        self.expect(">")?;
        self.close(mark, "jsx_opening_element")?;
        self.role("open_tag")?;
        self.contents()?;
        self.node("jsx_closing_element", |parser| {
            parser.stretch(2);
            parser.expect("</")?;
            parser.tag_name()?;
            parser.expect(">")
        })?;
        self.role("close_tag")?;
        self.close(mark, "jsx_element")
    }

    fn contents(&mut self) -> Step {
        loop {
            let text = self.source[self.taken..].bytes().position(|byte| b"<>{}".contains(&byte))?;
            self.fuel = self.fuel.checked_sub(text)?;
            self.jump(self.taken + text);
            match self.token.text {
                "<" if self.rest().starts_with("</") => return Some(()),
                "<" => self.deeper(Self::jsx_element),
                _ => self.embedded(),
            }?;
        }
    }

    /// A fragment has none.
    fn tag_name(&mut self) -> Step {
        if self.is(">") {
            return Some(());
        }
        self.field("name", |parser| parser.dotted(|parser| parser.dashed("identifier")))
    }

    fn dashed(&mut self, kind: &'static str) -> Step {
        require(self.token.kind == Kind::Word)?;
        while let Some(after) = self.source[self.token.end()..].strip_prefix('-') {
            self.stretch(self.token.text.len() + 1 + lexer::word_length(after));
        }
        self.word(kind)
    }

    fn attribute(&mut self) -> Step {
        let mark = self.mark();
        if self.source[self.token.end()..].starts_with(':') {
            self.dashed("identifier")?;
            self.expect(":")?;
            self.dashed("identifier")?;
            self.close(mark, "jsx_namespace_name")?;
        } else {
            self.dashed("property_identifier")?;
        }
        if self.eat("=") {
            match self.rest().chars().next()? {
                // It has no escapes, and may span lines.
                quote @ ('"' | '\'') => {
                    self.stretch(self.rest()[1..].find(quote)? + 2);
                    self.leaf("string")
                }
                _ => self.embedded(),
            }?;
        }
        self.close(mark, "jsx_attribute")
    }

    fn embedded(&mut self) -> Step {
        self.node("jsx_expression", |parser| {
            parser.expect("{")?;
            if !parser.is("}") {
                parser.element()?;
            }
            parser.expect("}")
        })
    }
}
