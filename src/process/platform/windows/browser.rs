//! Where Chromium is installed, and how it is handed its protocol pipe.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::process::Command;

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};

use super::security::Private;
use super::{Tree, fresh_name, owned, turn_to_spawn, wide};

const BUFFER_BYTES: u32 = 1 << 16;

/// What tells the browser where to keep its temporary files.
pub(crate) const BROWSER_TEMP_VARIABLES: [&str; 2] = ["TMP", "TEMP"];

/// Where a browser that is not on PATH would be. Edge, which comes with the system, is last.
pub(crate) fn browser_places() -> Vec<PathBuf> {
    let folders = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"].map(std::env::var_os);
    let programs = [
        r"Google\Chrome\Application\chrome.exe",
        r"Chromium\Application\chrome.exe",
        r"Microsoft\Edge\Application\msedge.exe",
    ];
    let places = |program| folders.iter().flatten().map(move |folder| Path::new(folder).join(program));
    programs.into_iter().flat_map(places).collect()
}

/// Starts a browser that inherits two pipes: it blocks on reading one while it writes to the other.
pub(crate) fn spawn_on_pipe(command: &mut Command) -> io::Result<(Tree, NamedPipeClient, NamedPipeClient)> {
    let turn = turn_to_spawn();
    let ((writer, its_input), (reader, its_output)) = (pair()?, pair()?);
    // A handle has the same number in the process that inherits it.
    let [input, output] = [&its_input, &its_output].map(|end| end.as_raw_handle().addr());
    command.arg(format!("--remote-debugging-io-pipes={input},{output}"));
    Ok((Tree::in_turn(command, &turn)?, reader, writer))
}

/// Our end, and a blocking end to be inherited. An anonymous pipe cannot be used asynchronously.
fn pair() -> io::Result<(NamedPipeClient, OwnedHandle)> {
    let (name, private) = (fresh_name()?, Private::new()?);
    // SAFETY: the name ends with a zero, and the attributes outlive the call.
    let theirs = unsafe {
        owned(CreateNamedPipeW(
            wide(&name).as_ptr(),
            PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
            PIPE_REJECT_REMOTE_CLIENTS,
            1,
            BUFFER_BYTES,
            BUFFER_BYTES,
            0,
            &private.attributes(true),
        ))?
    };
    Ok((ClientOptions::new().open(name)?, theirs))
}
