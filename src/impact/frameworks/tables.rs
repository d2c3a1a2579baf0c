//! Route tables written in code, as React Router, Vue Router and Angular have them.
//!
//! The three agree on the shape: records with a `path`, something to show, and `children`.

use rustc_hash::FxHashSet;

use super::pattern;
use super::site::{Root, Site};
use crate::impact::evaluate::{At, is_call_to};
use crate::impact::files::FileId;
use crate::impact::project::Project;
use crate::impact::source::Value;

const SHOWS: [&str; 10] = [
    "element",
    "component",
    "Component",
    "loadComponent",
    "lazy",
    "components",
    "render",
    "page",
    "Page",
    "view",
];
const DEEPEST: usize = 60;
const MOST_STEPS: usize = 200_000;

/// Reads the tables that are passed to one of `routers`, or written as `<Route>` elements.
pub(super) fn read(site: &mut Site<'_>, files: &[FileId], routers: &[&str]) {
    let project = site.project;
    let tables: Vec<At<'_>> =
        files.iter().flat_map(|&file| At::search(project, file, |value| is_table(value, routers))).collect();
    let mut reader = Reader {
        routers,
        routes: Vec::new(),
        nested: FxHashSet::default(),
        lists: FxHashSet::default(),
        open: Vec::new(),
        steps: 0,
    };
    for table in tables {
        let known = reader.routes.len();
        reader.list(table, &Parent::default());
        let added = &reader.routes[known..];
        site.computes_routes |= added.iter().any(|route| route.pattern.is_none())
            || added.is_empty()
            || is_call_to(table.value, &["addRoute"]);
    }
    // Code may hand a list to the router by ways that cannot be followed, such as `addRoutes` after signing in.
    let is_lost = reader.routes.iter().all(|route| route.pattern.is_none());
    let mut beside: Vec<FileId> = if is_lost { site.mentioning(&["path"]) } else { files.to_vec() };
    beside.retain(|&file| project.path(file).to_lowercase().contains("rout"));
    for list in beside.into_iter().flat_map(|file| At::search(project, file, is_list_of_routes)) {
        if !reader.lists.contains(&std::ptr::from_ref(list.value)) {
            reader.list(list, &Parent::default());
        }
    }
    if reader.steps > MOST_STEPS {
        project.note(format!("the route tables of {} are too large to read in full", site.name()));
    }
    // A table that turned out to be nested in another was also read as if it stood alone.
    for route in reader.routes.iter().filter(|route| !reader.nested.contains(&route.top)) {
        let Some(pattern) = route.pattern.clone() else {
            project.note(format!(
                "a route's path in {} is computed, so a change behind it counts for the pages around it",
                project.path(route.file)
            ));
            continue;
        };
        site.entries.extend(&route.roots);
        if let Some((own, around)) = route.roots.split_last() {
            site.add_route(
                pattern,
                route.file,
                *own,
                around.iter().copied().chain(holder(project, route.roots[0])),
            );
        }
    }
}

/// The top-level declaration that holds an entry.
fn holder(project: &Project<'_>, entry: Root) -> Option<Root> {
    let Root::Symbol(file, symbol) = entry else { return None };
    let parent =
        |&symbol: &usize| project.summary(file).symbols[symbol].part.as_ref().map(|part| part.parent);
    std::iter::successors(Some(symbol), parent).last().map(|symbol| Root::Symbol(file, symbol))
}

/// The root that stands for a record of a table: its own symbol, or failing that its whole file.
pub(super) fn entry(at: At<'_>) -> Root {
    let Value::Record { start, .. } = at.value else { return Root::File(at.file) };
    let symbols = &at.project.summary(at.file).symbols;
    let found =
        symbols.iter().position(|symbol| symbol.part.as_ref().is_some_and(|part| part.start == *start));
    found.map_or(Root::File(at.file), |symbol| Root::Symbol(at.file, symbol))
}

fn tag(value: &Value) -> Option<&str> {
    let Value::Record { fields, .. } = value else { return None };
    fields.iter().find(|(key, _)| key == Value::TAG).map(|(_, tag)| tag.name())
}

fn has(value: &Value, keys: &[&str]) -> bool {
    matches!(value, Value::Record { fields, .. } if fields.iter().any(|(key, _)| keys.contains(&key.as_str())))
}

/// As `has`, but also through what the record spreads.
fn gives(at: At<'_>, keys: &[&str]) -> bool {
    matches!(at.value, Value::Record { .. }) && keys.iter().any(|key| at.field(key).is_some())
}

/// `routes` for `{ ...routes }`.
fn uncopied(at: At<'_>) -> At<'_> {
    match at.value {
        Value::Record { fields, .. } if fields.len() == 1 && fields[0].0 == "..." => {
            at.with(&fields[0].1).resolve()
        }
        _ => at,
    }
}

fn is_route_element(value: &Value) -> bool {
    tag(value).is_some_and(|tag| tag == "Route" || tag.ends_with("Route") && has(value, &["path"]))
}

/// A list with a route in it whose path starts from the root.
fn is_list_of_routes(value: &Value) -> bool {
    let is_absolute = |(key, path): &(String, Value)| {
        key == "path" && matches!(path, Value::Text(path) if path.starts_with('/'))
    };
    let is_route = |item: &Value| {
        has(item, &SHOWS) && matches!(item, Value::Record { fields, .. } if fields.iter().any(is_absolute))
    };
    matches!(value, Value::List(items) if items.iter().any(is_route))
}

fn is_table(value: &Value, routers: &[&str]) -> bool {
    let mut maps_to_routes = false;
    if is_call_to(value, &["map"]) {
        value.walk(&mut |inner| {
            maps_to_routes |= is_route_element(inner);
            true
        });
    }
    maps_to_routes || is_call_to(value, routers) || is_route_element(value)
}

/// A record's file and offset.
type Place = (FileId, usize);

#[derive(Clone, Default)]
struct Parent {
    pattern: String,
    roots: Vec<Root>,
    top: Option<Place>,
}

struct Route {
    /// None if it cannot be computed.
    pattern: Option<String>,
    file: FileId,
    /// The entries from the top of the table down to its own.
    roots: Vec<Root>,
    top: Place,
}

struct Reader<'r, 'p> {
    routers: &'r [&'r str],
    routes: Vec<Route>,
    nested: FxHashSet<Place>,
    /// The lists that have been read.
    lists: FxHashSet<*const Value>,
    /// The values being read, by which a table that holds itself is noticed.
    open: Vec<&'p Value>,
    steps: usize,
}

impl<'p> Reader<'_, 'p> {
    /// Reads anything that may hold routes. Returns whether one of them has its parent's address.
    fn list(&mut self, at: At<'p>, parent: &Parent) -> bool {
        let at = uncopied(lazily(at.resolve()).resolve());
        self.steps += 1;
        if self.open.len() > DEEPEST
            || self.steps > MOST_STEPS
            || self.open.iter().any(|&open| std::ptr::eq(open, at.value))
        {
            return false;
        }
        self.open.push(at.value);
        self.lists.insert(at.value);
        let is_route = is_route_element(at.value)
            || tag(at.value).is_none() && gives(at, &["path", "index", "children"]);
        let has_index = if is_route {
            self.route(at, parent)
        } else {
            holders(at).into_iter().fold(false, |found, inner| self.list(inner, parent) | found)
        };
        self.open.pop();
        has_index
    }

    fn route(&mut self, at: At<'p>, parent: &Parent) -> bool {
        let Value::Record { start, .. } = *at.value else { return false };
        if parent.top.is_some() {
            self.nested.insert((at.file, start));
        }
        let top = parent.top.unwrap_or((at.file, start));
        let Some(paths) = at.field("path").map_or(Some(vec![String::new()]), |path| {
            path.items().into_iter().map(At::text).collect::<Option<Vec<_>>>()
        }) else {
            self.routes.push(Route { pattern: None, file: at.file, roots: Vec::new(), top });
            return false;
        };
        let roots = [parent.roots.as_slice(), &[entry(at)]].concat();
        let contents = at
            .field("children")
            .into_iter()
            .flat_map(At::items)
            .find(|child| tag(child.value).is_some() && !is_route_element(child.value));
        let shown =
            SHOWS.iter().find_map(|key| at.field(key)).or(contents.filter(|_| at.field("path").is_some()));
        let component = shown.and_then(|shown| component(shown, 0));
        let redirects = gives(at, &["redirect", "redirectTo"])
            || shown.is_some_and(|shown| matches!(tag(shown.value), Some("Navigate" | "Redirect")));
        let mut fills_parent = false;
        let aliases = at.field("alias").into_iter().flat_map(At::items).filter_map(At::text);
        for path in paths.into_iter().chain(aliases) {
            let own = Parent {
                pattern: pattern::nested(&parent.pattern, &path),
                roots: roots.clone(),
                top: Some(top),
            };
            let mut children: Vec<At<'p>> =
                ["children", "loadChildren", "routes"].iter().filter_map(|key| at.field(key)).collect();
            if let Some((_, Some(component))) = component.filter(|_| path.ends_with('*')) {
                children.extend(component.inside(|value| is_table(value, self.routers)));
            }
            let before = self.routes.len();
            let has_index = children.into_iter().fold(false, |found, child| self.list(child, &own) | found);
            let has_children = self.routes.len() > before;
            let has_address =
                gives(at, &["path", "index"]) && !(has_children && (path.is_empty() || path.ends_with('*')));
            let is_page = has_address
                && !has_index
                && (shown.is_some() || !has_children && gives(at, &["loadChildren"]));
            fills_parent |= own.pattern.trim_end_matches(['*', '/'])
                == parent.pattern.trim_end_matches(['*', '/'])
                && !own.pattern.ends_with('*')
                && (has_index || is_page || redirects);
            if is_page && !redirects {
                self.routes.push(Route {
                    pattern: Some(own.pattern),
                    file: component.map_or(at.file, |(file, _)| file),
                    roots: own.roots,
                    top,
                });
            }
        }
        fills_parent
    }
}

/// The values inside `at` that may hold routes.
fn holders(at: At<'_>) -> Vec<At<'_>> {
    match at.value {
        Value::List(values) | Value::Other(values) => values.iter().map(|value| at.with(value)).collect(),
        Value::Function { returns, .. } => returns.iter().map(|value| at.with(value)).collect(),
        // A router's options, an NgModule's, and an element around routes.
        Value::Record { .. } => {
            ["routes", "imports", "providers", "children"].iter().filter_map(|key| at.field(key)).collect()
        }
        Value::Call(callee, arguments) => {
            let arguments = arguments.iter().map(|argument| at.with(argument));
            match (&**callee, callee.name()) {
                (Value::Member(list, _), "map" | "flatMap" | "filter" | "sort" | "flat") => {
                    vec![at.with(list)]
                }
                (Value::Member(list, _), "concat") => {
                    std::iter::once(at.with(list)).chain(arguments).collect()
                }
                (_, "Component" | "Directive" | "Pipe" | "Injectable") => Vec::new(),
                _ => std::iter::once(at.with(callee)).chain(arguments).collect(),
            }
        }
        _ => Vec::new(),
    }
}

/// The export that `import("./a")` or `import("./a").then((m) => m.B)` stands for.
fn lazily(at: At<'_>) -> At<'_> {
    let (module, callback) = match at.value {
        Value::Import { name: None, .. } => (at, None),
        Value::Call(callee, arguments) => match &**callee {
            Value::Member(module, then) if then == "then" => (at.with(module), arguments.first()),
            _ => return at,
        },
        _ => return at,
    };
    let picked = callback.and_then(|callback| at.with(callback).returned()).map(|returned| {
        ["default", "Component"].iter().find_map(|key| returned.field(key)).unwrap_or(returned)
    });
    let names = picked.map(|picked| picked.value.name()).into_iter().chain(["default", "Component"]);
    let found = module
        .module()
        .and_then(|file| names.into_iter().find_map(|name| At::export(at.project, file, name)));
    found.unwrap_or(module)
}

/// The file of the component that a route shows and, if it is a script's, its value.
pub(super) fn component(shown: At<'_>, depth: usize) -> Option<(FileId, Option<At<'_>>)> {
    let is_named = matches!(shown.value, Value::Name(_) | Value::Member(..) | Value::Import { .. });
    let loaded = lazily(shown.resolve());
    let at = loaded.resolve();
    let inner = |at| (depth < 8).then(|| component(at, depth + 1)).flatten();
    let is_declared = is_named || !std::ptr::eq(loaded.value, shown.value);
    match at.value {
        Value::Import { .. } => Some((at.module()?, None)),
        Value::Name(_) | Value::Member(..) | Value::Text(_) => None,
        // Guards and boundaries wrap the page, so the innermost element is the page.
        Value::Record { .. } if tag(at.value).is_some() => at
            .field("children")?
            .items()
            .into_iter()
            .rev()
            .find_map(inner)
            .or_else(|| inner(at.field(Value::TAG)?)),
        Value::Call(_, arguments) => arguments
            .iter()
            .find_map(|argument| inner(at.with(argument)))
            .or(is_declared.then_some((at.file, Some(at)))),
        Value::Function { returns, .. }
            if !is_declared
                || returns.iter().any(|value| {
                    !std::ptr::eq(lazily(at.with(value)).value, value)
                        || matches!(value, Value::Import { .. })
                }) =>
        {
            returns.iter().find_map(|value| inner(at.with(value)))
        }
        _ if is_declared => Some((at.file, Some(at))),
        Value::Record { fields, .. } => fields.iter().find_map(|(_, value)| inner(at.with(value))),
        Value::Other(values) => values.iter().find_map(|value| inner(at.with(value))),
        _ => None,
    }
}
