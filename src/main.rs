fn main() -> std::process::ExitCode {
    nodeplan::run()
}
