//! Joins request handlers to the code that calls them, by their URLs.

use super::{Address, Graph, Node};
use crate::impact::evaluate::{At, is_call_to};
use crate::impact::files::FileId;
use crate::impact::frameworks::{Root, Site};
use crate::impact::source::summary::{Handler, Literal, Method, Symbol, Target, Usage};
use crate::impact::source::{Scan, Value};
use crate::impact::{frameworks, paths};

impl Graph<'_> {
    pub(super) fn callers(&self, address: &Address) -> Vec<Node> {
        let wanted = segments(&address.pattern);
        let literal = || wanted.iter().copied().filter(|segment| !segment.contains([':', '*']));
        let telling: Vec<&str> =
            literal().filter(|segment| !is_base(segment) || literal().all(is_base)).collect();
        let site = self.sites.iter().find(|site| site.name() == address.app);
        let siblings: Vec<Vec<&str>> = site
            .iter()
            .flat_map(|site| &site.endpoints)
            .map(|endpoint| segments(&endpoint.pattern))
            .collect();
        let telling: Vec<_> = telling.into_iter().map(Scan::seeking).collect();
        let find = |test: &dyn Fn(&Call) -> bool| {
            let may_call = |scan: &Scan| telling.iter().any(|mentions| mentions(scan));
            self.symbols_where(self.project.all(), may_call, |file, symbol| {
                self.calls(file, symbol, site).any(|call| call.method_fits(address) && test(&call))
            })
        };
        let fitting = |loosely: bool| {
            find(&|call| {
                // `/users/me` goes to its own handler, if it has one, rather than to `/users/:id`.
                let beats =
                    |other: Fit, fit: Fit| other.dropped == fit.dropped && other.absorbed < fit.absorbed;
                let is_beaten = |fit| {
                    siblings
                        .iter()
                        .filter_map(|other| call.fit(other, loosely))
                        .any(|other| beats(other, fit))
                };
                call.fit(&wanted, loosely).is_some_and(|fit| !is_beaten(fit))
            })
        };
        // Each way is less sure than the one before, and is tried only if that finds nobody.
        let ways: [&dyn Fn() -> Vec<Node>; 3] =
            [&|| fitting(false), &|| fitting(true), &|| find(&|call| call.is_base_of(&wanted))];
        let mut callers =
            ways.iter().map(|way| way()).find(|callers| !callers.is_empty()).unwrap_or_default();
        // Code may complete an `/api/notes` that is not sent as it stands to `/api/notes/1`.
        if wanted.first().is_some_and(|first| is_base(first))
            && wanted.iter().any(|segment| segment.contains(':'))
        {
            callers.extend(find(&|call| {
                (call.is_constant || call.usage == Usage::Other) && call.is_base_of(&wanted)
            }));
        }
        callers
    }

    /// The code that spells all of an address in an app, but for a base such as `/api`.
    pub(super) fn exact_callers(&self, site: &Site<'_>, address: &Address) -> Vec<Node> {
        let wanted = segments(&address.pattern);
        let literal = || wanted.iter().copied().filter(|segment| !segment.contains([':', '*']));
        let words = literal().filter(|segment| !is_base(segment) || literal().all(is_base));
        let fits = |call: Call| call.method_fits(address) && call.fit(&wanted, false).is_some();
        self.symbols_where(
            self.project.all(),
            Scan::seeking(&words.collect::<Vec<_>>().join("/")),
            |file, symbol| self.calls(file, symbol, Some(site)).any(fits),
        )
    }

    /// The forms, on any page, that post to the action of the page whose file this is.
    pub(super) fn submitters(&self, file: FileId) -> Vec<Node> {
        let mut users = Vec::new();
        for site in self.sites {
            for (pattern, _) in site.pages.iter().filter(|(_, page)| page.own.contains(&Root::File(file))) {
                let wanted = segments(pattern);
                let posts = |literal: &Literal| {
                    matches!(literal.usage, Usage::Submitted | Usage::Request(Some(Method::Post)))
                        && Call::of(literal)
                            .is_some_and(|call| call.fit(&wanted, false).is_some_and(|fit| fit.dropped == 0))
                };
                let may_post = |scan: &Scan| {
                    wanted.iter().all(|word| word.contains([':', '*']) || scan.may_mention(word))
                };
                let within = self.project.under(&site.root);
                users.extend(
                    self.symbols_where(within, may_post, |_, symbol| symbol.literals.iter().any(posts)),
                );
            }
        }
        users
    }

    /// The requests that a symbol may send to an app.
    fn calls(&self, file: FileId, symbol: &Symbol, to: Option<&Site<'_>>) -> impl Iterator<Item = Call> {
        let (path, summary) = (self.project.path(file), self.project.summary(file));
        // These name addresses in order to route them.
        let routes = path.contains(".config.") || matches!(paths::stem(path), "middleware" | "proxy");
        let is_it = |target: &Target| matches!(*target, Target::Symbol(at) if std::ptr::eq(&summary.symbols[at], symbol));
        let is_spelt_out = symbol.inlined
            && !summary.exports.is_empty()
            && !summary.exports.iter().any(|(_, target)| is_it(target));
        let own = symbol.part.as_ref().and_then(|part| part.handles.as_ref());
        // In an app with handlers of its own, a path from the root means one of those.
        let stays_home = move || {
            let from = frameworks::owner(self.sites, path).map(|owner| &self.sites[owner]);
            from.zip(to).is_some_and(|(from, to)| {
                from.root != to.root && !to.pages.is_empty() && !from.endpoints.is_empty()
            })
        };
        let is_sent = move |literal: &&Literal| {
            own.is_none_or(|own| own.path != literal.text) && !(literal.text.starts_with('/') && stays_home())
        };
        let sent = symbol.literals.iter().filter(move |_| !routes && !is_spelt_out).filter(is_sent);
        sent.filter_map(Call::of).map(|call| Call { is_constant: symbol.inlined, ..call })
    }

    /// The endpoints of the handlers that a file registers.
    pub(super) fn handled_in(&self, file: FileId) -> impl Iterator<Item = Node> {
        let symbols = self.project.summary(file).symbols.iter();
        let handlers = symbols.filter_map(|symbol| symbol.part.as_ref()?.handles.as_ref());
        handlers.flat_map(move |handler| self.addresses(file, handler)).map(Node::Endpoint)
    }

    /// A handler's addresses, under each prefix that its file is mounted at.
    pub(crate) fn addresses(&self, file: FileId, handler: &Handler) -> Vec<Address> {
        let path = self.project.path(file);
        let package =
            Some(self.project.resolver.packages.holding(path)).filter(|dir| !dir.is_empty()).unwrap_or(".");
        let app = frameworks::owner(self.sites, path).map_or(package, |site| self.sites[site].name());
        let address = |prefix: String| {
            let pattern = frameworks::nested("", &format!("{prefix}/{}", handler.path));
            Address { app: app.to_owned(), pattern, method: handler.method }
        };
        let is_its_router =
            |argument: &At<'_>| matches!(argument.value, Value::Name(name) if *name == handler.router);
        let mut inner = self.prefixes(file, is_its_router);
        if inner.is_empty() {
            inner.push(String::new());
        }
        let outer = self.mounts(file, 3);
        outer
            .iter()
            .flat_map(|outer| inner.iter().map(move |inner| format!("{outer}/{inner}")))
            .map(address)
            .collect()
    }

    /// The prefixes in `app.use("/api", router)`, for the router that `file` exports.
    fn mounts(&self, file: FileId, depth: usize) -> Vec<String> {
        let is_it =
            |argument: &At<'_>| argument.resolve().file == file || argument.resolve().module() == Some(file);
        let importers = self.index.importers(file).iter().map(|importer| importer.file);
        let mut mounts = Vec::new();
        for importer in importers.filter(|&importer| depth > 0 && !self.is_only_a_test(importer)) {
            for prefix in self.prefixes(importer, is_it) {
                mounts
                    .extend(self.mounts(importer, depth - 1).iter().map(|outer| format!("{outer}/{prefix}")));
            }
        }
        if mounts.is_empty() { vec![String::new()] } else { mounts }
    }

    /// The prefixes at which one file mounts a router.
    fn prefixes(&self, file: FileId, is_it: impl Fn(&At<'_>) -> bool) -> Vec<String> {
        let mut prefixes = Vec::new();
        for call in At::search(self.project, file, |value| is_call_to(value, &["use", "route", "register"])) {
            let calls = std::iter::successors(Some(call), |call| match call.value {
                Value::Call(callee, _) => {
                    if let Value::Member(earlier, _) = &**callee {
                        Some(call.with(earlier))
                    } else {
                        None
                    }
                }
                _ => None,
            });
            for (_, arguments) in
                calls.filter_map(At::call).filter(|(_, arguments)| arguments.iter().any(&is_it))
            {
                let prefix = arguments
                    .iter()
                    .find_map(|argument| argument.field("prefix").unwrap_or(*argument).text());
                prefixes.push(prefix.unwrap_or_default());
            }
        }
        prefixes
    }
}

pub(super) fn segments(path: &str) -> Vec<&str> {
    path.split('/').filter(|segment| !segment.is_empty()).collect()
}

/// A segment that a client's base URL or a proxy usually accounts for.
pub(super) fn is_base(segment: &str) -> bool {
    segment == "api" || segment.strip_prefix('v').is_some_and(|version| version.parse::<u8>().is_ok())
}

/// A string that may be the address of a request.
struct Call {
    segments: Vec<String>,
    usage: Usage,
    /// Whether something else may supply the start of the address.
    is_partial: bool,
    /// It is all that its symbol holds.
    is_constant: bool,
}

#[derive(Clone, Copy)]
struct Fit {
    /// How many of the handler's first segments the call leaves to its base URL.
    dropped: usize,
    /// How many of the call's fixed segments the handler takes as parameters.
    absorbed: usize,
}

impl Call {
    fn of(literal: &Literal) -> Option<Self> {
        // Most literals are plain words, and each is asked about once for every handler.
        let may_be_one = matches!(literal.usage, Usage::Request(Some(_)))
            || literal.usage != Usage::Matched
                && memchr::memchr2(b'/', b'*', literal.text.as_bytes()).is_some();
        may_be_one.then_some(())?;
        let end = memchr::memchr2(b'?', b'#', literal.text.as_bytes());
        let text = &literal.text[..end.unwrap_or(literal.text.len())];
        let is_request = literal.usage != Usage::Other;
        let (path, is_partial) = match text.contains(':').then(|| text.split_once("://")).flatten() {
            Some((_, rest)) => {
                let (host, path) = rest.split_once('/')?;
                let may_be_ours = host.contains('*')
                    || host.starts_with("localhost")
                    || host.starts_with("127.")
                    || path.starts_with("api/");
                (may_be_ours.then_some(path)?, false)
            }
            None if text.starts_with('*') => (text.trim_start_matches('*'), true),
            None if text.starts_with('/')
                || text.contains('/') && is_request
                || matches!(literal.usage, Usage::Request(Some(_))) =>
            {
                (text.trim_start_matches('.'), is_request)
            }
            None => return None,
        };
        let segments: Vec<String> = segments(path)
            .into_iter()
            .map(|segment| if segment.starts_with([':', '{']) { "*" } else { segment }.to_owned())
            .collect();
        // No page is at `/api/users/:id`, so that is a template for a client to fill in.
        let is_a_template = matches!(&segments[..], [base, name, ..] if base == "api" && name != "*");
        let is_a_route = !is_request && path.contains(':') && !is_a_template;
        let is_only_a_base = !is_request && segments.iter().all(|segment| is_base(segment));
        (!is_a_route && !is_only_a_base && segments.first().is_some_and(|first| first != "*"))
            .then_some(Self { segments, usage: literal.usage, is_partial, is_constant: false })
    }

    fn method_fits(&self, address: &Address) -> bool {
        !matches!((self.usage, address.method), (Usage::Request(Some(called)), Some(served)) if called != served)
    }

    /// A base URL may hold any fixed segments if the call names its method, or `loosely`; else only `/api/v1`.
    fn fit(&self, handler: &[&str], loosely: bool) -> Option<Fit> {
        let has_any_base = loosely || matches!(self.usage, Usage::Request(Some(_)));
        let may_drop = |segment: &str| {
            self.is_partial && (is_base(segment) || has_any_base && !segment.contains([':', '*']))
        };
        let droppable = handler.iter().take_while(|segment| may_drop(segment)).count();
        let proxied = self.segments.iter().take_while(|segment| is_base(segment)).count();
        let ways =
            (0..=droppable).map(|dropped| (dropped, 0)).chain((1..=proxied).map(|skipped| (0, skipped)));
        ways.into_iter().find_map(|(dropped, skipped)| {
            let (call, handler) = (&self.segments[skipped..], &handler[dropped..]);
            // A call must name something of the handler's own, or every call would fit `/:id`.
            let is_anchored = paths::fits(call.first()?, handler.first()?);
            Some(Fit { dropped, absorbed: absorbed(call, handler).filter(|_| is_anchored)? })
        })
    }

    /// `/api/trpc` for `/api/trpc/:procedure`: a client that completes the address itself.
    fn is_base_of(&self, handler: &[&str]) -> bool {
        let is_prefix =
            self.segments.len() < handler.len() && self.segments.iter().zip(handler).all(|(a, b)| a == b);
        is_prefix && !self.segments.iter().all(|segment| is_base(segment))
    }
}

fn absorbed(call: &[String], handler: &[&str]) -> Option<usize> {
    let mut absorbed = 0;
    for (at, wanted) in handler.iter().enumerate() {
        match call.get(at) {
            _ if *wanted == "*" => return Some(absorbed + call.len().saturating_sub(at)),
            None if wanted.ends_with('?') => {}
            Some(given) if wanted.contains(':') => absorbed += usize::from(!given.contains('*')),
            Some(given) if paths::fits(given, wanted) => {}
            _ => return None,
        }
    }
    (call.len() <= handler.len()).then_some(absorbed)
}
