//! What happens in a page, as scripts and recordings hear of it.

use std::rc::Rc;

use super::console::{ConsoleMessage, PageError};
use super::{Frame, Handle, Page, Paused, Request};

pub(crate) enum Event<'a> {
    /// The page is ready to be used.
    Opened,
    Closed,
    Crashed,
    /// Its frames, its workers or its viewport are not what they were.
    Changed,
    Navigated {
        frame: &'a str,
        new_document: bool,
    },
    DomContentLoaded,
    Loaded,
    Console(&'a ConsoleMessage),
    Error(&'a PageError),
    /// The rejection with this id found a handler after all.
    ErrorRevoked(u64),
    /// Unless a listener claims it, it is dismissed.
    Dialog {
        kind: &'a str,
        message: &'a str,
        default_value: &'a str,
    },
    Download {
        guid: &'a str,
        url: &'a str,
        name: &'a str,
    },
    FileChooser {
        input: &'a Handle,
        multiple: bool,
    },
    Binding {
        frame: &'a Frame,
        payload: &'a str,
    },
    Request(&'a Rc<Request>),
    Response(&'a Rc<Request>),
    RequestEnded(&'a Rc<Request>),
    /// Something about a WebSocket, such as `Created` or `FrameSent`.
    Socket {
        news: &'a str,
        fields: &'a serde_json::value::RawValue,
    },
    /// Unless a listener claims it, it goes on unchanged.
    Route(&'a Rc<Paused>),
}

pub(crate) trait Listener {
    /// Returns whether it claims the event, and will answer it.
    fn hear(self: Rc<Self>, page: &Rc<Page>, event: &Event) -> bool;

    /// Whether it needs the page's requests, or its file choosers, held for it.
    fn intercepts(&self, _page: &Page, _event: &str) -> bool {
        false
    }
}
