//! Running a routine in a tab, and telling a failure that changed nothing from one that may have.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use super::rank::is_telemetry;
use super::setting::{Prepared, Setting};
use super::{Arguments, is_write};
use crate::browser::{
    self, Browser, CallLog, Event, Fault, FaultKind, Handle, HostRules, Listener, LoadState, Outcome, Page,
    Request,
};
use crate::error::{Error, Result};
use crate::evidence::capture::Mask;
use crate::ledger::ActionState;
use crate::text::shorten;

/// A page gets at least this long to load, however short a routine's own time is.
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a page may put off the write that a click leads to.
const WRITE_PATIENCE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(5);

/// What `runPart` says.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Report {
    result: Value,
    failure: Option<String>,
    /// The routine, or the site through it, said that the task was not done.
    declined: bool,
    acted: bool,
    /// Of the last action in this page, in milliseconds since 1970.
    acted_at: i64,
    committed: bool,
}

pub(super) struct Ending {
    pub(super) state: ActionState,
    pub(super) result: Value,
    pub(super) problem: Option<String>,
}

/// What the tab has done during one run.
#[derive(Default)]
struct Traffic {
    writes: RefCell<Vec<Rc<Request>>>,
    /// When the site was last written to.
    written_at: Cell<Option<i64>>,
    documents: Cell<usize>,
}

impl Listener for Traffic {
    fn hear(self: Rc<Self>, page: &Rc<Page>, event: &Event) -> bool {
        match event {
            Event::Request(request) if is_write(&request.method) && !is_telemetry(&request.url) => {
                self.writes.borrow_mut().push(Rc::clone(request));
                if page.context.hosts().is_first_party(&request.url) {
                    self.written_at.set(Some(Timestamp::now().as_millisecond()));
                }
            }
            Event::Navigated { frame, new_document: true } if *frame == page.target_id => {
                self.documents.set(self.documents.get() + 1);
            }
            // The person who did the task said yes to "Are you sure?".
            Event::Dialog { .. } => {
                let page = page.clone();
                tokio::task::spawn_local(async move { page.answer_dialog(true, None).await });
                return true;
            }
            _ => {}
        }
        false
    }
}

pub(super) struct Tab {
    browser: Rc<Browser>,
    page: Rc<Page>,
    traffic: Rc<Traffic>,
    mask: Mask,
    timeout: Duration,
    /// The first part of the routine, left in the page: sending and parsing it costs more than a request does.
    kept: Option<Handle>,
    /// The page is as it was loaded, so the next run needs no reload.
    pub(super) is_fresh: bool,
}

impl Tab {
    pub(super) async fn open(setting: &Setting, start: &Url) -> Result<Self> {
        let (browser, context) =
            setting.window.open(HostRules::new(Some(start), setting.hosts.clone())).await?;
        let traffic = Rc::new(Traffic::default());
        let listener: Weak<Traffic> = Rc::downgrade(&traffic);
        context.listen(listener);
        let (page, mask) = (context.new_page().await?, Mask::new(&setting.secrets));
        Ok(Self { browser, page, traffic, mask, timeout: setting.timeout, kept: None, is_fresh: false })
    }

    pub(super) async fn close(self) {
        let _ = timeout(Duration::from_secs(5), self.page.close(false)).await;
        self.browser.close();
    }

    pub(super) async fn sign_in(&mut self, routine: &Prepared, values: &Arguments) -> Result<()> {
        self.compile(routine).await?;
        self.load(routine).await?;
        let ending = self.run(routine, values).await;
        self.is_fresh = false;
        ending
            .problem
            .map_or(Ok(()), |problem| Err(Error::app(format!("`{}` failed: {problem}", routine.name))))
    }

    /// Finds a syntax error on a later page before the first has done anything.
    pub(super) async fn compile(&self, routine: &Prepared) -> Result<()> {
        for function in &routine.functions {
            self.define(function).await.map_err(|fault| match fault.kind {
                // The tab is blank, so nothing else takes its document away.
                FaultKind::Navigated | FaultKind::Closed => Fault::closed().into(),
                _ => Error::config(format!("the code of `{}` cannot run: {}", routine.name, fault.message)),
            })?;
        }
        Ok(())
    }

    /// Brings the tab to the routine's page, unless it is still there.
    pub(super) async fn load(&mut self, routine: &Prepared) -> Result<()> {
        if self.is_fresh && self.page.is_open() && self.kept.as_ref().is_some_and(Handle::is_current) {
            return Ok(());
        }
        let (start, frame, log) = (&routine.start, self.page.main_frame(), CallLog::default());
        let loading = async {
            // Going to the same URL with a fragment would keep the document.
            if start.fragment().is_some() {
                frame.goto("about:blank", LoadState::Load, None, &log).await?;
            }
            frame.goto(start.as_str(), LoadState::Load, None, &log).await
        };
        let request = timeout(self.timeout.max(LOAD_TIMEOUT), loading).await;
        let request = request.map_err(|_| Error::app(format!("{start} did not load in time")))?;
        let status = request.map_err(|fault| Error::app(fault.message))?.and_then(|request| request.status());
        if let Some(status) = status.filter(|status| *status >= 400) {
            return Err(Error::app(format!("{start} answered with HTTP {status}")));
        }
        let arrived = self.page.url();
        let is_there = |url: Url| {
            url.host() == start.host() && url.path().starts_with(start.path().trim_end_matches('/'))
        };
        if !Url::parse(&arrived).is_ok_and(is_there) {
            return Err(Error::app(format!("{start} led to {}", self.mask.mask(&arrived)))
                .hint("sign in first: use --connect with your own browser, or name a routine with --needs"));
        }
        // A page that is already leaving fails the run, which says why.
        self.kept =
            timeout(self.timeout, self.define(&routine.functions[0])).await.ok().and_then(Outcome::ok);
        self.is_fresh = true;
        Ok(())
    }

    async fn define(&self, function: &str) -> Outcome<Handle> {
        let values = json!({ "id": 0, "items": [] }).to_string();
        let source = format!("() => ({function})");
        let call = json!({ "source": source, "isFunction": true, "values": values, "handles": [], "asHandle": true });
        self.page.main_frame().evaluate(&serde_json::from_value(call)?, &[]).await
    }

    async fn play_part(&self, routine: &Prepared, index: usize, input: &str) -> Outcome<String> {
        let part = match self.kept.clone().filter(|kept| index == 0 && kept.is_current()) {
            Some(kept) => kept,
            None => self.define(&routine.functions[index]).await?,
        };
        part.call_with_text(input).await
    }

    async fn play(&self, routine: &Prepared, input: &str) -> Outcome<Report> {
        let mut report = Report::default();
        for index in 0..routine.functions.len() {
            let (is_last, documents) = (index + 1 == routine.functions.len(), self.traffic.documents.get());
            match self.play_part(routine, index, input).await {
                Ok(said) => report = serde_json::from_str(&browser::without_lone_surrogates(&said))?,
                Err(fault) if fault.kind != FaultKind::Navigated => return Err(fault),
                Err(_) if is_last => {
                    self.page.settle(&CallLog::default()).await?;
                    let advice = format!("put `{}` after the step that leaves it", super::file::NEXT_PAGE);
                    return Err(Fault::refused(format!("the page went away before it returned: {advice}")));
                }
                Err(_) => {}
            }
            (report.acted, report.committed) = (report.acted || index > 0, report.committed || index > 0);
            if is_last || report.failure.is_some() {
                break;
            }
            while self.traffic.documents.get() == documents && self.page.is_open() {
                tokio::time::sleep(POLL).await;
            }
            let document = self.page.main_frame().wait_for(LoadState::Load).await?;
            if let Some(problem) = document.and_then(|request| http_error(&request)) {
                return Ok(Report {
                    failure: Some(problem),
                    acted: true,
                    committed: true,
                    ..Report::default()
                });
            }
        }
        if routine.writes && report.failure.is_none() && !self.is_written_to_since(report.acted_at).await {
            report.failure = Some("the page sent no write after the last action".to_owned());
        }
        let is_under_way = |request: &Rc<Request>| request.status().is_none() && request.failure().is_none();
        let is_sending = self.traffic.writes.borrow().iter().any(is_under_way);
        if report.acted || is_sending {
            // What the last click set going must not be cut off by the next row.
            self.page.settle(&CallLog::default()).await?;
        }
        Ok(report)
    }

    async fn is_written_to_since(&self, moment: i64) -> bool {
        let written = async {
            while self.traffic.written_at.get() < Some(moment) {
                tokio::time::sleep(POLL).await;
            }
        };
        timeout(WRITE_PATIENCE, written).await.is_ok()
    }

    pub(super) async fn run(&mut self, routine: &Prepared, values: &Arguments) -> Ending {
        self.traffic.written_at.take();
        self.traffic.writes.take();
        let documents = self.traffic.documents.get();
        let input = json!({ "values": values, "secrets": routine.secrets }).to_string();
        let played = timeout(self.timeout, self.play(routine, &input)).await;
        let ending = match played {
            Ok(Ok(report)) => {
                self.is_fresh = !report.acted && self.traffic.documents.get() == documents;
                self.judge(report)
            }
            Ok(Err(fault)) => cut_off(fault.message),
            Err(_) => {
                self.page.let_go(true).await;
                cut_off(format!("it ran for more than {} s", self.timeout.as_secs_f64()))
            }
        };
        self.is_fresh &= ending.problem.is_none();
        Ending {
            state: ending.state,
            result: serde_json::from_str(&self.mask.mask_json(&ending.result.to_string()))
                .unwrap_or_default(),
            problem: ending.problem.map(|problem| shorten(&self.mask.mask(&problem), 500).into_owned()),
        }
    }

    fn judge(&self, report: Report) -> Ending {
        let writes = self.traffic.writes.borrow();
        let last_own = writes.iter().rfind(|request| self.page.context.hosts().is_first_party(&request.url));
        let problem = report.failure.or_else(|| http_error(last_own?));
        let is_refused = |request: &Rc<Request>| request.status().is_some_and(|it| (400..500).contains(&it));
        let changed_nothing = match writes.as_slice() {
            // A click may have saved over a socket, or in the browser's storage.
            [] => report.declined || !report.committed,
            [only] if report.declined => only.status().is_some_and(|status| status < 500),
            all => all.iter().all(is_refused),
        };
        let state = match problem {
            None => ActionState::Done,
            Some(_) if changed_nothing => ActionState::Failed,
            Some(_) => ActionState::Unknown,
        };
        Ending { state, result: report.result, problem }
    }
}

fn cut_off(problem: String) -> Ending {
    Ending { state: ActionState::Unknown, result: Value::Null, problem: Some(problem) }
}

fn http_error(request: &Request) -> Option<String> {
    let what = format!("{} {}", request.method, request.url.split('?').next().unwrap_or_default());
    match request.status() {
        Some(status) => (status >= 400).then(|| format!("HTTP {status} for {what}")),
        None => Some(format!("{what} got no answer")),
    }
}
