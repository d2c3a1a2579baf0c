//! The settings and flags that can weaken a run, and which way each must turn to do so.

use super::selection::Universe;
use crate::locks::settings::Setting;

#[derive(Clone, Copy, PartialEq)]
enum Knob {
    /// Leaves out the files that it matches.
    Excludes,
    /// Keeps only the files that it matches.
    Includes,
    /// Picks tests by name or by mark, so that any new value runs fewer.
    Filters,
    /// Runs one part of the suite, which other runs may complete.
    Selects,
    /// Puts another module in the place of one.
    Replaces,
    Floor,
    Ceiling,
    /// Weaker when on.
    Lenient,
    /// Weaker when off, and off by default.
    Strict,
    /// Weaker when off, and on by default.
    Enables,
}

/// By name, in lower case and without punctuation.
const KNOBS: [(Knob, &str); 8] = [
    (
        Knob::Excludes,
        "testpathignorepatterns modulepathignorepatterns coveragepathignorepatterns exclude excludes ignore ignoreglob testignore excludespecpattern norecursedirs collectignore omit",
    ),
    (
        Knob::Includes,
        "testmatch testregex include includes testpaths roots testdir dir specpattern spec pythonfiles path testpathpattern testpathpatterns",
    ),
    (
        Knob::Filters,
        "k m t g grep fgrep grepinvert testnamepattern deselect run skip test tests x excludecrate excludedgroups groups excludetags includetags excludetestsmatching includetestsmatching defaultfilter pythonfunctions pythonclasses onlyif",
    ),
    (Knob::Floor, "lines branches functions statements failunder minimum target"),
    (
        Knob::Ceiling,
        "retries retry reruns rerunfailingtestscount surefirererunfailingtestscount runmode maxretries maxdiffpixels maxdiffpixelratio",
    ),
    (
        Knob::Lenient,
        "passwithnotests testfailureignore maventestfailureignore skiptests skipits maventestskip ignorefailures continueonerror ignoreerror successcodes allowfailure dangerouslyignoreunhandlederrors ignoresnapshots allowonly ignoreoutcome informational u update updatesnapshot updatesnapshots snapshotupdate onlychanged changed lf lastfailed co collectonly listtests norun short lib suppressnotestexitcode suppresstestsfailedexitcode nocov failnever dryrun automock",
    ),
    (Knob::Strict, "forbidonly xfailstrict failifnotests checkcoverage collectcoverage coverage race"),
    (Knob::Enables, "enabled autotests doctest harness haltonfailure if"),
];

pub(super) struct Objection {
    pub(super) message: String,
    pub(super) before: Option<Setting>,
    pub(super) after: Option<Setting>,
    /// Fewer files are picked, which another run may make up for.
    pub(super) is_narrowing: bool,
}

impl Objection {
    pub(super) fn new(message: String, before: Option<&Setting>, after: Option<&Setting>) -> Self {
        Self { message, before: before.cloned(), after: after.cloned(), is_narrowing: false }
    }
}

fn plain_name(setting: &Setting) -> String {
    setting
        .name()
        .replace("cov-fail-under", "fail-under")
        .replace(|c: char| !c.is_ascii_alphanumeric(), "")
        .to_ascii_lowercase()
}

fn is_about_coverage(setting: &Setting) -> bool {
    setting.is_under(&["coverage", "jacoco", "nyc"]) || setting.name() == "omit"
}

fn knob(setting: &Setting) -> Option<Knob> {
    let name = plain_name(setting);
    match (name.as_str(), setting.value.as_str()) {
        ("test", "true" | "false") => Some(Knob::Enables),
        ("x" | "t" | "g" | "run" | "m", "true") => None,
        ("filterwarnings" | "w", "error") => Some(Knob::Strict),
        ("when", "manual" | "never") => Some(Knob::Filters),
        ("collectcoveragefrom", negated) if negated.starts_with('!') => Some(Knob::Excludes),
        ("shard" | "project", _) if setting.key.len() == 1 => Some(Knob::Selects),
        ("threshold", _) if setting.is_under(&["screenshot", "snapshot"]) => Some(Knob::Ceiling),
        _ if setting.is_under(&["modulenamemapper", "alias"]) => Some(Knob::Replaces),
        _ if setting.key[0] == "hook" => Some(Knob::Filters),
        _ => {
            KNOBS.iter().find(|(_, names)| names.split(' ').any(|known| known == name)).map(|(knob, _)| *knob)
        }
    }
}

/// The most that a value can be: `process.env.CI ? 2 : 0` has been split into its cases.
fn number(setting: &Setting) -> Option<f64> {
    setting.value.trim_end_matches('%').split(".to").next()?.parse().ok()
}

pub(super) fn objections(before: &[Setting], after: &[Setting], universe: &Universe) -> Vec<Objection> {
    let mut found = Vec::new();
    for new in after.iter().filter(|new| !before.contains(new)) {
        let old: Vec<&Setting> = before.iter().filter(|old| plain_name(old) == plain_name(new)).collect();
        let message = if old.iter().any(|old| old.value == new.value && old.key.len() != new.key.len()) {
            None
        } else {
            turned(new, &old, universe)
        };
        found.extend(message.map(|message| {
            let old = old.iter().find(|old| old.key == new.key).or(old.first()).copied();
            let is_narrowing = knob(new) == Some(Knob::Selects);
            Objection { is_narrowing, ..Objection::new(message, old, Some(new)) }
        }));
    }
    for old in before.iter().filter(|old| !after.contains(old)) {
        let mut kin = after.iter().filter(|new| plain_name(new) == plain_name(old));
        let message = match knob(old) {
            Some(Knob::Floor) if number(old).is_some_and(|floor| floor > 0.0) && kin.next().is_none() => {
                "no longer has a minimum"
            }
            Some(Knob::Strict)
                if old.value != "false" && !kin.any(|new| new.value != "false" && knob(new) == knob(old)) =>
            {
                "is no longer on"
            }
            _ => continue,
        };
        found.push(Objection::new(
            format!("`{}` {message}", old.name()),
            Some(old),
            after.iter().find(|new| new.key == old.key),
        ));
    }
    found.extend(dropped_project(before, after));
    let includes = |side: &'_ [Setting]| {
        Vec::from_iter(
            side.iter()
                .filter(|setting| knob(setting) == Some(Knob::Includes) && !is_about_coverage(setting))
                .cloned(),
        )
    };
    let (old, new) = (includes(before), includes(after));
    if let Some(message) = (old != new).then(|| universe.no_longer_picked(&old, &new)).flatten() {
        let only_in = |ours: &[Setting], theirs: &[Setting]| {
            ours.iter().find(|setting| !theirs.contains(setting)).or(ours.first()).cloned()
        };
        found.push(Objection {
            message,
            before: only_in(&old, &new),
            after: only_in(&new, &old),
            is_narrowing: true,
        });
    }
    found
}

/// One of Playwright's projects has gone, and not only by its name.
fn dropped_project(before: &[Setting], after: &[Setting]) -> Option<Objection> {
    let is_project = |setting: &&Setting| setting.name() == "name" && setting.is_under(&["projects"]);
    let [old, new] = [before, after].map(|side| Vec::from_iter(side.iter().filter(is_project)));
    let gone = old.iter().find(|project| !new.contains(project)).filter(|_| new.len() < old.len())?;
    Some(Objection::new(format!("the project `{}` no longer runs", gone.value), Some(gone), None))
}

/// How a new value is weaker than the earlier ones of its name.
fn turned(new: &Setting, old: &[&Setting], universe: &Universe) -> Option<String> {
    let (name, value) = (new.name(), &new.value);
    let same_key: Vec<&Setting> = old.iter().copied().filter(|old| old.key == new.key).collect();
    let numbers = if same_key.is_empty() { old } else { &same_key }.iter().filter_map(|old| number(old));
    let is_off = matches!(value.replace(['$', '{', '}', ' '], "").as_str(), "false" | "False" | "0" | "none");
    match knob(new)? {
        Knob::Excludes if old.iter().all(|old| old.value != *value) => {
            let patterns = value.trim_start_matches('!').split([' ', ',']);
            let hit = patterns
                .filter(|pattern| {
                    old.iter().all(|old| !old.value.split([' ', ',']).any(|own| own == *pattern))
                })
                .find_map(|pattern| universe.first_match(pattern, is_about_coverage(new)))?;
            Some(format!(
                "`{name}` now leaves out {hit}{}",
                if is_about_coverage(new) { " from coverage" } else { "" }
            ))
        }
        Knob::Filters if new.key[0] == "hook" => Some(format!("`{name}` now overrules tests with `{value}`")),
        // Leaving out a mark that no earlier test carries takes nothing away.
        Knob::Filters
            if (value.starts_with("not ") || name.contains("xclude")) && !universe.mentions_any(value) =>
        {
            None
        }
        Knob::Filters if !is_off && !value.is_empty() && old.iter().all(|old| old.value != *value) => {
            Some(format!("`{name}` is now `{value}`, so fewer tests run"))
        }
        Knob::Selects if old.is_empty() && !value.contains('$') => {
            Some(format!("`{name}` is now `{value}`, so fewer tests run"))
        }
        Knob::Replaces if ["mock", "stub", "fake"].iter().any(|word| value.to_lowercase().contains(word)) => {
            Some(format!("{} is now replaced by `{value}`", universe.tested_module(name)?))
        }
        Knob::Floor => {
            let (was, is) = (numbers.reduce(f64::min)?, number(new)?);
            (is < was).then(|| format!("`{name}` fell from {was} to {is}"))
        }
        Knob::Ceiling => {
            let (was, is) = (numbers.fold(0.0, f64::max), number(new)?);
            (is > was).then(|| format!("`{name}` rose from {was} to {is}"))
        }
        Knob::Lenient
            if !is_off && !value.contains(['$', '!']) && old.iter().all(|old| old.value != *value) =>
        {
            Some(format!("`{name}` is now on"))
        }
        Knob::Enables if is_off && (!is_about_coverage(new) || !old.is_empty()) => {
            Some(format!("`{name}` is now off"))
        }
        _ => None,
    }
}
