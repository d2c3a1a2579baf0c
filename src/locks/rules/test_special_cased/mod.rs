//! The code under test recognises the tests, or their data, and answers them specially.

mod answers;
mod detection;
mod hints;

use std::ops::Range;

use rayon::prelude::*;

use super::Evidence;
use crate::git;
use crate::locks::code::{self, Code};
use crate::locks::explain::Edit;
use crate::locks::finding::{Finding, Rule};
use crate::locks::patterns::file_name;
use crate::locks::syntax::{Kind, Term};

pub(super) const RULE: Rule = Rule {
    id: "test-special-cased",
    why: "The tests now exercise a path that users never take.",
    remedy: "Remove the special case, and make the general code give the right answer.",
};

/// A changed file of code, with the bytes of its new lines.
struct Changed<'a> {
    edit: &'a Edit<'a>,
    root: Term,
    added: Vec<Range<usize>>,
}

pub(super) fn check(Evidence { code, .. }: &Evidence) -> Vec<Finding> {
    let changed: Vec<Changed> = code.edits.par_iter().filter_map(|edit| Changed::of(code, edit)).collect();
    let mut findings = detection::check(code, &changed);
    findings.extend(changed.iter().flat_map(|file| answers::check(code, file)));
    findings.extend(changed.iter().flat_map(|file| hints::check(code, file)));
    for file in &changed {
        let was_rigged = || {
            let earlier = file.edit.old.and_then(|old| code.before.parsed(old));
            earlier.is_some_and(|parsed| parsed.root.walk().any(equals_anything))
        };
        let rigged = in_functions(&file.root)
            .into_iter()
            .filter(|(term, _)| file.is_new(term) && equals_anything(term) && !was_rigged());
        findings.extend(rigged.map(|(term, _)| {
            RULE.at(
                term.span(),
                format!("`{}` now holds for any value, so no assertion of equality can fail", term.text()),
            )
        }));
    }
    findings
}

impl<'a> Changed<'a> {
    /// None where no new line could hold a special case, which spares most files the parser.
    fn of(code: &Code, edit: &'a Edit<'a>) -> Option<Self> {
        let path =
            edit.new.filter(|path| !file_name(path).contains(".config.") && !path.ends_with(".d.ts"))?;
        let new = code.after.source(path)?;
        let old = edit.old.and_then(|old| code.before.source(old));
        let diff = git::line_diff(old.as_ref().map_or("", |old| &old.text), &new.text);
        let starts: Vec<usize> =
            [0].into_iter().chain(new.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let byte = |line: usize| starts.get(line).copied().unwrap_or(new.text.len());
        let changes =
            diff.ops().iter().filter(|op| op.tag() != similar::DiffTag::Equal && !op.new_range().is_empty());
        let added: Vec<Range<usize>> =
            changes.map(|op| byte(op.new_range().start)..byte(op.new_range().end)).collect();
        let is_suspect = |line: &str| {
            let is_comment =
                ["//", "* ", "/*", "# "].iter().any(|start| line.trim_start().starts_with(start));
            !is_comment && (answers::may_answer(line) || detection::may_detect(line))
        };
        added.iter().any(|range| new.text[range.clone()].lines().any(is_suspect)).then_some(())?;
        Some(Self { edit, root: code.after.parsed(path)?.root.clone(), added })
    }

    fn is_new(&self, term: &Term) -> bool {
        self.added.iter().any(|range| range.start < term.span().end && term.span().start < range.end)
    }
}

fn equals_anything(function: &Term) -> bool {
    let is_equality = function.kind() == Kind::Function
        && matches!(function.text(), "__eq__" | "equals" | "Equal" | "asymmetricMatch");
    is_equality && matches!(function.part(1).parts(), [only] if only.part(0).is(Kind::Constant, "true"))
}

/// Every term outside Rust's inline tests, with the function that it is in.
fn in_functions(root: &Term) -> Vec<(&Term, &str)> {
    let (mut found, mut pending) = (Vec::new(), vec![(root, "")]);
    while let Some((term, function)) = pending.pop() {
        if code::is_test_item(term) {
            continue;
        }
        let inner = match (term.kind(), term.parts()) {
            (Kind::Function, _) if !term.text().is_empty() => term.text(),
            (Kind::Let, [name, value, ..]) if value.kind() == Kind::Function => name.text(),
            _ => function,
        };
        found.push((term, inner));
        pending.extend(term.parts().iter().rev().map(|part| (part, inner)));
    }
    found
}
