//! From V8's counts for a script to what became of each changed token in it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::changed::ChangedFile;
use super::layout::{Layout, Probe, SpotId};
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
    /// The length of the innermost function known around each. A later reading leaves out a function that was
    /// not called, and the count of the block around it then says nothing about it.
    innermost: Vec<u32>,
}

impl Counter {
    pub(super) fn new(layout: Arc<Layout>) -> Self {
        let all = layout.probes.iter().flat_map(|probe| probe.offsets.iter().chain(&probe.catch));
        let offsets = Vec::from_iter(BTreeSet::from_iter(all.copied()));
        Self { layout, innermost: vec![u32::MAX; offsets.len()], offsets }
    }

    pub(super) fn read(
        &mut self,
        functions: &[FunctionCounts],
        changed: &[ChangedFile],
    ) -> Vec<(SpotId, Fate)> {
        // None where V8 counted a function's calls and not its branches.
        let mut counts = vec![Some(0); self.offsets.len()];
        // V8 lists a function before those inside it, and a block before those inside it.
        for function in functions {
            let Some(whole) = function.ranges.first() else { continue };
            let length = whole.end_offset.saturating_sub(whole.start_offset);
            for range in &function.ranges {
                let index_of = |wanted: u32| self.offsets.partition_point(|offset| *offset < wanted);
                let (first, end) = (index_of(range.start_offset), index_of(range.end_offset));
                for (innermost, count) in
                    self.innermost.iter_mut().zip(counts.iter_mut()).take(end).skip(first)
                {
                    if length <= *innermost {
                        *innermost = length;
                        *count = Some(range.count).filter(|count| *count == 0 || function.is_block_coverage);
                    }
                }
            }
        }
        let count = |offset: u32| counts[self.offsets.partition_point(|other| *other < offset)];
        let fate = |probe: &Probe| {
            let token = &changed[probe.spot.0].spots[probe.spot.1].token;
            let caught = probe.catch.and_then(count).unwrap_or(0);
            let fates = probe.offsets.iter().map(|offset| match count(*offset) {
                Some(0) => Fate::NotRun,
                Some(times) if times > caught => Fate::Ran,
                None if token.is_unconditional && self.layout.mapped.is_empty() => Fate::Ran,
                _ => Fate::Unknown,
            });
            let fate = if token.starts_function { fates.min() } else { fates.max() };
            (probe.spot, fate.unwrap_or_default())
        };
        self.layout.probes.iter().map(fate).collect()
    }
}
