//! From V8's counts for a script to what became of each changed token in it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::changed::ChangedFile;
use super::layout::{Layout, Probe, SpotId};
use super::syntax::Token;
use super::text::Position;
use super::throws::Cut;
use crate::browser::FunctionCounts;

/// Of two findings about a token, the later one here holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// No script was seen to hold it.
    #[default]
    Unseen,
    NotRun,
    Unknown,
    Ran,
}

/// What was seen on one side: in the page, or on the server.
#[derive(Clone, Default)]
pub(super) struct Seen {
    pub(super) fates: HashMap<SpotId, Fate>,
    pub(super) verbatim: BTreeSet<String>,
    pub(super) mapped: BTreeSet<String>,
    pub(super) doubtful: BTreeSet<String>,
    pub(super) has_opaque: bool,
    pub(super) has_unknown_inline: bool,
    pub(super) is_incomplete: bool,
}

impl Seen {
    pub(super) fn add_script(&mut self, layout: &Layout) {
        self.verbatim.extend(layout.verbatim.iter().cloned());
        self.mapped.extend(layout.mapped.iter().cloned());
        self.doubtful.extend(layout.doubtful.iter().cloned());
        self.has_opaque |= layout.is_opaque;
        self.has_unknown_inline |= layout.is_unknown_inline;
    }

    pub(super) fn add_fates(&mut self, fates: impl IntoIterator<Item = (SpotId, Fate)>) {
        for (spot, fate) in fates {
            let known = self.fates.entry(spot).or_default();
            *known = fate.max(*known);
        }
    }

    pub(super) fn fate(&self, spot: SpotId) -> Fate {
        self.fates.get(&spot).copied().unwrap_or_default()
    }

    pub(super) fn holds(&self, path: &str) -> bool {
        self.verbatim.contains(path) || self.mapped.contains(path)
    }

    /// Whether the repository's code may have run unrecognised. A build with source maps has them for all the
    /// app's own code, so its other scripts are only glue.
    pub(super) fn lacks_maps(&self) -> bool {
        self.has_opaque && self.mapped.is_empty()
    }
}

/// Follows one script from each reading of its counts to the next.
pub(super) struct Counter {
    pub(super) layout: Arc<Layout>,
    /// Every offset of interest, in order.
    offsets: Vec<u32>,
    /// The innermost function known around each. A later reading leaves out a function that was not called, and
    /// the count of the block around it then says nothing about it.
    innermost: Vec<Range<u32>>,
    /// At each, in the last reading. None where V8 counted a function's calls and not its branches.
    counts: Vec<Option<u64>>,
    /// For a copy of a token, the calls that were counted but had not got to its stretch. They may be waiting.
    waiting: HashMap<(SpotId, u32), u64>,
}

impl Counter {
    pub(super) fn new(layout: Arc<Layout>) -> Self {
        let all = layout.probes.iter().flat_map(|it| it.offsets.iter().chain(&it.catch).chain(&it.stretch));
        let offsets = Vec::from_iter(BTreeSet::from_iter(all.copied()));
        let innermost = offsets.iter().map(|_| 0..u32::MAX).collect();
        Self { layout, innermost, offsets, counts: Vec::new(), waiting: HashMap::new() }
    }

    pub(super) fn read(
        &mut self,
        functions: &[FunctionCounts],
        cuts: &[Cut],
        changed: &[ChangedFile],
    ) -> Vec<(SpotId, Fate)> {
        self.counts = vec![Some(0); self.offsets.len()];
        // V8 lists a function before those inside it, and a block before those inside it.
        for function in functions {
            let span = function.span();
            for range in &function.ranges {
                for index in self.index(range.start_offset)..self.index(range.end_offset) {
                    if span.len() <= self.innermost[index].len() {
                        self.innermost[index] = span.clone();
                        self.counts[index] =
                            Some(range.count).filter(|count| *count == 0 || function.is_block_coverage);
                    }
                }
            }
        }
        let layout = self.layout.clone();
        let fate = |probe: &Probe| {
            let token = &changed[probe.spot.0].spots[probe.spot.1].token;
            let fates = probe.offsets.iter().map(|offset| self.fate(probe, *offset, token, cuts));
            let fate = if token.starts_function { fates.min() } else { fates.max() };
            (probe.spot, fate.unwrap_or_default())
        };
        layout.probes.iter().map(fate).collect()
    }

    fn index(&self, offset: u32) -> usize {
        self.offsets.partition_point(|other| *other < offset)
    }

    /// Of the copy of a token at `offset`.
    fn fate(&mut self, probe: &Probe, offset: u32, token: &Token<Position>, cuts: &[Cut]) -> Fate {
        let function = self.innermost[self.index(offset)].clone();
        let stretch = probe.stretch.filter(|at| *at <= offset && self.innermost[self.index(*at)] == function);
        let count = |offset: u32| self.counts[self.index(offset)];

        let before_line = stretch.unwrap_or(function.start)..probe.line.unwrap_or(offset).min(offset);
        let is_in_the_way = |cut: &&Cut| {
            cut.function == function && cut.at.start.max(before_line.start) < cut.at.end.min(before_line.end)
        };
        let thrown = cuts.iter().filter(is_in_the_way).map(|cut| cut.times).fold(0, u64::saturating_add);
        let lost = thrown.max(probe.catch.and_then(count).unwrap_or(0));

        let mut times = count(offset);
        let arrived = stretch.filter(|_| token.stretch.follows_an_exit).and_then(count);
        if let Some((entered, arrived)) = times.zip(arrived) {
            let waiting = self.waiting.entry((probe.spot, offset)).or_default();
            times = Some(arrived.min(entered + *waiting));
            *waiting = (entered + *waiting).saturating_sub(arrived);
        }
        match times {
            Some(0) => Fate::NotRun,
            _ if token.stretch.is_uncounted => Fate::Unknown,
            Some(times) if times > lost => Fate::Ran,
            None if lost == 0 && token.is_unconditional && self.layout.mapped.is_empty() => Fate::Ran,
            _ => Fate::Unknown,
        }
    }
}
