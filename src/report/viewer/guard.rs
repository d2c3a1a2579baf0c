//! Keeping other origins out. The key in the path keeps out the machine's other users.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};

use super::Site;

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'",
    ),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) async fn admit(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = if is_our_own(&request, site.port) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "The viewer answers only its own pages.").into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn is_our_own(request: &Request, port: u16) -> bool {
    let value = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    // A name that someone points at 127.0.0.1 would otherwise share an origin with the viewer.
    let is_loopback =
        |host: &&str| ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}"));
    let Some(host) = value(header::HOST.as_str()).filter(is_loopback) else { return false };
    let is_same_origin = value(header::ORIGIN.as_str()).map(|origin| origin == format!("http://{host}"));
    if !request.method().is_safe() {
        return is_same_origin == Some(true);
    }
    // A report has no origin, and its links must still open.
    let is_foreign = matches!(value("sec-fetch-site"), Some("cross-site" | "same-site"));
    is_same_origin != Some(false) && (!is_foreign || value("sec-fetch-mode") == Some("navigate"))
}
