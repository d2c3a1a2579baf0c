fn main() {
    // The demo embeds this folder, and its macro cannot tell Cargo so.
    println!("cargo::rerun-if-changed=examples/shop");
    // The limits on nesting count on the 8 MiB that Linux and macOS give the main thread. Windows gives 1.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|environment| environment == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
