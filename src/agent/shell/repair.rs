//! Second tries at a line that the grammar cannot read: it knows neither all of bash nor any other shell.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::shell_word;

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(^|[^<])<<-?[ \t]*(\\?['"]?)([A-Za-z_][\w-]*)['"]?"#).expect("a valid pattern")
});
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?s)'[^']*'|"(?:[^"\\]|\\.)*""#).expect("a valid pattern"));

/// The same line with each here-document as a command that prints it. None if it has none that ends.
pub(super) fn without_here_documents(script: &str) -> Option<String> {
    let (mut lines, mut rewritten, mut found) = (script.lines(), String::new(), false);
    while let Some(line) = lines.next() {
        rewritten += &OPENING.replace_all(line, |opening: &Captures| {
            let Some(length) = lines.clone().position(|line| line.trim_start_matches('\t') == &opening[3])
            else {
                return opening[0].to_owned();
            };
            let body: String = lines.by_ref().take(length).flat_map(|line| [line, "\n"]).collect();
            lines.next();
            found = true;
            let is_literal = !opening[2].is_empty();
            let word = if is_literal {
                shell_word(&body).into_owned()
            } else {
                format!("\"{}\"", body.replace('"', "\\\""))
            };
            format!("{} < <(printf %s {word})", &opening[1])
        });
        rewritten.push('\n');
    }
    found.then_some(rewritten)
}

/// Quoted text with spaces in it is most likely a message.
pub(super) fn without_messages(script: &str) -> String {
    let kept =
        |quoted: &Captures| if quoted[0].contains(' ') { " text ".to_owned() } else { quoted[0].to_owned() };
    QUOTED.replace_all(script, kept).into_owned()
}
