//! The evidence of one workflow or session, gathered as it happens.

mod entry;
mod findings;
mod har;
mod secrets;
mod trace;
mod video;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use futures::future::LocalBoxFuture;
use serde::Deserialize;
use serde_json::json;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::request::from_base64;
use super::scripts::WATCHERS;
use super::{CallLog, Context, Event, Listener, Outcome, Page, Shot};
use crate::config::Allow;
use crate::error::Result;
use crate::evidence::capture::{Mask, Spool, Stream};
use crate::evidence::{Attempt, Failure, FailureKind, Step};
use crate::text;

/// How long a page that may be stuck gets for a last answer, and for a picture.
const PATIENCE: Duration = Duration::from_secs(5);
const PICTURE_PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum CallKind {
    Action,
    Setup,
    Wait,
    Read,
    Assertion,
    Script,
}

/// One call of a script.
#[derive(Clone, Deserialize)]
pub(crate) struct Call {
    /// Such as `locator.click`.
    pub(crate) api: String,
    pub(crate) kind: CallKind,
    pub(crate) title: String,
    /// What it types, which may be a password.
    pub(crate) typed: Option<String>,
}

/// Takes a line of a script's output, and whether it is for standard error.
pub(crate) type Printer = Box<dyn Fn(bool, &str)>;

/// Takes a step's picture in a way of its own.
pub(crate) trait Photographer {
    /// In base64. Without one, an ordinary picture is taken.
    fn picture<'a>(&'a self, page: &'a Rc<Page>, step: usize) -> LocalBoxFuture<'a, Option<String>>;
}

/// Where a recording goes, and what it excuses.
pub(crate) struct Setup {
    pub(crate) title: String,
    pub(crate) dir: PathBuf,
    pub(crate) spool: Spool,
    pub(crate) allow: Vec<Allow>,
    pub(crate) video: bool,
    pub(crate) photographer: Option<Rc<dyn Photographer>>,
    pub(crate) on_step: Box<dyn Fn(&Step)>,
}

pub(crate) struct Recording {
    setup: Setup,
    pub(crate) mask: Rc<RefCell<Mask>>,
    /// Set before a context is watched, it counts what that context runs.
    pub(crate) coverage: RefCell<Option<Rc<super::Coverage>>>,
    started: Instant,
    started_at: jiff::Timestamp,
    /// How long it had run before it was resumed.
    earlier_ms: Cell<f64>,
    /// It hears no more, and requests that are under way are written as they are.
    finished: Cell<bool>,
    /// Something has happened since the mask last learnt from the pages.
    has_news: Cell<bool>,
    attempt: RefCell<Attempt>,
    /// Innermost last.
    open_steps: RefCell<Vec<usize>>,
    /// The step that has just failed, to which the failure that follows belongs.
    failed_step: RefCell<Option<usize>>,
    /// The page that was used last, which a step's picture shows.
    page: RefCell<Weak<Page>>,
    contexts: RefCell<Vec<Rc<Context>>>,
    entry: RefCell<Option<entry::Entry>>,
    findings: RefCell<findings::Findings>,
    trace: RefCell<trace::Trace>,
    exchanges: RefCell<har::Exchanges>,
    videos: RefCell<video::Videos>,
    console: RefCell<Vec<String>>,
    /// Snapshots that are on their way from the browser.
    errands: RefCell<Vec<JoinHandle<()>>>,
}

impl Recording {
    pub(crate) fn new(setup: Setup, mask: Mask) -> Rc<Self> {
        let recording = Rc::new(Self {
            setup,
            mask: Rc::new(mask.into()),
            coverage: RefCell::default(),
            started: Instant::now(),
            started_at: jiff::Timestamp::now(),
            earlier_ms: Cell::new(0.0),
            finished: Cell::new(false),
            has_news: Cell::new(false),
            attempt: RefCell::default(),
            open_steps: RefCell::default(),
            failed_step: RefCell::default(),
            page: RefCell::default(),
            contexts: RefCell::default(),
            entry: RefCell::default(),
            findings: RefCell::default(),
            trace: RefCell::default(),
            exchanges: RefCell::default(),
            videos: RefCell::default(),
            console: RefCell::default(),
            errands: RefCell::default(),
        });
        recording.trace_header();
        recording
    }

    /// Goes on from an earlier recording in the same spool, whose browser has died.
    pub(crate) fn resume(&self, attempt: Attempt) {
        self.trace.replace(trace::Trace::after_steps(attempt.steps.len()));
        self.earlier_ms.set(attempt.duration_ms as f64);
        self.attempt.replace(attempt);
    }

    pub(crate) async fn watch(self: &Rc<Self>, context: &Rc<Context>) -> Outcome<()> {
        context.listen(Rc::<Self>::downgrade(self));
        self.coverage.borrow().iter().for_each(|coverage| coverage.watch(context));
        self.contexts.borrow_mut().push(context.clone());
        context.add_script(WATCHERS.clone(), false).await
    }

    /// In milliseconds since the recording began.
    fn now(&self) -> f64 {
        self.earlier_ms.get() + self.started.elapsed().as_secs_f64() * 1000.0
    }

    fn errand(&self, work: impl Future<Output = ()> + 'static) {
        self.errands.borrow_mut().push(tokio::task::spawn_local(work));
    }

    pub(crate) fn focus(&self, page: &Rc<Page>) {
        self.page.replace(Rc::downgrade(page));
    }

    /// The page that was used last, or else any that is open.
    pub(crate) fn page(&self) -> Option<Rc<Page>> {
        let used = self.page.borrow().upgrade().filter(|page| page.is_open());
        used.or_else(|| self.contexts.borrow().iter().find_map(|context| context.pages().pop()))
    }

    pub(crate) fn count_assertions(&self, count: usize) {
        self.attempt.borrow_mut().assertions += count;
    }

    fn current_step(&self) -> Option<usize> {
        self.failed_step.borrow().or(self.open_steps.borrow().last().copied())
    }

    pub(crate) fn fail(&self, failure: Failure) {
        let failure = Failure { step: self.current_step(), ..failure };
        let mut attempt = self.attempt.borrow_mut();
        attempt.broke_off |= failure.kind == FailureKind::BrokeOff;
        attempt.failures.push(failure);
    }

    pub(crate) fn step_count(&self) -> usize {
        self.attempt.borrow().steps.len()
    }

    pub(crate) fn begin_step(&self, name: &str) -> usize {
        let index = self.step_count();
        let step = Step {
            name: text::shorten(name, 200).into_owned(),
            started_ms: self.now() as u64,
            ..Step::default()
        };
        self.trace_step_began(index, &step.name);
        self.attempt.borrow_mut().steps.push(step);
        self.open_steps.borrow_mut().push(index);
        self.failed_step.take();
        index
    }

    /// Makes a step of what has happened since the last one ended, with the failures that have no step yet.
    pub(crate) async fn close_gap(self: &Rc<Self>, name: &str) {
        let index = self.begin_step(name);
        {
            let Attempt { steps, failures, .. } = &mut *self.attempt.borrow_mut();
            steps[index].started_ms =
                steps[..index].iter().map(|it| it.started_ms + it.duration_ms).max().unwrap_or(0);
            failures.iter_mut().for_each(|failure| failure.step = failure.step.or(Some(index)));
        }
        self.end_step(index, true).await;
    }

    pub(crate) fn has_failure_outside_steps(&self) -> bool {
        self.attempt.borrow().failures.iter().any(|failure| failure.step.is_none())
    }

    /// Ends, as failed, the steps after the first `kept` that a script left open.
    pub(crate) async fn abandon_steps(self: &Rc<Self>, kept: usize) {
        let open: Vec<usize> =
            self.open_steps.borrow().iter().rev().copied().filter(|index| *index >= kept).collect();
        for index in open {
            self.end_step(index, false).await;
        }
        self.failed_step.take();
    }

    pub(crate) async fn end_step(self: &Rc<Self>, index: usize, passed: bool) {
        let Some(name) = self.attempt.borrow().steps.get(index).map(|step| step.name.clone()) else { return };
        let page = self.page();
        let screenshot = match &page {
            Some(page) => self.photograph(page, index, &name).await,
            None => None,
        };
        self.open_steps.borrow_mut().retain(|open| *open != index);
        let inner = self.failed_step.take();
        self.failed_step.replace(inner.or(Some(index)).filter(|_| !passed));
        let step = {
            let Attempt { steps, failures, .. } = &mut *self.attempt.borrow_mut();
            let step = &mut steps[index];
            step.passed = passed && failures.iter().all(|failure| failure.step.is_none_or(|at| at < index));
            step.duration_ms = (self.now() as u64).saturating_sub(step.started_ms);
            (step.screenshot, step.url) = (screenshot, page.map(|page| page.url()).unwrap_or_default());
            step.clone()
        };
        self.trace_step_ended(index, step.passed);
        let name = self.mask.borrow().mask(&step.name).into_owned();
        (self.setup.on_step)(&Step { name, url: String::new(), ..step });
    }

    async fn photograph(&self, page: &Rc<Page>, index: usize, name: &str) -> Option<String> {
        let posed = match &self.setup.photographer {
            Some(photographer) => timeout(PATIENCE, photographer.picture(page, index)).await.ok().flatten(),
            None => None,
        };
        let picture = async {
            match posed {
                Some(picture) => Ok(picture),
                None => page.screenshot(&Shot::default(), &CallLog::default()).await,
            }
        };
        let (picture, ()) = tokio::join!(timeout(PICTURE_PATIENCE, picture), self.learn_secrets());
        let png = from_base64(&picture.ok()?.ok()?).ok()?;
        let path = format!("steps/{:02}-{}.png", index + 1, slug(&self.mask.borrow().mask(name)));
        fs_err::create_dir_all(self.setup.dir.join("steps")).ok()?;
        fs_err::write(self.setup.dir.join(&path), &png).ok()?;
        self.trace_picture(page, &png);
        Some(path)
    }

    /// As it stands, with secrets masked.
    pub(crate) fn attempt(&self) -> Attempt {
        let mut attempt = self.attempt.borrow().clone();
        self.mask.borrow().hide_in(&mut attempt);
        Attempt { duration_ms: self.now() as u64, ..attempt }
    }

    /// Writes what has been captured so far to the spool.
    pub(crate) async fn flush(&self) -> Result<()> {
        let _ = timeout(PATIENCE, futures::future::join_all(self.errands.take())).await;
        self.has_news.set(true);
        self.learn_secrets().await;
        let entries = self.har_entries()?;
        let (spool, mask) = (&self.setup.spool, self.mask.borrow());
        spool.append(Stream::Network, &entries, &mask)?;
        spool.append(Stream::Console, &self.console.take(), &mask)?;
        spool.append(Stream::Trace, &self.trace.borrow_mut().take_lines(&mask), &mask)
    }

    /// Writes the video, the trace, the HAR and the console. Whatever is in them counts in `attempt` afterwards.
    pub(crate) async fn finish(&self) -> Result<()> {
        self.finish_videos(None).await;
        self.finished.set(true);
        self.flush().await?;
        let (spool, dir, mask) =
            (self.setup.spool.clone(), self.setup.dir.clone(), self.mask.borrow().clone());
        tokio::task::spawn_blocking(move || spool.finish(&dir, &mask)).await.map_err(std::io::Error::from)?
    }

    /// Keeps what a script prints among the page's own messages.
    pub(crate) fn printer(self: &Rc<Self>) -> Printer {
        let recording = self.clone();
        Box::new(move |_, text| {
            let line = json!({ "type": "script", "text": text, "at_ms": recording.now() as u64, "step": recording.current_step() });
            recording.console.borrow_mut().push(line.to_string());
        })
    }

    fn note_console(
        &self,
        page: &Rc<Page>,
        level: &str,
        text: &str,
        location: Option<&super::console::Location>,
    ) {
        const MAX_LINES: usize = 20_000;
        if self.console.borrow().len() < MAX_LINES {
            let (text, at_ms) = (text::shorten(text, 20_000), self.now() as u64);
            let line = json!({ "type": level, "text": text, "at_ms": at_ms, "step": self.current_step(), "location": location });
            self.console.borrow_mut().push(line.to_string());
            self.trace_console(page, level, &text, location);
        }
    }
}

impl Listener for Recording {
    fn hear(self: Rc<Self>, page: &Rc<Page>, event: &Event) -> bool {
        if self.finished.get() {
            return false;
        }
        self.has_news.set(true);
        match event {
            Event::Opened => {
                self.focus(page);
                self.start_video(page);
            }
            Event::Console(message) => {
                self.note_console(page, &message.level, &message.text, message.stack.first())
            }
            Event::Error(error) => self.note_console(page, "pageerror", &error.trace, error.stack.first()),
            Event::Navigated { frame, .. } if *frame == page.target_id => self.note_place(page),
            Event::Navigated { frame, new_document: true } => trace::name_frame(page.frame(frame)),
            Event::Request(request) => self.exchanges.borrow_mut().began(request),
            Event::RequestEnded(request) => self.keep_body(request),
            _ => {}
        }
        self.look_for_faults(page, event);
        false
    }
}

/// A name as part of a file's name.
pub(crate) fn slug(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let joined: String = words.join("-").chars().take(48).collect();
    if joined.is_empty() { "step".to_owned() } else { joined }
}
