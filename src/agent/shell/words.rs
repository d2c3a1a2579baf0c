//! From the words as they are written to the words that a program gets.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use tree_sitter::Node;

use super::statements::children;
use super::{Shell, UNKNOWN};
use crate::error::Result;

/// Marks where an expansion that is not quoted falls apart into words.
const BREAK: &str = "\u{1f}";
/// The most words that one pair of braces is followed into.
const MAX_ALTERNATIVES: usize = 64;

impl Shell {
    pub(super) fn words(&mut self, nodes: &[Node], source: &str) -> Result<Vec<String>> {
        // The grammar ends a word at a backslash before a line break, where a shell does not.
        let continues =
            |a: &Node, b: &Node| source[a.end_byte()..b.start_byte()].replace("\\\n", "").is_empty();
        let mut words = Vec::new();
        for pieces in nodes.chunk_by(continues) {
            let word: String =
                pieces.iter().map(|piece| self.expand(*piece, source, false)).collect::<Result<_>>()?;
            let is_quoted = pieces.iter().any(|piece| source[piece.byte_range()].contains(['"', '\'']));
            if word.contains(BREAK) || !is_quoted {
                words.extend(word.split(BREAK).filter(|word| !word.is_empty()).flat_map(without_braces));
            } else {
                words.push(word);
            }
        }
        Ok(words)
    }

    /// A word where the shell does not split it, as in an assignment.
    pub(super) fn text(&mut self, node: Node, source: &str) -> Result<String> {
        Ok(self.expand(node, source, true)?.replace(BREAK, " "))
    }

    pub(super) fn here_document(&mut self, parts: &[Node], source: &str) -> Result<String> {
        let of_kind = |kind| parts.iter().find(|part| part.kind() == kind);
        let Some((start, body)) = of_kind("heredoc_start").zip(of_kind("heredoc_body")) else {
            return Ok(String::new());
        };
        // The grammar leaves the first line's indentation out of the body.
        let line_start = source[..body.start_byte()].trim_end_matches([' ', '\t']).len();
        let indent = &source[line_start..body.start_byte()];
        if source[start.byte_range()].contains(['\'', '"', '\\']) {
            return Ok(format!("{indent}{}", &source[body.byte_range()]));
        }
        let text = self.interpolate(*body, body.byte_range(), source)?;
        // Nor does it look for backquotes there.
        for command in source[body.byte_range()].replace("\\`", "").split('`').skip(1).step_by(2) {
            self.in_subshell(|shell| shell.run(command, UNKNOWN))?;
        }
        Ok(format!("{indent}{text}"))
    }

    pub(super) fn variable(&self, name: &str) -> String {
        let scope = &self.scope;
        let known = match name {
            "@" | "*" => scope.arguments.get(1..).map(|arguments| arguments.join(BREAK)),
            _ if scope.variables.contains_key(name) => scope.variables.get(name).cloned(),
            "PWD" => scope.cwd.as_ref().map(|cwd| cwd.to_string_lossy().into_owned()),
            "HOME" => std::env::var(name).ok(),
            "IFS" => Some(" ".to_owned()),
            _ => (name.parse::<usize>().ok().filter(|_| !scope.arguments.is_empty()))
                .map(|index| scope.arguments.get(index).cloned().unwrap_or_default()),
        };
        known.unwrap_or_else(|| UNKNOWN.to_owned())
    }

    fn expand(&mut self, node: Node, source: &str, is_quoted: bool) -> Result<String> {
        let written = &source[node.byte_range()];
        let inside = |open: usize| written.get(open..written.len().saturating_sub(1)).unwrap_or_default();
        let split = |text: String| if is_quoted { text } else { text.replace([' ', '\t', '\n'], BREAK) };
        let text = self.deeper(|shell| {
            Ok(match node.kind() {
                "raw_string" => inside(1).to_owned(),
                "ansi_c_string" => unescape_c(inside(2)),
                "string" if written.len() > 1 => {
                    let start = node.start_byte() + written.find('"').map_or(0, |quote| quote + 1);
                    let end = node.start_byte() + written.strip_suffix('"').unwrap_or(written).len();
                    shell.interpolate(node, start..end.max(start), source)?
                }
                "command_name" | "concatenation" | "translated_string" => children(node)
                    .into_iter()
                    .map(|part| shell.expand(part, source, is_quoted))
                    .collect::<Result<_>>()?,
                "array" => shell.words(&children(node), source)?.join(BREAK),
                "simple_expansion" => split(shell.variable(written.trim_start().trim_start_matches('$'))),
                "expansion" => split(shell.parameter(node, source)?),
                "command_substitution" => {
                    split(shell.statement(node, source, UNKNOWN)?.trim_end_matches('\n').to_owned())
                }
                "process_substitution" => {
                    let (output, file) =
                        (shell.statement(node, source, UNKNOWN)?, format!("/dev/fd/{}", node.start_byte()));
                    shell.written.insert(file.clone().into(), output);
                    file
                }
                "arithmetic_expansion" => {
                    shell.statement(node, source, UNKNOWN).map(|_| UNKNOWN.to_owned())?
                }
                _ if written == "~" || written.starts_with("~/") => {
                    shell.variable("HOME") + &unescape(&written[1..], |_| true)
                }
                _ => unescape(written, |_| true),
            })
        })?;
        self.spend(text.len())?;
        Ok(text)
    }

    /// The text between double quotes, or of a here-document.
    fn interpolate(&mut self, node: Node, range: std::ops::Range<usize>, source: &str) -> Result<String> {
        let literal = |from: usize, to: usize| {
            unescape(source.get(from..to).unwrap_or_default(), |c| "$`\"\\\n".contains(c))
        };
        let (mut text, mut done) = (String::new(), range.start);
        for part in children(node).into_iter().filter(|part| !part.kind().ends_with("_content")) {
            // The grammar counts the blanks before an expansion as part of it.
            let start = part.end_byte() - source[part.byte_range()].trim_start().len();
            text += &literal(done, start);
            text += &self.expand(part, source, true)?;
            done = part.end_byte();
        }
        Ok(text + &literal(done, range.end))
    }

    /// `${name}`, `${name[@]}` and `${name:-default}`.
    fn parameter(&mut self, node: Node, source: &str) -> Result<String> {
        let written = source[node.byte_range()].trim_start().trim_start_matches("${").trim_end_matches('}');
        let name_length = written.find(|c: char| !(c.is_alphanumeric() || "_@*".contains(c)));
        let (name, rest) = written.split_at(name_length.unwrap_or(written.len()));
        let operands = children(node).into_iter().skip(1).map(|part| self.text(part, source));
        let operand: String = operands.collect::<Result<_>>()?;
        let value = self.variable(name);
        Ok(match rest {
            "" => value,
            "[@]" | "[*]" => value.replace(' ', BREAK),
            _ if rest.trim_start_matches(':').starts_with('+') => operand,
            _ if !rest.trim_start_matches(':').starts_with(['-', '=']) => UNKNOWN.to_owned(),
            _ if value.is_empty() || value == UNKNOWN => operand,
            _ => value,
        })
    }
}

/// `a{b,c}` is `ab` and `ac`.
fn without_braces(word: &str) -> Vec<String> {
    let parts = word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    match parts.filter(|(_, (inside, _))| inside.contains(',')) {
        Some((before, (inside, after))) => {
            let words =
                inside.split(',').take(MAX_ALTERNATIVES).map(|choice| format!("{before}{choice}{after}"));
            words.filter(|word| !word.is_empty()).collect()
        }
        None => vec![word.to_owned()],
    }
}

fn unescape(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '\\' && is_special(*next)) {
            Some('\n') => {}
            Some(escaped) => plain.push(escaped),
            None => plain.push(character),
        }
    }
    plain
}

/// The escapes of `$'…'` and `printf`.
pub(super) fn unescape_c(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|([0-7]{1,3})|([nrt\\'"]))"#)
            .expect("it is valid")
    });
    if !text.contains('\\') {
        return text.to_owned();
    }
    let plain = |escape: &Captures| {
        let code =
            |group, radix| char::from_u32(u32::from_str_radix(escape.get(group)?.as_str(), radix).ok()?);
        match code(1, 16).or(code(2, 16)).or(code(3, 8)) {
            Some(character) => character.to_string(),
            None => escape[0][1..].replace('n', "\n").replace('r', "\r").replace('t', "\t"),
        }
    };
    ESCAPE.replace_all(text, plain).into_owned()
}
