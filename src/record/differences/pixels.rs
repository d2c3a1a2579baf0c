//! The regions in which two screenshots differ.

use std::path::Path;

use super::view::{Area, Pose};
use crate::evidence::{Region, ViewDifference};

/// Changes within about this many pixels of each other are one region.
const CELL: usize = 12;
/// Out of 255. Two drawings of one curve can differ a little along its edge.
const MAX_CHANNEL_NOISE: u8 = 6;
const MIN_CHANGED_PIXELS: usize = 4;
/// Past this, one region encloses them all.
const MAX_REGIONS: usize = 60;
/// Letters reach a little beyond their element's box.
const MASK_MARGIN: f64 = 2.0;

#[derive(Default)]
struct Image {
    width: usize,
    height: usize,
    channels: usize,
    samples: Vec<u8>,
}

/// Changed pixels and their bounds, whose right and bottom are included.
#[derive(Clone, Copy)]
struct Patch {
    left: usize,
    top: usize,
    right: usize,
    bottom: usize,
    pixels: usize,
}

/// Fills in the size and the regions. A picture that cannot be read differs everywhere.
pub(super) fn compare((before, old): (&Path, &Pose), (after, new): (&Path, &Pose)) -> ViewDifference {
    let (before, after) = (Image::read(before).unwrap_or_default(), Image::read(after).unwrap_or_default());
    ViewDifference {
        width: before.width.max(after.width) as u32,
        height: before.height.max(after.height) as u32,
        regions: regions(&before, &after, &[&old.masks[..], &new.masks].concat()),
        ..ViewDifference::default()
    }
}

impl Image {
    fn read(path: &Path) -> Option<Self> {
        let mut decoder = png::Decoder::new(std::io::BufReader::new(std::fs::File::open(path).ok()?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().ok()?;
        let mut samples = vec![0; reader.output_buffer_size()?];
        let frame = reader.next_frame(&mut samples).ok()?;
        let (width, height) = (frame.width as usize, frame.height as usize);
        Some(Self { width, height, channels: frame.color_type.samples(), samples })
    }

    /// As much of a cell's width as the picture has there.
    fn run(&self, x: usize, y: usize) -> &[u8] {
        let at = |x: usize| (y * self.width + x.min(self.width)) * self.channels;
        if y < self.height { &self.samples[at(x)..at(x + CELL)] } else { &[] }
    }
}

impl Patch {
    fn joined(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
            pixels: self.pixels + other.pixels,
        }
    }
}

fn regions(before: &Image, after: &Image, masks: &[Area]) -> Vec<Region> {
    let (width, height) = (before.width.max(after.width), before.height.max(after.height));
    let columns = width.div_ceil(CELL);
    let mut cells: Vec<Option<Patch>> = vec![None; columns * height.div_ceil(CELL)];
    for y in 0..height {
        let masks = Vec::from_iter(masks.iter().filter(|mask| covers(mask.y, mask.height, y)));
        for column in 0..columns {
            let (old, new) = (before.run(column * CELL, y), after.run(column * CELL, y));
            if old == new {
                continue;
            }
            let (mut old, mut new) = (old.chunks(before.channels.max(1)), new.chunks(after.channels.max(1)));
            let cell = &mut cells[y / CELL * columns + column];
            for x in column * CELL..(column + 1) * CELL {
                let differs = match (old.next(), new.next()) {
                    (Some(old), Some(new)) => {
                        old.iter().zip(new).any(|(a, b)| a.abs_diff(*b) > MAX_CHANNEL_NOISE)
                    }
                    (old, new) => old != new,
                };
                if differs && !masks.iter().any(|mask| covers(mask.x, mask.width, x)) {
                    let pixel = Patch { left: x, top: y, right: x, bottom: y, pixels: 1 };
                    *cell = Some(cell.map_or(pixel, |patch| patch.joined(pixel)));
                }
            }
        }
    }
    let mut patches =
        Vec::from_iter((0..cells.len()).filter_map(|start| take_neighbours(&mut cells, columns, start)));
    patches.retain(|patch| patch.pixels >= MIN_CHANGED_PIXELS);
    if patches.len() > MAX_REGIONS {
        patches = Vec::from_iter(patches.into_iter().reduce(Patch::joined));
    }
    let region = |Patch { left, top, right, bottom, .. }| Region {
        x: left as u32,
        y: top as u32,
        width: (right - left + 1) as u32,
        height: (bottom - top + 1) as u32,
    };
    patches.into_iter().map(region).collect()
}

fn covers(start: f64, length: f64, pixel: usize) -> bool {
    (start - MASK_MARGIN..start + length + MASK_MARGIN).contains(&(pixel as f64))
}

/// Takes out a changed cell with all that touch it, directly or through others.
fn take_neighbours(cells: &mut [Option<Patch>], columns: usize, start: usize) -> Option<Patch> {
    let mut whole = cells[start].take()?;
    let mut pending = vec![(start % columns, start / columns)];
    while let Some((x, y)) = pending.pop() {
        for row in y.saturating_sub(1)..=y + 1 {
            for column in x.saturating_sub(1)..columns.min(x + 2) {
                if let Some(patch) = cells.get_mut(row * columns + column).and_then(Option::take) {
                    whole = whole.joined(patch);
                    pending.push((column, row));
                }
            }
        }
    }
    Some(whole)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    type Bounds = (u32, u32, u32, u32);

    /// A black picture, 100 pixels wide, with these boxes in grey.
    fn drawn(height: usize, grey: u8, boxes: &[Bounds]) -> Image {
        let pixel = |at: usize| {
            let (x, y) = (at as u32 % 100, at as u32 / 100);
            let is_inside = |(left, top, width, height): &Bounds| {
                (*left..left + width).contains(&x) && (*top..top + height).contains(&y)
            };
            [if boxes.iter().any(is_inside) { grey } else { 0 }; 3]
        };
        Image { width: 100, height, channels: 3, samples: (0..100 * height).flat_map(pixel).collect() }
    }

    fn check(after: &Image, masks: &[Area], expected: &[Bounds]) {
        let found = regions(&drawn(100, 0, &[]), after, masks);
        assert_eq!(Vec::from_iter(found.iter().map(|it| (it.x, it.y, it.width, it.height))), expected);
    }

    #[test]
    fn near_changes_are_one_region_and_far_ones_two() {
        check(
            &drawn(100, 9, &[(2, 2, 4, 4), (14, 2, 4, 4), (80, 80, 5, 5)]),
            &[],
            &[(2, 2, 16, 4), (80, 80, 5, 5)],
        );
    }

    #[test]
    fn faint_tiny_and_masked_changes_are_none() {
        check(&drawn(100, MAX_CHANNEL_NOISE, &[(0, 0, 100, 100)]), &[], &[]);
        check(&drawn(100, 255, &[(5, 5, 3, 1)]), &[], &[]);
        let mask = Area { x: 10.0, y: 10.0, width: 20.0, height: 20.0 };
        check(&drawn(100, 255, &[(10, 10, 30, 20)]), &[mask], &[(32, 10, 8, 20)]);
    }

    #[test]
    fn what_only_one_picture_has_is_a_change() {
        check(&drawn(130, 0, &[]), &[], &[(0, 100, 100, 30)]);
        check(&Image::default(), &[], &[(0, 0, 100, 100)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            failure_persistence: None,
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_box_is_found_exactly(bounds in (0..60u32, 0..60u32, 2..=40u32, 2..=40u32)) {
            check(&drawn(100, 200, &[bounds]), &[], &[bounds]);
        }
    }
}
