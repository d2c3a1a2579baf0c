//! Options that several commands share.

use crate::error::{Error, Result};
use crate::verify::Comparison;

#[derive(clap::Args, Clone, Default)]
pub(super) struct Revisions {
    /// The branch to be merged into [default: the remote's default branch, else main or master]
    #[arg(long, value_name = "REV", global = true)]
    pub(super) base: Option<String>,
    /// The commit to judge [default: the working tree, untracked files included]
    #[arg(long, value_name = "REV", global = true)]
    pub(super) head: Option<String>,
}

impl Revisions {
    pub(super) fn compare(&self) -> Result<Comparison> {
        Comparison::open(self.base.as_deref(), self.head.as_deref())
    }
}

pub(super) fn web_url(typed: &str) -> Result<url::Url> {
    crate::text::web_url(typed)
        .ok_or_else(|| Error::usage("write the whole URL, such as http://localhost:3000"))
}
