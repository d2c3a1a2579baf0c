//! Following each test as its runner would: its hooks, its fixtures and the rows of its table.

use super::scopes::{Binding, ScopeId};
use super::suites::{LONGEST_CHAIN, Pending, Suite, heading, title};
use super::{Reader, Run, Until, settled};
use crate::locks::languages::{Case, Name};
use crate::locks::model::{Hinders, Hindrance, Mock, Target, Test, matchers};
use crate::locks::patterns::stem;
use crate::locks::syntax::{Kind, Span, Term};

impl Reader {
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
