//! The checks that the map declares, and whether an entry arrived.

use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use url::Url;

use crate::browser::recording::{Call, CallKind, Recording};
use crate::browser::{CallLog, FaultKind, LoadState, Outcome, Page, Target};
use crate::config::{Check, route};
use crate::evidence::{Failure, FailureKind};
use crate::record::Job;

const CHECK_TIMEOUT: Duration = Duration::from_secs(5);
const RELOAD_TIMEOUT: Duration = Duration::from_secs(90);
const POLL: Duration = Duration::from_millis(50);

/// What must be there comes first, since waiting for it gives the rest time to show. A reload comes last.
pub(super) fn in_order(checks: &[Check]) -> Vec<&Check> {
    let mut ordered: Vec<&Check> = checks.iter().collect();
    ordered.sort_by_key(|check| (matches!(check, Check::Kept(_)), matches!(check, Check::NoText(_))));
    ordered
}

pub(super) async fn run(checks: &[Check], page: &Rc<Page>, recording: &Rc<Recording>) -> Outcome<()> {
    for check in in_order(checks) {
        let call = Call {
            api: "expect.check".to_owned(),
            kind: CallKind::Assertion,
            title: format!("The page {check}"),
            typed: None,
        };
        let traced = recording.begin_call(&call, Some(page));
        let problem = match problem_with(check, page).await {
            Err(fault) if fault.kind == FaultKind::Closed && !page.context.is_alive() => return Err(fault),
            Err(fault) => Some(fault.message),
            Ok(problem) => problem,
        };
        let message = problem.map(|problem| format!("expected that the page {check}, but {problem}"));
        recording.end_call(traced, &call, Some(page), message.as_deref());
        message
            .into_iter()
            .for_each(|message| recording.fail(Failure::new(FailureKind::CheckFailed, message)));
    }
    Ok(())
}

async fn problem_with(check: &Check, page: &Rc<Page>) -> Outcome<Option<String>> {
    let unless = |holds: bool, problem: &str| (!holds).then(|| problem.to_owned());
    Ok(match check {
        Check::Text(text) => unless(soon(async || shows(page, text).await).await?, "it does not"),
        // Not retried: an error that fades away was still shown.
        Check::NoText(text) => match timeout(CHECK_TIMEOUT, shows(page, text)).await {
            Ok(shown) => unless(!shown?, "it does"),
            Err(_) => unless(false, "it does not answer"),
        },
        Check::Url(pattern) => {
            let holds = soon(async || Ok(is_at(pattern, &page.url()))).await?;
            unless(holds, &format!("it is at {}", page.url()))
        }
        Check::Role { role, name } => {
            let part = json!({ "kind": "role", "role": role, "name": name.as_ref().map(|name| json!({ "text": name })) });
            unless(soon(async || has_visible(page, &part).await).await?, "it has none")
        }
        Check::Kept(text) if !soon(async || shows(page, text).await).await? => {
            unless(false, "it did not show it even before")
        }
        Check::Kept(text) => {
            let reload = async {
                page.main_frame().travel(0, LoadState::DomContentLoaded).await?;
                page.settle(&CallLog::default()).await
            };
            let reloaded = timeout(RELOAD_TIMEOUT, reload).await.ok().transpose()?.is_some();
            unless(reloaded && soon(async || shows(page, text).await).await?, "it is gone")
        }
    })
}

async fn soon(holds: impl AsyncFn() -> Outcome<bool>) -> Outcome<bool> {
    let wait = async {
        while !holds().await? {
            sleep(POLL).await;
        }
        Ok(true)
    };
    timeout(CHECK_TIMEOUT, wait).await.unwrap_or(Ok(false))
}

pub(super) async fn shows(page: &Rc<Page>, text: &str) -> Outcome<bool> {
    has_visible(page, &json!({ "kind": "shownText", "pattern": { "text": text } })).await
}

async fn has_visible(page: &Rc<Page>, part: &Value) -> Outcome<bool> {
    let query = json!({ "parts": [part] });
    let target = Target { frame: page.main_frame(), root: None, reference: None, hops: Vec::new(), query };
    Ok(target.probe("visible", &Value::Null, true, &CallLog::default()).await?.contains(&Value::Bool(true)))
}

/// A pattern's path, and the query that follows it. A `?` alone marks an optional parameter.
pub(super) fn split_query(pattern: &str) -> (&str, &str) {
    let path =
        pattern.split_once("://").map_or(pattern, |(_, rest)| rest.find('/').map_or("/", |at| &rest[at..]));
    path.rsplit_once('?').filter(|(_, query)| query.contains('=')).unwrap_or((path, ""))
}

fn is_at(pattern: &str, url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let (pattern, query) = split_query(pattern);
    let (fragment, inner_query) =
        url.fragment().map_or(("", ""), |it| it.split_once('?').unwrap_or((it, "")));
    let given = format!("{}&{inner_query}", url.query().unwrap_or_default());
    let has = |pair| url::form_urlencoded::parse(given.as_bytes()).any(|other| other == pair);
    let path =
        if pattern.contains('#') { format!("{}#{fragment}", url.path()) } else { url.path().to_owned() };
    let plain = |path: &str| path.trim_end_matches(".html").trim_end_matches("/index").to_owned();
    url.has_host()
        && route::matches(&plain(pattern), &plain(&path))
        && url::form_urlencoded::parse(query.as_bytes()).all(has)
}

/// Where the page is, if that is not where its entry should have left it.
pub(super) fn strayed(job: &Job, entry: &Url, now: &str) -> Option<String> {
    let wanted = job
        .checks
        .iter()
        .filter_map(|check| if let Check::Url(pattern) = check { Some(pattern) } else { None });
    let Ok(url) = Url::parse(now) else { return Some(now.to_owned()) };
    let arrived = arrives(entry, job.route.as_deref(), &url);
    let shown = if url.origin() == entry.origin() { &url[url::Position::BeforePath..] } else { now };
    (!arrived && !wanted.into_iter().any(|pattern| is_at(pattern, now))).then(|| shown.to_owned())
}

/// Whether a page at `now` is still on the entry's path, or on its `pattern`.
pub(crate) fn arrives(entry: &Url, pattern: Option<&str>, now: &Url) -> bool {
    let entry_path = route::path_of(&entry[url::Position::BeforePath..]);
    let is_on_route = pattern.into_iter().chain([entry_path]).any(|it| is_at(it, now.as_str()));
    // A pattern such as `/:slug` matches the sign-in page too.
    let is_turned_away = is_sign_in(now) && !is_sign_in(entry);
    is_on_route && !is_turned_away && now.host() == entry.host()
}

fn is_sign_in(url: &Url) -> bool {
    let place = format!("{}/{}", url.path(), url.fragment().unwrap_or_default())
        .to_lowercase()
        .replace(['-', '_'], "");
    place.split(['/', '.', '?']).any(|part| matches!(part, "login" | "signin" | "logon" | "auth" | "sso"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_url_check_heeds_parameters_queries_and_hash_routes() {
        for (pattern, url, holds) in [
            ("/orders/*", "http://a.test/orders/7?new=1#top", true),
            ("/orders/:id?", "http://a.test/orders", true),
            ("/search?q=tea", "http://a.test/search?page=2&q=tea", true),
            ("/search?q=tea", "http://a.test/search?q=coffee", false),
            ("/#/cart", "http://a.test/#/cart?x=1", true),
            ("/#/cart", "http://a.test/#/login", false),
            ("/", "http://a.test/index.html", true),
            ("/*", "about:blank", false),
        ] {
            assert_eq!(super::is_at(pattern, url), holds, "{pattern} at {url}");
        }
    }
}
