//! What a shell command says about the tests that it runs.

use super::Setting;

const RUNNERS: [&str; 14] = [
    "jest",
    "vitest",
    "mocha",
    "ava",
    "tap",
    "karma",
    "jasmine",
    "pytest",
    "py.test",
    "unittest",
    "tox",
    "nox",
    "nextest",
    "gotestsum",
];
/// Programs that run tests when one of their next words says so.
const LAUNCHERS: [&str; 22] = [
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "node",
    "tsx",
    "go",
    "$(GO)",
    "cargo",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "make",
    "just",
    "task",
    "playwright",
    "turbo",
    "react-scripts",
    "ng",
    "manage.py",
];
const NOT_RUNNING: [&str; 8] = ["echo", "printf", "install", "add", "i", "rm", "cat", "mkdir"];
/// Flags that take the next word as their value.
const WITH_VALUE: [&str; 42] = [
    "shard",
    "k",
    "m",
    "t",
    "g",
    "x",
    "c",
    "n",
    "p",
    "r",
    "o",
    "e",
    "run",
    "skip",
    "grep",
    "grep-invert",
    "ignore",
    "ignore-glob",
    "deselect",
    "exclude",
    "retries",
    "retry",
    "reruns",
    "config",
    "project",
    "reporter",
    "require",
    "timeout",
    "tags",
    "features",
    "cov",
    "cov-fail-under",
    "fail-under",
    "lines",
    "branches",
    "functions",
    "statements",
    "testPathIgnorePatterns",
    "testPathPattern",
    "testNamePattern",
    "tests",
    "cov-report",
];

/// Whether a script's or a target's name says that it runs tests.
pub(in crate::locks) fn names_tests(name: &str) -> bool {
    let is_test = |word: &str| matches!(word, "test" | "tests" | "pretest" | "posttest" | "e2e" | "coverage");
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(is_test)
}

pub(in crate::locks) fn runs_tests(line: &str) -> bool {
    !Run::all_in(line).is_empty()
}

/// The coverage floors of a script. They move freely between `coverage report`, pytest and a file of settings.
pub(in crate::locks) fn floors(script: &str) -> Vec<Setting> {
    let flags = split(script).into_iter().flat_map(|(words, _)| arguments("", &words));
    flags.filter(is_floor).collect()
}

pub(in crate::locks) fn is_floor(flag: &Setting) -> bool {
    flag.name().ends_with("fail-under")
}

/// One start of a test runner.
pub(in crate::locks) struct Run {
    pub(in crate::locks) runner: String,
    /// Each flag by its name without dashes, and each other word under `path`.
    pub(in crate::locks) arguments: Vec<Setting>,
    /// What keeps its failure from failing the command, such as `|| true`.
    pub(in crate::locks) masked_by: Option<String>,
}

impl Run {
    pub(in crate::locks) fn all_in(script: &str) -> Vec<Self> {
        let commands = split(script);
        let mut runs = Vec::new();
        for (index, (words, separator)) in commands.iter().enumerate() {
            let Some(start) = runner_at(words) else { continue };
            let later = &commands[index + 1..];
            // In `a && b || c`, it is `c` that answers for a failure of `a`.
            let rescue = std::iter::once(separator)
                .chain(later.iter().map(|(_, next)| next))
                .position(|next| next != "&&");
            let after = rescue.and_then(|offset| {
                Some((commands[index + offset].1.as_str(), later.get(offset)?.0.join(" ")))
            });
            let masked_by = match after {
                _ if words[0].starts_with('-') => Some("a leading `-`".to_owned()),
                _ if index > 0 && commands[0].0 == ["exit", "0"] => Some("an earlier `exit 0`".to_owned()),
                _ if separator == "&" && !script.contains("wait") => Some("`&`".to_owned()),
                _ if script.contains("set +e") && !script.contains("$?") => Some("`set +e`".to_owned()),
                Some(("||", next))
                    if !script.contains("exit 1") && !script.contains("$?") && next != "false" =>
                {
                    Some(format!("`|| {next}`"))
                }
                Some(("|", next))
                    if matches!(next.as_str(), "cat" | "true" | "tee /dev/null")
                        && !script.contains("pipefail") =>
                {
                    Some(format!("`| {next}`"))
                }
                Some((";" | "\n", next)) if matches!(next.as_str(), "true" | "exit 0" | ":") => {
                    Some(format!("`; {next}`"))
                }
                _ => None,
            };
            let runner = program(&words[start]).to_owned();
            let mut arguments = arguments(&runner, &words[start + 1..]);
            arguments.extend(filtered_out(&commands[index..]));
            runs.push(Self { arguments, runner, masked_by });
        }
        runs
    }

    /// The runs that this one starts, if it is a package manager's call of one of these scripts.
    pub(in crate::locks) fn through<'a>(self, mut scripts: impl Iterator<Item = &'a Setting>) -> Vec<Self> {
        let names = |script: &Setting| self.arguments.iter().any(|word| word.value == script.name());
        let script = scripts.find(|script| script.is_script() && names(script));
        let script = script.filter(|_| matches!(self.runner.as_str(), "npm" | "pnpm" | "yarn" | "bun"));
        let mut started = script.map(|script| Self::all_in(&script.value)).unwrap_or_default();
        for run in &mut started {
            run.arguments.extend(self.arguments.iter().filter(|word| word.name() != "path").cloned());
            run.masked_by = run.masked_by.take().or(self.masked_by.clone());
        }
        if started.is_empty() { vec![self] } else { started }
    }

    /// Flags with no program, as in pytest's `addopts`.
    pub(in crate::locks) fn of_options(options: &str) -> Self {
        let words: Vec<String> = split(options).into_iter().flat_map(|(words, _)| words).collect();
        Self { runner: "pytest".to_owned(), arguments: arguments("pytest", &words), masked_by: None }
    }
}

/// What `go test $(go list ./... | grep -v slow)` takes from the runner's list, as if by `--exclude`.
fn filtered_out(commands: &[(Vec<String>, String)]) -> Vec<Setting> {
    let script = commands[0].0.join(" ");
    let is_open =
        script.matches('(').count() > script.matches(')').count() || script.matches('`').count() == 1;
    let piped = commands.windows(2).take_while(|pair| is_open && pair[0].1 == "|").map(|pair| &pair[1].0);
    let is_inverted = |word: &String| word.starts_with('-') && word.contains('v');
    let filters = piped.filter(|words| words[0].ends_with("grep") && words.iter().any(is_inverted));
    let patterns = filters.flat_map(|words| &words[1..]).filter(|word| !word.starts_with('-'));
    patterns
        .map(|pattern| Setting::new(&["exclude".to_owned()], pattern.trim_end_matches([')', '`'])))
        .collect()
}

fn program(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word).trim_start_matches(['-', '@'])
}

fn runner_at(words: &[String]) -> Option<usize> {
    if words.iter().take(4).any(|word| NOT_RUNNING.contains(&program(word)) && !words[0].contains("mvn")) {
        return None;
    }
    let is_own_script = |word: &String| {
        (word.ends_with(".sh")
            || *word == words[0] && word.starts_with("./") && !program(word).contains(['.', '*']))
            && names_tests(program(word))
    };
    let direct = words.iter().position(|word| RUNNERS.contains(&program(word)) || is_own_script(word));
    direct.or_else(|| {
        let launches = |(index, word): (usize, &String)| {
            let is_maven = program(word).starts_with("mvn");
            let says_tests = |next: &String| match program(word) {
                "gradle" | "gradlew" if matches!(next.as_str(), "check" | "build") => true,
                _ if is_maven && matches!(next.as_str(), "verify" | "package" | "install") => true,
                _ => {
                    next == "--test"
                        || !next.starts_with('-') && !next.contains(['/', '.']) && names_tests(next)
                }
            };
            let is_cypress =
                program(word) == "cypress" && words.get(index + 1).is_some_and(|next| next == "run");
            is_cypress || LAUNCHERS.contains(&program(word)) && words[index + 1..].iter().any(says_tests)
        };
        words.iter().enumerate().position(launches)
    })
}

fn arguments(runner: &str, words: &[String]) -> Vec<Setting> {
    let mut arguments = Vec::new();
    let mut words = words.iter().filter(|word| *word != "--").peekable();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            arguments.push(Setting::new(&["path".to_owned()], word));
            continue;
        }
        let flag = word.strip_prefix("-D").unwrap_or(word).trim_start_matches('-');
        let is_switch = matches!((runner, flag), ("pytest", "x") | ("vitest", "run"));
        let takes_value = !is_switch && WITH_VALUE.contains(&flag);
        let (name, value) = match flag.split_once('=') {
            Some(both) => both,
            None => (
                flag,
                words.next_if(|next| takes_value && !next.starts_with('-')).map_or("true", String::as_str),
            ),
        };
        // Cargo's flag takes a crate's name, not a path.
        let name =
            if name == "exclude" && matches!(runner, "cargo" | "nextest") { "exclude crate" } else { name };
        arguments.push(Setting::new(&[name.to_owned()], value));
    }
    arguments
}

/// Simple commands as words, each with the operator that follows it.
fn split(script: &str) -> Vec<(Vec<String>, String)> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let script = script.replace("\\\n", " ").replace("2>&1", " ");
    let mut chars = script.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        match c {
            '"' | '\'' => word
                .extend(std::iter::from_fn(|| chars.next_if(|next| *next != '\n').filter(|next| *next != c))),
            '#' if word.is_empty() => while chars.next_if(|next| *next != '\n').is_some() {},
            ' ' | '\t' | '\n' | ';' | '&' | '|' => {
                words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.is_empty()));
                if !matches!(c, ' ' | '\t') && !words.is_empty() {
                    let operator = String::from_iter(
                        [c].into_iter().chain(chars.next_if(|next| *next == c && c != '\n')),
                    );
                    commands.push((std::mem::take(&mut words), operator));
                }
            }
            _ => word.push(c),
        }
    }
    commands
}
