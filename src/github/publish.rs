//! `github publish`: work out the plan and its approval again, check the evidence, and give the verdict.

use super::api::CommitStatus;
use super::evidence::Evidence;
use super::review::Review;
use super::status::{self, Phase};
use super::{Job, Outcome};
use crate::error::Result;
use crate::evidence::{Results, Status, Verdict, WorkflowResult};
use crate::record::Event;
use crate::report::markdown::Attachments;

/// The names under which action.yml uploads.
const ARTIFACTS: [(&str, &str); 2] = [("diffproof-report", "Report"), ("diffproof-evidence", "Evidence")];

/// How the recording job ended, as in `needs.JOB.result`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum JobResult {
    Success,
    Failure,
    Cancelled,
    Skipped,
}

impl Job<'_> {
    pub(crate) fn publish(&self, recording: Option<JobResult>, link_artifacts: bool) -> Result<Outcome> {
        let links = if link_artifacts { self.artifact_links() } else { Vec::new() };
        self.until_settled(|review, has_written| {
            let evidence = Evidence::read(&self.evidence_dir()?, &review.case.plan, &review.key());
            let history = status::history(self, review.target)?;
            if self.is_overtaken(review, &evidence, &history, has_written) {
                if has_written {
                    self.show_plan(review)?;
                }
                let reason = "a newer commit has been pushed, and has a run of its own";
                return Ok(Outcome { is_binding: true, ..Outcome::idle(reason) });
            }
            if !review.calls_for_recording() {
                return self.announce(review, review.unrecorded(), None, &Attachments::default());
            }
            // `plan` lets an earlier run's verdict stand without asking for a recording.
            let was_not_asked_for =
                evidence.is_absent && matches!(recording, None | Some(JobResult::Skipped));
            let earlier = history.first().filter(|last| {
                was_not_asked_for
                    && last.target_url != self.runner.run_url()
                    && review.phase_of(last).is_some_and(|phase| phase != Phase::Recording)
            });
            if let Some(outcome) = earlier.map(|last| self.let_stand(review, last)).transpose()?.flatten() {
                return Ok(outcome);
            }
            let attachments = Attachments { links: links.clone(), replays: evidence.replays.clone() };
            let (results, phase) = judge(review, evidence, recording, &history);
            self.announce(review, results, phase, &attachments)
        })
    }

    /// Whether the pull request has moved on from the commit that this run recorded.
    fn is_overtaken(
        &self,
        review: &Review,
        evidence: &Evidence,
        history: &[CommitStatus],
        has_written: bool,
    ) -> bool {
        let head = review.target.commit();
        if let Some(planned) = &self.options.commit {
            return planned != head;
        }
        // Without `--commit`, old evidence may as well be the wrong evidence, which fails.
        let has_own_verdict = history
            .first()
            .and_then(|last| review.phase_of(last))
            .is_some_and(|phase| phase != Phase::Recording);
        let is_old_event = self.event.commit.as_ref().is_some_and(|commit| commit != head);
        let is_old_evidence = !evidence.commits.is_empty() && !evidence.commits.contains(head);
        (is_old_event && !evidence.commits.contains(head))
            || (is_old_evidence && (has_own_verdict || has_written))
    }

    /// The run's own page lists the artifacts too, so failing to link them fails nothing.
    fn artifact_links(&self) -> Vec<(String, String)> {
        let Some((run, url)) = self.runner.run_id.as_ref().zip(self.runner.run_url()) else {
            return Vec::new();
        };
        let mut artifacts = self.api.artifacts(run).unwrap_or_else(|error| {
            (self.progress)(Event::Warning(format!(
                "the artifacts are not linked without `actions: read`: {error}"
            )));
            Vec::new()
        });
        artifacts.sort_by(|a, b| a.name.cmp(&b.name));
        let mut links = Vec::new();
        for (prefix, label) in ARTIFACTS {
            let named = Vec::from_iter(artifacts.iter().filter(|artifact| artifact.name.starts_with(prefix)));
            links.extend(named.iter().enumerate().map(|(index, artifact)| {
                let label = if named.len() > 1 { format!("{label} {}", index + 1) } else { label.to_owned() };
                (label, format!("{url}/artifacts/{}", artifact.id))
            }));
        }
        links
    }
}

/// The verdict is the gate's own: the one in the evidence is never read.
fn judge(
    review: &Review,
    mut evidence: Evidence,
    recording: Option<JobResult>,
    history: &[CommitStatus],
) -> (Results, Option<Phase>) {
    for failure in history.iter().filter(|status| review.phase_of(status) == Some(Phase::Failed)) {
        mark_flaky(&mut evidence.workflows, failure.description.as_deref().unwrap_or_default());
    }
    let mut results = review.results(evidence.workflows);
    for url in evidence.external_urls {
        results.external_urls.extend((!results.external_urls.contains(&url)).then_some(url));
    }
    let has_failed = results.verdict == Verdict::Fail;
    let ended = match recording {
        Some(JobResult::Cancelled) => Some("the recording job was cancelled"),
        Some(JobResult::Skipped) => Some("the recording job was skipped"),
        Some(JobResult::Failure) if !has_failed => Some("the recording job failed"),
        _ => None,
    };
    let mut problems = ended.map(str::to_owned).into_iter().chain(evidence.problems);
    let Some(first) = problems.next() else {
        return (results, Some(if has_failed { Phase::Failed } else { Phase::Passed }));
    };
    results.verdict = Verdict::Fail;
    if has_failed {
        results.notes.push(format!("Also, {first}."));
    } else {
        results.reason = first;
    }
    results.notes.extend(problems.map(|problem| format!("Also, {problem}.")));
    // Lost evidence says nothing about the tree, so it does not make a later pass flaky.
    (results, has_failed.then_some(Phase::Failed))
}

/// A pass after a failure on the same tree is flaky. The status names the first few that failed.
fn mark_flaky(workflows: &mut [WorkflowResult], description: &str) {
    let is_named = |result: &WorkflowResult| description.contains(&format!("`{}`", result.id));
    let names_any = workflows.iter().any(is_named);
    for result in workflows.iter_mut().filter(|result| result.status == Status::Passed) {
        if is_named(result) || !names_any {
            result.status = Status::Flaky;
            result.note = Some("an earlier run of the same tree failed".to_owned());
        }
    }
}
