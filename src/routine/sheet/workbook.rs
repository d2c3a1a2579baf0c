//! The worksheets of an xlsx file, as the text that a person sees in their cells.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::{Grid, refuse_if_long};
use crate::error::{Error, Result};

const MAX_UNPACKED_BYTES: u128 = 256 << 20;
const MAX_COLUMNS: usize = 256;

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::usage(format!("it cannot be read as .xlsx: {error}"))
}

/// The visible worksheets, or the one that is named.
pub(super) fn grids(bytes: &[u8], wanted: Option<&str>) -> Result<Vec<Grid>> {
    let unpacked = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?.decompressed_size();
    if unpacked.is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        return Err(Error::usage(format!("it unpacks to more than {} MiB", MAX_UNPACKED_BYTES >> 20)));
    }
    let mut workbook: Xlsx<_> = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let is_wanted = |sheet: &&calamine::Sheet| match wanted {
        Some(wanted) => sheet.name.to_lowercase() == wanted.to_lowercase(),
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    };
    let names: Vec<String> =
        workbook.sheets_metadata().iter().filter(is_wanted).map(|it| it.name.clone()).collect();
    if names.is_empty() {
        return Err(Error::usage("there is no such worksheet")
            .hint(format!("it has {}", workbook.sheet_names().join(", "))));
    }
    names.into_iter().map(|name| grid(&mut workbook, name)).collect()
}

fn grid(workbook: &mut Xlsx<Cursor<&[u8]>>, name: String) -> Result<Grid> {
    let mut reader = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
    let (mut rows, mut errors) = (BTreeMap::<usize, Vec<String>>::new(), Vec::new());
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = shown(cell.get_value(), format.map_or("", |format| format.format_code.as_str()));
        let (number, column) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
        if text.is_empty() || column >= MAX_COLUMNS {
            continue;
        }
        errors.extend(matches!(cell.get_value(), DataRef::Error(_)).then_some((number, column)));
        let cells = rows.entry(number).or_default();
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
        refuse_if_long(rows.len())?;
    }
    errors.sort_unstable();
    Ok(Grid {
        rows: rows.into_iter().collect(),
        worksheet: Some(name),
        has_semicolons: false,
        flaw: None,
        errors,
    })
}

fn shown(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::Int(number) => padded(*number as f64, format),
        DataRef::Float(number) => padded(*number, format),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(moment) => iso(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// To Excel's fifteen digits, with the leading zeros of a format such as `00000`.
fn padded(number: f64, format: &str) -> String {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    let width = if format.bytes().all(|byte| byte == b'0') { format.len() } else { 0 };
    format!("{:0width$}", if number.fract() == 0.0 { number } else { rounded })
}

fn iso(moment: &ExcelDateTime) -> String {
    let seconds = (moment.as_f64() * 86_400.0).round() as i64;
    let clock = |hours: i64| format!("{hours:02}:{:02}:{:02}", seconds / 60 % 60, seconds % 60);
    if moment.is_duration() || seconds < 86_400 {
        return clock(seconds / 3600);
    }
    let (year, month, day, ..) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    if seconds % 86_400 == 0 { date } else { format!("{date}T{}", clock(seconds / 3600 % 24)) }
}
