//! Pictures of a page.

use std::rc::Rc;

use chromiumoxide::cdp::browser_protocol::{dom, emulation, page};
use serde::{Deserialize, Serialize};

use super::{CallLog, Fault, FaultKind, Outcome, Page};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Rect {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

#[derive(Deserialize)]
struct Clip {
    #[serde(flatten)]
    rect: Rect,
    /// It is an element's box, which may reach beyond the viewport.
    #[serde(default)]
    whole: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Shot {
    jpeg: bool,
    quality: Option<u8>,
    full_page: bool,
    clip: Option<Clip>,
    omit_background: bool,
    css_pixels: bool,
}

#[derive(Deserialize)]
struct Geometry {
    view: Rect,
    whole: Rect,
}

impl Shot {
    /// The part of the document to draw.
    fn area(&self, geometry: &Geometry) -> Outcome<Rect> {
        let bounds = if self.full_page { geometry.whole } else { geometry.view };
        let Some(Clip { rect, whole }) = &self.clip else { return Ok(bounds) };
        let mut area = Rect { x: bounds.x + rect.x, y: bounds.y + rect.y, ..*rect };
        if !whole {
            (area.width, area.height) =
                (rect.width.min(bounds.width - rect.x), rect.height.min(bounds.height - rect.y));
        }
        if area.width <= 0.0 || area.height <= 0.0 {
            return Err(Fault::refused("Clipped area is either empty or outside the resulting image"));
        }
        Ok(area)
    }
}

impl Page {
    /// In base64.
    pub(crate) async fn screenshot(self: &Rc<Self>, shot: &Shot, log: &CallLog) -> Outcome<String> {
        #[derive(Deserialize)]
        struct Captured {
            data: String,
        }
        let mut capture = page::CaptureScreenshotParams {
            format: shot.jpeg.then_some(page::CaptureScreenshotFormat::Jpeg),
            quality: shot.quality.map(Into::into),
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        if shot.full_page || shot.clip.is_some() || shot.css_pixels {
            let geometry: Geometry =
                self.retry(log, async |_| self.main_frame().call("geometry", ()).await).await?;
            let (Rect { x, y, width, height }, view) = (shot.area(&geometry)?, geometry.view);
            let density =
                self.emulation.borrow().device_scale_factor.filter(|_| shot.css_pixels).unwrap_or(1.0);
            capture.clip = Some(page::Viewport { x, y, width, height, scale: 1.0 / density });
            capture.capture_beyond_viewport = Some(
                x < view.x
                    || y < view.y
                    || x + width > view.x + view.width
                    || y + height > view.y + view.height,
            );
        }
        if shot.omit_background {
            let clear = dom::Rgba { a: Some(0.0), ..dom::Rgba::new(0, 0, 0) };
            self.session.send(emulation::SetDefaultBackgroundColorOverrideParams { color: Some(clear) });
        }
        // A page between two documents cannot be drawn, and one that leaves meanwhile may never answer.
        let attempt = async |_| {
            let frame = self.main_frame();
            let loader = frame.read(|state| state.commits.front().cloned()).flatten();
            tokio::select! {
                captured = self.session.send(capture.clone()).read::<Captured>() => {
                    captured.map_err(|fault| Fault::new(FaultKind::NotYet, fault.message))
                }
                _ = frame.until(|state| (state.commits.front() != loader.as_ref()).then_some(())) => {
                    Err(Fault::new(FaultKind::Navigated, "the page moved on"))
                }
            }
        };
        let captured = self.retry(log, attempt).await;
        if shot.omit_background {
            self.session.send(emulation::SetDefaultBackgroundColorOverrideParams::default());
        }
        Ok(captured?.data)
    }
}
