//! `diffproof reference`

use clap::CommandFactory;
use clap_markdown::MarkdownOptions;

use super::{Cli, Exit, Output};
use crate::error::Result;

/// Print docs/cli.md
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(Args {}: Args, output: Output) -> Result<Exit> {
    let options = MarkdownOptions::new().title("Command reference".to_owned()).show_footer(false);
    output.line("<!-- Written by scripts/generate from the program's own help. -->");
    output.line(&clap_markdown::help_markdown_command_custom(&without_guides(Cli::command()), &options));
    Ok(Exit::Passed)
}

/// What follows the options is plain text, and has pages of its own.
fn without_guides(command: clap::Command) -> clap::Command {
    command.after_help(None::<&str>).after_long_help(None::<&str>).mut_subcommands(without_guides)
}
