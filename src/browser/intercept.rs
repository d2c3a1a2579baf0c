//! Holding requests: for a script's routes, and for the map's limits on hosts.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{fetch, network, page};
use chromiumoxide::cdp::js_protocol::runtime::{EvaluateParams, RunIfWaitingForDebuggerParams};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::cdp::{Reply, Session, on};
use super::network::Outgoing;
use super::request::{Header, header, header_list};
use super::{Context, Event, Fault, Outcome, Page, Request};

/// A paused request that the page never owns up to goes on after this long.
const ORPHAN_WAIT: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PausedEvent {
    request_id: String,
    request: Outgoing,
    network_id: Option<String>,
    redirected_request_id: Option<String>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Changes {
    url: Option<String>,
    method: Option<String>,
    headers: Option<Vec<Header>>,
    /// In base64, as is the body of an answer.
    body: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Decision {
    Proceed(Changes),
    Fulfil { status: u16, headers: Vec<Header>, body: String },
    Abort(String),
}

/// A request that waits for a script. Dropped undecided, it goes on unchanged.
pub(crate) struct Paused {
    pub(crate) request: Rc<Request>,
    /// As they would be sent.
    pub(crate) headers: Vec<Header>,
    context: Rc<Context>,
    session: Session,
    id: String,
    decided: Cell<bool>,
}

impl Paused {
    pub(crate) async fn decide(&self, decision: Decision) -> Outcome<()> {
        let id = self.id.clone();
        self.request.scripted.set(!matches!(decision, Decision::Proceed(_)));
        let reply = match decision {
            Decision::Proceed(Changes { url, method, headers, body }) => {
                url.as_ref().map(|url| self.context.hosts().admit(url)).transpose()?;
                let (headers, post_data) = (headers.map(entries), body.map(Into::into));
                self.session.send(fetch::ContinueRequestParams {
                    url,
                    method,
                    headers,
                    post_data,
                    ..fetch::ContinueRequestParams::new(id)
                })
            }
            Decision::Fulfil { status, mut headers, body } => {
                if header(&headers, "access-control-allow-origin").is_none() {
                    headers.extend(header(&self.headers, "origin").into_iter().flat_map(cors_headers));
                }
                fulfil(&self.session, id, status, headers, body)
            }
            Decision::Abort(reason) => {
                self.session.send(fetch::FailRequestParams::new(id, error_reason(&reason)?))
            }
        };
        self.decided.set(true);
        // The page may have given up on the request meanwhile, which is not the script's fault.
        let _ = reply.done().await;
        Ok(())
    }
}

impl Drop for Paused {
    fn drop(&mut self) {
        if !self.decided.get() {
            self.session.send(fetch::ContinueRequestParams::new(self.id.clone()));
        }
    }
}

fn error_reason(name: &str) -> Outcome<network::ErrorReason> {
    use network::ErrorReason::*;
    let reasons = [
        Aborted,
        AccessDenied,
        AddressUnreachable,
        BlockedByClient,
        BlockedByResponse,
        ConnectionAborted,
        ConnectionClosed,
        ConnectionFailed,
        ConnectionRefused,
        ConnectionReset,
        InternetDisconnected,
        NameNotResolved,
        TimedOut,
        Failed,
    ];
    let found = reasons.into_iter().find(|reason| reason.as_ref().eq_ignore_ascii_case(name));
    found.ok_or_else(|| Fault::refused(format!("Unknown error code: {name}")))
}

fn entries(headers: Vec<Header>) -> Vec<fetch::HeaderEntry> {
    headers.into_iter().map(|Header { name, value }| fetch::HeaderEntry::new(name, value)).collect()
}

fn named((name, value): (&str, &str)) -> Header {
    Header { name: name.to_owned(), value: value.to_owned() }
}

fn cors_headers(origin: &str) -> [Header; 2] {
    [("access-control-allow-origin", origin), ("access-control-allow-credentials", "true")].map(named)
}

fn fulfil(session: &Session, id: String, status: u16, headers: Vec<Header>, body: String) -> Reply {
    let phrase = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    session.send(fetch::FulfillRequestParams {
        response_headers: Some(entries(headers)),
        response_phrase: Some(phrase.unwrap_or("Unknown").to_owned()),
        body: Some(body.into()),
        ..fetch::FulfillRequestParams::new(id, status)
    })
}

impl PausedEvent {
    fn pass(self, session: &Session, allowed: bool) {
        if allowed {
            session.send(fetch::ContinueRequestParams::new(self.request_id));
        } else {
            session
                .send(fetch::FailRequestParams::new(self.request_id, network::ErrorReason::BlockedByClient));
        }
    }

    /// The answer that lets a routed request cross origins, if this is the browser's question about one.
    fn preflight_answer(&self) -> Option<Vec<Header>> {
        let asked = |name: &str| {
            self.request.headers.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1.as_str())
        };
        let mut headers = cors_headers(asked("origin")?).to_vec();
        headers.push(named(("access-control-allow-methods", asked("access-control-request-method")?)));
        headers.extend(
            asked("access-control-request-headers").map(|it| named(("access-control-allow-headers", it))),
        );
        Some(headers)
    }
}

impl Page {
    fn is_wanted(&self, event: &str) -> bool {
        self.context.listeners().iter().any(|listener| listener.intercepts(self, event))
    }

    pub(super) fn wanted_interception(&self) -> (bool, bool) {
        let requests = self.backstage.get()
            || self.has_credentials()
            || self.context.hosts().limits()
            || self.is_wanted("route");
        (requests, self.is_wanted("filechooser"))
    }

    pub(super) fn refresh_interception(&self) -> Vec<Reply> {
        let wanted = self.wanted_interception();
        if self.intercepting.replace(wanted) == wanted {
            return Vec::new();
        }
        self.sessions().iter().flat_map(|session| self.intercept_in(session)).collect()
    }

    pub(super) fn intercept_in(&self, session: &Session) -> [Reply; 3] {
        let (requests, choosers) = self.intercepting.get();
        [
            if requests {
                session.send(fetch::EnableParams { handle_auth_requests: Some(true), patterns: None })
            } else {
                session.send(fetch::DisableParams::default())
            },
            // What comes from the cache cannot be held.
            session.send(network::SetCacheDisabledParams::new(requests)),
            session.send(page::SetInterceptFileChooserDialogParams::new(choosers)),
        ]
    }

    pub(super) fn request_paused(self: &Rc<Self>, session: &Session, event: PausedEvent) {
        if self.backstage.get() {
            fulfil(session, event.request_id, 200, vec![named(("content-type", "text/html"))], String::new());
            return;
        }
        let allowed = self.context.hosts().allows(&event.request.url);
        let is_routed = allowed && event.redirected_request_id.is_none() && self.is_wanted("route");
        if let Some(headers) = event.preflight_answer().filter(|_| is_routed) {
            fulfil(session, event.request_id, 204, headers, String::new());
            return;
        }
        let Some(network_id) = event.network_id.clone().filter(|_| is_routed) else {
            return event.pass(session, allowed);
        };
        let request = self.network.borrow().under_way.get(&network_id).cloned();
        let Some(request) = request else { return self.await_request(session, network_id, event) };
        if let Some(body) = event.request.body() {
            request.body.replace(Some(body));
        }
        request.scripted.set(true);
        let (context, session) = (self.context.clone(), session.clone());
        let paused = Rc::new(Paused {
            request,
            headers: header_list(event.request.headers),
            context,
            session,
            id: event.request_id,
            decided: Cell::new(false),
        });
        if paused.request.is_favicon() || !self.emit(&Event::Route(&paused)) {
            paused.request.scripted.set(false);
        }
    }

    fn await_request(self: &Rc<Self>, session: &Session, network_id: String, event: PausedEvent) {
        self.network.borrow_mut().paused_early.insert(network_id.clone(), (session.clone(), event));
        let page = self.clone();
        tokio::task::spawn_local(async move {
            tokio::time::sleep(ORPHAN_WAIT).await;
            // A busy page is only late. Once it has answered, it has said all that it is going to.
            if page.network.borrow().paused_early.contains_key(&network_id) {
                let answer = page.session.send(EvaluateParams::new("0")).done();
                let _ = tokio::time::timeout(10 * ORPHAN_WAIT, answer).await;
            }
            let orphan = page.network.borrow_mut().paused_early.remove(&network_id);
            if let Some((session, event)) = orphan {
                event.pass(&session, true);
            }
        });
    }
}

/// A service worker or a shared one belongs to no page, and keeps to the map's hosts all the same.
pub(super) fn guard_worker(context: &Rc<Context>, session_id: &str) {
    let hosts = context.hosts().clone();
    let judge = move |session: &Session, _: &str, params: &RawValue| {
        on(params, |event: PausedEvent| {
            let allowed = hosts.allows(&event.request.url);
            event.pass(session, allowed);
        });
    };
    let session = context.root.connection.session(session_id, Rc::new(judge));
    session.send(fetch::EnableParams::default());
    session.send(RunIfWaitingForDebuggerParams::default());
}
