//! Requests as the entries of HAR 1.2.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::Recording;
use crate::browser::Request;
use crate::browser::request::{Header, header};
use crate::error::Result;
use crate::evidence::capture::Mask;

const MAX_BODY_BYTES: usize = 2 << 20;
/// Of all the bodies of one recording.
const BODY_BUDGET: usize = 24 << 20;
const MAX_ENTRIES: usize = 20_000;

#[derive(Default)]
pub(super) struct Exchanges {
    unwritten: Vec<Rc<Request>>,
    bodies: HashMap<u32, Vec<u8>>,
    spent: usize,
    /// The bodies that are on their way from the browser.
    pub(super) fetching: Vec<JoinHandle<()>>,
    /// The requests that the mask has nothing more to learn from.
    taught: HashSet<u32>,
}

impl Exchanges {
    pub(super) fn teach(&mut self, mask: &mut Mask) {
        for request in &self.unwritten {
            let is_telling = request.is_for_data() || request.resource_type == "document";
            let answer = self.bodies.get(&request.id).filter(|_| is_telling);
            let is_complete = request.end.borrow().is_some() && (answer.is_some() || !is_telling);
            if is_complete && !self.taught.insert(request.id) {
                continue;
            }
            masked_headers(&[request.sent_headers(), request.received_headers()].concat(), mask);
            answer.iter().for_each(|body| mask.learn_markup(&String::from_utf8_lossy(body)));
            let (sent, data) = (request.body.borrow(), answer.filter(|_| request.is_for_data()));
            let bodies = sent.iter().chain(data).filter_map(|body| std::str::from_utf8(body).ok());
            bodies
                .chain(request.url.split_once('?').map(|(_, query)| query))
                .for_each(|text| mask.learn_fields(text));
        }
    }

    pub(super) fn began(&mut self, request: &Rc<Request>) {
        if self.unwritten.len() < MAX_ENTRIES {
            self.unwritten.push(request.clone());
        }
    }
}

impl Recording {
    /// Scripts and media are left out: they are large, and the trace's viewer needs neither.
    pub(super) fn keep_body(self: &Rc<Self>, request: &Rc<Request>) {
        let is_small = request
            .end
            .borrow()
            .as_ref()
            .is_some_and(|end| end.failure.is_none() && end.bytes < MAX_BODY_BYTES as f64);
        let is_wanted =
            matches!(&*request.resource_type, "document" | "xhr" | "fetch" | "stylesheet" | "image" | "font");
        if !is_small || !is_wanted || self.exchanges.borrow().spent >= BODY_BUDGET {
            return;
        }
        let (recording, id, body) = (self.clone(), request.id, request.response_body());
        let fetch = tokio::task::spawn_local(async move {
            if let Some(body) =
                body.await.ok().filter(|body| !body.is_empty() && body.len() <= MAX_BODY_BYTES)
            {
                let mut exchanges = recording.exchanges.borrow_mut();
                exchanges.spent += body.len();
                exchanges.bodies.insert(id, body);
            }
        });
        self.exchanges.borrow_mut().fetching.push(fetch);
    }

    /// Those that have ended since the last call.
    pub(super) fn har_entries(&self) -> Result<Vec<String>> {
        let (mut exchanges, mut mask) = (self.exchanges.borrow_mut(), self.mask.borrow_mut());
        let closed = self.finished.get();
        let ended: Vec<_> =
            exchanges.unwritten.extract_if(.., |it| closed || it.end.borrow().is_some()).collect();
        let mut entries = Vec::new();
        for request in &ended {
            let body = exchanges.bodies.remove(&request.id);
            let since_start = self.now() - request.since.elapsed().as_secs_f64() * 1000.0;
            entries.push((entry(request, since_start, &mut mask), body));
        }
        let line = |(mut entry, body): (Value, Option<Vec<u8>>)| {
            if let Some(body) = body {
                entry["response"]["content"]["size"] = body.len().into();
                entry["response"]["content"]["_sha1"] = self.setup.spool.keep(&body, "dat", &mask)?.into();
            }
            Ok(entry.to_string())
        };
        entries.into_iter().map(line).collect()
    }
}

fn masked_headers(headers: &[Header], mask: &mut Mask) -> Vec<Header> {
    headers
        .iter()
        .map(|it| Header { name: it.name.clone(), value: mask.header(&it.name, &it.value) })
        .collect()
}

fn entry(request: &Request, since_start: f64, mask: &mut Mask) -> Value {
    let (response, end) = (request.response.borrow(), request.end.borrow());
    let (sent, received) =
        (masked_headers(&request.sent_headers(), mask), masked_headers(&request.received_headers(), mask));
    let milliseconds =
        |from: f64, to: Option<f64>| (to.map_or(0.0, |to| (to - from).max(0.0)) * 1e6).round() / 1e3;
    let answered = response.as_ref().map(|it| it.at).or(end.as_ref().map(|it| it.at));
    let wait = milliseconds(request.began, answered);
    let receive = milliseconds(answered.unwrap_or_default(), end.as_ref().map(|it| it.at));
    let version = response.as_ref().map_or("HTTP/1.1".to_owned(), |it| it.protocol.to_uppercase());
    let query = url::Url::parse(&request.url)
        .map(|url| url.query_pairs().into_owned().collect::<Vec<_>>())
        .unwrap_or_default();
    let body = request.body.borrow();
    let mut entry = json!({
        "startedDateTime": jiff::Timestamp::from_millisecond((request.wall_time * 1000.0) as i64).unwrap_or_default(),
        "time": wait + receive,
        "request": {
            "method": request.method,
            "url": request.url,
            "httpVersion": version,
            "cookies": [],
            "headers": sent,
            "queryString": query.into_iter().map(|(name, value)| Header { name, value }).collect::<Vec<_>>(),
            "headersSize": -1,
            "bodySize": body.as_ref().map_or(0, Vec::len),
        },
        "response": {
            "status": response.as_ref().map_or(0, |it| it.status),
            "statusText": response.as_ref().map_or("", |it| &it.status_text),
            "httpVersion": version,
            "cookies": [],
            "headers": received,
            "content": { "size": 0, "mimeType": response.as_ref().map_or("x-unknown", |it| &it.mime_type) },
            "redirectURL": header(&received, "location").unwrap_or_default(),
            "headersSize": -1,
            "bodySize": -1,
            "_transferSize": end.as_ref().map_or(0.0, |it| it.bytes) as u64,
        },
        "cache": {},
        "timings": { "send": 0, "wait": wait, "receive": receive },
        "_resourceType": request.resource_type,
        "_frameref": request.frame,
        "_monotonicTime": since_start,
    });
    if let Some(failure) = request.failure() {
        entry["response"]["_failureText"] = failure.into();
    }
    if let Some(body) = body.as_ref().filter(|body| body.len() <= MAX_BODY_BYTES) {
        let mime_type = header(&sent, "content-type").unwrap_or("application/octet-stream");
        entry["request"]["postData"] = json!({ "mimeType": mime_type, "text": crate::text::decode(body) });
    }
    entry
}
