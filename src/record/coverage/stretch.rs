//! The statements that share one of V8's counters.
//!
//! V8 has a counter after each `if`, loop, `try` and `await`, but reports it only up to the next `?`, `&&` or
//! `||`. What follows gets the count of the block around it, even if nothing ever got that far.

use std::ops::Range;

use tree_sitter::Node;

use super::syntax::{is_function, lists};
use super::uncounted::may_never_start;

/// Enough of a statement for a source map to have a place in it.
const MAX_START_BYTES: usize = 200;
const END_IN_A_COUNTER: &str = "if_statement for_statement for_in_statement while_statement do_statement \
    switch_statement try_statement labeled_statement statement_block return_statement throw_statement \
    break_statement continue_statement";

#[derive(Clone, Debug, Default)]
pub(super) struct Stretch<Place> {
    /// The start of its first statement, whose count is true.
    pub(super) start: Option<Range<Place>>,
    /// Something before it may have left the block, or may be waiting still.
    pub(super) follows_an_exit: bool,
    /// It follows an `await` in or before a branch of an expression, whose counter V8 does not report. Or it
    /// never had a counter.
    pub(super) is_uncounted: bool,
}

impl Stretch<usize> {
    /// What the statements directly in `block` start in; none if it holds no statements.
    pub(super) fn within(&self, block: Node, parent_kind: &str) -> Option<Self> {
        let has_own_counter = !matches!(parent_kind, "try_statement" | "statement_block");
        let fresh = || Self { is_uncounted: may_never_start(block, parent_kind), ..Self::default() };
        lists("program statement_block switch_case switch_default", block)
            .then(|| if has_own_counter { fresh() } else { self.clone() })
    }

    /// Gives the stretch of the next statement, and moves past it.
    pub(super) fn pass(&mut self, statement: Node, text: &str) -> Self {
        if self.start.is_none() && statement.is_named() && !is_function(statement) {
            let Range { start, end } = statement.byte_range();
            self.start = Some(start..end.min(start + MAX_START_BYTES));
        }
        let own = self.clone();
        let exit = if lists(END_IN_A_COUNTER, statement) { Some(false) } else { wait_in(statement, text) };
        if let Some(is_uncounted) = exit {
            *self = Self { start: None, follows_an_exit: true, is_uncounted };
        }
        own
    }
}

/// None unless the statement itself waits; else whether the end of its last wait is uncounted.
fn wait_in(statement: Node, text: &str) -> Option<bool> {
    let (mut pending, mut cursor) = (vec![(statement, false)], statement.walk());
    while let Some((node, is_in_branch)) = pending.pop() {
        if lists("await_expression yield_expression", node) {
            let rest = text.get(node.end_byte()..statement.end_byte()).unwrap_or_default();
            return Some(is_in_branch || ["?", "&&", "||"].iter().any(|sign| rest.contains(sign)));
        }
        let operator = node.child_by_field_name("operator").map(|operator| operator.kind());
        let branches = node.kind() == "ternary_expression"
            || matches!(operator, Some("&&" | "||" | "??" | "&&=" | "||=" | "??="));
        if !is_function(node) {
            pending.extend(node.named_children(&mut cursor).map(|child| (child, is_in_branch || branches)));
        }
    }
    None
}
