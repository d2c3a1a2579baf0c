//! `github plan`: show the plan, see who has decided what, and say whether to record.

use super::api::{CommitStatus, State};
use super::review::Review;
use super::status::{self, Phase};
use super::{Job, Outcome, comment};
use crate::error::Result;
use crate::evidence::{Results, Verdict};
use crate::gate::Need;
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
        let last = status::history(self, review.target)?.into_iter().next().filter(|_| record);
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
        let needs = review.gate().rule(&[]).needs;
        let awaits_a_person =
            needs.iter().any(|need| matches!(need, Need::Approval | Need::Unlock | Need::Answers));
        let earlier = |verdict, what: &str| Results {
            verdict,
            reason: format!("an earlier run of this commit {what}"),
            ..review.results(Vec::new())
        };
        let results = match (phase, last.state) {
            (Phase::Recording, _) if is_just_talk && last.target_url != self.runner.run_url() => {
                review.unrecorded()
            }
            (Phase::Passed, State::Success) if !awaits_a_person && review.case.plan.leaves_out_p0() => {
                earlier(Verdict::Waived, "passed, and the plan leaves out a P0 page")
            }
            (Phase::Passed, State::Success) if !awaits_a_person => earlier(Verdict::Pass, "passed"),
            (Phase::Passed, state)
                if is_just_talk && (state == State::Pending || !review.policy().enforce) =>
            {
                earlier(Verdict::Waiting, "passed, and a person has yet to decide")
            }
            (Phase::Failed, _) if !review.just_decided.contains(&DecisionKind::Approve) => {
                earlier(Verdict::Fail, "failed")
            }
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
