//! What scripts act on. It outlives them in a session, where each step is a script.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};
use url::Url;

use super::Scratch;
use super::run::Held;
use crate::browser::recording::Recording;
use crate::browser::{Browser, Context, Emulation, Fault, HostRules, Outcome, Page};
use crate::config::Hosts;
use crate::evidence::capture::Mask;

/// The name under which a kept `page` global is filed among the named pages. No script can ask for it.
const KEPT_PAGE: &str = "";

/// Where the `page` global comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DefaultPage {
    /// One page of the stage's context, for every script.
    Kept,
    /// A tab in that context, closed with the script.
    Tab,
    /// A context of its own, closed with the script.
    Isolated,
}

/// Where the app is, and what scripts may know and reach.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct AppAccess {
    pub(crate) base_url: Option<Url>,
    pub(crate) secrets: BTreeMap<String, String>,
    pub(crate) hosts: Hosts,
}

impl AppAccess {
    pub(crate) fn host_rules(&self) -> HostRules {
        HostRules::new(self.base_url.as_ref(), self.hosts.clone())
    }
}

pub(crate) struct Stage {
    pub(crate) browser: Rc<Browser>,
    /// Where named pages live.
    pub(crate) context: Rc<Context>,
    pub(crate) default_page: DefaultPage,
    hosts: HostRules,
    pub(crate) base_url: RefCell<Option<Url>>,
    pub(super) secrets: RefCell<BTreeMap<String, String>>,
    pub(super) scratch: Scratch,
    pub(crate) mask: Rc<RefCell<Mask>>,
    pub(crate) recording: Option<Rc<Recording>>,
    /// Whether scripts should write down the calls that they make, for a replay.
    pub(crate) transcribes: bool,
    /// What finished scripts held, until `tidy`.
    pub(super) leftovers: RefCell<Vec<Held>>,
}

impl Stage {
    pub(crate) fn new(
        browser: &Rc<Browser>,
        context: Rc<Context>,
        default_page: DefaultPage,
        app: AppAccess,
        scratch: Scratch,
    ) -> Self {
        Self {
            browser: browser.clone(),
            context,
            default_page,
            hosts: app.host_rules(),
            base_url: app.base_url.into(),
            mask: Rc::new(Mask::new(&app.secrets).into()),
            secrets: app.secrets.into(),
            scratch,
            recording: None,
            transcribes: false,
            leftovers: RefCell::default(),
        }
    }

    /// A stage that is all recorded: in a `borrowed` context, or else in a new one.
    pub(crate) async fn recorded(
        browser: &Rc<Browser>,
        borrowed: Option<Rc<Context>>,
        app: AppAccess,
        scratch: Scratch,
        recording: &Rc<Recording>,
    ) -> Outcome<Self> {
        let context = match borrowed {
            Some(context) => context,
            None => {
                let context = browser.new_context(app.host_rules(), Emulation::default()).await?;
                context.download_into(&scratch.downloads());
                context
            }
        };
        context.set_hosts(app.host_rules()).await;
        recording.watch(&context).await?;
        let stage = Self::new(browser, context, DefaultPage::Kept, app, scratch);
        Ok(Self { mask: recording.mask.clone(), recording: Some(recording.clone()), ..stage })
    }

    /// A later step may name the app, and bring more secrets.
    pub(crate) fn learn(&self, app: &AppAccess) {
        self.base_url.replace_with(|known| app.base_url.clone().or(known.take()));
        self.secrets.borrow_mut().extend(app.secrets.clone());
        self.mask.borrow_mut().declare(&app.secrets);
    }

    pub(super) async fn learn_secrets(&self) {
        if let Some(recording) = &self.recording {
            recording.learn_secrets().await;
        }
    }

    pub(super) async fn new_context(&self, emulation: Emulation) -> Outcome<Rc<Context>> {
        let context = self.browser.new_context(self.hosts.clone(), emulation).await?;
        context.download_into(&self.scratch.downloads());
        if let Some(recording) = &self.recording {
            recording.watch(&context).await?;
        }
        Ok(context)
    }

    pub(crate) async fn kept_page(&self) -> Outcome<Rc<Page>> {
        self.named_page(KEPT_PAGE).await
    }

    /// A borrowed context stays, with every page but the one that was opened as `page`.
    pub(crate) async fn close(&self) {
        self.tidy().await;
        if let Some(page) = self.page_named(KEPT_PAGE) {
            let _ = page.close(false).await;
        }
        self.context.close().await;
    }

    fn page_named(&self, name: &str) -> Option<Rc<Page>> {
        self.context.named_pages.borrow().get(name)?.upgrade().filter(|page| page.is_open())
    }

    async fn named_page(&self, name: &str) -> Outcome<Rc<Page>> {
        if let Some(page) = self.page_named(name) {
            return Ok(page);
        }
        let page = self.context.new_page().await?;
        self.context.named_pages.borrow_mut().insert(name.to_owned(), Rc::downgrade(&page));
        Ok(page)
    }

    /// The page of that name, made if need be, or the tab with that id.
    pub(super) async fn get_page(&self, name: &str) -> Outcome<Rc<Page>> {
        if name == KEPT_PAGE {
            return Err(Fault::refused("A page's name cannot be empty"));
        }
        if self.page_named(name).is_none()
            && let Some(tab) = self.context.tabs().await?.into_iter().find(|tab| tab.target_id == name)
        {
            self.hosts.admit(&tab.url)?;
            return self.context.page_for(name).await;
        }
        self.named_page(name).await
    }

    pub(super) async fn close_named_page(&self, name: &str) -> Outcome<()> {
        let page = self
            .page_named(name)
            .ok_or_else(|| Fault::refused(format!("There is no page named \"{name}\"")))?;
        self.close_page(&page, false).await
    }

    pub(super) async fn close_page(&self, page: &Rc<Page>, run_before_unload: bool) -> Outcome<()> {
        if let Some(recording) = &self.recording {
            recording.finish_videos(Some(std::slice::from_ref(page))).await;
        }
        page.close(run_before_unload).await
    }

    /// Unless `awaited`, the browser tears it down while the caller goes on.
    pub(super) async fn close_context(&self, context: &Rc<Context>, awaited: bool) {
        if let Some(recording) = &self.recording {
            recording.finish_videos(Some(&context.pages())).await;
        }
        let context = context.clone();
        if awaited {
            context.close().await
        } else {
            drop(tokio::task::spawn_local(async move { context.close().await }))
        }
    }

    pub(super) async fn list_pages(&self) -> Outcome<Vec<Value>> {
        let tabs = self.context.tabs().await?;
        let named = self.context.named_pages.borrow();
        let name_of = |id: &str| {
            let is_it = |page: &std::rc::Weak<Page>| page.upgrade().is_some_and(|page| page.target_id == id);
            named.iter().find(|(name, page)| *name != KEPT_PAGE && is_it(page)).map(|(name, _)| name)
        };
        Ok(tabs.iter().map(|tab| json!({ "id": tab.target_id, "url": tab.url, "title": tab.title, "name": name_of(&tab.target_id) })).collect())
    }
}
