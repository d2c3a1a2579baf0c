//! From a place in a script, as the app served it, to the line of the repository that it was compiled from.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::app::RunningApp;
use super::coverage::{Files, Origins};
use crate::evidence::{Attempt, FailureKind, SourceLine};
use crate::git::Snapshot;

/// A page in a loop of errors has few scripts in its stacks, however many errors.
const MAX_SCRIPTS: usize = 30;

/// Rewrites the source and the stack of each error of the page. What cannot be traced stays as it is.
pub(super) fn trace(attempt: &mut Attempt, app: &RunningApp, revision: &Snapshot) {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(https?://\S+):(\d+):(\d+)").expect("a valid pattern"));
    let files = std::cell::LazyCell::new(|| Files::of(revision));
    let mut scripts: HashMap<Url, Option<Origins>> = HashMap::new();
    let mut origin = |url: &str, line: usize, column: usize| {
        let url = app.address.base.join(url).ok().filter(|url| url.origin() == app.address.base.origin())?;
        if !scripts.contains_key(&url) && scripts.len() < MAX_SCRIPTS {
            scripts.insert(url.clone(), Origins::fetch(&url, app.config, &files));
        }
        scripts.get(&url)?.as_ref()?.of(line, column)
    };
    let is_of_the_page = |kind| matches!(kind, FailureKind::PageError | FailureKind::ConsoleError);
    for failure in attempt.failures.iter_mut().filter(|failure| is_of_the_page(failure.kind)) {
        let mut innermost = None;
        for frame in &mut failure.log {
            let Some((place, at)) = PLACE.captures(frame).and_then(|found| {
                let at = origin(&found[1], found[2].parse().ok()?, found[3].parse().ok()?)?;
                Some((found.get(0)?.range(), at))
            }) else {
                continue;
            };
            frame.replace_range(place, &format!("{}:{}:{}", at.path, at.line, at.column));
            innermost.get_or_insert(at);
        }
        let of_call = |at: &SourceLine| origin(&at.path, at.line, at.column);
        failure.source =
            innermost.or_else(|| failure.source.as_ref().and_then(of_call)).or(failure.source.take());
    }
}
