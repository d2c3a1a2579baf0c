//! `diffproof github`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::{Exit, Output};
use crate::error::{Error, Result};
use crate::evidence::{Status, Verdict};
use crate::github::{Job, JobResult, Options, Outcome, Runner, inert};
use crate::report::verdict;
use crate::text::printable;
use crate::verify::Shard;

/// The three jobs of the GitHub Action, set up by the runner's GITHUB_* variables
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    step: Step,
    /// The folder of the evidence [default: diffproof-evidence in RUNNER_TEMP, else in DIFFPROOF_HOME]
    #[arg(long, value_name = "DIR", global = true)]
    out: Option<PathBuf>,
    /// The pull request [default: the one that the event is about]
    #[arg(long, value_name = "NUMBER", global = true)]
    pull: Option<u64>,
    /// The commit that `plan` judged; once another is pushed, `record` and `publish` stand down
    #[arg(long, value_name = "SHA", global = true)]
    commit: Option<String>,
    /// Record against a preview at this URL, which may hold {pull} and {commit}
    #[arg(long, value_name = "URL", global = true)]
    base_url: Option<String>,
    /// Wait for the commit's deployment to this environment, and record against it
    #[arg(long, value_name = "ENVIRONMENT", global = true)]
    preview: Option<String>,
    /// The account that the token belongs to
    #[arg(long, value_name = "LOGIN", global = true, default_value = "github-actions[bot]")]
    bot: String,
    /// The name of the commit status, which may hold {base}
    #[arg(long, value_name = "NAME", global = true, default_value = "diffproof")]
    context: String,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Comment with the plan, set the status, and write `record=true` or `record=false` to GITHUB_OUTPUT
    Plan {
        /// Split the recording over at most this many jobs
        #[arg(long, value_name = "N", default_value = "1")]
        shards: NonZeroUsize,
    },
    /// Record the plan, if it is approved. Needs only a token that reads
    Record {
        /// Record part I of N
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
    },
    /// Check the evidence, and post the verdict
    Publish {
        /// How the recording job ended
        #[arg(long, value_name = "RESULT")]
        record_result: Option<JobResult>,
        /// Link the report and the evidence that this run uploaded
        #[arg(long)]
        link_artifacts: bool,
    },
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let Args { step, out, pull, commit, base_url, preview, bot, context } = args;
    // SAFETY: no thread has been started yet.
    let runner = unsafe { Runner::take_from_environment() }?;
    let options = Options { out, pull, commit, base_url, preview, bot, context };
    let progress = |event: crate::record::Event| output.progress(&inert(&verdict::progress(&event)));
    let outcome = Job::new(runner, options, &progress).and_then(|job| match step {
        Step::Plan { shards } => job.plan(shards.get()),
        Step::Record { shard } => job.record(shard),
        Step::Publish { record_result, link_artifacts } => job.publish(record_result, link_artifacts),
    });
    let outcome = outcome.map_err(|error| {
        let [notes, hints] =
            [&error.notes, &error.hints].map(|lines| lines.iter().map(|line| inert(line)).collect());
        Error { message: inert(&error.message), notes, hints, ..error }
    })?;
    for annotation in &outcome.annotations {
        if output.json { output.progress(annotation) } else { output.line(annotation) }
    }
    output.report(&outcome, || inert(&printable(&render(&outcome))))?;
    Ok(match outcome.results.verdict {
        _ if matches!(step, Step::Plan { .. }) || !outcome.is_binding => Exit::Passed,
        Verdict::Pass | Verdict::Waived => Exit::Passed,
        Verdict::Fail => Exit::Failed,
        Verdict::Waiting => Exit::Waiting,
    })
}

fn render(Outcome { results, record, .. }: &Outcome) -> String {
    let word = match results.verdict {
        _ if results.digest.is_empty() => "nothing to do",
        _ if *record => "ready to record",
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::Waiting => "waiting",
        Verdict::Waived => "waived",
    };
    let failed = results.workflows.iter().filter(|result| result.status == Status::Failed);
    let failures = failed
        .filter_map(|result| Some(format!("`{}`: {}", result.id, result.attempt.failures.first()?.message)));
    let lines = failures.chain([format!("{word}: {}", results.reason)]).chain(results.notes.iter().cloned());
    Vec::from_iter(lines).join("\n")
}
