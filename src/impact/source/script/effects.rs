//! Functions that change something outside themselves when a declaration calls them at load.

use super::Bindings;
use super::tree::Node;
use crate::impact::source::summary::Target;

/// Bounds the work where a module calls one long function many times.
const LONGEST: usize = 4000;

/// Whether a call runs code of this file that fills one of its values, as a registry's `define` does.
pub(super) fn writes_outside(call: Node<'_>, bindings: &Bindings<'_>) -> bool {
    let Some(callee) = call.callee() else { return false };
    let own = |name: &str| match bindings.targets.get(name)? {
        Target::Symbol(at) => bindings.nodes.get(*at)?.first().copied(),
        _ => None,
    };
    // A named function that writes to a global is nearly always keeping its own result there.
    let is_outside = |name: &str| {
        own(name).is_some() || callee.is_function() && matches!(name, "window" | "document" | "globalThis")
    };
    let function = match callee.kind() {
        "identifier" => own(callee.text()).map(|node| node.field("value").map_or(node, Node::bare)),
        _ => Some(callee),
    };
    function
        .filter(|function| function.is_function() && function.text().len() < LONGEST)
        .is_some_and(|function| writes(function, &is_outside))
}

/// The functions inside `node` run later, if at all.
fn writes(node: Node<'_>, is_outside: &dyn Fn(&str) -> bool) -> bool {
    const MUTATORS: &[&str] = &["push", "unshift", "set", "add", "addEventListener", "appendChild"];
    node.children().filter(|child| !child.is_function()).any(|child| {
        let written = match child.kind() {
            "assignment_expression" | "augmented_assignment_expression" => child.field("left"),
            "call_expression" => child.callee().filter(|callee| MUTATORS.contains(&callee.last_name())),
            _ => None,
        };
        let owner = written.and_then(|member| member.field("object"));
        owner.is_some_and(|owner| is_outside(owner.bare().first_name())) || writes(child, is_outside)
    })
}
