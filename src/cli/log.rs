//! `diffproof log`

use serde_json::json;

use super::{Exit, Output};
use crate::error::Result;
use crate::git::Repo;
use crate::home::Home;
use crate::ledger::{Call, CallOutcome, Ledger};
use crate::report::style::{BAD, BOLD, DIM, GOOD, PLAIN, WAIT, paint};
use crate::text::shorten;

/// Print what agents asked of the MCP server, and how each call ended
#[derive(clap::Args)]
pub(super) struct Args {
    /// Print the latest N calls
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: u32,
    /// Only the calls of this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The calls in every repository [default: outside one]
    #[arg(long)]
    all: bool,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let repo = Repo::discover().ok().filter(|_| !args.all);
    let repo = repo.as_ref().map(|repo| repo.common_dir().to_string_lossy());
    let calls = Ledger::read(&Home::locate()?)?.calls(repo.as_deref(), args.tool.as_deref(), args.limit)?;
    output.report(&json!({ "version": 1, "calls": calls }), || {
        if calls.is_empty() {
            "No calls yet.".to_owned()
        } else {
            calls.iter().map(|call| render(call, repo.is_none())).collect()
        }
    })?;
    Ok(Exit::Passed)
}

fn render(call: &Call, names_repo: bool) -> String {
    let (style, outcome) = match call.ending.as_ref().map(|ending| ending.outcome) {
        Some(CallOutcome::Ok) => (GOOD, "ok"),
        Some(CallOutcome::Waiting) => (WAIT, "waiting"),
        Some(CallOutcome::Failed) => (BAD, "failed"),
        Some(CallOutcome::Error) => (BAD, "error"),
        None => (WAIT, "unfinished"),
    };
    let about =
        [Some(&call.at), Some(&call.client), Some(&call.repo).filter(|_| names_repo), call.branch.as_ref()];
    let about: Vec<&str> = about.into_iter().flatten().map(String::as_str).collect();
    let ending =
        call.ending.as_ref().map(|ending| format!(" in {} ms: {}", ending.duration_ms, ending.summary));
    format!(
        "{}  {} {}\n  {}{}\n",
        paint(DIM, about.join("  ")),
        paint(BOLD, &call.tool),
        paint(PLAIN, shorten(&call.arguments.to_string(), 200)),
        paint(style, outcome),
        paint(PLAIN, ending.unwrap_or_default())
    )
}
