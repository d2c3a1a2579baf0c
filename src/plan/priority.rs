//! How urgent a workflow is.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::Priority;
use crate::impact::{AffectedRoute, Reach, RouteChange};

fn words(alternatives: &str) -> Regex {
    Regex::new(&format!(r"(?i-u)(\b|_)({alternatives})(\b|_)")).expect("a valid pattern")
}

static SIGNING_IN: LazyLock<Regex> = LazyLock::new(|| words("(log|sign)[-_ ]?(in|on|up)|register|auth|sso"));
static PAYING: LazyLock<Regex> = LazyLock::new(|| words("check[-_ ]?out|pay|payments?|billing|purchase"));

pub(super) fn is_about_signing_in(name: &str) -> bool {
    SIGNING_IN.is_match(name)
}

/// `earned`, or P0 for a workflow whose names say that it is about signing in, signing up or paying.
pub(super) fn raised(earned: Priority, names: &[&str]) -> Priority {
    if names.iter().any(|name| is_about_signing_in(name) || PAYING.is_match(name)) {
        Priority::P0
    } else {
        earned
    }
}

pub(super) fn of_page(page: &AffectedRoute) -> Priority {
    let earned = match page.reach {
        _ if page.change == RouteChange::Added => Priority::P0,
        Reach::OwnPage => Priority::P0,
        Reach::Specific => Priority::P1,
        Reach::Shared => Priority::P2,
    };
    raised(earned, &[&page.pattern])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_raise_a_priority() {
        for name in
            ["/login.html", "/auth/register", "Sign in", "sign_up", "/checkout/:step", "/account/billing"]
        {
            assert_eq!(raised(Priority::P2, &[name]), Priority::P0, "{name}");
        }
        for name in ["/authors", "/blog/index", "/catalog-index", "/design-in-depth", "/payload"] {
            assert_eq!(raised(Priority::P2, &[name]), Priority::P2, "{name}");
        }
    }
}
