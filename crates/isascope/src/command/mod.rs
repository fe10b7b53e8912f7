//! The `isascope` program, with a file for each subcommand. Not part of the library's API.

mod batch;
mod compat;
mod diagnostics;
mod disasm;
mod document;
mod embed;
mod extract;
mod graph;
mod heap;
mod input;
mod live;
mod ls;
mod output;
mod report;
mod shared;
mod staged;
mod stats;
mod tally;

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, Subcommand};

use self::diagnostics::Diagnostics;
use self::shared::Shared;

const EXAMPLES: &str = "\
Examples:
  isascope libkernels.so                          list the kernels (short for ls)
  isascope ls ~/.triton/cache --sort registers    the hungriest Triton kernels first
  isascope disasm pkg.whl -k gemm --arch sm_90    read a kernel, straight from a wheel
  isascope disasm libkernels.so --grep 'STL|LDL'  find an instruction in a whole library
  isascope stats kernel.ptx                       the instruction mix
  isascope graph run.log -o passes.pdf            draw what each of rocRoller's passes changed
  isascope embed k.cubin -o k.h                   a kernel as a C header
  isascope extract libkernels.so -o cubins        save the cubins and PTX as files

Exit status: 0 if done; 2 for bad usage, bad input, or an input that was only partly read.";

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
    /// Show how many registers are live, from a rocRoller .live file
    Live(live::Options),
    /// Draw and compare the graphs in rocRoller's assembly or log, or in a .dot file
    Graph(graph::Options),
    /// Save or serve a page with the liveness charts of a rocRoller .live file
    Report(report::Options),
    /// Turn files into a header, assembly, an object file or a Rust module for a host program
    Embed(embed::Options),
    /// Save cubins, PTX and LTO code as files in the folder given by -o
    Extract(extract::Options),
    /// Stand in for another tool, with that tool's arguments and output
    Compat(compat::Options),
}

/// Runs the program on its arguments, the first of which is its name. Returns the exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    if let Some(status) = compat::run_if_named(&arguments) {
        return status;
    }
    let Arguments { command, shared } = match parse(arguments) {
        Ok(parsed) => parsed,
        Err(error) => return print_usage(&error),
    };
    let mut diagnostics = Diagnostics::new(shared.colour_on(&std::io::stderr()));
    let result = match command {
        Command::Ls(options) => options.run(&shared, &mut diagnostics),
        Command::Disasm(options) => options.run(&shared, &mut diagnostics),
        Command::Stats(options) => options.run(&shared, &mut diagnostics),
        Command::Live(options) => options.run(&shared, &mut diagnostics),
        Command::Graph(options) => options.run(&shared, &mut diagnostics),
        Command::Report(options) => options.run(&shared, &mut diagnostics),
        Command::Embed(options) => options.run(&shared, &mut diagnostics),
        Command::Extract(options) => options.run(&shared, &mut diagnostics),
        Command::Compat(options) => return options.run(),
    };
    shared.report_remarks(&mut diagnostics);
    diagnostics.finish(result)
}

/// Prints help or a usage error, and returns the exit status for it.
fn print_usage(error: &clap::Error) -> u8 {
    let _ = error.print();
    if error.use_stderr() { diagnostics::EXIT_ERROR } else { 0 }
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
