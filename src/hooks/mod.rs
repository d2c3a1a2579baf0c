//! The gate where git merges: before a push, before a merge commit, and on the server.
//!
//! Each hook works out what is being compared, and hands that to `verify`.

mod base;
pub(crate) mod install;
mod judgement;
pub(crate) mod merge;
pub(crate) mod push;
pub(crate) mod receive;
pub(crate) mod signed;
mod update;

pub(crate) use judgement::{Judgement, Outcome};
pub(crate) use update::Update;
