//! What the viewer answers.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::{Path, RawQuery, Request, State};
use axum::response::{Html, IntoResponse, Redirect, Response};
use http::{HeaderValue, StatusCode, header};
use indexmap::IndexSet;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::json;
use tower_http::services::ServeFile;

use super::Site;
use super::search::Fields;
use crate::error::Error;
use crate::evidence::traffic::file_within;
use crate::evidence::{LCOV_FILE, REPORT_FILE, RESULTS_FILE, Status};
use crate::ledger::{Listed, WorkflowSummary};
use crate::report::html::{is_evidence_file, templates};

const PAGE_SIZE: usize = 50;
const MAX_HISTORY: usize = 200;
const MAX_TAGS: usize = 20;
const MAX_TAG_CHARS: usize = 40;
const MAX_NOTE_CHARS: usize = 4000;
/// Evidence holds what the app under test wrote, so it gets no origin from which to call the viewer.
const EVIDENCE_POLICY: &str = "sandbox allow-scripts allow-downloads";

pub(super) enum Refusal {
    NotFound,
    TooLong,
    Broken(Error),
}

type Answer = Result<Response, Refusal>;
type Shared = State<Arc<Site>>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, text) = match self {
            Self::NotFound => (
                StatusCode::NOT_FOUND,
                "Nothing is here. Open the address that `diffproof view` printed.".into(),
            ),
            Self::TooLong => (
                StatusCode::BAD_REQUEST,
                format!(
                    "Not saved: the limits are {MAX_TAGS} tags of {MAX_TAG_CHARS} characters, \
                     and a note of {MAX_NOTE_CHARS}."
                ),
            ),
            Self::Broken(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.message),
        };
        (status, text).into_response()
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    listed: &'a Listed,
    has_report: bool,
}

impl<'a> From<&'a Listed> for Row<'a> {
    fn from(listed: &'a Listed) -> Self {
        Self { listed, has_report: listed.dir.as_ref().is_some_and(|dir| dir.join(REPORT_FILE).is_file()) }
    }
}

impl Site {
    fn page(&self, template: &str, context: serde_json::Value) -> Answer {
        Ok(Html(templates::render(&self.templates, template, Serde(context))?).into_response())
    }

    fn go_to(&self, path: &str) -> Answer {
        Ok(Redirect::to(&format!("{}{path}", self.root)).into_response())
    }

    fn find(&self, id: i64) -> Result<Listed, Refusal> {
        self.ledger.listed(id)?.ok_or(Refusal::NotFound)
    }
}

pub(super) async fn list(State(site): Shared, RawQuery(query): RawQuery) -> Answer {
    let query = Fields::parse(&query.unwrap_or_default());
    let all = site.ledger.catalogue()?;
    let found: Vec<&Listed> = all.iter().filter(|listed| query.select(listed)).collect();
    let pages = found.len().div_ceil(PAGE_SIZE).max(1);
    let page = query.get("page").and_then(|page| page.parse().ok()).unwrap_or(1).clamp(1, pages);
    let rows = found.iter().skip((page - 1) * PAGE_SIZE).take(PAGE_SIZE).map(|listed| Row::from(*listed));
    let is_just_deleted = |listed: &&Listed| {
        listed.deleted_at.is_some() && query.get("deleted") == Some(&listed.id.to_string())
    };
    let context = json!({
        "query": query,
        "filters": query.filters(),
        "rows": Vec::from_iter(rows),
        "found": found.len(),
        "is_empty": all.is_empty(),
        "page": page,
        "pages": pages,
        "just_deleted": all.iter().find(is_just_deleted),
        "repos": BTreeSet::from_iter(all.iter().flat_map(|listed| &listed.repo)),
        "branches": BTreeSet::from_iter(all.iter().flat_map(|listed| &listed.branch)),
        "tags": BTreeSet::from_iter(all.iter().flat_map(|listed| &listed.tags)),
    });
    site.page("list.html", context)
}

pub(super) async fn recording(State(site): Shared, Path(id): Path<i64>, RawQuery(query): RawQuery) -> Answer {
    let listed = site.find(id)?;
    let is_saved = query.as_deref() == Some("saved");
    let context = json!({ "row": Row::from(&listed), "is_saved": is_saved, "max_note": MAX_NOTE_CHARS });
    site.page("recording.html", context)
}

/// One workflow of one repository, in every run that recorded it.
pub(super) async fn history(State(site): Shared, RawQuery(query): RawQuery) -> Answer {
    let query = Fields::parse(&query.unwrap_or_default());
    let (repo, id) = (query.get("repo"), query.get("workflow").ok_or(Refusal::NotFound)?);
    let all = site.ledger.catalogue()?;
    let is_wanted = |workflow: &WorkflowSummary| workflow.id == id && workflow.status != Status::NotRun;
    let runs = all.iter().filter(|listed| listed.repo.as_deref() == repo && listed.deleted_at.is_none());
    let runs = runs.filter_map(|listed| {
        let number = listed.workflows().iter().position(is_wanted)?;
        Some(json!({ "row": Row::from(listed), "number": number, "workflow": listed.workflows()[number] }))
    });
    site.page(
        "history.html",
        json!({ "id": id, "repo": repo, "runs": Vec::from_iter(runs.take(MAX_HISTORY)) }),
    )
}

pub(super) async fn annotate(State(site): Shared, Path(id): Path<i64>, form: String) -> Answer {
    site.find(id)?;
    let form = Fields::parse(&form);
    let tags = form.get("tags").unwrap_or_default().split(',').map(str::trim).filter(|tag| !tag.is_empty());
    let tags = Vec::from_iter(tags.collect::<IndexSet<_>>());
    let note = crate::text::with_lf(form.get("note").unwrap_or_default());
    let has_long_tag = tags.iter().any(|tag| tag.chars().count() > MAX_TAG_CHARS);
    if has_long_tag || tags.len() > MAX_TAGS || note.chars().count() > MAX_NOTE_CHARS {
        return Err(Refusal::TooLong);
    }
    site.ledger.annotate(id, &tags, &note)?;
    site.go_to(&format!("/recordings/{id}?saved"))
}

/// The form holds the filters of the list to go back to.
pub(super) async fn delete(State(site): Shared, Path(id): Path<i64>, form: String) -> Answer {
    site.ledger.set_deleted(site.find(id)?.id, true)?;
    site.go_to(&format!("/?deleted={id}&{}", filters_in(&form)))
}

pub(super) async fn restore(State(site): Shared, Path(id): Path<i64>, form: String) -> Answer {
    site.ledger.set_deleted(site.find(id)?.id, false)?;
    site.go_to(&format!("/?{}", filters_in(&form)))
}

fn filters_in(form: &str) -> String {
    Fields::parse(Fields::parse(form).get("filters").unwrap_or_default()).filters()
}

pub(super) async fn file(
    State(site): Shared,
    Path((id, name)): Path<(i64, String)>,
    request: Request,
) -> Answer {
    // A folder named with `--out` may hold other files too.
    let is_evidence =
        [REPORT_FILE, RESULTS_FILE, LCOV_FILE].contains(&name.as_str()) || is_evidence_file(&name);
    let dir = site.find(id)?.dir.filter(|_| is_evidence);
    let (path, _) = dir.and_then(|dir| file_within(&dir, &name)).ok_or(Refusal::NotFound)?;
    let mut response = ServeFile::new(path).try_call(request).await.map_err(Error::from)?.into_response();
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(EVIDENCE_POLICY));
    if [".ts", ".har", ".jsonl", ".log", ".info"].iter().any(|ending| name.ends_with(ending)) {
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    }
    Ok(response)
}
