//! A frame, its worlds, and calls to the script that diffproof injects into it.

use std::collections::VecDeque;
use std::rc::Rc;

use chromiumoxide::cdp::browser_protocol::dom;
use chromiumoxide::cdp::js_protocol::runtime;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cdp::{Reply, Session};
use super::evaluate::{Evaluated, Remote};
use super::{Fault, FaultKind, Handle, LoadState, Outcome, Page, Request};

/// How many of a frame's past documents are remembered, for a navigation that others overtake.
const REMEMBERED_DOCUMENTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Realm {
    /// Where the page's own scripts run.
    Page,
    Isolated,
}

#[derive(Clone)]
pub(super) struct World {
    pub(super) session: Session,
    pub(super) id: i64,
    pub(super) unique_id: String,
    pub(super) frame: String,
    pub(super) realm: Realm,
}

pub(super) struct FrameState {
    pub(super) parent: Option<String>,
    pub(super) session: Session,
    pub(super) name: String,
    pub(super) url: String,
    pub(super) reached: LoadState,
    /// It has asked for another document, which has neither come nor failed.
    pub(super) navigating: bool,
    /// Counts changes of URL, within a document too.
    pub(super) arrivals: u64,
    /// The loaders of its latest documents.
    pub(super) commits: VecDeque<String>,
    pub(super) requests: VecDeque<Rc<Request>>,
    /// What it tried to load, if it shows the browser's error page.
    pub(super) unreachable: Option<String>,
}

impl FrameState {
    pub(super) fn new(parent: Option<String>, session: &Session) -> Self {
        Self {
            parent,
            session: session.clone(),
            name: String::new(),
            url: String::new(),
            reached: LoadState::Commit,
            navigating: false,
            arrivals: 0,
            commits: VecDeque::new(),
            requests: VecDeque::new(),
            unreachable: None,
        }
    }

    pub(super) fn commit(&mut self, loader: String, restored: bool) {
        self.commits.truncate(REMEMBERED_DOCUMENTS);
        self.commits.push_front(loader);
        self.reached = if restored { LoadState::Load } else { LoadState::Commit };
    }

    pub(super) fn arrive(&mut self, url: String) {
        (self.url, self.navigating) = (url, false);
        self.arrivals += 1;
    }

    pub(super) fn note_request(&mut self, request: &Rc<Request>) {
        self.requests.truncate(REMEMBERED_DOCUMENTS);
        self.requests.push_front(request.clone());
    }

    /// The last request of the document with this loader, after any redirects.
    pub(super) fn request_of(&self, loader: &str) -> Option<Rc<Request>> {
        self.requests.iter().find(|request| request.loader == loader).cloned()
    }
}

#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) page: Rc<Page>,
    pub(crate) id: String,
}

/// What the injected script says.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Answer<T> {
    Done(T),
    NotYet(String),
    Refused(String),
}

impl<T> Answer<T> {
    pub(super) fn outcome(self) -> Outcome<T> {
        match self {
            Self::Done(value) => Ok(value),
            Self::NotYet(reason) => Err(Fault::new(FaultKind::NotYet, reason)),
            Self::Refused(reason) => Err(Fault::refused(reason)),
        }
    }
}

impl Frame {
    pub(super) fn read<T>(&self, read: impl FnOnce(&FrameState) -> T) -> Option<T> {
        self.page.frames.borrow().get(&self.id).map(read)
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut FrameState)) {
        self.page.frames.borrow_mut().get_mut(&self.id).map(change);
    }

    pub(crate) fn url(&self) -> String {
        self.read(|state| state.url.clone()).unwrap_or_default()
    }

    pub(super) fn is_main(&self) -> bool {
        self.id == self.page.target_id
    }

    pub(super) fn parent(&self) -> Option<Self> {
        self.read(|state| state.parent.clone()).flatten().map(|id| self.page.frame(&id))
    }

    /// Waits until `ready` gives something, or the frame is gone.
    pub(super) async fn until<T>(&self, mut ready: impl FnMut(&FrameState) -> Option<T>) -> Outcome<T> {
        let detached = || Err(Fault::new(FaultKind::Navigated, "Frame was detached"));
        self.page
            .until(|| self.read(&mut ready).map_or_else(|| Some(detached()), |found| found.map(Ok)))
            .await?
    }

    pub(super) fn world_now(&self, realm: Realm) -> Option<World> {
        self.page.worlds.borrow().iter().find(|world| world.frame == self.id && world.realm == realm).cloned()
    }

    pub(super) async fn world(&self, realm: Realm) -> Outcome<World> {
        self.until(|_| self.world_now(realm)).await
    }

    /// Calls an entry point of the injected script.
    pub(crate) async fn call<T: DeserializeOwned>(&self, name: &str, argument: impl Serialize) -> Outcome<T> {
        self.read(|_| ()).ok_or_else(|| Fault::refused("Frame was detached"))?;
        self.world(Realm::Isolated).await?.call(name, argument, None).await
    }

    /// The `<iframe>` that holds this frame, in the isolated world of its parent.
    pub(super) async fn owner(&self) -> Outcome<Handle> {
        let parent = self.parent().ok_or_else(|| Fault::refused("The frame has no element"))?;
        let world = parent.world(Realm::Isolated).await?;
        let owner: Node =
            read_in_world(world.session.send(dom::GetFrameOwnerParams::new(self.id.clone()))).await?;
        Ok(Handle { remote: world.resolve(owner.backend_node_id).await?, frame: parent, world })
    }

    pub(crate) async fn element(&self) -> Outcome<Handle> {
        self.owner().await?.in_realm(Realm::Page).await
    }

    pub(super) async fn handle_of_node(&self, backend_node_id: i64) -> Outcome<Handle> {
        let world = self.world(Realm::Page).await?;
        Ok(Handle { remote: world.resolve(backend_node_id).await?, frame: self.clone(), world })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Node {
    pub(super) backend_node_id: i64,
    /// The frame inside, for an `<iframe>`.
    pub(super) frame_id: Option<String>,
}

impl World {
    /// Runs a function with `arguments`, which are values or the ids of objects in this world.
    pub(super) fn send_call(
        &self,
        function: String,
        arguments: Vec<runtime::CallArgument>,
        by_value: bool,
    ) -> Reply {
        self.session.send(runtime::CallFunctionOnParams {
            unique_context_id: Some(self.unique_id.clone()),
            arguments: Some(arguments),
            return_by_value: Some(by_value),
            await_promise: Some(true),
            user_gesture: Some(self.realm == Realm::Page),
            ..runtime::CallFunctionOnParams::new(function)
        })
    }

    /// Sends before it returns, so the call keeps its place among other commands.
    pub(super) fn call<T: DeserializeOwned, A: Serialize>(
        &self,
        name: &str,
        argument: A,
        root: Option<&Remote>,
    ) -> impl Future<Output = Outcome<T>> + use<T, A> {
        let arguments = [by_value(name), by_value(argument)].into_iter().chain(root.map(Remote::as_argument));
        let reply =
            self.send_call("(...given) => diffproof.call(...given)".to_owned(), arguments.collect(), true);
        async move {
            // The script throws only where it has not been injected yet.
            let evaluated: Evaluated = read_in_world(reply).await?;
            evaluated.returned().map_err(|_| destroyed())?.value::<Answer<T>>()?.outcome()
        }
    }

    pub(super) async fn resolve(&self, backend_node_id: i64) -> Outcome<Remote> {
        #[derive(Deserialize)]
        struct Resolved {
            object: Remote,
        }
        let resolve = dom::ResolveNodeParams {
            backend_node_id: Some(dom::BackendNodeId::new(backend_node_id)),
            execution_context_id: Some(runtime::ExecutionContextId::new(self.id)),
            ..Default::default()
        };
        Ok(read_in_world::<Resolved>(self.session.send(resolve)).await?.object)
    }
}

pub(super) fn by_value(value: impl Serialize) -> runtime::CallArgument {
    runtime::CallArgument { value: Some(json!(value)), ..Default::default() }
}

/// A well-formed command about a world fails only because that world, or its frame's process, has gone.
pub(super) async fn read_in_world<T: DeserializeOwned>(reply: Reply) -> Outcome<T> {
    reply.read().await.map_err(|_| destroyed())
}

fn destroyed() -> Fault {
    Fault::new(FaultKind::Navigated, "Execution context was destroyed, most likely because of a navigation")
}
