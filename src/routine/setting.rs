//! Where a routine runs: its browser, its site and its secrets.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use url::Url;

use super::{Arguments, Routine};
use crate::browser::{self, Browser, Context, Emulation, HostRules};
use crate::config::Hosts;
use crate::error::{Error, Result};
use crate::text::is_web;

pub(crate) enum Window {
    Launch {
        headed: bool,
    },
    /// The address of a browser that the user started.
    Connect(String),
}

impl Window {
    pub(super) async fn open(&self, hosts: HostRules) -> Result<(Rc<Browser>, Rc<Context>)> {
        let (browser, context) = match self {
            Self::Connect(address) => {
                let browser = Browser::connect(address).await?;
                (browser.clone(), browser.own_context())
            }
            Self::Launch { headed } => {
                let browser = Browser::launch(&browser::find()?, *headed).await?;
                (browser.clone(), browser.new_context(hosts.clone(), Emulation::default()).await?)
            }
        };
        context.set_hosts(hosts).await;
        Ok((browser, context))
    }
}

/// Where and how routines run.
pub(crate) struct Setting {
    pub(crate) window: Window,
    pub(crate) base_url: Option<Url>,
    pub(crate) secrets: BTreeMap<String, String>,
    pub(crate) hosts: Hosts,
    /// For one run.
    pub(crate) timeout: Duration,
    /// Runs first in a browser that diffproof starts.
    pub(crate) sign_in: Option<Routine>,
}

/// A routine with all that it needs but its values.
pub(super) struct Prepared {
    pub(super) start: Url,
    /// As the ledger knows it.
    pub(super) site: String,
    pub(super) name: String,
    pub(super) functions: Vec<String>,
    pub(super) writes: bool,
    pub(super) secrets: BTreeMap<String, String>,
}

impl Setting {
    pub(super) fn prepare(&self, routine: &Routine, fallback: Option<&Url>) -> Result<Prepared> {
        let header = &routine.header;
        let own_site = || header.site.as_ref().and_then(|site| Url::parse(site).ok());
        let base = self.base_url.clone().or(fallback.cloned()).or_else(own_site);
        let start = Url::options().base_url(base.as_ref()).parse(&header.url).ok();
        let start = start.filter(is_web).ok_or_else(|| {
            Error::usage(format!("`{}` does not say which site it runs on", routine.name))
                .hint("give a base URL, or add `site:` to its header")
        })?;
        let is_relative = !header.url.starts_with('/') && Url::parse(&header.url).is_err();
        let folder = base.filter(|_| is_relative).and_then(|base| base.join("./").ok());
        let folder = folder.as_ref().map_or("", |folder| folder.path().trim_end_matches('/'));
        let secret = |name: &String| match self.secrets.get(name) {
            Some(value) => Ok((name.clone(), value.clone())),
            None => Err(Error::usage(format!("`{}` needs the secret {name}", routine.name)).hint(format!(
                "export it and add `--secret {name}`, or list it under `secrets:` in the map"
            ))),
        };
        Ok(Prepared {
            site: start.origin().ascii_serialization() + folder,
            start,
            name: routine.name.clone(),
            functions: routine.functions(),
            writes: header.writes,
            secrets: header.secrets.iter().map(secret).collect::<Result<_>>()?,
        })
    }

    pub(super) fn prepare_sign_in(&self, then: &Prepared) -> Result<Option<(Prepared, Arguments)>> {
        let wanted = self.sign_in.as_ref().filter(|_| matches!(self.window, Window::Launch { .. }));
        let prepare =
            |routine: &Routine| Ok((self.prepare(routine, Some(&then.start))?, routine.arguments(&[])?));
        wanted.map(prepare).transpose()
    }
}
