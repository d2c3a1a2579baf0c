//! Standard output and standard error. A closed pipe is not a failure of the gate, so writes never panic.

use std::io::{IsTerminal, Write};

use crate::error::{Error, Result};
use crate::report::style::{BAD, BOLD, paint};
use crate::text::printable;

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub(super) json: bool,
}

impl Output {
    /// A command's result: `document` under `--json`, and otherwise `text`.
    pub(super) fn report(
        self,
        document: &impl serde::Serialize,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        self.line(&if self.json { serde_json::to_string_pretty(document)? } else { text() });
        Ok(())
    }

    /// A line of standard output.
    pub(super) fn line(self, text: &str) {
        let _ = writeln!(anstream::stdout(), "{}", text.trim_end_matches('\n'));
    }

    /// A line of standard error.
    pub(super) fn progress(self, text: &str) {
        let _ = writeln!(anstream::stderr(), "{}", text.trim_end_matches('\n'));
    }

    /// Asks a person. An answer that is piped in is no person's.
    pub(super) fn confirm(self, question: &str) -> Result<bool> {
        if !std::io::stdin().is_terminal() {
            self.progress("This is a person's decision, and there is no terminal to ask on.");
            return Ok(false);
        }
        let _ = write!(anstream::stderr(), "\n{} [y/N] ", paint(BOLD, question));
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer)?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    pub(super) fn error(self, error: &Error) {
        let label = paint(BAD, format!("error[{}]", error.kind.name()));
        let mut shown = format!("{label}: {}", paint(BOLD, &error.message));
        for (label, lines) in [("note", &error.notes), ("help", &error.hints)] {
            for line in lines {
                shown +=
                    &format!("\n  = {label}: {}", printable(line.trim_end()).replace('\n', "\n          "));
            }
        }
        self.progress(&shown);
        if self.json {
            self.line(&serde_json::json!({ "version": 1, "error": error }).to_string());
        }
    }
}
