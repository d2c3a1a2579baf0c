//! One file per command. This is the only module that prints or exits.

mod approve;
mod completions;
mod decision;
mod demo;
mod doctor;
mod github;
mod hook;
mod hook_agent;
mod init;
mod internal;
mod locks;
mod log;
mod mcp;
mod options;
mod output;
mod plan;
mod reference;
mod routes;
mod routine;
mod run;
mod schema;
mod session;
mod sign;
mod status;
mod stop;
mod unlock;
mod verify;
mod view;
mod waive;
mod why;

use std::process::ExitCode;

use clap::Parser;

use crate::error::Result;
use output::Output;

/// A gate between "done" and the merge: plan from the diff, approve, and record proof in a real browser
#[derive(Parser)]
#[command(name = "diffproof", version, max_term_width = 100, after_long_help = crate::agent::guide::whole())]
struct Cli {
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Plan(plan::Args),
    Approve(approve::Args),
    Unlock(unlock::Args),
    Waive(waive::Args),
    Verify(verify::Args),
    Status(status::Args),
    Locks(locks::Args),
    Hook(hook::Args),
    Routes(routes::Args),
    Why(why::Args),
    Run(run::Args),
    Session(session::Args),
    Routine(routine::Args),
    Github(github::Args),
    Mcp(mcp::Args),
    Log(log::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Demo(demo::Args),
    View(view::Args),
    Stop(stop::Args),
    Completions(completions::Args),
    Schema(schema::Args),
    #[command(hide = true)]
    Reference(reference::Args),
    #[command(hide = true)]
    Internal(internal::Args),
}

/// Where several apply, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Passed,
    Waiting,
    Failed,
    CouldNot,
}

/// Runs the command that the process's arguments name, and gives its exit code.
pub fn main() -> ExitCode {
    let Cli { json, command } = Cli::parse();
    let output = Output { json };
    let exit = dispatch(command, output).unwrap_or_else(|error| {
        output.error(&error);
        Exit::CouldNot
    });
    ExitCode::from(match exit {
        Exit::Passed => 0,
        Exit::Failed => 1,
        Exit::CouldNot => 2,
        Exit::Waiting => 3,
    })
}

fn dispatch(command: Command, output: Output) -> Result<Exit> {
    match command {
        Command::Plan(args) => plan::run(args, output),
        Command::Approve(args) => approve::run(args, output),
        Command::Unlock(args) => unlock::run(args, output),
        Command::Waive(args) => waive::run(args, output),
        Command::Verify(args) => verify::run(args, output),
        Command::Status(args) => status::run(args, output),
        Command::Locks(args) => locks::run(args, output),
        Command::Hook(args) => hook::run(args, output),
        Command::Routes(args) => routes::run(args, output),
        Command::Why(args) => why::run(args, output),
        Command::Run(args) => run::run(args, output),
        Command::Session(args) => session::run(args, output),
        Command::Routine(args) => routine::run(args, output),
        Command::Github(args) => github::run(args, output),
        Command::Mcp(args) => mcp::run(args, output),
        Command::Log(args) => log::run(args, output),
        Command::Init(args) => init::run(args, output),
        Command::Doctor(args) => doctor::run(args, output),
        Command::Demo(args) => demo::run(args, output),
        Command::View(args) => view::run(args, output),
        Command::Completions(args) => completions::run(args, output),
        Command::Schema(args) => schema::run(args, output),
        Command::Reference(args) => reference::run(args, output),
        Command::Stop(args) => stop::run(args, output),
        Command::Internal(args) => internal::run(args, output),
    }
}
