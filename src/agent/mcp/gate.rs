//! The gate's tools. None of them approves, unlocks or waives.

use serde_json::{Value, json};

use super::tool::{Answer, Call, Kind, Param, Tool};
use super::{dir_param, out_param};
use crate::error::Result;
use crate::evidence::{REPORT_FILE, Results, Verdict};
use crate::ledger::{CallOutcome, Ledger};
use crate::report::{findings, plan, verdict};
use crate::text::count;
use crate::verify::{Case, Comparison, Options};

pub(super) fn tools() -> Vec<Tool> {
    let with_revisions = |own: &[Param]| {
        let base = "The branch to be merged into. Default: the remote's default branch, else main or master.";
        let head = "The commit to judge. Default: the working tree, untracked files included.";
        [
            own,
            &[
                dir_param(),
                Param::optional("base", Kind::Text, base),
                Param::optional("head", Kind::Text, head),
            ],
        ]
        .concat()
    };
    let base_url = Param::optional(
        "base_url",
        Kind::Url,
        "An app that is already running. Such a run counts only for this URL.",
    );
    let only = Param::optional("only", Kind::List, "Record only these workflows, by their ids in the plan.");
    vec![
        Tool::new(
            "plan",
            "The workflows that the diff puts at risk, with priorities, reasons and open questions. Runs nothing. \
             Show it to the person: only they can approve it, in their own terminal.",
            with_revisions(&[]),
            plan_tool,
        )
        .read_only(),
        Tool::new(
            "status",
            "The verdict as it stands (pass, fail, waiting or waived), and the next step. Runs nothing.",
            with_revisions(std::slice::from_ref(&base_url)),
            |call| rule(call, |case, ledger| case.status(ledger, &case.consent(ledger)?, call.url("base_url").as_ref())),
        )
        .read_only(),
        Tool::new(
            "locks",
            "The changes to tests and locked files that block the merge, each with the reason. Runs nothing.",
            with_revisions(&[]),
            locks_tool,
        )
        .read_only(),
        Tool::new(
            "verify",
            "Start the app, record the plan's workflows in a real browser, and give the verdict and the report's \
             path. While the plan needs an approval it records nothing and answers `waiting`, which is no pass.",
            with_revisions(&[only, base_url, out_param()]),
            verify_tool,
        ),
    ]
}

fn compare(call: &Call) -> Result<Comparison> {
    Comparison::open_in(&call.dir, call.text("base"), call.text("head"))
}

/// Every answer names the tree that it is about: the server may have been started in another than the agent's.
fn about(comparison: &Comparison, mut answer: Answer) -> Answer {
    let root = comparison.repo.root().unwrap_or(comparison.repo.common_dir());
    answer.text = format!("In {}:\n{}", root.display(), answer.text.trim_end());
    answer.document["dir"] = json!(root.to_string_lossy());
    answer
}

fn plan_text(case: &Case) -> String {
    plan::render(&case.plan, &case.comparison.base_name) + &findings::render(&case.locks)
}

fn plan_tool(call: &Call) -> Result<Answer> {
    let case = Case::new(compare(call)?)?;
    let ledger = Ledger::read(&case.comparison.home)?;
    let Results { next, reason, .. } = case.status(&ledger, &case.consent(&ledger)?, None)?;
    let text = if next.is_empty() { plan_text(&case) } else { format!("{}\nnext: {next}", plan_text(&case)) };
    let mut document = serde_json::to_value(case.document())?;
    document["next"] = json!(next);
    let summary =
        format!("{} in {}; {reason}", count(case.plan.workflows.len(), "workflow"), case.plan.digest);
    Ok(about(&case.comparison, Answer { outcome: CallOutcome::Ok, summary, text, document }))
}

fn locks_tool(call: &Call) -> Result<Answer> {
    let comparison = compare(call)?;
    let locks = comparison.locks()?;
    let (outcome, summary, next) = match locks.blocking().count() {
        0 => (CallOutcome::Ok, "nothing blocks".to_owned(), String::new()),
        blocking => (
            CallOutcome::Waiting,
            format!("waiting on {}", count(blocking, "finding")),
            format!(
                "undo the changes, or a person runs `diffproof unlock {}{}`",
                locks.digest, comparison.flags
            ),
        ),
    };
    let text = format!("{}{summary}\n{next}", findings::render(&locks));
    let mut document = serde_json::to_value(&locks)?;
    document["next"] = json!(next);
    Ok(about(&comparison, Answer { outcome, summary, text, document }))
}

fn verify_tool(call: &Call) -> Result<Answer> {
    let options = Options {
        out: call.path("out"),
        only: call.list("only"),
        base_url: call.url("base_url"),
        headed: call.setup.headed,
        ..Options::default()
    };
    rule(call, |case, ledger| {
        case.verify(ledger, &case.consent(ledger)?, &options, &|event| {
            (call.progress)(&verdict::progress(&event))
        })
    })
}

fn rule(call: &Call, results: impl FnOnce(&Case, &Ledger) -> Result<Results>) -> Result<Answer> {
    let case = Case::new(compare(call)?)?;
    let results = results(&case, &Ledger::open(&case.comparison.home)?)?;
    Ok(about(&case.comparison, answer_with(&results, verdict::render(&results, &case.plan))?))
}

pub(super) fn answer_with(results: &Results, text: String) -> Result<Answer> {
    let outcome = match results.verdict {
        Verdict::Pass | Verdict::Waived => CallOutcome::Ok,
        Verdict::Fail => CallOutcome::Failed,
        Verdict::Waiting => CallOutcome::Waiting,
    };
    let mut document = serde_json::to_value(results)?;
    document["report"] =
        json!(results.out.as_ref().map(|out| out.join(REPORT_FILE).to_string_lossy().into_owned()));
    // The rest is in results.json, and would only fill a model's context.
    let kept = ["id", "priority", "status", "assertions", "proof", "failures", "warnings", "note", "dir"];
    for workflow in
        document["workflows"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut)
    {
        workflow.retain(|key, _| kept.contains(&key.as_str()));
    }
    let summary = format!("{}: {}", document["verdict"].as_str().unwrap_or_default(), results.reason);
    Ok(Answer { outcome, summary, text, document })
}
