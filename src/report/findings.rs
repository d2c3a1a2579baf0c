//! Lock findings on the terminal.

use crate::locks::Locks;

pub(crate) fn render(locks: &Locks) -> String {
    locks.findings.iter().map(|finding| format!("{}: {}\n", finding.path, finding.message)).collect()
}
