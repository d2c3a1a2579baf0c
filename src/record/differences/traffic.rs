//! The requests and console messages that only one of two runs has.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::{Captures, Regex};

use super::Side;
use crate::evidence::traffic::{self, Exchange};
use crate::text::shorten;

const MAX_CHARS: usize = 300;
/// What frameworks and their development servers ask for, or say, when it suits them.
const TOOLING_REQUESTS: [&str; 8] =
    ["/_next/", "/__next", "/@vite", "/_nuxt/", "hot-update", "_rsc=", "favicon", "/__manifest"];
const TOOLING_MESSAGES: [&str; 5] = ["[vite]", "[HMR]", "[Fast Refresh]", "[webpack", "[WDS]"];
/// What the browser says about its own requests, when it gets round to them. Of the page's, the requests tell.
const BROWSER_MESSAGES: [&str; 4] = [
    "Failed to load resource",
    "Manifest",
    "Error while trying to use the following icon",
    "The resource http",
];
/// The types of what the browser asks for by itself: icons, the web manifest, and what may be wanted later.
const BROWSER_REQUESTS: [&str; 3] = ["other", "manifest", "prefetch"];

const HEX_WORDS: [&str; 10] =
    ["added", "beef", "cafe", "dead", "decade", "deed", "facade", "face", "fade", "feed"];

/// As in `v1beta2`.
static VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^v[0-9]+(alpha|beta)").expect("a valid pattern"));
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[A-Za-z0-9_-]{8,}").expect("a valid pattern"));
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9*]+([.,][0-9*]+)*").expect("a valid pattern"));

/// Text with `*` for each word that looks drawn at random: a UUID, a hash, a timestamp.
fn without_tokens(text: &str) -> Cow<'_, str> {
    WORD.replace_all(text, |found: &Captures| {
        let word = &found[0];
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
        let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        let is_jumbled = word.len() >= 16 && capitals >= 3 && capitals + digits >= word.len() / 4;
        let is_unbroken = word.len() >= 20 && digits > 0 && !word.contains(['-', '_']);
        if (is_hex && digits > 0) || is_jumbled || is_unbroken { "*" } else { word }.to_owned()
    })
}

/// A URL, or a part of one, without its tokens. A whole segment or value is taken for an id at a shorter length.
pub(super) fn without_ids(url: &str) -> String {
    const MARKS: [char; 5] = ['/', '?', '=', '&', '#'];
    let plain = |part: &str| {
        let word = part.trim_end_matches(MARKS);
        if is_short_id(word) { format!("*{}", &part[word.len()..]) } else { part.to_owned() }
    };
    without_tokens(url).split_inclusive(MARKS).map(plain).collect()
}

fn is_short_id(word: &str) -> bool {
    let bytes = word.as_bytes();
    let is_year = word.parse().is_ok_and(|number: u32| (1990..2050).contains(&number));
    let is_hex = bytes.iter().all(u8::is_ascii_hexdigit) && !HEX_WORDS.contains(&word) && !is_year;
    let turns = bytes.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    let is_jumbled = turns >= 3 && bytes.iter().all(u8::is_ascii_alphanumeric) && !VERSION.is_match(word);
    bytes.len() >= 4 && (is_hex || is_jumbled)
}

pub(super) fn requests_only_in(one: &Side, other: &Side) -> Vec<String> {
    let known = HashSet::from_iter(requests(other));
    only_in(requests(one), &known)
}

/// A request that was not answered before the run ended might have had any status.
fn only_in(requests: Vec<(String, String)>, known: &HashSet<(String, String)>) -> Vec<String> {
    let is_new = |request: &(String, String)| {
        !request.1.is_empty()
            && !known.contains(request)
            && !known.contains(&(request.0.clone(), String::new()))
    };
    let new = indexmap::IndexSet::<_>::from_iter(requests.into_iter().filter(is_new));
    new.into_iter().map(|(request, outcome)| format!("{request} → {outcome}")).collect()
}

fn requests(side: &Side) -> Vec<(String, String)> {
    traffic::exchanges(side.dir).iter().filter_map(|exchange| signature(side, exchange)).collect()
}

/// The method and URL without what varies from run to run, and how the request ended.
fn signature(side: &Side, exchange: &Exchange) -> Option<(String, String)> {
    let Exchange { request, response, resource_type, .. } = exchange;
    let url = url::Url::parse(&side.plain(&request.url)).ok().filter(url::Url::has_host)?;
    let is_own = url.authority() == side.plain(side.origin);
    let outcome = match (response.status, &response.failure) {
        (304, _) => "200".to_owned(),
        (status @ 1.., _) => status.to_string(),
        (_, Some(failure)) if !failure.contains("ABORTED") => "failed".to_owned(),
        _ => String::new(),
    };
    // A bundler names and splits the app's own parts anew with every change.
    let is_part = is_own && !exchange.is_call() && resource_type != "document" && response.status < 400;
    let is_the_browsers = BROWSER_REQUESTS.iter().any(|kind| resource_type.eq_ignore_ascii_case(kind));
    if is_part || is_the_browsers || TOOLING_REQUESTS.iter().any(|sign| request.url.contains(sign)) {
        return None;
    }
    let is_number = |segment: &str| !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_digit());
    let segments =
        url.path().split('/').map(|it| if is_number(it) { "*".to_owned() } else { without_ids(it) });
    let mut shown =
        format!("{}{}", if is_own { "" } else { url.authority() }, Vec::from_iter(segments).join("/"));
    let names = std::collections::BTreeSet::from_iter(url.query_pairs().map(|(name, _)| name));
    if !names.is_empty() {
        shown += &format!("?{}", without_tokens(&Vec::from_iter(names).join("&")));
    }
    Some((format!("{} {}", request.method, shorten(&shown, MAX_CHARS)), outcome))
}

pub(super) fn messages_only_in(one: &Side, other: &Side) -> Vec<String> {
    let known = messages(other);
    messages(one).into_iter().filter(|(key, _)| !known.contains_key(key)).map(|(_, shown)| shown).collect()
}

/// The first line of each, by that line without its numbers.
fn messages(side: &Side) -> IndexMap<String, String> {
    let all = traffic::messages(side.dir);
    let is_the_apps = |message: &&traffic::Message| {
        // Only the browser's hints are verbose.
        !matches!(&*message.level, "script" | "verbose")
            && !TOOLING_MESSAGES.iter().chain(&BROWSER_MESSAGES).any(|sign| message.text.starts_with(sign))
    };
    let entry = |message: &traffic::Message| {
        let line = side.plain(message.text.lines().next().unwrap_or_default());
        let shown = format!("{}: {}", message.level, shorten(&line, MAX_CHARS));
        (NUMBER.replace_all(&without_tokens(&shown), "*").into_owned(), shown)
    };
    all.iter().filter(is_the_apps).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each request is a type, a status and a URL, in which `~` is the app's origin.
    fn check(base: &[&str], head: &[&str], expected: &[&str]) {
        let signatures = |origin: &str, lines: &[&str]| {
            let side = Side { attempt: &Default::default(), dir: "".as_ref(), origin };
            let exchange = |line: &&str| {
                let [kind, status, url] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
                let mut exchange = Exchange { resource_type: kind.to_owned(), ..Exchange::default() };
                exchange.request.method = "GET".to_owned();
                exchange.request.url = url.replace('~', &format!("http://{origin}"));
                exchange.response.status = status.parse().unwrap();
                signature(&side, &exchange)
            };
            Vec::from_iter(lines.iter().filter_map(exchange))
        };
        let known = HashSet::from_iter(signatures("localhost:1", base));
        assert_eq!(only_in(signatures("localhost:2", head), &known), expected);
    }

    #[test]
    fn ids_values_and_bundles_are_no_difference() {
        check(
            &["fetch 200 ~/orders/7?t=1", "xhr 200 ~/users/V1StGXR8_Z5jdHi6B-myT", "fetch 0 ~/slow"],
            &["fetch 304 ~/orders/8?t=2", "xhr 200 ~/users/0b9f3c1e-77aa-4d0e", "fetch 200 ~/slow"],
            &[],
        );
        check(
            &["fetch 200 ~/jobs/9b79", "fetch 200 ~/a/k3x9qz/edit"],
            &["fetch 200 ~/jobs/87c4", "fetch 200 ~/jobs/ecfa", "fetch 200 ~/a/7/edit"],
            &[],
        );
        check(&[], &["script 200 ~/assets/a.js", "fetch 200 ~/cart?_rsc=1", "fetch 0 ~/pending"], &[]);
        check(&[], &["other 404 ~/logo.svg", "manifest 404 ~/site.webmanifest"], &[]);
    }

    #[test]
    fn a_new_call_status_host_or_broken_part_is_one() {
        check(
            &["fetch 200 ~/cart"],
            &[
                "fetch 500 ~/cart",
                "xhr 200 ~/shipping-rates?to=x",
                "script 200 https://a.test/t.js",
                "image 404 ~/a.png",
            ],
            &["GET /cart → 500", "GET /shipping-rates?to → 200", "GET a.test/t.js → 200", "GET /a.png → 404"],
        );
    }
}
