//! `github plan`: show the plan, see who has decided what, and say whether to record.

use super::api::{CommitStatus, State};
use super::review::Review;
use super::status::{self, Phase};
use super::{Job, Outcome, comment};
use crate::error::Result;
use crate::evidence::{Results, Status, Verdict, WorkflowResult};
use crate::ledger::DecisionKind;
use crate::report::markdown::Attachments;

impl Job<'_> {
    /// `shards` is the most jobs that the recording may be split over.
    pub(crate) fn plan(&self, shards: usize) -> Result<Outcome> {
        let mut outputs = Vec::new();
        let outcome = self.until_settled(|review, _| {
            let count = shards.min(review.case.plan.workflows.len()).max(1);
            outputs = vec![
                ("pull", review.target.pull.number.to_string()),
                ("commit", review.target.commit().to_owned()),
                ("digest", review.case.plan.digest.clone()),
                ("fork", review.is_fork.to_string()),
                ("base-url", review.preview.url().map(ToString::to_string).unwrap_or_default()),
                (
                    "shards",
                    serde_json::to_string(&Vec::from_iter(
                        (1..=count).map(|index| format!("{index}/{count}")),
                    ))?,
                ),
            ];
            let outcome = self.show_plan(review)?;
            comment::reply(self, review)?;
            Ok(outcome)
        });
        self.runner.set_output("record", outcome.as_ref().is_ok_and(|outcome| outcome.record))?;
        outputs.into_iter().try_for_each(|(name, value)| self.runner.set_output(name, value))?;
        outcome
    }

    pub(super) fn show_plan(&self, review: &Review) -> Result<Outcome> {
        let record = review.calls_for_recording();
        let last = status::history(self, review.target.commit())?.into_iter().next().filter(|_| record);
        if let Some(outcome) = last.map(|last| self.let_stand(review, &last)).transpose()?.flatten() {
            return Ok(outcome);
        }
        let phase = record.then_some(Phase::Recording);
        Ok(Outcome { record, ..self.announce(review, review.unrecorded(), phase, &Attachments::default())? })
    }

    /// Keeps what an earlier run found about this same plan and tree. Otherwise any comment would undo a pass,
    /// and any stranger could have a failure recorded again until it passed.
    pub(super) fn let_stand(&self, review: &Review, last: &CommitStatus) -> Result<Option<Outcome>> {
        let Some(phase) = review.phase_of(last).filter(|_| !self.runner.is_rerun) else { return Ok(None) };
        let is_just_talk =
            self.event.comment.is_some_and(|event| event.is_new) && review.just_decided.is_empty();
        let workflows = review.case.plan.workflows.iter();
        let results = match phase {
            Phase::Recording if is_just_talk && last.target_url != self.runner.run_url() => {
                review.unrecorded()
            }
            Phase::Passed => {
                let passed =
                    workflows.map(|workflow| WorkflowResult { status: Status::Passed, ..workflow.not_run() });
                let results = review.results(passed.collect());
                let holds = match results.verdict {
                    Verdict::Waiting => is_just_talk && last.state == State::Pending,
                    _ => last.state == State::Success,
                };
                if !holds {
                    return Ok(None);
                }
                Results { workflows: Vec::new(), ..results }
            }
            Phase::Failed if !review.just_decided.contains(&DecisionKind::Approve) => Results {
                verdict: Verdict::Fail,
                reason: "an earlier run of this commit failed".to_owned(),
                ..review.results(Vec::new())
            },
            _ => return Ok(None),
        };
        if review.target.group.is_some() || comment::shows(self, review.target, &review.stamp(phase)) {
            return Ok(Some(Outcome::of(review, results)));
        }
        let links = Vec::from_iter(
            last.target_url.clone().map(|url| ("Earlier run, with its evidence".to_owned(), url)),
        );
        self.show(review, results, Some(phase), &Attachments { links, ..Attachments::default() }).map(Some)
    }
}
