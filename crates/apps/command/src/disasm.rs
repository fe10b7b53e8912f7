//! `isascope disasm`: the instructions of kernels, or those that a search finds.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use isascope_library::filter;
use isascope_render::{Format, disasm};
use regex::bytes::Regex;

use super::diagnostics::Diagnostics;
use super::shared::{Inputs, Shared, USUAL_FORMATS};
use crate::flags::SelectionFlags;

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope disasm pkg.whl -k gemm --arch sm_90     one kernel, straight from a wheel
  isascope disasm k.cubin --source --live          with source lines and live ranges
  isascope disasm k.cubin --range 0x100..0x400     a part of it; --loop bb2 gives one loop
  isascope disasm libkernels.so --grep 'STL|LDL'   which kernels have this instruction
  isascope disasm k.cubin --style vendor           as cuobjdump or llvm-objdump prints it";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// The layout of the text
    #[arg(long, value_enum, default_value_t = Style::Default)]
    style: Style,
    /// Only the instructions that match this regular expression. It searches the vendor's text, with the guard and without the closing semicolon
    #[arg(long, value_name = "REGEX", value_parser = filter::regex, allow_hyphen_values = true)]
    grep: Option<Regex>,
    #[command(flatten)]
    selection: SelectionFlags,
    /// Show the source line of each instruction, and the calls that it was inlined at
    #[arg(long)]
    source: bool,
    /// Show beside each instruction which registers are live, read and written
    #[arg(long)]
    live: bool,
    /// Show what each wait waits for, and where each register that is read was written
    #[arg(long)]
    deps: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Style {
    /// For people: labels, scheduling controls, parameter names and spill marks
    Default,
    /// As Triton's get_sass
    Triton,
    /// As cuobjdump -sass, or llvm-objdump -d
    Vendor,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(&USUAL_FORMATS)?;
        let Self { grep, source, live, deps, .. } = self;
        let style = match self.style {
            Style::Default => disasm::Style::Default,
            Style::Triton => disasm::Style::Triton,
            Style::Vendor => disasm::Style::Vendor,
        };
        let is_default = self.style == Style::Default;
        ensure!(is_default || format == Format::Text, "--style is only for --format text");
        ensure!(
            is_default || !(source || live || deps),
            "--source, --live and --deps are only for the default style"
        );
        if format == Format::Csv {
            ensure!(!live, "--live is for text and JSON; `isascope live` has CSV");
            ensure!(!deps, "--deps is for text and JSON; `isascope waits` has CSV");
        }
        let options =
            disasm::Options { style, grep, selection: self.selection.into(), source, live, deps };
        self.inputs.document(shared, format, diagnostics, options, disasm::write)
    }
}
