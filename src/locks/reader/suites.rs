//! Finding a file's suites, hooks and tests, and then following each test.

use super::scopes::{Binding, ScopeId};
use super::{LONGEST_TABLE, Reader, Run, Until, settled};
use crate::locks::languages::{Case, Declaration, Name, Table};
use crate::locks::model::matchers;
use crate::locks::model::{Hinders, Hindrance, Mock, Target, Test};
use crate::locks::patterns::stem;
use crate::locks::syntax::{Kind, Span, Term};

/// How far up a chain of base classes or fixtures is followed.
const LONGEST_CHAIN: usize = 6;

#[derive(Default)]
pub(super) struct Suite {
    parent: Option<usize>,
    name: String,
    set_up: Vec<(Term, ScopeId)>,
    tear_down: Vec<(Term, ScopeId)>,
    focus: Option<Term>,
    pub(super) hindrances: Vec<Hindrance>,
    pub(super) mocks: Vec<Mock>,
}

pub(super) struct Pending {
    case: Case,
    heading: Span,
    suite: usize,
    scope: ScopeId,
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
                let case = self.evaluated(case);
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
    fn rows(&mut self, tables: &[Table], function: &Term) -> Vec<Vec<(Option<Term>, Binding)>> {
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

    pub(super) fn run_tests(&mut self, file: &Term) -> Vec<Test> {
        let path = file.span().path();
        self.suites[0].hindrances.extend(build_constraint(file));
        let loose = std::mem::take(&mut self.run);
        let pending = std::mem::take(&mut self.pending);
        let focus_of = |reader: &Self, test: &Pending| {
            test.case.focus.clone().or_else(|| reader.chain(test.suite).find_map(|suite| suite.focus.clone()))
        };
        let focus = pending.iter().find_map(|test| focus_of(self, test));
        let mut tests = Vec::new();
        for mut test in pending {
            if let Some(focus) = focus.as_ref().filter(|_| focus_of(self, &test).is_none()) {
                test.case.hindrances.push(Hindrance::new(
                    Hinders::Skips,
                    "no longer runs, because another is focused",
                    focus,
                ));
            }
            tests.push(self.run_test(test, path));
        }
        // A plain script is one test.
        if !loose.assertions.is_empty() {
            let case =
                Case { name: file.leaf(Kind::Text, "the top level"), body: file.clone(), ..Case::of(file) };
            self.run = loose;
            tests.push(self.finish(&Pending { case, heading: heading(file), suite: 0, scope: 0 }, path));
        }
        tests
    }

    /// A suite and those around it, innermost first.
    fn chain(&self, suite: usize) -> impl Iterator<Item = &Suite> {
        std::iter::successors(Some(&self.suites[suite]), |suite| Some(&self.suites[suite.parent?]))
    }

    fn run_test(&mut self, test: Pending, path: &str) -> Test {
        let mut suites: Vec<&Suite> = self.chain(test.suite).collect();
        suites.reverse();
        let set_up: Vec<_> = suites.iter().flat_map(|suite| suite.set_up.clone()).collect();
        let tear_down: Vec<_> = suites.iter().flat_map(|suite| suite.tear_down.clone()).collect();
        let whole: Vec<Hindrance> =
            suites.iter().flat_map(|suite| &suite.hindrances).chain(&test.case.hindrances).cloned().collect();
        let mocks = suites.iter().flat_map(|suite| &suite.mocks).chain(&test.case.mocks).cloned().collect();
        self.run = Run { is_test: true, whole, mocks, ..Run::default() };
        self.scopes.begin_test(test.scope);
        let function = self.function_named(&test.case.body, 0);
        for (hook, scope) in &set_up {
            self.invoke_with_fixtures(hook, *scope, Vec::new(), 0);
        }
        match function {
            Some((function, scope)) => {
                self.run.has_done = function.part(0).mentions("done");
                for arguments in self.rows(&test.case.tables, &function) {
                    self.run_row(&test, &function, scope, arguments);
                }
            }
            None => drop(self.eval(&test.case.body)),
        }
        for (hook, scope) in &tear_down {
            self.invoke_with_fixtures(hook, *scope, Vec::new(), 0);
        }
        self.scopes.end_test();
        self.finish(&test, path)
    }

    fn run_row(
        &mut self,
        test: &Pending,
        function: &Term,
        scope: ScopeId,
        mut arguments: Vec<(Option<Term>, Binding)>,
    ) {
        let (floor, whole, mark) = (self.run.hindrances.len(), self.run.whole.len(), self.mark());
        for (_, skipped) in arguments.extract_if(.., |(name, _)| name.as_ref().is_some_and(Term::is_nothing))
        {
            if let Binding::Value(condition) = skipped {
                self.run.hindrances.extend(
                    settled(Hindrance::skip(&condition).when(condition)).map(|skip| (skip, Until::Test)),
                );
            }
        }
        let last =
            self.invoke_with_fixtures(function, scope, arguments, 0).unwrap_or_else(|| function.nothing());
        if let Some(details) = &test.case.throws {
            let at = function.part(2).parts().last().cloned().unwrap_or_else(|| function.clone());
            self.swallow_since(mark, "is expected to fail", &at);
            self.run.site = None;
            self.assert(matchers::throws(&last, details), &at);
        }
        // A skip in one row of a table says nothing of the others.
        if !test.case.tables.is_empty() {
            self.run.whole.truncate(whole);
        }
        self.lift(floor, Until::Test);
    }

    fn invoke_with_fixtures(
        &mut self,
        function: &Term,
        scope: ScopeId,
        mut arguments: Vec<(Option<Term>, Binding)>,
        depth: usize,
    ) -> Option<Term> {
        for parameter in function.part(0).parts().iter().filter(|_| depth < LONGEST_CHAIN) {
            match self
                .scopes
                .get(parameter.text())
                .cloned()
                .filter(|_| self.is(Name::Python) && self.fuel > 0)
            {
                Some(Binding::Fixture(fixture, scope)) if fixture != *function => {
                    let value = self.invoke_with_fixtures(&fixture, scope, Vec::new(), depth + 1);
                    arguments.extend(value.map(|value| (Some(parameter.clone()), Binding::Value(value))));
                }
                // A class's table gives its values to all its tests.
                Some(value @ Binding::Value(_)) => arguments.push((Some(parameter.clone()), value)),
                _ => {}
            }
        }
        self.invoke(function, scope, arguments)
    }

    fn finish(&mut self, test: &Pending, path: &str) -> Test {
        let Run { assertions, actions, mocks, whole, .. } = std::mem::take(&mut self.run);
        let mut suites: Vec<String> = self
            .chain(test.suite)
            .filter(|suite| suite.parent.is_some())
            .map(|suite| suite.name.clone())
            .collect();
        suites.reverse();
        let focus =
            test.case.focus.as_ref().or(self.chain(test.suite).find_map(|suite| suite.focus.as_ref()));
        let is_run_wide = focus.is_some()
            && ["@playwright/test", "mocha", "chai"]
                .iter()
                .any(|runner| test.heading.source.text.contains(runner));
        Test {
            name: title(&test.case.name),
            suites,
            path: path.to_owned(),
            heading: test.heading.clone(),
            body: test.case.body.clone(),
            is_collected: (self.language.collects)(path),
            silences_others: focus.filter(|_| is_run_wide).map(|focus| focus.span().clone()),
            assertions,
            actions,
            mocks: mocks.into_iter().flat_map(|mock| self.resolved(mock, path)).collect(),
            hindrances: whole,
        }
    }

    /// A module's mock as mocks of the names that the file imports from it.
    fn resolved(&self, mock: Mock, path: &str) -> Vec<Mock> {
        let Target::Module { specifier, only } = &mock.target else { return vec![mock] };
        let bare = |module: &str| module.trim_end_matches(".js").trim_end_matches(".ts").to_owned();
        let imported =
            self.imports.iter().filter(|(_, module)| bare(module) == bare(specifier)).map(|(name, _)| name);
        let mut names: Vec<&String> =
            imported.filter(|name| only.as_ref().is_none_or(|only| only.contains(name))).collect();
        names.sort();
        let mut targets: Vec<Target> =
            names.into_iter().map(|name| Target::Named { owner: None, name: name.clone() }).collect();
        let has_rival =
            self.imports.values().any(|module| stem(module) == stem(path) && bare(module) != bare(specifier));
        if stem(specifier) == stem(path) && specifier.contains('/') && !has_rival && only.is_none() {
            targets.push(Target::Namesake(specifier.clone()));
        }
        targets.into_iter().map(|target| Mock { target, span: mock.span.clone() }).collect()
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

fn title(name: &Term) -> String {
    if name.kind() == Kind::Text { name.text().to_owned() } else { name.to_string() }
}

/// The line that names a test: past its annotations, for the languages that keep them in the declaration.
fn heading(declaration: &Term) -> Span {
    let span = declaration.span();
    let start = span.start
        + span
            .text()
            .find(&format!("{}(", declaration.text()))
            .filter(|_| declaration.kind() == Kind::Function)
            .unwrap_or(0);
    Span { source: span.source.clone(), start, end: start }
}

/// Go's `//go:build` line leaves the whole file out unless it holds.
fn build_constraint(file: &Term) -> Option<Hindrance> {
    let source = &file.span().source;
    let header = source.text.split("\npackage ").next().filter(|_| source.path.ends_with(".go"))?;
    let start = header.find("//go:build ").or_else(|| header.find("// +build "))?;
    let constraint = header[start + "// +build ".len()..].lines().next()?.trim();
    let at =
        Term::new(Kind::Name, constraint, Vec::new(), Span { source: source.clone(), start, end: start });
    Some(Hindrance::new(Hinders::Skips, "is left out of the build", &at).when(at.under("!")))
}
