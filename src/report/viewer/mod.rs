//! Past runs and browser sessions, served on loopback as pages that need no script.

mod guard;
mod pages;
mod search;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Router, middleware};
use minijinja::{Environment, Value};

use super::html::templates;
use crate::error::{Error, Result};
use crate::ledger::Ledger;

pub(crate) struct Viewer {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    ledger: Ledger,
    templates: Environment<'static>,
    port: u16,
    /// `/KEY`, which every path starts with. Only whoever saw the address knows it.
    root: String,
}

impl Viewer {
    /// Port 0 is a free one.
    pub(crate) fn bind(ledger: Ledger, port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Error::usage(format!("the viewer cannot listen on port {port}: {error}"))
                .hint("leave out `--port`, and it takes a free one")
        })?;
        let mut key = [0; 16];
        getrandom::fill(&mut key).map_err(|error| std::io::Error::other(error.to_string()))?;
        let root = format!("/{}", hex::encode(key));
        let mut templates = templates::environment();
        templates.add_global("root", root.clone());
        templates.add_global("viewer_style", Value::from_safe_string(include_str!("viewer.css").to_owned()));
        templates.add_filter("urlencode", |text: &str| search::encode(text));
        templates.add_filter("project", |repo: &str| search::project_name(repo).to_owned());
        let site = Arc::new(Site { ledger, templates, port: listener.local_addr()?.port(), root });
        Ok(Self { listener, site })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}{}/", self.site.port, self.site.root)
    }

    /// Until Ctrl-C.
    pub(crate) fn serve(self) -> Result<()> {
        let at = |path: &str| format!("{}{path}", self.site.root);
        let router = Router::new()
            .route(&at(""), get(pages::list))
            .route(&at("/"), get(pages::list))
            .route(&at("/history"), get(pages::history))
            .route(&at("/recordings/{id}"), get(pages::recording).post(pages::annotate))
            .route(&at("/recordings/{id}/delete"), post(pages::delete))
            .route(&at("/recordings/{id}/restore"), post(pages::restore))
            .route(&at("/recordings/{id}/files/{*name}"), get(pages::file))
            .fallback(async || pages::Refusal::NotFound)
            .layer(middleware::from_fn_with_state(self.site.clone(), guard::admit))
            .with_state(self.site.clone());
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let asked_to_end = crate::process::asked_to_end()?;
            tokio::select! {
                served = axum::serve(listener, router) => Ok(served?),
                () = asked_to_end => Ok(()),
            }
        })
    }
}
