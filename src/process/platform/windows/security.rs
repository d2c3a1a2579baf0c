//! Objects that only this user can open.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_KERNEL_OBJECT,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES,
    SetFileSecurityW, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::{owned, succeeded, wide};

/// Memory that the system allocated for its caller.
struct Local(*mut c_void);

impl Drop for Local {
    fn drop(&mut self) {
        // SAFETY: it is null, or came from a call whose documentation says to free it so.
        unsafe { LocalFree(self.0) };
    }
}

/// A security descriptor: this user owns the object and all that is made in it, and nobody else has a right.
pub(super) struct Private(Local);

impl Private {
    pub(super) fn new() -> io::Result<Self> {
        let user = current_user()?;
        let text = wide(format!("O:{user}D:P(A;OICI;FA;;;{user})"));
        let mut descriptor = Local(null_mut());
        // SAFETY: `text` ends with a zero, and the size is optional.
        succeeded(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor.0,
                null_mut(),
            )
        })?;
        Ok(Self(descriptor))
    }

    /// Valid for as long as `self` is.
    pub(super) fn attributes(&self, is_inherited: bool) -> SECURITY_ATTRIBUTES {
        SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0.0,
            bInheritHandle: is_inherited.into(),
        }
    }

    pub(super) fn apply_to(&self, path: &Path) -> io::Result<()> {
        let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        // SAFETY: the path ends with a zero, and the descriptor is whole.
        succeeded(unsafe { SetFileSecurityW(wide(path).as_ptr(), parts, self.0.0) })
    }
}

pub(super) fn is_ours(object: &impl AsRawHandle) -> io::Result<bool> {
    let (mut owner, mut descriptor) = (null_mut(), Local(null_mut()));
    // SAFETY: the handle is open, and `owner` points into `descriptor`, which outlives its use.
    unsafe {
        let code = GetSecurityInfo(
            object.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor.0,
        );
        if code != 0 {
            return Err(io::Error::from_raw_os_error(code as i32));
        }
        Ok(!owner.is_null() && sid_text(owner)? == current_user()?)
    }
}

fn current_user() -> io::Result<String> {
    // The identifier, of at most 68 bytes, follows the structure that points to it.
    let mut room = [TOKEN_USER::default(); 16];
    let (mut token, mut length) = (null_mut(), 0);
    // SAFETY: the token is open while it is read, and `room` is of the size given and outlives its use.
    unsafe {
        succeeded(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, size) = (owned(token)?, size_of_val(&room) as u32);
        succeeded(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            room.as_mut_ptr().cast(),
            size,
            &mut length,
        ))?;
        sid_text(room[0].User.Sid)
    }
}

/// # Safety
/// `sid` points to a security identifier.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: the call gives a string that ends with a zero, which is read no further.
    unsafe {
        succeeded(ConvertSidToStringSidW(sid, &mut text))?;
        let _freed_last = Local(text.cast());
        let units: Vec<u16> = (0..).map(|index| *text.add(index)).take_while(|unit| *unit != 0).collect();
        Ok(String::from_utf16_lossy(&units))
    }
}
