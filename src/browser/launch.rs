//! Finding Chromium, and starting it on a pipe. It ends by itself when the pipe closes.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::task::spawn_local;

use super::cdp::Connection;
use crate::error::{Error, Result};
use crate::process::{self, Tree};
use crate::text;

const NAMES: [&str; 6] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"];

const FLAGS: [&str; 28] = [
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--allow-pre-commit-input",
    "--force-color-profile=srgb",
    // Redrawing only part of a tile can leave a stale line in a screenshot.
    "--disable-partial-raster",
    "--password-store=basic",
    "--use-mock-keychain",
    // Every workflow has a context of its own, so a spare renderer is mostly started in vain.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PaintHolding,Translate,\
     MediaRouter,DialMediaRouteProvider,GlobalMediaControls,HttpsUpgrades,OptimizationHints,LensOverlay,\
     AutofillServerCommunication,ThirdPartyStoragePartitioning,AvoidUnnecessaryBeforeUnloadCheckSync,\
     SpareRendererForSitePerProcess",
];

const HEADLESS_FLAGS: [&str; 6] = [
    "--headless",
    // Drawing in software costs less than emulating a GPU, which WebGL still gets.
    "--disable-gpu",
    "--hide-scrollbars",
    "--mute-audio",
    "--enable-unsafe-swiftshader",
    // Without a screen the browser would tell pages that there is no mouse.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

const PROFILE_PREFIX: &str = "diffproof-browser-";
/// Locked for as long as its profile is in use.
const LOCK_FILE: &str = "in-use";

/// The source files of Chromium that set up its sandbox on Linux, as its log names them when that fails.
const SANDBOX_SOURCES: [&str; 3] = ["zygote_host_impl_linux.cc", "setuid_sandbox_host.cc", "credentials.cc"];

/// The browser that `DIFFPROOF_BROWSER` names, else the first on PATH, else one where the platform installs them.
pub(crate) fn find() -> Result<PathBuf> {
    match std::env::var_os("DIFFPROOF_BROWSER").filter(|named| !named.is_empty()) {
        Some(named) => which::which(&named).map_err(|_| {
            Error::browser(format!("DIFFPROOF_BROWSER names `{}`, which is not a program", named.display()))
                .hint("set it to the path of Chromium or Chrome, or unset it")
        }),
        None => NAMES
            .map(PathBuf::from)
            .into_iter()
            .chain(process::browser_places())
            .find_map(|name| which::which(name).ok())
            .ok_or_else(|| {
                Error::browser("no browser was found").hint(
                    "install Chromium (on Debian, `sudo apt-get install chromium`), or set DIFFPROOF_BROWSER",
                )
            }),
    }
}

/// A browser that diffproof started. Dropping it ends the browser and deletes its profile.
pub(super) struct Launched {
    _processes: Tree,
    log: std::fs::File,
    _lock: std::fs::File,
    _profile: tempfile::TempDir,
}

impl Launched {
    pub(super) fn start(program: &Path, headed: bool) -> Result<(Self, Rc<Connection>)> {
        let profile = tempfile::Builder::new().prefix(PROFILE_PREFIX).tempdir()?;
        let lock = std::fs::File::create_new(profile.path().join(LOCK_FILE))?;
        lock.lock()?;
        let log = std::fs::File::create_new(profile.path().join("log"))?;
        let mut command = Command::new(program);
        command.args(FLAGS).args(if headed { &[][..] } else { &HEADLESS_FLAGS });
        command.args(process::is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // So that the files which the browser keeps outside its profile go with it.
        command.envs(process::BROWSER_TEMP_VARIABLES.map(|name| (name, profile.path())));
        command.env("BREAKPAD_DUMP_LOCATION", profile.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?);
        let (processes, reader, writer) = process::spawn_on_pipe(&mut command)
            .map_err(|error| Error::browser(format!("could not start `{}`: {error}", program.display())))?;
        let launched = Self { _processes: processes, log, _lock: lock, _profile: profile };
        std::thread::spawn(sweep_profiles);
        Ok((launched, carry(reader, writer)))
    }

    /// Adds the last lines that the browser wrote to the error of a start that failed, and a cure if they show one.
    pub(super) fn explain(mut self, mut error: Error) -> Error {
        let log = process::end_of(&mut self.log).unwrap_or_default();
        let lines: Vec<&str> = log.lines().collect();
        let is_about_sandbox = |line: &&&str| SANDBOX_SOURCES.iter().any(|source| line.contains(source));
        if let Some(line) = lines.iter().find(is_about_sandbox) {
            return Error::browser(format!("{}: its sandbox cannot be set up here", error.message))
                .note(*line)
                .hint("on Debian, run `sudo apt-get install chromium-sandbox`")
                .hint("elsewhere, or in a container, allow unprivileged user namespaces");
        }
        error.notes.extend((!lines.is_empty()).then(|| lines[lines.len().saturating_sub(5)..].join("\n")));
        error
    }
}

/// Deletes the profiles that a killed diffproof left behind.
fn sweep_profiles() {
    for entry in std::fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_abandoned = || {
            let age = entry.metadata().ok()?.modified().ok()?.elapsed().ok()?;
            (age.as_secs() > 60)
                .then(|| std::fs::File::open(entry.path().join(LOCK_FILE)).ok()?.try_lock().ok())?
        };
        if entry.file_name().as_encoded_bytes().starts_with(PROFILE_PREFIX.as_bytes())
            && is_abandoned().is_some()
        {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

/// Messages on the pipe end with a zero byte.
fn carry(
    reader: impl AsyncRead + Unpin + 'static,
    mut writer: impl AsyncWrite + Unpin + 'static,
) -> Rc<Connection> {
    let (connection, mut to_write) = Connection::new();
    spawn_local(async move {
        while let Some(text) = to_write.recv().await {
            if writer.write_all((text + "\0").as_bytes()).await.is_err() {
                break;
            }
        }
    });
    let receiver = connection.clone();
    spawn_local(async move {
        let mut messages = BufReader::with_capacity(1 << 16, reader).split(0);
        while let Ok(Some(message)) = messages.next_segment().await {
            receiver.receive(&text::decode(&message));
        }
        receiver.close();
    });
    connection
}
