//! Noticing that the working tree changed while it was under test.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::Recording;
use crate::error::Result;
use crate::git::Snapshot;

const MIN_INTERVAL: Duration = Duration::from_millis(200);
/// Watching takes at most this small a share of one core.
const IDLE_FOR_EACH_BUSY: u32 = 30;

pub(super) struct Watch<'a> {
    recording: &'a Recording<'a>,
    changed: Mutex<BTreeSet<String>>,
}

impl<'a> Watch<'a> {
    pub(super) fn new(recording: &'a Recording<'a>) -> Self {
        Self { recording, changed: Mutex::default() }
    }

    /// Keeps looking while `work` runs, so that an edit which is undone before the end is still seen.
    pub(super) fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut interval = MIN_INTERVAL;
                while ended.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
                    let began = Instant::now();
                    self.has_seen_edits();
                    interval = MIN_INTERVAL.max(began.elapsed() * IDLE_FOR_EACH_BUSY);
                }
            });
            let _running = running;
            work()
        })
    }

    /// Looks now. New files count only at the end, since tools make temporary ones as they start.
    pub(super) fn has_seen_edits(&self) -> bool {
        // A file that vanishes in mid-read fails this look; the next one sees what became of it.
        if let Ok(Some(now)) = self.look() {
            self.note_differences(self.recording.head, &now);
        }
        !self.changed.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub(super) fn changed_files(&self) -> Result<Vec<String>> {
        if let Some(now) = self.look()? {
            self.note_differences(self.recording.head, &now);
            self.note_differences(&now, self.recording.head);
        }
        Ok(self.changed.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect())
    }

    /// None where a commit is under test.
    fn look(&self) -> Result<Option<Snapshot>> {
        self.recording.head.commit().is_none().then(|| self.recording.repo.working_tree()).transpose()
    }

    fn note_differences(&self, from: &Snapshot, to: &Snapshot) {
        let differing = from
            .files()
            .iter()
            .filter(|file| to.get(&file.path) != Some(file) && !(self.recording.is_regenerated)(&file.path));
        self.changed
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(differing.map(|file| file.path.clone()));
    }
}
