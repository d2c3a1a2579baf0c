//! `diffproof hook`

use std::io::{IsTerminal, Read};

use serde_json::{Value, json};

use super::{Exit, Output, hook_agent, plan};
use crate::error::{Error, Result};
use crate::evidence::Verdict;
use crate::git::{Quarantine, Repo};
use crate::hooks::install::{self, Changed};
use crate::hooks::push::Push;
use crate::hooks::receive::Receive;
use crate::hooks::{Judgement, Outcome, Update, merge};
use crate::record::Event;
use crate::report::style::{BAD, BOLD, COMMAND, GOOD, WAIT, paint};
use crate::report::{findings, verdict};
use crate::text::{count, printable};

/// Room for the lines of a push of about a million references.
const MAX_INPUT_BYTES: u64 = 256 << 20;

/// Install git's hooks, or run one
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    hook: Hook,
}

#[derive(clap::Subcommand)]
enum Hook {
    /// Gate pushes and merges in this repository. Your own hooks keep running
    Install {
        /// Install pre-receive instead [default: in a bare repository]
        #[arg(long)]
        server: bool,
    },
    /// Remove the hooks, and put your own back
    Uninstall,
    /// Judge the commits of a push. Git runs this
    PrePush {
        /// The remote's name [default: origin]
        remote: Option<String>,
        /// Its URL
        url: Option<String>,
        #[command(flatten)]
        base: Base,
    },
    /// Judge a merge into the base branch. Git runs this
    PreMergeCommit(Base),
    /// Judge a commit that completes such a merge, and let any other through. Git runs this
    PreCommit(Base),
    /// On a server, require signed approvals and results for protected branches. Git runs this
    PreReceive,
    Agent(hook_agent::Args),
}

#[derive(clap::Args)]
struct Base {
    /// The branch to guard [default: git's `diffproof.base`, else the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let progress = |event: Event| output.progress(&verdict::progress(&event));
    match args.hook {
        Hook::Agent(args) => hook_agent::run(args, output),
        Hook::Install { server } => {
            show(&install::install(&Repo::discover()?, server)?, "installed", "runs first", output)
        }
        Hook::Uninstall => show(&install::uninstall(&Repo::discover()?)?, "removed", "is back", output),
        Hook::PrePush { remote, base, .. } => {
            let repo = Repo::discover()?;
            let remote = remote.or_else(|| std::env::var("PRE_COMMIT_REMOTE_NAME").ok());
            let push = Push {
                repo: &repo,
                remote: remote.as_deref().unwrap_or("origin"),
                base: base.base.as_deref(),
                progress: &progress,
            };
            let mut updates = Update::of_push(&references()?)?;
            if updates.is_empty() {
                updates.extend(push.update_from_pre_commit()?);
            }
            conclude(
                updates.iter().map(|update| push.judge(update)),
                "push",
                "Take the step above, then push again.",
                output,
            )
        }
        Hook::PreMergeCommit(base) | Hook::PreCommit(base) => {
            let judgement = merge::judge(&Repo::discover()?, base.base.as_deref(), &progress);
            let then = "Take the step above, then finish it with `git commit`, or give it up with `git reset --merge`.";
            conclude([judgement].into_iter(), "merge", then, output)
        }
        Hook::PreReceive => {
            let (quarantine, updates) = (Quarantine::open()?, Update::of_receive(&references()?)?);
            let receive = Receive::new(&quarantine.repo, &updates)?;
            conclude(
                updates.iter().map(|update| receive.judge(update)),
                "push",
                "No reference was updated.",
                output,
            )
        }
    }
}

fn references() -> Result<Vec<u8>> {
    if std::io::stdin().is_terminal() {
        return Err(Error::usage("this hook reads the references of a push from git, not from a terminal")
            .hint("see the verdict with `diffproof status`; in Lefthook, set `use_stdin: true`"));
    }
    let mut input = Vec::new();
    if std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut input)? as u64 > MAX_INPUT_BYTES {
        return Err(Error::usage(format!(
            "the push lists more than {} MiB of references",
            MAX_INPUT_BYTES >> 20
        )));
    }
    Ok(input)
}

fn show(changed: &Changed, done: &str, own: &str, output: Output) -> Result<Exit> {
    output.report(changed, || {
        let mut lines = Vec::new();
        for hook in &changed.hooks {
            let own = if hook.has_own { format!(" (your own {own})") } else { String::new() };
            lines.push(format!("{} {}{own}", paint(GOOD, done), changed.folder.join(hook.name).display()));
        }
        lines.extend(changed.notes.iter().cloned());
        if lines.is_empty() {
            lines.push(format!("{} has no hooks of diffproof's.", changed.folder.display()));
        }
        lines.join("\n")
    })?;
    Ok(Exit::Passed)
}

/// Shows each judgement as it is made, on standard error: standard output belongs to `git push --porcelain`.
fn conclude(
    judgements: impl Iterator<Item = Result<Option<Judgement>>>,
    action: &str,
    then: &str,
    output: Output,
) -> Result<Exit> {
    let (mut exit, mut documents) = (Exit::Passed, Vec::new());
    for judgement in judgements.filter_map(Result::transpose) {
        let judgement = judgement?;
        explain(&judgement, Output { json: false });
        documents.push(document(&judgement));
        exit = exit.max(match judgement.verdict() {
            _ if judgement.allows() => Exit::Passed,
            None => Exit::CouldNot,
            Some(Verdict::Fail) => Exit::Failed,
            Some(_) => Exit::Waiting,
        });
    }
    if exit != Exit::Passed {
        output.progress(&format!("{} {then}", paint(BAD, format!("diffproof refused the {action}."))));
    }
    if output.json {
        let whole = json!({ "version": 1, "allowed": exit == Exit::Passed, "judgements": documents });
        output.report(&whole, String::new)?;
    }
    Ok(exit)
}

fn explain(judgement: &Judgement, output: Output) {
    let heading = paint(BOLD, format!("diffproof: {}", judgement.subject));
    output.progress(&match &judgement.outcome {
        Outcome::Exempt(why) => format!("{heading} is not judged: {}", printable(why)),
        Outcome::Forbidden(why) => format!("{heading}: {}", printable(why)),
        _ => heading,
    });
    for notice in &judgement.notices {
        output.progress(&format!("{}: {}", paint(WAIT, "notice"), printable(notice)));
    }
    match &judgement.outcome {
        Outcome::Exempt(_) => return,
        Outcome::Forbidden(_) => {}
        Outcome::CouldNot(error) => output.error(error),
        Outcome::Locks { next, .. } if next.is_empty() => {
            let passed = paint(GOOD, "locks hold");
            return output
                .progress(&format!("{passed}: the policy leaves the rest of the gate to the merge"));
        }
        Outcome::Locks { locks, next } => output.progress(&format!(
            "{}{}: {} on tests or locked files\nnext: {}",
            findings::render(locks),
            paint(WAIT, "waiting"),
            count(locks.blocking().count(), "finding"),
            paint(COMMAND, next)
        )),
        Outcome::Ruled { case, results, awaits_a_person } => {
            let plan = if *awaits_a_person { plan::render(case) + "\n" } else { String::new() };
            return output.progress(&(plan + &verdict::render(results, &case.plan)));
        }
    }
    if !judgement.enforced {
        output.progress("  The policy is advisory, so this blocks nothing.");
    }
}

fn document(judgement: &Judgement) -> Value {
    let Judgement { subject, notices, outcome, .. } = judgement;
    let mut document = match outcome {
        Outcome::Exempt(why) => json!({ "exempt": why }),
        Outcome::Forbidden(why) => json!({ "forbidden": why }),
        Outcome::Locks { locks, next } => json!({ "locks": locks, "next": next }),
        Outcome::Ruled { case, results, .. } => json!({ "locks": case.locks, "results": results }),
        Outcome::CouldNot(error) => json!({ "error": error }),
    };
    document["subject"] = json!(subject);
    document["allowed"] = json!(judgement.allows());
    document["notices"] = json!(notices);
    document
}
