//! Reads one file at a time. Each result depends only on the file's bytes and language.

mod component;
mod document;
mod markup;
mod media;
mod scan;
mod script;
mod style;
pub(super) mod summary;
mod template;

use std::borrow::Cow;

pub(super) use self::media::{is_media, media_in};
pub(super) use self::scan::Scan;
use self::script::Dialect;
pub(super) use self::script::{Declaration, Depth, Outline, Source, Types, Value};
use self::summary::{AtLoad, Problem, Summary, Symbol, hash};
use super::paths;

pub(super) const LARGEST_PARSED: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    JavaScript,
    TypeScript,
    Tsx,
    Html,
    Vue,
    Svelte,
    Astro,
    Css,
    /// SCSS or Less.
    Scss,
    /// Sass or Stylus, where layout has a meaning.
    IndentedCss,
    Markdown,
    Json,
    Other,
}

impl Language {
    pub(super) fn of(path: &str) -> Self {
        match paths::extension(path) {
            other if other.contains(|letter: char| letter.is_ascii_uppercase()) => {
                Self::of(&path.to_ascii_lowercase())
            }
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "html" | "htm" => Self::Html,
            "vue" => Self::Vue,
            "svelte" => Self::Svelte,
            "astro" => Self::Astro,
            "css" | "pcss" | "postcss" => Self::Css,
            "scss" | "less" => Self::Scss,
            "sass" | "styl" => Self::IndentedCss,
            "md" | "mdx" | "markdown" | "svx" | "mdoc" => Self::Markdown,
            "json" | "webmanifest" => Self::Json,
            _ => Self::Other,
        }
    }

    fn dialect(self) -> Option<Dialect> {
        match self {
            Self::JavaScript => Some(Dialect::JavaScript),
            Self::TypeScript => Some(Dialect::TypeScript),
            Self::Tsx => Some(Dialect::Tsx),
            _ => None,
        }
    }

    pub(super) fn is_script(self) -> bool {
        self.dialect().is_some()
    }

    pub(super) fn is_markup(self) -> bool {
        matches!(self, Self::Html | Self::Vue | Self::Svelte | Self::Astro)
    }

    pub(super) fn is_style(self) -> bool {
        matches!(self, Self::Css | Self::Scss | Self::IndentedCss)
    }

    /// Whether a file in this language can name other files.
    pub(super) fn can_import(self) -> bool {
        !matches!(self, Self::Json | Self::Other)
    }
}

/// Text with the line endings that git stores, however it was checked out.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    let text = crate::text::decode(bytes);
    if text.contains('\r') { crate::text::with_lf(&text).into() } else { text }
}

pub(super) fn scan(bytes: &[u8], language: Language) -> Scan {
    let source = text(bytes);
    let mut scan = Scan::of(&source);
    let urls = match language {
        Language::Markdown => document::markdown_urls(&source),
        _ if language.is_style() => stylesheet(&source, language).urls,
        _ if language.is_markup() => component::urls(&source, language),
        _ => Vec::new(),
    };
    urls.iter().for_each(|url| scan.add_specifier(url, false));
    scan
}

pub(super) fn summarise(bytes: &[u8], language: Language) -> Summary {
    if language == Language::Other {
        let is_text = !bytes.contains(&0) && std::str::from_utf8(bytes).is_ok();
        let shape = if is_text { hash(text(bytes).as_bytes()) } else { hash(bytes) };
        return Summary::whole(Symbol { shape, ..Symbol::default() }, Vec::new());
    }
    let source = text(bytes);
    let summary = match (language, language.dialect()) {
        (Language::Json, _) => Ok(document::json(&source)),
        _ if source.len() > LARGEST_PARSED => Err(Problem::TooLarge),
        (Language::Markdown, _) => Ok(document::markdown(&source)),
        (_, Some(dialect)) => script::summarise(&source, dialect).map(|script| script.summary),
        _ if language.is_markup() => component::summarise(&source, language),
        _ => {
            let style = stylesheet(&source, language);
            // A CSS module's rules reach other pages only through `:global`.
            let at_load = if style.tokens.contains(":global") { AtLoad::Acts } else { AtLoad::Nothing };
            let symbol = Symbol { shape: hash(style.tokens.as_bytes()), at_load, ..Symbol::default() };
            Ok(document::with_loads(symbol, style.urls))
        }
    };
    let mut summary =
        summary.unwrap_or_else(|problem| document::unparsed(&source, &scan(bytes, language), problem));
    // Decoding makes all invalid bytes one character, which would hide a change among them.
    if source.contains(char::REPLACEMENT_CHARACTER) {
        let invalid: Vec<u8> = bytes.utf8_chunks().flat_map(|chunk| chunk.invalid()).copied().collect();
        summary.directives.push(hex::encode(hash(&invalid)));
    }
    summary
}

pub(super) fn outline(bytes: &[u8], language: Language) -> Outline {
    read_code(bytes, language, Outline::of)
}

pub(super) fn types(bytes: &[u8], language: Language) -> Types {
    read_code(bytes, language, Types::of)
}

/// Reads a script, or all the scripts of a component as one.
fn read_code<T: Default>(bytes: &[u8], language: Language, read: fn(&str, Dialect) -> T) -> T {
    let source = text(bytes);
    match language.dialect() {
        _ if source.len() > LARGEST_PARSED => T::default(),
        Some(dialect) => read(&source, dialect),
        None if language.is_markup() => {
            let (code, dialects): (Vec<_>, Vec<_>) =
                component::scripts(&source, language).into_iter().unzip();
            read(&code.join("\n"), dialects.first().copied().unwrap_or(Dialect::JavaScript))
        }
        None => T::default(),
    }
}

/// The local entries of a page's import maps.
pub(super) fn import_maps(html: &str) -> Vec<(String, String)> {
    let blocks = template::read(html).blocks;
    let maps = blocks.iter().filter(|(tag, _)| tag.attribute("type") == Some("importmap"));
    maps.flat_map(|(_, json)| component::import_map(json)).collect()
}

fn stylesheet(source: &str, language: Language) -> style::Style {
    if language != Language::IndentedCss {
        return style::read(source, language == Language::Scss);
    }
    let urls = source.lines().flat_map(|line| style::read(line.trim_start(), true).urls);
    style::Style { urls: urls.collect(), tokens: source.to_owned() }
}

/// Splits what lies between two leading `---` lines from the rest.
pub(super) fn front_matter(source: &str) -> (&str, &str) {
    let split = source.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    split.unwrap_or(("", source))
}

/// A path that is relative to its file even without a leading `./`.
fn beside(path: &str) -> String {
    if paths::is_relative(path) || path.starts_with('/') { path.to_owned() } else { format!("./{path}") }
}

/// A URL without its query or fragment, unless it leaves the site.
fn local_url(url: &str) -> Option<String> {
    let path = url.trim().split(['?', '#']).next()?;
    let leaves = path.is_empty() || path.starts_with("//") || path.contains([':', '\n']);
    (!leaves).then(|| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}

/// Whether two names are one component or directive: `ScoreLine` and `score-line` are.
pub(super) fn same_tag(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|&byte| byte != b'-').map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}
