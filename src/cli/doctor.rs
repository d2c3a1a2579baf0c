//! `diffproof doctor`

use super::options::Revisions;
use super::{Exit, Output};
use crate::error::Result;
use crate::report::style::{BAD, BOLD, COMMAND, GOOD, PLAIN, paint};
use crate::verify::{Checked, checkup};

/// Check the browser, the state folder, the repository and its apps, and name each cure
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    revisions: Revisions,
}

pub(super) fn run(Args { revisions }: Args, output: Output) -> Result<Exit> {
    let checks = checkup(revisions.base.as_deref(), revisions.head.as_deref());
    let ok = checks.iter().all(|check| check.ok);
    output.report(&serde_json::json!({ "version": 1, "ok": ok, "checks": checks }), || {
        checks.iter().map(line).collect()
    })?;
    Ok(if ok { Exit::Passed } else { Exit::CouldNot })
}

fn line(check: &Checked) -> String {
    let mark = if check.ok { paint(GOOD, "✓") } else { paint(BAD, "✗") };
    let cure = check.cure.as_ref().map(|cure| format!("    {}\n", paint(COMMAND, cure))).unwrap_or_default();
    format!("{mark} {}: {}\n{cure}", paint(BOLD, &check.name), paint(PLAIN, &check.detail))
}
