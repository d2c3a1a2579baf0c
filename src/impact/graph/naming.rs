//! Files that code names in a string instead of importing them.

use super::{Graph, Node};
use crate::impact::files::FileId;
use crate::impact::source::summary::{Literal, Symbol, Usage};
use crate::impact::source::{Language, Scan, is_media, media_in};
use crate::impact::{change, frameworks, paths, roles};

impl Graph<'_> {
    pub(crate) fn users_by_name(&self, file: FileId) -> Vec<Node> {
        let (project, language) = (self.project, self.project.language(file));
        match language {
            // A link to a page does not load it, but a request for it does.
            Language::Html if self.is_root(file) => {
                return self.naming(file, |literal| matches!(literal.usage, Usage::Request(Some(_))));
            }
            _ if self.is_root(file) => return Vec::new(),
            _ if is_media(project.path(file)) => {
                return [self.naming(file, |_| true), self.data_naming(file)].concat();
            }
            _ if language == Language::Html || !language.is_script() && !language.is_markup() => {
                return self.naming(file, |_| true);
            }
            _ => {}
        }
        // The scan takes any path for an import, also one that is handed to a plugin or a worker.
        let importers = self.index.importers(file);
        let imports_it = |user| project.links(user).imports.iter().any(|import| import.files.contains(&file));
        if importers.iter().any(|user| user.by_name) || importers.iter().any(|user| imports_it(user.file)) {
            return Vec::new();
        }
        let names_it = |user: FileId, symbol: &Symbol| {
            let mut paths = symbol
                .literals
                .iter()
                .map(|literal| &literal.text)
                .filter(|text| text.contains('/') && !text.contains('*'));
            paths.any(|path| project.resolver.resolve(user, path).files.contains(&file))
        };
        let users = importers
            .iter()
            .flat_map(|user| self.symbols_where(user.file..user.file + 1, |_| true, names_it));
        users.chain(self.naming(file, |_| true)).collect()
    }

    /// The JSON and YAML files that hold an image's path. No scan reads them.
    fn data_naming(&self, file: FileId) -> Vec<Node> {
        let project = self.project;
        let is_data = |&data: &FileId| {
            let path = project.path(data);
            matches!(paths::extension(path), "json" | "webmanifest" | "yaml" | "yml")
                && !change::is_manifest(path)
                && roles::excuse(path).is_none()
        };
        let named = self.media_in_data.get_or_init(|| {
            let tails = |data| {
                media_in(&project.text(data))
                    .map(|path| (data, format!("*/{}", tail(&path.text))))
                    .collect::<Vec<_>>()
            };
            project
                .all()
                .filter(is_data)
                .flat_map(tails)
                .filter(|(_, tail)| !tail[1..].contains('*'))
                .collect()
        });
        let (path, owner) =
            (format!("/{}", project.path(file)), frameworks::owner(self.sites, project.path(file)));
        let is_near = |data| owner.is_none_or(|site| self.sites[site].holds(project.path(data)));
        let naming = named.iter().filter(|(data, tail)| paths::fits(tail, &path) && is_near(*data));
        naming.map(|&(data, _)| Node::Symbol(data, 0)).collect()
    }

    /// The symbols that hold the file's path in a string or, failing that, its folder's.
    fn naming(&self, file: FileId, counts: fn(&Literal) -> bool) -> Vec<Node> {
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
        let is_fed = self
            .sites
            .iter()
            .flat_map(|site| &site.feeds)
            .any(|feed| feed.collection.is_some() && feed.files.contains(&file));
        // A collection's loader names its files for that collection's readers, not for all.
        let is_its_loader = |user| is_fed && roles::defines_collections(project.path(user));
        let holds = |user: FileId, symbol: &Symbol, test: &dyn Fn(&str) -> bool| {
            user != file
                && !is_its_loader(user)
                && symbol.literals.iter().any(|literal| counts(literal) && test(&literal.text))
        };
        // Sass leaves out a partial's `_` and its extension.
        let is_partial = stem.starts_with('_') && project.language(file).is_style();
        let has_name = Scan::seeking(paths::name(&path));
        let has_name = |scan: &Scan| has_name(scan) || is_partial && scan.may_mention(&stem[1..]);
        let may_name = |scan: &Scan| has_name(scan) || (is_served || !is_script) && in_folder(scan);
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
            .filter(|&&config| is_content && !is_fed && project.path(config).contains(".config."));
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
    // A computed base may bring its own slash, as in `${BASE_URL}logo.png`.
    path.strip_prefix('*')
        .filter(|rest| rest.starts_with(char::is_alphabetic) && is_media(rest) && !rest.contains(['*', '/']))
        .unwrap_or(path)
}
