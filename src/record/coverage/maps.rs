//! Fetching a script's source map.

use std::time::{Duration, SystemTime};

use base64::Engine;
use oxc_sourcemap::SourceMap;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use url::Url;

use crate::browser::LoadedScript;
use crate::record::app::http_agent;
use crate::text;

const MAX_MAP_BYTES: u64 = 128 << 20;
const TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Fetched {
    pub(super) json: String,
    /// What its sources are relative to.
    pub(super) base: Option<Url>,
    /// Known for a script on disk.
    pub(super) built_at: Option<SystemTime>,
}

/// A page's map comes only from the page's own origin, and a server's only from the disk.
pub(super) fn fetch(script: &LoadedScript, is_on_server: bool) -> Option<Fetched> {
    let own = Url::parse(&script.url).ok().or_else(|| Url::from_file_path(&script.url).ok());
    let on_disk = |url: &Url| url.to_file_path().ok().filter(|_| is_on_server && url.scheme() == "file");
    let built_at = own.as_ref().and_then(on_disk).and_then(|path| path.metadata().ok()?.modified().ok());
    let fetched = |bytes: Vec<u8>, base| Fetched { json: text::decode(&bytes).into_owned(), base, built_at };
    if let Some(data) = script.map_url.strip_prefix("data:") {
        let (kind, body) = data.split_once(',')?;
        let bytes = match kind.ends_with(";base64") {
            true => base64::prelude::BASE64_STANDARD.decode(body).ok()?,
            false => percent_decode_str(body).collect(),
        };
        return Some(fetched(bytes, own));
    }
    let own = own.filter(|_| !script.map_url.is_empty())?;
    let url = own.join(&script.map_url).ok()?;
    let bytes = if let Some(path) = on_disk(&url) {
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_MAP_BYTES)?;
        std::fs::read(path).ok()?
    } else if !is_on_server && url.origin() == own.origin() {
        download(&url)?
    } else {
        return None;
    };
    Some(fetched(bytes, Some(url)))
}

pub(super) fn download(url: &Url) -> Option<Vec<u8>> {
    let mut response = http_agent(url, TIMEOUT).get(url.as_str()).call().ok()?;
    response.status().is_success().then_some(())?;
    response.body_mut().with_config().limit(MAX_MAP_BYTES).read_to_vec().ok()
}

impl Fetched {
    /// The whole name of one of its sources.
    pub(super) fn name_of(&self, map: &SourceMap, source: &str) -> String {
        let root = map.get_source_root().filter(|root| !root.is_empty());
        let source =
            root.map_or(source.to_owned(), |root| format!("{}/{source}", root.trim_end_matches('/')));
        self.base.as_ref().and_then(|base| base.join(&source).ok()).map_or(source, Into::into)
    }
}

/// The names in a map, which are far cheaper to read than its mappings.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Names {
    sources: Vec<Option<String>>,
    sections: Vec<Section>,
}

#[derive(Deserialize)]
struct Section {
    map: Names,
}

impl Names {
    pub(super) fn any(&self, holds: &impl Fn(&str) -> bool) -> bool {
        self.sources.iter().flatten().any(|source| holds(source))
            || self.sections.iter().any(|section| section.map.any(holds))
    }
}
