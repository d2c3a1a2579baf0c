//! The rewrites of what stands in front of an app: a dev server's proxy, Nitro, Vercel and Netlify.

use super::Site;
use super::rewrites::Rewrite;
use crate::impact::evaluate::{At, is_call_to};
use crate::impact::paths;
use crate::impact::source::Value;

pub(super) fn read(site: &Site<'_>) -> Vec<Rewrite> {
    const SERVERS: &[&str] =
        &["vite.config", "astro.config", "vue.config", "webpack.config", "rsbuild.config"];
    let proxies = SERVERS.iter().flat_map(|config| site.options(config, "proxy")).flat_map(entries);
    let rules = site.options("nuxt.config", "routeRules").into_iter().flat_map(entries);
    let mut pairs: Vec<_> = proxies.filter_map(proxied).chain(rules.filter_map(route_rule)).collect();
    // A workspace's root may hold the hosting of the app below it.
    for dir in paths::ancestors(&paths::join(&site.root, "package.json")) {
        let text = |name| {
            site.project.find(&paths::join(dir, name)).map(|file| site.project.text(file)).unwrap_or_default()
        };
        pairs.extend(vercel(&text("vercel.json")));
        pairs.extend(netlify(
            &text("netlify.toml"),
            &[text("_redirects"), text("public/_redirects")].join("\n"),
        ));
    }
    pairs.into_iter().filter_map(|(source, url)| Rewrite::new(source, &url)).collect()
}

fn entries(record: At<'_>) -> Vec<(&str, At<'_>)> {
    let record = record.resolve();
    let Value::Record { fields, .. } = record.value else { return Vec::new() };
    fields.iter().map(|(key, value)| (key.as_str(), record.with(value))).collect()
}

/// `"/backend": { target, rewrite: (path) => path.replace(/^\/backend/, "/api") }`.
fn proxied((key, options): (&str, At<'_>)) -> Option<(String, String)> {
    let target = options.field("target").unwrap_or(options).text().unwrap_or("http://localhost".to_owned());
    let replacement = || {
        let calls = options.field("rewrite")?.resolve().inside(|value| is_call_to(value, &["replace"]));
        let (_, arguments) = calls.first()?.call()?;
        let from = match arguments.first()?.resolve().value {
            Value::Regex(text) => text[1..].rsplit_once('/').map(|(pattern, _)| pattern.to_owned()),
            _ => arguments[0].text(),
        };
        // A pattern that is computed is nearly always made from the key.
        Some((from.unwrap_or(key.to_owned()), arguments.get(1)?.text()?))
    };
    let by_table = || {
        let (from, to) = entries(options.field("pathRewrite")?).into_iter().next()?;
        Some((from.to_owned(), to.text()?))
    };
    let (from, to) = replacement().or_else(by_table).unwrap_or_default();
    let prefix = |pattern: &str| {
        let plain = pattern.trim_start_matches('^').replace('\\', "");
        plain.split(['(', '.', '*', '?', '$']).next().unwrap_or("").trim_end_matches('/').to_owned()
    };
    let (key, from) = (prefix(key), prefix(&from));
    let source = if from.starts_with(&key) { &from } else { &key };
    let destination = source.replacen(&from, to.trim_end_matches('/'), 1);
    let url = format!("{}{destination}/:rest*", target.trim_end_matches('/'));
    source.starts_with('/').then(|| (format!("{source}/:rest*"), url))
}

/// `"/backend/**": { proxy: "/api/**" }`.
fn route_rule((source, rule): (&str, At<'_>)) -> Option<(String, String)> {
    let target = rule.field("proxy").or_else(|| rule.field("redirect"))?;
    let url = Rewrite::url(target.field("to").unwrap_or(target))?;
    Some((source.replace("**", ":rest*"), url.replace("**", ":rest*")))
}

fn vercel(json: &str) -> Vec<(String, String)> {
    let config: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    let rules = ["rewrites", "redirects", "routes"].into_iter().filter_map(|key| config[key].as_array());
    let pair = |rule: &serde_json::Value| {
        let either = |new: &str, old: &str| rule[new].as_str().or(rule[old].as_str());
        let source = either("source", "src")?.trim_matches(['^', '$']).replace("[^/]", "x");
        // A group with no name is `$1` in the destination.
        let mut groups = 0;
        let segments = source.split('/').map(|segment| {
            groups += usize::from(segment.contains('('));
            let repeats = if segment.contains('.') { "*" } else { "" };
            if segment.starts_with('(') { format!(":{groups}{repeats}") } else { segment.to_owned() }
        });
        let url = either("destination", "dest")?.replace("/$", "/:");
        // A function may be named by its file.
        let url = url.trim_end_matches(".js").trim_end_matches(".ts").trim_end_matches("/index");
        Some((segments.collect::<Vec<_>>().join("/"), url.to_owned()))
    };
    rules.flatten().filter_map(pair).collect()
}

fn netlify(toml: &str, redirects: &str) -> Vec<(String, String)> {
    fn setting<'t>(table: &'t str, key: &str) -> Option<&'t str> {
        let mut settings = table.lines().filter_map(|line| line.split_once('='));
        settings.find(|(name, _)| name.trim() == key)?.1.split(['"', '\'']).nth(1)
    }
    let tables = toml
        .split("[[redirects]]")
        .skip(1)
        .filter_map(|table| setting(table, "from").zip(setting(table, "to")));
    let lines =
        redirects.lines().map(str::split_whitespace).filter_map(|mut words| words.next().zip(words.next()));
    let rules = tables.chain(lines).filter(|(source, _)| source.starts_with('/'));
    rules.map(|(source, url)| (source.replace('*', ":splat*"), url.to_owned())).collect()
}
