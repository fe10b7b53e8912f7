//! A batch as text, in the layout that was asked for.

use std::sync::{Mutex, PoisonError};

use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_model::SourceLine;
use isascope_render::{Excerpt, Paint, Source, Subject, csv, cuobjdump, json, listing, triton};
use isascope_sass::Disassembly;
use regex::bytes::Regex;

use super::analyses::Wanted;
use super::job::Job;
use super::objdump;
use crate::source_text::SourceText;
use crate::tally::{self, Event};
use isascope_library::demangle::demangle;
use isascope_library::{Decoder, Error, Instruction, Listing};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    People(Paint),
    Triton,
    Vendor,
    Json,
    Csv,
}

pub(super) struct Rendered {
    pub(super) text: Vec<u8>,
    /// The kernels in the batch, and those of them that are in the text.
    pub(super) kernels: usize,
    pub(super) shown: usize,
    pub(super) events: Vec<Event>,
    /// Set if the module cannot be shown. That is an error only if there is nothing else.
    pub(super) other_code: Option<Error>,
}

pub(super) struct Renderer {
    layout: Layout,
    decoder: Decoder,
    grep: Option<Regex>,
    /// Set if source lines are to be shown.
    source_text: Option<SourceText>,
    analyses: Wanted,
    /// Buffers that have been written out. Reusing them spares a page fault for every 4 KiB.
    spare: Mutex<Vec<Vec<u8>>>,
}

impl Renderer {
    pub(super) fn new(
        layout: Layout,
        decoder: Decoder,
        grep: Option<Regex>,
        source_text: Option<SourceText>,
        analyses: Wanted,
    ) -> Self {
        Self { layout, decoder, grep, source_text, analyses, spare: Mutex::default() }
    }

    pub(super) fn recycle(&self, mut text: Vec<u8>) {
        text.clear();
        self.spare.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    }

    pub(super) fn render(&self, mut job: Job) -> Rendered {
        let mut decoded = std::mem::take(&mut job.decoded).into_iter();
        let (batch, module) = (&job.batch, &job.batch.module);
        let mut rendered = Rendered {
            text: self
                .spare
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .pop()
                .unwrap_or_default(),
            kernels: batch.kernels.len(),
            shown: 0,
            events: Vec::new(),
            other_code: module.opacity(),
        };
        rendered.text.extend_from_slice(&job.heading);
        for index in batch.kernels.clone() {
            let disassembly =
                decoded.next().unwrap_or_else(|| module.disassemble(index, self.decoder));
            let result = disassembly
                .and_then(|disassembly| self.write_kernel(&mut rendered, &job, index, disassembly));
            rendered.events.extend(result.err().map(Event::Failed));
        }
        rendered
    }

    fn search(&self, listing: &Listing) -> Option<Vec<Instruction>> {
        let regex = self.grep.as_ref()?;
        Some(
            listing
                .instructions()
                .iter()
                .filter(|i| regex.is_match(listing.text_bytes(i)))
                .copied()
                .collect(),
        )
    }

    fn write_kernel(
        &self,
        rendered: &mut Rendered,
        job: &Job,
        index: usize,
        mut disassembly: Disassembly,
    ) -> Result<(), Error> {
        let (module, out) = (&*job.batch.module, &mut rendered.text);
        tally::observe(&mut rendered.events, module, &disassembly);
        let matches = self.search(&disassembly.listing);
        if matches.as_ref().is_some_and(Vec::is_empty) {
            return Ok(());
        }
        let kernel = &module.kernels[index];
        let mut demangled = String::new();
        if matches!(self.layout, Layout::People(_) | Layout::Json) {
            demangled = demangle(&kernel.name);
            module.annotate(index, &mut disassembly.listing, &demangled)?;
        }
        let map = self
            .source_text
            .as_ref()
            .map(|_| tally::source_map(&mut rendered.events, module, index));
        let text =
            |line: SourceLine<'_>| self.source_text.as_ref()?.line(&module.object.origin, line);
        let source = map.as_ref().map(|map| Source { map, text: &text });
        let analysed;
        let whole = if self.analyses.is_any() {
            analysed = self.analyses.analyse(module, index, disassembly.listing)?;
            rendered.events.extend(Event::of_uncertainty(analysed.liveness.uncertainty));
            analysed.excerpt()
        } else {
            Excerpt::whole(&disassembly.listing)
        };
        let excerpt = Excerpt { matches: matches.as_deref(), source, ..whole };
        let id = job.batch.id(index);
        let subject = Subject { kernel, id, demangled: &demangled, origin: &module.object.origin };
        match self.layout {
            Layout::People(paint) => listing::write(out, paint, &subject, excerpt),
            Layout::Json => {
                let occupancy = occupancy(subject.kernel, &GivenLaunch::default());
                json::write_kernel(out, &subject, occupancy.as_ref(), Some(excerpt));
            }
            Layout::Csv => csv::write_instructions(out, &subject, excerpt),
            Layout::Triton => triton::write_function(out, &kernel.name, excerpt),
            Layout::Vendor if let Some(object) = module.hsaco() => {
                objdump::write(out, module, object, index, excerpt)
            }
            Layout::Vendor if let Some(text) = module.assembly() => {
                objdump::write_text(out, module, text, index, excerpt)
            }
            Layout::Vendor => {
                let flags = module.sass().and_then(|sass| sass.header_flags());
                cuobjdump::write_function(out, &kernel.name, flags, excerpt, job.column);
            }
        }
        rendered.shown += 1;
        Ok(())
    }
}
