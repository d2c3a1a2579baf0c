//! Approvals, attempts and actions, keyed by content. Rows are ordered by id, never by the clock.

mod actions;
mod calls;
mod catalogue;
mod decisions;
mod pruning;
mod reviews;
mod runs;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

pub(crate) use actions::{Action, ActionState, Actor};
pub(crate) use calls::{Call, CallEnding, CallOutcome};
pub(crate) use catalogue::{Listed, WorkflowSummary};
pub(crate) use decisions::{Decision, DecisionKind};
pub(crate) use runs::{Outcome, Run, RunKey};

use crate::error::{Error, Kind, Result};
use crate::home::Home;
use crate::text;

const FILE: &str = "ledger.sqlite";
/// Each takes the ledger from one `user_version` to the next.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];

/// The repository and branch that a row came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) repo: String,
    pub(crate) branch: Option<String>,
}

pub(crate) struct Ledger {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Ledger {
    /// Creates the ledger if there is none.
    pub(crate) fn open(home: &Home) -> Result<Self> {
        let path = home.data_dir("")?.join(FILE);
        Self::prepare(Connection::open(&path), path)
    }

    /// For commands that record nothing: a missing ledger reads as an empty one.
    pub(crate) fn read(home: &Home) -> Result<Self> {
        let path = home.data.join(FILE);
        Self::prepare(
            if path.exists() { Connection::open(&path) } else { Connection::open_in_memory() },
            path,
        )
    }

    fn prepare(connection: rusqlite::Result<Connection>, path: PathBuf) -> Result<Self> {
        let connection = Mutex::new(connection.map_err(|error| explain(&path, &error))?);
        let ledger = Self { path, connection };
        let version = ledger.with(migrate)?;
        if version > MIGRATIONS.len() {
            let (path, known) = (ledger.path.display(), MIGRATIONS.len());
            let message = format!(
                "the ledger {path} is in format version {version}, and this diffproof reads version {known}"
            );
            return Err(Error::new(Kind::Ledger, message).hint("install a newer diffproof"));
        }
        Ok(ledger)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|error| explain(&self.path, &error))
    }
}

/// Gives the version that the ledger had.
fn migrate(connection: &mut Connection) -> rusqlite::Result<usize> {
    let version_of = |connection: &Connection| {
        connection
            .pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
            .map(|version| version as usize)
    };
    connection.busy_timeout(Duration::from_secs(30))?;
    let version = version_of(connection)?;
    if version < MIGRATIONS.len() {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another command may have migrated it while this one waited.
        for (done, migration) in MIGRATIONS.iter().enumerate().skip(version_of(&transaction)?) {
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", done as u32 + 1)?;
        }
        transaction.commit()?;
    }
    Ok(version)
}

fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    let explained =
        Error::new(Kind::Ledger, format!("the ledger {} cannot be used: {error}", path.display()));
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            explained.hint("free some disk space, then run the command again")
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            explained.hint("set DIFFPROOF_HOME to a folder that you can write to")
        }
        Some(ErrorCode::DatabaseBusy) => explained.hint("wait for the other diffproof command to end"),
        _ => {
            let path = path.to_string_lossy();
            let word = text::shell_word(&path);
            explained.hint(format!(
                "restore it, or set it aside with `mv {word} {word}.damaged` and approve again"
            ))
        }
    }
}

fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// A column that holds JSON.
fn parse<T: serde::de::DeserializeOwned>(json: &str) -> rusqlite::Result<T> {
    serde_json::from_str(json).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into())
    })
}
