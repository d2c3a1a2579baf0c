//! Clicking and filling as a user could: only what is visible, still, enabled and not covered.

use std::cell::RefCell;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::locate::Scope;
use super::mouse::{Point, Press};
use super::screenshot::Rect;
use super::{CallLog, Fault, FaultKind, Frame, Outcome, Target};
use crate::evidence::capture::Mask;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Gesture {
    Click,
    Hover,
    Tap,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pointing {
    gesture: Gesture,
    #[serde(flatten)]
    press: Press,
    position: Option<Point>,
    steps: Option<u16>,
    scroll: Option<String>,
    #[serde(default)]
    modifiers: Vec<String>,
    #[serde(default)]
    force: bool,
    #[serde(default)]
    trial: bool,
    #[serde(default)]
    no_wait_after: bool,
}

#[derive(Deserialize)]
struct Placed {
    x: f64,
    y: f64,
    scale: f64,
}

/// While it lasts, the page swallows a press that would miss the element. A click that times out must not leave it so.
struct Aim<'a>(Option<&'a Scope>);

impl Aim<'_> {
    /// Gives what got in the way of the press.
    async fn end(mut self) -> Option<String> {
        self.0.take()?.world.call("endAim", (), None).await.ok()?
    }
}

impl Drop for Aim<'_> {
    fn drop(&mut self) {
        drop(self.0.map(|scope| scope.world.call::<(), _>("endAim", (), None)));
    }
}

impl Frame {
    /// A point of this frame on the page's viewport, and how much the iframes on the way magnify.
    async fn place(&self, mut point: Point, check: bool) -> Outcome<(Point, f64)> {
        let (mut frame, mut scale) = (self.clone(), 1.0);
        while !frame.is_main() {
            let owner = frame.owner().await?;
            let through = owner.world.call(
                "throughFrame",
                json!({ "point": point, "check": check }),
                Some(&owner.remote),
            );
            owner.release();
            let placed: Placed = through.await?;
            (point, scale, frame) = (Point { x: placed.x, y: placed.y }, scale * placed.scale, owner.frame);
        }
        Ok((point, scale))
    }
}

impl Target {
    pub(crate) async fn point(&self, how: &Pointing, log: &CallLog) -> Outcome<()> {
        let page = &self.frame.page;
        if how.gesture == Gesture::Tap {
            page.demand_touch()?;
        }
        page.retry(log, async |attempt| self.try_pointing(how, attempt).await).await?;
        if how.gesture != Gesture::Hover && !how.trial && !how.no_wait_after {
            log.note("waiting for the navigation that it started");
            self.frame.follow_input().await?;
        }
        Ok(())
    }

    async fn try_pointing(&self, how: &Pointing, attempt: usize) -> Outcome<()> {
        let page = &self.frame.page;
        let scope = self.scope().await?;
        let presses = how.gesture != Gesture::Hover;
        let guard = how.gesture == Gesture::Click && !how.trial && !how.force;
        let how_to_aim = json!({ "attempt": attempt, "force": how.force, "enabled": presses, "position": how.position, "guard": guard, "scroll": how.scroll });
        let point =
            scope.call("act", json!({ "query": self.query, "name": "aim", "argument": how_to_aim })).await?;
        let aim = Aim(guard.then_some(&scope));
        let (point, _) = scope.frame.place(point, !how.force).await?;
        if how.trial {
            return if how.gesture == Gesture::Tap {
                Ok(())
            } else {
                page.move_mouse(point, how.steps).await
            };
        }
        let held = page.hold_modifiers(&how.modifiers).await?;
        let acted = match how.gesture {
            Gesture::Tap => page.tap(point).await,
            Gesture::Hover => page.move_mouse(point, how.steps).await,
            Gesture::Click => self.click_at(&scope, point, how).await,
        };
        page.release_keys(&held).await?;
        acted?;
        // If the click made the page leave or close, it landed.
        let obstacle = tokio::select! {
            obstacle = aim.end(), if guard => obstacle,
            _ = scope.frame.until(|state| (state.navigating || !guard).then_some(())) => None,
        };
        obstacle.map_or(Ok(()), |obstacle| Err(Fault::new(FaultKind::NotYet, obstacle)))
    }

    async fn click_at(&self, scope: &Scope, point: Point, how: &Pointing) -> Outcome<()> {
        let page = &self.frame.page;
        // The browser learns a little late where a frame of another process is drawn.
        if scope.world.session.id != page.session.id {
            page.move_mouse(point, how.steps).await?;
            if !scope.world.call::<bool, _>("pointerArrived", (), None).await? {
                tokio::time::sleep(Duration::from_millis(20)).await;
                return Err(Fault::new(FaultKind::NotYet, "the frame does not get the pointer yet"));
            }
        }
        page.click(point, how.steps, &how.press).await
    }

    /// Teaches `mask` the value if the field takes a password.
    pub(crate) async fn fill(
        &self,
        value: &str,
        force: bool,
        mask: &RefCell<Mask>,
        log: &CallLog,
    ) -> Outcome<()> {
        #[derive(Deserialize)]
        struct Prepared {
            /// None if the value has been set without typing.
            text: Option<String>,
            password: bool,
        }
        let secret = mask.borrow().mask_typed(value) != value;
        let argument = json!({ "value": value, "force": force, "secret": secret });
        let prepared: Prepared = self.call("act", "fill", &argument, log).await?;
        if prepared.password {
            mask.borrow_mut().learn_password(value);
        }
        match prepared.text.as_deref() {
            None => Ok(()),
            Some("") => self.frame.page.press("Delete", None).await,
            Some(text) => self.frame.page.insert_text(text).await,
        }
    }

    /// On the page's viewport. Without `wait`, an element that is not drawn has none.
    pub(crate) async fn bounding_box(&self, wait: bool, log: &CallLog) -> Outcome<Option<Rect>> {
        let given = json!({ "query": self.query, "name": "box", "argument": { "wait": wait } });
        let attempt = async |_| {
            let scope = self.scope().await?;
            let Some(own) = scope.call::<Option<Rect>>("act", given.clone()).await? else { return Ok(None) };
            let (Point { x, y }, scale) = scope.frame.place(Point { x: own.x, y: own.y }, false).await?;
            Ok(Some(Rect { x, y, width: own.width * scale, height: own.height * scale }))
        };
        self.frame.page.retry(log, attempt).await
    }
}
