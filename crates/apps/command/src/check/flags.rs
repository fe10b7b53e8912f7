//! The limits and the tolerance that the command line gives.

use isascope_analysis::occupancy::GivenLaunch;
use isascope_check::limits::{Limit, Rule, finding_name, instruction_pattern};
use isascope_check::{Allowance, Metric, Tolerance};
use regex::bytes::Regex;

#[derive(clap::Args)]
#[command(next_help_heading = "Limits, for the kernels that -k and --arch choose")]
pub(super) struct LimitFlags {
    /// Registers, or AMD's VGPRs, per thread
    #[arg(long, value_name = "N")]
    max_registers: Option<u64>,
    /// AMD's SGPRs
    #[arg(long, value_name = "N")]
    max_sgprs: Option<u64>,
    /// No kernel spills; an array on the stack is no spill
    #[arg(long)]
    no_spills: bool,
    /// Bytes that spills store, or on AMD 4 for each spilled register
    #[arg(long, value_name = "BYTES")]
    max_spill_bytes: Option<u64>,
    /// Stack or scratch per thread
    #[arg(long, value_name = "BYTES")]
    max_stack: Option<u64>,
    /// Shared memory or LDS per block, static and dynamic
    #[arg(long, value_name = "BYTES")]
    max_shared: Option<u64>,
    /// Warps per SM, or waves per SIMD
    #[arg(long, value_name = "N")]
    min_occupancy: Option<u64>,
    /// Machine code per kernel
    #[arg(long, value_name = "BYTES")]
    max_code: Option<u64>,
    /// Each kernel has an instruction that matches
    #[arg(long, value_name = "REGEX", value_parser = instruction_pattern)]
    require: Vec<Regex>,
    /// No instruction matches
    #[arg(long, value_name = "REGEX", value_parser = instruction_pattern)]
    forbid: Vec<Regex>,
    /// No finding of these kinds, or of this severity or a higher one
    #[arg(long, value_name = "KIND|LEVEL", value_delimiter = ',', value_parser = finding_name)]
    forbid_findings: Vec<String>,
}

impl LimitFlags {
    /// `None` if no limit is given.
    pub(super) fn rule(&self, launch: GivenLaunch) -> Option<Rule> {
        let mut limits = Limit::bounds([
            self.no_spills.then_some(0),
            self.max_spill_bytes,
            self.min_occupancy,
            self.max_stack,
            self.max_registers,
            self.max_sgprs,
            self.max_shared,
            self.max_code,
        ]);
        limits.extend(self.require.iter().cloned().map(Limit::Require));
        limits.extend(self.forbid.iter().cloned().map(Limit::Forbid));
        limits.extend(self.forbid_findings.iter().cloned().map(Limit::ForbidFindings));
        (!limits.is_empty()).then(|| Rule {
            title: "the command line".to_owned(),
            launch,
            limits,
            ..Rule::default()
        })
    }
}

/// Reads `registers=4`, or `5%` for all metrics.
pub(super) fn allowance(text: &str) -> Result<(Option<Metric>, Allowance), String> {
    match text.split_once('=') {
        Some((name, amount)) => Ok((Some(Tolerance::metric(name)?), amount.parse()?)),
        None => Ok((None, text.parse()?)),
    }
}
