//! Calls: helpers are inlined, callbacks are followed, and the rest stay as they are.

use super::expressions::own_name;
use super::scopes::{Binding, ScopeId};
use super::{Frame, Reader, Until, fold};
use crate::locks::languages::Name;
use crate::locks::model::{Hinders, Hindrance};
use crate::locks::syntax::{Kind, Term};

/// How many helpers and callbacks deep a test is followed.
const DEEPEST_CALL: usize = 16;
const MUTATORS: [&str; 16] = [
    "push", "append", "add", "put", "insert", "extend", "pop", "shift", "unshift", "splice", "remove",
    "clear", "update", "sort", "reverse", "push_str",
];
/// The assertions in a callback of these count only if the call is awaited.
const PROMISE_TAKERS: [&str; 7] =
    ["then", "catch", "finally", "waitFor", "step", "setTimeout", "setImmediate"];

impl Reader {
    pub(super) fn call(&mut self, call: &Term) -> Term {
        if self.is(Name::JavaScript) && !self.run.is_test && self.declare_call(call) {
            return call.nothing();
        }
        let callee = call.part(0);
        if let Some((function, scope)) = self.function_named(&callee, call.arguments().len()) {
            let arguments: Vec<(Option<Term>, Binding)> =
                call.arguments().iter().map(|argument| self.argument(argument)).collect();
            return self.inline(call, &function, scope, arguments);
        }
        if let Some(value) = self.quantified(call) {
            return value;
        }
        let (mark, name) = (self.mark(), callee.name());
        let is_then = self.is(Name::JavaScript) && matches!(name, "then" | "catch" | "finally");
        let receiver = match callee.parts() {
            [receiver]
                if callee.kind() == Kind::Member
                    && own_name(&callee).is_none()
                    && !self.is_module(receiver) =>
            {
                if MUTATORS.contains(&name) {
                    self.disturb(own_name(receiver).unwrap_or_default());
                }
                Some(if is_then { self.eval(receiver) } else { self.value(receiver) })
            }
            _ => None,
        };
        let handler = call.arguments().first().and_then(|first| self.function_named(first, 1));
        let value = match (name, &receiver, handler) {
            ("forEach" | "for_each" | "map", Some(items), Some((function, scope)))
                if name != "map" || function.mentions("expect") || function.mentions("it") =>
            {
                self.each(items, &mut |reader, item| {
                    drop(reader.invoke(&function, scope, vec![(None, Binding::Value(item.clone()))]))
                });
                if function.part(2).mentions("async") {
                    self.run.promised.extend(mark.assertions..self.run.assertions.len());
                }
                return items.under("each");
            }
            ("then", Some(promise), Some((function, scope))) if call.arguments().len() == 1 => self
                .invoke(&function, scope, vec![(None, Binding::Value(promise.clone()))])
                .unwrap_or_else(|| promise.under("then")),
            ("catch", Some(promise), Some((function, scope))) if is_then => {
                if !self.fails(&function.part(1)) {
                    self.act(promise, None);
                    self.swallow_since(mark, "has its failure caught by `.catch`", &function);
                }
                let error = promise.under("thrown");
                self.guarded(&promise.under("throws"), call, |reader| {
                    reader.callback(&function, scope, &[error])
                });
                promise.clone()
            }
            _ => self.opaque_call(call, receiver),
        };
        let waits = |function: &Term| ["done", "resolve"].iter().any(|name| function.mentions(name));
        if self.is(Name::JavaScript)
            && PROMISE_TAKERS.contains(&name)
            && call.root() != "cy"
            && !call.arguments().iter().any(waits)
        {
            self.run.promised.extend(mark.assertions..self.run.assertions.len());
        }
        if matches!(name, "allSettled" | "catch_unwind" | "catchThrowable") {
            self.swallow_since(
                super::Mark { actions: self.run.actions.len(), ..mark },
                "has its failure caught",
                call,
            );
        }
        value
    }

    fn is_module(&self, term: &Term) -> bool {
        term.kind() == Kind::Name && matches!(self.scopes.get(term.text()), Some(Binding::Module(_)))
    }

    fn opaque_call(&mut self, call: &Term, receiver: Option<Term>) -> Term {
        let callee = call.part(0);
        let mut parts = vec![match receiver {
            Some(receiver) => callee.with_parts(vec![receiver]),
            None => self.value(&callee),
        }];
        for argument in call.arguments() {
            let named = self.function_named(argument, usize::MAX).filter(|_| argument.kind() == Kind::Name);
            parts.push(match named {
                Some((function, scope)) => self.callback(&function, scope, &[]),
                None => self.eval(argument),
            });
        }
        fold::call(call.with_parts(fold::spread(parts)))
    }

    /// The function that a term stands for, if it is one of the tests' own.
    pub(super) fn function_named(&mut self, term: &Term, arity: usize) -> Option<(Term, ScopeId)> {
        let binding = match (term.kind(), own_name(term), term.parts()) {
            (Kind::Function, ..) => return Some((term.clone(), self.scopes.current)),
            (_, Some(name), _) if self.is(Name::Java) => self.scopes.get(&format!("{name}/{arity}")),
            (_, Some(name), _) => self.scopes.get(name),
            (Kind::Member, _, [owner]) if owner.kind() == Kind::Name => {
                match self.scopes.get(owner.text()).cloned() {
                    Some(Binding::Definition(class, scope)) if class.kind() == Kind::Class => {
                        return self.method_of(&class, scope, term.text(), arity);
                    }
                    Some(Binding::Module(module)) if self.is_helper(&module) => {
                        self.scopes.in_helpers(term.text())
                    }
                    Some(Binding::Value(suite)) if suite.is(Kind::Name, "suite") => {
                        self.scopes.get(&format!(".{}", term.text()))
                    }
                    Some(Binding::Value(object))
                        if let Some((class, scope)) = self.checkers.get(term.text()).cloned()
                            && object.name().eq_ignore_ascii_case(class.text()) =>
                    {
                        return self.method_of(&class, scope, term.text(), arity);
                    }
                    _ if self.is_helper(owner.text()) => self.scopes.in_helpers(term.text()),
                    _ => None,
                }
            }
            _ => None,
        };
        match binding? {
            Binding::Definition(function, scope) if function.kind() == Kind::Function => {
                Some((function.clone(), *scope))
            }
            _ => None,
        }
    }

    /// Whether a module's path names one of the helper files.
    pub(super) fn is_helper(&self, module: &str) -> bool {
        module.split(['/', '.', ':']).any(|word| self.helper_names.iter().any(|name| name == word))
    }

    fn method_of(
        &mut self,
        class: &Term,
        scope: ScopeId,
        name: &str,
        arity: usize,
    ) -> Option<(Term, ScopeId)> {
        let outer = self.scopes.enter_under(scope);
        self.hoist(&class.part(1));
        let own = class.part(1).parts().iter().any(|member| member.is(Kind::Function, name));
        let method = own.then(|| self.function_named(&class.leaf(Kind::Name, name), arity)).flatten();
        self.scopes.current = outer;
        method
    }

    /// An argument for a helper, with its name if it has one. A function is passed on unread.
    fn argument(&mut self, argument: &Term) -> (Option<Term>, Binding) {
        let (name, value) = match argument.kind() {
            Kind::Pair => (Some(argument.part(0)), argument.part(1)),
            _ => (None, argument.clone()),
        };
        match self.function_named(&value, usize::MAX) {
            Some((function, scope)) => (name, Binding::Definition(function, scope)),
            None => (name, Binding::Value(self.eval(&value))),
        }
    }

    fn inline(
        &mut self,
        call: &Term,
        function: &Term,
        scope: ScopeId,
        arguments: Vec<(Option<Term>, Binding)>,
    ) -> Term {
        let values = arguments.iter().filter_map(|(_, binding)| {
            if let Binding::Value(value) = binding { Some(value.clone()) } else { None }
        });
        let parts = [call.leaf(Kind::Name, call.name())].into_iter().chain(values).collect();
        let first = self.run.assertions.len();
        let result = self.invoke(function, scope, arguments);
        if self.is(Name::JavaScript) && function.part(2).mentions("async") {
            self.run.promised.extend(first..self.run.assertions.len());
        }
        result.unwrap_or_else(|| function.derive(Kind::Call, "", parts))
    }

    /// Follows a function that something else will call, perhaps never and perhaps often.
    pub(super) fn callback(&mut self, function: &Term, scope: ScopeId, values: &[Term]) -> Term {
        let floor = self.run.hindrances.len();
        self.run.callbacks += 1;
        self.scopes.doubt += 1;
        let result = self.invoke(
            function,
            scope,
            values.iter().map(|value| (None, Binding::Value(value.clone()))).collect(),
        );
        self.scopes.doubt -= 1;
        self.run.callbacks -= 1;
        self.lift(floor, Until::Test);
        function.derive(
            Kind::Operator,
            "=>",
            vec![result.unwrap_or_else(|| function.leaf(Kind::Name, "function"))],
        )
    }

    /// Follows a function's body. Its result is known if it has one way to end.
    pub(super) fn invoke(
        &mut self,
        function: &Term,
        scope: ScopeId,
        arguments: Vec<(Option<Term>, Binding)>,
    ) -> Option<Term> {
        let frames = &self.run.frames;
        if frames.len() >= DEEPEST_CALL || frames.iter().any(|frame| frame.function == *function) {
            return None;
        }
        let outer = self.scopes.enter_under(scope);
        self.bind_parameters(function, arguments);
        let floor = self.run.hindrances.len();
        self.run.frames.push(Frame { function: function.clone(), floor, returns: Vec::new() });
        let last = self.exec(&function.part(1));
        let returns = self.run.frames.pop().map(|frame| frame.returns).unwrap_or_default();
        self.lift(floor, Until::Function);
        self.scopes.current = outer;
        match returns.as_slice() {
            [] => Some(last),
            [only] if !only.is_nothing() => Some(only.clone()),
            _ => None,
        }
    }

    fn bind_parameters(&mut self, function: &Term, arguments: Vec<(Option<Term>, Binding)>) {
        for mark in function.part(2).parts().iter().filter(|mark| mark.is(Kind::Operator, "receiver")) {
            self.bind(&mark.part(0), &mark.leaf(Kind::Name, "suite"), true);
        }
        let (named, positional): (Vec<_>, Vec<_>) =
            arguments.into_iter().partition(|(name, _)| name.is_some());
        let mut positional = positional.into_iter().map(|(_, binding)| binding);
        for parameter in function.part(0).parts() {
            let name = parameter.operands("default").and_then(<[Term]>::first).unwrap_or(parameter).text();
            if parameter.is(Kind::Operator, "...") {
                let rest = positional.by_ref().filter_map(|binding| {
                    if let Binding::Value(value) = binding { Some(value) } else { None }
                });
                self.bind(parameter, &parameter.list(&Vec::from_iter(rest)), true);
                continue;
            }
            let by_name = named.iter().find(|(key, _)| key.as_ref().is_some_and(|key| key.text() == name));
            match by_name.map(|(_, binding)| binding.clone()).or_else(|| positional.next()) {
                Some(Binding::Value(value)) => self.bind(parameter, &value, true),
                Some(other) => self.scopes.define(name, other),
                None => self.bind(parameter, &parameter.nothing(), true),
            }
        }
    }

    /// Reads `body` as running only when `condition` holds.
    pub(super) fn guarded<T>(&mut self, condition: &Term, at: &Term, body: impl FnOnce(&mut Self) -> T) -> T {
        let floor = self.run.hindrances.len();
        let guard = Hindrance::new(Hinders::Guards, "is checked only", at).when(fold::simplify(condition));
        self.run.hindrances.push((guard, Until::Branch));
        self.scopes.doubt += 1;
        let result = body(self);
        self.scopes.doubt -= 1;
        self.lift(floor, Until::Branch);
        result
    }
}
