//! A few pages that stand in for the hundreds that a shared change reaches.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::discovered::{Candidate, WayIn};
use crate::config::Priority;
use crate::impact::AffectedRoute;

/// For each priority: up to how many pages are all recorded, and how many stand in for more. A P0 is never dropped.
const SIZES: [(Priority, usize, usize); 2] = [(Priority::P1, 50, 16), (Priority::P2, 25, 6)];

/// Keeps pages that between them reach every changed symbol, and gives the number of the rest.
pub(super) fn reduce(candidates: &mut Vec<Candidate>) -> usize {
    let mut dropped = HashSet::new();
    for (priority, all_up_to, sample_size) in SIZES {
        let mut rest: Vec<usize> =
            (0..candidates.len()).filter(|index| candidates[*index].priority == priority).collect();
        if rest.len() > all_up_to {
            take_sample(candidates, &mut rest, sample_size);
            dropped.extend(rest);
        }
    }
    let mut index = 0..;
    candidates.retain(|_| index.next().is_some_and(|index| !dropped.contains(&index)));
    dropped.len()
}

/// Removes the sample from `rest`. A page that cannot be entered is taken only for a symbol that no other reaches.
fn take_sample(candidates: &[Candidate], rest: &mut Vec<usize>, size: usize) {
    let mut covered = HashSet::new();
    let mut sections = HashSet::new();
    for taken in 0.. {
        let merit = |index: usize| {
            let Candidate { page, way_in, .. } = &candidates[index];
            let new_symbols = symbols(page).filter(|symbol| !covered.contains(symbol)).count();
            let is_open = matches!(way_in, WayIn::Open(_));
            let is_wanted = new_symbols > 0 || (is_open && taken < size);
            is_wanted.then(|| {
                (
                    is_open,
                    new_symbols,
                    !sections.contains(&section(page)),
                    Reverse(page.pattern.len()),
                    Reverse(index),
                )
            })
        };
        let best = rest.iter().enumerate().filter_map(|(at, index)| Some((merit(*index)?, at))).max();
        let Some((_, at)) = best else { return };
        let page = candidates[rest.remove(at)].page;
        covered.extend(symbols(page));
        sections.insert(section(page));
    }
}

fn symbols(page: &AffectedRoute) -> impl Iterator<Item = (&str, &str, &str)> {
    page.because.iter().map(|reason| (page.app.as_str(), reason.path.as_str(), reason.symbol.as_str()))
}

/// Pages in different parts of an app tend to have different layouts.
fn section(page: &AffectedRoute) -> (&str, Option<&str>) {
    (&page.app, page.pattern.split('/').nth(1))
}
