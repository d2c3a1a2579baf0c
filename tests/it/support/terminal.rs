//! Commands with no terminal, and with a pseudo-terminal of their own.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::Ran;

/// Keeps the command from prompting on the terminal of whoever runs the tests.
pub(super) fn detach(command: &mut Command) {
    // SAFETY: `setsid` is safe to call between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            Ok(())
        });
    }
}

pub(super) fn run(command: &mut Command, answer: &str) -> Ran {
    let (mut screen, device) = open_pair();
    command.stdin(device.try_clone().unwrap()).stdout(device.try_clone().unwrap()).stderr(device);
    // SAFETY: `ioctl` is safe to call between fork and exec, and `detach` has begun a new session by then.
    unsafe {
        command.pre_exec(|| {
            libc::ioctl(0, libc::TIOCSCTTY as _, 0);
            Ok(())
        });
    }
    let mut child = command.spawn().unwrap();
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    writeln!(screen, "{answer}").unwrap();
    let mut shown = Vec::new();
    // Linux reports the other side's closing as an error.
    let _ = screen.read_to_end(&mut shown);
    let stdout = String::from_utf8_lossy(&shown).replace("\r\n", "\n");
    Ran { code: child.wait().unwrap().code(), stdout, stderr: String::new() }
}

fn open_pair() -> (File, File) {
    let (mut screen, mut device) = (0, 0);
    // SAFETY: `openpty` fills in two descriptors, which the files then own. Their clones close on exec.
    let pair = unsafe {
        assert_eq!(
            libc::openpty(
                &mut screen,
                &mut device,
                std::ptr::null_mut(),
                std::ptr::null_mut(),
                std::ptr::null_mut()
            ),
            0
        );
        (File::from_raw_fd(screen), File::from_raw_fd(device))
    };
    (pair.0.try_clone().unwrap(), pair.1.try_clone().unwrap())
}
