//! A script's values as plain data, for reading route tables and configuration without running them.

use serde::{Deserialize, Serialize};

use super::tree::Node;
use super::{Dialect, imported, scope, specifiers, strings};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// Every name that the file binds, at any depth; the top-level ones first.
    pub bindings: Vec<(String, Value)>,
    pub exports: Vec<(String, Value)>,
    /// The specifiers of `export * from`.
    pub stars: Vec<String>,
    pub statements: Vec<Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Value {
    Text(String),
    /// As it is written, with its slashes and flags.
    Regex(String),
    Bool(bool),
    Name(String),
    /// One export of a module or, with no name, the module.
    Import {
        specifier: String,
        name: Option<String>,
    },
    Member(Box<Value>, String),
    Call(Box<Value>, Vec<Value>),
    /// A template or a sum of strings.
    Join(Vec<Value>),
    List(Vec<Value>),
    /// An object, or a JSX element with its `tag` and `children` as fields. A spread's key is `...`.
    Record {
        fields: Vec<(String, Value)>,
        start: usize,
    },
    /// What a function returns, then the other values in its body.
    Function {
        returns: Vec<Value>,
        others: Vec<Value>,
    },
    /// Anything else, with the values inside it: a ternary's branches, for one.
    Other(Vec<Value>),
}

impl Value {
    /// The key under which a JSX element holds its tag. No property is spelt so.
    pub(crate) const TAG: &str = "<>";

    /// The last name in a reference: `c` of `a.b.c`.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Name(name) | Self::Member(_, name) => name,
            _ => "",
        }
    }

    /// Calls `visit` on this value and on those inside it, outermost first, until it returns false.
    pub(crate) fn walk<'v>(&'v self, visit: &mut dyn FnMut(&'v Self) -> bool) {
        if !visit(self) {
            return;
        }
        match self {
            Self::Member(object, _) => object.walk(visit),
            Self::Call(callee, arguments) => {
                std::iter::once(&**callee).chain(arguments).for_each(|value| value.walk(visit))
            }
            Self::Join(values) | Self::List(values) | Self::Other(values) => {
                values.iter().for_each(|value| value.walk(visit))
            }
            Self::Record { fields, .. } => fields.iter().for_each(|(_, value)| value.walk(visit)),
            Self::Function { returns, others } => {
                returns.iter().chain(others).for_each(|value| value.walk(visit))
            }
            Self::Text(_) | Self::Regex(_) | Self::Bool(_) | Self::Name(_) | Self::Import { .. } => {}
        }
    }
}

impl Outline {
    /// What cannot be parsed has no values.
    pub(crate) fn of(source: &str, dialect: Dialect) -> Self {
        let mut outline = Self::default();
        let Ok(tree) = dialect.parse(source) else { return outline };
        let mut inner = Self::default();
        for statement in tree.root().children().filter(|statement| !statement.is_type()) {
            outline.statement(statement, &mut inner);
        }
        outline.bindings.append(&mut inner.bindings);
        outline
    }

    /// Every value in the file, each once.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.bindings.iter().chain(&self.exports).map(|(_, value)| value).chain(&self.statements)
    }

    fn statement(&mut self, node: Node<'_>, inner: &mut Self) {
        let assigned = node.first().filter(|first| first.kind() == "assignment_expression");
        let sides = assigned.and_then(|assigned| assigned.field("left").zip(assigned.field("right")));
        match (node.kind(), sides) {
            ("import_statement", _) => {
                let Some((specifier, names)) = imported(node) else { return };
                let import = |name| Value::Import { specifier: specifier.clone(), name };
                self.bindings.extend(names.into_iter().map(|(local, name)| (local.to_owned(), import(name))));
            }
            ("export_statement", _) => self.export(node, inner),
            (_, Some((left, right))) if left.text() == "module.exports" => {
                self.exports.push(("default".to_owned(), inner.value(right)))
            }
            _ => match inner.declared(node) {
                declared if declared.is_empty() => self.statements.push(inner.value(node)),
                declared => self.bindings.extend(declared),
            },
        }
    }

    fn export(&mut self, node: Node<'_>, inner: &mut Self) {
        let source = node.field("source").and_then(strings::value);
        if let Some(declaration) = node.field("declaration") {
            for (name, value) in inner.declared(declaration) {
                let exported = if node.has("default") { "default" } else { &name };
                self.exports.push((exported.to_owned(), Value::Name(name.clone())));
                self.bindings.push((name, value));
            }
        } else if let Some(value) = node.field("value") {
            self.exports.push(("default".to_owned(), inner.value(value)));
        } else if node.has("*") {
            self.stars.extend(source.clone());
        }
        for (name, alias) in specifiers(node.child("export_clause")) {
            let import = |specifier| Value::Import { specifier, name: Some(name.to_owned()) };
            self.exports
                .push((alias.to_owned(), source.clone().map_or(Value::Name(name.to_owned()), import)));
        }
    }

    /// The names that a statement declares, with their values.
    fn declared(&mut self, node: Node<'_>) -> Vec<(String, Value)> {
        if let Some(name) = scope::declared(node) {
            return vec![(name.to_owned(), self.value(node))];
        }
        let mut declared = Vec::new();
        for declarator in node.children().filter(|child| child.kind() == "variable_declarator") {
            let Some((name, value)) = declarator.field("name").zip(declarator.field("value")) else {
                continue;
            };
            if name.kind() != "object_pattern" {
                declared.push((name.text().to_owned(), self.value(value)));
                continue;
            }
            // The value is kept once, under a name that no code can spell.
            let whole = format!("#{}", name.start());
            for key in name.children() {
                let local = key.field("value").map_or(key.key(), Node::text);
                declared.push((
                    local.to_owned(),
                    Value::Member(Box::new(Value::Name(whole.clone())), key.key().to_owned()),
                ));
            }
            declared.push((whole, self.value(value)));
        }
        declared
    }

    fn all<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Vec<Value> {
        let values = nodes.filter(|node| !node.is_type()).map(|node| self.value(node));
        values.filter(|value| !matches!(value, Value::Other(inside) if inside.is_empty())).collect()
    }

    fn value(&mut self, node: Node<'_>) -> Value {
        let node = node.bare();
        if let Some(text) = strings::value(node) {
            return Value::Text(text);
        }
        let mut field =
            |name| Box::new(node.field(name).map_or(Value::Other(Vec::new()), |inner| self.value(inner)));
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => Value::Name(node.text().to_owned()),
            "string_fragment" | "number" => Value::Text(node.text().to_owned()),
            "regex" if node.parent().kind() == "arguments" => Value::Regex(node.text().to_owned()),
            "true" | "false" => Value::Bool(node.kind() == "true"),
            "member_expression" => Value::Member(field("object"), node.last_name().to_owned()),
            "subscript_expression" => match node.field("index").and_then(strings::value) {
                Some(key) => Value::Member(field("object"), key),
                None => Value::Other(self.all(node.children())),
            },
            "call_expression" | "new_expression" => self.call(node),
            "template_string" => Value::Join(node.children().map(|piece| self.value(piece)).collect()),
            "binary_expression" if strings::is_sum(node) => {
                Value::Join(node.children().map(|piece| self.value(piece)).collect())
            }
            "binary_expression" if node.has("&&") => Value::Other(self.all(node.children().skip(1))),
            "ternary_expression" => Value::Other(self.all(node.children().skip(1))),
            "array" => Value::List(self.all(node.children())),
            "object" => self.record(node, node.children()),
            "enum_declaration" => self.record(node, node.field("body").into_iter().flat_map(Node::children)),
            "jsx_element" | "jsx_self_closing_element" => self.element(node),
            "class_declaration" | "class" => {
                let decorators = node
                    .children()
                    .chain(node.parent().children())
                    .filter(|child| child.kind() == "decorator");
                Value::Other(self.all(decorators.chain(node.field("body"))))
            }
            "lexical_declaration" | "variable_declaration" | "function_declaration"
                if node.parent().kind() == "statement_block" =>
            {
                let declared = if node.is_function() {
                    vec![(node.key().to_owned(), self.function(node))]
                } else {
                    self.declared(node)
                };
                self.bindings.extend(declared);
                Value::Other(Vec::new())
            }
            _ if node.is_function() => self.function(node),
            _ => match <[Value; 1]>::try_from(self.all(node.children())) {
                Ok([only]) if !matches!(node.kind(), "unary_expression" | "binary_expression") => only,
                Ok(only) => Value::Other(only.into()),
                Err(values) => Value::Other(values),
            },
        }
    }

    fn call(&mut self, node: Node<'_>) -> Value {
        let Some(callee) = node.callee() else { return Value::Other(Vec::new()) };
        match node.arguments().next().and_then(strings::value) {
            Some(specifier) if matches!(callee.text(), "import" | "require") => {
                Value::Import { specifier, name: None }
            }
            _ => Value::Call(
                Box::new(self.value(callee)),
                node.arguments().map(|argument| self.value(argument)).collect(),
            ),
        }
    }

    fn record<'t>(&mut self, node: Node<'t>, properties: impl Iterator<Item = Node<'t>>) -> Value {
        let field = |property: Node<'_>| {
            let key = if property.key().is_empty() { "..." } else { property.key() };
            let value = match property.kind() {
                "jsx_attribute" => property.children().nth(1),
                _ => property.field("value").or(Some(property)),
            };
            (key.to_owned(), value.map_or(Value::Bool(true), |value| self.value(value)))
        };
        Value::Record { fields: properties.map(field).collect(), start: node.start() }
    }

    fn element(&mut self, node: Node<'_>) -> Value {
        let tag = node.field("open_tag").unwrap_or(node);
        let mut element = self.record(node, tag.children().filter(|child| child.role() == "attribute"));
        if let Value::Record { fields, .. } = &mut element {
            let name = tag.field("name").map_or(Value::Name("Fragment".to_owned()), |name| self.value(name));
            let children = node.children().filter(|child| tag != node && child.role().is_empty());
            fields.push((Value::TAG.to_owned(), name));
            fields.push(("children".to_owned(), Value::List(self.all(children))));
        }
        element
    }

    fn function(&mut self, node: Node<'_>) -> Value {
        let Some(body) = node.field("body") else { return Value::Other(Vec::new()) };
        if body.kind() != "statement_block" {
            return Value::Function { returns: vec![self.value(body)], others: Vec::new() };
        }
        let returns = self.all(body.children().filter(|statement| statement.kind() == "return_statement"));
        Value::Function {
            returns,
            others: self.all(body.children().filter(|statement| statement.kind() != "return_statement")),
        }
    }
}
