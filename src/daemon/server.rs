//! The daemon's process: it takes requests until it is idle, out of date, or told to stop.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::pin;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, mpsc, watch};
use tokio::task::spawn_local;

use super::browsers::Browsers;
use super::protocol::{Envelope, Reply, build, daemon_dir};
use super::session::Session;
use super::{BrowserChoice, Journal, Request, RunReport, RunRequest, State};
use crate::browser::recording::Printer;
use crate::error::{Error, Result};
use crate::evidence::{Failure, FailureKind};
use crate::home::Home;
use crate::process::{self, Address, Visit};
use crate::sandbox::{AppAccess, DefaultPage, Sandbox, Scratch, Source, Stage};

const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
/// An open session keeps the daemon this many times as long.
const SESSION_PATIENCE: u32 = 6;
const TICK: Duration = Duration::from_secs(1);

/// A session's steps take turns. It is empty until its browser is there, and again once it is closed.
type Slot = Rc<Mutex<Option<Session>>>;

struct Daemon {
    home: Home,
    build: String,
    scratch: Scratch,
    browsers: Browsers,
    sessions: RefCell<HashMap<String, Slot>>,
    /// Started ahead of the script that it will run.
    spare: RefCell<Option<Sandbox>>,
    busy: Cell<usize>,
    last_used: Cell<Instant>,
    stopping: watch::Sender<bool>,
}

/// Returns at once if another daemon serves this home.
pub(crate) fn serve(home: &Home) -> Result<()> {
    let dir = daemon_dir(home)?;
    let lock = std::fs::File::create(dir.join("lock"))?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    fs_err::write(dir.join("pid"), std::process::id().to_string())?;
    let daemon = Rc::new(Daemon {
        home: home.clone(),
        build: build()?,
        scratch: Scratch::at(&home.data_dir("scratch")?)?,
        browsers: Browsers::default(),
        sessions: RefCell::default(),
        spare: RefCell::default(),
        busy: Cell::new(0),
        last_used: Cell::new(Instant::now()),
        stopping: watch::Sender::new(false),
    });
    crate::browser::run_local(daemon.listen(Address::of(&dir)?))?
}

impl Daemon {
    async fn listen(self: Rc<Self>, address: Address) -> Result<()> {
        let mut door = address.listen()?;
        let idle_limit = std::env::var("DIFFPROOF_IDLE_SECONDS")
            .ok()
            .and_then(|it| it.parse().ok())
            .map_or(IDLE_LIMIT, Duration::from_secs);
        let (mut tick, mut terminated) = (tokio::time::interval(TICK), pin!(process::asked_to_end()?));
        self.restock();
        loop {
            tokio::select! {
                accepted = door.accept() => drop(spawn_local(self.clone().attend(accepted?))),
                () = self.stopped() => break,
                () = &mut terminated => break,
                _ = tick.tick() => {
                    let patience = if self.sessions.borrow().is_empty() { 1 } else { SESSION_PATIENCE };
                    let is_idle = self.busy.get() == 0 && self.last_used.get().elapsed() >= idle_limit * patience;
                    // Without its socket, as when its home is deleted, nobody could even stop it.
                    if is_idle || !door.can_be_found() { break }
                }
            }
        }
        self.stopping.send_replace(true);
        drop(door);
        let ids: Vec<String> = self.sessions.borrow().keys().cloned().collect();
        futures::future::join_all(ids.iter().map(|id| self.close_session(id))).await;
        self.browsers.close_all();
        // Clients still get their last lines.
        let drained = async {
            while self.busy.get() > 0 {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        let _ = tokio::time::timeout(TICK, drained).await;
        Ok(())
    }

    async fn stopped(&self) {
        let _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }

    fn restock(&self) {
        if self.spare.borrow().is_none() {
            self.spare.replace(Sandbox::spawn().ok());
        }
    }

    fn sandbox(&self) -> Result<Sandbox> {
        self.spare.take().and_then(Sandbox::if_alive).map_or_else(Sandbox::spawn, Ok)
    }

    async fn attend(self: Rc<Self>, stream: Visit) {
        let (reader, mut writer) = tokio::io::split(stream);
        let mut lines = BufReader::new(reader).lines();
        let Ok(Some(line)) = lines.next_line().await else { return };
        let Ok(Envelope { build, request }) = serde_json::from_str(&line) else { return };
        // Work under way and open sessions are seen through by the build that began them.
        if build != self.build
            && self.busy.get() == 0
            && self.sessions.borrow().is_empty()
            && request.get() != "\"Stop\""
        {
            self.stopping.send_replace(true);
        }
        if *self.stopping.borrow() {
            return;
        }
        self.busy.set(self.busy.get() + 1);
        let (replies, mut to_write) = mpsc::unbounded_channel();
        let write = async move {
            while let Some(reply) = to_write.recv().await {
                let _ = writer
                    .write_all((serde_json::to_string::<Reply>(&reply).unwrap_or_default() + "\n").as_bytes())
                    .await;
            }
        };
        let work = async {
            let replies = replies;
            let _ = replies.send(Reply::Accepted);
            let stop = async {
                let reason = tokio::select! {
                    _ = lines.next_line() => "the command was interrupted",
                    () = self.stopped() => "the daemon was stopped",
                };
                Failure::new(FailureKind::ScriptError, reason)
            };
            let printed = replies.clone();
            let print = Box::new(move |is_error, text: &str| {
                drop(printed.send(Reply::Print { is_error, text: text.to_owned() }))
            });
            let outcome = async { self.serve(serde_json::from_str(request.get())?, print, stop).await }.await;
            let _ = replies.send(outcome.map_or_else(Reply::Failed, Reply::Done));
        };
        tokio::join!(work, write);
        self.busy.set(self.busy.get() - 1);
        self.last_used.set(Instant::now());
        self.restock();
    }

    async fn serve(
        &self,
        request: Request,
        print: Printer,
        stop: impl Future<Output = Failure>,
    ) -> Result<RunReport> {
        match request {
            Request::Run { script, browser } => return self.run(&script, &browser, print, stop).await,
            Request::Step { script, session, name } => {
                let slot = self.slot(&session);
                let mut slot = slot.lock().await;
                let session = self.open(&mut slot, &session, &script.app).await?;
                return session.step(&name, &script, self.sandbox()?, print, stop).await;
            }
            Request::OpenSession { id, app } => {
                _ = self.open(&mut *self.slot(&id).lock().await, &id, &app).await?
            }
            Request::CloseSession(id) => self.close_session(&id).await?,
            Request::Stop => drop(self.stopping.send_replace(true)),
        }
        Ok(RunReport::default())
    }

    async fn run(
        &self,
        script: &RunRequest,
        choice: &BrowserChoice,
        print: Printer,
        stop: impl Future<Output = Failure>,
    ) -> Result<RunReport> {
        let warm = self.browsers.get(choice).await?;
        let context = warm.shared_context(&script.app, &self.scratch).await?;
        let default_page = if matches!(choice, BrowserChoice::Connect(_)) {
            DefaultPage::Tab
        } else {
            DefaultPage::Isolated
        };
        let stage = Rc::new(Stage::new(
            &warm.browser,
            context,
            default_page,
            script.app.clone(),
            self.scratch.clone(),
        ));
        let source = Source { path: &script.path, text: &script.source, timeout: script.timeout };
        let ran = stage.run(self.sandbox()?, &source, print, stop).await;
        stage.tidy().await;
        Ok(RunReport { failures: ran.failures, assertions: ran.assertions, ..RunReport::default() })
    }

    fn slot(&self, id: &str) -> Slot {
        self.sessions.borrow_mut().entry(id.to_owned()).or_default().clone()
    }

    /// A session whose browser or daemon has died goes on in a new one, with that on its record.
    async fn open<'a>(
        &self,
        slot: &'a mut Option<Session>,
        id: &str,
        app: &AppAccess,
    ) -> Result<&'a mut Session> {
        if let Some(session) = slot.take().filter(Session::is_alive) {
            return Ok(slot.insert(session));
        }
        let opened = async {
            let journal = Journal::load(&self.home, id)?;
            if journal.state == State::Closed {
                return Err(Error::usage(format!("the session {id} has ended"))
                    .hint("start another with `diffproof session start`"));
            }
            let warm = self.browsers.get(&journal.browser).await?;
            let borrowed = match journal.browser {
                BrowserChoice::Connect(_) => Some(warm.shared_context(app, &self.scratch).await?),
                BrowserChoice::Launch { .. } => None,
            };
            Session::open(journal, &warm.browser, borrowed, app, self.scratch.clone()).await
        };
        let session = opened.await.inspect_err(|_| drop(self.sessions.borrow_mut().remove(id)))?;
        Ok(slot.insert(session))
    }

    async fn close_session(&self, id: &str) -> Result<()> {
        let slot = self.slot(id);
        let mut slot = slot.lock().await;
        let closed = match slot.take() {
            Some(session) => session.close().await,
            None => Ok(()),
        };
        self.sessions.borrow_mut().remove(id);
        closed
    }
}
