//! How urgent a workflow is.

use crate::config::Priority;
use crate::impact::{AffectedRoute, Reach, RouteChange};

const SIGNING_IN: [&str; 8] = ["login", "logon", "signin", "signon", "signup", "register", "auth", "sso"];
const PAYING: [&str; 6] = ["checkout", "pay", "payment", "payments", "billing", "purchase"];

/// Whether a word of `name`, or two in a row as in "sign-in", is one of `topics`.
fn is_about(topics: &[&str], name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).collect();
    words.iter().any(|word| topics.contains(word))
        || words.windows(2).any(|pair| topics.contains(&pair.concat().as_str()))
}

pub(super) fn is_about_signing_in(name: &str) -> bool {
    is_about(&SIGNING_IN, name)
}

/// The page most likely to hold the sign-in form.
pub(super) fn sign_in_page<'a>(patterns: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let is_sign_up = |pattern: &str| pattern.contains("register") || pattern.ends_with("up");
    patterns
        .filter(|pattern| is_about_signing_in(pattern))
        .min_by_key(|pattern| (is_sign_up(pattern), pattern.len()))
}

/// `earned`, or P0 for a workflow whose names say that it is about signing in, signing up or paying.
pub(super) fn raised(earned: Priority, names: &[&str]) -> Priority {
    if names.iter().any(|name| is_about_signing_in(name) || is_about(&PAYING, name)) {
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
