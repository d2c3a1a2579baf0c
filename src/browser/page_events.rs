//! Keeps a page's frames and worlds in step with the browser's events.

use std::rc::Rc;

use chromiumoxide::cdp::browser_protocol::network;
use chromiumoxide::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::task::spawn_local;

use super::cdp::{Session, on};
use super::frame::{FrameState, Realm, World};
use super::instance::{Attached, Detached, release};
use super::scripts::WORLD_NAME;
use super::{Event, Page};

/// The fields of all the small events about a frame.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FrameEvent {
    frame_id: String,
    parent_frame_id: Option<String>,
    name: String,
    url: String,
    reason: String,
    disposition: String,
    mode: String,
    backend_node_id: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    id: String,
    parent_id: Option<String>,
    loader_id: String,
    name: String,
    url: String,
    url_fragment: String,
    unreachable_url: Option<String>,
}

#[derive(Deserialize)]
struct Navigated {
    frame: Document,
    #[serde(default, rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FrameTreeReply {
    frame_tree: FrameTree,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameTree {
    frame: Document,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
}

#[derive(Deserialize)]
struct WorldCreated {
    context: WorldDescription,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorldDescription {
    id: i64,
    unique_id: String,
    name: String,
    aux_data: WorldOwner,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorldOwner {
    frame_id: String,
    is_default: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorldEvent {
    execution_context_id: i64,
    #[serde(default)]
    payload: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DialogOpening {
    #[serde(rename = "type")]
    kind: String,
    message: String,
    #[serde(default)]
    default_prompt: String,
}

impl Page {
    pub(super) fn hear(self: &Rc<Self>, session: &Session, method: &str, params: &RawValue) {
        match method.split_once('.').unwrap_or_default() {
            ("Network", name) => self.hear_network(session, name, params),
            ("Debugger", name) => self.hear_debugger(session, name, params),
            ("Fetch", "requestPaused") => on(params, |event| self.request_paused(session, event)),
            ("Fetch", "authRequired") => on(params, |event| self.challenged(session, event)),
            ("Page", "frameNavigated") => on(params, |event| self.navigated(session, event)),
            ("Page", "javascriptDialogOpening") => on(params, |event| self.dialog_opened(session, &event)),
            ("Page", "javascriptDialogClosed") => drop(self.dialog.take()),
            ("Page", name) => on(params, |event| self.hear_frame(session, name, event)),
            ("Runtime", "executionContextCreated") => on(params, |event| self.world_created(session, event)),
            ("Runtime", "executionContextsCleared") => {
                self.worlds.borrow_mut().retain(|it| it.session.id != session.id)
            }
            ("Runtime", "executionContextDestroyed") => on(params, |event: WorldEvent| {
                self.worlds
                    .borrow_mut()
                    .retain(|it| it.session.id != session.id || it.id != event.execution_context_id);
            }),
            ("Runtime", "bindingCalled") => on(params, |event: WorldEvent| {
                if let Some(world) = self.world_by_id(session, event.execution_context_id) {
                    self.emit(&Event::Binding { frame: &self.frame(&world.frame), payload: &event.payload });
                }
            }),
            ("Runtime" | "Log", name) => self.hear_console(session, name, params),
            ("Input", "dragIntercepted") => on(params, |event| self.mouse.borrow_mut().drag_began(event)),
            ("Target", "attachedToTarget") => on(params, |event| self.child_attached(session, event)),
            ("Target", "detachedFromTarget") => on(params, |Detached { session_id }| {
                session.connection.end_session(&session_id);
                self.frame_sessions.borrow_mut().retain(Session::is_open);
                self.worlds.borrow_mut().retain(|world| world.session.is_open());
                self.abandon_requests(|request| !request.session.borrow().is_open());
                if self.workers.borrow_mut().shift_remove(&session_id).is_some() {
                    self.emit(&Event::Changed);
                }
            }),
            ("Inspector", "targetCrashed") if session.id == self.session.id => {
                self.crashed.set(true);
                self.emit(&Event::Crashed);
                session.connection.end_session(&session.id);
            }
            _ => {}
        }
    }

    pub(super) fn world_by_id(&self, session: &Session, id: i64) -> Option<World> {
        self.worlds.borrow().iter().find(|world| world.session.id == session.id && world.id == id).cloned()
    }

    fn world_created(&self, session: &Session, WorldCreated { context }: WorldCreated) {
        let realm = match context.name.as_str() {
            _ if context.aux_data.is_default => Realm::Page,
            WORLD_NAME => Realm::Isolated,
            _ => return,
        };
        let frame = context.aux_data.frame_id;
        let mut worlds = self.worlds.borrow_mut();
        worlds.retain(|world| world.frame != frame || world.realm != realm);
        worlds.push(World {
            session: session.clone(),
            id: context.id,
            unique_id: context.unique_id,
            frame,
            realm,
        });
    }

    fn hear_frame(self: &Rc<Self>, session: &Session, name: &str, event: FrameEvent) {
        let frame = self.frame(&event.frame_id);
        match name {
            "frameAttached" => self.place_frame(session, &event.frame_id, event.parent_frame_id),
            // The frame only moves to another process.
            "frameDetached" if event.reason == "swap" => {}
            "frameDetached" => self.remove_frames(&event.frame_id, true),
            "frameRequestedNavigation" if event.disposition == "currentTab" => {
                frame.update(|it| it.navigating = true)
            }
            "frameStoppedLoading" => frame.update(|state| state.navigating = false),
            "navigatedWithinDocument" => {
                frame.update(|state| state.arrive(event.url));
                self.emit(&Event::Changed);
                self.emit(&Event::Navigated { frame: &frame.id, new_document: false });
            }
            "lifecycleEvent" => {
                let (reached, announcement) = match event.name.as_str() {
                    "DOMContentLoaded" => (super::LoadState::DomContentLoaded, Event::DomContentLoaded),
                    "load" => (super::LoadState::Load, Event::Loaded),
                    _ => return,
                };
                frame.update(|state| state.reached = state.reached.max(reached));
                if frame.is_main() {
                    self.emit(&announcement);
                }
            }
            "fileChooserOpened" => drop(spawn_local(async move {
                if let Ok(input) = frame.handle_of_node(event.backend_node_id).await {
                    frame.page.emit(&Event::FileChooser {
                        input: &input,
                        multiple: event.mode == "selectMultiple",
                    });
                }
            })),
            _ => {}
        }
    }

    fn place_frame(self: &Rc<Self>, session: &Session, id: &str, parent: Option<String>) {
        let mut frames = self.frames.borrow_mut();
        frames.entry(id.to_owned()).or_insert_with(|| FrameState::new(parent, session)).session =
            session.clone();
        drop(frames);
        self.emit(&Event::Changed);
    }

    /// Removes the frames inside one, and perhaps that one too.
    fn remove_frames(self: &Rc<Self>, id: &str, itself: bool) {
        let mut frames = self.frames.borrow_mut();
        let mut doomed = vec![id.to_owned()];
        // A frame comes after its parent.
        for (other, state) in frames.iter() {
            if state.parent.as_ref().is_some_and(|parent| doomed.contains(parent)) {
                doomed.push(other.clone());
            }
        }
        let doomed = &doomed[usize::from(!itself)..];
        frames.retain(|id, _| !doomed.contains(id));
        drop(frames);
        self.abandon_requests(|request| doomed.contains(&request.frame));
        self.emit(&Event::Changed);
    }

    fn navigated(self: &Rc<Self>, session: &Session, Navigated { frame: document, kind }: Navigated) {
        let Document { id, parent_id, loader_id, name, url, url_fragment, unreachable_url } = document;
        let origin = url::Url::parse(&url).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
        self.context.origins.borrow_mut().extend(origin.map(|origin| origin.ascii_serialization()));
        if parent_id.is_none() {
            self.network.borrow_mut().document_came();
        }
        self.place_frame(session, &id, parent_id);
        self.abandon_requests(|it| {
            it.frame == id && it.loader != loader_id && it.resource_type != "document"
        });
        self.frame(&id).update(|state| {
            state.commit(loader_id, kind == "BackForwardCacheRestore");
            state.arrive(url + &url_fragment);
            (state.name, state.unreachable) = (name, unreachable_url);
        });
        self.remove_frames(&id, false);
        self.emit(&Event::Navigated { frame: &id, new_document: true });
    }

    /// Fills in what was there before diffproof came. Events may have overtaken this answer.
    pub(super) fn adopt_frame_tree(self: &Rc<Self>, session: &Session, reply: FrameTreeReply) {
        let mut pending = vec![reply.frame_tree];
        while let Some(FrameTree { frame: document, child_frames }) = pending.pop() {
            let mut frames = self.frames.borrow_mut();
            let state =
                frames.entry(document.id).or_insert_with(|| FrameState::new(document.parent_id, session));
            // The empty document that a popup starts with has ":" for a URL.
            if state.url.is_empty() && document.url != ":" {
                (state.url, state.name) = (document.url + &document.url_fragment, document.name);
            }
            pending.extend(child_frames.into_iter().rev());
        }
    }

    fn child_attached(self: &Rc<Self>, parent: &Session, Attached { session_id, target_info }: Attached) {
        let is_wanted = || self.context.listeners().iter().any(|it| it.intercepts(self, "serviceworker"));
        match target_info.kind.as_str() {
            "iframe" => {
                let session = self.child_session(&session_id);
                self.frame_sessions.borrow_mut().push(session.clone());
                self.place_frame(&session, &target_info.target_id, target_info.parent_frame_id);
                spawn_local(self.prepare(&session));
            }
            kind if kind == "worker" || (kind == "service_worker" && is_wanted()) => {
                let session = self.child_session(&session_id);
                session.send(runtime::EnableParams::default());
                session.send(network::EnableParams::default());
                self.start_coverage(&session, true);
                session.send(runtime::RunIfWaitingForDebuggerParams::default());
                if kind == "worker" {
                    self.workers.borrow_mut().insert(session_id, target_info.url);
                    self.emit(&Event::Changed);
                }
            }
            _ => release(parent, &session_id),
        }
    }

    fn dialog_opened(self: &Rc<Self>, session: &Session, dialog: &DialogOpening) {
        self.dialog.replace(Some(session.clone()));
        let DialogOpening { kind, message, default_prompt } = dialog;
        if !self.emit(&Event::Dialog { kind, message, default_value: default_prompt }) {
            self.close_dialog(kind == "beforeunload", None);
        }
    }
}
