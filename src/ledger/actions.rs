//! What routines have done, so that nothing is done twice.

use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::{Ledger, now, parse};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ActionState {
    Done,
    /// It changed nothing, so it may be tried again.
    Failed,
    /// It began, and may or may not have had its effect.
    Unknown,
}

/// A routine on a site. It is the same one if it has kept either its name or its code.
pub(crate) struct Actor {
    pub(crate) routine: String,
    pub(crate) code: String,
    pub(crate) site: String,
}

pub(crate) struct Action {
    /// The digest of the values.
    pub(crate) arguments: String,
    pub(crate) state: ActionState,
}

impl Ledger {
    /// For each digest of values: done if it ever was, and otherwise its latest state; and when.
    pub(crate) fn actions(
        &self,
        actor: &Actor,
        digests: &[String],
    ) -> Result<Vec<Option<(ActionState, String)>>> {
        self.with_sound("actions", |connection| {
            let transaction = connection.transaction()?;
            let mut query = transaction.prepare(
                "SELECT json_quote(state), at FROM actions
                 WHERE site = ?1 AND arguments = ?2 AND (routine = ?3 OR code = ?4)
                 ORDER BY state = 'done' DESC, id DESC LIMIT 1",
            )?;
            let latest = |digest: &String| {
                let key = params![actor.site, digest, actor.routine, actor.code];
                query.query_row(key, |row| Ok((parse(&row.get::<_, String>(0)?)?, row.get(1)?))).optional()
            };
            digests.iter().map(latest).collect()
        })
    }

    /// All of them are on the disk when this returns.
    pub(crate) fn note_actions(&self, actor: &Actor, actions: &[Action]) -> Result<()> {
        self.with(|connection| {
            let transaction = connection.transaction()?;
            for Action { arguments, state } in actions {
                transaction.execute(
                    "INSERT INTO actions (site, arguments, routine, code, state, at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                    params![actor.site, arguments, actor.routine, actor.code, serde_json::json!(state).as_str(), now()],
                )?;
            }
            transaction.commit()
        })
    }
}
