//! Progress, failures and the verdict on the terminal.

use std::collections::BTreeSet;
use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::plan::{reasons, section};
use super::style::{BAD, BOLD, COMMAND, DIM, GOOD, PLAIN, WAIT, paint, priority};
use super::wording::{comparison_with_base, seconds, status_word};
use crate::evidence::{Attempt, Failure, FailureKind, REPORT_FILE, Results, Status, Verdict, WorkflowResult};
use crate::plan::Plan;
use crate::record::Event;
use crate::text::{count, printable, shorten};

const MAX_FAILURES: usize = 3;
const MAX_WARNINGS: usize = 3;
const MAX_LOG_LINES: usize = 12;
const MAX_LIBRARY_FRAMES: usize = 3;
const SIGN_IN_HELP: &str = "if the page is behind a sign-in, declare a workflow that signs in, and name it in the \
    page's `needs:`, under `pages` in workflow-map.yaml";
const ECHOES: [&str; 2] = ["The above error occurred in", "caught the following error during render"];

pub(crate) fn progress(event: &Event) -> String {
    match event {
        Event::Doing(what) => paint(DIM, what),
        Event::Warning(what) => format!("{}: {}", paint(WAIT, "warning"), printable(what)),
        Event::Step(id, step) => {
            let mark = if step.passed { paint(GOOD, "✓") } else { paint(BAD, "✗") };
            format!(
                "  {mark} {} {} {}",
                paint(DIM, format!("{id} ›")),
                printable(&step.name),
                paint(DIM, seconds(step.duration_ms))
            )
        }
        Event::Retrying(result) => {
            format!("  {} {}", paint(WAIT, "↻"), paint(DIM, format!("{} › failed, so once more", result.id)))
        }
        Event::Settled(result) => {
            format!("  {}", paint(DIM, format!("{}: {}", result.id, status_word(result.status))))
        }
    }
}

pub(crate) fn render(results: &Results, plan: &Plan) -> String {
    let mut shown = String::new();
    for result in results.workflows.iter().filter(|result| result.status == Status::Flaky) {
        shown.extend(result.first_attempt.iter().map(|first| failures(results, plan, result, first)));
    }
    for result in results.workflows.iter().filter(|result| result.status == Status::Failed) {
        shown += &failures(results, plan, result, &result.attempt);
    }
    let width =
        results.workflows.iter().map(|result| result.id.chars().count()).max().unwrap_or_default().min(40);
    shown += &section("Workflows", results.workflows.iter().map(|result| row(result, width)));
    let compared = results.workflows.iter().filter_map(|result| {
        let found = result.differences.as_ref()?;
        let first_fault = found.layout.first().map(|fault| format!("; {fault}")).unwrap_or_default();
        let summary = paint(if found.is_empty() { DIM } else { WAIT }, found.summary() + &first_fault);
        Some(format!("{}  {summary}", paint(PLAIN, format!("{:<width$}", result.id))))
    });
    shown += &section(&format!("Compared with {}", results.base), compared);
    shown += &section("Warnings", warnings(results));
    shown += &section(
        "Left out",
        results.left_out.iter().map(|page| {
            format!("{}  {}: {}", priority(page.priority), printable(&page.pattern), printable(&page.reason))
        }),
    );
    shown += &super::coverage::render(results);

    let (style, word) = match results.verdict {
        Verdict::Pass => (GOOD, "pass"),
        Verdict::Fail => (BAD, "fail"),
        Verdict::Waiting => (WAIT, "waiting"),
        Verdict::Waived => (WAIT, "waived"),
    };
    let _ = writeln!(shown, "\n{}: {}", paint(style, word), paint(BOLD, &results.reason));
    let against =
        results.external_urls.iter().map(|url| format!("Against {url}, which diffproof did not start."));
    for note in results.notes.iter().cloned().chain(against) {
        let _ = writeln!(shown, "  {}", printable(&note));
    }
    if let Some(out) = &results.out {
        let _ = writeln!(shown, "report: {}", out.join(REPORT_FILE).display());
    }
    if !results.next.is_empty() {
        let _ = writeln!(shown, "next: {}", paint(COMMAND, &results.next));
    }
    shown.trim_start_matches('\n').to_owned()
}

/// What failed nothing, each once however many workflows had it.
fn warnings(results: &Results) -> impl Iterator<Item = String> {
    let attempts = results.workflows.iter().map(|result| &result.attempt);
    let all = attempts.flat_map(|attempt| attempt.old_errors.iter().chain(&attempt.warnings));
    let distinct = BTreeSet::from_iter(all.filter_map(|warning| warning.message.lines().next()));
    let rest = distinct.len().checked_sub(MAX_WARNINGS).filter(|rest| *rest > 0);
    let listed = distinct.into_iter().take(MAX_WARNINGS).map(|line| paint(DIM, shorten(line, 160)));
    listed.chain(rest.map(|rest| paint(DIM, format!("and {rest} more, in the report"))))
}

fn row(result: &WorkflowResult, width: usize) -> String {
    let style = match result.status {
        Status::Passed => GOOD,
        Status::Failed => BAD,
        Status::Flaky | Status::NotRun => WAIT,
    };
    let attempt = &result.attempt;
    let mut facts = Vec::new();
    if result.status != Status::NotRun {
        facts.push(count(attempt.assertions, "assertion"));
        facts.extend((attempt.proof == crate::evidence::Proof::LoadOnly).then(|| "load only".to_owned()));
        facts.push(seconds(attempt.duration_ms));
    }
    facts.extend(
        (!attempt.old_errors.is_empty())
            .then(|| format!("{} that the base has too", count(attempt.old_errors.len(), "error"))),
    );
    facts.extend((!attempt.warnings.is_empty()).then(|| count(attempt.warnings.len(), "warning")));
    facts.extend(attempt.sightings.iter().map(|text| {
        format!("{} \"{}\"", if text.seen { "saw" } else { "did not see" }, shorten(&text.text, 40))
    }));
    facts.extend(result.note.clone());
    let rank = result.priority.map(priority).unwrap_or_default();
    format!(
        "{} {rank}  {}  {}",
        paint(style, format!("{:<7}", status_word(result.status))),
        paint(PLAIN, format!("{:<width$}", result.id)),
        paint(DIM, facts.join(", "))
    )
}

fn failures(results: &Results, plan: &Plan, result: &WorkflowResult, attempt: &Attempt) -> String {
    let all = &attempt.failures;
    let mut distinct: Vec<&Failure> = Vec::new();
    for failure in all.iter().filter(|failure| !is_echo(failure, all)) {
        if !distinct.iter().any(|known| known.message == failure.message) {
            distinct.push(failure);
        }
    }
    let mut shown = String::new();
    for (index, failure) in distinct.iter().take(MAX_FAILURES).enumerate() {
        shown += &diagnostic(results, plan, result, attempt, failure, index == 0);
        shown += "\n\n";
    }
    if distinct.len() > MAX_FAILURES {
        let _ = writeln!(shown, "and {} more, in the report\n", distinct.len() - MAX_FAILURES);
    }
    shown.strip_suffix('\n').map_or(shown.clone(), |shown| format!("\n{shown}"))
}

/// Frameworks log an uncaught error again, in words of their own.
fn is_echo(failure: &Failure, all: &[Failure]) -> bool {
    let repeats = |thrown: &Failure| {
        let is_about_it = failure.message.contains(&thrown.message)
            || ECHOES.iter().any(|words| failure.message.contains(words));
        thrown.kind == FailureKind::PageError && thrown.step == failure.step && is_about_it
    };
    failure.kind == FailureKind::ConsoleError && all.iter().any(repeats)
}

/// Without the frames of dependencies, unless there are no others. The report has them all.
fn short_log(log: &[String]) -> Vec<&str> {
    let lines = log.iter().flat_map(|entry| entry.lines());
    let is_library = |line: &&str| line.starts_with("at ") && line.contains("node_modules");
    let own = Vec::from_iter(lines.clone().filter(|line| !is_library(line)).take(MAX_LOG_LINES));
    if own.is_empty() { lines.take(MAX_LIBRARY_FRAMES).collect() } else { own }
}

fn diagnostic(
    results: &Results,
    plan: &Plan,
    result: &WorkflowResult,
    attempt: &Attempt,
    failure: &Failure,
    is_first: bool,
) -> String {
    let workflow = plan.workflow(&result.id);
    let message = printable(&shorten(&failure.message, 2000));
    let (headline, details) = message.split_once('\n').unwrap_or((&message, ""));
    let (level, fate) = match result.status {
        Status::Flaky => (Level::WARNING, "failed, then passed on its retry".to_owned()),
        _ => (Level::ERROR, comparison_with_base(result, &results.base)),
    };
    let title = printable(&format!("`{}` {fate}", result.id));
    let mut group = annotate_snippets::Group::with_title(level.primary_title(title).id(failure.kind.name()));

    let script = workflow.and_then(|workflow| workflow.script.as_ref());
    let place = failure.source.as_ref().zip(script).filter(|(at, script)| at.path == script.path);
    let line = place
        .and_then(|(at, script)| Some((at, printable(script.source.lines().nth(at.line.checked_sub(1)?)?))));
    let (mut notes, log) = (Vec::new(), short_log(&failure.log));
    if let Some((at, line)) = line {
        let start = line.len() - line.trim_start().len();
        let span = AnnotationKind::Primary.span(start..line.trim_end().len().max(start)).label(headline);
        group = group
            .element(Snippet::source(line).path(printable(&at.path)).line_start(at.line).annotation(span));
    } else {
        notes.push(headline.to_owned());
        let place = failure.source.as_ref().map(|at| format!("{}:{}:{}", at.path, at.line, at.column));
        let is_news = |place: &String| log.first().is_none_or(|frame| !frame.contains(place));
        notes.extend(place.filter(is_news).map(|place| format!("at {place}")));
    }
    notes.extend((!details.trim().is_empty()).then(|| details.trim().to_owned()));
    notes.extend((!log.is_empty()).then(|| log.join("\n")));
    notes.extend(
        failure
            .step
            .and_then(|step| attempt.steps.get(step))
            .map(|step| format!("in the step \"{}\"", step.name)),
    );
    notes.extend(
        workflow
            .filter(|_| is_first)
            .and_then(|workflow| reasons(plan, workflow).into_iter().next())
            .map(|reason| format!("planned because {reason}")),
    );
    group = group.elements(notes.iter().map(|note| Level::NOTE.message(printable(note))));
    if failure.kind == FailureKind::DidNotArrive && workflow.is_some_and(|it| it.needs.is_none()) {
        group = group.element(Level::HELP.message(SIGN_IN_HELP));
    }
    Renderer::styled().render(&[group])
}
