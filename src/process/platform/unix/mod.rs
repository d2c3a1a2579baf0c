//! Linux and macOS.

mod browser;
mod files;
mod own;
mod socket;
mod tree;

pub(crate) use browser::*;
pub(crate) use files::*;
pub(crate) use own::*;
pub(crate) use socket::*;
pub(crate) use tree::*;
