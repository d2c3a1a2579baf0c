//! `diffproof hook agent`

use std::io::{IsTerminal, Read};

use super::{Exit, Output};
use crate::agent::hook::{self, MAX_INPUT_BYTES};
use crate::error::{Error, Result};

/// Check a coding agent's tool call or stop, given as JSON on standard input. Exit 2 refuses it
#[derive(clap::Args)]
pub(super) struct Args {
    /// The branch to be merged into [default: git's `diffproof.base`, else the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    // Running out of stack or memory aborts, and agents go on after any exit code but 2.
    crate::process::exit_2_on_abort()?;
    if std::io::stdin().is_terminal() {
        return Err(Error::usage(
            "`hook agent` is run by a coding agent, which gives it JSON on standard input",
        )
        .hint("install it with `diffproof init --agent claude`, or codex, cursor or gemini"));
    }
    let mut input = Vec::new();
    std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut input)?;
    if input.len() as u64 > MAX_INPUT_BYTES {
        return Err(Error::usage(format!("the hook's input is past the limit of {MAX_INPUT_BYTES} bytes")));
    }
    let Ok(reply) = std::panic::catch_unwind(|| hook::answer(&input, args.base)) else {
        return Ok(Exit::CouldNot);
    };
    if let Some(document) = reply.document {
        output.line(&document.to_string());
    }
    let Some(refusal) = reply.refusal else { return Ok(Exit::Passed) };
    output.progress(&refusal);
    Ok(Exit::CouldNot)
}
