//! Stand-ins for other tools, with their arguments, output and exit codes. Their quirks stay here.

mod addkernels;
mod gpu_ptx_parser;
mod kgraph;
mod liveness_table;
mod plot_liveness;
pub(super) mod triton_disasm;

use std::ffi::OsString;
use std::path::Path;

use clap::{Parser, ValueEnum};

use super::diagnostics::Diagnostics;
use super::print_usage;

/// The originals' status for anything that goes wrong after their arguments are read.
const EXIT_FAILURE: u8 = 1;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The tool. The program also acts as it when called by its name, as through a link
    tool: Tool,
    /// That tool's arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Tool {
    /// MIOpen's addkernels: -source FILE... [-target FILE]
    Addkernels,
    /// gpuPTXModel's gpuPTXParser.py: ISA_DIR FILE [--v] [--histogram]
    #[value(name = "gpuPTXParser")]
    GpuPtxParser,
    /// rocRoller's kgraph.py: FILE [-d] [-o BASE]
    Kgraph,
    /// The data behind plot_liveness, as CSV: FILE [--filter_comments]
    LivenessTable,
    /// rocRoller's plot_liveness.py: FILE [--filter_comments] [--port N]
    #[value(name = "plot_liveness")]
    PlotLiveness,
    /// Triton's tools/disasm.py: FILE [FUN]
    TritonDisasm,
}

impl Tool {
    fn named(name: &str) -> Option<Self> {
        Self::from_str(name.strip_suffix(".py").unwrap_or(name), false).ok()
    }

    fn run(self, arguments: &[OsString]) -> u8 {
        match self {
            Self::Addkernels => addkernels::run(arguments),
            Self::GpuPtxParser => gpu_ptx_parser::run(arguments),
            Self::Kgraph => kgraph::run(arguments),
            Self::LivenessTable => liveness_table::run(arguments),
            Self::PlotLiveness => plot_liveness::run(arguments),
            Self::TritonDisasm => triton_disasm::run(arguments),
        }
    }
}

impl Options {
    pub(super) fn run(self) -> u8 {
        self.tool.run(&self.arguments)
    }
}

/// Runs a tool if the program's name or `compat TOOL` asks for one. This comes before any parsing,
/// so that none of the tool's arguments is taken for one of ours.
pub(super) fn run_if_named(arguments: &[OsString]) -> Option<u8> {
    let (program, rest) = arguments.split_first()?;
    let name = Path::new(program).file_name()?.to_string_lossy();
    match (Tool::named(name.trim_end_matches(".exe")), rest) {
        (Some(tool), _) => Some(tool.run(rest)),
        (None, [compat, tool, rest @ ..]) if compat == "compat" => {
            Some(Tool::named(tool.to_str()?)?.run(rest))
        }
        _ => None,
    }
}

/// Parses arguments as Python's `argparse` does, with unambiguous prefixes of options, and runs the
/// tool on them. The status is 2 for bad usage and 1 for any other error.
fn run_script<Arguments: Parser>(
    arguments: &[OsString],
    run: impl FnOnce(Arguments, &mut Diagnostics) -> anyhow::Result<()>,
) -> u8 {
    let command = Arguments::command().infer_long_args(true).args_override_self(true);
    let matches = command.no_binary_name(true).try_get_matches_from(arguments);
    let arguments = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(arguments) => arguments,
        Err(error) => return print_usage(&error),
    };
    let mut diagnostics = Diagnostics::new(isascope_render::Paint { colour: false });
    let result = run(arguments, &mut diagnostics);
    if diagnostics.finish(result) == 0 { 0 } else { EXIT_FAILURE }
}
