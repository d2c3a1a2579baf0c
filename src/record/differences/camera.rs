//! Taking the views of a run: after each step, the whole page at the end, and that page and the entry on a phone.
//!
//! It never fails a workflow. Where it gets no steady picture, the view is not compared.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use base64::Engine;
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::json;
use tokio::time::timeout;

use super::view::{self, Pose, View};
use crate::browser::recording::{Photographer, Recording};
use crate::browser::{CallLog, Emulation, Page};
use crate::error::Result;
use crate::evidence::Attempt;

/// A flow may be waiting for something that shows only briefly, so between its steps the wait is short.
const WAIT_BETWEEN_STEPS: Duration = Duration::from_millis(300);
const WAIT_AT_THE_END: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(20);
const PHONE: (u32, u32) = (375, 667);
const MAX_PICTURE: (u32, u32) = (2000, 5000);

pub(in crate::record) struct Camera {
    masks: Vec<String>,
    /// By step, where the page held still.
    poses: RefCell<BTreeMap<usize, Pose>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Window,
    Whole,
    Phone,
}

struct Picture {
    base64: String,
    pose: Pose,
    is_steady: bool,
}

impl Photographer for Camera {
    fn picture<'a>(&'a self, page: &'a Rc<Page>, step: usize) -> LocalBoxFuture<'a, Option<String>> {
        let take = async move {
            let health = page.settle_within(WAIT_BETWEEN_STEPS, &CallLog::default()).await.ok();
            health.filter(|health| health.is_still)?;
            let Picture { base64, pose, is_steady } = self.take(page, Framing::Window).await?;
            self.poses.borrow_mut().extend(is_steady.then_some((step, pose)));
            Some(base64)
        };
        take.boxed_local()
    }
}

impl Camera {
    pub(in crate::record) fn new(masks: &[String]) -> Rc<Self> {
        Rc::new(Self { masks: masks.to_vec(), poses: RefCell::default() })
    }

    pub(in crate::record) fn phone() -> Option<Emulation> {
        serde_json::from_value(json!({ "viewport": { "width": PHONE.0, "height": PHONE.1 } })).ok()
    }

    /// Writes the views. It resizes the page, so it comes after the attempt is judged and its files are written.
    /// `entry` opens the first page again, and is awaited only if the last one shows something else.
    pub(in crate::record) async fn finish(
        &self,
        recording: &Recording,
        attempt: &Attempt,
        dir: &Path,
        entry: impl Future<Output = Option<Rc<Page>>>,
    ) -> Result<()> {
        let mut poses = self.poses.take();
        let of_step = |(index, step): (usize, &crate::evidence::Step)| {
            let pose = poses.remove(&index);
            let picture = step.screenshot.clone().filter(|_| pose.is_some());
            View {
                key: format!("step-{index}"),
                name: step.name.clone(),
                picture,
                pose: pose.unwrap_or_default(),
            }
        };
        let mut views: Vec<View> = attempt.steps.iter().enumerate().map(of_step).collect();
        if let Some(page) = recording.page().filter(|_| attempt.reached_its_end()) {
            let (end, entry) =
                futures::join!(self.views_of_end(&page, &views, dir), self.view_of_entry(entry, &views, dir));
            views.extend(end?.into_iter().chain(entry?));
        }
        let json = serde_json::to_string(&views)?;
        Ok(fs_err::write(dir.join(view::FILE), &*recording.mask.borrow().mask_json(&json))?)
    }

    async fn views_of_end(&self, page: &Rc<Page>, steps: &[View], dir: &Path) -> Result<[View; 2]> {
        let shows_all = |last: &&View| last.picture.is_some() && last.pose.size == last.pose.window;
        let whole = match steps.last().filter(shows_all) {
            Some(last) => last.clone(),
            None => self.last_view(page, Framing::Whole, dir, "views/whole.png").await?,
        };
        let phone = self.last_view(page, Framing::Phone, dir, "views/phone.png").await?;
        Ok([whole.called("whole", "The whole page at the end"), phone.called("phone", "The same on a phone")])
    }

    /// A declared workflow stands for its entry, so no other one would show that page on a phone.
    async fn view_of_entry(
        &self,
        entry: impl Future<Output = Option<Rc<Page>>>,
        steps: &[View],
        dir: &Path,
    ) -> Result<Option<View>> {
        let is_still_shown = matches!(steps, [first, .., last]
            if first.picture.is_some() && first.pose.outline == last.pose.outline);
        if is_still_shown {
            return Ok(None);
        }
        let Ok(Some(page)) = timeout(PATIENCE, entry).await else { return Ok(None) };
        let view = self.last_view(&page, Framing::Phone, dir, "views/entry.png").await?;
        Ok(Some(view.called(view::ENTRY, "The entry on a phone")))
    }

    async fn last_view(&self, page: &Rc<Page>, framing: Framing, dir: &Path, name: &str) -> Result<View> {
        let take = async {
            if framing == Framing::Phone {
                page.emulate(&Self::phone()?).await.ok()?;
            }
            page.main_frame().call::<()>("toTop", ()).await.ok()?;
            page.settle_within(WAIT_AT_THE_END, &CallLog::default()).await.ok()?;
            let first = self.take(page, framing).await?;
            // Drawing beyond the window can itself bring lazy content in.
            if first.is_steady { Some(first) } else { self.take(page, framing).await }
        };
        let Ok(Some(Picture { base64, pose, is_steady })) = timeout(PATIENCE, take).await else {
            return Ok(View::default());
        };
        let png = base64::engine::general_purpose::STANDARD.decode(base64).ok().filter(|_| is_steady);
        if let Some(png) = &png {
            fs_err::create_dir_all(dir.join("views"))?;
            fs_err::write(dir.join(name), png)?;
        }
        Ok(View { picture: png.map(|_| name.to_owned()), pose, ..View::default() })
    }

    async fn take(&self, page: &Rc<Page>, framing: Framing) -> Option<Picture> {
        let frame = page.main_frame();
        let wanted = json!({ "masks": self.masks, "layout": framing == Framing::Phone });
        let pose: Pose = frame.call("pose", &wanted).await.ok()?;
        let mut shot = json!({ "cssPixels": true });
        if framing != Framing::Window {
            let (width, height) = (pose.size.0.min(MAX_PICTURE.0), pose.size.1.min(MAX_PICTURE.1));
            shot["fullPage"] = true.into();
            shot["clip"] = json!({ "x": 0, "y": 0, "width": width, "height": height });
        }
        let base64 = page.screenshot(&serde_json::from_value(shot).ok()?, &CallLog::default()).await;
        let after: Option<Pose> = frame.call("endPose", &wanted).await.ok();
        let is_steady = after.is_some_and(|after| {
            (&after.outline, after.scroll, after.size) == (&pose.outline, pose.scroll, pose.size)
        });
        Some(Picture { base64: base64.ok()?, pose, is_steady })
    }
}
