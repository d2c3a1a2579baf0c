//! Reads a file's tests by following them as a runner would, but with symbols for values. Helpers are
//! inlined, variables replaced and tables unrolled, so that an honest refactor gives the same tests.
//! None of the file's code is run.

mod alterations;
mod calls;
mod control;
mod expressions;
mod fold;
mod quantifiers;
mod runs;
mod scopes;
mod statements;
mod suites;

use rustc_hash::FxHashMap;

use super::languages::{Effect, Language, Name};
use super::model::{self, Action, Assertion, Claim, Hinders, Hindrance, Mock, Test};
use super::syntax::{Kind, Span, Term};
use scopes::Scopes;
use suites::{Pending, Suite};

/// The most terms that are evaluated for one file.
const FUEL: usize = 3_000_000;
/// The most rows that a table is unrolled to.
const LONGEST_TABLE: usize = 1000;

pub(super) struct Reading {
    pub(super) tests: Vec<Test>,
    /// False if the file took more work than the limit allows.
    pub(super) is_complete: bool,
}

/// `helpers` are the files whose functions, fixtures and hooks the file can use.
pub(super) fn read(language: &'static Language, file: &Term, helpers: &[Term]) -> Reading {
    let mut reader = Reader {
        language,
        scopes: Scopes::new(),
        helper_names: helpers
            .iter()
            .map(|helper| super::patterns::module_name(helper.span().path()).to_owned())
            .collect(),
        imports: FxHashMap::default(),
        checkers: FxHashMap::default(),
        suites: vec![Suite::default()],
        suite: 0,
        pending: Vec::new(),
        run: Run::default(),
        fuel: FUEL,
    };
    for helper in helpers {
        reader.declare_all(helper);
    }
    reader.pending.clear();
    reader.run = Run::default();
    reader.scopes.enter();
    reader.declare_all(file);
    let tests = reader.run_tests(file);
    Reading { tests, is_complete: reader.fuel > 0 }
}

struct Reader {
    language: &'static Language,
    scopes: Scopes,
    helper_names: Vec<String>,
    /// The module that each imported name comes from.
    imports: FxHashMap<String, String>,
    /// The tests' own classes, such as page objects, by the names of their methods that assert.
    checkers: FxHashMap<String, (Term, scopes::ScopeId)>,
    suites: Vec<Suite>,
    /// The suite whose body is being read.
    suite: usize,
    /// Tests run once the whole file is declared.
    pending: Vec<Pending>,
    run: Run,
    fuel: usize,
}

/// The state of one test while it is followed.
#[derive(Default)]
struct Run {
    is_test: bool,
    assertions: Vec<Assertion>,
    /// The assertions that count only once they are awaited, by their index.
    promised: Vec<usize>,
    actions: Vec<Action>,
    mocks: Vec<Mock>,
    /// Those in force at the statement being read.
    hindrances: Vec<(Hindrance, Until)>,
    /// Those that apply to the whole test.
    whole: Vec<Hindrance>,
    frames: Vec<Frame>,
    /// How many callbacks deep the statement is.
    callbacks: usize,
    site: Option<Span>,
    /// The fields that the test has set since its last action, each as the claim that this makes true.
    planted: Vec<(Claim, Term)>,
    /// The test ends by calling `done`, so it need not await.
    has_done: bool,
}

/// When a hindrance stops applying. Each ends with those after it too.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Until {
    Branch,
    Iteration,
    Function,
    Test,
}

/// A call being inlined.
struct Frame {
    function: Term,
    /// How many hindrances were in force at its start.
    floor: usize,
    returns: Vec<Term>,
}

impl Reader {
    fn is(&self, name: Name) -> bool {
        self.language.name == name
    }

    /// Applies what an evaluated expression does to the test, and gives its value.
    fn apply(&mut self, value: Term, written: &Term) -> Term {
        match (self.language.effect)(&value) {
            Some(Effect::Claims(found)) => {
                let first = self.run.assertions.len();
                let result = found.claims.first().map(|claim| match claim.relation {
                    model::Relation::Throws if !claim.negated => claim.subject.under("thrown"),
                    model::Relation::Throws => claim.subject.clone(),
                    _ if written.name() == "expect" => claim.subject.part(0),
                    _ => claim.subject.clone(),
                });
                self.assert(found.claims, written);
                if found.is_promise {
                    self.run.promised.extend(first..self.run.assertions.len());
                }
                return result.unwrap_or(value);
            }
            Some(Effect::Fails) => self.unreachable(written),
            Some(Effect::Hinders(hindrance)) => {
                self.hinder(Hindrance { span: written.span().clone(), ..hindrance })
            }
            Some(Effect::Mocks(mocks, replaced)) => {
                mocks.into_iter().for_each(|mock| self.mock(mock));
                return replaced.unwrap_or(value);
            }
            Some(Effect::Marks(case)) => {
                case.hindrances.into_iter().for_each(|hindrance| self.hinder(hindrance));
                case.mocks.into_iter().for_each(|mock| self.mock(mock));
            }
            None => {}
        }
        value
    }

    fn assert(&mut self, claims: Vec<Claim>, written: &Term) {
        let group = self.run.assertions.len();
        for claim in claims.into_iter().flat_map(|claim| model::claims_of(claim, self.language.is_typed())) {
            let is_planted = |(fact, _): &&(Claim, Term)| {
                let as_field = claim.expected.field(fact.subject.text());
                claim.key() == fact.key()
                    || fact.subject.receiver() == Some(&claim.subject) && as_field == Some(&fact.expected)
            };
            let planted = self.run.planted.iter().find(is_planted);
            let planted = planted
                .map(|(_, at)| Hindrance::new(Hinders::Swallows, "sees what the test has just set", at));
            let in_force = self.run.hindrances.iter().map(|(hindrance, _)| hindrance.clone());
            let hindrances = in_force.chain(planted).collect();
            self.run.assertions.push(Assertion {
                claim,
                written: written.clone(),
                site: self.run.site.clone().unwrap_or_else(|| written.span().clone()),
                group,
                moment: self.run.actions.len(),
                hindrances,
            });
        }
    }

    /// A failure in a callback claims that the callback is never called.
    fn unreachable(&mut self, written: &Term) {
        if self.run.callbacks > 0 && !matches!(written.name(), "panic" | "reject" | "done") {
            let claim = Claim::bare(&written.leaf(Kind::Name, "reached"), model::Relation::Truthy);
            self.assert(vec![claim.not_if(true)], written);
        }
    }

    fn mock(&mut self, mock: Mock) {
        if self.run.is_test { &mut self.run.mocks } else { &mut self.suites[self.suite].mocks }.push(mock);
    }

    /// The conditions of the branches entered since `floor`, as one.
    fn guards_since(&self, floor: usize) -> Option<Term> {
        let in_force = self.run.hindrances.iter().skip(floor).map(|(hindrance, _)| hindrance);
        let guards = in_force
            .filter(|hindrance| hindrance.effect == Hinders::Guards)
            .filter_map(|guard| guard.condition.clone());
        guards.reduce(|all, next| all.joined("&&", &next))
    }

    /// Applies a hindrance from here to the end of the test, the subtest or the suite.
    fn hinder(&mut self, mut hindrance: Hindrance) {
        if hindrance.effect == Hinders::Skips {
            hindrance.condition =
                self.guards_since(0).into_iter().chain(hindrance.condition).reduce(|a, b| a.joined("&&", &b));
        }
        let Some(hindrance) = settled(hindrance) else { return };
        if !self.run.is_test {
            return self.suites[self.suite].hindrances.push(hindrance);
        }
        if self.run.callbacks == 0 && self.run.assertions.is_empty() {
            self.run.whole.push(hindrance.clone());
        }
        self.run.hindrances.push((hindrance, Until::Test));
    }

    /// Ends the hindrances since `floor` that last no longer than `until`.
    fn lift(&mut self, floor: usize, until: Until) {
        let later = self.run.hindrances.split_off(floor.min(self.run.hindrances.len()));
        self.run.hindrances.extend(later.into_iter().filter(|(_, lasts)| *lasts > until));
    }

    /// Loses the failures of all that was read since `mark`.
    fn swallow_since(&mut self, mark: Mark, how: &'static str, at: &Term) {
        let hindrance = Hindrance::new(Hinders::Swallows, how, at);
        for assertion in self.run.assertions.iter_mut().skip(mark.assertions) {
            assertion.hindrances.push(hindrance.clone());
        }
        for action in self.run.actions.iter_mut().skip(mark.actions) {
            action.swallowed = Some(hindrance.clone());
        }
    }

    fn mark(&self) -> Mark {
        Mark { assertions: self.run.assertions.len(), actions: self.run.actions.len() }
    }
}

/// How far a run had got.
#[derive(Clone, Copy)]
struct Mark {
    assertions: usize,
    actions: usize,
}

/// A skip whose condition is known is no skip, or a total one.
fn settled(hindrance: Hindrance) -> Option<Hindrance> {
    let condition =
        hindrance.condition.as_ref().filter(|_| hindrance.effect == Hinders::Skips).map(fold::simplify);
    match condition.as_ref().map(fold::truth) {
        Some(Some(false)) => None,
        Some(_) => Some(Hindrance {
            condition: condition.filter(|condition| fold::truth(condition).is_none()),
            ..hindrance
        }),
        None => Some(hindrance),
    }
}
