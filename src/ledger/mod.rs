//! Approvals, attempts and actions, keyed by content. Rows are ordered by id, never by the clock.

mod actions;
mod calls;
mod catalogue;
mod damage;
mod decisions;
mod pruning;
mod reviews;
mod runs;

use std::io::ErrorKind;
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
    sound_tables: Mutex<Vec<&'static str>>,
}

impl Ledger {
    /// Creates the ledger if there is none.
    pub(crate) fn open(home: &Home) -> Result<Self> {
        let path = home.data.join(FILE);
        if !path.exists() {
            create(home, &path)?;
        }
        Self::at(path)
    }

    /// For commands that record nothing: a missing ledger reads as an empty one.
    pub(crate) fn read(home: &Home) -> Result<Self> {
        let path = home.data.join(FILE);
        match fs_err::metadata(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Self::blank(Connection::open_in_memory(), path)
            }
            _ => Self::at(path),
        }
    }

    fn new(connection: rusqlite::Result<Connection>, path: PathBuf) -> Result<Self> {
        let connection = Mutex::new(connection.map_err(|error| explain(&path, &error))?);
        let ledger = Self { path, connection, sound_tables: Mutex::default() };
        ledger.with(|connection| connection.busy_timeout(Duration::from_secs(30)))?;
        Ok(ledger)
    }

    fn blank(connection: rusqlite::Result<Connection>, path: PathBuf) -> Result<Self> {
        let ledger = Self::new(connection, path)?;
        ledger.with(migrate)?;
        Ok(ledger)
    }

    fn at(path: PathBuf) -> Result<Self> {
        let ledger = Self::new(Connection::open(&path), path)?;
        let known = MIGRATIONS.len();
        match ledger.with(|connection| version_of(connection))? {
            // To SQLite an emptied file is a new database.
            0 => return Err(explain(&ledger.path, &damage::found("it is empty"))),
            version if version > known => {
                let message = format!(
                    "the ledger {} is in format version {version}, and this diffproof reads version {known}",
                    ledger.path.display()
                );
                return Err(Error::new(Kind::Ledger, message).hint("install a newer diffproof"));
            }
            version if version < known => ledger.with(migrate)?,
            _ => {}
        }
        Ok(ledger)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|error| explain(&self.path, &error))
    }
}

/// The ledger gets its name only once it is whole, so one without tables is a damaged one.
fn create(home: &Home, path: &Path) -> Result<()> {
    let turn = home.lock_file("ledger")?;
    turn.lock()?;
    if path.exists() {
        return Ok(());
    }
    let draft = path.with_extension("new");
    // SQLite would play an earlier file's journal back into this one.
    for stale in ["new", "new-journal", "sqlite-journal"].map(|extension| path.with_extension(extension)) {
        if stale.exists() {
            fs_err::remove_file(stale)?;
        }
    }
    drop(Ledger::blank(Connection::open(&draft), path.to_owned())?);
    Ok(fs_err::rename(draft, path)?)
}

fn version_of(connection: &Connection) -> rusqlite::Result<usize> {
    connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).map(|it| it as usize)
}

fn migrate(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another command may have migrated it while this one waited.
    for (done, migration) in MIGRATIONS.iter().enumerate().skip(version_of(&transaction)?) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", done as u32 + 1)?;
    }
    transaction.commit()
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
            explained.note("a new ledger knows of no decision, run or row of a batch").hint(format!(
                "restore it, or set it aside with `mv {word} {word}.damaged` and approve again"
            ))
        }
    }
}

/// A time as the ledger and the results hold it: in UTC, to the second.
pub(crate) fn timestamp(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub(crate) fn now() -> String {
    timestamp(jiff::Timestamp::now())
}

/// A column that holds JSON.
fn parse<T: serde::de::DeserializeOwned>(json: &str) -> rusqlite::Result<T> {
    serde_json::from_str(json).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into())
    })
}
