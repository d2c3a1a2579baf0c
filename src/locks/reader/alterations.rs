//! What a test does to a result in place, before it looks at it.

use super::Reader;
use super::scopes::Binding;
use crate::locks::model::{Claim, Relation};
use crate::locks::syntax::{Kind, Term};

impl Reader {
    /// After `delete user.password`, each way to say that the field is absent holds.
    pub(super) fn note_deletion(&mut self, statement: &Term, value: &Term) {
        let deletes = statement.is(Kind::Operator, "delete") || statement.is(Kind::Other, "delete_statement");
        let field = value.parts().first().filter(|field| deletes && field.kind() == Kind::Member);
        let Some(field) = field.filter(|_| self.run.callbacks == 0) else { return };
        let absences = [
            Claim::is_null(field),
            Claim::equal(field, &field.leaf(Kind::Constant, "undefined")),
            Claim::new(&field.part(0), Relation::Contains, &field.leaf(Kind::Text, field.text()))
                .not_if(true),
        ];
        self.run.planted.extend(absences.map(|absence| (absence, statement.clone())));
    }

    /// After the test's own `send(1)`, a mock `send` has been called with 1.
    pub(super) fn note_call(&mut self, statement: &Term, call: &Term) {
        if call.kind() == Kind::Call && self.run.callbacks == 0 {
            let was_called =
                Claim::new(&call.part(0).under("calls"), Relation::Contains, &call.list(call.arguments()));
            self.run.planted.push((was_called, statement.clone()));
        }
    }

    /// After `ids.sort()` or `sort.Strings(ids)`, the variable is `sorted(ids)`.
    pub(super) fn note_sorting(&mut self, statement: &Term) {
        let variable = match (statement.root(), statement.name()) {
            _ if statement.kind() != Kind::Call => None,
            ("sort", _) | ("slices", "Sort" | "SortFunc") | ("Collections" | "Arrays", "sort") => {
                statement.receiver().and(statement.arguments().first())
            }
            (_, "sort" | "sort_unstable" | "sort_by" | "sort_by_key") => statement.receiver(),
            _ => None,
        };
        if let Some(variable) = variable.filter(|variable| variable.kind() == Kind::Name)
            && let Some(Binding::Value(items)) = self.scopes.get(variable.text()).cloned()
        {
            let sorted = statement.derive(Kind::Call, "", vec![statement.leaf(Kind::Name, "sorted"), items]);
            self.bind(variable, &super::fold::bounded(sorted), false);
        }
    }
}
