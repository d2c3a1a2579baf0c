//! Follows a page's requests through the browser's events.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Instant;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::cdp::{Session, on};
use super::intercept::PausedEvent;
use super::request::{End, Response, WireHeaders, from_base64, header_list};
use super::{Event, Page, Request};

/// Past this many, the wire headers of requests that nobody holds are dropped.
const REMEMBERED_HEADERS: usize = 512;
/// A page may load in several requests to one address, as with GraphQL.
const TIMES_BEFORE_A_POLL: u8 = 3;

pub(super) struct Network {
    /// By the protocol's id.
    pub(super) under_way: IndexMap<String, Rc<Request>>,
    /// The browser may pause a request before it says that there is one.
    pub(super) paused_early: HashMap<String, (Session, PausedEvent)>,
    /// The requests that have been asked for a password.
    pub(super) challenged: HashSet<String>,
    /// The app's WebSockets that have neither opened nor failed.
    pub(super) opening_sockets: HashSet<String>,
    wire: HashMap<String, Rc<RefCell<WireHeaders>>>,
    last_ended: Instant,
    pub(super) progressed_at: Instant,
    /// How often this document has asked for each thing.
    asked: HashMap<String, u8>,
}

impl Default for Network {
    fn default() -> Self {
        let ((under_way, paused_early, challenged, wire, asked), now) = (Default::default(), Instant::now());
        Self {
            opening_sockets: HashSet::new(),
            under_way,
            paused_early,
            challenged,
            wire,
            asked,
            last_ended: now,
            progressed_at: now,
        }
    }
}

impl Network {
    /// When the last request ended, if none that `counts` is under way. A stream of events never ends.
    pub(super) fn idle_since(&self, counts: impl Fn(&Request) -> bool) -> Option<Instant> {
        let is_busy = |it: &Rc<Request>| it.resource_type != "eventsource" && !it.is_favicon() && counts(it);
        (!self.under_way.values().any(is_busy)).then_some(self.last_ended)
    }

    pub(super) fn document_came(&mut self) {
        self.asked.clear();
        self.opening_sockets.clear();
        self.progressed_at = Instant::now();
    }

    /// Returns whether asking for this is progress. A poll may put a time or a counter in its URL; code is new under any new name.
    fn note_asking(&mut self, url: &str, is_code: bool) -> bool {
        let address = url.split('?').next().unwrap_or(url);
        let key =
            if is_code { address.to_owned() } else { address.replace(|c: char| c.is_ascii_digit(), "") };
        let times = self.asked.entry(key).or_default();
        *times = times.saturating_add(1);
        let is_new = *times <= TIMES_BEFORE_A_POLL;
        if is_new {
            self.progressed_at = Instant::now();
        }
        is_new
    }

    fn note_news_of(&mut self, request: &Request) {
        self.last_ended = Instant::now();
        if request.is_new {
            self.progressed_at = self.last_ended;
        }
    }

    fn wire_headers(&mut self, id: &str) -> Rc<RefCell<WireHeaders>> {
        if self.wire.len() > REMEMBERED_HEADERS + 2 * self.under_way.len() {
            self.wire.retain(|other, headers| other == id || Rc::strong_count(headers) > 1);
        }
        self.wire.entry(id.to_owned()).or_default().clone()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Outgoing {
    pub(super) url: String,
    pub(super) method: String,
    pub(super) headers: IndexMap<String, String>,
    post_data_entries: Option<Vec<BodyPart>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BodyPart {
    bytes: String,
}

impl Outgoing {
    pub(super) fn body(&self) -> Option<Vec<u8>> {
        let parts = self.post_data_entries.as_ref()?;
        Some(parts.iter().flat_map(|part| from_base64(&part.bytes).unwrap_or_default()).collect())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Incoming {
    status: u16,
    status_text: String,
    headers: IndexMap<String, String>,
    mime_type: String,
    protocol: String,
    from_service_worker: bool,
}

impl Incoming {
    fn at(self, at: f64, has_wire_headers: bool) -> Response {
        let Self { status, status_text, headers, mime_type, protocol, from_service_worker } = self;
        Response {
            status,
            status_text,
            headers: header_list(headers),
            mime_type,
            protocol,
            from_service_worker,
            has_wire_headers,
            at,
        }
    }
}

/// The fields of all the events about a request.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    loader_id: String,
    frame_id: String,
    #[serde(rename = "type")]
    resource_type: String,
    timestamp: f64,
    wall_time: f64,
    request: Outgoing,
    #[serde(alias = "redirectResponse")]
    response: Option<Incoming>,
    #[serde(alias = "redirectHasExtraInfo")]
    has_extra_info: bool,
    headers: IndexMap<String, String>,
    encoded_data_length: f64,
    error_text: Option<String>,
    blocked_reason: Option<String>,
    canceled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SocketEvent {
    request_id: String,
    /// Only when it is created.
    url: Option<String>,
}

impl Page {
    pub(super) fn hear_network(self: &Rc<Self>, session: &Session, name: &str, params: &RawValue) {
        let wire = |event: &NetworkEvent| self.network.borrow_mut().wire_headers(&event.request_id);
        match name {
            "requestWillBeSent" => on(params, |event| self.request_began(session, event)),
            "responseReceived" => on(params, |mut event| self.response_came(session, &mut event)),
            "loadingFinished" | "loadingFailed" => on(params, |event: NetworkEvent| {
                let failure = event
                    .error_text
                    .map(|text| if text.is_empty() { event.blocked_reason.unwrap_or(text) } else { text });
                let end = End {
                    at: event.timestamp,
                    bytes: event.encoded_data_length,
                    failure,
                    cancelled: event.canceled,
                };
                self.request_ended(Some(session), &event.request_id, end);
            }),
            "requestWillBeSentExtraInfo" => {
                on(params, |event| wire(&event).borrow_mut().sent.push(header_list(event.headers)))
            }
            "responseReceivedExtraInfo" => {
                on(params, |event| wire(&event).borrow_mut().received.push(header_list(event.headers)))
            }
            _ => {
                if let Some(news) = name.strip_prefix("webSocket") {
                    on(params, |event| self.follow_socket(news, event));
                    self.emit(&Event::Socket { news, fields: params });
                }
            }
        }
    }

    /// A server often speaks as soon as a socket opens, so the page's quiet begins only then.
    fn follow_socket(&self, news: &str, SocketEvent { request_id, url }: SocketEvent) {
        let mut network = self.network.borrow_mut();
        if url.is_some_and(|url| self.context.hosts().is_first_party(&url)) {
            network.opening_sockets.insert(request_id);
        } else if matches!(news, "HandshakeResponseReceived" | "FrameError" | "Closed")
            && network.opening_sockets.remove(&request_id)
        {
            network.last_ended = Instant::now();
        }
    }

    fn request_under_way(&self, id: &str) -> Option<Rc<Request>> {
        self.network.borrow().under_way.get(id).cloned()
    }

    fn request_began(self: &Rc<Self>, session: &Session, mut event: NetworkEvent) {
        if event.request.url.starts_with("data:") {
            return;
        }
        let id = event.request_id.clone();
        let redirected_from = self.request_under_way(&id).filter(|_| event.response.is_some());
        if redirected_from.is_some() {
            self.response_came(session, &mut event);
            self.request_ended(
                Some(session),
                &id,
                End { at: event.timestamp, bytes: 0.0, failure: None, cancelled: false },
            );
        }
        let (url, kind) = (&event.request.url, event.resource_type.as_str());
        let is_the_apps = self.context.hosts().is_first_party(url) || matches!(kind, "XHR" | "Fetch");
        let is_new = is_the_apps && self.network.borrow_mut().note_asking(url, kind == "Script");
        let request = Rc::new(Request {
            is_new,
            id: self.context.fresh_id(),
            body: event.request.body().into(),
            url: event.request.url,
            method: event.request.method,
            protocol_id: id.clone(),
            session: session.clone().into(),
            frame: event.frame_id,
            loader: event.loader_id,
            resource_type: event.resource_type.to_lowercase(),
            headers: header_list(event.request.headers),
            began: event.timestamp,
            wall_time: event.wall_time,
            since: Instant::now(),
            redirected_from,
            wire: self.network.borrow_mut().wire_headers(&id),
            response: RefCell::default(),
            end: RefCell::default(),
            scripted: false.into(),
        });
        if request.resource_type == "document" {
            self.frame(&request.frame).update(|state| state.note_request(&request));
        }
        self.network.borrow_mut().under_way.insert(id.clone(), request.clone());
        self.emit(&Event::Request(&request));
        let early = self.network.borrow_mut().paused_early.remove(&id);
        if let Some((session, paused)) = early {
            self.request_paused(&session, paused);
        }
    }

    fn response_came(self: &Rc<Self>, session: &Session, event: &mut NetworkEvent) {
        let Some(request) = self.request_under_way(&event.request_id) else { return };
        request.session.replace(session.clone());
        request.response.replace(
            event.response.take().map(|response| response.at(event.timestamp, event.has_extra_info)),
        );
        // If nothing reads its body, this is the last that is heard of it.
        if request.is_answered_fetch() {
            self.network.borrow_mut().note_news_of(&request);
        }
        self.emit(&Event::Response(&request));
    }

    fn request_ended(self: &Rc<Self>, session: Option<&Session>, id: &str, end: End) {
        let Some(request) = self.network.borrow_mut().under_way.shift_remove(id) else { return };
        self.network.borrow_mut().note_news_of(&request);
        // A frame in another process, or a worker, finishes the request that its parent began.
        if let Some(session) = session {
            request.session.replace(session.clone());
        }
        if end.failure.is_some() && request.resource_type == "document" && end.cancelled {
            self.frame(&request.frame).update(|state| {
                state.navigating &= state.requests.front().is_some_and(|it| it.id != request.id)
            });
        }
        request.end.replace(Some(end));
        self.emit(&Event::RequestEnded(&request));
    }

    /// Ends the requests of a document that has gone, of which the browser says no more.
    pub(super) fn abandon_requests(self: &Rc<Self>, is_orphan: impl Fn(&Request) -> bool) {
        let orphans: Vec<_> =
            self.network.borrow().under_way.values().filter(|it| is_orphan(it)).cloned().collect();
        for request in orphans {
            let at = request.began + request.since.elapsed().as_secs_f64();
            let end = End { at, bytes: 0.0, failure: Some("net::ERR_ABORTED".to_owned()), cancelled: true };
            self.request_ended(None, &request.protocol_id, end);
        }
    }
}
