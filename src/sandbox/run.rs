//! One script, from its start to whatever ends it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use regex::Regex;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};

use super::process::MAX_MESSAGE_BYTES;
use super::transcript::Transcript;
use super::wire::{Message, Site};
use super::{Line, Sandbox, Stage, Verbatim};
use crate::browser::recording::{Call, CallKind, Printer};
use crate::browser::{
    CallLog, Context, Fault, FaultKind, Handle, Page, Paused, Request, without_lone_surrogates,
};
use crate::evidence::{Failure, FailureKind, SourceLine};

const MAX_OUTPUT_BYTES: usize = 16 << 20;
const MAX_CALLS_AT_ONCE: usize = 10_000;
const MAX_FAILURES: usize = 100;

pub(crate) struct Source<'a> {
    /// For messages.
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
    pub(crate) timeout: Duration,
}

#[derive(Default)]
pub(crate) struct Ran {
    /// Masked. Empty only if the script ran to its end.
    pub(crate) failures: Vec<Failure>,
    pub(crate) assertions: usize,
    pub(crate) provided: BTreeMap<String, String>,
    pub(crate) lines: Vec<Line>,
    pub(crate) verbatim: Option<Verbatim>,
    /// It called the API after its last step, or without any.
    pub(crate) acted_outside_steps: bool,
}

struct OpenCall {
    call: Call,
    page: Option<Rc<Page>>,
    site: Option<Site>,
    traced_as: u64,
    place: usize,
}

/// Everything that a script holds, by the numbers that it knows them by.
#[derive(Default)]
pub(super) struct Held {
    pub(super) contexts: HashMap<u32, Rc<Context>>,
    pub(super) pages: HashMap<u32, Rc<Page>>,
    pub(super) handles: Vec<Option<Handle>>,
    pub(super) requests: HashMap<u32, Rc<Request>>,
    pub(super) routes: HashMap<u32, Rc<Paused>>,
    /// Each page or context, with an event of its that the script listens for.
    pub(super) listening: HashSet<(u32, String)>,
    /// What closes when the script ends.
    pub(super) own_contexts: Vec<Rc<Context>>,
    pub(super) own_pages: Vec<Rc<Page>>,
}

pub(super) struct Run {
    pub(super) stage: Rc<Stage>,
    pub(super) held: RefCell<Held>,
    pub(super) transcript: RefCell<Transcript>,
    pub(super) ran: RefCell<Ran>,
    pub(super) deadline: Cell<Instant>,
    pub(super) has_had_a_page: Cell<bool>,
    path: String,
    input: mpsc::UnboundedSender<String>,
    open_calls: RefCell<BTreeMap<u64, OpenCall>>,
    logs: RefCell<BTreeMap<u64, Rc<CallLog>>>,
    printed: Cell<usize>,
}

impl Stage {
    /// Runs a script until it ends, fails or runs out of time, or until `stop` gives the reason to end it.
    pub(crate) async fn run(
        self: &Rc<Self>,
        sandbox: Sandbox,
        source: &Source<'_>,
        print: Printer,
        stop: impl Future<Output = Failure>,
    ) -> Ran {
        let run = Rc::new(Run {
            stage: self.clone(),
            held: RefCell::default(),
            transcript: RefCell::default(),
            ran: RefCell::default(),
            deadline: Cell::new(Instant::now() + source.timeout),
            has_had_a_page: Cell::new(false),
            path: source.path.to_owned(),
            input: sandbox.input.clone(),
            open_calls: RefCell::default(),
            logs: RefCell::default(),
            printed: Cell::new(0),
        });
        run.send(&json!({ "source": source.text, "baseUrl": self.base_url, "secrets": self.secrets, "recording": self.transcribes }));
        let cut_short = tokio::select! {
            biased;
            () = self.browser.gone() => Some(Failure::new(FailureKind::BrokeOff, "the browser went away")),
            failure = stop => Some(failure),
            failure = run.converse(sandbox, source, &print) => failure,
        };
        run.finish(source, cut_short).await
    }
}

fn is_empty(source: &str) -> bool {
    static NOTHING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^(?:[\s;]|//(?u:.)*|/\*(?u:[^*]|\*+[^*/])*\*+/)*$").expect("a valid pattern")
    });
    // Most scripts show at their first letter that they are not, and save compiling the pattern.
    !source.trim_start().starts_with(char::is_alphabetic) && NOTHING.is_match(source)
}

impl Run {
    pub(super) fn send(&self, message: &Value) {
        let _ = self.input.send(message.to_string());
    }

    /// Gives the reason if the script did not end by itself.
    async fn converse(
        self: &Rc<Self>,
        mut sandbox: Sandbox,
        source: &Source<'_>,
        print: &Printer,
    ) -> Option<Failure> {
        let limit = |message: String| Some(Failure::new(FailureKind::Limit, message));
        if is_empty(source.text) {
            return Some(Failure::new(FailureKind::NoAssertions, "the script is empty"));
        }
        let mut calls = FuturesUnordered::new();
        loop {
            let line = tokio::select! {
                biased;
                () = sleep_until(self.deadline.get()) => {
                    if self.deadline.get() > Instant::now() { continue }
                    return limit(format!("the script ran for more than {} s", source.timeout.as_secs_f64()));
                }
                Some(()) = calls.next() => continue,
                line = sandbox.next_line() => line,
            };
            let Some(line) = line else {
                return limit(format!(
                    "the script ran out of memory, or passed on more than {} MB at once",
                    MAX_MESSAGE_BYTES >> 20
                ));
            };
            match serde_json::from_str(&without_lone_surrogates(&crate::text::decode(&line))) {
                Ok(Message::Done) => return None,
                Ok(Message::Call { id, timeout, op }) => calls.push(self.answer(id, timeout, op)),
                Ok(message) => {
                    if matches!(message, Message::Print { .. } | Message::Fail { .. }) {
                        self.stage.learn_secrets().await;
                    }
                    self.note(message, print);
                }
                Err(error) => {
                    return Some(Failure::new(
                        FailureKind::ScriptError,
                        format!("the script sent a bad message: {error}"),
                    ));
                }
            }
            if self.printed.get() > MAX_OUTPUT_BYTES {
                return limit(format!("the script printed more than {} MB", MAX_OUTPUT_BYTES >> 20));
            }
            if calls.len().max(self.open_calls.borrow().len()) > MAX_CALLS_AT_ONCE {
                return limit(format!("the script made more than {MAX_CALLS_AT_ONCE} calls at once"));
            }
        }
    }

    async fn answer(self: &Rc<Self>, id: u64, milliseconds: f64, op: Box<RawValue>) {
        let log = Rc::new(CallLog::default());
        self.logs.borrow_mut().insert(id, log.clone());
        let limit = Duration::try_from_secs_f64(milliseconds / 1000.0).ok().filter(|limit| !limit.is_zero());
        let work = async { self.perform(serde_json::from_str(op.get())?, &log).await };
        let outcome = timeout(limit.unwrap_or(Duration::MAX), work).await;
        self.logs.borrow_mut().remove(&id);
        match outcome.unwrap_or_else(|_| Err(Fault::new(FaultKind::Timeout, "timed out"))) {
            Ok(result) => drop(self.input.send(format!(r#"{{"id":{id},"result":{result}}}"#))),
            Err(fault) => self.send(&json!({ "id": id, "error": Fault { log: log.lines(), ..fault } })),
        }
    }

    fn note(&self, message: Message, print: &Printer) {
        let recording = self.stage.recording.as_ref();
        match message {
            Message::Begin { id, page, site, call } => {
                let page = page.and_then(|id| self.held.borrow().pages.get(&id).cloned());
                let traced_as = recording.map_or(0, |recording| recording.begin_call(&call, page.as_ref()));
                let is_action = matches!(call.kind, CallKind::Action | CallKind::Script);
                let place =
                    if self.stage.transcribes { self.transcript.borrow_mut().reserve(is_action) } else { 0 };
                self.ran.borrow_mut().acted_outside_steps = true;
                self.open_calls.borrow_mut().insert(id, OpenCall { call, page, site, traced_as, place });
            }
            Message::End { id, error, source } => {
                let open = self.open_calls.borrow_mut().remove(&id);
                open.into_iter().for_each(|open| self.end_call(&open, error.as_deref(), source.as_deref()));
            }
            Message::Print { is_error, text } => {
                self.printed.set(self.printed.get() + text.len() + 16);
                print(is_error, &self.stage.mask.borrow().mask(&text));
            }
            Message::Ref { name, locator } => self.transcript.borrow_mut().ref_used(name, locator),
            Message::Provide { name, value } => drop(self.ran.borrow_mut().provided.insert(name, value)),
            Message::Fail { kind, message, log, site } => {
                let message = crate::text::shorten(&message, 10_000);
                self.fail(Failure { log, source: self.source_line(site), ..Failure::new(kind, message) });
            }
            Message::Call { .. } | Message::Done => {}
        }
    }

    fn end_call(&self, open: &OpenCall, error: Option<&str>, source: Option<&str>) {
        self.ran.borrow_mut().assertions +=
            usize::from(open.call.kind == CallKind::Assertion && error.is_none());
        if let Some(recording) = &self.stage.recording {
            recording.end_call(open.traced_as, &open.call, open.page.as_ref(), error);
        }
        if let Some(source) = source.filter(|_| self.stage.transcribes) {
            let typed = open.call.typed.as_deref().unwrap_or_default();
            let masked = self.stage.mask.borrow().mask_typed(typed).into_owned();
            // The last such text is the argument. An earlier one would be part of the locator.
            let source = match source.rsplit_once(&format!("'{typed}'")) {
                Some((before, after)) => format!("{before}'{masked}'{after}"),
                None => source.to_owned(),
            };
            self.transcript.borrow_mut().fill(open.place, source);
        }
    }

    fn source_line(&self, site: Option<Site>) -> Option<SourceLine> {
        site.map(|Site { line, column }| SourceLine { path: self.path.clone(), line, column })
    }

    fn fail(&self, failure: Failure) {
        if self.ran.borrow().failures.len() < MAX_FAILURES {
            self.stage.recording.iter().for_each(|recording| recording.fail(failure.clone()));
            self.ran.borrow_mut().failures.push(failure);
        }
    }

    async fn finish(self: Rc<Self>, source: &Source<'_>, cut_short: Option<Failure>) -> Ran {
        let open_calls = self.open_calls.take();
        let was_cut_short = cut_short.is_some();
        if let Some(mut failure) = cut_short {
            let waiting = open_calls.values().next_back();
            failure.source = self.source_line(waiting.and_then(|open| open.site));
            failure.log.extend(waiting.map(|open| format!("during {}", open.call.title)));
            failure.log.extend(self.logs.take().values().take(3).flat_map(|log| log.lines()));
            self.fail(failure);
        }
        open_calls.values().for_each(|open| self.end_call(open, Some("The script ended first"), None));
        let held = self.held.take();
        let is_own = |page: &Page| held.own_contexts.iter().any(|context| context.id == page.context.id);
        for page in held.pages.values().filter(|page| !is_own(page)) {
            page.let_go(was_cut_short || !self.ran.borrow().failures.is_empty()).await;
        }
        let mut ran = self.ran.take();
        ran.failures.iter_mut().for_each(|failure| self.stage.mask.borrow().hide_in_failure(failure));
        self.stage.leftovers.borrow_mut().push(held);
        if self.stage.transcribes {
            (ran.lines, ran.verbatim) = self.transcript.take().finish(source.text, ran.failures.is_empty());
        }
        ran
    }
}

impl Stage {
    /// Closes what finished scripts opened for themselves. It comes after their step's picture has been taken.
    pub(crate) async fn tidy(&self) {
        for held in self.leftovers.take() {
            let Held { contexts, handles, routes, own_contexts, own_pages, .. } = held;
            drop(routes);
            handles.iter().flatten().for_each(Handle::release);
            for page in own_pages {
                let _ = timeout(Duration::from_secs(30), self.close_page(&page, false)).await;
            }
            for context in own_contexts {
                self.close_context(&context, false).await;
            }
            for context in contexts.values().filter(|context| context.id == self.context.id) {
                let _ = timeout(Duration::from_secs(1), context.refresh_interception()).await;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_alone_are_an_empty_script() {
        for source in ["", " \n", "// to do é\r\n/* later * */ ;"] {
            assert!(super::is_empty(source), "{source:?}");
        }
        for source in ["1", "/* a */ go() /* b */", "// a\ngo()"] {
            assert!(!super::is_empty(source), "{source:?}");
        }
    }
}
