//! Addresses that are spelt as properties: `client.api.users[":id"].$get` of Hono's `hc`.

use super::strings;
use super::tree::Node;
use crate::impact::source::summary::{Literal, Method, Usage};

pub(super) fn address(member: Node<'_>) -> Option<Literal> {
    let verb = member.last_name().strip_prefix('$')?;
    let method = Method::named(verb);
    (method.is_some() || matches!(verb, "url" | "path" | "ws")).then_some(())?;
    let inner = |node: Node<'_>| match node.kind() {
        "member_expression" => Some(node.last_name().to_owned()),
        "subscript_expression" => {
            Some(node.field("index").and_then(strings::value).unwrap_or("*".to_owned()))
        }
        _ => None,
    };
    let chain = std::iter::successors(Some(member), |node| node.field("object").map(Node::bare));
    let is_the_client = |name: &String| name.ends_with("Client") || matches!(&**name, "client" | "rpc");
    let mut segments: Vec<String> = chain.skip(1).map_while(inner).collect();
    // In `this.client.users`, the address starts after the client.
    if segments.last().is_some_and(is_the_client) {
        segments.pop();
    }
    // After `const { users } = client.api`, the first name is a segment too.
    if segments.last().is_none_or(|first| first.starts_with(':')) {
        segments.push(member.first_name().to_owned());
    }
    segments.retain(|segment| segment != "index");
    segments.reverse();
    Some(Literal { text: format!("/{}", segments.join("/")), usage: Usage::Request(method) })
}
