//! The graph from what changed to the pages. It is never built whole: `users` finds a node's edges.

mod detours;
mod implicit;
mod index;
mod naming;
mod network;
mod walk;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use self::index::Index;
pub(super) use self::walk::Walk;
use super::files::FileId;
use super::frameworks::{Root, Site};
use super::project::Project;
use super::source::Scan;
use super::source::summary::{ANY, AtLoad, Load, Method, Target};
use super::{paths, roles};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Node {
    Symbol(FileId, usize),
    /// An export whose value has changed. `a.b` is a member of the namespace `a`.
    Export(FileId, String),
    /// An export that was added, removed, or pointed at something else.
    Rebound(FileId, String),
    /// What loading a file does.
    Module(FileId),
    /// An Angular selector or pipe.
    Tag(String),
    /// An installed package, as the files below a folder see it.
    Package {
        name: String,
        within: String,
    },
    Database,
    Endpoint(Address),
    /// Every page of an app.
    Shell(usize),
    Page {
        site: usize,
        page: usize,
        shared: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Address {
    /// The root of its app.
    pub app: String,
    pub pattern: String,
    /// None for any.
    pub method: Option<Method>,
}

impl Node {
    pub(super) fn file(&self) -> Option<FileId> {
        match *self {
            Self::Symbol(file, _) | Self::Export(file, _) | Self::Rebound(file, _) | Self::Module(file) => {
                Some(file)
            }
            _ => None,
        }
    }
}

pub(super) struct Graph<'p> {
    pub project: &'p Project<'p>,
    pub sites: &'p [Site<'p>],
    pub index: Index<'p>,
    /// The pages and shells that each root leads to.
    roots: FxHashMap<Root, Vec<Node>>,
    /// The endpoints that each file serves, as (site, endpoint).
    endpoints: FxHashMap<FileId, Vec<(usize, usize)>>,
    root_files: FxHashSet<FileId>,
    entries: FxHashSet<Root>,
    /// Each data file with the paths in it, read only when a change reaches an image.
    media_in_data: OnceLock<Vec<(FileId, String)>>,
}

/// Tells whether a node that a rebound export leads to is really different from the base's.
pub(super) type Differs<'d> = &'d dyn Fn(&Node) -> bool;

impl<'p> Graph<'p> {
    pub(super) fn new(project: &'p Project<'p>, sites: &'p [Site<'p>]) -> Self {
        let mut roots = FxHashMap::<Root, Vec<Node>>::default();
        let mut endpoints = FxHashMap::<_, Vec<_>>::default();
        for (site, app) in sites.iter().enumerate() {
            let mut wrapped = FxHashMap::<Root, FxHashSet<usize>>::default();
            for (page, entry) in app.pages.values().enumerate() {
                entry.own.iter().for_each(|&root| {
                    roots.entry(root).or_default().push(Node::Page { site, page, shared: false })
                });
                entry.around.iter().for_each(|&root| wrapped.entry(root).or_default().extend([page]));
            }
            for (root, pages) in wrapped {
                let shared = pages.len() * 2 > app.pages.len();
                roots.entry(root).or_default().extend(pages.into_iter().map(|page| Node::Page {
                    site,
                    page,
                    shared,
                }));
            }
            app.shell
                .iter()
                .for_each(|&file| roots.entry(Root::File(file)).or_default().push(Node::Shell(site)));
            for (at, endpoint) in app.endpoints.iter().enumerate() {
                endpoint.files.iter().for_each(|&file| endpoints.entry(file).or_default().push((site, at)));
            }
        }
        let root_files = roots.keys().map(|root| root.file()).chain(endpoints.keys().copied()).collect();
        let entries = sites.iter().flat_map(|site| site.entries.iter().copied()).collect();
        Self {
            project,
            sites,
            index: Index::new(project),
            roots,
            endpoints,
            root_files,
            entries,
            media_in_data: OnceLock::new(),
        }
    }

    /// Whether a framework loads the file itself.
    pub(super) fn is_root(&self, file: FileId) -> bool {
        self.root_files.contains(&file)
    }

    /// Whether a change in this part stops at its own route or handler.
    pub(super) fn stands_alone(&self, file: FileId, symbol: usize) -> bool {
        let handles = self.project.summary(file).symbols[symbol]
            .part
            .as_ref()
            .is_some_and(|part| part.handles.is_some());
        handles || self.entries.contains(&Root::Symbol(file, symbol))
    }

    pub(super) fn is_generated(&self, file: FileId) -> bool {
        self.sites.iter().any(|site| site.generated.contains(&file))
    }

    /// A view that no readable route shows, and that only a glob loads: its address is known only at run time.
    pub(super) fn is_unlisted_page(&self, file: FileId) -> bool {
        let (project, path) = (self.project, self.project.path(file));
        let may_add_it = |site: &Site<'_>| {
            site.computes_routes && site.holds(path) && !site.pages.values().any(|page| page.file == file)
        };
        let ways = || {
            self.index.importers(file).iter().flat_map(move |user| {
                let imports =
                    project.summary(user.file).imports.iter().zip(&project.links(user.file).imports);
                imports.filter(move |(_, resolved)| resolved.files.contains(&file))
            })
        };
        self.sites.iter().any(may_add_it)
            && matches!(paths::extension(path), "vue" | "tsx" | "jsx")
            && path.split('/').any(|folder| matches!(folder, "views" | "pages"))
            && ways().next().is_some()
            && ways().all(|(import, _)| import.specifier.contains('*'))
    }

    /// A test that nothing but other tests imports.
    pub(super) fn is_only_a_test(&self, file: FileId) -> bool {
        let is_test = |file| roles::is_test_file(self.project.path(file));
        is_test(file)
            && !self.is_root(file)
            && self.index.importers(file).iter().all(|importer| is_test(importer.file))
    }

    /// Whether some chain of uses leads from a page or an endpoint to the file.
    pub(super) fn is_loaded(&self, file: FileId) -> bool {
        let imported_by = |file| self.index.importers(file).iter().map(|importer| importer.file);
        let reaches_a_root = |users: &dyn Fn(FileId) -> Vec<FileId>| {
            let (mut seen, mut pending) = (FxHashSet::from_iter([file]), vec![file]);
            while let Some(file) = pending.pop_if(|file| !self.is_root(*file)) {
                pending.extend(users(file).into_iter().filter(|&user| seen.insert(user)));
            }
            !pending.is_empty()
        };
        // Imports alone need no parsing, and nearly always settle it.
        reaches_a_root(&|file| imported_by(file).collect())
            || reaches_a_root(&|file| {
                imported_by(file).chain(self.all_implicit_users(file).iter().filter_map(Node::file)).collect()
            })
    }

    fn users(&self, node: &Node, differs: Differs<'_>) -> Vec<Node> {
        let mut users = match node {
            Node::Symbol(file, symbol) => self.users_of_symbol(*file, *symbol),
            Node::Export(file, name) => self.users_of_export(*file, name, Node::Export, &|_| true),
            Node::Rebound(file, name) if differs(node) => {
                self.users_of_export(*file, name, Node::Rebound, differs)
            }
            Node::Module(file) => self.users_of_module(*file),
            Node::Tag(name) => self.users_of_tag(name),
            Node::Package { name, within } => self.users_of_package(within, &|specifier| {
                paths::package(specifier.trim_start_matches('~')) == name
            }),
            Node::Database => self.users_of_package("", &implicit::is_database_client),
            Node::Endpoint(address) => [self.callers(address), self.indirect_callers(address)].concat(),
            &Node::Shell(site) => (0..self.sites[site].pages.len())
                .map(|page| Node::Page { site, page, shared: true })
                .collect(),
            Node::Rebound(..) | Node::Page { .. } => Vec::new(),
        };
        users.sort();
        users.dedup();
        users
    }

    fn users_of_symbol(&self, file: FileId, at: usize) -> Vec<Node> {
        let summary = self.project.summary(file);
        let symbol = &summary.symbols[at];
        if let Some(problem) =
            summary.problem.filter(|_| symbol.at_load == AtLoad::Acts && summary.export(ANY).is_some())
        {
            self.project.note(format!(
                "{} {problem}, so it counts as a whole for every file that imports it",
                self.project.path(file)
            ));
        }
        let mut users: Vec<Node> = self.project.links(file).users_of_symbol[at]
            .iter()
            .map(|&user| Node::Symbol(file, user))
            .collect();
        let exported = summary.exports.iter().filter(|(_, target)| *target == Target::Symbol(at));
        users.extend(exported.map(|(name, _)| Node::Export(file, name.clone())));
        users.extend(self.roots.get(&Root::Symbol(file, at)).into_iter().flatten().cloned());
        users.extend(symbol.provides.iter().cloned().map(Node::Tag));
        if symbol.at_load == AtLoad::Acts {
            users.push(Node::Module(file));
            users.extend(self.mounted_by(file, at));
        }
        if let Some(part) = &symbol.part {
            users.extend(
                part.handles.iter().flat_map(|handler| self.addresses(file, handler)).map(Node::Endpoint),
            );
            users.extend((!self.stands_alone(file, at)).then_some(Node::Symbol(file, part.parent)));
        }
        users
    }

    fn users_of_export(
        &self,
        file: FileId,
        name: &str,
        pass_on: fn(FileId, String) -> Node,
        differs: Differs<'_>,
    ) -> Vec<Node> {
        let first = name.split('.').next().unwrap_or(name);
        let is_unnamed = matches!(first, "default" | ANY);
        let has_name = Scan::seeking(first);
        let may_take = |importer: &index::Importer| {
            !importer.by_name || is_unnamed || has_name(self.project.scan(importer.file))
        };
        let mut users = self.through_imports(file, may_take, |user, import, users| {
            let (summary, links) = (self.project.summary(user), self.project.links(user));
            for (symbol, taken) in
                links.users_of_import[import].iter().filter(|(_, taken)| takes(taken.as_deref(), name))
            {
                users.extend(
                    Some(Node::Symbol(user, *symbol)).filter(|node| taken.is_none() || differs(node)),
                );
            }
            for (alias, target) in &summary.exports {
                match target {
                    Target::Import { import: from, name: taken }
                        if *from == import && takes(taken.as_deref(), name) =>
                    {
                        let member = if taken.is_some() {
                            name.split_once('.').map(|(_, member)| member)
                        } else {
                            Some(first)
                        };
                        users.push(pass_on(
                            user,
                            member
                                .filter(|&member| member != ANY)
                                .map_or(alias.clone(), |member| format!("{alias}.{member}")),
                        ));
                    }
                    _ => {}
                }
            }
            if summary.stars.contains(&import) && first != "default" && summary.export(first).is_none() {
                users.push(pass_on(user, name.to_owned()));
            }
            // A stylesheet is imported for what it is, and has no other side effects.
            if summary.imports[import].load == Load::Bare && !self.project.language(file).is_script() {
                users.push(Node::Module(user));
            }
        });
        users.extend(self.served_by(file, Method::named(first)));
        users.extend(self.implicit_users(file, first));
        if matches!(first, "action" | "actions" | "clientAction") {
            users.extend(self.submitters(file));
        }
        users
    }

    fn users_of_module(&self, file: FileId) -> Vec<Node> {
        let mut users = self.through_imports(
            file,
            |_| true,
            |user, import, users| {
                let (summary, load) = (self.project.summary(user), self.project.load(user, import));
                if load == Load::Lazy {
                    return users.extend(self.users_of_import(user, import));
                }
                users.extend(load.is_eager().then_some(Node::Module(user)));
                let symbols =
                    self.project.links(user).users_of_import[import].iter().map(|&(symbol, _)| symbol);
                let loading = symbols.filter(|&symbol| summary.symbols[symbol].part.is_some());
                users.extend(loading.map(|symbol| Node::Symbol(user, symbol)));
            },
        );
        users.extend(self.handled_in(file));
        users.extend(self.served_by(file, None));
        users.extend(self.all_implicit_users(file));
        users
    }

    /// Calls `visit` for each import of `file`, in each importer that is worth parsing.
    fn through_imports(
        &self,
        file: FileId,
        is_worth_parsing: impl Fn(&index::Importer) -> bool,
        visit: impl Fn(FileId, usize, &mut Vec<Node>),
    ) -> Vec<Node> {
        let importers =
            self.index.importers(file).iter().copied().filter(is_worth_parsing).map(|importer| importer.file);
        let importers: Vec<FileId> =
            importers.filter(|&user| !self.is_generated(user) && !self.is_only_a_test(user)).collect();
        let users_in = |user: FileId| {
            let mut users = Vec::new();
            for (import, resolved) in self
                .project
                .links(user)
                .imports
                .iter()
                .enumerate()
                .filter(|(_, resolved)| resolved.files.contains(&file))
            {
                if resolved.guessed {
                    let specifier = &self.project.summary(user).imports[import].specifier;
                    self.project.note(format!(
                        "no rule resolves `{specifier}`, so it counts as each file that it may name"
                    ));
                }
                visit(user, import, &mut users);
            }
            users
        };
        self.project.will_summarise(importers.iter().copied());
        importers.into_iter().flat_map(users_in).collect()
    }

    /// The pages and endpoints for which a framework loads the file.
    fn served_by(&self, file: FileId, method: Option<Method>) -> impl Iterator<Item = Node> {
        let endpoints = self.endpoints.get(&file).into_iter().flatten().map(move |&(site, at)| {
            let (site, endpoint) = (&self.sites[site], &self.sites[site].endpoints[at]);
            Node::Endpoint(Address {
                app: site.name().to_owned(),
                pattern: endpoint.pattern.clone(),
                method: endpoint.method.or(method),
            })
        });
        self.roots.get(&Root::File(file)).into_iter().flatten().cloned().chain(endpoints)
    }
}

/// Whether a use of `taken` from a module sees a change to its export `name`.
fn takes(taken: Option<&str>, name: &str) -> bool {
    taken.is_none_or(|taken| name == ANY || taken.split('.').zip(name.split('.')).all(|(a, b)| a == b))
}
