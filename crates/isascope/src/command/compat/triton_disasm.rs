//! `triton-disasm FILE [FUN]`: what `extract(path, fun)` of Triton's `tools/disasm.py` returns.
//!
//! Unlike the original it prints every function, all of each, with its whole name, and labels the
//! targets of branches that have other operands too.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use isascope_views::{Excerpt, triton};

use crate::command::diagnostics::Diagnostics;
use crate::command::output::Output;
use crate::command::shared;
use crate::command::tally::{self, Event, Tally};
use crate::module::{Module, Unpack};
use crate::{Decoder, Kind, Origin, Reader};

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
        let text = arguments.render(diagnostics);
        // Like the original, it prints all or nothing.
        if !diagnostics.errors.is_empty() {
            return Ok(());
        }
        let mut output = Output::stdout();
        output.write(&text)?;
        output.finish()
    })
}

impl Arguments {
    fn render(&self, diagnostics: &mut Diagnostics) -> Vec<u8> {
        let (mut text, mut events) = (Vec::new(), Vec::new());
        let walk = [shared::walk(&self.file)].into_iter();
        for module in Reader::new().modules(walk, Unpack::MachineCode, |module| module) {
            match module {
                Ok(module) if module.object.kind == Kind::Cubin => {
                    self.render_module(&module, &mut text, &mut events)
                }
                Ok(_) => {}
                Err(error) => events.push(Event::Failed(error)),
            }
            // As in the original, a name stands for the first function that has it.
            if self.fun.is_some() && !text.is_empty() {
                break;
            }
        }
        let mut tally = Tally::default();
        events.into_iter().for_each(|event| tally.add(event, diagnostics));
        tally.report(diagnostics);
        if text.is_empty() && diagnostics.errors.is_empty() {
            let message = self
                .fun
                .as_ref()
                .map_or("no function in a cubin".to_owned(), |fun| format!("no function {fun}"));
            diagnostics.error(&message, Some(&Origin::new(&self.file)), None);
        }
        text
    }

    fn render_module(&self, module: &Module, text: &mut Vec<u8>, events: &mut Vec<Event>) {
        let kernels = module.kernels.iter().enumerate();
        for (index, kernel) in
            kernels.filter(|(_, kernel)| self.fun.as_ref().is_none_or(|fun| *fun == kernel.name))
        {
            match module.disassemble(index, Decoder::Auto) {
                Ok(disassembly) => {
                    tally::observe(events, module, &disassembly);
                    triton::write_function(
                        text,
                        &kernel.name,
                        Excerpt { listing: &disassembly.listing, matches: None },
                    );
                }
                Err(error) => events.push(Event::Failed(error)),
            }
        }
    }
}
