//! A set of pages that share cookies and storage.

use std::cell::{Cell, Ref, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::{Rc, Weak};

use chromiumoxide::cdp::browser_protocol::browser::{BrowserContextId, ResetPermissionsParams};
use chromiumoxide::cdp::browser_protocol::target;
use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::json;

use super::cdp::Session;
use super::downloads::Downloads;
use super::instance::TargetInfo;
use super::page::InitScript;
use super::socket_gate::SocketGate;
use super::{Browser, Emulation, Event, Fault, HostRules, Listener, Outcome, Page};

pub(crate) struct Context {
    pub(crate) id: u32,
    /// None for the context of the user's own windows.
    pub(super) protocol_id: Option<String>,
    pub(super) browser: Weak<Browser>,
    pub(super) root: Session,
    pub(super) pages: RefCell<Vec<Rc<Page>>>,
    pub(super) emulation: RefCell<Emulation>,
    pub(super) scripts: RefCell<Vec<InitScript>>,
    /// Those that its pages have visited, whose storage may hold something.
    pub(super) origins: RefCell<BTreeSet<String>>,
    pub(super) downloads: RefCell<Downloads>,
    /// Refs are never used twice, so a stale one cannot name another element.
    pub(super) next_ref: Cell<u32>,
    /// The page that is being opened is for diffproof's own use.
    pub(super) opening_backstage: Cell<bool>,
    pub(super) coverage: RefCell<Option<Rc<super::Coverage>>>,
    hosts: Rc<RefCell<HostRules>>,
    _gate: Option<SocketGate>,
    listeners: RefCell<Vec<Weak<dyn Listener>>>,
    /// The user's own tabs that a script has asked for.
    wanted: RefCell<BTreeSet<String>>,
    pub(crate) named_pages: RefCell<HashMap<String, Weak<Page>>>,
}

impl Context {
    pub(super) fn new(
        browser: &Rc<Browser>,
        protocol_id: Option<String>,
        hosts: Rc<RefCell<HostRules>>,
        gate: Option<SocketGate>,
        emulation: Emulation,
    ) -> Rc<Self> {
        let context = Rc::new(Self {
            id: browser.fresh_id(),
            protocol_id,
            browser: Rc::downgrade(browser),
            root: browser.root.clone(),
            pages: RefCell::default(),
            emulation: emulation.into(),
            scripts: RefCell::default(),
            origins: RefCell::default(),
            downloads: RefCell::default(),
            next_ref: Cell::new(1),
            opening_backstage: Cell::new(false),
            coverage: RefCell::default(),
            hosts,
            _gate: gate,
            listeners: RefCell::default(),
            wanted: RefCell::default(),
            named_pages: RefCell::default(),
        });
        browser.contexts.borrow_mut().push(context.clone());
        context
    }

    pub(super) fn id_for_protocol(&self) -> Option<BrowserContextId> {
        self.protocol_id.clone().map(Into::into)
    }

    pub(super) fn fresh_id(&self) -> u32 {
        self.browser.upgrade().map_or(0, |browser| browser.fresh_id())
    }

    /// Whether its browser is still there.
    pub(crate) fn is_alive(&self) -> bool {
        self.root.is_open()
    }

    pub(crate) fn hosts(&self) -> Ref<'_, HostRules> {
        self.hosts.borrow()
    }

    pub(super) fn adopt_host(&self, url: &str) {
        self.hosts.borrow_mut().adopt(url);
    }

    pub(crate) async fn set_hosts(&self, hosts: HostRules) {
        self.hosts.replace(hosts);
        self.refresh_interception().await;
    }

    /// Those that are ready to be used.
    pub(crate) fn pages(&self) -> Vec<Rc<Page>> {
        self.pages.borrow().iter().filter(|page| page.is_public()).cloned().collect()
    }

    pub(super) fn forget_pages(&self) {
        self.pages.take();
    }

    pub(crate) fn listen(&self, listener: Weak<dyn Listener>) {
        let mut listeners = self.listeners.borrow_mut();
        listeners.retain(|other| other.strong_count() > 0);
        listeners.push(listener);
    }

    pub(super) fn listeners(&self) -> Vec<Rc<dyn Listener>> {
        self.listeners.borrow().iter().filter_map(Weak::upgrade).collect()
    }

    /// Returns whether a listener claimed it. What one has claimed is not offered to the next.
    pub(super) fn emit(&self, page: &Rc<Page>, event: &Event) -> bool {
        self.listeners().into_iter().any(|listener| listener.hear(page, event))
    }

    pub(super) fn wants(&self, target: &TargetInfo) -> bool {
        let is_ours = |id: &String| self.page_of_target(id).is_some();
        self.protocol_id.is_some()
            || self.wanted.borrow_mut().remove(&target.target_id)
            || target.opener_id.as_ref().is_some_and(is_ours)
    }

    pub(super) fn page_of_target(&self, target_id: &str) -> Option<Rc<Page>> {
        self.pages.borrow().iter().find(|page| page.target_id == target_id).cloned()
    }

    pub(crate) async fn new_page(&self) -> Outcome<Rc<Page>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }
        let create = target::CreateTargetParams {
            browser_context_id: self.id_for_protocol(),
            ..target::CreateTargetParams::new("about:blank")
        };
        self.page_for(&self.root.send(create).read::<Created>().await?.target_id).await
    }

    /// Every tab, whether or not a script has used it.
    pub(crate) async fn tabs(&self) -> Outcome<Vec<TargetInfo>> {
        let browser = self.browser.upgrade().ok_or_else(Fault::closed)?;
        let is_here =
            |target: &TargetInfo| browser.context_of(target).is_some_and(|context| context.id == self.id);
        Ok(browser
            .targets()
            .await?
            .into_iter()
            .filter(|target| target.kind == "page" && is_here(target))
            .collect())
    }

    pub(crate) async fn page_for(&self, target_id: &str) -> Outcome<Rc<Page>> {
        if self.page_of_target(target_id).is_none() {
            self.wanted.borrow_mut().insert(target_id.to_owned());
            let attach =
                target::AttachToTargetParams { target_id: target_id.to_owned().into(), flatten: Some(true) };
            self.root.send(attach).done().await?;
        }
        let page = self.page_of_target(target_id).ok_or_else(Fault::closed)?;
        page.ready().await?;
        Ok(page)
    }

    pub(crate) async fn add_script(&self, source: String, binds: bool) -> Outcome<()> {
        let script = InitScript { source, binds };
        self.scripts.borrow_mut().push(script.clone());
        try_join_all(self.pages().iter().map(|page| page.install(&script))).await.map(drop)
    }

    pub(crate) async fn emulate(&self, changes: &Emulation) -> Outcome<()> {
        self.emulation.replace_with(|emulation| emulation.with(changes));
        try_join_all(self.pages().iter().map(|page| page.emulate(changes))).await?;
        self.refresh_interception().await;
        Ok(())
    }

    /// Brings each page in line with what its listeners and the map now ask for.
    pub(crate) async fn refresh_interception(&self) {
        let pages = self.pages.borrow().clone();
        for reply in pages.iter().flat_map(|page| page.refresh_interception()).collect::<Vec<_>>() {
            // A frame that goes away meanwhile needs nothing.
            let _ = reply.done().await;
        }
    }

    pub(crate) async fn permit(&self, names: &[String], origin: Option<&str>) -> Outcome<()> {
        let protocol_name = |name: &String| match name.as_str() {
            "geolocation" | "notifications" | "midi" => Ok(vec![name.clone()]),
            "camera" => Ok(vec!["videoCapture".to_owned()]),
            "microphone" => Ok(vec!["audioCapture".to_owned()]),
            "clipboard-read" => Ok(vec!["clipboardReadWrite".to_owned()]),
            "clipboard-write" => Ok(vec!["clipboardSanitizedWrite".to_owned()]),
            _ => Err(Fault::refused(format!("The permission \"{name}\" is not supported"))),
        };
        let mut params =
            json!({ "permissions": names.iter().map(protocol_name).collect::<Outcome<Vec<_>>>()?.concat() });
        for (key, value) in [("origin", origin), ("browserContextId", self.protocol_id.as_deref())] {
            if let Some(value) = value {
                params[key] = value.into();
            }
        }
        self.root.send_named("Browser.grantPermissions", &params).done().await
    }

    pub(crate) async fn forbid(&self) -> Outcome<()> {
        self.root.send(ResetPermissionsParams { browser_context_id: self.id_for_protocol() }).done().await
    }

    /// The context of the user's own windows stays open.
    pub(crate) async fn close(&self) {
        let Some(id) = self.id_for_protocol() else { return };
        self.read_coverage().await;
        let _ = self.root.send(target::DisposeBrowserContextParams::new(id)).done().await;
        self.pages.take().iter().for_each(Page::did_close);
        if let Some(browser) = self.browser.upgrade() {
            browser.contexts.borrow_mut().retain(|context| context.id != self.id);
        }
    }
}
