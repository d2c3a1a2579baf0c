//! `all` and `any`, read as the loops that they stand for.

use super::Reader;
use super::scopes::Binding;
use crate::locks::languages::Name;
use crate::locks::syntax::{Kind, Term};

impl Reader {
    /// The operator `all` or `any`, over what the call asks of each item.
    pub(super) fn quantified(&mut self, call: &Term) -> Option<Term> {
        let quantifier = match (self.language.name, call.name()) {
            (Name::Python | Name::Rust, name @ ("all" | "any")) => name,
            (Name::JavaScript, "every") => "all",
            (Name::JavaScript, "some") => "any",
            // AssertJ has these names too.
            (Name::Java, "allMatch") if !call.mentions("assertThat") => "all",
            (Name::Java, "anyMatch") if !call.mentions("assertThat") => "any",
            _ => return None,
        };
        let [argument] = call.arguments() else { return None };
        let (items, function) = match call.receiver() {
            Some(stream) if stream.name() == "stream" => (stream.receiver()?.clone(), argument.clone()),
            Some(items) => (items.clone(), argument.clone()),
            None => comprehension(argument)?,
        };
        let (function, scope) = self.function_named(&function, 1)?;
        let (items, mut answers) = (self.value(&items), Vec::new());
        self.each(&items, &mut |reader, item| {
            let answer = reader.invoke(&function, scope, vec![(None, Binding::Value(item.clone()))]);
            answers.push(answer.unwrap_or_else(|| item.under("function")));
        });
        // A list that looks empty is filled out of sight.
        if answers.is_empty() {
            answers.extend(self.invoke(&function, scope, vec![(None, Binding::Value(items.under("each")))]));
        }
        Some(call.derive(Kind::Operator, quantifier, answers))
    }
}

/// The items of Python's `test(x) for x in items`, and its test as a function.
fn comprehension(term: &Term) -> Option<(Term, Term)> {
    let [test, clause] = term.parts() else { return None };
    let [pattern, items] = clause.parts() else { return None };
    let function =
        vec![term.list(std::slice::from_ref(pattern)), test.derive(Kind::Return, "", vec![test.clone()])];
    clause
        .is(Kind::Other, "for_in_clause")
        .then(|| (items.clone(), term.derive(Kind::Function, "", function)))
}
