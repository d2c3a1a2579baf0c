//! At the agent's stop: does the change have passing evidence, and if not, whose turn is it?

use super::Ruling;
use super::payload::Payload;
use crate::agent::root_of;
use crate::digest;
use crate::error::Result;
use crate::evidence::Verdict;
use crate::gate::Need;
use crate::git::Repo;
use crate::home::Home;
use crate::ledger::Ledger;
use crate::text::printable;
use crate::verify::{Case, Comparison};

pub(super) fn rule(payload: &Payload, base: Option<&str>) -> Result<Ruling> {
    let Some(root) = root_of(&payload.cwd) else { return Ok(Ruling::Allow) };
    let repo = Repo::open(root)?;
    if repo.find("HEAD").is_none() {
        return Ok(Ruling::Allow);
    }
    let case = Case::new(Comparison::open_in(root, base, None)?)?;
    let Comparison { home, settings, .. } = &case.comparison;
    let ledger = Ledger::read(home)?;
    let consent = case.consent(&ledger)?;
    let results = case.status(&ledger, &consent, None)?;
    if matches!(results.verdict, Verdict::Pass | Verdict::Waived) {
        return Ok(Ruling::Allow);
    }

    let gate = case.gate(&consent);
    let next = match gate.rule(&results.workflows).needs.as_slice() {
        [Need::Fix | Need::Recording, ..] => Some(results.next.clone()),
        [Need::Approval, Need::Recording] if gate.may_record() => {
            Some(format!("run `{}`, which the policy allows before the approval", case.command("verify")))
        }
        _ => None,
    };
    let say = |next: &str| {
        printable(&format!(
            "diffproof: this change has no passing evidence: {}.\nnext: {next}",
            results.reason
        ))
    };
    Ok(match next {
        Some(next)
            if settings.policy.enforce && is_news(home, payload, &(&results.tree, &results.reason))? =>
        {
            Ruling::Refuse(say(&next) + "\nIf you cannot, tell the person what ran and what did not.")
        }
        _ => Ruling::Tell(say(&results.next)),
    })
}

/// An agent is sent back once for each state of the change, not at the end of every answer about it.
fn is_news(home: &Home, payload: &Payload, state: &impl serde::Serialize) -> Result<bool> {
    let state = digest::of(&(&payload.session, state));
    // The digest's first byte: few enough files that they never need deleting.
    let note = home.cache_dir("stops")?.join(&digest::of(&(&payload.session, &payload.cwd))[..2]);
    let was_told = fs_err::read(&note).is_ok_and(|noted| noted == state.as_bytes());
    fs_err::write(note, state)?;
    Ok(!was_told)
}
