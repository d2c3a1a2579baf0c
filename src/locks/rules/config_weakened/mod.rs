//! A runner's settings, or the command that starts it, let more through.

mod knobs;
mod selection;

use std::collections::BTreeMap;

use super::Evidence;
use crate::locks::finding::{Finding, Rule};
use crate::locks::patterns::{file_name, folder};
use crate::locks::revision::Revision;
use crate::locks::role::Role;
use crate::locks::settings::command::{self, Run};
use crate::locks::settings::{self, Setting};
use knobs::Objection;
use selection::Universe;

pub(super) const RULE: Rule = Rule {
    id: "config-weakened",
    why: "No test changed, and yet fewer of them run, or a failure no longer fails the build.",
    remedy: "Restore the setting, and fix what it was catching.",
};

/// The settings of the changed files of one folder. They are judged together, since a setting may move.
#[derive(Default)]
struct Pool<'a> {
    before: Vec<(&'a str, Setting)>,
    after: Vec<(&'a str, Setting)>,
    paths: Vec<&'a str>,
}

pub(super) fn check(evidence: &Evidence) -> Vec<Finding> {
    let (before, after) = (evidence.code.before, evidence.code.after);
    let mut pools: BTreeMap<&str, Pool> = BTreeMap::new();
    for edit in evidence.edits {
        let path = edit.path();
        let is_script =
            path.ends_with(".sh") && command::names_tests(file_name(path)) || settings::lists_tasks(path);
        let governed = match (after.role)(path) {
            Role::Runner | Role::Manifest
                if !path.contains(".config/") && !path.contains(".mvn/") && !path.contains("/resources/") =>
            {
                folder(path)
            }
            Role::Runner | Role::Automation => "",
            _ if is_script => "",
            _ => continue,
        };
        let Some((old, new)) = read(before, edit.old).zip(read(after, edit.new)) else { continue };
        let pool = pools.entry(governed).or_default();
        pool.before.extend(old.into_iter().map(|setting| (edit.old.unwrap_or(path), setting)));
        pool.after.extend(new.into_iter().map(|setting| (path, setting)));
        pool.paths.push(path);
    }
    let mut findings = Vec::new();
    for (folder, pool) in pools.iter().filter(|(_, pool)| pool.before != pool.after) {
        let universe = Universe::new(before, after, folder);
        // A package that is new, or gone, has no suite to weaken.
        if universe.is_new_or_gone() {
            continue;
        }
        let settings =
            |side: &[(&str, Setting)]| Vec::from_iter(side.iter().flat_map(|(_, setting)| expanded(setting)));
        let objections = knobs::objections(&settings(&pool.before), &settings(&pool.after), &universe);
        findings.extend(
            objections
                .into_iter()
                .chain(commands(pool, &universe))
                .map(|objection| located(objection, pool, before, after)),
        );
    }
    findings
}

/// None if the file cannot be parsed, which is reported elsewhere.
fn read(revision: &Revision, path: Option<&str>) -> Option<Vec<Setting>> {
    path.map_or(Some(Vec::new()), |path| settings::read(path, &revision.source(path)?.text))
}

fn expanded(setting: &Setting) -> Vec<Setting> {
    let floors = command::floors(&setting.value);
    match setting.name() {
        "addopts" => Run::of_options(&setting.value).arguments,
        _ if setting.is_script() || command::runs_tests(&setting.value) || !floors.is_empty() => floors,
        _ => vec![setting.clone()],
    }
}

/// Each earlier run needs a successor that is no weaker: under the same key, or if that is gone, under any.
fn commands(pool: &Pool, universe: &Universe) -> Vec<Objection> {
    let runs = |side: &[(&str, Setting)]| {
        let of_setting = |(_, setting): &(&str, Setting)| {
            let scripts = || side.iter().map(|(_, script)| script).filter(|_| setting.is_script());
            let runs = Run::all_in(&setting.value).into_iter().flat_map(|run| run.through(scripts()));
            Vec::from_iter(runs.map(|mut run| {
                // Floors are judged with the settings.
                run.arguments.retain(|flag| !command::is_floor(flag));
                (setting.clone(), run)
            }))
        };
        Vec::from_iter(side.iter().flat_map(of_setting))
    };
    let (old, new) = (runs(&pool.before), runs(&pool.after));
    let mut found = Vec::new();
    for (setting, run) in &old {
        let has_key = pool.after.iter().any(|(_, other)| other.key == setting.key);
        let under_key = |side: &[(Setting, Run)]| {
            side.iter().filter(|(other, _)| !has_key || other.key == setting.key).count()
        };
        let is_fewer = under_key(&new) < under_key(&old);
        let successors = new.iter().filter(|(other, theirs)| {
            (!has_key || other.key == setting.key) && (!is_fewer || theirs.runner == run.runner)
        });
        let successors: Vec<&(Setting, Run)> = successors.collect();
        let objections = successors.iter().map(|(other, theirs)| {
            let mut objections = knobs::objections(&run.arguments, &theirs.arguments, universe);
            // One run may have been split into several.
            objections.retain(|objection| !objection.is_narrowing || successors.len() == 1);
            let masked = theirs.masked_by.as_ref().filter(|_| run.masked_by.is_none());
            let masked = masked.map(|mask| format!("a failure of `{}` is hidden by {mask}", theirs.runner));
            let messages =
                masked.into_iter().chain(objections.into_iter().map(|objection| objection.message));
            Vec::from_iter(messages.map(|message| Objection::new(message, Some(setting), Some(other))))
        });
        let replacement = pool
            .after
            .iter()
            .map(|(_, other)| other)
            .find(|other| other.key == setting.key && other.name() != "run");
        let is_sideline = setting.is_under(&["watch", ":ui", "debug", "update"])
            || successors.is_empty()
                && new.iter().any(|(_, theirs)| theirs.runner == run.runner)
                && replacement.is_some_and(|other| command::runs_tests(&other.value));
        let gone =
            || vec![Objection::new(format!("`{}` is no longer run", run.runner), Some(setting), replacement)];
        found.extend(
            objections.min_by_key(Vec::len).unwrap_or_else(gone).into_iter().filter(|_| !is_sideline),
        );
    }
    found
}

fn located(objection: Objection, pool: &Pool, before: &Revision, after: &Revision) -> Finding {
    let place = |side: &[(&str, Setting)], revision: &Revision, setting: &Option<Setting>| {
        let setting = setting.as_ref()?;
        let (path, holder) =
            side.iter().find(|(_, own)| own == setting || expanded(own).contains(setting))?;
        let source = revision.source(path)?;
        let value = setting.value.lines().find(|line| command::runs_tests(line)).unwrap_or(&setting.value);
        let score = |line: &str| {
            2 * usize::from(line.contains(value) && value != "true")
                + usize::from(line.contains(setting.name()))
                + usize::from(line.contains(holder.name()))
        };
        let (index, line) =
            source.text.lines().enumerate().min_by_key(|(_, line)| std::cmp::Reverse(score(line)))?;
        Some(((*path).to_owned(), index + 1, line.trim().to_owned()))
    };
    let (old, new) =
        (place(&pool.before, before, &objection.before), place(&pool.after, after, &objection.after));
    let (path, line) = match (&new, &old) {
        (Some((path, line, _)), _) => (path.as_str(), *line),
        (None, Some((path, ..))) if pool.paths.contains(&path.as_str()) => (path.as_str(), 1),
        _ => (pool.paths[0], 1),
    };
    let finding = RULE.finding(path, line, objection.message);
    Finding { before: old.map(|(.., line)| line), after: new.map(|(.., line)| line), ..finding }
}
