//! The calls that a script made, as source that would make them again.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::verbatim::{Verbatim, without_refs};

/// In a line's source, a page is its id between two of these.
pub(crate) const PAGE_MARK: char = '\u{1}';

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Line {
    /// An expression to await, or a comment in place of what could not be rebuilt.
    Call(String),
    /// A statement that must come before the action that follows it.
    Prepare(String),
    /// The action that follows opens this page.
    ExpectPopup {
        page: u32,
        opener: u32,
    },
    GotPopup {
        page: u32,
    },
}

impl Line {
    /// What could not be rebuilt here.
    pub(crate) fn gap(&self) -> Option<&str> {
        let comment = self.source()?.strip_prefix("// ")?;
        Some(comment.trim_start_matches("not kept: "))
    }

    pub(crate) fn source(&self) -> Option<&str> {
        if let Self::Call(source) | Self::Prepare(source) = self { Some(source) } else { None }
    }

    pub(crate) fn source_mut(&mut self) -> Option<&mut String> {
        if let Self::Call(source) | Self::Prepare(source) = self { Some(source) } else { None }
    }
}

/// Calls keep the order in which they began. One that failed, or only looked, leaves its place empty.
#[derive(Default)]
pub(super) struct Transcript {
    places: Vec<Place>,
    last_action: usize,
    refs: HashMap<String, Vec<String>>,
    pub(super) verbatim: Verbatim,
}

#[derive(Default)]
struct Place {
    before: Vec<Line>,
    call: Option<Line>,
    after: Vec<Line>,
}

impl Transcript {
    pub(super) fn reserve(&mut self, is_action: bool) -> usize {
        if is_action {
            self.last_action = self.places.len();
        }
        self.places.push(Place::default());
        self.places.len() - 1
    }

    pub(super) fn fill(&mut self, place: usize, source: String) {
        self.places[place].call = Some(Line::Call(source));
    }

    pub(super) fn dialog_answered(&mut self, page: u32, accept: bool, text: Option<&str>) {
        let text = text.map(|text| serde_json::Value::from(text).to_string()).unwrap_or_default();
        let answer = if accept { format!("accept({text})") } else { "dismiss()".to_owned() };
        let source = format!("{PAGE_MARK}{page}{PAGE_MARK}.once('dialog', (dialog) => dialog.{answer})");
        self.places
            .get_mut(self.last_action)
            .into_iter()
            .for_each(|place| place.before.push(Line::Prepare(source.clone())));
    }

    pub(super) fn popup_opened(&mut self, page: u32, opener: u32) {
        if let Some(place) = self.places.get_mut(self.last_action) {
            place.before.push(Line::ExpectPopup { page, opener });
            place.after.push(Line::GotPopup { page });
        }
    }

    pub(super) fn ref_used(&mut self, name: String, locator: String) {
        self.refs.entry(name).or_default().push(locator);
    }

    /// The lines, and the script itself if they leave out something that it checked.
    pub(super) fn finish(self, source: &str, passed: bool) -> (Vec<Line>, Option<Verbatim>) {
        let lines = |place: Place| Some(place.before.into_iter().chain([place.call?]).chain(place.after));
        let mut lines: Vec<Line> = self.places.into_iter().filter_map(lines).flatten().collect();
        let throws = source.split(|c: char| !c.is_alphanumeric()).any(|word| word == "throw");
        if !passed || throws {
            let what = if passed { "a check with `throw`" } else { "what failed, and all after it" };
            lines.push(Line::Call(format!("// not kept: {what}")));
        }
        let is_needed = passed && lines.iter().any(|line| line.gap().is_some());
        let source = is_needed.then(|| without_refs(&crate::text::with_lf(source), &self.refs)).flatten();
        (lines, source.map(|source| Verbatim { source, ..self.verbatim }))
    }
}
