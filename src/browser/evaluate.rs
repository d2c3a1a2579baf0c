//! A script's functions in the page's own world, and handles on the objects there.

use chromiumoxide::cdp::browser_protocol::dom;
use chromiumoxide::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::cdp::Session;
use super::frame::{Node, Realm, World, by_value, read_in_world};
use super::scripts::CODEC;
use super::{Fault, Frame, Outcome, Page};

/// A value in the page, as the protocol describes it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Remote {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) subtype: String,
    pub(super) value: Option<Box<RawValue>>,
    pub(super) unserializable_value: Option<String>,
    pub(super) description: Option<String>,
    pub(super) object_id: Option<String>,
    pub(super) preview: Option<super::console::Preview>,
}

impl Remote {
    pub(super) fn value<T: DeserializeOwned>(&self) -> Outcome<T> {
        Ok(serde_json::from_str(self.value.as_ref().map_or("null", |value| value.get()))?)
    }

    pub(super) fn as_argument(&self) -> runtime::CallArgument {
        let is_plain = self.value.is_some() || self.subtype == "null";
        runtime::CallArgument {
            value: self.value().ok().filter(|_| is_plain),
            unserializable_value: self.unserializable_value.clone().map(Into::into),
            object_id: self.object_id.clone().map(Into::into),
        }
    }

    fn is_truthy(&self) -> bool {
        let literal = self.value.as_ref().map(|value| value.get()).or(self.unserializable_value.as_deref());
        self.object_id.is_some()
            || literal.is_some_and(|it| !["false", "0", "-0", "0n", "NaN", "\"\""].contains(&it))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Evaluated {
    result: Remote,
    exception_details: Option<Thrown>,
}

#[derive(Deserialize)]
struct Thrown {
    exception: Option<Remote>,
}

impl Evaluated {
    pub(super) fn returned(self) -> Outcome<Remote> {
        let Some(Thrown { exception }) = self.exception_details else { return Ok(self.result) };
        let thrown = exception.unwrap_or(self.result).text();
        Err(Fault::refused(thrown.split("\n    at ").next().unwrap_or_default()))
    }
}

#[derive(Clone)]
pub(crate) struct Handle {
    pub(crate) frame: Frame,
    pub(super) world: World,
    pub(super) remote: Remote,
}

impl Handle {
    /// What a script knows of it, under the number that it will ask for it by.
    pub(crate) fn describe(&self, id: usize) -> Value {
        let is_node = self.remote.subtype == "node";
        let preview = if is_node { format!("JSHandle@{}", self.remote.text()) } else { self.remote.text() };
        json!({ "id": id, "isNode": is_node, "truthy": self.remote.is_truthy(), "preview": preview })
    }

    pub(crate) fn release(&self) {
        if let Some(id) = &self.remote.object_id {
            self.world.session.send(runtime::ReleaseObjectParams::new(id.clone()));
        }
    }

    /// Whether its document is still the frame's.
    pub(crate) fn is_current(&self) -> bool {
        self.frame.world_now(self.world.realm).is_some_and(|world| world.unique_id == self.world.unique_id)
    }

    /// Calls a function from text to text.
    pub(crate) async fn call_with_text(&self, text: &str) -> Outcome<String> {
        let arguments = vec![self.remote.as_argument(), by_value(text)];
        let reply = self.world.send_call("(call, text) => call(text)".to_owned(), arguments, true);
        read_in_world::<Evaluated>(reply).await?.returned()?.value()
    }

    async fn node(&self) -> Outcome<Node> {
        #[derive(Deserialize)]
        struct Described {
            node: Node,
        }
        let describe = dom::DescribeNodeParams {
            object_id: self.remote.object_id.clone().map(Into::into),
            ..Default::default()
        };
        Ok(read_in_world::<Described>(self.world.session.send(describe)).await?.node)
    }

    /// The same node, in the frame's other world.
    pub(super) async fn in_realm(&self, realm: Realm) -> Outcome<Self> {
        let world = self.frame.world(realm).await?;
        let remote = world.resolve(self.node().await?.backend_node_id).await?;
        Ok(Self { frame: self.frame.clone(), world, remote })
    }

    pub(super) async fn content_frame(&self) -> Outcome<Option<Frame>> {
        let id = self.node().await?.frame_id.filter(|id| *id != self.frame.id);
        Ok(id.map(|id| self.frame.page.frame(&id)))
    }

    /// The items of an array.
    pub(super) async fn items(&self) -> Outcome<Vec<Self>> {
        #[derive(Deserialize)]
        struct Properties {
            result: Vec<Property>,
        }
        #[derive(Deserialize)]
        struct Property {
            enumerable: bool,
            #[serde(default)]
            value: Remote,
        }
        let id = self.remote.object_id.clone().unwrap_or_default();
        let get = runtime::GetPropertiesParams {
            own_properties: Some(true),
            ..runtime::GetPropertiesParams::new(id)
        };
        let properties: Properties = read_in_world(self.world.session.send(get)).await?;
        let items = properties.result.into_iter().filter(|property| property.enumerable);
        Ok(items.map(|item| Self { remote: item.value, ..self.clone() }).collect())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Evaluation {
    source: String,
    is_function: bool,
    /// The arguments, as JSON from `encodeValue`.
    values: String,
    pub(crate) handles: Vec<usize>,
    pub(crate) as_handle: bool,
}

impl Frame {
    /// The result is a handle on the value, or else holds the value as `encodeValue` gives it.
    pub(crate) async fn evaluate(&self, evaluation: &Evaluation, handles: &[Handle]) -> Outcome<Handle> {
        let world = self.world(Realm::Page).await?;
        if handles.iter().any(|it| it.remote.object_id.is_some() && it.world.unique_id != world.unique_id) {
            return Err(Fault::new(super::FaultKind::Navigated, "The handle belongs to another document"));
        }
        let Evaluation { source, values, as_handle, .. } = evaluation;
        // The script's function is written into the call, outside the scope of these names, so it needs no `eval`.
        let code = if evaluation.is_function {
            format!("({source}\n)")
        } else {
            format!("() => globalThis.eval({})", Value::from(source.as_str()))
        };
        let function = format!(
            "function () {{ return (async (code, codec, ...handles) => {{
                const result = await code(...codec[1]({values}, handles));
                return {as_handle} ? result : codec[0](result);
            }})({code}, {}, ...arguments); }}",
            *CODEC
        );
        let arguments = handles.iter().map(|handle| handle.remote.as_argument()).collect();
        let evaluated: Evaluated = read_in_world(world.send_call(function, arguments, !as_handle)).await?;
        Ok(Handle { frame: self.clone(), remote: evaluated.returned()?, world })
    }

    /// What a global of the page's world holds under `Symbol.for(key)`.
    pub(super) async fn watched<T: DeserializeOwned + Default>(&self, key: &str) -> Outcome<T> {
        let world = self.world(Realm::Page).await?;
        let reply = world.send_call(
            "(key) => globalThis[Symbol.for(key)] ?? null".to_owned(),
            vec![by_value(key)],
            true,
        );
        Ok(read_in_world::<Evaluated>(reply).await?.returned()?.value::<Option<T>>()?.unwrap_or_default())
    }
}

impl Page {
    pub(crate) async fn evaluate_in_worker(
        &self,
        session: &str,
        expression: String,
    ) -> Outcome<Box<RawValue>> {
        if !self.workers.borrow().contains_key(session) {
            return Err(Fault::closed());
        }
        let session = Session { id: session.into(), ..self.session.clone() };
        let evaluate = runtime::EvaluateParams {
            await_promise: Some(true),
            return_by_value: Some(true),
            ..runtime::EvaluateParams::new(expression)
        };
        session.send(evaluate).read::<Evaluated>().await?.returned()?.value()
    }
}

impl Handle {
    pub(crate) fn encoded_value(self) -> Outcome<Box<RawValue>> {
        self.remote.value()
    }
}
