//! Reduces a declaration to its tokens with a runtime meaning, and finds the names that it uses.
//!
//! Two declarations with the same tokens and uses behave alike: that is the proof of "no effect".

use rustc_hash::FxHashMap;

use super::Bindings;
use super::tree::Node;
use super::{effects, idioms, lexer, rpc, scope, strings};
use crate::impact::source::summary::{AtLoad, Handler, Import, Load, Part, Summary, Symbol, Target, hash};

/// A symbol while it is being read.
#[derive(Default)]
pub(super) struct Draft {
    pub at: usize,
    pub bytes: Vec<u8>,
    pub symbol: Symbol,
    places: FxHashMap<Target, usize>,
}

pub(super) struct Reader<'a, 't> {
    pub bindings: &'a Bindings<'t>,
    pub summary: &'a mut Summary,
    pub draft: Draft,
    /// Inside a list whose names are declared rather than run.
    pub listing: bool,
    keep_types: bool,
    /// Local names in scope, innermost last. A use counts as its place here, so renaming is free.
    locals: Vec<&'t str>,
    functions_deep: usize,
    /// `eval` and `with` can read a local by its name.
    names_matter: bool,
}

impl<'a, 't> Reader<'a, 't> {
    pub(super) fn new(
        bindings: &'a Bindings<'t>,
        summary: &'a mut Summary,
        root: Node<'t>,
        keep_types: bool,
    ) -> Self {
        let by_name = |node: Node<'_>| {
            node.kind() == "with_statement" || node.kind() == "identifier" && node.text() == "eval"
        };
        Self {
            bindings,
            summary,
            draft: Draft::default(),
            listing: false,
            keep_types,
            locals: Vec::new(),
            functions_deep: 0,
            names_matter: root.descendants().any(by_name),
        }
    }

    /// Reads `nodes` into the symbol at `at`.
    pub(super) fn read(&mut self, at: usize, nodes: &[Node<'t>]) {
        let symbol = std::mem::take(&mut self.summary.symbols[at]);
        let outer = std::mem::replace(&mut self.draft, Draft { at, symbol, ..Draft::default() });
        for &node in nodes {
            match node.kind() {
                _ if node.is_broken() => self.broken(node),
                "variable_declarator" => {
                    self.token(node.parent().tokens().next().map_or("", Node::text));
                    self.visit(node);
                }
                _ if self.draft.symbol.part.is_some() => self.plain(node),
                _ => self.visit(node),
            }
        }
        let Draft { bytes, mut symbol, .. } = std::mem::replace(&mut self.draft, outer);
        symbol.shape = hash(&bytes);
        self.summary.symbols[at] = symbol;
    }

    /// Where the tree cannot be trusted, every byte counts and every word may be a use.
    fn broken(&mut self, node: Node<'t>) {
        self.draft.symbol.broken = true;
        self.token(node.text());
        for word in node.text().split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter)) {
            if let Some(target) = self.bindings.targets.get(word) {
                self.refer(target.clone());
            }
        }
        for (specifier, _) in crate::impact::source::Scan::of(node.text()).specifiers() {
            self.load(specifier.to_owned(), None);
        }
    }

    pub(super) fn token(&mut self, text: &str) {
        self.draft.bytes.extend_from_slice(text.as_bytes());
        // Never part of UTF-8, so tokens cannot run together.
        self.draft.bytes.push(0xff);
    }

    fn number(&mut self, mark: u8, number: usize) {
        self.draft.bytes.push(mark);
        self.draft.bytes.extend_from_slice(&(number as u32).to_le_bytes());
    }

    pub(super) fn group(&mut self, kind: &str, inside: impl FnOnce(&mut Self)) {
        self.draft.bytes.push(0xfe);
        self.token(kind);
        inside(self);
        self.draft.bytes.push(0xfd);
    }

    pub(super) fn refer(&mut self, target: Target) {
        let Draft { places, symbol, .. } = &mut self.draft;
        let known = places.len();
        let place = *places.entry(target).or_insert_with_key(|target| {
            symbol.uses.push(target.clone());
            known
        });
        if !self.listing {
            symbol.listed.retain(|&listed| listed != place);
        } else if place == known {
            symbol.listed.push(place);
        }
        self.number(0xfc, place);
    }

    pub(super) fn load(&mut self, specifier: String, names: Option<Vec<&str>>) {
        let import = self.summary.imports.len();
        self.summary.imports.push(Import { specifier, load: Load::Lazy });
        match names {
            Some(names) => names
                .iter()
                .for_each(|&name| self.refer(Target::Import { import, name: Some(name.to_owned()) })),
            None => self.refer(Target::Import { import, name: None }),
        }
    }

    pub(super) fn visit(&mut self, node: Node<'t>) {
        match node.kind() {
            "object" | "jsx_element" | "jsx_self_closing_element" => match idioms::route(node) {
                Some(name) => self.part(name, node, None),
                None => self.plain(node),
            },
            "expression_statement" => {
                let call = node.first().filter(|call| call.kind() == "call_expression");
                let on_a_name = call.filter(|call| {
                    call.callee()
                        .and_then(|callee| callee.field("object"))
                        .is_some_and(|object| object.kind() == "identifier")
                });
                match on_a_name.and_then(|call| Some((call, idioms::handler(call)?))) {
                    Some((call, handler)) => self.handler(call, handler),
                    None => self.plain(node),
                }
            }
            "arguments" if self.draft.symbol.part.is_none() => match idioms::handler(node.parent()) {
                Some(handler) => self.handler(node, handler),
                None => self.plain(node),
            },
            _ => self.plain(node),
        }
    }

    fn handler(&mut self, node: Node<'t>, handler: Handler) {
        let method = handler.method.map_or("ALL".to_owned(), |method| format!("{method:?}").to_uppercase());
        self.part(format!("{method} {}", handler.path), node, Some(handler));
    }

    fn part(&mut self, name: String, node: Node<'t>, handles: Option<Handler>) {
        let part =
            Part { parent: self.draft.at, start: node.start(), anchor: self.draft.bytes.len(), handles };
        let name = match (&self.draft.symbol.part, name.strip_prefix("route ")) {
            (Some(_), Some(path)) => format!("{} > {path}", self.draft.symbol.name),
            _ => name,
        };
        self.summary.symbols.push(Symbol { name, part: Some(part), ..Symbol::default() });
        self.read(self.summary.symbols.len() - 1, &[node]);
    }

    fn plain(&mut self, node: Node<'t>) {
        match node.kind() {
            "identifier" | "type_identifier" if node.is_named() => {
                if node.role() != "name" && self.bindings.constants.contains_key(node.text()) {
                    self.literal(node);
                }
                match self.picked_from(node) {
                    Some(keys) => keys.into_iter().for_each(|key| self.name(node.text(), Some(key))),
                    None => self.name(node.text(), None),
                }
            }
            "let" if self.functions_deep > 0 && scope::could_be_const(node.parent()) => self.token("const"),
            ";" | "," | "(" | ")" | "empty_statement" => {}
            kind if !node.is_named() => self.token(kind),
            "property_identifier" => self.string(node.text()),
            "string" | "template_string" | "binary_expression" => self.text(node),
            "number" => self.numeral(node.text()),
            "member_expression" => self.member(node),
            "subscript_expression" => self.subscript(node),
            "call_expression" | "new_expression" => self.call(node),
            "arguments" if node.parent().kind() == "new_expression" && node.text() == "()" => {}
            "jsx_element" | "jsx_self_closing_element" => self.element(node),
            "pair"
            | "pair_pattern"
            | "shorthand_property_identifier"
            | "shorthand_property_identifier_pattern" => self.property(node),
            "object_assignment_pattern" => self.group("property", |reader| {
                reader.string(node.key());
                reader.group("assignment_pattern", |reader| {
                    reader.name(node.key(), None);
                    node.tokens().skip(1).for_each(|token| reader.visit(token));
                });
            }),
            "formal_parameters" => node.children().for_each(|parameter| self.parameter(parameter)),
            "array" | "array_pattern" if has_holes(node) => self.group("holes", |reader| {
                node.tokens().for_each(|token| {
                    if token.is_named() { reader.visit(token) } else { reader.token(token.kind()) }
                });
            }),
            // The grammar lets these through, and JavaScript does not.
            "arguments" | "object" if has_holes(node) => self.broken(node),
            "class_heritage" if !node.has("extends_clause") => {}
            "statement_block" if is_redundant(node) => {
                node.children().for_each(|statement| self.visit(statement))
            }
            _ if node.is_wrapper() => self.wrapper(node),
            _ if node.is_type() => {
                if self.keep_types {
                    self.token(node.text());
                }
                self.reflected(node);
            }
            _ if node.tokens().next().is_none() => {
                self.group(node.kind(), |reader| reader.token(node.text()))
            }
            _ => self.nested(node),
        }
    }

    /// The names in `const { a, b } = namespace`.
    fn picked_from(&self, name: Node<'t>) -> Option<Vec<&'t str>> {
        let declarator = Some(name.parent())
            .filter(|parent| parent.kind() == "variable_declarator" && name.role() == "value")?;
        matches!(self.bindings.targets.get(name.text())?, Target::Import { .. }).then_some(())?;
        idioms::taken_by(declarator).filter(|keys| !keys.is_empty())
    }

    pub(super) fn nested(&mut self, node: Node<'t>) {
        let kind = node.kind().trim_start_matches("abstract_");
        let outside = self.locals.len();
        let deferred =
            usize::from(node.is_function() || kind == "public_field_definition" && !node.has("static"));
        if self.functions_deep == 0
            && matches!(
                kind,
                "class_static_block" | "assignment_expression" | "augmented_assignment_expression"
            )
            && node.parent().kind() != "expression_statement"
        {
            self.draft.symbol.at_load = AtLoad::Acts;
        }
        scope::opened_by(node, &mut self.locals);
        self.functions_deep += deferred;
        self.group(kind, |reader| {
            if kind == "class_declaration" && idioms::shows_its_name(node) {
                reader.token(node.key());
            }
            for token in node.tokens().filter(|token| !is_modifier(*token)) {
                if kind == "for_statement" {
                    reader.token(token.role());
                }
                if token.role() == "parameter" && kind == "arrow_function" {
                    reader.parameter(token);
                } else if kind == "arrow_function" && token.role() == "body" {
                    reader.arrow_body(token);
                } else {
                    reader.visit(token);
                }
            }
        });
        self.functions_deep -= deferred;
        self.locals.truncate(outside);
    }

    /// `() => { return x }` is `() => x`.
    fn arrow_body(&mut self, body: Node<'t>) {
        // The grammar takes the block in `() => { a: 1 }` for an object.
        if body.kind() == "object" {
            self.token("block");
        }
        let is_all = |only: &Node<'_>| only.kind() == "return_statement" && body.children().count() == 1;
        self.visit(body.first().filter(is_all).and_then(Node::first).unwrap_or(body));
    }

    fn wrapper(&mut self, node: Node<'t>) {
        let inner = node.bare();
        // `(a?.b).c` throws where `a?.b.c` does not.
        let ends_a_chain = node.kind() == "parenthesized_expression"
            && matches!(node.role(), "object" | "function")
            && node.text().contains("?.");
        if ends_a_chain
            && matches!(inner.kind(), "member_expression" | "call_expression" | "subscript_expression")
        {
            self.token("end of chain");
        }
        if inner.is_wrapper() { self.token(inner.text()) } else { self.visit(inner) }
    }

    /// A use of `name`, or of `name.member`.
    pub(super) fn name(&mut self, name: &'t str, member: Option<&str>) {
        if self.names_matter {
            self.token(name);
        }
        if let Some(place) = self.locals.iter().rposition(|&local| local == name) {
            return self.number(0xfb, place);
        }
        let target = match (self.bindings.targets.get(name), member) {
            (Some(target), Some(member)) => target.member(member),
            (Some(target), _) => target.clone(),
            (None, _) => Target::Global(name.to_owned()),
        };
        if self.functions_deep == 0 && self.bindings.is_declared_after(&target, self.draft.at) {
            self.token("before its declaration");
        }
        self.refer(target);
    }

    /// `namespace["name"]` takes one export, as `namespace.name` does.
    fn subscript(&mut self, node: Node<'t>) {
        let object = node.field("object").map(Node::bare).filter(|object| object.kind() == "identifier");
        let key = || node.field("index").and_then(strings::value).filter(|key| !key.contains(['.', '\\']));
        let Some((object, key)) = object.and_then(|object| Some((object, key()?))) else {
            return self.nested(node);
        };
        self.group("subscript_expression", |reader| {
            reader.name(object.text(), Some(&key));
            node.tokens().skip(1).for_each(|token| reader.visit(token));
        });
    }

    fn member(&mut self, node: Node<'t>) {
        self.draft.symbol.literals.extend(rpc::address(node));
        let Some(object) =
            node.field("object").map(Node::bare).filter(|object| object.kind() == "identifier")
        else {
            return self.nested(node);
        };
        self.group("member_expression", |reader| {
            reader.name(object.text(), Some(node.last_name()));
            node.tokens().skip(1).for_each(|token| reader.visit(token));
        });
    }

    fn call(&mut self, node: Node<'t>) {
        if self.functions_deep == 0 {
            let writes = effects::writes_outside(node, self.bindings);
            let at_load = if writes { AtLoad::Acts } else { idioms::at_load(node) };
            self.draft.symbol.at_load = self.draft.symbol.at_load.max(at_load);
        }
        let specifiers = idioms::loaded_by(node, &|name| self.bindings.constants.get(name).cloned());
        let by_path_alone = matches!(&specifiers[..], [only] if !only.contains('*'))
            && node.arguments().next().and_then(strings::value).is_some();
        for specifier in specifiers {
            let names =
                if self.loads_a_component(node) { Some(vec!["default"]) } else { idioms::taken_from(node) };
            self.load(specifier, names);
        }
        if by_path_alone {
            // The path is compared by the file that it names, so moving that file is free.
            let others = node
                .field("arguments")
                .into_iter()
                .flat_map(Node::tokens)
                .filter(|token| strings::value(*token).is_none());
            self.group(node.callee().map_or("", Node::text), |reader| {
                others.for_each(|token| reader.visit(token))
            });
        } else {
            self.nested(node);
        }
    }

    /// Whether an `import()` goes to a framework's own `lazy`, which takes only the default export.
    fn loads_a_component(&self, call: Node<'t>) -> bool {
        let loader =
            idioms::given_to(call).filter(|_| call.callee().is_some_and(|callee| callee.text() == "import"));
        loader.is_some_and(|loader| match self.bindings.targets.get(loader.first_name()) {
            Some(Target::Import { import, .. }) => matches!(
                (&*self.summary.imports[*import].specifier, loader.last_name()),
                ("react", "lazy") | ("next/dynamic", _) | ("vue", "defineAsyncComponent")
            ),
            _ => false,
        })
    }

    fn parameter(&mut self, node: Node<'t>) {
        let pattern = node.field("pattern").unwrap_or(node);
        if pattern.kind() == "this" {
            return;
        }
        self.group("parameter", |reader| {
            if node.has("accessibility_modifier") || node.has("readonly") || node.has("override_modifier") {
                reader.token(pattern.text());
            }
            node.children()
                .filter(|child| child.kind() == "decorator")
                .for_each(|decorator| reader.visit(decorator));
            reader.visit(pattern);
            node.field("value").into_iter().for_each(|default| reader.visit(default));
            node.field("type").into_iter().for_each(|annotation| reader.reflected(annotation));
        });
    }

    /// The classes in a type that a decorator is told about, as an injected service is.
    fn reflected(&mut self, annotation: Node<'t>) {
        if annotation.kind() == "type_annotation" && idioms::is_reflected(annotation) {
            let is_parameter = annotation.parent().kind().ends_with("parameter");
            for word in lexer::tokens(annotation.text()).map(|token| token.text) {
                if self.bindings.targets.contains_key(word)
                    || is_parameter && word.starts_with(char::is_uppercase)
                {
                    self.name(word, None);
                }
            }
        }
    }

    fn property(&mut self, node: Node<'t>) {
        if idioms::decorator_of(node).is_some_and(|decorator| self.decorator_option(decorator, node)) {
            return;
        }
        if let Some(settings) = idioms::test_settings(node) {
            // A symbol of their own, which nothing uses.
            let at = self.summary.symbols.len();
            self.summary.symbols.push(Symbol { name: "(test settings)".to_owned(), ..Symbol::default() });
            self.read(at, &[settings]);
            self.summary.symbols[at].at_load = AtLoad::Nothing;
            return;
        }
        self.group("property", |reader| match (node.field("key"), node.field("value")) {
            (Some(key), Some(value)) => {
                reader.visit(key);
                reader.visit(value);
            }
            _ => {
                // Only `__proto__: value` sets the prototype.
                if node.text() == "__proto__" {
                    reader.token("own");
                }
                reader.string(node.text());
                reader.name(node.text(), None);
            }
        });
    }
}

fn is_modifier(token: Node<'_>) -> bool {
    match token.kind() {
        "accessibility_modifier" | "override_modifier" | "readonly" | "abstract" => true,
        "?" | "!" => matches!(
            token.parent().kind(),
            "public_field_definition" | "method_definition" | "variable_declarator"
        ),
        _ => false,
    }
}

fn has_holes(array: Node<'_>) -> bool {
    array
        .tokens()
        .zip(array.tokens().skip(1))
        .any(|(a, b)| matches!(a.kind(), "[" | "(" | "{" | ",") && b.kind() == ",")
}

/// Braces around the single statement of an `if` or a loop.
fn is_redundant(block: Node<'_>) -> bool {
    let optional = matches!(
        block.parent().kind(),
        "if_statement" | "else_clause" | "for_statement" | "for_in_statement" | "while_statement"
    );
    optional
        && block.children().count() == 1
        && block.first().is_some_and(|only| !only.kind().ends_with("declaration"))
}
