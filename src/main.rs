fn main() -> std::process::ExitCode {
    diffproof::main()
}
