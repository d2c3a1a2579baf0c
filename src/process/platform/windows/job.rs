//! Job objects: the system's hold on a set of processes, which their children join.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};

use super::{owned, succeeded};

pub(super) struct Job(OwnedHandle);

impl Job {
    /// Under `JOB_OBJECT_LIMIT_ACTIVE_PROCESS` it holds one process.
    pub(super) fn new(flags: JOB_OBJECT_LIMIT) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        limits.BasicLimitInformation.ActiveProcessLimit = 1;
        // SAFETY: a job needs neither attributes nor a name, and `limits` is of the class and size given.
        unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            succeeded(SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            ))?;
            Ok(Self(job))
        }
    }

    pub(super) fn add(&self, process: HANDLE) -> io::Result<()> {
        // SAFETY: the call reads no memory, and fails on a handle that is no process.
        succeeded(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) })
    }

    pub(super) fn has_processes(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: `counts` is of the class and size given.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut counts).cast(),
                size_of_val(&counts) as u32,
                null_mut(),
            );
        }
        counts.ActiveProcesses > 0
    }

    pub(super) fn kill(&self) {
        // SAFETY: the call reads no memory.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}
