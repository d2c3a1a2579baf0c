//! What people approved, unlocked and waived.

use rusqlite::{OptionalExtension, Row, params};

use super::{Ledger, Place, now, parse};
use crate::error::Result;
use crate::evidence::Signoff;

/// A repository's older decisions still count for their own digests.
const MAX_RECENT: u32 = 100;
const COLUMNS: &str = "digest, repo, branch, person, reason, at, subject";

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
        Ok(Self {
            signoff: Signoff {
                digest: row.get(0)?,
                person: row.get(3)?,
                reason: row.get(4)?,
                at: row.get(5)?,
            },
            place: Place { repo: row.get(1)?, branch: row.get(2)? },
            subject: parse(&row.get::<_, String>(6)?)?,
        })
    }
}

impl Ledger {
    pub(crate) fn decide(&self, kind: DecisionKind, decision: &Decision) -> Result<()> {
        let Decision { signoff: Signoff { digest, person, reason, at }, place, subject } = decision;
        self.with(|connection| {
            connection.execute(
                &format!("INSERT INTO decisions (kind, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"),
                params![
                    kind.verb(),
                    digest,
                    place.repo,
                    place.branch,
                    person,
                    reason,
                    at,
                    subject.to_string()
                ],
            )
        })
        .map(drop)
    }

    /// Revokes the decisions whose digests start with `prefix`, and gives their number.
    pub(crate) fn revoke(&self, kind: DecisionKind, prefix: &str) -> Result<usize> {
        self.with(|connection| {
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
        self.with(|connection| {
            connection.query_row(&query, [kind.verb(), digest], Decision::from_row).optional()
        })
    }

    /// A repository's latest decisions that stand, newest first.
    pub(crate) fn recent_decisions(&self, kind: DecisionKind, repo: &str) -> Result<Vec<Decision>> {
        let query = format!(
            "SELECT {COLUMNS} FROM decisions WHERE kind = ? AND repo = ? AND revoked_at IS NULL ORDER BY id DESC LIMIT ?"
        );
        self.with(|connection| {
            connection
                .prepare(&query)?
                .query_map(params![kind.verb(), repo, MAX_RECENT], Decision::from_row)?
                .collect()
        })
    }
}
