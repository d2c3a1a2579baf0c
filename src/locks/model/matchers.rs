//! One vocabulary for every assertion library: `toEqual`, `isEqualTo`, `assert_equal` and `Equal` are one word.

use super::{Claim, Relation, Rigour, getter};
use crate::locks::syntax::{Kind, Term};

const FILLERS: [&str; 11] =
    ["assert", "expect", "should", "to", "be", "is", "have", "has", "been", "does", "as"];

/// Options of Playwright's screenshots, NumPy and pandas.
pub(in crate::locks) const TOLERANCES: [&str; 5] =
    ["maxDiffPixels", "maxDiffPixelRatio", "threshold", "rtol", "atol"];

/// A matcher's name in lower case, without its leading fillers and its negation.
pub(in crate::locks) struct Matcher {
    pub(in crate::locks) word: String,
    pub(in crate::locks) negated: bool,
}

/// `isHTTPError`, `is_http_error` and `is.http.error` as lower-case words.
pub(in crate::locks) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// What a function throws, as the subject of further claims.
pub(in crate::locks) fn thrown(subject: &Term) -> Term {
    result(subject).under("thrown")
}

/// The call inside `() => call()`.
pub(in crate::locks) fn result(subject: &Term) -> Term {
    subject.operands("=>").and_then(<[Term]>::first).unwrap_or(subject).clone()
}

/// A subject without what an option of the comparison, such as `IgnoreFields(…)`, leaves out.
pub(in crate::locks) fn ignoring(subject: &Term, option: &Term) -> Term {
    let left_out = [&[option.leaf(Kind::Name, option.name())], option.arguments()].concat();
    subject.joined("ignoring", &option.derive(Kind::Call, "", left_out))
}

/// That `subject` throws; each detail is the error's type, its message or its fields.
pub(in crate::locks) fn throws(subject: &Term, details: &[Term]) -> Vec<Claim> {
    let error = thrown(subject);
    let detail = |detail: &Term| match detail.kind() {
        Kind::Call if detail.name() == "objectContaining" => detail
            .part(1)
            .pairs()
            .map(|(key, value)| Claim::equal(&error.member(key.text()), value))
            .collect(),
        Kind::Text | Kind::Template => vec![Claim::new(&error.member("message"), Relation::Contains, detail)],
        Kind::Regex => vec![Claim::new(&error.member("message"), Relation::Matches, detail)],
        Kind::Record => {
            detail.pairs().map(|(key, value)| Claim::equal(&error.member(key.text()), value)).collect()
        }
        Kind::Call => {
            let message =
                detail.arguments().iter().take(1).map(|text| Claim::equal(&error.member("message"), text));
            message.chain([Claim::new(&error, Relation::IsA, &detail.part(0))]).collect()
        }
        Kind::Nothing => Vec::new(),
        _ => vec![Claim::new(&error, Relation::IsA, detail)],
    };
    [Claim::bare(&result(subject), Relation::Throws)]
        .into_iter()
        .chain(details.iter().flat_map(detail))
        .collect()
}

impl Matcher {
    pub(in crate::locks) fn named(name: &str) -> Self {
        let words = words(name);
        let is_negation = |word: &&String| matches!(word.as_str(), "not" | "no" | "never");
        let start = words
            .iter()
            .position(|word| !FILLERS.contains(&word.as_str()) && !is_negation(&word))
            .unwrap_or(words.len());
        Self {
            word: words[start..].concat(),
            negated: words[..start].iter().filter(is_negation).count() % 2 == 1,
        }
    }

    pub(in crate::locks) fn not_if(self, negated: bool) -> Self {
        Self { negated: self.negated != negated, ..self }
    }

    /// Whether the libraries that put the expected value first do so for this matcher.
    pub(in crate::locks) fn compares(&self) -> bool {
        self.rigour().is_some()
            || matches!(self.word.as_str(), "indelta" | "inepsilon" | "instanceof" | "type" | "regexp")
    }

    fn rigour(&self) -> Option<Rigour> {
        match self.word.as_str() {
            "" | "same" | "sameas" | "strictequal" | "strictequals" | "deepstrictequal" | "exactly" => {
                Some(Rigour::Strict)
            }
            "equal"
            | "equals"
            | "eq"
            | "eql"
            | "equalto"
            | "deepequal"
            | "deepequals"
            | "equalvalues"
            | "arrayequals"
            | "iterableequals"
            | "listequal"
            | "dictequal"
            | "tupleequal"
            | "setequal"
            | "sequenceequal"
            | "multilineequal"
            | "equalbycomparingto"
            | "jsoneq"
            | "matchinlinesnapshot"
            | "erroris" => Some(Rigour::Deep),
            "looseequal" => Some(Rigour::Loose),
            _ => None,
        }
    }

    /// Arguments that the matcher has no use for are messages, and are dropped.
    pub(in crate::locks) fn claims(&self, subject: &Term, arguments: &[Term]) -> Vec<Claim> {
        if let Some(claims) =
            self.about_errors(subject, arguments).or_else(|| self.about_calls(subject, arguments))
        {
            return claims;
        }
        let first = arguments.first().cloned().unwrap_or_else(|| subject.nothing());
        let to = |relation| Claim::new(subject, relation, &first);
        let constant = |text| Claim::equal(subject, &subject.leaf(Kind::Constant, text));
        let distance = arguments
            .get(1)
            .map(|term| term.arguments().first().unwrap_or(term).number().unwrap_or(f64::NAN));
        let zero = subject.numeral(0.0);
        let claims = match (self.word.as_str(), self.rigour()) {
            (_, Some(rigour)) => vec![to(Relation::Equals(rigour))],
            ("true" | "false" | "undefined", _) => vec![constant(&self.word)],
            ("null" | "none" | "nil" | "nullvalue", _) => vec![constant("null")],
            ("defined", _) => vec![constant("undefined").not_if(true)],
            ("inthedocument" | "exist" | "exists" | "present" | "error", _) => {
                vec![constant("null").not_if(true)]
            }
            ("truthy" | "ok" | "falsy", _) => {
                vec![Claim::bare(subject, Relation::Truthy).not_if(self.word == "falsy")]
            }
            ("empty", _) => vec![Claim::equal(&subject.under("len"), &zero)],
            ("zero", _) => vec![Claim::equal(subject, &zero)],
            ("positive", _) => vec![Claim::new(subject, Relation::Above, &zero)],
            ("length" | "lengthof" | "len" | "size" | "count", _) => {
                vec![Claim::equal(&subject.under("len"), &first)]
            }
            ("greaterthan" | "greater" | "above" | "gt", _) => vec![to(Relation::Above)],
            (
                "greaterthanorequal"
                | "greaterthanorequalto"
                | "greaterequal"
                | "greaterorequal"
                | "least"
                | "atleast"
                | "gte",
                _,
            ) => vec![to(Relation::AtLeast)],
            ("lessthan" | "less" | "below" | "lt", _) => vec![to(Relation::AtLeast).not_if(true)],
            (
                "lessthanorequal" | "lessthanorequalto" | "lessequal" | "lessorequal" | "most" | "atmost"
                | "lte",
                _,
            ) => vec![to(Relation::Above).not_if(true)],
            ("between" | "within", _) if arguments.len() > 1 && !self.negated => {
                vec![to(Relation::AtLeast), Claim::new(subject, Relation::Above, &arguments[1]).not_if(true)]
            }
            ("closeto" | "approximately" | "indelta", _) => {
                vec![to(Relation::Near(distance.unwrap_or(f64::NAN)))]
            }
            ("inepsilon", _) => {
                vec![to(Relation::Near(distance.unwrap_or(f64::NAN) * first.number().map_or(1.0, f64::abs)))]
            }
            (
                "contain" | "contains" | "include" | "includes" | "containequal" | "containsstring" | "item"
                | "key" | "containskey" | "string",
                _,
            ) => {
                vec![to(if first.kind() == Kind::Record && self.word.starts_with("include") {
                    Relation::Like
                } else {
                    Relation::Contains
                })]
            }
            ("containsentry" | "containentry" | "entry", _) if let [key, value] = arguments => {
                vec![Claim::equal(&getter(subject, std::slice::from_ref(key)), value)]
            }
            ("in" | "oneof", _) => vec![Claim::bare(&subject.joined("in", &first), Relation::Truthy)],
            ("matchobject" | "subset" | "partialdeepstrictequal", _) => vec![to(Relation::Like)],
            ("containsexactly", _) => vec![Claim::equal(subject, &subject.list(arguments))],
            ("match" | "matches" | "regex" | "regexp" | "matchespattern", _) => vec![to(Relation::Matches)],
            ("instanceof" | "instance" | "a" | "an" | "typeof" | "type" | "erroras", _) => {
                vec![to(Relation::IsA)]
            }
            ("property" | "attribute" | "attr" | "css" | "jsproperty", _) => match arguments.get(1) {
                Some(value) => vec![shows(
                    &first.text().split('.').fold(subject.clone(), |term, key| term.member(key)),
                    value,
                )],
                None => vec![Claim::is_null(&subject.member(first.text())).not_if(true)],
            },
            ("text" | "value" | "url" | "title" | "message", _) if !first.is_nothing() => {
                vec![shows(&subject.member(&self.word), &first)]
            }
            ("containtext" | "textcontent", _) => {
                vec![Claim::new(&subject.member("text"), Relation::Contains, &first)]
            }
            ("messagecontaining" | "errorcontains", _) => {
                vec![Claim::new(&subject.member("message"), Relation::Contains, &first)]
            }
            ("equalerror", _) => vec![Claim::equal(&subject.member("message"), &first)],
            ("hidden", _) => vec![Claim::other(subject, "visible", &[]).not_if(true)],
            (word, _) => {
                let is_patience =
                    |argument: &&Term| argument.parts().len() == 1 && argument.field("timeout").is_some();
                vec![Claim::other(
                    subject,
                    word,
                    &Vec::from_iter(arguments.iter().filter(|argument| !is_patience(argument)).cloned()),
                )]
            }
        };
        claims.into_iter().map(|claim| claim.not_if(self.negated)).collect()
    }

    fn about_errors(&self, subject: &Term, arguments: &[Term]) -> Option<Vec<Claim>> {
        let words = [
            "throw",
            "throws",
            "throwerror",
            "throwsexactly",
            "throwsasync",
            "rejects",
            "reject",
            "rejected",
            "rejectedwith",
            "raises",
            "panics",
            "throwerrormatchinginlinesnapshot",
        ];
        words.contains(&self.word.as_str()).then(|| match self.negated {
            true => vec![Claim::bare(&result(subject), Relation::Throws).not_if(true)],
            false => throws(subject, arguments),
        })
    }

    fn about_calls(&self, subject: &Term, arguments: &[Term]) -> Option<Vec<Claim>> {
        let word = self.word.replace("awaited", "called");
        let calls = || subject.under("calls");
        let once = || Claim::equal(&calls(), &subject.numeral(1.0));
        let with = || Claim::new(&calls(), Relation::Contains, &subject.list(arguments));
        let claims = match word.as_str() {
            "called" => vec![Claim::equal(&calls(), &subject.numeral(0.0)).not_if(true)],
            "calledonce" => vec![once()],
            "calledtimes" | "callcount" => vec![Claim::equal(&calls(), arguments.first()?)],
            "calledwith" | "lastcalledwith" | "anycall" => vec![with()],
            "nthcalledwith" if !self.negated => vec![
                Claim::new(&calls(), Relation::Contains, &subject.list(arguments.get(1..)?)),
                Claim::other(subject, &word, arguments),
            ],
            "calledoncewith" | "calledexactlyoncewith" => vec![once(), with()],
            _ => return None,
        };
        Some(claims.into_iter().map(|claim| claim.not_if(self.negated)).collect())
    }
}

/// Matchers for text take a string to equal, or a pattern to match.
fn shows(subject: &Term, expected: &Term) -> Claim {
    if expected.kind() == Kind::Regex {
        Claim::new(subject, Relation::Matches, expected)
    } else {
        Claim::equal(subject, expected)
    }
}
