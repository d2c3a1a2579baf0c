//! What a shell line would do, worked out without running it.
//!
//! The line is parsed and then followed as a shell would follow it: quotes, variables, loops, functions,
//! pipes and nested shells. So a command is found however it is spelled, and text that only mentions one
//! is left alone. Every branch counts as taken. What only running could tell is `UNKNOWN`.

mod files;
mod forbidden;
mod git;
mod programs;
mod repair;
mod searches;
mod statements;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

use gix::glob::wildmatch::Mode;
use rustc_hash::FxHashMap;

use super::edit::Edit;
use crate::error::{Error, Result};
pub(super) use forbidden::Forbidden;

/// Stands in a word, or in a command's output, for text that is not known.
const UNKNOWN: &str = "\u{fffc}";
const MAX_DEPTH: usize = 1000;
/// Steps and bytes of expanded text, together. Loops and variables multiply both.
const MAX_WORK: usize = 16 << 20;

#[derive(Debug, Default)]
pub(super) struct Effects {
    /// The first thing in the line that is a person's to do.
    pub(super) forbidden: Option<Forbidden>,
    pub(super) edits: Vec<Edit>,
}

pub(super) fn read(line: &str, cwd: &Path) -> Result<Effects> {
    let scope = Scope { cwd: Some(cwd.to_owned()), ..Scope::default() };
    let mut shell = Shell { scope, ..Shell::default() };
    shell.run(line, UNKNOWN)?;
    Ok(shell.effects)
}

#[derive(Default)]
struct Shell {
    scope: Scope,
    /// The text that the line has written to files, which it may go on to run.
    written: FxHashMap<PathBuf, String>,
    effects: Effects,
    depth: usize,
    work: usize,
}

/// What a subshell takes with it, and does not bring back.
#[derive(Clone, Default)]
struct Scope {
    /// None after a `cd` to a folder that is not known.
    cwd: Option<PathBuf>,
    variables: FxHashMap<String, String>,
    /// `$0`, `$1` and so on.
    arguments: Vec<String>,
    /// The text of each function and alias.
    functions: FxHashMap<String, String>,
}

impl Shell {
    /// Follows a script, and gives its output.
    fn run(&mut self, script: &str, input: &str) -> Result<String> {
        self.spend(script.len())?;
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar fits the library");
        let tree = parser.parse(script, None).ok_or_else(too_much)?;
        if !tree.root_node().has_error() {
            return self.statement(tree.root_node(), script, input);
        }
        if let Some(simpler) = repair::without_here_documents(script) {
            return self.deeper(|shell| shell.run(&simpler, input));
        }
        self.forbid(Forbidden::in_loose_text(&repair::without_messages(script)));
        self.statement(tree.root_node(), script, input)
    }

    fn in_subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.scope.clone();
        self.spend(outer.variables.values().chain(outer.functions.values()).map(String::len).sum())?;
        let result = work(self);
        self.scope = outer;
        result
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(100)?;
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { Err(too_much()) } else { work(self) };
        self.depth -= 1;
        result
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work > MAX_WORK { Err(too_much()) } else { Ok(()) }
    }

    fn forbid(&mut self, forbidden: Option<Forbidden>) {
        self.effects.forbidden = self.effects.forbidden.take().or(forbidden);
    }

    /// None if the word, or the folder that it is relative to, is not known.
    fn path(&self, word: &str) -> Option<PathBuf> {
        let cwd = self.scope.cwd.as_deref().or(Path::new(word).is_absolute().then_some(Path::new("/")))?;
        (!word.is_empty() && !word.contains(UNKNOWN)).then(|| cwd.join(word))
    }
}

fn too_much() -> Error {
    Error::usage(format!(
        "the command is past the limits of {MAX_DEPTH} levels and {} MiB when expanded",
        MAX_WORK >> 20
    ))
    .hint("split it into shorter commands")
}

/// A program's name, without its folder, version or extension, or the name that a glob stands for.
fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.split('@').next().unwrap_or(name).to_lowercase();
    let is_glob_for = |program: &&str| {
        name.starts_with(char::is_alphabetic)
            && gix::glob::wildmatch(name.as_str().into(), (*program).into(), Mode::empty())
    };
    ["diffproof", "git"].into_iter().find(is_glob_for).unwrap_or(name.trim_end_matches(".exe")).to_owned()
}
