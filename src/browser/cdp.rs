//! The DevTools protocol: commands out, replies and events in, for any number of sessions.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use chromiumoxide::Command;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{Notify, mpsc, oneshot};

use super::{Fault, Outcome};

/// Hears each event of a session: its method and its parameters.
pub(super) type Handler = Rc<dyn Fn(&Session, &str, &RawValue)>;

type Answer = oneshot::Sender<Outcome<Box<RawValue>>>;

pub(super) struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    last_id: Cell<u64>,
    waiting: RefCell<HashMap<u64, (Rc<str>, Answer)>>,
    /// A session is open while it has a handler. The browser's own has the empty id.
    handlers: RefCell<HashMap<Rc<str>, Handler>>,
    changed: Notify,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    #[serde(default)]
    session_id: &'a str,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a> {
    id: u64,
    method: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
    params: &'a RawValue,
}

impl Connection {
    /// The transport writes what the receiver yields, and calls `receive` and then `close`.
    pub(super) fn new() -> (Rc<Self>, mpsc::UnboundedReceiver<String>) {
        let (outgoing, to_write) = mpsc::unbounded_channel();
        let (waiting, handlers) = Default::default();
        (
            Rc::new(Self { outgoing, last_id: Cell::new(0), waiting, handlers, changed: Notify::new() }),
            to_write,
        )
    }

    pub(super) fn session(self: &Rc<Self>, id: &str, handler: Handler) -> Session {
        let id = Rc::<str>::from(id);
        self.handlers.borrow_mut().insert(id.clone(), handler);
        Session { connection: self.clone(), id }
    }

    pub(super) fn receive(self: &Rc<Self>, text: &str) {
        let text = without_lone_surrogates(text);
        let Ok(message) = serde_json::from_str::<Incoming>(&text) else { return };
        let waiter = message.id.and_then(|id| self.waiting.borrow_mut().remove(&id));
        if let Some((_, answer)) = waiter {
            let refusal = || Fault::refused(message.error.map(|error| error.message).unwrap_or_default());
            let _ = answer.send(message.result.map(ToOwned::to_owned).ok_or_else(refusal));
        }
        let found =
            self.handlers.borrow().get_key_value(message.session_id).map(|(id, to)| (id.clone(), to.clone()));
        if let (Some(method), Some(params), Some((id, handler))) = (message.method, message.params, found) {
            handler(&Session { connection: self.clone(), id }, method, params);
            self.changed.notify_waiters();
        }
    }

    /// Fails the session's calls, now and from here on.
    pub(super) fn end_session(&self, id: &str) {
        let handler = self.handlers.borrow_mut().remove(id);
        self.waiting.borrow_mut().retain(|_, (session, _)| &**session != id);
        self.changed.notify_waiters();
        drop(handler);
    }

    pub(super) fn close(&self) {
        let handlers = self.handlers.take();
        self.waiting.take();
        self.changed.notify_waiters();
        drop(handlers);
    }

    /// Waits until an event makes `ready` give something.
    pub(super) async fn until<T>(&self, mut ready: impl FnMut() -> Option<T>) -> T {
        loop {
            match ready() {
                Some(value) => return value,
                None => self.changed.notified().await,
            }
        }
    }

    /// For a change of state that no event brought.
    pub(super) fn wake(&self) {
        self.changed.notify_waiters();
    }
}

#[derive(Clone)]
pub(super) struct Session {
    pub(super) connection: Rc<Connection>,
    pub(super) id: Rc<str>,
}

/// The answer to a command that has already been sent.
pub(super) struct Reply(oneshot::Receiver<Outcome<Box<RawValue>>>);

impl Reply {
    /// Read with a lenient type of our own, since the protocol gains and loses fields between versions.
    pub(super) async fn read<T: DeserializeOwned>(self) -> Outcome<T> {
        Ok(serde_json::from_str(self.0.await.map_err(|_| Fault::closed())??.get())?)
    }

    pub(super) async fn done(self) -> Outcome<()> {
        self.0.await.map_err(|_| Fault::closed())?.map(drop)
    }
}

impl Session {
    pub(super) fn is_open(&self) -> bool {
        self.connection.handlers.borrow().contains_key(&self.id)
    }

    /// Sends at once, so commands run in the order of these calls whether or not they are awaited.
    pub(super) fn send(&self, command: impl Command) -> Reply {
        self.send_named(&command.identifier(), &command)
    }

    /// For a command that is newer than the protocol types.
    pub(super) fn send_named(&self, method: &str, params: &impl Serialize) -> Reply {
        self.enqueue(method, serde_json::value::to_raw_value(params))
    }

    fn enqueue(&self, method: &str, params: serde_json::Result<Box<RawValue>>) -> Reply {
        let (answer, reply) = oneshot::channel();
        let id = self.connection.last_id.get() + 1;
        self.connection.last_id.set(id);
        let outgoing = |params: Box<RawValue>| {
            serde_json::to_string(&Outgoing { id, method, session_id: &self.id, params: &params })
        };
        match params.and_then(outgoing) {
            Err(error) => drop(answer.send(Err(error.into()))),
            Ok(text) if self.is_open() => {
                self.connection.waiting.borrow_mut().insert(id, (self.id.clone(), answer));
                let _ = self.connection.outgoing.send(text);
            }
            Ok(_) => {}
        }
        Reply(reply)
    }
}

/// An event that cannot be read is passed over.
pub(super) fn on<'a, T: Deserialize<'a>>(params: &'a RawValue, apply: impl FnOnce(T)) {
    if let Ok(event) = serde_json::from_str(params.get()) {
        apply(event);
    }
}

/// JavaScript's strings may hold half of a surrogate pair, and Rust's may not.
pub(crate) fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a valid pattern")
    });
    if !json.contains("\\ud") {
        return json.into();
    }
    ESCAPE
        .replace_all(json, |found: &regex::Captures| found.get(1).map_or(&found[0], |_| "\\ufffd").to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let fixed = super::without_lone_surrogates(r#""\ud83d \ud83d\ude00 \\ud83d \ude00""#);
        assert_eq!(serde_json::from_str::<String>(&fixed).unwrap(), "\u{fffd} 😀 \\ud83d \u{fffd}");
    }
}
