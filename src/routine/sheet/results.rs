//! The sheet of a batch's results, which can be given to the next batch as it is.

use crate::error::{Error, Kind, Result};
use crate::routine::params::plain;
use crate::routine::{Routine, RowReport};
use crate::text;

const LAST_HEADINGS: [&str; 3] = ["outcome", "reason", "returned"];

fn is_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r'])
}

/// Text that a spreadsheet would take for a formula gets the apostrophe that keeps it text.
fn inert(cell: String) -> String {
    if is_formula(&cell) { format!("'{cell}") } else { cell }
}

/// A row as it was given, if it is from a sheet of results.
pub(super) fn as_given(headings: &[String], cells: &[String]) -> Vec<String> {
    let is_ours = headings.iter().any(|heading| heading == LAST_HEADINGS[0]);
    let given = |cell: &String| {
        cell.strip_prefix('\'').filter(|rest| is_ours && is_formula(rest)).unwrap_or(cell).to_owned()
    };
    cells.iter().map(given).collect()
}

/// CSV, with the byte-order mark that tells Excel that it is UTF-8.
pub(crate) fn results_csv(routine: &Routine, reports: &[RowReport]) -> Result<Vec<u8>> {
    let failed = |error: csv::Error| Error::caused_by(Kind::Io, &error);
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::from("\u{feff}"));
    let names = || routine.header.params.keys().map(String::as_str);
    writer.write_record(["row"].into_iter().chain(names()).chain(LAST_HEADINGS)).map_err(failed)?;
    for report in reports {
        let values = names().map(|name| report.values.get(name).map(plain).unwrap_or_default());
        let result = if report.result.is_null() { String::new() } else { plain(&report.result) };
        let ending = [
            report.status.name().to_owned(),
            report.message.clone(),
            text::shorten(&result, 10_000).into_owned(),
        ];
        writer
            .write_record([report.row.to_string()].into_iter().chain(values).chain(ending).map(inert))
            .map_err(failed)?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}
