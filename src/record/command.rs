//! A workflow that is the team's own test command, judged by the JUnit file that it writes.

use std::path::Path;
use std::time::{Duration, Instant};

use super::app::{RunningApp, masked};
use crate::error::Result;
use crate::evidence::junit::{self, Outcome};
use crate::evidence::{Attempt, Failure, FailureKind, Proof, Step};
use crate::plan::Workflow;
use crate::process;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15 * 60);

pub(super) fn run(
    app: &RunningApp,
    line: &str,
    workflow: &Workflow,
    tree: &Path,
    dir: &Path,
) -> Result<Attempt> {
    let name = workflow.junit.as_deref().unwrap_or_default();
    let results = tree.join(name);
    let written_at = || results.metadata().and_then(|file| file.modified()).ok();
    let (before, began) = (written_at(), Instant::now());
    let timeout = workflow.timeout.unwrap_or(DEFAULT_TIMEOUT);
    let mut command = app.shell(line);
    command.env("DIFFPROOF_BASE_URL", app.address.base.as_str().trim_end_matches('/'));
    let finished = process::run(&mut command, b"", timeout)?;
    let output = masked(&format!("{}{}", finished.stdout, finished.stderr), &app.secrets);
    fs_err::write(dir.join("output.log"), &output)?;

    let mut attempt = Attempt {
        proof: Proof::Exercised,
        duration_ms: began.elapsed().as_millis() as u64,
        ..Attempt::default()
    };
    let lines: Vec<&str> = output.lines().collect();
    let log: Vec<String> =
        lines[lines.len().saturating_sub(10)..].iter().map(|line| (*line).to_owned()).collect();
    let failure = |kind, message: String| Failure { log: log.clone(), ..Failure::new(kind, message) };
    let Some(status) = finished.status else {
        attempt.failures.push(failure(
            FailureKind::Limit,
            format!("`{line}` did not end within {} s", timeout.as_secs()),
        ));
        return Ok(attempt);
    };
    // A file that an earlier run left says nothing about this one.
    if written_at() == before {
        attempt.failures.push(failure(
            FailureKind::NoEvidence,
            format!("`{line}` ended ({status}) without writing {name}"),
        ));
        return Ok(attempt);
    }
    if fs_err::metadata(&results)?.len() <= junit::MAX_BYTES {
        let copy = masked(&crate::text::decode(&fs_err::read(&results)?), &app.secrets);
        fs_err::write(dir.join("junit.xml"), copy)?;
    }
    match junit::read(&results) {
        Ok(tests) => tests.iter().for_each(|test| add_test(&mut attempt, test, app)),
        Err(error) => attempt.failures.push(failure(FailureKind::NoEvidence, error.message)),
    }
    if attempt.failures.is_empty() && attempt.assertions == 0 {
        attempt.failures.push(failure(FailureKind::NoAssertions, format!("`{line}` ran no test")));
    } else if attempt.failures.is_empty() && !status.success() {
        attempt.failures.push(failure(
            FailureKind::TestFailed,
            format!("`{line}` failed ({status}), though its tests passed"),
        ));
    }
    Ok(attempt)
}

fn add_test(attempt: &mut Attempt, test: &junit::TestCase, app: &RunningApp) {
    if test.outcome == Outcome::Skipped {
        return;
    }
    let name = masked(&test.name, &app.secrets);
    if let Outcome::Failed(message) = &test.outcome {
        let message = format!("{name}: {}", masked(message, &app.secrets));
        attempt.failures.push(Failure {
            step: Some(attempt.steps.len()),
            ..Failure::new(FailureKind::TestFailed, message)
        });
    }
    attempt.assertions += 1;
    attempt.steps.push(Step { name, passed: test.outcome == Outcome::Passed, ..Step::default() });
}
