//! Named pipes: the daemon's door, and the bell of a Node process.

use std::fs::File;
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::ERROR_PIPE_BUSY;
use windows_sys::Win32::Storage::FileSystem::SECURITY_IDENTIFICATION;
use windows_sys::Win32::System::Pipes::WaitNamedPipeW;

use super::security::{Private, is_ours};
use super::{succeeded, wide};

const PIPES: &str = r"\\.\pipe\";
const BUSY_PATIENCE_MS: u32 = 5_000;

/// The daemon's end of a connection.
pub(crate) type Visit = NamedPipeServer;
/// The client's end.
pub(crate) type Call = File;

/// All users share one space of names, so nobody may be able to take this one first.
pub(super) fn fresh_name() -> io::Result<String> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{PIPES}diffproof-{}", hex::encode(random)))
}

/// The other side may learn who calls, but not act as them.
fn open(name: &str) -> io::Result<File> {
    loop {
        match File::options().read(true).write(true).security_qos_flags(SECURITY_IDENTIFICATION).open(name) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => {
                // SAFETY: the name ends with a zero.
                succeeded(unsafe { WaitNamedPipeW(wide(name).as_ptr(), BUSY_PATIENCE_MS) })?;
            }
            opened => return opened,
        }
    }
}

/// Where the daemon of a private folder is found: a file there holds the name of its pipe.
pub(crate) struct Address(PathBuf);

impl Address {
    pub(crate) fn of(dir: &Path) -> io::Result<Self> {
        Ok(Self(dir.join("socket")))
    }

    pub(crate) fn call(&self) -> io::Result<Call> {
        let pipe = open(&std::fs::read_to_string(&self.0)?)?;
        // Anyone can take the name that a killed daemon left, and a request holds secrets.
        if is_ours(&pipe)? { Ok(pipe) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// Only this user can call, and only from this machine.
    pub(crate) fn listen(self) -> io::Result<Door> {
        let name = fresh_name()?;
        let waiting = instance(&name, true)?;
        fs_err::write(&self.0, &name)?;
        Ok(Door { waiting, name, path: self.0 })
    }
}

fn instance(name: &str, is_first: bool) -> io::Result<NamedPipeServer> {
    let private = Private::new()?;
    let mut attributes = private.attributes(false);
    // SAFETY: `attributes`, and the descriptor that it points to, outlive the call.
    unsafe {
        ServerOptions::new()
            .first_pipe_instance(is_first)
            .reject_remote_clients(true)
            .create_with_security_attributes_raw(name, (&raw mut attributes).cast())
    }
}

pub(crate) struct Door {
    /// Each caller uses up one instance of the pipe.
    waiting: NamedPipeServer,
    name: String,
    path: PathBuf,
}

impl Door {
    /// Safe to cancel.
    pub(crate) async fn accept(&mut self) -> io::Result<Visit> {
        self.waiting.connect().await?;
        Ok(std::mem::replace(&mut self.waiting, instance(&self.name, false)?))
    }

    pub(crate) fn can_be_found(&self) -> bool {
        self.path.exists()
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// A connection that carries nothing: the other side answers by closing it.
pub(crate) struct Bell(File);

impl Bell {
    /// The file at `path` stands for the pipe that has that path as its name.
    pub(crate) fn ring(path: &Path) -> io::Result<Self> {
        open(&format!("{PIPES}{}", path.display())).map(Self)
    }

    pub(crate) fn answered_within(mut self, timeout: Duration) -> bool {
        // A read of a pipe has no timeout. The thread ends at the latest with the other side.
        let (answered, answer) = mpsc::channel();
        std::thread::spawn(move || answered.send(self.0.read(&mut [0]).is_ok()));
        answer.recv_timeout(timeout.max(Duration::from_millis(50))).unwrap_or(false)
    }
}
