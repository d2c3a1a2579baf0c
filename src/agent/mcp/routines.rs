//! Each routine of the library as a tool.

use std::time::Duration;

use serde_json::{Value, json};

use super::Setup;
use super::tool::{Answer, Call, Kind, Param, Tool};
use crate::error::Result;
use crate::ledger::CallOutcome;
use crate::routine::{Batch, Library, Routine, Setting, Status, Type, Window};
use crate::text::shorten;

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_TEXT_CHARACTERS: usize = 80_000;

/// A file that cannot be read is left out; `routine list` says why.
pub(super) fn tools(setup: &Setup) -> Vec<Tool> {
    let routines = Library::around(&setup.dir).into_iter().flat_map(|library| library.all()).flatten();
    routines.filter(|routine| !routine.header.params.contains_key("dir")).map(tool).collect()
}

fn tool(routine: Routine) -> Tool {
    let mut params = Vec::new();
    for (name, param) in &routine.header.params {
        let kind = match param.kind {
            _ if !param.choices.is_empty() => Kind::OneOf(param.choice_texts()),
            Type::String => Kind::Text,
            Type::Number => Kind::Number,
            Type::Integer => Kind::Integer { min: -(1 << 53), max: 1 << 53 },
            Type::Boolean => Kind::Flag,
        };
        params.push(Param {
            is_required: param.is_required(),
            ..Param::optional(name, kind, &param.description)
        });
    }
    if !routine.header.params.contains_key("base_url") {
        params.push(Param::optional(
            "base_url",
            Kind::Url,
            "The running app. Default: the routine's own site.",
        ));
    }
    let name =
        format!("routine_{}", routine.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"));
    let description =
        format!("{} (A routine: it acts on the site each time it is called.)", routine.header.description);
    Tool::new(&name, description.trim_start(), params, move |call| run(&routine, call))
}

fn run(routine: &Routine, call: &Call) -> Result<Answer> {
    let as_text = |name: &String| match call.arguments.get(name)? {
        Value::Null => None,
        Value::String(text) => Some((name.clone(), text.clone())),
        other => Some((name.clone(), other.to_string())),
    };
    let values = routine.arguments(&Vec::from_iter(routine.header.params.keys().filter_map(as_text)))?;
    let (app, setup) = (call.app()?.0, call.setup);
    let setting = Setting {
        window: setup.connect.clone().map_or(Window::Launch { headed: setup.headed }, Window::Connect),
        base_url: app.base_url.filter(|_| !routine.header.params.contains_key("base_url")),
        secrets: app.secrets,
        hosts: app.hosts,
        timeout: TIMEOUT,
        sign_in: Library::around(&setup.dir)?.needed_by(routine)?,
    };
    let report = Batch::once(routine, &setting, values)?;
    let summary = match report.status {
        Status::Done => "done".to_owned(),
        Status::Unknown => {
            format!("unknown: {}. It may have had its effect: ask the person before a retry.", report.message)
        }
        _ => format!("failed: {}", report.message),
    };
    Ok(Answer {
        outcome: if report.status == Status::Done { CallOutcome::Ok } else { CallOutcome::Failed },
        text: format!("{summary}\n{}", shorten(&report.result.to_string(), MAX_TEXT_CHARACTERS)),
        document: json!({ "version": 1, "status": report.status, "message": summary, "result": report.result }),
        summary,
    })
}
