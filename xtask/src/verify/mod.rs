//! `cargo xtask verify`: compares our decoder with the vendor's tools.

mod accesses;
mod cycles;
pub mod flow;
pub mod lines;
mod listing;
mod memory;
pub mod occupancy;
pub mod operands;
mod profiles;
pub mod ptx;
mod tally;
mod words;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use isascope_model::Arch;
use isascope_sass_decode::Table;

use self::tally::Tally;
use crate::corpus::{Inputs, Package};
use crate::kernels;

/// The instruction sets that can be verified.
#[derive(clap::Subcommand)]
pub enum InstructionSet {
    /// NVIDIA's. Prints exact, unknown and wrong per architecture, and fails on any wrong one
    Sass(Options),
    /// PTX, against a plain reading of its text. Fails if a statement is lost or changed
    Ptx(ptx::Options),
    /// AMD's, against LLVM 22. Prints the same counts for each target
    Amdgpu(crate::amdgpu::verify::Options),
    /// AMD's paths, liveness, waits and spills, against LLVM's MIR and a simulation
    AmdgpuFlow(crate::amdgpu::flow::Options),
    /// AMD's assembly text, against the code objects that llvm-mc 22 makes of it
    Assembly(crate::amdgpu::assembly::Options),
    /// Occupancy and spill bytes, against cuda_occupancy.h, ptxas -v and clang 22
    Occupancy(occupancy::Options),
    /// Source lines and inlining, against nvdisasm -gi and llvm-symbolizer 22
    Lines(lines::Options),
    /// NVIDIA's blocks and live registers, against nvdisasm, and that no wait is found missing
    Flow(flow::Options),
    /// Typed operands of all three instruction sets, against their text and their effects
    Operands(operands::Options),
    /// Nsight Compute's reports, against their own totals, and that waits for memory are charged to it
    Profiles(profiles::Options),
    /// Hold the costs of accesses against the counters of real reports, beside cuxray
    Memory(memory::Options),
    /// The loads of pipes and the bounds of loops, against the counters of Nsight Compute's reports
    Cycles(cycles::Options),
}

impl InstructionSet {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Sass(options) => options.run(),
            Self::Ptx(options) => options.run(),
            Self::Amdgpu(options) => options.run(),
            Self::AmdgpuFlow(options) => options.run(),
            Self::Assembly(options) => options.run(),
            Self::Occupancy(options) => options.run(),
            Self::Lines(options) => options.run(),
            Self::Flow(options) => options.run(),
            Self::Operands(options) => options.run(),
            Self::Profiles(options) => options.run(),
            Self::Cycles(options) => options.run(),
            Self::Memory(options) => options.run(),
        }
    }
}

/// What is compared with what.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Check {
    /// Every instruction, against `cuobjdump -sass`
    #[default]
    Listing,
    /// Every distinct word, against `nvdisasm -b`: far quicker on a large library
    Words,
    /// The files' words with one to four bits flipped, against `nvdisasm -b`
    Flips,
    /// Reads and writes of every instruction form, against `nvdisasm -lrm narrow`
    Accesses,
}

#[derive(clap::Args, Default)]
pub struct Options {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Add our own CUDA kernels, compiled for every architecture
    #[arg(long)]
    pub cuda_kernels: bool,
    /// Add our own Triton kernels
    #[arg(long)]
    pub triton_kernels: bool,
    /// What to compare
    #[arg(long, value_enum, default_value_t)]
    pub check: Check,
    /// How many flipped words the oracle must accept, over all architectures
    #[arg(long, default_value_t = 1_000_000)]
    pub flips: usize,
    /// Seeds the flips
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Also fail if less than this percentage is exact on any architecture
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0)]
    pub min_exact: f64,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let mut files = self.inputs.paths(Package::libraries)?;
        files.extend(self.cuda_kernels.then(kernels::cuda).transpose()?);
        files.extend(self.triton_kernels.then(kernels::triton).transpose()?);
        let tallies = match self.check {
            Check::Listing => listing::check(&files)?,
            Check::Words => per_arch(&files, |arch, words, _| words::check(arch, words))?,
            Check::Accesses => per_arch(&files, |arch, words, _| accesses::check(arch, words))?,
            Check::Flips => per_arch(&files, |arch, words, archs| {
                words::check_flips(arch, words, self.flips.div_ceil(archs), self.seed)
            })?,
        };
        tally::print(&tallies);
        ensure!(!tallies.is_empty(), "the files hold no code for sm_70 or later");
        for (arch, tally) in &tallies {
            ensure!(tally.wrong.count == 0, "{arch} has wrong instructions");
            ensure!(
                tally.percent_exact() >= self.min_exact,
                "{arch} is below {}% exact",
                self.min_exact
            );
        }
        Ok(())
    }
}

/// Runs `check` on each architecture's distinct words. It is also told how many there are to run.
fn per_arch(
    files: &[PathBuf],
    check: impl Fn(Arch, &[u128], usize) -> Result<Tally> + Sync,
) -> Result<BTreeMap<Arch, Tally>> {
    use rayon::prelude::*;
    let words = crate::words::distinct(files)?;
    let tally = |(&arch, own): (&Arch, &Vec<u128>)| Ok((arch, check(arch, own, words.len())?));
    words.iter().par_bridge().map(tally).collect()
}

fn table(arch: Arch) -> Result<&'static Table> {
    Table::for_arch(&arch.to_string()).with_context(|| format!("there is no table for {arch}"))
}
