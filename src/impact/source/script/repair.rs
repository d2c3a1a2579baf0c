//! Valid code that the TypeScript grammar rejects, respelt at the same length so that it parses.
//!
//! Only the parser sees the result. Token text is still read from the real source.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// How many bytes around an `&` are looked at.
const NEAR: usize = 400;

/// Each alternative captures a piece of type syntax that can be left out.
static TYPE_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r#"(export\s+type\s+\*[^'"]*['"][^'"]*['"])"#,
        r"[<,]\s*(in\s+out|in|out)\s+[A-Z]",
        r#"\w(<typeof\s+import\([^)]*\)>)\("#,
        r"(?:styled[.(][\w.']+\)?|css|createGlobalStyle|sql|queryRaw)(<[^`]{1,400}?>)`",
    ];
    Regex::new(&format!("(?-u){}", patterns.join("|"))).expect("the patterns are valid")
});

pub(super) fn for_the_grammar(source: &str, jsx: bool) -> Vec<u8> {
    let mut bytes = source.as_bytes().to_vec();
    if jsx {
        // `%` is a binary operator wherever `&` is one in an expression, and plain text in JSX.
        for at in memchr::memchr_iter(b'&', source.as_bytes()) {
            if is_text(source, at) {
                bytes[at] = b'%';
            }
        }
    }
    if ["export type *", "<in ", "<out ", "<typeof import", ">`"].iter().any(|sign| source.contains(sign)) {
        for found in TYPE_SYNTAX.captures_iter(source.as_bytes()) {
            for piece in found.iter().skip(1).flatten() {
                bytes[piece.range()].fill(b' ');
            }
        }
    }
    bytes
}

/// Tells a lone `&` in prose or a URL from `&&`, `&=` and an intersection of types.
fn is_text(source: &str, at: usize) -> bool {
    let (before, after) = (&source[..at], &source[at + 1..]);
    if before.ends_with('&') || after.starts_with(['&', '=']) {
        return false;
    }
    let near = &before[before.floor_char_boundary(at.saturating_sub(NEAR))..];
    let opener = near.rfind(['>', '}', '{', ';', '=', ':', '<', '|']).map(|at| near.as_bytes()[at]);
    let ends_a_type = near.trim_end().ends_with(['>', '}']) && after.trim_start().starts_with(['{', '(']);
    !after.starts_with(char::is_whitespace)
        || matches!(opener, Some(b'>' | b'}')) && !ends_a_type && closes_a_tag(after)
}

fn closes_a_tag(after: &str) -> bool {
    let after = &after[..after.floor_char_boundary(NEAR)];
    let next = after.find(['<', ';', '=']).map_or("", |at| &after[at..]);
    let text = &after[..after.len() - next.len()];
    next.starts_with("</") || next.starts_with('<') && text.ends_with(char::is_whitespace)
}
