//! Statements that declare, bind and import.

use super::expressions::own_name;
use super::scopes::Binding;
use super::{Reader, Until};
use crate::locks::languages::Name;
use crate::locks::model::matchers::words;
use crate::locks::model::{Action, Assertion, Claim, Hinders, Hindrance, Mock, Target};
use crate::locks::syntax::{Kind, Term};

impl Reader {
    /// Follows a statement, and gives its value where it has one.
    pub(super) fn exec(&mut self, statement: &Term) -> Term {
        if self.fuel == 0 {
            return statement.clone();
        }
        self.fuel -= 1;
        let is_own = self.run.frames.len() <= 1 + self.run.callbacks;
        if is_own && !matches!(statement.kind(), Kind::Block | Kind::Nothing) {
            self.run.site = Some(statement.span().clone());
        }
        match statement.kind() {
            Kind::Block => return self.block(statement),
            Kind::Let | Kind::Assign => return self.binding(statement),
            Kind::If => return self.branch(statement),
            Kind::Try => return self.attempt(statement),
            Kind::With => return self.with(statement),
            Kind::Return => return self.leave(statement),
            Kind::Throw => return self.eval(&statement.part(0)).under("throw"),
            Kind::Jump if statement.text() == "continue" => {
                self.jump(statement, "is passed over by `continue`", Until::Iteration)
            }
            Kind::For | Kind::Loop => self.repeat(statement),
            Kind::Import => self.import(statement),
            Kind::Function | Kind::Class => self.local_definition(statement),
            Kind::Jump | Kind::Nothing => {}
            _ => return self.expression(statement),
        }
        statement.nothing()
    }

    fn block(&mut self, block: &Term) -> Term {
        let outer = if block.text() == "inline" { self.scopes.current } else { self.scopes.enter() };
        self.hoist(block);
        let values = block.parts().iter().map(|statement| self.exec(statement));
        let last = values.filter(|value| !value.is_nothing()).last();
        self.scopes.current = outer;
        last.unwrap_or_else(|| block.nothing())
    }

    /// Functions and classes can be used above their definitions.
    pub(super) fn hoist(&mut self, block: &Term) {
        for definition in
            block.parts().iter().filter(|part| matches!(part.kind(), Kind::Function | Kind::Class))
        {
            let marks = definition.part(2);
            let is_plain =
                |mark: &Term| matches!(mark.name(), "staticmethod" | "classmethod" | "contextmanager");
            let name = match self.language.name {
                Name::Java if definition.kind() == Kind::Function => {
                    format!("{}/{}", definition.text(), definition.part(0).parts().len())
                }
                Name::Go if !marks.parts().is_empty() => format!(".{}", definition.text()),
                // A decorator makes something else of a function.
                Name::Python
                    if definition.kind() == Kind::Function && !marks.parts().iter().all(is_plain) =>
                {
                    self.scopes.define(
                        definition.text(),
                        Binding::Value(definition.leaf(Kind::Name, definition.text())),
                    );
                    continue;
                }
                _ => definition.text().to_owned(),
            };
            self.define(&name, definition);
        }
    }

    fn define(&mut self, name: &str, definition: &Term) {
        self.scopes.define(name, Binding::Definition(definition.clone(), self.scopes.current));
        let asserts =
            |term: &Term| ["expect", "assert", "should"].iter().any(|it| term.name().starts_with(it));
        for method in definition.part(1).parts().iter().filter(|_| definition.kind() == Kind::Class) {
            if self.scopes.is_lasting() && method.kind() == Kind::Function && method.walk().any(asserts) {
                self.checkers.insert(method.text().to_owned(), (definition.clone(), self.scopes.current));
            }
        }
        if self.scopes.current > 0 {
            if definition.kind() == Kind::Class {
                self.mock(Mock {
                    target: Target::Class(definition.clone()),
                    span: definition.span().clone(),
                });
            }
            self.mock(Mock { target: Target::Local(name.to_owned()), span: definition.span().clone() });
        }
    }

    fn local_definition(&mut self, definition: &Term) {
        if !self.run.is_test {
            return;
        }
        if self.is(Name::Python)
            && definition.kind() == Kind::Function
            && !definition.part(2).parts().is_empty()
        {
            self.callback(definition, self.scopes.current, &[]);
        }
        self.expect_changes_by(definition);
    }

    /// What a function assigns to is unknown from here on, since anything may call it.
    fn expect_changes_by(&mut self, function: &Term) {
        for assignment in function.walk().filter(|term| term.kind() == Kind::Assign) {
            self.disturb(assignment.part(0).root());
        }
    }

    fn expression(&mut self, statement: &Term) -> Term {
        let mark = self.mark();
        let value = self.eval(statement);
        if statement.is(Kind::Operator, "#!") {
            return self.apply(statement.clone(), statement);
        }
        if statement.is(Kind::Operator, "defer") && statement.mentions("recover") {
            self.recover(statement, mark);
        }
        let floating = self.run.promised.iter().position(|index| *index >= mark.assertions);
        for index in floating.map(|first| self.run.promised.split_off(first)).unwrap_or_default() {
            let unawaited = Hindrance::new(
                Hinders::Swallows,
                "is not awaited, so the test ends before it can fail",
                statement,
            );
            self.run
                .assertions
                .get_mut(index)
                .filter(|_| !self.run.has_done)
                .into_iter()
                .for_each(|assertion| assertion.hindrances.push(unawaited.clone()));
        }
        if self.run.assertions.len() == mark.assertions {
            self.act(&value, Some(statement));
            self.note_call(statement, &value);
        }
        self.note_deletion(statement, &value);
        self.note_sorting(statement);
        value
    }

    /// A deferred `recover` that checks nothing hides the panics of the rest of the function.
    fn recover(&mut self, statement: &Term, mark: super::Mark) {
        let counts = |check: &Assertion| check.hindrances.iter().all(|it| it.effect != Hinders::Swallows);
        let is_checked =
            self.run.assertions.iter().skip(mark.assertions).any(counts) || statement.mentions("panic");
        if !is_checked {
            let hindrance = Hindrance::new(Hinders::Swallows, "has its panics recovered", statement);
            self.run.hindrances.push((hindrance, Until::Function));
        }
    }

    /// Notes a call that fails the test by throwing. In Rust that takes an `unwrap`, and other endings lose the error.
    pub(super) fn act(&mut self, call: &Term, statement: Option<&Term>) {
        if call.kind() != Kind::Call || self.run.callbacks > 0 {
            return;
        }
        let lost = statement
            .map(|statement| Hindrance::new(Hinders::Swallows, "has its error discarded", statement));
        let action = match (self.language.name, call.name(), call.receiver()) {
            (Name::Rust, "unwrap", Some(fallible)) => Action { call: fallible.clone(), swallowed: None },
            (Name::Rust, "ok" | "unwrap_or" | "unwrap_or_default", Some(fallible)) => {
                Action { call: fallible.clone(), swallowed: lost }
            }
            (Name::Rust, ..)
                if statement.is_some_and(|statement| {
                    statement.part(0).text() == "_" || statement.name() == "drop"
                }) =>
            {
                Action {
                    call: if call.name() == "drop" { call.part(1) } else { call.clone() },
                    swallowed: lost,
                }
            }
            (Name::Rust, ..) => return,
            _ => Action { call: call.clone(), swallowed: None },
        };
        self.run.actions.push(action);
        self.run.planted.clear();
    }

    fn binding(&mut self, statement: &Term) -> Term {
        let (pattern, written) = (statement.part(0), statement.part(1));
        let declares = statement.kind() == Kind::Let;
        if let Some(name) = own_name(&pattern).filter(|_| written.kind() == Kind::Function) {
            self.expect_changes_by(&written);
            if declares {
                self.define(name, &written);
                return statement.nothing();
            }
        }
        let mut value = self.eval(&written);
        self.act(&value, Some(statement));
        let is_stand_in = value.is(Kind::Operator, "=>")
            || value
                .links()
                .iter()
                .any(|link| matches!(link.name(), "fn" | "stub" | "Mock" | "MagicMock" | "AsyncMock"));
        if is_stand_in
            && matches!(pattern.kind(), Kind::Member | Kind::Name)
            && (!declares || self.imports.contains_key(pattern.text()))
        {
            let owner =
                pattern.receiver().filter(|_| own_name(&pattern).is_none()).map(|owner| self.value(owner));
            self.mock(Mock::named(owner.as_ref(), pattern.text(), statement));
            if owner.is_none() && self.scopes.get(pattern.text()).is_none() {
                return value;
            }
        }
        if declares {
            self.apply(
                statement.with_parts(vec![pattern.clone(), value.clone(), statement.part(2)]),
                statement,
            );
        }
        // A field that a framework fills in is some object of its type.
        if value.is_nothing() && !statement.part(2).parts().iter().all(|mark| mark.kind() == Kind::Name) {
            value = statement.derive(Kind::Call, "", vec![statement.leaf(Kind::Name, statement.text())]);
        }
        let is_field = matches!(pattern.kind(), Kind::Member | Kind::Index) && own_name(&pattern).is_none();
        if is_field && value.is_literal() && self.run.callbacks == 0 {
            let field = self.value(&pattern);
            self.run.planted.push((Claim::equal(&field, &value), statement.clone()));
        }
        self.bind(&pattern, &value, declares);
        value
    }

    fn import(&mut self, import: &Term) {
        let module = import.text();
        for (local, imported) in import.pairs() {
            if words(module).iter().any(|word| matches!(word.trim_end_matches('s'), "mock" | "fake" | "stub"))
            {
                self.mock(Mock::named(None, local.text(), import));
            }
            let from_helper =
                self.scopes.in_helpers(imported.text()).filter(|_| self.is_helper(module)).cloned();
            let binding = match (imported.text(), from_helper) {
                ("assert" | "*", _) if module.ends_with("assert/strict") => {
                    Binding::Value(local.leaf(Kind::Name, "strict"))
                }
                // A library's own name is how its calls are recognised.
                ("*", _) if !module.contains('/') || module.ends_with("/test") && module.starts_with('@') => {
                    continue;
                }
                ("*", _) => Binding::Module(module.to_owned()),
                (_, Some(binding)) => binding,
                _ if self.is(Name::Java) || local.text().contains('.') => continue,
                (name, None) => Binding::Value(local.leaf(Kind::Name, name)),
            };
            self.imports.insert(imported.text().to_owned(), module.to_owned());
            self.scopes.define(local.text(), binding);
        }
        // Java's static imports bring in a helper class's members.
        for name in module
            .split('.')
            .filter(|_| self.is(Name::Java) && import.span().text().contains("static"))
            .map(str::to_owned)
            .collect::<Vec<_>>()
        {
            if let Some(Binding::Definition(class, _)) = self.scopes.in_helpers(&name).cloned() {
                self.exec(&class.part(1).derive(Kind::Block, "inline", class.part(1).parts().to_vec()));
            }
        }
    }
}
