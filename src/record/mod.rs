//! Starting the app, and running workflows against it.

mod job;
pub(crate) mod workflow;

pub(crate) use job::{Job, Script};
