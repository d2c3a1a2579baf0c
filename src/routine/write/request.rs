//! A routine that sends the one request which did the task.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use url::{Position, Url};

use super::{Draft, Inputs, literal, path_test, property};
use crate::error::{Error, Result};
use crate::routine::har::{DomEvent, Exchange};
use crate::routine::{Recording, Type, is_write};

/// What the browser sets itself, and what traces one request.
const UNSENT_HEADERS: &str = ": sec- proxy- if- accept-encoding accept-language cookie host origin referer user-agent \
    connection content-length cache-control pragma priority upgrade-insecure-requests dnt traceparent tracestate \
    baggage sentry-trace x-datadog- newrelic x-request-id x-correlation-id";

static TOKEN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)csrf|xsrf|token|nonce|secret|api[-_]?key|session[-_]?(id|key)|jwt|^(x-)?auth(orization)?$|dtsg")
        .expect("a valid pattern")
});
/// Only the site's own code can make these anew.
static SIGNATURE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)signature|hmac|^(x-)?sig(n)?$|captcha").expect("a valid pattern"));
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\{\{(?:cookie|field|header):([\w.-]+)\}\}").expect("a valid pattern"));

/// The name and value of an id that a page makes for what it is about to create.
static OWN_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^(_?id|uu?id|key|(client|request|temp)\w*)=[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
        .expect("a valid pattern")
});
/// A time this close to the request's own is the page's "now".
const NOW_MS: f64 = 60_000.0;

pub(super) fn is_token_name(name: &str) -> bool {
    TOKEN_NAME.is_match(name)
}

/// The fields of a form in either encoding, without files.
pub(crate) fn form_fields(content_type: &str, body: &str) -> Option<Vec<(String, String)>> {
    if content_type.starts_with("application/x-www-form-urlencoded") {
        return Some(url::form_urlencoded::parse(body.as_bytes()).into_owned().collect());
    }
    let boundary =
        content_type.strip_prefix("multipart/form-data")?.split_once("boundary=")?.1.trim_matches('"');
    let field = |part: &str| {
        let (head, value) = part.split_once("\r\n\r\n").filter(|(head, _)| !head.contains("filename="))?;
        Some((
            head.split_once(" name=\"")?.1.split_once('"')?.0.to_owned(),
            value.strip_suffix("\r\n")?.to_owned(),
        ))
    };
    Some(body.split(&format!("--{boundary}")).filter_map(field).collect())
}

struct Writer {
    inputs: Inputs,
    /// A HAR with no DOM events does not say what was typed, so each field of the body is a parameter.
    takes_every_field: bool,
    /// Why the request cannot be sent as it is written.
    obstacle: Option<String>,
    sent_at: f64,
    fixed: Vec<String>,
}

impl Writer {
    /// The input that this is the value of: the field's own, or else any that no field is named after.
    fn input_for(&mut self, key: &str, text: &str, kind: Type) -> Option<String> {
        let same = |typed: &str| match kind {
            Type::Number => typed.parse::<f64>().ok().is_some_and(|typed| text.parse() == Ok(typed)),
            _ => typed.trim() == crate::text::with_lf(text).trim(),
        };
        let inputs = &self.inputs.0;
        let own = inputs.iter().position(|input| input.field == key && same(&input.value));
        let unused = || inputs.iter().position(|input| !input.is_used && same(&input.value));
        // A short value, such as `1`, is the same by chance.
        let repeated = || inputs.iter().position(|input| text.len() > 3 && same(&input.value));
        let input = match own.or_else(unused).or_else(repeated) {
            Some(index) => &mut self.inputs.0[index],
            None if self.takes_every_field
                && !text.is_empty()
                && !key.starts_with('_')
                && !is_token_name(key) =>
            {
                if matches!(key, "query" | "operationName") {
                    return None;
                }
                self.inputs.add(key, "", text, key.to_lowercase().contains("passw"))
            }
            None => return None,
        };
        input.is_used = true;
        if kind == Type::Number && (input.is_secret || !input.param.choices.is_empty()) {
            return Some(format!("Number({})", input.expression()));
        }
        if kind == Type::Number {
            input.param.kind = kind;
        }
        Some(input.expression())
    }

    fn text(&mut self, key: &str, text: &str, depth: usize) -> String {
        if let Ok(nested @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str::<Value>(text) {
            return format!("JSON.stringify({})", self.json(key, &nested, depth));
        }
        if SIGNATURE_NAME.is_match(key) {
            self.obstacle = Some(format!("the site's own code signs the request, in `{key}`"));
        }
        if let Some(input) = self.input_for(key, text, Type::String) {
            return input;
        }
        if key.to_lowercase().contains("idempotency") {
            return "crypto.getRandomValues(new Uint32Array(4)).join('-')".to_owned();
        }
        if OWN_ID.is_match(&format!("{key}={text}")) {
            self.obstacle = Some(format!("the page may make `{key}` anew each time"));
        }
        if text.parse().is_ok_and(|time: jiff::Timestamp| self.is_now(time.as_millisecond() as f64)) {
            return "new Date().toISOString()".to_owned();
        }
        match PLACEHOLDER.captures(text) {
            _ if is_token_name(key) && text.len() >= 8 => format!("tab.getToken({})", literal(key)),
            Some(found) if found[0] == *text => format!("tab.getToken({})", literal(&found[1])),
            found => {
                let holds_input = |input: &super::Input| input.value.len() > 3 && text.contains(&input.value);
                if found.is_some() || self.inputs.0.iter().any(holds_input) {
                    self.obstacle = Some(format!("the page builds `{key}` from other values"));
                }
                self.repeat(key, text);
                literal(text)
            }
        }
    }

    fn is_now(&self, milliseconds: f64) -> bool {
        self.sent_at > NOW_MS && (milliseconds - self.sent_at).abs() < NOW_MS
    }

    fn repeat(&mut self, key: &str, value: &str) {
        let name = format!("`{key}`");
        if !value.is_empty() && !key.starts_with('_') && !self.fixed.contains(&name) {
            self.fixed.push(name);
        }
    }

    fn json(&mut self, key: &str, value: &Value, depth: usize) -> String {
        match value {
            Value::String(text) => self.text(key, text, depth),
            Value::Number(number) if number.as_f64().is_some_and(|time| self.is_now(time)) => {
                "Date.now()".to_owned()
            }
            Value::Number(number) => {
                let number = number.to_string();
                self.input_for(key, &number, Type::Number).unwrap_or_else(|| {
                    self.repeat(key, &number);
                    number
                })
            }
            Value::Array(items) => {
                block("[]", items.iter().map(|item| self.json(key, item, depth + 1)).collect(), depth)
            }
            Value::Object(fields) => {
                let entry = |(key, value): (&String, &Value)| {
                    format!("{}: {}", property(key), self.json(key, value, depth + 1))
                };
                block("{}", fields.iter().map(entry).collect(), depth)
            }
            other => other.to_string(),
        }
    }

    /// As pairs, since a form may repeat a name.
    fn pairs(&mut self, fields: &[(String, String)], depth: usize) -> String {
        // A field that is named after an input claims it before another with the same value can.
        for input in &mut self.inputs.0 {
            input.is_used |= fields.iter().any(|(key, value)| *key == input.field && *value == input.value);
        }
        let pair = |(key, value): &(String, String)| {
            format!("[{}, {}]", literal(key), self.text(key, value, depth + 1))
        };
        block("[]", fields.iter().map(pair).collect(), depth)
    }

    fn body(&mut self, exchange: &Exchange) -> String {
        let Exchange { body, content_type, .. } = exchange;
        if exchange.is_binary || body.is_empty() {
            self.obstacle = Some("the request's body is not text".to_owned());
            return String::new();
        }
        if let Ok(json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str::<Value>(body) {
            return format!("JSON.stringify({})", self.json("value", &json, 1));
        }
        match form_fields(content_type, body) {
            Some(fields) if content_type.starts_with("multipart") => {
                format!("tab.formData({})", self.pairs(&fields, 1))
            }
            Some(fields) => format!("new URLSearchParams({})", self.pairs(&fields, 1)),
            None => self.text("body", body, 1),
        }
    }

    fn address(&mut self, url: &Url, page: &Url) -> String {
        let mut pieces = Vec::new();
        let mut fixed =
            if url.origin() == page.origin() { String::new() } else { url.origin().ascii_serialization() };
        for segment in url.path_segments().into_iter().flatten() {
            fixed.push('/');
            let decoded = percent_decode_str(segment).decode_utf8_lossy();
            let is_it =
                |input: &&mut super::Input| input.value == decoded && (!input.is_used || decoded.len() > 3);
            match self.inputs.0.iter_mut().find(is_it) {
                Some(input) => {
                    input.is_used = true;
                    pieces.extend([
                        literal(&std::mem::take(&mut fixed)),
                        format!("encodeURIComponent({})", input.expression()),
                    ]);
                }
                None => fixed += segment,
            }
        }
        let query: Vec<_> = url.query_pairs().into_owned().collect();
        if query.is_empty() {
            fixed += &url[Position::AfterPath..Position::AfterQuery];
            pieces.extend((!fixed.is_empty()).then(|| literal(&fixed)));
        } else {
            pieces
                .extend([literal(&(fixed + "?")), format!("new URLSearchParams({})", self.pairs(&query, 0))]);
        }
        pieces.join(" + ")
    }

    fn header(&mut self, name: &str, value: &str) -> Option<String> {
        let is_form = value.starts_with("multipart/form-data") || value.starts_with("text/html");
        if UNSENT_HEADERS.split_whitespace().any(|unsent| name.starts_with(unsent)) || is_form {
            return None;
        }
        let expression = match (name, value.split_once(' ')) {
            // The browser repeats what it was given for these.
            ("authorization", Some(("Basic" | "Digest" | "Negotiate" | "NTLM", _))) => return None,
            ("authorization", Some((scheme, _))) => {
                format!("{} + tab.getBearerToken()", literal(&format!("{scheme} ")))
            }
            ("authorization", None) => "tab.getBearerToken()".to_owned(),
            ("content-type" | "accept", _) => literal(value),
            _ => {
                let inputs = std::mem::take(&mut self.inputs);
                let expression = self.text(name, value, 2);
                self.inputs = inputs;
                expression
            }
        };
        Some(format!("{}: {expression}", property(name)))
    }
}

fn block(brackets: &str, items: Vec<String>, depth: usize) -> String {
    if items.is_empty() {
        return brackets.to_owned();
    }
    let ((open, close), indent) = (brackets.split_at(1), "  ".repeat(depth));
    format!("{open}\n{indent}  {},\n{indent}{close}", items.join(&format!(",\n{indent}  ")))
}

/// The error says why the task cannot be done by this request alone.
pub(super) fn draft(
    recording: &Recording,
    events: &[DomEvent],
    exchange: &Exchange,
    is_chosen: bool,
) -> Result<Draft> {
    let before = &events[..events.partition_point(|event| event.at <= exchange.at)];
    let page = before.last().map(|event| event.url.as_str()).or(exchange.header("referer"));
    let page = page.and_then(|url| Url::parse(url).ok()).unwrap_or_else(|| recording.site.clone());
    let inputs = Inputs::of(if is_chosen { before } else { events });
    let mut writer = Writer {
        inputs,
        takes_every_field: events.is_empty(),
        obstacle: None,
        sent_at: exchange.at,
        fixed: Vec::new(),
    };
    let body = exchange.has_body.then(|| format!("body: {}", writer.body(exchange)));
    writer.takes_every_field &= !exchange.has_body;
    let address = writer.address(&exchange.url, &page);
    writer.takes_every_field = false;
    let mut fixed = std::mem::take(&mut writer.fixed);
    let names_a_record = exchange.url.path().split('/').any(|segment| segment.parse::<u64>().is_ok());
    fixed.extend(names_a_record.then(|| format!("the id in {}", exchange.url.path())));
    let headers: Vec<String> =
        exchange.headers.iter().filter_map(|(name, value)| writer.header(name, value)).collect();

    let Writer { mut inputs, obstacle, .. } = writer;
    let unsent = inputs.0.iter().find(|input| !input.is_used && !is_chosen);
    let is_idle = !is_chosen && !is_write(&exchange.method) && inputs.0.is_empty();
    let obstacle = (exchange
        .is_volatile()
        .then(|| "the top request has an id that changes with each deployment".to_owned()))
    .or(obstacle)
    .or(unsent.map(|input| format!("the top request does not carry `{}` as it was typed", input.name)))
    .or(is_idle.then(|| "no request changes anything".to_owned()))
    .or((exchange.status >= 400)
        .then(|| format!("the top request was answered with HTTP {}", exchange.status)));
    if let Some(obstacle) = obstacle {
        return Err(Error::usage(obstacle));
    }
    inputs.0.retain(|input| input.is_used);
    let headers = (!headers.is_empty()).then(|| format!("headers: {}", block("{}", headers, 1)));
    let options = [Some(format!("method: {}", literal(&exchange.method))), headers, body];
    let arguments = format!("{address}, {}", block("{}", options.into_iter().flatten().collect(), 0));
    Ok(Draft { code: ending(exchange, &arguments, &inputs), page, inputs, writes: false, fixed })
}

/// Success is an answer of the kind that the recording got.
fn ending(exchange: &Exchange, arguments: &str, inputs: &Inputs) -> String {
    const LED_ELSEWHERE: &str = "throw new Error(`It led to ${response.url}`);";
    if exchange.redirect.is_none() && exchange.response_type.contains("json") && exchange.response_bytes > 4 {
        return format!("return await tab.requestJson({arguments});\n");
    }
    let checks = match &exchange.redirect {
        Some(target) => format!(
            "// A form that is refused comes back, and one that is accepted redirects.\n\
             if (!response.redirected) return {{ success: false, error: await tab.formErrors(response) }};\n\
             const landed = {};\nif (!landed) {LED_ELSEWHERE}",
            path_test("new URL(response.url).pathname", target, inputs)
        ),
        None => format!("if (response.redirected) {LED_ELSEWHERE}"),
    };
    format!(
        "const response = await tab.request({arguments});\n{checks}\nreturn {{ success: true, status: response.status }};\n"
    )
}
