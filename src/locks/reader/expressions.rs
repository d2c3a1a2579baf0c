//! Expressions, and the patterns that name their values.

use super::scopes::Binding;
use super::{Reader, fold};
use crate::locks::languages::Name;
use crate::locks::syntax::{Kind, Term};

/// The `name` of `self.name`, which is read as a variable of the test.
pub(super) fn own_name(term: &Term) -> Option<&str> {
    let is_own = |owner: &Term| owner.kind() == Kind::Name && matches!(owner.text(), "self" | "this" | "cls");
    match term.kind() {
        Kind::Name => Some(term.text()),
        Kind::Member if term.parts().first().is_some_and(is_own) => Some(term.text()),
        _ => None,
    }
}

/// Supertest hands a failed `.expect` to the callback that ends the chain, as its first argument.
fn ends_without_error(call: &Term) -> bool {
    let callback = match (call.name(), call.arguments()) {
        ("end", [callback]) => callback,
        ("expect", [_, .., callback]) if call.receiver().is_some() => callback,
        _ => return false,
    };
    let error = callback.part(0).part(0);
    callback.kind() == Kind::Function
        && (error.is_nothing() || error.kind() == Kind::Name && !callback.part(1).contains(&error))
}

impl Reader {
    /// The value of a whole expression, with its effect on the test applied.
    pub(super) fn eval(&mut self, written: &Term) -> Term {
        let (mark, value) = (self.mark(), self.value(written));
        let is_chain = matches!(written.kind(), Kind::Call | Kind::Member) && value.kind() == written.kind();
        // An inlined helper or a variable has had its effect already.
        if !is_chain || value.span().start != written.span().start || value.span().end != written.span().end {
            return value;
        }
        let inside = self.mark();
        let result = self.apply(value, written);
        if result.is(Kind::Operator, "thrown") && inside.assertions > mark.assertions {
            let own = self.run.assertions.split_off(inside.assertions);
            self.swallow_since(
                super::Mark { actions: inside.actions, ..mark },
                "is expected to fail",
                written,
            );
            self.run.assertions.extend(own);
        }
        if self.is(Name::JavaScript) && ends_without_error(written) {
            self.swallow_since(inside, "has its failure ignored by the last callback", written);
        }
        result
    }

    /// The value of an expression that may be one link of a longer chain.
    pub(super) fn value(&mut self, term: &Term) -> Term {
        if self.fuel == 0 {
            return term.nothing();
        }
        self.fuel -= 1;
        if let Some(name) = own_name(term) {
            return match self.scopes.get(name) {
                Some(Binding::Value(value)) => value.clone(),
                _ if term.kind() == Kind::Name => term.clone(),
                _ => term.leaf(Kind::Name, name),
            };
        }
        let value = match (term.kind(), term.parts()) {
            (Kind::Member, [object]) => self.member(term, object),
            (Kind::Call, [_, ..]) => self.call(term),
            (Kind::Index, [object, index]) => fold::index(&self.eval(object), &self.eval(index)),
            (Kind::Await, [promise]) => {
                let first = self.run.assertions.len();
                let value = self.eval(promise);
                self.run.promised.retain(|index| *index < first);
                value
            }
            (Kind::Function, _) => self.callback(term, self.scopes.current, &[]),
            (Kind::Operator, [value]) if term.text() == "yield" => {
                let value = self.eval(value);
                self.run.frames.last_mut().into_iter().for_each(|frame| frame.returns.push(value.clone()));
                value
            }
            (Kind::Operator, [left, right])
                if matches!(term.text(), "&&" | "||") && right.mentions("expect") =>
            {
                let left = self.eval(left);
                let condition = if term.text() == "&&" { left.clone() } else { left.under("!") };
                term.with_parts(vec![left, self.guarded(&condition, term, |reader| reader.eval(right))])
            }
            (Kind::Operator, [variable]) if term.text() == "&" && variable.kind() == Kind::Name => {
                self.disturb(variable.text());
                self.value(variable)
            }
            (Kind::Operator, _) => fold::operator(term.with_parts(self.eval_all(term.parts()))),
            (Kind::Template, pieces) => fold::template(term.with_parts(self.eval_all(pieces))),
            (Kind::List | Kind::Record | Kind::Pair | Kind::Other, parts)
                if !parts.is_empty() && !term.is_literal() =>
            {
                fold::without_overridden(term.with_parts(fold::spread(self.eval_all(parts))))
            }
            (
                Kind::Block
                | Kind::If
                | Kind::Let
                | Kind::Assign
                | Kind::For
                | Kind::Loop
                | Kind::Try
                | Kind::Return,
                _,
            ) => self.exec(term),
            _ => return term.clone(),
        };
        fold::bounded(value)
    }

    pub(super) fn eval_all(&mut self, terms: &[Term]) -> Vec<Term> {
        terms.iter().map(|term| self.eval(term)).collect()
    }

    fn member(&mut self, term: &Term, object: &Term) -> Term {
        match self.scopes.get(object.text()).filter(|_| object.kind() == Kind::Name).cloned() {
            Some(Binding::Module(module)) => {
                self.imports.insert(term.text().to_owned(), module);
                self.helper_value(term).unwrap_or_else(|| term.leaf(Kind::Name, term.text()))
            }
            Some(Binding::Definition(class, _)) if class.kind() == Kind::Class => {
                let body = class.part(1);
                let constant = body
                    .walk()
                    .find(|member| member.kind() == Kind::Let && member.part(0).text() == term.text());
                constant
                    .map(|constant| constant.part(1))
                    .filter(Term::is_literal)
                    .unwrap_or_else(|| term.clone())
            }
            None if self.helper_names.iter().any(|name| object.is(Kind::Name, name)) => {
                self.helper_value(term).unwrap_or_else(|| term.clone())
            }
            _ => fold::member(&self.value(object), term.text(), term),
        }
    }

    fn helper_value(&self, member: &Term) -> Option<Term> {
        match self.scopes.in_helpers(member.text())? {
            Binding::Value(value) => Some(value.clone()),
            _ => None,
        }
    }

    /// Forgets what is known of a variable that holds plain data: something may have changed it.
    pub(super) fn disturb(&mut self, name: &str) {
        if let Some(Binding::Value(old)) = self.scopes.get(name).filter(|old| matches!(old, Binding::Value(value) if value.is_scalar() || matches!(value.kind(), Kind::List | Kind::Record))) {
            self.scopes.assign(name, Binding::Value(old.under("changed")));
        }
    }

    /// Gives the names of a pattern their parts of a value.
    pub(super) fn bind(&mut self, pattern: &Term, value: &Term, declares: bool) {
        match (pattern.kind(), pattern.parts()) {
            _ if let Some(name) = own_name(pattern) => {
                // A variable with no value yet stands for itself.
                let value = if value.is_nothing() { pattern.leaf(Kind::Name, name) } else { value.clone() };
                let binding = Binding::Value(value);
                if declares { self.scopes.define(name, binding) } else { self.scopes.assign(name, binding) }
            }
            (Kind::List, items) => {
                for (item, at) in items.iter().zip(0u32..) {
                    let is_missing = value.is_nothing()
                        || value.kind() == Kind::List && value.parts().len() <= at as usize;
                    let part = if is_missing {
                        item.nothing()
                    } else {
                        fold::index(value, &item.numeral(at.into()))
                    };
                    let rest = value
                        .parts()
                        .get(at as usize..)
                        .filter(|_| item.is(Kind::Operator, "...") && value.kind() == Kind::List);
                    self.bind(item, &rest.map_or(part, |rest| item.list(rest)), declares);
                }
            }
            (Kind::Record, _) => {
                for (key, inner) in pattern.pairs() {
                    let part = if value.is_nothing() {
                        inner.nothing()
                    } else {
                        fold::member(value, key.text(), inner)
                    };
                    self.bind(inner, &part, declares);
                }
            }
            (Kind::Operator, [inner, default]) if pattern.text() == "default" => {
                let value = if value.is_nothing() || value.is(Kind::Constant, "undefined") {
                    self.eval(default)
                } else {
                    value.clone()
                };
                self.bind(inner, &value, declares);
            }
            (Kind::Operator, [inner]) => self.bind(inner, value, declares),
            (Kind::Call, [variant, inner]) if self.is(Name::Rust) => {
                let unwrap = value.member(if variant.name() == "Err" { "unwrap_err" } else { "unwrap" });
                self.bind(inner, &value.derive(Kind::Call, "", vec![unwrap]), declares);
            }
            (Kind::Member | Kind::Index, [object, ..]) => {
                let variable =
                    std::iter::successors(Some(object), |term| term.parts().first()).find_map(own_name);
                self.disturb(variable.unwrap_or_default());
            }
            _ => {}
        }
    }
}
