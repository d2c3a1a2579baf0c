//! Telling a script what it holds, and what happens to it.

use std::rc::Rc;

use serde_json::{Value, json};

use super::run::Run;
use crate::browser::{Context, Event, Handle, Listener, Page, Request};

impl Run {
    pub(super) fn hold_context(self: &Rc<Self>, context: &Rc<Context>) {
        if self.held.borrow_mut().contexts.insert(context.id, context.clone()).is_none() {
            context.listen(Rc::<Self>::downgrade(self));
            context.pages().iter().for_each(|page| self.send_state(page));
        }
    }

    pub(super) fn hold_page(self: &Rc<Self>, page: &Rc<Page>) -> Value {
        self.hold_context(&page.context);
        self.held.borrow_mut().pages.insert(page.id, page.clone());
        self.stage.recording.iter().for_each(|recording| recording.focus(page));
        page.state()
    }

    pub(super) fn hold_handle(&self, handle: Handle) -> Value {
        let handles = &mut self.held.borrow_mut().handles;
        let described = handle.describe(handles.len());
        handles.push(Some(handle));
        described
    }

    pub(super) fn hold_request(&self, request: &Rc<Request>) -> Value {
        for hop in std::iter::successors(Some(request), |hop| hop.redirected_from.as_ref()) {
            self.held.borrow_mut().requests.insert(hop.id, hop.clone());
        }
        request.state()
    }

    fn send_state(&self, page: &Rc<Page>) {
        self.held.borrow_mut().pages.insert(page.id, page.clone());
        self.send(&json!({ "event": "state", "state": page.state() }));
    }

    pub(super) async fn listen(&self, scope: u32, event: String, on: bool) {
        let intercepts = matches!(event.as_str(), "route" | "filechooser");
        let contexts: Vec<_> = {
            let mut held = self.held.borrow_mut();
            if on {
                held.listening.insert((scope, event));
            } else {
                held.listening.remove(&(scope, event));
            }
            held.contexts.values().filter(|_| intercepts).cloned().collect()
        };
        futures::future::join_all(contexts.iter().map(|context| context.refresh_interception())).await;
    }

    fn listens(&self, page: &Page, event: &str) -> bool {
        let is_for = |scope: u32| scope == page.id || scope == page.context.id;
        let is_named = |name: &str| name == event || (name, event) == ("weberror", "pageerror");
        self.held.borrow().listening.iter().any(|(scope, name)| is_for(*scope) && is_named(name))
    }

    /// What the script's listeners get, beyond the page.
    fn details(&self, event: &Event) -> Value {
        match event {
            Event::Navigated { frame, new_document } => {
                json!({ "frame": frame, "newDocument": new_document })
            }
            Event::Console(message) => json!({
                "level": message.level,
                "text": message.text,
                "location": message.stack.first().cloned().unwrap_or_default(),
                "time": jiff::Timestamp::now().as_millisecond(),
                "args": message.args.iter().map(|handle| self.hold_handle(handle.clone())).collect::<Vec<_>>(),
            }),
            Event::Error(error) => {
                json!({ "name": error.name, "message": error.message, "stack": error.trace })
            }
            Event::Dialog { kind, message, default_value } => {
                json!({ "kind": kind, "message": message, "defaultValue": default_value })
            }
            Event::Download { guid, url, name } => json!({ "guid": guid, "url": url, "name": name }),
            Event::FileChooser { input, multiple } => {
                json!({ "frame": input.frame.id, "element": self.hold_handle((*input).clone()), "multiple": multiple })
            }
            Event::Binding { frame, payload } => json!({ "frame": frame.id, "payload": payload }),
            Event::Request(request) | Event::Response(request) | Event::RequestEnded(request) => {
                json!({ "request": self.hold_request(request) })
            }
            Event::Route(paused) => {
                self.held.borrow_mut().routes.insert(paused.request.id, Rc::clone(paused));
                json!({ "route": paused.request.id, "request": self.hold_request(&paused.request), "headers": paused.headers })
            }
            Event::Socket { news, fields } => json!({ "news": news, "fields": fields }),
            _ => json!({}),
        }
    }
}

impl Listener for Run {
    fn hear(self: Rc<Self>, page: &Rc<Page>, event: &Event) -> bool {
        if matches!(event, Event::Changed | Event::Opened) || !self.held.borrow().pages.contains_key(&page.id)
        {
            self.send_state(page);
        }
        if let (Event::Opened, Some(opener)) = (event, page.opener) {
            self.transcript.borrow_mut().popup_opened(page.id, opener);
        }
        let name = match event {
            Event::Changed | Event::ErrorRevoked(_) => return false,
            Event::Request(request) | Event::Response(request) | Event::RequestEnded(request)
                if request.is_favicon() =>
            {
                return false;
            }
            Event::Opened => "opened",
            Event::Closed => "close",
            Event::Crashed => "crash",
            Event::Navigated { .. } => "framenavigated",
            Event::DomContentLoaded => "domcontentloaded",
            Event::Loaded => "load",
            Event::Console(_) => "console",
            Event::Error(_) => "pageerror",
            Event::Dialog { .. } => "dialog",
            Event::Download { .. } => "download",
            Event::FileChooser { .. } => "filechooser",
            Event::Binding { .. } => "binding",
            Event::Request(_) => "request",
            Event::Response(_) => "response",
            Event::RequestEnded(request) if request.failure().is_some() => "requestfailed",
            Event::RequestEnded(_) => "requestfinished",
            Event::Socket { .. } => "websocket",
            Event::Route(_) => "route",
        };
        // These are always sent: the script may have begun to wait for one, and its word of that still be on its way.
        let is_rare = matches!(
            name,
            "opened" | "close" | "crash" | "framenavigated" | "domcontentloaded" | "load" | "download"
        );
        if !is_rare && !self.listens(page, name) {
            return false;
        }
        let mut message = self.details(event);
        (message["event"], message["page"]) = (name.into(), page.id.into());
        self.send(&message);
        matches!(event, Event::Dialog { .. } | Event::Route(_))
    }

    fn intercepts(&self, page: &Page, event: &str) -> bool {
        self.listens(page, event)
    }
}
