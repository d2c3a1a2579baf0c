//! Branches, loops, early exits and caught errors: all that decides whether an assertion counts.

use super::{LONGEST_TABLE, Reader, Until, fold};
use crate::locks::languages::{Effect, Name};
use crate::locks::model::matchers;
use crate::locks::model::{Claim, Hinders, Hindrance, Relation};
use crate::locks::syntax::{Kind, Term};

impl Reader {
    /// Whether reaching this block fails the test.
    pub(super) fn fails(&self, block: &Term) -> bool {
        match block.kind() {
            Kind::Block => block.parts().iter().any(|statement| self.fails(statement)),
            Kind::Throw => !block.mentions("SkipTest"),
            Kind::Return => {
                self.fails(&block.part(0)) || self.is(Name::Rust) && block.part(0).name() == "Err"
            }
            Kind::Call => {
                let callee = block.part(0);
                let own = super::expressions::own_name(&callee).map(|name| callee.leaf(Kind::Name, name));
                let call = block.with_parts([&[own.unwrap_or(callee)], block.arguments()].concat());
                matches!((self.language.effect)(&call), Some(Effect::Fails))
            }
            _ => false,
        }
    }

    /// Whether a decorator of the tests' own catches what it wraps.
    pub(super) fn catches(&mut self, mark: &Term) -> bool {
        let decorator = self.is(Name::Python).then(|| self.function_named(mark, 1)).flatten();
        decorator.is_some_and(|(decorator, _)| {
            let mut attempts = decorator.walk().filter(|term| term.kind() == Kind::Try);
            attempts.any(|attempt| attempt.part(1).pairs().any(|(_, handler)| !self.fails(handler)))
        })
    }

    /// In a callback, `throw` is usually the code under test being provoked, not the test failing.
    fn is_failure(&self, block: &Term) -> bool {
        let provokes = |term: &Term| {
            matches!(term.kind(), Kind::Throw | Kind::Return) && !term.part(0).is_nothing()
                || term.is(Kind::Name, "panic")
        };
        self.fails(block) && !(self.run.callbacks > 0 && block.walk().any(provokes))
    }

    pub(super) fn branch(&mut self, statement: &Term) -> Term {
        let (written, yes, no) = (statement.part(0), statement.part(1), statement.part(2));
        let condition = fold::simplify(&self.eval(&written));
        for test in written.walk().filter(|term| term.is(Kind::Operator, "matches")) {
            let value = self.value(&test.part(0));
            if test.part(1).kind() == Kind::Call {
                self.bind(&test.part(1), &value, true);
            }
        }
        let claim = |holds: bool| vec![Claim::bare(&condition, Relation::Truthy).not_if(!holds)];
        // A row of a table may settle that this check is not for it.
        let is_moot = fold::truth(&condition) == Some(false) && condition.is_scalar()
            || condition.is(Kind::Operator, "&&") && fold::truth(&condition) == Some(false);
        if self.is_failure(&yes) && !condition.is(Kind::Constant, "true") {
            if !is_moot {
                self.assert(claim(false), statement);
            }
            return self.exec(&no);
        }
        if self.is_failure(&no) && fold::truth(&condition).is_none() {
            self.assert(claim(true), statement);
            return self.exec(&yes);
        }
        if only_logs(&yes) && no.is_nothing() && !is_moot && self.run.is_test {
            let floor = self.run.hindrances.len();
            self.run.hindrances.push((
                Hindrance::new(Hinders::Swallows, "only logs when it fails", &yes.part(0)),
                Until::Branch,
            ));
            self.assert(claim(false), statement);
            self.lift(floor, Until::Branch);
            return statement.nothing();
        }
        match fold::truth(&condition) {
            Some(true) => self.exec(&yes),
            Some(false) if written.is_scalar() => {
                let floor = self.run.hindrances.len();
                self.run.hindrances.push((
                    Hindrance::new(Hinders::Skips, "is under a condition that never holds", &written),
                    Until::Branch,
                ));
                self.exec(&yes);
                self.lift(floor, Until::Function);
                self.exec(&no)
            }
            Some(false) => self.exec(&no),
            // A `select` waits for its case, as a plain receive does.
            None if condition.is(Kind::Operator, "ready") && !leaves(&yes) => self.exec(&yes),
            None => {
                let yes = self.guarded(&condition, &written, |reader| reader.exec(&yes));
                let no = self.guarded(&condition.under("!"), &written, |reader| reader.exec(&no));
                statement.derive(Kind::Operator, "?", vec![condition, yes, no])
            }
        }
    }

    pub(super) fn leave(&mut self, statement: &Term) -> Term {
        let is_dead = self.run.frames.last().is_some_and(|frame| {
            self.run.hindrances.iter().skip(frame.floor).any(|(hindrance, _)| hindrance.is_total())
        });
        let value = self.eval(&statement.part(0));
        if let Some(frame) = self.run.frames.last_mut().filter(|_| !is_dead) {
            frame.returns.push(value.clone());
        }
        self.jump(statement, "returns early", Until::Function);
        value
    }

    /// Keeps what follows from running, under the conditions of the branches that the jump is in.
    pub(super) fn jump(&mut self, statement: &Term, how: &'static str, until: Until) {
        let floor = self.run.frames.last().map_or(0, |frame| frame.floor);
        let condition = self.guards_since(floor);
        self.run
            .hindrances
            .push((Hindrance { condition, ..Hindrance::new(Hinders::Skips, how, statement) }, until));
    }

    pub(super) fn repeat(&mut self, statement: &Term) {
        let body = statement.parts().last().cloned().unwrap_or_else(|| statement.nothing());
        let (pattern, items) = match statement.kind() {
            Kind::For => (statement.part(0), self.eval(&statement.part(1))),
            _ => (statement.nothing(), statement.nothing()),
        };
        self.each(&items, &mut |reader, item| {
            let outer = if reader.is(Name::Python) { reader.scopes.current } else { reader.scopes.enter() };
            reader.bind(&pattern, item, true);
            reader.exec(&body);
            reader.scopes.current = outer;
        });
    }

    /// Reads `body` for each item of a known list, or once for any item of another.
    pub(super) fn each(&mut self, items: &Term, body: &mut dyn FnMut(&mut Self, &Term)) {
        let is_known = items.kind() == Kind::List && items.parts().len() <= LONGEST_TABLE;
        let any = [items.under("each")];
        self.scopes.doubt += usize::from(!is_known);
        for item in if is_known { items.parts() } else { &any } {
            let floor = self.run.hindrances.len();
            body(self, item);
            self.lift(floor, Until::Iteration);
        }
        self.scopes.doubt -= usize::from(!is_known);
    }

    pub(super) fn attempt(&mut self, statement: &Term) -> Term {
        let (body, handlers, afterwards) = (statement.part(0), statement.part(1), statement.part(2));
        let mark = self.mark();
        let ends_failing =
            body.parts().last().is_some_and(|last| body.parts().len() > 1 && self.is_failure(last));
        let tried = &body.parts()[..body.parts().len() - usize::from(ends_failing)];
        let value = self.exec(&body.with_parts(tried.to_vec()));
        // `try { call(); fail(); } catch (error) {…}` is the long way to say that the call throws.
        let is_counted = self.run.assertions.len() == mark.assertions
            && self
                .run
                .assertions
                .iter()
                .any(|assertion| assertion.claim.subject.is(Kind::Name, "assertions"));
        let must_throw = ends_failing || is_counted || self.is(Name::Python) && self.fails(&afterwards);
        for (caught, handler) in handlers.pairs() {
            let kind =
                caught.leaf(if caught.text().is_empty() { Kind::Nothing } else { Kind::Name }, caught.text());
            self.bind(&caught.part(0), &matchers::thrown(&value), true);
            if must_throw {
                self.assert(matchers::throws(&value, &[kind]), statement);
                self.exec(handler);
            } else if !self.fails(handler) {
                self.swallow_since(mark, "has its failure caught", caught);
                self.guarded(&value.under("throws"), caught, |reader| reader.exec(handler));
            }
        }
        self.exec(&afterwards);
        value
    }

    /// Python's `with`. The manager is read after the block, and gets it as its last argument.
    pub(super) fn with(&mut self, statement: &Term) -> Term {
        let items = statement.part(0);
        let is_around = |item: &&Term| {
            let name = item.part(1).name().to_ascii_lowercase();
            ["raises", "warns", "assertlogs", "deprecated_call", "suppress"]
                .iter()
                .any(|word| name.contains(word))
        };
        let mut around = Vec::new();
        for item in items.parts() {
            let manager = self.value(&item.part(1));
            if is_around(&item) || manager.name() == "raises" {
                around.push((item, manager));
            } else {
                let value = self.apply(manager, &item.part(1));
                self.bind(&item.part(0), &value, true);
            }
        }
        let mark = self.mark();
        let value = self.exec(&statement.part(1));
        for (item, manager) in around {
            let call = manager.with_parts([manager.parts(), &[value.under("=>")]].concat());
            match (self.language.effect)(&call) {
                Some(Effect::Hinders(hindrance)) => self.swallow_since(mark, hindrance.how, item),
                _ => {
                    if manager.name().to_ascii_lowercase().contains("raises") {
                        self.swallow_since(mark, "is expected to fail", item);
                    }
                    let error = self.apply(call, &item.part(1));
                    self.bind(&item.part(0), &error, true);
                }
            }
        }
        value
    }
}

fn leaves(block: &Term) -> bool {
    let skips = |statement: &Term| statement.name().starts_with("Skip");
    block
        .parts()
        .iter()
        .any(|statement| matches!(statement.kind(), Kind::Return | Kind::Jump) || skips(statement))
}

fn only_logs(block: &Term) -> bool {
    let logs = |call: &Term| {
        let names = [
            "Log",
            "Logf",
            "Printf",
            "Println",
            "print",
            "println",
            "println!",
            "eprintln!",
            "log",
            "warn",
            "warning",
        ];
        call.kind() == Kind::Call && (names.contains(&call.name()) || call.root() == "console")
    };
    !block.parts().is_empty() && block.parts().iter().all(logs)
}
