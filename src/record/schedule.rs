//! Running workflows side by side, each after the one that it needs.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::error::{Error, Result};
use crate::plan::Workflow;

struct Queue<'a, T> {
    waiting: Vec<&'a Workflow>,
    running: Vec<&'a Workflow>,
    ended: HashMap<&'a str, T>,
    error: Option<Error>,
}

/// Calls `work` for each workflow, in order where it can, with what the needed one gave. The first error stops it.
pub(super) fn each<T: Clone + Send>(
    workflows: &[&Workflow],
    jobs: usize,
    work: impl Fn(&Workflow, Option<T>) -> Result<T> + Sync,
) -> Result<()> {
    let queue = Mutex::new(Queue {
        waiting: workflows.to_vec(),
        running: Vec::new(),
        ended: HashMap::new(),
        error: None,
    });
    let changed = Condvar::new();
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let worker = || {
        loop {
            let is_blocked = |queue: &mut Queue<T>| queue.next().is_none() && !queue.running.is_empty();
            let mut queue = changed.wait_while(lock(), is_blocked).unwrap_or_else(PoisonError::into_inner);
            let Some(next) = queue.next() else { return };
            let workflow = queue.waiting.remove(next);
            queue.running.push(workflow);
            let needed = workflow.needs.as_deref().and_then(|id| queue.ended.get(id)).cloned();
            drop(queue);

            // A panic must not leave the other workers waiting for ever.
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(workflow, needed)))
                .unwrap_or_else(|_| {
                    Err(Error::browser(format!("diffproof itself failed while recording `{}`", workflow.id)))
                });
            let mut queue = lock();
            queue.running.retain(|running| running.id != workflow.id);
            match outcome {
                Ok(given) => drop(queue.ended.insert(&workflow.id, given)),
                Err(error) => drop(queue.error.get_or_insert(error)),
            }
            changed.notify_all();
        }
    };
    std::thread::scope(|scope| {
        (0..jobs.clamp(1, workflows.len().max(1))).for_each(|_| drop(scope.spawn(worker)))
    });
    lock().error.take().map_or(Ok(()), Err)
}

impl<T> Queue<'_, T> {
    fn next(&self) -> Option<usize> {
        if self.error.is_some() || self.running.iter().any(|running| running.exclusive) {
            return None;
        }
        let is_ready =
            |workflow: &&Workflow| workflow.needs.as_deref().is_none_or(|id| self.ended.contains_key(id));
        // An exclusive workflow keeps its place, so that a P0 is not starved by those behind it.
        self.waiting
            .iter()
            .position(is_ready)
            .filter(|first| !self.waiting[*first].exclusive || self.running.is_empty())
    }
}
