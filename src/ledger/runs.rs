//! Runs, and how each of their workflows ended.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};

use super::{Ledger, Place, damage, now, parse};
use crate::digest;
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
            connection.execute(
                "INSERT INTO runs (digest, tree, base_url, repo, branch, dir, at, void, outcomes)
                 VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0)",
                params![
                    key.digest,
                    key.tree,
                    base_url,
                    place.repo,
                    place.branch,
                    dir.to_string_lossy(),
                    now()
                ],
            )?;
            Ok(connection.last_insert_rowid())
        })
    }

    pub(crate) fn note_outcome(&self, run: i64, outcome: &Outcome) -> Result<()> {
        let result = outcome.result.as_ref().map(serde_json::to_string).transpose()?;
        let checksum = digest::of(&(run, &outcome.workflow, outcome.settled, &result));
        self.with(|connection| {
            let transaction = connection.transaction()?;
            transaction.execute(
                "INSERT OR REPLACE INTO outcomes (run, workflow, settled, result, checksum) VALUES (?, ?, ?, ?, ?)",
                params![run, outcome.workflow, outcome.settled, result, checksum],
            )?;
            let count = "UPDATE runs SET outcomes = (SELECT count(*) FROM outcomes WHERE run = ?1) WHERE id = ?1";
            transaction.execute(count, [run])?;
            transaction.commit()
        })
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
        let query = "SELECT id, dir, seal, void, outcomes FROM runs
                     WHERE digest = ? AND tree = ? AND base_url = ? ORDER BY id";
        let key = [&key.digest, &key.tree, key.base_url.as_deref().unwrap_or_default()];
        self.with_sound("runs", |connection| {
            let transaction = connection.transaction()?;
            let mut runs = transaction.prepare(query)?;
            runs.query_map(key, |run| {
                let outcomes = outcomes_of(&transaction, run.get(0)?)?;
                if outcomes.len() as i64 != run.get::<_, i64>(4)? {
                    return Err(damage::found("a run has lost an outcome"));
                }
                let dir = run.get::<_, String>(1)?.into();
                Ok(Run { dir, seal: run.get(2)?, void: run.get(3)?, outcomes })
            })?
            .collect()
        })
    }
}

fn outcomes_of(connection: &Connection, run: i64) -> rusqlite::Result<Vec<Outcome>> {
    let mut query =
        connection.prepare("SELECT workflow, settled, result, checksum FROM outcomes WHERE run = ?")?;
    query
        .query_map([run], |row| {
            let (workflow, settled, result, checksum): (String, bool, Option<String>, String) =
                row.try_into()?;
            damage::verify(&checksum, &(run, &workflow, settled, &result))?;
            Ok(Outcome { workflow, settled, result: result.as_deref().map(parse).transpose()? })
        })?
        .collect()
}
