//! Finding the few requests that did the task among the hundreds that a page makes.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use url::Url;

use super::har::Exchange;
use super::{Recording, is_write};

const TELEMETRY_HOSTS: &str = "google-analytics.com analytics.google.com googletagmanager.com doubleclick.net \
    googlesyndication.com googleadservices.com segment.io api.segment.com cdn.segment.com mixpanel.com amplitude.com \
    heapanalytics.com hotjar.com hotjar.io fullstory.com clarity.ms bat.bing.com sentry.io bugsnag.com nr-data.net \
    datadoghq.com datadoghq.eu browser-intake-datadoghq.com browser-intake-datadoghq.eu logrocket.io lr-ingest.io \
    i.posthog.com plausible.io cloudflareinsights.com vercel-insights.com connect.facebook.net px.ads.linkedin.com \
    analytics.tiktok.com analytics.twitter.com scorecardresearch.com quantserve.com omtrdc.net demdex.net \
    mc.yandex.ru events.launchdarkly.com events.data.microsoft.com dc.services.visualstudio.com";

/// Ids that name one build's version of an operation, and change with the next deployment.
static VOLATILE_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)\b(query_?id|doc_id|query_hash|sha256Hash)(\\?"|%22|=)|/graphql/[\w-]{20,}/"#)
        .expect("a valid pattern")
});

#[derive(Serialize)]
pub(crate) struct Signal {
    pub(crate) signal: &'static str,
    pub(crate) points: i32,
}

#[derive(Serialize)]
pub(crate) struct Ranked {
    /// Its place among the recording's requests.
    pub(crate) index: usize,
    pub(crate) method: String,
    /// Without the query, which may hold a token.
    pub(crate) url: String,
    pub(crate) status: u64,
    pub(crate) score: i32,
    pub(crate) signals: Vec<Signal>,
}

pub(super) fn is_telemetry(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let host = format!(".{}", url.host_str().unwrap_or_default());
    TELEMETRY_HOSTS
        .split_whitespace()
        .any(|known| host.strip_suffix(known).is_some_and(|rest| rest.ends_with('.')))
}

/// The part of a host that one owner registers: `example.com`, `example.co.uk`, or a whole address.
fn owner(url: &Url) -> String {
    let Some(domain) = url.domain() else { return url.host_str().unwrap_or_default().to_owned() };
    let labels: Vec<&str> = domain.rsplit('.').collect();
    let is_shared = matches!(labels[..], [country, "co" | "com" | "org" | "net" | "ac" | "gov" | "edu", ..] if country.len() == 2);
    labels[..labels.len().min(if is_shared { 3 } else { 2 })].join(".")
}

impl Exchange {
    pub(super) fn is_volatile(&self) -> bool {
        VOLATILE_ID.is_match(self.url.as_str())
            || VOLATILE_ID.is_match(&self.body)
            || self.header("next-action").is_some()
    }

    pub(super) fn is_first_party(&self, recording: &Recording) -> bool {
        owner(&self.url) == owner(&recording.site)
    }

    fn signals(&self, recording: &Recording, event_times: &[f64]) -> Vec<Signal> {
        let earlier = &event_times[..event_times.partition_point(|at| *at <= self.at)];
        let delay = earlier.last().map_or(f64::INFINITY, |at| self.at - at);
        let is_own = self.is_first_party(recording);
        let is_tracker = !is_own && is_telemetry(self.url.as_str());
        let table = [
            (is_own, "first party", 20),
            (!is_own && !is_tracker, "third party", -15),
            (is_tracker, "a telemetry host", -80),
            (delay <= 800.0, "within 800 ms of a DOM event", 28),
            (delay > 800.0 && delay <= 2500.0, "within 2.5 s of a DOM event", 16),
            (is_write(&self.method), "a method that writes", 35),
            (self.method == "GET", "GET", 5),
            (self.has_body, "has a body", 8),
            ((200..300).contains(&self.status), "answered 2xx", 12),
            (self.status >= 400, "answered 400 or above", -25),
            (self.response_bytes > 0, "a non-empty response", 4),
            (self.is_volatile(), "a volatile operation id", -18),
        ];
        table.into_iter().filter(|row| row.0).map(|(_, signal, points)| Signal { signal, points }).collect()
    }
}

/// Every request, best first. Of two with one score the later comes first, as a task ends by saving.
pub(crate) fn rank(recording: &Recording) -> Vec<Ranked> {
    let mut event_times: Vec<f64> = recording.events.iter().map(|event| event.at).collect();
    event_times.sort_by(f64::total_cmp);
    let score = |(index, exchange): (usize, &Exchange)| {
        let signals = exchange.signals(recording, &event_times);
        Ranked {
            index,
            method: exchange.method.clone(),
            url: exchange.url.origin().ascii_serialization() + exchange.url.path(),
            status: exchange.status,
            score: signals.iter().map(|signal| signal.points).sum(),
            signals,
        }
    };
    let mut ranked: Vec<Ranked> = recording.exchanges.iter().enumerate().map(score).collect();
    ranked.sort_by_key(|it| std::cmp::Reverse((it.score, it.index)));
    ranked
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(method: &str, url: &str, delay: i64, body: &str, status: u16) -> i32 {
        let click = json!({ "kind": "click", "at": 0, "url": "", "document": 0, "target": {}, "field": "", "label": "" });
        let log = json!({
            "_diffproof": { "url": "https://www.shop.co.uk/", "events": [click] },
            "entries": [{
                "startedDateTime": jiff::Timestamp::from_millisecond(delay).unwrap(),
                "request": { "method": method, "url": url, "postData": { "text": body } },
                "response": { "status": status, "content": { "size": body.len() } },
            }],
        });
        rank(&Recording::read(&log).unwrap())[0].score
    }

    #[test]
    fn each_signal_has_its_points() {
        assert_eq!(check("POST", "https://api.shop.co.uk/a", 800, "{}", 201), 20 + 28 + 35 + 8 + 12 + 4);
        assert_eq!(check("GET", "https://other.co.uk/a", 801, "", 404), -15 + 16 + 5 - 25);
        assert_eq!(check("POST", "https://o1.ingest.sentry.io/", 2501, "", 302), -80 + 35);
        assert_eq!(check("PUT", "https://shop.co.uk/graphql", -1, "a=1&doc_id=7", 302), 20 + 35 + 8 + 4 - 18);
    }
}
