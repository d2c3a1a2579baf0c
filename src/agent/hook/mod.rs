//! The coding agents' hook: a guard rail before each tool call, and a reminder at the agent's stop.
//!
//! An agent takes any exit code but 2 as leave to go on, so every failure here ends as a refusal.

mod locked;
mod payload;
mod stop;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};

use super::Agent;
use super::shell::{self, Forbidden};
use crate::error::{Error, Kind, Result};
use crate::text::printable;
use payload::{Action, Event, Payload, Tool};

pub(crate) const MAX_INPUT_BYTES: u64 = 64 << 20;
/// Less than any agent allows a hook: past its own limit, an agent goes on.
const TIME_LIMIT: Duration = Duration::from_secs(25);
/// Room for the deepest shell line that is read, in a build without optimisation.
const STACK_BYTES: usize = 64 << 20;

/// What the hook prints, in the shape that the agent reads.
pub(crate) struct Reply {
    pub(crate) document: Option<Value>,
    /// For standard error, with exit code 2.
    pub(crate) refusal: Option<String>,
}

#[derive(Debug)]
enum Ruling {
    Allow,
    /// The agent may stop, and the person is told why the change is not done.
    Tell(String),
    Refuse(String),
}

/// `base` is the branch whose rules hold, if it is not the default one.
pub(crate) fn answer(input: &[u8], base: Option<String>) -> Reply {
    let payload = match Payload::parse(input) {
        Ok(payload) => payload,
        Err(error) => return Reply { document: None, refusal: Some(could_not(&error)) },
    };
    let agent = payload.agent;
    let stop = if let Event::Stop { is_final } = payload.event { Some(is_final) } else { None };
    let ruling = guarded(TIME_LIMIT, move || rule(&payload, base.as_deref()));
    let ruling = match ruling.unwrap_or_else(|error| Ruling::Refuse(could_not(&error))) {
        Ruling::Refuse(reason) if stop == Some(true) => Ruling::Tell(reason),
        ruling => ruling,
    };
    let (document, refusal) = match (agent, stop.is_some(), ruling) {
        (Agent::Cursor, false, Ruling::Refuse(reason)) => (
            Some(json!({ "permission": "deny", "user_message": reason, "agent_message": reason })),
            Some(reason),
        ),
        (Agent::Cursor, false, _) => (Some(json!({ "permission": "allow" })), None),
        (Agent::Cursor, true, Ruling::Refuse(reason)) => (Some(json!({ "followup_message": reason })), None),
        (Agent::Cursor, true, _) => (Some(json!({})), None),
        (_, _, Ruling::Refuse(reason)) => (None, Some(reason)),
        (_, _, Ruling::Tell(message)) => (Some(json!({ "systemMessage": message })), None),
        (_, _, Ruling::Allow) => (None, None),
    };
    Reply { document, refusal }
}

/// Turns a panic, and work that takes too long, into errors.
fn guarded(limit: Duration, work: impl FnOnce() -> Result<Ruling> + Send + 'static) -> Result<Ruling> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(work()).is_ok())?;
    receiver.recv_timeout(limit).map_err(|error| match error {
        RecvTimeoutError::Timeout => Error::new(Kind::Io, format!("it took more than {limit:?}")),
        RecvTimeoutError::Disconnected => Error::new(Kind::Io, "it crashed, which is a bug in diffproof"),
    })?
}

fn could_not(error: &Error) -> String {
    let hints: String = error.hints.iter().map(|hint| format!("\nhelp: {hint}")).collect();
    printable(&format!("diffproof could not check this: {error}{hints}"))
}

fn rule(payload: &Payload, base: Option<&str>) -> Result<Ruling> {
    match &payload.event {
        Event::Tool(tool) => Ok(objection(tool, base)?.map_or(Ruling::Allow, |reason| {
            Ruling::Refuse(printable(&format!("diffproof refused this {} call: {reason}", tool.name)))
        })),
        Event::Stop { .. } => stop::rule(payload, base),
        Event::Other => Ok(Ruling::Allow),
    }
}

fn objection(tool: &Tool, base: Option<&str>) -> Result<Option<String>> {
    match &tool.action {
        Action::Shell { line, cwd } => {
            let effects = shell::read(line, cwd)?;
            match effects.forbidden {
                Some(forbidden) => Ok(Some(forbidden.to_string())),
                None => locked::objection(&effects.edits, base),
            }
        }
        Action::Edits(edits) => locked::objection(edits, base),
        Action::Post(text) => Ok(Forbidden::in_comment(text).map(|forbidden| forbidden.to_string())),
        Action::Other => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error() {
        let error = guarded(TIME_LIMIT, || panic!("on purpose")).unwrap_err();
        assert!(error.message.contains("crashed"), "{error}");
    }

    #[test]
    fn work_that_never_ends_is_an_error() {
        let (_held, never) = mpsc::channel::<()>();
        let error = guarded(Duration::from_millis(1), move || {
            Ok(never.recv().map_or(Ruling::Allow, |()| Ruling::Allow))
        });
        assert!(error.unwrap_err().message.contains("took more than"));
    }
}
