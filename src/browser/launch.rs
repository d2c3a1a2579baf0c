//! Finding Chromium, and starting it on a pipe. It ends by itself when the pipe closes.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::task::spawn_local;

use super::cdp::Connection;
use crate::error::{Error, Result};
use crate::process::{self, socket};
use crate::text;

const NAMES: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const FLAGS: [&str; 27] = [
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
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PaintHolding,Translate,\
     MediaRouter,DialMediaRouteProvider,GlobalMediaControls,HttpsUpgrades,OptimizationHints,LensOverlay,\
     AutofillServerCommunication,ThirdPartyStoragePartitioning,AvoidUnnecessaryBeforeUnloadCheckSync",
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

/// The browser that `DIFFPROOF_BROWSER` names, else the first on PATH.
pub(crate) fn find() -> Result<PathBuf> {
    match std::env::var_os("DIFFPROOF_BROWSER").filter(|named| !named.is_empty()) {
        Some(named) => which::which(&named).map_err(|_| {
            Error::browser(format!("DIFFPROOF_BROWSER names `{}`, which is not a program", named.display()))
                .hint("set it to the path of Chromium or Chrome, or unset it")
        }),
        None => NAMES.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
            Error::browser("no browser was found").hint(
                "install Chromium (on Debian, `sudo apt-get install chromium`), or set DIFFPROOF_BROWSER",
            )
        }),
    }
}

/// A browser that diffproof started. Dropping it ends the browser and deletes its profile.
pub(super) struct Launched {
    child: Child,
    /// Locked for as long as the profile is in use.
    log: std::fs::File,
    _profile: tempfile::TempDir,
}

impl Launched {
    pub(super) fn start(program: &Path, headed: bool) -> Result<(Self, Rc<Connection>)> {
        let profile = tempfile::Builder::new().prefix(PROFILE_PREFIX).tempdir()?;
        let log = std::fs::File::create_new(profile.path().join("in-use"))?;
        log.lock()?;
        let mut command = Command::new(program);
        command.args(FLAGS).args(if headed { &[][..] } else { &HEADLESS_FLAGS });
        command.args(process::is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // So that the files which the browser keeps outside its profile go with it.
        command.env("TMPDIR", profile.path()).env("BREAKPAD_DUMP_LOCATION", profile.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?);
        let (child, pipe) = socket::spawn_on_pipe(&mut command)
            .map_err(|error| Error::browser(format!("could not start `{}`: {error}", program.display())))?;
        let launched = Self { child, log, _profile: profile };
        std::thread::spawn(sweep_profiles);
        Ok((launched, carry(tokio::net::UnixStream::from_std(pipe)?)))
    }

    /// The last lines that the browser wrote.
    pub(super) fn last_words(&mut self) -> String {
        let log = process::end_of(&mut self.log).unwrap_or_default();
        let lines: Vec<&str> = log.lines().collect();
        lines[lines.len().saturating_sub(5)..].join("\n")
    }
}

impl Drop for Launched {
    fn drop(&mut self) {
        socket::kill_with_group(&mut self.child);
    }
}

/// Deletes the profiles that a killed diffproof left behind.
fn sweep_profiles() {
    for entry in std::fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_abandoned = || {
            let age = entry.metadata().ok()?.modified().ok()?.elapsed().ok()?;
            (age.as_secs() > 60)
                .then(|| std::fs::File::open(entry.path().join("in-use")).ok()?.try_lock().ok())?
        };
        if entry.file_name().as_encoded_bytes().starts_with(PROFILE_PREFIX.as_bytes())
            && is_abandoned().is_some()
        {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

/// Messages on the pipe end with a zero byte.
fn carry(pipe: tokio::net::UnixStream) -> Rc<Connection> {
    let (connection, mut to_write) = Connection::new();
    let (reader, mut writer) = pipe.into_split();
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
