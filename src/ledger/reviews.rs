//! The rounds of `locks review`. They are opinions: no verdict or digest reads them.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Ledger, now, parse};
use crate::error::Result;

impl Ledger {
    /// Oldest first.
    pub(crate) fn reviews<T: DeserializeOwned>(&self, repo: &str, branch: &str) -> Result<Vec<T>> {
        self.with(|connection| {
            let mut select = connection
                .prepare("SELECT body FROM reviews WHERE repo = ?1 AND branch = ?2 ORDER BY round")?;
            select.query_map([repo, branch], |row| parse(&row.get::<_, String>(0)?))?.collect()
        })
    }

    /// False if another command recorded this round meanwhile.
    pub(crate) fn add_review(
        &self,
        repo: &str,
        branch: &str,
        round: u32,
        body: &impl Serialize,
    ) -> Result<bool> {
        let body = serde_json::to_string(body)?;
        let insert =
            "INSERT OR IGNORE INTO reviews (repo, branch, round, at, body) VALUES (?1, ?2, ?3, ?4, ?5)";
        self.with(
            |connection| Ok(connection.execute(insert, params![repo, branch, round, now(), body])? == 1),
        )
    }
}
