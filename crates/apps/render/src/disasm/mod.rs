//! The instructions of kernels, or those that a search finds.
//!
//! Modules are cut into batches, which threads decode and render while this one writes in order.

mod amd_sections;
mod cuobjdump;
mod excerpt;
mod headings;
mod job;
mod listing;
mod loop_marks;
mod margin;
mod objdump;
mod render;
mod source;
pub mod triton;

use std::io;
use std::sync::{Arc, Mutex};

use isascope_library::analysis::Loader;
use isascope_library::error::Cause;
use isascope_library::module::Unpack;
use isascope_library::selection::Misses;
use isascope_library::tally::Event;
use isascope_library::{Log, Scan, batch};
use isascope_model::{Kind, Listing, SourceMap};
use isascope_results::instruction;

use self::job::Job;
use self::render::Renderer;
pub use self::render::{Listed, Options, Style};
use crate::document::{Document, Format};

pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    options: Options,
    log: &mut Log,
) -> io::Result<()> {
    let (nothing, no_lines) = (Listing::new(|_, _| {}, 0), SourceMap::default());
    let heading = instruction::table("", &nothing, &[], options.source.then_some(&no_lines));
    document.begin("kernels", Some(&heading))?;
    let (reader, style, is_search) = (scan.reader.clone(), options.style, options.grep.is_some());
    let (decoder, source_text) = (reader.chosen_decoder(), log.source_text(&scan.quote));
    let (format, paint) = (document.format, document.layout.paint);
    let loader = Loader { decoder, source_text };
    let renderer = Arc::new(Renderer { format, paint, options, loader, spare: Mutex::default() });

    let unpack = if style == Style::Default { Unpack::Instructions } else { Unpack::MachineCode };
    let jobs = scan.batches(unpack, format != Format::Text, log).map(|it| it.map(Job::new));
    let jobs: Box<dyn Iterator<Item = _>> = match style {
        Style::Vendor => Box::new(job::align(jobs, &reader.workers, decoder)),
        _ => Box::new(jobs),
    };
    let worker = Arc::clone(&renderer);
    let render = move |job: Result<Job, _>| job.map(|job| worker.render(job));

    let (mut kernels, mut shown, mut other_code) = (0, 0, None);
    let mut misses = Misses::default();
    // Headings wait for the first kernel, so that a run that fails writes nothing.
    let mut pending = Vec::new();
    for rendered in reader.workers.map(jobs.map(job::with_size), batch::AHEAD_BYTES, render) {
        let rendered = match rendered {
            Ok(rendered) => rendered,
            Err(error) => {
                log.add([Event::Failed(error)]);
                continue;
            }
        };
        log.advance(&rendered.file, rendered.kernels)?;
        kernels += rendered.kernels;
        shown += rendered.shown;
        other_code = other_code.or(rendered.other_code);
        rendered.misses.into_iter().for_each(|miss| misses.add(miss));
        log.add(rendered.events);
        if shown == 0 {
            pending.extend_from_slice(&rendered.text);
        } else {
            document.write(&std::mem::take(&mut pending))?;
            document.write(&rendered.text)?;
        }
        renderer.recycle(rendered.text);
    }
    log.sum_up();
    let is_explained = misses.report(&renderer.options.selection, kernels, log);
    match other_code {
        _ if shown > 0 || is_explained => {}
        _ if kernels > 0 && is_search => log.note("no instruction matches"),
        Some(error) if kernels == 0 && log.errors().is_empty() => {
            let help = match error.cause() {
                Cause::NotMachineCode(Kind::Ptx) => "without --style, `isascope disasm` shows it",
                _ => "`isascope ls` lists it, and `isascope extract` saves it as a file",
            };
            log.error(&error.cause().to_string(), Some(error.origin()), Some(help));
        }
        _ => log.nothing_found(&reader.filter, "kernel"),
    }
    if log.errors().is_empty() {
        document.write(&pending)?;
    }
    Ok(())
}
