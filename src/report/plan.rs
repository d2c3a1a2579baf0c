//! The plan on the terminal.

use std::fmt::Write;

use super::style::{BOLD, COMMAND, DIM, GOOD, PLAIN, WAIT, paint, priority};
use crate::plan::{Cause, Plan, Workflow};
use crate::text::{count, some_of};

/// `diffproof why` shows the whole chain.
const MAX_LINKS: usize = 5;
const MAX_REASONS: usize = 4;
const MAX_LISTED_FILES: usize = 12;

pub(crate) fn render(plan: &Plan, base: &str) -> String {
    let changed = count(plan.files.len(), "changed file");
    let mut shown = if plan.qa_needed {
        format!(
            "{} against {}: {} for {changed}\n",
            paint(BOLD, format!("Plan {}", plan.digest)),
            paint(PLAIN, base),
            count(plan.workflows.len(), "workflow")
        )
    } else if plan.files.is_empty() {
        format!("Nothing differs from {}: {}\n", paint(PLAIN, base), paint(GOOD, "no browser QA needed"))
    } else {
        format!("{changed} against {}: {}\n", paint(PLAIN, base), paint(GOOD, "no browser QA needed"))
    };
    for workflow in &plan.workflows {
        shown += &render_workflow(plan, workflow);
    }
    if plan.unsampled > 0 {
        let _ = writeln!(
            shown,
            "\nThese reach every changed symbol, and stand in for {} more.",
            count(plan.unsampled, "affected page")
        );
    }
    if plan.qa_needed && plan.workflows.is_empty() {
        let _ = writeln!(
            shown,
            "\n{}",
            paint(WAIT, "This plan can record nothing. Once approved it is waived, never passed.")
        );
    } else if plan.leaves_out_p0() {
        let _ = writeln!(
            shown,
            "\n{}",
            paint(
                WAIT,
                "This plan leaves out a P0 page. Once the rest has passed it is waived, never passed."
            )
        );
    }

    let left_out = plan.left_out.iter().map(|page| {
        format!("{}  {}: {}", priority(page.priority), paint(BOLD, &page.pattern), paint(PLAIN, &page.reason))
    });
    shown += &section("Left out", left_out);
    shown += &section("Removed pages", plan.removed_pages().map(|page| paint(PLAIN, &page.pattern)));
    let questions = plan
        .questions
        .iter()
        .map(|question| format!("{}\n    {}", paint(PLAIN, &question.text), paint(COMMAND, &question.hint)));
    shown += &section("Questions, each with the line of workflow-map.yaml that answers it", questions);
    let specs = plan
        .offered_specs
        .iter()
        .take(MAX_LISTED_FILES)
        .map(|spec| format!("{}\n    {}", paint(PLAIN, &spec.path), paint(COMMAND, &spec.hint)));
    shown += &section("Your own specs that visit these pages, and how to record them too", specs);
    shown += &section(
        &format!("Also changed on {base} since this branch began"),
        plan.overlap.iter().map(|symbol| paint(PLAIN, symbol)),
    );

    for (title, ignored) in
        [("Not verified here", true), (if plan.qa_needed { "No QA needed for" } else { "Because" }, false)]
    {
        let files: Vec<_> =
            plan.files.iter().filter(|file| !file.needs_qa() && file.ignored == ignored).collect();
        let listed = files
            .iter()
            .take(MAX_LISTED_FILES)
            .map(|file| format!("{}  {}", paint(PLAIN, &file.path), paint(DIM, &file.reason)));
        let rest = files
            .len()
            .checked_sub(MAX_LISTED_FILES)
            .filter(|rest| *rest > 0)
            .map(|rest| format!("and {rest} more, in `--json`"));
        shown += &section(title, listed.chain(rest));
    }
    shown + &section("Notes", plan.notes.iter().map(|note| paint(PLAIN, note)))
}

pub(super) fn section(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().flat_map(|line| ["  ".to_owned(), line, "\n".to_owned()]).collect();
    if body.is_empty() { body } else { format!("\n{}\n{body}", paint(BOLD, title)) }
}

fn render_workflow(plan: &Plan, workflow: &Workflow) -> String {
    let title = if workflow.title == workflow.id {
        String::new()
    } else {
        format!("  {}", paint(PLAIN, &workflow.title))
    };
    let mut shown = format!("\n{}  {}{title}\n", priority(workflow.priority), paint(BOLD, &workflow.id));
    let mut field = |label: &str, values: Vec<String>| {
        for (index, value) in values.iter().enumerate() {
            let _ = writeln!(
                shown,
                "    {} {}",
                paint(DIM, format!("{:<8}", if index == 0 { label } else { "" })),
                paint(PLAIN, value)
            );
        }
    };
    let after = workflow.needs.as_ref().map(|needed| format!(", after `{needed}`")).unwrap_or_default();
    let app = if plan.apps.len() > 1 { format!(" in {}", workflow.app) } else { String::new() };
    field("entry", vec![format!("{}{app}{after}", workflow.entry.as_deref().unwrap_or("its own"))]);
    field("checks", workflow.check_summary());
    field("look for", workflow.look_for.iter().map(|text| format!("\"{text}\"")).collect());
    field("because", reasons(plan, workflow));
    shown
}

/// Why a workflow is planned, one line for each changed file.
pub(crate) fn reasons(plan: &Plan, workflow: &Workflow) -> Vec<String> {
    if workflow.cause == Cause::Needed {
        let needing: Vec<&str> = plan
            .workflows
            .iter()
            .filter(|other| other.needs.as_ref() == Some(&workflow.id))
            .map(|other| other.id.as_str())
            .collect();
        return vec![format!("needed by {}", some_of(&needing, 3))];
    }
    let line = |path: &String| {
        let from_file: Vec<_> = workflow.because.iter().filter(|reason| reason.path == *path).collect();
        if from_file.is_empty()
            && workflow.cause == Cause::Edited
            && !plan.files.iter().any(|file| file.path == *path && file.needs_qa())
        {
            return format!("{path} is new or edited");
        }
        let symbols: Vec<String> = from_file
            .iter()
            .filter(|reason| is_name(&reason.symbol))
            .map(|reason| format!("`{}`", reason.symbol))
            .collect();
        let changed = if symbols.is_empty() {
            path.clone()
        } else {
            format!("{path} changed {}", some_of(&symbols, 3))
        };
        let chain = from_file.iter().map(|reason| &reason.via).min_by_key(|via| via.len());
        let links = chain
            .into_iter()
            .flatten()
            .filter(|link| !link.starts_with(path.as_str()) && !link.contains("#route "));
        let mut names: Vec<&str> = links.map(|link| short_name(link)).collect();
        names.dedup();
        if names.len() > MAX_LINKS {
            names.splice(MAX_LINKS - 2..names.len() - 1, ["…"]);
        }
        names.into_iter().fold(changed, |line, name| format!("{line} → {name}"))
    };
    let rest = workflow
        .files
        .len()
        .checked_sub(MAX_REASONS)
        .filter(|rest| *rest > 0)
        .map(|rest| format!("and {} more", count(rest, "file")));
    workflow.files.iter().take(MAX_REASONS).map(line).chain(rest).collect()
}

/// The commands that recording this plan runs on the approver's machine.
pub(crate) fn commands(plan: &Plan) -> String {
    let lines = plan.apps.iter().map(|app| &app.config).flat_map(|app| {
        let keys = [
            ("install", &app.install),
            ("setup", &app.setup),
            ("start", &app.start),
            ("teardown", &app.teardown),
            ("url", &app.url),
        ];
        let given = keys.into_iter().filter_map(|(key, line)| Some((key, line.as_ref()?)));
        given.map(move |(key, line)| {
            format!("{} {}", paint(DIM, format!("{key} in {}:", app.root)), paint(PLAIN, line))
        })
    });
    section("Recording runs", lines)
}

/// Whether a symbol is one that the author wrote, and not a stand-in for the whole file or its top level.
fn is_name(symbol: &str) -> bool {
    symbol != "default" && symbol.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '$'))
}

/// A link of a chain, `path#symbol`, as its symbol or else its file's name.
fn short_name(link: &str) -> &str {
    let (path, symbol) = link.rsplit_once('#').unwrap_or((link, ""));
    let is_endpoint = path.starts_with('/');
    match path.rsplit_once('/') {
        _ if is_name(symbol) => symbol,
        Some((_, file)) if !is_endpoint => file,
        _ => path,
    }
}
