//! What `doctor` looks at: each thing that a run depends on.

use std::path::Path;

use serde::Serialize;

use super::Comparison;
use crate::browser;
use crate::config::MAP_FILE;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::ledger::Ledger;
use crate::plan::{self, PlannedApp};
use crate::record::{self, workflow::Recorder};
use crate::text::count;
use crate::{impact, process};

#[derive(Serialize)]
pub(crate) struct Checked {
    pub(crate) name: String,
    pub(crate) ok: bool,
    pub(crate) detail: String,
    pub(crate) cure: Option<String>,
}

impl Checked {
    fn new(name: impl Into<String>, found: Result<String>) -> Self {
        match found {
            Ok(detail) => Self { name: name.into(), ok: true, detail, cure: None },
            Err(error) => Self {
                name: name.into(),
                ok: false,
                cure: Some(error.hints.join("; ")).filter(|cure| !cure.is_empty()),
                detail: error.message,
            },
        }
    }
}

pub(crate) fn checkup(base: Option<&str>, head: Option<&str>) -> Vec<Checked> {
    let mut checked =
        vec![Checked::new("browser", browser_starts()), Checked::new("state", state_is_writable())];
    match Comparison::open(base, head).and_then(|comparison| repository(&comparison)) {
        Ok(more) => checked.extend(more),
        Err(error) => checked.push(Checked::new("repository", Err(error))),
    }
    checked
}

fn browser_starts() -> Result<String> {
    let path = browser::find()?;
    Recorder::launch(false)?;
    Ok(format!("{} starts", path.display()))
}

fn state_is_writable() -> Result<String> {
    let home = Home::locate()?;
    Ledger::open(&home)?;
    tempfile::tempfile_in(home.data_dir("runs")?)
        .map_err(|error| Error::from(error).hint("set DIFFPROOF_HOME to a folder that you can write to"))?;
    Ok(home.data.display().to_string())
}

fn repository(comparison: &Comparison) -> Result<Vec<Checked>> {
    let Comparison { head, settings, base_name, .. } = comparison;
    let found = impact::discover(head, &comparison.declared_apps(), Some(&comparison.impact_cache()))?;
    let map = match head.get(MAP_FILE) {
        Some(_) => plan::Plan::of_all(&settings.map, head, &found, settings)
            .map(|_| count(settings.map.workflows.len(), "declared workflow")),
        None => Ok("none, so apps and pages are discovered; `diffproof init` writes one".to_owned()),
    };
    let mut checked = vec![
        Checked::new(
            "repository",
            Ok(format!("compared with {base_name}, under the {} policy", settings.policy_name)),
        ),
        Checked::new("map", map),
    ];
    let checkout = comparison.repo.root()?;
    for app in plan::resolve_apps(head, &settings.map, &found)? {
        let name = format!("app {}", app.config.root);
        let mut starts = Checked::new(&name, app_can_start(&app, checkout));
        let declares_sign_in = settings.map.workflows.iter().any(|workflow| workflow.needs.is_some());
        starts.cure = starts.cure.or_else(|| advice(&app, checkout, declares_sign_in));
        checked.push(starts);
        if !settings.map.secrets.is_empty() {
            checked.push(Checked::new(
                "secrets",
                record::check_secrets(&app.config, checkout, &settings.map.secrets)
                    .map(|()| settings.map.secrets.join(", ")),
            ));
        }
    }
    Ok(checked)
}

/// What may stop a first run, though the app may do well without it.
fn advice(app: &PlannedApp, checkout: &Path, declares_sign_in: bool) -> Option<String> {
    let root = &app.config.root;
    let variables = plan::missing_env_file(root, |path| checkout.join(path).is_file())
        .filter(|_| app.config.start.is_some() && app.config.env.is_empty())
        .map(|(template, name)| format!("if it needs variables, copy {template} to {name} in {root}"));
    let sign_in = app.unused_sign_in().filter(|_| !declares_sign_in).map(|page| {
        format!("if pages are behind {page}, give them `needs:` and a workflow that signs in, in {MAP_FILE}")
    });
    let advice: Vec<String> = variables.into_iter().chain(sign_in).collect();
    (!advice.is_empty()).then(|| advice.join("; "))
}

fn app_can_start(app: &PlannedApp, checkout: &Path) -> Result<String> {
    let (config, pages) = (&app.config, count(app.routes.len(), "page"));
    let dir = checkout.join(&config.root);
    if let Some(port) = config.port.filter(|port| config.url.is_none() && process::is_listening(*port)) {
        return Err(
            Error::app(format!("port {port} is already in use")).hint("stop the program that holds it")
        );
    }
    match (&config.url, &config.static_dir, &config.start) {
        (Some(url), ..) => Ok(format!("{pages}, at {url}")),
        (_, Some(served), _) if config.setup.is_some() || dir.join(served).is_dir() => {
            Ok(format!("{pages}, served from {served}"))
        }
        (_, Some(served), _) => Err(Error::app(format!("the `static` folder {served} is missing"))
            .hint("correct it in the map, or build it in `setup:`")),
        (.., Some(start)) => {
            let program = start.split_whitespace().find(|word| !word.contains('=')).unwrap_or_default();
            let is_shell_syntax =
                ["cd", "exec", "export", "."].contains(&program) || program.contains(['(', '$', '"', '\'']);
            if !is_shell_syntax && which::which_in(program, std::env::var_os("PATH"), &dir).is_err() {
                return Err(Error::app(format!("`{program}` is not on PATH"))
                    .hint(format!("install it, or correct `start:` in {MAP_FILE}")));
            }
            let manifest = std::fs::read_to_string(dir.join("package.json")).unwrap_or_default();
            let wants_packages =
                ["\"dependencies\"", "\"devDependencies\""].iter().any(|key| manifest.contains(key));
            let has_packages = dir
                .ancestors()
                .any(|folder| folder.join("node_modules").is_dir() || folder.join(".pnp.cjs").is_file());
            if let Some(install) = config.install.as_ref().filter(|_| wants_packages && !has_packages) {
                return Err(Error::app("its packages are not installed")
                    .hint(format!("run `{install}` in {}", config.root)));
            }
            Ok(format!("{pages}, started by `{start}`"))
        }
        _ => Err(Error::config("nothing says how to start it")
            .hint(format!("run `diffproof init`, and give it `start:` in {MAP_FILE}"))),
    }
}
