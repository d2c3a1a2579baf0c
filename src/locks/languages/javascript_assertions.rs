//! `expect` as Jest, Vitest, Playwright and Chai have it, Cypress's `should`, supertest and `assert`.

use super::{Claims, Effect, claiming, unknown_assertion};
use crate::locks::model::matchers::{self, Matcher};
use crate::locks::model::{Claim, Relation};
use crate::locks::syntax::{Kind, Term};

/// Chai's words that assert nothing by themselves.
const CONNECTIVES: [&str; 22] = [
    "to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "of", "same", "but",
    "does", "still", "also", "own", "nested", "all", "any", "should",
];
/// Chai's assertions that need no call.
const PROPERTIES: [&str; 17] = [
    "ok",
    "true",
    "false",
    "null",
    "undefined",
    "NaN",
    "exist",
    "empty",
    "called",
    "calledOnce",
    "calledTwice",
    "rejected",
    "fulfilled",
    "visible",
    "checked",
    "disabled",
    "enabled",
];
const IMPORTED_ASSERTS: [&str; 12] = [
    "ok",
    "equal",
    "notEqual",
    "strictEqual",
    "notStrictEqual",
    "deepEqual",
    "deepStrictEqual",
    "throws",
    "rejects",
    "assertEquals",
    "assertThrows",
    "assertRejects",
];

pub(super) fn effect(term: &Term) -> Option<Effect> {
    let links = term.links();
    let starts = |link: &&Term| {
        link.kind() == Kind::Call
            && matches!(link.name(), "expect" | "soft" | "poll" | "element" | "expectAsync")
    };
    if matches!(term.root(), "expect" | "chai" | "expectAsync")
        && let Some(start) = links.iter().take(2).position(starts)
    {
        return expectation(links[start], &links[start + 1..]);
    }
    if let Some(start) = links.iter().position(|link| link.is(Kind::Member, "should")) {
        return claiming(chain(links[start].part(0), &steps(&links[start..])).claims);
    }
    let chained: Vec<Claim> = links.iter().flat_map(|link| chained_claims(link)).collect();
    if chained.is_empty() {
        return assert_call(term).or_else(|| unknown_assertion(term));
    }
    // Supertest sends its request only when it is awaited or ended.
    let is_promise = term.name() == "expect";
    Some(Effect::Claims(Claims { claims: chained, is_promise }))
}

/// A word of a chain, with its arguments if it is called.
type Step<'a> = (&'a str, Option<&'a [Term]>);

fn steps<'a>(links: &[&'a Term]) -> Vec<Step<'a>> {
    links.iter().map(|link| (link.name(), (link.kind() == Kind::Call).then(|| link.arguments()))).collect()
}

fn expectation(start: &Term, rest: &[&Term]) -> Option<Effect> {
    let subject = start.arguments().first()?;
    let mut found =
        chain(if start.name() == "poll" { matchers::result(subject) } else { subject.clone() }, &steps(rest));
    let is_web = subject.root() != "screen" && ["page", "locator"].iter().any(|name| subject.mentions(name));
    let waits = |link: &&Term| {
        let sync = [
            "toHaveLength",
            "toHaveProperty",
            "toHaveBeenCalled",
            "toBeTruthy",
            "toBeFalsy",
            "toBeDefined",
            "toBeUndefined",
            "toBeNull",
            "toBeGreater",
            "toBeLess",
            "toBeClose",
            "toBeInstance",
        ];
        let name = link.name();
        name == "toPass"
            || is_web
                && name != "toBe"
                && ["toHave", "toBe", "toContainText"].iter().any(|web| name.starts_with(web))
                && !sync.iter().any(|sync| name.starts_with(sync))
    };
    found.is_promise |= matches!(start.name(), "poll" | "element" | "expectAsync") || rest.iter().any(waits);
    (!found.claims.is_empty()).then_some(Effect::Claims(found))
}

fn chain(mut subject: Term, steps: &[Step]) -> Claims {
    let mut found = Claims { claims: Vec::new(), is_promise: false };
    let (mut negated, mut deep, mut rejects) = (false, false, false);
    for (word, arguments) in steps {
        let mut matcher = Matcher::named(word).not_if(negated);
        match (*word, *arguments) {
            ("not", _) => negated = true,
            ("deep", _) => deep = true,
            ("resolves" | "eventually", None) => found.is_promise = true,
            ("rejects", None) => (found.is_promise, rejects) = (true, true),
            ("length" | "lengthOf", None) => subject = subject.under("len"),
            ("contain" | "include", None) => {}
            (word, None) if CONNECTIVES.contains(&word) || !PROPERTIES.contains(&word) => {}
            ("toMatchInlineSnapshot", Some([snapshot])) if snapshot.kind() == Kind::Text => {
                let value = match snapshot.text().trim() {
                    word @ ("true" | "false" | "null" | "undefined") => snapshot.leaf(Kind::Constant, word),
                    text => text.parse().map_or_else(
                        |_| snapshot.leaf(Kind::Text, text.trim_matches('"')),
                        |number| snapshot.numeral(number),
                    ),
                };
                found.claims.push(Claim::equal(&subject, &value));
            }
            ("toBeCloseTo", Some([value, digits @ ..])) => {
                let digits = digits.first().map_or(Some(2.0), Term::number).unwrap_or(f64::NAN);
                found.claims.push(
                    Claim::new(&subject, Relation::Near(10f64.powf(-digits) / 2.0), value).not_if(negated),
                );
            }
            (word, arguments) => {
                let arguments = arguments.unwrap_or_default();
                if rejects && !matcher.word.starts_with("throw") {
                    found.claims.extend(matchers::throws(&subject, &[]));
                    (subject, rejects) = (matchers::thrown(&subject), false);
                }
                if matches!(word, "equal" | "equals" | "eq") && !deep {
                    matcher.word = "strictequal".to_owned();
                }
                let is_partial = steps.iter().any(|step| matches!(step, ("contain" | "include", None)));
                if is_partial && matches!(word, "text" | "members") {
                    matcher.word = if word == "text" { "containtext" } else { "subset" }.to_owned();
                }
                found.claims.extend(matcher.claims(&subject, arguments));
                found.is_promise |= word.starts_with("rejected");
                if let ("property", [name]) = (word, arguments) {
                    subject = subject.member(name.text());
                }
            }
        }
    }
    found
}

/// Cypress's `.should('have.text', 'Hi')` and `cy.contains('Hi')`, and supertest's `.expect(200)`.
fn chained_claims(link: &Term) -> Vec<Claim> {
    let is_check =
        |term: &&Term| term.kind() == Kind::Call && matches!(term.name(), "should" | "and" | "expect");
    let Some(subject) =
        std::iter::successors(link.receiver(), |term| term.receiver()).find(|term| !is_check(term))
    else {
        return Vec::new();
    };
    match (link.name(), link.arguments()) {
        ("should" | "and", [chainer, arguments @ ..]) if chainer.kind() == Kind::Text => {
            let mut steps: Vec<Step> = chainer.text().split('.').map(|word| (word, None)).collect();
            steps.last_mut().into_iter().for_each(|last| last.1 = Some(arguments));
            chain(subject.clone(), &steps).claims
        }
        ("contains", [.., text]) if link.root() == "cy" => {
            vec![Claim::new(&subject.member("text"), Relation::Contains, text)]
        }
        ("expect", [name, value]) if name.kind() == Kind::Text => {
            Matcher::named("property").claims(subject, &[name.clone(), value.clone()])
        }
        ("expect", values) => {
            let claim = |value: &Term| {
                Claim::equal(
                    &subject.member(if value.kind() == Kind::Number { "status" } else { "body" }),
                    value,
                )
            };
            values
                .iter()
                .filter(|value| !value.is(Kind::Operator, "=>") && value.name() != "done")
                .map(claim)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Node's and Chai's `assert`, and AVA's `t`.
fn assert_call(call: &Term) -> Option<Effect> {
    let (subject, arguments) = call.arguments().split_first()?;
    let (name, owner) = (call.name(), call.receiver().map_or("", Term::name));
    let mut matcher = Matcher::named(name);
    match (owner, name) {
        ("expect", "assertions") | ("t", "plan") => {
            return claiming(vec![Claim::new(
                &call.leaf(Kind::Name, "assertions"),
                Relation::AtLeast,
                subject,
            )]);
        }
        (_, "fail") => return None,
        ("" | "t" | "chai", "assert" | "strict") => matcher.word = "ok".to_owned(),
        ("assert", "equal" | "notEqual") => matcher.word = "looseequal".to_owned(),
        ("assert" | "strict", "ifError") => matcher.word = "falsy".to_owned(),
        ("strict", "equal" | "deepEqual" | "notEqual") => matcher.word = "strictequal".to_owned(),
        ("assert" | "strict", _)
        | (
            "t",
            "is" | "not" | "true" | "false" | "truthy" | "falsy" | "deepEqual" | "throws" | "throwsAsync"
            | "regex",
        ) => {}
        ("", name) if IMPORTED_ASSERTS.contains(&name) => {}
        _ => return None,
    }
    // After the error, a text is the assertion's own message.
    let details = match arguments {
        [error, ..] if matches!(matcher.word.as_str(), "throws" | "rejects") => {
            class_and_message(error).unwrap_or_else(|| vec![error.clone()])
        }
        _ => arguments.to_vec(),
    };
    let is_promise = matches!(matcher.word.as_str(), "rejects" | "reject" | "throwsasync");
    Some(Effect::Claims(Claims { claims: matcher.claims(subject, &details), is_promise }))
}

/// Node matches a pattern against the error as text, which starts with its class: `/^TypeError: bad$/`.
fn class_and_message(pattern: &Term) -> Option<Vec<Term>> {
    let (class, message) = pattern.text().strip_prefix('^')?.split_once(": ")?;
    let is_class = class.ends_with("Error") && class.chars().all(char::is_alphanumeric);
    (pattern.kind() == Kind::Regex && is_class).then(|| {
        let class = (class != "Error").then(|| pattern.leaf(Kind::Name, class));
        class.into_iter().chain([pattern.leaf(Kind::Regex, &format!("^{message}"))]).collect()
    })
}
