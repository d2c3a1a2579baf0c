//! A routine's file: a header of YAML in a comment, then the code for each page that it passes through.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::params::{Param, is_usable_name};
use crate::config::parse_yaml;
use crate::error::{Error, Result};
use crate::{digest, text};

/// A document's scripts end with it, so the code after this line runs in the next one.
pub(super) const NEXT_PAGE: &str = "// --- next page ---";

static RUNTIME: LazyLock<String> = LazyLock::new(|| {
    super::page_script(&[
        include_str!("page/find.js"),
        include_str!("page/tokens.js"),
        include_str!("page/tab.js"),
        "return runPart;",
    ])
});

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Header {
    pub(crate) description: String,
    /// The page that it runs in.
    pub(crate) url: String,
    /// What `url` resolves against when no base URL is given.
    pub(crate) site: Option<String>,
    /// The routine that signs a fresh browser in.
    pub(crate) needs: Option<String>,
    pub(crate) secrets: Vec<String>,
    /// A run is not done until its last action has led to a write.
    pub(crate) writes: bool,
    pub(crate) params: IndexMap<String, Param>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Routine {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    #[serde(flatten)]
    pub(crate) header: Header,
    #[serde(skip)]
    parts: Vec<String>,
}

impl Routine {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        Self::parse(path, &text::decode(&super::read_up_to(path, 1)?))
    }

    pub(super) fn parse(path: &Path, source: &str) -> Result<Self> {
        let shown = path.display().to_string();
        let refuse = |problem: String| Err(Error::config(format!("{shown}: {problem}")));
        let source = text::with_lf(source);
        let split = source.trim_start().strip_prefix("/* ---").and_then(|rest| rest.split_once("--- */"));
        let Some((header, code)) = split else {
            return refuse("a routine begins with a header, between `/* ---` and `--- */`".to_owned());
        };
        let header: Header = parse_yaml(&shown, header)?;
        for (name, param) in &header.params {
            if !is_usable_name(name) {
                return refuse(format!("{name:?} cannot be the name of a constant, and so of a parameter"));
            }
            if param.default.as_ref().is_some_and(|default| !param.accepts(default)) {
                return refuse(format!("the default of `{name}` must be {}", param.expectation()));
            }
        }
        let lines: Vec<&str> = code.lines().collect();
        let parts: Vec<String> =
            lines.split(|line| line.trim() == NEXT_PAGE).map(|it| it.join("\n")).collect();
        if parts.last().is_none_or(|last| last.trim().is_empty()) {
            return refuse("there is no code to return a result".to_owned());
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, path: path.to_owned(), header, parts })
    }

    /// The same for a copy under another name.
    pub(super) fn code_digest(&self) -> String {
        digest::of(&(&self.header.url, &self.parts))
    }

    /// For each page, a function from the JSON of the values to the JSON of what happened.
    pub(super) fn functions(&self) -> Vec<String> {
        let names = Vec::from_iter(self.header.params.keys().map(String::as_str)).join(", ");
        let function = |(index, code): (usize, &String)| {
            let is_last = index + 1 == self.parts.len();
            format!(
                "((runPart, part) => (input) => runPart(input, {is_last}, part))({}, async function (tab, secrets) {{\n\
                 const {{ {names} }} = arguments[2];\n{{\n{code}\n}}\n}})",
                *RUNTIME
            )
        };
        self.parts.iter().enumerate().map(function).collect()
    }
}
