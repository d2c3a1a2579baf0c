//! `diffproof run`

use std::io::{IsTerminal, Read};
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::{Exit, Output};
use crate::config::Allow;
use crate::daemon::{self, BrowserChoice, Client, Request, RunReport, RunRequest};
use crate::error::{Error, Result};
use crate::evidence::Failure;
use crate::home::Home;
use crate::report::style::{BAD, WAIT, paint};
use crate::sandbox::AppAccess;
use crate::text::{self, printable};

const MAX_SCRIPT_BYTES: u64 = 4 << 20;

/// Run one script in the sandbox, with Playwright's `page` and `expect`
#[derive(clap::Args)]
#[command(after_help = "\
Look first, then act:
  echo \"const p = await browser.getPage('main'); await p.goto('http://localhost:3000');
        console.log((await p.snapshotForAI()).full)\" | diffproof run
  echo \"const p = await browser.getPage('main'); await p.locator('aria-ref=e3').click()\" | diffproof run

A page from `browser.getPage(name)` stays open between runs. The global `page` is new for each run,
and in a session stays for all its steps.")]
pub(super) struct Args {
    /// The script [default: standard input]
    file: Option<PathBuf>,
    /// End the script after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Record the script as a step of this session
    #[arg(long, value_name = "ID", conflicts_with_all = ["connect", "headed"])]
    session: Option<String>,
    /// The step's name [default: the script's]
    #[arg(long, value_name = "NAME", requires = "session")]
    step: Option<String>,
    #[command(flatten)]
    target: Target,
}

/// The app and the browser, for a run or a session.
#[derive(clap::Args)]
pub(super) struct Target {
    /// What relative URLs resolve against
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base_url: Option<Url>,
    /// Use a Chrome that was started with --remote-debugging-port, with its tabs and its cookies
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = "http://127.0.0.1:9222")]
    connect: Option<String>,
    /// Show the browser's window
    #[arg(long, conflicts_with = "connect")]
    headed: bool,
    /// The default, accepted for commands written for Canary
    #[arg(long, hide = true, conflicts_with = "headed")]
    headless: bool,
    /// An environment variable that scripts may read as `secrets.NAME`, besides those in the map
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
}

impl Target {
    pub(super) fn browser(&self) -> Result<BrowserChoice> {
        Ok(match &self.connect {
            Some(address) => BrowserChoice::Connect(address.clone()),
            None => BrowserChoice::Launch {
                program: std::path::absolute(crate::browser::find()?)?,
                headed: self.headed,
            },
        })
    }

    pub(super) fn app(&self) -> Result<(AppAccess, Vec<Allow>)> {
        let (app, allow) = daemon::access_from_map(&std::env::current_dir()?, &self.secret)?;
        Ok((AppAccess { base_url: self.base_url.clone(), ..app }, allow))
    }
}

#[derive(serde::Serialize)]
struct Document {
    version: u32,
    passed: bool,
    output: Vec<String>,
    #[serde(flatten)]
    report: RunReport,
}

fn seconds(typed: &str) -> Result<Duration, &'static str> {
    let seconds = typed.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, above 0 and up to a day")
}

fn web_address(typed: &str) -> Result<Url, &'static str> {
    Url::parse(typed)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))
        .ok_or("expected a URL such as http://localhost:3000")
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let file = args.file.as_ref().filter(|file| file.as_os_str() != "-");
    let path = file.map_or("<stdin>".to_owned(), |file| file.display().to_string());
    let script =
        RunRequest { path, source: read_script(file)?, timeout: args.timeout, app: args.target.app()?.0 };
    let request = match args.session {
        Some(session) => {
            let named_by_file =
                || file.and_then(|file| file.file_stem()).map(|stem| stem.display().to_string());
            Request::Step {
                script,
                session,
                name: args.step.or_else(named_by_file).unwrap_or("Step".to_owned()),
            }
        }
        None => Request::Run { script, browser: args.target.browser()? },
    };

    let mut printed = Vec::new();
    let report =
        Client::new(&Home::locate()?)?.ask(&request, |is_error, line| match (is_error, output.json) {
            (true, _) => output.progress(&printable(line)),
            (false, true) => printed.push(line.to_owned()),
            (false, false) => output.line(&printable(line)),
        })?;
    for failure in &report.failures {
        output.progress(&describe(failure, paint(BAD, format!("error[{}]", failure.kind.name()))));
    }
    for finding in &report.findings {
        output
            .progress(&describe(finding, paint(WAIT, format!("fails the session[{}]", finding.kind.name()))));
    }
    let passed = report.failures.is_empty();
    if output.json {
        output.report(&Document { version: 1, passed, output: printed, report }, String::new)?;
    }
    Ok(if passed { Exit::Passed } else { Exit::Failed })
}

fn read_script(file: Option<&PathBuf>) -> Result<String> {
    let reader: Box<dyn Read> = match file {
        Some(file) => Box::new(fs_err::File::open(file)?),
        None if std::io::stdin().is_terminal() => {
            return Err(Error::usage("there is no script to run").hint("name a file, or pipe a script in"));
        }
        None => Box::new(std::io::stdin()),
    };
    let mut bytes = Vec::new();
    if reader.take(MAX_SCRIPT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_SCRIPT_BYTES {
        return Err(Error::usage(format!("the script is larger than {} MB", MAX_SCRIPT_BYTES >> 20)));
    }
    Ok(text::decode(&bytes).into_owned())
}

pub(super) fn describe(failure: &Failure, label: String) -> String {
    let mut shown = format!("{label}: {}", printable(&failure.message));
    shown.extend(
        failure.source.iter().map(|at| format!("\n  --> {}:{}:{}", printable(&at.path), at.line, at.column)),
    );
    shown.extend(failure.log.iter().map(|line| format!("\n  = note: {}", printable(line))));
    shown
}
