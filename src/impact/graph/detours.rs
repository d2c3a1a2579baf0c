//! Callers that never spell a handler's address: a rewrite, a wrapper or a library completes it.

use super::network::{is_base, segments};
use super::{Address, Graph, Node};
use crate::impact::files::FileId;
use crate::impact::project::Definition;
use crate::impact::source::Scan;
use crate::impact::source::summary::{ANY_ADDRESS, Literal, Symbol, Usage};

/// The addresses that client libraries call unless they are told otherwise.
const DEFAULT_ADDRESSES: &[(&str, &[&str])] = &[
    (
        "/api/auth/*",
        &[
            "next-auth/react",
            "better-auth/react",
            "better-auth/vue",
            "better-auth/svelte",
            "better-auth/client",
        ],
    ),
    ("/api/chat", AI_CLIENTS),
    ("/api/completion", AI_CLIENTS),
    ("/api/uploadthing", &["@uploadthing/react", "@uploadthing/svelte", "@uploadthing/vue"]),
];
const AI_CLIENTS: &[&str] = &["@ai-sdk/react", "@ai-sdk/vue", "@ai-sdk/svelte", "ai/react"];

impl Graph<'_> {
    pub(super) fn indirect_callers(&self, address: &Address) -> Vec<Node> {
        let mut callers = self.callers_by_word(address);
        for (_, clients) in DEFAULT_ADDRESSES.iter().filter(|(pattern, _)| *pattern == address.pattern) {
            let within = if address.app == "." { "" } else { &address.app };
            callers.extend(self.users_of_package(within, &|specifier| clients.contains(&specifier)));
        }
        for site in self.sites {
            let rules = site.rewrites().iter().filter(|rule| rule.may_leave || site.name() == address.app);
            let sources = rules.filter_map(|rule| rule.source_of(&address.pattern));
            // A rule that keeps the path adds callers only where they would be taken for the app's own.
            let sources = sources.filter(|source| *source != address.pattern || !site.endpoints.is_empty());
            // A source with no fixed segment would have every file parsed, and fits no call.
            for pattern in
                sources.filter(|source| segments(source).iter().any(|word| !word.contains([':', '*'])))
            {
                callers.extend(self.exact_callers(site, &Address { pattern, ..address.clone() }));
            }
        }
        callers
    }

    /// `list("users")` for `/api/users`, where `list` puts `/api/` before what it is given.
    fn callers_by_word(&self, address: &Address) -> Vec<Node> {
        let wanted = segments(&address.pattern);
        let mut own = wanted.iter().filter(|segment| !is_base(segment));
        let Some(word) = own.next().filter(|_| is_base(wanted[0]) && own.all(|rest| rest.contains(':')))
        else {
            return Vec::new();
        };
        let is_it = |literal: &Literal| {
            let is_sent = matches!(literal.usage, Usage::Request(called) if called.zip(address.method).is_none_or(|(a, b)| a == b));
            is_sent && literal.text.split('?').next() == Some(word)
        };
        self.symbols_where(self.project.all(), Scan::seeking(word), |file, symbol| {
            symbol.literals.iter().any(is_it) && self.has_a_base(file, symbol, 2)
        })
    }

    /// Whether a symbol, or one at most `hops` uses away, holds an address such as `/api/${name}`.
    fn has_a_base(&self, file: FileId, symbol: &Symbol, hops: usize) -> bool {
        let is_open = |literal: &Literal| {
            let path = literal.text.split('?').next().unwrap_or("");
            let mut fixed =
                segments(path).into_iter().filter(|segment| !segment.contains(['*', ':'])).peekable();
            path == ANY_ADDRESS || path.contains('/') && fixed.peek().is_some() && fixed.all(is_base)
        };
        symbol.literals.iter().any(is_open)
            || hops > 0
                && symbol.uses.iter().any(|target| match self.project.definition(file, target) {
                    Definition::Symbol(file, at) => {
                        self.has_a_base(file, &self.project.summary(file).symbols[at], hops - 1)
                    }
                    _ => false,
                })
    }

    /// The handlers of the routers that a server's statements mount, for which its middleware runs.
    pub(super) fn mounted_by(&self, file: FileId, symbol: usize) -> Vec<Node> {
        const SERVERS: &[&str] = &["express", "fastify", "hono", "koa", "@koa/router", "koa-router"];
        let serves = |file| self.project.scan(file).specifiers().any(|(name, _)| SERVERS.contains(&name));
        // The server of an app's pages already reaches them all.
        if !serves(file) || self.is_root(file) {
            return Vec::new();
        }
        let links = self.project.links(file);
        let used = links.imports.iter().zip(&links.users_of_import);
        let used = used.filter(|(_, users)| users.iter().any(|&(user, _)| user == symbol));
        let mut routers: indexmap::IndexSet<FileId> =
            used.flat_map(|(import, _)| import.files.iter().copied()).collect();
        let (mut endpoints, mut next) = (Vec::new(), 0);
        while let Some(&router) = routers.get_index(next) {
            next += 1;
            endpoints.extend(self.handled_in(router));
            if serves(router) {
                routers
                    .extend(self.project.links(router).imports.iter().flat_map(|import| import.files.iter()));
            }
        }
        endpoints
    }
}
