//! `diffproof init`

use std::path::Path;

use serde_json::json;

use super::{Exit, Output};
use crate::agent::{self, Agent};
use crate::config::MAP_FILE;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::github::{ACTION_PLACEHOLDER, workflow_files};
use crate::report::style::{COMMAND, GOOD, PLAIN, paint};
use crate::text::count;
use crate::{impact, plan};

/// Find the apps, and write a commented workflow-map.yaml
#[derive(clap::Args)]
pub(super) struct Args {
    /// Write the GitHub workflows instead
    #[arg(long)]
    github: bool,
    /// Where those workflows get the Action from
    #[arg(long, value_name = "OWNER/NAME@COMMIT", requires = "github", value_parser = action_reference)]
    action: Option<String>,
    /// Add diffproof's hook to these coding agents' settings instead
    #[arg(long, value_name = "AGENT", value_delimiter = ',', ignore_case = true)]
    agent: Vec<Agent>,
    /// Print the files, and write nothing
    #[arg(long)]
    print: bool,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

fn action_reference(typed: &str) -> Result<String> {
    let is_plain = typed.chars().all(|c| c.is_ascii_alphanumeric() || "-_./@".contains(c));
    if is_plain && typed.contains('/') {
        Ok(typed.to_owned())
    } else {
        Err(Error::usage("write it as OWNER/NAME@COMMIT"))
    }
}

struct NewFile {
    path: String,
    content: String,
    may_replace: bool,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let repo = Repo::discover()?;
    let root = repo.root()?;
    let new_file = |path: &str, content| NewFile { path: path.to_owned(), content, may_replace: args.force };
    // These already hold all that the user's own settings did.
    let merged = agent::install(root, &args.agent)?.into_iter();
    let mut files: Vec<NewFile> =
        merged.map(|(path, content)| NewFile { path, content, may_replace: true }).collect();
    let (mut apps, mut lines) = (Vec::new(), Vec::new());
    let next = if args.github {
        let action = args.action.as_deref().unwrap_or(ACTION_PLACEHOLDER);
        files.extend(
            workflow_files()
                .into_iter()
                .map(|(path, content)| new_file(path, content.replace(ACTION_PLACEHOLDER, action))),
        );
        let replace = if args.action.is_some() {
            String::new()
        } else {
            format!("replace {ACTION_PLACEHOLDER} in them, ")
        };
        format!("{replace}merge them, and require the status `diffproof` in the branch's protection")
    } else if args.agent.is_empty() {
        let tree = repo.working_tree()?;
        apps = impact::discover(&tree, &[], None)?;
        files.push(new_file(MAP_FILE, plan::first_map(&tree, &apps, |path| root.join(path).is_file())?));
        lines.extend(apps.iter().map(|app| {
            format!(
                "found {}: {}, {}",
                paint(PLAIN, &app.root),
                app.framework,
                count(app.routes.len(), "page")
            )
        }));
        lines
            .extend(apps.is_empty().then(|| {
                "found no app that diffproof knows: the map shows how to describe yours".to_owned()
            }));
        "run `diffproof doctor`; then edit a page, and run `diffproof plan`".to_owned()
    } else {
        "commit the settings, and restart the agent".to_owned()
    };
    if args.print {
        return print(&files, output);
    }

    let (written, kept) = write(root, &files)?;
    lines.extend(written.iter().map(|path| format!("{} {path}", paint(GOOD, "wrote"))));
    lines.extend(
        kept.iter().map(|path| {
            format!("kept {path} as it is; `--force` replaces it, and `--print` shows the new one")
        }),
    );
    lines.push(format!("next: {}", paint(COMMAND, next)));
    output.report(&json!({ "version": 1, "apps": apps, "written": written, "kept": kept }), || {
        lines.join("\n")
    })?;
    Ok(Exit::Passed)
}

fn print(files: &[NewFile], output: Output) -> Result<Exit> {
    let by_path: serde_json::Map<_, _> =
        files.iter().map(|file| (file.path.clone(), json!(file.content))).collect();
    let documents: Vec<String> =
        files.iter().map(|file| format!("# {}\n{}", file.path, file.content)).collect();
    output.report(&json!({ "version": 1, "files": by_path }), || documents.join("---\n"))?;
    Ok(Exit::Passed)
}

/// Gives the paths that were written, and those that were kept.
fn write<'a>(root: &Path, files: &'a [NewFile]) -> Result<(Vec<&'a str>, Vec<&'a str>)> {
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    for file in files {
        let target = root.join(&file.path);
        if target.symlink_metadata().is_ok() && !file.may_replace {
            kept.push(file.path.as_str());
        } else {
            fs_err::create_dir_all(target.parent().unwrap_or(root))?;
            fs_err::write(target, &file.content)?;
            written.push(file.path.as_str());
        }
    }
    Ok((written, kept))
}
