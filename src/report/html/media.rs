//! Pictures and videos inside the report. Each is embedded once, the most useful first, up to a limit.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use minijinja::{Environment, Value, context};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::recordings::FILES;
use crate::digest;
use crate::evidence::traffic::file_within;

const MAX_FILE_BYTES: u64 = 4_000_000;
const MAX_TOTAL_BYTES: u64 = 16_000_000;
const ESCAPED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Which media get the room first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Failure,
    FailedRun,
    Difference,
    Step,
    Video,
    OtherRun,
}

/// What the templates pass to `media()`.
pub(super) type MediaId = usize;

pub(super) struct Media<'a> {
    pub(super) dir: &'a Path,
    wanted: Vec<(String, Need)>,
}

struct Embedded {
    url: String,
    is_written: AtomicBool,
}

/// A link from the report to a file of the evidence.
pub(super) fn link(name: &str) -> String {
    format!("./{}", utf8_percent_encode(name.trim_start_matches("./"), ESCAPED_IN_LINKS))
}

impl<'a> Media<'a> {
    pub(super) fn new(dir: &'a Path) -> Self {
        Self { dir, wanted: Vec::new() }
    }

    /// None unless there is such a picture or video.
    pub(super) fn want(&mut self, folder: &str, name: &str, need: Need) -> Option<MediaId> {
        let name = format!("{folder}/{name}");
        file_within(self.dir, &name).filter(|(_, size)| *size > 0).zip(media_type(&name))?;
        self.wanted.push((name, need));
        Some(self.wanted.len() - 1)
    }

    /// Gives the templates `media(id)`. Only the first use of some content gets its `url`: the page's script
    /// copies that to the other uses of the same `content`.
    pub(super) fn embed_in(self, environment: &mut Environment) {
        let (contents, embedded) = self.choose();
        environment.add_global("media_left_out", contents.iter().any(Option::is_none));
        environment.add_global("media_limits", context! { file => MAX_FILE_BYTES, total => MAX_TOTAL_BYTES });
        let links: Vec<String> = self.wanted.iter().map(|(name, _)| link(name)).collect();
        environment.add_function("media", move |id: MediaId| {
            let first = contents[id].as_ref().map(|content| &embedded[content]);
            let first = first.filter(|first| !first.is_written.swap(true, Ordering::Relaxed));
            let url = first.map(|first| Value::from_safe_string(first.url.clone()));
            context! { link => links[id].clone(), content => contents[id].clone(), url => url }
        });
    }

    /// The digest of each wanted file that fits, and the content for each digest.
    fn choose(&self) -> (Vec<Option<String>>, HashMap<String, Embedded>) {
        let mut order: Vec<MediaId> = (0..self.wanted.len()).collect();
        order.sort_by_key(|id| self.wanted[*id].1);
        let (mut contents, mut embedded) = (vec![None; order.len()], HashMap::new());
        let mut room = MAX_TOTAL_BYTES;
        for id in order {
            let name = &self.wanted[id].0;
            let file = file_within(self.dir, name).filter(|(_, size)| *size <= MAX_FILE_BYTES);
            let Some(bytes) = file.and_then(|(path, _)| std::fs::read(path).ok()) else { continue };
            let content = digest::of_bytes(&bytes);
            if !embedded.contains_key(&content) {
                let Some(left) = room.checked_sub(bytes.len() as u64) else { continue };
                room = left;
                let encoded = base64::engine::general_purpose::STANDARD.encode(bytes);
                let url = format!("data:{};base64,{encoded}", media_type(name).unwrap_or_default());
                embedded.insert(content.clone(), Embedded { url, is_written: AtomicBool::new(false) });
            }
            contents[id] = Some(content);
        }
        (contents, embedded)
    }
}

/// Whether a report may link to a file of this name.
pub(in crate::report) fn is_evidence_file(name: &str) -> bool {
    media_type(name).is_some() || FILES.contains(&name.rsplit('/').next().unwrap_or(name))
}

fn media_type(name: &str) -> Option<&'static str> {
    let guess = mime_guess::from_path(name).first_raw();
    guess.filter(|kind| kind.starts_with("image/") || kind.starts_with("video/"))
}
