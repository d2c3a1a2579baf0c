//! Recognises what a piece of syntax is for: a route, a handler, a side effect, a lazy import.

use super::strings;
use super::tree::Node;
use crate::impact::source::summary::{AtLoad, EXCEPT, Handler, Method};

/// What a call does if it runs while its module loads, judged by its name.
pub(super) fn at_load(call: Node<'_>) -> AtLoad {
    const PURE: &[&str] = &[
        "forwardRef",
        "memo",
        "lazy",
        "dynamic",
        "createContext",
        "styled",
        "css",
        "keyframes",
        "cva",
        "tv",
        "z",
        "yup",
        "gql",
        "graphql",
        "cache",
        "Object",
        "Array",
        "Symbol",
        "Map",
        "Set",
        "WeakMap",
        "RegExp",
        "Math",
        "Number",
        "String",
        "JSON",
        "Intl",
        "Date",
        "URL",
        "InjectionToken",
        "defineComponent",
        "defineAsyncComponent",
        "Component",
        "Injectable",
        "Directive",
        "Pipe",
        "NgModule",
        "Input",
        "Output",
    ];
    const VERBS: &[&str] = &[
        "init",
        "initialize",
        "initialise",
        "setup",
        "start",
        "register",
        "install",
        "subscribe",
        "listen",
        "mount",
        "render",
        "hydrate",
        "enable",
        "track",
        "set",
        "add",
        "append",
        "push",
        "unshift",
        "remove",
        "on",
        "observe",
        "fetch",
        "boot",
        "bootstrap",
        "patch",
        "inject",
        "customElement",
    ];
    let Some(callee) = call.callee() else { return AtLoad::Nothing };
    let (first, last) = (callee.first_name(), callee.last_name());
    let starts_with = |verb: &&str| {
        let rest = last.trim_start_matches('$').strip_prefix(*verb);
        rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    const UNITS: &[&str] = &["Seconds", "Minutes", "Hours", "Days", "Weeks", "Months", "Years"];
    let is_date_arithmetic =
        last.starts_with("startOf") || last.strip_prefix("add").is_some_and(|unit| UNITS.contains(&unit));
    if PURE.contains(&first) || PURE.contains(&last) || is_date_arithmetic {
        AtLoad::Nothing
    } else if first == "customElements" || VERBS.iter().any(starts_with) {
        AtLoad::Acts
    } else {
        AtLoad::Calls
    }
}

/// A label for an object or a JSX element that looks like one entry of a route table.
pub(super) fn route(node: Node<'_>) -> Option<String> {
    const SHOWS: &[&str] = &[
        "element",
        "component",
        "Component",
        "components",
        "lazy",
        "loadComponent",
        "loadChildren",
        "redirect",
        "redirectTo",
        "page",
        "Page",
        "view",
        "loader",
        "canActivate",
    ];
    let path = if node.kind() == "object" {
        let has = |keys: &[&str]| node.children().any(|property| keys.contains(&property.key()));
        let placed = has(&["path", "index", "getParentRoute"]);
        let nests =
            node.property("children").is_some_and(|children| children.kind() == "array" || has(&["path"]));
        (placed && nests || (placed || nests) && has(SHOWS)).then(|| node.property("path"))?
    } else {
        let tag = node.field("open_tag").unwrap_or(node);
        let attribute =
            |name| tag.children().find(|child| child.kind() == "jsx_attribute" && child.key() == name);
        let name = tag.field("name")?.last_name();
        let is_route = name == "Route" || name.ends_with("Route") && attribute("path").is_some();
        is_route.then(|| attribute("path").and_then(|path| path.children().last()))?
    };
    let path = path.map(|path| path.text().trim_matches(['"', '\'', '`', '{', '}']));
    let path = path.filter(|path| !path.is_empty()).unwrap_or("(index)");
    Some(format!("route {path}"))
}

/// A server's `app.get("/path", handler)`, as Express, Fastify, Hono and Koa spell it.
pub(super) fn handler(call: Node<'_>) -> Option<Handler> {
    let callee = call.callee().filter(|callee| callee.kind() == "member_expression")?;
    let method = Method::named(callee.last_name());
    if method.is_none() && callee.last_name() != "all" {
        return None;
    }
    let path_of =
        |call: Node<'_>| strings::value(call.arguments().next()?).filter(|path| path.starts_with('/'));
    let Some(path) = path_of(call) else {
        // `router.route("/path").get(handler).post(handler)`.
        let mut chain = std::iter::successors(callee.field("object"), |call| call.callee()?.field("object"));
        let route = chain.find(|call| call.callee().is_some_and(|callee| callee.last_name() == "route"))?;
        return Some(Handler { method, path: path_of(route)?, router: router_of(call) });
    };
    let last = call.arguments().skip(1).last()?;
    let receiver = callee.first_name().to_ascii_lowercase();
    let serves =
        ["app", "router", "server", "fastify", "hono", "routes"].iter().any(|end| receiver.ends_with(end));
    let is_statement = call.parent().kind() == "expression_statement";
    (serves && last.kind() != "object" || is_statement && last.is_function()).then(|| Handler {
        method,
        path,
        router: router_of(call),
    })
}

/// `users` of `users.get(…)`, and of `const users = new Hono().get(…)`.
fn router_of(call: Node<'_>) -> String {
    let mut around = std::iter::successors(Some(call), |node| Some(node.parent()));
    let holder = around.find(|node| !matches!(node.kind(), "call_expression" | "member_expression"));
    let declarator = holder.filter(|holder| holder.kind() == "variable_declarator");
    declarator.map_or(call.first_name(), Node::key).to_owned()
}

/// The specifiers that a call loads when it runs: `import()`, `require()` and their kin.
pub(super) fn loaded_by(call: Node<'_>, constant: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    let (Some(callee), Some(first)) = (call.callee(), call.arguments().next()) else { return Vec::new() };
    let pattern =
        |node: Node<'_>| constant(node.text()).unwrap_or_else(|| strings::pattern(node.bare(), &|_| None));
    let mut specifiers = match callee.text() {
        "import" | "require" if first.kind() == "ternary_expression" => {
            first.children().skip(1).map(pattern).collect()
        }
        "import" | "require" => vec![pattern(first)],
        "require.context" => vec![format!("{}/**", pattern(first))],
        "import.meta.glob" | "import.meta.globEager" | "Astro.glob" => match first.kind() {
            "array" => first.children().map(pattern).collect(),
            _ => vec![pattern(first)],
        },
        "URL" if call.arguments().nth(1).is_some_and(|base| base.text() == "import.meta.url") => {
            vec![crate::impact::source::beside(&pattern(first))]
        }
        _ => Vec::new(),
    };
    let excluded = specifiers.iter().filter_map(|specifier| specifier.strip_prefix('!'));
    let excluded: String =
        excluded.filter(|glob| !glob.contains(['!', '?'])).flat_map(|glob| [EXCEPT, glob]).collect();
    specifiers.retain(|specifier| !specifier.is_empty() && !specifier.starts_with(['*', '!']));
    specifiers.iter_mut().for_each(|specifier| specifier.push_str(&excluded));
    if callee.last_name() == "glob" && call.arguments().skip(1).any(|options| options.text().contains("raw"))
    {
        specifiers.iter_mut().for_each(|specifier| specifier.push_str("?raw"));
    }
    specifiers
}

/// The exports taken from an `import()` or a `require()`, where the code around it spells them out.
pub(super) fn taken_from(call: Node<'_>) -> Option<Vec<&str>> {
    let is_promise = match call.callee()?.text() {
        "import" => true,
        "require" => false,
        "import.meta.glob" => {
            let name = call.arguments().nth(1)?.property("import").filter(|name| name.kind() == "string")?;
            return Some(vec![name.text().trim_matches(['"', '\''])]).filter(|names| names[0] != "*");
        }
        _ => return None,
    };
    let user = call.wrapped().parent();
    match user.kind() {
        "await_expression" => {
            taken_by(user.wrapped().parent()).or_else(|| taken_later(user.wrapped().parent()))
        }
        "member_expression" if is_promise && user.last_name() == "then" => {
            let callback = user.parent().arguments().next().filter(|callback| callback.is_function())?;
            let parameter = callback
                .field("parameter")
                .or_else(|| callback.field("parameters")?.first()?.field("pattern"))?;
            if parameter.kind() != "identifier" {
                return keys(parameter);
            }
            let is_module =
                |node: &Node<'_>| node.kind().contains("identifier") && node.text() == parameter.text();
            let uses = callback.field("body")?.descendants().filter(is_module);
            let names: Option<Vec<_>> = uses.map(|module| taken_by(module.parent())).collect();
            names.map(|names| names.concat())
        }
        _ if is_promise => None,
        _ => taken_by(user),
    }
    .filter(|names| !names.is_empty())
}

/// The members that a block reads from its `const module = await import(…)`.
fn taken_later(declarator: Node<'_>) -> Option<Vec<&str>> {
    let name = declarator.field("name").filter(|name| name.kind() == "identifier")?;
    let block = declarator.parent().parent();
    let is_local = declarator.parent().kind() == "lexical_declaration"
        && block.kind() == "statement_block"
        && !matches!(block.parent().kind(), "internal_module" | "module");
    (is_local && block.text().len() < 20_000).then_some(())?;
    let is_module = |node: &Node<'_>| node.kind().contains("identifier") && node.text() == name.text();
    let uses = block.descendants().filter(|node| *node != name).filter(is_module);
    let names: Option<Vec<_>> = uses.map(|module| taken_by(module.parent())).collect();
    names.map(|names| names.concat())
}

/// The `lazy` of `lazy(() => import(…))`.
pub(super) fn given_to(import: Node<'_>) -> Option<Node<'_>> {
    let function = Some(import.wrapped().parent()).filter(|function| function.kind() == "arrow_function")?;
    let arguments = Some(function.parent()).filter(|arguments| arguments.kind() == "arguments")?;
    arguments.parent().callee()
}

pub(super) fn taken_by(user: Node<'_>) -> Option<Vec<&str>> {
    match user.kind() {
        "member_expression" => Some(vec![user.last_name()]),
        "variable_declarator" => keys(user.field("name")?),
        _ => None,
    }
}

fn keys(pattern: Node<'_>) -> Option<Vec<&str>> {
    let keys: Vec<&str> = pattern.children().map(Node::key).collect();
    let plain = keys.iter().all(|key| !key.is_empty() && !key.starts_with('['));
    (pattern.kind() == "object_pattern" && plain).then_some(keys)
}

/// Whether a class is one whose name reaches the user, as an error's does.
pub(super) fn shows_its_name(class: Node<'_>) -> bool {
    let parent = class.child("class_heritage").map_or("", Node::text);
    ["Error", "Exception"].iter().any(|word| parent.contains(word))
        || ["constructor.name", "new.target.name"].iter().any(|code| class.text().contains(code))
}

/// The value of `test` in `defineConfig({ test })`, which only Vitest reads.
pub(super) fn test_settings(property: Node<'_>) -> Option<Node<'_>> {
    let settings = property.field("value").filter(|_| property.key() == "test")?;
    let mut holder = property.parent().wrapped().parent();
    if holder.kind() == "return_statement" {
        holder = holder.parent().parent();
    }
    if holder.is_function() {
        holder = holder.wrapped().parent();
    }
    let call = Some(holder.parent()).filter(|_| holder.kind() == "arguments")?;
    (call.callee()?.text() == "defineConfig").then_some(settings)
}

/// The name of the decorator whose options hold this property, as `Component` holds `selector`.
pub(super) fn decorator_of(property: Node<'_>) -> Option<&str> {
    let call = property.parent().parent().parent();
    (call.parent().kind() == "decorator").then(|| call.callee().map(Node::last_name)).flatten()
}

/// Whether decorators are told the type in this annotation. Angular's ask only about a constructor.
pub(super) fn is_reflected(annotation: Node<'_>) -> bool {
    const ANGULAR: &[&str] = &[
        "Input",
        "Output",
        "HostBinding",
        "HostListener",
        "ViewChild",
        "ViewChildren",
        "ContentChild",
        "ContentChildren",
    ];
    let asks = |node: Node<'_>| {
        let name = || node.first().map_or("", Node::first_name);
        node.kind() == "decorator" && !ANGULAR.contains(&name())
    };
    let is_decorated = |node: Node<'_>| node.children().any(asks);
    let owner = annotation.parent();
    let member = if owner.kind().ends_with("parameter") { owner.parent().parent() } else { owner };
    match member.kind() {
        "public_field_definition" => is_decorated(member),
        "method_definition" if member.key() == "constructor" => {
            let class = member.parent().parent();
            is_decorated(class) || class.parent().kind() == "export_statement" && is_decorated(class.parent())
        }
        "method_definition" => is_decorated(owner) || member.previous().is_some_and(asks),
        _ => false,
    }
}
