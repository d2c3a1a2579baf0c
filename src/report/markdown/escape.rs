//! Text from a branch, made unable to mention people, link anywhere or leave the markup that it is put in.

use crate::text::{printable, shorten};

const MAX_INLINE: usize = 300;
/// GitHub finds mentions, references and addresses after it has decoded entities, so they need a real break.
const BREAK: char = '\u{200b}';

/// One line of text, for a paragraph, a table's cell or an HTML element.
pub(super) fn text(raw: &str) -> String {
    let chars: Vec<char> = printable(&shorten(raw.trim(), MAX_INLINE)).chars().collect();
    let mut shown = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let (before, after) = (&chars[..index], chars.get(index + 1).copied().unwrap_or(' '));
        let is_inside_word = before.last().is_some_and(|c| c.is_alphanumeric()) && after.is_alphanumeric();
        let follows = |word: &str| {
            before.len() >= word.len()
                && word.eq_ignore_ascii_case(&String::from_iter(&before[before.len() - word.len()..]))
        };
        let starts_list = matches!(c, '.' | ')') && after == ' ' && before.iter().all(char::is_ascii_digit);
        match c {
            '\n' | '\t' | '\u{2028}' | '\u{2029}' => shown.push(' '),
            '<' => shown += "&lt;",
            '>' => shown += "&gt;",
            '&' => shown += "&amp;",
            '_' if is_inside_word => shown.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => shown += &entity(c),
            '#' | '-' | '+' | '=' if index == 0 => shown += &entity(c),
            _ if starts_list => shown += &entity(c),
            _ => shown.push(c),
        }
        let would_link = match c {
            '@' => true,
            '#' => after.is_ascii_digit(),
            ':' => after == '/' || after.is_alphanumeric(),
            '.' => follows("www"),
            '-' => follows("gh"),
            _ => false,
        };
        shown.extend(would_link.then_some(BREAK));
    }
    shown
}

fn entity(c: char) -> String {
    format!("&#{};", u32::from(c))
}

/// A name, a path or a line of code.
pub(super) fn code(raw: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " /._-:*=,()'\"?+".contains(c);
    if !raw.trim().is_empty() && raw.len() <= MAX_INLINE && raw.chars().all(is_plain) {
        format!("`{raw}`")
    } else {
        format!("<code>{}</code>", text(raw))
    }
}

/// One of diffproof's own sentences, in which backticks mark code.
pub(super) fn sentence(raw: &str) -> String {
    let raw = shorten(raw, 2 * MAX_INLINE);
    let parts: Vec<&str> = raw.split('`').collect();
    if parts.len().is_multiple_of(2) || parts[1..parts.len().max(2) - 1].iter().any(|part| part.is_empty()) {
        return text(&raw);
    }
    let spaced = |part: &str| {
        let space = |is_there: bool| if is_there { " " } else { "" };
        format!(
            "{}{}{}",
            space(part.starts_with(' ')),
            text(part),
            space(part.ends_with(' ') && part.trim() != "")
        )
    };
    let shown =
        parts.iter().enumerate().map(|(index, part)| if index % 2 == 0 { spaced(part) } else { code(part) });
    String::from_iter(shown).trim().to_owned()
}

/// Lines to be copied as they are. The fence is longer than any that they could close it with.
pub(super) fn block(language: &str, raw: &str) -> String {
    let longest = raw.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", printable(raw).trim_end())
}

pub(super) fn link(label: &str, url: &str) -> String {
    let encode =
        |c: char| if "()<> \"\\|`".contains(c) { format!("%{:02X}", u32::from(c)) } else { c.to_string() };
    format!("[{}]({})", text(label), String::from_iter(url.chars().filter(|c| !c.is_control()).map(encode)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    /// The elements that a reader would get, and the text outside code.
    fn read(markdown: &str) -> (Vec<String>, String) {
        let (mut elements, mut prose, mut is_fenced) = (Vec::new(), String::new(), false);
        for event in Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
            match event {
                Event::Start(tag) => {
                    is_fenced = matches!(tag, Tag::CodeBlock(_));
                    elements.push(format!("{:?}", tag.to_end()));
                }
                Event::Text(text) if !is_fenced => prose += &text,
                Event::Text(_) | Event::Code(_) | Event::End(_) => {}
                Event::InlineHtml(html) if matches!(&*html, "<code>" | "</code>") => {}
                other => elements.push(format!("{other:?}")),
            }
        }
        (elements, prose)
    }

    fn page(raw: &str) -> String {
        let (text, code, sentence, block) = (text(raw), code(raw), sentence(raw), block("js", raw));
        format!("|a|b|c|\n|-|-|-|\n| {text} | {code} | {sentence} |\n\n- {sentence} x\n\n{block}\nend\n")
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(4), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn no_text_changes_the_markup_or_mentions_anyone(
            raw in "(@ada|#12|GH-3|http://a|www\\.a|</details>|<!--|```|1\\. |[-`*_|\\\\\\[\\]()<>&!#~$ a\n\r:+=]){0,12}"
        ) {
            let (elements, prose) = read(&page(&raw));
            prop_assert_eq!(elements, read(&page("a")).0);
            for live in ["@ada", "#12", "GH-3", "http://", "www.a"] {
                prop_assert!(!prose.contains(live), "{live} is in {prose:?}");
            }
        }
    }

    #[test]
    fn ordinary_text_stays_readable() {
        assert_eq!(
            sentence("src/my_cart.js changed `total`, `a|b`"),
            "src/my_cart.js changed `total`, <code>a&#124;b</code>"
        );
        assert_eq!(code("/product/:handle"), "`/product/:handle`");
    }
}
