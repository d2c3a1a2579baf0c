//! `replay.spec.ts`: a workflow or a session as a test for `@playwright/test`.

mod secrets;

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use self::secrets::without_secrets;
pub(crate) use self::secrets::{mask_literals, with_secrets_from_environment};
use super::checks::{in_order, split_query};
use crate::config::{Allow, Check, Hosts};
use crate::evidence::capture::Mask;
use crate::record::Job;

pub(crate) const FILE: &str = "replay.spec.ts";

/// Each is added to a test whose source has one of the words.
const HELPERS: [(&[&str], &str); 4] = [
    (&["watchForProblems"], include_str!("watch.js")),
    (&["secrets"], include_str!("secrets.js")),
    (&["writeFile", "readFile", "saveScreenshot"], include_str!("files.js")),
    (&["namedPages"], include_str!("pages.js")),
];

/// A JavaScript string in single quotes.
pub(crate) fn quote(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    format!("'{}'", json[1..json.len() - 1].replace("\\\"", "\"").replace('\'', "\\'"))
}

fn escape(text: &str) -> String {
    let special = |c: char| r"\^$.|?*+()[]{}/".contains(c).then_some('\\');
    text.chars().flat_map(|c| special(c).into_iter().chain([if c.is_control() { '.' } else { c }])).collect()
}

/// Indents code, unless that could change a template literal in it.
pub(crate) fn indent(code: &str) -> String {
    let has_long_template = code.lines().any(|line| line.matches('`').count() % 2 == 1);
    let margin = |line: &str| if has_long_template || line.is_empty() { "" } else { "  " };
    code.lines().flat_map(|line| [margin(line), line, "\n"]).collect()
}

/// What the built-in checks excuse, and which hosts they hold to account.
pub(crate) struct Rules<'a> {
    pub(crate) hosts: &'a Hosts,
    pub(crate) allow: &'a [Allow],
}

/// A whole file around the statements of one test, which may use `page`, `context` and `step`.
pub(crate) fn spec(title: &str, body: &str, rules: &Rules) -> String {
    let wild = |text: &String| escape(text).replace(r"\*", ".*");
    let hosts: Vec<String> =
        rules.hosts.first_party.iter().map(|host| format!("/^{}$/i", wild(host))).collect();
    let messages = rules.allow.iter().filter_map(|rule| rule.console.as_deref().map(quote));
    let requests = rules.allow.iter().filter_map(Allow::request_pattern);
    let mut statements = format!(
        "const problems = watchForProblems(context, baseURL, {{ hosts: [{}], messages: [{}], requests: [{}] }});\n",
        hosts.join(", "),
        messages.collect::<Vec<_>>().join(", "),
        requests.map(|source| format!("new RegExp({})", quote(&source))).collect::<Vec<_>>().join(", ")
    );
    if body.contains("snapshotForAI") {
        statements += "Object.getPrototypeOf(page).snapshotForAI ??= async function () {\n  return { full: await this.locator('body').ariaSnapshot() };\n};\n";
    }
    if body.contains("browser.") {
        statements += "const browser = namedPages(context);\n";
    }
    if body.contains("request.") {
        statements += "const { request } = context;\n";
    }
    let _ = write!(statements, "\n{body}\nexpect(problems, 'errors in the page').toEqual([]);");

    let devices = if body.contains("devices") { "devices, " } else { "" };
    let mut spec = format!(
        "// @ts-nocheck\nimport {{ {devices}expect, test }} from '@playwright/test';\n\nconst {{ step }} = test;\n\n"
    );
    let _ = write!(
        spec,
        "test({}, async ({{ page, context, baseURL }}) => {{\n{}}});\n",
        quote(title),
        indent(&statements)
    );
    for (_, helper) in HELPERS.iter().filter(|(words, _)| words.iter().any(|word| statements.contains(word)))
    {
        let lines =
            helper.lines().filter(|line| !line.starts_with("import ")).skip_while(|line| line.is_empty());
        spec.push('\n');
        spec.extend(lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]));
    }
    spec.replace("import('@playwright/test').", "")
}

/// The flow's own source, with the workflows that it needs, its entry and its checks around it.
pub(super) fn of_workflow(job: &Job, mask: &Mask) -> String {
    let mut chain: Vec<&Job> = std::iter::successors(Some(job), |job| job.needs.as_deref()).collect();
    chain.reverse();
    let seconds: u64 = chain.iter().map(|job| job.timeout.as_secs().max(30)).sum();
    let mut body = format!("test.setTimeout({seconds}_000);\n");
    if chain.iter().any(|job| job.script.as_ref().is_some_and(|script| script.source.contains("provide"))) {
        body += "const provided = {};\nconst provide = (name, value) => (provided[name] = value);\n";
    }
    for job in chain {
        let _ = write!(
            body,
            "\nawait step({}, async () => {{\n{}}});\n",
            quote(&job.title),
            indent(&statements_of(job))
        );
    }
    spec(&job.title, &without_secrets(&body, mask), &Rules { hosts: &job.hosts, allow: &job.allow })
}

fn statements_of(job: &Job) -> String {
    let mut code = String::new();
    if let Some(entry) = &job.entry {
        let address = match &job.entry_template {
            Some(template) => format!(
                "{}.replace(/:([a-z_]\\w*)\\??|\\*$/gi, (_, name = '*') => provided[name] ?? '')",
                quote(template)
            ),
            None => quote(entry),
        };
        let status = job.status.map_or("toBeLessThan(400)".to_owned(), |status| format!("toBe({status})"));
        let _ = writeln!(
            code,
            "const entry = await page.goto({address});\nexpect(entry?.status() ?? 200).{status};\nawait settle(page);"
        );
        if job.status.is_some_and(|status| status >= 400) {
            code += "problems.length = 0;\n";
        }
        let has_url_check = job.checks.iter().any(|check| matches!(check, Check::Url(_)));
        if let Some(route) = job.route.as_ref().filter(|_| !has_url_check && job.entry_template.is_none()) {
            let _ = writeln!(code, "await expect(page).toHaveURL({});", url_regex(route));
        }
    }
    if let Some(script) = &job.script {
        let source = crate::text::with_lf(&script.source);
        let _ = writeln!(
            code,
            "await step({}, async () => {{\n{}}});\nawait settle(page);",
            quote(&script.path),
            indent(&source)
        );
    }
    code.extend(in_order(&job.checks).into_iter().map(check_source));
    code
}

fn check_source(check: &Check) -> String {
    let shown = |text: &str| format!("page.getByText({}).filter({{ visible: true }})", quote(text));
    let visible = |locator: String| format!("await expect({locator}.first()).toBeVisible();\n");
    match check {
        Check::Text(text) => visible(shown(text)),
        Check::NoText(text) => format!("expect(await {}.count()).toBe(0);\n", shown(text)),
        Check::Url(pattern) => format!("await expect(page).toHaveURL({});\n", url_regex(pattern)),
        Check::Role { role, name: None } => visible(format!("page.getByRole({})", quote(role))),
        Check::Role { role, name: Some(name) } => {
            visible(format!("page.getByRole({}, {{ name: {} }})", quote(role), quote(name)))
        }
        Check::Kept(text) => format!("{0}await page.reload();\n{0}", visible(shown(text))),
    }
}

/// A route pattern as a regular expression for a whole URL.
fn url_regex(pattern: &str) -> String {
    static PARAMETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r":\w+").expect("a valid pattern"));
    let (path, query) = split_query(pattern);
    let encoded = |text: &str| {
        escape(
            &percent_encoding::utf8_percent_encode(text, percent_encoding::CONTROLS)
                .to_string()
                .replace(' ', "%20"),
        )
    };
    let parts: Vec<&str> = path
        .trim_end_matches(".html")
        .trim_end_matches("/index")
        .split('/')
        .filter(|part| !part.is_empty())
        .collect();
    let segment = |(index, part): (usize, &&str)| match *part {
        "*" | "**" if index + 1 == parts.len() => r"(\/[^?]*)?".to_owned(),
        _ if part.starts_with(':') && part.ends_with('?') => r"(\/[^/?#]+)?".to_owned(),
        _ => format!(r"\/{}", PARAMETER.replace_all(&encoded(part), "[^/?#]+").replace(r"\*", "[^/?#]*")),
    };
    let pairs: String =
        query.split_terminator('&').map(|pair| format!("(?=.*[?&]{}([&#]|$))", encoded(pair))).collect();
    format!(
        r"/^{pairs}\w+:\/\/[^/]+{}(\/index)?(\.html)?\/?([?#]|$)/",
        parts.iter().enumerate().map(segment).collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn route_patterns_become_regular_expressions() {
        for (pattern, path, holds) in [
            ("/", "/?a=1", true),
            ("/", "/cart", false),
            ("/orders/*", "/orders/1/items", true),
            ("/profile/@:user", "/profile/@ada#posts", true),
            ("/product/:id", "/product/1/reviews", false),
            ("/about.html", "/about", true),
        ] {
            let literal = url_regex(pattern);
            let regex = Regex::new(&literal[1..literal.len() - 1]).unwrap();
            assert_eq!(regex.is_match(&format!("http://a.test{path}")), holds, "{literal} on {path}");
        }
    }
}
