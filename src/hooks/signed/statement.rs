//! What is signed, and how a note holds it.

use serde::{Deserialize, Serialize};

use crate::evidence::{Proof, Status};
use crate::ledger::DecisionKind;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Statement {
    version: u32,
    pub(super) act: Act,
    /// The plan's, or for an unlock that of the tests.
    pub(super) digest: String,
    /// By the signer's clock. Of two statements on one matter, the later stands.
    pub(super) at: jiff::Timestamp,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) revokes: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    /// The digest of the files that were recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) tree: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) workflows: Vec<Recorded>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Act {
    Approve,
    Unlock,
    Waive,
    Verify,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recorded {
    pub(super) id: String,
    pub(super) status: Status,
    pub(super) assertions: usize,
    pub(super) proof: Proof,
    pub(super) duration_ms: u64,
}

/// A statement on one line, then its signature.
pub(super) struct Note {
    pub(super) statement: Statement,
    /// Exactly the bytes that were signed.
    pub(super) line: String,
    pub(super) signature: String,
}

impl Statement {
    pub(super) fn now(act: Act, digest: &str) -> Self {
        Self {
            version: VERSION,
            act,
            digest: digest.to_owned(),
            at: jiff::Timestamp::now(),
            revokes: false,
            reason: None,
            tree: None,
            workflows: Vec::new(),
        }
    }

    pub(super) fn noun(&self) -> &'static str {
        if self.revokes { "revocation" } else { self.act.noun() }
    }
}

impl Act {
    /// Each act has an SSH namespace of its own, so that `allowed_signers` can let a key record and not approve.
    pub(super) fn namespace(self) -> &'static str {
        match self {
            Self::Approve => "diffproof-approve",
            Self::Unlock => "diffproof-unlock",
            Self::Waive => "diffproof-waive",
            Self::Verify => "diffproof-verify",
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Approve => "approval",
            Self::Unlock => "unlock",
            Self::Waive => "waiver",
            Self::Verify => "result",
        }
    }
}

impl From<DecisionKind> for Act {
    fn from(kind: DecisionKind) -> Self {
        match kind {
            DecisionKind::Approve => Self::Approve,
            DecisionKind::Unlock => Self::Unlock,
            DecisionKind::Waive => Self::Waive,
        }
    }
}

impl Note {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (line, signature) = text.split_once('\n')?;
        let statement =
            serde_json::from_str::<Statement>(line).ok().filter(|said| said.version == VERSION)?;
        Some(Self { statement, line: line.to_owned(), signature: signature.to_owned() })
    }

    pub(super) fn text(&self) -> String {
        format!("{}\n{}", self.line, self.signature)
    }
}
