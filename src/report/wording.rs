//! Phrases that every kind of report shares.

use crate::evidence::{BaseOutcome, Status, WorkflowResult};

pub(crate) fn status_word(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::Flaky => "flaky",
        Status::NotRun => "not run",
    }
}

/// Whose fault a failure is, as far as the base can tell.
pub(crate) fn comparison_with_base(result: &WorkflowResult, base: &str) -> String {
    match result.on_base.as_ref().map(|on_base| on_base.outcome) {
        Some(BaseOutcome::Passes) => format!("passes on {base} and fails here"),
        Some(BaseOutcome::FailsAlike) => format!("is already failing on {base}"),
        Some(BaseOutcome::FailsDifferently) => format!("fails here, and in another way on {base}"),
        None if result.attempt.broke_off => "broke off".to_owned(),
        None => "failed".to_owned(),
    }
}

/// "0 of 3 ran" would read as a finding where nothing is known.
pub(crate) fn lines_ran(ran: usize, not_run: usize, unobserved: usize) -> String {
    let lines = crate::text::count(ran + not_run + unobserved, "changed line");
    if ran + not_run == 0 {
        format!("{lines} could not be observed")
    } else {
        format!("{ran} of {lines} ran")
    }
}

pub(crate) fn seconds(milliseconds: u64) -> String {
    format!("{:.1} s", milliseconds as f64 / 1000.0)
}

/// As in "3–5, 9".
pub(crate) fn spans(lines: &[usize]) -> String {
    let span = |run: &[usize]| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    };
    crate::text::some_of(&Vec::from_iter(lines.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(span)), 12)
}
