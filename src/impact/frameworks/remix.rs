//! Remix, and React Router as a framework: `routes.ts`, and the conventions for route files.

use super::site::Site;
use super::{Framework, pattern};
use crate::impact::evaluate::{At, is_call_to};
use crate::impact::files::FileId;
use crate::impact::paths;
use crate::impact::source::Value;

pub(super) const REMIX: Framework = Framework {
    name: "Remix",
    packages: &["@remix-run/react", "@remix-run/dev", "@react-router/dev"],
    aliases: &[("~", "app")],
    read,
};

/// How the files of a folder become routes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Convention {
    /// Remix's own: dots nest, and a folder counts only for its `route` file.
    Flat,
    /// remix-flat-routes: a folder that ends in `+` nests too.
    Hybrid,
    /// react-router-auto-routes, and Remix 1: every folder nests.
    Folders,
}

#[derive(Clone, Default)]
struct Parent {
    pattern: String,
    layouts: Vec<FileId>,
}

struct Reader<'s, 'p> {
    site: &'s mut Site<'p>,
    app: String,
    steps_left: usize,
}

fn read(site: &mut Site<'_>) {
    let configs = ["react-router.config", "vite.config", "remix.config"];
    let app = configs
        .iter()
        .find_map(|config| site.option(config, "appDirectory"))
        .unwrap_or_else(|| "app".to_owned());
    if site.depends_on("@react-router/dev") {
        site.framework = "React Router";
    }
    for name in ["root", "entry.client", "entry.server"] {
        site.add_to_shell(&[&format!("{app}/{name}")]);
    }
    let table = site.script(&format!("{app}/routes"));
    let mut reader = Reader { site, app, steps_left: 50_000 };
    if let Some(file) = table {
        At::export(reader.site.project, file, "default")
            .into_iter()
            .for_each(|routes| reader.table(routes, &Parent::default(), 0));
        reader.site.tables.push(file);
    } else {
        reader.folder("routes", &Parent::default());
        let project = reader.site.project;
        for config in configs.iter().filter_map(|config| reader.site.script(config)).collect::<Vec<_>>() {
            for routes in At::search(project, config, |value| is_call_to(value, &["defineRoutes"])) {
                reader.table(routes, &Parent::default(), 0);
            }
        }
    }
}

impl<'p> Reader<'_, 'p> {
    fn table(&mut self, at: At<'p>, parent: &Parent, depth: usize) {
        self.steps_left = self.steps_left.saturating_sub(1);
        if depth > 60 || self.steps_left == 0 {
            return;
        }
        let at = at.resolve();
        let mut inner = parent.clone();
        let text =
            |arguments: &[At<'p>], place: usize| arguments.get(place).and_then(|argument| argument.text());
        let children: Vec<At<'p>> = match (at.value, at.call()) {
            (_, Some(("flatRoutes" | "autoRoutes", arguments))) => {
                let option = arguments.first().and_then(|options| {
                    options.field("rootDirectory").or_else(|| options.field("routesDir"))
                });
                let dirs: Vec<String> = option
                    .or(arguments.first().copied())
                    .into_iter()
                    .flat_map(At::items)
                    .filter_map(At::text)
                    .collect();
                let usual = dirs.is_empty().then(|| "routes".to_owned());
                return dirs.into_iter().chain(usual).for_each(|dir| self.folder(&dir, parent));
            }
            (_, Some(("prefix", arguments))) => {
                inner.pattern = below(parent, &text(&arguments, 0).unwrap_or_default());
                arguments
            }
            (_, Some((kind @ ("route" | "index" | "layout"), arguments))) => {
                let path = if kind == "route" { text(&arguments, 0) } else { Some(String::new()) };
                inner = self.entry(
                    at,
                    parent,
                    path,
                    text(&arguments, usize::from(kind == "route")),
                    kind != "layout",
                );
                arguments
                    .into_iter()
                    .filter(|argument| !matches!(argument.value, Value::Record { .. }))
                    .collect()
            }
            (Value::Call(callee, _), Some((_, arguments))) => {
                let source = if let Value::Member(list, _) = &**callee { list } else { callee };
                std::iter::once(at.with(source)).chain(arguments).collect()
            }
            (Value::Record { .. }, _) => {
                let path = at.field("path").map_or(Some(String::new()), At::text);
                inner = self.entry(
                    at,
                    parent,
                    path,
                    at.field("file").and_then(At::text),
                    at.field("path").or(at.field("index")).is_some(),
                );
                at.field("children").into_iter().collect()
            }
            (Value::List(values) | Value::Other(values), _) => {
                values.iter().map(|value| at.with(value)).collect()
            }
            (Value::Function { returns, others }, _) => {
                returns.iter().chain(others).map(|value| at.with(value)).collect()
            }
            _ => Vec::new(),
        };
        children.into_iter().for_each(|child| self.table(child, &inner, depth + 1));
    }

    /// Adds one route of a table, and returns it as the parent of its children.
    fn entry(
        &mut self,
        at: At<'p>,
        parent: &Parent,
        path: Option<String>,
        file: Option<String>,
        has_address: bool,
    ) -> Parent {
        let beside = |file: &str| at.project.find(&paths::join(paths::dir(at.project.path(at.file)), file));
        let module =
            file.and_then(|file| self.site.file(&format!("{}/{file}", self.app)).or_else(|| beside(&file)));
        let Some((path, module)) = path.zip(module) else {
            if at.call().is_some() {
                at.project.note(format!(
                    "a route in {} is computed or names a missing file, so it is not listed",
                    at.project.path(at.file)
                ));
            }
            return parent.clone();
        };
        let pattern = below(parent, &path);
        if has_address {
            self.add(pattern.clone(), module, parent.layouts.clone());
        }
        Parent { pattern, layouts: [parent.layouts.as_slice(), &[module]].concat() }
    }

    fn add(&mut self, pattern: String, file: FileId, layouts: Vec<FileId>) {
        let project = self.site.project;
        if project.scan(file).exports_default || !project.language(file).is_script() {
            self.site.add_page(pattern.clone(), file, layouts);
            // An index route comes after the layout whose address it shares, and is the page proper.
            self.site.pages.entry(pattern).and_modify(|page| page.file = file);
        } else if let Some(page) = self.site.pages.get_mut(&pattern) {
            page.own.push(super::Root::File(file));
        } else {
            self.site.add_endpoint(pattern, None, file);
        }
    }

    fn folder(&mut self, dir: &str, parent: &Parent) {
        let site = &self.site;
        let is_first_remix = site
            .project
            .resolver
            .packages
            .version(&site.root, "@remix-run/react")
            .is_some_and(|version| version.trim_start_matches(['^', '~']).starts_with("1."));
        let files = site.under(&format!("{}/{dir}", self.app));
        let convention = if site.depends_on("remix-flat-routes") {
            Convention::Hybrid
        } else if site.depends_on("react-router-auto-routes")
            || site.depends_on("@remix-run/v1-route-convention")
            || is_first_remix && site.options("remix.config", "v2_routeConvention").is_empty()
        {
            Convention::Folders
        } else {
            Convention::Flat
        };
        let mut routes: Vec<(Vec<&str>, FileId)> =
            files.into_iter().filter_map(|(file, path)| Some((segments(path, convention)?, file))).collect();
        routes.sort();
        for (own, file) in &routes {
            let wrapping =
                routes.iter().filter(|(other, _)| other.len() < own.len() && own.starts_with(other));
            let layouts = parent.layouts.iter().copied().chain(wrapping.map(|&(_, layout)| layout)).collect();
            let is_index =
                |segment: &str| segment == "_index" || segment == "index" && convention != Convention::Flat;
            let named =
                own.iter().filter(|segment| !is_index(segment)).map(|segment| pattern::dollared(segment));
            if own.last().is_some_and(|last| is_index(last) || !last.starts_with('_')) {
                self.add(below(parent, &pattern::of(named)), *file, layouts);
            }
        }
    }
}

fn below(parent: &Parent, path: &str) -> String {
    let is_absolute = !parent.pattern.is_empty()
        && path.strip_prefix(&parent.pattern).is_some_and(|rest| rest.starts_with('/'));
    pattern::nested(&parent.pattern, if is_absolute { path } else { path.trim_start_matches('/') })
}

/// A route file's segments, of which those of its layouts are a prefix. None for other files.
fn segments(path: &str, convention: Convention) -> Option<Vec<&str>> {
    let is_module = matches!(paths::extension(path), "js" | "jsx" | "ts" | "tsx" | "md" | "mdx");
    let route = paths::without_extension(path);
    let is_private = route.ends_with(".server")
        || route.ends_with(".client")
        || route.split('/').any(|name| name.starts_with(['+', '.']));
    if !is_module || is_private {
        return None;
    }
    let (dir, name) = (paths::dir(route), paths::name(route));
    let is_folders_own = |names: &[&str]| names.contains(&name);
    let nests = |dir: &str| {
        dir.is_empty()
            || convention == Convention::Hybrid && dir.split('/').all(|folder| folder.ends_with('+'))
    };
    let id = match convention {
        Convention::Hybrid if name.starts_with("__") => return None,
        Convention::Folders | Convention::Hybrid if is_folders_own(&["_layout"]) => dir,
        Convention::Folders if is_folders_own(&["route"]) => dir,
        Convention::Folders => route,
        _ if nests(dir) => route,
        Convention::Hybrid if is_folders_own(&["_index", "index"]) => route,
        Convention::Hybrid
            if is_folders_own(&["route", "_route", "layout", "page"]) || name.ends_with(".route") =>
        {
            dir
        }
        Convention::Flat if is_folders_own(&["route", "index"]) && !dir.contains('/') => dir,
        _ => return None,
    };
    Some(pattern::flat_segments(id).into_iter().map(|segment| segment.trim_end_matches('+')).collect())
}
