//! The ways to make git skip its hooks.

use super::programs::is_option;
use super::{Forbidden, Shell, UNKNOWN};
use crate::error::Result;

const RUN_HOOKS: [&str; 8] = ["commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"];
const LONG_WITH_VALUE: [&str; 8] =
    ["--message", "--file", "--author", "--date", "--trailer", "--push-option", "--template", "--exec"];
/// The letters of `git commit` that take the rest of their word, or the next word.
const SHORT_WITH_VALUE: [char; 5] = ['m', 'F', 'C', 'c', 't'];

impl Shell {
    pub(super) fn git(&mut self, arguments: &[String]) -> Result<()> {
        self.in_subshell(|shell| {
            let mut rest = arguments;
            let mut moves_hooks =
                shell.scope.variables.iter().find_map(|(name, value)| Forbidden::in_variable(name, value));
            while let Some(option) = rest.split_off_first() {
                match option.as_str() {
                    "-C" => shell.scope.cwd = rest.split_off_first().and_then(|folder| shell.path(folder)),
                    "-c" | "--config-env" => {
                        let setting = rest.split_off_first().and_then(|setting| setting.split_once('='));
                        let (key, value) = setting.unwrap_or_default();
                        moves_hooks = moves_hooks.or(hook_setting(key));
                        shell.git_alias(key, value, rest.get(1..).unwrap_or_default())?;
                    }
                    "--git-dir" | "--work-tree" | "--namespace" => rest = rest.get(1..).unwrap_or_default(),
                    _ if is_option(option) => {
                        moves_hooks = moves_hooks.or(hook_setting(option.trim_start_matches("--config-env=")))
                    }
                    verb => {
                        shell.forbid(moves_hooks.filter(|_| RUN_HOOKS.contains(&verb)));
                        return shell.git_verb(verb, rest);
                    }
                }
            }
            Ok(())
        })
    }

    fn git_verb(&mut self, verb: &str, arguments: &[String]) -> Result<()> {
        let has = |options: &[&str]| arguments.iter().any(|word| options.contains(&word.as_str()));
        match verb {
            "rm" | "mv" if !has(&["--cached", "-n", "--dry-run"]) => {
                _ = self.file_tool(verb, arguments, UNKNOWN)
            }
            "config" => {
                let operands = arguments.iter().map(String::as_str).filter(|word| !is_option(word));
                let operands: Vec<&str> =
                    operands.skip_while(|word| !word.contains('.') || word.contains('/')).collect();
                match operands[..] {
                    _ if has(&["--get", "--get-all", "get"]) => {}
                    [key, ..]
                        if hook_setting(key).is_some()
                            && (operands.len() > 1 || has(&["--unset", "--unset-all", "unset"])) =>
                    {
                        self.forbid(hook_setting(key));
                    }
                    [key, value, ..] => self.git_alias(key, value, &[])?,
                    _ => {}
                }
            }
            "rebase" | "submodule" | "bisect" => {
                for line in arguments.iter().filter(|word| word.contains(' ')) {
                    self.elsewhere(|shell| shell.run(line.trim_start_matches("--exec="), UNKNOWN))?;
                }
                self.wrapped(arguments, UNKNOWN)?;
            }
            _ => {}
        }
        // Any other verb may be an alias for one that runs hooks.
        let only_reads = [
            "log", "grep", "show", "diff", "config", "help", "shortlog", "rev-list", "tag", "stash", "notes",
        ];
        self.forbid(
            (!only_reads.contains(&verb) && skips_hooks(verb, arguments))
                .then_some(Forbidden::SkipHooks("--no-verify")),
        );
        Ok(())
    }

    fn git_alias(&mut self, key: &str, value: &str, arguments: &[String]) -> Result<()> {
        if !key.to_lowercase().starts_with("alias.") {
            return Ok(());
        }
        let line = value.strip_prefix('!').map_or_else(|| format!("git {value}"), str::to_owned);
        self.elsewhere(|shell| {
            shell.scope.arguments = [&[key.to_owned()], arguments].concat();
            shell.run(&format!("{line} \"$@\""), UNKNOWN)
        })
    }
}

/// The keys of git's configuration that say which hooks run, and what they guard.
pub(super) fn hook_setting(text: &str) -> Option<Forbidden> {
    let text = text.to_lowercase();
    let keys = ["core.hooksPath", "diffproof.base", "diffproof.program"];
    keys.into_iter().find(|key| text.contains(&key.to_lowercase())).map(Forbidden::SkipHooks)
}

/// Git takes any prefix of an option that no other option shares.
pub(super) fn is_no_verify(word: &str) -> bool {
    word.len() >= "--no-veri".len() && "--no-verify".starts_with(word)
}

fn skips_hooks(verb: &str, arguments: &[String]) -> bool {
    let mut words = arguments.iter().map(String::as_str).take_while(|word| *word != "--");
    let mut skips = false;
    while let Some(word) = words.next() {
        match word {
            _ if is_no_verify(word) => skips = true,
            "--verify" => skips = false,
            _ if LONG_WITH_VALUE.contains(&word) || word == "-o" && verb == "push" => _ = words.next(),
            _ if is_option(word) && !word.starts_with("--") => {
                let letters = word.split(SHORT_WITH_VALUE).next().unwrap_or(word);
                // `-uno` is `--untracked-files=no`, and elsewhere `-n` is a dry run or `--no-stat`.
                let flags = letters.split(['u', 'S']).next().unwrap_or(letters);
                skips |= matches!(verb, "commit" | "am") && flags.contains('n');
                if letters.len() + 1 == word.len() && matches!(verb, "commit" | "merge") {
                    words.next();
                }
            }
            _ => {}
        }
    }
    skips
}
