//! `diffproof completions`

use clap::CommandFactory;

use super::{Cli, Exit, Output};
use crate::error::Result;

/// Print the completion script for a shell
#[derive(clap::Args)]
pub(super) struct Args {
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "diffproof", &mut script);
    output.line(&crate::text::decode(&script));
    Ok(Exit::Passed)
}
