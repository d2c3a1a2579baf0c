//! The short names that a folder's configuration gives to paths.

use std::sync::Arc;

use oxc_resolver::{CompilerOptions, ResolverGeneric, TsConfig};

use super::disk::{self, Disk};
use super::packages::Packages;
use crate::impact::files::{FileId, Files};
use crate::impact::source::{self, Outline, Value};
use crate::impact::{frameworks, paths};

const BUNDLERS: [&str; 11] =
    ["vite", "svelte", "nuxt", "astro", "webpack", "next", "vue", "craco", "rsbuild", "rspack", "babel"];

#[derive(Default)]
pub(super) struct Aliases {
    /// A name and the path that it stands for, alone or before a slash.
    prefixes: Vec<(String, String)>,
    tsconfigs: Vec<Arc<TsConfig>>,
}

/// Whether a file of this name can give aliases to its folder.
pub(super) fn may_declare(name: &str) -> bool {
    matches!(
        name,
        "package.json"
            | "tsconfig.json"
            | "jsconfig.json"
            | "tsconfig.app.json"
            | "tsconfig.base.json"
            | "index.html"
    ) || BUNDLERS.contains(&paths::configured_tool(name))
}

impl Aliases {
    pub(super) fn read(
        files: &Files<'_>,
        packages: &Packages,
        oxc: &ResolverGeneric<Disk>,
        configs: &[FileId],
    ) -> Self {
        let mut aliases = Self::default();
        for &file in configs {
            let (path, dir) = (files.path(file), paths::dir(files.path(file)));
            match paths::name(path) {
                "package.json" => {
                    let built_in = frameworks::aliases(|package| packages.version(dir, package).is_some());
                    aliases
                        .prefixes
                        .extend(built_in.map(|(name, target)| (name.to_owned(), paths::join(dir, target))));
                }
                "index.html" if files.contains(file, "importmap") => {
                    let entries = source::import_maps(&files.text(file));
                    aliases.prefixes.extend(
                        entries.iter().map(|(name, url)| {
                            (name.trim_end_matches('/').to_owned(), paths::join(dir, url))
                        }),
                    );
                }
                name if name.ends_with(".json") => aliases.add_tsconfig(files, oxc, path),
                _ if files.scan(file).may_mention("alias") => aliases.add_bundler(files.outline(file), dir),
                _ => {}
            }
        }
        aliases.prefixes.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        aliases
    }

    fn add_tsconfig(&mut self, files: &Files<'_>, oxc: &ResolverGeneric<Disk>, path: &str) {
        match oxc.resolve_tsconfig(format!("/{path}")) {
            Ok(tsconfig) => self.tsconfigs.push(tsconfig),
            Err(_) => files
                .note(format!("{path} cannot be parsed, so its aliases are matched by the ends of paths")),
        }
    }

    fn add_bundler(&mut self, outline: &Outline, dir: &str) {
        let mut add = |name: &str, target: &Value| {
            let name = name.trim_end_matches(['*', '$']).trim_end_matches('/');
            let path = path_in(outline, target, 0);
            self.prefixes.push((name.to_owned(), paths::join(dir, path.trim_end_matches('*'))));
        };
        for value in outline.values() {
            value.walk(&mut |value| {
                match field(value, "alias").map(|table| bound(outline, table)) {
                    Some(Value::Record { fields, .. }) => {
                        fields.iter().for_each(|(name, target)| add(name, target))
                    }
                    _ => {
                        if let (Some(Value::Text(name)), Some(target)) =
                            (field(value, "find"), field(value, "replacement"))
                        {
                            add(name, target);
                        }
                    }
                }
                true
            });
        }
    }

    pub(super) fn compiler_options(&self) -> impl Iterator<Item = &CompilerOptions> {
        self.tsconfigs.iter().map(|tsconfig| &tsconfig.compiler_options)
    }

    /// The paths that `specifier` may stand for, likeliest first.
    pub(super) fn expand(&self, specifier: &str) -> Vec<String> {
        let prefixed = self.prefixes.iter().filter_map(|(name, target)| {
            let rest = specifier
                .strip_prefix(name.as_str())
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(paths::join(target, rest))
        });
        let mapped =
            self.tsconfigs.iter().flat_map(|tsconfig| tsconfig.resolve_path_alias_or_base_url(specifier));
        prefixed.chain(mapped.map(|path| disk::inside(&path).to_owned())).collect()
    }

    /// Patterns of the specifiers that need not end in the name of their file.
    pub(super) fn renaming(&self) -> impl Iterator<Item = &str> {
        let tables = self.tsconfigs.iter().filter_map(|tsconfig| tsconfig.compiler_options.paths.as_deref());
        let keeps_name = |target: &std::path::PathBuf| paths::stem(disk::inside(target)) == "*";
        let mapped = tables
            .flatten()
            .filter(move |(key, targets)| !key.ends_with("/*") || !targets.iter().all(keeps_name));
        self.prefixes.iter().map(|(name, _)| name.as_str()).chain(mapped.map(|(key, _)| key.as_str()))
    }
}

fn field<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    let Value::Record { fields, .. } = value else { return None };
    fields.iter().find(|(name, _)| name == key).map(|(_, value)| value)
}

fn bound<'v>(outline: &'v Outline, value: &'v Value) -> &'v Value {
    let binding =
        outline.bindings.iter().find(|(name, _)| matches!(value, Value::Name(used) if used == name));
    binding.map_or(value, |(_, value)| value)
}

/// The path that an expression such as `resolve(__dirname, "src")` spells: its strings, in order.
fn path_in(outline: &Outline, value: &Value, depth: usize) -> String {
    let mut path = String::new();
    value.walk(&mut |inner| {
        match inner {
            Value::Text(text) => path.extend(["/", text]),
            Value::Name(_) if depth < 3 => path += &path_in(outline, bound(outline, inner), depth + 1),
            _ => {}
        }
        true
    });
    path
}
