//! What the signed statements in a repository add up to. Anyone can write a note, so only signatures count.

use std::collections::BTreeSet;

use super::NOTES;
use super::ssh::{AllowedSigners, Checked};
use super::statement::{Act, Note, Recorded, Statement};
use crate::error::{Error, Result};
use crate::evidence::{Attempt, Signoff, Status, WorkflowResult};
use crate::gate::Consent;
use crate::git::Repo;
use crate::hooks::Update;
use crate::ledger::RunKey;
use crate::locks::{Locks, Unlock};
use crate::plan::{Plan, Workflow};
use crate::text;
use crate::verify::{Case, Comparison};

/// Past this the digest is refused: reading only some notes could miss a revocation.
const MAX_NOTES_ON_A_DIGEST: usize = 500;

pub(in crate::hooks) struct Statements<'a> {
    repo: Repo,
    signers: Option<AllowedSigners>,
    /// Notes may arrive in the same push as the branch.
    arriving: &'a [Update],
    objections: BTreeSet<String>,
}

impl<'a> Statements<'a> {
    pub(in crate::hooks) fn new(comparison: &Comparison, arriving: &'a [Update]) -> Result<Self> {
        let signers = AllowedSigners::of(&comparison.repo, &comparison.tip)?;
        Ok(Self { repo: comparison.repo.clone(), signers, arriving, objections: BTreeSet::new() })
    }

    pub(in crate::hooks) fn has_signers(&self) -> bool {
        self.signers.is_some()
    }

    /// Why some of the notes that were read do not count.
    pub(in crate::hooks) fn objections(&self) -> impl Iterator<Item = String> {
        self.objections.iter().cloned()
    }

    pub(in crate::hooks) fn add_unlock(&mut self, comparison: &Comparison, locks: Locks) -> Result<Locks> {
        if locks.blocking().next().is_none() || self.decision(Act::Unlock, &locks.digest)?.is_none() {
            return Ok(locks);
        }
        let unlock = Unlock { digest: locks.digest.clone(), on_this_branch: false, checkpoint: None };
        let unlocked = comparison.locks_given(&[unlock])?;
        // Only the ledger knows of a test that was accepted and then deleted, so no digest answers for that.
        let covered = unlocked.covered_paths();
        let covers_all = locks.blocking().all(|finding| covered.contains(&finding.path.as_str()));
        Ok(if covers_all { unlocked } else { locks })
    }

    pub(in crate::hooks) fn add_consent(&mut self, case: &Case, mut consent: Consent) -> Result<Consent> {
        for (act, signoff) in [(Act::Approve, &mut consent.approval), (Act::Waive, &mut consent.waiver)] {
            if signoff.is_none() {
                *signoff = self.decision(act, &case.plan.digest)?;
            }
        }
        Ok(consent)
    }

    /// Each planned workflow's result on this tree. Shards sign their own parts.
    pub(in crate::hooks) fn workflows(&mut self, plan: &Plan, key: &RunKey) -> Result<Vec<WorkflowResult>> {
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            notes_on(&self.repo, self.arriving, Act::Verify, &key.digest)?
                .into_iter()
                .partition(|note| note.statement.tree.as_ref() == Some(&key.tree));
        if here.is_empty() && !elsewhere.is_empty() {
            self.objections.insert(
                "This plan's signed results are for other files: a result holds only for the tree that was recorded."
                    .to_owned(),
            );
        }
        let trusted = self.trusted(here)?;
        Ok(plan.workflows.iter().map(|workflow| result_of(workflow, &trusted)).collect())
    }

    fn decision(&mut self, act: Act, digest: &str) -> Result<Option<Signoff>> {
        let notes = notes_on(&self.repo, self.arriving, act, digest)?;
        let Some((person, last)) = self.trusted(notes)?.pop() else { return Ok(None) };
        if last.revokes {
            self.objections.insert(format!("{person} revoked the signed {}.", act.noun()));
            return Ok(None);
        }
        let at = crate::ledger::timestamp(last.at);
        Ok(Some(Signoff { digest: last.digest, person, reason: last.reason, at }))
    }

    /// The statements whose signatures count, each with its signer.
    fn trusted(&mut self, notes: Vec<Note>) -> Result<Vec<(String, Statement)>> {
        let Some(signers) = &self.signers else { return Ok(Vec::new()) };
        let mut trusted = Vec::new();
        for note in notes {
            match signers.check(&note)? {
                Checked::By(person) => trusted.push((person, note.statement)),
                refused => self.objections.extend(refused.objection(&note)),
            }
        }
        Ok(trusted)
    }
}

/// The notes that claim this act on this digest, oldest first. Their signatures are not checked.
pub(super) fn notes_on(repo: &Repo, arriving: &[Update], act: Act, digest: &str) -> Result<Vec<Note>> {
    let prefix = format!("{NOTES}{digest}/");
    let pushed = arriving.iter().filter(|update| update.reference.starts_with(&prefix));
    let stored = repo.references(&prefix)?.into_iter().map(|(_, commit)| commit);
    let commits: BTreeSet<_> = stored.chain(pushed.filter_map(|update| update.new)).collect();
    if commits.len() > MAX_NOTES_ON_A_DIGEST {
        return Err(Error::git(format!("{prefix} has more than {MAX_NOTES_ON_A_DIGEST} notes"))
            .hint("delete those that are not needed with `git update-ref -d`"));
    }
    let mut notes = Vec::new();
    for commit in commits {
        let note = repo.read_note(commit)?.and_then(|bytes| Note::parse(&text::decode(&bytes)));
        // The name of the reference is not signed, so the statement itself must name the digest.
        notes.extend(note.filter(|note| note.statement.act == act && note.statement.digest == digest));
    }
    notes.sort_by_key(|note| (note.statement.at, note.statement.revokes));
    Ok(notes)
}

/// As in the ledger: the last run stands, and a pass after a failure is flaky.
fn result_of(workflow: &Workflow, trusted: &[(String, Statement)]) -> WorkflowResult {
    let runs: Vec<(&String, &Recorded)> = trusted
        .iter()
        .filter_map(|(person, said)| Some((person, said.workflows.iter().find(|run| run.id == workflow.id)?)))
        .collect();
    let Some(((person, last), earlier)) = runs.split_last() else { return workflow.not_run() };
    let has_failed = earlier.iter().any(|(_, run)| run.status != Status::Passed);
    let Recorded { assertions, proof, duration_ms, .. } = **last;
    WorkflowResult {
        status: if last.status == Status::Passed && has_failed { Status::Flaky } else { last.status },
        attempt: Attempt { assertions, proof, duration_ms, ..Attempt::default() },
        note: Some(format!("signed by {person}")),
        ..workflow.not_run()
    }
}
