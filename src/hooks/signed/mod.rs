//! Decisions and results signed with SSH keys, and carried to a server in git notes.
//!
//! Each statement has a notes reference of its own, `refs/notes/diffproof/DIGEST/ID`. It is found by its
//! digest whatever becomes of the commit, and two people's notes never need merging.

mod reading;
mod signer;
mod ssh;
mod statement;

pub(super) use reading::Statements;
pub(crate) use signer::{Receipt, Signer, standing_digests};

use crate::error::Result;
use crate::gate::Consent;
use crate::locks::Locks;
use crate::verify::{Case, Comparison};

pub(super) const NOTES: &str = "refs/notes/diffproof/";

/// Adds what people signed elsewhere, as far as this clone has fetched it, to what the ledger knows.
pub(crate) fn add_decisions(mut case: Case, consent: Consent) -> Result<(Case, Consent)> {
    let mut statements = Statements::new(&case.comparison, &[])?;
    case.locks = statements.add_unlock(&case.comparison, case.locks)?;
    let consent = statements.add_consent(&case, consent)?;
    Ok((case, consent))
}

pub(super) fn add_unlock(comparison: &Comparison, locks: Locks) -> Result<Locks> {
    Statements::new(comparison, &[])?.add_unlock(comparison, locks)
}

/// Advice on what to type next, with `--sign` on each command that takes it.
pub(crate) fn with_sign(advice: &str) -> String {
    ["approve", "unlock", "waive", "verify"].iter().fold(advice.to_owned(), |advice, verb| {
        advice.replace(&format!("`diffproof {verb}"), &format!("`diffproof {verb} --sign"))
    })
}
