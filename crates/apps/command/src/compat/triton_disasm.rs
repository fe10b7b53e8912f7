//! `triton-disasm FILE [FUN]`: what `extract(path, fun)` of Triton's `tools/disasm.py` returns.
//!
//! Unlike the original it prints every function, all of each, with its whole name, and labels the
//! targets of branches that have other operands too.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use isascope_containers::Walk;
use isascope_render::{Excerpt, triton};

use crate::diagnostics::Diagnostics;
use crate::output::Output;
use crate::shared;
use crate::tally::{self, Event, Tally};
use isascope_library::module::{Module, Unpack};
use isascope_library::{Decoder, Kind, Origin, Reader};

/// Prints SASS as Triton's get_sass does
#[derive(Parser)]
#[command(name = "triton-disasm")]
struct Arguments {
    /// A cubin
    file: PathBuf,
    /// The mangled name of one function [default: all of them]
    fun: Option<String>,
}

pub(super) fn run(arguments: &[OsString]) -> u8 {
    super::run_script(arguments, |arguments: Arguments, diagnostics| {
        let fun = arguments.fun.as_deref();
        let text = render(shared::walk(&arguments.file), fun, diagnostics);
        if text.is_empty() && diagnostics.errors.is_empty() {
            let message =
                fun.map_or("no function in a cubin".into(), |it| format!("no function {it}"));
            diagnostics.error(&message, Some(&Origin::new(&arguments.file)), None);
        }
        // Like the original, it prints all or nothing.
        if !diagnostics.errors.is_empty() {
            return Ok(());
        }
        let mut output = Output::stdout();
        output.write(&text)?;
        output.finish()
    })
}

/// The text of the function `fun`, or of all. It is empty if there is none.
pub(crate) fn render(walk: Walk, fun: Option<&str>, diagnostics: &mut Diagnostics) -> Vec<u8> {
    let (mut text, mut events) = (Vec::new(), Vec::new());
    for module in Reader::new().modules([walk].into_iter(), Unpack::MachineCode, |module| module) {
        match module {
            Ok(module) if module.object.kind == Kind::Cubin => {
                render_module(&module, fun, &mut text, &mut events)
            }
            Ok(_) => {}
            Err(error) => events.push(Event::Failed(error)),
        }
        // As in the original, a name stands for the first function that has it.
        if fun.is_some() && !text.is_empty() {
            break;
        }
    }
    let mut tally = Tally::default();
    events.into_iter().for_each(|event| tally.add(event, diagnostics));
    tally.report(diagnostics);
    text
}

fn render_module(module: &Module, fun: Option<&str>, text: &mut Vec<u8>, events: &mut Vec<Event>) {
    let kernels = module.kernels.iter().enumerate();
    for (index, kernel) in kernels.filter(|(_, kernel)| fun.is_none_or(|fun| fun == kernel.name)) {
        match module.disassemble(index, Decoder::Auto) {
            Ok(disassembly) => {
                tally::observe(events, module, &disassembly);
                triton::write_function(text, &kernel.name, Excerpt::whole(&disassembly.listing));
            }
            Err(error) => events.push(Event::Failed(error)),
        }
    }
}
