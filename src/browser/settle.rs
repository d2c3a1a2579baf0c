//! Waiting until a page has done what it is going to do by itself.
//!
//! Patience counts from the page's last progress, so only a loop or a poll runs it out. It also grows with
//! how long the page has been loading, since on a slow machine the gaps in its work are longer too.

use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use tokio::time::{sleep, timeout};

use super::{CallLog, Fault, FaultKind, LoadState, Outcome, Page, Request};

/// How long the DOM and the network must have been still: at least, and at most.
const QUIET: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(1));
/// After this long, a DOM that keeps changing is a clock, and timers that keep coming are a loop.
const RESTLESS: Duration = Duration::from_secs(3);
/// After this long, a request for data is a long poll, and a spinner is not going to stop.
const STUCK: Duration = Duration::from_secs(10);
/// A page that is still loading after this long has failed.
pub(crate) const LOADING_LIMIT: Duration = Duration::from_secs(60);
/// A page that does not answer for this long is in an endless loop.
const SILENCE_LIMIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(25);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Health {
    /// In milliseconds, since the DOM last changed.
    quiet_for: f64,
    /// It drew a frame, and then had nothing to do.
    idle: bool,
    /// A service worker stands between it and the network, and may answer for any host.
    has_worker: bool,
    /// The element that says that the page is still loading.
    pub(crate) busy: Option<String>,
    /// That element says so in words, with ARIA or by spinning, and not only by the name of its class.
    pub(crate) surely_busy: bool,
    /// It shows nothing, or nothing but that it is loading.
    pub(crate) blank: bool,
    pub(crate) overflow: Option<String>,
    /// What a development server's overlay says.
    pub(crate) error_screen: Option<String>,
    /// First-party requests that never ended.
    #[serde(skip)]
    pub(crate) unanswered: Vec<String>,
    /// It came to rest, and the wait did not merely run out.
    #[serde(skip)]
    pub(crate) is_still: bool,
    /// The limit came while there was every reason to go on waiting.
    #[serde(skip)]
    pub(crate) is_loading: bool,
}

/// What the page's own scripts are waiting for.
struct Pending {
    short_timers: u64,
    /// The URLs of the answered fetches that nothing reads.
    unread: Vec<String>,
}

impl Page {
    pub(crate) async fn settle(self: &Rc<Self>, log: &CallLog) -> Outcome<Health> {
        self.settle_within(LOADING_LIMIT, log).await
    }

    pub(crate) async fn settle_within(self: &Rc<Self>, limit: Duration, log: &CallLog) -> Outcome<Health> {
        let (started, mut was_still) = (Instant::now(), false);
        loop {
            let (mut health, pending) = self.look(started + limit, log).await?;
            let progressed = self.progressed_at().max(started);
            let loading_took = progressed - started;
            let (patience, pause) = self.patience(&health, &pending, loading_took);
            health.is_still = patience.is_zero();
            let has_settled = if health.is_still { was_still } else { progressed.elapsed() >= patience };
            if has_settled || started.elapsed() >= limit {
                health.is_loading = !has_settled && !health.is_still;
                let is_stuck = |it: &&Rc<Request>| {
                    self.owns(it, &health) && it.status().is_none() && it.since.elapsed() >= STUCK / 2
                };
                let unanswered = self
                    .network
                    .borrow()
                    .under_way
                    .values()
                    .filter(is_stuck)
                    .map(|it| it.url.clone())
                    .collect();
                return Ok(Health { unanswered, ..health });
            }
            was_still = health.is_still;
            sleep(pause).await;
        }
    }

    /// When it last got a new document, or asked for or got something that it had not before.
    pub(crate) fn progressed_at(&self) -> Instant {
        self.network.borrow().progressed_at
    }

    async fn look(self: &Rc<Self>, deadline: Instant, log: &CallLog) -> Outcome<(Health, Pending)> {
        let frame = self.main_frame();
        let look = async |_: usize| {
            let health = frame.call("health", ()).await?;
            let short_timers = frame.watched("diffproof.timers").await?;
            let may_have_unread = self.network.borrow().under_way.values().any(|it| it.is_answered_fetch());
            let unread = if may_have_unread { frame.watched("diffproof.unread").await? } else { Vec::new() };
            Outcome::Ok((health, Pending { short_timers, unread }))
        };
        loop {
            // The browser holds questions back while the next document is on its way.
            match timeout(SILENCE_LIMIT, self.retry(log, &look)).await {
                Ok(looked) => return looked,
                Err(_) if frame.read(|state| state.navigating) == Some(true) && Instant::now() < deadline => {
                }
                Err(_) => return Err(Fault::new(FaultKind::Timeout, "the page does not answer")),
            }
        }
    }

    fn owns(&self, request: &Request, health: &Health) -> bool {
        self.context.hosts().is_first_party(&request.url) || (health.has_worker && request.is_for_data())
    }

    /// How long after its last progress the page is still waited for, and how long to leave it before the next look.
    fn patience(
        self: &Rc<Self>,
        health: &Health,
        pending: &Pending,
        loading_took: Duration,
    ) -> (Duration, Duration) {
        let network = self.network.borrow();
        let is_unread = |it: &Request| {
            it.is_answered_fetch() && it.frame == self.target_id && pending.unread.contains(&it.url)
        };
        let awaits = |wanted: &dyn Fn(&Request) -> bool| {
            network.idle_since(|it| !it.is_stream() && !is_unread(it) && wanted(it)).is_none()
        };
        let is_between_documents =
            self.main_frame().read(|state| state.navigating || state.reached < LoadState::DomContentLoaded);
        let lacks_code =
            awaits(&|it| self.owns(it, health) && matches!(&*it.resource_type, "script" | "stylesheet"));
        let lacks_content =
            awaits(&|it| self.owns(it, health) && it.is_new) && (health.blank || health.surely_busy);
        let lacks_data = awaits(&|it| self.owns(it, health) && it.since.elapsed() < STUCK + loading_took);
        let awaits_others =
            awaits(&|it| (it.is_for_data() || it.resource_type == "script") && it.since.elapsed() < RESTLESS);

        let network_quiet_for = network.idle_since(|_| false).map_or(Duration::ZERO, |since| since.elapsed());
        let quiet_for = Duration::from_secs_f64(health.quiet_for.max(0.0) / 1000.0).min(network_quiet_for);
        let quiet_lacks = (loading_took / 10).clamp(QUIET.0, QUIET.1).saturating_sub(quiet_for);
        let patience = if is_between_documents == Some(true) || lacks_code || lacks_content {
            Duration::MAX
        } else if lacks_data || health.busy.is_some() || !health.idle {
            STUCK + loading_took.min(STUCK)
        } else if !quiet_lacks.is_zero()
            || pending.short_timers > 0
            || health.blank
            || awaits_others
            || !network.opening_sockets.is_empty()
        {
            RESTLESS + loading_took.min(STUCK)
        } else {
            return (Duration::ZERO, Duration::ZERO);
        };
        (patience, quiet_lacks.clamp(POLL, QUIET.0))
    }
}

impl Request {
    /// Media and event streams stay open for as long as they like.
    fn is_stream(&self) -> bool {
        let is_events = self.response.borrow().as_ref().is_some_and(|it| it.mime_type == "text/event-stream");
        is_events || matches!(self.resource_type.as_str(), "media" | "ping")
    }
}
