//! A forgiving lexer for HTML and for the templates of Vue, Svelte, Astro and Angular.

pub(super) enum Token<'s> {
    Text(&'s str),
    Open(Tag<'s>),
    Close(&'s str),
    /// A `<script>` or `<style>` element, with its contents.
    Raw(Tag<'s>, &'s str),
}

impl<'s> Token<'s> {
    /// A tag's name.
    pub(super) fn name(&self) -> Option<&'s str> {
        match self {
            Self::Text(_) => None,
            Self::Close(name) => Some(name),
            Self::Open(tag) | Self::Raw(tag, _) => Some(tag.name),
        }
    }
}

pub(super) struct Tag<'s> {
    pub name: &'s str,
    pub attributes: Vec<(&'s str, &'s str)>,
    pub closed: bool,
}

impl<'s> Tag<'s> {
    pub(super) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&'s str> {
        let found = self.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|&(_, value)| value)
    }
}

/// The tokens of `source`, without its comments.
pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source;
    while !rest.is_empty() {
        if let Some(comment) = rest.strip_prefix("<!--").filter(|comment| !instructs(comment)) {
            rest = comment.split_once("-->").map_or("", |(_, after)| after);
        } else if let Some(name) = rest.strip_prefix("</").filter(|name| starts_a_name(name)) {
            let (name, after) = name.split_once('>').unwrap_or((name, ""));
            tokens.push(Token::Close(name.trim()));
            rest = after;
        } else if let Some(inside) = rest.strip_prefix('<').filter(|name| starts_a_name(name)) {
            let tag;
            (tag, rest) = read_tag(inside);
            if (tag.is("script") || tag.is("style")) && !tag.closed {
                let closes = |&(at, _): &(usize, &str)| {
                    rest.get(at + 2..at + 2 + tag.name.len()).is_some_and(|name| tag.is(name))
                };
                let end = rest.match_indices("</").find(closes).map_or(rest.len(), |(at, _)| at);
                tokens.push(Token::Raw(tag, &rest[..end]));
                rest = rest[end..].split_once('>').map_or("", |(_, after)| after);
            } else {
                tokens.push(Token::Open(tag));
            }
        } else {
            let end = rest.bytes().skip(1).position(|byte| byte == b'<').map_or(rest.len(), |at| at + 1);
            tokens.push(Token::Text(&rest[..end]));
            rest = &rest[end..];
        }
    }
    tokens
}

/// Conditional comments, server-side includes and Knockout's bindings.
fn instructs(comment: &str) -> bool {
    comment.starts_with(['[', '#'])
        || ["ko ", "/ko "].iter().any(|start| comment.trim_start().starts_with(start))
}

fn starts_a_name(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_alphabetic())
}

fn read_tag(source: &str) -> (Tag<'_>, &str) {
    let (name, mut rest) = split_where(source, |letter| letter.is_whitespace() || "/>".contains(letter));
    let mut tag = Tag { name, attributes: Vec::new(), closed: false };
    loop {
        rest = rest.trim_start();
        if rest.is_empty() || rest.starts_with('>') {
            return (tag, rest.get(1..).unwrap_or(""));
        }
        tag.closed = rest.starts_with('/');
        if tag.closed {
            rest = &rest[1..];
            continue;
        }
        let (key, after) = if rest.starts_with('{') {
            read_value(rest)
        } else {
            split_where(rest, |letter| letter.is_whitespace() || "=/>".contains(letter))
        };
        let value;
        (value, rest) =
            after.trim_start().strip_prefix('=').map_or(("", after), |after| read_value(after.trim_start()));
        tag.attributes.push((key, value));
    }
}

/// An attribute's value: in quotes, in braces (which it keeps), or up to the next space.
fn read_value(source: &str) -> (&str, &str) {
    match source.chars().next() {
        Some(quote @ ('"' | '\'')) => source[1..].split_once(quote).unwrap_or((&source[1..], "")),
        Some('{') => {
            let mut depth = 0;
            let closing = source.bytes().position(|byte| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth == 0
            });
            source.split_at(closing.map_or(source.len(), |at| at + 1))
        }
        _ => split_where(source, |letter| letter.is_whitespace() || letter == '>'),
    }
}

fn split_where(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(ends).unwrap_or(text.len()))
}
