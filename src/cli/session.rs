//! `diffproof session`

use std::path::PathBuf;

use serde_json::json;

use super::run::{Target, describe};
use super::{Exit, Output};
use crate::daemon::{self, Client, FlowPatch, Journal, Request, State};
use crate::error::{Error, Result};
use crate::evidence::{REPORT_FILE, Results, Verdict};
use crate::home::Home;
use crate::report::style::{BAD, BOLD, DIM, GOOD, paint};
use crate::text::{count, printable};

/// Record a browser session, step by step
#[derive(clap::Args)]
#[command(after_help = "\
  id=$(diffproof session start --name checkout --base-url http://localhost:3000)
  diffproof run open.js --session \"$id\" --step 'Open the cart'
  diffproof session end \"$id\" --out evidence")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Begin a session, and print its id
    Start {
        /// What the session shows
        #[arg(long, default_value = "session")]
        name: String,
        /// Record no video
        #[arg(long)]
        no_video: bool,
        #[command(flatten)]
        target: Target,
    },
    /// End a session, judge it, and write its report, its evidence and its replay
    #[command(alias = "abort")]
    End {
        id: String,
        /// Where to copy the evidence [default: it stays in DIFFPROOF_HOME]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Stop the daemon afterwards
        #[arg(long)]
        stop_daemon: bool,
    },
    /// List the sessions, newest first
    List,
    /// Print a patch that adds an ended session to the map as a workflow, for `git apply`
    Save {
        session: String,
        /// The workflow's id [default: from the session's name]
        #[arg(long)]
        id: Option<String>,
    },
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let home = Home::locate()?;
    match args.action {
        Action::Start { name, no_video, target } => start(&home, &name, !no_video, &target, output)?,
        Action::List => list(&home, output)?,
        Action::Save { session, id } => {
            let journal = Journal::load(&home, &session)?;
            if journal.state != State::Closed {
                return Err(Error::usage("the session has not ended")
                    .hint(format!("diffproof session end {session}")));
            }
            let FlowPatch { patch, warnings } =
                daemon::flow_patch(&journal, &std::env::current_dir()?, id.as_deref())?;
            warn(&warnings, output);
            output
                .report(&json!({ "version": 1, "patch": patch, "warnings": warnings }), || patch.clone())?;
        }
        Action::End { id, out, stop_daemon } => {
            let client = Client::new(&home)?;
            client.ask_if_running(&Request::CloseSession(Journal::load(&home, &id)?.id))?;
            let mut journal = Journal::load(&home, &id)?;
            let results = daemon::conclude(&mut journal, out.as_deref())?;
            let ledger = crate::ledger::Ledger::open(&home)?;
            ledger.list(&journal.evidence_dir(), true, None)?;
            ledger.summarise(&journal.evidence_dir(), &results)?;
            if stop_daemon {
                client.stop()?;
            }
            warn(&journal.gaps(), output);
            output.report(&results, || summary(&results))?;
            return Ok(if results.verdict == Verdict::Pass { Exit::Passed } else { Exit::Failed });
        }
    }
    Ok(Exit::Passed)
}

fn warn(warnings: &[String], output: Output) {
    for warning in warnings {
        output.progress(&format!("{}: {}", paint(BOLD, "warning"), printable(warning)));
    }
}

fn start(home: &Home, name: &str, video: bool, target: &Target, output: Output) -> Result<()> {
    let (app, allow) = target.app()?;
    let journal = Journal::create(home, name, target.browser()?, video, &app, allow)?;
    let opened = Client::new(home)?.ask(&Request::OpenSession { id: journal.id.clone(), app }, |_, _| {});
    match opened.and_then(|report| {
        report.failures.first().map_or(Ok(()), |failure| Err(Error::browser(&failure.message)))
    }) {
        Ok(()) => output.report(&json!({ "version": 1, "id": journal.id }), || journal.id.clone()),
        Err(error) => journal.discard().and(Err(error)),
    }
}

fn list(home: &Home, output: Output) -> Result<()> {
    let journals = Journal::all(home);
    let status = |journal: &Journal| match journal.state {
        State::Closed if journal.judged().passed() => "passed",
        State::Closed => "failed",
        State::New | State::Open => "open",
    };
    let describe = |it: &Journal| json!({ "id": it.id, "name": it.name, "status": status(it), "steps": it.attempt.steps.len(), "started_at": it.started_at, "dir": it.evidence_dir() });
    let width = journals.iter().map(|journal| journal.id.len()).max().unwrap_or_default();
    let row = |it: &Journal| {
        let (steps, when) = (count(it.attempt.steps.len(), "step"), it.started_at.strftime("%F %R UTC"));
        format!(
            "{:width$}  {:6}  {steps:>9}  {}  {}\n",
            it.id,
            status(it),
            paint(DIM, when.to_string()),
            printable(&it.name)
        )
    };
    let document = json!({ "version": 1, "sessions": journals.iter().map(describe).collect::<Vec<_>>() });
    output.report(&document, || {
        if journals.is_empty() { "No sessions yet.".to_owned() } else { journals.iter().map(row).collect() }
    })
}

fn summary(results: &Results) -> String {
    let mut lines = Vec::new();
    for attempt in results.workflows.iter().map(|workflow| &workflow.attempt) {
        let mark = |passed| if passed { paint(GOOD, "✓") } else { paint(BAD, "✗") };
        lines.extend(
            attempt.steps.iter().map(|step| format!("{} {}", mark(step.passed), printable(&step.name))),
        );
        lines.extend(
            attempt
                .failures
                .iter()
                .take(10)
                .map(|it| describe(it, paint(BAD, format!("error[{}]", it.kind.name())))),
        );
    }
    let verdict = if results.verdict == Verdict::Pass { paint(GOOD, "pass") } else { paint(BAD, "fail") };
    lines.push(format!("{verdict}: {}", paint(BOLD, &results.reason)));
    lines.extend(results.out.iter().map(|out| format!("report: {}", out.join(REPORT_FILE).display())));
    lines.join("\n")
}
