//! This process, its console's events, and the copies of it that serve as the daemon and the sandbox.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{EXCEPTION_STACK_OVERFLOW, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
};
use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_ACTIVE_PROCESS, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, GetCurrentProcess,
    TerminateProcess,
};

use super::job::Job;
use super::{succeeded, turn_to_spawn};

pub(crate) use std::env::current_exe as own_executable;

/// Chromium's sandbox works for an administrator too.
pub(crate) fn is_root() -> bool {
    false
}

/// This program again, with no environment but what the system's libraries need, and deaf to Ctrl-C.
pub(crate) fn bare_copy() -> io::Result<Command> {
    let mut command = Command::new(own_executable()?);
    command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    command.current_dir("/").creation_flags(CREATE_NEW_PROCESS_GROUP);
    Ok(command)
}

/// Starts a command that outlives its parent's terminal, with a hidden console for its own children.
pub(crate) fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    let _turn = turn_to_spawn();
    // Whoever reads our output to its end would otherwise wait for that child too.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call reads no memory, and fails on a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    match command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        // We are in a job that lets nobody leave.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            command.creation_flags(flags).spawn()
        }
        spawned => spawned,
    }
}

/// Leaves this process unable to start another, or to raise a crash dialog. Windows has no limit on open files.
pub(crate) fn confine_self() {
    if let Ok(job) = Job::new(JOB_OBJECT_LIMIT_ACTIVE_PROCESS | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION) {
        // SAFETY: `GetCurrentProcess` takes no arguments and cannot fail.
        let _ = job.add(unsafe { GetCurrentProcess() });
    }
}

/// Running out of stack ends this process with the exit code 2. Running out of memory passes every handler by.
pub(crate) fn exit_2_on_abort() -> io::Result<()> {
    unsafe extern "system" fn handle(exception: *mut EXCEPTION_POINTERS) -> i32 {
        // SAFETY: the system passes a whole record.
        unsafe {
            if (*(*exception).ExceptionRecord).ExceptionCode == EXCEPTION_STACK_OVERFLOW {
                TerminateProcess(GetCurrentProcess(), 2);
            }
        }
        EXCEPTION_CONTINUE_SEARCH
    }
    // SAFETY: the handler is a plain function, which lives as long as the process.
    succeeded((!unsafe { AddVectoredExceptionHandler(1, Some(handle)) }.is_null()).into())
}

/// Completes when the user or the system asks this process to end, at any time after this call.
pub(crate) fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupted, mut broken, mut closed) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupted.recv() => {}
            _ = broken.recv() => {}
            _ = closed.recv() => {}
        }
    })
}
