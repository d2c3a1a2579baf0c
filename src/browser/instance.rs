//! One running browser, and the sorting of its targets into contexts.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::{Rc, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::target;
use chromiumoxide::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::cdp::{Connection, Session, on};
use super::launch::Launched;
use super::socket_gate::SocketGate;
use super::{Context, Emulation, HostRules, Outcome, Page, websocket};
use crate::error::{Error, Result};

const START_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Browser {
    pub(super) root: Session,
    pub(super) contexts: RefCell<Vec<Rc<Context>>>,
    last_id: Cell<u32>,
    launched: RefCell<Option<Launched>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Attached {
    pub(super) session_id: String,
    pub(super) target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Detached {
    pub(super) session_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TargetInfo {
    pub(crate) target_id: String,
    pub(crate) url: String,
    pub(crate) title: String,
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) opener_id: Option<String>,
    pub(super) parent_frame_id: Option<String>,
    pub(super) browser_context_id: Option<String>,
}

/// New targets wait until diffproof has set them up.
pub(super) fn auto_attach() -> target::SetAutoAttachParams {
    target::SetAutoAttachParams { flatten: Some(true), ..target::SetAutoAttachParams::new(true, true) }
}

impl Browser {
    pub(crate) async fn launch(program: &Path, headed: bool) -> Result<Rc<Self>> {
        let (launched, connection) = Launched::start(program, headed)?;
        let browser = Self::over(&connection, Some(launched));
        if let Ok(Ok(())) = tokio::time::timeout(START_TIMEOUT, browser.root.send(auto_attach()).done()).await
        {
            return Ok(browser);
        }
        let error = Error::browser(format!("`{}` did not start", program.display())).hint(if headed {
            "`--headed` needs a display"
        } else {
            "set DIFFPROOF_BROWSER to a Chromium or Chrome that works, and run `diffproof doctor`"
        });
        Err(match browser.launched.take() {
            Some(launched) => launched.explain(error),
            None => error,
        })
    }

    pub(crate) async fn connect(address: &str) -> Result<Rc<Self>> {
        let browser = Self::over(&websocket::connect(address).await?, None);
        browser.root.send(auto_attach()).done().await?;
        Ok(browser)
    }

    fn over(connection: &Rc<Connection>, launched: Option<Launched>) -> Rc<Self> {
        Rc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            let hear = move |_: &Session, method: &str, params: &RawValue| {
                if let Some(browser) = this.upgrade() {
                    browser.hear(method, params);
                }
            };
            let root = connection.session("", Rc::new(hear));
            Self { root, contexts: RefCell::default(), last_id: Cell::new(0), launched: launched.into() }
        })
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.root.is_open()
    }

    pub(crate) async fn gone(&self) {
        self.root.connection.until(|| (!self.is_alive()).then_some(())).await;
    }

    /// Ends a browser that diffproof started, and lets go of one that it did not.
    pub(crate) fn close(&self) {
        self.root.connection.close();
        self.contexts.take().iter().for_each(|context| context.forget_pages());
        self.launched.take();
    }

    /// Pages, contexts and requests are numbered in one series.
    pub(super) fn fresh_id(&self) -> u32 {
        self.last_id.set(self.last_id.get() + 1);
        self.last_id.get()
    }

    /// A context with nothing in it, as in a private window.
    pub(crate) async fn new_context(
        self: &Rc<Self>,
        hosts: HostRules,
        emulation: Emulation,
    ) -> Outcome<Rc<Context>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            browser_context_id: String,
        }
        let limits = hosts.limits();
        let hosts = Rc::new(RefCell::new(hosts));
        let gate = if limits { Some(SocketGate::open(hosts.clone()).await?) } else { None };
        let create = target::CreateBrowserContextParams {
            dispose_on_detach: Some(true),
            proxy_server: gate.as_ref().map(|gate| gate.proxy_rules.clone()),
            proxy_bypass_list: limits.then(|| "<-loopback>".to_owned()),
            ..Default::default()
        };
        let created: Created = self.root.send(create).read().await?;
        Ok(Context::new(
            self,
            Some(created.browser_context_id),
            hosts,
            gate,
            Emulation::desktop().with(&emulation),
        ))
    }

    /// The context of the user's own windows. Its tabs are left alone until a script asks for one.
    pub(crate) fn own_context(self: &Rc<Self>) -> Rc<Context> {
        Context::new(self, None, Rc::default(), None, Emulation::default())
    }

    pub(super) async fn targets(&self) -> Outcome<Vec<TargetInfo>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Targets {
            target_infos: Vec<TargetInfo>,
        }
        Ok(self.root.send(target::GetTargetsParams::default()).read::<Targets>().await?.target_infos)
    }

    pub(super) fn context_of(&self, target: &TargetInfo) -> Option<Rc<Context>> {
        let contexts = self.contexts.borrow();
        let named = contexts.iter().find(|context| context.protocol_id == target.browser_context_id);
        named.or_else(|| contexts.iter().find(|context| context.protocol_id.is_none())).cloned()
    }

    fn pages(&self) -> Vec<Rc<Page>> {
        self.contexts.borrow().iter().flat_map(|context| context.pages.borrow().clone()).collect()
    }

    fn hear(&self, method: &str, params: &RawValue) {
        match method {
            "Target.attachedToTarget" => on(params, |event| self.attached(event)),
            "Target.detachedFromTarget" => on(params, |Detached { session_id }| {
                self.root.connection.end_session(&session_id);
                self.pages().iter().filter(|page| *page.session.id == session_id).for_each(Page::did_close);
            }),
            "Browser.downloadWillBegin" => on(params, |event| super::downloads::began(&self.pages(), event)),
            "Browser.downloadProgress" => on(params, |event| {
                self.contexts.borrow().iter().for_each(|context| context.download_progressed(&event));
            }),
            _ => {}
        }
    }

    fn attached(&self, Attached { session_id, target_info: target }: Attached) {
        match self.context_of(&target) {
            Some(context) if target.kind == "page" && context.wants(&target) => {
                Page::attach(&context, &session_id, &target);
            }
            Some(context) if target.kind.ends_with("worker") && context.hosts().limits() => {
                super::intercept::guard_worker(&context, &session_id);
            }
            _ => release(&self.root, &session_id),
        }
    }
}

/// Lets a target run on without diffproof.
pub(super) fn release(parent: &Session, session_id: &str) {
    let session = parent.connection.session(session_id, Rc::new(|_, _, _| {}));
    let resumed = session.send(RunIfWaitingForDebuggerParams::default());
    let parent = parent.clone();
    tokio::task::spawn_local(async move {
        let _ = resumed.done().await;
        parent.send(target::DetachFromTargetParams { session_id: Some(session.id.to_string().into()) });
    });
}
