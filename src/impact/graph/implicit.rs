//! Uses that no import shows: auto-imports, selectors, content, and files named in strings.

use std::ops::Range;

use rayon::prelude::*;

use super::{Graph, Node};
use crate::impact::files::FileId;
use crate::impact::frameworks::{self, Site};
use crate::impact::source::summary::{ANY, Load, Symbol, Target};
use crate::impact::source::{Language, Scan, same_tag};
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
        may_hold: impl Fn(&Scan) -> bool + Sync,
        test: impl Fn(FileId, &Symbol) -> bool + Sync,
    ) -> Vec<Node> {
        let mut files = self.project.scanned(within, may_hold);
        files.retain(|&file| !self.is_generated(file) && !self.is_only_a_test(file));
        let test = &test;
        let passing = |file: FileId| {
            let symbols = self.project.summary(file).symbols.iter().enumerate();
            symbols.filter(move |(_, symbol)| test(file, symbol)).map(move |(at, _)| Node::Symbol(file, at))
        };
        files.into_par_iter().flat_map_iter(passing).collect()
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
                users.extend(self.users_of_component(site, tag));
            }
            if site.auto_imports && language.is_script() && site.holds(path) && !self.is_root(file) {
                let name = if export == "default" {
                    camel_case(paths::stem(path.trim_end_matches("/index.ts")))
                } else {
                    export.to_owned()
                };
                users.extend(
                    self.users_of_global(self.project.under(&site.root), &[&name], |used| used == name),
                );
            }
            users.extend(self.readers_of_content(site, file));
        }
        let is_code = language.is_script() || language.is_markup() && language != Language::Html;
        if !self.is_root(file) && (!is_code || self.index.importers(file).is_empty()) {
            users.extend(self.naming(file));
        }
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

    fn users_of_component(&self, site: &Site<'_>, tag: &str) -> Vec<Node> {
        let pascal = camel_case(&format!("-{tag}"));
        let (lazy, kebab) = (format!("Lazy{pascal}"), kebab_case(&pascal));
        let is_a_tag = |used: &str| used.starts_with(char::is_uppercase) || used.contains('-');
        let is_it = |used: &str| is_a_tag(used) && (same_tag(used, &pascal) || same_tag(used, &lazy));
        let within = self.project.under(&site.root);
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
        is_it: impl Fn(&str) -> bool + Sync,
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

    pub(super) fn users_of_package(&self, within: &str, is_it: &(dyn Fn(&str) -> bool + Sync)) -> Vec<Node> {
        let imports_it =
            |scan: &Scan| scan.specifiers().any(|(specifier, _)| is_it(resolve::plain(specifier)));
        let files = self.project.scanned(self.project.under(within), imports_it);
        let users_in = |file: FileId| {
            let (summary, mut users) = (self.project.summary(file), Vec::new());
            for (at, import) in summary
                .imports
                .iter()
                .enumerate()
                .filter(|(_, import)| is_it(resolve::plain(&import.specifier)))
            {
                users.extend(
                    self.project.links(file).users_of_import[at]
                        .iter()
                        .map(|&(symbol, _)| Node::Symbol(file, symbol)),
                );
                let passed_on = summary
                    .exports
                    .iter()
                    .filter(|(_, target)| matches!(target, Target::Import { import, .. } if *import == at));
                users.extend(passed_on.map(|(name, _)| Node::Export(file, name.clone())));
                users.extend(summary.stars.contains(&at).then(|| Node::Export(file, ANY.to_owned())));
                users.extend((import.load == Load::Bare).then_some(Node::Module(file)));
            }
            users
        };
        files.into_par_iter().filter(|&file| !self.is_only_a_test(file)).flat_map_iter(users_in).collect()
    }

    /// Those who ask the framework for its content. Where some name the file's collection, only they.
    fn readers_of_content(&self, site: &Site<'_>, file: FileId) -> Vec<Node> {
        let mut readers = Vec::new();
        for feed in site.feeds.iter().filter(|feed| feed.files.contains(&file)) {
            readers.extend(self.users_of_package(&site.root, &|specifier| Some(specifier) == feed.module));
            readers.extend(self.users_of_global(self.project.under(&site.root), feed.functions, |used| {
                feed.functions.contains(&used)
            }));
        }
        readers.retain(|reader| reader.file() != Some(file));
        let path = self.project.path(file);
        let collection_of =
            |path: &'_ str| Some(path.split_once("content/")?.1.split_once('/')?.0.to_owned());
        let collections = || {
            site.feeds
                .iter()
                .flat_map(|feed| feed.files.clone())
                .filter_map(|other| collection_of(self.project.path(other)))
        };
        let names = |reader: &Node, collection: &str| match *reader {
            Node::Symbol(file, at) => self.project.summary(file).symbols[at]
                .literals
                .iter()
                .any(|literal| literal.text == collection),
            _ => false,
        };
        if let Some(own) = collection_of(path).filter(|own| readers.iter().any(|reader| names(reader, own))) {
            readers.retain(|reader| names(reader, &own) || !collections().any(|other| names(reader, &other)));
        }
        readers
    }

    /// The symbols that hold the file's path in a string or, failing that, its folder's.
    fn naming(&self, file: FileId) -> Vec<Node> {
        let project = self.project;
        let path = format!("/{}", project.path(file));
        let (stem, folders) = (paths::stem(&path), paths::dir(&path[1..]));
        let owner = frameworks::owner(self.sites, &path[1..]);
        let within = owner.map_or(project.all(), |site| project.under(&self.sites[site].root));
        let is_served = folders.split('/').any(|folder| matches!(folder, "public" | "static" | "assets"));
        let in_folder = |scan: &Scan| {
            folders.rsplit('/').take(2).any(|folder| !folder.is_empty() && scan.may_mention(folder))
        };
        let is_script = project.language(file).is_script();
        let names_it = |text: &str| {
            let tail = tail(text);
            let is_exact =
                !tail.contains('*') && (tail.contains('/') || text.starts_with(['/', '.']) || !is_script);
            let is_pattern = tail.contains('*')
                && paths::dir(tail).contains(char::is_alphanumeric)
                && (is_served || !is_script && tail.contains('.'));
            (is_exact && tail.contains('.') || is_pattern) && paths::fits(&format!("*/{tail}"), &path)
        };
        let holds = |user: FileId, symbol: &Symbol, test: &dyn Fn(&str) -> bool| {
            user != file && symbol.literals.iter().any(|literal| test(&literal.text))
        };
        let may_name = |scan: &Scan| {
            scan.may_mention(paths::name(&path)) || (is_served || !is_script) && in_folder(scan)
        };
        let users =
            self.symbols_where(within.clone(), may_name, |user, symbol| holds(user, symbol, &names_it));
        if !users.is_empty() || is_script || stem.starts_with('.') || !self.index.importers(file).is_empty() {
            return users;
        }
        let lists_files = |scan: &Scan| {
            scan.specifiers().any(|(specifier, _)| {
                ["fs", "fs-extra", "glob", "fast-glob", "globby", "tinyglobby"]
                    .contains(&paths::package(specifier.trim_start_matches("node:")))
            })
        };
        let names_a_folder = |text: &str| {
            let folder = tail(text).split('*').next().unwrap_or("").trim_end_matches('/');
            !matches!(folder, "" | "src" | "app" | "public") && path.contains(&format!("/{folder}/"))
        };
        let mentions_a_folder = |scan: &Scan| folders.split('/').any(|folder| scan.may_mention(folder));
        let mut readers = self.symbols_where(
            within,
            |scan| lists_files(scan) && mentions_a_folder(scan),
            |user, symbol| holds(user, symbol, &names_a_folder),
        );
        // A content plugin is given its folder in the app's configuration, where `/a` is a URL.
        let is_content =
            matches!(project.language(file), Language::Markdown) && !roles::is_project_document(&path);
        let configs = owner
            .iter()
            .flat_map(|&site| &self.sites[site].shell)
            .filter(|&&config| is_content && project.path(config).contains(".config."));
        for &config in configs {
            let names_its_folder =
                |text: &str| !text.starts_with('/') && !text.contains('*') && names_a_folder(text);
            readers.extend(self.symbols_where(config..config + 1, mentions_a_folder, |user, symbol| {
                holds(user, symbol, &names_its_folder)
            }));
        }
        readers
    }
}

/// What a string says of a file's path, without its query or the base that it starts from.
fn tail(text: &str) -> &str {
    let mut path = text.split(['?', '#']).next().unwrap_or(text);
    while let Some(rest) =
        ["/", "./", "../", "~/", "~~/", "@/", "*/"].iter().find_map(|base| path.strip_prefix(base))
    {
        path = rest;
    }
    path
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
