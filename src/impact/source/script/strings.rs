//! The value of string literals and JSX text, and what a string is used for.

use super::scope;
use super::tree::Node;
use crate::impact::paths;
use crate::impact::source::style;
use crate::impact::source::summary::{Literal, Method, Usage};

/// The value of a string, or of a template without substitutions.
pub(super) fn value(node: Node<'_>) -> Option<String> {
    let is_string =
        node.kind() == "string" || node.kind() == "template_string" && !node.has("template_substitution");
    let inner = node.text().get(1..node.text().len().checked_sub(1)?).filter(|_| is_string)?;
    Some(if node.parent().kind() == "jsx_attribute" { from_jsx(inner) } else { unescape(inner) })
}

/// Undoes the escapes that a choice of quotes calls for. The others keep their spelling.
fn unescape(raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut letters = raw.chars();
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            Some(quote @ ('\'' | '"' | '`')) => text.push(quote),
            Some(other) => text.extend(['\\', other]),
            None => text.push(letter),
        }
    }
    text
}

/// JSX text as React sees it: lines are trimmed where they meet, and joined by one space.
pub(super) fn jsx_text(raw: &str) -> String {
    let last = raw.matches('\n').count();
    let lines = raw.split('\n').enumerate().map(|(number, mut line)| {
        if number > 0 {
            line = line.trim_start_matches([' ', '\t']);
        }
        if number < last { line.trim_end_matches([' ', '\t']) } else { line }
    });
    let kept: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    from_jsx(&kept.join(" "))
}

/// JSX has entities instead of escapes, so its backslash is a string's `\\`.
fn from_jsx(raw: &str) -> String {
    html_escape::decode_html_entities(raw).replace('\\', "\\\\")
}

pub(super) fn is_sum(node: Node<'_>) -> bool {
    node.kind() == "binary_expression" && node.has("+")
}

/// A string, template or sum as one pattern, with `*` for whatever `constant` does not know.
pub(super) fn pattern(node: Node<'_>, constant: &dyn Fn(&str) -> Option<String>) -> String {
    pattern_through(node, constant, 2)
}

fn pattern_through(node: Node<'_>, constant: &dyn Fn(&str) -> Option<String>, fields: usize) -> String {
    let inner = |child: Node<'_>| pattern_through(child.bare(), constant, fields);
    let known = match node.kind() {
        "string" => value(node),
        "string_fragment" | "escape_sequence" => Some(node.text().to_owned()),
        "template_string" | "template_substitution" => Some(node.children().map(inner).collect()),
        "binary_expression" if is_sum(node) => Some(node.children().map(inner).collect()),
        "identifier" => constant(node.text()).or_else(|| {
            let value = base_named(node).filter(|_| fields > 0)?;
            Some(pattern_through(value, constant, fields - 1)).filter(|text| text.starts_with("/api/"))
        }),
        "member_expression" if fields > 0 => own_field(node)
            .map(|value| pattern_through(value, constant, fields - 1))
            .filter(|text| text.contains('/')),
        _ => None,
    };
    known.unwrap_or_else(|| "*".to_owned())
}

/// The value of the local constant that starts `` `${base}/members` ``.
fn base_named(name: Node<'_>) -> Option<Node<'_>> {
    let (piece, template) = (name.parent(), name.parent().parent());
    let is_first = piece.kind() == "template_substitution" && piece.start() == template.start() + 1;
    (is_first && template.text()[1 + piece.text().len()..].starts_with('/')).then_some(())?;
    let mut around =
        std::iter::successors(Some(name), |node| Some(node.parent()).filter(|parent| parent != node));
    let block = around.find(|&node| {
        let mut names = Vec::new();
        scope::opened_by(node, &mut names);
        names.contains(&name.text())
    })?;
    let constants = block.children().filter(|statement| statement.has("const"));
    let declarator = constants.flat_map(Node::children).find(|declarator| declarator.key() == name.text())?;
    declarator.field("value").map(Node::bare).filter(|value| value.text().len() < 200)
}

/// The first value of the field that `this.name` reads, if it is short enough for an address.
fn own_field(member: Node<'_>) -> Option<Node<'_>> {
    member.field("object").filter(|object| object.kind() == "this")?;
    let mut around =
        std::iter::successors(Some(member), |node| Some(node.parent()).filter(|parent| parent != node));
    let mut members = around.find(|node| node.kind() == "class_body")?.children().take(200);
    let field = members.find(|field| field.key() == member.last_name())?;
    field.field("value").map(Node::bare).filter(|value| value.text().len() < 200)
}

/// The files that a piece of Sass in a string loads, as a bundler's `additionalData` or Angular's `styles` do.
pub(super) fn stylesheets(text: &str) -> impl Iterator<Item = Literal> {
    let urls = if text.trim_start().starts_with('@') { style::read(text, true).urls } else { Vec::new() };
    urls.into_iter().flat_map(|url| {
        let name = paths::stem(&url).trim_start_matches('_');
        let texts = match paths::dir(&url) {
            dir if dir.contains(char::is_alphanumeric) => vec![format!("{dir}/*{name}*.*")],
            _ => vec![format!("{name}.scss"), format!("_{name}.scss")],
        };
        texts.into_iter().map(|text| Literal { text, usage: Usage::Other })
    })
}

/// The expression that takes `node`'s value as its own, such as the ternary that it is a branch of.
fn outermost(node: Node<'_>) -> Node<'_> {
    let (node, parent) = (node.wrapped(), node.wrapped().parent());
    let passes = match parent.kind() {
        "ternary_expression" | "jsx_expression" => true,
        "arrow_function" => node.role() == "body",
        "array" => parent.first() == Some(node),
        "binary_expression" => is_choice(parent) && node.role() == "right",
        _ => false,
    };
    if passes { outermost(parent) } else { node }
}

fn is_choice(binary: Node<'_>) -> bool {
    binary.has("&&") || binary.has("||") || binary.has("??")
}

/// Whether a plain word here may name a folder, a collection, a message or a resource.
pub(super) fn is_name(node: Node<'_>) -> bool {
    let parent = outermost(node).parent();
    let names_a_folder =
        |key: &str| ["dir", "Dir", "DIR", "folder", "Folder", "cwd"].iter().any(|word| key.contains(word));
    parent.kind() == "arguments"
        || matches!(parent.kind(), "pair" | "jsx_attribute") && names_an_address(parent.key())
        || matches!(parent.kind(), "pair" | "variable_declarator") && names_a_folder(parent.key())
}

pub(super) fn usage(node: Node<'_>) -> Usage {
    let node = outermost(node);
    let parent = node.parent();
    match parent.kind() {
        "switch_case" => Usage::Matched,
        "binary_expression" if !is_choice(parent) => Usage::Matched,
        "arguments" => argument_usage(parent.parent(), node),
        "pair" | "jsx_attribute" if matches!(parent.key(), "action" | "formAction") => Usage::Submitted,
        "pair" if matches!(parent.key(), "baseURL" | "baseUrl" | "prefixUrl") => Usage::Other,
        "pair" if names_an_address(parent.key()) => Usage::Request(method_option(parent.parent())),
        "variable_declarator" | "public_field_definition" | "jsx_attribute"
            if names_an_address(parent.key()) =>
        {
            Usage::Request(None)
        }
        _ => Usage::Other,
    }
}

pub(super) fn is_fetched(node: Node<'_>) -> bool {
    let callee = outermost(node).parent().parent().callee();
    callee.is_some_and(|callee| callee.last_name().ends_with("fetch"))
        || matches!(usage(node), Usage::Request(Some(_)))
}

fn names_an_address(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let of_a_page = ["redirect", "return", "callback", "back"].iter().any(|start| name.starts_with(start));
    !of_a_page
        && ["url", "uri", "endpoint", "action", "query", "api", "resource"]
            .iter()
            .any(|end| name.ends_with(end))
}

fn argument_usage(call: Node<'_>, argument: Node<'_>) -> Usage {
    const NOT_REQUESTS: &[&str] = &[
        "push",
        "replace",
        "navigate",
        "navigateTo",
        "navigateByUrl",
        "goto",
        "redirect",
        "permanentRedirect",
        "prefetch",
        "revalidatePath",
        "generatePath",
        "resolve",
        "href",
        "hc",
        "log",
        "error",
        "warn",
    ];
    const MATCHERS: &[&str] = &[
        "use",
        "route",
        "startsWith",
        "endsWith",
        "includes",
        "split",
        "match",
        "test",
        "useMatch",
        "matchPath",
        "createFileRoute",
    ];
    let name = call.callee().map_or("", Node::last_name);
    let mut earlier = call.arguments().take_while(|other| other.start() < argument.start());
    let method = match (earlier.next(), earlier.next()) {
        _ if NOT_REQUESTS.contains(&name) => return Usage::Other,
        _ if MATCHERS.contains(&name) => return Usage::Matched,
        (None, _) => Method::named(name).or_else(|| method_after(call, name)),
        (Some(first), None) => value(first).and_then(|method| Method::named(&method)),
        _ => return Usage::Other,
    };
    Usage::Request(method)
}

/// The method that the options after the address give, or that `fetch` assumes without any.
fn method_after(call: Node<'_>, name: &str) -> Option<Method> {
    match call.arguments().nth(1) {
        Some(options) => method_option(options),
        // Nuxt's `useFetch` is awaited. Hooks of the same name hand back a `post` to call.
        None if name == "useFetch" => (call.parent().kind() == "await_expression").then_some(Method::Get),
        None => matches!(name, "fetch" | "$fetch" | "load").then_some(Method::Get),
    }
}

fn method_option(options: Node<'_>) -> Option<Method> {
    let object = Some(options).filter(|options| options.kind() == "object")?;
    Method::named(&value(object.property("method")?)?)
}

/// Whether a JSX attribute's value is, by the attribute's name, shown to the user.
pub(super) fn is_label(node: Node<'_>) -> bool {
    let parent = outermost(node).parent();
    parent.kind() == "jsx_element"
        || parent.kind() == "jsx_attribute" && matches!(parent.key(), "label" | "heading" | "text")
        || parent.kind() == "jsx_attribute" && parent.key() == "title" && is_component(parent.parent())
}

fn is_component(tag: Node<'_>) -> bool {
    tag.field("name").is_some_and(|name| name.text().starts_with(char::is_uppercase))
}
