//! Development tasks, run as `cargo xtask TASK`. Each task has a file of its own.

mod bench;
mod corpus;
mod cubins;
mod fixtures;
mod install;
mod measure;
mod process;
mod resources;
mod setup;
mod test;
mod tools;
mod workspace;

use anyhow::Result;
use clap::Parser;

/// Development tasks for isascope.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every test, after installing the vendor's tools and the corpus that they need
    Test(test::Options),
    /// Time a release build beside the vendor's tools
    Bench(bench::Options),
    /// Compare names, registers, shared memory and stack with cuobjdump -res-usage
    Resources(resources::Options),
    /// Compile the samples and the test fixtures again
    Fixtures,
    /// Install pinned vendor tools and packages under target/, and print where they are
    Setup(setup::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test(options) => options.run(),
        Task::Bench(options) => options.run(),
        Task::Resources(options) => options.run(),
        Task::Fixtures => fixtures::run(),
        Task::Setup(options) => options.run(),
    }
}
