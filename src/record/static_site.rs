//! Serving a `static:` folder on loopback.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use tower_http::services::ServeDir;

use crate::error::Result;

/// Stops when dropped.
pub(super) struct StaticSite {
    _runtime: tokio::runtime::Runtime,
}

#[derive(Clone)]
struct Site {
    dir: PathBuf,
    client_routed: bool,
}

impl StaticSite {
    pub(super) fn serve(dir: &Path, port: u16, client_routed: bool) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let router =
            axum::Router::new().fallback(answer).with_state(Site { dir: dir.to_owned(), client_routed });
        runtime.spawn(async { axum::serve(listener, router).await });
        Ok(Self { _runtime: runtime })
    }
}

/// As static hosts do: the file, else the file with `.html`, else the app's own router or `404.html`.
async fn answer(State(site): State<Site>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let path = parts.uri.path();
    // The folder is often the whole checkout, with its `.git` and `.env`.
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    if decoded.split(['/', '\\']).any(|name| name.starts_with('.') && name != ".well-known") {
        return StatusCode::NOT_FOUND.into_response();
    }
    let is_navigation =
        parts.headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
    let mut candidates = vec![(parts.uri.to_string(), None), (format!("{path}.html"), None)];
    if is_navigation {
        candidates.push(if site.client_routed {
            ("/index.html".to_owned(), None)
        } else {
            ("/404.html".to_owned(), Some(StatusCode::NOT_FOUND))
        });
    }
    for (candidate, status) in candidates {
        let mut request = Request::from_parts(parts.clone(), Body::empty());
        let Ok(uri) = candidate.parse() else { continue };
        *request.uri_mut() = uri;
        match ServeDir::new(&site.dir).try_call(request).await {
            Ok(mut response) if response.status() != StatusCode::NOT_FOUND => {
                *response.status_mut() = status.unwrap_or(response.status());
                response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
                return response.into_response();
            }
            _ => {}
        }
    }
    (StatusCode::NOT_FOUND, "Not found").into_response()
}
