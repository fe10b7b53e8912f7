//! A batch as text, in the layout that was asked for.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_library::Error;
use isascope_library::analysis::{Analysis, Loader};
use isascope_library::demangle::demangle;
use isascope_library::loops::Loops;
use isascope_library::selection::{Miss, Selection};
use isascope_library::tally::{self, Event};
use isascope_model::{SourceLine, SourceMap};
use isascope_results::places::Source;
use isascope_results::subject::Subject;
use isascope_results::{instruction, types as results};
use isascope_sass::Disassembly;
use regex::bytes::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use super::excerpt::Excerpt;
use super::job::Job;
use super::{amd_sections, cuobjdump, listing, triton};
use crate::document::Format;
use crate::paint::Paint;
use crate::{csv, json};

/// The layout of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Default,
    Triton,
    Vendor,
}

/// What is shown. Only the default style has source lines, columns and dependencies.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub style: Style,
    /// Only the instructions that match.
    pub grep: Option<Regex>,
    pub selection: Selection,
    pub source: bool,
    /// The columns, and in text the live ranges.
    pub live: bool,
    /// The waits and the def-use chains.
    pub deps: bool,
}

/// What `disasm` adds to the item of `ls`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Listing")]
pub struct Listed<'a> {
    /// The instructions, in order.
    instructions: Vec<results::Instruction>,
    /// With `--live` or a profile, the numbers that stand beside each instruction.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    columns: &'a [results::Column],
}

pub(super) struct Rendered {
    pub(super) file: PathBuf,
    pub(super) text: Vec<u8>,
    /// The kernels in the batch, and those of them that are in the text.
    pub(super) kernels: usize,
    pub(super) shown: usize,
    pub(super) events: Vec<Event>,
    pub(super) misses: Vec<Miss>,
    /// Set if the module cannot be shown. That is an error only if there is nothing else.
    pub(super) other_code: Option<Error>,
}

pub(super) struct Renderer {
    pub(super) format: Format,
    pub(super) paint: Paint,
    pub(super) options: Options,
    pub(super) loader: Loader,
    /// Buffers that have been written out. Reusing them spares a page fault for every 4 KiB.
    pub(super) spare: Mutex<Vec<Vec<u8>>>,
}

impl Renderer {
    pub(super) fn recycle(&self, mut text: Vec<u8>) {
        text.clear();
        self.spare.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    }

    pub(super) fn render(&self, mut job: Job) -> Rendered {
        let mut decoded = std::mem::take(&mut job.decoded).into_iter();
        let (batch, module) = (&job.batch, &job.batch.module);
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut rendered = Rendered {
            file: batch.file().to_owned(),
            text: spare.unwrap_or_default(),
            kernels: batch.kernels.len(),
            shown: 0,
            events: Vec::new(),
            misses: Vec::new(),
            other_code: module.opacity(),
        };
        rendered.text.extend_from_slice(&job.heading);
        for index in batch.kernels.clone() {
            let disassembly =
                decoded.next().unwrap_or_else(|| module.disassemble(index, self.loader.decoder));
            let result = disassembly
                .and_then(|disassembly| self.write_kernel(&mut rendered, &job, index, disassembly));
            rendered.events.extend(result.err().map(Event::Failed));
        }
        rendered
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
        let mut matches = self.options.grep.as_ref().map(|regex| {
            let (listing, all) = (&disassembly.listing, disassembly.listing.instructions().iter());
            Vec::from_iter(all.filter(|it| regex.is_match(listing.text_bytes(it))).copied())
        });
        let (selection, is_search) = (&self.options.selection, matches.is_some());
        let is_empty = |it: &Option<Vec<_>>| it.as_ref().is_some_and(Vec::is_empty);
        if is_empty(&matches) && selection.is_whole() {
            return Ok(());
        }
        let (kernel, origin, id) =
            (&module.kernels[index], &module.object.origin, job.batch.member(index).2);
        let (&Options { style, source, live, deps, .. }, events) =
            (&self.options, &mut rendered.events);
        let mut demangled = String::new();
        let is_annotated = style == Style::Default && self.format != Format::Csv;
        if is_annotated {
            demangled = demangle(&kernel.name);
            module.annotate(index, &mut disassembly.listing, &demangled)?;
        }
        let listing = &disassembly.listing;
        let loops = match selection.one_loop {
            Some(_) if is_annotated => Loops::find(module, index, listing)?,
            Some(_) => Loops::find_in_plain(module, index, listing)?,
            None if is_annotated && self.format == Format::Text && !is_search => {
                // The instructions are worth showing even if their paths cannot be followed.
                let loops = Loops::find(module, index, listing);
                loops.map_err(|error| events.push(Event::Failed(error))).unwrap_or_default()
            }
            None => Loops::default(),
        };
        if !selection.is_whole() {
            let chosen = selection.choose(&kernel.name, listing, &loops);
            let Ok(chosen) = chosen.map_err(|miss| rendered.misses.push(miss)) else {
                return Ok(());
            };
            let mut chosen = Vec::from_iter(chosen.into_iter().map(|at| listing.code()[at]));
            if let Some(found) = &matches {
                chosen
                    .retain(|it| found.binary_search_by_key(&it.offset, |own| own.offset).is_ok());
            }
            matches = Some(chosen);
            if is_empty(&matches) {
                return Ok(());
            }
        }
        let loops = Some(&loops).filter(|_| !is_search);
        let subject = Subject { kernel, id, demangled: &demangled, origin };
        let map = source.then(|| tally::source_map(events, module, index));
        let text = |line: SourceLine<'_>| self.loader.source_text.line(&module.object, line);
        let (matches, source) =
            (matches.as_deref(), map.as_ref().map(|map| Source { map, text: &text }));
        let is_profiled = kernel.launches.is_some() && is_annotated;
        if !live && !deps && !is_profiled && self.format != Format::Json {
            let excerpt = Excerpt {
                matches,
                is_search,
                loops,
                source,
                ..Excerpt::whole(&disassembly.listing)
            };
            self.write_excerpt(out, job, (index, subject), excerpt);
        } else {
            let (listing, no_lines) = (disassembly.listing, SourceMap::default());
            let mut analysis = Analysis::new((module, index), subject, listing, no_lines, &text)?;
            let inputs = deps.then(|| analysis.inputs()).transpose()?;
            inputs.iter().try_for_each(|inputs| analysis.note_dependencies(inputs))?;
            analysis.note_stalls()?;
            let columns = &if live { analysis.columns()? } else { analysis.measured_columns()? };
            let (code, liveness) =
                (analysis.code(), live.then(|| analysis.live_ranges()).transpose()?);
            events.extend(Event::of_uncertainty(analysis.uncertainty()));
            let excerpt = Excerpt {
                listing: &code.listing,
                matches,
                is_search,
                loops,
                source,
                columns,
                liveness,
            };
            if self.format == Format::Json {
                let item =
                    |it| results::Instruction::new(code, it, map.as_ref(), inputs.as_deref());
                let instructions = excerpt.instructions().iter().map(item).collect();
                let occupancy = occupancy(kernel, &GivenLaunch::default());
                let kernel = results::KernelInfo::new(subject, occupancy.as_ref());
                let second = Listed { instructions, columns };
                json::write_item(out, &json::Joined { first: kernel, second });
            } else {
                self.write_excerpt(out, job, (index, subject), excerpt);
            }
        }
        rendered.shown += 1;
        Ok(())
    }

    fn write_excerpt(
        &self,
        out: &mut Vec<u8>,
        job: &Job,
        (index, subject): (usize, Subject<'_>),
        excerpt: Excerpt<'_>,
    ) {
        let (module, name) = (&*job.batch.module, &subject.kernel.name);
        match self.options.style {
            _ if self.format == Format::Csv => {
                let (instructions, map) = (excerpt.instructions(), excerpt.source.map(|it| it.map));
                let table = instruction::table(subject.id, excerpt.listing, instructions, map);
                csv::write_rows(out, &table);
            }
            Style::Default => listing::write(out, self.paint, subject, excerpt),
            Style::Triton => triton::write_function(out, name, excerpt),
            Style::Vendor if let Some(object) = module.hsaco() => {
                amd_sections::write(out, (module, index), object, excerpt)
            }
            Style::Vendor if let Some(text) = module.assembly() => {
                amd_sections::write_text(out, (module, index), text, excerpt)
            }
            Style::Vendor => {
                let flags = module.sass().and_then(|sass| sass.header_flags());
                cuobjdump::write_function(out, name, flags, excerpt, job.column);
            }
        }
    }
}
