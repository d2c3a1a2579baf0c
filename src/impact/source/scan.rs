//! The cheap pass over every file: what it may import and which words it holds.
//!
//! It knows no grammar, so it may report too much (an import in a comment), but never too little.

use std::hash::Hasher;

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

const LONGEST_SPECIFIER: usize = 512;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scan {
    /// One a line, after a mark: `{` if only listed names are taken from it, else `*`.
    specifiers: String,
    /// One a line: the addresses that it links to or visits.
    links: String,
    /// A Bloom filter of its words.
    words: Vec<u64>,
    pub exports_default: bool,
}

impl Scan {
    pub(crate) fn of(text: &str) -> Self {
        let slots = (text.len() / 256).clamp(4, 4096).next_power_of_two();
        let mut scan = Self { words: vec![0; slots], ..Self::default() };
        for word in words(text) {
            for (slot, bit) in bits(word, slots) {
                scan.words[slot] |= bit;
            }
        }
        for quote in memchr::memchr3_iter(b'\'', b'"', b'`', text.as_bytes()) {
            scan.read_string(text, quote);
        }
        scan.exports_default = exports_default(text);
        scan
    }

    pub(crate) fn add_specifier(&mut self, specifier: &str, by_name: bool) {
        self.specifiers.push(if by_name { '{' } else { '*' });
        self.specifiers.push_str(specifier);
        self.specifiers.push('\n');
    }

    /// Each specifier, and whether the file spells out every name that it takes from it.
    pub(crate) fn specifiers(&self) -> impl Iterator<Item = (&str, bool)> {
        let lines = self.specifiers.lines();
        lines.filter_map(|line| Some((line.get(1..)?, line.starts_with('{'))))
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = &str> {
        self.links.lines()
    }

    /// False only if some word of `text` is certainly not in the file.
    pub(crate) fn may_mention(&self, text: &str) -> bool {
        self.may_hold(words(text))
    }

    /// As `may_mention`, for a text that many files are asked about.
    pub(crate) fn seeking(text: &str) -> impl Fn(&Self) -> bool + use<> {
        let words: Vec<u64> = words(text).collect();
        move |scan| scan.may_hold(words.iter().copied())
    }

    fn may_hold(&self, mut words: impl Iterator<Item = u64>) -> bool {
        let held = |(slot, bit): (usize, u64)| self.words[slot] & bit != 0;
        !self.words.is_empty() && words.all(|word| bits(word, self.words.len()).all(held))
    }

    fn read_string(&mut self, text: &str, quote: usize) {
        let (mut before, after) = (trim_end(&text[..quote]), &text[quote + 1..]);
        let called = before.ends_with('(');
        before = trim_end(before.trim_end_matches(['(', '=', ':', '{']));
        let keyword = &before[before.trim_end_matches(is_word).len()..];
        let imports = matches!(keyword, "from" | "import" | "require" | "context");
        let links = matches!(keyword, "href" | "to" | "goto" | "visit" | "push" | "navigate" | "routerLink");
        let beside = matches!(keyword, "URL" | "templateUrl" | "styleUrl" | "styleUrls");
        let listed =
            before.ends_with(['[', ',']) || keyword.starts_with("glob") || called && before.ends_with('>');
        // A path may reach `import()` through a constant, or as a branch of a ternary.
        let is_path = after.starts_with("./")
            || after.starts_with("../")
            || ["@", "~/", "$lib"].iter().any(|alias| after.starts_with(alias));
        if !(imports || links || beside || listed || is_path) {
            return;
        }
        let Some(string) = until(after, text.as_bytes()[quote]) else { return };
        if links {
            if string.contains('/') {
                self.links.extend([&string, "\n"]);
            }
        } else if keyword == "context" {
            self.add_specifier(&format!("{string}/**"), false);
        } else if imports {
            let joined = called
                && after.get(string.len() + 1..).is_some_and(|rest| rest.trim_start().starts_with('+'));
            let by_name = keyword == "from" && lists_names(&before[..before.len() - 4]);
            self.add_specifier(&if joined { string + "*" } else { string }, by_name);
        } else if is_path && string.contains('/') {
            self.add_specifier(&string, false);
        } else if is_style_or_template(&string) || keyword == "URL" && string.contains('.') {
            self.add_specifier(&super::beside(&string), false);
        } else if string.contains('*') && string.contains('/') {
            self.add_specifier(&string, false);
        }
    }
}

fn exports_default(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "default").any(|at| {
        let (before, after) = (text[..at].trim_ascii_end(), text[at + "default".len()..].trim_ascii_start());
        match before.strip_suffix("export") {
            Some(before) => !before.trim_end_matches(' ').ends_with(['/', '*']),
            None => {
                (before.ends_with(['{', ',']) || before.ends_with(" as")) && after.starts_with([',', '}'])
            }
        }
    })
}

fn is_style_or_template(path: &str) -> bool {
    [".html", ".css", ".scss", ".sass", ".less", ".styl", ".svg"].iter().any(|end| path.ends_with(end))
}

/// Whether the clause before `from` ends in `{ a, b }`.
fn lists_names(clause: &str) -> bool {
    clause.trim_end().ends_with('}')
}

/// Drops trailing white space and comments, such as a bundler's hints inside `import(`.
fn trim_end(mut text: &str) -> &str {
    loop {
        let trimmed = text.trim_ascii_end();
        let near = trimmed.floor_char_boundary(trimmed.len().saturating_sub(LONGEST_SPECIFIER));
        let comment = if trimmed.ends_with("*/") {
            trimmed[near..].rfind("/*")
        } else if text[trimmed.len()..].contains('\n') && !trimmed.ends_with([',', '[', ';']) {
            let line = trimmed[near..].rfind('\n').map_or(0, |end| end + 1);
            let mut starts = trimmed[near + line..].match_indices("//").map(|(start, _)| line + start);
            starts.find(|&start| !trimmed[..near + start].ends_with(':'))
        } else {
            None
        };
        match comment {
            Some(start) => text = &trimmed[..near + start],
            None => return trimmed,
        }
    }
}

/// A one-line string's contents, with `*` for each `${…}`.
fn until(text: &str, quote: u8) -> Option<String> {
    let window = &text.as_bytes()[..text.len().min(LONGEST_SPECIFIER)];
    let end = memchr::memchr2(quote, b'\n', window).filter(|&end| end > 0 && window[end] == quote)?;
    let mut pieces = text[..end].split("${");
    let mut string = pieces.next()?.to_owned();
    for piece in pieces {
        string.extend(["*", piece.rsplit_once('}').map_or("", |(_, rest)| rest)]);
    }
    Some(string)
}

pub(super) fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii()
}

/// The hash of each word.
fn words(text: &str) -> impl Iterator<Item = u64> {
    const IN_WORD: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    text.as_bytes().split(|&byte| !IN_WORD[usize::from(byte)]).filter(|word| !word.is_empty()).map(|word| {
        let mut hasher = FxHasher::default();
        hasher.write(word);
        hasher.finish()
    })
}

fn bits(hash: u64, slots: usize) -> impl Iterator<Item = (usize, u64)> {
    let place = move |shift: u32| ((hash >> (shift + 6)) as usize & (slots - 1), 1 << ((hash >> shift) & 63));
    [0, 20, 40].into_iter().map(place)
}
