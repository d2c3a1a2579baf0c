//! Watching a person or an agent work in a tab.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde_json::{Value, json};
use url::Url;

use super::Window;
use super::har::{Deed, DomEvent};
use super::write::form_fields;
use crate::browser::{CallLog, Event, HostRules, Listener, LoadState, Page, Request, run_local};
use crate::error::{Error, Result};
use crate::evidence::capture::Mask;
use crate::process::check_interrupt;
use crate::text;

const MAX_ENTRIES: usize = 20_000;
const POLL: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Recorder {
    requests: RefCell<Vec<(Timestamp, Rc<Request>)>>,
    /// Of the responses, by request. Their bodies are not kept.
    sizes: RefCell<HashMap<u32, usize>>,
    /// The bodies that the browser tells only when asked, as it does for a `Blob`.
    blobs: RefCell<HashMap<u32, Vec<u8>>>,
    events: RefCell<Vec<DomEvent>>,
}

impl Listener for Recorder {
    fn hear(self: Rc<Self>, _page: &Rc<Page>, event: &Event) -> bool {
        match event {
            Event::Request(request) if self.requests.borrow().len() < MAX_ENTRIES => {
                self.requests.borrow_mut().push((Timestamp::now(), Rc::clone(request)));
                if super::is_write(&request.method)
                    && request.state()["body"].as_str().is_none_or(str::is_empty)
                {
                    let (id, body) = (request.id, request.sent_body());
                    tokio::task::spawn_local(async move {
                        let body = body.await;
                        self.blobs.borrow_mut().extend(body.map(|body| (id, body)));
                    });
                }
            }
            Event::RequestEnded(request) => {
                let (id, body) = (request.id, request.response_body());
                tokio::task::spawn_local(async move {
                    let size = body.await.map_or(0, |body| body.len());
                    self.sizes.borrow_mut().insert(id, size);
                });
            }
            Event::Binding { payload, .. } => {
                serde_json::from_str(payload).into_iter().for_each(|it| self.note(it))
            }
            // It is for whoever works in the tab to answer.
            Event::Dialog { .. } => return true,
            _ => {}
        }
        false
    }

    fn intercepts(&self, _page: &Page, event: &str) -> bool {
        event == "serviceworker"
    }
}

impl Recorder {
    /// The keystrokes in one field are one event.
    fn note(&self, event: DomEvent) {
        let mut events = self.events.borrow_mut();
        events.pop_if(|last| {
            matches!(event.kind, Deed::Type | Deed::Select)
                && (last.kind, &last.target, last.document) == (event.kind, &event.target, event.document)
        });
        events.push(event);
    }

    fn har(&self, url: &str, last_url: &str) -> Value {
        let (mut mask, mut events) = (Mask::default(), self.events.take());
        events
            .iter()
            .filter(|it| it.secret)
            .filter_map(|it| it.value.as_str())
            .for_each(|it| mask.learn_password(it));
        let requests = self.requests.take();
        let sizes = self.sizes.borrow();
        let mut entries: Vec<Value> = requests
            .iter()
            .map(|(at, request)| {
                let mut state = request.state();
                if let Some(body) = self.blobs.borrow().get(&request.id) {
                    state["body"] = STANDARD.encode(body).into();
                }
                entry(*at, &state, sizes.get(&request.id).copied(), &mut mask)
            })
            .collect();
        // Only now has the mask seen every secret.
        for entry in &mut entries {
            let sent = &entry["request"]["postData"];
            let bytes = sent["text"]
                .as_str()
                .filter(|_| sent["encoding"] == "base64")
                .and_then(|it| STANDARD.decode(it).ok());
            if bytes.is_some_and(|bytes| mask.mask(&text::decode(&bytes)) != text::decode(&bytes)) {
                entry["request"]["postData"]["text"] = "".into();
            }
        }
        for event in events.iter_mut().filter(|event| event.secret) {
            event.value = mask.mask_typed(event.value.as_str().unwrap_or_default()).into_owned().into();
        }
        let har = json!({ "log": {
            "version": "1.2",
            "creator": { "name": "diffproof", "version": env!("CARGO_PKG_VERSION") },
            "_diffproof": { "url": url, "lastUrl": last_url, "events": events },
            "entries": entries,
        } });
        serde_json::from_str(&mask.mask_json(&har.to_string())).unwrap_or_default()
    }
}

fn masked_headers(headers: &Value, mask: &mut Mask) -> Vec<Value> {
    let masked = |header: &Value| {
        let (name, value) = (header["name"].as_str()?, header["value"].as_str()?);
        let scheme = value.split_once(' ').filter(|_| name.eq_ignore_ascii_case("authorization"));
        let scheme = scheme.map(|(scheme, _)| format!("{scheme} ")).unwrap_or_default();
        Some(json!({ "name": name, "value": scheme + mask.header(name, value).as_str() }))
    };
    headers.as_array().into_iter().flatten().filter_map(masked).collect()
}

fn header<'a>(headers: &'a [Value], wanted: &str) -> &'a str {
    let found =
        headers.iter().find(|it| it["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case(wanted)));
    found.and_then(|header| header["value"].as_str()).unwrap_or_default()
}

fn entry(at: Timestamp, request: &Value, size: Option<usize>, mask: &mut Mask) -> Value {
    let response = &request["response"];
    let (sent, received) =
        (masked_headers(&request["headers"], mask), masked_headers(&response["headers"], mask));
    let body = request["body"].as_str().and_then(|body| STANDARD.decode(body).ok());
    mask.learn_fields(request["url"].as_str().and_then(|url| url.split_once('?')).unwrap_or_default().1);
    let mut entry = json!({
        "startedDateTime": at,
        "time": 0,
        "request": {
            "method": request["method"], "url": request["url"], "httpVersion": "", "cookies": [], "headers": sent,
            "queryString": [], "headersSize": -1, "bodySize": body.as_ref().map_or(0, Vec::len),
        },
        "response": {
            "status": response["status"].as_u64().unwrap_or(0), "statusText": "", "httpVersion": "", "cookies": [],
            "headers": received, "redirectURL": header(&received, "location"), "headersSize": -1, "bodySize": -1,
            "content": { "size": size.unwrap_or(0), "mimeType": header(&received, "content-type") },
        },
        "cache": {},
        "timings": { "send": 0, "wait": 0, "receive": 0 },
        "_resourceType": request["resourceType"],
    });
    let Some(body) = body else { return entry };
    let content_type = header(&sent, "content-type");
    entry["request"]["postData"] = match std::str::from_utf8(&body) {
        Ok(text) => {
            mask.learn_fields(text);
            for (name, value) in form_fields(content_type, text).into_iter().flatten() {
                mask.learn_stored(&name, &value);
            }
            json!({ "mimeType": content_type, "text": text })
        }
        Err(_) => json!({ "mimeType": content_type, "text": request["body"], "encoding": "base64" }),
    };
    entry
}

/// Records until an interrupt, or until the tab is closed. Without a URL it takes the browser's latest tab.
pub(crate) fn record(window: &Window, url: Option<&Url>, on_ready: impl FnOnce(&str)) -> Result<Value> {
    run_local(async {
        let (browser, context) = window.open(HostRules::default()).await?;
        let recorder = Rc::new(Recorder::default());
        let listener: Weak<Recorder> = Rc::downgrade(&recorder);
        context.listen(listener);
        let script = super::page_script(&[include_str!("page/find.js"), include_str!("page/recorder.js")]);
        context.add_script(script, true).await?;
        let page = match url {
            Some(url) => {
                let page = context.new_page().await?;
                page.main_frame().goto(url.as_str(), LoadState::Load, None, &CallLog::default()).await?;
                page
            }
            None => {
                let tab = context.tabs().await?.into_iter().find(|tab| tab.url.starts_with("http"));
                let missing = || Error::usage("no tab shows a web page").hint("name the URL to start at");
                context.page_for(&tab.ok_or_else(missing)?.target_id).await?
            }
        };
        let first_url = url.map_or_else(|| page.url(), Url::to_string);
        on_ready(&first_url);
        while page.is_open() && check_interrupt().is_ok() {
            tokio::time::sleep(POLL).await;
        }
        let _ = tokio::time::timeout(Duration::from_secs(3), page.settle(&CallLog::default())).await;
        let har = recorder.har(&first_url, &page.url());
        browser.close();
        Ok(har)
    })?
}
