//! Which of the repository's files a runner's pattern picks. A pattern that picks none weakens nothing.

use std::sync::OnceLock;

use crate::locks::languages::{Language, Name};
use crate::locks::patterns::stem;
use crate::locks::revision::Revision;
use crate::locks::role::Role;
use crate::locks::settings::Setting;
use crate::text::some_of;

/// The source files under a configuration's folder that both revisions have.
pub(super) struct Universe<'a> {
    before: &'a Revision<'a>,
    after: &'a Revision<'a>,
    folder: &'a str,
    /// From that folder, each with whether it is a test.
    files: OnceLock<Vec<(&'a str, bool)>>,
}

impl<'a> Universe<'a> {
    pub(super) fn new(before: &'a Revision<'a>, after: &'a Revision<'a>, folder: &'a str) -> Self {
        Self { before, after, folder, files: OnceLock::new() }
    }

    fn relative(&self, path: &'a str) -> Option<&'a str> {
        if self.folder.is_empty() { Some(path) } else { path.strip_prefix(self.folder)?.strip_prefix('/') }
    }

    pub(super) fn is_new_or_gone(&self) -> bool {
        [self.before, self.after]
            .iter()
            .any(|revision| revision.paths.iter().all(|path| self.relative(path).is_none()))
    }

    fn files(&self) -> &[(&'a str, bool)] {
        self.files.get_or_init(|| {
            let file = |path: &&'a str| {
                let (relative, language) = (self.relative(path)?, Language::of(path)?);
                let role = (self.before.role)(path);
                let is_test = role == Role::Test && (language.collects)(path);
                (self.after.has(path) && (is_test || role == Role::Code)).then_some((relative, is_test))
            };
            self.before.paths.iter().filter_map(file).collect()
        })
    }

    /// A test that the pattern matches; for coverage, a file of code.
    pub(super) fn first_match(&self, pattern: &str, is_coverage: bool) -> Option<&str> {
        let picks = picker(pattern);
        let is_counted = |path: &str| {
            !path.ends_with(".d.ts") && !path.contains(".config.") && !path.contains(".stories.")
        };
        self.files()
            .iter()
            .find(|(path, is_test)| *is_test != is_coverage && is_counted(path) && picks(path))
            .map(|(path, _)| *path)
    }

    /// A file of code that an alias names, and that has a test of its own.
    pub(super) fn tested_module(&self, alias: &str) -> Option<&str> {
        let module = alias.rsplit('/').next()?.split(['$', '.', '\\']).next()?.trim_start_matches('^');
        let namesake = |is_test| self.files().iter().find(|file| file.1 == is_test && stem(file.0) == module);
        namesake(true).and(namesake(false)).map(|(path, _)| *path)
    }

    pub(super) fn mentions_any(&self, filter: &str) -> bool {
        let words: Vec<&str> = filter
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !matches!(*word, "" | "not" | "and" | "or"))
            .collect();
        let mut tests = self.before.paths.iter().filter(|path| {
            self.relative(path).is_some()
                && (matches!((self.before.role)(path), Role::Test | Role::Runner)
                    || path.ends_with(".rs") && words.iter().any(|word| path.contains(word)))
                && Language::of(path).is_some()
        });
        tests.any(|path| {
            self.before.source(path).is_some_and(|source| {
                words.iter().any(|word| path.contains(word) || source.text.contains(word))
            })
        })
    }

    /// With no pattern that picks anything, a runner takes every test.
    pub(super) fn no_longer_picked(&self, before: &[Setting], after: &[Setting]) -> Option<String> {
        let tests: Vec<&str> =
            self.files().iter().filter(|(_, is_test)| *is_test).map(|(path, _)| *path).collect();
        let picked = |settings: &[Setting]| {
            let mut picked = tests.clone();
            let mut names: Vec<&str> = settings.iter().map(Setting::name).collect();
            names.dedup();
            for name in names {
                let values = settings
                    .iter()
                    .filter(|setting| setting.name() == name)
                    .flat_map(|setting| setting.value.split(' '));
                // The other words of a command, such as `run`, are not paths.
                let is_path = |value: &&str| {
                    name != "path"
                        || value.contains(['/', '.']) && !value.contains(['$', '>'])
                        || tests.iter().any(|test| test.starts_with(&format!("{value}/")) && *value != "test")
                };
                let pickers: Vec<_> = values
                    .filter(is_path)
                    .filter(|value| {
                        !value.starts_with('!') && !value.contains('(')
                            || value.contains('*')
                            || name == "testRegex"
                    })
                    .map(picker)
                    .collect();
                if !pickers.is_empty()
                    && (name != "path" || tests.iter().any(|test| pickers.iter().any(|picks| picks(test))))
                {
                    picked.retain(|test| pickers.iter().any(|picks| picks(test)));
                }
            }
            picked
        };
        if let Some(one) =
            after.iter().find(|setting| setting.value.contains("::") && !before.contains(setting))
        {
            return Some(format!("only `{}` is run", one.value));
        }
        let has_tests = |path: &&str| {
            let source = self.before.source(&crate::config::join(self.folder, path));
            Language::of(path).zip(source).is_some_and(|(language, source)| {
                (language.may_hold_tests)(&source.text) || source.text.contains("def test")
            })
        };
        let (was, is) = (picked(before), picked(after));
        let language = |path: &str| Language::of(path).map(|language| language.name);
        let languages: Vec<Option<Name>> = is.iter().map(|path| language(path)).collect();
        let lost: Vec<&str> = was
            .into_iter()
            .filter(|path| !is.contains(path) && (is.is_empty() || languages.contains(&language(path))))
            .filter(has_tests)
            .collect();
        (!lost.is_empty()).then(|| format!("the runner no longer picks {}", some_of(&lost, 3)))
    }
}

/// Runners take globs, folders, regular expressions and plain parts of a path, and a setting rarely says which.
fn picker(pattern: &str) -> impl Fn(&str) -> bool + use<> {
    let plain = pattern
        .trim_matches(['\'', '"'])
        .trim_start_matches("<rootDir>")
        .trim_start_matches("./")
        .trim_end_matches("...");
    let plain = plain.split("::").next().unwrap_or_default().trim_matches('/').to_owned();
    let as_glob = regex::Regex::new(r"([?+@*])\(([^)]*)\)").ok().map(|groups| {
        let alternatives = |group: &regex::Captures| {
            format!(
                "{{{}{}}}",
                group[2].replace('|', ","),
                if matches!(&group[1], "?" | "*") { "," } else { "" }
            )
        };
        groups.replace_all(&plain, alternatives).replace(".class", ".java")
    });
    let glob = as_glob
        .and_then(|glob| globset::GlobBuilder::new(&format!("**/{glob}")).empty_alternates(true).build().ok())
        .map(|glob| glob.compile_matcher());
    let regex = plain.contains(['\\', '$', '|']).then(|| regex::Regex::new(&plain).ok()).flatten();
    let is_everything = matches!(plain.as_str(), "" | ".") && !pattern.is_empty();
    move |path| {
        let rooted = format!("/{path}");
        let is_part = !plain.is_empty()
            && [format!("/{plain}/"), format!("/{plain}.")].iter().any(|part| rooted.contains(part));
        is_everything
            || is_part
            || glob.as_ref().is_some_and(|glob| glob.is_match(path))
            || regex.as_ref().is_some_and(|regex| regex.is_match(&rooted))
    }
}
