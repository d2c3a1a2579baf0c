//! `diffproof routine`

mod author;
mod perform;

use super::{Exit, Output};
use crate::error::Result;
use crate::report::style::{BOLD, DIM, WAIT, paint};
use crate::routine::{Library, Routine};
use crate::text::printable;

/// Do a task once in the browser, then repeat it with other values and no model
#[derive(clap::Args)]
#[command(after_help = "\
From one recording to a thousand rows, in a Chrome that is signed in:
  diffproof routine record --connect --out add-group.har
  diffproof routine new add-group.har
  diffproof routine run add-group --connect --arg name=Editors
  diffproof routine batch add-group groups.xlsx --connect")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Record(author::Record),
    Rank(author::Rank),
    New(author::New),
    Run(perform::Run),
    Batch(perform::RunSheet),
    /// List the routines in the repository's routines/ folder and in your own
    List,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let library = Library::around(&std::env::current_dir()?)?;
    match args.command {
        Command::Record(args) => author::record(args, output),
        Command::Rank(args) => author::rank(&args, output),
        Command::New(args) => author::new(args, &library, output),
        Command::Run(args) => perform::run(&args, &library, output),
        Command::Batch(args) => perform::batch(&args, &library, output),
        Command::List => list(&library, output),
    }
}

fn list(library: &Library, output: Output) -> Result<Exit> {
    let (mut routines, mut problems) = (Vec::new(), Vec::new());
    for loaded in library.all() {
        match loaded {
            Ok(routine) => routines.push(routine),
            Err(error) => problems.push(error.message),
        }
    }
    problems.iter().for_each(|it| output.progress(&format!("{}: {}", paint(WAIT, "warning"), printable(it))));
    let document = serde_json::json!({ "version": 1, "routines": routines, "problems": problems });
    output.report(&document, || match &library.folders {
        [shared, own] if routines.is_empty() => {
            format!("There are no routines in {} or {}.", shared.display(), own.display())
        }
        _ => routines.iter().map(describe).collect(),
    })?;
    Ok(Exit::Passed)
}

fn describe(routine: &Routine) -> String {
    let (name, path) = (paint(BOLD, &routine.name), paint(DIM, routine.path.display().to_string()));
    let mut shown = format!("{name}  {}  {path}\n", printable(&routine.header.description));
    for (name, param) in &routine.header.params {
        let optional = if param.is_required() { "" } else { " (optional)" };
        shown += &printable(&format!("  {name}: {}{optional}\n", param.expectation()));
    }
    shown
}
