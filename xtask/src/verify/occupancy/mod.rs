//! `cargo xtask verify occupancy`: occupancy, and the facts that it rests on, against the vendors.

mod amd;
mod cubins;
mod nvidia;

use anyhow::{Result, ensure};

/// More differences than this are only counted.
const MAX_SHOWN: usize = 12;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// NVIDIA's occupancy, limiters and next step, against `cuda_occupancy.h`
    Nvidia,
    /// Spill bytes, barriers, shared memory and launch bounds, against `ptxas -v`
    Cubins,
    /// AMD's occupancy from assembly and code objects, against clang 22's remarks
    Amd,
}

#[derive(clap::Args)]
pub struct Options {
    /// What to compare [default: all]
    #[arg(value_enum)]
    pub parts: Vec<Part>,
    /// Random kernels for each AMD target and wave size
    #[arg(long, default_value_t = 100)]
    pub kernels: usize,
    /// Seeds the random sizes and kernels
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let all = [Part::Nvidia, Part::Cubins, Part::Amd];
        let mut differences = 0;
        for part in all.iter().filter(|part| self.parts.is_empty() || self.parts.contains(part)) {
            let outcome = match part {
                Part::Nvidia => nvidia::check(self.seed)?,
                Part::Cubins => cubins::check()?,
                Part::Amd => amd::check(self.kernels, self.seed)?,
            };
            outcome.differences.iter().take(MAX_SHOWN).for_each(|line| println!("  {line}"));
            println!("{}: {} differ", outcome.compared, outcome.differences.len());
            differences += outcome.differences.len();
        }
        ensure!(differences == 0, "{differences} differ from the vendors' figures");
        Ok(())
    }
}

struct Outcome {
    /// What was compared with what, and how many.
    compared: String,
    differences: Vec<String>,
}
