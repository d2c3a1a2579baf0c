//! Going somewhere, and waiting to get there.

use std::rc::Rc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page;
use serde::Deserialize;

use super::{CallLog, Fault, Frame, Outcome, Request};

/// How long no request must be under way for the network to count as idle.
const IDLE_FOR: Duration = Duration::from_millis(500);

/// In the order in which a document reaches them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LoadState {
    Commit,
    DomContentLoaded,
    Load,
    NetworkIdle,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Started {
    /// None within one document.
    loader_id: Option<String>,
    error_text: Option<String>,
    #[serde(default)]
    is_download: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_index: i64,
    entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
struct HistoryEntry {
    id: i64,
    url: String,
}

impl Frame {
    /// Gives the document's request, unless the frame stayed within its document.
    pub(crate) async fn goto(
        &self,
        url: &str,
        until: LoadState,
        referrer: Option<String>,
        log: &CallLog,
    ) -> Outcome<Option<Rc<Request>>> {
        self.page.context.adopt_host(url);
        self.page.context.hosts().admit(url)?;
        log.note(format!(
            "navigating to \"{url}\", waiting until \"{}\"",
            format!("{until:?}").to_lowercase()
        ));
        let (session, arrivals) = self.until(|state| Some((state.session.clone(), state.arrivals))).await?;
        let navigate = page::NavigateParams {
            frame_id: Some(self.id.clone().into()),
            referrer_policy: referrer.as_ref().map(|_| page::ReferrerPolicy::UnsafeUrl),
            referrer,
            ..page::NavigateParams::new(url)
        };
        let started: Started = session.send(navigate).read().await?;
        if started.is_download {
            return Err(Fault::refused("Download is starting"));
        }
        if let Some(error) = started.error_text.filter(|error| !error.is_empty()) {
            return Err(Fault::refused(format!("{error} at {url}")));
        }
        let arrived = |state: &super::frame::FrameState| match &started.loader_id {
            Some(loader) => state.commits.contains(loader).then(|| state.request_of(loader)),
            None => (state.arrivals > arrivals).then_some(None),
        };
        let request = self.until(arrived).await?;
        self.wait_for(until).await?;
        Ok(request)
    }

    /// The latest request for a document, whether or not one came of it.
    pub(crate) fn latest_request(&self) -> Option<Rc<Request>> {
        self.read(|state| state.requests.front().cloned()).flatten()
    }

    /// Moves through the history, or reloads for 0. Past either end of the history it stays put.
    pub(crate) async fn travel(&self, by: i64, until: LoadState) -> Outcome<Option<Rc<Request>>> {
        let session = &self.page.session;
        let (arrivals, loader) =
            self.until(|state| Some((state.arrivals, state.commits.front().cloned()))).await?;
        if by == 0 {
            session.send(page::ReloadParams::default()).done().await?;
        } else {
            let history: History = session.send(page::GetNavigationHistoryParams::default()).read().await?;
            let index = usize::try_from(history.current_index + by).ok();
            let Some(entry) = index.and_then(|index| history.entries.get(index)) else { return Ok(None) };
            self.page.context.hosts().admit(&entry.url)?;
            session.send(page::NavigateToHistoryEntryParams::new(entry.id)).done().await?;
        }
        let moved = |state: &super::frame::FrameState| {
            let is_new = state.commits.front() != loader.as_ref();
            (is_new || (by != 0 && state.arrivals > arrivals)).then_some(is_new)
        };
        let is_new = self.until(moved).await?;
        Ok(self.wait_for(until).await?.filter(|_| is_new))
    }

    /// Gives the request of the document that reached the state.
    pub(crate) async fn wait_for(&self, wanted: LoadState) -> Outcome<Option<Rc<Request>>> {
        let reached = |state: &super::frame::FrameState| {
            let request = state.commits.front().and_then(|loader| state.request_of(loader));
            (state.reached >= wanted.min(LoadState::Load)).then(|| (request, state.unreachable.clone()))
        };
        let (request, unreachable) = self.until(reached).await?;
        if let Some(url) = unreachable {
            let cause = request.and_then(|request| request.failure());
            return Err(Fault::refused(format!(
                "{} at {url}",
                cause.as_deref().unwrap_or("net::ERR_FAILED")
            )));
        }
        if wanted != LoadState::NetworkIdle {
            return Ok(request);
        }
        loop {
            let idle_since = self.page.until(|| self.page.network.borrow().idle_since(|_| true)).await?;
            if idle_since.elapsed() >= IDLE_FOR {
                break;
            }
            tokio::time::sleep_until((idle_since + IDLE_FOR).into()).await;
        }
        Ok(request)
    }

    pub(crate) async fn set_content(&self, html: &str, until: LoadState) -> Outcome<()> {
        self.update(|state| (state.reached, state.unreachable) = (LoadState::Commit, None));
        self.call::<()>("setContent", html).await?;
        self.wait_for(until).await.map(drop)
    }

    /// Waits for a navigation that some input has just started, if it started one.
    pub(super) async fn follow_input(&self) -> Outcome<()> {
        // A round trip, after which the page has said whether it is leaving.
        let _ = self.page.session.send(page::EnableParams::default()).done().await;
        // Input that closes its page has done its job.
        let _ = self.page.main_frame().until(|state| (!state.navigating).then_some(())).await;
        Ok(())
    }
}
