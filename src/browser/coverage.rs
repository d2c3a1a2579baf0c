//! V8's counts of what ran in pages, their frames and their workers.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use futures::future::join_all;
use indexmap::IndexSet;
use regex::Regex;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::task::{JoinHandle, spawn_local};

use super::cdp::{Reply, Session, on};
use super::request::header;
use super::scripts::{WORLD_NAME, bundle};
use super::{Context, Event, Listener, Page};

/// How long a page that may be stuck gets to hand over its counts.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_SCRIPT_LENGTH: usize = 32 << 20;
const MAX_THROWS: usize = 1000;
/// The function in `leaving.js`.
const LEAVING: &str = "diffproofLeaving";
/// Parts of the URLs of scripts that hold nothing but dependencies and a development server's own code.
pub(crate) const LIBRARY_MARKS: [&str; 6] =
    ["node_modules", "_next_dist_", "[turbopack]", "%5Bturbopack%5D", "/@vite/", "/@react-refresh"];

/// One function's counts since they were last read. The first range is the whole of it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FunctionCounts {
    pub(crate) function_name: String,
    pub(crate) ranges: Vec<RangeCount>,
    pub(crate) is_block_coverage: bool,
}

impl FunctionCounts {
    pub(crate) fn span(&self) -> Range<u32> {
        self.ranges.first().map_or(0..0, |whole| whole.start_offset..whole.end_offset)
    }
}

/// Lines and columns count from 0.
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
pub(crate) struct StackFrame {
    pub(crate) script: String,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

/// In UTF-16 code units.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RangeCount {
    pub(crate) start_offset: u32,
    pub(crate) end_offset: u32,
    pub(crate) count: u64,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct LoadedScript {
    pub(crate) url: String,
    pub(crate) map_url: String,
    pub(crate) source: String,
    /// It is part of the document at `url`.
    pub(crate) inline: bool,
    /// Its first line and column there.
    pub(crate) origin: (u32, u32),
}

/// All that an attempt's pages ran.
#[derive(Default)]
pub(crate) struct PageCounts {
    /// Each with its readings, oldest first.
    pub(crate) scripts: Vec<(LoadedScript, Vec<Vec<FunctionCounts>>)>,
    /// Some counts were lost, so a zero proves nothing.
    pub(crate) incomplete: bool,
    /// A document was rendered by the app's build, and not for this request.
    pub(crate) prerendered: bool,
    pub(crate) visited: IndexSet<String>,
    /// The stacks of the errors that were not caught, or were logged.
    pub(crate) throws: IndexSet<Vec<StackFrame>>,
}

/// An id is only unique in one process, so each index comes with the session that heard of it.
type InSessions = Vec<(Rc<str>, usize)>;

#[derive(Default)]
pub(crate) struct Coverage {
    counts: RefCell<PageCounts>,
    /// Indices into the scripts: by URL and hash, and by V8's id and URL.
    by_content: RefCell<HashMap<(String, String), usize>>,
    by_id: RefCell<HashMap<(String, String), InSessions>>,
    /// Each with its page, and whether it is a worker's.
    sessions: RefCell<Vec<(Session, u32, bool)>>,
    errands: RefCell<Vec<JoinHandle<()>>>,
    finished: Cell<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parsed {
    script_id: String,
    url: String,
    hash: String,
    #[serde(default, rename = "sourceMapURL")]
    map_url: String,
    #[serde(default)]
    length: usize,
    start_line: u32,
    start_column: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    call_frames: Vec<CallFrame>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
}

#[derive(Deserialize)]
struct Reading {
    result: Vec<ScriptReading>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScriptReading {
    script_id: String,
    url: String,
    functions: Box<RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    script_source: String,
}

impl Coverage {
    /// Before the context has a page.
    pub(super) fn watch(self: &Rc<Self>, context: &Context) {
        context.coverage.replace(Some(self.clone()));
        context.listen(Rc::<Self>::downgrade(self));
    }

    /// Reads what is left. Nothing that runs afterwards counts.
    pub(crate) async fn finish(self: &Rc<Self>) -> PageCounts {
        self.read(|_, _, _| true).await;
        self.finished.set(true);
        let _ = tokio::time::timeout(PATIENCE, join_all(self.errands.take())).await;
        self.sessions.take();
        self.by_id.take();
        self.counts.take()
    }

    fn errand(&self, work: impl Future<Output = ()> + 'static) {
        self.errands.borrow_mut().push(spawn_local(work));
    }

    async fn read(&self, wanted: impl Fn(&Session, u32, bool) -> bool) {
        let mut sessions = self.sessions.borrow().clone();
        sessions.retain(|(session, page, is_worker)| session.is_open() && wanted(session, *page, *is_worker));
        let read = async |(session, ..): (Session, u32, bool)| {
            if !self.keep(&session, ask_for_counts(&session)).await && session.is_open() {
                self.counts.borrow_mut().incomplete = true;
            }
        };
        join_all(sessions.into_iter().map(read)).await;
    }

    /// Asks at once. A new page may join another's process, where starting to count wipes the calls so far.
    fn save(self: &Rc<Self>) {
        for (session, ..) in self.sessions.borrow().iter().filter(|(.., is_worker)| !is_worker) {
            let (coverage, session, reply) = (self.clone(), session.clone(), ask_for_counts(session));
            self.errand(async move {
                coverage.keep(&session, reply).await;
            });
        }
    }

    /// Returns whether there was an answer.
    async fn keep(&self, session: &Session, reply: Reply) -> bool {
        let Ok(Ok(reading)) = tokio::time::timeout(PATIENCE, reply.read::<Reading>()).await else {
            return false;
        };
        let (by_id, mut counts) = (self.by_id.borrow(), self.counts.borrow_mut());
        for ScriptReading { script_id, url, functions } in reading.result {
            // Pages that share a process share their counts, so one may report another's script.
            let Some(known) = by_id.get(&(script_id, url)) else { continue };
            let own = known.iter().rfind(|(id, _)| *id == session.id).or(known.last());
            if let Some((_, readings)) = own.and_then(|(_, index)| counts.scripts.get_mut(*index)) {
                readings.extend(serde_json::from_str(functions.get()));
            }
        }
        true
    }

    fn script_parsed(self: &Rc<Self>, context: &Context, session: &Session, parsed: Parsed) {
        let Parsed { script_id, url, hash, map_url, length, start_line, start_column } = parsed;
        // React's stand-ins for the server's stack frames have `about:` URLs, and maps that lead to real lines.
        let is_own = url.starts_with("webpack")
            || url.starts_with("blob:")
            || (url.starts_with("http") && context.hosts().is_first_party(&url));
        if !is_own || self.finished.get() || LIBRARY_MARKS.iter().any(|mark| url.contains(mark)) {
            return;
        }
        let mut counts = self.counts.borrow_mut();
        if length > MAX_SCRIPT_LENGTH {
            counts.incomplete = true;
            return;
        }
        let index = *self.by_content.borrow_mut().entry((url.clone(), hash)).or_insert_with(|| {
            let inline = start_line > 0 || start_column > 0;
            let origin = (start_line, start_column);
            let script = LoadedScript { url: url.clone(), map_url, source: String::new(), inline, origin };
            counts.scripts.push((script, Vec::new()));
            let (coverage, index) = (self.clone(), counts.scripts.len() - 1);
            let source = session.send_named("Debugger.getScriptSource", &json!({ "scriptId": script_id }));
            self.errand(async move {
                let source = source.read::<Source>().await;
                let mut counts = coverage.counts.borrow_mut();
                match (source, counts.scripts.get_mut(index)) {
                    (Ok(source), Some((script, _))) => script.source = source.script_source,
                    _ => counts.incomplete = true,
                }
            });
            index
        });
        self.by_id.borrow_mut().entry((script_id, url)).or_default().push((session.id.clone(), index));
    }

    fn note_throw(&self, stack: Vec<StackFrame>) {
        let throws = &mut self.counts.borrow_mut().throws;
        throws.extend((throws.len() < MAX_THROWS).then_some(stack));
    }

    fn paused(self: &Rc<Self>, page: u32, session: &Session, paused: Option<Paused>) {
        let frame = paused.and_then(|paused| paused.call_frames.into_iter().next());
        let is_leaving = frame.is_some_and(|frame| frame.function_name == LEAVING) && !self.finished.get();
        let (coverage, session) = (self.clone(), session.clone());
        self.errand(async move {
            if is_leaving {
                coverage
                    .read(|other, of, is_worker| other.id == session.id || (of == page && is_worker))
                    .await;
            }
            session.send_named("Debugger.resume", &json!({}));
            if is_leaving {
                // The handler that navigates has yet to end. The browser may have moved on before this is answered.
                coverage.keep(&session, ask_for_counts(&session)).await;
            }
        });
    }
}

/// The frames of an `error.stack`.
fn frames_in(trace: &str) -> Vec<StackFrame> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^    at (?:.* \()?(\S+):(\d+):(\d+)\)?$").expect("a valid pattern")
    });
    let frame = |found: regex::Captures| {
        let number = |group: usize| found[group].parse::<u32>().ok()?.checked_sub(1);
        Some(StackFrame { script: found[1].to_owned(), line: number(2)?, column: number(3)? })
    };
    FRAME.captures_iter(trace).filter_map(frame).collect()
}

fn ask_for_counts(session: &Session) -> Reply {
    session.send_named("Profiler.takePreciseCoverage", &json!({}))
}

fn start_counting(session: &Session) {
    session.send_named("Profiler.startPreciseCoverage", &json!({ "callCount": true, "detailed": true }));
}

impl Listener for Coverage {
    fn hear(self: Rc<Self>, page: &Rc<Page>, event: &Event) -> bool {
        match event {
            Event::Navigated { frame, .. } if *frame == page.target_id => {
                self.counts.borrow_mut().visited.insert(page.url());
            }
            Event::Response(request)
                if header(&request.received_headers(), "x-nextjs-prerender").is_some() =>
            {
                self.counts.borrow_mut().prerendered = true;
            }
            Event::Error(error) => {
                let frames = error.stack.iter().map(|at| StackFrame {
                    script: at.url.clone(),
                    line: at.line_number as u32,
                    column: at.column_number as u32,
                });
                self.note_throw(frames.collect());
                // An error that is thrown again is reported from there.
                self.note_throw(frames_in(&error.trace));
            }
            Event::Console(message) => {
                let errors = message.args.iter().filter(|arg| arg.remote.subtype == "error");
                errors.for_each(|error| self.note_throw(frames_in(&error.remote.text())));
            }
            Event::Crashed => self.counts.borrow_mut().incomplete = true,
            // A popup shares its opener's process, in which V8 stops counting when either goes.
            Event::Closed if page.has_relatives() && !self.finished.get() => {
                self.counts.borrow_mut().incomplete = true;
                self.sessions.borrow().iter().for_each(|(session, ..)| start_counting(session));
            }
            _ => {}
        }
        false
    }
}

impl Context {
    /// For pages that are about to be closed, which no `beforeunload` announces.
    pub(super) async fn read_coverage(&self) {
        let Some(coverage) = self.coverage.borrow().clone() else { return };
        let pages: Vec<u32> = self.pages.borrow().iter().map(|page| page.id).collect();
        coverage.read(|_, page, _| pages.contains(&page)).await;
    }
}

impl Page {
    fn coverage(&self) -> Option<Rc<Coverage>> {
        self.context.coverage.borrow().clone()
    }

    fn has_relatives(&self) -> bool {
        self.opener.is_some() || self.context.pages.borrow().iter().any(|page| page.opener == Some(self.id))
    }

    /// Before the target runs a line of its own. A page must not navigate until this is answered: the request would
    /// follow it to its new process, and arrive after its first scripts.
    pub(super) fn start_coverage(&self, session: &Session, is_worker: bool) -> Option<Reply> {
        let wanted = |coverage: &Rc<Coverage>| !coverage.finished.get() && !self.backstage.get();
        let coverage = self.coverage().filter(wanted)?;
        if session.id == self.session.id {
            coverage.save();
        }
        coverage.sessions.borrow_mut().push((session.clone(), self.id, is_worker));
        session.send_named("Profiler.enable", &json!({}));
        start_counting(session);
        session.send_named("Debugger.enable", &json!({}));
        (!is_worker).then(|| {
            let source = bundle(&[include_str!("injected/leaving.js")]);
            let script = json!({ "source": source, "worldName": WORLD_NAME, "runImmediately": true });
            session.send_named("Page.addScriptToEvaluateOnNewDocument", &script)
        })
    }

    pub(super) fn hear_debugger(&self, session: &Session, name: &str, params: &RawValue) {
        let Some(coverage) = self.coverage() else { return };
        match name {
            "scriptParsed" => on(params, |parsed| coverage.script_parsed(&self.context, session, parsed)),
            // The app's own `debugger` statements end up here too, and must not hold it.
            "paused" => coverage.paused(self.id, session, serde_json::from_str(params.get()).ok()),
            _ => {}
        }
    }
}
