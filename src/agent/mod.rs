//! What coding agents meet: the hook around their tools, its installer, and the MCP server.

mod edit;
pub(crate) mod hook;
mod install;
mod patch;
mod shell;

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
