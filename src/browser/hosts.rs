//! Which hosts are the app's own, and which a page may reach.

use url::Url;

use super::{Fault, Outcome};
use crate::config::Hosts;

#[derive(Clone, Debug, Default)]
pub(crate) struct HostRules {
    /// The host of the base URL. Its other ports and its subdomains are the app's too.
    own: Option<String>,
    listed: Hosts,
}

impl HostRules {
    pub(crate) fn new(base_url: Option<&Url>, listed: Hosts) -> Self {
        Self { own: base_url.and_then(Url::host_str).map(str::to_owned), listed }
    }

    /// Where no base URL was given, the first page that is opened says whose app this is.
    pub(crate) fn adopt(&mut self, url: &str) {
        if self.own.is_none() {
            self.own = Url::parse(url).ok().as_ref().and_then(Url::host_str).map(str::to_owned);
        }
    }

    pub(crate) fn limits(&self) -> bool {
        !self.listed.block.is_empty() || !self.listed.only.is_empty()
    }

    /// A URL with no host, such as a `data:` one, belongs to the page that holds it.
    pub(crate) fn is_first_party(&self, url: &str) -> bool {
        let Ok(url) = Url::parse(url) else { return true };
        let Some(host) = url.host_str() else { return true };
        let is_own =
            |own: &String| host.strip_suffix(own).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        self.own.as_ref().is_some_and(is_own) || names(&self.listed.first_party, &url)
    }

    pub(crate) fn allows(&self, url: &str) -> bool {
        let Some(parsed) = Url::parse(url).ok().filter(Url::has_host) else { return true };
        let Hosts { block, only, .. } = &self.listed;
        !names(block, &parsed) && (only.is_empty() || names(only, &parsed) || self.is_first_party(url))
    }

    /// Refuses a URL that a script may not open: one outside the web, or on a host that the map rules out.
    pub(crate) fn admit(&self, url: &str) -> Outcome<Url> {
        let parsed = Url::parse(url).map_err(|_| {
            Fault::refused(format!(
                "Cannot navigate to invalid URL \"{url}\". A relative URL needs --base-url."
            ))
        })?;
        let is_web = matches!(parsed.scheme(), "http" | "https" | "data" | "blob");
        if !is_web && (parsed.scheme(), parsed.path()) != ("about", "blank") {
            return Err(Fault::refused(format!("A script may not open {}: pages", parsed.scheme())));
        }
        if !self.allows(url) {
            return Err(Fault::refused(format!("The map's `hosts` do not allow {url}")));
        }
        Ok(parsed)
    }
}

fn names(patterns: &[String], url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    patterns
        .iter()
        .map(|pattern| pattern.to_lowercase())
        .any(|it| wildcard(&it, host) || wildcard(&it, &with_port))
}

/// Whether all of `text` fits `pattern`, in which `*` stands for any text.
fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    between.is_some_and(|text| {
        middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(block: &[&str], only: &[&str]) -> HostRules {
        let list = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        let hosts = Hosts { first_party: list(&["API.example"]), block: list(block), only: list(only) };
        HostRules::new(Url::parse("http://shop.test:3000").ok().as_ref(), hosts)
    }

    #[test]
    fn the_app_owns_its_ports_its_subdomains_and_what_the_map_lists() {
        for url in ["http://shop.test:4000/a", "https://cdn.shop.test/", "https://api.example/", "data:,"] {
            assert!(rules(&[], &[]).is_first_party(url), "{url}");
        }
        assert!(!rules(&[], &[]).is_first_party("http://othershop.test/"));
    }

    #[test]
    fn block_and_only_limit_what_is_reached() {
        assert!(!rules(&["*.ads.example"], &[]).allows("https://a.b.ads.example./x"));
        assert!(rules(&["*.ads.example"], &[]).allows("https://fonts.example/"));
        assert!(!rules(&[], &["cdn.example"]).allows("https://fonts.example/"));
        assert!(rules(&[], &["cdn.example"]).allows("http://shop.test:3000/"));
    }

    #[test]
    fn pages_outside_the_web_are_refused() {
        for url in
            ["file:///tmp/a", " FILE:/tmp/a", "chrome://version", "about:version", "view-source:http://a/"]
        {
            assert!(rules(&[], &[]).admit(url).is_err(), "{url}");
        }
        assert!(rules(&[], &[]).admit("about:blank").is_ok());
    }
}
