//! From an app's routes to its URLs, through its mounts.

use url::{Position, Url};

use super::environment::Environment;
use crate::config::{App, route};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub(super) struct Address {
    pub(super) base: Url,
    /// By route prefix, without its final slash; the longest first.
    mounts: Vec<(String, Url)>,
}

pub(super) fn parse(url: &str) -> Result<Url> {
    crate::text::web_url(url).ok_or_else(|| {
        Error::config(format!("`{url}` is not an http or https URL"))
            .hint("if it names a variable, set that variable")
    })
}

impl Address {
    pub(super) fn new(
        app: &App,
        base_path: Option<&str>,
        base: Url,
        is_external: bool,
        environment: &Environment,
    ) -> Result<Self> {
        let mut mounts = Vec::new();
        for (prefix, url) in &app.mounts {
            let mut url = parse(&environment.expand(url))?;
            // A base path holds wherever the app is deployed.
            if is_external && url.host_str() == Some("localhost") {
                url = base.join(&url[Position::BeforePath..]).unwrap_or(url);
            }
            mounts.push((prefix.trim_end_matches('/').to_owned(), url));
        }
        if let Some(path) = base_path.filter(|_| mounts.is_empty()) {
            // An entry may be typed with the base path or without it.
            let start = if path.starts_with("/#") { &path[1..] } else { path };
            let url = base.join(start).unwrap_or_else(|_| base.clone());
            mounts.extend([(path.to_owned(), url.clone()), (String::new(), url)]);
        }
        mounts.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));
        Ok(Self { base, mounts })
    }

    pub(super) fn hosts(&self) -> impl Iterator<Item = String> {
        self.mounts.iter().filter_map(|(_, url)| url.host_str()).map(str::to_owned)
    }

    /// The path, or the pattern, as the browser will see it.
    pub(super) fn path(&self, route: &str) -> String {
        let (url, rest) = self.mount_of(route);
        let start = if url.fragment().is_some() { &url[Position::BeforePath..] } else { url.path() };
        let path = format!("{}{rest}", start.trim_end_matches('/'));
        if path.starts_with('/') { path } else { format!("/{path}") }
    }

    /// A path, or a whole URL if it is mounted on another origin.
    pub(super) fn entry(&self, route: &str) -> String {
        match self.mount_of(route).0.origin() {
            origin if origin == self.base.origin() => self.path(route),
            origin => format!("{}{}", origin.ascii_serialization(), self.path(route)),
        }
    }

    fn mount_of<'a>(&self, route: &'a str) -> (&Url, &'a str) {
        self.mounts
            .iter()
            .find_map(|(prefix, url)| Some((url, route::below(prefix, route)?)))
            .unwrap_or((&self.base, route))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mounts_move_routes_to_other_hosts_and_paths() {
        let mounts =
            [("/app.example.com", "http://app.localhost:$PORT"), ("/docs", "http://localhost:$PORT/v2/")];
        let app =
            App { mounts: mounts.map(|(prefix, url)| (prefix.into(), url.into())).into(), ..App::default() };
        let environment = Environment::default().for_start(&app, 81, "".as_ref());
        let address =
            Address::new(&app, None, parse("http://localhost:81").unwrap(), false, &environment).unwrap();
        assert_eq!(address.entry("/app.example.com"), "http://app.localhost:81/");
        assert_eq!(address.path("/app.example.com/u/:id"), "/u/:id");
        assert_eq!(address.entry("/docs/start?x=1"), "/v2/start?x=1");
        assert_eq!(address.entry("/docs2"), "/docs2");
    }

    #[test]
    fn a_base_path_or_a_hash_router_is_the_default_mount() {
        for (base_path, expected) in [("/docs", "/docs/cart"), ("/#", "/#/cart")] {
            let base = parse("http://localhost:81").unwrap();
            let address =
                Address::new(&App::default(), Some(base_path), base, false, &Environment::default()).unwrap();
            assert_eq!([address.entry("/cart"), address.entry(expected)], [expected; 2]);
        }
    }
}
