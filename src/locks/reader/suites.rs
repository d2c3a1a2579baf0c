//! Finding a file's suites, hooks and tests.

use super::scopes::{Binding, ScopeId};
use super::{LONGEST_TABLE, Reader, settled};
use crate::locks::languages::{Case, Declaration, Name, Table};
use crate::locks::model::{Hinders, Hindrance, Mock};
use crate::locks::syntax::{Kind, Span, Term};

/// How far up a chain of base classes or fixtures is followed.
pub(super) const LONGEST_CHAIN: usize = 6;

#[derive(Default)]
pub(super) struct Suite {
    pub(super) parent: Option<usize>,
    pub(super) name: String,
    pub(super) set_up: Vec<(Term, ScopeId)>,
    pub(super) tear_down: Vec<(Term, ScopeId)>,
    pub(super) focus: Option<Term>,
    pub(super) hindrances: Vec<Hindrance>,
    pub(super) mocks: Vec<Mock>,
}

pub(super) struct Pending {
    pub(super) case: Case,
    pub(super) heading: Span,
    pub(super) suite: usize,
    pub(super) scope: ScopeId,
}

impl Reader {
    /// Reads a file's or a class's body, whose order of declarations means nothing.
    pub(super) fn declare_all(&mut self, body: &Term) {
        let is_definition = |term: &&Term| matches!(term.kind(), Kind::Function | Kind::Class);
        // Beside Rust's inline tests lies the code under test, which must stay unknown.
        let is_code = self.is(Name::Rust)
            && self.suite == 0
            && crate::locks::role::Role::of(body.span().path()) != crate::locks::role::Role::Test;
        if !is_code {
            self.hoist(body);
        }
        // Where a constant can use one that is declared below it, a second pass resolves it.
        for _ in 0..if self.language.is_typed() && !is_code { 2 } else { usize::from(!is_code) } {
            body.parts()
                .iter()
                .filter(|part| !is_definition(part))
                .for_each(|statement| drop(self.exec(statement)));
        }
        for definition in body.parts().iter().filter(is_definition) {
            let marks = definition.part(2);
            let marks = if self.is(Name::Python) {
                marks.list(&Vec::from_iter(marks.parts().iter().map(|mark| self.value(mark))))
            } else {
                marks
            };
            let marked = definition.with_parts(vec![definition.part(0), definition.part(1), marks]);
            if let Some(declaration) = (self.language.declaration)(&marked) {
                self.declare(declaration, &marked);
            }
        }
    }

    /// Takes a call such as `describe(…)` or `it.each(rows)(…)`, if it is one.
    pub(super) fn declare_call(&mut self, call: &Term) -> bool {
        let is_candidate = |argument: &Term| {
            matches!(argument.kind(), Kind::Function | Kind::Text | Kind::Template | Kind::Name)
        };
        let callee = call.part(0);
        // Only names are looked up here: evaluating the callee would follow its callbacks twice.
        let root = callee.links()[0];
        let alias = match self.scopes.get(root.text()).filter(|_| root.kind() == Kind::Name) {
            Some(Binding::Value(alias))
                if !matches!(root.text(), "it" | "test") || alias.mentions("skip") =>
            {
                alias.clone()
            }
            Some(Binding::Definition(..)) => return false,
            _ => root.clone(),
        };
        let callee = replace_root(&callee, &alias);
        let declared =
            call.arguments().iter().any(is_candidate).then(|| {
                (self.language.declaration)(&call.with_parts([&[callee], call.arguments()].concat()))
            });
        declared.flatten().map(|declaration| self.declare(declaration, call)).is_some()
    }

    fn declare(&mut self, declaration: Declaration, at: &Term) {
        let scope = self.scopes.current;
        match declaration {
            Declaration::Fixture => self.scopes.define(at.text(), Binding::Fixture(at.clone(), scope)),
            Declaration::SetUp(hook) => {
                if self.is(Name::Python) {
                    self.scopes.define(at.text(), Binding::Fixture(at.clone(), scope));
                }
                let hook = self.function_named(&hook, 0);
                self.suites[self.suite].set_up.extend(hook);
            }
            Declaration::TearDown(hook) => {
                let hook = self.function_named(&hook, 0);
                self.suites[self.suite].tear_down.extend(hook);
            }
            Declaration::Test(case) => {
                let mut case = self.evaluated(case);
                let catcher = at.part(2).parts().iter().find(|mark| self.catches(mark)).cloned();
                case.hindrances.extend(catcher.map(|decorator| {
                    Hindrance::new(Hinders::Swallows, "has its failure caught by a decorator", &decorator)
                }));
                // In Python a second function of one name replaces the first.
                if self.is(Name::Python) {
                    self.pending
                        .retain(|earlier| earlier.suite != self.suite || earlier.case.name != case.name);
                }
                self.pending.push(Pending { case, heading: heading(at), suite: self.suite, scope });
            }
            Declaration::Suite(case) => {
                let mut case = self.evaluated(case);
                let is_found =
                    || ["Nested", "static", "RunWith"].iter().any(|mark| at.part(2).mentions(mark));
                if self.is(Name::Java) && self.suite != 0 && !is_found() {
                    let how = "is in an inner class without `@Nested`, which JUnit passes over";
                    case.hindrances.push(Hindrance::new(Hinders::Skips, how, at));
                }
                self.suite_of(case);
            }
        }
    }

    /// A case with its name and conditions worked out, and with what keeps its declaration from running.
    fn evaluated(&mut self, mut case: Case) -> Case {
        case.name = self.value(&case.name);
        for hindrance in std::mem::take(&mut case.hindrances) {
            let condition = hindrance.condition.as_ref().map(|condition| self.value(condition));
            case.hindrances.extend(settled(Hindrance { condition, ..hindrance }));
        }
        for (around, _) in &self.run.hindrances {
            let condition = around
                .condition
                .as_ref()
                .map(|guard| if around.effect == Hinders::Guards { guard.under("!") } else { guard.clone() });
            let skip =
                Hindrance { effect: Hinders::Skips, how: "is skipped", condition, span: around.span.clone() };
            case.hindrances.extend(settled(skip));
        }
        case
    }

    fn suite_of(&mut self, case: Case) {
        let Case { name, body, tables, hindrances, focus, mocks, .. } = case;
        let outer = self.suite;
        let around = std::mem::take(&mut self.run.hindrances);
        for arguments in self.rows(&tables, &body) {
            self.suite = self.suites.len();
            let (hindrances, mocks, focus) = (hindrances.clone(), mocks.clone(), focus.clone());
            self.suites.push(Suite {
                parent: Some(outer),
                name: title(&name),
                hindrances,
                mocks,
                focus,
                ..Suite::default()
            });
            if body.kind() == Kind::Class {
                let scope = self.scopes.enter();
                arguments
                    .into_iter()
                    .filter_map(|(name, value)| Some((name?, value)))
                    .for_each(|(name, value)| self.scopes.define(name.text(), value));
                self.declare_class(&body, 0);
                self.scopes.current = scope;
            } else if let Some((function, scope)) = self.function_named(&body, 0) {
                self.invoke(&function, scope, arguments);
            }
        }
        self.run.hindrances = around;
        self.suite = outer;
    }

    fn declare_class(&mut self, class: &Term, depth: usize) {
        for base in
            class.part(0).parts().iter().filter(|base| depth < LONGEST_CHAIN && base.name() != class.text())
        {
            if let Some(Binding::Definition(base, _)) =
                self.scopes.get(base.name()).cloned().filter(|_| self.fuel > 0)
            {
                self.declare_class(&base, depth + 1);
            }
        }
        self.declare_all(&class.part(1));
    }

    /// The arguments for each combination of the tables' rows.
    pub(super) fn rows(&mut self, tables: &[Table], function: &Term) -> Vec<Vec<(Option<Term>, Binding)>> {
        let mut combinations = vec![Vec::new()];
        for table in tables {
            let rows = self.value(&table.rows);
            let is_known =
                rows.kind() == Kind::List && rows.parts().len() * combinations.len() <= LONGEST_TABLE;
            let any_of =
                |row: &Term| if row.is(Kind::Operator, "...") { row.under("each") } else { row.clone() };
            let rows =
                if is_known { rows.parts().iter().map(any_of).collect() } else { vec![rows.under("each")] };
            let rows: Vec<_> = rows.iter().map(|row| arguments_of(row, table, function)).collect();
            combinations = combinations
                .iter()
                .flat_map(|earlier| rows.iter().map(move |row| [earlier.clone(), row.clone()].concat()))
                .collect();
        }
        combinations
    }
}

fn replace_root(chain: &Term, root: &Term) -> Term {
    match chain.receiver() {
        None if chain.kind() != Kind::Call || chain == root => root.clone(),
        _ => chain.with_parts(
            [&[replace_root(&chain.part(0), root)], chain.parts().get(1..).unwrap_or_default()].concat(),
        ),
    }
}

/// A row as arguments. A skipped row also has an argument with no name, which holds its condition.
fn arguments_of(row: &Term, table: &Table, function: &Term) -> Vec<(Option<Term>, Binding)> {
    if let Some([values, condition]) = row.operands("skipped") {
        return [
            arguments_of(values, table, function),
            vec![(Some(row.nothing()), Binding::Value(condition.clone()))],
        ]
        .concat();
    }
    let cell = |at: usize| Binding::Value(super::fold::index(row, &row.numeral(at as f64)));
    let parameters = function.part(0).parts().len();
    match &table.pattern {
        Some(names) if function.span().path().ends_with(".py") => {
            names.parts().iter().enumerate().map(|(at, name)| (Some(name.clone()), cell(at))).collect()
        }
        None if row.kind() == Kind::List => (0..row.parts().len()).map(|at| (None, cell(at))).collect(),
        None if parameters > 1 && row.is(Kind::Operator, "each") => {
            (0..parameters).map(|at| (None, cell(at))).collect()
        }
        _ => vec![(None, Binding::Value(row.clone()))],
    }
}

pub(super) fn title(name: &Term) -> String {
    if name.kind() == Kind::Text { name.text().to_owned() } else { name.to_string() }
}

/// The line that names a test: past its annotations, for the languages that keep them in the declaration.
pub(super) fn heading(declaration: &Term) -> Span {
    let span = declaration.span();
    let start = span.start
        + span
            .text()
            .find(&format!("{}(", declaration.text()))
            .filter(|_| declaration.kind() == Kind::Function)
            .unwrap_or(0);
    Span { source: span.source.clone(), start, end: start }
}
