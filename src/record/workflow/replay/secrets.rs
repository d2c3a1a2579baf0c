//! Code that reads its secrets from the environment, in place of spelling them out.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::quote;
use crate::evidence::capture::Mask;

/// A comment, a string, a template, or a regular expression after the sign that shows it to be one.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let strings = r#"'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\]|\\.)*`"#;
    let regex = r"(?<before>[(\[,=:] ?)/(?<source>(?:[^/*\\\n]|\\.)(?:[^/\\\n]|\\.)*)/(?<flags>[a-z]*)";
    Regex::new(&format!(r"//.*|/\*(?s:.*?)\*/|{strings}|{regex}")).expect("a valid pattern")
});

/// A flow's source without the passwords and declared secrets that it spells out.
pub(super) fn without_secrets(code: &str, mask: &Mask) -> String {
    let hide = |text: &str| {
        let masked = mask.mask(text);
        let is_given = masked.contains("{{password") || masked.contains("{{secret:");
        if is_given { masked.into_owned() } else { text.to_owned() }
    };
    with_secrets_from_environment(&mask_literals(code, hide)).0
}

/// Puts the text of each literal and comment through `hide`.
/// Names in the code stay, since a password may be a word such as `admin`.
pub(crate) fn mask_literals(code: &str, hide: impl Fn(&str) -> String) -> String {
    let masked = LITERAL.replace_all(code, |literal: &Captures| {
        let whole = &literal[0];
        match literal.name("source").map(|source| (source.as_str(), hide(source.as_str()))) {
            Some((source, masked)) if source == masked => whole.to_owned(),
            Some((_, masked)) => {
                format!("{}new RegExp({}, '{}')", &literal["before"], quote(&masked), &literal["flags"])
            }
            None if whole.starts_with('/') => hide(whole),
            None => format!("{0}{1}{0}", &whole[..1], hide(&whole[1..whole.len() - 1])),
        }
    });
    masked.into_owned()
}

/// Turns each placeholder inside a string or a template into a read of `secrets`, and gives the names that it reads.
pub(crate) fn with_secrets_from_environment(code: &str) -> (String, Vec<String>) {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\{\{(?:secret:(\w+)|((?:password|cookie|header|field)[\w:.-]*))\}\}")
            .expect("a valid pattern")
    });
    let mut names = Vec::new();
    let code = LITERAL.replace_all(code, |literal: &Captures| {
        let mark = &literal[0][..1];
        if !["'", "\"", "`"].contains(&mark) {
            return literal[0].to_owned();
        }
        let spliced = PLACEHOLDER.replace_all(&literal[0], |found: &Captures| {
            let made_up = || found[2].to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            names.push(found.get(1).map_or_else(made_up, |declared| declared.as_str().to_owned()));
            let read = format!("secrets.{}", names[names.len() - 1]);
            if mark == "`" { format!("${{{read}}}") } else { format!("{mark} + {read} + {mark}") }
        });
        let (head, tail) = (format!("{mark}{mark} + "), format!(" + {mark}{mark}"));
        let spliced = spliced.strip_prefix(&head).unwrap_or(&spliced);
        spliced.strip_suffix(&tail).unwrap_or(spliced).to_owned()
    });
    let code = code.into_owned();
    names.sort();
    names.dedup();
    (code, names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_become_reads_of_the_environment() {
        let (code, names) = with_secrets_from_environment(
            r#"fill('{{password}}'); go("/a?k={{secret:KEY}}&b"); f('{{name}}')"#,
        );
        assert_eq!(code, r#"fill(secrets.PASSWORD); go("/a?k=" + secrets.KEY + "&b"); f('{{name}}')"#);
        assert_eq!(names, ["KEY", "PASSWORD"]);
    }
}
