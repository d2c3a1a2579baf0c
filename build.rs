fn main() {
    // The demo embeds this folder, and its macro cannot tell Cargo so.
    println!("cargo::rerun-if-changed=examples/shop");
}
