//! From a session's journal to its verdict, its report and its scripts.

use std::path::Path;

use super::writer::Writer;
use super::{Journal, State};
use crate::error::Result;
use crate::evidence::capture::{Mask, Spool};
use crate::evidence::{Attempt, Failure, FailureKind, Manifest, Proof, Results, Verdict, WorkflowResult};
use crate::record::workflow::replay::{self, Rules};
use crate::report;
use crate::text::count;

/// Ends a session that the daemon has closed or lost, and writes its evidence, also to `out` if that is given.
pub(crate) fn conclude(journal: &mut Journal, out: Option<&Path>) -> Result<Results> {
    let dir = journal.evidence_dir();
    if journal.state != State::Closed {
        journal.note_break();
        Spool::open(&journal.spool_dir())?.finish(&dir, &Mask::default())?;
        journal.state = State::Closed;
        journal.save()?;
    }
    let _ = std::fs::remove_dir_all(journal.spool_dir());
    let (body, _) = Writer::new(journal).script(&journal.script);
    let provide = if body.contains("provide(") { "const provide = () => {};\n" } else { "" };
    let body = format!("test.setTimeout({}_000);\n{provide}{body}", 30 + 10 * journal.script.len());
    fs_err::write(
        dir.join(replay::FILE),
        replay::spec(&journal.name, &body, &Rules { hosts: &journal.hosts, allow: &journal.allow }),
    )?;
    for stale in ["results.json", "report.html", "junit.xml"] {
        let _ = std::fs::remove_file(dir.join(stale));
    }

    let mut results = results_of(journal, Manifest::of(&dir)?);
    report::write(&dir, &results, &report::Context::default())?;
    if let Some(out) = out {
        results.workflows[0].files.copy(&dir, out)?;
        // The manifest leaves out an empty file.
        fs_err::create_dir_all(out)?;
        fs_err::copy(dir.join("console.jsonl"), out.join("console.jsonl"))?;
        results.out = Some(crate::process::real_path(out)?);
        report::write(out, &results, &report::Context::default())?;
    }
    Ok(results)
}

impl Journal {
    /// Its attempt, which cannot pass without an assertion.
    pub(crate) fn judged(&self) -> Attempt {
        let mut attempt = Attempt { proof: Proof::Exercised, ..self.attempt.clone() };
        if attempt.failures.is_empty() && attempt.assertions == 0 {
            let message = if attempt.steps.is_empty() {
                "the session has no steps"
            } else {
                "the session asserted nothing: no step called `expect`"
            };
            attempt.failures.push(Failure::new(FailureKind::NoAssertions, message));
        }
        attempt
    }
}

fn results_of(journal: &Journal, files: Manifest) -> Results {
    let mut attempt = journal.judged();
    attempt
        .warnings
        .extend(journal.gaps().into_iter().map(|gap| Failure::new(FailureKind::NoAssertions, gap)));
    let (verdict, reason) = match attempt.failures.first() {
        Some(failure) => (Verdict::Fail, failure.message.lines().next().unwrap_or_default().to_owned()),
        None => (
            Verdict::Pass,
            format!(
                "{} passed, with {}",
                count(attempt.steps.len(), "step"),
                count(attempt.assertions, "assertion")
            ),
        ),
    };
    let duration_ms = attempt.duration_ms;
    let mut workflow = WorkflowResult {
        id: journal.id.clone(),
        title: journal.name.clone(),
        dir: ".".to_owned(),
        attempt,
        files,
        ..WorkflowResult::default()
    };
    workflow.settle();
    Results {
        version: 1,
        verdict,
        reason,
        duration_ms,
        started_at: Some(journal.started_at.to_string()),
        out: Some(journal.evidence_dir()),
        workflows: vec![workflow],
        ..Results::default()
    }
}
