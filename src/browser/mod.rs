//! Chromium: its protocol, pages, input and capture.
//!
//! Everything here lives on one thread, inside `run_local`. Events are applied as they arrive, in
//! order, and whatever waits for a state is woken afterwards.

mod actions;
mod cdp;
mod console;
mod context;
mod coverage;
mod credentials;
mod downloads;
mod emulation;
mod evaluate;
mod event;
mod fault;
mod frame;
mod hosts;
mod http;
mod instance;
mod intercept;
mod keyboard;
mod launch;
mod locate;
mod mouse;
mod navigation;
mod network;
mod page;
mod page_events;
pub(crate) mod recording;
mod request;
mod screenshot;
mod scripts;
mod settle;
mod socket_gate;
mod storage;
mod websocket;

pub(crate) use actions::Pointing;
pub(crate) use cdp::without_lone_surrogates;
pub(crate) use context::Context;
pub(crate) use coverage::{Coverage, FunctionCounts, LIBRARY_MARKS, LoadedScript, PageCounts, StackFrame};
pub(crate) use downloads::DownloadStep;
pub(crate) use emulation::Emulation;
pub(crate) use evaluate::{Evaluation, Handle};
pub(crate) use event::{Event, Listener};
pub(crate) use fault::{CallLog, Fault, FaultKind, Outcome};
pub(crate) use frame::Frame;
pub(crate) use hosts::HostRules;
pub(crate) use http::Fetch;
pub(crate) use instance::Browser;
pub(crate) use intercept::{Decision, Paused};
pub(crate) use keyboard::Keys;
pub(crate) use launch::find;
pub(crate) use locate::{Hop, Target, Which};
pub(crate) use mouse::MouseAction;
pub(crate) use navigation::LoadState;
pub(crate) use page::Page;
pub(crate) use request::{Request, Stage};
pub(crate) use screenshot::Shot;
pub(crate) use scripts::{ACCESSIBILITY_MODULES, PAGE_WORLD_MODULES, bundle};
pub(crate) use settle::{Health, LOADING_LIMIT};
pub(crate) use storage::{Cookie, StorageState};

/// Runs a future, and the tasks that it spawns, on this thread.
pub(crate) fn run_local<T>(work: impl Future<Output = T>) -> crate::error::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = tokio::task::LocalSet::new().block_on(&runtime, work);
    runtime.shutdown_background();
    Ok(result)
}
