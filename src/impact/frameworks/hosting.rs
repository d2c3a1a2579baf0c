//! What surrounds any framework: build configuration, the app's own server, serverless functions.

use super::{Site, pattern};
use crate::impact::paths;

/// The tools whose `NAME.config.*` marks the root of an app.
pub(super) const APP_TOOLS: &[&str] = &["next", "nuxt", "svelte", "astro", "remix", "react-router", "vite"];
const OTHER_TOOLS: &[&str] = &[
    "vue",
    "webpack",
    "rspack",
    "rsbuild",
    "rollup",
    "craco",
    "babel",
    "postcss",
    "tailwind",
    "uno",
    "unocss",
    "windi",
    "panda",
    "app",
    "quasar",
    "lingui",
    "next-i18next",
    "contentlayer",
    "source",
    "velite",
];
const CONFIGURATION: &[&str] = &[
    ".babelrc",
    ".swcrc",
    ".postcssrc",
    ".browserslistrc",
    "angular.json",
    "project.json",
    "tsr.config.json",
    "config-overrides",
    ".env.local",
    ".env.development",
    ".env.production",
];
/// What a workspace's root can configure for the apps below it.
const INHERITED: &[&str] =
    &["postcss", "tailwind", "babel", ".babelrc", ".browserslistrc", ".env", "angular"];

pub(super) fn add(site: &mut Site<'_>) {
    add_configuration(site);
    add_server(site);
    add_functions(site);
    site.auto_imports |= site.depends_on("unplugin-auto-import");
    if site.depends_on("unplugin-vue-components") {
        let components = site.under("src").into_iter().filter(|(_, path)| path.ends_with(".vue"));
        let has_namespaces = !site.options("vite.config", "directoryAsNamespace").is_empty();
        for (file, path) in components {
            let name = paths::without_extension(path).trim_end_matches("/index");
            site.components.push((file, paths::stem(name).to_owned()));
            let nested = name.split_once("components/").filter(|_| has_namespaces);
            site.components.extend(nested.map(|(_, name)| (file, name.replace('/', "-"))));
        }
    }
}

fn add_configuration(site: &mut Site<'_>) {
    let project = site.project;
    let configures = |name: &str| {
        let tool = paths::configured_tool(name);
        APP_TOOLS.contains(&tool)
            || OTHER_TOOLS.contains(&tool)
            || name == ".env"
            || CONFIGURATION.contains(&paths::stem(name))
            || CONFIGURATION.contains(&name)
    };
    for dir in paths::ancestors(&paths::join(&site.root, "package.json")) {
        let applies = |name: &str| {
            !name.contains('/')
                && configures(name)
                && (dir == site.root || INHERITED.contains(&paths::stem(name)))
        };
        site.shell.extend(
            project.under(dir).filter(|&file| paths::below(dir, project.path(file)).is_some_and(applies)),
        );
    }
}

/// The file that `npm start` or `npm run dev` gives to Node serves every page.
fn add_server(site: &mut Site<'_>) {
    const RUNTIMES: &[&str] = &["node", "nodemon", "tsx", "ts-node", "ts-node-dev", "bun"];
    let Some(manifest) = site.project.resolver.packages.0.get(&site.root) else { return };
    let scripts = ["start", "dev", "serve"].into_iter().filter_map(|name| manifest["scripts"][name].as_str());
    for command in scripts.flat_map(|script| script.split(['&', ';', '|'])) {
        let arguments = command.split_whitespace().skip_while(|word| !RUNTIMES.contains(word)).skip(1);
        let named = arguments.filter_map(|word| site.project.resolver.module(&paths::join(&site.root, word)));
        site.shell.extend(named.filter(|&file| site.project.language(file).is_script()).collect::<Vec<_>>());
    }
}

fn add_functions(site: &mut Site<'_>) {
    let on_vercel = site.file("vercel.json").is_some() || site.depends_on("@vercel/node");
    let hosts = [
        ("api", "api", on_vercel && site.framework != "Next.js"),
        ("netlify/functions", ".netlify/functions", true),
    ];
    for (dir, prefix, _) in hosts.into_iter().filter(|&(_, _, is_used)| is_used) {
        for (file, path) in site.under(dir) {
            if site.project.language(file).is_script() && !path.split('/').any(|name| name.starts_with('_')) {
                site.add_endpoint(
                    pattern::of_file(&format!("{prefix}/{}", paths::without_extension(path))),
                    None,
                    file,
                );
            }
        }
    }
}

/// What comes before each route in the app's addresses: `/docs`, or `/#` for a hash router.
pub(crate) fn base_path(site: &Site<'_>) -> Option<String> {
    const HASH_ROUTERS: &[&str] = &[
        "HashRouter",
        "createHashRouter",
        "createWebHashHistory",
        "createHashHistory",
        "withHashLocation",
        "useHash",
    ];
    let hashes = |file| {
        let calls = |name: &&str| {
            ["(", ">", " ", ": true"]
                .iter()
                .any(|after| site.project.contains(file, &format!("{name}{after}")))
        };
        HASH_ROUTERS.iter().any(calls)
    };
    if site.client_routed && site.mentioning(HASH_ROUTERS).into_iter().any(hashes) {
        return Some("/#".to_owned());
    }
    let options = [
        ("next", "basePath"),
        ("svelte", "base"),
        ("astro", "base"),
        ("nuxt", "baseURL"),
        ("react-router", "basename"),
    ];
    let mut bases = options.iter().filter_map(|(tool, key)| site.option(&format!("{tool}.config"), key));
    bases
        .find(|base| base.starts_with('/') && base.len() > 1)
        .map(|base| base.trim_end_matches('/').to_owned())
}
