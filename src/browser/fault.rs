//! Why one call to the browser failed. A script can catch these, so they are not diffproof's own errors.

use std::cell::RefCell;

use serde::Serialize;

use crate::error::Error;

pub(crate) type Outcome<T> = Result<T, Fault>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FaultKind {
    Timeout,
    /// The document went away under the call, which may work in the next one.
    Navigated,
    /// The element is not there or not ready, and the message says how.
    NotYet,
    /// The page or the browser is gone.
    Closed,
    /// Trying again will not help.
    Refused,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) message: String,
    pub(crate) log: Vec<String>,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), log: Vec::new() }
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(FaultKind::Refused, message)
    }

    pub(crate) fn closed() -> Self {
        Self::new(FaultKind::Closed, "Target page, context or browser has been closed")
    }

    pub(crate) fn is_passing(&self) -> bool {
        matches!(self.kind, FaultKind::Navigated | FaultKind::NotYet)
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::refused(error.to_string())
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::refused(error.to_string())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::refused(error.message)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::browser(fault.message)
    }
}

/// What a call has waited for, with repeats folded.
#[derive(Default)]
pub(crate) struct CallLog(RefCell<indexmap::IndexMap<String, usize>>);

impl CallLog {
    pub(crate) fn note(&self, line: impl Into<String>) {
        *self.0.borrow_mut().entry(line.into()).or_default() += 1;
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let fold = |(line, count): (&String, &usize)| match count {
            1 => line.clone(),
            _ => format!("{count} × {line}"),
        };
        self.0.borrow().iter().map(fold).collect()
    }
}
