//! Reaching the daemon, and starting it if need be.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::protocol::{Envelope, Reply, build, daemon_dir};
use super::{Request, RunReport};
use crate::config::{Allow, MAP_FILE, Map};
use crate::error::{Error, Kind, Result};
use crate::evidence::{Failure, FailureKind};
use crate::home::Home;
use crate::process::{self, Address, Call};
use crate::routine::Library;
use crate::sandbox::AppAccess;
use crate::text;

const START_TIMEOUT: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(5);

pub(crate) struct Client {
    home: Home,
    dir: PathBuf,
    address: Address,
}

type Replies = std::io::Lines<BufReader<Call>>;

impl Client {
    pub(crate) fn new(home: &Home) -> Result<Self> {
        let dir = daemon_dir(home)?;
        Ok(Self { home: home.clone(), address: Address::of(&dir)?, dir })
    }

    /// `print` gets each line of a script's output, and whether it is for standard error.
    pub(crate) fn ask(&self, request: &Request, print: impl FnMut(bool, &str)) -> Result<RunReport> {
        let mut request = request.clone();
        if let Request::Run { script, .. } | Request::Step { script, .. } = &mut request {
            script.source = Library::around(&std::env::current_dir()?)?.link(&script.source)?;
        }
        let (started, mut daemon) = (Instant::now(), None::<Child>);
        while started.elapsed() < START_TIMEOUT {
            if let Some(replies) = self.submit(&request)? {
                return follow(replies, print);
            }
            // A daemon that finds another one still there gives way, and is started again.
            match daemon.as_mut().map(Child::try_wait).transpose()? {
                Some(None) => {}
                Some(Some(status)) if !status.success() => break,
                _ => daemon = Some(self.spawn()?),
            }
            std::thread::sleep(POLL);
        }
        let log = fs_err::read(self.dir.join("log")).unwrap_or_default();
        if log.is_empty() {
            // On a full disk the daemon cannot say why it ended, and this write can.
            fs_err::write(self.dir.join("log"), "\n")?;
        }
        Err(Error::new(Kind::Io, "the daemon did not start")
            .note(text::decode(&log))
            .hint("run `diffproof stop`, and try again"))
    }

    /// Returns whether there was a daemon to ask.
    pub(crate) fn ask_if_running(&self, request: &Request) -> Result<bool> {
        Ok(self.submit(request)?.map(|replies| follow(replies, |_, _| {})).transpose()?.is_some())
    }

    /// Returns once the daemon has gone, and whether there was one.
    pub(crate) fn stop(&self) -> Result<bool> {
        let was_running = self.ask_if_running(&Request::Stop)?;
        if was_running {
            std::fs::File::open(self.dir.join("lock"))?.lock()?;
        }
        Ok(was_running)
    }

    /// None if no daemon took the request.
    fn submit(&self, request: &Request) -> Result<Option<Replies>> {
        let Ok(mut stream) = self.address.call() else { return Ok(None) };
        let envelope = Envelope { build: build()?, request: serde_json::value::to_raw_value(request)? };
        let sent = stream.write_all((serde_json::to_string(&envelope)? + "\n").as_bytes());
        let mut replies = BufReader::new(stream).lines();
        Ok((sent.is_ok() && replies.next().is_some_and(|line| line.is_ok())).then_some(replies))
    }

    fn spawn(&self) -> Result<Child> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["internal", "daemon"]).env("DIFFPROOF_HOME", &self.home.data).current_dir("/");
        let log = std::fs::File::options().create(true).append(true).open(self.dir.join("log"))?;
        Ok(process::spawn_detached(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log))?)
    }
}

fn follow(replies: Replies, mut print: impl FnMut(bool, &str)) -> Result<RunReport> {
    for line in replies.map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Reply::Print { is_error, text }) => print(is_error, &text),
            Ok(Reply::Done(report)) => return Ok(report),
            Ok(Reply::Failed(error)) => return Err(error),
            Ok(Reply::Accepted) | Err(_) => {}
        }
    }
    Ok(RunReport {
        failures: vec![Failure::new(FailureKind::BrokeOff, "the daemon went away")],
        ..RunReport::default()
    })
}

/// The secrets, hosts and excuses of the map in or above `dir`, if there is one. `extra` names more secrets.
pub(crate) fn access_from_map(dir: &Path, extra: &[String]) -> Result<(AppAccess, Vec<Allow>)> {
    let map = match map_root(dir).map(|root| root.join(MAP_FILE)).filter(|file| file.is_file()) {
        Some(file) => Map::parse(&text::decode(&fs_err::read(file)?))?,
        None => Map::default(),
    };
    let mut access = AppAccess::default();
    for name in map.secrets.iter().chain(extra) {
        let value =
            std::env::var(name).ok().or_else(|| map.apps.iter().find_map(|app| app.env.get(name).cloned()));
        if value.is_none() && extra.contains(name) {
            return Err(
                Error::usage(format!("the secret {name} is not set")).hint(format!("export {name}=…"))
            );
        }
        access.secrets.extend(value.map(|value| (name.clone(), value)));
    }
    for hosts in map.apps.into_iter().map(|app| app.hosts) {
        access.hosts.first_party.extend(hosts.first_party);
        access.hosts.block.extend(hosts.block);
        access.hosts.only.extend(hosts.only);
    }
    Ok((access, map.allow))
}

/// The folder that holds the map, or would.
pub(super) fn map_root(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|dir| dir.join(MAP_FILE).is_file() || dir.join(".git").exists())
}
