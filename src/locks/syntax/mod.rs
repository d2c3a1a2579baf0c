//! Source text as terms: one small syntax tree for five languages.

mod display;
pub(super) mod go;
pub(super) mod java;
pub(super) mod javascript;
mod literals;
mod lowering;
pub(super) mod python;
pub(super) mod rust;
mod rust_macros;
mod source;
mod term;

pub(super) use lowering::{DEEPEST, Flaw, Grammar, Lowering, Parsed};
pub(super) use source::{Source, Span};
pub(super) use term::{Kind, Term};
