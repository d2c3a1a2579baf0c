//! The commented map that `init` writes.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::apps::guess_app;
use super::priority::{is_about_signing_in, sign_in_page};
use super::questions::yaml_word;
use super::workspace::Workspace;
use crate::config::{self, App, route};
use crate::error::Result;
use crate::git::Snapshot;
use crate::impact;

const MAX_LISTED_ROUTES: usize = 8;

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

const ENV_EXAMPLE: &str = r#"    # env: { DATABASE_URL: "file:$RUN_DIR/qa.db" } # $RUN_DIR is new for each start
"#;

const ENV_FILES: [&str; 4] = [".env", ".env.development", ".env.local", ".env.development.local"];
const ENV_TEMPLATES: [&str; 4] = [".env.example", ".env.sample", ".env.template", ".env.local.example"];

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
    let workspace = Workspace::read(snapshot)?;
    for found in distinct {
        let app = workspace.complete(guess_app(snapshot, &found.root, Some(found))?)?;
        map += &app_section(snapshot, &app, found, &is_on_disk);
        if let Some(seeding) = workspace.seeding(&app.root)? {
            let _ = match app.setup {
                Some(_) => writeln!(map, "    # For a database, add to `setup`: && {seeding}"),
                None => writeln!(map, "    # setup: {seeding} # before each start"),
            };
        }
        map += if app.start.is_some() { ENV_EXAMPLE } else { "" };
        map += &pages_example(found);
    }
    let patterns = || apps.iter().flat_map(|app| &app.routes).map(|route| route.pattern.as_str());

    let with_params: BTreeMap<_, _> = patterns()
        .map(|pattern| (pattern, route::required_params(pattern)))
        .filter(|(pattern, names)| !names.is_empty() && *pattern != "/*")
        .collect();
    if !with_params.is_empty() {
        map += "\n# Values for the parameters of routes. A script can also `provide(name, value)` one.\n# params:\n";
    }
    for (pattern, names) in with_params.iter().take(MAX_LISTED_ROUTES) {
        let values: Vec<String> = names.iter().map(|name| format!("{}: VALUE", yaml_word(name))).collect();
        let _ = writeln!(map, "#   {}: {{ {} }}", yaml_word(pattern), values.join(", "));
    }

    let sign_in = sign_in_page(patterns());
    let _ = write!(
        map,
        "
# secrets: [TEST_PASSWORD] # environment variables that scripts may read; masked in all evidence
# workflows:
#   - id: sign-in
#     entry: {}
#     script: flows/sign-in.js # from the repository's root; Playwright's API, with no imports:
#     #   await page.locator('[type=email], [name*=email], [name*=user]').first().fill('qa@example.com');
#     #   await page.locator('[type=password]').fill(secrets.TEST_PASSWORD);
#     #   await page.keyboard.press('Enter');
#     checks:
#       - text: Sign out
",
        yaml_word(sign_in.unwrap_or("/login"))
    );
    Ok(map + FOOTER)
}

/// The template in `root`, and the name to copy it to, where the app has no file of variables yet.
pub(crate) fn missing_env_file(
    root: &str,
    is_on_disk: impl Fn(&str) -> bool,
) -> Option<(&'static str, &'static str)> {
    let exists = |name: &&str| is_on_disk(&config::join(root, name));
    let template = ENV_TEMPLATES.into_iter().find(exists).filter(|_| !ENV_FILES.iter().any(exists))?;
    Some((template, template.rsplit_once('.')?.0))
}

/// Where the app has a sign-in page, the lines that put its other pages behind it.
fn pages_example(app: &impact::App) -> String {
    let patterns = app.routes.iter().map(|route| route.pattern.as_str());
    let open: Vec<String> = patterns
        .filter(|pattern| is_about_signing_in(pattern))
        .take(MAX_LISTED_ROUTES)
        .map(|pattern| format!("    #   {}: {{ needs: none }}\n", yaml_word(pattern)))
        .collect();
    if open.is_empty() {
        return "    # pages:\n    #   /old: { skip: Redirects to the docs }\n".to_owned();
    }
    format!(
        "    # pages: # for those behind the sign-in; its workflow is below\n    #   /**: {{ needs: sign-in }}\n{}",
        open.concat()
    )
}

fn app_section(
    snapshot: &Snapshot,
    app: &App,
    found: &impact::App,
    is_on_disk: impl Fn(&str) -> bool,
) -> String {
    let mut section = format!(
        "  - root: {} # {}, {}\n",
        yaml_word(&app.root),
        found.framework,
        crate::text::count(found.routes.len(), "page")
    );
    if let Some(install) = &app.install {
        let _ = writeln!(section, "    install: {install} # only in an exported copy of a revision");
    }
    if let Some(setup) = &app.setup {
        let _ = writeln!(section, "    setup: {setup} # it imports what this builds");
    }
    match (&app.start, &app.static_dir) {
        (Some(start), _) => {
            let _ = writeln!(section, "    start: {start}");
            if let Some(port) = app.port {
                let _ = writeln!(section, "    port: {port} # the script cannot be given another");
            }
            if let Some(ready) = &app.ready {
                let _ = writeln!(section, "    ready: {ready} # the server that it proxies to");
            }
            // An exported revision has no ignored files, so the app would not find these by itself.
            let is_ignored = |path: &str| is_on_disk(path) && snapshot.get(path).is_none();
            let mut ignored: Vec<&str> =
                ENV_FILES.into_iter().filter(|name| is_ignored(&config::join(&app.root, name))).collect();
            ignored.extend(missing_env_file(&app.root, &is_on_disk).map(|(_, name)| name));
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
