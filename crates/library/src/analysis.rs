//! One kernel, decoded, with each of its analyses as a result.

use std::cell::{Cell, OnceCell};

use isascope_analysis::cycles::{Cycles, NoBounds, Pace};
use isascope_analysis::findings::{Explanation, Severity};
use isascope_analysis::memory::{Memory, Warps};
use isascope_analysis::occupancy::GivenLaunch;
use isascope_analysis::profile::Measured;
use isascope_analysis::{
    Attribution, Context, Input, LineUse, Liveness, TooLarge, Uncertainty, Waits, diff,
};
use isascope_model::{Code, InstId, Listing, SourceLine, SourceMap, SymbolRefs};
use isascope_results::cycles::Bounds;
use isascope_results::explain::Report;
use isascope_results::flow::FlowGraph;
use isascope_results::liveness::FilePeak;
use isascope_results::places::{Places, Source};
use isascope_results::subject::Subject;
use isascope_results::{dependencies, profile, types as results};
use isascope_sass::Decoder;

use crate::demangle::{declared, demangle};
use crate::error::{Cause, Error};
use crate::module::Module;
use crate::source_text::SourceText;
use crate::tally::{self, Event};

/// How much is wanted beside the instructions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Only the kernel's id.
    Bare,
    /// Its labels and notes too.
    Annotated,
    /// Those, its name, and source lines if it has them.
    Named,
    /// The same, with a note if it has no source lines.
    Sourced,
}

/// A module, the position of one of its kernels, and that kernel's id.
pub type Member<'a> = (&'a Module, usize, &'a str);

/// Decodes kernels for analysis.
pub struct Loader {
    pub decoder: Decoder,
    pub source_text: SourceText,
}

impl Loader {
    /// Gives a kernel to `work`. What there is to tell of its decoding goes to `events`.
    pub fn analyse<Output>(
        &self,
        (module, index, id): Member<'_>,
        detail: Detail,
        events: &mut Vec<Event>,
        work: impl FnOnce(&Analysis<'_>) -> Result<Output, Error>,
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
        let text = |line: SourceLine<'_>| self.source_text.line(&module.object, line);
        let subject = Subject { kernel, id, demangled: &demangled, origin };
        work(&Analysis::new((module, index), subject, disassembly.listing, map, &text)?)
    }
}

/// A kernel's [`Context`] with its names, and with errors that say where it is.
pub struct Analysis<'k> {
    pub module: &'k Module,
    pub index: usize,
    pub subject: Subject<'k>,
    pub context: Context<'k>,
    source_text: &'k dyn Fn(SourceLine<'_>) -> Option<String>,
    uncertainty: Cell<Uncertainty>,
    pub(crate) measured: OnceCell<Measured>,
}

impl<'k> Analysis<'k> {
    pub fn new(
        (module, index): (&'k Module, usize),
        subject: Subject<'k>,
        listing: Listing,
        source: SourceMap,
        source_text: &'k dyn Fn(SourceLine<'_>) -> Option<String>,
    ) -> Result<Self, Error> {
        let mut context = module.analyse(index, module.code(index, listing)?, source);
        context.declared = declared(subject.kernel, subject.demangled);
        Ok(Self {
            module,
            index,
            subject,
            context,
            source_text,
            uncertainty: Cell::default(),
            measured: OnceCell::new(),
        })
    }

    /// Gives another function of the same code object to `work`.
    pub(crate) fn of_other<Output>(
        &self,
        module: &Module,
        index: usize,
        work: impl FnOnce(&Analysis<'_>) -> Result<Output, Error>,
    ) -> Result<Output, Error> {
        let (kernel, mut listing) =
            (&module.kernels[index], module.disassemble(index, Decoder::Own)?.listing);
        let (demangled, source) =
            (demangle(&kernel.name), tally::source_map(&mut Vec::new(), module, index));
        module.annotate(index, &mut listing, &demangled)?;
        let subject = Subject { kernel, demangled: &demangled, ..self.subject };
        work(&Analysis::new((module, index), subject, listing, source, self.source_text)?)
    }

    pub fn code(&self) -> &Code {
        &self.context.code
    }

    pub fn places(&self) -> Places<'_> {
        let source = Source { map: &self.context.source, text: self.source_text };
        Places { code: self.code(), source }
    }

    /// What the analyses that were asked for could not see through.
    pub fn uncertainty(&self) -> Uncertainty {
        self.uncertainty.get()
    }

    pub fn too_large(&self, cause: TooLarge) -> Error {
        self.module.error(Cause::TooLarge { kernel: self.subject.kernel.name.clone(), cause })
    }

    /// `reads_data` asks for the constants that its code refers to.
    pub fn symbol_refs(&self, reads_data: bool) -> Result<SymbolRefs, Error> {
        self.module.ask(self.index, |own, it| own.symbol_refs(it, self.code(), reads_data))
    }

    /// What a comparison starts from.
    pub fn side<'a>(&'a self, symbol_refs: &'a SymbolRefs) -> diff::Build<'a> {
        diff::Build { kernel: self.subject.kernel, code: self.code(), symbol_refs }
    }

    pub fn live_ranges(&self) -> Result<&Liveness, Error> {
        if !self.code().knows_registers() {
            let cause = if self.code().flow.has_gaps { Cause::Gaps } else { Cause::NoRegisters };
            return Err(self.module.error(cause));
        }
        let liveness = self.context.liveness().map_err(|cause| self.too_large(cause))?;
        self.uncertainty.set(liveness.uncertainty);
        Ok(liveness)
    }

    pub fn peaks(&self) -> Result<Vec<FilePeak>, Error> {
        self.live_ranges()?;
        FilePeak::all(&self.context).map_err(|cause| self.too_large(cause))
    }

    pub fn traced_waits(&self) -> Result<&Waits, Error> {
        self.live_ranges()?;
        Ok(self.context.waits())
    }

    /// The def-use chains of each instruction.
    pub fn inputs(&self) -> Result<Vec<Vec<Input>>, Error> {
        self.live_ranges()?;
        let all = InstId::up_to(self.code().len()).map(|index| self.context.inputs_of(index));
        all.collect::<Result<_, _>>().map_err(|cause| self.too_large(cause))
    }

    /// Adds those chains and the waits to the listing, as notes.
    pub fn note_dependencies(&mut self, inputs: &[Vec<Input>]) -> Result<(), Error> {
        let notes = dependencies::notes(self.code(), inputs, self.traced_waits()?);
        let listing = &mut self.context.code.listing;
        listing.annotate(listing.labels().to_vec(), [listing.notes(), &notes].concat());
        Ok(())
    }

    pub fn flow_graph(&self) -> Result<FlowGraph<'_>, Error> {
        let code = self.code();
        let liveness = code.knows_registers().then(|| self.live_ranges()).transpose()?;
        if liveness.is_none() {
            self.uncertainty.set(Uncertainty::new(&code.effects, &code.flow));
        }
        let (flow, uncertainty) = (self.context.control_flow(), self.uncertainty());
        Ok(FlowGraph { subject: self.subject, places: self.places(), flow, liveness, uncertainty })
    }

    /// Its findings, which a profile ranks. Those below `least` are set aside.
    pub fn findings(&self, given: &GivenLaunch, least: Severity) -> Result<Explanation<'_>, Error> {
        let mut found = self.findings_with(given, self.measured()?, Warps::Enough)?;
        found.keep(least);
        Ok(found)
    }

    /// Those of its code, whatever ran. A gate holds for every run.
    pub fn static_findings(&self, given: &GivenLaunch) -> Result<Explanation<'_>, Error> {
        if self.code().flow.has_gaps {
            return Err(self.module.error(Cause::Gaps));
        }
        self.findings_with(given, None, Warps::All)
    }

    fn findings_with<'a>(
        &'a self,
        given: &GivenLaunch,
        measured: Option<&'a Measured>,
        warps: Warps,
    ) -> Result<Explanation<'a>, Error> {
        let explanation = self
            .context
            .explain_with(given, measured, warps)
            .map_err(|cause| self.too_large(cause))?;
        self.uncertainty.set(explanation.uncertainty);
        Ok(explanation)
    }

    /// Its findings, ready to be put into words.
    pub fn report<'a>(&'a self, explanation: &'a Explanation<'a>) -> Report<'a> {
        let (context, places, measured) = (&self.context, self.places(), explanation.measured);
        let bounds =
            explanation.bounds().map(|cycles| Bounds { context, places, cycles, measured });
        Report { subject: self.subject, places, explanation, bounds, demangle }
    }

    pub fn instructions(&self) -> Vec<results::Instruction> {
        let (code, source) = (self.code(), Some(&self.context.source));
        let all = code.listing.instructions().iter();
        all.map(|it| results::Instruction::new(code, it, source, None)).collect()
    }

    /// Every value that there is for each instruction. A new one is added here, and nowhere else.
    pub fn columns(&self) -> Result<Vec<results::Column>, Error> {
        let (files, mut all) =
            (self.subject.kernel.kind.register_files(), self.measured_columns()?);
        if all.is_empty() || self.code().knows_registers() {
            all.extend(results::Column::of_liveness(self.live_ranges()?, files));
        }
        Ok(all)
    }

    /// Those that come from a profile.
    pub fn measured_columns(&self) -> Result<Vec<results::Column>, Error> {
        Ok(self.measured()?.map(profile::columns).unwrap_or_default())
    }

    pub fn liveness(&self) -> Result<results::Liveness, Error> {
        Ok(results::Liveness::new(self.places(), self.live_ranges()?, &self.peaks()?))
    }

    pub fn lines(&self, attribution: Attribution) -> Result<Vec<LineUse<'_>>, Error> {
        self.live_ranges()?;
        let files = self.subject.kernel.kind.register_files();
        self.context.per_line(attribution, files).map_err(|cause| self.too_large(cause))
    }

    pub fn waits(&self) -> Result<results::Waits, Error> {
        if self.subject.kernel.kind == isascope_model::Kind::Ptx {
            return Err(self.module.error(Cause::NoWaits));
        }
        let (waits, flow) = (self.traced_waits()?, self.context.control_flow());
        Ok(results::Waits::new(self.places(), flow, waits, self.uncertainty()))
    }

    pub fn accesses(&self, given: &GivenLaunch) -> Result<Memory, Error> {
        self.uncertainty.set(Uncertainty::new(&self.code().effects, &self.code().flow));
        self.context.memory(given, Warps::All).map_err(|cause| self.module.error(cause))
    }

    pub fn memory(&self, given: &GivenLaunch) -> Result<results::Memory, Error> {
        let found = self.accesses(given)?;
        self.require_arguments(given, Some(&found))?;
        Ok(results::Memory::new(self.places(), self.context.control_flow(), &found))
    }

    /// The bounds of its loops, and the accesses that they rest on.
    pub fn least_cycles(
        &self,
        given: &GivenLaunch,
    ) -> Result<(Result<Cycles, NoBounds>, Option<Memory>), Error> {
        self.uncertainty.set(Uncertainty::new(&self.code().effects, &self.code().flow));
        let memory = self.context.memory(given, Warps::Enough).ok();
        Ok((self.context.cycles(given, memory.as_ref(), self.measured()?), memory))
    }

    /// What its hot loop costs for its work by the code alone, and the accesses that this rests on.
    pub fn pace(&self, given: &GivenLaunch, warps: Warps) -> (Option<Pace>, Option<Memory>) {
        let memory = self.context.memory(given, warps).ok();
        let cycles = self.context.cycles(given, memory.as_ref(), None);
        (cycles.ok().and_then(|it| self.context.pace(&it)), memory)
    }

    /// What tells it from the other variants that its framework compiled. `None` if it has no bounds.
    pub fn tuning(&self, given: &GivenLaunch) -> Result<Option<results::Tuning>, Error> {
        let (Ok(cycles), memory) = self.least_cycles(given)? else { return Ok(None) };
        Ok(Some(results::Tuning::new(self.bounds(&cycles)?, memory.as_ref())))
    }

    /// Those bounds, ready to be put into words.
    pub fn bounds<'a>(&'a self, cycles: &'a Cycles) -> Result<Bounds<'a>, Error> {
        Ok(Bounds {
            context: &self.context,
            places: self.places(),
            cycles,
            measured: self.measured()?,
        })
    }

    pub fn cycles(&self, given: &GivenLaunch) -> Result<results::Cycles, Error> {
        let (found, memory) = self.least_cycles(given)?;
        self.require_arguments(given, memory.as_ref())?;
        Ok(self.bounds(&found.map_err(|cause| self.module.error(cause))?)?.all())
    }

    /// Arguments that are given for one kernel must all be its own.
    fn require_arguments(&self, given: &GivenLaunch, memory: Option<&Memory>) -> Result<(), Error> {
        let foreign =
            memory.and_then(|own| given.arguments.iter().find(|it| !own.has_argument(it)));
        foreign.map_or(Ok(()), |it| Err(self.module.error(Cause::NoArgument(it.clone()))))
    }

    /// Whether it lies in a profile's cubin beside the kernel that ran.
    pub fn is_bystander(&self) -> bool {
        let kernel = self.subject.kernel;
        !self.module.object.launches().is_empty()
            && kernel.launches.is_none()
            && kernel.is_entry != Some(false)
    }

    pub fn control_flow(&self) -> Result<results::ControlFlow, Error> {
        Ok(results::ControlFlow::new(self.flow_graph()?))
    }

    pub fn explain(&self, given: &GivenLaunch) -> Result<results::Explanation, Error> {
        let found = self.findings(given, Severity::MATTERS)?;
        self.require_arguments(given, found.accesses())?;
        Ok(results::Explanation::new(self.report(&found), self.profile_summary()?))
    }
}
