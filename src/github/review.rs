//! A pull request's plan and findings, with what its comments decide about them.

use super::codeowners::CodeOwners;
use super::comment::{self, Seen};
use super::decisions::{Decisions, Ownership, Refusal};
use super::fetch::Origin;
use super::preview::Preview;
use super::target::Target;
use super::{Job, queue};
use crate::config::{MAP_FILE, Policy};
use crate::error::Result;
use crate::evidence::{Results, Signoff, Verdict, WorkflowResult};
use crate::gate::{Consent, Gate};
use crate::git::{CommitId, Repo, Revision};
use crate::ledger::{DecisionKind, RunKey};
use crate::locks::Unlock;
use crate::plan::Workflow;
use crate::verify::{Case, Comparison};

/// Each earlier approval that is looked into costs one more plan.
const MAX_EARLIER_PLANS: usize = 2;

pub(super) struct Review<'a> {
    pub(super) target: &'a Target,
    pub(super) case: Case,
    pub(super) consent: Consent,
    pub(super) unlock: Option<Signoff>,
    pub(super) refusals: Vec<Refusal<'a>>,
    /// What the comment that started this run decided.
    pub(super) just_decided: Vec<DecisionKind>,
    pub(super) is_fork: bool,
    pub(super) preview: Preview,
    /// The plans that the comment has shown, and that an approval may still name.
    pub(super) seen: Vec<Seen>,
}

impl<'a> Review<'a> {
    pub(super) fn of(job: &'a Job<'a>, target: &'a Target) -> Result<Self> {
        let pull = &target.pull;
        let origin = Origin(&job.runner);
        let planner = Planner {
            tip: origin.branch(&pull.base.name)?,
            branch: &pull.head.name,
            is_fork: pull.is_from_outside(&job.runner.repository),
        };
        let references =
            [format!("refs/pull/{}/head", pull.number), format!("refs/heads/{}", pull.head.name)];
        let case = planner.case(origin.commit(&pull.head.sha, &references)?, None)?;
        let mut decisions = Decisions::new(job, target, &case.comparison.settings.policy);
        let (mut review, named) =
            (Self::decided(job, target, case, &mut decisions)?, decisions.named_approvals());
        review.seen = comment::seen(job, target);
        review.seen.retain(|seen| named.contains(&seen.digest) && seen.digest != review.case.plan.digest);
        if review.consent.approval.is_none() && review.case.plan.qa_needed {
            review.follow_earlier_approval(&origin, &planner, &mut decisions)?;
        }
        decisions.check_newest(|kind| review.case.digest_for(kind));
        review.just_decided = decisions.just_made();
        review.refusals = std::mem::take(&mut decisions.refusals);

        let Some(group) = &target.group else { return Ok(review) };
        let head = origin.commit(&group.commit, std::slice::from_ref(&group.reference))?;
        let case = planner.case(head, Some(origin.commit(&group.parent, &[])?))?;
        let carries_over = queue::adds_nothing(&case.comparison, &review.case.comparison);
        let mut queued = Self::decided(job, target, case, &mut decisions)?;
        if carries_over {
            queued.consent.approval = queued.consent.approval.or(review.consent.approval);
            queued.consent.waiver = queued.consent.waiver.or(review.consent.waiver);
            if review.unlock.is_some() && queued.unlock.is_none() {
                unlock(&mut queued.case)?;
                queued.unlock = review.unlock;
            }
        }
        Ok(queued)
    }

    fn decided(job: &Job, target: &'a Target, mut case: Case, decisions: &mut Decisions) -> Result<Self> {
        let Comparison { settings, tip, .. } = &case.comparison;
        let owners = settings.policy.require_code_owner.then(|| CodeOwners::read(tip)).transpose()?;
        let owned = |mut paths: Vec<_>| {
            // A decision that covers no file is about the gate itself.
            paths.extend(paths.is_empty().then_some(MAP_FILE));
            owners.as_ref().map(|owners| Ownership { owners, paths })
        };
        let changed = case.plan.files.iter().filter(|file| file.needs_qa()).map(|file| file.path.as_str());
        let locked = case.locks.findings.iter().map(|finding| finding.path.as_str());
        let consent = Consent {
            approval: decisions.find(DecisionKind::Approve, &case.plan.digest, None)?,
            waiver: decisions.find(DecisionKind::Waive, &case.plan.digest, owned(changed.collect()))?,
            ..Consent::default()
        };
        let unlocked = decisions.find(DecisionKind::Unlock, &case.locks.digest, owned(locked.collect()))?;
        if unlocked.is_some() {
            unlock(&mut case)?;
        }
        Ok(Self {
            target,
            case,
            consent,
            unlock: unlocked,
            refusals: Vec::new(),
            just_decided: Vec::new(),
            is_fork: target.pull.is_from_outside(&job.runner.repository),
            preview: Preview::of(job, target)?,
            seen: Vec::new(),
        })
    }

    /// Says what has changed since the last approval, or lets it stand where the policy does. The comment's list
    /// of commits is only a hint: a commit counts if planning it again gives the digest that a person approved.
    fn follow_earlier_approval(
        &mut self,
        origin: &Origin,
        planner: &Planner,
        decisions: &mut Decisions,
    ) -> Result<()> {
        let refused = decisions.refusals.len();
        let mut approved = Vec::new();
        for seen in self.seen.iter().rev() {
            approved.extend(decisions.find(DecisionKind::Approve, &seen.digest, None)?.map(|by| (seen, by)));
        }
        decisions.refusals.truncate(refused);
        let (subject, lasts) = (&self.case.plan.subject, self.policy().approval_follows_workflows);
        let mut stands = None;
        for (seen, approval) in approved.into_iter().take(MAX_EARLIER_PLANS) {
            let earlier = origin.commit(&seen.commit, &[]).and_then(|commit| planner.case(commit, None));
            let Some(earlier) = earlier.ok().filter(|earlier| earlier.plan.digest == seen.digest) else {
                continue;
            };
            if lasts && subject.has_scope_of(&earlier.plan.subject) {
                stands = Some(approval);
                break;
            }
            if self.consent.stale.is_empty() {
                self.consent.stale = subject.changes_since(&earlier.plan.subject);
            }
        }
        if stands.is_some() {
            self.consent.approval = stands;
            self.consent.stale.clear();
        } else {
            decisions.forget_approvals();
        }
        Ok(())
    }

    pub(super) fn policy(&self) -> &Policy {
        &self.case.comparison.settings.policy
    }

    pub(super) fn gate(&self) -> Gate<'_> {
        self.case.gate(&self.consent)
    }

    pub(super) fn key(&self) -> RunKey {
        self.case.key(self.preview.url())
    }

    pub(super) fn is_barred_fork(&self) -> bool {
        self.is_fork && !self.policy().record_forks
    }

    /// Whether the branch's code may run, and has something to prove.
    pub(super) fn calls_for_recording(&self) -> bool {
        let gate = self.gate();
        // A stranger's tests may be run by a workflow's command, so they wait for a person too.
        let is_unread_fork = self.is_fork && gate.findings.blocking > 0;
        gate.may_record()
            && self.consent.waiver.is_none()
            && !self.case.plan.workflows.is_empty()
            && !self.is_barred_fork()
            && !is_unread_fork
            && !matches!(self.preview, Preview::Awaited(_))
    }

    /// The verdict while nothing has run.
    pub(super) fn unrecorded(&self) -> Results {
        let mut results = self.results(self.case.plan.workflows.iter().map(Workflow::not_run).collect());
        let is_wanted = results.verdict == Verdict::Waiting
            && self.consent.waiver.is_none()
            && !self.case.plan.workflows.is_empty();
        let waits_for_nobody = self.gate().is_approved() && self.gate().findings.blocking == 0;
        match &self.preview {
            _ if is_wanted && self.is_barred_fork() => {
                results.reason = "this is a fork, and the policy does not record forks".to_owned();
                results.notes.push(
                    "Set `record_forks: true` in the base's policy, push the branch to this repository, or waive the plan."
                        .to_owned(),
                );
            }
            Preview::Awaited(environment) if is_wanted && waits_for_nobody => {
                results.reason = format!("this commit is not deployed to `{environment}` yet");
            }
            _ => {}
        }
        results
    }

    pub(super) fn results(&self, workflows: Vec<WorkflowResult>) -> Results {
        Results { next: String::new(), ..self.case.results(&self.consent, &self.key(), workflows) }
    }
}

/// Plans commits against the pull request's base.
struct Planner<'a> {
    tip: Revision,
    branch: &'a str,
    is_fork: bool,
}

impl Planner<'_> {
    /// The diff starts at `from`, or else at the merge base.
    fn case(&self, head: CommitId, from: Option<CommitId>) -> Result<Case> {
        let repo = Repo::discover()?;
        let from = Revision { commit: from.unwrap_or(self.tip.commit), ..self.tip.clone() };
        let (from, head) = (repo.merge_base(&from, head)?, repo.snapshot(head)?);
        let mut comparison =
            Comparison::between(repo, self.tip.clone(), from, head, Some(self.branch.to_owned()))?;
        if self.is_fork {
            comparison.settings.policy = comparison.settings.policy.for_forks();
        }
        // Never the ledger's unlocks: on GitHub only comments decide.
        let locks = comparison.locks_given(&[])?;
        Case::with_locks(comparison, locks)
    }
}

fn unlock(case: &mut Case) -> Result<()> {
    let unlock = Unlock { digest: case.locks.digest.clone(), on_this_branch: true, checkpoint: None };
    case.locks = case.comparison.locks_given(&[unlock])?;
    Ok(())
}
