//! The cryptography behind every HTTPS request of this process.

/// Call it before making a client.
pub(crate) fn enable_tls() {
    #[expect(
        deprecated,
        reason = "it lacks only post-quantum algorithms, and is the one that this crate builds"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // An error only means that it is there already.
    let _ = provider.install_default();
}
