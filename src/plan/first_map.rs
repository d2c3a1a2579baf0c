//! The commented map that `init` writes.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::apps::guess_app;
use super::priority::is_about_signing_in;
use super::questions::yaml_word;
use crate::config::{self, App, route};
use crate::error::Result;
use crate::git::Snapshot;
use crate::impact;

const MAX_LISTED_PARAMS: usize = 8;

const HEADER: &str = "\
# What diffproof cannot read from the code. Every key is optional.
# Pages are found by themselves (see `diffproof routes`), and each one that a diff reaches is a workflow.
version: 1

# default, strict, agents, advisory, or the path of your own. Like `ignore` and `allow`, it is read from the
# base branch, so it counts once this file is merged.
policy: default
";

const UNKNOWN_APP: &str = "
# No app was found. Say how yours starts, and which files each workflow depends on, with `paths`.
# apps:
#   - root: .
#     start: python manage.py runserver $PORT
";

const SERVER_EXAMPLES: &str = r#"    # setup: npm run db:seed # before each start; `teardown` always follows
    # env: { DATABASE_URL: "file:$RUN_DIR/qa.db" } # $RUN_DIR is new for each start
"#;

const PAGE_EXAMPLES: &str = "    # pages:
    #   /account/**: { needs: sign-in }
    #   /old: { skip: Redirects to the docs }
";

const FOOTER: &str = "
# ignore: [cron/**] # not this gate's job
# generated: [src/routes.gen.ts] # rewritten by the app's own tools while it runs
# allow: [{ console: ResizeObserver loop, reason: Browser noise }]
";

pub(crate) fn first_map(
    snapshot: &Snapshot,
    apps: &[impact::App],
    is_on_disk: impl Fn(&str) -> bool,
) -> Result<String> {
    let mut map = HEADER.to_owned();
    map += if apps.is_empty() { UNKNOWN_APP } else { "\napps:\n" };
    let mut distinct: Vec<&impact::App> = apps.iter().collect();
    distinct.dedup_by_key(|app| &app.root);
    for (index, found) in distinct.iter().enumerate() {
        let app = guess_app(snapshot, &found.root, Some(found))?;
        map += &app_section(&app, found, &is_on_disk);
        if index + 1 == distinct.len() {
            map += if app.start.is_some() { SERVER_EXAMPLES } else { "" };
            map += PAGE_EXAMPLES;
        }
    }
    let patterns = || apps.iter().flat_map(|app| &app.routes).map(|route| route.pattern.as_str());

    let with_params: BTreeMap<_, _> = patterns()
        .map(|pattern| (pattern, route::required_params(pattern)))
        .filter(|(_, names)| !names.is_empty())
        .collect();
    if !with_params.is_empty() {
        map += "\n# Values for the parameters of routes. A script can also `provide(name, value)` one.\n# params:\n";
    }
    for (pattern, names) in with_params.iter().take(MAX_LISTED_PARAMS) {
        let values: Vec<String> = names.iter().map(|name| format!("{}: VALUE", yaml_word(name))).collect();
        let _ = writeln!(map, "#   {}: {{ {} }}", yaml_word(pattern), values.join(", "));
    }

    let is_sign_up = |pattern: &&str| pattern.contains("register") || pattern.ends_with("up");
    let sign_in = patterns()
        .filter(|pattern| is_about_signing_in(pattern))
        .min_by_key(|pattern| (is_sign_up(pattern), pattern.len()));
    let _ = write!(
        map,
        "
# secrets: [TEST_PASSWORD] # environment variables that scripts may read; masked in all evidence
# workflows:
#   - id: sign-in
#     entry: {}
#     script: flows/sign-in.js # from the repository's root; Playwright's API, with no imports:
#     #   await page.getByLabel('Email').fill('qa@example.com');
#     #   await page.getByLabel('Password').fill(secrets.TEST_PASSWORD);
#     #   await page.getByRole('button', {{ name: 'Sign in' }}).click();
#     checks:
#       - text: Sign out
",
        yaml_word(sign_in.unwrap_or("/login"))
    );
    Ok(map + FOOTER)
}

fn app_section(app: &App, found: &impact::App, is_on_disk: impl Fn(&str) -> bool) -> String {
    let mut section = format!(
        "  - root: {} # {}, {}\n",
        yaml_word(&app.root),
        found.framework,
        crate::text::count(found.routes.len(), "page")
    );
    if let Some(install) = &app.install {
        let _ = writeln!(section, "    install: {install} # only in an exported copy of a revision");
    }
    match (&app.start, &app.static_dir) {
        (Some(start), _) => {
            let _ = writeln!(section, "    start: {start}");
            // An exported revision has no ignored files, so the app would not find these by itself.
            let ignored: Vec<&str> = [".env", ".env.development", ".env.local", ".env.development.local"]
                .into_iter()
                .filter(|name| is_on_disk(&config::join(&app.root, name)))
                .collect();
            if !ignored.is_empty() {
                let _ = writeln!(
                    section,
                    "    env_files: [{}] # read from your checkout, never copied",
                    ignored.join(", ")
                );
            }
        }
        (None, Some(dir)) => drop(writeln!(section, "    static: {} # served by diffproof", yaml_word(dir))),
        (None, None) => section += "    # start: COMMAND # it must listen on $PORT\n",
    }
    section
}
