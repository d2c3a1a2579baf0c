//! What users see here and did not see on the base.

use serde::{Deserialize, Serialize};

use crate::config::DifferenceKind;
use crate::text::count;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Differences {
    /// How many views both revisions reached and were compared.
    pub(crate) compared: usize,
    /// Those of them that differ.
    pub(crate) views: Vec<ViewDifference>,
    /// Views that would not hold still, and so were not compared.
    pub(crate) restless: Vec<String>,
    /// The base did not get to the end, so the head's later views were not compared.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) base_stopped_early: bool,
    /// As in `POST /api/orders → 201`.
    pub(crate) new_requests: Vec<String>,
    pub(crate) lost_requests: Vec<String>,
    pub(crate) new_messages: Vec<String>,
    /// The elements that newly overflow, or are newly clipped, at a phone's width.
    pub(crate) layout: Vec<String>,
}

/// The page at one moment of a workflow, on both revisions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ViewDifference {
    pub(crate) name: String,
    /// The accessibility outline's changed lines in their context, each after `-`, `+` or a space.
    pub(crate) outline: Vec<String>,
    /// Pictures, relative to the workflow's folder.
    pub(crate) before: String,
    pub(crate) after: String,
    /// The size of the larger picture in each direction, in pixels.
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) regions: Vec<Region>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Region {
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Differences {
    pub(crate) fn has(&self, kind: DifferenceKind) -> bool {
        match kind {
            DifferenceKind::Outline => self.views.iter().any(|view| !view.outline.is_empty()),
            DifferenceKind::Pixels => self.views.iter().any(|view| !view.regions.is_empty()),
            DifferenceKind::Requests => !self.new_requests.is_empty() || !self.lost_requests.is_empty(),
            DifferenceKind::Console => !self.new_messages.is_empty(),
            DifferenceKind::Layout => !self.layout.is_empty(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.phrases().is_empty()
    }

    /// In one line, as in "2 of 5 views differ, 1 new request".
    pub(crate) fn summary(&self) -> String {
        let mut phrases = self.phrases();
        if phrases.is_empty() {
            phrases.push(match self.compared {
                0 => "no view to compare".to_owned(),
                compared => format!("no difference in {}", count(compared, "view")),
            });
        }
        if !self.restless.is_empty() {
            phrases.push(format!("{} would not hold still", count(self.restless.len(), "view")));
        }
        if self.base_stopped_early {
            phrases.push("the base stopped before the end".to_owned());
        }
        phrases.join(", ")
    }

    fn phrases(&self) -> Vec<String> {
        let (views, all) = (self.views.len(), count(self.compared, "view"));
        let counted = |items: &[String], noun, rest| (items.len(), count(items.len(), noun) + rest);
        let phrases = [
            (views, format!("{views} of {all} {}", if views == 1 { "differs" } else { "differ" })),
            counted(&self.new_requests, "new request", ""),
            counted(&self.lost_requests, "request", " no longer made"),
            counted(&self.new_messages, "new console message", ""),
            counted(&self.layout, "new layout fault", " on a phone"),
        ];
        phrases.into_iter().filter(|(number, _)| *number > 0).map(|(_, phrase)| phrase).collect()
    }
}
