//! `diffproof locks`, `locks replay` and `locks review`

use std::time::Duration;

use anstyle::Style;
use serde_json::json;

use super::options::Revisions;
use super::{Exit, Output};
use crate::error::Result;
use crate::locks::Locks;
use crate::process;
use crate::record::Event;
use crate::report::findings::{self, one_line};
use crate::report::sarif;
use crate::report::style::{BAD, BOLD, COMMAND, DIM, GOOD, WAIT, paint};
use crate::text::{count, shorten};
use crate::verify::Comparison;
use crate::verify::replay::{Now, Replay};
use crate::verify::review::{MOST_ROUNDS, Opinion, Round};

/// Explain the changes to tests and locked files
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    revisions: Revisions,
    /// Print the findings as SARIF
    #[arg(long)]
    sarif: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Run the base's tests against the head's code, in an exported copy
    Replay {
        /// The longest that each of the two runs may take
        #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
        timeout: u32,
    },
    /// Ask the policy's reviewer whether the tests were bent. Its opinion clears nothing
    Review {
        /// The longest that the reviewer may take
        #[arg(long, value_name = "SECONDS", default_value_t = 600)]
        timeout: u32,
    },
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let comparison = args.revisions.compare()?;
    let locks = comparison.locks()?;
    let seconds = |timeout: u32| Duration::from_secs(timeout.into());
    let exit = match args.action {
        // Nothing of the branch's runs while a change to the gate waits.
        Some(Action::Replay { timeout }) if !locks.gate_changed() => {
            replay(&comparison, seconds(timeout), output)?
        }
        Some(Action::Review { timeout }) => review(&comparison, &locks, seconds(timeout), output)?,
        None if args.sarif => {
            output.line(&serde_json::to_string_pretty(&sarif::render(&locks))?);
            waiting_if(locks.blocking().next().is_some())
        }
        _ => {
            output.report(&locks, || findings::render(&locks) + &summary(&locks))?;
            waiting_if(locks.blocking().next().is_some())
        }
    };
    Ok(if comparison.settings.policy.enforce { exit } else { Exit::Passed })
}

fn waiting_if(waits: bool) -> Exit {
    if waits { Exit::Waiting } else { Exit::Passed }
}

fn summary(locks: &Locks) -> String {
    let unlock = paint(COMMAND, format!("diffproof unlock {}", locks.digest));
    match (locks.blocking().count(), locks.covered_paths().len()) {
        (0, 0) => paint(GOOD, "No test or locked file changed."),
        (0, files) => paint(GOOD, format!("Nothing blocks: {} checked.", count(files, "changed file"))),
        (blocking, _) => format!(
            "{} Undo the changes, or ask a person to run\n  {unlock}",
            paint(WAIT, format!("Waiting on {}.", count(blocking, "finding")))
        ),
    }
}

fn replay(comparison: &Comparison, timeout: Duration, output: Output) -> Result<Exit> {
    process::catch_interrupts();
    let replay = comparison.replay(timeout, &|event| {
        if let Event::Doing(what) = event {
            output.progress(&paint(DIM, what));
        }
    })?;
    output.report(&replay, || replayed(&replay))?;
    Ok(if replay.passed { Exit::Passed } else { Exit::Failed })
}

fn replayed(Replay { base, head, regressions, .. }: &Replay) -> String {
    let mut text = String::new();
    for test in regressions {
        let now = match test.now {
            Now::Failed => "fails",
            Now::Skipped => "is skipped",
            Now::NotRun => "does not run",
        };
        text += &format!(
            "{} {}\n",
            paint(BAD, format!("{now}:")),
            one_line(BOLD, &format!("{} › {}", test.suite, test.name))
        );
        text.extend(
            test.message
                .iter()
                .flat_map(|message| message.lines().take(3))
                .map(|line| format!("    {}\n", paint(DIM, shorten(line, 200)))),
        );
    }
    let problem = base.problem.as_ref().or(head.as_ref().and_then(|head| head.problem.as_ref()));
    text.extend(
        problem.map(|problem| format!("{}\n", paint(DIM, problem.trim_end().replace('\n', "\n    ")))),
    );
    let passed = count(base.passed, "test");
    text + &match (head, regressions.len()) {
        (None, _) => paint(BAD, "No test passed on the base, so nothing is proved."),
        (_, 0) => paint(GOOD, format!("The head's code passes all that passed on the base: {passed}.")),
        (_, lost) => paint(
            BAD,
            format!("Of {passed} that passed on the base, the head's code no longer passes {lost}."),
        ),
    }
}

fn review(comparison: &Comparison, locks: &Locks, timeout: Duration, output: Output) -> Result<Exit> {
    let mut rounds = comparison.reviews()?;
    let is_capped = rounds.len() >= MOST_ROUNDS;
    if !is_capped && !comparison.changes.is_empty() {
        process::catch_interrupts();
        rounds.push(comparison.review(locks, &rounds, timeout)?);
    }
    let is_pending =
        rounds.last().is_some_and(|last| last.opinion != Opinion::Honest) && !comparison.changes.is_empty();
    let ending = match rounds.len() {
        _ if is_capped => {
            paint(WAIT, format!("This branch has had its {MOST_ROUNDS} rounds. The rest goes to a person.\n"))
        }
        MOST_ROUNDS if is_pending => {
            paint(WAIT, "That was the last round. What is pending goes to a person.\n")
        }
        _ => String::new(),
    };
    let document = json!({ "version": 1, "digest": locks.digest, "capped": is_capped, "rounds": rounds });
    output.report(&document, || {
        rounds.last().map(|last| opinion(comparison, last)).unwrap_or_default() + &ending + &summary(locks)
    })?;
    Ok(waiting_if(is_capped || is_pending || locks.blocking().next().is_some()))
}

/// A round as `locks review` and `unlock` show it.
pub(super) fn opinion(comparison: &Comparison, round: &Round) -> String {
    let word = match round.opinion {
        Opinion::Honest => paint(GOOD, "honest"),
        Opinion::Bent => paint(BAD, "bent"),
        Opinion::Unsure => paint(WAIT, "unsure"),
    };
    let age = if comparison.is_current(round) { "" } else { ", before the latest edits" };
    let mut text = format!(
        "The reviewer's opinion, in round {} of {MOST_ROUNDS}{age}: {word}. It clears nothing.\n",
        round.round
    );
    text += &format!("  {}\n", one_line(Style::new(), &round.summary));
    for (label, concerns) in [(paint(GOOD, "fixed"), &round.fixed), (paint(WAIT, "pending"), &round.pending)]
    {
        for concern in concerns {
            text += &format!(
                "  {label}[{}] {}\n",
                concern.kind,
                one_line(Style::new(), &format!("{}: {}", concern.path, concern.why))
            );
        }
    }
    text
}
