//! The chains by which MockMvc and REST Assured check a response.

use super::java::hamcrest;
use crate::locks::model::matchers::Matcher;
use crate::locks::model::{Claim, Relation};
use crate::locks::syntax::{Kind, Term};

pub(super) fn claims(links: &[&Term]) -> Vec<Claim> {
    let expectations = links.iter().filter(|link| link.name().starts_with("andExpect"));
    expectations.flat_map(|link| mock_mvc(link)).chain(rest_assured(links)).collect()
}

/// `get("/books").then().statusCode(200).body("size()", equalTo(1))`
fn rest_assured(links: &[&Term]) -> Vec<Claim> {
    let Some(start) = links.iter().position(|link| link.name() == "then" && link.parts().len() == 1) else {
        return Vec::new();
    };
    let expectation = |link: &Term, given: &[Term]| {
        let Some((expected, place)) = given.split_last() else { return Vec::new() };
        let subject = link.derive(Kind::Call, "", [&[links[start].member(link.name())], place].concat());
        match expected.kind() {
            Kind::Call if expected.receiver().is_none_or(|owner| owner.name().ends_with("Matchers")) => {
                hamcrest(&subject, expected, false)
            }
            _ => vec![Claim::equal(&subject, expected)],
        }
    };
    let checks = links[start + 1..].iter().take_while(|link| link.name() != "extract");
    checks
        .filter(|link| matches!(link.name(), "statusCode" | "body" | "header" | "contentType" | "cookie"))
        .flat_map(|link| link.arguments().chunks(2).flat_map(|given| expectation(link, given)))
        .collect()
}

/// `mvc.perform(…).andExpect(status().isOk())`
fn mock_mvc(link: &Term) -> Vec<Claim> {
    let Some(request) = link.links().into_iter().rfind(|link| !link.name().starts_with("and")) else {
        return Vec::new();
    };
    let expectation = |expected: &Term| {
        let part = expected.receiver().unwrap_or(expected);
        let subject =
            part.derive(Kind::Call, "", [&[request.member(part.name())], part.arguments()].concat());
        let matcher = Matcher::named(expected.name());
        match (matcher.word.as_str(), expected.arguments()) {
            (class, []) if class.contains("xx") => {
                vec![Claim::new(&subject, Relation::Like, &expected.leaf(Kind::Name, expected.name()))]
            }
            (status, []) if part.name() == "status" => {
                vec![Claim::equal(&subject, &expected.leaf(Kind::Text, status))]
            }
            ("value" | "string", [value]) => vec![Claim::equal(&subject, value)],
            (_, arguments) => matcher.claims(&subject, arguments),
        }
    };
    link.arguments().iter().flat_map(expectation).collect()
}
