//! Each workflow's runs, with their steps, video, network, console and script; and its before and after.

use serde::Serialize;

use super::Context;
use super::media::{self, Media, MediaId, Need};
use crate::evidence::traffic::{self, Body, Exchange, Message};
use crate::evidence::{Attempt, Results, Status, ViewDifference, WorkflowResult};
use crate::report::plan::reasons;
use crate::text::{self, shorten};

/// The HAR and `console.jsonl` have the rest. Failed requests and errors are listed before any are left out.
const MAX_ROWS: usize = 150;
const MAX_ROWS_OF_OTHER_RUNS: usize = 40;
const MAX_TEXT_CHARS: usize = 2000;
const MAX_SCRIPT_CHARS: usize = 100_000;
pub(super) const FILES: [&str; 8] = [
    "replay.spec.ts",
    "trace.zip",
    "network.har",
    "console.jsonl",
    "video.mp4",
    "video.webm",
    "junit.xml",
    "app.log",
];

#[derive(Serialize)]
pub(super) struct Recording<'a> {
    number: usize,
    result: &'a WorkflowResult,
    checks: Vec<String>,
    because: Vec<String>,
    runs: Vec<Run<'a>>,
    differences: Option<String>,
    differs: bool,
    pairs: Vec<Pair<'a>>,
}

#[derive(Serialize)]
struct Pair<'a> {
    view: &'a ViewDifference,
    before: Option<MediaId>,
    after: Option<MediaId>,
}

#[derive(Serialize)]
struct Run<'a> {
    label: String,
    passed: bool,
    attempt: &'a Attempt,
    /// The timeline starts with the first step, as the video does.
    began_ms: u64,
    span_ms: u64,
    pictures: Vec<Option<MediaId>>,
    video: Option<MediaId>,
    requests: Listing<Request>,
    messages: Listing<Message>,
    script: String,
    app_log: String,
    files: Vec<File>,
}

#[derive(Serialize)]
struct Listing<T> {
    rows: Vec<T>,
    total: usize,
}

#[derive(Serialize)]
struct Request {
    method: String,
    url: String,
    status: String,
    is_bad: bool,
    kind: String,
    size: u64,
    started_ms: u64,
    duration_ms: u64,
    sent: Option<String>,
    received: Option<String>,
}

#[derive(Serialize)]
struct File {
    name: &'static str,
    link: String,
    size: u64,
}

/// A browser session's evidence lies beside the report.
pub(super) fn folder_of(result: &WorkflowResult, subfolder: &str) -> String {
    let parts = [".", &result.dir, subfolder];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}

pub(super) fn recording<'a>(
    number: usize,
    result: &'a WorkflowResult,
    results: &Results,
    context: &Context,
    media: &mut Media,
) -> Recording<'a> {
    let mut runs = Vec::new();
    if result.status != Status::NotRun {
        let label = if result.first_attempt.is_some() { "Second attempt" } else { "This change" };
        let need = if result.status == Status::Failed { Need::FailedRun } else { Need::Step };
        runs.push(run(label, &result.attempt, &folder_of(result, ""), need, media));
    }
    if let Some(first) = &result.first_attempt {
        let need = if result.status == Status::Flaky { Need::FailedRun } else { Need::OtherRun };
        runs.push(run(
            "First attempt",
            first,
            &folder_of(result, WorkflowResult::FIRST_ATTEMPT_DIR),
            need,
            media,
        ));
    }
    if let Some(base) = &result.on_base {
        let (label, folder) = (format!("On {}", results.base), folder_of(result, WorkflowResult::BASE_DIR));
        runs.push(run(&label, &base.attempt, &folder, Need::OtherRun, media));
    }
    let mut picture = |name| media.want(&folder_of(result, ""), name, Need::Difference);
    let views = result.differences.iter().flat_map(|differences| &differences.views);
    let planned = context.plan.and_then(|plan| Some((plan, plan.workflow(&result.id)?)));
    Recording {
        number,
        result,
        checks: planned.map(|(_, workflow)| workflow.check_summary()).unwrap_or_default(),
        because: planned.map(|(plan, workflow)| reasons(plan, workflow)).unwrap_or_default(),
        runs,
        differences: result.differences.as_ref().map(|differences| differences.summary()),
        differs: result.differences.as_ref().is_some_and(|differences| !differences.is_empty()),
        pairs: views
            .map(|view| Pair { view, before: picture(&view.before), after: picture(&view.after) })
            .collect(),
    }
}

fn run<'a>(label: &str, attempt: &'a Attempt, folder: &str, need: Need, media: &mut Media) -> Run<'a> {
    let root = media.dir;
    let path_of = |name: &str| format!("{folder}/{name}");
    let files: Vec<File> = FILES
        .into_iter()
        .filter_map(|name| {
            let (_, size) = traffic::file_within(root, &path_of(name))?;
            Some(File { name, link: media::link(&path_of(name)), size })
        })
        .collect();
    let text_of =
        |name| shorten(&text::decode(&traffic::read(root, &path_of(name))), MAX_SCRIPT_CHARS).into_owned();
    // Finding a file there shows that the folder lies inside the evidence.
    let (exchanges, mut messages) = if files.is_empty() {
        Default::default()
    } else {
        (traffic::exchanges(&root.join(folder)), traffic::messages(&root.join(folder)))
    };
    for message in &mut messages {
        message.text = shorten(&message.text, MAX_TEXT_CHARS).into_owned();
    }
    let limit = if need == Need::OtherRun { MAX_ROWS_OF_OTHER_RUNS } else { MAX_ROWS };
    let video = files.iter().find(|file| file.name.starts_with("video."));
    let video_need = if need == Need::Step { Need::Video } else { need };
    let ends = attempt.steps.iter().map(|step| step.started_ms.saturating_add(step.duration_ms));
    let began_ms = attempt.steps.iter().map(|step| step.started_ms).min().unwrap_or_default();
    Run {
        label: label.to_owned(),
        passed: attempt.passed(),
        attempt,
        began_ms,
        span_ms: (ends.max().unwrap_or_default() - began_ms).max(1),
        pictures: (attempt.steps.iter())
            .map(|step| media.want(folder, step.screenshot.as_ref()?, need))
            .collect(),
        video: video.and_then(|video| media.want(folder, video.name, video_need)),
        requests: Listing::of(requests(&exchanges), limit, |request| request.is_bad),
        messages: Listing::of(messages, limit, |message| message.level.ends_with("error")),
        script: text_of("replay.spec.ts"),
        app_log: text_of("app.log"),
        files,
    }
}

impl<T> Listing<T> {
    fn of(mut rows: Vec<T>, limit: usize, is_bad: impl Fn(&T) -> bool) -> Self {
        let (total, bad) = (rows.len(), rows.iter().filter(|row| is_bad(row)).count());
        let mut room = [limit.saturating_sub(bad), limit];
        rows.retain(|row| {
            let room = &mut room[usize::from(is_bad(row))];
            room.checked_sub(1).map(|left| *room = left).is_some()
        });
        Self { rows, total }
    }
}

fn requests(exchanges: &[Exchange]) -> Vec<Request> {
    let origin_of = |url: &str| url::Url::parse(url).ok().map(|url| url.origin().ascii_serialization() + "/");
    let home = exchanges.first().and_then(|first| origin_of(&first.request.url));
    let began = exchanges.iter().filter_map(|exchange| exchange.started_date_time).min();
    let request = |exchange: &Exchange| {
        let Exchange { request, response, .. } = exchange;
        let is_bad = response.status >= 400 || response.failure.is_some();
        let body = |body: &Body| {
            let text = body.text.as_deref().filter(|text| !text.is_empty() && body.encoding.is_none());
            text.map(|text| shorten(text, MAX_TEXT_CHARS).into_owned())
        };
        let local = home.as_ref().and_then(|home| request.url.strip_prefix(home));
        let since = exchange.started_date_time.zip(began).map(|(at, began)| at.duration_since(began));
        let size = if response.content.size > 0 { response.content.size } else { response.transfer_size };
        Request {
            method: request.method.clone(),
            url: shorten(&local.map_or(request.url.clone(), |path| format!("/{path}")), 300).into_owned(),
            status: match (&response.failure, response.status) {
                (_, status @ 1..) => status.to_string(),
                (Some(failure), _) => failure.clone(),
                (None, _) => "no answer".to_owned(),
            },
            is_bad,
            kind: exchange.resource_type.to_lowercase(),
            size: size.try_into().unwrap_or_default(),
            started_ms: since.map_or(0, |since| since.as_millis() as u64),
            duration_ms: exchange.time as u64,
            sent: body(&request.post_data),
            received: body(&response.content).filter(|_| is_bad || exchange.is_call()),
        }
    };
    exchanges.iter().map(request).collect()
}
