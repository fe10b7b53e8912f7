//! Goes through kernels once, in parallel and in order, without keeping them.

use std::io;
use std::sync::Arc;

use crate::analysis::{Analysis, Detail, Member};
use crate::batch::{self, Batch};
use crate::build::Build;
use crate::error::Error;
use crate::input::Input;
use crate::kernel::Kernel;
use crate::log::Log;
use crate::module::{Module, Unpack};
use crate::reader::Reader;
use crate::source_text::Quote;
use crate::tally::Event;

/// Kernels that are read as they are needed, or those of a build.
pub struct Scan {
    pub reader: Reader,
    pub quote: Quote,
    pub(crate) source: Source,
}

pub(crate) enum Source {
    Inputs(Vec<Input>),
    Kernels(Arc<Vec<Kernel>>),
}

impl Scan {
    pub fn of_inputs(reader: Reader, inputs: Vec<Input>, quote: Quote) -> Self {
        Self { reader, quote, source: Source::Inputs(inputs) }
    }

    pub fn of_build(build: &Build, quote: Quote) -> Self {
        let source = Source::Kernels(Arc::clone(&build.kernels));
        Self { reader: build.reader.clone(), quote, source }
    }

    pub fn batches(
        self,
        unpack: Unpack,
        with_ids: bool,
        log: &Log,
    ) -> Box<dyn Iterator<Item = Result<Batch, Error>>> {
        let decoder = self.reader.chosen_decoder();
        let prepare = move |module: Module| {
            module.prepare(decoder);
            Arc::new(module)
        };
        match self.source {
            Source::Inputs(all) => {
                let modules = self.reader.logged(log).modules(all, unpack, prepare);
                Box::new(batch::split(modules, with_ids))
            }
            Source::Kernels(all) => {
                Box::new((0..all.len()).map(move |at| batch::of_kernel(&all[at], all.len() == 1)))
            }
        }
    }

    /// Gives each kernel that has instructions to `work` on some thread, and the results to `consume`.
    pub fn map<Output: Send + 'static, Failure: From<io::Error>>(
        self,
        log: &mut Log,
        work: impl Fn(Member<'_>, &mut Vec<Event>) -> Result<Output, Error> + Send + Sync + 'static,
        mut consume: impl FnMut(Output) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let reader = self.reader.clone();
        let batches = self.batches(Unpack::Instructions, true, log);
        let batches = batches.map(|it| (it.as_ref().map_or(0, Batch::code_bytes), it));
        let of_batch = move |batch: Result<Batch, Error>| {
            let (batch, mut outputs, mut events) = (batch?, Vec::new(), Vec::new());
            for index in batch.kernels.clone() {
                match work(batch.member(index), &mut events) {
                    Ok(output) => outputs.push(output),
                    Err(error) => events.push(Event::Failed(error)),
                }
            }
            Ok((batch.file().to_owned(), outputs, events))
        };
        let mut kernels = 0;
        for done in reader.workers.map(batches, batch::AHEAD_BYTES, of_batch) {
            let (file, outputs, events) = done.unwrap_or_else(|error: Error| {
                (error.origin().file().to_owned(), Vec::new(), vec![Event::Failed(error)])
            });
            log.advance(&file, outputs.len())?;
            log.add(events);
            kernels += outputs.len();
            outputs.into_iter().try_for_each(&mut consume)?;
        }
        log.sum_up();
        if kernels == 0 {
            log.nothing_found(&reader.filter, "kernel with instructions");
        }
        Ok(())
    }

    /// The same for an analysis that follows paths. Each kernel of a Triton cache comes once.
    pub fn analyse<Output: Send + 'static, Failure: From<io::Error>>(
        mut self,
        detail: Detail,
        log: &mut Log,
        work: impl Fn(&Analysis<'_>) -> Result<Output, Error> + Send + Sync + 'static,
        consume: impl FnMut(Output) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if let Source::Inputs(inputs) = &self.source {
            self.reader = self.reader.each_kernel_once(inputs);
        }
        let loader = self.reader.loader(&self.quote, log);
        let analyse = move |member: Member<'_>, events: &mut Vec<Event>| {
            let (output, uncertainty) =
                loader.analyse(member, detail, events, |it| Ok((work(it)?, it.uncertainty())))?;
            events.extend(Event::of_uncertainty(uncertainty));
            Ok(output)
        };
        self.map(log, analyse, consume)
    }
}
