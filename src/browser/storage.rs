//! Cookies and web storage: reading them from one context, and starting another from them.

use std::rc::Rc;

use chromiumoxide::cdp::browser_protocol::storage;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::request::Header as Item;
use super::{CallLog, Context, Fault, LoadState, Outcome, Page};

/// As Playwright spells it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Cookie {
    pub(crate) name: String,
    pub(crate) value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) path: Option<String>,
    /// In seconds since 1970, or -1 for the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) expires: Option<f64>,
    #[serde(default)]
    pub(super) http_only: bool,
    #[serde(default)]
    pub(super) secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) same_site: Option<String>,
}

impl Cookie {
    fn is_sent_to(&self, url: &Url) -> bool {
        let (host, domain) = (url.host_str().unwrap_or_default(), self.domain.as_deref().unwrap_or_default());
        let is_safe = url.scheme() == "https" || host == "localhost" || host == "127.0.0.1";
        (host == domain || (domain.starts_with('.') && format!(".{host}").ends_with(domain)))
            && url.path().starts_with(self.path.as_deref().unwrap_or("/"))
            && (is_safe || !self.secure)
    }

    /// With a domain and a path in place of its URL.
    fn placed(mut self) -> Outcome<Self> {
        match self.url.take().map(|url| Url::parse(&url)) {
            Some(Ok(url)) if url.has_host() => {
                self.domain = self.domain.or(url.host_str().map(str::to_owned));
                self.path = self.path.or(url.path().rfind('/').map(|end| url.path()[..=end].to_owned()));
                self.secure |= url.scheme() == "https";
            }
            None if self.domain.is_some() && self.path.is_some() => {}
            _ => return Err(Fault::refused("Cookie should have a url or a domain/path pair")),
        }
        Ok(self)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OriginState {
    origin: String,
    local_storage: Vec<Item>,
    session_storage: Vec<Item>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StorageState {
    pub(crate) cookies: Vec<Cookie>,
    origins: Vec<OriginState>,
}

impl StorageState {
    /// What its pages keep, by name.
    pub(crate) fn items(&self) -> impl Iterator<Item = (&str, &str)> {
        let items =
            self.origins.iter().flat_map(|origin| origin.local_storage.iter().chain(&origin.session_storage));
        items.map(|item| (item.name.as_str(), item.value.as_str()))
    }
}

impl Context {
    /// All of them, or those that go to any of `urls`.
    pub(crate) async fn cookies(&self, urls: &[Url]) -> Outcome<Vec<Cookie>> {
        let get = storage::GetCookiesParams { browser_context_id: self.id_for_protocol() };
        let mut cookies = self.root.send(get).read::<StorageState>().await?.cookies;
        cookies.retain(|cookie| urls.is_empty() || urls.iter().any(|url| cookie.is_sent_to(url)));
        for cookie in &mut cookies {
            cookie.same_site.get_or_insert_with(|| "Lax".to_owned());
        }
        Ok(cookies)
    }

    pub(crate) async fn add_cookies(&self, cookies: Vec<Cookie>) -> Outcome<()> {
        let mut params =
            json!({ "cookies": cookies.into_iter().map(Cookie::placed).collect::<Outcome<Vec<_>>>()? });
        if let Some(id) = &self.protocol_id {
            params["browserContextId"] = id.as_str().into();
        }
        self.root.send_named("Storage.setCookies", &params).done().await
    }

    pub(crate) async fn storage_state(&self) -> Outcome<StorageState> {
        let mut unread = self.origins.borrow().clone();
        let mut origins = Vec::new();
        for page in self.pages() {
            let read = page.main_frame().call::<OriginState>("storage", ()).await;
            origins.extend(read.ok().filter(|state| unread.remove(&state.origin)));
        }
        if !unread.is_empty() {
            let page = self.backstage_page().await?;
            for origin in &unread {
                origins.extend(page.at_origin(origin, "storage", ()).await.ok());
            }
            page.close(false).await?;
        }
        Ok(StorageState { cookies: self.cookies(&[]).await?, origins })
    }

    /// Session storage belongs to one tab, so it survives only in a `page` that is given.
    pub(crate) async fn restore(&self, state: &StorageState, page: Option<&Rc<Page>>) -> Outcome<()> {
        self.add_cookies(state.cookies.clone()).await?;
        let filled: Vec<_> = state
            .origins
            .iter()
            .filter(|it| !it.local_storage.is_empty() || !it.session_storage.is_empty())
            .collect();
        if filled.is_empty() {
            return Ok(());
        }
        let used = match page {
            Some(page) => page.clone(),
            None => self.backstage_page().await?,
        };
        used.backstage.set(true);
        self.refresh_interception().await;
        for origin in filled {
            used.at_origin::<()>(&origin.origin, "restoreStorage", origin).await?;
        }
        if page.is_none() {
            return used.close(false).await;
        }
        used.backstage.set(false);
        self.refresh_interception().await;
        Ok(())
    }

    async fn backstage_page(&self) -> Outcome<Rc<Page>> {
        self.opening_backstage.set(true);
        self.new_page().await
    }
}

impl Page {
    /// Calls the injected script in an empty document of that origin. No request leaves the browser.
    async fn at_origin<T: serde::de::DeserializeOwned>(
        self: &Rc<Self>,
        origin: &str,
        name: &str,
        argument: impl Serialize,
    ) -> Outcome<T> {
        let (frame, log) = (self.main_frame(), CallLog::default());
        frame.goto(&format!("{origin}/diffproof-storage"), LoadState::DomContentLoaded, None, &log).await?;
        self.retry(&log, async |_| frame.call(name, &argument).await).await
    }
}
