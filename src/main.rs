fn main() -> std::process::ExitCode {
    hwtutor::cli::main()
}
