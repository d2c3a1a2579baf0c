//! The MCP server: the gate and the browser as typed tools, with every call written to the ledger.

mod browser;
mod gate;
mod routines;
mod secrets;
mod server;
mod tool;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Map, Value};

use super::root_of;
use crate::error::{Error, Kind, Result};
use crate::git::Repo;
use crate::home::Home;
use crate::ledger::{CallEnding, Ledger, Place};
use crate::text::shorten;
use secrets::Secrets;
pub(crate) use server::serve;
use tool::{Answer, Call, Param, Tool};

/// What the person who set the server up chose. No call changes it.
pub(crate) struct Setup {
    pub(crate) dir: PathBuf,
    pub(crate) connect: Option<String>,
    pub(crate) headed: bool,
    /// The names of environment variables, besides those in the map.
    pub(crate) secrets: Vec<String>,
}

/// Every tool. It is asked anew for each request, so a source of tools may read them from disk.
fn catalogue(setup: &Setup) -> Vec<Tool> {
    [gate::tools(), browser::tools(), routines::tools(setup)].into_iter().flatten().collect()
}

fn dir_param() -> Param {
    let description =
        "The absolute path of the project or worktree that you work in. Default: where the server started.";
    Param::optional("dir", tool::Kind::Text, description)
}

fn out_param() -> Param {
    Param::optional(
        "out",
        tool::Kind::Text,
        "The folder for the evidence. Default: one outside the repository.",
    )
}

/// One call of a tool, as a client sent it.
struct Request {
    client: String,
    tool: String,
    arguments: Map<String, Value>,
}

/// The boundary. A call that cannot be logged does not run, and one that is refused is logged too.
fn answer(setup: &Setup, request: &Request, progress: &(dyn Fn(&str) + Sync)) -> Result<Answer> {
    let Request { client, tool, arguments } = request;
    let dir = setup.dir.join(arguments.get("dir").and_then(Value::as_str).unwrap_or_default());
    let dir = crate::process::real_path(&dir).unwrap_or(dir);
    let secrets = Secrets::around(&dir, &setup.secrets, arguments);
    let repo = root_of(&dir).or(root_of(&setup.dir)).and_then(|root| Repo::open(root).ok());
    let place = Place {
        repo: repo.as_ref().map(|repo| repo.common_dir().to_string_lossy().into_owned()).unwrap_or_default(),
        branch: repo.and_then(|repo| repo.branch()),
    };
    let ledger = Ledger::open(&Home::locate()?)?;
    let logged = secrets.hide_in(&arguments.clone().into());
    let id = ledger.begin_call(&place, &shorten(client, 100), &shorten(&secrets.hide(tool), 100), &logged)?;

    let began = Instant::now();
    let answer = catch_unwind(AssertUnwindSafe(|| run(tool, &Call { arguments, dir, setup, progress })))
        .unwrap_or_else(|_| Err(Error::new(Kind::Io, "the tool crashed, which is a bug in diffproof")))
        .unwrap_or_else(|error| Answer::of_error(&error));
    let summary = shorten(secrets.hide(&answer.summary).lines().next().unwrap_or_default(), 300).into_owned();
    ledger.end_call(
        id,
        &CallEnding { outcome: answer.outcome, summary, duration_ms: began.elapsed().as_millis() as u64 },
    )?;
    Ok(answer)
}

fn run(name: &str, call: &Call) -> Result<Answer> {
    let tools = catalogue(call.setup);
    let Some(tool) = tools.iter().find(|tool| tool.name == name) else {
        let names: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
        return Err(Error::usage(format!("there is no tool `{}`", shorten(name, 100)))
            .note("approving, unlocking and waiving are for a person, in their own terminal")
            .hint(format!("the tools are {}", names.join(", "))));
    };
    tool.validate(call.arguments)?;
    if !call.dir.is_dir() {
        return Err(Error::usage(format!("`dir` must be a folder, and {} is not one", call.dir.display())));
    }
    (tool.run)(call)
}
