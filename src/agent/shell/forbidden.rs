//! What only a person may do, and how to know it in a command, a comment or a program's text.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use super::git::{hook_setting, is_no_verify};
use super::programs::is_option;
use super::{UNKNOWN, program_name};

const DECISIONS: [&str; 3] = ["approve", "unlock", "waive"];
/// Words without which a program in another language starts no process.
const SPAWNS: [&str; 7] = ["spawn", "system", "exec", "subprocess", "popen", "pty", "do shell script"];

/// A command begins a string, or follows a separator. In the middle of a sentence it is only mentioned.
static COMMAND_IN_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(['"]|[(=]\s*`|spawn\s+|[;&|]\s*)([\w.~-]*/)*(diffproof|git)\b"#).expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::agent) enum Forbidden {
    Decision(&'static str),
    /// One of diffproof's commands, whose name only running the line would tell.
    Unreadable,
    SkipHooks(&'static str),
}

impl fmt::Display for Forbidden {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decision(verb) => write!(
                formatter,
                "`diffproof {verb}` is a person's decision, not an agent's. Show the person what `diffproof plan` \
                 prints, ask them to run the command in their own terminal, and wait."
            ),
            Self::Unreadable => formatter.write_str(
                "which of diffproof's commands this runs is known only when it runs, and some are a person's. \
                 Write the command's name out.",
            ),
            Self::SkipHooks(how) => write!(
                formatter,
                "`{how}` gets around git's hooks, and with them the gate. Go on without it. If a hook refuses, \
                 `diffproof status` says what is missing."
            ),
        }
    }
}

fn decision(word: &str) -> Option<Forbidden> {
    DECISIONS.into_iter().find(|verb| *verb == word).map(Forbidden::Decision)
}

impl Forbidden {
    /// The words after `diffproof`.
    pub(super) fn in_own_command(arguments: &[String]) -> Option<Self> {
        let has = |option: &str| arguments.iter().any(|word| word.split('=').next() == Some(option));
        let is_value =
            |index: usize| index > 0 && matches!(arguments[index - 1].as_str(), "--base" | "--head");
        let verb = (0..arguments.len()).find(|index| !is_option(&arguments[*index]) && !is_value(*index))?;
        match arguments[verb].as_str() {
            // Taking a decision back can only shut the gate.
            _ if has("--help") || has("-h") || has("--revoke") => None,
            "verify" if has("--repeat") => Some(Self::Decision("verify --repeat")),
            "routine" if has("--repeat") => Some(Self::Decision("routine batch --repeat")),
            "hook" if has("uninstall") => Some(Self::SkipHooks("diffproof hook uninstall")),
            verb if verb.contains(UNKNOWN) || verb.contains(['*', '?', '[']) => Some(Self::Unreadable),
            verb => decision(verb),
        }
    }

    /// The words after a `diffproof` that may be no more than a name, as in `cargo install diffproof "$FLAGS"`.
    pub(super) fn in_wrapped_command(arguments: &[String]) -> Option<Self> {
        Self::in_own_command(arguments).filter(|found| *found != Self::Unreadable)
    }

    /// The words after a program such as `"$BIN"`, which count if they have the shape of a decision.
    pub(super) fn in_unknown_command(arguments: &[String]) -> Option<Self> {
        let is_digest =
            |word: &String| word == UNKNOWN || word.len() >= 8 && word.chars().all(|c| c.is_ascii_hexdigit());
        let target = arguments.iter().filter(|word| *word != "--json").nth(1);
        Self::in_wrapped_command(arguments)
            .filter(|_| target.is_none_or(|word| is_option(word) || is_digest(word)))
    }

    pub(super) fn in_variable(name: &str, value: &str) -> Option<Self> {
        let how = match name {
            "HUSKY" if value == "0" => "HUSKY=0",
            "LEFTHOOK" if matches!(value, "0" | "false") => "LEFTHOOK=0",
            "SKIP" | "LEFTHOOK_EXCLUDE" if value.contains("diffproof") => "SKIP=diffproof",
            _ if name.starts_with("GIT_CONFIG_") => return hook_setting(value),
            _ => return None,
        };
        Some(Self::SkipHooks(how))
    }

    /// A comment decides only at the start of a line that is not fenced.
    pub(in crate::agent) fn in_comment(text: &str) -> Option<Self> {
        let mut is_fenced = false;
        text.lines().find_map(|line| {
            is_fenced ^= line.starts_with("```") || line.starts_with("~~~");
            let line = line.to_lowercase();
            let mut words = line.split_whitespace();
            (!is_fenced && words.next() == Some("/diffproof")).then(|| decision(words.next()?))?
        })
    }

    /// A program in another language, if it starts processes at all.
    pub(super) fn in_code(code: &str) -> Option<Self> {
        let lower = code.to_lowercase();
        let starts_a_word = |spawn: &&str| {
            lower.match_indices(*spawn).any(|(at, _)| !lower[..at].ends_with(char::is_alphabetic))
        };
        if !SPAWNS.iter().any(starts_a_word) || Self::in_loose_text(code).is_none() {
            return None;
        }
        COMMAND_IN_CODE.find_iter(code).find_map(|start| {
            Self::in_loose_text(&code[start.start()..code.floor_char_boundary(start.end() + 200)])
        })
    }

    /// The bare words, whatever is between them, for text whose grammar is not known.
    pub(super) fn in_loose_text(text: &str) -> Option<Self> {
        let is_part = |c: char| c.is_alphanumeric() || "-_./".contains(c);
        let words: Vec<&str> =
            text.split(|c| !is_part(c)).filter(|word| !word.is_empty() && *word != "--json").collect();
        let is_git = |word: &&str| program_name(word) == "git";
        words.windows(2).enumerate().find_map(|(index, pair)| match pair {
            [program, verb] if program_name(program) == "diffproof" => decision(verb),
            [_, option] if is_no_verify(option) && words[..=index].iter().rev().take(12).any(is_git) => {
                Some(Self::SkipHooks("--no-verify"))
            }
            _ => None,
        })
    }
}
