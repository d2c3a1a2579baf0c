//! A recording: any HAR, with the DOM events that `routine record` adds to it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::error::{Error, Result};
use crate::text;

const MAX_MEGABYTES: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Deed {
    Click,
    Type,
    Select,
    Check,
    Enter,
    Upload,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct DomEvent {
    pub(super) kind: Deed,
    /// In milliseconds since 1970.
    pub(super) at: f64,
    pub(super) url: String,
    /// When its document began to load, which tells one page from the next.
    pub(super) document: f64,
    /// As `tab.find` takes it.
    pub(super) target: Value,
    /// The element's `name` attribute.
    pub(super) field: String,
    pub(super) label: String,
    #[serde(default)]
    pub(super) value: Value,
    #[serde(default)]
    pub(super) secret: bool,
    #[serde(default)]
    pub(super) choices: Vec<Value>,
}

pub(super) struct Exchange {
    pub(super) at: f64,
    pub(super) method: String,
    pub(super) url: Url,
    /// With names in lower case.
    pub(super) headers: Vec<(String, String)>,
    pub(super) body: String,
    /// `body` is base64.
    pub(super) is_binary: bool,
    pub(super) has_body: bool,
    pub(super) is_document: bool,
    pub(super) content_type: String,
    pub(super) status: u64,
    pub(super) response_bytes: u64,
    pub(super) response_type: String,
    pub(super) redirect: Option<Url>,
}

pub(crate) struct Recording {
    /// The first page.
    pub(super) site: Url,
    /// Where the tab was at the end.
    pub(super) last_url: Option<Url>,
    pub(super) exchanges: Vec<Exchange>,
    pub(super) events: Vec<DomEvent>,
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn pairs(list: &Value) -> impl Iterator<Item = (String, String)> {
    list.as_array().into_iter().flatten().map(|pair| (string(&pair["name"]), string(&pair["value"])))
}

fn web_url(value: &Value) -> Option<Url> {
    text::web_url(value.as_str()?)
}

impl Exchange {
    /// Each program that writes HAR leaves out something else, so only the URL is required.
    fn read(entry: &Value) -> Option<Self> {
        let (request, response) = (&entry["request"], &entry["response"]);
        let (url, sent) = (web_url(&request["url"])?, &request["postData"]);
        let headers: Vec<_> =
            pairs(&request["headers"]).map(|(name, value)| (name.to_lowercase(), value)).collect();
        let (mut body, mut content_type) = (string(&sent["text"]), string(&sent["mimeType"]));
        if body.is_empty() && pairs(&sent["params"]).next().is_some() {
            body = url::form_urlencoded::Serializer::new(String::new())
                .extend_pairs(pairs(&sent["params"]))
                .finish();
            content_type = "application/x-www-form-urlencoded".to_owned();
        }
        let started = entry["startedDateTime"].as_str().and_then(|time| time.parse::<jiff::Timestamp>().ok());
        let location = pairs(&response["headers"]).find(|(name, _)| name.eq_ignore_ascii_case("location"));
        let (content, status) = (&response["content"], response["status"].as_u64().unwrap_or(0));
        let location = location.map_or_else(|| string(&response["redirectURL"]), |(_, value)| value);
        let sizes = [content["size"].as_u64(), content["text"].as_str().map(|text| text.len() as u64)];
        Some(Self {
            at: started.map_or(0.0, |time| time.as_millisecond() as f64),
            method: request["method"].as_str().unwrap_or("GET").to_uppercase(),
            has_body: !body.is_empty() || request["bodySize"].as_u64().is_some_and(|size| size > 0),
            is_binary: sent["encoding"] == "base64",
            is_document: entry["_resourceType"] == "document",
            response_bytes: sizes.into_iter().flatten().max().unwrap_or(0),
            response_type: string(&content["mimeType"]),
            redirect: url
                .join(&location)
                .ok()
                .filter(|_| (300..400).contains(&status) && !location.is_empty()),
            url,
            headers,
            body,
            content_type,
            status,
        })
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }
}

impl Recording {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let bytes = super::read_up_to(path, MAX_MEGABYTES)?;
        let source = text::decode(&bytes);
        let read = serde_json::from_str::<Value>(&crate::browser::without_lone_surrogates(&source));
        read.map_err(Error::from).and_then(|har| Self::read(&har["log"])).map_err(|error| {
            Error::usage(format!("{} is not a usable HAR file: {error}", path.display())).hint(
                "make one with `diffproof routine record`, or save one from the browser's Network panel",
            )
        })
    }

    pub(super) fn read(log: &Value) -> Result<Self> {
        let exchanges: Vec<_> =
            log["entries"].as_array().into_iter().flatten().filter_map(Exchange::read).collect();
        let own = &log["_diffproof"];
        let events =
            serde_json::from_value::<Option<Vec<DomEvent>>>(own["events"].clone())?.unwrap_or_default();
        let is_page =
            |it: &&Exchange| it.response_type.starts_with("text/html") && it.header("referer").is_none();
        let site = web_url(&own["url"])
            .or_else(|| web_url(&log["pages"][0]["title"]))
            .or_else(|| exchanges.iter().find(is_page).map(|page| page.url.clone()))
            .or_else(|| exchanges.iter().find_map(|it| Url::parse(it.header("referer")?).ok()))
            .or_else(|| {
                exchanges.iter().map(|it| it.url.clone()).find(|url| !super::rank::is_telemetry(url.as_str()))
            })
            .ok_or_else(|| Error::usage("it holds no requests"))?;
        Ok(Self { site, last_url: web_url(&own["lastUrl"]), exchanges, events })
    }

    pub(crate) fn request_count(&self) -> usize {
        self.exchanges.len()
    }
}
