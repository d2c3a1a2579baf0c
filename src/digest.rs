//! Names for content.

use sha2::{Digest, Sha256};

/// 128 bits, as 32 hexadecimal digits.
const LENGTH: usize = 16;

/// The digest of some bytes.
pub(crate) fn of_bytes(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..LENGTH])
}

/// The digest of a value's JSON, which keeps its fields apart.
pub(crate) fn of(value: &impl serde::Serialize) -> String {
    of_bytes(&serde_json::to_vec(value).expect("digested values have string keys"))
}
