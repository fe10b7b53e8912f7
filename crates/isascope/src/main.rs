//! The `isascope` program.

/// The analyses make many small lists, which this allocates far more quickly than the system does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    isascope_command::run(std::env::args_os().collect()).into()
}
