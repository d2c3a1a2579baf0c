//! Did the change run? V8's counts, from the page and from Node, traced to the diff's changed lines.
//!
//! `ran` always rests on a count for the changed token itself, in a script that holds this version of its file.
//! `not_run` needs a count of zero, or a run in which every script could be told apart. All else is `unobserved`.

mod changed;
mod counts;
mod files;
mod layout;
mod lines;
mod maps;
mod node;
mod origins;
mod server;
mod stretch;
mod suggestions;
mod syntax;
mod text;
mod throws;
mod uncounted;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, mpsc};

pub(super) use files::Files;
pub(super) use node::NodeProcesses;
pub(super) use origins::Origins;
pub(crate) use suggestions::map_patch;

use super::Recording;
use super::app::RunningApp;
use crate::browser::{LoadedScript, PageCounts};
use crate::config::Priority;
use crate::digest;
use crate::error::Result;
use crate::evidence::{Attempt, BlindSpot, Usage, traffic};
use crate::impact::Effect;
use crate::plan::{PlannedApp, Workflow};
use changed::ChangedFile;
use counts::{Counter, Fate, Seen};
use layout::{Layout, Subject};
use lines::Sight;
use server::{Server, Shift};
use throws::Counted;

const LOCKFILE_ENDINGS: [&str; 4] = [".lock", "-lock.json", "-lock.yaml", "-shrinkwrap.json"];

/// Watches the head's attempts.
pub(super) struct Observer<'a> {
    recording: &'a Recording<'a>,
    subject: Subject<'a>,
    /// Of the pages' scripts, by URL and digest: most workflows load the same ones.
    layouts: Mutex<HashMap<(String, String), Arc<Layout>>>,
    /// By the app's root.
    servers: HashMap<&'a str, Mutex<Server>>,
    turns: RwLock<()>,
}

/// One attempt, while it is watched.
pub(super) struct Observation<'a> {
    observer: &'a Observer<'a>,
    app: &'a RunningApp<'a>,
    workflow: &'a Workflow,
    shift: Option<Shift>,
    page: (mpsc::Sender<PageCounts>, mpsc::Receiver<PageCounts>),
    _turn: (Option<RwLockReadGuard<'a, ()>>, Option<RwLockWriteGuard<'a, ()>>),
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Observer<'a> {
    /// None if there is no diff, or the policy does without coverage. `tree` is where the head's files are.
    pub(super) fn new(recording: &'a Recording<'a>, tree: &Path) -> Result<Option<Self>> {
        let Some((base, _)) = recording.base.filter(|_| recording.policy.wants_coverage()) else {
            return Ok(None);
        };
        let needs_qa: BTreeSet<&str> = recording
            .plan
            .files
            .iter()
            .filter(|file| file.needs_qa())
            .map(|file| file.path.as_str())
            .collect();
        let mut changed = Vec::new();
        for change in recording.changes {
            let path = change.path.as_str();
            let is_lockfile = LOCKFILE_ENDINGS.iter().any(|ending| path.ends_with(ending));
            if needs_qa.contains(path) && !is_lockfile && !(recording.is_regenerated)(path) {
                let texts = change.texts(base, recording.head)?;
                changed.extend(texts.map(|(before, after)| ChangedFile::new(path, &before, after)));
            }
        }
        changed.retain(|file| !file.spots.is_empty() || !file.other_lines.is_empty());
        Ok(Some(Self {
            recording,
            subject: Subject { changed, files: Files::of(recording.head), tree: tree.to_owned() },
            layouts: Mutex::default(),
            servers: recording
                .plan
                .apps
                .iter()
                .map(|app| (app.config.root.as_str(), Mutex::default()))
                .collect(),
            turns: RwLock::default(),
        }))
    }

    pub(super) fn begin(&'a self, app: &'a RunningApp<'a>, workflow: &'a Workflow) -> Observation<'a> {
        // Where the verdict hangs on what a P0 workflow made the server run, no other may run beside it.
        let needs_own_counts = self.recording.policy.untouched_p0_fails
            && workflow.priority == Priority::P0
            && app.node.is_some();
        let turn = match needs_own_counts {
            true => (None, self.turns.write().ok()),
            false => (self.turns.read().ok(), None),
        };
        let shift = app.node.as_ref().map(|node| self.server(app).begin(node, &self.subject, app.config));
        Observation { observer: self, app, workflow, shift, page: mpsc::channel(), _turn: turn }
    }

    fn server(&self, app: &RunningApp) -> MutexGuard<'_, Server> {
        locked(&self.servers[app.config.root.as_str()])
    }

    fn read_page(&self, app: &RunningApp, counts: &PageCounts) -> Seen {
        let mut seen = Seen { is_incomplete: counts.incomplete, ..Seen::default() };
        let layout = |script: &LoadedScript| {
            let key = (script.url.clone(), digest::of_bytes(script.source.as_bytes()));
            let lay_out = || Arc::new(self.subject.layout(app.config, script, false));
            locked(&self.layouts).entry(key).or_insert_with(lay_out).clone()
        };
        let layouts = Vec::from_iter(counts.scripts.iter().map(|(script, _)| layout(script)));
        let scripts =
            Vec::from_iter(counts.scripts.iter().zip(&layouts).map(|((script, readings), layout)| Counted {
                name: &script.url,
                text: &layout.text,
                readings,
            }));
        // A framework may try again, and report only the last throw.
        let mut cuts = throws::along(&Vec::from_iter(counts.throws.iter().cloned()), u64::MAX, &scripts);
        throws::add_suspects(&scripts, &mut cuts);
        for ((Counted { readings, .. }, layout), cuts) in scripts.iter().zip(&layouts).zip(&cuts) {
            seen.add_script(layout);
            if readings.is_empty() {
                seen.add_fates(layout.probes.iter().map(|probe| (probe.spot, Fate::Unknown)));
            }
            let mut counter = Counter::new(layout.clone());
            for functions in *readings {
                seen.add_fates(counter.read(functions, cuts, &self.subject.changed));
            }
        }
        seen
    }
}

impl Observation<'_> {
    /// Where the browser sends its counts.
    pub(super) fn page_counts(&self) -> mpsc::Sender<PageCounts> {
        self.page.0.clone()
    }

    /// Adds the changed lines to the attempt, and what it used to its evidence in `dir`.
    pub(super) fn end(self, attempt: &mut Attempt, dir: &Path) -> Result<()> {
        let Self { observer, app, workflow, .. } = self;
        let Observer { recording, subject, .. } = observer;
        let (server, server_files) = match self.shift.as_ref().zip(app.node.as_ref()) {
            Some((shift, node)) => observer.server(app).end(shift, node, subject, app.config),
            None => Default::default(),
        };
        let counts =
            self.page.1.try_recv().unwrap_or_else(|_| PageCounts { incomplete: true, ..Default::default() });
        let page = observer.read_page(app, &counts);
        let planned = recording.plan.apps.iter().find(|planned| planned.config.root == workflow.app);

        let blindness = |side: &Seen, without_maps| {
            side.lacks_maps().then_some(without_maps).or(side.is_incomplete.then_some(BlindSpot::LostCounts))
        };
        let is_other_server = !app.is_static() && !observer.server(app).has_served;
        // A site that a build wrote page by page, where the code that wrote it is long gone.
        let is_generated =
            app.is_static() && app.config.setup.is_some() && planned.is_none_or(|it| !it.client_routed);
        let sight = Sight {
            page_blindness: (workflow.command.as_ref().map(|_| BlindSpot::OtherBrowser))
                .or(blindness(&page, BlindSpot::PageWithoutMaps)),
            server_blindness: (is_other_server.then_some(BlindSpot::OtherServer))
                .or(blindness(&server, BlindSpot::ServerWithoutMaps)),
            is_prerendered: counts.prerendered || is_generated,
            page,
            server,
        };
        let is_app_code = |path: &str| {
            recording.plan.files.iter().any(|file| file.path == path && file.effect == Effect::Runtime)
        };
        (attempt.coverage, attempt.blind_spots) = sight.rule(&subject.changed, is_app_code);

        let Seen { verbatim, mapped, .. } = sight.page;
        let pages = counts.visited.iter().filter_map(|url| page_at(planned?, app, url)).collect();
        Usage { pages, calls: calls(app, dir), page_files: &verbatim | &mapped, server_files }.write(dir)
    }
}

fn page_at(planned: &PlannedApp, app: &RunningApp, url: &str) -> Option<String> {
    let path = url.strip_prefix(app.address.base.as_str().trim_end_matches('/'))?;
    planned.page_at(path).filter(|_| path.starts_with('/')).map(str::to_owned)
}

/// From the HAR, in which secrets are already masked.
fn calls(app: &RunningApp, dir: &Path) -> BTreeSet<String> {
    let origin = app.address.base.origin().ascii_serialization();
    let describe = |call: traffic::Exchange| {
        let url = call.request.url.split('?').next().unwrap_or_default();
        format!("{} {}", call.request.method, url.strip_prefix(&origin).unwrap_or(url))
    };
    traffic::exchanges(dir).into_iter().filter(traffic::Exchange::is_call).map(describe).collect()
}
