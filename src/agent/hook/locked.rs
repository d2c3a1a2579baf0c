//! Whether the locks would object to an edit, asked before it is made.
//!
//! The file is judged as the edit would leave it, by the gate's own rules. So an edit that puts a test
//! back is allowed, as is one to the part of a manifest that no lock covers.

use std::path::{Path, PathBuf};

use gix::glob::wildmatch;

use crate::agent::edit::{Change, Edit};
use crate::agent::root_of;
use crate::config::{MAP_FILE, Map, Settings};
use crate::error::{Kind, Result};
use crate::git::{self, Repo, Revision, Snapshot};
use crate::home::Home;
use crate::ledger::{DecisionKind, Ledger};
use crate::locks::{self, Objection, Unlock};
use crate::text::{self, shell_word};

/// Globs, with commas between them, that the person who starts the agent leaves open to it.
const MAY_EDIT: &str = "DIFFPROOF_AGENT_MAY_EDIT";

pub(super) fn objection(edits: &[Edit], base: Option<&str>) -> Result<Option<String>> {
    let mut open: Option<(PathBuf, Option<Rules>)> = None;
    for edit in edits {
        let path = edit.real_path();
        if turns_hooks_off(&path, &edit.change)? {
            return Ok(Some(format!(
                "this would turn the hooks off in {}. Leave that to a person.",
                path.display()
            )));
        }
        let Some(root) = path.parent().and_then(root_of) else { continue };
        let relative = crate::process::with_slashes(path.strip_prefix(root).unwrap_or(&path));
        if relative.starts_with(".git/") {
            if runs_the_gate(&path) {
                return Ok(Some(format!(
                    "{relative} holds the git hook that runs the gate. Leave it to a person."
                )));
            }
            continue;
        }
        if open.as_ref().is_none_or(|(known, _)| known != root) {
            open = Some((root.to_owned(), Rules::of(root, base)?));
        }
        let Some((_, Some(rules))) = &open else { continue };
        for file in rules.files_named(&relative, &edit.change).filter(|file| !is_left_open(file)) {
            if let Some(reason) = rules.judge(file, &edit.change)? {
                return Ok(Some(reason));
            }
        }
    }
    Ok(None)
}

/// Claude Code also reads settings that git ignores, or that are outside the repository.
fn turns_hooks_off(path: &Path, change: &Change) -> Result<bool> {
    if !path.ends_with(".claude/settings.json") && !path.ends_with(".claude/settings.local.json") {
        return Ok(false);
    }
    let is_off = |text: Option<&str>| {
        text.and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok())
            .is_some_and(|settings| settings["disableAllHooks"] == true)
    };
    let now = read(path)?;
    Ok(!is_off(now.as_deref()) && is_off(change.draft(now.as_deref()).text.as_deref()))
}

fn runs_the_gate(path: &Path) -> bool {
    let is_ours =
        |file: &Path| read(file).is_ok_and(|text| text.is_some_and(|text| text.contains("diffproof")));
    match path.file_name().and_then(|name| name.to_str()) {
        Some("hooks") => path.read_dir().into_iter().flatten().flatten().any(|hook| is_ours(&hook.path())),
        Some(name) if name.contains('*') => path.parent().is_some_and(runs_the_gate),
        _ => path.parent().is_some_and(|folder| folder.ends_with("hooks")) && is_ours(path),
    }
}

fn is_left_open(path: &str) -> bool {
    let globs = std::env::var(MAY_EDIT).unwrap_or_default();
    globs.split(',').any(|glob| matches(glob.trim().trim_start_matches("./").trim_end_matches('/'), path))
}

/// Whether a glob names the path, or a folder above it.
fn matches(glob: &str, path: &str) -> bool {
    let mut levels = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
    levels
        .any(|level| gix::glob::wildmatch(glob.into(), level.into(), wildmatch::Mode::NO_MATCH_SLASH_LITERAL))
}

/// None for anything but a plain file: reading a pipe would never end.
fn read(path: &Path) -> Result<Option<String>> {
    let bytes = path.is_file().then(|| fs_err::read(path)).transpose()?;
    Ok(bytes.map(|bytes| text::with_lf(&text::decode(&bytes))))
}

/// The rules of one working tree, read without looking at the rest of it.
struct Rules {
    repo: Repo,
    base_name: String,
    base: Snapshot,
    settings: Settings,
    /// The latest unlock on this branch.
    unlock: Option<Unlock>,
}

impl Rules {
    /// None where nothing is locked.
    fn of(root: &Path, base: Option<&str>) -> Result<Option<Self>> {
        let repo = Repo::open(root)?;
        let Some(head) = repo.find("HEAD") else { return Ok(None) };
        let target = match repo.chosen_base(base) {
            Some(name) => repo.resolve(&name)?,
            None => repo.default_base().unwrap_or(Revision { name: "HEAD".to_owned(), commit: head }),
        };
        let from = if target.commit == head {
            head
        } else {
            repo.merge_base(&target, head).unwrap_or(target.commit)
        };
        let base = repo.snapshot(from)?;
        let tip = if from == target.commit { base.clone() } else { repo.snapshot(target.commit)? };
        let on_tip = |path: &str| tip.text(path);
        let settings = match Settings::load(&target.name, &on_tip, &|path| read(&root.join(path))) {
            // A broken map must not keep the agent from mending it.
            Err(error) if error.kind == Kind::Config => Settings::load(&target.name, &on_tip, &|_| Ok(None))?,
            loaded => loaded?,
        };
        if !settings.policy.enforce {
            return Ok(None);
        }
        Ok(Some(Self { unlock: latest_unlock(&repo)?, repo, base_name: target.name, base, settings }))
    }

    /// The files that a path from a shell line stands for, where it is a folder or a glob.
    fn files_named<'a>(&'a self, path: &'a str, change: &Change) -> impl Iterator<Item = &'a str> {
        let on_disk =
            |path: &str| self.repo.root().ok().and_then(|root| root.join(path).symlink_metadata().ok());
        let is_many = match on_disk(path) {
            Some(found) => found.is_dir() && change.removes(),
            None => path.contains(['*', '?', '[']) && (change.removes() || *change == Change::Opaque),
        };
        let accepted = self.unlock.iter().flat_map(Unlock::paths);
        let known = self.base.files().iter().map(|file| file.path.as_str()).chain(accepted);
        let is_named = move |file: &&str| {
            matches(path, file) || file.strip_prefix(path).is_some_and(|rest| rest.starts_with('/'))
        };
        let many = is_many.then(|| known.filter(is_named).filter(move |file| on_disk(file).is_some()));
        many.into_iter().flatten().chain((!is_many).then_some(path))
    }

    fn judge(&self, path: &str, change: &Change) -> Result<Option<String>> {
        let now = read(&self.repo.root()?.join(path))?;
        let draft = change.draft(now.as_deref());
        let may_be_an_addition = self.settings.policy.allow_added_cases && !change.removes();
        let Some(objection) = self.objection_to(path, draft.text.as_deref())? else { return Ok(None) };
        let Objection { finding, is_partial, is_test } = &objection;
        let is_new = self.base.get(path).is_none();
        let is_allowed = if !draft.is_exact && (*is_partial || *is_test && may_be_an_addition) {
            // The check on the diff will see what the edit did.
            true
        } else {
            draft.text == now
                || is_new && self.repo.ignores(path)?
                || *is_partial
                    && self
                        .objection_to(path, now.as_deref())?
                        .is_some_and(|earlier| earlier.finding.diff == finding.diff)
                || may_be_an_addition && self.only_adds_cases(path, draft.text.as_deref())?
        };
        Ok((!is_allowed).then(|| self.explain(&objection, draft.text.as_deref(), now.as_deref())))
    }

    fn objection_to(&self, path: &str, text: Option<&str>) -> Result<Option<Objection>> {
        let head = self.repo.with_draft(&self.base, path, text)?;
        locks::objection(&self.request(&head, &[]), path)
    }

    /// Telling an added case from an edited one takes the syntax rules.
    fn only_adds_cases(&self, path: &str, text: Option<&str>) -> Result<bool> {
        let head = self.repo.with_draft(&self.base, path, text)?;
        let locks = locks::check(&self.request(&head, &git::diff(&self.base, &head)?))?;
        Ok(locks.blocking().all(|finding| finding.path != path))
    }

    fn request<'a>(&'a self, head: &'a Snapshot, changes: &'a [git::Change]) -> locks::Request<'a> {
        let Self { base, settings, unlock, .. } = self;
        locks::Request { base, head, changes, settings, checkpoints: unlock.as_slice() }
    }

    fn explain(&self, objection: &Objection, draft: Option<&str>, now: Option<&str>) -> String {
        let locks::Finding { path, rule, message, why, .. } = &objection.finding;
        let word = shell_word(path);
        let mut reason = format!("{path} is locked, and the gate would report [{rule}] \"{message}\". {why}");
        if let Some(Err(error)) = draft.filter(|_| path == MAP_FILE).map(Map::parse) {
            reason += &format!("\nA new workflow may be added, but this edit breaks the map: {error}");
        }
        let at_base = self.base.text(path).ok().flatten();
        if let Some(commit) = self.base.commit().filter(|_| at_base.is_some() && at_base.as_deref() != now) {
            let (commit, base) = (commit.to_hex_with_len(12), &self.base_name);
            reason +=
                &format!("\n`git restore --source {commit} -- {word}` puts it back as it was on {base}.");
        }
        format!(
            "{reason}\nChange the code instead, or put a new test in a new file. If this file is what is wrong, stop \
             and tell the person why: they can edit it, or start you with {MAY_EDIT}={word}."
        )
    }
}

fn latest_unlock(repo: &Repo) -> Result<Option<Unlock>> {
    let Some(branch) = repo.branch() else { return Ok(None) };
    let unlocks = Ledger::read(&Home::locate()?)?
        .recent_decisions(DecisionKind::Unlock, &repo.common_dir().to_string_lossy())?;
    Ok(unlocks.into_iter().find(|unlock| unlock.place.branch.as_ref() == Some(&branch)).map(|unlock| {
        Unlock {
            digest: unlock.signoff.digest,
            on_this_branch: true,
            checkpoint: serde_json::from_value(unlock.subject).ok(),
        }
    }))
}
