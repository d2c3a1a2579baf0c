//! What a well-formed map can still get wrong.

use std::collections::HashSet;

use super::{App, MAP_FILE, Map, Workflow, yaml};
use crate::error::{Error, Result};
use crate::text;

/// The value of `needs` that undoes an earlier one.
pub(crate) const NEEDS_NOTHING: &str = "none";

pub(super) fn map(map: &Map, source: &str) -> Result<()> {
    let checker = Checker { map, source };
    let mut roots = HashSet::new();
    for app in &map.apps {
        checker.require(roots.insert(&app.root), ("root", &app.root), "this app is listed twice")?;
        checker.app(app)?;
    }
    let mut ids = HashSet::new();
    for workflow in &map.workflows {
        let id = &workflow.id;
        checker.require(ids.insert(id), ("id", id), &format!("two workflows have the id `{id}`"))?;
        checker.workflow(workflow)?;
    }
    for rule in &map.allow {
        let given: Vec<_> = rule.console.iter().chain(&rule.request).collect();
        let is_specific = matches!(given[..], [text] if !text.trim_matches(['*', ' ']).is_empty());
        checker.require(
            is_specific,
            ("allow", ""),
            "each `allow` rule has one `console` or `request`, with some text",
        )?;
    }
    Ok(())
}

struct Checker<'a> {
    map: &'a Map,
    source: &'a str,
}

impl Checker<'_> {
    fn app(&self, app: &App) -> Result<()> {
        let ways = [("static", &app.static_dir), ("start", &app.start), ("url", &app.url)];
        let given: Vec<_> = ways.iter().filter_map(|(key, value)| Some((*key, value.as_deref()?))).collect();
        if let [_, second, ..] = given[..] {
            return Err(self.error(second, "an app has only one of `start`, `static` and `url`"));
        }
        if let Some(dir) = &app.static_dir {
            let is_inside = app.served_dir().is_some_and(|dir| dir.split('/').next() != Some(".."));
            self.require(is_inside, ("static", dir), "`static` is outside the repository")?;
        }
        let urls = app
            .url
            .iter()
            .map(|url| ("url", url))
            .chain(app.mounts.iter().map(|(prefix, url)| (prefix.as_str(), url)));
        for (key, url) in urls {
            let is_web = url.starts_with('$') || url.starts_with("http://") || url.starts_with("https://");
            self.require(is_web, (key, url), &format!("`{url}` does not start with http:// or https://"))?;
        }
        app.pages.values().try_for_each(|page| {
            self.entry(page.entry.as_deref())?;
            self.needed(page.needs.as_deref()).map(drop)
        })
    }

    fn workflow(&self, workflow: &Workflow) -> Result<()> {
        let id = workflow.id.as_str();
        let require =
            |holds, message: &str| self.require(holds, ("id", id), &format!("workflow `{id}` {message}"));
        require(!id.trim().is_empty() && id != NEEDS_NOTHING, "needs another id")?;
        if workflow.command.is_some() {
            require(workflow.script.is_none(), "has both `script` and `command`")?;
            require(
                workflow.junit.is_some(),
                "has a `command` but no `junit`: an exit code alone is not evidence",
            )?;
            require(
                workflow.checks.is_empty(),
                "has a `command`, which runs its own browser, so `checks` cannot run",
            )?;
        } else {
            require(workflow.junit.is_none(), "has `junit` but no `command` that writes it")?;
        }
        if let Some(root) = &workflow.app {
            let is_known = self.map.apps.is_empty() || self.map.app(root).is_some();
            require(is_known, &format!("names the app `{root}`, which is not under `apps`"))?;
        }
        self.entry(workflow.entry.as_deref())?;
        let mut current = workflow;
        for _ in 0..self.map.workflows.len() {
            match self.needed(current.needs.as_deref())? {
                Some(needed) => current = needed,
                None => return Ok(()),
            }
        }
        require(false, "has a circle in its `needs`")
    }

    fn entry(&self, entry: Option<&str>) -> Result<()> {
        match entry {
            Some(entry) if entry.contains("://") && !entry.starts_with('/') => Err(self.error(
                ("entry", entry),
                "`entry` is a path of the app, such as `/cart`; other hosts go under `mounts`",
            )),
            _ => Ok(()),
        }
    }

    fn needed(&self, needs: Option<&str>) -> Result<Option<&Workflow>> {
        let Some(id) = needs.filter(|id| *id != NEEDS_NOTHING) else { return Ok(None) };
        self.map.workflow(id).map(Some).ok_or_else(|| {
            let error = self.error(("needs", id), &format!("`needs: {id}` names no workflow"));
            match text::closest(id, self.map.workflows.iter().map(|workflow| workflow.id.as_str())) {
                Some(meant) => error.hint(format!("did you mean `{meant}`?")),
                None => error,
            }
        })
    }

    fn require(&self, holds: bool, place: (&str, &str), message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(place, message)) }
    }

    /// Serde keeps no positions, so the line is the last one that has this key with this value.
    fn error(&self, (key, value): (&str, &str), message: &str) -> Error {
        let pattern = format!(
            r#"^[^#]*{}["']?\s*:\s*["']?(\./)?{}["'/]?\s*($|[,}}#\[])"#,
            regex::escape(key),
            regex::escape(value)
        );
        let found = regex::Regex::new(&pattern).ok().and_then(|pattern| {
            self.source.lines().enumerate().filter(|(_, line)| pattern.is_match(line)).last()
        });
        let error = match found {
            Some((index, _)) => yaml::on_line(MAP_FILE, self.source, index + 1, message),
            None => Error::config(format!("{MAP_FILE}: {message}")),
        };
        error.hint(format!("correct {MAP_FILE}, then run the command again"))
    }
}
