//! Every run and browser session, with what people have noted about them.

use std::path::{Path, PathBuf};

use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use super::{Ledger, Place, now, parse};
use crate::error::Result;
use crate::evidence::{Results, Signoff, Status, Verdict};
use crate::text::shorten;

const SELECT: &str =
    "SELECT id, dir, managed, repo, branch, at, summary, tags, note, deleted_at FROM catalogue";

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Listed {
    pub(crate) id: i64,
    /// None once its evidence is gone.
    pub(crate) dir: Option<PathBuf>,
    /// diffproof chose the folder, and so may delete it.
    pub(crate) is_managed: bool,
    /// None for a browser session.
    pub(crate) repo: Option<String>,
    pub(crate) branch: Option<String>,
    pub(crate) at: String,
    /// None if it was cut off, or is still going.
    pub(crate) summary: Option<Summary>,
    pub(crate) tags: Vec<String>,
    pub(crate) note: String,
    pub(crate) deleted_at: Option<String>,
}

/// What outlives the evidence.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// diffproof could not do its job, so there is only a reason and no verdict.
    #[serde(default)]
    pub(crate) is_error: bool,
    pub(crate) verdict: Verdict,
    pub(crate) reason: String,
    pub(crate) digest: String,
    pub(crate) commit: Option<String>,
    pub(crate) approval: Option<Signoff>,
    pub(crate) duration_ms: u64,
    pub(crate) workflows: Vec<WorkflowSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkflowSummary {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) status: Status,
    pub(crate) duration_ms: u64,
    pub(crate) failure: Option<String>,
}

impl Listed {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            dir: row.get::<_, Option<String>>(1)?.map(Into::into),
            is_managed: row.get(2)?,
            repo: row.get(3)?,
            branch: row.get(4)?,
            at: row.get(5)?,
            summary: row.get::<_, Option<String>>(6)?.as_deref().map(parse).transpose()?,
            tags: parse(&row.get::<_, String>(7)?)?,
            note: row.get(8)?,
            deleted_at: row.get(9)?,
        })
    }

    pub(crate) fn workflows(&self) -> &[WorkflowSummary] {
        self.summary.as_ref().map_or(&[], |summary| &summary.workflows)
    }
}

impl Summary {
    fn of(results: &Results) -> Self {
        let workflows = results.workflows.iter().map(|result| {
            let attempts = std::iter::once(&result.attempt).chain(&result.first_attempt);
            let failure = attempts.flat_map(|attempt| &attempt.failures).next();
            WorkflowSummary {
                id: result.id.clone(),
                title: result.title.clone(),
                status: result.status,
                duration_ms: result.attempt.duration_ms,
                failure: failure.map(|failure| shorten(&failure.message, 300).into_owned()),
            }
        });
        Self {
            is_error: false,
            verdict: results.verdict,
            reason: results.reason.clone(),
            digest: results.digest.clone(),
            commit: results.commit.clone(),
            approval: results.approval.clone(),
            duration_ms: results.duration_ms,
            workflows: workflows.collect(),
        }
    }
}

impl Ledger {
    /// Lists a recording that is being written to `dir`. A browser session has no place.
    pub(crate) fn list(&self, dir: &Path, is_managed: bool, place: Option<&Place>) -> Result<()> {
        let dir = real_path(dir)?;
        let (repo, branch) = (place.map(|place| &place.repo), place.and_then(|place| place.branch.as_ref()));
        self.with(|connection| {
            let transaction = connection.transaction()?;
            // A folder that diffproof chose holds one recording for good, though a session may be ended twice.
            transaction.execute(
                "UPDATE catalogue SET dir = NULL WHERE dir = ? AND NOT ?",
                params![dir, is_managed],
            )?;
            transaction.execute(
                "INSERT OR IGNORE INTO catalogue (dir, managed, repo, branch, at) VALUES (?, ?, ?, ?, ?)",
                params![dir, is_managed, repo, branch, now()],
            )?;
            transaction.commit()
        })
    }

    /// Notes how the recording in `dir` ended.
    pub(crate) fn summarise(&self, dir: &Path, results: &Results) -> Result<()> {
        self.set_summary(dir, &Summary::of(results))
    }

    /// Notes the error that ended the recording in `dir`.
    pub(crate) fn summarise_error(&self, dir: &Path, message: &str, duration_ms: u64) -> Result<()> {
        let reason = shorten(message, 300).into_owned();
        self.set_summary(dir, &Summary { is_error: true, reason, duration_ms, ..Summary::default() })
    }

    fn set_summary(&self, dir: &Path, summary: &Summary) -> Result<()> {
        let summary = serde_json::to_string(summary)?;
        self.change("UPDATE catalogue SET summary = ? WHERE dir = ?", params![summary, real_path(dir)?])
    }

    /// Newest first.
    pub(crate) fn catalogue(&self) -> Result<Vec<Listed>> {
        self.with(|connection| {
            connection
                .prepare(&format!("{SELECT} ORDER BY id DESC"))?
                .query_map([], Listed::from_row)?
                .collect()
        })
    }

    pub(crate) fn listed(&self, id: i64) -> Result<Option<Listed>> {
        let query = format!("{SELECT} WHERE id = ?");
        self.with(|connection| connection.query_row(&query, [id], Listed::from_row).optional())
    }

    pub(crate) fn annotate(&self, id: i64, tags: &[&str], note: &str) -> Result<()> {
        let tags = serde_json::to_string(tags)?;
        self.change("UPDATE catalogue SET tags = ?, note = ? WHERE id = ?", params![tags, note, id])
    }

    /// The files stay until they are pruned, so this can be undone.
    pub(crate) fn set_deleted(&self, id: i64, is_deleted: bool) -> Result<()> {
        self.change("UPDATE catalogue SET deleted_at = ? WHERE id = ?", params![is_deleted.then(now), id])
    }

    pub(super) fn change(&self, statement: &str, values: impl rusqlite::Params) -> Result<()> {
        self.with(|connection| connection.execute(statement, values)).map(drop)
    }
}

/// One folder has one name here, however it was reached.
fn real_path(dir: &Path) -> Result<String> {
    Ok(crate::process::real_path(dir)?.to_string_lossy().into_owned())
}
