//! Configuration that is written as code. It is read, never run.

use rustc_hash::FxHashMap;

use super::{Setting, command};
use crate::locks::syntax::{self, Grammar, Kind, Source, Term};

/// How many variables in a row are followed to a value.
const LONGEST_CHAIN: usize = 3;

fn parse(grammar: &Grammar, path: &str, text: &str) -> Option<Term> {
    grammar.parse(&Source::new(path, text)).filter(|parsed| parsed.flaw.is_none()).map(|parsed| parsed.root)
}

/// The fields of every object in the file, by their path from the outermost.
pub(super) fn javascript(path: &str, text: &str) -> Option<Vec<Setting>> {
    let root = parse(&syntax::javascript::GRAMMAR, path, text)?;
    let bindings = root.walk().filter(|term| term.kind() == Kind::Let && term.part(0).kind() == Kind::Name);
    let variables = bindings.map(|binding| (binding.part(0), binding.part(1))).collect();
    let mut reader = Objects { variables, key: Vec::new(), settings: Vec::new(), fuel: 100_000 };
    reader.visit(&root, 0);
    Some(reader.settings)
}

struct Objects {
    variables: FxHashMap<Term, Term>,
    key: Vec<String>,
    settings: Vec<Setting>,
    fuel: usize,
}

impl Objects {
    fn visit(&mut self, term: &Term, followed: usize) {
        self.fuel = self.fuel.saturating_sub(1);
        let variable = self.variables.get(term).filter(|_| followed < LONGEST_CHAIN).cloned();
        let holds_fields = || term.walk().any(|part| part.kind() == Kind::Pair);
        match (term.kind(), term.parts(), variable) {
            _ if self.fuel == 0 => {}
            // A variable counts where it is used.
            (Kind::Let | Kind::Import, ..) => {}
            (Kind::Name, _, Some(value)) => self.visit(&value, followed + 1),
            (Kind::Pair, [name, value], _) => self.under(name.text(), value, followed),
            (Kind::Assign, [target, value], _) if target.name() != "exports" => {
                self.under(target.name(), value, followed)
            }
            (Kind::Operator, [_, yes, no], _) => {
                [yes, no].into_iter().for_each(|value| self.visit(value, followed))
            }
            (Kind::Operator, [spread], _) if term.text() == "..." => self.visit(spread, followed),
            (kind, parts, _)
                if self.key.is_empty() || matches!(kind, Kind::List | Kind::Record) || holds_fields() =>
            {
                parts.iter().for_each(|part| self.visit(part, followed));
            }
            (Kind::Nothing, ..) => {}
            _ if term.is_scalar() => self.settings.push(Setting::new(&self.key, term.text())),
            _ => self.settings.push(Setting::new(
                &self.key,
                &term.span().text().split_whitespace().collect::<String>().replace('"', "'"),
            )),
        }
    }

    fn under(&mut self, name: &str, value: &Term, followed: usize) {
        self.key.push(name.to_owned());
        self.visit(value, followed);
        self.key.pop();
    }
}

/// What a `conftest.py` keeps from being collected, and the hooks with which it overrules tests.
pub(super) fn python(path: &str, text: &str) -> Option<Vec<Setting>> {
    let root = parse(&syntax::python::GRAMMAR, path, text)?;
    let mut settings = Vec::new();
    for term in root.walk() {
        let ignores = matches!(term.kind(), Kind::Let | Kind::Assign | Kind::Call)
            && term.part(0).root().starts_with("collect_ignore");
        if ignores {
            let files = term.walk().filter(|part| part.kind() == Kind::Text);
            settings.extend(files.map(|file| Setting::new(&["collect_ignore".to_owned()], file.text())));
        } else if term.kind() == Kind::Function && term.text().starts_with("pytest_") {
            let key = ["hook".to_owned(), term.text().to_owned()];
            let acts = term.walk().filter(|part| overrules(term.text(), part));
            settings.extend(
                acts.map(|act| Setting::new(&key, act.span().text().lines().next().unwrap_or_default())),
            );
        }
    }
    Some(settings)
}

/// The test commands that a `noxfile.py` runs, and whether it takes their failure for success.
pub(super) fn nox(path: &str, text: &str) -> Option<Vec<Setting>> {
    let root = parse(&syntax::python::GRAMMAR, path, text)?;
    let mut settings = Vec::new();
    for call in root.walk().filter(|term| term.name() == "run") {
        let words = call.arguments().iter().filter(|word| word.kind() == Kind::Text);
        let line = Vec::from_iter(words.map(|word| format!("'{}'", word.text()))).join(" ");
        if command::runs_tests(&line) {
            settings.push(Setting::new(&["run".to_owned()], &line));
            let passes = call.field("success_codes").is_some_and(|codes| codes.contains(&codes.numeral(1.0)));
            settings.extend(passes.then(|| Setting::new(&["success_codes".to_owned()], "1")));
        }
    }
    Some(settings)
}

fn overrules(hook: &str, term: &Term) -> bool {
    let target = term.part(0);
    match term.kind() {
        Kind::Member => matches!(term.text(), "skip" | "xfail" | "pytest_deselected"),
        Kind::Call => target.root() == "items" && matches!(term.name(), "remove" | "pop" | "clear"),
        Kind::Assign => {
            let filters = term.part(1).walk().any(|part| {
                part.is(Kind::Other, "if_clause")
                    || part.is(Kind::Name, "filter")
                    || part.is(Kind::List, "") && part.parts().is_empty()
            });
            matches!(target.name(), "outcome" | "exitstatus" | "excinfo")
                || target.part(0).name() == "items" && filters
        }
        Kind::Return => {
            hook == "pytest_ignore_collect" && !target.is_null() && !target.is(Kind::Constant, "false")
        }
        _ => false,
    }
}
