//! The verdict: a pure function of the plan, the findings, what people decided, and the evidence.

mod coverage;
#[cfg(test)]
mod tests;

use crate::config::{Policy, Priority};
use crate::evidence::{Differences, Signoff, Status, Verdict, WorkflowResult};
use crate::plan::{Cause, Plan};
use crate::text::{count, some_of};

/// What people have decided about this plan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Consent {
    pub(crate) approval: Option<Signoff>,
    pub(crate) waiver: Option<Signoff>,
    /// What has changed since the branch's last approval, where that one no longer holds.
    pub(crate) stale: Vec<String>,
}

/// The findings on tests and locked files, as far as the verdict depends on them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Findings {
    pub(crate) total: usize,
    pub(crate) blocking: usize,
    pub(crate) gate_changed: bool,
}

pub(crate) struct Gate<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) policy: &'a Policy,
    pub(crate) findings: Findings,
    pub(crate) consent: &'a Consent,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ruling {
    pub(crate) verdict: Verdict,
    pub(crate) reason: String,
    /// What must still happen, in order.
    pub(crate) needs: Vec<Need>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Fix,
    Unlock,
    /// An edit to the map, or a waiver.
    Answers,
    Approval,
    Recording,
    /// A person who accepts the differences from the base, by a waiver.
    Review,
}

impl Gate<'_> {
    /// Whether a person approved the plan, or the policy lets it go without.
    pub(crate) fn is_approved(&self) -> bool {
        self.consent.approval.is_some() || !self.policy.require_approval || self.is_low_risk()
    }

    /// Whether the branch's code may run.
    pub(crate) fn may_record(&self) -> bool {
        !self.findings.gate_changed && (self.is_approved() || self.policy.record_before_approval)
    }

    pub(crate) fn is_low_risk(&self) -> bool {
        let plan = self.plan;
        let is_routine = |limit: Priority| {
            plan.workflows.iter().all(|workflow| match workflow.cause {
                Cause::Needed => true,
                Cause::Affected => workflow.priority >= limit,
                Cause::Edited | Cause::All => false,
            })
        };
        self.policy.low_risk().is_some_and(is_routine)
            && !plan.workflows.is_empty()
            && plan.questions.is_empty()
            && plan.left_out.is_empty()
            && plan.overlap.is_empty()
            && plan.removed_pages().next().is_none()
            && self.findings.total == 0
    }

    /// A planned workflow that is not among `results` has not run.
    pub(crate) fn rule(&self, results: &[WorkflowResult]) -> Ruling {
        let with_status = |wanted: &[Status]| -> Vec<String> {
            let status_of = |id| {
                results.iter().find(|result| result.id == id).map_or(Status::NotRun, |result| result.status)
            };
            let found = self
                .plan
                .workflows
                .iter()
                .filter(|workflow| wanted.contains(&status_of(workflow.id.as_str())));
            found.map(|workflow| format!("`{}`", workflow.id)).collect()
        };
        let (failed, flaky, not_run) =
            (with_status(&[Status::Failed]), with_status(&[Status::Flaky]), with_status(&[Status::NotRun]));

        let mut open: Vec<(Need, String)> = Vec::new();
        if !failed.is_empty() {
            open.push((Need::Fix, format!("{} failed", some_of(&failed, 3))));
        } else if self.policy.flaky_fails && !flaky.is_empty() {
            open.push((
                Need::Fix,
                format!("{} failed before passing, which the policy does not allow", some_of(&flaky, 3)),
            ));
        }
        open.extend(self.shortfall(results).map(|reason| (Need::Fix, reason)));
        if self.plan.qa_needed {
            open.extend(self.blocking_gap().map(|gap| (Need::Answers, gap)));
            if !self.is_approved() {
                let state = if self.consent.stale.is_empty() {
                    "the plan is not approved"
                } else {
                    "the approval is stale"
                };
                open.push((Need::Approval, state.to_owned()));
            }
            if !not_run.is_empty() {
                open.push((
                    Need::Recording,
                    format!("{} not run yet: {}", count(not_run.len(), "workflow"), some_of(&not_run, 3)),
                ));
            }
            open.extend(self.blocking_differences(results).map(|differing| (Need::Review, differing)));
        }
        let is_proved = open.is_empty() && self.unprovable().is_none();
        if self.consent.waiver.is_some() {
            open.clear();
        }
        if self.findings.blocking > 0 {
            let after_failures = open.iter().take_while(|(need, _)| *need == Need::Fix).count();
            let findings = count(self.findings.blocking, "finding");
            open.insert(
                after_failures,
                (Need::Unlock, format!("a person has not unlocked {findings} on tests or locked files")),
            );
        }

        let (verdict, reason) = match (open.first(), &self.consent.waiver) {
            (Some((Need::Fix, reason)), _) => (Verdict::Fail, reason.clone()),
            (Some((_, reason)), _) => (Verdict::Waiting, reason.clone()),
            _ if !self.plan.qa_needed => (Verdict::Pass, "no browser QA needed".to_owned()),
            _ if is_proved && flaky.is_empty() => {
                (Verdict::Pass, format!("{} passed", count(self.plan.workflows.len(), "workflow")))
            }
            _ if is_proved => (
                Verdict::Pass,
                format!(
                    "{} passed, {} of them flaky",
                    count(self.plan.workflows.len(), "workflow"),
                    flaky.len()
                ),
            ),
            (_, Some(waiver)) => (
                Verdict::Waived,
                format!("by {}: {}", waiver.person, waiver.reason.as_deref().unwrap_or_default()),
            ),
            _ => (Verdict::Waived, self.unprovable().unwrap_or_default().to_owned()),
        };
        Ruling { verdict, reason, needs: open.into_iter().map(|(need, _)| need).collect() }
    }

    /// Why this plan can never be more than waived.
    fn unprovable(&self) -> Option<&'static str> {
        match self.plan {
            plan if plan.leaves_out_p0() => Some("the plan leaves out a P0 page"),
            plan if plan.qa_needed && plan.workflows.is_empty() => {
                Some("the plan has nothing that it can record")
            }
            _ => None,
        }
    }

    fn blocking_differences(&self, results: &[WorkflowResult]) -> Option<String> {
        let blocks = |found: &Differences| self.policy.differences_block.iter().any(|kind| found.has(*kind));
        let differing = results.iter().filter(|result| result.differences.as_ref().is_some_and(blocks));
        let ids: Vec<String> = differing.map(|result| format!("`{}`", result.id)).collect();
        (!ids.is_empty())
            .then(|| format!("the policy wants a person to accept the differences in {}", some_of(&ids, 3)))
    }

    fn blocking_gap(&self) -> Option<String> {
        if self.policy.questions_block && !self.plan.questions.is_empty() {
            return Some(format!(
                "the plan has {}, which the policy does not allow",
                count(self.plan.questions.len(), "question")
            ));
        }
        (self.policy.left_out_p0_blocks && self.plan.leaves_out_p0())
            .then(|| "the plan leaves out a P0 page, which the policy does not allow".to_owned())
    }
}
