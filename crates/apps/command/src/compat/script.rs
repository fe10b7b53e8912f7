//! What the stand-ins for Python scripts share.

use std::ffi::OsString;

use clap::Parser;

use crate::diagnostics::{Diagnostics, print_usage};

/// The originals' status for anything that goes wrong after their arguments are read.
pub(super) const EXIT_FAILURE: u8 = 1;

/// Parses arguments as Python's `argparse` does, with unambiguous prefixes of options, and runs the
/// tool on them. The status is 2 for bad usage and 1 for any other error.
pub(super) fn run<Arguments: Parser>(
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
