//! Development tasks, run as `cargo xtask TASK`. Each task has a file of its own.

mod amd_fixtures;
mod amd_resources;
mod amdgpu;
mod bench;
mod corpus;
mod cubins;
mod fixtures;
mod folder;
mod fuzz;
mod hsacos;
mod install;
mod kernels;
mod learn;
mod line_fixtures;
mod measure;
mod notices;
mod page;
mod process;
mod python;
mod recorded;
mod release_check;
mod reports;
mod resources;
mod samples;
mod setup;
mod test;
mod tools;
mod verify;
mod words;
mod workspace;

use anyhow::Result;
use clap::Parser;

/// Development tasks for isascope.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every test, after installing the vendor's tools and the corpus that they need
    Test(test::Options),
    /// Lint and type-check the report page, and test it in headless Chromium and Firefox
    Page,
    /// Time a release build beside its peers
    Bench(bench::Options),
    /// The floor that a benchmark times
    #[command(hide = true)]
    Inflate { wheel: std::path::PathBuf },
    /// Fuzz the parsers, for ten minutes each
    Fuzz(fuzz::Options),
    /// Install each package outside the checkout, and run it
    ReleaseCheck(release_check::Options),
    /// Compare names, registers, shared memory and stack with cuobjdump -res-usage or llvm-readelf
    Resources(resources::Options),
    /// Compile the samples and the test fixtures again
    Fixtures {
        /// Only those for AMD
        #[arg(long)]
        amd: bool,
        /// Only those with source lines
        #[arg(long, conflicts_with = "amd")]
        lines: bool,
        /// Only nvdisasm's blocks and live registers for them
        #[arg(long, conflicts_with_all = ["amd", "lines"])]
        flow: bool,
        /// Only NVIDIA's samples
        #[arg(long, conflicts_with_all = ["amd", "lines", "flow"])]
        samples: bool,
    },
    /// Write THIRD-PARTY.md from the crates that the program links
    Notices(notices::Options),
    /// Install pinned vendor tools and packages under target/, and print where they are
    Setup(setup::Options),
    /// Make decoder tables from what a vendor tool prints
    #[command(subcommand)]
    Learn(learn::InstructionSet),
    /// Compare a decoder with a vendor tool
    #[command(subcommand)]
    Verify(verify::InstructionSet),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test(options) => options.run(),
        Task::Page => page::run(),
        Task::Bench(options) => options.run(),
        Task::Inflate { wheel } => bench::wheel::inflate(&wheel),
        Task::Fuzz(options) => options.run(),
        Task::ReleaseCheck(options) => options.run(),
        Task::Resources(options) => options.run(),
        Task::Fixtures { amd: true, .. } => amd_fixtures::run(),
        Task::Fixtures { lines: true, .. } => line_fixtures::run(),
        Task::Fixtures { flow: true, .. } => verify::flow::record(),
        Task::Fixtures { samples: true, .. } => samples::run(),
        Task::Fixtures { .. } => {
            samples::run()?;
            line_fixtures::run()?;
            amd_fixtures::run().and_then(|()| fixtures::run()).and_then(|()| recorded::run())?;
            verify::flow::record()
        }
        Task::Notices(options) => options.run(),
        Task::Setup(options) => options.run(),
        Task::Learn(set) => set.run(),
        Task::Verify(set) => set.run(),
    }
}
