//! Names and what they stand for.

use rustc_hash::FxHashMap;

use crate::locks::syntax::Term;

pub(super) type ScopeId = usize;

#[derive(Clone)]
pub(super) enum Binding {
    Value(Term),
    /// A function or a class, with the scope that it was defined in.
    Definition(Term, ScopeId),
    Fixture(Term, ScopeId),
    /// A module that was imported whole.
    Module(String),
}

struct Scope {
    parent: Option<ScopeId>,
    names: FxHashMap<String, Binding>,
    doubt: usize,
}

type Overwritten = (ScopeId, String, Binding);

pub(super) struct Scopes {
    all: Vec<Scope>,
    pub(super) current: ScopeId,
    /// How many branches, loops and callbacks the statement is in: it may run, or not, or often.
    pub(super) doubt: usize,
    /// While a test runs: its own scope, and what it overwrote in those before it.
    test: Option<(ScopeId, Vec<Overwritten>)>,
}

impl Scopes {
    pub(super) fn new() -> Self {
        Self {
            all: vec![Scope { parent: None, names: FxHashMap::default(), doubt: 0 }],
            current: 0,
            doubt: 0,
            test: None,
        }
    }

    /// Enters a new scope inside the current one, and gives the one to go back to.
    pub(super) fn enter(&mut self) -> ScopeId {
        self.enter_under(self.current)
    }

    pub(super) fn enter_under(&mut self, parent: ScopeId) -> ScopeId {
        self.all.push(Scope { parent: Some(parent), names: FxHashMap::default(), doubt: self.doubt });
        std::mem::replace(&mut self.current, self.all.len() - 1)
    }

    /// A test's own scopes end with it.
    pub(super) fn is_lasting(&self) -> bool {
        self.test.is_none()
    }

    pub(super) fn begin_test(&mut self, parent: ScopeId) {
        self.enter_under(parent);
        self.test = Some((self.current, Vec::new()));
    }

    /// Undoes the test's assignments, so that the order of tests means nothing.
    pub(super) fn end_test(&mut self) {
        let Some((first, overwritten)) = self.test.take() else { return };
        for (scope, name, binding) in overwritten.into_iter().rev() {
            self.all[scope].names.insert(name, binding);
        }
        self.all.truncate(first);
        self.current = 0;
    }

    fn holder(&self, name: &str) -> Option<ScopeId> {
        let lexical = std::iter::successors(Some(self.current), |scope| self.all[*scope].parent);
        let mut scopes = lexical.chain(self.test.as_ref().map(|(own, _)| *own));
        scopes.find(|scope| self.all[*scope].names.contains_key(name))
    }

    pub(super) fn get(&self, name: &str) -> Option<&Binding> {
        self.all[self.holder(name)?].names.get(name)
    }

    /// What the helper files define.
    pub(super) fn in_helpers(&self, name: &str) -> Option<&Binding> {
        self.all[0].names.get(name)
    }

    pub(super) fn define(&mut self, name: &str, binding: Binding) {
        self.set(self.current, name, binding);
    }

    /// A name that nothing declared belongs to the test, as `self.name` does.
    pub(super) fn assign(&mut self, name: &str, binding: Binding) {
        let scope = self.holder(name).or(self.test.as_ref().map(|(own, _)| *own)).unwrap_or(self.current);
        self.set(scope, name, binding);
    }

    fn set(&mut self, id: ScopeId, name: &str, mut binding: Binding) {
        let scope = &mut self.all[id];
        if let (Some(Binding::Value(old)), Binding::Value(new)) = (scope.names.get(name), &binding)
            && self.doubt > scope.doubt
        {
            binding = Binding::Value(super::fold::bounded(new.joined("changed", old)));
        }
        let old = scope.names.insert(name.to_owned(), binding);
        if let Some((first, overwritten)) = &mut self.test
            && id < *first
        {
            overwritten.extend(old.map(|old| (id, name.to_owned(), old)));
        }
    }
}
