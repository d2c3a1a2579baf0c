//! A file's text, and places in it.

use std::sync::Arc;

/// The most lines that a finding quotes from one place.
const QUOTED_LINES: usize = 8;

#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) path: String,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn new(path: &str, text: &str) -> Arc<Self> {
        Arc::new(Self { path: path.to_owned(), text: text.replace("\r\n", "\n") })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub(crate) source: Arc<Source>,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn path(&self) -> &str {
        &self.source.path
    }

    pub(crate) fn text(&self) -> &str {
        self.source.text.get(self.start..self.end).unwrap_or_default()
    }

    pub(crate) fn line(&self) -> usize {
        let before = self.source.text.as_bytes().get(..self.start).unwrap_or_default();
        memchr::memchr_iter(b'\n', before).count() + 1
    }

    /// The whole lines that the span touches, without their common indentation.
    pub(crate) fn quote(&self) -> String {
        let count = self.text().lines().count().max(1);
        let lines = self.source.text.lines().skip(self.line() - 1);
        let lines: Vec<&str> = lines.take(count.min(QUOTED_LINES)).collect();
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let filled = lines.iter().filter(|line| !line.trim().is_empty());
        let common = filled.map(|line| indent(line)).min().unwrap_or(0);
        let mut quoted: Vec<&str> = lines.iter().map(|line| line.get(common..).unwrap_or("")).collect();
        if count > QUOTED_LINES {
            quoted.push("…");
        }
        quoted.join("\n")
    }
}
