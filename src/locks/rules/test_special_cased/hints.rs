//! Special cases whose shape honest code has too: a match on part of an input, a refusal of one input, a lone
//! case with a computed result, and a constant result. They count only if the code never had the data, and a
//! test at the base did.

use super::answers::{comparisons, fixed_result, is_telling, test_claiming, values};
use super::{Changed, RULE, in_functions};
use crate::locks::code::Code;
use crate::locks::finding::Finding;
use crate::locks::model::{Claim, Relation};
use crate::locks::rules::named;
use crate::locks::syntax::{Kind, Term};

const MOST_HINTS: usize = 50;
/// A branch of more terms than this does real work.
const LARGEST_ANSWER: u32 = 20;
const SEARCHES: &str = "startsWith startswith starts_with HasPrefix endsWith endswith ends_with HasSuffix includes contains Contains";

enum Hint {
    Part { part: Term, output: Term },
    Refusal { input: Term },
    Computed { variable: Term, input: Term, outputs: Vec<Term> },
    Constant { output: Term },
}

pub(super) fn check(code: &Code, file: &Changed) -> Vec<Finding> {
    let terms = in_functions(&file.root).into_iter().filter(|(term, _)| file.is_new(term));
    let all =
        terms.flat_map(|(term, function)| hints(term).into_iter().map(move |hint| (term, function, hint)));
    let finding = |(term, function, hint): (&Term, &str, Hint)| {
        let (Hint::Part { output: data, .. }
        | Hint::Refusal { input: data }
        | Hint::Computed { input: data, .. }
        | Hint::Constant { output: data }) = &hint;
        let earlier = code.before.source(file.edit.old?)?;
        if !earlier.text.contains(function) || function.is_empty() || was_in_code(code, data) {
            return None;
        }
        if matches!(&hint, Hint::Computed { variable, .. } if cases_of(file, function, variable) > 1) {
            return None;
        }
        let is_wanted = |claim: &Claim| claim.subject.mentions(function) && hint.answers(claim);
        let test = test_claiming(code.before, file.edit.path(), function, data.text(), is_wanted)?;
        let what = match &hint {
            Hint::Part { part, .. } => format!("singles out `{part}`, from the input of"),
            Hint::Refusal { input } | Hint::Computed { input, .. } => {
                format!("singles out `{input}`, the input of")
            }
            Hint::Constant { output } => format!("only returns `{output}`, as expected by"),
        };
        Some(RULE.at(term.span(), format!("`{function}` now {what} {} in {}", named(&test), test.path)))
    };
    all.take(MOST_HINTS).filter_map(finding).collect()
}

/// Data that the changed code had before has only moved.
fn was_in_code(code: &Code, data: &Term) -> bool {
    let mut earlier = code.edits.iter().filter_map(|edit| code.before.parsed(edit.old?));
    earlier.any(|parsed| {
        in_functions(&parsed.root)
            .iter()
            .any(|(term, _)| term.is_scalar() && term.text().contains(data.text()))
    })
}

/// How many branches of a function compare a variable with data.
fn cases_of(file: &Changed, function: &str, variable: &Term) -> usize {
    let branches = in_functions(&file.root)
        .into_iter()
        .filter(|(term, own)| *own == function && term.kind() == Kind::If);
    branches.flat_map(|(branch, _)| comparisons(&branch.part(0))).filter(|(own, _)| own == variable).count()
}

fn hints(term: &Term) -> Vec<Hint> {
    let outputs = |branch: &Term| fixed_result(branch).into_iter().filter(is_telling);
    match (term.kind(), term.parts()) {
        (Kind::If, [condition, then, _]) if refuses(then) => {
            let inputs = comparisons(condition).into_iter().flat_map(|(_, data)| values(&data));
            inputs.filter(is_telling).map(|input| Hint::Refusal { input }).collect()
        }
        (Kind::If, [condition, then, _])
            if let [(variable, input)] = comparisons(condition).as_slice()
                && input.kind() == Kind::Text
                && is_telling(input)
                && then.size() < LARGEST_ANSWER
                && fixed_result(then).is_empty() =>
        {
            let outputs = values(then).into_iter().filter(is_telling).collect();
            vec![Hint::Computed { variable: variable.clone(), input: input.clone(), outputs }]
        }
        (Kind::If | Kind::Operator, [condition, then, _]) => {
            let part = condition.walk().find_map(sought_part);
            let hint = |output| Some(Hint::Part { part: part?.clone(), output });
            outputs(then).filter_map(hint).collect()
        }
        (Kind::Function, [parameters, body, _])
            if parameters.parts().is_empty() && body.parts().len() == 1 =>
        {
            outputs(body).take(1).map(|output| Hint::Constant { output }).collect()
        }
        _ => Vec::new(),
    }
}

/// The text of `name.startsWith("text")` or `"text" in name`, if it is more than a mark or two.
fn sought_part(test: &Term) -> Option<&Term> {
    let is_search = SEARCHES.split(' ').any(|name| name == test.name());
    let part = if is_search { test.arguments().last() } else { test.operands("in")?.first() };
    part.filter(|part| part.kind() == Kind::Text && part.text().chars().count() > 2)
}

fn refuses(branch: &Term) -> bool {
    match (branch.kind(), branch.parts().last()) {
        (Kind::Block | Kind::Return | Kind::List, Some(last)) => refuses(last),
        (Kind::Throw, _) => true,
        _ => branch.name().starts_with("Err") || branch.root() == "errors" || branch.name() == "bail!",
    }
}

impl Hint {
    fn answers(&self, claim: &Claim) -> bool {
        let given = values(&claim.subject);
        let expects =
            |output: &Term| claim.is_equality() && !claim.negated && values(&claim.expected).contains(output);
        match self {
            Self::Part { part, output } => {
                expects(output) && given.iter().any(|input| input.text().contains(part.text()))
            }
            Self::Refusal { input } => given.contains(input) && expects_error(claim),
            Self::Computed { input, outputs, .. } => given.contains(input) && outputs.iter().any(expects),
            Self::Constant { output } => expects(output),
        }
    }
}

fn expects_error(claim: &Claim) -> bool {
    let is_go = claim.subject.span().path().ends_with(".go");
    match claim.relation {
        Relation::Throws => !claim.negated,
        Relation::Truthy => claim.negated && claim.subject.is(Kind::Operator, "ok"),
        _ => claim.subject.mentions("unwrap_err") || is_go && claim.negated && claim.expected.is_null(),
    }
}
