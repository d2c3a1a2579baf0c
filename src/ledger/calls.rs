//! The log of what agents asked of the MCP server.

use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Ledger, Place, now, parse};
use crate::error::Result;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Call {
    pub(crate) id: i64,
    pub(crate) at: String,
    pub(crate) repo: String,
    pub(crate) branch: Option<String>,
    pub(crate) client: String,
    pub(crate) tool: String,
    pub(crate) arguments: Value,
    /// None if the call was cut off, or is still going.
    #[serde(flatten)]
    pub(crate) ending: Option<CallEnding>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CallEnding {
    pub(crate) outcome: CallOutcome,
    pub(crate) summary: String,
    pub(crate) duration_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CallOutcome {
    Ok,
    Waiting,
    Failed,
    /// The tool could not do its job, or was never started.
    Error,
}

impl Ledger {
    /// Gives the call's id. The caller has masked the secrets.
    pub(crate) fn begin_call(
        &self,
        place: &Place,
        client: &str,
        tool: &str,
        arguments: &Value,
    ) -> Result<i64> {
        self.with(|connection| {
            connection.execute(
                "INSERT INTO calls (at, repo, branch, client, tool, arguments) VALUES (?, ?, ?, ?, ?, ?)",
                params![now(), place.repo, place.branch, client, tool, arguments.to_string()],
            )?;
            Ok(connection.last_insert_rowid())
        })
    }

    pub(crate) fn end_call(&self, id: i64, ending: &CallEnding) -> Result<()> {
        let ending = serde_json::to_string(ending)?;
        self.with(|connection| {
            connection.execute("UPDATE calls SET ending = ? WHERE id = ?", params![ending, id])
        })
        .map(drop)
    }

    /// The latest calls, oldest first. None stands for every repository, or every tool.
    pub(crate) fn calls(&self, repo: Option<&str>, tool: Option<&str>, limit: u32) -> Result<Vec<Call>> {
        self.with(|connection| {
            let mut latest = connection.prepare(
                "SELECT * FROM (
                    SELECT id, at, repo, branch, client, tool, arguments, ending FROM calls
                    WHERE repo = coalesce(?, repo) AND tool = coalesce(?, tool) ORDER BY id DESC LIMIT ?
                ) ORDER BY id",
            )?;
            let calls = latest.query_map(params![repo, tool, limit], |row| {
                Ok(Call {
                    id: row.get(0)?,
                    at: row.get(1)?,
                    repo: row.get(2)?,
                    branch: row.get(3)?,
                    client: row.get(4)?,
                    tool: row.get(5)?,
                    arguments: parse(&row.get::<_, String>(6)?)?,
                    ending: row.get::<_, Option<String>>(7)?.as_deref().map(parse).transpose()?,
                })
            });
            calls?.collect()
        })
    }
}
