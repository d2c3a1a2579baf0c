//! Splits JavaScript and TypeScript into top-level symbols, imports and exports.

mod direct;
mod effects;
mod finish;
mod grammar;
mod idioms;
mod lexer;
mod outline;
mod repair;
mod rpc;
mod scope;
mod strings;
mod tokens;
mod tree;
mod types;
mod values;
mod views;

use rustc_hash::FxHashMap;

pub(crate) use self::outline::{Outline, Value};
use self::tree::{Node, Tree};
pub(crate) use self::types::{Declaration, Depth, Source, Types};
use super::summary::{ANY, AtLoad, Import, Load, Problem, Summary, Symbol, TOP_LEVEL, Target};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Dialect {
    JavaScript,
    TypeScript,
    Tsx,
}

impl Dialect {
    fn parse(self, source: &str) -> Result<Tree<'_>, Problem> {
        Tree::parse(source, self != Self::TypeScript)
    }
}

/// What the file's top-level names refer to.
#[derive(Default)]
struct Bindings<'t> {
    targets: FxHashMap<&'t str, Target>,
    /// The names that hold a plain string, such as a base URL.
    constants: FxHashMap<&'t str, String>,
    /// The syntax of each symbol.
    nodes: Vec<Vec<Node<'t>>>,
}

impl Bindings<'_> {
    /// Whether `target` is still uninitialised while the symbol at `user` loads.
    fn is_declared_after(&self, target: &Target, user: usize) -> bool {
        let Target::Symbol(at) = *target else { return false };
        let first = |at: usize| self.nodes.get(at).and_then(|nodes| nodes.first());
        first(at)
            .zip(first(user))
            .is_some_and(|(used, user)| !used.is_function() && used.start() > user.start())
    }
}

pub(super) struct Script {
    pub summary: Summary,
    /// Its top-level names, in order, for a template to use.
    pub names: Vec<(String, Target)>,
}

pub(super) fn summarise(source: &str, dialect: Dialect) -> Result<Script, Problem> {
    let tree = dialect.parse(source)?;
    let root = tree.root();
    if root.kind() == "ERROR" {
        return Err(Problem::Syntax);
    }
    let keeps_types = dialect == Dialect::JavaScript;
    let mut module = Module { keeps_types, ..Module::default() };
    module.summary.directives.extend(pragmas(source));
    for statement in root.children() {
        if statement.kind() == "ERROR" || statement.is_broken() && statement.field("source").is_some() {
            return Err(Problem::Syntax);
        }
        module.statement(statement);
        let is_string = statement.kind() == "expression_statement"
            && statement.first().is_some_and(|first| first.kind() == "string");
        module.is_past_directives |= !is_string && statement.kind() != "hash_bang_line";
    }
    module.summary.problem = root.is_broken().then_some(Problem::Syntax);
    Ok(module.finish(root, dialect))
}

fn pragmas(source: &str) -> impl Iterator<Item = String> {
    let pragma =
        |(at, _): (usize, &str)| source[at..].split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    source.match_indices("@jsx").map(pragma)
}

#[derive(Default)]
struct Module<'t> {
    summary: Summary,
    bindings: Bindings<'t>,
    /// Exports of a local name, which may be declared further down.
    exported: Vec<(String, &'t str)>,
    /// How many top-level statements have been seen.
    statements: usize,
    /// In JavaScript a type is a syntax error.
    keeps_types: bool,
    /// After the first other statement, a string is no longer a directive.
    is_past_directives: bool,
    is_esm: bool,
    is_commonjs: bool,
}

impl<'t> Module<'t> {
    fn statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            "empty_statement" | "hash_bang_line" => {}
            _ if node.is_type() => self.types(node),
            "expression_statement" => self.expression(node),
            _ => {
                if self.declaration(node).is_empty() {
                    self.define(TOP_LEVEL, node);
                }
            }
        }
    }

    fn types(&mut self, node: Node<'t>) {
        if self.keeps_types {
            self.define(TOP_LEVEL, node);
        }
    }

    fn define(&mut self, name: &'t str, node: Node<'t>) -> usize {
        let at = match self.bindings.targets.get(name) {
            Some(Target::Symbol(at)) => *at,
            _ => {
                let at_load = if name == TOP_LEVEL { AtLoad::Acts } else { AtLoad::Nothing };
                self.bindings.targets.insert(name, Target::Symbol(self.summary.symbols.len()));
                self.bindings.nodes.push(Vec::new());
                self.summary.symbols.push(Symbol {
                    name: name.to_owned(),
                    at_load,
                    statements_before: self.statements,
                    ..Symbol::default()
                });
                self.summary.symbols.len() - 1
            }
        };
        self.statements += usize::from(name == TOP_LEVEL);
        self.bindings.nodes[at].push(node);
        at
    }

    /// Defines what `node` declares, and returns the names.
    fn declaration(&mut self, node: Node<'t>) -> Vec<&'t str> {
        if let Some(name) = scope::declared(node) {
            self.define(name, node);
            return vec![name];
        }
        let mut names = Vec::new();
        for declarator in node.children().filter(|child| child.kind() == "variable_declarator") {
            let known = names.len();
            scope::bound(declarator, &mut names);
            if self.required(declarator).is_some() {
                continue;
            }
            if names.len() == known {
                names.push(TOP_LEVEL);
            }
            for &name in &names[known..] {
                self.define(name, declarator);
            }
            if let Some(constant) = declarator.field("value").and_then(|value| strings::value(value.bare())) {
                self.bindings.constants.insert(declarator.key(), constant);
                self.summary.symbols.last_mut().into_iter().for_each(|symbol| symbol.inlined = true);
            }
        }
        names
    }

    /// Binds `const a = require("x")` and `const { a, b: c } = require("x")` as imports.
    fn required(&mut self, declarator: Node<'t>) -> Option<()> {
        let call = declarator.field("value")?.bare();
        call.callee().filter(|callee| callee.text() == "require")?;
        let specifier = strings::value(call.arguments().next()?)?;
        let pattern = declarator.field("name")?;
        let mut names = Vec::new();
        scope::bound(pattern, &mut names);
        let keys = match pattern.kind() {
            "identifier" => vec![None],
            _ => idioms::taken_from(call)?.into_iter().map(|key| Some(key.to_owned())).collect(),
        };
        let flat = pattern
            .children()
            .all(|key| key.field("value").is_none_or(|value| value.kind() == "identifier") && !key.has("="));
        flat.then_some(())?;
        let import = self.add_import(specifier, Load::Static);
        self.bindings.targets.extend(
            names.into_iter().zip(keys).map(|(local, name)| (local, Target::Import { import, name })),
        );
        Some(())
    }

    fn expression(&mut self, statement: Node<'t>) {
        let Some(node) = statement.first().map(Node::bare) else { return };
        if let Some(directive) = strings::value(node) {
            return self.summary.directives.extend((!self.is_past_directives).then_some(directive));
        }
        if !self.declaration(node).is_empty() {
            return;
        }
        let assigned = node
            .field("left")
            .filter(|left| node.kind() == "assignment_expression" && left.kind() == "member_expression");
        let owner = assigned.and_then(|left| left.field("object")).map_or("", Node::text);
        let owner = owner.trim_end_matches(".prototype");
        match (assigned, node.field("right").map(Node::bare)) {
            (Some(left), Some(right)) if left.text() == "module.exports" => self.commonjs(right),
            (Some(left), Some(right)) if matches!(owner, "exports" | "module.exports") => {
                self.is_commonjs = true;
                self.export_value(left.last_name(), left.text(), right);
            }
            // `Page.getLayout = …` belongs to `Page`.
            _ if self.is_own_value(owner) => drop(self.define(owner, statement)),
            _ => drop(self.define(TOP_LEVEL, statement)),
        }
    }

    /// Whether `name` is a function, class or literal made here, rather than a handle on the page.
    fn is_own_value(&self, name: &str) -> bool {
        let Some(Target::Symbol(at)) = self.bindings.targets.get(name) else { return false };
        let value = self.bindings.nodes[*at].first().and_then(|node| node.field("value")).map(Node::bare);
        let is_component =
            |value: Node<'_>| name.starts_with(char::is_uppercase) && value.kind() == "call_expression";
        value.is_none_or(|value| value.is_function() || value.kind() == "object" || is_component(value))
    }

    fn commonjs(&mut self, value: Node<'t>) {
        self.is_commonjs = true;
        let named = |property: Node<'_>| !property.key().is_empty() && !property.key().starts_with('[');
        if value.kind() == "object"
            && value.children().all(named)
            && !value.descendants().any(|node| node.kind() == "this")
        {
            for property in value.children() {
                let name = property.field("value").map_or(property, Node::bare);
                // The property's own text keeps it apart from a top-level name that it shares.
                let label = if self.bindings.targets.contains_key(property.key()) {
                    property.text()
                } else {
                    property.key()
                };
                self.export_value(property.key(), label, name);
            }
        } else {
            self.export_value(ANY, "module.exports", value);
        }
    }

    fn export_value(&mut self, name: &str, label: &'t str, value: Node<'t>) {
        if matches!(value.kind(), "identifier" | "shorthand_property_identifier") {
            self.exported.push((name.to_owned(), value.text()));
        } else {
            let at = self.define(label, value);
            self.summary.exports.push((name.to_owned(), Target::Symbol(at)));
        }
    }

    fn add_import(&mut self, specifier: String, load: Load) -> usize {
        self.summary.imports.push(Import { specifier, load });
        self.summary.imports.len() - 1
    }

    fn import(&mut self, node: Node<'t>) {
        self.is_esm = true;
        let Some((specifier, names)) = imported(node) else { return };
        // These give a file's address, its text or a worker to start, and run nothing.
        let query = specifier.split_once('?').map_or("", |(_, query)| query);
        let is_handle =
            query.split('&').any(|word| matches!(word, "url" | "raw" | "worker" | "sharedworker"));
        let load = match (node.has("from") || !names.is_empty(), is_handle) {
            (true, true) => Load::Lazy,
            (true, false) => Load::Elided,
            (false, _) => Load::Bare,
        };
        let import = self.add_import(specifier, load);
        self.bindings
            .targets
            .extend(names.into_iter().map(|(local, name)| (local, Target::Import { import, name })));
    }

    fn export(&mut self, node: Node<'t>) {
        self.is_esm = true;
        if node.has("type") || node.is_type() {
            return self.types(node);
        }
        if let Some(declaration) = node.field("declaration") {
            for name in self.declaration(declaration) {
                for decorator in node.children().filter(|child| child.kind() == "decorator") {
                    self.define(name, decorator);
                }
                self.exported.push((if node.has("default") { "default" } else { name }.to_owned(), name));
            }
        } else if let Some(specifier) = node.field("source").and_then(strings::value) {
            self.reexport(node, specifier);
        } else if node.has("export_clause") {
            self.exported.extend(
                specifiers(node.child("export_clause")).map(|(local, name)| (name.to_owned(), local)),
            );
        } else {
            for value in node.children() {
                self.export_value(if node.has("=") { ANY } else { "default" }, "default", value.bare());
            }
        }
    }

    fn reexport(&mut self, node: Node<'t>, specifier: String) {
        let import = self.add_import(specifier, Load::Static);
        if let Some(namespace) = node.child("namespace_export") {
            self.summary.exports.push((namespace.key().to_owned(), Target::Import { import, name: None }));
        } else if node.has("*") {
            self.summary.stars.push(import);
        }
        for (name, alias) in specifiers(node.child("export_clause")) {
            self.summary
                .exports
                .push((alias.to_owned(), Target::Import { import, name: Some(name.to_owned()) }));
        }
    }
}

type ImportedNames<'t> = Vec<(&'t str, Option<String>)>;

/// An import's specifier, and each local name with the export behind it. None if it imports types.
fn imported(node: Node<'_>) -> Option<(String, ImportedNames<'_>)> {
    let required = node.child("import_require_clause");
    let specifier =
        strings::value(required.unwrap_or(node).field("source")?).filter(|_| !node.has("type"))?;
    let mut names: ImportedNames<'_> = required.map(|clause| (clause.key(), None)).into_iter().collect();
    for clause in node.child("import_clause").into_iter().flat_map(Node::children) {
        match clause.kind() {
            "identifier" => names.push((clause.text(), Some("default".to_owned()))),
            "namespace_import" => names.push((clause.key(), None)),
            _ => names.extend(specifiers(Some(clause)).map(|(name, local)| (local, Some(name.to_owned())))),
        }
    }
    Some((specifier, names))
}

/// The `a as b` pairs of a list in braces, without its types.
fn specifiers(list: Option<Node<'_>>) -> impl Iterator<Item = (&str, &str)> {
    let values = list.into_iter().flat_map(Node::children).filter(|specifier| !specifier.has("type"));
    values.map(|specifier| {
        let alias = specifier.field("alias").map(|alias| alias.text().trim_matches(['"', '\'']));
        (specifier.key(), alias.unwrap_or(specifier.key()))
    })
}
