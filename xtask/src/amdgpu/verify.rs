//! `cargo xtask verify amdgpu`: compares our decoder with LLVM's.

use anyhow::Result;

use super::{listing, tally, words};
use crate::corpus::{Inputs, Package};
use crate::kernels;

/// What is compared with what.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Check {
    /// Every instruction of the files, against `llvm-objdump -d`
    #[default]
    Listing,
    /// The text of random words for every table, against LLVM's disassembler
    Words,
    /// The registers that those read and write, against LLVM's operands
    Accesses,
}

#[derive(clap::Args, Default)]
pub struct Options {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Add our own kernels, from clang and Triton
    #[arg(long)]
    pub own_kernels: bool,
    /// What to compare
    #[arg(long, value_enum, default_value_t)]
    pub check: Check,
    /// How many random words to try for each processor and wave size
    #[arg(long, default_value_t = 100_000)]
    pub words: usize,
    /// Seeds them
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Also fail if less than this percentage is exact on any target
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0)]
    pub min_exact: f64,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let mut files = self.inputs.paths(Package::amd_libraries)?;
        files.extend(self.own_kernels.then(kernels::amd).transpose()?);
        let tallies = match self.check {
            Check::Listing => listing::check(&files)?,
            Check::Words => words::check(self.words, self.seed, words::compare_text)?,
            Check::Accesses => words::check(self.words, self.seed, super::accesses::compare)?,
        };
        tally::judge(tallies, self.min_exact)
    }
}
