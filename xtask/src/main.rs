//! Development tasks, run as `cargo xtask TASK`. Each task has a file of its own.

mod corpus;
mod cubins;
mod install;
mod process;
mod setup;
mod tools;
mod workspace;

use anyhow::Result;
use clap::Parser;

/// Development tasks for isascope.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install pinned vendor tools and packages under target/, and print where they are
    Setup(setup::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Setup(options) => options.run(),
    }
}
