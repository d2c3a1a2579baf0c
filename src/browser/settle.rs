//! Waiting until a page has done what it is going to do by itself.

use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::{CallLog, LoadState, Outcome, Page, Request};

/// How long the DOM and the network must have been still.
const QUIET: Duration = Duration::from_millis(100);
/// After this long, a DOM that keeps changing is a clock, and timers that keep coming are a loop.
const RESTLESS: Duration = Duration::from_secs(3);
/// After this long, a request is a long poll, and a spinner is not going to stop.
const STUCK: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(25);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Health {
    /// In milliseconds, since the DOM last changed.
    quiet_for: f64,
    /// The element that says that the page is still loading.
    pub(crate) busy: Option<String>,
    /// That element says so in words, with ARIA or by spinning, and not only by the name of its class.
    pub(crate) surely_busy: bool,
    /// It shows nothing, or nothing but that it is loading.
    pub(crate) blank: bool,
    pub(crate) overflow: Option<String>,
    /// First-party requests that never ended.
    #[serde(skip)]
    pub(crate) unanswered: Vec<String>,
    /// It came to rest, and the wait did not merely run out.
    #[serde(skip)]
    pub(crate) is_still: bool,
}

impl Page {
    pub(crate) async fn settle(self: &Rc<Self>, log: &CallLog) -> Outcome<Health> {
        self.settle_within(STUCK, log).await
    }

    pub(crate) async fn settle_within(self: &Rc<Self>, limit: Duration, log: &CallLog) -> Outcome<Health> {
        let (started, frame) = (Instant::now(), self.main_frame());
        let is_own = |request: &Request| self.context.hosts().is_first_party(&request.url);
        loop {
            let look = async |_| {
                futures::try_join!(frame.call::<Health>("health", ()), frame.counter("diffproof.timers"))
            };
            let (mut health, timers) = self.retry(log, look).await?;
            let idle_since = self
                .network
                .borrow()
                .idle_since(|it| is_own(it) && it.since.elapsed() < STUCK && !it.is_stream());
            let quiet_for = Duration::from_secs_f64(health.quiet_for.max(0.0) / 1000.0)
                .min(idle_since.map_or(Duration::ZERO, |it| it.elapsed()));
            let is_loading = frame
                .read(|state| state.navigating || state.reached < LoadState::DomContentLoaded)
                == Some(true);
            let patience = match () {
                () if is_loading || idle_since.is_none() || health.busy.is_some() => STUCK,
                () if quiet_for < QUIET || timers > 0 || health.blank => RESTLESS,
                () => Duration::ZERO,
            };
            if started.elapsed() >= patience.min(limit) {
                health.is_still = patience.is_zero();
                let network = self.network.borrow();
                let stuck = network
                    .under_way
                    .values()
                    .filter(|it| is_own(it) && it.status().is_none() && it.since.elapsed() >= STUCK / 2);
                health.unanswered = stuck.map(|request| request.url.clone()).collect();
                return Ok(health);
            }
            tokio::time::sleep(QUIET.saturating_sub(quiet_for).clamp(POLL, QUIET)).await;
        }
    }
}

impl Request {
    /// Media and event streams stay open for as long as they like.
    fn is_stream(&self) -> bool {
        let is_events = self.response.borrow().as_ref().is_some_and(|it| it.mime_type == "text/event-stream");
        is_events || matches!(self.resource_type.as_str(), "media" | "ping")
    }
}
