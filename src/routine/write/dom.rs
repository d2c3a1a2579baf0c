//! A routine that clicks and types, as the person did.

use url::Url;

use super::{Draft, Inputs, inline, literal, path_test};
use crate::routine::Recording;
use crate::routine::file::NEXT_PAGE;
use crate::routine::har::{Deed, DomEvent};

/// A document that loads this soon after the last event is that event's doing.
const CONSEQUENCE_MS: f64 = 2500.0;

/// `events` is not empty.
pub(super) fn draft(recording: &Recording, events: &[DomEvent]) -> Draft {
    let inputs = Inputs::of(events);
    let mut lines = Vec::new();
    for (index, event) in events.iter().enumerate() {
        if index > 0 && events[index - 1].document != event.document {
            lines.push(NEXT_PAGE.to_owned());
        }
        let target = inline(&event.target);
        let input = inputs.0.iter().find(|input| input.target == event.target);
        let value = input.map_or_else(|| event.value.to_string(), |input| input.expression());
        lines.push(match event.kind {
            Deed::Click | Deed::Upload => format!("await tab.click({target});"),
            Deed::Type => format!("await tab.type({target}, {value}, {{ clear: true }});"),
            Deed::Select => format!("await tab.select({target}, {value});"),
            Deed::Check => format!("await tab.check({target}, {value});"),
            Deed::Enter => format!("await tab.press({target}, \"Enter\");"),
        });
    }
    let last = &events[events.len() - 1];
    let is_new_page = |it: &crate::routine::har::Exchange| {
        it.is_document && (last.at..last.at + CONSEQUENCE_MS).contains(&it.at) && it.status > 0
    };
    if recording.exchanges.iter().any(is_new_page) {
        lines.push(NEXT_PAGE.to_owned());
    }
    if let Some(end) = &recording.last_url {
        let (test, what) =
            (path_test("location.pathname", end, &inputs), literal("the page on which the task ended"));
        lines.push(format!("await tab.waitFor(() => {test}, {{ what: {what} }});"));
    }
    lines.push("return { success: true, url: location.href };\n".to_owned());
    let page = Url::parse(&events[0].url).unwrap_or_else(|_| recording.site.clone());
    Draft { page, inputs, code: lines.join("\n") }
}
