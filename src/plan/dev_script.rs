//! Which script of a `package.json` serves the app, and how that server gets its port.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use regex::Regex;

const USUAL_NAMES: [&str; 3] = ["dev", "start", "serve"];
const MOST_SCRIPTS: usize = 20;

/// Development servers that take `--port`, each with its own port unless it reads `PORT`.
const SERVERS: [(&str, Option<u16>); 10] = [
    ("vite", Some(5173)),
    ("next", None),
    ("nuxt", None),
    ("nuxi", None),
    ("astro", Some(4321)),
    ("ng", Some(4200)),
    ("react-router", Some(5173)),
    ("remix", None),
    ("vue-cli-service", None),
    ("webpack", Some(8080)),
];
/// Words that make a tool do something other than serve the sources.
const OTHER_JOBS: [&str; 7] = ["build", "preview", "check", "lint", "test", "typegen", "prepare"];

#[derive(Default, serde::Deserialize)]
pub(super) struct Scripts {
    #[serde(default)]
    scripts: BTreeMap<String, String>,
}

#[derive(PartialEq, Eq)]
pub(super) enum Port {
    /// A `--port` after the script reaches the server.
    Flag,
    /// It is out of reach, as behind `concurrently`, and the command names this port.
    Named(u16),
    /// It is out of reach, and takes this one unless its configuration has another.
    Usual(u16),
    Environment,
}

impl Scripts {
    /// The script's name. A library's `dev` may only rebuild it, beside a `dev:site` that serves.
    pub(super) fn serving(&self) -> Option<(&str, Port)> {
        let (usual, _) = USUAL_NAMES.iter().find_map(|name| self.scripts.get_key_value(*name))?;
        let only_builds = self.commands(usual).last().is_some_and(|command| {
            server(command).is_none()
                && ["svelte-package", "tsup", "tsdown", "build"]
                    .iter()
                    .any(|word| words(command).any(|it| it == *word))
        });
        let is_a_server = |name: &&String| {
            USUAL_NAMES.iter().any(|usual| name.split(':').next() == Some(usual))
                && name.chars().all(|c| c.is_alphanumeric() || ":-_".contains(c))
                && self.port(name) == Port::Flag
        };
        let is_lost = only_builds && self.port(usual) == Port::Environment;
        let name = self.scripts.keys().filter(|_| is_lost).find(is_a_server).unwrap_or(usual);
        Some((name, self.port(name)))
    }

    fn port(&self, name: &str) -> Port {
        let last = self.scripts[name].rsplit(['&', ';']).next().unwrap_or("");
        if !last.contains(['"', '\'']) && server(last).is_some() {
            return Port::Flag;
        }
        let of_server = |command: &&str| {
            let usual = server(command)?;
            let named = words(command).skip_while(|word| !matches!(*word, "--port" | "-p")).nth(1);
            match named {
                Some(port) => port.parse().ok().map(Port::Named),
                None => usual.map(Port::Usual),
            }
        };
        self.commands(name).iter().find_map(of_server).unwrap_or(Port::Environment)
    }

    /// The commands of a script, and then those of the scripts that it runs.
    fn commands(&self, name: &str) -> Vec<&str> {
        let (mut names, mut commands) = (IndexSet::from([name]), Vec::new());
        for at in 0..MOST_SCRIPTS {
            let Some(&name) = names.get_index(at) else { break };
            let mut follows_a_runner = false;
            for command in self.scripts[name].split(['&', ';', '|', '"', '\'']) {
                commands.extend(Some(command).filter(|command| !command.trim().is_empty()));
                for word in words(command) {
                    let prefixed = word.split_once(':').filter(|(runner, _)| is_runner(runner));
                    let wanted = prefixed.map(|(_, rest)| rest).or(follows_a_runner.then_some(word));
                    if let Some(pattern) = wanted.and_then(pattern) {
                        names.extend(
                            self.scripts.keys().map(String::as_str).filter(|it| pattern.is_match(it)),
                        );
                    }
                    follows_a_runner |= is_runner(word);
                }
            }
        }
        commands
    }
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split([' ', '=']).filter(|word| !word.is_empty())
}

fn is_runner(word: &str) -> bool {
    matches!(word, "npm" | "pnpm" | "yarn" | "bun" | "run-p" | "run-s" | "npm-run-all")
}

/// The scripts that a word names: `dev:web`, `dev:*`, or pnpm's `/^dev:/`.
fn pattern(word: &str) -> Option<Regex> {
    match word.strip_prefix('/').and_then(|word| word.strip_suffix('/')) {
        Some(expression) => Regex::new(expression).ok(),
        None => Regex::new(&format!("^{}$", regex::escape(word).replace(r"\*", ".*"))).ok(),
    }
}

/// The own port of the server that a command runs.
fn server(command: &str) -> Option<Option<u16>> {
    let mut words = words(command);
    let (_, port) = words.find_map(|word| SERVERS.iter().find(|(name, _)| *name == word))?;
    words.next().is_none_or(|job| !OTHER_JOBS.contains(&job)).then_some(*port)
}
