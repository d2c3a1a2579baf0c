//! `report.html`: one file that opens offline.

use std::path::Path;

use base64::Engine;

use super::Context;
use crate::error::{Error, Kind, Result};
use crate::evidence::Results;

pub(super) fn render(dir: &Path, results: &Results, _context: &Context) -> Result<String> {
    let mut templates = minijinja::Environment::new();
    let dir = dir.to_owned();
    templates.add_function("picture", move |workflow: &str, name: &str| {
        let bytes = std::fs::read(dir.join(workflow).join(name)).unwrap_or_default();
        let kind = mime_guess::from_path(name).first_or_octet_stream();
        format!("data:{kind};base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
    });
    templates
        .render_named_str("report.html", include_str!("report.html"), minijinja::value::Serde(results))
        .map_err(|error| Error::caused_by(Kind::Io, &error))
}
