//! Local sockets: the daemon's door, and the bell of a Node process.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tokio::net::UnixListener;

/// The shortest limit among the platforms on the length of a socket's path.
const MAX_SOCKET_PATH: usize = 100;

/// The daemon's end of a connection.
pub(crate) type Visit = tokio::net::UnixStream;
/// The client's end.
pub(crate) type Call = UnixStream;

/// Where the daemon of a private folder is found.
pub(crate) struct Address(PathBuf);

impl Address {
    /// In the folder, unless that path would be too long for a socket.
    pub(crate) fn of(dir: &Path) -> io::Result<Self> {
        let inside = dir.join("socket");
        if inside.as_os_str().len() <= MAX_SOCKET_PATH {
            return Ok(Self(inside));
        }
        let name = hex::encode(&Sha256::digest(dir.as_os_str().as_encoded_bytes())[..8]);
        let elsewhere = Path::new("/tmp").join(format!("diffproof-{name}"));
        super::private_dir(&elsewhere)?;
        Ok(Self(elsewhere.join("socket")))
    }

    pub(crate) fn call(&self) -> io::Result<Call> {
        UnixStream::connect(&self.0)
    }

    /// Only this user can call.
    pub(crate) fn listen(self) -> io::Result<Door> {
        let _ = std::fs::remove_file(&self.0);
        let door = Door { listener: UnixListener::bind(&self.0)?, path: self.0 };
        super::set_mode(&door.path, 0o600)?;
        Ok(door)
    }
}

pub(crate) struct Door {
    listener: UnixListener,
    path: PathBuf,
}

impl Door {
    /// Safe to cancel.
    pub(crate) async fn accept(&mut self) -> io::Result<Visit> {
        Ok(self.listener.accept().await?.0)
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
pub(crate) struct Bell(UnixStream);

impl Bell {
    pub(crate) fn ring(path: &Path) -> io::Result<Self> {
        UnixStream::connect(path).map(Self)
    }

    pub(crate) fn answered_within(mut self, timeout: Duration) -> bool {
        // macOS refuses a timeout once the other side has closed, and the read then returns at once.
        let _ = self.0.set_read_timeout(Some(timeout.max(Duration::from_millis(1))));
        self.0.read(&mut [0]).is_ok()
    }
}
