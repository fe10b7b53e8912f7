//! Stand-ins for other tools, with their arguments, output and exit codes. Their quirks stay here.

mod addkernels;
mod gpu_ptx_parser;
mod kgraph;
mod liveness_table;
mod plot_liveness;
mod script;
mod triton_disasm;

use std::ffi::OsString;
use std::path::Path;

use clap::ValueEnum;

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
            Self::GpuPtxParser => script::run(arguments, gpu_ptx_parser::run),
            Self::Kgraph => script::run(arguments, kgraph::run),
            Self::LivenessTable => script::run(arguments, liveness_table::run),
            Self::PlotLiveness => script::run(arguments, plot_liveness::run),
            Self::TritonDisasm => script::run(arguments, triton_disasm::run),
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
