//! One app's server over a whole run: which workflow its counts belong to.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::counts::{Counter, Fate, Seen};
use super::layout::{SpotId, Subject};
use super::node::{NodeProcesses, Report, ScriptReport};
use super::throws::{self, Counted};
use crate::config::App;

#[derive(Default)]
pub(super) struct Server {
    pub(super) has_served: bool,
    counters: HashMap<String, Counter>,
    /// What holds for every workflow: the scripts that are loaded, and what runs only once, which is the start
    /// of the app and the top level of each module.
    lasting: Seen,
    /// The first is of the start.
    readings: Vec<Reading>,
    running: usize,
    begun: usize,
}

#[derive(Default)]
struct Reading {
    fates: Vec<(SpotId, Fate)>,
    /// The unbundled files in which anything ran.
    files: Vec<String>,
}

/// The time for which a workflow has been running.
pub(super) struct Shift {
    first_reading: usize,
    /// Its place among all shifts, unless another was under way when it began.
    alone_as: Option<usize>,
}

impl Server {
    pub(super) fn begin(&mut self, processes: &NodeProcesses, subject: &Subject, app: &App) -> Shift {
        if self.readings.is_empty() {
            self.read(processes, subject, app);
            self.lasting.add_fates(self.readings[0].fates.iter().copied());
        }
        (self.running, self.begun) = (self.running + 1, self.begun + 1);
        Shift { first_reading: self.readings.len(), alone_as: (self.running == 1).then_some(self.begun) }
    }

    /// V8 counts for a whole process, so workflows that overlap share the credit. The files that ran are given
    /// only to a workflow that was alone.
    pub(super) fn end(
        &mut self,
        shift: &Shift,
        processes: &NodeProcesses,
        subject: &Subject,
        app: &App,
    ) -> (Seen, BTreeSet<String>) {
        self.read(processes, subject, app);
        self.running -= 1;
        let readings = &self.readings[shift.first_reading..];
        let mut seen = self.lasting.clone();
        seen.add_fates(readings.iter().flat_map(|reading| reading.fates.iter().copied()));
        let own = readings.iter().filter(|_| shift.alone_as == Some(self.begun));
        (seen, own.flat_map(|reading| reading.files.iter().cloned()).collect())
    }

    fn read(&mut self, processes: &NodeProcesses, subject: &Subject, app: &App) {
        let (reports, is_complete) = processes.reports();
        self.lasting.is_incomplete |= !is_complete;
        self.has_served |= reports.iter().any(|report| report.has_served);
        let mut reading = Reading::default();
        for Report { scripts, throws, .. } in reports {
            let mut counted = Vec::new();
            for ScriptReport { id, script, functions } in scripts {
                if let Some(script) = script {
                    let layout = subject.layout(app, &script, true);
                    self.lasting.add_script(&layout);
                    self.counters.insert(id.clone(), Counter::new(Arc::new(layout)));
                }
                let layout = self.counters.get(&id).map(|counter| counter.layout.clone());
                counted.extend(layout.map(|layout| (id, layout, [functions])));
            }
            let scripts =
                counted.iter().map(|(name, layout, readings)| Counted { name, text: &layout.text, readings });
            let cuts = throws::along(&throws, 1, &Vec::from_iter(scripts));
            for ((id, layout, [functions]), cuts) in counted.iter().zip(cuts) {
                let Some(counter) = self.counters.get_mut(id) else { continue };
                let fates = counter.read(functions, &cuts, &subject.changed);
                self.lasting.add_fates(fates.iter().map(|&((file, spot), fate)| {
                    let is_top_level = subject.changed[file].spots[spot].token.function.is_none();
                    ((file, spot), if is_top_level { fate } else { Fate::NotRun })
                }));
                reading.fates.extend(fates.into_iter().filter(|(_, fate)| *fate > Fate::NotRun));
                reading.files.extend(layout.unbundled.clone());
            }
        }
        self.readings.push(reading);
    }
}
