//! What a page or a component's template shows, uses and links to.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::Language;
use super::markup::{self, Tag, Token};
use super::summary::{Literal, Method, Usage};

#[derive(Default)]
pub(super) struct Template<'s> {
    /// Its markup, without comments and without white space that no browser shows.
    pub tokens: String,
    /// Its tags, its attributes' names, and the words of its expressions.
    pub names: IndexSet<String>,
    /// The files that it loads by URL.
    pub urls: Vec<String>,
    pub literals: Vec<Literal>,
    pub texts: Vec<String>,
    /// Its `<script>` and `<style>` elements.
    pub blocks: Vec<(Tag<'s>, &'s str)>,
}

pub(super) fn read(source: &str) -> Template<'_> {
    read_as(source, Language::Html)
}

pub(super) fn read_as(source: &str, language: Language) -> Template<'_> {
    let mut template = Template::default();
    let tokens = markup::tokens(source);
    // CSS can make any white space visible, but then the file nearly always says so.
    // In YAML, as in Vue's `<i18n>` and `<route>` blocks, indentation has a meaning.
    let exact = [
        "=\"yaml\"",
        "=\"yml\"",
        "<pre",
        "<textarea",
        "pre-wrap",
        "pre-line",
        "white-space",
        "whitespace-pre",
        "v-pre",
    ]
    .iter()
    .any(|sign| source.contains(sign))
        || tokens.iter().any(|token| matches!(token, Token::Text(text) if text.contains('`')));
    let mut text = String::new();
    let mut braces_deep = 0;
    let mut after_unseen = true;
    for token in tokens {
        if let Some(name) = token.name() {
            let is_gap = text.trim_ascii().is_empty();
            // Vue drops a gap between tags if it holds a line break.
            let is_dropped =
                language == Language::Vue && text.contains('\n') || after_unseen && is_unseen(name);
            if !is_gap || !is_dropped || exact && language == Language::Vue {
                template.text(&text, exact, &mut braces_deep);
            }
            text.clear();
            after_unseen = is_unseen(name);
        }
        match token {
            Token::Text(piece) if !exact => text.push_str(&plainly(piece, language)),
            Token::Text(piece) => text.push_str(piece),
            Token::Close(name) => template.tokens.extend(["</", name, ">"]),
            Token::Open(tag) => template.tag(&tag, language),
            Token::Raw(tag, contents) => {
                template.tag(&tag, language);
                template.blocks.push((tag, contents));
            }
        }
    }
    template.text(text.trim_end(), exact, &mut braces_deep);
    template
}

/// Text without the padding of Vue's interpolations, or without Astro's comments.
fn plainly(text: &str, language: Language) -> Cow<'_, str> {
    match language {
        _ if !text.contains('{') => text.into(),
        Language::Vue if !text.contains(['\'', '"']) => {
            let opened = text.split("{{").enumerate().map(|(at, piece)| match piece.split_once("}}") {
                Some((code, after)) if at > 0 => format!("{}}}}}{after}", code.trim()),
                _ => piece.to_owned(),
            });
            opened.collect::<Vec<_>>().join("{{").into()
        }
        Language::Astro => {
            let pieces = text.split("{/*").enumerate().map(|(at, piece)| match piece.split_once("*/") {
                _ if at == 0 => piece.to_owned(),
                Some((_, after)) if after.starts_with('}') => after[1..].to_owned(),
                _ => ["{/*", piece].concat(),
            });
            pieces.collect::<String>().into()
        }
        _ => text.into(),
    }
}

/// An expression without its layout. None if it may hold a regex, a comment or a template.
fn compact(code: &str) -> Option<String> {
    let is_word = |letter: char| super::scan::is_word(letter) || letter == '$';
    let (mut compact, mut quote, mut gap) = (String::new(), None, false);
    for letter in code.chars() {
        match (quote, letter) {
            (_, '\\') | (None, '/' | '`') | (Some('"'), '\'') => return None,
            (Some(open), _) => quote = Some(open).filter(|&open| open != letter),
            (None, _) if letter.is_ascii_whitespace() => {
                gap = true;
                continue;
            }
            (None, '\'' | '"') => quote = Some(letter),
            (None, '}' | ')') if compact.ends_with(',') => drop(compact.pop()),
            (None, _) => {
                let would_join = is_word(letter) && compact.ends_with(is_word)
                    || matches!(letter, '+' | '-' | '|' | '&') && compact.ends_with(letter);
                compact.extend((gap && would_join).then_some(' '));
            }
        }
        gap = false;
        compact.push(if letter == '"' && quote != Some('\'') { '\'' } else { letter });
    }
    Some(compact)
}

/// Whether a tag frames the document, so that no gap between two of them shows.
fn is_unseen(tag: &str) -> bool {
    ["html", "head", "body", "meta", "link", "title", "base", "script", "style"]
        .iter()
        .any(|name| tag.eq_ignore_ascii_case(name))
}

impl Template<'_> {
    /// The members that it takes from `name`, unless it uses the name in some other way too.
    pub(super) fn members_of(&self, name: &str) -> Option<IndexSet<&str>> {
        let is_name = |letter| super::scan::is_word(letter) || letter == '$';
        let member = |(at, _): (usize, &str)| {
            let after = &self.tokens[at + name.len()..];
            let is_whole = !self.tokens[..at].ends_with(super::scan::is_word) && !after.starts_with(is_name);
            is_whole.then(|| {
                after
                    .strip_prefix('.')?
                    .split(|letter| !is_name(letter))
                    .next()
                    .filter(|member| !member.is_empty())
            })
        };
        let members: IndexSet<&str> =
            self.tokens.match_indices(name).filter_map(member).collect::<Option<_>>()?;
        let is_respelt = self.names.iter().any(|used| used != name && super::same_tag(used, name));
        (!members.is_empty() && !is_respelt).then_some(members)
    }

    fn text(&mut self, text: &str, exact: bool, braces_deep: &mut usize) {
        let shown = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        if exact || text.contains('{') && text.contains(['\'', '"']) {
            self.tokens.push_str(text);
        } else {
            let gap = |there: bool| if there && !self.tokens.is_empty() { " " } else { "" };
            let is_space = |letter: char| letter.is_ascii_whitespace();
            self.tokens.extend([gap(text.starts_with(is_space)), &shown, gap(text.ends_with(is_space))]);
        }
        // Angular's `@if (a | pipe) {` holds an expression outside braces.
        if *braces_deep > 0 || text.contains(['{', '@']) {
            self.expression(text);
        }
        let mut prose = String::new();
        for letter in shown.chars().chain(['\n']) {
            match letter {
                '{' | '\n' => {
                    let piece = std::mem::take(&mut prose);
                    if piece.contains(char::is_alphabetic)
                        && !piece.contains(['@', '='])
                        && !piece.starts_with("<!")
                    {
                        self.texts.push(html_escape::decode_html_entities(piece.trim()).into_owned());
                    }
                    *braces_deep += usize::from(letter == '{');
                }
                '}' => *braces_deep = braces_deep.saturating_sub(1),
                _ if *braces_deep == 0 => prose.push(letter),
                _ => {}
            }
        }
    }

    fn tag(&mut self, tag: &Tag<'_>, language: Language) {
        self.tokens.extend(["<", tag.name]);
        self.names.extend(tag.name.split('.').next().map(str::to_owned));
        // `<logo>` may be the component `Logo`, which the variable `logo` is not.
        let (initial, rest) = tag.name.split_at(1);
        self.names.insert(initial.to_ascii_uppercase() + rest);
        for &(key, value) in &tag.attributes {
            let is_binding = key.starts_with([':', '[']) || key.starts_with("v-") && !key.starts_with("v-on");
            let is_expression = language == Language::Svelte
                && value
                    .strip_prefix('{')
                    .and_then(|rest| rest.strip_suffix('}'))
                    .is_some_and(|code| !code.contains(['{', '}']));
            let compact = (is_binding || is_expression).then(|| compact(value)).flatten();
            self.tokens.extend(["\0", key, "\0", compact.as_deref().unwrap_or(value)]);
            if !matches!(key, "src" | "srcset" | "href" | "style") {
                self.literals.extend(super::media_in(value));
            }
            let name = key.trim_matches(['[', ']', '(', ')', '*']);
            self.names.extend(name.split(['.', ':', '|']).map(str::to_owned));
            let is_code = key.starts_with([':', '@', '#', '[', '(', '*'])
                || key.starts_with("v-")
                || key.starts_with("on");
            for code in [key, value].into_iter().filter(|code| is_code || code.contains('{')) {
                self.expression(code);
            }
            if !is_code {
                self.attribute(tag, &key.to_ascii_lowercase(), value);
            }
        }
        self.tokens.push_str(if tag.closed { "/>" } else { ">" });
    }

    fn attribute(&mut self, tag: &Tag<'_>, key: &str, value: &str) {
        let loads = match key {
            "src" | "poster" | "srcset" | "data" | "data-src" | "xlink:href" => true,
            "href" => {
                ["link", "use", "image"].iter().any(|name| tag.is(name))
                    && !matches!(
                        tag.attribute("rel"),
                        Some("canonical" | "alternate" | "next" | "prev" | "prefetch")
                    )
            }
            _ => false,
        };
        if key == "style" {
            self.urls.extend(super::style::read(value, false).urls);
        } else if key == "class" || key == "is" {
            self.names.extend(value.split_whitespace().map(str::to_owned));
        } else if loads && !value.contains('{') {
            let candidates = if key == "srcset" {
                value.split(',').filter_map(|source| source.split_whitespace().next()).collect()
            } else {
                vec![value]
            };
            self.urls.extend(candidates.into_iter().filter_map(super::local_url));
            // A handler may serve it, as in `<img src="/api/avatar">`.
            if value.starts_with("/api/") || value.starts_with('/') && !value.contains('.') {
                self.literal(value, Usage::Other);
            }
        } else if value.contains(['/', '.']) {
            let usage = match key.strip_prefix("hx-") {
                Some(method) => Usage::Request(Method::named(method)),
                None if key.ends_with("action") => Usage::Submitted,
                None => Usage::Other,
            };
            self.literal(value, usage);
        }
    }

    fn expression(&mut self, code: &str) {
        if code.contains("import(") {
            self.urls.extend(super::Scan::of(code).specifiers().map(|(specifier, _)| specifier.to_owned()));
        }
        let words = code
            .split(|letter| !super::scan::is_word(letter) && letter != '$')
            .filter(|word| !word.is_empty());
        // Svelte reads the store `a` as `$a`.
        self.names.extend(words.flat_map(|word| [word, word.trim_start_matches('$')]).map(str::to_owned));
        for quote in ['\'', '"', '`'] {
            for string in code.split(quote).skip(1).step_by(2) {
                self.literal(
                    string,
                    if string.starts_with('/') && code.contains("etch(") {
                        Usage::Request(None)
                    } else {
                        Usage::Other
                    },
                );
            }
        }
    }

    fn literal(&mut self, value: &str, usage: Usage) {
        let mut pieces = value.split('{');
        let mut text = pieces.next().unwrap_or("").trim_end_matches('$').to_owned();
        for (_, after) in pieces.filter_map(|piece| piece.rsplit_once('}')) {
            text.extend(["*", after.trim_end_matches('$')]);
        }
        if text.len() < 400 && text.contains(char::is_alphanumeric) && !text.contains(char::is_whitespace) {
            self.literals.push(Literal { text, usage });
        }
    }
}
