//! The one error type: diffproof could not do its job. A failed check is a verdict, not an error.

use std::fmt::{self, Display};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as printed in `error[KIND]` and in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Usage,
    Git,
    Config,
    App,
    Browser,
    Github,
    Ledger,
    Io,
    Interrupted,
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Usage => "usage",
            Self::Git => "git",
            Self::Config => "config",
            Self::App => "app",
            Self::Browser => "browser",
            Self::Github => "github",
            Self::Ledger => "ledger",
            Self::Io => "io",
            Self::Interrupted => "interrupted",
        }
    }
}

/// A cause, the facts around it, and what to type next.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Error {
    pub(crate) kind: Kind,
    pub(crate) message: String,
    pub(crate) notes: Vec<String>,
    pub(crate) hints: Vec<String>,
}

impl Error {
    pub(crate) fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), notes: Vec::new(), hints: Vec::new() }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message)
    }

    pub(crate) fn git(message: impl Into<String>) -> Self {
        Self::new(Kind::Git, message)
    }

    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(Kind::Config, message)
    }

    pub(crate) fn app(message: impl Into<String>) -> Self {
        Self::new(Kind::App, message)
    }

    pub(crate) fn browser(message: impl Into<String>) -> Self {
        Self::new(Kind::Browser, message)
    }

    /// A library's error, with its causes joined into one line.
    pub(crate) fn caused_by(kind: Kind, error: &(dyn std::error::Error + 'static)) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |cause| cause.source()) {
            let cause = cause.to_string();
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self::new(kind, message)
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let explained = Self::caused_by(Kind::Io, &error);
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => {
                explained.hint("free some disk space, then run the command again")
            }
            ReadOnlyFilesystem => explained.hint("name a folder that you can write to"),
            _ => explained,
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::caused_by(Kind::Io, &error)
    }
}
