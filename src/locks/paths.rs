//! The two path rules: a locked file may not change, and neither may the gate.

use rayon::prelude::*;

use super::Request;
use super::finding::{Finding, Rule};
use super::patterns::folder;
use super::role::Role;
use super::scope::{Lock, Scope};
use super::view::{self, View};
use crate::error::Result;
use crate::git::{self, Change};

pub(super) const LOCKED_PATH: Rule = Rule {
    id: "locked-path",
    why: "Whoever can edit a test can make it pass without fixing the code.",
    remedy: "Undo the change, or ask a person to run `diffproof unlock`.",
};

pub(super) const GATE_CHANGED: Rule = Rule {
    id: "gate-changed",
    why: "A branch that edits the gate chooses how it is judged, so nothing runs until a person agrees.",
    remedy: "Undo the change, or ask a person to run `diffproof unlock`.",
};

/// A path whose locked part differs between two revisions.
pub(super) struct Touched {
    pub(super) path: String,
    pub(super) lock: Lock,
    pub(super) before: Option<View>,
    pub(super) after: Option<View>,
    renamed_to: Option<String>,
    renamed_from: Option<String>,
}

/// Sorted by path. A rename is a deletion and an addition, so that it counts on both sides of a lock.
pub(super) fn touched(request: &Request, scope: &Scope) -> Result<Vec<Touched>> {
    let of_change = |change: &Change| {
        let mut found = Vec::new();
        for path in change.paths() {
            found.extend(Touched::at(path, request, scope)?.filter(|touched| !touched.is_same()));
        }
        if let [new, old] = found.as_mut_slice() {
            // Inline tests move with their code.
            if old.lock == Lock::InlineTests
                && new.lock == old.lock
                && view::id(old.before.as_ref()) == view::id(new.after.as_ref())
            {
                return Ok(Vec::new());
            }
            new.renamed_from = Some(old.path.clone());
        }
        for old in found.iter_mut().filter(|touched| touched.path != change.path) {
            old.renamed_to = Some(change.path.clone());
        }
        Ok(found)
    };
    let all: Result<Vec<Vec<Touched>>> = request.changes.par_iter().map(of_change).collect();
    let mut all: Vec<Touched> = all?.into_iter().flatten().collect();
    all.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(all)
}

impl Touched {
    pub(super) fn at(path: &str, request: &Request, scope: &Scope) -> Result<Option<Self>> {
        let Some(lock) = scope.lock_on(path)? else { return Ok(None) };
        let view = |snapshot| View::of(snapshot, path, &lock, scope.earlier_map.as_ref());
        let (before, after) = rayon::join(|| view(request.base), || view(request.head));
        Ok(Some(Self {
            path: path.to_owned(),
            before: before?,
            after: after?,
            lock,
            renamed_to: None,
            renamed_from: None,
        }))
    }

    /// Whether a policy that allows added cases applies: a lock that the user listed always holds.
    pub(super) fn may_gain_cases(&self) -> bool {
        let keeps_mode =
            self.before.as_ref().map(|view| &view.mode) == self.after.as_ref().map(|view| &view.mode);
        matches!(self.lock, Lock::Test | Lock::InlineTests) && keeps_mode
    }

    fn is_same(&self) -> bool {
        view::id(self.before.as_ref()) == view::id(self.after.as_ref())
    }

    /// The finding against the base, unless this is an addition that the policy leaves free.
    pub(super) fn finding(&self, request: &Request) -> Option<Finding> {
        let what = self.what();
        let message = match (&self.before, &self.after) {
            (Some(_), None) => match &self.renamed_to {
                Some(new) => format!("{what} was renamed to {new}"),
                None => format!("{what} was deleted"),
            },
            (Some(before), Some(after)) if before.mode != after.mode => {
                format!("{what} changed from {} to {}", before.mode, after.mode)
            }
            (Some(_), Some(_)) => format!("{what} was edited"),
            (None, after) => {
                format!("{what} was added{}", self.objection_to_adding(after.as_ref()?, request)?)
            }
        };
        let mut finding = self.changed_from(self.before.as_ref(), message);
        if let Some(new) = &self.renamed_to {
            let moved = request
                .head
                .text(new)
                .ok()
                .flatten()
                .filter(|_| !matches!(self.lock, Lock::Settings | Lock::InlineTests | Lock::Map));
            let before = self.before.as_ref().and_then(View::shown);
            finding.diff =
                before.zip(moved).map_or(finding.diff, |(before, after)| unified(before, &after).1);
        }
        Some(finding)
    }

    /// A finding that shows the change from `before` to the head.
    pub(super) fn changed_from(&self, before: Option<&View>, message: String) -> Finding {
        let rule = if self.lock.is_gate() { &GATE_CHANGED } else { &LOCKED_PATH };
        let shown =
            |view: Option<&View>| view.map_or(Some(String::new()), |view| view.shown().map(str::to_owned));
        let texts = shown(before).zip(shown(self.after.as_ref()));
        let (line, diff) = texts.map_or((1, None), |(before, after)| unified(&before, &after));
        // The lines of a part are not the lines of its file.
        let whole = |view: Option<&View>| view.and_then(|view| view.text.clone()).unwrap_or_default();
        let is_part = matches!(self.lock, Lock::Settings | Lock::InlineTests | Lock::Map);
        let line = if is_part { line_in_file(diff.as_deref(), &whole(self.after.as_ref())) } else { line };
        Finding { diff, ..rule.finding(&self.path, line, message) }
    }

    pub(super) fn what(&self) -> String {
        match &self.lock {
            Lock::Map => "the map".to_owned(),
            Lock::Gate(what) => (*what).to_owned(),
            Lock::Listed { pattern, file } => format!("a file locked by `{pattern}` in {file}"),
            Lock::Runner => "a test runner's configuration".to_owned(),
            Lock::Snapshot => "a snapshot".to_owned(),
            Lock::Test => "a test file".to_owned(),
            Lock::Settings => "a test setting".to_owned(),
            Lock::InlineTests => "an inline test module".to_owned(),
        }
    }

    /// Why adding this needs an unlock, as the end of a sentence.
    fn objection_to_adding(&self, added: &View, request: &Request) -> Option<String> {
        let Request { base, settings, .. } = request;
        let lower = self.path.to_lowercase();
        let twin = base.files().iter().find(|file| {
            file.path != self.path && file.path.len() == lower.len() && file.path.to_lowercase() == lower
        });
        let governs_tests = || {
            let governed = ["__mocks__/", ".mvn/", ".config/"]
                .iter()
                .find_map(|own| self.path.split_once(own))
                .map_or(self.path.as_str(), |(above, _)| above);
            let governed = folder(governed);
            base.under(governed).iter().any(|file| Role::of(&file.path) == Role::Test)
        };
        match &self.lock {
            Lock::Map | Lock::Gate(_) | Lock::Listed { .. } => Some(String::new()),
            _ if self.renamed_from.is_some() && self.lock != Lock::Runner => None,
            _ if twin.is_some() => {
                twin.map(|twin| format!(", and differs from {} only in letter case", twin.path))
            }
            _ if added.is_link() => {
                Some(" as a symbolic link, whose content lies outside the lock".to_owned())
            }
            Lock::Runner | Lock::Settings if governs_tests() => {
                Some(", and it governs existing tests".to_owned())
            }
            _ => settings.policy.lock_new_tests.then(|| ", and the policy locks new tests".to_owned()),
        }
    }
}

/// The first changed line, and the diff unless there is none.
fn unified(before: &str, after: &str) -> (usize, Option<String>) {
    let diff = git::line_diff(before, after);
    let first = diff.ops().iter().find(|op| op.tag() != similar::DiffTag::Equal);
    let line = first.map_or(1, |op| (op.new_range().start + 1).min(after.lines().count().max(1)));
    (line, first.map(|_| diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string()))
}

/// Where the first line that a diff adds, or its value, stands in the file.
fn line_in_file(diff: Option<&str>, text: &str) -> usize {
    let added = diff.unwrap_or_default().lines().filter_map(|line| line.strip_prefix('+'));
    let mut needles = added.flat_map(|line| [line, line.rsplit(": ").next().unwrap_or(line)]).map(str::trim);
    let found =
        needles.find_map(|needle| text.lines().position(|line| needle.len() > 1 && line.contains(needle)));
    found.map_or(1, |index| index + 1)
}
