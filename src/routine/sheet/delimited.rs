//! CSV, read once for each separator that it may have. The header decides between them.

use super::{Grid, refuse_if_long};
use crate::error::{Error, Kind, Result};

/// A last line, which a quote that is never closed swallows.
const END: &str = "\u{1}end";

pub(super) fn grids(text: &str) -> Result<Vec<Grid>> {
    let text = format!("{}\n{END}", crate::text::with_lf(text).replace('\r', "\n"));
    b",;\t|".iter().map(|separator| grid(&text, *separator)).collect()
}

fn grid(text: &str, separator: u8) -> Result<Grid> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|error| Error::caused_by(Kind::Usage, &error))?;
        let (byte, line) = record.position().map_or((0, 0), |at| (at.byte() as usize, at.line() as usize));
        let blank_lines = text.as_bytes()[byte..].iter().take_while(|byte| **byte == b'\n').count();
        let cells: Vec<String> = record.iter().map(tidy).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            rows.push((line + blank_lines, cells));
            refuse_if_long(rows.len())?;
        }
    }
    let unclosed = rows.pop().filter(|(_, cells)| *cells != [END]);
    let flaw = unclosed.map(|(number, _)| format!("row {number} opens a quote that is never closed"));
    Ok(Grid { rows, worksheet: None, has_semicolons: separator == b';', flaw, errors: Vec::new() })
}

/// Without padding, Excel's `="007"` for keeping zeros, or quotes that follow a space.
fn tidy(cell: &str) -> String {
    let opened = cell.strip_prefix("=\"").or_else(|| cell.strip_prefix(" \""));
    let quoted =
        opened.and_then(|rest| rest.trim_end().strip_suffix('"')).filter(|inner| !inner.contains('"'));
    quoted.unwrap_or(cell).trim().to_owned()
}
