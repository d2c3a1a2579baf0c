//! Sheets as people save them, as rows of values.

mod delimited;
mod results;
mod workbook;

use std::path::Path;

pub(crate) use results::results_csv;

use super::params::may_be_thousands;
use super::{Arguments, Routine, Type};
use crate::error::{Error, Result};
use crate::text;

const MAX_MEGABYTES: u64 = 32;
const MAX_ROWS: usize = 200_000;
/// How far down the header may be.
const HEADER_DEPTH: usize = 50;
const LISTED_PROBLEMS: usize = 20;

/// One way to read a file: a worksheet, or text split at one separator.
struct Grid {
    /// Those that are not empty, each with the number that a person sees it under.
    rows: Vec<(usize, Vec<String>)>,
    worksheet: Option<String>,
    /// Semicolons come from places where `1.234` is a thousand and more.
    has_semicolons: bool,
    /// Why it cannot be used, should it be the one with the header.
    flaw: Option<String>,
    /// The cells that hold an error such as `#N/A`, by row number and column.
    errors: Vec<(usize, usize)>,
}

pub(crate) struct Row {
    pub(crate) number: usize,
    pub(crate) values: Arguments,
}

pub(crate) struct Sheet {
    pub(crate) rows: Vec<Row>,
    /// What was passed over.
    pub(crate) notes: Vec<String>,
}

/// `First name`, `first_name` and `firstName` are one heading.
fn bare(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn param_for<'a>(routine: &'a Routine, heading: &str) -> Option<&'a String> {
    let names = || routine.header.params.keys();
    names().find(|name| *name == heading).or_else(|| names().find(|name| bare(name) == bare(heading)))
}

impl Grid {
    /// How many parameters the likeliest header names, and its place.
    fn header(&self, routine: &Routine) -> Option<(usize, usize)> {
        let named = |cells: &[String]| cells.iter().filter(|cell| param_for(routine, cell).is_some()).count();
        let scored = self.rows.iter().take(HEADER_DEPTH).map(|(_, cells)| named(cells)).zip(0..HEADER_DEPTH);
        scored.rev().max_by_key(|(named, _)| *named).filter(|(named, _)| *named > 0)
    }

    /// The last row, if it holds a word for a sum and no other words.
    fn is_total(&self, number: usize) -> bool {
        let Some((_, cells)) = self.rows.last().filter(|(last, _)| *last == number) else { return false };
        let mut words = cells.iter().filter(|cell| cell.contains(char::is_alphabetic)).map(|cell| bare(cell));
        let is_sum = |word: String| {
            ["total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt"].contains(&&*word)
        };
        words.next().is_some_and(is_sum) && words.next().is_none()
    }

    fn has_overlong_row(&self, header: usize) -> bool {
        self.rows[header..].iter().any(|(_, cells)| self.is_overlong(cells, header))
    }

    /// In text, a cell past the last heading is half of a value that was split.
    fn is_overlong(&self, cells: &[String], header: usize) -> bool {
        self.worksheet.is_none() && cells.iter().skip(self.rows[header].1.len()).any(|cell| !cell.is_empty())
    }
}

impl Sheet {
    /// Refuses the whole sheet if any row is wrong.
    pub(crate) fn read(path: &Path, routine: &Routine, worksheet: Option<&str>) -> Result<Self> {
        let bytes = super::read_up_to(path, MAX_MEGABYTES)?;
        Self::parse(&bytes, routine, worksheet)
            .map_err(|error| Error { message: format!("{}: {}", path.display(), error.message), ..error })
    }

    fn parse(bytes: &[u8], routine: &Routine, worksheet: Option<&str>) -> Result<Self> {
        let grids = match bytes {
            [b'P', b'K', 3, 4, ..] => workbook::grids(bytes, worksheet)?,
            [0xd0, 0xcf, ..] => return Err(Error::usage("save it as .xlsx or CSV, with no password")),
            _ => delimited::grids(&text::decode(bytes))?,
        };
        let headed: Vec<_> = grids.iter().filter_map(|grid| Some((grid, grid.header(routine)?))).collect();
        let fitness = |(grid, (named, place)): &&(&Grid, (usize, usize))| {
            (
                *named,
                grid.worksheet.is_none().then(|| (grid.rows[*place].1.len(), !grid.has_overlong_row(*place))),
            )
        };
        let Some(best) = headed.iter().rev().max_by_key(fitness) else {
            let names = Vec::from_iter(routine.header.params.keys().map(String::as_str)).join(", ");
            return Err(Error::usage("no row names the routine's parameters")
                .hint(format!("head the columns {names}")));
        };
        let rivals: Vec<&str> = headed
            .iter()
            .filter(|it| fitness(it) == fitness(&best))
            .filter_map(|it| it.0.worksheet.as_deref())
            .collect();
        if rivals.len() > 1 {
            return Err(Error::usage("several worksheets have these columns")
                .hint(format!("choose one of {} with --worksheet", rivals.join(", "))));
        }
        let (grid, (_, header)) = *best;
        match &grid.flaw {
            Some(flaw) => Err(Error::usage(flaw)),
            None => Self::from_grid(grid, header, routine),
        }
    }

    fn from_grid(grid: &Grid, header: usize, routine: &Routine) -> Result<Self> {
        let headings = &grid.rows[header].1;
        let (columns, notes) = columns(headings, routine)?;
        let (mut rows, mut problems) = (Vec::new(), Vec::new());
        for (number, cells) in
            grid.rows[header + 1..].iter().filter(|(_, cells)| cells.len() < 2 || cells != headings)
        {
            let read = match grid.is_overlong(cells, header) {
                true => Err(Error::usage(
                    "it has more cells than the header: put quotes around a value with a separator",
                )),
                false if grid.is_total(*number) => {
                    Err(Error::usage("it looks like a total: delete it or, if it is data, move it up"))
                }
                false => values(grid, *number, &results::as_given(headings, cells), &columns, routine),
            };
            match read {
                Ok(values) => rows.push(Row { number: *number, values }),
                Err(error) => problems.push(format!("row {number}: {error}")),
            }
        }
        if !problems.is_empty() {
            let error = Error::usage(format!(
                "{} cannot be used, so none was run",
                text::count(problems.len(), "row")
            ));
            problems.truncate(LISTED_PROBLEMS);
            return Err(Error { notes: problems, ..error });
        }
        if rows.is_empty() {
            return Err(Error::usage("there are no rows below the header"));
        }
        Ok(Self { rows, notes })
    }
}

type Columns<'a> = Vec<(usize, &'a String)>;

fn columns<'a>(headings: &[String], routine: &'a Routine) -> Result<(Columns<'a>, Vec<String>)> {
    let (mut columns, mut others): (Columns, Vec<&str>) = Default::default();
    for (column, heading) in headings.iter().enumerate().filter(|(_, heading)| !heading.is_empty()) {
        match param_for(routine, heading) {
            Some(name) if columns.iter().any(|(_, taken)| *taken == name) => {
                return Err(Error::usage(format!("two columns are headed `{name}`")));
            }
            Some(name) => columns.push((column, name)),
            None => others.push(heading),
        }
    }
    for (name, param) in
        routine.header.params.iter().filter(|(name, _)| columns.iter().all(|it| it.1 != *name))
    {
        let misspelt = text::closest(name, others.iter().copied());
        if param.is_required() || misspelt.is_some() {
            let hints = Vec::from_iter(
                misspelt.map(|heading| format!("is it {heading:?}? If not, rename that column")),
            );
            return Err(Error { hints, ..Error::usage(format!("no column is headed `{name}`")) });
        }
    }
    Ok((
        columns,
        others
            .iter()
            .map(|heading| format!("the column {heading:?} is not a parameter, and is left out"))
            .collect(),
    ))
}

fn values(
    grid: &Grid,
    number: usize,
    cells: &[String],
    columns: &Columns,
    routine: &Routine,
) -> Result<Arguments> {
    let mut given = Vec::new();
    for &(column, name) in columns {
        let Some(cell) = cells.get(column).filter(|cell| !cell.is_empty()) else { continue };
        let is_number = matches!(routine.header.params[name].kind, Type::Number | Type::Integer);
        let problem = match () {
            () if grid.errors.binary_search(&(number, column)).is_ok() => "is a spreadsheet's error",
            () if cell.contains(['\u{fffd}', '\0']) => {
                "is not UTF-8: save the sheet as \"CSV UTF-8\" or .xlsx"
            }
            () if is_number && grid.has_semicolons && may_be_thousands(cell, '.') => {
                "may or may not have a thousands separator: write it without one"
            }
            () => {
                given.push((name.clone(), cell.clone()));
                continue;
            }
        };
        return Err(Error::usage(format!("`{name}`, {:?}, {problem}", text::shorten(cell, 60))));
    }
    if given.is_empty() {
        return Err(Error::usage("it has text, but none in the parameters' columns"));
    }
    routine.arguments(&given)
}

fn refuse_if_long(rows: usize) -> Result<()> {
    match rows {
        ..=MAX_ROWS => Ok(()),
        _ => Err(Error::usage(format!("it is past the limit of {MAX_ROWS} rows"))),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn check(params: &str, sheet: impl AsRef<[u8]>) -> Result<Value> {
        let routine =
            Routine::parse(Path::new("r.js"), &format!("/* ---\nparams: {params}\n--- */\nreturn 1"))?;
        Ok(Sheet::parse(sheet.as_ref(), &routine, None)?.rows.iter().map(|row| json!(row.values)).collect())
    }

    const PARAMS: &str = "{ zipCode: {}, price: { type: number } }";

    #[test]
    fn sheets_as_people_save_them_give_the_same_rows() {
        for sheet in [
            "zipCode,price\n007,1.5\n",
            "\u{feff}ZIP Code;Price\r\n007;1,5\r\n",
            "sep=;\nPrices, May;\n;\n\nzip_code; price \n\n007;1,5\n;\n",
            "note\tprice\tzipcode\rx\t1.5\t007",
            "zipCode,price,\n\"=\"\"007\"\"\", \"1.5\",\nzipCode,price,\n",
        ] {
            assert_eq!(
                check(PARAMS, sheet).unwrap(),
                json!([{ "price": 1.5, "zipCode": "007" }]),
                "{sheet:?}"
            );
        }
        assert_eq!(check("{ name: {} }", "Name\nSmith, Jo\n").unwrap(), json!([{ "name": "Smith, Jo" }]));
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for (sheet, reason) in [
            (&b"zipCode;price\n1;1.234\n"[..], "thousands"),
            (b"zipCode,price\n\n1,1,5\n", "row 3: it has more cells"),
            (b"zipCode,price\n\"1,2\n3,4\n", "never closed"),
            (b"zipCode,price\nK\xf6ln,2\n", "not UTF-8"),
            (b"zipCode,prise\n1,2\n", "no column is headed `price`"),
            (b"zipCode,price,Price\n1,2,3\n", "two columns"),
            (b"zipCode,price\n", "no rows"),
            (b"zipCode,price\n1,2\nTotal:,2\n", "row 3: it looks like a total"),
        ] {
            let error = check(PARAMS, sheet).unwrap_err();
            assert!(format!("{error} {:?}", error.notes).contains(reason), "{error:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(8), ..ProptestConfig::default() })]

        #[test]
        fn any_text_survives_any_separator(cell in "[0-9é][a-z,;|\" \n]{0,12}[a-z]", separator in "[,;\t|]") {
            let sheet = format!("zipCode{separator}price\n\"{}\"{separator}2\n", cell.replace('"', "\"\""));
            prop_assert_eq!(check(PARAMS, sheet).unwrap(), json!([{ "price": 2, "zipCode": cell }]));
        }
    }
}
