//! What coding agents meet: the hook around their tools, its installer, and the MCP server.

mod edit;
pub(crate) mod guide;
pub(crate) mod hook;
mod install;
pub(crate) mod mcp;
mod patch;
mod shell;

use std::path::Path;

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
