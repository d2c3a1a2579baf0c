//! `routine run` and `batch`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, json};
use url::Url;

use crate::cli::options::web_url;
use crate::cli::{Exit, Output};
use crate::daemon::access_from_map;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::report::style::{BAD, paint};
use crate::routine::{
    Batch, Library, Repeat, Routine, RowReport, Setting, Sheet, Status, Window, results_csv,
};
use crate::text::printable;

const LISTED_ROWS: usize = 20;

/// Run a routine once, and print what it returns
#[derive(clap::Args)]
pub(super) struct Run {
    /// Its file, or its name in the library
    routine: String,
    /// A parameter's value
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = assignment)]
    arguments: Vec<(String, String)>,
    #[command(flatten)]
    place: Place,
}

/// Run a routine for each row of a CSV or xlsx sheet, and never twice for one row
#[derive(clap::Args)]
pub(super) struct RunSheet {
    /// Its file, or its name in the library
    routine: String,
    /// A column for each parameter
    sheet: PathBuf,
    /// The worksheet, where several have the columns
    #[arg(long, value_name = "NAME")]
    worksheet: Option<String>,
    /// Check every row and say which would run, with no browser
    #[arg(long)]
    dry_run: bool,
    /// Start at most this many rows a second; 0.1 is one in ten seconds
    #[arg(long, value_name = "ROWS", value_parser = positive)]
    rate: Option<f64>,
    /// Run rows again on purpose: all of them, or those that are `unknown`
    #[arg(long, value_name = "ROWS", num_args = 0..=1, default_missing_value = "all", value_parser = ["all", "unknown"])]
    repeat: Option<String>,
    /// The CSV file of results [default: one in DIFFPROOF_HOME]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
struct Place {
    /// What the routine's `url` resolves against [default: its `site`]
    #[arg(long, value_name = "URL", value_parser = web_url)]
    base_url: Option<Url>,
    /// Use a new tab of a Chrome that was started with --remote-debugging-port, with its cookies
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = "http://127.0.0.1:9222")]
    connect: Option<String>,
    /// Show the browser's window
    #[arg(long, conflicts_with = "connect")]
    headed: bool,
    /// Sign the fresh browser in with this routine first [default: the routine's `needs`]
    #[arg(long, value_name = "ROUTINE", conflicts_with = "connect")]
    needs: Option<String>,
    /// An environment variable that routines may read as `secrets.NAME`, besides those in the map
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    /// Give up on one run after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = positive)]
    timeout: f64,
}

fn assignment(typed: &str) -> Result<(String, String), &'static str> {
    typed
        .split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("expected NAME=VALUE")
}

fn positive(typed: &str) -> Result<f64, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|number| (0.001..=86_400.0).contains(number))
        .ok_or("expected a number from 0.001 to 86400")
}

impl Place {
    fn setting(&self, routine: &Routine, library: &Library) -> Result<Setting> {
        let (app, _) = access_from_map(&std::env::current_dir()?, &self.secret)?;
        Ok(Setting {
            window: self.connect.clone().map_or(Window::Launch { headed: self.headed }, Window::Connect),
            base_url: self.base_url.clone(),
            secrets: app.secrets,
            hosts: app.hosts,
            timeout: Duration::from_secs_f64(self.timeout),
            sign_in: match &self.needs {
                Some(name) => Some(library.find(name)?),
                None => library.needed_by(routine)?,
            },
        })
    }
}

pub(super) fn run(args: &Run, library: &Library, output: Output) -> Result<Exit> {
    let routine = library.find(&args.routine)?;
    let values = routine.arguments(&args.arguments)?;
    let report = Batch::once(&routine, &args.place.setting(&routine, library)?, values)?;
    let passed = report.status == Status::Done;
    if !passed {
        output.progress(&format!(
            "{}: {}",
            paint(BAD, format!("error[{}]", report.status.name())),
            printable(&report.message)
        ));
    }
    if report.status == Status::Unknown {
        output.progress("  = help: it may have had its effect, so look at the site before you run it again");
    }
    if passed || output.json {
        let document = json!({
            "version": 1, "passed": passed, "status": report.status, "message": report.message, "result": report.result,
        });
        output.report(&document, || printable(&format!("{:#}", report.result)))?;
    }
    Ok(if passed { Exit::Passed } else { Exit::Failed })
}

fn results_path(args: &RunSheet, routine: &Routine) -> Result<PathBuf> {
    let Some(out) = &args.out else {
        let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
        return Ok(Home::locate()?.data_dir("batches")?.join(format!(
            "{}-{time}-{}.csv",
            routine.name,
            std::process::id()
        )));
    };
    let is_same = |other: &Path| {
        crate::process::real_path(out)
            .is_ok_and(|out| crate::process::real_path(other).is_ok_and(|other| out == other))
    };
    if is_same(&args.sheet) || is_same(&routine.path) {
        return Err(Error::usage("--out would replace the sheet or the routine").hint("name another file"));
    }
    if out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx")) {
        return Err(Error::usage("the results are written as CSV").hint("end --out in .csv"));
    }
    Ok(out.clone())
}

pub(super) fn batch(args: &RunSheet, library: &Library, output: Output) -> Result<Exit> {
    let routine = library.find(&args.routine)?;
    let sheet = Sheet::read(&args.sheet, &routine, args.worksheet.as_deref())?;
    let progress = |line: &str| output.progress(&printable(line));
    sheet.notes.iter().for_each(|note| progress(&format!("note: {note}")));
    let batch = Batch {
        routine: &routine,
        setting: &args.place.setting(&routine, library)?,
        repeat: match args.repeat.as_deref() {
            None => Repeat::Nothing,
            Some("unknown") => Repeat::Unknown,
            Some(_) => Repeat::All,
        },
        interval: args.rate.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(1.0 / rate)),
        progress: &progress,
    };
    let rehearsed = batch.rehearse(&sheet.rows)?;
    if args.dry_run {
        if args.out.is_some() {
            fs_err::write(results_path(args, &routine)?, results_csv(&routine, &rehearsed)?)?;
        }
        show(&rehearsed, None, output)?;
        return Ok(Exit::Passed);
    }
    let path = results_path(args, &routine)?;
    let mut file = fs_err::File::create(&path)?;
    crate::process::catch_interrupts();
    let (reports, stopped) = batch.run(&sheet.rows)?;
    file.write_all(&results_csv(&routine, &reports)?)?;
    if let Some(error) = stopped {
        return Err(error.note(format!("{}; the results are in {}", tally(&reports), path.display())));
    }
    show(&reports, Some(&path), output)?;
    let has = |status: Status| reports.iter().any(|report| report.status == status);
    Ok(match () {
        () if has(Status::Failed) => Exit::Failed,
        () if has(Status::Unknown) => Exit::Waiting,
        () => Exit::Passed,
    })
}

fn counts(reports: &[RowReport]) -> [(&'static str, usize); 5] {
    Status::ALL.map(|status| (status.name(), reports.iter().filter(|report| report.status == status).count()))
}

fn tally(reports: &[RowReport]) -> String {
    let present = counts(reports).into_iter().filter(|(_, count)| *count > 0);
    Vec::from_iter(present.map(|(name, count)| format!("{count} {name}"))).join(", ")
}

/// A dry run has no file of results.
fn show(reports: &[RowReport], results: Option<&Path>, output: Output) -> Result<()> {
    let counted: Map<_, _> =
        counts(reports).into_iter().map(|(name, count)| (name.to_owned(), count.into())).collect();
    let document = json!({ "version": 1, "dry_run": results.is_none(), "counts": counted, "results": results, "rows": reports });
    output.report(&document, || {
        let notable = reports.iter().filter(|it| results.is_none() || matches!(it.status, Status::Failed | Status::Unknown));
        let line = |it: &RowReport| format!("row {} {} {} {}", it.row, it.status.name(), json!(it.values), it.message);
        let mut lines: Vec<String> = notable.take(LISTED_ROWS).map(|it| line(it).trim_end().to_owned()).collect();
        lines.push(match results {
            Some(path) => format!("{}. The results are in {}", tally(reports), path.display()),
            None => format!("Every row is valid: {}. Without --dry-run, those that are not-run will run.", tally(reports)),
        });
        if reports.iter().any(|report| report.status == Status::Unknown) {
            lines.push("Look on the site for each unknown row. Delete from the sheet those that are there, and run the rest with `--repeat unknown`.".to_owned());
        }
        printable(&lines.join("\n"))
    })
}
