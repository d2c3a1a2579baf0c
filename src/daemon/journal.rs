//! What a session has done so far, on disk. The verdict comes from here, never from the evidence.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::BrowserChoice;
use crate::browser::recording::slug;
use crate::config::{Allow, Hosts};
use crate::error::{Error, Result};
use crate::evidence::{Attempt, Failure, FailureKind, Step};
use crate::home::Home;
use crate::process;
use crate::sandbox::{AppAccess, Line, Verbatim};

const FILE: &str = "journal.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    /// It has no browser yet.
    New,
    Open,
    Closed,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ScriptedStep {
    pub(super) name: String,
    pub(super) lines: Vec<Line>,
    /// Takes the place of lines that have gaps.
    #[serde(default)]
    pub(super) verbatim: Option<Verbatim>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Journal {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) started_at: jiff::Timestamp,
    pub(crate) state: State,
    pub(crate) attempt: Attempt,
    pub(super) browser: BrowserChoice,
    pub(super) video: bool,
    pub(super) base_url: Option<Url>,
    pub(super) hosts: Hosts,
    pub(super) allow: Vec<Allow>,
    /// The name of the step that is under way.
    pub(super) running: Option<String>,
    pub(super) script: Vec<ScriptedStep>,
    /// Its first address led elsewhere, which a workflow's entry may not.
    #[serde(default)]
    pub(super) entry_moves: bool,
    #[serde(skip)]
    dir: PathBuf,
}

impl Journal {
    pub(crate) fn create(
        home: &Home,
        name: &str,
        browser: BrowserChoice,
        video: bool,
        app: &AppAccess,
        allow: Vec<Allow>,
    ) -> Result<Self> {
        let sessions = home.data_dir("sessions")?;
        process::private_dir(&sessions)?;
        let id = format!(
            "{}-{:08x}",
            slug(name),
            getrandom::u32().map_err(|error| std::io::Error::other(error.to_string()))?
        );
        let journal = Self {
            dir: sessions.join(&id),
            id,
            name: name.to_owned(),
            started_at: jiff::Timestamp::now(),
            state: State::New,
            attempt: Attempt::default(),
            browser,
            video,
            base_url: app.base_url.clone(),
            hosts: app.hosts.clone(),
            allow,
            running: None,
            script: Vec::new(),
            entry_moves: false,
        };
        fs_err::create_dir_all(journal.evidence_dir())?;
        journal.save()?;
        Ok(journal)
    }

    pub(crate) fn load(home: &Home, id: &str) -> Result<Self> {
        let dir = home.data.join("sessions").join(id);
        let is_id = id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let bytes = fs_err::read(dir.join(FILE)).ok().filter(|_| is_id);
        let missing = || {
            Error::usage(format!("there is no session `{id}`")).hint("see them with `diffproof session list`")
        };
        Ok(Self { dir, ..serde_json::from_slice(&bytes.ok_or_else(missing)?)? })
    }

    /// Newest first.
    pub(crate) fn all(home: &Home) -> Vec<Self> {
        let entries = fs_err::read_dir(home.data.join("sessions")).into_iter().flatten().flatten();
        let mut all: Vec<Self> =
            entries.filter_map(|entry| Self::load(home, entry.file_name().to_str()?).ok()).collect();
        all.sort_by_key(|journal| std::cmp::Reverse(journal.started_at));
        all
    }

    pub(super) fn save(&self) -> Result<()> {
        let unfinished = self.dir.join("journal.part");
        fs_err::write(&unfinished, serde_json::to_vec(self)?)?;
        Ok(fs_err::rename(unfinished, self.dir.join(FILE))?)
    }

    pub(crate) fn discard(self) -> Result<()> {
        Ok(fs_err::remove_dir_all(self.dir)?)
    }

    pub(crate) fn evidence_dir(&self) -> PathBuf {
        self.dir.join("evidence")
    }

    pub(super) fn spool_dir(&self) -> PathBuf {
        self.dir.join("spool")
    }

    /// Puts on record that its browser or its daemon died, with the step that was under way.
    pub(super) fn note_break(&mut self) {
        let started_ms = self.attempt.duration_ms;
        let step = self.running.take().map(|name| {
            self.attempt.steps.push(Step { name, started_ms, ..Step::default() });
            self.attempt.steps.len() - 1
        });
        let message = "the session's browser went away, and its pages, cookies and video with it";
        self.attempt.failures.push(Failure { step, ..Failure::new(FailureKind::BrokeOff, message) });
        self.attempt.broke_off = true;
    }
}
