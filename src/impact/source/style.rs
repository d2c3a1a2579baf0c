//! CSS, SCSS and Less: their tokens without comments or layout, and the files that they load.

#[derive(Default)]
pub(super) struct Style {
    pub tokens: String,
    pub urls: Vec<String>,
}

/// `line_comments` is for the preprocessors: in plain CSS, `//` is not a comment.
pub(super) fn read(source: &str, line_comments: bool) -> Style {
    let mut style = Style::default();
    let mut rest = source;
    let mut gap = false;
    // Where the current declaration or at-rule starts in `tokens`.
    let mut statement = 0;
    while let Some(letter) = rest.chars().next() {
        if letter.is_ascii_whitespace() {
            gap = true;
            rest = &rest[1..];
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
        } else if line_comments && rest.starts_with("//") && !style.tokens.ends_with("url(") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else {
            let joins = style.tokens.is_empty()
                || style.tokens.ends_with(['{', ';', ',', '(', ':', '>'])
                || "{};,)>".contains(letter);
            let after_a_block = style.tokens.ends_with('}') && statement == style.tokens.len();
            if std::mem::take(&mut gap) && !joins && !after_a_block {
                style.tokens.push(' ');
            }
            if letter == '}' && style.tokens.ends_with(';') {
                style.tokens.pop();
            } else if matches!(letter, ';' | '}') {
                style.respell_values(statement);
            }
            let interpolates = letter == '}'
                && style.tokens.get(statement.saturating_sub(2)..).is_some_and(|open| open.starts_with("#{"));
            rest = style.token(rest, letter, statement);
            if "{};".contains(letter) && !interpolates {
                statement = style.tokens.len();
            }
        }
    }
    style
}

impl Style {
    /// Writes the colours and numbers of the declaration that starts at `statement` as formatters do.
    fn respell_values(&mut self, statement: usize) {
        // Code can read the text of a variable.
        let is_plain = |declaration: &&str| {
            declaration.starts_with(char::is_alphabetic)
                && declaration.contains(':')
                && !declaration.contains('"')
        };
        let Some(declaration) = self.tokens.get(statement..).filter(is_plain) else { return };
        let mut respelt = String::new();
        for word in declaration.split_inclusive([' ', ',', '(', ':', '/']) {
            match word.as_bytes() {
                [b'#', ..] => respelt.push_str(&word.to_ascii_lowercase()),
                [b'.', b'0'..=b'9', ..] => respelt.extend(["0", word]),
                [b'-', b'.', b'0'..=b'9', ..] => respelt.extend(["-0", &word[1..]]),
                _ => respelt.push_str(word),
            }
        }
        self.tokens.replace_range(statement.., &respelt);
    }

    /// Takes one token from the start of `source`, and returns the rest.
    fn token<'s>(&mut self, source: &'s str, letter: char, statement: usize) -> &'s str {
        let in_url = self.tokens.ends_with("url(");
        let (string, rest) = match letter {
            '"' | '\'' => quoted(&source[1..], letter),
            _ if in_url && letter != ')' => source.split_at(source.find(')').unwrap_or(source.len())),
            _ => {
                // An escape keeps the character after it, even a space or a quote.
                let length = source.chars().take(1 + usize::from(letter == '\\')).map(char::len_utf8).sum();
                self.tokens.push_str(&source[..length]);
                return &source[length..];
            }
        };
        let rule = self.tokens.get(statement..).unwrap_or("");
        let imports = ["@import", "@use", "@forward", "@config", "@plugin", "@reference", "@require"]
            .iter()
            .any(|name| rule.starts_with(name));
        if in_url || imports && !rule.contains(" with") || rule.ends_with(" from ") {
            self.urls.extend(super::local_url(string));
        }
        self.tokens.extend(["\"", string, "\""]);
        rest
    }
}

fn quoted(source: &str, quote: char) -> (&str, &str) {
    let mut escaped = false;
    let end = source.find(|letter| {
        let ends = letter == quote && !escaped;
        escaped = letter == '\\' && !escaped;
        ends
    });
    end.map_or((source, ""), |end| (&source[..end], &source[end + 1..]))
}
