//! `views.json`: the page at each moment of a run that is compared.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::evidence::traffic;

pub(super) const FILE: &str = "views.json";
/// The key of the entry's view on a phone.
pub(super) const ENTRY: &str = "entry";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct View {
    /// The same on both revisions.
    pub(super) key: String,
    pub(super) name: String,
    /// Relative to the run's folder. None if the page would not hold still.
    pub(super) picture: Option<String>,
    #[serde(flatten)]
    pub(super) pose: Pose,
}

impl View {
    pub(super) fn called(self, key: &str, name: &str) -> Self {
        Self { key: key.to_owned(), name: name.to_owned(), ..self }
    }
}

/// What `pose.js` reads from the page. Lengths are in CSS pixels.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Pose {
    pub(super) outline: Vec<String>,
    /// Within the picture.
    pub(super) masks: Vec<Area>,
    pub(super) bad_masks: Vec<String>,
    pub(super) layout: Vec<LayoutFault>,
    pub(super) scroll: (f64, f64),
    pub(super) size: (u32, u32),
    pub(super) window: (u32, u32),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Area {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LayoutFault {
    /// "overflows" or "is clipped".
    pub(super) kind: String,
    /// The tags from the root down to the element.
    pub(super) path: String,
    pub(super) text: String,
    pub(super) element: String,
    pub(super) pixels: u32,
}

pub(super) fn read(dir: &Path) -> Option<Vec<View>> {
    serde_json::from_slice(&traffic::read(dir, FILE)).ok()
}
