//! Changes to `package.json`, lockfiles and `tsconfig.json`, which no import leads from.

use std::collections::BTreeSet;

use serde_json::Value;

use super::versions::Pair;
use super::{Cause, Reader, lockfile};
use crate::impact::files::FileId;
use crate::impact::graph::Node;
use crate::impact::resolve::packages::{DEPENDENCY_FIELDS, Packages};
use crate::impact::source::summary::ANY;
use crate::impact::{frameworks, paths, roles};

const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
/// The keys of a manifest that change how its code is found or built.
const BUILD_KEYS: &[&str] = &[
    "type",
    "main",
    "module",
    "browser",
    "exports",
    "imports",
    "sideEffects",
    "overrides",
    "resolutions",
    "browserslist",
    "babel",
    "postcss",
    "proxy",
    "homepage",
];
const RUNNING_SCRIPTS: &[&str] = &[
    "dev",
    "start",
    "serve",
    "preview",
    "build",
    "prebuild",
    "postbuild",
    "predev",
    "prestart",
    "postinstall",
];
/// The compiler's options that change the code that runs.
const EMIT_OPTIONS: &[&str] = &[
    "paths",
    "baseUrl",
    "rootDirs",
    "target",
    "module",
    "jsx",
    "jsxFactory",
    "jsxFragmentFactory",
    "jsxImportSource",
    "experimentalDecorators",
    "emitDecoratorMetadata",
    "useDefineForClassFields",
    "verbatimModuleSyntax",
    "esModuleInterop",
    "preserveValueImports",
    "importsNotUsedAsValues",
    "downlevelIteration",
    "moduleSuffixes",
    "customConditions",
];

pub(super) fn relaxed_json(text: &str) -> Option<Value> {
    let mut text = text.to_owned();
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}

pub(super) fn is_one(path: &str) -> bool {
    lockfile::is_one(path)
        || matches!(paths::name(path), "package.json" | PNPM_WORKSPACE)
        || is_tsconfig(path)
}

/// The package that a file of patch-package or `pnpm patch` changes.
fn patched(path: &str) -> Option<String> {
    let name =
        paths::name(path).strip_suffix(".patch").filter(|_| paths::name(paths::dir(path)) == "patches")?;
    let name = name.rsplit("++").next()?.replace('+', "/").replace("__", "/");
    let package = paths::package(&name);
    Some(
        package
            .rsplit_once('@')
            .filter(|(name, _)| !name.is_empty())
            .map_or(package, |(name, _)| name)
            .to_owned(),
    )
}

fn is_tsconfig(path: &str) -> bool {
    let is_shared = matches!(paths::name(paths::dir(path)), "tsconfig" | "typescript-config");
    path.ends_with(".json")
        && paths::name(path) != "package.json"
        && (matches!(paths::stem(path), "tsconfig" | "jsconfig") || is_shared)
}

fn is_development_tool(package: &str) -> bool {
    const TOOLS: &[&str] = &[
        "types",
        "typescript",
        "eslint",
        "prettier",
        "stylelint",
        "biomejs",
        "oxlint",
        "jest",
        "vitest",
        "mocha",
        "chai",
        "karma",
        "jasmine",
        "playwright",
        "cypress",
        "storybook",
        "testing-library",
        "husky",
        "lint-staged",
        "commitlint",
        "changesets",
        "knip",
        "jsdom",
        "happy-dom",
        "svelte-check",
        "vue-tsc",
        "semantic-release",
        "lefthook",
        "rimraf",
        "diffproof",
    ];
    let words = format!("-{}-", package.replace(['@', '/'], "-"));
    TOOLS.iter().any(|tool| words.contains(&format!("-{tool}-")))
}

impl Reader<'_> {
    pub(super) fn manifest(&self, path: &str, pair: Pair) -> Vec<Cause> {
        let before = pair.old.map_or(String::new(), |old| self.versions.base.text(old));
        let after = pair.new.map_or(String::new(), |new| self.head.project.text(new));
        let json = |text: &str| if text.is_empty() { Some(Value::Null) } else { relaxed_json(text) };
        let dir = paths::dir(path);
        let causes = if lockfile::is_one(path) {
            lockfile::changed(path, &before, &after).map(|changed| self.locked_packages(dir, &changed))
        } else if paths::name(path) == PNPM_WORKSPACE {
            let yaml = |text: &str| serde_yaml::from_str::<Value>(text).ok();
            yaml(&before).zip(yaml(&after)).map(|sides| self.pnpm_workspace(dir, &sides))
        } else {
            json(&before).zip(json(&after)).map(|sides| {
                if is_tsconfig(path) { self.tsconfig(dir, &sides) } else { self.package(dir, &sides, pair) }
            })
        };
        causes.unwrap_or_else(|| {
            self.head
                .project
                .note(format!("{path} cannot be parsed, so it counts for every page that it may configure"));
            vec![Cause::new("(whole file)", &after, self.shells(dir))]
        })
    }

    pub(super) fn patch(&self, path: &str) -> Vec<Cause> {
        let Some(package) = patched(path) else { return Vec::new() };
        let (head, dir) = (self.head.project, paths::dir(paths::dir(path)));
        let locked = self
            .lockfiles(dir)
            .flat_map(|lock| lockfile::dependents(head.path(lock), &head.text(lock), &package));
        self.locked_packages(dir, &locked.chain([package.clone()]).collect())
    }

    fn lockfiles(&self, dir: &str) -> impl Iterator<Item = FileId> {
        lockfile::NAMES.iter().filter_map(move |name| self.head.project.find(&paths::join(dir, name)))
    }

    /// Whether the lockfile has changed too, and so tells which packages an override has moved.
    fn is_relocked(&self, dir: &str) -> bool {
        let (base, head) = (self.versions.base, self.head.project);
        self.lockfiles(dir).any(|lock| {
            let old = base.snapshot.get(head.path(lock));
            old.is_some_and(|old| old.id != head.snapshot.files()[lock].id)
        })
    }

    fn pnpm_workspace(&self, dir: &str, (before, after): &(Value, Value)) -> Vec<Cause> {
        let entries = |value: &'_ Value| value.as_object().cloned().unwrap_or_default();
        let differing = |a: &Value, b: &Value| -> BTreeSet<String> {
            entries(a)
                .into_iter()
                .chain(entries(b))
                .map(|(key, _)| key)
                .filter(|key| a[key] != b[key])
                .collect()
        };
        let causes = |key: String| {
            let (was, is) = (&before[&key], &after[&key]);
            let packages = match key.as_str() {
                "catalog" => differing(was, is),
                "catalogs" => {
                    differing(was, is).iter().flat_map(|name| differing(&was[name], &is[name])).collect()
                }
                "overrides" | "patchedDependencies" if self.is_relocked(dir) => BTreeSet::new(),
                _ => return vec![Cause::new(&key, is, self.shells(dir))],
            };
            let causes = self.locked_packages(dir, &packages).into_iter();
            causes.map(|cause| Cause::new(&cause.symbol, is, cause.nodes)).collect()
        };
        differing(before, after).into_iter().flat_map(causes).collect()
    }

    fn tsconfig(&self, dir: &str, (before, after): &(Value, Value)) -> Vec<Cause> {
        let options = EMIT_OPTIONS
            .iter()
            .map(|option| format!("/compilerOptions/{option}"))
            .chain(["/extends".to_owned()]);
        let changed = options.filter(|option| before.pointer(option) != after.pointer(option));
        changed
            .map(|option| Cause::new(paths::name(&option), &after.pointer(&option), self.shells(dir)))
            .collect()
    }

    fn package(&self, dir: &str, (before, after): &(Value, Value), pair: Pair) -> Vec<Cause> {
        let version = |manifest: &Value, name: &str| {
            DEPENDENCY_FIELDS.iter().find_map(|&field| manifest[field].get(name).cloned())
        };
        let names: BTreeSet<&String> = Packages::dependencies(before)
            .chain(Packages::dependencies(after))
            .map(|(name, _)| name)
            .collect();
        let changed = names.into_iter().filter(|name| version(before, name) != version(after, name));
        let mut causes: Vec<Cause> =
            changed.filter_map(|name| self.dependency(dir, name, &version(after, name))).collect();
        let is_library = frameworks::owner(self.head.sites, &paths::join(dir, "package.json")).is_none()
            && !dir.is_empty();
        let users = || match after["name"].as_str().or(before["name"].as_str()).filter(|_| is_library) {
            Some(name) => vec![Node::Package { name: name.to_owned(), within: String::new() }],
            None => self.shells(dir),
        };
        let keys = BUILD_KEYS
            .iter()
            .map(|key| format!("/{key}"))
            .chain(RUNNING_SCRIPTS.iter().map(|script| format!("/scripts/{script}")));
        for key in keys.chain(["/pnpm/overrides".to_owned()]).chain(is_library.then(|| "/name".to_owned())) {
            let is_in_lockfile =
                || matches!(paths::name(&key), "overrides" | "resolutions") && self.is_relocked(dir);
            if before.pointer(&key) != after.pointer(&key) && !is_in_lockfile() {
                causes.push(Cause::new(&key[1..], &after.pointer(&key), users()));
            }
        }
        // Apps often show their own version.
        let is_imported = |&new: &usize| !self.head.index.importers(new).is_empty();
        if let Some(new) = pair.new.filter(|_| before["version"] != after["version"]).filter(is_imported) {
            causes.push(Cause::new("version", &after["version"], vec![Node::Export(new, ANY.to_owned())]));
        }
        causes
    }

    fn locked_packages(&self, dir: &str, changed: &BTreeSet<String>) -> Vec<Cause> {
        let resolver = &self.head.project.resolver;
        let manifests = resolver
            .packages
            .0
            .iter()
            .filter(|(package, _)| paths::below(dir, &paths::join(package, "package.json")).is_some());
        let direct = manifests.flat_map(|(package, manifest)| {
            Packages::dependencies(manifest).map(move |(name, _)| (package, name))
        });
        let installed =
            direct.filter(|(_, name)| changed.contains(*name) && resolver.workspace(name).is_none());
        installed.filter_map(|(package, name)| self.dependency(package, name, &())).collect()
    }

    /// Whom a changed dependency of the package in `dir` concerns.
    fn dependency(&self, dir: &str, name: &str, version: &impl serde::Serialize) -> Option<Cause> {
        let project = self.head.project;
        let importers = project.scanned(project.under(dir), |scan| {
            scan.specifiers().any(|(specifier, _)| paths::package(specifier) == name)
        });
        let is_used = importers
            .iter()
            .any(|&file| roles::excuse(project.path(file)).is_none() || self.head.is_loaded(file));
        if name.starts_with("@types/") || !is_used && (is_development_tool(name) || !importers.is_empty()) {
            return None;
        }
        let mut nodes = vec![Node::Package { name: name.to_owned(), within: dir.to_owned() }];
        // What nothing imports is loaded by name, as a bundler loads `sass`.
        if !is_used || frameworks::is_foundation(name) {
            nodes.extend(self.shells_around(dir));
        }
        Some(Cause::new(name, version, nodes))
    }
}
