//! `triton-disasm FILE [FUN]`: what `extract(path, fun)` of Triton's `tools/disasm.py` returns.
//!
//! Unlike the original it prints every function, all of each, with its whole name, and labels the
//! targets of branches that have other operands too.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use isascope_library::Input;
use isascope_model::Origin;
use isascope_render::disasm::triton;

use crate::diagnostics::Diagnostics;
use crate::output::Output;

/// Prints SASS as Triton's get_sass does
#[derive(Parser)]
#[command(name = "triton-disasm")]
pub(super) struct Arguments {
    /// A cubin
    file: PathBuf,
    /// The mangled name of one function [default: all of them]
    fun: Option<String>,
}

pub(super) fn run(arguments: Arguments, diagnostics: &mut Diagnostics) -> Result<()> {
    let fun = arguments.fun.as_deref();
    let text = triton::extract(Input::argument(&arguments.file), fun, diagnostics);
    if text.is_empty() && diagnostics.errors().is_empty() {
        let message = fun.map_or("no function in a cubin".into(), |it| format!("no function {it}"));
        diagnostics.error(&message, Some(&Origin::new(&arguments.file)), None);
    }
    // Like the original, it prints all or nothing.
    if !diagnostics.errors().is_empty() {
        return Ok(());
    }
    Output::stdout().finish_with(&text)
}
