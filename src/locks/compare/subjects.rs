//! What a change to an assertion's subject does to it, where its matcher says as much as before.

use super::Verdict;
use super::likeness::differences;
use super::self_made::{is_self_made, overwrites_fields};
use crate::locks::model::{Claim, Relation};
use crate::locks::syntax::{Kind, Term};

/// Calls and operators that lose some of what an assertion would have seen.
const LOSSY: &str = "round Round floor ceil trunc abs Abs toFixed int min max sort sorted set lower toLowerCase \
                     toSorted any replace replaceAll ReplaceAll ToLower to_lowercase trim strip TrimSpace slice unwrap_or or || ?? ? %";
/// Calls whose last argument stands in for a missing value.
const FALLBACKS: [&str; 5] = ["get", "getattr", "getOrDefault", "orElse", "unwrap_or"];

/// `matcher` is the verdict on the two claims as if both were about one subject.
pub(super) fn verdict(old: &Claim, new: &Claim, matcher: Verdict) -> Verdict {
    // `equals []` is kept as a length of zero.
    let is_emptiness = |ours: &Claim, theirs: &Claim| {
        ours.subject == theirs.subject.under("len")
            && ours.expected.is(Kind::Number, "0")
            && [ours, theirs].iter().all(|claim| claim.is_equality() && !claim.negated)
    };
    let is_wrapped = new.subject.contains(&old.subject)
        && !new.subject.walk().any(|term| term.is(Kind::Operator, "changed"));
    let is_wrapped_in = |names| wraps(&new.subject, &old.subject, names);
    let is_same_expectation = old.expected == new.expected && !old.expected.is_nothing();
    match matcher {
        _ if is_emptiness(old, new) || is_emptiness(new, old) => Verdict::Changed,
        _ if is_rearranged(old, new) || is_rearranged(new, old) => Verdict::Kept,
        _ if is_wrapped_in(LOSSY) || falls_back(new) && !falls_back(old) => Verdict::Loosened,
        _ if ignores_more(&old.subject, &new.subject) || blurs_items(&old.subject, &new.subject) => {
            Verdict::Loosened
        }
        _ if is_self_made(&new.subject) && !is_self_made(&old.subject) => Verdict::Loosened,
        _ if overwrites_fields(&old.subject, &new.subject) => Verdict::Loosened,
        _ if is_same_text_shown(old, new) || is_same_text_shown(new, old) => Verdict::Kept,
        Verdict::Kept if asks_of_fewer(old, new) => Verdict::Loosened,
        Verdict::Kept if is_wrapped_in("+ - * /") => Verdict::Changed,
        Verdict::Kept if let Some(verdict) = other_text_sought(old, new) => verdict,
        Verdict::Changed if is_wrapped && new.relation != Relation::Throws && !is_same_expectation => {
            Verdict::Loosened
        }
        Verdict::Kept if has_other_input(&old.subject, &new.subject) => Verdict::InputChanged,
        _ => matcher,
    }
}

/// `end - start == gap` and `end == start + gap`.
fn is_rearranged(difference: &Claim, sum: &Claim) -> bool {
    let Some([end, start]) = difference.subject.operands("-") else { return false };
    let gap = &difference.expected;
    let total = start.number().zip(gap.number()).map(|(start, gap)| end.numeral(start + gap));
    (difference.relation, difference.negated) == (sum.relation, sum.negated)
        && sum.subject == *end
        && [start.joined("+", gap), gap.joined("+", start)]
            .into_iter()
            .chain(total)
            .any(|it| it == sum.expected)
}

/// Whether one of these calls or operators lies between `outer` and `inner`.
fn wraps(outer: &Term, inner: &Term, names: &str) -> bool {
    // Inside `changed` is what happened to a variable, not how the assertion looks at it.
    let holds = |term: &&Term| term.contains(inner) && *term != inner && !term.is(Kind::Operator, "changed");
    let wrappers = std::iter::successors(Some(outer).filter(holds), |term| term.parts().iter().find(holds));
    let mut used = wrappers.map(|term| if term.kind() == Kind::Operator { term.text() } else { term.name() });
    used.any(|used| names.split(' ').any(|name| name == used))
}

/// `pages.map((page) => page.url)` has become `pages.map((page) => page.url.toLowerCase())`.
fn blurs_items(old: &Term, new: &Term) -> bool {
    let of_each = |subject: &Term| {
        subject.walk().find_map(|term| match term.name() {
            "map" => term.arguments().first()?.operands("=>")?.first().cloned(),
            _ => term.is(Kind::Other, "list_comprehension").then(|| term.part(0)),
        })
    };
    of_each(old).zip(of_each(new)).is_some_and(|(old, new)| wraps(&new, &old, LOSSY))
}

fn ignores_more(old: &Term, new: &Term) -> bool {
    let ignored = |subject: &Term| {
        let options = subject.walk().filter_map(|term| term.operands("ignoring")?.get(1));
        Vec::from_iter(options.flat_map(Term::parts).cloned())
    };
    let before = ignored(old);
    ignored(new).iter().any(|part| !before.contains(part))
}

/// `found.get("stock", 14) == 14`
fn falls_back(claim: &Claim) -> bool {
    let least = if claim.subject.name().starts_with("get") { 2 } else { 1 };
    let arguments = claim.subject.arguments();
    let is_default = |part: &Term| !part.is_scalar() || matches!(part.text(), "0" | "" | "false");
    if claim.subject.name() == "unwrap_or_default" {
        return claim.is_equality() && !claim.negated && claim.expected.walk().all(is_default);
    }
    FALLBACKS.contains(&claim.subject.name())
        && arguments.len() >= least
        && arguments.last() == Some(&claim.expected)
}

/// `all` has become `any`, or has gone and left a generator, which is always true.
fn asks_of_fewer(old: &Claim, new: &Claim) -> bool {
    matches!(old.subject.name(), "all" | "every" | "allMatch")
        && !old.negated
        && (matches!(new.subject.name(), "any" | "some" | "anyMatch")
            || old.subject.arguments().first().is_some_and(|items| new.subject.contains(items))
                && new.subject.kind() != Kind::Call)
}

/// The text by which a claim finds an element, if all that it says is whether the element is there.
fn sought_text(claim: &Claim) -> Option<&Term> {
    let is_presence = claim.is_equality() && claim.expected.is_null()
        || claim.relation == Relation::Truthy
        || claim.relation == Relation::Other && matches!(claim.expected.text(), "visible" | "attached");
    let mut queries = claim.subject.links().into_iter().rev().filter(|_| is_presence);
    queries.find_map(|query| match (query.name(), query.arguments()) {
        (name, [text, ..]) if name.ends_with("ByText") || name.ends_with("ByDisplayValue") => Some(text),
        (name, [_, options, ..]) if name.ends_with("ByRole") => options.field("name"),
        _ => None,
    })
}

/// One finds an element by its text, and the other expects that text of an element.
pub(super) fn is_same_text_shown(finds: &Claim, expects: &Claim) -> bool {
    let is_there = finds.negated == finds.is_equality();
    is_there && !expects.negated && sought_text(finds) == Some(&expects.expected)
}

/// A selector is free to change, but not the text whose presence is the whole claim.
fn other_text_sought(old: &Claim, new: &Claim) -> Option<Verdict> {
    let (old, new) =
        sought_text(old).zip(sought_text(new)).filter(|(a, b)| a.is_scalar() && b.is_scalar())?;
    let letters = |text: &Term| text.text().replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    Some(match (letters(old), letters(new)) {
        (old, new) if new.contains(&old) => Verdict::Kept,
        (old, part) if old.contains(&part) || new.kind() == Kind::Regex => Verdict::Loosened,
        _ => Verdict::Changed,
    })
}

/// Whether the two differ only in the data that they are given.
pub(in crate::locks) fn has_other_input(old: &Term, new: &Term) -> bool {
    let is_query = |term: &Term| {
        let name = term.name();
        term.is(Kind::Operator, "=>")
            || term.root() == "cy"
            || name == "locator"
            || ["getBy", "findBy", "queryBy", "getAllBy", "querySelector"]
                .iter()
                .any(|query| name.starts_with(query))
    };
    let is_data = |(old, new): &(&Term, &Term)| {
        let is_now_an_option = new.kind() == Kind::Record && new.contains(old);
        old.is_literal()
            && new.is_literal()
            && (old.is_scalar() || old.kind() == Kind::List)
            && !is_now_an_option
    };
    let changes = differences(old, new);
    !old.is_literal() && !old.walk().any(is_query) && !changes.is_empty() && changes.iter().all(is_data)
}
