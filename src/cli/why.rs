//! `diffproof why`

use std::path::{Path, PathBuf};

use serde_json::json;

use super::routes::{self, Revision};
use super::{Exit, Output};
use crate::error::{Error, Result};
use crate::git::{Repo, Snapshot};
use crate::impact::{Because, Impact};
use crate::report::style::{BOLD, DIM, paint};
use crate::text::{closest, count, printable, shell_word, some_of};

/// Show the chain from a file to the pages that it reaches
#[derive(clap::Args)]
pub(super) struct Args {
    /// A file, from the current folder or from the repository's root
    path: PathBuf,
    #[command(flatten)]
    revision: Revision,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let repo = Repo::discover()?;
    let snapshot = args.revision.open(&repo)?;
    let path = locate(&repo, &snapshot, &args.path)?;
    let impact = routes::explain(&snapshot, Some(&path))?;
    let entry = |app, pattern, because| json!({ "app": app, "pattern": pattern, "because": because });
    let document = json!({
        "version": 1,
        "path": path,
        "routes": impact.routes.iter().map(|route| entry(&route.app, &route.pattern, &route.because)).collect::<Vec<_>>(),
        "endpoints": impact.endpoints.iter().map(|endpoint| entry(&endpoint.app, &endpoint.pattern, &endpoint.because)).collect::<Vec<_>>(),
        "notes": impact.notes,
    });
    output.report(&document, || chains(&path, &impact))?;
    Ok(Exit::Passed)
}

fn locate(repo: &Repo, snapshot: &Snapshot, typed: &Path) -> Result<String> {
    let absolute = std::env::current_dir()?.join(typed);
    let from_here =
        repo.root().ok().and_then(|root| absolute.strip_prefix(crate::process::real_path(root).ok()?).ok());
    let mut candidates = from_here
        .into_iter()
        .chain([typed])
        .map(|path| crate::config::join(".", &crate::process::with_slashes(path)));
    candidates.find(|path| snapshot.get(path).is_some()).ok_or_else(|| {
        let typed = typed.to_string_lossy();
        let error = Error::usage(format!("`{typed}` is not a file of this revision"));
        match closest(&typed, snapshot.files().iter().map(|file| file.path.as_str())) {
            Some(near) => error.hint(format!("try `diffproof why {}`", shell_word(near))),
            None => error.hint("name one file that git does not ignore"),
        }
    })
}

fn chains(path: &str, impact: &Impact) -> String {
    let (pages, endpoints) = (impact.routes.len(), impact.endpoints.len());
    let mut lines = vec![match (pages, endpoints) {
        (0, 0) => format!(
            "No page is known to load {}. If one does, list it under a workflow's `paths:`.",
            paint(BOLD, path)
        ),
        (_, 0) => format!("{} reaches {}", paint(BOLD, path), count(pages, "page")),
        _ => format!(
            "{} reaches {} and {}",
            paint(BOLD, path),
            count(pages, "page"),
            count(endpoints, "endpoint")
        ),
    }];
    let pages = impact.routes.iter().map(|route| (&route.app, &route.pattern, &route.because, ""));
    let endpoints = impact.endpoints.iter().map(|endpoint| {
        let kind = if endpoint.has_known_caller { " (endpoint)" } else { " (endpoint with no known caller)" };
        (&endpoint.app, &endpoint.pattern, &endpoint.because, kind)
    });
    for (app, pattern, because, kind) in pages.chain(endpoints) {
        let app = if impact.apps.len() > 1 { format!(" in {}", printable(app)) } else { String::new() };
        lines.push(format!("\n  {}{app}{kind}", paint(BOLD, pattern)));
        lines.extend(shortest(because));
    }
    lines.extend(routes::notes(impact));
    lines.join("\n")
}

/// One chain in full, and the names of the other symbols that get there.
fn shortest(because: &[Because]) -> Vec<String> {
    let Some(first) = because.iter().take(10).min_by_key(|because| because.via.len()) else {
        return Vec::new();
    };
    let links = first.via.iter().map(|link| format!("    → {}", printable(link)));
    let others: Vec<&str> =
        because.iter().filter(|other| *other != first).map(|other| other.symbol.as_str()).collect();
    let also = (!others.is_empty()).then(|| paint(DIM, format!("    also from {}", some_of(&others, 4))));
    std::iter::once(format!("    {}", printable(&first.symbol))).chain(links).chain(also).collect()
}
