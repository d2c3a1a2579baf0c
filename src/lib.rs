//! A git-native gate that plans, approves and records browser proof for a diff.
//!
//! The command line is the interface; `docs/architecture.md` describes the modules.

mod digest;
mod error;
mod home;
mod text;

mod config;
mod evidence;
mod git;
mod ledger;
mod process;

mod browser;
mod impact;
mod locks;

mod plan;
mod sandbox;

mod gate;
mod record;
mod routine;

mod report;

mod daemon;
mod verify;

mod agent;
mod github;
mod hooks;

mod cli;

pub use cli::main;
