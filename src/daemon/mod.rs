//! A warm browser for `run` and sessions.
//!
//! The daemon starts when first needed and ends when idle. What a session has done is in its journal
//! after every step, so the daemon's death loses only the step under way.

mod browsers;
mod client;
mod export;
mod flow_patch;
mod journal;
mod protocol;
mod server;
mod session;
mod writer;

pub(crate) use client::{Client, access_from_map};
pub(crate) use export::conclude;
pub(crate) use flow_patch::{FlowPatch, flow_patch};
pub(crate) use journal::{Journal, State};
pub(crate) use protocol::{BrowserChoice, Request, RunReport, RunRequest};
pub(crate) use server::serve;
