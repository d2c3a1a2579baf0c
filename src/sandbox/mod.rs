//! QuickJS in a child process, and the Page API as scripts see it.
//!
//! The child holds nothing but the engine and `api/`. Whatever a script does is a line of JSON to its
//! parent, which checks it and acts on the browser, so killing the child ends any script.

mod child;
mod events;
mod ops;
mod process;
mod run;
mod scratch;
mod stage;
mod transcript;
mod verbatim;
mod wire;

pub(crate) use child::serve;
pub(crate) use process::Sandbox;
pub(crate) use run::Source;
pub(crate) use scratch::Scratch;
pub(crate) use stage::{AppAccess, DefaultPage, Stage};
pub(crate) use transcript::{Line, PAGE_MARK};
pub(crate) use verbatim::Verbatim;
