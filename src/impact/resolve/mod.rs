//! From a specifier to the files that it names, with no `node_modules` and nothing built.

mod aliases;
mod disk;
pub(super) mod packages;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use oxc_resolver::{CompilerOptions, ResolveOptions, ResolverGeneric};
use rustc_hash::{FxHashMap, FxHashSet};

use self::aliases::Aliases;
use self::disk::{Disk, EXTENSIONS, Layout};
use self::packages::Packages;
use super::files::{FileId, Files};
use super::paths;
use super::source::Language;
use super::source::summary::EXCEPT;
use crate::git::Mode;

const NODE_MODULES: &[&str] = &[
    "assert",
    "buffer",
    "child_process",
    "crypto",
    "dns",
    "events",
    "fs",
    "http",
    "https",
    "module",
    "net",
    "os",
    "path",
    "process",
    "querystring",
    "readline",
    "stream",
    "tls",
    "url",
    "util",
    "worker_threads",
    "zlib",
];

#[derive(Clone, Default)]
pub(super) struct Resolved {
    /// Empty for an installed package, and for what is missing.
    pub files: Arc<[FileId]>,
    /// No rule names these files, but their paths end as the specifier does.
    pub guessed: bool,
}

pub(super) struct Resolver<'a> {
    files: &'a Files<'a>,
    pub packages: Packages,
    layout: Arc<Layout>,
    oxc: ResolverGeneric<Disk>,
    /// The folders that may declare aliases, with their configuration files.
    scopes: FxHashMap<&'a str, (Vec<FileId>, OnceLock<Aliases>)>,
    installed: FxHashSet<String>,
    has_vue: bool,
    by_stem: OnceLock<FxHashMap<String, Vec<FileId>>>,
    known: Mutex<FxHashMap<String, Resolved>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(files: &'a Files<'a>) -> Self {
        let packages = Packages::read(files);
        let layout = Arc::new(layout(files, &packages));
        let mut scopes = FxHashMap::<_, (Vec<_>, _)>::default();
        for file in files.all().filter(|&file| aliases::may_declare(paths::name(files.path(file)))) {
            scopes.entry(paths::dir(files.path(file))).or_default().0.push(file);
        }
        let installed =
            packages.0.values().flat_map(Packages::dependencies).map(|(name, _)| name.clone()).collect();
        let oxc = ResolverGeneric::new_with_file_system(Disk(Some(layout.clone())), options());
        Self {
            files,
            packages,
            layout,
            oxc,
            scopes,
            installed,
            has_vue: files.all().any(|file| files.path(file).ends_with(".vue")),
            by_stem: OnceLock::new(),
            known: Mutex::default(),
        }
    }

    pub(super) fn resolve(&self, from: FileId, specifier: &str) -> Resolved {
        let (path, specifier) = (self.files.path(from), plain(specifier));
        let by_url = !self.files.language(from).is_script();
        // Scripts in one scope agree on what a bare specifier means.
        let local = by_url || paths::is_relative(specifier) || specifier.starts_with('/');
        let place = if local {
            paths::dir(path)
        } else {
            paths::ancestors(path).find(|dir| self.scopes.contains_key(dir)).unwrap_or("")
        };
        let key = [if by_url { "url" } else { "" }, place, specifier].join("\n");
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(resolved) = known().get(&key) {
            return resolved.clone();
        }
        let exact = if specifier.contains('*') {
            self.matching(from, specifier)
        } else {
            self.named(path, specifier, by_url)
        };
        let guessed = exact.is_empty();
        let files = if guessed { self.guess(path, specifier) } else { exact };
        let resolved = Resolved { guessed: guessed && !files.is_empty(), files: files.into() };
        known().insert(key, resolved.clone());
        resolved
    }

    /// As `resolve`, without the files that a glob's `!` patterns leave out.
    pub(super) fn import(&self, from: FileId, specifier: &str) -> Resolved {
        let mut resolved = self.resolve(from, specifier);
        if !specifier.contains('?') {
            return resolved;
        }
        for pattern in specifier.trim_end_matches("?raw").split(EXCEPT).skip(1) {
            let pattern = match pattern {
                _ if paths::is_relative(pattern) => paths::join(paths::dir(self.files.path(from)), pattern),
                _ if pattern.starts_with("**") => pattern.to_owned(),
                _ => continue,
            };
            // `paths::fits` may match too much, which here would lose a file.
            let Ok(glob) = globset::GlobBuilder::new(&pattern).literal_separator(true).build() else {
                continue;
            };
            let glob = glob.compile_matcher();
            let kept = resolved.files.iter().copied().filter(|&file| !glob.is_match(self.files.path(file)));
            resolved.files = kept.collect();
        }
        resolved
    }

    /// The file that a path from the repository's root names, through links and with any extension.
    pub(super) fn module(&self, path: &str) -> Option<FileId> {
        // The common cases, at a fraction of the general one's cost.
        let usual =
            || [".tsx", ".ts"].iter().find_map(|extension| self.files.find(&[path, extension].concat()));
        match self.files.find(path).or_else(usual) {
            Some(file) if !self.layout.has_symlinks => Some(file),
            Some(file) => self.layout.file(self.files.path(file)),
            None => self.ask_oxc("", &format!("./{path}")),
        }
    }

    /// Whether an import that is unused, or names only types, still loads its module.
    pub(super) fn keeps_imports(&self, file: FileId) -> bool {
        // The configurations that these generate or install say so.
        const VERBATIM: [&str; 4] = ["@sveltejs/kit", "astro", "nuxt", "@vue/tsconfig"];
        let dir = paths::dir(self.files.path(file));
        let mut options = self.compiler_options(file);
        let chosen =
            options.find_map(|options| options.verbatim_module_syntax.or(options.preserve_value_imports));
        chosen.unwrap_or_else(|| VERBATIM.iter().any(|package| self.packages.version(dir, package).is_some()))
    }

    /// Whether some compiler may make code from the types in a file.
    pub(super) fn compiles_types(&self, file: FileId) -> bool {
        self.has_vue
            || self.compiler_options(file).any(|options| options.emit_decorator_metadata == Some(true))
    }

    /// Those of each `tsconfig.json` above a file, innermost first.
    fn compiler_options(&self, file: FileId) -> impl Iterator<Item = &CompilerOptions> {
        paths::ancestors(self.files.path(file))
            .filter_map(|dir| self.aliases(dir))
            .flat_map(Aliases::compiler_options)
    }

    /// Patterns of the specifiers that need not end in the name of their file.
    pub(super) fn renaming(&self) -> FxHashSet<&str> {
        self.scopes.keys().filter_map(|dir| self.aliases(dir)).flat_map(Aliases::renaming).collect()
    }

    /// The folder of the workspace's package that a bare specifier names.
    pub(super) fn workspace(&self, specifier: &str) -> Option<&str> {
        self.layout.links.get(&["node_modules/", paths::package(specifier)].concat()).map(String::as_str)
    }

    /// The patterns, from the repository's root, that a specifier with `*` in it stands for.
    pub(super) fn patterns(&self, from: FileId, specifier: &str) -> Vec<String> {
        let (path, specifier) = (self.files.path(from), plain(specifier));
        let bases = if specifier.starts_with('/') {
            vec![paths::join(self.packages.holding(path), specifier)]
        } else if paths::is_relative(specifier)
            || !self.files.language(from).is_script() && specifier.starts_with(char::is_alphabetic)
        {
            vec![paths::join(paths::dir(path), specifier)]
        } else {
            let rest = paths::below(paths::package(specifier), specifier).unwrap_or("");
            let in_workspace = self.workspace(specifier).map(|dir| paths::join(dir, &format!("*{rest}")));
            self.expand(path, specifier).chain(in_workspace).collect()
        };
        let open_ended =
            |pattern: String| if paths::extension(&pattern).is_empty() { pattern + "*" } else { pattern };
        bases.iter().flat_map(|base| alternatives(&base.replace("**/", "*"))).map(open_ended).collect()
    }

    fn matching(&self, from: FileId, specifier: &str) -> Vec<FileId> {
        let matches = |pattern: String| {
            let folder = paths::dir(pattern.split('*').next().unwrap_or(""));
            self.files.under(folder).filter(move |&file| paths::fits(&pattern, self.files.path(file)))
        };
        self.patterns(from, specifier).into_iter().flat_map(matches).collect()
    }

    fn named(&self, from: &str, specifier: &str, by_url: bool) -> Vec<FileId> {
        let open = |path: String| {
            if Language::of(from).is_script() { self.module(&path) } else { self.linked(from, &path) }
        };
        if specifier.starts_with('/') {
            // Which folder is the site's root is not known here, so each that fits counts.
            let roots = paths::ancestors(from)
                .flat_map(|dir| ["", "public", "static"].map(|folder| paths::join(dir, folder)));
            return roots.filter_map(|root| open(paths::join(&root, specifier))).collect();
        }
        let beside = || open(paths::join(paths::dir(from), specifier));
        if paths::is_relative(specifier) {
            return beside().into_iter().collect();
        }
        let package =
            specifier.strip_prefix('~').filter(|rest| !rest.starts_with(['/', '~'])).unwrap_or(specifier);
        let is_url = by_url && (Language::of(from).is_style() || !paths::extension(specifier).is_empty());
        let found = is_url
            .then(beside)
            .flatten()
            .or_else(|| self.expand(from, specifier).chain(self.expand(from, package)).find_map(open));
        found.map_or_else(|| self.in_workspace(from, package), |file| vec![file])
    }

    /// A file named from a stylesheet or from markup, where Sass may leave out a `_`.
    fn linked(&self, from: &str, path: &str) -> Option<FileId> {
        let partial = paths::join(paths::dir(path), &format!("_{}", paths::name(path)));
        let bases = [path.to_owned(), partial, format!("{path}/_index"), format!("{path}/index")];
        let candidates = ["", ".scss", ".sass", ".less", ".styl", ".css"]
            .iter()
            .flat_map(|end| bases.iter().map(move |base| format!("{base}{end}")));
        let style = || candidates.clone().find_map(|candidate| self.layout.file(&candidate));
        if Language::of(from).is_style() { style() } else { self.module(path).or_else(style) }
    }

    fn in_workspace(&self, from: &str, specifier: &str) -> Vec<FileId> {
        if specifier.starts_with('#') {
            return self.ask_oxc(paths::dir(from), specifier).into_iter().collect();
        }
        let Some(dir) = self.workspace(specifier) else { return Vec::new() };
        let rest = paths::below(paths::package(specifier), specifier).unwrap_or("index");
        let unbuilt = rest.strip_prefix("dist/").unwrap_or(rest);
        let in_sources = || {
            ["src", "", "lib", "src/lib"]
                .iter()
                .find_map(|source| self.module(&paths::join(&paths::join(dir, source), unbuilt)))
        };
        self.ask_oxc("", specifier).or_else(in_sources).into_iter().collect()
    }

    /// Doubt widens: what no rule resolves is taken to be each file whose path ends the same way.
    fn guess(&self, from: &str, specifier: &str) -> Vec<FileId> {
        let package = paths::package(specifier);
        if let Some(dir) = self.workspace(specifier) {
            let is_source = |path: &str| {
                Language::of(path).is_style() == Language::of(specifier).is_style()
                    && Language::of(path).can_import()
            };
            return self.files.under(dir).filter(|&file| is_source(self.files.path(file))).collect();
        }
        let is_foreign = self.installed.contains(package)
            || NODE_MODULES.contains(&package)
            || specifier.contains([':', '*']);
        if is_foreign || paths::is_relative(specifier) || specifier.starts_with('/') {
            return Vec::new();
        }
        let tail = specifier.split_once('/').filter(|_| !specifier.starts_with(char::is_alphanumeric));
        let tail =
            format!("/{}", tail.map_or(specifier.trim_start_matches(['@', '~', '$', '#']), |(_, tail)| tail));
        let fits = |&file: &FileId| {
            let path = format!("/{}", self.files.path(file).replace("/_", "/"));
            let module = paths::without_extension(&path);
            let named = path.ends_with(&tail)
                || module.trim_end_matches("/index").ends_with(tail.trim_end_matches(".js"));
            named && (path.ends_with(&tail) || EXTENSIONS.contains(&paths::extension(&path)))
        };
        let candidates: Vec<FileId> =
            self.by_stem().get(paths::stem(specifier)).into_iter().flatten().copied().filter(fits).collect();
        let own = self.files.under(self.packages.holding(from));
        let near: Vec<FileId> = candidates.iter().copied().filter(|file| own.contains(file)).collect();
        if near.is_empty() && specifier.contains('/') { candidates } else { near }
    }

    fn by_stem(&self) -> &FxHashMap<String, Vec<FileId>> {
        self.by_stem.get_or_init(|| {
            let mut by_stem = FxHashMap::<_, Vec<_>>::default();
            for file in self.files.all() {
                stems(self.files.path(file))
                    .for_each(|stem| by_stem.entry(stem.to_owned()).or_default().push(file));
            }
            by_stem
        })
    }

    fn aliases(&self, dir: &str) -> Option<&Aliases> {
        let (configs, aliases) = self.scopes.get(dir)?;
        Some(aliases.get_or_init(|| Aliases::read(self.files, &self.packages, &self.oxc, configs)))
    }

    fn expand(&self, from: &str, specifier: &str) -> impl Iterator<Item = String> {
        paths::ancestors(from)
            .filter_map(|dir| self.aliases(dir))
            .flat_map(move |aliases| aliases.expand(specifier))
    }

    fn ask_oxc(&self, dir: &str, specifier: &str) -> Option<FileId> {
        let resolution = self.oxc.resolve(format!("/{dir}"), specifier).ok()?;
        self.layout.file(disk::inside(resolution.path()))
    }
}

/// The stems with which a specifier for this file can end.
pub(super) fn stems(path: &str) -> impl Iterator<Item = &str> {
    let stem = paths::stem(path);
    let of_folder = matches!(stem, "index" | "_index").then(|| paths::stem(paths::dir(path)));
    [Some(stem), stem.strip_prefix('_'), of_folder].into_iter().flatten()
}

/// A specifier without a bundler's loaders and query.
pub(super) fn plain(specifier: &str) -> &str {
    if memchr::memchr2(b'!', b'?', specifier.as_bytes()).is_none() {
        return specifier;
    }
    let path = specifier.rsplit('!').next().unwrap_or(specifier);
    path.split('?').next().unwrap_or(path)
}

/// Spells out the first `{a,b}` of a glob. Any later one matches anything.
fn alternatives(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    let after = after.split_once('{').map_or(after.to_owned(), |(plain, _)| format!("{plain}*"));
    choices.split(',').map(|choice| [before, choice, &after].concat()).collect()
}

fn layout(files: &Files<'_>, packages: &Packages) -> Layout {
    let symlinks = files.all().filter(|&file| files.snapshot.files()[file].mode == Mode::Symlink);
    let mut links: FxHashMap<String, String> = symlinks
        .map(|file| {
            (files.path(file).to_owned(), paths::join(paths::dir(files.path(file)), &files.text(file)))
        })
        .collect();
    let has_symlinks = !links.is_empty();
    for (dir, manifest) in packages.0.iter().filter(|(dir, _)| !dir.is_empty()) {
        // An app may share its name with a package that is installed, such as `next` or `svelte`.
        let is_own_dependency = |name: &str| packages.version(dir, name).is_some();
        if let Some(name) = manifest["name"].as_str().filter(|name| !is_own_dependency(name)) {
            links.entry(format!("node_modules/{name}")).or_insert_with(|| dir.clone());
        }
    }
    for (dir, manifest) in &packages.0 {
        for (name, version) in Packages::dependencies(manifest) {
            let path = version
                .as_str()
                .and_then(|version| version.strip_prefix("file:").or_else(|| version.strip_prefix("link:")));
            links.extend(path.map(|path| (format!("node_modules/{name}"), paths::join(dir, path))));
        }
    }
    Layout { snapshot: files.snapshot.clone(), links, has_symlinks }
}

fn options() -> ResolveOptions {
    let strings = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>();
    let written_as = |built: &str, sources: &[&str]| (built.to_owned(), strings(sources));
    ResolveOptions {
        extensions: EXTENSIONS.iter().map(|extension| format!(".{extension}")).collect(),
        extension_alias: vec![
            written_as(".js", &[".js", ".ts", ".tsx", ".jsx"]),
            written_as(".jsx", &[".jsx", ".tsx"]),
            written_as(".mjs", &[".mjs", ".mts"]),
            written_as(".cjs", &[".cjs", ".cts"]),
        ],
        condition_names: strings(&[
            "source",
            "development",
            "svelte",
            "browser",
            "import",
            "module",
            "require",
            "style",
        ]),
        main_fields: strings(&["source", "svelte", "module", "main"]),
        symlinks: false,
        node_path: false,
        cwd: Some("/".into()),
        ..ResolveOptions::default()
    }
}
