//! What users will see: two runs of one workflow, compared view by view.

mod cache;
mod camera;
mod pixels;
mod traffic;
mod view;

use std::path::Path;

pub(super) use cache::{BaseRun, Cache};
pub(super) use camera::Camera;

use crate::evidence::{Attempt, Differences, ViewDifference, WorkflowResult};
use crate::git;
use crate::text::shorten;
use view::{LayoutFault, View};

const CONTEXT_LINES: usize = 2;
const MAX_OUTLINE_LINES: usize = 120;
const MAX_LINE_CHARS: usize = 400;
const MAX_LISTED: usize = 30;
/// An old layout fault that has grown by this many pixels is a new one.
const WORSENED: u32 = 20;

/// One revision's run.
pub(super) struct Side<'a> {
    pub(super) attempt: &'a Attempt,
    pub(super) dir: &'a Path,
    /// Its app's host and port.
    pub(super) origin: &'a str,
}

impl Side<'_> {
    /// Text without the port, which differs between two starts of one app.
    fn plain(&self, text: &str) -> String {
        let port = self.origin.rsplit(':').next().unwrap_or_default();
        let hosts = ["localhost", "127.0.0.1"].into_iter();
        hosts.fold(text.to_owned(), |text, host| text.replace(&format!("{host}:{port}"), host))
    }
}

/// None where one of the two runs left no views.
pub(super) fn between(base: &Side, head: &Side) -> Option<Differences> {
    let (before, after) = (view::read(base.dir)?, view::read(head.dir)?);
    let pairs = after.iter().filter_map(|new| Some((before.iter().find(|old| old.key == new.key)?, new)));
    let base_stopped_early = head.attempt.reached_its_end() && !base.attempt.reached_its_end();
    let mut found = Differences { base_stopped_early, ..Differences::default() };
    let mut last_pictures = None;
    for (old, new) in pairs {
        let mut faults = new_faults(&old.pose.layout, &new.pose.layout);
        faults.retain(|fault| !found.layout.contains(fault));
        let place = if new.key == view::ENTRY { " at the entry" } else { "" };
        found.layout.extend(faults.into_iter().map(|fault| fault + place));
        let Some(pictures) = old.picture.as_deref().zip(new.picture.as_deref()) else {
            found.restless.push(new.name.clone());
            continue;
        };
        // A page that fits its window has no picture of its own at the end.
        if last_pictures.replace(pictures) != Some(pictures) {
            found.compared += 1;
            found.views.extend(difference((base, old), (head, new), pictures));
        }
    }
    // A run that stopped early never made the later requests.
    if base.attempt.reached_its_end() {
        found.new_requests = traffic::requests_only_in(head, base);
        found.new_messages = traffic::messages_only_in(head, base);
        if head.attempt.reached_its_end() {
            found.lost_requests = traffic::requests_only_in(base, head);
        }
    }
    for list in
        [&mut found.layout, &mut found.new_requests, &mut found.lost_requests, &mut found.new_messages]
    {
        list.truncate(MAX_LISTED);
    }
    Some(found)
}

/// The map's masks that the browser did not take as CSS selectors.
pub(super) fn bad_masks(dir: &Path) -> Vec<String> {
    view::read(dir).into_iter().flatten().flat_map(|view| view.pose.bad_masks).collect()
}

fn difference(
    (base, old): (&Side, &View),
    (head, new): (&Side, &View),
    (before, after): (&str, &str),
) -> Option<ViewDifference> {
    let outline = outline_diff(&outline_text(base, old), &outline_text(head, new));
    let painted = pixels::compare((&base.dir.join(before), &old.pose), (&head.dir.join(after), &new.pose));
    (!outline.is_empty() || !painted.regions.is_empty()).then(|| ViewDifference {
        name: new.name.clone(),
        outline,
        before: format!("{}/{before}", WorkflowResult::BASE_DIR),
        after: after.to_owned(),
        ..painted
    })
}

fn outline_text(side: &Side, view: &View) -> String {
    let line = |line: &String| match side.plain(line).split_once(" → ") {
        Some((link, url)) if link.trim_start().starts_with("link") => {
            format!("{link} → {}\n", traffic::without_ids(url))
        }
        _ => side.plain(line) + "\n",
    };
    view.pose.outline.iter().map(line).collect()
}

fn outline_diff(before: &str, after: &str) -> Vec<String> {
    let diff = git::line_diff(before, after);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        lines.extend((!lines.is_empty()).then(|| "  …".to_owned()));
        for change in group.iter().flat_map(|operation| diff.iter_changes(operation)) {
            lines.push(format!("{} {}", change.tag(), shorten(change.value().trim_end(), MAX_LINE_CHARS)));
        }
    }
    if let Some(rest) = lines.len().checked_sub(MAX_OUTLINE_LINES).filter(|rest| *rest > 0) {
        lines.truncate(MAX_OUTLINE_LINES);
        lines.push(format!("  … and {rest} more"));
    }
    lines
}

/// An element is the same one if it kept its place in the document, or its text. An old fault excuses one.
fn new_faults(old: &[LayoutFault], new: &[LayoutFault]) -> Vec<String> {
    let (mut old, mut new) = (Vec::from_iter(old), Vec::from_iter(new));
    let same_text = |a: &LayoutFault, b: &LayoutFault| !a.text.is_empty() && a.text == b.text;
    for is_same in [same_text, |a: &LayoutFault, b: &LayoutFault| a.path == b.path] {
        new.retain(|fault| {
            let excuses = |known: &&LayoutFault| {
                known.kind == fault.kind && is_same(known, fault) && fault.pixels < known.pixels + WORSENED
            };
            old.iter().position(excuses).map(|at| old.remove(at)).is_none()
        });
    }
    new.iter().map(|fault| format!("{} {} by {}px", fault.element, fault.kind, fault.pixels)).collect()
}
