//! `junit.xml`: one test for each workflow, and one for the verdict.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};

use crate::error::{Error, Kind, Result};
use crate::evidence::{Attempt, Results, Status, Verdict, WorkflowResult};

pub(super) fn render(results: &Results) -> Result<String> {
    let mut suite = TestSuite::new("diffproof");
    suite.add_property(("digest", results.digest.as_str()));
    suite.add_test_cases(results.workflows.iter().map(test_case));
    // Skipped tests read as green, so a gate that is still shut says so itself.
    let is_told = results.workflows.iter().any(|result| result.status == Status::Failed);
    if matches!(results.verdict, Verdict::Waiting | Verdict::Fail) && !is_told {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(results.reason.as_str()).set_description(results.next.as_str());
        suite.add_test_case(TestCase::new("the gate", status));
    }
    let mut report = Report::new("diffproof");
    report.add_test_suite(suite).set_time(Duration::from_millis(results.duration_ms));
    report.to_string().map_err(|error| Error::caused_by(Kind::Io, &error))
}

fn test_case(result: &WorkflowResult) -> TestCase {
    let mut status = match result.status {
        Status::Passed | Status::Flaky => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::NotRun => TestCaseStatus::skipped(),
    };
    if let Some(first) = result.attempt.failures.first() {
        status
            .set_type(first.kind.name())
            .set_message(first.message.as_str())
            .set_description(messages(&result.attempt));
    }
    if let Some(first) = result.first_attempt.as_ref().filter(|_| result.status == Status::Flaky) {
        let mut rerun = TestRerun::new(NonSuccessKind::Failure);
        rerun.set_description(messages(first));
        status.add_rerun(rerun);
    }
    let mut case = TestCase::new(result.id.as_str(), status);
    case.set_classname("diffproof")
        .set_assertions(result.attempt.assertions)
        .set_time(Duration::from_millis(result.attempt.duration_ms));
    case
}

fn messages(attempt: &Attempt) -> String {
    let lines =
        attempt.failures.iter().flat_map(|failure| std::iter::once(&failure.message).chain(&failure.log));
    lines.map(String::as_str).collect::<Vec<_>>().join("\n")
}
