//! Replaces secrets with named placeholders, however they are encoded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;

use crate::evidence::{Attempt, Failure};

/// A shorter password or declared secret would blot out ordinary text, so it is masked only where it was typed.
const SHORTEST_SECRET: usize = 4;
/// A shorter cookie or token, such as `lang=en`, is masked only in its header.
const SHORTEST_TOKEN: usize = 8;

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)authorization|passw(or)?d|secret|api[-_]?key|(token|jwt|csrf|xsrf|session[-_]?id)$")
        .expect("a valid pattern")
});
static JSON_STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"("(?:[^"\\]|\\.)*")(\s*:)?"#).expect("a valid pattern"));
static JSON_FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""([\w-]+)"\s*:\s*("(?:[^"\\]|\\.)*")"#).expect("a valid pattern"));
static FIELD_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)<(?:input|meta)\s[^>]*>").expect("a valid pattern"));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"([^\s=]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"#).expect("a valid pattern"));

#[derive(Clone, Debug, Default)]
pub(crate) struct Mask {
    /// Each value, with the name in its placeholder.
    names: BTreeMap<String, String>,
    /// Built when first needed, with the placeholder for each of its patterns.
    finder: OnceLock<(AhoCorasick, Vec<String>)>,
}

impl Mask {
    pub(crate) fn new(secrets: &BTreeMap<String, String>) -> Self {
        let mut mask = Self::default();
        mask.declare(secrets);
        mask
    }

    pub(crate) fn declare(&mut self, secrets: &BTreeMap<String, String>) {
        for (name, value) in secrets {
            self.names.remove(value);
            self.learn(&format!("secret:{name}"), value, 1);
        }
    }

    /// The first is `{{password}}`, and the next `{{password:2}}`.
    pub(crate) fn learn_password(&mut self, value: &str) {
        match self.names.values().filter(|name| name.starts_with("password")).count() {
            0 => self.learn("password", value, 1),
            known => self.learn(&format!("password:{}", known + 1), value, 1),
        }
    }

    pub(crate) fn learn_cookie(&mut self, name: &str, value: &str) {
        // A word or a number, such as `dark-mode` or a time, is a preference that pages also show.
        let is_preference = value.len() < 12 && value.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        if !is_preference || SECRET_NAME.is_match(name) || name.to_lowercase().contains("sess") {
            for value in [value.trim_matches('"'), &percent_decode_str(value).decode_utf8_lossy()] {
                self.learn(&format!("cookie:{name}"), value, SHORTEST_TOKEN);
            }
        }
    }

    /// Learns what a header holds, and gives its value as it may be shown.
    pub(crate) fn header(&mut self, name: &str, value: &str) -> String {
        let mut cookie = |pair: &str| {
            let (name, value) = pair.trim().split_once('=').unwrap_or(("", pair.trim()));
            self.learn_cookie(name, value);
            format!("{name}={{{{cookie:{name}}}}}")
        };
        match name.to_lowercase().as_str() {
            "cookie" => value.split(';').map(cookie).collect::<Vec<_>>().join("; "),
            "set-cookie" => {
                let (pair, attributes) = value.split_at(value.find(';').unwrap_or(value.len()));
                cookie(pair) + attributes
            }
            name if SECRET_NAME.is_match(name) => {
                let credential = value.rsplit(' ').next().unwrap_or(value);
                self.learn(&format!("header:{name}"), credential, SHORTEST_TOKEN);
                format!("{{{{header:{name}}}}}")
            }
            _ => value.to_owned(),
        }
    }

    /// Learns the fields of a query, a form or JSON whose names say that they are secret.
    pub(crate) fn learn_fields(&mut self, text: &str) {
        let fields: Vec<(String, String)> = if text.trim_start().starts_with(['{', '[']) {
            let field =
                |found: regex::Captures| Some((found[1].to_owned(), serde_json::from_str(&found[2]).ok()?));
            JSON_FIELD
                .captures_iter(text)
                .filter(|found| SECRET_NAME.is_match(&found[1]))
                .filter_map(field)
                .collect()
        } else {
            url::form_urlencoded::parse(text.as_bytes()).into_owned().collect()
        };
        fields.iter().for_each(|(name, value)| self.learn_field(name, value));
    }

    /// Learns the tokens that HTML holds in hidden fields and `<meta>` tags, whether or not they are ever sent.
    pub(crate) fn learn_markup(&mut self, html: &str) {
        for tag in FIELD_TAG.find_iter(html) {
            let attribute = |wanted: &str| {
                let found =
                    ATTRIBUTE.captures_iter(tag.as_str()).find(|it| it[1].eq_ignore_ascii_case(wanted))?;
                Some(html_escape::decode_html_entities(found[2].trim_matches(['"', '\''])).into_owned())
            };
            let is_hidden = attribute("type").is_some_and(|kind| kind.eq_ignore_ascii_case("hidden"));
            if let Some((name, value)) =
                attribute("name").zip(attribute(if is_hidden { "value" } else { "content" }))
            {
                self.learn_field(&name, &value);
            }
        }
    }

    /// Learns from a hidden field or an item of web storage, which may itself hold fields.
    pub(crate) fn learn_stored(&mut self, name: &str, value: &str) {
        if value.starts_with(['{', '[']) {
            self.learn_fields(value)
        } else {
            self.learn_field(name, value.trim_matches('"'))
        }
    }

    fn learn_field(&mut self, name: &str, value: &str) {
        // Translations and error messages have such names too, but hold words.
        let is_prose = value.contains(' ') || value.eq_ignore_ascii_case(name);
        if name.len() < 64 && SECRET_NAME.is_match(name) && !is_prose {
            self.learn(&format!("field:{name}"), value, SHORTEST_TOKEN);
        }
    }

    fn learn(&mut self, name: &str, value: &str, shortest: usize) {
        if value.len() >= shortest && !self.names.contains_key(value) {
            let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !":_-.".contains(c), "_");
            self.names.insert(value.to_owned(), name);
            self.finder = OnceLock::new();
        }
    }

    pub(crate) fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (finder, placeholders) = self.finder.get_or_init(|| self.build_finder());
        if finder.is_match(text) { finder.replace_all(text, placeholders).into() } else { text.into() }
    }

    /// For text that was typed into a field, where even the shortest secret is known for what it is.
    pub(crate) fn mask_typed<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.names.get(text).map_or_else(|| self.mask(text), |name| placeholder(name).into())
    }

    /// Masks inside the string values of JSON, so that it stays JSON whatever the secret looks like.
    pub(crate) fn mask_json<'a>(&self, json: &'a str) -> Cow<'a, str> {
        if matches!(self.mask(json), Cow::Borrowed(_)) {
            return json.into();
        }
        JSON_STRING.replace_all(json, |found: &regex::Captures| {
            let is_key = found.get(2).is_some();
            if is_key || matches!(self.mask(&found[0]), Cow::Borrowed(_)) {
                return found[0].to_owned();
            }
            let text: String = serde_json::from_str(&found[0]).unwrap_or_default();
            serde_json::Value::from(self.mask(&text)).to_string()
        })
    }

    pub(crate) fn hide_in(&self, attempt: &mut Attempt) {
        attempt
            .failures
            .iter_mut()
            .chain(&mut attempt.warnings)
            .for_each(|failure| self.hide_in_failure(failure));
        for text in attempt.steps.iter_mut().flat_map(|step| [&mut step.name, &mut step.url]) {
            *text = self.mask(text).into_owned();
        }
    }

    pub(crate) fn hide_in_failure(&self, failure: &mut Failure) {
        for text in failure.log.iter_mut().chain([&mut failure.message]) {
            *text = self.mask(text).into_owned();
        }
    }

    fn build_finder(&self) -> (AhoCorasick, Vec<String>) {
        let mut patterns = BTreeMap::new();
        for (value, name) in self.names.iter().filter(|(value, _)| value.len() >= SHORTEST_SECRET) {
            // A placeholder stands for itself, so masking twice changes nothing.
            for spelling in spellings(value).into_iter().chain([placeholder(name)]) {
                patterns.insert(json_escaped(&spelling), placeholder(name));
                patterns.insert(spelling, placeholder(name));
            }
        }
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns.keys());
        (finder.expect("secrets fit in an automaton"), patterns.into_values().collect())
    }
}

fn placeholder(name: &str) -> String {
    format!("{{{{{name}}}}}")
}

fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The value as it is, and as URLs, HTML, JSON, JavaScript and base64 spell it.
fn spellings(value: &str) -> Vec<String> {
    let mut all = vec![value.to_owned()];
    let escaped = |escape: &dyn Fn(char) -> Option<String>| -> String {
        value.chars().map(|c| escape(c).unwrap_or_else(|| c.to_string())).collect()
    };
    // What each of the usual encoders leaves alone: JavaScript's two, forms, Python's, and a URL's path and query.
    for kept in ["-_.!~*'()", "-_.!~*'();/?:@&=+$,#", "-_.*", "-_.~", "-_.~/", "-_.!~*();/?:@&=+$,[]^`{|}\\%"]
    {
        let encode = |c: char| utf8_percent_encode(&c.to_string(), NON_ALPHANUMERIC).to_string();
        let upper = escaped(&|c| (!kept.contains(c)).then(|| encode(c)));
        let lower =
            escaped(&|c| (!kept.contains(c) && !c.is_ascii_alphanumeric()).then(|| encode(c).to_lowercase()));
        all.extend([
            upper.replace("%20", "+"),
            lower.replace("%20", "+"),
            upper.replace('%', "%25"),
            upper,
            lower,
        ]);
    }
    let html = html_escape::encode_text(value);
    for (double, single) in [
        ("\"", "'"),
        ("&quot;", "'"),
        ("&quot;", "&#39;"),
        ("&quot;", "&#x27;"),
        ("&#34;", "&#39;"),
        ("&quot;", "&#039;"),
    ] {
        all.push(html.replace('"', double).replace('\'', single));
    }
    let json = json_escaped(value);
    let units = |c: char| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    for escapes in [|c: char| !c.is_ascii(), |c: char| "<>&".contains(c), |c: char| c == '<'] {
        all.push(json.chars().map(|c| if escapes(c) { units(c) } else { c.to_string() }).collect());
    }
    all.extend([json.replace('/', "\\/"), json.replace("\\\"", "\"").replace('\'', "\\'"), json]);
    // Inside longer base64 the value may start at any of three offsets, and its edges mix with its neighbours.
    for offset in 0..3 {
        let encoded = STANDARD_NO_PAD.encode([&[0; 2][..offset], value.as_bytes()].concat());
        let own = &encoded[(offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6];
        for core in [own, &encoded[(offset * 8).div_ceil(6)..]].into_iter().filter(|core| core.len() >= 6) {
            let for_url = core.replace('+', "%2B").replace('/', "%2F");
            all.extend([core.to_owned(), core.replace('+', "-").replace('/', "_"), for_url]);
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::STANDARD;
    use proptest::prelude::*;

    use super::*;

    fn of(value: &str) -> Mask {
        Mask::new(&[("KEY".to_owned(), value.to_owned())].into())
    }

    #[test]
    fn a_secret_is_masked_in_each_encoding() {
        let mask = of("p@ss w&rd<\"é'/");
        for spelling in [
            "p@ss w&rd<\"é'/",
            "p%40ss%20w%26rd%3C%22%C3%A9'%2F",
            "p%40ss+w%26rd%3c%22%c3%a9%27%2f",
            "p@ss w&amp;rd&lt;&quot;é&#x27;/",
            r#"p@ss w&rd<\"\u00e9'/"#,
            "cEBzcyB3JnJkPCLDqScv",
        ] {
            assert_eq!(mask.mask(&format!("a {spelling} b")), "a {{secret:KEY}} b", "{spelling}");
        }
    }

    #[test]
    fn headers_are_masked_and_teach_their_values() {
        let mut mask = Mask::default();
        assert_eq!(
            mask.header("Cookie", "lang=en; sid=a1b2c3d4e5"),
            "lang={{cookie:lang}}; sid={{cookie:sid}}"
        );
        assert_eq!(mask.header("Set-Cookie", "k=v; Path=/"), "k={{cookie:k}}; Path=/");
        assert_eq!(mask.header("Authorization", "Bearer t0k3n-t0k3n"), "{{header:authorization}}");
        assert_eq!(mask.header("Accept", "text/html"), "text/html");
        mask.learn_fields(r#"{"access_token":"zz99zz99zz","password":"Your password is too short"}"#);
        assert_eq!(
            mask.mask("en a1b2c3d4e5 t0k3n-t0k3n zz99zz99zz Your password is too short"),
            "en {{cookie:sid}} {{header:authorization}} {{field:access_token}} Your password is too short"
        );
    }

    #[test]
    fn json_keeps_its_keys_and_numbers() {
        assert_eq!(
            of("1234").mask_json(r#"{"1234":1234,"pin":"1234"}"#),
            r#"{"1234":1234,"pin":"{{secret:KEY}}"}"#
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn no_secret_survives(secret in "[ -~é]{10,24}", before in "[a-z]{0,5}") {
            let mask = of(&secret);
            let nested = serde_json::json!({ "body": serde_json::json!({ "value": secret }).to_string() }).to_string();
            let masked = mask.mask_json(&nested);
            prop_assert_eq!(masked.as_ref(), r#"{"body":"{\"value\":\"{{secret:KEY}}\"}"}"#);
            prop_assert_eq!(mask.mask_json(&masked), masked.as_ref());
            let basic = STANDARD.encode(format!("{before}:{secret}!"));
            prop_assert!(mask.mask(&basic).contains("secret:KEY"));
        }
    }
}
