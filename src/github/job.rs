//! What the three jobs share: their setting, and telling GitHub how things stand.

use std::path::PathBuf;

use serde::Serialize;

use super::api::{Api, State};
use super::comment::{self, Seen};
use super::decisions::REASON_PLACEHOLDER;
use super::event::Event;
use super::review::Review;
use super::status::{self, Phase};
use super::target::Target;
use super::{Runner, annotations};
use crate::error::{Error, Kind, Result};
use crate::evidence::{Results, Verdict};
use crate::gate::Need;
use crate::ledger::DecisionKind;
use crate::record::Progress;
use crate::report::markdown::{self, Ask, Attachments, Report};

/// How often a job starts over because the pull request changed under it.
const MAX_ROUNDS: usize = 4;

pub(crate) struct Options {
    pub(crate) out: Option<PathBuf>,
    /// Instead of the one that the event is about.
    pub(crate) pull: Option<u64>,
    /// The commit that `plan` judged.
    pub(crate) commit: Option<String>,
    /// May hold `{pull}` and `{commit}`.
    pub(crate) base_url: Option<String>,
    /// The environment whose deployment is recorded.
    pub(crate) preview: Option<String>,
    /// The account that the token belongs to.
    pub(crate) bot: String,
    /// The name of the commit status. May hold `{base}`.
    pub(crate) context: String,
}

pub(crate) struct Job<'a> {
    pub(super) runner: Runner,
    pub(super) api: Api,
    pub(super) event: Event,
    pub(super) options: Options,
    pub(super) progress: Progress<'a>,
}

/// What a job leaves for its log and its exit code.
#[derive(Default, Serialize)]
pub(crate) struct Outcome {
    #[serde(flatten)]
    pub(crate) results: Results,
    /// Whether `record` should run next.
    pub(crate) record: bool,
    /// False where there was nothing to judge, or the policy is advisory.
    #[serde(skip)]
    pub(crate) is_binding: bool,
    #[serde(skip)]
    pub(crate) annotations: Vec<String>,
    #[serde(skip)]
    pub(super) summary: String,
}

impl Outcome {
    pub(super) fn idle(reason: &str) -> Self {
        Self {
            results: Results { version: 1, reason: reason.to_owned(), ..Results::default() },
            ..Self::default()
        }
    }

    pub(super) fn of(review: &Review, results: Results) -> Self {
        Self {
            annotations: annotations::of(&review.case.locks, &results),
            is_binding: review.policy().enforce,
            results,
            ..Self::default()
        }
    }
}

pub(super) const NO_PULL_REQUEST: &str = "this event is about no open pull request";

impl<'a> Job<'a> {
    pub(crate) fn new(runner: Runner, options: Options, progress: Progress<'a>) -> Result<Self> {
        Ok(Self { api: Api::new(&runner)?, event: Event::read(&runner)?, runner, options, progress })
    }

    pub(super) fn evidence_dir(&self) -> Result<PathBuf> {
        self.options.out.clone().map_or_else(|| self.runner.evidence_dir(), Ok)
    }

    /// Acts on the pull request, and again if it changed meanwhile: a slow run may have written over what a
    /// newer one said, and must then put it right. `act` is told whether this is such a later round.
    pub(super) fn until_settled(
        &self,
        mut act: impl FnMut(&Review, bool) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let Some(mut target) = Target::find(self)? else { return Ok(Outcome::idle(NO_PULL_REQUEST)) };
        for round in 0..MAX_ROUNDS {
            let acted = Review::of(self, &target).and_then(|review| act(&review, round > 0));
            let checked = acted.and_then(|outcome| Ok((outcome, target.read_again(self)?)));
            match checked.map_err(|error| self.shut(&target, error))? {
                (_, Some(now)) if !now.is_like(&target) => target = now,
                (outcome, _) => {
                    self.runner.add_summary(&outcome.summary)?;
                    return Ok(outcome);
                }
            }
        }
        Err(self.shut(
            &target,
            Error::new(Kind::Github, "the pull request keeps changing").hint("re-run the job"),
        ))
    }

    /// An earlier success must not outlive a run that could not check it.
    fn shut(&self, target: &Target, error: Error) -> Error {
        let status =
            status::new(self, target, State::Error, &format!("Could not check: {}", error.message), None);
        let text = markdown::error(&error, self.runner.run_url().as_deref());
        let told = self.api.add_status(target.commit(), &status).and_then(|()| {
            self.runner.add_summary(&text)?;
            let has_comment = target.group.is_none() && error.kind != Kind::Github;
            if has_comment {
                comment::write(self, target, &comment::seen(self, target), None, &text)
            } else {
                Ok(())
            }
        });
        match told {
            Err(also) if also.message != error.message => error.note(format!("and then: {also}")),
            _ => error,
        }
    }

    /// Posts the status and the comment for these results.
    pub(super) fn announce(
        &self,
        review: &Review,
        mut results: Results,
        phase: Option<Phase>,
        attachments: &Attachments,
    ) -> Result<Outcome> {
        let target = review.target;
        let is_recording = phase == Some(Phase::Recording);
        let state = match results.verdict {
            _ if is_recording => State::Pending,
            _ if !review.policy().enforce => State::Success,
            Verdict::Pass | Verdict::Waived => State::Success,
            // No comment can start a queue's run again, and those behind it would wait until it timed out.
            Verdict::Waiting if target.group.is_none() => State::Pending,
            Verdict::Waiting | Verdict::Fail => State::Failure,
        };
        let rival = if state == State::Success { target.rival(self)? } else { None };
        let stamp = phase.map(|phase| review.stamp(phase));
        if let Some(rival) = rival {
            results.notes.push(format!(
                "This commit is also the head of pull request {} into {}, and a status belongs to a commit, so \
                 this one does not set it. Push an empty commit, or close one of the two.",
                rival.number, rival.base.name
            ));
        } else {
            let words = describe(&results, is_recording, review.policy().enforce);
            status::post(self, target, &status::new(self, target, state, &words, stamp.as_deref()))?;
        }
        self.show(review, results, phase, attachments)
    }

    /// Writes the comment, and leaves the status as it is.
    pub(super) fn show(
        &self,
        review: &Review,
        mut results: Results,
        phase: Option<Phase>,
        attachments: &Attachments,
    ) -> Result<Outcome> {
        let (target, stamp) = (review.target, phase.map(|phase| review.stamp(phase)));
        let (asks, run_url) = (asks(review, &results), self.runner.run_url());
        let report = Report {
            plan: &review.case.plan,
            locks: &review.case.locks,
            results: &results,
            unlock: review.unlock.as_ref(),
            asks: &asks,
            is_recording: phase == Some(Phase::Recording),
            run_url: run_url.as_deref(),
            attachments,
        };
        if target.group.is_none() {
            let shown = Seen { digest: results.digest.clone(), commit: target.commit().to_owned() };
            let seen = [review.seen.as_slice(), &[shown]].concat();
            comment::write(self, target, &seen, stamp.as_deref(), &report.render(markdown::COMMENT_BYTES))?;
        }
        let summary = report.render(markdown::SUMMARY_BYTES);
        results.next =
            asks.iter().map(|ask| format!("a person comments `{}`", ask.line)).next().unwrap_or_default();
        Ok(Outcome { summary, ..Outcome::of(review, results) })
    }
}

fn describe(results: &Results, is_recording: bool, enforce: bool) -> String {
    let word = match results.verdict {
        _ if is_recording => "Recording:",
        Verdict::Pass => "Passed:",
        Verdict::Fail => "Failed:",
        Verdict::Waiting => "Waiting:",
        Verdict::Waived if results.reason.starts_with("by ") => "Waived",
        Verdict::Waived => "Waived:",
    };
    let against = results
        .external_urls
        .first()
        .filter(|_| results.verdict == Verdict::Pass && !results.workflows.is_empty());
    let against = against.map(|url| format!(" against {url}")).unwrap_or_default();
    format!("{}{word} {}{against}", if enforce { "" } else { "Advisory. " }, results.reason)
}

/// The lines that a person could paste now, the likeliest first.
fn asks(review: &Review, results: &Results) -> Vec<Ask> {
    if matches!(results.verdict, Verdict::Pass | Verdict::Waived) || review.target.group.is_some() {
        return Vec::new();
    }
    let needs = review.gate().rule(&results.workflows).needs;
    let is_barred = review.is_barred_fork() && needs.contains(&Need::Recording);
    let has_own_remedy = |need: &Need| matches!(need, Need::Approval | Need::Unlock | Need::Recording);
    let is_stuck = results.verdict == Verdict::Fail || !needs.iter().all(has_own_remedy) || is_barred;
    let reason = format!(" {REASON_PLACEHOLDER}");
    let options = [
        (needs.contains(&Need::Approval), DecisionKind::Approve, "approve the plan", ""),
        (
            needs.contains(&Need::Unlock),
            DecisionKind::Unlock,
            "accept the changes to tests and locked files",
            "",
        ),
        (is_stuck, DecisionKind::Waive, "let it through without a pass", &reason),
    ];
    let ask = |(_, kind, purpose, rest): (bool, DecisionKind, &'static str, &str)| Ask {
        purpose,
        line: format!("/diffproof {} {}{rest}", kind.verb(), review.case.digest_for(kind)),
        who: match (
            kind != DecisionKind::Approve && review.policy().require_code_owner,
            review.policy().author_may_approve,
        ) {
            (true, true) => "a code owner",
            (true, false) => "a code owner, other than the author,",
            (false, true) => "a person with write permission",
            (false, false) => "a person with write permission, other than the author,",
        },
    };
    options.into_iter().filter(|(applies, ..)| *applies).map(ask).collect()
}
