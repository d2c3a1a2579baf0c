//! The commit status that branch protection requires. It is also the gate's only memory between runs.

use super::Job;
use super::api::{CommitStatus, State};
use super::review::Review;
use super::target::Target;
use crate::digest;
use crate::error::Result;
use crate::text::{printable, shorten};

/// In the name of the status, it stands for the base branch.
pub(super) const BASE_PLACEHOLDER: &str = "{base}";
const MAX_DESCRIPTION: usize = 140;
const KEY_DIGITS: usize = 12;

/// How far the recording of a plan has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Recording,
    Passed,
    Failed,
}

impl Review<'_> {
    /// Ends a description, as in `[passed 1a2b3c4d5e6f]`. It names the plan, the tree, the base and the preview.
    pub(super) fn stamp(&self, phase: Phase) -> String {
        let word = match phase {
            Phase::Recording => "run",
            Phase::Passed => "passed",
            Phase::Failed => "failed",
        };
        format!("[{word} {}]", &digest::of(&(self.key(), &self.target.pull.base.name))[..KEY_DIGITS])
    }

    /// None if the status is about something else.
    pub(super) fn phase_of(&self, status: &CommitStatus) -> Option<Phase> {
        let description = status.description.as_deref()?;
        [Phase::Recording, Phase::Passed, Phase::Failed]
            .into_iter()
            .find(|phase| description.ends_with(&self.stamp(*phase)))
    }
}

fn context(job: &Job, target: &Target) -> String {
    job.options.context.replace(BASE_PLACEHOLDER, &target.pull.base.name)
}

/// Newest first.
pub(super) fn history(job: &Job, target: &Target) -> Result<Vec<CommitStatus>> {
    job.api.statuses(target.commit(), &context(job, target))
}

pub(super) fn new(
    job: &Job,
    target: &Target,
    state: State,
    words: &str,
    stamp: Option<&str>,
) -> CommitStatus {
    CommitStatus {
        context: context(job, target),
        state,
        description: Some(describe(words, stamp)),
        target_url: job.runner.run_url(),
    }
}

/// A commit takes only 1,000 statuses, so one that says nothing new is not posted.
pub(super) fn post(job: &Job, target: &Target, status: &CommitStatus) -> Result<()> {
    let says_the_same =
        |last: &CommitStatus| last.state == status.state && last.description == status.description;
    if history(job, target)?.first().is_some_and(says_the_same) {
        return Ok(());
    }
    job.api.add_status(target.commit(), status)
}

fn describe(words: &str, stamp: Option<&str>) -> String {
    // GitHub refuses four-byte characters here, and without brackets no text can pass for a stamp.
    let plain = |c| match c {
        '[' => '(',
        ']' => ')',
        '\n' | '\t' => ' ',
        _ if c.len_utf8() == 4 => '\u{fffd}',
        _ => c,
    };
    let words: String = printable(words).chars().map(plain).collect();
    let stamp = stamp.map(|stamp| format!(" {stamp}")).unwrap_or_default();
    format!("{}{stamp}", shorten(&words, MAX_DESCRIPTION - stamp.len() - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_fits_and_keeps_its_stamp() {
        let description = describe(&"é🍵\n".repeat(100), Some("[failed 0123456789ab]"));
        assert_eq!(description.chars().count(), MAX_DESCRIPTION);
        assert!(description.ends_with("… [failed 0123456789ab]"));
        assert!(!description.contains(['🍵', '\n']));
        assert_eq!(describe("by ada: [passed 0123456789ab]", None), "by ada: (passed 0123456789ab)");
    }
}
