//! A task that was done once in a browser, as a file that does it again with other values.

mod batch;
mod file;
mod har;
mod library;
mod params;
mod rank;
mod record;
mod runner;
mod setting;
mod sheet;
mod write;

pub(crate) use batch::{Batch, Repeat, RowReport, Status};
pub(crate) use file::Routine;
pub(crate) use har::Recording;
pub(crate) use library::{Library, link, path_in_repository};
pub(crate) use params::{Arguments, Type};
pub(crate) use rank::{Ranked, rank};
pub(crate) use record::record;
pub(crate) use setting::{Setting, Window};
pub(crate) use sheet::{Row, Sheet, results_csv};
pub(crate) use write::{Wishes, write};

use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};

fn read_up_to(path: &Path, megabytes: u64) -> Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), megabytes << 20);
    let file = fs_err::File::open(path)?;
    // A pipe has no length until it is read.
    if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(Error::usage(format!("{} is past the limit of {megabytes} MiB", path.display())));
    }
    Ok(bytes)
}

/// Whether a request with this method may change something.
fn is_write(method: &str) -> bool {
    ["POST", "PUT", "PATCH", "DELETE"].iter().any(|write| method.eq_ignore_ascii_case(write))
}

/// A script for the page, with the roles and names that locators go by.
fn page_script(modules: &[&str]) -> String {
    crate::browser::bundle(&[&crate::browser::ACCESSIBILITY_MODULES[..], modules].concat())
}
