//! Requests that a script makes in a context's name: with its cookies, and only to hosts that its pages may reach.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::request::{Header, from_base64, header};
use super::{Context, Cookie, Fault, Outcome};

const MAX_BODY_BYTES: u64 = 32 << 20;
/// The script's own deadline is usually sooner.
const LONGEST: Duration = Duration::from_secs(300);
/// The client works these out for itself.
const MANAGED_HEADERS: [&str; 5] = ["host", "content-length", "accept-encoding", "connection", "cookie"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Fetch {
    url: String,
    method: String,
    headers: Vec<Header>,
    /// In base64.
    body: Option<String>,
    max_redirects: u8,
}

pub(super) fn agent(timeout: Duration) -> ureq::Agent {
    crate::process::enable_tls();
    let config = ureq::Agent::config_builder().timeout_global(Some(timeout)).proxy(None);
    config.http_status_as_error(false).max_redirects(0).allow_non_standard_methods(true).build().into()
}

fn refusal(error: impl std::fmt::Display) -> Fault {
    Fault::refused(error.to_string())
}

impl Context {
    pub(crate) async fn fetch(&self, mut fetch: Fetch) -> Outcome<Value> {
        let extra = self.emulation.borrow().extra_headers.clone().unwrap_or_default();
        fetch.headers.extend(extra.into_iter().map(|(name, value)| Header { name, value }));
        if header(&fetch.headers, "user-agent").is_none() {
            fetch.headers.push(Header { name: "user-agent".to_owned(), value: self.user_agent().await? });
        }
        for hop in 0..=fetch.max_redirects {
            let url = self.hosts().admit(&fetch.url)?;
            let (head, body) = self.exchange(&url, &fetch).await?;
            let named = |(name, value): (&http::HeaderName, &http::HeaderValue)| Header {
                name: name.to_string(),
                value: crate::text::decode(value.as_bytes()).into_owned(),
            };
            let headers: Vec<Header> = head.headers.iter().map(named).collect();
            let set = headers
                .iter()
                .filter(|it| it.name == "set-cookie")
                .filter_map(|it| parse_cookie(&it.value, &url));
            // The browser refuses a cookie that a page could not set either.
            let _ = self.add_cookies(set.collect()).await;
            let Some(next) = header(&headers, "location")
                .filter(|_| head.status.is_redirection() && fetch.max_redirects > 0)
            else {
                let (status, text) =
                    (head.status.as_u16(), head.status.canonical_reason().unwrap_or_default());
                return Ok(
                    json!({ "url": url.as_str(), "status": status, "statusText": text, "headers": headers, "body": STANDARD.encode(body) }),
                );
            };
            let next = url.join(next).map_err(refusal)?;
            if !matches!(head.status.as_u16(), 307 | 308) && fetch.method != "HEAD" {
                (fetch.method, fetch.body) = ("GET".to_owned(), None);
            }
            let is_private =
                |name: &str| name.eq_ignore_ascii_case("authorization") && next.origin() != url.origin();
            fetch
                .headers
                .retain(|it| !is_private(&it.name) && (hop > 0 || !it.name.eq_ignore_ascii_case("cookie")));
            fetch.url = next.into();
        }
        Err(Fault::refused("Max redirect count exceeded"))
    }

    async fn user_agent(&self) -> Outcome<String> {
        let emulated = self.emulation.borrow().user_agent.clone();
        if let Some(agent) = emulated {
            return Ok(agent);
        }
        let version: Value = self.root.send_named("Browser.getVersion", &json!({})).read().await?;
        Ok(version["userAgent"].as_str().unwrap_or_default().to_owned())
    }

    async fn exchange(&self, url: &Url, fetch: &Fetch) -> Outcome<(http::response::Parts, Vec<u8>)> {
        let jar: Vec<String> = self
            .cookies(std::slice::from_ref(url))
            .await?
            .iter()
            .map(|it| format!("{}={}", it.name, it.value))
            .collect();
        let cookie = header(&fetch.headers, "cookie").map_or_else(|| jar.join("; "), str::to_owned);
        let mut request = http::Request::builder().method(fetch.method.as_str()).uri(url.as_str());
        let is_own = |it: &&Header| {
            !it.name.starts_with(':') && !MANAGED_HEADERS.contains(&it.name.to_lowercase().as_str())
        };
        for Header { name, value } in fetch.headers.iter().filter(is_own) {
            request = request.header(name, value);
        }
        if !cookie.is_empty() {
            request = request.header("cookie", cookie);
        }
        let request =
            request.body(from_base64(fetch.body.as_deref().unwrap_or_default())?).map_err(refusal)?;
        let send = move || {
            let (head, mut body) = agent(LONGEST).run(request)?.into_parts();
            Ok::<_, ureq::Error>((head, body.with_config().limit(MAX_BODY_BYTES).read_to_vec()?))
        };
        tokio::task::spawn_blocking(send).await.map_err(refusal)?.map_err(refusal)
    }
}

fn parse_cookie(line: &str, url: &Url) -> Option<Cookie> {
    let mut parts = line.split(';').map(|part| part.trim().split_once('=').unwrap_or((part.trim(), "")));
    let (name, value) = parts.next()?;
    let mut cookie = Cookie {
        name: name.to_owned(),
        value: value.to_owned(),
        url: Some(url.to_string()),
        ..Cookie::default()
    };
    let seconds = |time: jiff::Timestamp| time.as_second().max(1) as f64;
    for (key, value) in parts {
        match key.to_lowercase().as_str() {
            "path" => cookie.path = Some(value.to_owned()),
            "domain" => {
                let domain = format!(".{}", value.trim_start_matches('.').to_lowercase());
                cookie.domain = Some(format!(".{}", url.host_str()?).ends_with(&domain).then_some(domain)?);
            }
            "httponly" => cookie.http_only = true,
            "secure" => cookie.secure = true,
            "samesite" => {
                cookie.same_site = ["Strict", "Lax", "None"]
                    .into_iter()
                    .find(|it| it.eq_ignore_ascii_case(value))
                    .map(str::to_owned)
            }
            "max-age" => {
                cookie.expires = value.parse().ok().map(|age: f64| seconds(jiff::Timestamp::now()) + age)
            }
            "expires" => {
                let date = jiff::fmt::rfc2822::parse(&value.replace('-', " ")).ok();
                cookie.expires = cookie.expires.or(date.map(|date| seconds(date.timestamp())));
            }
            _ => {}
        }
    }
    Some(cookie)
}
