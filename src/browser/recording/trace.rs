//! Events in version 8 of the format that Playwright's trace viewer opens.

use std::collections::HashMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, CallKind, Recording};
use crate::browser::console::Location;
use crate::browser::frame::Realm;
use crate::browser::{Frame, Page};
use crate::evidence::capture::Mask;

/// Of what one recording holds in memory. Past it, calls are still judged but no longer traced.
const MAX_BYTES: usize = 32 << 20;
/// Of one page. Any more are empty in its snapshots.
const MAX_FRAMES: usize = 12;

#[derive(Default)]
pub(super) struct Trace {
    lines: Vec<Line>,
    bytes: usize,
    calls: u64,
    /// By frame: how many snapshots back its last whole one is, and that one's description.
    latest: HashMap<String, (usize, Snapshot)>,
}

enum Line {
    Ready(String),
    /// Whether the text is a password is known only once it has been typed.
    Typing(Value, String),
}

#[derive(Deserialize)]
struct Snapshot {
    html: String,
    nodes: usize,
    doctype: Option<String>,
    viewport: Value,
}

impl Trace {
    /// Its calls are numbered clear of any that earlier steps made.
    pub(super) fn after_steps(steps: usize) -> Self {
        Self { calls: (steps as u64) << 32, ..Self::default() }
    }

    fn push(&mut self, line: String) {
        if self.bytes < MAX_BYTES {
            self.bytes += line.len();
            self.lines.push(Line::Ready(line));
        }
    }

    pub(super) fn take_lines(&mut self, mask: &Mask) -> Vec<String> {
        self.bytes = 0;
        let render = |line| match line {
            Line::Ready(line) => line,
            Line::Typing(mut event, typed) => {
                event["params"]["value"] = mask.mask_typed(&typed).into();
                event.to_string()
            }
        };
        self.lines.drain(..).map(render).collect()
    }
}

fn page_name(page: &Page) -> String {
    format!("page@{}", page.id)
}

fn frames_of(page: &Rc<Page>) -> Vec<Frame> {
    page.frames.borrow().keys().take(MAX_FRAMES).map(|id| page.frame(id)).collect()
}

/// Tells the parent which frame one of its `<iframe>`s holds, so that its snapshots can refer to that frame's.
pub(super) fn name_frame(frame: Frame) {
    tokio::task::spawn_local(async move {
        if let Ok(owner) = frame.owner().await {
            let _ = owner.world.call::<(), _>("nameFrame", &frame.id, Some(&owner.remote)).await;
            owner.release();
        }
    });
}

impl Recording {
    fn trace(&self, event: &Value) {
        self.trace.borrow_mut().push(event.to_string());
    }

    fn wall_time(&self) -> f64 {
        self.started_at.as_millisecond() as f64 + self.now()
    }

    pub(super) fn trace_header(&self) {
        self.trace(&json!({
            "version": 8,
            "type": "context-options",
            "origin": "library",
            "browserName": "chromium",
            "platform": std::env::consts::OS,
            "title": self.setup.title,
            "options": { "viewport": { "width": 1280, "height": 720 } },
            "wallTime": self.started_at.as_millisecond(),
            "monotonicTime": 0,
            "sdkLanguage": "javascript",
        }));
    }

    fn before(&self, id: String, class: &str, method: &str, title: &str) -> Value {
        let mut event = json!({
            "type": "before", "callId": id, "startTime": self.now(), "class": class, "method": method, "params": {},
            // The viewer takes braces in a title for the names of parameters.
            "title": title.replace('{', "❴").replace('}', "❵"),
        });
        if let Some(step) = self.open_steps.borrow().last() {
            event["parentId"] = format!("step@{step}").into();
        }
        event
    }

    fn after(&self, id: String, error: Option<&str>) -> Value {
        let mut event = json!({ "type": "after", "callId": id, "endTime": self.now() });
        if let Some(message) = error {
            event["error"] = json!({ "name": "Error", "message": message });
        }
        event
    }

    pub(super) fn trace_step_began(&self, index: usize, name: &str) {
        let name = self.mask.borrow().mask(name).into_owned();
        self.trace(&self.before(format!("step@{index}"), "Tracing", "tracingGroup", &name));
    }

    pub(super) fn trace_step_ended(&self, index: usize, passed: bool) {
        self.trace(&self.after(format!("step@{index}"), (!passed).then_some("The step failed")));
    }

    /// Gives the number to end it by.
    pub(crate) fn begin_call(&self, call: &Call, page: Option<&Rc<Page>>) -> u64 {
        self.failed_step.take();
        self.note_call_began(call);
        self.trace.borrow_mut().calls += 1;
        let number = self.trace.borrow().calls;
        let (class, method) = call.api.split_once('.').unwrap_or_default();
        let title = self.mask.borrow().mask(&call.title).into_owned();
        let mut event = self.before(format!("call@{number}"), class, method, &title);
        if let Some(page) = page {
            self.focus(page);
            event["pageId"] = page_name(page).into();
            event["beforeSnapshot"] = format!("before@call@{number}").into();
        }
        match &call.typed {
            Some(typed) => self.trace.borrow_mut().lines.push(Line::Typing(event, typed.clone())),
            None => self.trace(&event),
        }
        page.into_iter()
            .flat_map(frames_of)
            .for_each(|frame| self.trace_snapshot(&frame, "before", number, None));
        number
    }

    pub(crate) fn end_call(
        self: &Rc<Self>,
        number: u64,
        call: &Call,
        page: Option<&Rc<Page>>,
        error: Option<&str>,
    ) {
        self.has_news.set(true);
        if error.is_none() {
            self.count_assertions(usize::from(call.kind == CallKind::Assertion));
            self.note_call_held(call);
        }
        let mut event = self.after(format!("call@{number}"), error);
        let is_worth_a_look = error.is_some() || !matches!(call.kind, CallKind::Read | CallKind::Setup);
        for frame in page.filter(|_| is_worth_a_look).into_iter().flat_map(frames_of) {
            let Some(world) = frame.world_now(Realm::Isolated) else { continue };
            event["afterSnapshot"] = format!("after@call@{number}").into();
            // Not awaited: the page takes it before it starts on the script's next call.
            let (recording, snapshot) =
                (self.clone(), world.call::<Option<Snapshot>, _>("snapshotDom", (), None));
            self.errand(async move {
                recording.trace_snapshot(&frame, "after", number, snapshot.await.ok().flatten())
            });
        }
        self.trace(&event);
    }

    /// Without a fresh snapshot, it refers to the frame's last one.
    fn trace_snapshot(&self, frame: &Frame, phase: &str, number: u64, fresh: Option<Snapshot>) {
        let mut trace = self.trace.borrow_mut();
        trace.latest.extend(fresh.map(|snapshot| (frame.id.clone(), (0, snapshot))));
        let Some((distance, snapshot)) = trace.latest.get_mut(&frame.id) else { return };
        let html = match *distance {
            0 => std::mem::take(&mut snapshot.html),
            _ => format!("[[{distance},{}]]", snapshot.nodes.saturating_sub(1)),
        };
        *distance += 1;
        let described = json!({
            "callId": format!("call@{number}"),
            "snapshotName": format!("{phase}@call@{number}"),
            "pageId": page_name(&frame.page),
            "frameId": frame.id,
            "frameUrl": frame.url(),
            "doctype": snapshot.doctype,
            "viewport": snapshot.viewport,
            "timestamp": self.now(),
            "wallTime": self.wall_time(),
            "collectionTime": 0,
            "resourceOverrides": [],
            "isMainFrame": frame.is_main(),
        });
        // The HTML stays text, since it nests more deeply than a `Value` may.
        trace.push(format!(
            r#"{{"type":"frame-snapshot","snapshot":{{"html":{html},{}}}"#,
            &described.to_string()[1..]
        ));
    }

    pub(super) fn trace_picture(&self, page: &Page, png: &[u8]) {
        let Ok(name) = self.setup.spool.keep(png, "png", &self.mask.borrow()) else { return };
        let (width, height) =
            page.emulation.borrow().viewport.map_or((1280, 720), |size| (size.width, size.height));
        self.trace(&json!({
            "type": "screencast-frame", "pageId": page_name(page), "sha1": name, "width": width, "height": height,
            "timestamp": self.now(), "frameSwapWallTime": self.wall_time(),
        }));
    }

    pub(super) fn trace_console(&self, page: &Page, level: &str, text: &str, location: Option<&Location>) {
        self.trace(&json!({
            "type": "console", "messageType": if level == "pageerror" { "error" } else { level }, "text": text, "args": [],
            "location": location.cloned().unwrap_or_default(), "time": self.now(), "pageId": page_name(page),
        }));
    }
}
