//! Deleting old evidence. `docs/evidence.md` states the rule.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::{Ledger, Listed};
use crate::error::Result;

/// For each repository, and for the browser sessions together.
const NEWEST_KEPT: usize = 20;
const DAY: SignedDuration = SignedDuration::from_hours(24);
const PASS_KEPT: SignedDuration = SignedDuration::from_hours(14 * 24);
const HISTORY_KEPT: SignedDuration = SignedDuration::from_hours(365 * 24);

/// The folders of the runs since a time that have the last word on a workflow that passed.
const STANDING_PASSES: &str = "
    SELECT DISTINCT run.dir FROM runs run JOIN outcomes outcome ON outcome.run = run.id
    WHERE run.at > ? AND NOT run.void AND outcome.result ->> 'status' IN ('passed', 'flaky') AND NOT EXISTS (
        SELECT 1 FROM runs later JOIN outcomes again ON again.run = later.id
        WHERE (later.digest, later.tree, later.base_url) = (run.digest, run.tree, run.base_url)
        AND later.id > run.id AND NOT later.void AND again.workflow = outcome.workflow AND again.result IS NOT NULL)";

impl Ledger {
    pub(crate) fn prune(&self) -> Result<()> {
        self.prune_at(Timestamp::now())
    }

    fn prune_at(&self, now: Timestamp) -> Result<()> {
        let is_older = |time: &str, age| time.parse::<Timestamp>().is_ok_and(|time| time < now - age);
        let catalogue = self.catalogue()?;
        let standing = self.standing_passes(now - PASS_KEPT)?;
        let named: Vec<&Path> =
            catalogue.iter().filter(|row| !row.is_managed).filter_map(|row| row.dir.as_deref()).collect();
        let home = crate::process::real_path(self.path.parent().unwrap_or(&self.path))?;
        let is_ours = |dir: &&Path| {
            dir.parent().is_some_and(|parent| parent.starts_with(&home))
                && !named.iter().any(|named| named.starts_with(dir))
        };

        let mut ranks: HashMap<&Option<String>, usize> = HashMap::new();
        for row in &catalogue {
            let Listed { id, dir, deleted_at, .. } = row;
            let dir = dir.as_deref();
            let rank = ranks.entry(&row.repo).or_default();
            *rank += usize::from(deleted_at.is_none());
            let is_wanted = !row.tags.is_empty() || !row.note.is_empty();
            let is_discarded = deleted_at.as_deref().is_some_and(|time| is_older(time, DAY));
            let is_old = deleted_at.is_none() && !is_wanted && *rank > NEWEST_KEPT && is_older(&row.at, DAY);
            if !(is_discarded || is_old) || dir.is_some_and(|dir| standing.contains(dir)) {
                continue;
            }
            if let Some(dir) = dir.filter(|_| row.is_managed).filter(is_ours) {
                match fs_err::remove_dir_all(dir) {
                    Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error.into()),
                    _ => self.change("UPDATE catalogue SET dir = NULL WHERE id = ?", [id])?,
                }
            }
            if is_discarded || is_older(&row.at, HISTORY_KEPT) {
                self.change("DELETE FROM catalogue WHERE id = ?", [id])?;
            }
        }
        Ok(())
    }

    fn standing_passes(&self, since: Timestamp) -> Result<HashSet<PathBuf>> {
        let dirs: Vec<String> = self.with(|connection| {
            connection.prepare(STANDING_PASSES)?.query_map([since.to_string()], |row| row.get(0))?.collect()
        })?;
        Ok(dirs.iter().filter_map(|dir| crate::process::real_path(dir).ok()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::{Status, WorkflowResult};
    use crate::home::Home;
    use crate::ledger::{Outcome, Place, RunKey};

    /// Records runs named `KIND-TREE` and 20 newer ones, and gives those that are left after some days.
    fn left_after(days: i32, names: &[&str]) -> Vec<String> {
        let temp = tempfile::tempdir().unwrap();
        let home = Home { data: temp.path().to_owned(), cache: temp.path().join("cache") };
        let ledger = Ledger::open(&home).unwrap();
        let newer = Vec::from_iter((0..NEWEST_KEPT).map(|number| format!("new-{number}")));
        let dir_of = |name: &str| home.data.join("runs").join(name);
        for (id, name) in (1..).zip(names.iter().copied().chain(newer.iter().map(String::as_str))) {
            let (kind, tree) = name.split_once('-').unwrap();
            let place = Place { repo: if kind == "elsewhere" { "b" } else { "a" }.to_owned(), branch: None };
            std::fs::create_dir_all(dir_of(name)).unwrap();
            ledger.list(&dir_of(name), kind != "out", Some(&place)).unwrap();
            let key = RunKey { digest: "d".to_owned(), tree: tree.to_owned(), base_url: None };
            let run = ledger.begin_run(&key, &place, &dir_of(name)).unwrap();
            let status = if kind.starts_with("pass") { Status::Passed } else { Status::Failed };
            let result = Some(WorkflowResult { status, ..WorkflowResult::default() });
            ledger.note_outcome(run, &Outcome { workflow: "w".to_owned(), settled: true, result }).unwrap();
            match kind {
                "tagged" => ledger.annotate(id, &["keep"], "").unwrap(),
                "noted" => ledger.annotate(id, &[], "why").unwrap(),
                "deleted" | "out" | "passdeleted" => ledger.set_deleted(id, true).unwrap(),
                "void" => ledger.void_run(run).unwrap(),
                _ => {}
            }
        }
        ledger.prune_at(Timestamp::now() + DAY * days + SignedDuration::from_mins(1)).unwrap();
        assert!(newer.iter().all(|name| dir_of(name).exists()));
        names.iter().filter(|name| dir_of(name).exists()).map(ToString::to_string).collect()
    }

    #[test]
    fn nothing_goes_on_its_first_day() {
        assert_eq!(left_after(0, &["fail-a", "deleted-b"]), ["fail-a", "deleted-b"]);
        assert!(left_after(1, &["fail-a", "deleted-b"]).is_empty());
    }

    #[test]
    fn a_pass_that_stands_is_kept_for_two_weeks() {
        let runs = ["pass-a", "void-a", "pass-b", "passagain-b", "pass-c", "fail-c", "passdeleted-d"];
        assert_eq!(left_after(13, &runs), ["pass-a", "passagain-b", "passdeleted-d"]);
        assert!(left_after(14, &runs).is_empty());
    }

    #[test]
    fn what_a_person_named_or_marked_is_kept_for_good() {
        let runs = ["out-a", "tagged-b", "noted-c", "elsewhere-d"];
        assert_eq!(left_after(500, &runs), runs);
    }
}
