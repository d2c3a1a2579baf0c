//! What a hook makes of one reference, and how a clone's hooks come to it.

use super::signed;
use crate::config::Settings;
use crate::error::{Error, Kind, Result};
use crate::evidence::{Results, Verdict};
use crate::gate::Consent;
use crate::git::{Repo, Revision};
use crate::ledger::Ledger;
use crate::locks::Locks;
use crate::record::Progress;
use crate::text::shell_word;
use crate::verify::{Case, Comparison, Options};

pub(super) const CREATES_BASE: &str = "this push creates the base, so there is nothing to compare it with";

pub(crate) struct Judgement {
    /// What is judged, such as a branch's name.
    pub(crate) subject: String,
    /// What the user may not expect about how it was judged.
    pub(crate) notices: Vec<String>,
    pub(crate) outcome: Outcome,
    /// False under an advisory policy.
    pub(crate) enforced: bool,
}

pub(crate) enum Outcome {
    /// There is nothing for the gate to rule on, and why.
    Exempt(String),
    /// What no approval can allow, and why.
    Forbidden(String),
    /// The policy asks only for the locks here. `next` is empty when none blocks.
    Locks {
        locks: Locks,
        next: String,
    },
    Ruled {
        case: Box<Case>,
        results: Box<Results>,
        awaits_a_person: bool,
    },
    CouldNot(Error),
}

impl Judgement {
    pub(super) fn new(subject: impl Into<String>, outcome: Outcome) -> Self {
        Self { subject: subject.into(), notices: Vec::new(), outcome, enforced: true }
    }

    pub(super) fn exempt(subject: impl Into<String>, why: impl Into<String>) -> Self {
        Self::new(subject, Outcome::Exempt(why.into()))
    }

    /// Judges by the rules of `base`. Its policy says whether the outcome binds, even one that is an error.
    pub(super) fn against(
        repo: &Repo,
        base: &Revision,
        subject: impl Into<String>,
        judge: impl FnOnce(&mut Vec<String>) -> Result<Outcome>,
    ) -> Result<Self> {
        let tip = repo.snapshot(base.commit)?;
        let enforced = Settings::load(&base.name, &|path| tip.text(path), &|_| Ok(None))?.policy.enforce;
        let mut notices = Vec::new();
        let outcome = match judge(&mut notices) {
            Err(error) if error.kind == Kind::Interrupted => return Err(error),
            outcome => outcome.unwrap_or_else(Outcome::CouldNot),
        };
        Ok(Self { subject: subject.into(), notices, outcome, enforced })
    }

    /// None if the gate could not do its job.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        Some(match &self.outcome {
            Outcome::Exempt(_) => Verdict::Pass,
            Outcome::Forbidden(_) => Verdict::Fail,
            Outcome::Locks { locks, .. } if locks.blocking().next().is_some() => Verdict::Waiting,
            Outcome::Locks { .. } => Verdict::Pass,
            Outcome::Ruled { results, .. } => results.verdict,
            Outcome::CouldNot(_) => return None,
        })
    }

    pub(crate) fn allows(&self) -> bool {
        !self.enforced || matches!(self.verdict(), Some(Verdict::Pass | Verdict::Waived))
    }
}

impl Outcome {
    /// The whole gate, in a clone. It records only if that can change what the hook does.
    pub(super) fn of_gate(case: Case, progress: Progress) -> Result<Self> {
        let ledger = Ledger::open(&case.comparison.home)?;
        let consent = case.consent(&ledger)?;
        let (case, consent) = signed::add_decisions(case, consent)?;
        let mut results = case.status(&ledger, &consent, None)?;
        let gate = case.gate(&consent);
        let is_locked = gate.findings.blocking > 0;
        let is_open = matches!(results.verdict, Verdict::Waiting | Verdict::Fail);
        if is_open && gate.may_record() && !(is_locked && gate.policy.enforce) {
            results = case.verify(&ledger, &consent, &Options::default(), progress)?;
        }
        Ok(Self::ruled(case, &consent, results))
    }

    pub(super) fn of_locks(comparison: &Comparison) -> Result<Self> {
        let locks = signed::add_unlock(comparison, comparison.locks()?)?;
        let unlock = format!("a person runs `diffproof unlock {}{}`", locks.digest, comparison.flags);
        let next = if locks.blocking().next().is_some() { unlock } else { String::new() };
        Ok(Self::Locks { locks, next })
    }

    pub(super) fn ruled(case: Case, consent: &Consent, results: Results) -> Self {
        let gate = case.gate(consent);
        let is_undecided = case.plan.qa_needed && !gate.is_approved() && consent.waiver.is_none();
        let awaits_a_person = is_undecided || gate.findings.blocking > 0;
        Self::Ruled { case: Box::new(case), results: Box::new(results), awaits_a_person }
    }
}

/// What `--base BASE --head HEAD` compares, with those flags kept for the commands that a refusal shows.
pub(super) fn compare(
    repo: &Repo,
    base: &Revision,
    head: &Revision,
    branch: Option<String>,
) -> Result<Comparison> {
    let from = repo.merge_base(base, head.commit)?;
    let comparison =
        Comparison::between(repo.clone(), base.clone(), from, repo.snapshot(head.commit)?, branch)?;
    let flags = format!(" --base {} --head {}", shell_word(&base.name), shell_word(&head.name));
    Ok(Comparison { flags, ..comparison })
}
