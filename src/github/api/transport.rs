//! Requests to GitHub: paged, patient with rate limits, and repeated only where that does no harm.

use std::time::Duration;

use http::{HeaderMap, Method, StatusCode};
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Kind, Result};
use crate::github::Runner;
use crate::text::shorten;

const TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(30);
/// What GitHub asks for when a limit names no time.
const LIMIT_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(5 * 60);
const MAX_PAGES: usize = 100;

pub(super) struct Transport {
    client: Octocrab,
    runtime: tokio::runtime::Runtime,
    root: String,
}

pub(super) struct Reply {
    request: String,
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl Transport {
    pub(super) fn new(runner: &Runner) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let _inside = runtime.enter();
        // Octocrab's own retry repeats a POST at once, which can post a comment twice.
        let mut builder = Octocrab::builder().add_retry_config(RetryConfig::None);
        if let Some(token) = &runner.token {
            builder = builder.personal_token(token.clone());
        }
        let client = builder.base_uri(&runner.api_url).and_then(|builder| builder.build()).map_err(failed)?;
        Ok(Self { client, runtime, root: runner.api_url.clone() })
    }

    /// For requests that may safely arrive twice.
    pub(super) fn send(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Reply> {
        let reply = self.send_unless(method, path, body, || Ok(false))?;
        Ok(reply.expect("only an earlier arrival leaves no reply"))
    }

    /// A request that got a 502, or no answer, may still have arrived. It is sent again only if `has_arrived`
    /// denies that; otherwise there is no reply.
    pub(super) fn send_unless(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
        has_arrived: impl Fn() -> Result<bool>,
    ) -> Result<Option<Reply>> {
        let mut tries = 0;
        loop {
            let backoff = FIRST_PAUSE * 2u32.pow(tries);
            tries += 1;
            let (error, limit) = match self.once(&method, path, body) {
                Ok(reply) => match reply.rate_limit_pause() {
                    None if !reply.status.is_server_error() => return Ok(Some(reply)),
                    limit => (reply.error(), limit),
                },
                Err(error) => (error, None),
            };
            if let Some(pause) = limit.filter(|pause| *pause > LONGEST_PAUSE) {
                let minutes = pause.as_secs().div_ceil(60);
                return Err(
                    error.hint(format!("the rate limit ends in {minutes} minutes: re-run the job then"))
                );
            }
            if tries == TRIES {
                return Err(error.note(format!("tried {TRIES} times")).hint("re-run the job"));
            }
            std::thread::sleep(limit.unwrap_or_default().max(backoff));
            if limit.is_none() && has_arrived()? {
                return Ok(None);
            }
        }
    }

    pub(super) fn get(&self, path: &str) -> Result<Reply> {
        self.send(Method::GET, path, None)
    }

    /// Every page of a list.
    pub(super) fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.pages(path, |_| false)
    }

    pub(super) fn list_if_visible<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.pages(path, Reply::is_not_found)
    }

    fn pages<T: DeserializeOwned>(&self, path: &str, is_empty: fn(&Reply) -> bool) -> Result<Vec<T>> {
        let mut path = format!("{path}{}per_page=100", if path.contains('?') { '&' } else { '?' });
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let reply = self.get(&path)?;
            if is_empty(&reply) {
                return Ok(items);
            }
            items.extend(reply.json::<Vec<T>>()?);
            let Some(next) = reply.next_page() else { return Ok(items) };
            // The token goes to no other host.
            let inside = next.strip_prefix(&self.root).filter(|rest| rest.starts_with('/'));
            let outside =
                || Error::new(Kind::Github, format!("the next page, {next}, is not on {}", self.root));
            path = inside.ok_or_else(outside)?.to_owned();
        }
        Err(Error::new(Kind::Github, format!("{path} is past the limit of {MAX_PAGES} pages")))
    }

    fn once(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Reply> {
        let request = format!("{method} {}", path.split('?').next().unwrap_or(path));
        let head = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.root))
            .header("accept", "application/vnd.github+json");
        let exchange = async {
            let response = self.client.execute(self.client.build_request(head, body)?).await?;
            let (status, headers) = (response.status(), response.headers().clone());
            let body = self.client.body_to_string(response).await?;
            Ok(Reply { request: request.clone(), status, headers, body })
        };
        match self.runtime.block_on(async { tokio::time::timeout(TIMEOUT, exchange).await }) {
            Ok(answered) => answered.map_err(|error| failed(error).note(format!("in {request}"))),
            Err(_) => Err(Error::new(Kind::Github, format!("{request} got no answer in {TIMEOUT:?}"))),
        }
    }
}

impl Reply {
    /// GitHub answers 404 for what a token may not see, too.
    pub(super) fn is_not_found(&self) -> bool {
        self.status == StatusCode::NOT_FOUND
    }

    pub(super) fn is_forbidden(&self) -> bool {
        self.status == StatusCode::FORBIDDEN
    }

    pub(super) fn success(&self) -> Result<()> {
        if self.status.is_success() { Ok(()) } else { Err(self.error()) }
    }

    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T> {
        self.success()?;
        serde_json::from_str(&self.body).map_err(|error| {
            Error::new(Kind::Github, format!("the reply to {} cannot be read: {error}", self.request))
        })
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn next_page(&self) -> Option<&str> {
        let link = self.header("link")?.split(',').find(|link| link.contains(r#"rel="next""#))?;
        Some(link.split_once('<')?.1.split_once('>')?.0)
    }

    fn rate_limit_pause(&self) -> Option<Duration> {
        let number = |name| self.header(name)?.parse::<u64>().ok();
        let until_reset = || {
            let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
            Some(reset.saturating_sub(jiff::Timestamp::now().as_second().unsigned_abs()).saturating_add(1))
        };
        let named = number("retry-after").or_else(until_reset).map(Duration::from_secs);
        match self.status {
            StatusCode::FORBIDDEN => named,
            StatusCode::TOO_MANY_REQUESTS => named.or(Some(LIMIT_PAUSE)),
            _ => None,
        }
    }

    fn error(&self) -> Error {
        let body: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let said =
            body["message"].as_str().map(|said| format!(": {}", shorten(said, 300))).unwrap_or_default();
        let error =
            Error::new(Kind::Github, format!("GitHub answered {} with {}{said}", self.request, self.status));
        match self.status.as_u16() {
            401 => error.hint("give the step a valid GITHUB_TOKEN"),
            403 | 404 if self.rate_limit_pause().is_none() => error.hint(
                "`plan` and `publish` need `pull-requests: write` and `statuses: write`, which a \
                 `pull_request` run from a fork never gets; `record` needs `pull-requests: read`",
            ),
            _ => error,
        }
    }
}

/// Octocrab's own message ends in a backtrace, so its cause is shown instead.
fn failed(error: octocrab::Error) -> Error {
    let cause = std::error::Error::source(&error).unwrap_or(&error);
    Error::new(Kind::Github, format!("GitHub cannot be reached: {}", Error::caused_by(Kind::Github, cause)))
        .hint("check GITHUB_API_URL")
}
