//! What `approve`, `unlock` and `waive` share: name a digest, see what it covers, and say yes.

use serde_json::json;

use super::options::Revisions;
use super::{Exit, Output, sign};
use crate::error::{Error, Result};
use crate::home::Home;
use crate::hooks::signed::{Signer, with_sign};
use crate::ledger::{DecisionKind, Ledger};
use crate::report::style::{COMMAND, GOOD, paint};
use crate::verify::Case;

/// A digest may be shortened to this many digits.
const MIN_PREFIX: usize = 8;

#[derive(clap::Args)]
pub(super) struct Target {
    /// The digest that you reviewed [default: the current one]
    #[arg(value_parser = digest_prefix)]
    digest: Option<String>,
    /// Undo it
    #[arg(long)]
    revoke: bool,
    /// Also sign it with your SSH key, in a git note, for a server's pre-receive hook
    #[arg(long)]
    sign: bool,
    #[command(flatten)]
    revisions: Revisions,
}

fn digest_prefix(typed: &str) -> Result<String> {
    let typed = typed.trim().to_lowercase();
    if typed.len() >= MIN_PREFIX && typed.chars().all(|c| c.is_ascii_hexdigit()) {
        return Ok(typed);
    }
    Err(Error::usage(format!(
        "a digest has at least {MIN_PREFIX} hexadecimal digits; `diffproof status` shows the current one"
    )))
}

pub(super) enum Proposal {
    /// What the decision covers, and the question to answer.
    Ask { covers: String, question: String },
    /// Why there is nothing to decide.
    Nothing(&'static str),
}

pub(super) fn decide(
    kind: DecisionKind,
    target: Target,
    reason: Option<String>,
    propose: impl FnOnce(&Case) -> Result<Proposal>,
    output: Output,
) -> Result<Exit> {
    if target.revoke {
        return revoke(kind, target, output);
    }
    let verb = kind.verb();
    let case = Case::new(target.revisions.compare()?)?;
    let signer = target.sign.then(|| Signer::of(&case.comparison.repo)).transpose()?;
    let to_type = |command: String| if target.sign { with_sign(&command) } else { command };
    let digest = case.digest_for(kind).to_owned();
    if let Some(typed) = target.digest.filter(|typed| !digest.starts_with(typed)) {
        return Err(not_current(&case, kind, &typed));
    }
    let document =
        |recorded: bool| json!({ "version": 1, "decision": verb, "digest": digest, "recorded": recorded });
    match propose(&case)? {
        Proposal::Nothing(why) => {
            output.report(&document(false), || format!("Nothing to {verb}: {why}."))?;
            return Ok(Exit::Passed);
        }
        Proposal::Ask { covers, question } => {
            if output.json {
                output.progress(&covers)
            } else {
                output.line(&covers)
            }
            if !output.confirm(&question)? {
                let command = case.command(&format!(
                    "{verb} {digest}{}",
                    if reason.is_some() { " --reason TEXT" } else { "" }
                ));
                output.report(&document(false), || {
                    format!(
                        "Nothing was recorded.\nnext: {}",
                        paint(COMMAND, to_type(format!("a person runs `{command}` in a terminal")))
                    )
                })?;
                return Ok(Exit::Waiting);
            }
        }
    }
    if let Some(signer) = signer {
        sign::announce(&signer.decision(&case, kind, reason.clone())?, output);
    }
    let ledger = Ledger::open(&case.comparison.home)?;
    ledger.decide(kind, &case.decision(kind, reason)?)?;
    let locks = case.comparison.locks()?;
    let case = Case { locks, ..case };
    let next = to_type(case.status(&ledger, &case.consent(&ledger)?, None)?.next);
    let next = if next.is_empty() { next } else { format!("\nnext: {}", paint(COMMAND, next)) };
    output.report(&document(true), || format!("{} {digest}{next}", paint(GOOD, kind.past_tense())))?;
    Ok(Exit::Passed)
}

fn not_current(case: &Case, kind: DecisionKind, typed: &str) -> Error {
    let error =
        Error::usage(format!("{typed} is not the current digest, which is {}", case.digest_for(kind)));
    match kind {
        DecisionKind::Unlock if case.plan.digest.starts_with(typed) => {
            error.hint("that is the plan's digest, for `diffproof approve`")
        }
        DecisionKind::Approve | DecisionKind::Waive if case.locks.digest.starts_with(typed) => {
            error.hint("that is the digest of the tests, for `diffproof unlock`")
        }
        _ => error
            .note("the change has been edited since, or `--base` or `--head` differ")
            .hint(format!("review it as it is now with `{}`", case.command(kind.verb()))),
    }
}

/// Taking back needs no terminal: it can only shut the gate.
fn revoke(kind: DecisionKind, target: Target, output: Output) -> Result<Exit> {
    let ledger = Ledger::open(&Home::locate()?)?;
    let digest = match target.digest {
        Some(digest) => digest,
        None => {
            let case = Case::new(target.revisions.compare()?)?;
            // Under some policies the approval that holds names an earlier digest.
            let holding = case.consent(&ledger)?.approval.filter(|_| kind == DecisionKind::Approve);
            holding.map_or_else(|| case.digest_for(kind).to_owned(), |approval| approval.digest)
        }
    };
    let revoked = ledger.revoke(kind, &digest)? > 0;
    let revoked = sign::revoke(kind, &digest, target.sign, output)? || revoked;
    output.report(
        &json!({ "version": 1, "decision": kind.verb(), "digest": digest, "revoked": revoked }),
        || format!("{digest} {} {}.", if revoked { "is no longer" } else { "was not" }, kind.past_tense()),
    )?;
    Ok(Exit::Passed)
}
