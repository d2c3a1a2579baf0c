//! Java's several ways to speak of what a list or an `Optional` holds.

use crate::locks::model::{Claim, Relation, getter};
use crate::locks::syntax::{Kind, Term};

/// The same fact about an item, with the item reached in another way.
pub(super) fn respelled(fact: &Claim) -> Vec<Claim> {
    let Claim { subject, expected, .. } = fact;
    let about = |subject: Term| vec![Claim { subject, ..fact.clone() }];
    match (subject.name(), subject.receiver(), subject.arguments()) {
        _ if !subject.span().path().ends_with(".java") => Vec::new(),
        // Only an `Optional` has both `contains` and a `get` with no argument.
        _ if fact.relation == Relation::Contains && !fact.negated => {
            vec![Claim::equal(&getter(subject, &[]), expected)]
        }
        _ if subject.kind() == Kind::Index => about(getter(&subject.part(0), &[subject.part(1)])),
        ("get", Some(list), [at]) => about(subject.derive(Kind::Index, "", vec![list.clone(), at.clone()])),
        ("get", Some(optional), []) if !fact.negated && fact.relation != Relation::Throws => {
            let is_present = Claim::new(&optional.under("len"), Relation::Above, &subject.numeral(0.0));
            let holds = fact.is_equality().then(|| Claim::new(optional, Relation::Contains, expected));
            holds.into_iter().chain([is_present]).collect()
        }
        _ => Vec::new(),
    }
}
