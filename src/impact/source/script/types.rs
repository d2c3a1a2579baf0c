//! A script's types, as far as a compiler can turn them into code.
//!
//! Vue makes a component's props from a type's members, and `emitDecoratorMetadata` records the
//! constructor behind a type. Neither looks inside a member's value.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::lexer::{self, Kind, Token};
use super::tree::Node;
use super::{Dialect, idioms, scope, strings};
use crate::impact::source::summary::{Hash, WHOLE_FILE, hash};

const MACROS: [&str; 3] = ["defineProps", "defineEmits", "defineModel"];
/// Whatever they hold, their constructor is the same.
const CONTAINERS: [&str; 6] = ["Array", "ReadonlyArray", "Record", "Set", "Map", "Promise"];

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Types {
    /// Sorted by name.
    pub declarations: Vec<Declaration>,
    exports: BTreeSet<String>,
    has_stars: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Declaration {
    pub name: String,
    pub source: Source,
    readings: [Reading; 2],
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Source {
    Here,
    Specifier(String),
    /// Not a type, but the types that become part of the symbol of this name.
    Compiled,
}

/// How much of a type is looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Depth {
    /// Its keys, and the constructor of each.
    Members,
    /// Only whether it is a string, a boolean, an object and so on.
    Constructor,
}

impl Depth {
    pub(crate) const BOTH: [Self; 2] = [Self::Members, Self::Constructor];
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Reading {
    pub shape: Hash,
    /// The words that may name other types.
    pub names: Vec<(String, Depth)>,
}

impl Declaration {
    fn new(name: &str, source: Source, text: &str, depths: [Depth; 2]) -> Self {
        let tokens: Vec<Token<'_>> = lexer::tokens(text).collect();
        Self { name: name.to_owned(), source, readings: depths.map(|depth| read(&tokens, depth)) }
    }

    pub(crate) fn reading(&self, depth: Depth) -> &Reading {
        &self.readings[depth as usize]
    }
}

impl Types {
    pub(crate) fn of(source: &str, dialect: Dialect) -> Self {
        let mut types = Self::default();
        let Ok(tree) = dialect.parse(source) else { return types };
        for statement in tree.root().children() {
            types.has_stars |= statement.kind() == "export_statement" && statement.has("*");
            let from = statement.field("source").and_then(strings::value);
            let class = scope::declared(statement.field("declaration").unwrap_or(statement));
            for node in statement.descendants() {
                let declaration = declared(node, from.as_deref(), class);
                if node.kind() == "export_specifier" {
                    types.exports.insert(node.field("alias").map_or(node.key(), Node::text).to_owned());
                } else if node.parent().kind() == "export_statement" {
                    types.exports.extend(declaration.as_ref().map(|declaration| declaration.name.clone()));
                }
                types.declarations.extend(declaration);
            }
        }
        types.declarations.sort_by(|a, b| a.name.cmp(&b.name));
        types
    }

    pub(crate) fn named(&self, name: &str) -> &[Declaration] {
        let from =
            &self.declarations[self.declarations.partition_point(|other| other.name.as_str() < name)..];
        &from[..from.partition_point(|other| other.name == name)]
    }

    pub(crate) fn may_export(&self, name: &str) -> bool {
        self.has_stars || self.exports.contains(name)
    }
}

fn declared(node: Node<'_>, from: Option<&str>, class: Option<&str>) -> Option<Declaration> {
    let source = || from.map_or(Source::Here, |from| Source::Specifier(from.to_owned()));
    let compiled = |name, text, depth| Declaration::new(name, Source::Compiled, text, [depth; 2]);
    match node.kind() {
        "interface_declaration" | "type_alias_declaration" => {
            let name = lexer::tokens(node.text()).nth(1)?;
            Some(Declaration::new(name.text, Source::Here, &node.text()[name.end()..], Depth::BOTH))
        }
        "import_specifier" | "export_specifier" if from.is_some() || node.has("as") => {
            let name = node.field("alias").map_or(node.key(), Node::text);
            Some(Declaration::new(name, source(), node.key(), Depth::BOTH))
        }
        "type_arguments" => {
            let name = node.parent().callee().map(Node::text).filter(|name| MACROS.contains(name))?;
            let depth = if name == "defineModel" { Depth::Constructor } else { Depth::Members };
            Some(compiled(WHOLE_FILE, node.text(), depth))
        }
        "type_annotation" if idioms::is_reflected(node) => {
            Some(compiled(class?, node.text(), Depth::Constructor))
        }
        _ => None,
    }
}

fn read(tokens: &[Token<'_>], depth: Depth) -> Reading {
    let (mut kept, mut names): (Vec<&str>, _) = (Vec::new(), Vec::new());
    let (mut braces, mut parentheses) = (depth as i32, 0);
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (text(at.wrapping_sub(1)), text(at + 1));
        braces += i32::from(token.text == "{") - i32::from(token.text == "}");
        parentheses += i32::from(token.text == "(") - i32::from(token.text == ")");
        let is_key = matches!(after, ":" | "?");
        match token.kind {
            _ if braces > 1 || matches!(token.text, ";" | ",") => {}
            Kind::String if braces == 1 && parentheses == 0 && before != "[" && !is_key => {
                // One more choice among strings leaves it a string.
                if kept.ends_with(&["string", "|"]) {
                    kept.truncate(kept.len() - 1)
                } else {
                    kept.push("string")
                }
            }
            Kind::String => kept.push(token.text.trim_matches(['"', '\''])),
            Kind::Punctuation if token.text == "|" && matches!(before, ":" | "=") => {}
            Kind::Word => {
                let is_item = after == "[" && text(at + 2) == "]"
                    || before == "<" && CONTAINERS.contains(&text(at.wrapping_sub(2)));
                let depth = if braces == 0 || after == "[" { Depth::Members } else { Depth::Constructor };
                if braces == 0 || !is_item {
                    kept.push(token.text);
                    names.extend((braces == 0 || !is_key).then(|| (token.text.to_owned(), depth)));
                }
            }
            _ => kept.push(token.text),
        }
    }
    Reading { shape: hash(kept.join(" ").as_bytes()), names }
}
