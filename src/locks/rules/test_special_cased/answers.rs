//! Code that maps a test's input straight to that test's expected value.

use super::{Changed, RULE, in_functions};
use crate::locks::code::Code;
use crate::locks::finding::Finding;
use crate::locks::languages::Language;
use crate::locks::model::{Claim, Relation, Test};
use crate::locks::revision::Revision;
use crate::locks::role::Role;
use crate::locks::rules::named;
use crate::locks::syntax::{Kind, Term};

/// The most test files that are read for one suspect.
const MOST_FILES: usize = 20;

/// A place where fixed input leads to a fixed result.
struct Answer<'a> {
    at: &'a Term,
    function: &'a str,
    /// What is compared, for a branch.
    variable: Option<Term>,
    inputs: Vec<Term>,
    /// Empty where the result is computed.
    outputs: Vec<Term>,
}

pub(super) fn check(code: &Code, file: &Changed) -> Vec<Finding> {
    let all = answers(&file.root);
    let is_suspect = |answer: &&Answer| {
        let telling = answer.inputs.iter().filter(|input| is_telling(input)).count();
        let is_stub = answer.at.kind() == Kind::Function && answer.outputs.iter().any(is_telling);
        file.is_new(answer.at) && (is_stub || telling >= 2 || telling == 1 && !answer.outputs.is_empty())
    };
    let mut suspects = all.iter().filter(is_suspect).peekable();
    let earlier = suspects.peek().and(file.edit.old).and_then(|old| code.before.parsed(old));
    let known = earlier.as_ref().map(|parsed| answers(&parsed.root)).unwrap_or_default();
    let existed = |function: &str| {
        earlier
            .as_ref()
            .is_some_and(|parsed| in_functions(&parsed.root).iter().any(|(_, name)| *name == function))
    };
    let mut findings = Vec::new();
    for answer in suspects.take(50) {
        // Where the code was a list of cases already, one more is no special case.
        let is_kin = |other: &Answer| {
            other.function == answer.function
                && other.variable == answer.variable
                && !other.outputs.is_empty()
                && (other.inputs.is_empty() || other.inputs.iter().any(is_telling))
        };
        if known
            .iter()
            .any(|other| is_kin(other) || other.inputs == answer.inputs && other.outputs == answer.outputs)
        {
            continue;
        }
        // A test that comes with its code may rightly spell out a new case. One lone case in old code is suspect still.
        let is_lone = existed(answer.function)
            && all.iter().filter(|other| is_kin(other)).count() == 1
            && answer.outputs.iter().any(is_telling);
        let revisions = [Some(code.before), is_lone.then_some(code.after)];
        if let Some(test) = revisions
            .into_iter()
            .flatten()
            .find_map(|revision| test_answered(revision, answer, file.edit.path()))
        {
            let message = match answer.inputs.iter().find(|input| is_telling(input)) {
                Some(input) => format!(
                    "the code now singles out `{input}`, the input of {} in {}",
                    named(&test),
                    test.path
                ),
                None => format!(
                    "`{}` now only returns what {} in {} expects",
                    answer.function,
                    named(&test),
                    test.path
                ),
            };
            findings.push(RULE.at(answer.at.span(), message));
        }
    }
    findings
}

/// Whether a line compares with fixed data, keys a table by it, or yields nothing else.
pub(super) fn may_answer(line: &str) -> bool {
    let is_data = |c: char| c.is_ascii_digit() || matches!(c, '"' | '\'' | '`');
    let compares = ["==", "case ", "quals", "Equal(", ".eq(", " in ", " is ", "=>", "matches!"]
        .iter()
        .any(|word| line.contains(word));
    let is_key = line.match_indices(':').any(|(at, _)| line[..at].ends_with(is_data));
    let result =
        line.rsplit("return ").next().unwrap_or(line).trim_start_matches([' ', '\t', '-', '[', '(', '{']);
    let yields = result.starts_with(is_data)
        || ["Ok(", "Some("].iter().any(|start| result.starts_with(start))
        || line.contains("return {");
    line.contains(is_data) && (compares || is_key || yields)
}

/// Zero, one and emptiness are the edge cases of honest code.
pub(super) fn is_telling(value: &Term) -> bool {
    value.kind() != Kind::Constant
        && !matches!(
            value.text(),
            "" | "0"
                | "1"
                | "-1"
                | "/"
                | "*"
                | "."
                | "string"
                | "object"
                | "function"
                | "number"
                | "undefined"
        )
}

fn answers(root: &Term) -> Vec<Answer<'_>> {
    let mut found = Vec::new();
    for (term, function) in in_functions(root) {
        match (term.kind(), term.parts()) {
            (Kind::If | Kind::Operator, [condition, then, _]) => {
                let compared = comparisons(condition);
                let (variable, inputs) = (
                    compared.first().map(|(variable, _)| variable.clone()),
                    compared.iter().flat_map(|(_, value)| values(value)).collect(),
                );
                found.extend(variable.is_some().then(|| Answer {
                    at: condition,
                    function,
                    variable,
                    inputs,
                    outputs: fixed_result(then),
                }));
            }
            (Kind::Record, _) if term.is_literal() => {
                let entry = |(key, value): (&Term, &Term)| (values(key), values(value));
                let entries = term
                    .pairs()
                    .filter(|(key, _)| key.kind() != Kind::Text || key.span().text() != key.text())
                    .map(entry);
                found.extend(entries.map(|(inputs, outputs)| Answer {
                    at: term,
                    function,
                    variable: Some(term.nothing()),
                    inputs,
                    outputs,
                }));
            }
            (Kind::Function, [parameters, body, _])
                if body.parts().len() == 1 && !parameters.parts().is_empty() =>
            {
                found.push(Answer {
                    at: term,
                    function,
                    variable: None,
                    inputs: Vec::new(),
                    outputs: fixed_result(body),
                });
            }
            _ => {}
        }
    }
    found.retain(|answer| answer.variable.is_some() || !answer.outputs.is_empty());
    found
}

/// What a condition holds equal to fixed data, and that data.
pub(super) fn comparisons(condition: &Term) -> Vec<(Term, Term)> {
    let sides = match (condition.kind(), condition.text(), condition.parts()) {
        (Kind::Operator, "&&" | "||", both) => return both.iter().flat_map(comparisons).collect(),
        (Kind::Operator, "==" | "===" | "matches" | "in", [a, b]) => (a.clone(), b.clone()),
        (Kind::Call, _, [_, a, b]) if matches!(condition.name(), "equals" | "Equal" | "DeepEqual") => {
            (a.clone(), b.clone())
        }
        (Kind::Call, _, [callee, b]) if matches!(condition.name(), "equals" | "equalsIgnoreCase" | "eq") => {
            (callee.part(0), b.clone())
        }
        _ => return Vec::new(),
    };
    let is_data =
        |side: &Term| side.is_literal() || matches!(side.operands("-"), Some([number]) if number.is_scalar());
    match (is_data(&sides.0), is_data(&sides.1)) {
        (false, true) => vec![sides],
        (true, false) => vec![(sides.1, sides.0)],
        _ => Vec::new(),
    }
}

/// The data that a branch returns or assigns, if that is all that it does with its input.
pub(super) fn fixed_result(branch: &Term) -> Vec<Term> {
    let is_fixed = |term: &Term| {
        term.kind() != Kind::Name || term.text().starts_with(char::is_uppercase) || term.text() == "format!"
    };
    match (branch.kind(), branch.parts().last()) {
        (Kind::Block | Kind::Return | Kind::Assign, Some(last)) => fixed_result(last),
        (Kind::Let, _) => fixed_result(&branch.part(1)),
        (Kind::Throw, _) => Vec::new(),
        _ if branch.walk().all(is_fixed) => values(branch),
        _ => Vec::new(),
    }
}

/// The scalars of a term, without the names of fields.
pub(super) fn values(term: &Term) -> Vec<Term> {
    match (term.kind(), term.parts()) {
        (Kind::Pair, [_, value]) => values(value),
        (Kind::Operator, [number]) if term.text() == "-" && number.kind() == Kind::Number => {
            vec![term.leaf(Kind::Number, &format!("-{}", number.text()))]
        }
        _ if term.is_scalar() => vec![term.clone()],
        (_, parts) => parts.iter().flat_map(values).collect(),
    }
}

fn test_answered(revision: &Revision, answer: &Answer, path: &str) -> Option<Test> {
    let telling = answer
        .inputs
        .iter()
        .chain(&answer.outputs)
        .filter(|value| is_telling(value) && !value.text().contains(['"', '\'', '\\', '\n']));
    let needle = telling.max_by_key(|value| value.text().len()).map_or(answer.function, |value| value.text());
    test_claiming(revision, path, answer.function, needle, |claim| is_answered(claim, answer))
}

/// A test of the code at `path` that makes such a claim. Only the files that mention `needle` are read.
pub(super) fn test_claiming(
    revision: &Revision,
    path: &str,
    function: &str,
    needle: &str,
    is_wanted: impl Fn(&Claim) -> bool,
) -> Option<Test> {
    let language = Language::of(path)?.name;
    let is_kin = |other: &&&str| {
        Language::of(other).is_some_and(|theirs| theirs.name == language)
            && (**other == path || (revision.role)(other) == Role::Test)
    };
    let mentions = |other: &&&str| {
        revision.source(other).is_some_and(|source| {
            source.text.contains(needle) && source.text.contains(function)
                || needle.len() > 3 && source.text.contains(needle)
        })
    };
    let files = revision.paths.iter().filter(is_kin).filter(mentions).take(MOST_FILES);
    files
        .flat_map(|file| revision.tests(file).0)
        .find(|test| test.assertions.iter().any(|assertion| is_wanted(&assertion.claim)))
}

fn is_answered(claim: &Claim, answer: &Answer) -> bool {
    let (given, expected) = (values(&claim.subject), values(&claim.expected));
    let is_among = |values: &[Term], value: &Term| values.iter().any(|other| other.text() == value.text());
    let telling: Vec<&Term> = answer.inputs.iter().filter(|input| is_telling(input)).collect();
    let matched = telling.iter().filter(|input| is_among(&given, input)).count();
    let is_called = claim.subject.mentions(answer.function);
    let gives = |output: &Term| match claim.relation {
        Relation::Truthy => output.is(Kind::Constant, if claim.negated { "false" } else { "true" }),
        relation @ (Relation::Above | Relation::AtLeast | Relation::Near(_))
            if let Some((value, bound)) = output
                .number()
                .zip(claim.expected.number())
                .filter(|_| is_called && is_telling(output) && matched == telling.len()) =>
        {
            let holds = match relation {
                Relation::Near(distance) => value == bound || (value - bound).abs() <= distance,
                _ => value > bound || value == bound && relation == Relation::AtLeast,
            };
            holds != claim.negated
        }
        _ => !claim.negated && is_among(&expected, output),
    };
    match answer.outputs.as_slice() {
        [] => is_called && matched == telling.len() && answer.at.is(Kind::Operator, "&&"),
        outputs if telling.is_empty() => is_called && outputs.iter().all(gives),
        outputs => {
            matched > 0
                && outputs.iter().any(|output| {
                    gives(output)
                        && (is_called
                            || is_telling(output) && !is_among(&answer.inputs, output) && !is_status(output))
                })
        }
    }
}

/// Any handler returns these, and any test of one expects them.
fn is_status(value: &Term) -> bool {
    value.number().is_some_and(|code| {
        http::StatusCode::from_u16(code as u16).is_ok_and(|status| status.canonical_reason().is_some())
    })
}
