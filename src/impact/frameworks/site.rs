//! An app as a framework describes it: its pages, and the files that the framework loads for them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::hosting::APP_TOOLS;
use super::rewrites::{self, Rewrite};
use crate::impact::evaluate::At;
use crate::impact::files::FileId;
use crate::impact::project::Project;
use crate::impact::source::Value;
use crate::impact::source::summary::Method;
use crate::impact::{paths, roles};

pub(super) const SCRIPTS: [&str; 8] = ["ts", "js", "tsx", "jsx", "mjs", "mts", "cjs", "cts"];

/// Code that the framework runs for a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Root {
    /// Each export of a file, and its side effects.
    File(FileId),
    /// One symbol, such as an entry of a route table.
    Symbol(FileId, usize),
}

impl Root {
    pub(crate) fn file(self) -> FileId {
        let (Self::File(file) | Self::Symbol(file, _)) = self;
        file
    }
}

pub(crate) struct Page {
    pub file: FileId,
    /// What belongs to this page alone.
    pub own: Vec<Root>,
    /// Its layouts and middleware.
    pub around: Vec<Root>,
}

pub(crate) struct Endpoint {
    pub pattern: String,
    /// Set where the file's name gives it. Otherwise the name of an export does, or any goes.
    pub method: Option<Method>,
    pub files: Vec<FileId>,
}

/// Content that a framework hands to whoever uses one of its modules or functions.
pub(crate) struct Feed {
    pub files: Range<FileId>,
    pub module: Option<&'static str>,
    pub functions: &'static [&'static str],
    /// The name by which code asks for these files, where their folder does not give it.
    pub collection: Option<String>,
}

pub(crate) struct Site<'p> {
    pub project: &'p Project<'p>,
    pub root: String,
    pub framework: &'static str,
    pub static_dir: Option<String>,
    pub client_routed: bool,
    pub pages: BTreeMap<String, Page>,
    pub endpoints: Vec<Endpoint>,
    /// What every page depends on.
    pub shell: Vec<FileId>,
    /// Entries of route tables. A change inside one does not spread to the table.
    pub entries: Vec<Root>,
    /// Files that only say which file serves which address. Comparing the routes shows their effect.
    pub tables: Vec<FileId>,
    /// Files that the framework writes from the routes. They import every page, and mean nothing.
    pub generated: Vec<FileId>,
    /// Whether code adds routes that cannot be read, as from a menu that a server sends.
    pub computes_routes: bool,
    /// Whether its code can use another file's exports without importing them.
    pub auto_imports: bool,
    /// Components that templates can use without importing them, with their tags.
    pub components: Vec<(FileId, String)>,
    pub feeds: Vec<Feed>,
    /// The folders outside its root that it extends.
    pub layers: Vec<String>,
    /// Files that the build puts into others: a change to the first is one to all of the second.
    pub inserts: Vec<(FileId, FileId)>,
    /// Read only when a change reaches a handler.
    rewrites: OnceLock<Vec<Rewrite>>,
}

impl<'p> Site<'p> {
    pub(super) fn new(project: &'p Project<'p>, root: &str, framework: &'static str) -> Self {
        Self {
            project,
            root: root.to_owned(),
            framework,
            static_dir: None,
            client_routed: false,
            pages: BTreeMap::new(),
            endpoints: Vec::new(),
            shell: Vec::new(),
            entries: Vec::new(),
            tables: Vec::new(),
            generated: Vec::new(),
            computes_routes: false,
            auto_imports: false,
            components: Vec::new(),
            feeds: Vec::new(),
            layers: Vec::new(),
            inserts: Vec::new(),
            rewrites: OnceLock::new(),
        }
    }

    /// Its root as the map and the plan spell it.
    pub(crate) fn name(&self) -> &str {
        if self.root.is_empty() { "." } else { &self.root }
    }

    pub(crate) fn holds(&self, path: &str) -> bool {
        paths::below(&self.root, path).is_some()
    }

    pub(crate) fn rewrites(&self) -> &[Rewrite] {
        self.rewrites.get_or_init(|| rewrites::read(self))
    }

    /// The files that share its automatic imports.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Range<FileId>> {
        std::iter::once(&self.root).chain(&self.layers).map(|dir| self.project.under(dir))
    }

    pub(super) fn depends_on(&self, package: &str) -> bool {
        let declares = |dir: &str| self.project.resolver.packages.version(dir, package).is_some();
        // A workspace may list at its root what its apps use. Its libraries have no bundler to configure.
        let is_app = || {
            self.file("index.html").is_some()
                || APP_TOOLS.iter().any(|tool| self.script(&format!("{tool}.config")).is_some())
        };
        declares(&self.root) || paths::ancestors(&self.root).any(declares) && is_app()
    }

    pub(super) fn file(&self, path: &str) -> Option<FileId> {
        let file = self.project.find(&paths::join(&self.root, path))?;
        self.project.resolver.module(self.project.path(file))
    }

    pub(super) fn file_with(&self, stem: &str, extensions: &[&str]) -> Option<FileId> {
        extensions.iter().find_map(|extension| self.file(&format!("{stem}.{extension}")))
    }

    pub(super) fn script(&self, stem: &str) -> Option<FileId> {
        self.file_with(stem, &SCRIPTS)
    }

    /// The files below one of its folders, with their paths from there. Tests are left out.
    pub(super) fn under(&self, dir: &str) -> Vec<(FileId, &'p str)> {
        let (project, dir) = (self.project, paths::join(&self.root, dir));
        // `user.stories.tsx` may be the route `/user/stories`.
        let is_test = |file, path| {
            let is_story =
                || project.scan(file).specifiers().any(|(specifier, _)| specifier.contains("storybook"));
            roles::is_test_file(path) && (!project.scan(file).exports_default || is_story())
        };
        let entry = |file| {
            let path = paths::below(&dir, project.path(file))
                .filter(|path| !is_test(file, path) && !path.ends_with(".d.ts"))?;
            let is_link = project.snapshot.files()[file].mode == crate::git::Mode::Symlink;
            Some((
                is_link.then(|| project.resolver.module(project.path(file))).flatten().unwrap_or(file),
                path,
            ))
        };
        project.under(&dir).filter_map(entry).collect()
    }

    /// Its own source files that may hold one of these words. A package inside it is not its own.
    pub(super) fn mentioning(&self, words: &[&str]) -> Vec<FileId> {
        let project = self.project;
        let package = project.resolver.packages.holding(&paths::join(&self.root, "package.json")).to_owned();
        let mut files = project
            .scanned(project.under(&self.root), |scan| words.iter().any(|word| scan.may_mention(word)));
        files.retain(|&file| {
            let (path, language) = (project.path(file), project.language(file));
            let is_test = paths::below(&self.root, path).is_some_and(roles::is_test);
            (language.is_script() || language.is_markup())
                && !is_test
                && project.resolver.packages.holding(path) == package
        });
        files
    }

    /// The values of a key, wherever it appears in a configuration file such as `vite.config`.
    pub(super) fn options(&self, config: &str, key: &str) -> Vec<At<'p>> {
        let Some(file) = self.script(config).filter(|&file| self.project.scan(file).may_mention(key)) else {
            return Vec::new();
        };
        let has_key = |value: &Value| matches!(value, Value::Record { fields, .. } if fields.iter().any(|(name, _)| name == key));
        At::search(self.project, file, has_key).into_iter().filter_map(|record| record.field(key)).collect()
    }

    pub(super) fn option(&self, config: &str, key: &str) -> Option<String> {
        self.options(config, key).into_iter().find_map(At::text)
    }

    /// Adds a page, or adds to the one that has its pattern. The first file stays the page's own.
    pub(super) fn add_page(
        &mut self,
        pattern: String,
        file: FileId,
        around: impl IntoIterator<Item = FileId>,
    ) {
        self.add_route(pattern, file, Root::File(file), around.into_iter().map(Root::File));
    }

    pub(super) fn add_route(
        &mut self,
        pattern: String,
        file: FileId,
        own: Root,
        around: impl IntoIterator<Item = Root>,
    ) {
        let page =
            self.pages.entry(pattern).or_insert_with(|| Page { file, own: Vec::new(), around: Vec::new() });
        page.own.push(own);
        page.around.extend(around);
    }

    pub(super) fn add_endpoint(&mut self, pattern: String, method: Option<Method>, file: FileId) {
        self.endpoints.push(Endpoint { pattern, method, files: vec![file] });
    }

    pub(super) fn add_to_shell(&mut self, stems: &[&str]) {
        let files: Vec<FileId> =
            stems.iter().filter_map(|stem| self.script(stem).or_else(|| self.file(stem))).collect();
        self.shell.extend(files);
    }

    /// Adds the document and the entry script of an app that is routed in the browser.
    pub(super) fn add_browser_entry(&mut self) {
        self.client_routed = true;
        self.add_to_shell(&["index.html", "public/index.html", "src/index.html", "src/main"]);
        if self.file("index.html").is_none() {
            self.add_to_shell(&["src/index"]);
        }
    }
}
