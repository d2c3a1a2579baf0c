//! JavaScript's tokens, one at a time. The caller knows where a template, a regex or JSX text starts.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    String,
    Punctuation,
    /// Something that is not read here, such as a name outside ASCII or a comment with a meaning.
    Unknown,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub start: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens of a piece of source that holds no regex or JSX, such as a type.
pub(super) fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::successors(Some(next(source, 0)), |token| Some(next(source, token.end())))
        .take_while(|token| token.kind != Kind::End)
}

/// The first token at or after `start`.
pub(super) fn next(source: &str, mut start: usize) -> Token<'_> {
    let mut starts_line = false;
    loop {
        let rest = &source[start..];
        let (kind, length) = match *rest.as_bytes() {
            [] => (Kind::End, 0),
            [space @ (b' ' | b'\t' | b'\n'), ..] => {
                starts_line |= space == b'\n';
                start += 1;
                continue;
            }
            [b'/', b'/' | b'*', ..] => match comment(rest) {
                Some(comment) => {
                    starts_line |= comment.contains('\n');
                    start += comment.len();
                    continue;
                }
                None => (Kind::Unknown, rest.len()),
            },
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(rest),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'#', ..] => (Kind::Word, 1 + word_length(&rest[1..])),
            [quote @ (b'"' | b'\''), ..] => string(rest.as_bytes(), quote),
            [first, ..] if first.is_ascii_punctuation() => (Kind::Punctuation, punctuation(rest.as_bytes())),
            _ => (Kind::Unknown, rest.ceil_char_boundary(1)),
        };
        return Token { kind, text: &rest[..length], start, starts_line };
    }
}

pub(super) fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$').count()
}

pub(super) fn instructs_the_bundler(comment: &str) -> bool {
    let body = comment.trim_start_matches(['/', '*', ' ']);
    [
        "webpackIgnore",
        "webpackMode",
        "webpackInclude",
        "webpackExclude",
        "webpackExports",
        "turbopackIgnore",
        "@vite-ignore",
    ]
    .iter()
    .any(|hint| body.starts_with(hint))
}

fn comment(text: &str) -> Option<&str> {
    let end = if text.starts_with("//") {
        text.find('\n').unwrap_or(text.len())
    } else {
        text[2..].find("*/")? + 4
    };
    let has_rare_line_break = text[..end].contains(['\r', '\u{2028}', '\u{2029}']);
    Some(&text[..end]).filter(|comment| !has_rare_line_break && !instructs_the_bundler(comment))
}

fn number(text: &str) -> (Kind, usize) {
    let mut end = word_length(text);
    let is_decimal = !text[..end].contains(['x', 'X']);
    if is_decimal && text[end..].starts_with('.') {
        end += 1 + word_length(&text[end + 1..]);
    }
    if is_decimal && text[..end].ends_with(['e', 'E']) && text[end..].starts_with(['+', '-']) {
        end += 1 + word_length(&text[end + 1..]);
    }
    let digits = text[..end].replace('_', "");
    let is_valid = match digits.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).is_ok(),
        None => digits.parse::<f64>().is_ok(),
    };
    (if is_valid { Kind::Number } else { Kind::Unknown }, end)
}

fn string(bytes: &[u8], quote: u8) -> (Kind, usize) {
    let mut at = 1;
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr3(quote, b'\\', b'\n', rest)) {
        match bytes[at + found] {
            b'\\' => at += found + 2,
            b'\n' => return (Kind::Unknown, at + found),
            _ => return (Kind::String, at + found + 1),
        }
    }
    (Kind::Unknown, bytes.len())
}

/// A `>` always stands alone, because it may close type arguments.
fn punctuation(bytes: &[u8]) -> usize {
    match *bytes {
        [b'.', b'.', b'.', ..] | [b'=' | b'!', b'=', b'=', ..] => 3,
        [b'?', b'.', b'0'..=b'9', ..] => 1,
        [first @ (b'&' | b'|' | b'?' | b'*' | b'<'), second, ..] if first == second => {
            2 + usize::from(bytes.get(2) == Some(&b'='))
        }
        [b'+', b'+', ..] | [b'-', b'-', ..] | [b'=', b'>', ..] | [b'?', b'.', ..] => 2,
        [b'=' | b'!' | b'<' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => 2,
        _ => 1,
    }
}
