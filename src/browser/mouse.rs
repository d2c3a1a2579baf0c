//! The mouse and the touchscreen.

use std::rc::Rc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::{self, DispatchMouseEventType, MouseButton};
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cdp::Reply;
use super::frame::Realm;
use super::{Fault, Outcome, Page};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Button {
    #[default]
    Left = 1,
    Right = 2,
    Middle = 4,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Press {
    button: Button,
    click_count: Option<u8>,
    /// In milliseconds, between down and up.
    delay: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum How {
    Move,
    Down,
    Up,
    Click,
    Wheel,
    Tap,
}

#[derive(Deserialize)]
pub(crate) struct MouseAction {
    how: How,
    /// For the wheel, how far to scroll.
    #[serde(default)]
    at: Point,
    steps: Option<u16>,
    #[serde(flatten)]
    press: Press,
}

#[derive(Deserialize)]
pub(super) struct DragIntercepted {
    data: Value,
}

#[derive(Default)]
pub(super) struct Mouse {
    at: Point,
    held: Vec<Button>,
    /// What an HTML drag carries, while one is under way.
    dragged: Option<Value>,
}

impl Mouse {
    pub(super) fn drag_began(&mut self, event: DragIntercepted) {
        self.dragged = Some(event.data);
    }
}

pub(super) async fn pause(milliseconds: Option<f64>) {
    if let Some(delay) = milliseconds.and_then(|delay| Duration::try_from_secs_f64(delay / 1000.0).ok()) {
        tokio::time::sleep(delay).await;
    }
}

impl Page {
    pub(crate) async fn use_mouse(self: &Rc<Self>, action: &MouseAction) -> Outcome<()> {
        let MouseAction { how, at, steps, press } = action;
        let count = press.click_count.unwrap_or(1);
        match how {
            How::Move => self.move_mouse(*at, *steps).await,
            How::Down => self.input_done(self.button(press.button, count, true)).await,
            How::Up => self.input_done(self.button(press.button, count, false)).await,
            How::Click => self.click(*at, *steps, press).await,
            How::Tap => {
                self.demand_touch()?;
                self.tap(*at).await
            }
            How::Wheel => {
                let wheel = self.mouse_event(DispatchMouseEventType::MouseWheel, None);
                let wheel =
                    input::DispatchMouseEventParams { delta_x: Some(at.x), delta_y: Some(at.y), ..wheel };
                self.input_done(self.session.send(wheel)).await
            }
        }
    }

    /// Input that closes its page never gets an answer, and has worked.
    pub(super) async fn input_done(&self, reply: Reply) -> Outcome<()> {
        let was_open = self.is_open();
        reply.done().await.or_else(|fault| {
            if was_open && !self.is_open() && !self.crashed.get() { Ok(()) } else { Err(fault) }
        })
    }

    fn mouse_event(
        &self,
        kind: DispatchMouseEventType,
        button: Option<Button>,
    ) -> input::DispatchMouseEventParams {
        let mouse = self.mouse.borrow();
        let button = match button.or(mouse.held.last().copied()) {
            None => MouseButton::None,
            Some(Button::Left) => MouseButton::Left,
            Some(Button::Right) => MouseButton::Right,
            Some(Button::Middle) => MouseButton::Middle,
        };
        input::DispatchMouseEventParams {
            button: Some(button),
            buttons: Some(mouse.held.iter().map(|button| *button as i64).sum()),
            force: Some(if mouse.held.is_empty() { 0.0 } else { 0.5 }),
            modifiers: Some(self.keyboard.borrow().modifiers()),
            ..input::DispatchMouseEventParams::new(kind, mouse.at.x, mouse.at.y)
        }
    }

    fn drag_event(&self, kind: &str, data: &Value) -> Reply {
        let (Point { x, y }, modifiers) = (self.mouse.borrow().at, self.keyboard.borrow().modifiers());
        let event = json!({ "type": kind, "x": x, "y": y, "data": data, "modifiers": modifiers });
        self.session.send_named("Input.dispatchDragEvent", &event)
    }

    fn button(&self, button: Button, count: u8, down: bool) -> Reply {
        let mut mouse = self.mouse.borrow_mut();
        mouse.held.retain(|held| *held != button);
        mouse.held.extend(down.then_some(button));
        let dropped = mouse.dragged.take_if(|_| !down);
        drop(mouse);
        if let Some(data) = dropped {
            return self.drag_event("drop", &data);
        }
        let kind =
            if down { DispatchMouseEventType::MousePressed } else { DispatchMouseEventType::MouseReleased };
        let event = self.mouse_event(kind, Some(button));
        self.session.send(input::DispatchMouseEventParams { click_count: Some(count.into()), ..event })
    }

    fn send_move(&self, to: Point) -> Reply {
        self.mouse.borrow_mut().at = to;
        self.session.send(self.mouse_event(DispatchMouseEventType::MouseMoved, None))
    }

    pub(super) async fn move_mouse(self: &Rc<Self>, to: Point, steps: Option<u16>) -> Outcome<()> {
        let (from, steps) = (self.mouse.borrow().at, steps.unwrap_or(1).max(1));
        for step in 1..=steps {
            let share = f64::from(step) / f64::from(steps);
            let at = Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
            let dragged = self.mouse.borrow().dragged.clone();
            if let Some(data) = dragged {
                self.mouse.borrow_mut().at = at;
                self.drag_event("dragOver", &data).done().await?;
            } else if self.mouse.borrow().held.contains(&Button::Left) {
                self.move_and_catch_drag(at).await?;
            } else {
                self.input_done(self.send_move(at)).await?;
            }
        }
        Ok(())
    }

    /// The system would run an HTML drag by itself, out of the protocol's reach, so the browser hands it over.
    async fn move_and_catch_drag(self: &Rc<Self>, to: Point) -> Outcome<()> {
        let worlds: Vec<_> =
            self.worlds.borrow().iter().filter(|world| world.realm == Realm::Isolated).cloned().collect();
        join_all(worlds.iter().map(|world| world.call::<(), _>("watchDrag", (), None))).await;
        self.session.send(input::SetInterceptDragsParams::new(true));
        self.send_move(to).done().await?;
        let started =
            join_all(worlds.iter().map(|world| world.call::<bool, _>("dragStarted", (), None))).await;
        if started.into_iter().any(|started| started.unwrap_or(false)) {
            let data = self.until(|| self.mouse.borrow().dragged.clone()).await?;
            self.drag_event("dragEnter", &data).done().await?;
        }
        self.session.send(input::SetInterceptDragsParams::new(false)).done().await
    }

    /// Escape ends a drag. Returns whether there was one.
    pub(super) fn cancel_drag(&self) -> bool {
        let dragged = self.mouse.borrow_mut().dragged.take();
        dragged.map(|data| self.drag_event("dragCancel", &data)).is_some()
    }

    pub(super) async fn click(self: &Rc<Self>, at: Point, steps: Option<u16>, press: &Press) -> Outcome<()> {
        // Sent together, the events reach the page in one frame.
        let mut last = None;
        if steps.is_some() {
            self.move_mouse(at, steps).await?;
        } else {
            last = Some(self.send_move(at));
        }
        for count in 1..=press.click_count.unwrap_or(1) {
            let down = self.button(press.button, count, true);
            if press.delay.is_some() {
                self.input_done(down).await?;
                pause(press.delay).await;
            }
            last = Some(self.button(press.button, count, false));
        }
        match last {
            Some(reply) => self.input_done(reply).await,
            None => Ok(()),
        }
    }

    pub(super) fn demand_touch(&self) -> Outcome<()> {
        match self.emulation.borrow().has_touch {
            Some(true) => Ok(()),
            _ => Err(Fault::refused(
                "The page does not support tap. Use the `hasTouch` option of a new context.",
            )),
        }
    }

    pub(super) async fn tap(&self, at: Point) -> Outcome<()> {
        let modifiers = self.keyboard.borrow().modifiers();
        // The protocol's type would leave out the empty list that ends a touch.
        let touch = |kind: &str, points: &[Point]| {
            let event = json!({ "type": kind, "touchPoints": points, "modifiers": modifiers });
            self.session.send_named("Input.dispatchTouchEvent", &event)
        };
        touch("touchStart", &[at]);
        self.input_done(touch("touchEnd", &[])).await
    }
}
