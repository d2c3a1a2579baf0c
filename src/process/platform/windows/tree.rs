//! A child and its descendants, as a job.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::job::Job;
use super::{owned, succeeded};

/// How long killed processes get to let go of their files, which cannot be deleted until then.
const DYING: Duration = Duration::from_secs(5);

/// In the shell of Git for Windows, so that one map serves every platform. Its installer leaves it off PATH.
pub(crate) fn shell_line(line: &str) -> Command {
    let beside_git = which::which("git").ok().and_then(|git| {
        let is_installation = |dir: &&std::path::Path| dir.join(r"cmd\git.exe").is_file();
        git.ancestors().find(is_installation).map(|dir| dir.join(r"bin\sh.exe")).filter(|sh| sh.is_file())
    });
    let mut command = Command::new(beside_git.unwrap_or_else(|| "sh".into()));
    // That shell reads every backslash between quotes as an escape, unlike other programs of Windows.
    command.arg("-c").raw_arg(format!("\"{}\"", line.replace('\\', r"\\").replace('"', "\\\"")));
    command
}

/// Held while a child starts. Every child inherits every inheritable handle, whoever it was meant for.
pub(super) fn turn_to_spawn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Killed when dropped.
pub(crate) struct Tree {
    leader: Child,
    job: Job,
}

impl Tree {
    /// It ends with diffproof, however that ends: the system then closes the job's only handle.
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::in_turn(command, &turn_to_spawn())
    }

    pub(super) fn in_turn(command: &mut Command, _turn: &MutexGuard<()>) -> io::Result<Self> {
        let job = Job::new(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
        // Suspended, so that it starts nothing before it is in the job.
        let leader = command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let tree = Self { leader, job };
        tree.job.add(tree.leader.as_raw_handle())?;
        resume(tree.leader.id())?;
        Ok(tree)
    }

    /// How the first process ended, if it has.
    pub(crate) fn status(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }

    /// Whether any process is left.
    pub(crate) fn is_alive(&mut self) -> bool {
        self.status().is_none() || self.job.has_processes()
    }

    /// With Ctrl-Break, which needs a console and the group's leader. Without them, it is killed.
    pub(crate) fn ask_to_end(&mut self) {
        // SAFETY: the call reads no memory, and the leader is a child that leads its own group.
        if self.status().is_some()
            || unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, self.leader.id()) } == 0
        {
            self.job.kill();
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.job.kill();
        let _ = self.leader.kill();
        let killed = Instant::now();
        while self.is_alive() && killed.elapsed() < DYING {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

/// The standard library keeps the handle of a child's first thread to itself, so the thread is looked up.
fn resume(process: u32) -> io::Result<()> {
    let mut entry = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: each handle is open while it is used, and `entry` states its own size.
    unsafe {
        let threads = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        succeeded(Thread32First(threads.as_raw_handle(), &mut entry))?;
        while entry.th32OwnerProcessID != process {
            succeeded(Thread32Next(threads.as_raw_handle(), &mut entry))?;
        }
        let thread = owned(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        succeeded((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}
