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
pub use self::graph::json::GraphItem;
use self::output::Output;
use self::shared::Shared;

const EXAMPLES: &str = "\
Examples:
  isascope libkernels.so                         list the kernels (short for ls)
  isascope explain k.cubin                       what slows a kernel down, and at which line
  isascope ls ~/.triton/cache --sort bound       Triton's variants, the most promising first
  isascope disasm pkg.whl -k gemm --arch sm_90   read a kernel, straight from a wheel
  isascope diff old.so new.so                    what changed, and whether it helped
  isascope check lib.so --no-spills              fail CI if a kernel spills
  isascope report libkernels.so --serve          all of it, in a browser

`isascope COMMAND --help` has the flags and more examples.

Exit status: 0 if done. 1 if a check failed. 2 for bad usage, bad input, an input that was only
partly read, or a check that could not tell.";

/// The licence of the layout engine asks for this.
const NOTICE: &str = "\
Graph layout is by graphviz-pure 1.0.0, a port of Graphviz, under the Eclipse Public License 2.0.
Its source is at https://github.com/graphviz-pure/graphviz-pure";

/// Shows what a compiler made of GPU kernels, with no GPU or vendor SDK
#[derive(Parser)]
#[command(name = "isascope", version, max_term_width = 100, after_help = format!("{EXAMPLES}\n\n{NOTICE}"))]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Command {
    /// List kernels with their registers, spills and occupancy
    Ls(ls::Options),
    /// Say what is likely to cost time, at which source line, and what to try
    Explain(explain::Options),
    /// Say which unit of the GPU bounds each loop
    Cycles(cycles::Options),
    /// Show the coalescing and the bank conflicts of each access
    Memory(memory::Options),
    /// Find the causes of the stalls in a profile of Nsight Compute or rocprofv3
    Profile(profile::Options),
    /// Print or search the instructions of kernels
    Disasm(disasm::Options),
    /// Show the register pressure, and which values are live at its peak
    Live(live::Options),
    /// Show which loads each wait is for, and any wait that is missing
    Waits(waits::Options),
    /// List or draw the control flow of kernels, rocRoller's graphs, or a DOT file
    Graph(graph::Options),
    /// Count instructions by opcode, class, type or memory space
    Stats(stats::Options),
    /// Save or serve the analyses as one interactive page
    Report(report::Options),
    /// Say what changed between two builds, and whether it helped
    Diff(diff::Options),
    /// Fail if kernels break a limit, get worse than a baseline, or lack code for a GPU
    Check(Box<check::Options>),
    /// Show where the bytes of GPU code go, or what grew since an earlier build
    Size(size::Options),
    /// Save the cubins, PTX and AMD code objects of an input as files
    Extract(extract::Options),
    /// Turn files into a header, assembly, an object file or a Rust module
    Embed(embed::Options),
    /// Stand in for one of five older tools, with its arguments and output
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
            Self::Man => manual::man_page(definition()).and_then(print),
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

/// The commands and flags as the help shows them: without the shared flags that a command ignores.
pub fn definition() -> clap::Command {
    let used: [(&str, &[&str]); 4] = [
        ("embed", &["format", "output", "include_folders"]),
        ("compat", &[]),
        ("completions", &["output"]),
        ("man", &["output"]),
    ];
    let mut program = Arguments::command();
    program.build();
    used.into_iter().fold(program, |program, (name, used)| {
        program.mut_subcommand(name, |command| {
            command.mut_args(|flag| {
                let is_ignored = flag.is_global_set() && !used.contains(&flag.get_id().as_str());
                flag.hide(is_ignored)
            })
        })
    })
}

/// Building the whole definition takes time, so that is left until help is asked for.
fn try_parse(arguments: &[OsString]) -> Result<Arguments, clap::Error> {
    Arguments::try_parse_from(arguments).map_err(|error| match error.kind() {
        ErrorKind::DisplayHelp => {
            definition().try_get_matches_from(arguments).err().unwrap_or(error)
        }
        _ => error,
    })
}

/// Fails if the program would refuse these arguments.
pub fn check_usage(arguments: Vec<OsString>) -> Result<(), clap::Error> {
    parse(arguments).map(drop)
}

/// `isascope PATH` means `isascope ls PATH`, but a mistyped subcommand is reported as one.
fn parse(mut arguments: Vec<OsString>) -> Result<Arguments, clap::Error> {
    let error = match try_parse(&arguments) {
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
    try_parse(&arguments)
}
