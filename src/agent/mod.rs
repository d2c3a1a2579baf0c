//! What coding agents meet: the hook around their tools, its installer, and the MCP server.

mod edit;
pub(crate) mod guide;
pub(crate) mod hook;
mod install;
pub(crate) mod mcp;
mod patch;
mod shell;

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::error::Result;
use crate::verify::Comparison;
pub(crate) use install::install;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Agent {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Cursor,
    #[value(alias = "gemini-cli")]
    Gemini,
}

/// The top of the working tree that holds a path.
fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// An agent names its folder, which need not be the one that diffproof was started in.
fn compare_in(dir: &Path, base: Option<&str>, head: Option<&str>) -> Result<Comparison> {
    // The current folder belongs to the whole process, and is needed only until the repository is open.
    static CURRENT_DIR: Mutex<()> = Mutex::new(());
    let _turn = CURRENT_DIR.lock().unwrap_or_else(PoisonError::into_inner);
    std::env::set_current_dir(dir)?;
    Comparison::open(base, head)
}
