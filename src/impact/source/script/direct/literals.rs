//! Strings, templates and regular expressions.

use super::{Kind, Parser, Step, lexer, require};

impl Parser<'_> {
    pub(super) fn string(&mut self) -> Step {
        require(self.token.kind == Kind::String)?;
        self.leaf("string")
    }

    /// Goes on from the end of the last token, with a token of this length.
    fn raw(&mut self, length: usize) -> Step {
        let text = self.source.get(self.taken..self.taken + length)?;
        self.fuel = self.fuel.checked_sub(length)?;
        self.token = lexer::Token { kind: Kind::Unknown, text, start: self.taken, starts_line: false };
        Some(())
    }

    pub(super) fn template(&mut self, inside: fn(&mut Self) -> Step) -> Step {
        let mark = self.mark();
        self.expect("`")?;
        loop {
            let rest = &self.source[self.taken..];
            let length = piece_length(rest)?;
            self.raw(length)?;
            match &rest[..length] {
                "`" => break,
                "${" => self.node("template_substitution", |parser| {
                    parser.expect("${")?;
                    inside(parser)?;
                    parser.expect("}")
                }),
                escape if escape.starts_with('\\') => self.leaf("escape_sequence"),
                _ => self.leaf("string_fragment"),
            }?;
        }
        self.expect("`")?;
        self.close(mark, "template_string")
    }

    pub(super) fn regex(&mut self) -> Step {
        let (mut is_escaped, mut in_class) = (false, false);
        let length = self.rest().bytes().skip(1).take_while(|&byte| byte != b'\n').position(|byte| {
            let is_plain = !is_escaped;
            is_escaped = is_plain && byte == b'\\';
            in_class = if is_plain && matches!(byte, b'[' | b']') { byte == b'[' } else { in_class };
            is_plain && !in_class && byte == b'/'
        })?;
        self.stretch(1);
        self.expect("/")?;
        self.raw(length)?;
        self.field("pattern", |parser| parser.leaf("regex_pattern"))?;
        self.raw(1)?;
        self.expect("/")?;
        if self.token.kind == Kind::Word && self.token.start == self.taken {
            self.field("flags", |parser| parser.leaf("regex_flags"))?;
        }
        Some(())
    }
}

/// The length of a template's next piece: its end, a `${`, an escape, or the text before one of those.
fn piece_length(text: &str) -> Option<usize> {
    match *text.as_bytes() {
        [b'`', ..] => Some(1),
        [b'$', b'{', ..] => Some(2),
        [b'\\', b'0'..=b'7', ..] | [b'\\', b'u', b'{', ..] => None,
        [b'\\', letter @ (b'x' | b'u'), ..] => {
            let length = if letter == b'x' { 4 } else { 6 };
            text.get(2..length)?.bytes().all(|digit| digit.is_ascii_hexdigit()).then_some(length)
        }
        [b'\\', ..] => Some(text.ceil_char_boundary(2)),
        _ => memchr::memchr3_iter(b'`', b'\\', b'$', text.as_bytes())
            .find(|&at| !text[at..].starts_with('$') || text[at..].starts_with("${")),
    }
}
