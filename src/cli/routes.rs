//! `diffproof routes`

use serde_json::json;

use super::{Exit, Output};
use crate::config::{MAP_FILE, Map};
use crate::error::Result;
use crate::git::{Repo, Snapshot};
use crate::home::Home;
use crate::impact::{self, App, DeclaredApp, Impact};
use crate::report::style::{BOLD, COMMAND, DIM, paint};
use crate::text::{count, printable};

/// List the apps and their pages
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    revision: Revision,
}

/// One revision, for the commands that need no base.
#[derive(clap::Args)]
pub(super) struct Revision {
    /// The commit to read [default: the working tree, untracked files included]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
}

impl Revision {
    pub(super) fn open(&self, repo: &Repo) -> Result<Snapshot> {
        match &self.head {
            Some(name) => repo.snapshot(repo.resolve(name)?.commit),
            None => repo.working_tree(),
        }
    }
}

/// The apps as the revision's own map declares them and, given a file, what it reaches.
pub(super) fn explain(snapshot: &Snapshot, path: Option<&str>) -> Result<Impact> {
    let map = snapshot.text(MAP_FILE)?.map(|source| Map::parse(&source)).transpose()?.unwrap_or_default();
    let apps = DeclaredApp::all_in(&map);
    impact::explain(snapshot, &apps, Some(&Home::locate()?.cache.join("impact")), path)
}

pub(super) fn notes(impact: &Impact) -> impl Iterator<Item = String> {
    impact.notes.iter().map(|note| format!("note: {}", printable(note)))
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let impact = explain(&args.revision.open(&Repo::discover()?)?, None)?;
    output.report(&json!({ "version": 1, "apps": impact.apps, "notes": impact.notes }), || {
        let none = impact.apps.is_empty().then(|| {
            format!(
                "No app found. Declare one under `apps:` in {MAP_FILE}; {} writes a start.",
                paint(COMMAND, "diffproof init")
            )
        });
        impact.apps.iter().map(listing).chain(none).chain(notes(&impact)).collect::<Vec<_>>().join("\n")
    })?;
    Ok(Exit::Passed)
}

fn listing(app: &App) -> String {
    let width = app
        .routes
        .iter()
        .chain(&app.endpoints)
        .map(|route| route.pattern.chars().count())
        .max()
        .unwrap_or(0)
        .min(60);
    let mut text = format!("{} ({})\n", paint(BOLD, &app.root), app.framework);
    for (noun, routes) in [("page", &app.routes), ("endpoint", &app.endpoints)] {
        if noun == "page" || !routes.is_empty() {
            text += &format!("  {}\n", count(routes.len(), noun));
        }
        for route in routes {
            text += &format!("    {:width$}  {}\n", printable(&route.pattern), paint(DIM, &route.file));
        }
    }
    text
}
