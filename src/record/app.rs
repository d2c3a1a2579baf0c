//! One app: set up, started, waited for, and torn down.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use url::Url;

use super::address::{self, Address};
use super::coverage::NodeProcesses;
use super::environment::{Environment, unset_secret};
use super::static_site::StaticSite;
use super::{Event, Progress, Recording};
use crate::config::{App, MAP_FILE};
use crate::error::{Error, Result};
use crate::evidence::capture::Mask;
use crate::plan::PlannedApp;
use crate::process::{self, Group};

const DEFAULT_START_TIMEOUT: Duration = Duration::from_secs(120);
/// For `install` and `setup`, which may build the whole app.
pub(super) const PREPARE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const TEARDOWN_TIMEOUT: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(50);
const LINES_OF_OUTPUT: usize = 20;

pub(super) struct RunningApp<'a> {
    pub(super) config: &'a App,
    pub(super) address: Address,
    /// The app's root on disk.
    pub(super) dir: PathBuf,
    pub(super) secrets: BTreeMap<String, String>,
    pub(super) environment: Environment,
    server: Server,
    /// Where its Node processes say what they ran.
    pub(super) node: Option<NodeProcesses>,
    needs_teardown: bool,
    progress: Progress<'a>,
    _run_dir: tempfile::TempDir,
}

enum Server {
    /// Not diffproof's to start or to stop.
    External,
    Static {
        _site: StaticSite,
    },
    Child {
        group: Mutex<Group>,
        log: tempfile::NamedTempFile,
        port: u16,
    },
}

impl<'a> RunningApp<'a> {
    /// `tree` is where the revision's files are.
    pub(super) fn start(
        recording: &Recording<'a>,
        planned: &'a PlannedApp,
        tree: &Path,
        is_observed: bool,
    ) -> Result<Self> {
        let config = &planned.config;
        let from_files = Environment::from_files(config, recording.repo.root().ok(), recording.progress)?;
        let declared_url =
            config.url.as_ref().map(|url| address::parse(&from_files.expand(url))).transpose()?;
        let external = recording.base_url.cloned().or(declared_url);
        let port = match &external {
            Some(url) => url.port_or_known_default().unwrap_or_default(),
            None => claim_port(config)?,
        };
        let base =
            external.clone().map_or_else(|| address::parse(&format!("http://localhost:{port}")), Ok)?;
        let run_dir = tempfile::Builder::new().prefix("diffproof-run-").tempdir()?;
        let environment = from_files.for_start(config, port, run_dir.path());
        let is_set = |name: &String| Some((name.clone(), environment.secret(name)?));
        let mut app = Self {
            config,
            address: Address::new(
                config,
                planned.base_path.as_deref(),
                base,
                external.is_some(),
                &environment,
            )?,
            dir: tree.join(&config.root),
            secrets: recording.secrets.iter().filter_map(is_set).collect(),
            environment,
            server: Server::External,
            node: (is_observed && external.is_none() && config.static_dir.is_none())
                .then(NodeProcesses::new)
                .transpose()?,
            needs_teardown: recording.base_url.is_none(),
            progress: recording.progress,
            _run_dir: run_dir,
        };
        app.require_secrets(recording)?;
        if !app.dir.is_dir() {
            return Err(Error::config(format!(
                "the app's root, {}, is not a folder of this revision",
                config.root
            ))
            .hint(format!("correct `root:` in {MAP_FILE}")));
        }
        if let Some(setup) = config.setup.as_ref().filter(|_| app.needs_teardown) {
            app.run_step("setup", setup, PREPARE_TIMEOUT)?;
        }
        if external.is_none() {
            app.server = app.serve(port, planned.client_routed)?;
        }
        app.wait_until_ready()?;
        Ok(app)
    }

    fn require_secrets(&mut self, recording: &Recording) -> Result<()> {
        let scripts = recording
            .workflows
            .iter()
            .filter(|workflow| workflow.app == self.config.root)
            .filter_map(|workflow| workflow.script.as_ref());
        for script in scripts {
            if let Some(name) = recording
                .secrets
                .iter()
                .find(|name| !self.secrets.contains_key(*name) && script.source.contains(*name))
            {
                self.needs_teardown = false;
                return Err(unset_secret(name).note(format!("{} reads it", script.path)));
            }
        }
        Ok(())
    }

    pub(super) fn shell(&self, line: &str) -> Command {
        let mut command = process::shell(line, &self.dir);
        command.envs(&self.environment.0);
        command
    }

    fn run_step(&self, key: &str, line: &str, timeout: Duration) -> Result<()> {
        run_step(key, line, self.shell(line), timeout, &self.secrets, self.progress)
    }

    fn serve(&self, port: u16, client_routed: bool) -> Result<Server> {
        // `setup` may have taken minutes.
        refuse_held(port)?;
        if let Some(dir) = &self.config.static_dir {
            let served = self.dir.join(dir);
            if !served.is_dir() {
                return Err(Error::app(format!("the `static` folder {dir} is not in {}", self.config.root))
                    .hint(format!("correct it in {MAP_FILE}, or build it in `setup:`")));
            }
            return Ok(Server::Static { _site: StaticSite::serve(&served, port, client_routed)? });
        }
        let line = self.config.start.as_ref().ok_or_else(|| {
            Error::config(format!("nothing says how to start the app at {}", self.config.root))
                .hint(format!("give it `start:`, `static:` or `url:` under `apps` in {MAP_FILE}; `diffproof init` writes a first one"))
        })?;
        // Your own dev server there would answer for the base with the head's code.
        let second_port = self.ready_url().and_then(|url| url.port());
        if let Some(held) =
            second_port.filter(|port| line.contains(&port.to_string()) && process::is_listening(*port))
        {
            return Err(Error::app(format!(
                "port {held} is already in use, and `start` runs a server on it"
            ))
            .hint("stop the program that holds it"));
        }
        (self.progress)(Event::Doing(format!("start: {line} (port {port})")));
        let log = tempfile::NamedTempFile::new()?;
        let mut command = self.shell(line);
        self.node.iter().for_each(|node| node.attach(&mut command));
        command.stdin(Stdio::null()).stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
        Ok(Server::Child { group: Mutex::new(Group::spawn(&mut command)?), log, port })
    }

    fn wait_until_ready(&self) -> Result<()> {
        let timeout = match (&self.server, self.config.start_timeout) {
            (Server::Static { .. }, _) => return Ok(()),
            (_, Some(timeout)) => timeout,
            (Server::External, None) => DEFAULT_START_TIMEOUT / 8,
            (Server::Child { .. }, None) => DEFAULT_START_TIMEOUT,
        };
        let deadline = Instant::now() + timeout;
        let base = &self.address.base;
        match self.ready_url() {
            // A second server, which may have no page at `/`.
            Some(url) if url.origin() != base.origin() => {
                self.wait_for(&url, url.path() != "/", deadline, timeout)?;
                self.wait_for(base, false, deadline, timeout)
            }
            Some(url) => self.wait_for(&url, true, deadline, timeout),
            None => self.wait_for(base, false, deadline, timeout),
        }
    }

    fn ready_url(&self) -> Option<Url> {
        let base = &self.address.base;
        let typed = self.environment.expand(self.config.ready.as_deref()?);
        // The second server is `start`'s, so it is not there beside an app that is already running.
        let is_started = self.needs_teardown;
        let url = base.join(&typed).unwrap_or_else(|_| base.clone());
        (is_started || url.origin() == base.origin()).then_some(url)
    }

    fn wait_for(&self, url: &Url, must_succeed: bool, deadline: Instant, timeout: Duration) -> Result<()> {
        let mut last = "nothing is listening".to_owned();
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            process::check_interrupt()?;
            if let Some(ending) = self.ending() {
                return Err(self
                    .with_output(Error::app(format!("the app {ending} before it answered at {url}")))
                    .hint(format!(
                        "run `start` by hand in {} to see why; it must stay in the foreground",
                        self.config.root
                    )));
            }
            match status_of(url, left.min(Duration::from_secs(30))) {
                // Without `ready`, an error page is for the workflows to judge; only a proxy's own errors mean "not yet".
                Ok(status) if status < 400 || (!must_succeed && !(502..=504).contains(&status)) => {
                    return Ok(());
                }
                Ok(status) => last = format!("it answers {status}"),
                Err(ureq::Error::Timeout(_)) => {}
                Err(error) => last = error.to_string(),
            }
            std::thread::sleep(POLL);
        }
        let error =
            Error::app(format!("the app was not ready at {url} after {} s: {last}", timeout.as_secs_f32()));
        let announced = announced_port(&self.output()).filter(|&port| Some(port) != url.port());
        Err(match (&self.server, announced) {
            (Server::External, _) => error.hint("start the app, or correct the URL"),
            (_, Some(port)) => self.with_output(error).hint(format!(
                "it names port {port}: in {MAP_FILE}, set `port: {port}`, or make `start` listen on $PORT"
            )),
            _ => self.with_output(error).hint(format!(
                "in {MAP_FILE}, make `start` listen on $PORT (or set `port:`), or raise `start_timeout`"
            )),
        })
    }

    pub(super) fn is_static(&self) -> bool {
        matches!(self.server, Server::Static { .. })
    }

    /// How the app's process ended, if it has.
    fn ending(&self) -> Option<String> {
        let Server::Child { group, .. } = &self.server else { return None };
        let mut group = group.lock().unwrap_or_else(PoisonError::into_inner);
        let status = group.status()?;
        (!status.success() || !group.is_alive()).then(|| format!("ended ({status})"))
    }

    /// Why the app is no longer there, if it is not.
    pub(super) fn death(&self) -> Option<Error> {
        let Server::Child { port, .. } = &self.server else { return None };
        // A development server closes its port for a moment when it restarts.
        let is_silent = || {
            (0..20).all(|_| {
                !process::is_listening(*port) && {
                    std::thread::sleep(POLL);
                    true
                }
            })
        };
        let ending = self.ending().or_else(|| {
            is_silent().then(|| self.ending().unwrap_or_else(|| "stopped listening".to_owned()))
        })?;
        Some(self.with_output(Error::app(format!("the app {ending} during the run"))))
    }

    /// What the app has printed, with its secrets masked.
    pub(super) fn output(&self) -> String {
        let Server::Child { log, .. } = &self.server else { return String::new() };
        let output = log.reopen().ok().and_then(|mut file| process::end_of(&mut file).ok());
        masked(&output.unwrap_or_default(), &self.secrets)
    }

    fn with_output(&self, error: Error) -> Error {
        with_last_lines(error, &self.output())
    }
}

impl Drop for RunningApp<'_> {
    fn drop(&mut self) {
        self.server = Server::External;
        if let Some(teardown) = self.config.teardown.as_ref().filter(|_| self.needs_teardown)
            && let Err(error) =
                process::despite_interrupt(|| self.run_step("teardown", teardown, TEARDOWN_TIMEOUT))
        {
            (self.progress)(Event::Warning(error.message));
        }
    }
}

/// Runs the command `line` of the map's key `key`, which must succeed.
pub(super) fn run_step(
    key: &str,
    line: &str,
    mut command: Command,
    timeout: Duration,
    secrets: &BTreeMap<String, String>,
    progress: Progress,
) -> Result<()> {
    progress(Event::Doing(format!("{key}: {line}")));
    let finished = process::run(&mut command, b"", timeout)?;
    let ending = match finished.status {
        _ if finished.succeeded() => return Ok(()),
        Some(status) => format!("failed ({status})"),
        None => format!("did not end within {} s", timeout.as_secs()),
    };
    let output = masked(&format!("{}{}", finished.stdout, finished.stderr), secrets);
    Err(with_last_lines(Error::app(format!("`{key}: {line}` {ending}")), &output)
        .hint(format!("run it by hand to see why, or correct it in {MAP_FILE}")))
}

pub(super) fn masked(output: &str, secrets: &BTreeMap<String, String>) -> String {
    Mask::new(secrets).mask(&anstream::adapter::strip_str(output).to_string()).into_owned()
}

fn with_last_lines(error: Error, output: &str) -> Error {
    let lines: Vec<_> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| crate::text::shorten(line, 300))
        .collect();
    match &lines[lines.len().saturating_sub(LINES_OF_OUTPUT)..] {
        [] => error,
        last => error.note(format!("its last output:\n{}", last.join("\n"))),
    }
}

/// The port of the last local address that a server has printed.
fn announced_port(output: &str) -> Option<u16> {
    let (_, after) = output.rsplit_once("//localhost:").or_else(|| output.rsplit_once("//127.0.0.1:"))?;
    after.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

fn claim_port(config: &App) -> Result<u16> {
    match config.port.filter(|port| *port != 0) {
        Some(port) => refuse_held(port).map(|()| port),
        None => process::free_port(),
    }
}

fn refuse_held(port: u16) -> Result<()> {
    if !process::is_listening(port) {
        return Ok(());
    }
    Err(Error::app(format!("port {port} is already in use, and whatever holds it is not the app under test"))
        .hint(format!("stop that program, or remove `port:` from {MAP_FILE} and start the app on $PORT")))
}

pub(super) fn http_agent(url: &Url, timeout: Duration) -> ureq::Agent {
    process::enable_tls();
    let mut config = ureq::Agent::config_builder()
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .max_redirects(0);
    if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        config = config.proxy(None);
    }
    config.build().new_agent()
}

fn status_of(url: &Url, timeout: Duration) -> Result<u16, ureq::Error> {
    let response = http_agent(url, timeout).get(url.as_str()).header("accept", "text/html, */*").call()?;
    Ok(response.status().as_u16())
}
