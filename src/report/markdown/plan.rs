//! The plan, its questions and the lock findings.

use super::escape::{block, code, sentence, text};
use super::page::Page;
use crate::locks::{Finding, Locks};
use crate::plan::{Plan, Workflow};
use crate::report::plan::reasons;
use crate::text::{count, shorten};

const MAX_CHECKS: usize = 8;
const MAX_QUOTED_LINES: usize = 15;

pub(super) fn table(page: &mut Page, plan: &Plan, is_folded: bool) {
    let head = "| | Workflow | Entry | Checks | Because |\n|---|---|---|---|---|\n";
    let rows = plan.workflows.iter().map(|workflow| row(plan, workflow));
    if is_folded {
        page.folded("The plan", head, rows, 10);
    } else {
        page.section(head, rows, 35);
    }
    if plan.unsampled > 0 {
        let more = count(plan.unsampled, "affected page");
        page.paragraph(&format!("The plan reaches every changed symbol, and stands in for {more} more."));
    }
}

fn row(plan: &Plan, workflow: &Workflow) -> String {
    let lines = |lines: &[String]| Vec::from_iter(lines.iter().map(|line| sentence(line))).join("<br>");
    let mut checks = workflow.check_summary();
    if checks.len() > MAX_CHECKS {
        let rest = checks.split_off(MAX_CHECKS);
        checks.push(format!("and {} more", rest.len()));
    }
    let entry = workflow.entry.as_deref().map_or_else(|| "its own".to_owned(), code);
    let after =
        workflow.needs.as_ref().map(|needed| format!("<br>after {}", code(needed))).unwrap_or_default();
    format!(
        "| **{:?}** | {} | {entry}{after} | {} | {} |",
        workflow.priority,
        name(&workflow.id, &workflow.title),
        lines(&checks),
        lines(&reasons(plan, workflow))
    )
}

pub(super) fn name(id: &str, title: &str) -> String {
    if title == id { code(id) } else { format!("{}<br>{}", code(id), text(title)) }
}

/// What the plan does not prove.
pub(super) fn gaps(page: &mut Page, plan: &Plan) {
    if plan.qa_needed && plan.workflows.is_empty() {
        page.paragraph("**This plan can record nothing.** Once approved it is waived, never passed.");
    } else if plan.leaves_out_p0() {
        page.paragraph(
            "**This plan leaves out a P0 page.** Once the rest has passed it is waived, never passed.",
        );
    }
    let left_out = plan
        .left_out
        .iter()
        .map(|gap| format!("- **{:?}** {}: {}", gap.priority, code(&gap.pattern), sentence(&gap.reason)));
    let removed = plan.removed_pages().map(|gone| format!("- {} was removed", code(&gone.pattern)));
    page.section("#### Not entered\n\n", left_out.chain(removed), 8);
    let questions = plan.questions.iter().map(|question| {
        format!("{}\n\n{}", sentence(&question.text), block("yaml", &shorten(&question.hint, 1000)))
    });
    page.section(
        "#### Questions\n\nEach has the line of `workflow-map.yaml` that answers it.\n\n",
        questions,
        10,
    );
}

pub(super) fn findings(page: &mut Page, locks: &Locks) {
    let in_full = |finding: &Finding| format!("{}\n\n{}", heading(finding), quote(finding));
    page.section("#### Changes to tests and locked files\n\n", locks.blocking().map(in_full), 20);
    let unlocked = Vec::from_iter(locks.findings.iter().filter(|finding| finding.unlocked));
    let lines = unlocked.iter().map(|finding| format!("- {}", heading(finding)));
    page.folded(&count(unlocked.len(), "unlocked finding"), "", lines, 4);
    let unchecked =
        locks.unchecked.iter().map(|file| format!("- {}: {}", code(&file.path), sentence(&file.reason)));
    page.folded("Tests that could not be checked", "", unchecked, 2);
}

fn heading(finding: &Finding) -> String {
    let place = code(&format!("{}:{}", finding.path, finding.line));
    format!("**{}** in {place}: {}", finding.rule, sentence(&finding.message))
}

fn quote(finding: &Finding) -> String {
    let sides = [("-", &finding.before), ("+", &finding.after), ("", &finding.diff)];
    let mut lines = sides.into_iter().flat_map(|(mark, side)| {
        side.iter().flat_map(|side| side.lines()).map(move |line| format!("{mark}{}", shorten(line, 200)))
    });
    let mut shown = Vec::from_iter(lines.by_ref().take(MAX_QUOTED_LINES));
    shown.extend(lines.next().map(|_| "…".to_owned()));
    if shown.is_empty() { String::new() } else { block("diff", &shown.join("\n")) }
}

/// What a reviewer looks up only when in doubt.
pub(super) fn details(page: &mut Page, plan: &Plan) {
    let commands = plan.apps.iter().map(|app| &app.config).flat_map(|app| {
        let lines = [&app.install, &app.setup, &app.start, &app.teardown].into_iter().flatten();
        lines.map(|line| format!("- {} in {}", code(line), code(&app.root)))
    });
    page.folded("The commands that recording runs", "", commands, 3);
    let overlap = plan.overlap.iter().map(|symbol| format!("- {}", code(symbol)));
    page.folded("Also changed on the base since this branch began", "", overlap, 2);
    let files = Vec::from_iter(plan.files.iter().filter(|file| !file.needs_qa()));
    let lines = files.iter().map(|file| format!("- {}: {}", code(&file.path), sentence(&file.reason)));
    page.folded(&format!("No QA needed for {}", count(files.len(), "file")), "", lines, 5);
}
