//! `isascope check`: whether limits or a baseline still hold, and whether a GPU can run the code.

use std::path::PathBuf;

use anyhow::Result;
use isascope_check::limits::{Limit, finding_name, instruction_pattern};
use isascope_check::{Allowance, Metric, Tolerance, Verdict};
use isascope_library::check::{CheckOptions, Checked, Gate};
use isascope_model::Arch;
use isascope_render::check::{self as view, Format};
use regex::bytes::Regex;

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::{Formats, Inputs, Shared};
use crate::flags::ArgumentFlags;

const EXAMPLES: &str = "\
Formats: text, json, markdown, sarif

Examples:
  isascope check lib.so --no-spills --max-registers 128
  isascope check build --limits limits.toml -o kernels.sarif
  isascope check build --save-baseline kernels.json     once, to be committed
  isascope check build --baseline kernels.json          in CI
  isascope check pkg.whl --runs-on sm_120,gfx942

Exit status: 0 if every check passed. 1 if one failed. 2 if isascope could not tell.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// A TOML file of limits by kernel and architecture, and of tolerances
    #[arg(long, visible_alias = "config", value_name = "FILE")]
    limits: Option<PathBuf>,
    /// Fail unless each of these GPUs can load every kernel, or compile it from PTX
    #[arg(long, value_name = "ARCH", value_delimiter = ',')]
    runs_on: Vec<Arch>,
    /// With --runs-on, fail if a kernel must be compiled from PTX
    #[arg(long, requires = "runs_on")]
    no_jit: bool,
    /// List every kernel with a problem under its whole name, instead of a summary
    #[arg(short, long)]
    long: bool,
    #[command(flatten)]
    launch: ArgumentFlags,
    #[command(flatten)]
    flags: LimitFlags,
    #[command(flatten)]
    baseline: BaselineFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits, for the kernels that -k and --arch choose")]
struct LimitFlags {
    /// The most registers that a thread may use, or VGPRs on AMD
    #[arg(long, value_name = "N")]
    max_registers: Option<u64>,
    /// The most SGPRs that an AMD kernel may use
    #[arg(long, value_name = "N")]
    max_sgprs: Option<u64>,
    /// Fail if a kernel or a function that it calls spills. An array on the stack is not a spill
    #[arg(long)]
    no_spills: bool,
    /// The most bytes that spills may store, callees included. On AMD, each spilled register counts 4
    #[arg(long, value_name = "BYTES")]
    max_spill_bytes: Option<u64>,
    /// The most stack or scratch that a thread may use
    #[arg(long, value_name = "BYTES")]
    max_stack: Option<u64>,
    /// The most shared memory or LDS that a block may use, static and dynamic
    #[arg(long, value_name = "BYTES")]
    max_shared: Option<u64>,
    /// The fewest warps per SM, or waves per SIMD. It needs a known block size
    #[arg(long, value_name = "N")]
    min_occupancy: Option<u64>,
    /// The most machine code that a kernel may have
    #[arg(long, value_name = "BYTES")]
    max_code: Option<u64>,
    /// Fail unless each kernel has an instruction that matches, as with disasm --grep
    #[arg(long, value_name = "REGEX", value_parser = instruction_pattern)]
    require: Vec<Regex>,
    /// Fail if an instruction matches
    #[arg(long, value_name = "REGEX", value_parser = instruction_pattern)]
    forbid: Vec<Regex>,
    /// Fail if explain has a finding of this kind, or of this severity or a higher one. Can be repeated
    #[arg(long, value_name = "KIND|LEVEL", value_delimiter = ',', value_parser = finding_name)]
    forbid_findings: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Baseline")]
struct BaselineFlags {
    /// Fail if a kernel has got worse than in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the kernels' measures to this file, unless a check fails
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
    /// How much worse a kernel may get, such as registers=4,code=10%, or 2% for all. The metrics are registers, sgprs, spill-bytes, stack, shared, occupancy and code [default: code=5%]
    #[arg(long, value_name = "[METRIC=]AMOUNT", value_delimiter = ',', requires = "baseline", value_parser = Tolerance::allowance)]
    tolerance: Vec<(Option<Metric>, Allowance)>,
    /// Also save the cycles, bank conflicts and traffic of each hot loop, so that later checks guard those too
    #[arg(long, requires = "save_baseline")]
    with_bounds: bool,
    /// By how many percent the cycles, conflicts and traffic may grow [default: 5]
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = |it: &str| it.trim_end_matches('%').parse::<f64>())]
    bound_tolerance: Option<f64>,
    /// Pass kernels that the baseline lacks
    #[arg(long, requires = "baseline")]
    allow_new: bool,
    /// Pass if kernels of the baseline are gone
    #[arg(long, requires = "baseline")]
    allow_missing: bool,
}

/// In a larger build, text is not held up by decoding kernels only for their lines.
const MAX_KERNELS_WITH_LINES: usize = 5000;

const FORMATS: &Formats<Format> = &[
    ("text", Format::Text),
    ("json", Format::Json),
    ("markdown md", Format::Markdown),
    ("sarif", Format::Sarif),
];

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(FORMATS)?;
        let BaselineFlags {
            baseline,
            save_baseline,
            tolerance,
            with_bounds,
            bound_tolerance,
            allow_new,
            allow_missing,
        } = self.baseline;
        let files = [&self.limits, &baseline, &save_baseline].into_iter().flatten();
        let protected = Vec::from_iter(self.inputs.paths.iter().chain(files).cloned());
        let mut output = Output::open(shared, &protected, diagnostics)?;
        let options = CheckOptions {
            limits: self.flags.limits(),
            limits_file: self.limits,
            baseline,
            save_baseline,
            tolerance,
            with_bounds,
            bound_tolerance,
            allow_new,
            allow_missing,
            runs_on: self.runs_on,
            no_jit: self.no_jit,
            launch: self.launch.given(),
        };
        let max_located = if format == Format::Text { MAX_KERNELS_WITH_LINES } else { usize::MAX };
        let checked = Gate::new(&options).and_then(|gate| {
            let build = shared.reader().for_one_pass().build(self.inputs.all(), diagnostics);
            gate.run(&build, max_located, diagnostics)
        });
        let checked = match checked {
            // The step that uploads it needs the file, and must not find an earlier run's.
            Err(error) if format == Format::Sarif => {
                diagnostics.error(&format!("{error:#}"), None, None);
                Checked { errors: diagnostics.errors().to_vec(), ..Checked::default() }
            }
            Ok(checked) if checked.kernels.is_empty() && format != Format::Sarif => {
                return Ok(());
            }
            checked => checked?,
        };
        diagnostics.verdict = checked.verdict();
        // Otherwise the log of a failed job would be empty.
        if let Some(file) = shared.output_file().filter(|_| checked.verdict() != Verdict::Passed) {
            diagnostics.note(&format!("{}; see {}", view::conclusion(&checked), file.display()));
        }
        view::write(&mut output, &checked, (format, shared.layout()), self.long)?;
        output.finish()
    }
}

impl LimitFlags {
    fn limits(self) -> Vec<Limit> {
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
        limits.extend(self.require.into_iter().map(Limit::Require));
        limits.extend(self.forbid.into_iter().map(Limit::Forbid));
        limits.extend(self.forbid_findings.into_iter().map(Limit::ForbidFindings));
        limits
    }
}
