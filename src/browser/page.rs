//! One tab: its sessions, its frames, and setting them up.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::{Rc, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{emulation, log, network, page, target};
use chromiumoxide::cdp::js_protocol::runtime;
use futures::future::try_join_all;
use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::cdp::{Handler, Reply, Session};
use super::frame::{FrameState, World};
use super::instance::{TargetInfo, auto_attach};
use super::keyboard::Keyboard;
use super::mouse::Mouse;
use super::network::Network;
use super::scripts::{INJECTED, WORLD_NAME};
use super::{Context, Emulation, Event, Fault, FaultKind, Frame, Outcome};

pub(super) const BINDING: &str = "diffproofBinding";

#[derive(Clone)]
pub(super) struct InitScript {
    pub(super) source: String,
    /// It exposes a function: it needs the binding, and runs in the documents that are already there too.
    pub(super) binds: bool,
}

pub(crate) struct Page {
    pub(crate) id: u32,
    pub(crate) target_id: String,
    pub(crate) context: Rc<Context>,
    pub(crate) opener: Option<u32>,
    pub(super) session: Session,
    /// Of the frames that live in other processes.
    pub(super) frame_sessions: RefCell<Vec<Session>>,
    pub(super) frames: RefCell<IndexMap<String, FrameState>>,
    pub(super) worlds: RefCell<Vec<World>>,
    /// The URL of each dedicated worker, by its session.
    pub(super) workers: RefCell<IndexMap<String, String>>,
    pub(super) network: RefCell<Network>,
    pub(super) emulation: RefCell<Emulation>,
    pub(super) mouse: RefCell<Mouse>,
    pub(super) keyboard: RefCell<Keyboard>,
    /// The frame that gave out each run of refs.
    pub(super) refs: RefCell<Vec<(Range<u32>, String)>>,
    /// The session that has a dialog open.
    pub(super) dialog: RefCell<Option<Session>>,
    /// While diffproof uses it to reach an origin's storage, nobody hears of it and nothing is fetched.
    pub(super) backstage: Cell<bool>,
    pub(super) crashed: Cell<bool>,
    /// Whether requests, and file choosers, are being held.
    pub(super) intercepting: Cell<(bool, bool)>,
    /// The latest outline under each `track` key.
    pub(crate) outlines: RefCell<HashMap<String, String>>,
    scripts: RefCell<Vec<InitScript>>,
    set_up: RefCell<Option<Outcome<()>>>,
}

impl Page {
    pub(super) fn attach(context: &Rc<Context>, session_id: &str, target: &TargetInfo) {
        let opener = target.opener_id.as_ref().and_then(|id| context.page_of_target(id));
        let page = Rc::new_cyclic(|this| {
            let session = context.root.connection.session(session_id, handler(this.clone()));
            let main = (target.target_id.clone(), FrameState::new(None, &session));
            Self {
                id: context.fresh_id(),
                target_id: target.target_id.clone(),
                context: context.clone(),
                opener: opener.map(|opener| opener.id),
                session,
                frame_sessions: RefCell::default(),
                frames: RefCell::new([main].into()),
                worlds: RefCell::default(),
                workers: RefCell::default(),
                network: RefCell::default(),
                emulation: context.emulation.clone(),
                mouse: RefCell::default(),
                keyboard: RefCell::default(),
                refs: RefCell::default(),
                dialog: RefCell::default(),
                backstage: Cell::new(context.opening_backstage.take()),
                crashed: Cell::new(false),
                intercepting: Cell::default(),
                outlines: RefCell::default(),
                scripts: context.scripts.clone(),
                set_up: RefCell::default(),
            }
        });
        context.pages.borrow_mut().push(page.clone());
        page.intercepting.set(page.wanted_interception());
        let prepared = page.prepare(&page.session);
        tokio::task::spawn_local(async move {
            // A popup is announced once it shows what it was opened for.
            let has_document = || (!page.main_frame().url().is_empty()).then_some(());
            let outcome = async { prepared.await.and(page.until(has_document).await) }.await;
            page.set_up.replace(Some(outcome));
            page.emit(&Event::Opened);
            page.session.connection.wake();
        });
    }

    /// Sends everything before the target runs a line of its own.
    pub(super) fn prepare(self: &Rc<Self>, session: &Session) -> impl Future<Output = Outcome<()>> + use<> {
        session.send(page::EnableParams::default());
        let tree = session.send(page::GetFrameTreeParams::default());
        session.send(page::SetLifecycleEventsEnabledParams::new(true));
        session.send(runtime::EnableParams::default());
        session.send(log::EnableParams::default());
        session.send(network::EnableParams::default());
        session.send(auto_attach());
        session.send(emulation::SetFocusEmulationEnabledParams::new(true));
        let mut replies = vec![session.send(page::AddScriptToEvaluateOnNewDocumentParams {
            world_name: Some(WORLD_NAME.to_owned()),
            run_immediately: Some(true),
            ..page::AddScriptToEvaluateOnNewDocumentParams::new(INJECTED.as_str())
        })];
        replies.extend(self.emulation.borrow().apply(session, session.id == self.session.id));
        replies.extend(self.scripts.borrow().iter().map(|script| script.send_to(session)));
        if self.intercepting.get() != (false, false) {
            replies.extend(self.intercept_in(session));
        }
        replies.extend(self.start_coverage(session, false));
        session.send(runtime::RunIfWaitingForDebuggerParams::default());
        let (page, session) = (self.clone(), session.clone());
        async move {
            page.adopt_frame_tree(&session, tree.read().await?);
            try_join_all(replies.into_iter().map(Reply::done)).await.map(drop)
        }
    }

    pub(super) fn child_session(self: &Rc<Self>, id: &str) -> Session {
        self.session.connection.session(id, handler(Rc::downgrade(self)))
    }

    pub(super) fn sessions(&self) -> Vec<Session> {
        [self.session.clone()].into_iter().chain(self.frame_sessions.borrow().iter().cloned()).collect()
    }

    pub(super) async fn ready(&self) -> Outcome<()> {
        self.until(|| self.set_up.borrow().clone()).await?
    }

    pub(super) fn is_public(&self) -> bool {
        matches!(*self.set_up.borrow(), Some(Ok(()))) && !self.backstage.get()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.session.is_open()
    }

    /// Waits until an event makes `ready` give something, or the page is gone.
    pub(super) async fn until<T>(&self, mut ready: impl FnMut() -> Option<T>) -> Outcome<T> {
        let gone = || match self.crashed.get() {
            true => Fault::new(FaultKind::Closed, "Page crashed"),
            false => Fault::closed(),
        };
        self.session
            .connection
            .until(|| if self.is_open() { ready().map(Ok) } else { Some(Err(gone())) })
            .await
    }

    pub(super) fn emit(self: &Rc<Self>, event: &Event) -> bool {
        !self.backstage.get() && self.context.emit(self, event)
    }

    pub(crate) fn main_frame(self: &Rc<Self>) -> Frame {
        self.frame(&self.target_id)
    }

    pub(crate) fn frame(self: &Rc<Self>, id: &str) -> Frame {
        Frame { page: self.clone(), id: id.to_owned() }
    }

    pub(crate) fn url(self: &Rc<Self>) -> String {
        self.main_frame().url()
    }

    /// What a script can read of it without waiting.
    pub(crate) fn state(&self) -> Value {
        let describe = |(id, frame): (&String, &FrameState)| json!({ "id": id, "parent": frame.parent, "name": frame.name, "url": frame.url });
        let frames: Vec<Value> = self.frames.borrow().iter().map(describe).collect();
        let viewport = self.emulation.borrow().viewport;
        json!({ "id": self.id, "context": self.context.id, "opener": self.opener, "viewport": viewport, "frames": frames, "workers": self.workers })
    }

    pub(crate) async fn add_script(&self, source: String, binds: bool) -> Outcome<()> {
        self.install(&InitScript { source, binds }).await
    }

    pub(super) async fn install(&self, script: &InitScript) -> Outcome<()> {
        self.scripts.borrow_mut().push(script.clone());
        try_join_all(self.sessions().iter().map(|session| script.send_to(session).done())).await.map(drop)
    }

    pub(crate) async fn emulate(self: &Rc<Self>, changes: &Emulation) -> Outcome<()> {
        let emulation = self.emulation.borrow().with(changes);
        let apply = |session: Session| emulation.apply(&session, session.id == self.session.id);
        try_join_all(self.sessions().into_iter().flat_map(apply).map(Reply::done)).await?;
        self.emulation.replace(emulation);
        self.emit(&Event::Changed);
        Ok(())
    }

    pub(crate) async fn answer_dialog(&self, accept: bool, text: Option<String>) -> Outcome<()> {
        self.close_dialog(accept, text).ok_or_else(|| Fault::refused("No dialog is showing"))?.done().await
    }

    pub(super) fn close_dialog(&self, accept: bool, prompt_text: Option<String>) -> Option<Reply> {
        let session = self.dialog.take()?;
        // If it asked whether to leave, the page stays, and the browser says no more about it.
        if let Some(main) = self.frames.borrow_mut().get_mut(&self.target_id) {
            main.navigating &= accept;
        }
        Some(session.send(page::HandleJavaScriptDialogParams { accept, prompt_text }))
    }

    /// Frees a page that a script left with a dialog open, or stuck in a loop, so that the next one can use it.
    pub(crate) async fn let_go(&self, may_be_stuck: bool) {
        self.close_dialog(false, None);
        if !may_be_stuck {
            return;
        }
        let answer = self.session.send(runtime::EvaluateParams::new("0")).done();
        if tokio::time::timeout(Duration::from_secs(1), answer).await.is_err() {
            self.session.send(runtime::TerminateExecutionParams::default());
            self.session.send(page::StopLoadingParams::default());
        }
    }

    pub(crate) async fn bring_to_front(&self) -> Outcome<()> {
        self.session.send(page::BringToFrontParams::default()).done().await
    }

    pub(crate) async fn close(&self, run_before_unload: bool) -> Outcome<()> {
        self.context.read_coverage().await;
        if run_before_unload {
            return self.session.send(page::CloseParams::default()).done().await;
        }
        self.context.root.send(target::CloseTargetParams::new(self.target_id.clone())).done().await?;
        self.session.connection.until(|| (!self.is_open()).then_some(Ok(()))).await
    }

    pub(super) fn did_close(self: &Rc<Self>) {
        for session in self.sessions() {
            session.connection.end_session(&session.id);
        }
        self.context.pages.borrow_mut().retain(|page| page.id != self.id);
        self.abandon_requests(|_| true);
        self.emit(&Event::Closed);
    }
}

impl InitScript {
    fn send_to(&self, session: &Session) -> Reply {
        if self.binds {
            session.send(runtime::AddBindingParams::new(BINDING));
        }
        session.send(page::AddScriptToEvaluateOnNewDocumentParams {
            run_immediately: Some(self.binds),
            ..page::AddScriptToEvaluateOnNewDocumentParams::new(&self.source)
        })
    }
}

fn handler(page: Weak<Page>) -> Handler {
    Rc::new(move |session: &Session, method: &str, params: &RawValue| {
        if let Some(page) = page.upgrade() {
            page.hear(session, method, params);
        }
    })
}
