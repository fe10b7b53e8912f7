//! The `isascope` program, with a file for each subcommand. Not part of the library's API.

mod check;
mod compat;
mod cycles;
mod diagnostics;
mod diff;
mod disasm;
mod embed;
mod explain;
mod extract;
mod flags;
mod graph;
mod live;
mod live_file;
mod ls;
mod manual;
mod memory;
mod output;
mod peeked;
mod profile;
mod progress;
mod report;
mod shared;
mod size;
mod stats;
mod waits;

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use self::diagnostics::{Diagnostics, print_usage};
pub use self::graph::engine::set_launcher;
use self::output::Output;
use self::shared::Shared;

const EXAMPLES: &str = "\
Examples:
  isascope libkernels.so                          list the kernels (short for ls)
  isascope ls ~/.triton/cache --sort registers    the hungriest Triton kernels first
  isascope disasm pkg.whl -k gemm --arch sm_90    read a kernel, straight from a wheel
  isascope disasm libkernels.so --grep 'STL|LDL'  find an instruction in a whole library
  isascope explain ~/.triton/cache                why a kernel spills, by source line
  isascope cycles k.cubin                         what bounds each loop
  isascope memory k.cubin --threads 32,8          coalescing and bank conflicts
  isascope profile report.ncu-rep                 what a launch waited for, by cause
  isascope report libkernels.so --serve           all of it, on one page
  isascope diff old.so new.so                     what changed, the worst first
  isascope check build --baseline kernels.json    fail CI on a regression
  isascope live k.hsaco                           register pressure, and what is live at its peak
  isascope size pkg.whl                           where the bytes go, by GPU and template
  isascope stats kernel.ptx                       the instruction mix
  isascope graph run.log -o passes.pdf            draw what each of rocRoller's passes changed
  isascope embed k.cubin -o k.h                   a kernel as a C header
  isascope extract libkernels.so -o cubins        save the cubins and PTX as files

Exit status: 0 if done; 1 if a check failed; 2 for bad usage, bad input, an input that was only
partly read, or a check that could not tell.";

/// The licence of the layout engine asks for this.
const NOTICE: &str = "\
Graph layout is by graphviz-pure 1.0.0, a port of Graphviz, under the Eclipse Public License 2.0.
Its source is at https://github.com/graphviz-pure/graphviz-pure";

/// Shows what a compiler made of GPU kernels, with no GPU or vendor SDK
#[derive(Parser)]
#[command(name = "isascope", version, after_help = format!("{EXAMPLES}\n\n{NOTICE}"))]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Command {
    /// List kernels with their architecture and resources
    Ls(ls::Options),
    /// Print or search the instructions of kernels
    Disasm(disasm::Options),
    /// Count instructions by opcode, class, type or memory space, or list their features
    Stats(stats::Options),
    /// Say what is likely to cost time, and at which source line
    Explain(explain::Options),
    /// Say what bounds each loop: a pipe, issue slots, memory or a chain
    Cycles(cycles::Options),
    /// Say what each access to memory costs: coalescing and bank conflicts
    Memory(memory::Options),
    /// Say what each profiled launch waits for, from a report of Nsight Compute or rocprofv3
    Profile(profile::Options),
    /// Show which registers are live and where they peak, in kernels or a rocRoller .live file
    Live(live::Options),
    /// Show what each wait waits for, and the uses that no wait covers
    Waits(waits::Options),
    /// Draw the control flow of kernels, or the graphs in rocRoller's assembly or log or a .dot file
    Graph(graph::Options),
    /// Say what changed between two builds, through moved addresses and renamed registers
    Diff(diff::Options),
    /// Hold kernels against limits, a baseline or a GPU, and fail if they fall short
    Check(Box<check::Options>),
    /// Save or serve all of it as one page: of kernels, of a .live file or of rocRoller's log
    Report(report::Options),
    /// Show where the bytes of GPU code go, or how they changed between two builds
    Size(size::Options),
    /// Turn files into a header, assembly, an object file or a Rust module for a host program
    Embed(embed::Options),
    /// Save cubins, PTX and LTO code as files in the folder given by -o
    Extract(extract::Options),
    /// Stand in for another tool, with that tool's arguments and output
    Compat(compat::Options),
    /// Print the script that completes commands and flags in a shell
    Completions(manual::Completions),
    /// Print the man page
    Man,
}

impl Command {
    fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let mut print = |text: Vec<u8>| Output::open(shared, &[], diagnostics)?.finish_with(&text);
        let result = match self {
            Self::Ls(options) => options.run(shared, diagnostics),
            Self::Disasm(options) => options.run(shared, diagnostics),
            Self::Stats(options) => options.run(shared, diagnostics),
            Self::Explain(options) => options.run(shared, diagnostics),
            Self::Profile(options) => options.run(shared, diagnostics),
            Self::Cycles(options) => options.run(shared, diagnostics),
            Self::Memory(options) => options.run(shared, diagnostics),
            Self::Waits(options) => options.run(shared, diagnostics),
            Self::Live(options) => options.run(shared, diagnostics),
            Self::Graph(options) => options.run(shared, diagnostics),
            Self::Diff(options) => options.run(shared, diagnostics),
            Self::Check(options) => options.run(shared, diagnostics),
            Self::Report(options) => options.run(shared, diagnostics),
            Self::Size(options) => options.run(shared, diagnostics),
            Self::Embed(options) => options.run(shared, diagnostics),
            Self::Extract(options) => options.run(shared, diagnostics),
            Self::Completions(options) => print(options.script(Arguments::command())),
            Self::Man => manual::man_page(Arguments::command()).and_then(print),
            Self::Compat(_) => Err(anyhow::anyhow!("a stand-in runs only as a program")),
        };
        diagnostics.flush();
        result
    }
}

/// Runs the program on its arguments, the first of which is its name. Returns the exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    if !graph::engine::is_child(&arguments[1.min(arguments.len())..])
        && let Some(status) = compat::run_if_named(&arguments)
    {
        return status;
    }
    let Arguments { command, shared } = match parse(arguments) {
        Ok(parsed) => parsed,
        Err(error) => return print_usage(&error),
    };
    if let Command::Compat(options) = command {
        return options.run();
    }
    let mut diagnostics = Diagnostics::new(shared.colour_on(&std::io::stderr()));
    let result = command.run(&shared, &mut diagnostics);
    diagnostics.finish(result)
}

/// Fails if the program would refuse these arguments.
pub fn check_usage(arguments: Vec<OsString>) -> Result<(), clap::Error> {
    parse(arguments).map(drop)
}

/// `isascope PATH` means `isascope ls PATH`, but a mistyped subcommand is reported as one.
fn parse(mut arguments: Vec<OsString>) -> Result<Arguments, clap::Error> {
    let error = match Arguments::try_parse_from(&arguments) {
        Err(error) => error,
        parsed => return parsed,
    };
    let is_path =
        |word: &str| word == "-" || word.contains(['.', '/', '\\']) || Path::new(word).exists();
    let has_subcommand =
        || arguments.iter().skip(1).filter_map(|word| word.to_str()).any(Command::has_subcommand);
    let means_ls = match (error.kind(), error.get(ContextKind::InvalidSubcommand)) {
        (ErrorKind::InvalidSubcommand, Some(ContextValue::String(word))) => is_path(word),
        (ErrorKind::UnknownArgument, _) => !has_subcommand(),
        _ => false,
    };
    if !means_ls {
        return Err(error);
    }
    arguments.insert(1, "ls".into());
    Arguments::try_parse_from(arguments)
}
