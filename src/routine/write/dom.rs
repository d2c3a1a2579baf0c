//! A routine that clicks and types, as the person did.

use url::Url;

use super::{Draft, Input, Inputs, inline, literal, path_test};
use crate::routine::file::NEXT_PAGE;
use crate::routine::har::{Deed, DomEvent, Exchange};
use crate::routine::{Recording, is_write};

/// A document that loads this soon after the last event is that event's doing.
const CONSEQUENCE_MS: f64 = 2500.0;

/// `events` is not empty.
pub(super) fn draft(recording: &Recording, events: &[DomEvent]) -> Draft {
    let mut inputs = Inputs::of(events);
    let (mut lines, mut fixed) = (Vec::new(), Vec::new());
    for (index, event) in events.iter().enumerate() {
        if index > 0 && events[index - 1].document != event.document {
            lines.push(NEXT_PAGE.to_owned());
        }
        let target = match event.kind {
            Deed::Click | Deed::Check => chosen(event, &events[..index], &mut inputs, &mut fixed),
            _ => inline(&event.target),
        };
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
    let is_new_page = |it: &Exchange| {
        it.is_document && (last.at..last.at + CONSEQUENCE_MS).contains(&it.at) && it.status > 0
    };
    let leaves = recording.exchanges.iter().any(is_new_page);
    lines.extend(leaves.then(|| NEXT_PAGE.to_owned()));
    let is_elsewhere =
        |end: &&Url| leaves || !Url::parse(&last.url).is_ok_and(|url| url.path() == end.path());
    if let Some(end) = recording.last_url.as_ref().filter(is_elsewhere) {
        let (test, what) =
            (path_test("location.pathname", end, &inputs), literal("the page on which the task ended"));
        lines.push(format!("await tab.waitFor(() => {test}, {{ what: {what} }});"));
    }
    lines.push("return { success: true, url: location.href };\n".to_owned());
    let page = Url::parse(&events[0].url).unwrap_or_else(|_| recording.site.clone());
    let saves = |it: &Exchange| {
        it.at >= last.at && is_write(&it.method) && it.is_first_party(recording) && it.status < 400
    };
    Draft { page, inputs, code: lines.join("\n"), writes: recording.exchanges.iter().any(saves), fixed }
}

/// What was clicked, matched exactly. If a search found it, it is each run's own and not the recording's.
fn chosen(event: &DomEvent, earlier: &[DomEvent], inputs: &mut Inputs, fixed: &mut Vec<String>) -> String {
    let named =
        ["name", "label", "text"].into_iter().find_map(|key| Some((key, event.target[key].as_str()?)));
    let Some((key, shown)) = named else { return inline(&event.target) };
    let role = event.target["role"].as_str();
    let is_sought = |input: &&Input| {
        let is_typed = earlier.iter().any(|it| it.kind == Deed::Type && it.target == input.target);
        let may_be_part = role != Some("button") || input.value.len() > 3;
        let (shown, typed) = (shown.to_lowercase(), input.value.to_lowercase());
        is_typed && !input.is_secret && (shown == typed || may_be_part && shown.contains(&typed))
    };
    let value = match inputs.0.iter().find(is_sought) {
        Some(input) if input.value == shown => input.expression(),
        Some(_) => inputs
            .add(role.unwrap_or("item"), "The exact text of the result to choose", shown, false)
            .expression(),
        None => {
            fixed.extend((role != Some("button")).then(|| format!("the click on {}", literal(shown))));
            literal(shown)
        }
    };
    let role = role.map(|role| format!("role: {}, ", literal(role))).unwrap_or_default();
    format!("{{ {role}{key}: {value}, exact: true }}")
}
