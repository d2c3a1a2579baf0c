//! What one file declares, uses and exports. It depends on the file's bytes and language alone.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The symbol that holds a script's top-level statements.
pub(crate) const TOP_LEVEL: &str = "(top level)";
/// The one symbol of a file that is not split into declarations.
pub(crate) const WHOLE_FILE: &str = "(whole file)";
/// An export that answers to every name.
pub(crate) const ANY: &str = "*";

/// In a glob's specifier, it comes before each pattern that the glob leaves out.
pub(crate) const EXCEPT: &str = "?except=";

/// The literal of a wrapper that fetches `${base}/${path}`.
pub(crate) const ANY_ADDRESS: &str = "*/*";

pub(crate) type Hash = [u8; 16];

pub(crate) fn hash(bytes: &[u8]) -> Hash {
    let digest = Sha256::digest(bytes);
    std::array::from_fn(|at| digest[at])
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// `"use client"` and JSX pragmas, which change the meaning of every symbol.
    pub directives: Vec<String>,
    pub symbols: Vec<Symbol>,
    pub imports: Vec<Import>,
    pub exports: Vec<(String, Target)>,
    /// The imports behind `export * from`.
    pub stars: Vec<usize>,
    pub problem: Option<Problem>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Problem {
    #[error("has a syntax error")]
    Syntax,
    #[error("is larger than 1 MiB")]
    TooLarge,
    #[error("is nested more than 400 levels deep")]
    TooDeep,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Import {
    pub specifier: String,
    pub load: Load,
}

/// When an imported module runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Load {
    /// Never: TypeScript drops an import whose names are unused, or used as types.
    Elided,
    /// With the importer.
    Static,
    /// With the importer, which asks for nothing but its side effects.
    Bare,
    /// When the symbol that names it runs.
    Lazy,
}

/// What a name refers to.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Target {
    Symbol(usize),
    /// One export (`a`), a member of one (`a.b`), or with no name, all of them.
    Import {
        import: usize,
        name: Option<String>,
    },
    /// A name that the file does not bind: a built-in, an auto-import or a template's tag.
    Global(String),
}

/// What a declaration does when its module loads.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum AtLoad {
    #[default]
    Nothing,
    /// It calls something, probably just to compute its value.
    Calls,
    /// It acts on the page, so it concerns every importer.
    Acts,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Symbol {
    pub name: String,
    /// Its tokens with a runtime meaning. An outside name counts as its place in `uses`.
    pub shape: Hash,
    pub uses: Vec<Target>,
    /// The places in `uses` of names that it lists but does not run: an NgModule's declarations.
    pub listed: Vec<usize>,
    pub at_load: AtLoad,
    /// How many top-level statements run before it.
    pub statements_before: usize,
    /// It is a plain string, which the literals of its users in this file spell out.
    pub inlined: bool,
    /// Its syntax tree has an error, so its shape is its raw text.
    pub broken: bool,
    pub part: Option<Part>,
    pub literals: Vec<Literal>,
    /// Text that it shows to the user.
    pub texts: Vec<String>,
    /// The selectors and pipe names by which templates use it.
    pub provides: Vec<String>,
}

/// A route or a request handler, cut out of the symbol that lists it beside others.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    pub parent: usize,
    /// Its offset in the file, by which an outline finds it.
    pub start: usize,
    /// How many of its parent's token bytes precede it.
    pub anchor: usize,
    pub handles: Option<Handler>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Handler {
    pub method: Option<Method>,
    pub path: String,
    /// The name of the router that it is added to.
    pub router: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let names = [
            ("get", Self::Get),
            ("post", Self::Post),
            ("put", Self::Put),
            ("patch", Self::Patch),
            ("delete", Self::Delete),
            ("del", Self::Delete),
        ];
        let found = names.iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
        found.map(|&(_, method)| method)
    }
}

/// A string that may name a URL, a file or a translation. `*` stands for what is computed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Literal {
    pub text: String,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Usage {
    /// The address of a request, perhaps to be completed by a wrapper.
    Request(Option<Method>),
    /// A form's `action`, which may be a page.
    Submitted,
    /// What an address is compared with, or a router is mounted at. Nothing is sent there.
    Matched,
    Other,
}

impl Summary {
    /// A file that is one symbol, whatever name it is imported by.
    pub(crate) fn whole(mut symbol: Symbol, imports: Vec<Import>) -> Self {
        symbol.name = WHOLE_FILE.to_owned();
        Self {
            symbols: vec![symbol],
            imports,
            exports: vec![(ANY.to_owned(), Target::Symbol(0))],
            ..Self::default()
        }
    }

    /// A target in words that do not depend on the order of declarations.
    pub(crate) fn describe(&self, target: &Target) -> String {
        match target {
            Target::Symbol(symbol) => self.symbols[*symbol].name.clone(),
            Target::Import { import, name } => {
                format!("{} {}", self.imports[*import].specifier, name.as_deref().unwrap_or(ANY))
            }
            Target::Global(name) => name.clone(),
        }
    }

    /// A hash of a symbol's tokens and of the names that it uses.
    pub(crate) fn fingerprint(&self, symbol: &Symbol) -> String {
        let uses: Vec<String> = symbol.uses.iter().map(|target| self.describe(target)).collect();
        crate::digest::of(&(symbol.shape, uses, &self.directives))
    }

    pub(crate) fn export(&self, name: &str) -> Option<&Target> {
        let found = self.exports.iter().find(|(exported, _)| exported == name);
        found.map(|(_, target)| target)
    }
}

impl Symbol {
    /// Records that the symbol loads all of `specifier` when it runs.
    pub(crate) fn load(&mut self, imports: &mut Vec<Import>, specifier: String) {
        self.uses.push(Target::Import { import: imports.len(), name: None });
        imports.push(Import { specifier, load: Load::Lazy });
    }
}

impl Load {
    /// Whether the module runs as soon as its importer does.
    pub(crate) fn is_eager(self) -> bool {
        matches!(self, Self::Static | Self::Bare)
    }
}

impl Target {
    /// One member of an import. Anything else is used as a whole.
    pub(crate) fn member(&self, member: &str) -> Self {
        let Self::Import { import, name } = self else { return self.clone() };
        let name = name.as_ref().map_or(member.to_owned(), |name| format!("{name}.{member}"));
        Self::Import { import: *import, name: Some(name) }
    }
}
