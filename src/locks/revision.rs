//! One side of a comparison: its files as text, as terms and as tests.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::finding::Unchecked;
use super::languages::Language;
use super::model::Test;
use super::role::Role;
use super::syntax::{DEEPEST, Flaw, Parsed, Source};
use super::{helpers, reader};
use crate::error::{Error, Result};

/// None for a file that is binary or too large.
type Read<'a> = Box<dyn Fn(&str) -> Result<Option<String>> + Sync + 'a>;

pub(super) struct Revision<'a> {
    /// Sorted.
    pub(super) paths: Vec<&'a str>,
    pub(super) role: &'a (dyn Fn(&str) -> Role + Sync),
    read: Read<'a>,
    files: Mutex<FxHashMap<String, Arc<File>>>,
    /// The first read that failed. The rules treat its file as absent, and the whole check then fails.
    failure: OnceLock<Error>,
}

#[derive(Default)]
struct File {
    source: OnceLock<Option<Arc<Source>>>,
    parsed: OnceLock<Option<Arc<Parsed>>>,
}

impl<'a> Revision<'a> {
    pub(super) fn new(
        mut paths: Vec<&'a str>,
        role: &'a (dyn Fn(&str) -> Role + Sync),
        read: Read<'a>,
    ) -> Self {
        paths.sort_unstable();
        Self { paths, role, read, files: Mutex::default(), failure: OnceLock::new() }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.paths.binary_search(&path).is_ok()
    }

    fn file(&self, path: &str) -> Arc<File> {
        self.files.lock().expect("no thread panics with the lock").entry(path.to_owned()).or_default().clone()
    }

    pub(super) fn source(&self, path: &str) -> Option<Arc<Source>> {
        let read = || {
            let text = (self.read)(path).unwrap_or_else(|error| {
                self.failure.get_or_init(|| error);
                None
            });
            text.map(|text| Source::new(path, &text))
        };
        self.has(path).then(|| self.file(path).source.get_or_init(read).clone())?
    }

    pub(super) fn parsed(&self, path: &str) -> Option<Arc<Parsed>> {
        let parse = || Language::of(path)?.grammar.parse(&self.source(path)?).map(Arc::new);
        self.file(path).parsed.get_or_init(parse).clone()
    }

    pub(super) fn failure(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Whether the file is worth reading for tests: by its path, or else by a look at its text.
    pub(super) fn may_hold_tests(&self, path: &str) -> bool {
        let Some(language) = Language::of(path).filter(|_| self.has(path)) else { return false };
        (self.role)(path) == Role::Test
            || self.source(path).is_some_and(|source| (language.may_hold_tests)(&source.text))
    }

    /// The tests that could be read, and why there may be more.
    pub(super) fn tests(&self, path: &str) -> (Vec<Test>, Option<Unchecked>) {
        let unchecked = |reason: String| Some(Unchecked { path: path.to_owned(), reason });
        let Some((language, parsed)) = Language::of(path).zip(self.parsed(path)) else {
            return (Vec::new(), unchecked("it is binary, or larger than 2 MiB".to_owned()));
        };
        let reading = reader::read(language, &parsed.root, &helpers::of(self, language, &parsed.root));
        let problem = match parsed.flaw {
            Some(Flaw::TooDeep) => unchecked(format!("it nests more than {DEEPEST} levels deep")),
            _ if !reading.is_complete => unchecked("its helpers and tables unroll past the limit".to_owned()),
            Some(Flaw::SyntaxError { line }) => unchecked(format!("line {line} cannot be parsed")),
            None => None,
        };
        (reading.tests, problem)
    }
}
