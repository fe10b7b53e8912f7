//! Works out the mix of a batch's kernels, and puts it in the form that was asked for.

use std::path::PathBuf;

use isascope_analysis::{Mix, producers};
use isascope_render::Subject;
use isascope_render::inventory::Layout;
use isascope_render::stats::{self, Chart, Counted, Grouping, Sequence};

use super::Format;
use crate::batch::Batch;
use crate::tally::{self, Event};
use isascope_library::demangle::demangle;
use isascope_library::{Decoder, Error};

#[derive(Default)]
pub(super) struct Rendered {
    pub(super) file: PathBuf,
    pub(super) text: Vec<u8>,
    pub(super) charts: Vec<Chart>,
    pub(super) instruction_set: &'static str,
    /// The kernels that could be read, and their mix.
    pub(super) kernels: usize,
    pub(super) total: Mix,
    pub(super) events: Vec<Event>,
}

pub(super) struct Renderer {
    pub(super) format: Format,
    pub(super) groupings: Vec<Grouping>,
    /// Whether only totals are shown.
    pub(super) sums: bool,
    pub(super) with_sequence: bool,
    pub(super) decoder: Decoder,
    pub(super) layout: Layout,
}

impl Renderer {
    pub(super) fn render(&self, batch: &Batch) -> Rendered {
        let instruction_set = batch.module.object.kind.instruction_set();
        let file = batch.file().to_owned();
        let mut rendered = Rendered { file, instruction_set, ..Rendered::default() };
        for index in batch.kernels.clone() {
            let result = self.add_kernel(&mut rendered, batch, index);
            rendered.events.extend(result.err().map(Event::Failed));
        }
        rendered
    }

    fn add_kernel(
        &self,
        rendered: &mut Rendered,
        batch: &Batch,
        index: usize,
    ) -> Result<(), Error> {
        let module = &*batch.module;
        let (effects, disassembly) = module.effects(index, self.decoder)?;
        disassembly.iter().for_each(|it| tally::observe(&mut rendered.events, module, it));
        let effects = &effects;
        let producers = &producers(effects);
        let mix = &Mix::new(effects, producers);
        rendered.kernels += 1;
        rendered.total.add(mix);
        if self.sums {
            return Ok(());
        }
        let (kernel, origin) = (&module.kernels[index], &module.object.origin);
        let subject =
            Subject { kernel, id: batch.id(index), demangled: &demangle(&kernel.name), origin };
        let counted = Counted::Kernel(&subject);
        if !self.with_sequence {
            self.write_mix(rendered, counted, mix);
            return Ok(());
        }
        let listing =
            &disassembly.map_or_else(|| module.disassemble(index, self.decoder), Ok)?.listing;
        let (out, sequence) = (&mut rendered.text, Sequence { listing, effects, producers });
        match self.format {
            Format::Json => stats::write_json(out, counted, mix, Some(sequence)),
            Format::Csv | Format::Parquet => stats::write_sequence_csv(out, &subject, sequence),
            _ => stats::write_sequence(out, counted, mix, sequence, self.layout),
        }
        Ok(())
    }

    pub(super) fn write_mix(&self, rendered: &mut Rendered, counted: Counted<'_>, mix: &Mix) {
        let (out, groupings) = (&mut rendered.text, &self.groupings);
        match self.format {
            Format::Text => stats::write_mix(out, counted, mix, groupings, self.layout),
            Format::Json => stats::write_json(out, counted, mix, None),
            Format::Csv | Format::Parquet => stats::write_csv(out, counted, mix, groupings),
            Format::Svg | Format::Pdf => {
                rendered.charts.extend(groupings.iter().map(|by| Chart::new(counted, mix, *by)));
            }
        }
    }
}
