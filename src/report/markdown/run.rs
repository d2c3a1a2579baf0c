//! What the recording found.

use std::collections::BTreeMap;

use super::escape::{block, code, sentence, text};
use super::page::Page;
use super::plan::name;
use crate::evidence::{FileCoverage, Proof, Results, Status, WorkflowResult};
use crate::report::wording::spans;
use crate::report::wording::{comparison_with_base, lines_ran, seconds, status_word};
use crate::text::{count, shorten};

const MAX_FAILURES: usize = 3;
const MAX_LOG_LINES: usize = 6;

/// Failures first, so that a full page never leaves them out.
pub(super) fn table(page: &mut Page, results: &Results) {
    let mut sorted = Vec::from_iter(&results.workflows);
    sorted.sort_by_key(|result| result.status != Status::Failed);
    page.section("| Result | | Workflow | Proof |\n|---|---|---|---|\n", sorted.into_iter().map(row), 20);
}

fn row(result: &WorkflowResult) -> String {
    let attempt = &result.attempt;
    let mark = match result.status {
        Status::Passed => "✅",
        Status::Failed => "❌",
        Status::Flaky => "⚠️",
        Status::NotRun => "⏸️",
    };
    let has_run = result.status != Status::NotRun;
    let facts = [
        has_run.then(|| count(attempt.assertions, "assertion")),
        (has_run && attempt.proof == Proof::LoadOnly).then(|| "load only".to_owned()),
        has_run.then(|| seconds(attempt.duration_ms)),
        (!attempt.old_errors.is_empty())
            .then(|| format!("{} that the base has too", count(attempt.old_errors.len(), "error"))),
        (!attempt.warnings.is_empty()).then(|| count(attempt.warnings.len(), "warning")),
        result.differences.as_ref().map(|differences| sentence(&differences.summary())),
        result.note.as_deref().map(sentence),
    ];
    format!(
        "| {mark} {} | {} | {} | {} |",
        status_word(result.status),
        result.priority.map(|priority| format!("**{priority:?}**")).unwrap_or_default(),
        name(&result.id, &result.title),
        Vec::from_iter(facts.into_iter().flatten()).join(", ")
    )
}

pub(super) fn failures(page: &mut Page, results: &Results) {
    let describe = |result: &WorkflowResult| {
        let mut shown =
            format!("#### {} {}\n", code(&result.id), text(&comparison_with_base(result, &results.base)));
        for failure in result.attempt.failures.iter().take(MAX_FAILURES) {
            let step = failure.step.and_then(|step| result.attempt.steps.get(step));
            let step = step.map(|step| format!(" in the step “{}”", text(&step.name))).unwrap_or_default();
            let source = failure
                .source
                .as_ref()
                .map(|at| format!(" at {}", code(&format!("{}:{}", at.path, at.line))));
            let log = failure.log.iter().take(MAX_LOG_LINES).map(|line| shorten(line, 200));
            let said = Vec::from_iter(std::iter::once(shorten(&failure.message, 800)).chain(log)).join("\n");
            shown += &format!(
                "\n**{}**{step}{}\n\n{}",
                failure.kind.name(),
                source.unwrap_or_default(),
                block("text", &said)
            );
        }
        shown
    };
    page.section(
        "",
        results.workflows.iter().filter(|result| result.status == Status::Failed).map(describe),
        20,
    );
}

pub(super) fn coverage(page: &mut Page, results: &Results) {
    let files = &results.coverage;
    let (ran, not_run, unobserved) = FileCoverage::totals(files);
    if ran + not_run + unobserved == 0 {
        return;
    }
    page.paragraph(&format!("**{}.**", lines_ran(ran, not_run, unobserved)));
    let row = |file: &FileCoverage| {
        let cells = [&file.not_run, &file.ran_in_part(), &file.unobserved].map(|lines| spans(lines));
        let has_any = cells.iter().any(|cell| !cell.is_empty());
        has_any.then(|| format!("| {} | {} |", code(&file.path), cells.join(" | ")))
    };
    let header = "| File | Did not run | Ran in part | Could not be observed |\n|---|---|---|---|\n";
    page.section(header, files.iter().filter_map(row), 6);
}

pub(super) fn replays(page: &mut Page, results: &Results, scripts: &BTreeMap<String, String>) {
    let mut sorted = Vec::from_iter(&results.workflows);
    sorted.sort_by_key(|result| result.status != Status::Failed);
    let folded = sorted.into_iter().filter_map(|result| {
        let script = block("ts", scripts.get(&result.id)?);
        let summary = format!("Replay <code>{}</code> with Playwright", text(&result.id));
        Some(format!("<details><summary>{summary}</summary>\n\n{script}\n</details>\n"))
    });
    page.section("", folded, 100);
}
