//! Reading an attempt's `network.har` and `console.jsonl` back. What cannot be read counts as empty.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

const MAX_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Exchange {
    pub(crate) started_date_time: Option<jiff::Timestamp>,
    /// In milliseconds.
    pub(crate) time: f64,
    pub(crate) request: Request,
    pub(crate) response: Response,
    #[serde(rename = "_resourceType")]
    pub(crate) resource_type: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Request {
    pub(crate) method: String,
    pub(crate) url: String,
    pub(crate) post_data: Body,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Response {
    /// Not positive where no answer came.
    pub(crate) status: i32,
    pub(crate) content: Body,
    #[serde(rename = "_failureText")]
    pub(crate) failure: Option<String>,
    /// With its headers. It is known even where the body was not kept.
    #[serde(rename = "_transferSize")]
    pub(crate) transfer_size: i64,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Body {
    pub(crate) size: i64,
    pub(crate) text: Option<String>,
    /// Set where `text` is not the body itself.
    pub(crate) encoding: Option<String>,
}

impl Exchange {
    /// Whether the page's own code asked for data, as opposed to the browser loading a part of the page.
    pub(crate) fn is_call(&self) -> bool {
        ["fetch", "xhr"].iter().any(|kind| self.resource_type.eq_ignore_ascii_case(kind))
    }

    /// Whether it may have changed something on the server.
    pub(crate) fn writes(&self) -> bool {
        !matches!(&*self.request.method, "GET" | "HEAD" | "OPTIONS")
            && !self.resource_type.eq_ignore_ascii_case("ping")
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Message {
    #[serde(rename = "type")]
    pub(crate) level: String,
    pub(crate) text: String,
    pub(crate) at_ms: Option<u64>,
}

pub(crate) fn exchanges(dir: &Path) -> Vec<Exchange> {
    #[derive(Deserialize)]
    struct Har {
        log: Log,
    }
    #[derive(Deserialize)]
    struct Log {
        entries: Vec<Exchange>,
    }
    serde_json::from_slice::<Har>(&read(dir, "network.har")).map(|har| har.log.entries).unwrap_or_default()
}

pub(crate) fn messages(dir: &Path) -> Vec<Message> {
    let lines = read(dir, "console.jsonl");
    lines.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

/// A file of the evidence; empty if it is missing or too large.
pub(crate) fn read(dir: &Path, name: &str) -> Vec<u8> {
    let file = file_within(dir, name).filter(|(_, size)| *size <= MAX_BYTES);
    file.and_then(|(path, _)| std::fs::read(path).ok()).unwrap_or_default()
}

/// A regular file and its size. Evidence may come from another machine, so no `..` or link leads out of `dir`.
pub(crate) fn file_within(dir: &Path, name: &str) -> Option<(PathBuf, u64)> {
    let mut path = dir.to_owned();
    for part in Path::new(name).components().filter(|part| *part != Component::CurDir) {
        path.push(part);
        if !matches!(part, Component::Normal(_)) || path.is_symlink() {
            return None;
        }
    }
    let size = path.metadata().ok().filter(|file| file.is_file())?.len();
    Some((path, size))
}
