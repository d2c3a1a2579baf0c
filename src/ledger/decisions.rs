//! What people approved, unlocked and waived.

use rusqlite::{OptionalExtension, Row, params};

use super::{Ledger, Place, damage, now, parse};
use crate::error::Result;
use crate::evidence::Signoff;

/// A repository's older decisions still count for their own digests.
const MAX_RECENT: u32 = 100;
const TABLE: &str = "decisions";
const COLUMNS: &str = "digest, repo, branch, person, reason, at, subject, checksum";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecisionKind {
    Approve,
    Unlock,
    Waive,
}

impl DecisionKind {
    /// The command that makes it.
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Unlock => "unlock",
            Self::Waive => "waive",
        }
    }

    pub(crate) fn past_tense(self) -> &'static str {
        match self {
            Self::Approve => "approved",
            Self::Unlock => "unlocked",
            Self::Waive => "waived",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Decision {
    pub(crate) signoff: Signoff,
    pub(crate) place: Place,
    /// The plan's subject, or the checkpoint of the tests.
    pub(crate) subject: serde_json::Value,
}

impl Decision {
    /// One that is being made now.
    pub(crate) fn new(
        digest: &str,
        person: String,
        reason: Option<String>,
        place: Place,
        subject: serde_json::Value,
    ) -> Self {
        Self { signoff: Signoff { digest: digest.to_owned(), person, reason, at: now() }, place, subject }
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let signoff =
            Signoff { digest: row.get(0)?, person: row.get(3)?, reason: row.get(4)?, at: row.get(5)? };
        let (place, subject) = (Place { repo: row.get(1)?, branch: row.get(2)? }, row.get::<_, String>(6)?);
        let Signoff { digest, person, reason, at } = &signoff;
        let values = (digest, &place.repo, &place.branch, person, reason, at, &subject);
        damage::verify(&row.get::<_, String>(7)?, &values)?;
        Ok(Self { signoff, place, subject: parse(&subject)? })
    }
}

impl Ledger {
    pub(crate) fn decide(&self, kind: DecisionKind, decision: &Decision) -> Result<()> {
        let Decision { signoff: Signoff { digest, person, reason, at }, place, subject } = decision;
        let (Place { repo, branch }, subject) = (place, subject.to_string());
        let checksum = crate::digest::of(&(digest, repo, branch, person, reason, at, &subject));
        self.with_sound(TABLE, |connection| {
            connection.execute(
                &format!("INSERT INTO decisions (kind, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"),
                params![kind.verb(), digest, repo, branch, person, reason, at, subject, checksum],
            )
        })
        .map(drop)
    }

    /// Revokes the decisions whose digests start with `prefix`, and gives their number.
    pub(crate) fn revoke(&self, kind: DecisionKind, prefix: &str) -> Result<usize> {
        self.with_sound(TABLE, |connection| {
            connection.execute(
                "UPDATE decisions SET revoked_at = ? WHERE kind = ? AND instr(digest, ?) = 1 AND revoked_at IS NULL",
                params![now(), kind.verb(), prefix],
            )
        })
    }

    /// The decision that stands for a digest, in whichever clone it was made.
    pub(crate) fn decision(&self, kind: DecisionKind, digest: &str) -> Result<Option<Decision>> {
        let query = format!(
            "SELECT {COLUMNS} FROM decisions WHERE kind = ? AND digest = ? AND revoked_at IS NULL ORDER BY id DESC"
        );
        self.with_sound(TABLE, |connection| {
            connection.query_row(&query, [kind.verb(), digest], Decision::from_row).optional()
        })
    }

    /// A repository's latest decisions that stand, newest first.
    pub(crate) fn recent_decisions(&self, kind: DecisionKind, repo: &str) -> Result<Vec<Decision>> {
        let query = format!(
            "SELECT {COLUMNS} FROM decisions WHERE kind = ? AND repo = ? AND revoked_at IS NULL ORDER BY id DESC LIMIT ?"
        );
        self.with_sound(TABLE, |connection| {
            connection
                .prepare(&query)?
                .query_map(params![kind.verb(), repo, MAX_RECENT], Decision::from_row)?
                .collect()
        })
    }
}
