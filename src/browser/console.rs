//! What a page logs and throws.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::cdp::{Session, on};
use super::evaluate::Remote;
use super::{Event, Handle, Page};

/// A line of the page's code. Lines and columns count from 0.
#[derive(Clone, Default, Deserialize, serde::Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Location {
    pub(crate) url: String,
    pub(crate) line_number: usize,
    pub(crate) column_number: usize,
}

pub(crate) struct ConsoleMessage {
    /// As Playwright names it: `log`, `warning`, `error` and so on.
    pub(crate) level: String,
    pub(crate) text: String,
    /// Innermost first.
    pub(crate) stack: Vec<Location>,
    pub(crate) args: Vec<Handle>,
    /// The browser wrote it, and no code called `console`.
    pub(crate) from_browser: bool,
}

impl ConsoleMessage {
    /// With its arguments in place of `%s` and the like, as the browser's console shows it.
    pub(super) fn formatted(&self) -> String {
        static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new("%[sdifoOc]").expect("a valid pattern"));
        let mut texts = self.args.iter().map(|handle| handle.remote.text());
        let Some(format) = texts.next() else { return self.text.clone() };
        let filled = MARK.replace_all(&format, |mark: &Captures| match texts.next() {
            Some(_style) if &mark[0] == "%c" => String::new(),
            text => text.unwrap_or_else(|| mark[0].to_owned()),
        });
        [filled.into_owned()].into_iter().chain(texts).collect::<Vec<_>>().join(" ")
    }
}

pub(crate) struct PageError {
    pub(crate) id: u64,
    pub(crate) name: String,
    pub(crate) message: String,
    /// As the page's `error.stack` has it.
    pub(crate) trace: String,
    pub(crate) stack: Vec<Location>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Preview {
    properties: Vec<PreviewField>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct PreviewField {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stack {
    call_frames: Vec<Location>,
}

impl Stack {
    /// Frames without a URL are diffproof's own, or an `evaluate`'s.
    fn locations(self) -> Vec<Location> {
        self.call_frames.into_iter().filter(|frame| !frame.url.is_empty()).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Called {
    #[serde(rename = "type")]
    level: String,
    args: Vec<Remote>,
    execution_context_id: i64,
    stack_trace: Stack,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details {
    exception_id: u64,
    text: String,
    exception: Option<Remote>,
    stack_trace: Stack,
    url: String,
    line_number: usize,
    column_number: usize,
    level: String,
    source: String,
}

#[derive(Deserialize)]
struct Reported {
    #[serde(alias = "entry", rename = "exceptionDetails")]
    details: Details,
}

impl Details {
    fn locations(&mut self) -> Vec<Location> {
        let stack = std::mem::take(&mut self.stack_trace).locations();
        if !stack.is_empty() || self.url.is_empty() {
            return stack;
        }
        vec![Location {
            url: self.url.clone(),
            line_number: self.line_number,
            column_number: self.column_number,
        }]
    }
}

impl Remote {
    /// As the console shows it.
    pub(super) fn text(&self) -> String {
        let fields = |show: fn(&PreviewField) -> String| {
            self.preview.iter().flat_map(|it| &it.properties).map(show).collect::<Vec<_>>().join(", ")
        };
        match (self.description.as_deref(), &self.value) {
            (Some("Object"), _) if self.preview.is_some() => {
                format!("{{{}}}", fields(|it| format!("{}: {}", it.name, it.value)))
            }
            _ if self.subtype == "array" && self.preview.is_some() => {
                format!("[{}]", fields(|it| it.value.clone()))
            }
            (Some(description), _) => description.to_owned(),
            (None, Some(value)) => self.value().unwrap_or_else(|_| value.get().to_owned()),
            (None, None) if self.subtype == "null" => "null".to_owned(),
            (None, None) => "undefined".to_owned(),
        }
    }
}

impl Page {
    pub(super) fn hear_console(self: &Rc<Self>, session: &Session, name: &str, params: &RawValue) {
        match name {
            "consoleAPICalled" => on(params, |called: Called| {
                let text = called.args.iter().map(Remote::text).collect::<Vec<_>>().join(" ");
                let world = self.world_by_id(session, called.execution_context_id);
                let hold = |remote| {
                    world.clone().map(|world| Handle { frame: self.frame(&world.frame), world, remote })
                };
                let args = called.args.into_iter().filter_map(hold).collect();
                let stack = called.stack_trace.locations();
                self.emit(&Event::Console(&ConsoleMessage {
                    level: called.level,
                    text,
                    stack,
                    args,
                    from_browser: false,
                }));
            }),
            "entryAdded" => on(params, |Reported { mut details }| {
                let stack = details.locations();
                let Details { level, text, source, .. } = details;
                // A worker's messages come from its own session too.
                if source != "worker" {
                    self.emit(&Event::Console(&ConsoleMessage {
                        level,
                        text,
                        stack,
                        args: Vec::new(),
                        from_browser: true,
                    }));
                }
            }),
            "exceptionThrown" => on(params, |Reported { mut details }| {
                let stack = details.locations();
                // What code of no origin throws comes only as the console's words.
                let words = details.text.trim_start_matches("Uncaught ").trim_start_matches("(in promise) ");
                let trace = details.exception.as_ref().map_or_else(|| words.to_owned(), Remote::text);
                let headline = trace.split("\n    at ").next().unwrap_or_default();
                let is_error = details.exception.is_none_or(|thrown| thrown.subtype == "error");
                let (name, message) =
                    headline.split_once(": ").filter(|_| is_error).unwrap_or(("", headline));
                let (name, message) = (name.to_owned(), message.to_owned());
                self.emit(&Event::Error(&PageError {
                    id: details.exception_id,
                    name,
                    message,
                    trace,
                    stack,
                }));
            }),
            "exceptionRevoked" => on(params, |details: Details| {
                self.emit(&Event::ErrorRevoked(details.exception_id));
            }),
            _ => {}
        }
    }
}
