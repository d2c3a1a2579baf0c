//! What the ledger says that people decided about a case.

use std::collections::BTreeSet;

use super::{Case, Comparison};
use crate::error::Result;
use crate::gate::Consent;
use crate::git::Snapshot;
use crate::ledger::{Decision, DecisionKind, Ledger, Place};
use crate::locks::{Checkpoint, Locks, Unlock};
use crate::plan::Subject;

/// How far back a checkpoint from another branch is looked for.
const MOST_COMMITS: usize = 50;

impl Comparison {
    pub(crate) fn place(&self) -> Place {
        Place { repo: self.repo.common_dir().to_string_lossy().into_owned(), branch: self.branch.clone() }
    }

    /// Whether a decision was made on this branch. A detached head is no branch.
    fn is_from_this_branch(&self, decision: &Decision) -> bool {
        self.branch.is_some() && decision.place == self.place()
    }

    /// These paths in the head's latest commits since the merge base, by first parents.
    fn own_commits(&self, paths: &BTreeSet<&str>) -> Result<Vec<Snapshot>> {
        let newest = self.head.commit().or_else(|| self.repo.find("HEAD"));
        let commits = std::iter::successors(newest, |commit| self.repo.find(&format!("{commit}^")));
        let own = commits.take_while(|commit| Some(*commit) != self.base.commit()).take(MOST_COMMITS);
        own.map(|commit| self.repo.excerpt(commit, paths)).collect()
    }

    /// The findings on tests and locked files, given the unlocks in the ledger.
    pub(crate) fn locks(&self) -> Result<Locks> {
        let ledger = Ledger::read(&self.home)?;
        let unlock = |decision: Decision| Unlock {
            on_this_branch: self.is_from_this_branch(&decision),
            digest: decision.signoff.digest,
            checkpoint: serde_json::from_value(decision.subject).ok(),
        };
        let mut unlocks: Vec<Unlock> = ledger
            .recent_decisions(DecisionKind::Unlock, &self.place().repo)?
            .into_iter()
            .rev()
            .map(unlock)
            .collect();
        // A checkpoint follows its commit to a renamed branch, a new one or a detached head.
        let elsewhere = unlocks.iter().filter(|unlock| !unlock.on_this_branch);
        let paths: BTreeSet<&str> =
            elsewhere.filter_map(|unlock| unlock.checkpoint.as_ref()).flat_map(Checkpoint::paths).collect();
        if !paths.is_empty() {
            let commits = self.own_commits(&paths)?;
            for unlock in &mut unlocks {
                let is_held =
                    |checkpoint: &Checkpoint| commits.iter().any(|commit| checkpoint.is_held_by(commit));
                unlock.on_this_branch =
                    unlock.on_this_branch || unlock.checkpoint.as_ref().is_some_and(is_held);
            }
        }
        let locks = self.locks_given(&unlocks)?;
        // One that was among the recent ones and still left findings has been overtaken by a later unlock.
        let was_weighed = unlocks.iter().any(|unlock| unlock.digest == locks.digest);
        match ledger.decision(DecisionKind::Unlock, &locks.digest)? {
            Some(older_or_elsewhere) if !was_weighed && locks.blocking().next().is_some() => {
                unlocks.push(unlock(older_or_elsewhere));
                self.locks_given(&unlocks)
            }
            _ => Ok(locks),
        }
    }
}

impl Case {
    pub(crate) fn consent(&self, ledger: &Ledger) -> Result<Consent> {
        let signoff = |kind| {
            ledger.decision(kind, &self.plan.digest).map(|decision| decision.map(|decision| decision.signoff))
        };
        let mut consent = Consent {
            approval: signoff(DecisionKind::Approve)?,
            waiver: signoff(DecisionKind::Waive)?,
            stale: Vec::new(),
        };
        if consent.approval.is_some() {
            return Ok(consent);
        }
        let comparison = &self.comparison;
        let earlier = ledger.recent_decisions(DecisionKind::Approve, &comparison.place().repo)?;
        for decision in earlier.into_iter().filter(|decision| decision.place == comparison.place()) {
            let Ok(subject) = serde_json::from_value::<Subject>(decision.subject.clone()) else { continue };
            let lasts = comparison.settings.policy.approval_follows_workflows
                && comparison.is_from_this_branch(&decision);
            if lasts && self.plan.subject.has_scope_of(&subject) {
                return Ok(Consent { approval: Some(decision.signoff), stale: Vec::new(), ..consent });
            }
            if consent.stale.is_empty() {
                consent.stale = self.plan.subject.changes_since(&subject);
            }
        }
        Ok(consent)
    }

    /// The digest that a decision of this kind names.
    pub(crate) fn digest_for(&self, kind: DecisionKind) -> &str {
        if kind == DecisionKind::Unlock { &self.locks.digest } else { &self.plan.digest }
    }

    /// The decision that the repository's user would make now.
    pub(crate) fn decision(&self, kind: DecisionKind, reason: Option<String>) -> Result<Decision> {
        let subject = match kind {
            DecisionKind::Unlock => serde_json::to_value(self.locks.checkpoint())?,
            _ => serde_json::to_value(&self.plan.subject)?,
        };
        let repo = &self.comparison.repo;
        let name = repo
            .config("user.name")
            .or_else(|| std::env::var("USER").ok())
            .unwrap_or_else(|| "unknown".to_owned());
        let person = repo.config("user.email").map_or(name.clone(), |email| format!("{name} <{email}>"));
        Ok(Decision::new(self.digest_for(kind), person, reason, self.comparison.place(), subject))
    }
}
