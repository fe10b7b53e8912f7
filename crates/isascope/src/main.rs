//! The `isascope` program.

fn main() -> std::process::ExitCode {
    isascope::command::run(std::env::args_os().collect()).into()
}
