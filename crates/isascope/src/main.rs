//! The `isascope` program.

fn main() -> std::process::ExitCode {
    isascope_command::run(std::env::args_os().collect()).into()
}
