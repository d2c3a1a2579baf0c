//! `diffproof init`

use serde_json::json;

use super::{Exit, Output};
use crate::config::MAP_FILE;
use crate::error::Result;
use crate::git::Repo;
use crate::report::style::{COMMAND, GOOD, PLAIN, paint};
use crate::text::count;
use crate::{impact, plan};

/// Find the apps, and write a commented workflow-map.yaml
#[derive(clap::Args)]
pub(super) struct Args {
    /// Print the files instead of writing them
    #[arg(long)]
    print: bool,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let repo = Repo::discover()?;
    let (root, tree) = (repo.root()?, repo.working_tree()?);
    let apps = impact::discover(&tree, &[], None)?;
    let files = [(MAP_FILE.to_owned(), plan::first_map(&tree, &apps, |path| root.join(path).is_file())?)];
    if args.print {
        let document = json!({ "version": 1, "files": serde_json::Map::from_iter(files.iter().map(|(path, content)| (path.clone(), json!(content)))) });
        output.report(&document, || {
            files
                .iter()
                .map(|(path, content)| format!("# {path}\n{content}"))
                .collect::<Vec<_>>()
                .join("---\n")
        })?;
        return Ok(Exit::Passed);
    }

    let (written, kept): (Vec<_>, Vec<_>) =
        files.iter().partition(|(path, _)| args.force || !root.join(path).exists());
    for (path, content) in &written {
        let path = root.join(path);
        fs_err::create_dir_all(path.parent().unwrap_or(root))?;
        fs_err::write(path, content)?;
    }
    let [written, kept] =
        [written, kept].map(|files| files.into_iter().map(|(path, _)| path).collect::<Vec<_>>());
    output.report(&json!({ "version": 1, "apps": apps, "written": written, "kept": kept }), || {
        let found = apps.iter().map(|app| {
            format!(
                "found {}: {}, {}",
                paint(PLAIN, &app.root),
                app.framework,
                count(app.routes.len(), "page")
            )
        });
        let mut lines: Vec<String> = found.collect();
        lines
            .extend(apps.is_empty().then(|| {
                "found no app that diffproof knows: the map shows how to describe yours".to_owned()
            }));
        lines.extend(written.iter().map(|path| format!("{} {path}", paint(GOOD, "wrote"))));
        lines.extend(kept.iter().map(|path| {
            format!("kept {path} as it is; `--force` replaces it, and `--print` shows the new one")
        }));
        lines
            .push(format!("next: {}", paint(COMMAND, "read the map, edit a page, and run `diffproof plan`")));
        lines.join("\n")
    })?;
    Ok(Exit::Passed)
}
