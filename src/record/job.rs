//! Everything that the browser needs to run one workflow once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::workflow::Handover;
use crate::config::{Allow, Check, Hosts};
use crate::plan::Script;

#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) title: String,
    /// What relative URLs resolve against, as Playwright's `baseURL`.
    pub(crate) base_url: Url,
    /// Loaded first: a path with all its parameters filled in, or a whole URL for a mount on another host.
    /// Without one, the script opens its own first page.
    pub(crate) entry: Option<String>,
    /// The pattern that the path must still match once the entry has settled, unless a `url` check says otherwise.
    pub(crate) route: Option<String>,
    /// The status that the entry must answer with, where it is not simply below 400.
    pub(crate) status: Option<u16>,
    pub(crate) script: Option<Script>,
    pub(crate) checks: Vec<Check>,
    /// Texts to report as seen or not.
    pub(crate) look_for: Vec<String>,
    /// Values by name. Scripts may read them, and no evidence may show them.
    pub(crate) secrets: BTreeMap<String, String>,
    /// The hosts of the app's mounts are already among the first-party ones.
    pub(crate) hosts: Hosts,
    pub(crate) allow: Vec<Allow>,
    /// The cookies, storage and provided values to start from.
    pub(crate) handover: Handover,
    /// The workflow that `handover` came from, which `replay.spec.ts` runs first.
    pub(crate) needs: Option<Box<Job>>,
    /// The entry's pattern, if some of its parameters came from `provide`: a replay must fill them in afresh.
    pub(crate) entry_template: Option<String>,
    /// The masks to take views with, where the run will be compared with another.
    pub(crate) views: Option<Vec<String>>,
    pub(crate) video: bool,
    pub(crate) timeout: Duration,
    /// Where to send what the pages ran, if that is wanted.
    pub(crate) counts: Option<std::sync::mpsc::Sender<crate::browser::PageCounts>>,
    /// An empty folder for the evidence.
    pub(crate) dir: PathBuf,
}
