//! What the locks report: one type for the terminal, JSON, SARIF and the plan.

use serde::Serialize;

use super::syntax::Span;
use crate::digest;

/// A rule as its reader meets it. `docs/lock-rules.md` has an example of each.
#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) id: &'static str,
    /// Why such a change matters.
    pub(crate) why: &'static str,
    pub(crate) remedy: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    pub(crate) rule: &'static str,
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) message: String,
    pub(crate) why: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) after: Option<String>,
    /// For the two path rules: the change in the unified format, from the checkpoint if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<String>,
    pub(crate) unlocked: bool,
}

impl Rule {
    pub(super) fn finding(&self, path: &str, line: usize, message: String) -> Finding {
        let Self { id: rule, why, .. } = *self;
        Finding {
            rule,
            path: path.to_owned(),
            line,
            message,
            why,
            before: None,
            after: None,
            diff: None,
            unlocked: false,
        }
    }

    /// A finding at `place`, quoting it as it is now.
    pub(super) fn at(&self, place: &Span, message: String) -> Finding {
        Finding { after: Some(place.quote()), ..self.finding(place.path(), place.line(), message) }
    }
}

impl Finding {
    pub(super) fn was(self, before: &Span) -> Self {
        Self { before: Some(before.quote()), ..self }
    }

    /// Names the finding whatever line it has moved to.
    pub(crate) fn fingerprint(&self) -> String {
        digest::of(&(self.rule, &self.path, &self.message, &self.before, &self.after))
    }
}

/// A file that the syntax rules could not read, or could read only in part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Unchecked {
    pub(crate) path: String,
    pub(crate) reason: String,
}
