//! Studies kernels in parallel, for the subcommands that follow paths through code.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use isascope_analysis::findings::Explanation;
use isascope_analysis::occupancy::GivenLaunch;
use isascope_analysis::{Liveness, TooLarge, Uncertainty, Waits};
use isascope_model::{Code, Idioms, SourceLine, SourceMap, SymbolRefs};
use isascope_render::{Places, Source, Subject};

use super::batch::{self, Batch};
use super::diagnostics::Diagnostics;
use super::input::Peeked;
use super::shared::Shared;
use super::source_text::SourceText;
use super::tally::{self, Event, Tally};
use isascope_library::catalog::Entry;
use isascope_library::demangle::demangle;
use isascope_library::module::{Module, Unpack};
use isascope_library::{Decoder, Error, Reader};

/// How much a subcommand shows beside the instructions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    /// Only the kernel's id.
    Bare,
    /// Its labels and notes too.
    Annotated,
    /// Those, its name, and source lines if it has them.
    Named,
    /// The same, with a note if it has no source lines.
    Sourced,
}

/// One kernel, ready to be analysed.
pub(super) struct Study<'run> {
    pub(super) module: &'run Module,
    pub(super) index: usize,
    pub(super) subject: Subject<'run>,
    pub(super) code: Code,
    pub(super) source: Source<'run>,
}

impl Study<'_> {
    pub(super) fn places(&self) -> Places<'_> {
        Places { code: &self.code, source: self.source }
    }

    pub(super) fn liveness(&self) -> Result<Liveness, Error> {
        self.module.liveness(self.index, &self.code)
    }

    /// `None` if no instruction's registers are known.
    pub(super) fn known_liveness(&self) -> Result<Option<Liveness>, Error> {
        self.code.knows_registers().then(|| self.liveness()).transpose()
    }

    pub(super) fn waits(&self, liveness: &Liveness) -> Waits {
        self.module.waits(&self.code, liveness)
    }

    pub(super) fn idioms(&self) -> Idioms {
        self.module.idioms(self.index, &self.code)
    }

    /// `reads_data` asks for the constants that its code refers to.
    pub(super) fn symbol_refs(&self, reads_data: bool) -> Result<SymbolRefs, Error> {
        self.module.symbol_refs(self.index, &self.code, reads_data)
    }

    pub(super) fn explain(&self, given: &GivenLaunch) -> Result<Explanation<'_>, Error> {
        self.module.explain(self.index, &self.code, self.source.map, given)
    }

    pub(super) fn too_large(&self, cause: TooLarge) -> Error {
        self.module.too_large(self.index, cause)
    }
}

/// Gives each wanted kernel to `work` on some thread, and the results to `consume` in order.
/// `work` also says what it was not sure of.
pub(super) fn run<Output: Send + 'static>(
    shared: &Shared,
    (inputs, detail): (Vec<Peeked>, Detail),
    diagnostics: &mut Diagnostics,
    work: impl Fn(Study<'_>) -> Result<(Output, Uncertainty), Error> + Send + Sync + 'static,
    mut consume: impl FnMut(Output) -> Result<()>,
) -> Result<()> {
    let reader = reader(shared, inputs.iter().map(|input| input.path.as_path()));
    let modules =
        reader.modules(inputs.into_iter().map(Peeked::into_walk), Unpack::Instructions, Arc::new);
    let batches =
        batch::all(shared, modules, true).map(|it| (it.as_ref().map_or(0, Batch::code_bytes), it));
    let preparer = Preparer::new(shared);
    let study_batch = move |batch: Result<Batch, Error>| {
        let (mut outputs, mut events) = (Vec::new(), Vec::new());
        let batch = batch?;
        for index in batch.kernels.clone() {
            match preparer.study(
                (&batch.module, index, batch.id(index)),
                detail,
                &mut events,
                &work,
            ) {
                Ok((output, uncertainty)) => {
                    outputs.push(output);
                    events.extend(Event::of_uncertainty(uncertainty));
                }
                Err(error) => events.push(Event::Failed(error)),
            }
        }
        Ok((batch.file().to_owned(), outputs, events))
    };
    let (mut tally, mut kernels) = (Tally::default(), 0);
    for studied in reader.workers.map(batches, batch::AHEAD_BYTES, study_batch) {
        let (file, outputs, events) = studied.unwrap_or_else(|error: Error| {
            (error.origin().file().to_owned(), Vec::new(), vec![Event::Failed(error)])
        });
        diagnostics.advance(&file, outputs.len())?;
        events.into_iter().for_each(|event| tally.add(event, diagnostics));
        kernels += outputs.len();
        outputs.into_iter().try_for_each(&mut consume)?;
    }
    tally.report(diagnostics);
    if kernels == 0 {
        diagnostics.nothing_found(shared, "kernel with instructions");
    }
    Ok(())
}

/// Decodes kernels for analysis.
pub(super) struct Preparer {
    decoder: Decoder,
    pub(super) source_text: SourceText,
}

impl Preparer {
    pub(super) fn new(shared: &Shared) -> Self {
        Self { decoder: shared.decoder(), source_text: shared.source_text() }
    }

    /// [`Self::study`] of a kernel from a catalog.
    pub(super) fn study_entry<Output>(
        &self,
        entry: &Entry,
        detail: Detail,
        events: &mut Vec<Event>,
        work: impl FnOnce(Study<'_>) -> Result<Output, Error>,
    ) -> Result<Output, Error> {
        self.study((&*entry.module()?, entry.index, &entry.id), detail, events, work)
    }

    /// Gives one of a module's kernels to `work`. What there is to tell of its decoding goes to `events`.
    pub(super) fn study<Output>(
        &self,
        (module, index, id): (&Module, usize, &str),
        detail: Detail,
        events: &mut Vec<Event>,
        work: impl FnOnce(Study<'_>) -> Result<Output, Error>,
    ) -> Result<Output, Error> {
        let (kernel, origin) = (&module.kernels[index], &module.object.origin);
        let mut disassembly = module.disassemble(index, self.decoder)?;
        tally::observe(events, module, &disassembly);
        let (mut demangled, mut map) = (String::new(), SourceMap::default());
        if detail >= Detail::Named {
            demangled = demangle(&kernel.name);
            map = tally::source_map(events, module, index);
            events.pop_if(|last| detail == Detail::Named && matches!(last, Event::NoLines));
        }
        if detail >= Detail::Annotated {
            module.annotate(index, &mut disassembly.listing, &demangled)?;
        }
        let text = |line: SourceLine<'_>| self.source_text.line(origin, line);
        work(Study {
            module,
            index,
            subject: Subject { kernel, id, demangled: &demangled, origin },
            code: module.code(index, disassembly.listing)?,
            source: Source { map: &map, text: &text },
        })
    }
}

/// A reader for these inputs. In a Triton cache, each kernel would otherwise come twice.
pub(super) fn reader<'a>(shared: &Shared, mut paths: impl Iterator<Item = &'a Path>) -> Reader {
    let mut reader = shared.reader();
    reader.filter.prefers_binaries = reader.filter.kinds.is_empty() && paths.all(Path::is_dir);
    reader
}
