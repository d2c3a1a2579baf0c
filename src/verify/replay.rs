//! The base's tests against the head's code. It catches a bent test however that was spelled.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::Comparison;
use crate::config::{App, MAP_FILE, Tests};
use crate::error::{Error, Result};
use crate::evidence::junit::{self, Outcome, TestCase};
use crate::git::Snapshot;
use crate::locks::{self, Restoration};
use crate::process;
use crate::record::{Event, Export, Progress};

/// How many lines of a run's output are kept, to say why it ran no test.
const OUTPUT_LINES: usize = 20;

#[derive(Serialize)]
pub(crate) struct Replay {
    version: u32,
    pub(crate) passed: bool,
    pub(crate) base: Tally,
    /// None if the base passed no test, so that there was nothing to compare.
    pub(crate) head: Option<Tally>,
    /// The tests that passed on the base, and do not on the head's code.
    pub(crate) regressions: Vec<Regression>,
}

#[derive(Serialize)]
pub(crate) struct Tally {
    pub(crate) passed: usize,
    pub(crate) failed: usize,
    pub(crate) skipped: usize,
    /// Why no test passed, with the end of the command's output.
    pub(crate) problem: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Regression {
    pub(crate) suite: String,
    pub(crate) name: String,
    pub(crate) now: Now,
    pub(crate) message: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Now {
    Failed,
    Skipped,
    NotRun,
}

impl Comparison {
    pub(crate) fn replay(&self, timeout: Duration, progress: Progress) -> Result<Replay> {
        let Self { base, head, changes, settings, .. } = self;
        let base_tests = settings.base_map.as_ref().and_then(|map| map.tests.as_ref());
        let tests = base_tests.or(settings.map.tests.as_ref()).ok_or_else(|| {
            Error::config(format!("{MAP_FILE} does not say how to run the tests"))
                .hint("add a line such as `tests: { run: npm test, junit: reports/junit.xml }`")
        })?;
        if base_tests.is_none() {
            progress(Event::Doing(format!("{} has no `tests:`, so this branch's is used", self.base_name)));
        }
        let runner = Runner { comparison: self, tests, timeout, progress };
        progress(Event::Doing(format!("the base's tests on the base's code: {}", tests.run)));
        let (before, base_tally) = runner.run(base, &[])?;
        if base_tally.passed == 0 {
            return Ok(Replay {
                version: 1,
                passed: false,
                base: base_tally,
                head: None,
                regressions: Vec::new(),
            });
        }
        progress(Event::Doing("the base's tests on the head's code".to_owned()));
        let restorations =
            locks::restorations(&locks::Request { base, head, changes, settings, checkpoints: &[] })?;
        let (after, head_tally) = runner.run(head, &restorations)?;
        let regressions = regressions(&before, &after);
        Ok(Replay {
            version: 1,
            passed: regressions.is_empty(),
            base: base_tally,
            head: Some(head_tally),
            regressions,
        })
    }
}

struct Runner<'a> {
    comparison: &'a Comparison,
    tests: &'a Tests,
    timeout: Duration,
    progress: Progress<'a>,
}

impl Runner<'_> {
    fn run(&self, snapshot: &Snapshot, restorations: &[Restoration]) -> Result<(Vec<TestCase>, Tally)> {
        let Comparison { repo, home, base, settings, .. } = self.comparison;
        let apps = settings.base_map.as_ref().unwrap_or(&settings.map).apps.iter();
        let apps: Vec<&App> = apps.filter(|app| !snapshot.under(&app.root).is_empty()).collect();
        let checkout = repo.root().ok();
        let export = Export::install(home, snapshot, &self.comparison.head, &apps, checkout, self.progress)?;
        for step in restorations {
            match step {
                Restoration::Remove(path) => remove(&export.dir, path)?,
                Restoration::Put(file) => base.export_file(file, &export.dir)?,
                Restoration::Write { path, text } => {
                    remove(&export.dir, path)?;
                    fs_err::write(export.dir.join(path), text)?;
                }
            }
        }
        if let Some(checkout) = checkout {
            borrow_packages(checkout, &export.dir, snapshot)?;
        }
        // A committed report must not stand in for a run.
        remove(&export.dir, &self.tests.junit)?;
        let mut command = process::shell(&self.tests.run, &export.dir);
        command.env("CI", "true").envs(search_paths(&export.dir, checkout));
        let finished = process::run(&mut command, b"", self.timeout)?;

        let mut cases = read_reports(&export.dir.join(&self.tests.junit))?;
        let root = export.dir.to_string_lossy();
        for case in &mut cases {
            (case.suite, case.name) = (case.suite.replace(&*root, "."), case.name.replace(&*root, "."));
        }
        let count = |wanted: fn(&Outcome) -> bool| cases.iter().filter(|case| wanted(&case.outcome)).count();
        let (passed, skipped) =
            (count(|outcome| *outcome == Outcome::Passed), count(|outcome| *outcome == Outcome::Skipped));
        let output = format!("{}{}", finished.stdout, finished.stderr);
        let lines: Vec<&str> = output.trim_end().lines().collect();
        let cause = match finished.status {
            None => format!("did not end within {} s", self.timeout.as_secs()),
            Some(_) if cases.is_empty() => format!("left no test in {}", self.tests.junit),
            Some(_) => "passed no test".to_owned(),
        };
        let problem = format!(
            "`{}` {cause}\n{}",
            self.tests.run,
            lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n")
        );
        let tally = Tally {
            passed,
            skipped,
            failed: cases.len() - passed - skipped,
            problem: (passed == 0).then_some(problem),
        };
        Ok((cases, tally))
    }
}

/// Removes a file or a folder of the export, and never one that a link leads out to.
fn remove(root: &Path, path: &str) -> Result<()> {
    let target = root.join(path);
    let is_linked = target.ancestors().skip(1).take_while(|folder| *folder != root).any(Path::is_symlink);
    match target.symlink_metadata() {
        _ if is_linked || path == "." => {
            return Err(Error::config(format!("`{path}` is not a file of the repository's own")));
        }
        Ok(found) if found.is_dir() => fs_err::remove_dir_all(target)?,
        Ok(_) => fs_err::remove_file(target)?,
        Err(_) => {}
    }
    Ok(())
}

/// One JUnit file, or a folder of them as Maven and Gradle write.
fn read_reports(path: &Path) -> Result<Vec<TestCase>> {
    let mut files = Vec::from_iter(path.is_file().then(|| path.to_owned()));
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    files.extend(entries.filter(|file| file.extension().is_some_and(|extension| extension == "xml")));
    files.retain(|file| file.metadata().is_ok_and(|file| file.len() > 0));
    files.sort();
    Ok(files.iter().map(|file| junit::read(file)).collect::<Result<Vec<_>>>()?.concat())
}

/// Where no `install` made a `node_modules`, the checkout's packages are linked in one by one, so that
/// the runner's caches are written to the export.
fn borrow_packages(checkout: &Path, export: &Path, snapshot: &Snapshot) -> Result<()> {
    let folders = snapshot.files().iter().filter_map(|file| file.path.strip_suffix("package.json"));
    let mut pending: Vec<PathBuf> = folders.map(|folder| Path::new(folder).join("node_modules")).collect();
    pending.retain(|modules| {
        checkout.join(modules).is_dir() && export.join(modules).symlink_metadata().is_err()
    });
    let real_checkout = process::real_path(checkout)?;
    while let Some(modules) = pending.pop() {
        fs_err::create_dir_all(export.join(&modules))?;
        for entry in fs_err::read_dir(checkout.join(&modules))? {
            let name = entry?.file_name();
            let package = modules.join(&name);
            let Ok(target) = process::real_path(checkout.join(&package)) else { continue };
            // A workspace's own package is code under test, and must come from the export.
            let own = target
                .strip_prefix(&real_checkout)
                .ok()
                .filter(|own| own.iter().all(|name| name != "node_modules"));
            match name.to_string_lossy() {
                name if name.starts_with('@') => pending.push(package),
                name if name.starts_with('.') && name != ".bin" => {}
                _ => process::symlink(
                    &own.map_or(target.clone(), |own| export.join(own)),
                    &export.join(package),
                )?,
            }
        }
    }
    Ok(())
}

/// The export's programs and Python packages come first: an editable install would import the checkout's code.
fn search_paths(export: &Path, checkout: Option<&Path>) -> Vec<(&'static str, OsString)> {
    let environments = [Some(export), checkout].into_iter().flatten().map(|root| root.join(".venv/bin"));
    let programs = [export.join("node_modules/.bin")].into_iter().chain(environments).collect();
    let extended = |(name, first): (&'static str, Vec<PathBuf>)| {
        let rest = std::env::var_os(name)
            .map(|rest| Vec::from_iter(std::env::split_paths(&rest)))
            .unwrap_or_default();
        Some((
            name,
            std::env::join_paths(first.into_iter().filter(|folder| folder.is_dir()).chain(rest)).ok()?,
        ))
    };
    [("PATH", programs), ("PYTHONPATH", vec![export.join("src"), export.to_owned()])]
        .into_iter()
        .filter_map(extended)
        .collect()
}

/// Several tests may share a name, so it is their passes that are counted.
fn regressions(before: &[TestCase], after: &[TestCase]) -> Vec<Regression> {
    let mut by_name: BTreeMap<(&str, &str), [Vec<&Outcome>; 2]> = BTreeMap::new();
    for (side, cases) in [before, after].into_iter().enumerate() {
        cases
            .iter()
            .for_each(|case| by_name.entry((&case.suite, &case.name)).or_default()[side].push(&case.outcome));
    }
    let passes =
        |outcomes: &[&Outcome]| outcomes.iter().filter(|outcome| ***outcome == Outcome::Passed).count();
    let regression = |((suite, name), [_, is]): ((&str, &str), [Vec<&Outcome>; 2])| {
        let failure = is.iter().find_map(|outcome| {
            if let Outcome::Failed(message) = outcome { Some(message.clone()) } else { None }
        });
        let now = match failure {
            Some(_) => Now::Failed,
            None if is.contains(&&Outcome::Skipped) => Now::Skipped,
            None => Now::NotRun,
        };
        Regression { suite: suite.to_owned(), name: name.to_owned(), now, message: failure }
    };
    by_name.into_iter().filter(|(_, [was, is])| passes(is) < passes(was)).map(regression).collect()
}
