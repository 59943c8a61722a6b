fn main() -> std::process::ExitCode {
    yourcall::main()
}
