//! The code that may be skipped although V8 gives it no counter of its own. It has the count of the code around it,
//! which proves nothing unless it is zero.

use tree_sitter::Node;

use super::syntax::{is_function, lists};

const WITH_DEFAULTS: &str =
    "required_parameter optional_parameter assignment_pattern object_assignment_pattern";
const LINKS: &str = "call_expression member_expression subscript_expression non_null_expression";
const LITERALS: &str = "string number true false null undefined";

/// Of `child`, which is in `parent`'s `field`.
pub(super) fn may_be_skipped(parent: Node, child: Node, field: &str, text: &str) -> bool {
    match parent.kind() {
        "augmented_assignment_expression" => {
            let operator = parent.child_by_field_name("operator").map(|operator| operator.kind());
            field == "right" && matches!(operator, Some("&&=" | "||=" | "??="))
        }
        "for_statement" => field == "increment",
        "for_in_statement" => field == "left",
        "do_statement" => field == "condition" || child.kind() == "while",
        // A case is also counted when the one before it falls through.
        "switch_case" => field == "value" && text[child.byte_range()].contains('('),
        _ if lists(WITH_DEFAULTS, parent) => is_part_of_a_default(parent, child, text),
        _ if lists(LINKS, parent) => {
            // V8 counts the link that has the `?.`, and none after it.
            let is_counted = is_optional(parent) && matches!(field, "property" | "index" | "arguments");
            let mut earlier = std::iter::successors(link_before(parent), |link| link_before(*link));
            !matches!(field, "function" | "object")
                && parent.kind() != "non_null_expression"
                && !is_counted
                && earlier.any(is_optional)
        }
        _ => false,
    }
}

/// A generator is counted when it is called, and its body starts only when it is asked for a value.
pub(super) fn may_never_start(block: Node, parent_kind: &str) -> bool {
    let has_star = |method: Node| method.children(&mut method.walk()).any(|part| part.kind() == "*");
    parent_kind.starts_with("generator_function")
        || (parent_kind == "method_definition" && block.parent().is_some_and(has_star))
}

/// A name is bound either way. But where it starts a line whose default computes something, it would vouch for that.
fn is_part_of_a_default(parent: Node, child: Node, text: &str) -> bool {
    let Some(value) = parent.child_by_field_name("value").or(parent.child_by_field_name("right")) else {
        return false;
    };
    let is_empty = lists("array object", value) && value.named_child_count() == 0;
    let is_plain = lists(LITERALS, value) || is_empty || is_function(value);
    let starts_line = text[..parent.start_byte()].trim_end_matches([' ', '\t']).ends_with('\n');
    child == value
        || child.kind() == "="
        || (starts_line && !is_plain && lists("identifier shorthand_property_identifier_pattern", child))
}

fn link_before(link: Node) -> Option<Node> {
    link.named_child(0).filter(|before| lists(LINKS, *before))
}

fn is_optional(link: Node) -> bool {
    link.children(&mut link.walk()).any(|part| matches!(part.kind(), "optional_chain" | "?."))
}
