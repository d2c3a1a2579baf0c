//! One request, and what became of it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide::cdp::browser_protocol::network;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cdp::Session;
use super::{Fault, Outcome};

/// A redirect from the cache has no headers on the wire, so those of the hops after it are never all there.
const HEADERS_PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) name: String,
    pub(crate) value: String,
}

/// The protocol joins the values of a repeated header with line breaks.
pub(super) fn header_list(headers: indexmap::IndexMap<String, String>) -> Vec<Header> {
    let split = |(name, values): (String, String)| -> Vec<Header> {
        values.split('\n').map(|value| Header { name: name.clone(), value: value.to_owned() }).collect()
    };
    headers.into_iter().flat_map(split).collect()
}

pub(super) fn header<'a>(headers: &'a [Header], name: &str) -> Option<&'a str> {
    headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value.as_str())
}

#[derive(Clone)]
pub(crate) struct Response {
    pub(crate) status: u16,
    pub(super) status_text: String,
    pub(super) headers: Vec<Header>,
    pub(super) mime_type: String,
    pub(super) protocol: String,
    pub(super) from_service_worker: bool,
    /// Its headers as they went over the wire are to come, if they have not yet.
    pub(super) has_wire_headers: bool,
    /// In seconds on the browser's clock, as are the other times.
    pub(super) at: f64,
}

pub(super) struct End {
    pub(super) at: f64,
    pub(super) bytes: f64,
    pub(super) failure: Option<String>,
    /// The page gave up on it, as it does when it leaves.
    pub(super) cancelled: bool,
}

/// Headers as they went over the wire, cookies included, for each hop of a redirect. They arrive in their own time.
#[derive(Default)]
pub(super) struct WireHeaders {
    pub(super) sent: Vec<Vec<Header>>,
    pub(super) received: Vec<Vec<Header>>,
}

pub(crate) struct Request {
    pub(crate) id: u32,
    pub(crate) url: String,
    pub(crate) method: String,
    pub(super) protocol_id: String,
    pub(super) session: RefCell<Session>,
    pub(super) frame: String,
    pub(super) loader: String,
    pub(super) resource_type: String,
    pub(super) headers: Vec<Header>,
    pub(super) body: RefCell<Option<Vec<u8>>>,
    pub(super) began: f64,
    /// In seconds since 1970.
    pub(super) wall_time: f64,
    pub(super) since: std::time::Instant,
    pub(crate) redirected_from: Option<Rc<Request>>,
    pub(super) wire: Rc<RefCell<WireHeaders>>,
    pub(super) response: RefCell<Option<Response>>,
    pub(super) end: RefCell<Option<End>>,
    /// It is not a poll's, so it shows that the page is getting on.
    pub(super) is_new: bool,
    /// A script answered or aborted it, so its failure is the script's wish.
    pub(super) scripted: Cell<bool>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Stage {
    Headers,
    Response,
    End,
}

impl Request {
    pub(crate) fn status(&self) -> Option<u16> {
        self.response.borrow().as_ref().map(|response| response.status)
    }

    pub(super) fn is_answered_fetch(&self) -> bool {
        self.resource_type == "fetch" && self.status().is_some()
    }

    pub(crate) fn failure(&self) -> Option<String> {
        self.end.borrow().as_ref()?.failure.clone()
    }

    /// The browser fetches it for its own use, which is why it is not of the type `image`.
    pub(crate) fn is_favicon(&self) -> bool {
        let extension = self.url.split('?').next().and_then(|path| path.rsplit('.').next());
        let wants_picture =
            || header(&self.sent_headers(), "accept").is_some_and(|it| it.starts_with("image/"));
        self.resource_type == "other" && (matches!(extension, Some("ico" | "png" | "svg")) || wants_picture())
    }

    pub(super) fn is_for_data(&self) -> bool {
        matches!(self.resource_type.as_str(), "xhr" | "fetch")
    }

    fn hop(&self) -> usize {
        std::iter::successors(self.redirected_from.as_ref(), |request| request.redirected_from.as_ref())
            .count()
    }

    pub(super) fn sent_headers(&self) -> Vec<Header> {
        self.wire.borrow().sent.get(self.hop()).unwrap_or(&self.headers).clone()
    }

    pub(super) fn received_headers(&self) -> Vec<Header> {
        let provisional = || self.response.borrow().as_ref().map(|response| response.headers.clone());
        self.wire.borrow().received.get(self.hop()).cloned().or_else(provisional).unwrap_or_default()
    }

    /// What a script can read of it without waiting.
    pub(crate) fn state(&self) -> Value {
        let response = self.response.borrow().as_ref().map(|response| {
            json!({
                "status": response.status,
                "statusText": response.status_text,
                "headers": response.headers,
                "allHeaders": self.received_headers(),
                "protocol": response.protocol,
                "fromServiceWorker": response.from_service_worker,
            })
        });
        json!({
            "id": self.id,
            "url": self.url,
            "method": self.method,
            "frame": self.frame,
            "resourceType": self.resource_type,
            "headers": self.headers,
            "allHeaders": self.sent_headers(),
            "body": self.body.borrow().as_ref().map(|body| STANDARD.encode(body)),
            "redirectedFrom": self.redirected_from.as_ref().map(|request| request.state()),
            "response": response,
            "failure": self.failure(),
        })
    }

    pub(crate) async fn reach(&self, stage: Stage) -> Outcome<()> {
        let reached = || match stage {
            _ if self.end.borrow().is_some() => true,
            Stage::End => false,
            Stage::Response => self.response.borrow().is_some(),
            // A request that a route holds has sent nothing yet.
            Stage::Headers => self.response.borrow().is_some() || self.scripted.get(),
        };
        let session = self.session.borrow().clone();
        let outcome =
            || if reached() { Some(Ok(())) } else { (!session.is_open()).then(|| Err(Fault::closed())) };
        session.connection.until(outcome).await?;
        let has_all_headers = || {
            let (wire, hop) = (self.wire.borrow(), self.hop());
            let are_due = self.response.borrow().as_ref().is_some_and(|it| it.has_wire_headers);
            (!are_due || wire.sent.len().min(wire.received.len()) > hop).then_some(())
        };
        if let Stage::Headers = stage {
            let _ = tokio::time::timeout(HEADERS_PATIENCE, session.connection.until(has_all_headers)).await;
        }
        Ok(())
    }

    /// For a body that is not in the request's event.
    pub(crate) fn sent_body(&self) -> impl Future<Output = Outcome<Vec<u8>>> + use<> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Sent {
            post_data: String,
            #[serde(default)]
            base64_encoded: bool,
        }
        let reply =
            self.session.borrow().send(network::GetRequestPostDataParams::new(self.protocol_id.clone()));
        async move {
            let Sent { post_data, base64_encoded } = reply.read().await?;
            if base64_encoded { from_base64(&post_data) } else { Ok(post_data.into_bytes()) }
        }
    }

    /// Asks at once: the browser forgets a body when its page moves on.
    pub(crate) fn response_body(&self) -> impl Future<Output = Outcome<Vec<u8>>> + use<> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Body {
            body: String,
            base64_encoded: bool,
        }
        let is_redirect = self.status().is_some_and(|status| (300..400).contains(&status) && status != 304);
        let reply = self.session.borrow().send(network::GetResponseBodyParams::new(self.protocol_id.clone()));
        async move {
            if is_redirect {
                return Err(Fault::refused("Response body is unavailable for redirect responses"));
            }
            let Body { body, base64_encoded } = reply.read().await?;
            if base64_encoded { from_base64(&body) } else { Ok(body.into_bytes()) }
        }
    }
}

pub(crate) fn from_base64(text: &str) -> Outcome<Vec<u8>> {
    STANDARD.decode(text).map_err(|error| Fault::refused(error.to_string()))
}
