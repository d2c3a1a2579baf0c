//! Noticing a damaged ledger. SQLite keeps no checksums, and a row that silently went missing would be a lost
//! approval, a forgotten failure or a repeated action.

use std::sync::PoisonError;

use rusqlite::{Connection, ffi};

use super::Ledger;
use crate::digest;
use crate::error::Result;

impl Ledger {
    /// As `with`, once the table has been found to agree with its index.
    pub(super) fn with_sound<T>(
        &self,
        table: &'static str,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.with(|connection| {
            let mut sound = self.sound_tables.lock().unwrap_or_else(PoisonError::into_inner);
            if !sound.contains(&table) {
                let check = format!("PRAGMA integrity_check({table})");
                if connection.query_row(&check, [], |row| row.get::<_, String>(0))? != "ok" {
                    return Err(found(&format!("its {table} are damaged")));
                }
                sound.push(table);
            }
            work(connection)
        })
    }
}

pub(super) fn verify(checksum: &str, values: &impl serde::Serialize) -> rusqlite::Result<()> {
    if checksum == digest::of(values) { Ok(()) } else { Err(found("a row does not match its checksum")) }
}

pub(super) fn found(what: &str) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(what.to_owned()))
}
