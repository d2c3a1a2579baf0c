//! Uses that no import shows: auto-imports, selectors, packages and content.

use std::ops::Range;

use super::{Graph, Node};
use crate::impact::files::FileId;
use crate::impact::frameworks::{Feed, Site};
use crate::impact::source::summary::{ANY, Load, Symbol, Target};
use crate::impact::source::{Scan, same_tag};
use crate::impact::{paths, resolve, roles};

pub(super) fn is_database_client(specifier: &str) -> bool {
    const CLIENTS: &[&str] = &[
        "@prisma/client",
        "drizzle-orm",
        "kysely",
        "knex",
        "pg",
        "postgres",
        "mysql",
        "mysql2",
        "sqlite3",
        "better-sqlite3",
        "node:sqlite",
        "bun:sqlite",
        "sequelize",
        "typeorm",
        "@mikro-orm/core",
        "mongoose",
        "mongodb",
        "@libsql/client",
        "@neondatabase/serverless",
        "@vercel/postgres",
        "@planetscale/database",
        "@supabase/supabase-js",
        "@supabase/ssr",
        "@clickhouse/client",
    ];
    let is_generated =
        specifier.contains("prisma") && (specifier.contains("generated") || specifier.ends_with("/client"));
    is_generated || CLIENTS.contains(&paths::package(specifier))
}

impl Graph<'_> {
    /// The symbols that pass `test`, in the files of `within` whose scan says that they may.
    pub(crate) fn symbols_where(
        &self,
        within: Range<FileId>,
        may_hold: impl Fn(&Scan) -> bool,
        test: impl Fn(FileId, &Symbol) -> bool,
    ) -> Vec<Node> {
        let mut files = self.project.scanned(within, may_hold);
        files.retain(|&file| !self.is_generated(file) && !self.is_only_a_test(file));
        let test = &test;
        let passing = |file: FileId| {
            let symbols = self.project.summary(file).symbols.iter().enumerate();
            symbols.filter(move |(_, symbol)| test(file, symbol)).map(move |(at, _)| Node::Symbol(file, at))
        };
        self.project.will_summarise(files.iter().copied());
        files.into_iter().flat_map(passing).collect()
    }

    /// The users of one export that do not import it.
    pub(super) fn implicit_users(&self, file: FileId, export: &str) -> Vec<Node> {
        let (path, language) = (self.project.path(file), self.project.language(file));
        let mut users = Vec::new();
        for site in self.sites {
            for (_, tag) in site
                .components
                .iter()
                .filter(|(component, _)| *component == file && matches!(export, "default" | ANY))
            {
                users.extend(site.sources().flat_map(|files| self.users_of_component(files, tag)));
            }
            let is_its_own = || site.sources().any(|files| files.contains(&file));
            if site.auto_imports && language.is_script() && !self.is_root(file) && is_its_own() {
                let name = if export == "default" {
                    camel_case(paths::stem(paths::without_extension(path).trim_end_matches("/index")))
                } else {
                    export.to_owned()
                };
                users.extend(
                    site.sources()
                        .flat_map(|files| self.users_of_global(files, &[&name], |used| used == name)),
                );
            }
            users.extend(self.readers_of_content(site, file));
            for &(_, host) in site.inserts.iter().filter(|(inserted, _)| *inserted == file) {
                users.extend((0..self.project.summary(host).symbols.len()).map(|at| Node::Symbol(host, at)));
                users.push(Node::Export(host, export.to_owned()));
                users.extend((export == ANY).then_some(Node::Module(host)));
            }
        }
        users.extend(self.users_by_name(file));
        users
    }

    /// The users of any part of a file that do not import it.
    pub(crate) fn all_implicit_users(&self, file: FileId) -> Vec<Node> {
        let exports = &self.project.summary(file).exports;
        let by_name = self.sites.iter().any(|site| site.auto_imports);
        let names = exports.iter().map(|(name, _)| name.as_str()).filter(|_| by_name).chain([ANY]);
        names.flat_map(|name| self.implicit_users(file, name)).collect()
    }

    pub(super) fn users_of_tag(&self, name: &str) -> Vec<Node> {
        self.users_of_global(self.project.all(), &[name], |used| used == name)
    }

    fn users_of_component(&self, within: Range<FileId>, tag: &str) -> Vec<Node> {
        let pascal = camel_case(&format!("-{tag}"));
        let (lazy, kebab) = (format!("Lazy{pascal}"), kebab_case(&pascal));
        let is_a_tag = |used: &str| used.starts_with(char::is_uppercase) || used.contains('-');
        let is_it = |used: &str| is_a_tag(used) && (same_tag(used, &pascal) || same_tag(used, &lazy));
        let mut users = self.users_of_global(within.clone(), &[&pascal, &lazy, &kebab], is_it);
        // `resolveComponent("Name")`, and an import from Nuxt's `#components`.
        let by_name = |file: FileId, symbol: &Symbol| {
            let imported = |target: &Target| match target {
                Target::Import { import, name: Some(name) } => {
                    is_it(name) && self.project.links(file).imports[*import].files.is_empty()
                }
                _ => false,
            };
            symbol.literals.iter().any(|literal| literal.text == pascal) || symbol.uses.iter().any(imported)
        };
        users.extend(self.symbols_where(
            within,
            |scan| scan.may_mention(&pascal) || scan.may_mention(&lazy),
            by_name,
        ));
        users
    }

    fn users_of_global(
        &self,
        within: Range<FileId>,
        spellings: &[&str],
        is_it: impl Fn(&str) -> bool,
    ) -> Vec<Node> {
        if spellings.contains(&ANY) {
            return Vec::new();
        }
        self.symbols_where(
            within,
            |scan| spellings.iter().any(|spelling| scan.may_mention(spelling)),
            |file, symbol| {
                symbol.uses.iter().any(|target| match target {
                    Target::Global(name) => is_it(name),
                    Target::Import { import, name: Some(name) } => {
                        self.project.summary(file).imports[*import].specifier == "#imports"
                            && name.split('.').next().is_some_and(&is_it)
                    }
                    _ => false,
                })
            },
        )
    }

    /// All in a file that depends on one of its imports, whatever names it takes.
    pub(crate) fn users_of_import(&self, file: FileId, at: usize) -> Vec<Node> {
        let (summary, links) = (self.project.summary(file), self.project.links(file));
        let mut users: Vec<Node> =
            links.users_of_import[at].iter().map(|&(symbol, _)| Node::Symbol(file, symbol)).collect();
        let passed_on = summary
            .exports
            .iter()
            .filter(|(_, target)| matches!(target, Target::Import { import, .. } if *import == at));
        users.extend(passed_on.map(|(name, _)| Node::Export(file, name.clone())));
        users.extend(summary.stars.contains(&at).then(|| Node::Export(file, ANY.to_owned())));
        users.extend((summary.imports[at].load == Load::Bare).then_some(Node::Module(file)));
        users
    }

    pub(super) fn users_of_package(&self, within: &str, is_it: &dyn Fn(&str) -> bool) -> Vec<Node> {
        let imports_it =
            |scan: &Scan| scan.specifiers().any(|(specifier, _)| is_it(resolve::plain(specifier)));
        let files = self.project.scanned(self.project.under(within), imports_it);
        let users_in = |file: FileId| {
            let imports = self.project.summary(file).imports.iter().enumerate();
            let of_it = imports.filter(|(_, import)| is_it(resolve::plain(&import.specifier)));
            of_it.flat_map(|(at, _)| self.users_of_import(file, at)).collect::<Vec<_>>()
        };
        self.project.will_summarise(files.iter().copied());
        files.into_iter().filter(|&file| !self.is_only_a_test(file)).flat_map(users_in).collect()
    }

    /// Those who ask the framework for its content. Where some name the file's collection, only they.
    fn readers_of_content(&self, site: &Site<'_>, file: FileId) -> Vec<Node> {
        let mut readers = Vec::new();
        let language = self.project.language(file);
        let is_code = language.is_script() || language.is_markup();
        let holds_it = |feed: &&Feed| feed.files.contains(&file) && !(is_code && feed.collection.is_some());
        for feed in site.feeds.iter().filter(holds_it) {
            readers.extend(self.users_of_package(&site.root, &|specifier| Some(specifier) == feed.module));
            for files in site.sources() {
                readers.extend(
                    self.users_of_global(files, feed.functions, |used| feed.functions.contains(&used)),
                );
            }
        }
        readers.retain(|reader| reader.file() != Some(file));
        let folder_of = |file| Some(self.project.path(file).split_once("content/")?.1.split_once('/')?.0);
        let collections = || {
            let by_folder = site.feeds.iter().flat_map(|feed| feed.files.clone()).filter_map(folder_of);
            site.feeds.iter().filter_map(|feed| feed.collection.as_deref()).chain(by_folder)
        };
        let declared = site.feeds.iter().filter(holds_it).filter_map(|feed| feed.collection.as_deref());
        let own: Vec<&str> = declared.chain(folder_of(file)).collect();
        let names = |reader: &Node, collection: &str| match *reader {
            Node::Symbol(file, at) => self.project.summary(file).symbols[at]
                .literals
                .iter()
                .any(|literal| literal.text == collection),
            _ => false,
        };
        let names_its_own = |reader: &Node| own.iter().any(|own| names(reader, own));
        // The configuration imports the same module to define collections, and reads one only by `reference`.
        let defines = |reader: &Node| {
            reader.file().is_some_and(|file| roles::defines_collections(self.project.path(file)))
        };
        readers.retain(|reader| !defines(reader) || names_its_own(reader));
        if self.is_root(file) || readers.iter().any(names_its_own) {
            readers
                .retain(|reader| names_its_own(reader) || !collections().any(|other| names(reader, other)));
        }
        readers
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split(['-', '_', '.', ' ']);
    let first = words.next().unwrap_or("").to_owned();
    words.fold(first, |mut joined, word| {
        let mut letters = word.chars();
        joined.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
        joined
    })
}

fn kebab_case(name: &str) -> String {
    let spelt = name
        .chars()
        .flat_map(|letter| letter.is_uppercase().then_some('-').into_iter().chain(letter.to_lowercase()));
    spelt.skip_while(|&letter| letter == '-').collect()
}
