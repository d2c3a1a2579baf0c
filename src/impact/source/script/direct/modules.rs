//! `import` and `export`.

use super::{Kind, Parser, Step, require};

impl Parser<'_> {
    pub(super) fn import(&mut self) -> Step {
        self.expect("import")?;
        if self.token.kind != Kind::String {
            if self.is("type") && !matches!(self.peek().text, "from" | ",") {
                self.expect("type")?;
            }
            self.node("import_clause", Self::imported_names)?;
            self.expect("from")?;
        }
        self.field("source", Self::string)?;
        self.semicolon()
    }

    fn imported_names(&mut self) -> Step {
        if self.identifier().is_some() && !self.eat(",") {
            Some(())
        } else if self.is("*") {
            self.namespace("namespace_import")
        } else {
            self.specifiers("named_imports", "import_specifier")
        }
    }

    fn namespace(&mut self, kind: &'static str) -> Step {
        self.node(kind, |parser| {
            parser.expect("*")?;
            parser.expect("as")?;
            parser.identifier()
        })
    }

    fn specifiers(&mut self, kind: &'static str, item: &'static str) -> Step {
        let specifier = |parser: &mut Self| {
            if parser.is("type") && !matches!(parser.peek().text, "as" | "," | "}") {
                parser.expect("type")?;
            }
            parser.field("name", |parser| parser.word("identifier"))?;
            parser.after("as", "alias", |parser| parser.word("identifier"))
        };
        self.node(kind, |parser| parser.list(["{", "}"], |parser| parser.node(item, specifier)))
    }

    /// Decorators belong to the `export` after them, or to the class if there is none.
    pub(super) fn export_or_class(&mut self) -> Step {
        let mark = self.mark();
        self.decorators()?;
        let is_decorated = self.nodes.len() > mark.first;
        if !self.eat("export") {
            return self.class(mark, true);
        }
        let is_default = self.eat("default");
        require(!is_decorated || self.is("class") || self.is("abstract"))?;
        let is_declared = self.is_at_declaration() && self.attempt(Self::declaration);
        match is_default {
            _ if is_declared => self.role("declaration"),
            true => self.field("value", Self::expression),
            false => self.exported_names(),
        }?;
        if !is_declared {
            self.semicolon()?;
        }
        self.close(mark, "export_statement")
    }

    fn exported_names(&mut self) -> Step {
        if !self.is("*") {
            self.eat("type");
            self.specifiers("export_clause", "export_specifier")?;
            return self.after("from", "source", Self::string);
        }
        if self.peek().text == "as" { self.namespace("namespace_export") } else { self.expect("*") }?;
        self.expect("from")?;
        self.field("source", Self::string)
    }
}
