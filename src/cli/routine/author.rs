//! `routine record`, `rank` and `new`

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;
use url::Url;

use crate::cli::options::web_url;
use crate::cli::{Exit, Output};
use crate::error::{Error, Result};
use crate::report::style::{BOLD, paint};
use crate::routine::{self, Library, Ranked, Recording, Window, Wishes};
use crate::text::{count, printable, shell_word};

/// Record what is clicked, typed and sent in a tab, until Ctrl-C or until the tab closes
#[derive(clap::Args)]
pub(super) struct Record {
    /// The page to open [default with --connect: the latest tab]
    #[arg(value_parser = web_url, required_unless_present = "connect")]
    url: Option<Url>,
    /// The HAR file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Record in a Chrome that was started with --remote-debugging-port
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = "http://127.0.0.1:9222")]
    connect: Option<String>,
    /// Open a fresh browser's window, which is the default
    #[arg(long, conflicts_with = "connect")]
    headed: bool,
}

/// Show the requests of a recording, or of any HAR file, that most likely did the task
#[derive(clap::Args)]
pub(super) struct Rank {
    recording: PathBuf,
    /// How many to show
    #[arg(long, value_name = "N", default_value = "5")]
    top: usize,
}

/// Write a routine from a recording
#[derive(clap::Args)]
pub(super) struct New {
    recording: PathBuf,
    /// The file to write [default: in routines/, named after the recording]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What the routine does, for lists and agents
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Send this request of `routine rank` instead of the top one
    #[arg(long, value_name = "N", conflicts_with = "dom")]
    request: Option<usize>,
    /// Click through the page instead of sending a request
    #[arg(long)]
    dom: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub(super) fn record(args: Record, output: Output) -> Result<Exit> {
    // A path that cannot be written is found before the person does the task.
    let folder = std::path::absolute(&args.out)?.parent().map(PathBuf::from).unwrap_or_default();
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    crate::process::catch_interrupts();
    let window = args.connect.map_or(Window::Launch { headed: true }, Window::Connect);
    let har = routine::record(&window, args.url.as_ref(), |url| {
        output.progress(&format!("Recording {}. Do the task once, then press Ctrl-C here.", printable(url)));
    })?;
    let length = |list: &serde_json::Value| list.as_array().map_or(0, Vec::len);
    let (requests, events) = (length(&har["log"]["entries"]), length(&har["log"]["_diffproof"]["events"]));
    if requests + events == 0 {
        let url = har["log"]["_diffproof"]["url"].as_str().unwrap_or_default();
        return Err(Error::usage(format!("nothing happened in the tab at {url}"))
            .hint("if the task was done in another tab, name its URL, and work in the tab that opens"));
    }
    file.write_all(&serde_json::to_vec_pretty(&har)?)?;
    file.persist(&args.out).map_err(|error| error.error)?;
    output.report(
        &json!({ "version": 1, "path": args.out, "requests": requests, "events": events }),
        || {
            let (requests, events, path) =
                (count(requests, "request"), count(events, "event"), args.out.to_string_lossy());
            format!("Recorded {events} and {requests}. Next: diffproof routine new {}", shell_word(&path))
        },
    )?;
    Ok(Exit::Passed)
}

pub(super) fn rank(args: &Rank, output: Output) -> Result<Exit> {
    let recording = Recording::load(&args.recording)?;
    let (mut ranked, total) = (routine::rank(&recording), recording.request_count());
    ranked.truncate(args.top);
    let explain = |(index, it): (usize, &Ranked)| {
        let request = paint(BOLD, format!("{} {}", it.method, it.url));
        let mut shown = format!("\n{}. {request} ({}), score {}\n", index + 1, it.status, it.score);
        shown.extend(it.signals.iter().map(|signal| format!("   {:+4}  {}\n", signal.points, signal.signal)));
        shown
    };
    output.report(&json!({ "version": 1, "total": total, "requests": ranked }), || {
        let explained: String = ranked.iter().enumerate().map(explain).collect();
        format!("The top {} of {}:\n{explained}", ranked.len(), count(total, "request"))
    })?;
    Ok(Exit::Passed)
}

pub(super) fn new(args: New, library: &Library, output: Output) -> Result<Exit> {
    let stem = args.recording.file_stem().unwrap_or_default().to_string_lossy();
    let path = args.out.unwrap_or_else(|| library.folders[0].join(format!("{stem}.js")));
    if path.exists() && !args.force {
        return Err(Error::usage(format!("{} exists", path.display()))
            .hint("add --force to replace it, or choose --out"));
    }
    let description = args.description.unwrap_or_else(|| stem.replace(['-', '_'], " "));
    let wishes = Wishes { description, request: args.request, dom_only: args.dom };
    let written = routine::write(&Recording::load(&args.recording)?, &path, &wishes)?;
    path.parent().map(fs_err::create_dir_all).transpose()?;
    fs_err::write(&path, &written.source)?;
    output.report(&json!({ "version": 1, "routine": written.routine, "notes": written.notes }), || {
        format!("Wrote {}{}", super::describe(&written.routine), printable(&written.notes.join("\n")))
    })?;
    Ok(Exit::Passed)
}
