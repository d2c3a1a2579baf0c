//! Runs, and how each of their workflows ended.

use std::path::{Path, PathBuf};

use rusqlite::params;

use super::{Ledger, Place, now, parse};
use crate::error::Result;
use crate::evidence::WorkflowResult;

/// Evidence belongs to one digest and one tree, and a run against a given URL stands in for no other.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct RunKey {
    pub(crate) digest: String,
    pub(crate) tree: String,
    pub(crate) base_url: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) dir: PathBuf,
    /// The digest of its `results.json`. None if it was cut off, or is still going.
    pub(crate) seal: Option<String>,
    /// The tree changed under it.
    pub(crate) void: bool,
    pub(crate) outcomes: Vec<Outcome>,
}

#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub(crate) workflow: String,
    /// False while a retry or a comparison with the base is still to come.
    pub(crate) settled: bool,
    /// None if the first attempt never ended.
    pub(crate) result: Option<WorkflowResult>,
}

impl Ledger {
    /// Gives the run's id.
    pub(crate) fn begin_run(&self, key: &RunKey, place: &Place, dir: &Path) -> Result<i64> {
        let base_url = key.base_url.as_deref().unwrap_or_default();
        self.with(|connection| {
            connection.query_row(
                "INSERT INTO runs (digest, tree, base_url, repo, branch, dir, at) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
                params![key.digest, key.tree, base_url, place.repo, place.branch, dir.to_string_lossy(), now()],
                |row| row.get(0),
            )
        })
    }

    pub(crate) fn note_outcome(&self, run: i64, outcome: &Outcome) -> Result<()> {
        let result = outcome.result.as_ref().map(serde_json::to_string).transpose()?;
        self.with(|connection| {
            connection.execute(
                "INSERT OR REPLACE INTO outcomes (run, workflow, settled, result) VALUES (?, ?, ?, ?)",
                params![run, outcome.workflow, outcome.settled, result],
            )
        })
        .map(drop)
    }

    pub(crate) fn void_run(&self, run: i64) -> Result<()> {
        self.with(|connection| connection.execute("UPDATE runs SET void = 1 WHERE id = ?", [run])).map(drop)
    }

    pub(crate) fn seal_run(&self, run: i64, seal: &str) -> Result<()> {
        self.with(|connection| {
            connection.execute("UPDATE runs SET seal = ? WHERE id = ?", params![seal, run])
        })
        .map(drop)
    }

    /// Oldest first.
    pub(crate) fn runs(&self, key: &RunKey) -> Result<Vec<Run>> {
        self.with(|connection| {
            let transaction = connection.transaction()?;
            let mut outcomes = transaction.prepare("SELECT workflow, settled, result FROM outcomes WHERE run = ?")?;
            let mut runs = transaction.prepare("SELECT id, dir, seal, void FROM runs WHERE digest = ? AND tree = ? AND base_url = ? ORDER BY id")?;
            runs.query_map([&key.digest, &key.tree, key.base_url.as_deref().unwrap_or_default()], |run| {
                let outcomes = outcomes.query_map([run.get::<_, i64>(0)?], |row| {
                    let result = row.get::<_, Option<String>>(2)?.as_deref().map(parse).transpose()?;
                    Ok(Outcome { workflow: row.get(0)?, settled: row.get(1)?, result })
                })?;
                let outcomes = outcomes.collect::<rusqlite::Result<_>>()?;
                Ok(Run { dir: run.get::<_, String>(1)?.into(), seal: run.get(2)?, void: run.get(3)?, outcomes })
            })?
            .collect()
        })
    }
}
