//! From a locator to the frame that holds its elements, and calls about them there.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use futures::future::try_join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::evaluate::Evaluated;
use super::frame::{Answer, Realm, World, by_value, read_in_world};
use super::{CallLog, Fault, FaultKind, Frame, Handle, Outcome, Page};

/// In milliseconds. The last one repeats.
const RETRY_DELAYS: [u64; 6] = [0, 10, 20, 30, 50, 100];
/// A frame that does not answer is left out of an outline.
const FRAME_PATIENCE: Duration = Duration::from_secs(2);

/// A query for the injected script, which alone reads its parts.
pub(crate) type Hop = Value;

pub(crate) struct Target {
    pub(crate) frame: Frame,
    /// The element that the search starts from, in place of the document.
    pub(crate) root: Option<Handle>,
    /// The number of the ref that it starts with, which may lie in any frame.
    pub(crate) reference: Option<u32>,
    /// The iframes on the way.
    pub(crate) hops: Vec<Hop>,
    pub(crate) query: Value,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Which {
    /// Waits for it.
    One,
    /// The one that is there now, if any.
    Now,
    All,
}

/// Where a target's last query runs.
pub(super) struct Scope {
    pub(super) frame: Frame,
    pub(super) world: World,
    root: Option<Handle>,
}

impl Scope {
    pub(super) async fn call<T: DeserializeOwned>(&self, name: &str, argument: Value) -> Outcome<T> {
        self.world.call(name, argument, self.root.as_ref().map(|root| &root.remote)).await
    }

    async fn elements(&self, query: &Value, which: Which) -> Outcome<Vec<Handle>> {
        let root = self.root.as_ref().map(|root| root.remote.as_argument());
        let arguments =
            [by_value(json!({ "query": query, "which": which }))].into_iter().chain(root).collect();
        let reply =
            self.world.send_call("(...given) => diffproof.elements(...given)".to_owned(), arguments, false);
        let remote = read_in_world::<Evaluated>(reply).await?.returned()?;
        let found = Handle { frame: self.frame.clone(), world: self.world.clone(), remote };
        match found.remote.subtype.as_str() {
            "node" => Ok(vec![found]),
            "array" => found.items().await,
            _ => serde_json::from_str::<Answer<()>>(&found.remote.value::<String>()?)?
                .outcome()
                .map(|()| Vec::new()),
        }
    }
}

impl Page {
    /// Repeats an attempt for as long as its faults may pass. The caller's deadline ends it.
    pub(crate) async fn retry<T>(
        &self,
        log: &CallLog,
        attempt: impl AsyncFn(usize) -> Outcome<T>,
    ) -> Outcome<T> {
        for tries in 0.. {
            match attempt(tries).await {
                Err(fault) if fault.is_passing() => log.note(fault.message),
                outcome => return outcome,
            }
            self.until(|| Some(())).await?;
            tokio::time::sleep(Duration::from_millis(RETRY_DELAYS[tries.min(RETRY_DELAYS.len() - 1)])).await;
        }
        Err(Fault::closed())
    }

    /// The tree of roles of each frame, as JSON, under `main` or the ref of its `<iframe>`.
    pub(crate) async fn outline(self: &Rc<Self>, log: &CallLog) -> Outcome<BTreeMap<String, String>> {
        let mut trees = BTreeMap::new();
        let main = self.retry(log, async |_| self.main_frame().outline().await).await?;
        let mut pending = vec![("main".to_owned(), main)];
        while let Some((key, outline)) = pending.pop() {
            for reference in outline.frames {
                let inner = async {
                    let number = reference[1..].parse().ok();
                    let hops = vec![json!({ "parts": [{ "kind": "ref", "ref": reference }] })];
                    let target = Target {
                        frame: self.main_frame(),
                        root: None,
                        reference: number,
                        hops,
                        query: Value::Null,
                    };
                    target.scope().await?.frame.outline().await
                };
                if let Ok(Ok(inner)) = tokio::time::timeout(FRAME_PATIENCE, inner).await {
                    pending.push((reference, inner));
                }
            }
            trees.insert(key, outline.tree);
        }
        Ok(trees)
    }
}

#[derive(Deserialize)]
struct Outline {
    tree: String,
    next: u32,
    /// The refs of its iframes.
    frames: Vec<String>,
}

impl Frame {
    async fn outline(&self) -> Outcome<Outline> {
        let counter = &self.page.context.next_ref;
        let first = counter.get();
        let outline: Outline = self.call("outline", first).await?;
        counter.set(counter.get().max(outline.next));
        self.page.refs.borrow_mut().push((first..outline.next, self.id.clone()));
        Ok(outline)
    }
}

impl Target {
    pub(super) async fn scope(&self) -> Outcome<Scope> {
        let refs = &self.frame.page.refs;
        let giver =
            |number| refs.borrow().iter().find(|(range, _)| range.contains(&number)).map(|it| it.1.clone());
        let frame = self
            .reference
            .and_then(giver)
            .map_or_else(|| self.frame.clone(), |id| self.frame.page.frame(&id));
        if frame.read(|_| ()).is_none() {
            return Err(Fault::refused(if self.reference.is_some() {
                "The ref is stale: its frame is gone"
            } else {
                "Frame was detached"
            }));
        }
        let root = match &self.root {
            Some(root) if !root.is_current() => {
                return Err(Fault::refused("Element is not attached to the DOM"));
            }
            Some(root) => Some(root.in_realm(Realm::Isolated).await?),
            None => None,
        };
        let mut scope = Scope { world: frame.world(Realm::Isolated).await?, frame, root };
        for hop in &self.hops {
            let owner = scope.elements(hop, Which::One).await?.pop().ok_or_else(Fault::closed)?;
            let not_a_frame =
                || Fault::refused(format!("{} is not an <iframe>", hop["text"].as_str().unwrap_or_default()));
            let frame = owner.content_frame().await?.ok_or_else(not_a_frame)?;
            owner.release();
            let world = frame.world_now(Realm::Isolated);
            scope = Scope {
                world: world.ok_or_else(|| Fault::new(FaultKind::NotYet, "waiting for the frame to load"))?,
                frame,
                root: None,
            };
        }
        Ok(scope)
    }

    /// Calls an entry point about the element, until it is there and ready.
    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        entry: &str,
        name: &str,
        argument: &Value,
        log: &CallLog,
    ) -> Outcome<T> {
        let given = json!({ "query": self.query, "name": name, "argument": argument });
        self.frame.page.retry(log, async |_| self.scope().await?.call(entry, given.clone()).await).await
    }

    /// What a look gives now. A frame that is not there holds no elements, but a document that is on its way may.
    async fn glance<T>(
        &self,
        log: &CallLog,
        look: impl AsyncFn(Scope) -> Outcome<Vec<T>>,
    ) -> Outcome<Vec<T>> {
        let attempt = async |_| match self.scope().await {
            Err(fault) if fault.kind == FaultKind::NotYet => Ok(Vec::new()),
            scope => look(scope?).await,
        };
        self.frame.page.retry(log, attempt).await
    }

    pub(crate) async fn probe(
        &self,
        name: &str,
        argument: &Value,
        all: bool,
        log: &CallLog,
    ) -> Outcome<Vec<Value>> {
        let given = json!({ "query": self.query, "name": name, "argument": argument, "all": all });
        self.glance(log, async |scope| scope.call("probe", given.clone()).await).await
    }

    /// Handles in the page's own world.
    pub(crate) async fn handles(&self, which: Which, log: &CallLog) -> Outcome<Vec<Handle>> {
        let hold = async |scope: Scope| {
            let found = scope.elements(&self.query, which).await?;
            let held = try_join_all(found.iter().map(|handle| handle.in_realm(Realm::Page))).await;
            found.iter().for_each(Handle::release);
            held
        };
        match which {
            Which::One => self.frame.page.retry(log, async |_| hold(self.scope().await?).await).await,
            Which::Now | Which::All => self.glance(log, hold).await,
        }
    }

    pub(crate) async fn content_frame(&self) -> Outcome<Option<Frame>> {
        match &self.root {
            Some(root) => root.content_frame().await,
            None => Ok(None),
        }
    }

    /// Playwright source, from the page down, that names the element by role, label or text.
    pub(crate) async fn durable(&self) -> Outcome<Option<String>> {
        let scope = self.scope().await?;
        let Some(mut code) = scope.call::<Option<String>>("durable", json!({ "query": self.query })).await?
        else {
            return Ok(None);
        };
        let mut frame = scope.frame;
        while !frame.is_main() {
            let owner = frame.owner().await?;
            let itself = json!({ "query": { "parts": [] } });
            let outer: String = owner.world.call("durable", itself, Some(&owner.remote)).await?;
            (code, frame) = (format!("{outer}.contentFrame().{code}"), owner.frame);
        }
        Ok(Some(code))
    }
}
