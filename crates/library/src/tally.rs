//! What a run could not decode by itself, summed up so that each kind is reported once.

use std::collections::BTreeSet;
use std::path::Path;

use isascope_amdgpu as amdgpu;
use isascope_analysis::Uncertainty;
use isascope_model::{Arch, SourceMap};
use isascope_results::diagnostic::{Diagnostic, Level};
use isascope_results::uncertainty::describe_uncertainty;
use isascope_results::words::counted;
use isascope_sass::{self as sass, Disassembly};
use itertools::Itertools;

use crate::error::{Cause, Error};
use crate::module::Module;

/// How the decoding of one kernel went, if not entirely from our tables.
pub enum Event {
    Failed(Error),
    StoodIn { instructions: usize, arch: Option<Arch>, program: &'static Path },
    Unknown { instructions: usize, arch: Option<Arch>, reason: Option<String> },
    NoLines,
    UnreadableLines(Error),
    Uncertain(Uncertainty),
}

impl Event {
    /// Calls are too common for a warning. The results themselves tell of them.
    pub fn of_uncertainty(uncertainty: Uncertainty) -> Option<Self> {
        let uncertainty = Uncertainty { inferred_calls: 0, ..uncertainty };
        (!uncertainty.is_empty()).then_some(Self::Uncertain(uncertainty))
    }
}

/// Appends what there is to say about a disassembly.
pub fn observe(events: &mut Vec<Event>, module: &Module, disassembly: &Disassembly) {
    let arch = module.arch;
    if let Some((instructions @ 1.., program)) = disassembly.stand_in {
        events.push(Event::StoodIn { instructions, arch, program });
    }
    match &disassembly.shortfall {
        Some(cause @ sass::Error::NoTable { .. }) => {
            events.push(Event::Failed(Error::new(&module.object.origin, cause.clone())));
        }
        reason if disassembly.unknown > 0 => {
            let reason = reason.as_ref().map(ToString::to_string);
            events.push(Event::Unknown { instructions: disassembly.unknown, arch, reason });
        }
        _ => {}
    }
}

/// A kernel's source lines. If they are missing or corrupt, that is appended and the map is empty.
pub fn source_map(events: &mut Vec<Event>, module: &Module, index: usize) -> SourceMap {
    let listed = module.object.listing().map(|it| Ok(it.source_map()));
    match listed.unwrap_or_else(|| module.ask(index, |own, it| own.source_map(it))) {
        Ok(map) if !map.is_empty() => return map,
        Ok(_) => events.push(Event::NoLines),
        Err(error) => events.push(Event::UnreadableLines(error)),
    }
    SourceMap::default()
}

#[derive(Default)]
struct Count {
    instructions: usize,
    architectures: BTreeSet<Arch>,
    /// The program that stood in, or why none did.
    detail: Option<String>,
}

impl Count {
    fn add(&mut self, instructions: usize, arch: Option<Arch>, detail: Option<String>) {
        self.instructions += instructions;
        self.architectures.extend(arch);
        self.detail = self.detail.take().or(detail);
    }

    fn describe(&self) -> String {
        let names = self.architectures.iter().join(", ");
        let count = counted(self.instructions, "instruction");
        if names.is_empty() { count } else { format!("{count} ({names})") }
    }
}

#[derive(Default)]
pub(crate) struct Tally {
    stood_in: Count,
    unknown: Count,
    /// Causes that hit many kernels alike: the first error, and the number of kernels.
    repeated: Vec<(Error, usize)>,
    without_lines: usize,
    /// The kernels whose analysis is not sure, and the sum of the reasons.
    uncertain: (usize, Uncertainty),
    /// A module's kernels share its tables of lines, and so their fault.
    last_lines_error: String,
}

impl Tally {
    /// Returns an error that is to be told at once.
    pub fn add(&mut self, event: Event) -> Option<Error> {
        match event {
            Event::StoodIn { instructions, arch, program } => {
                self.stood_in.add(instructions, arch, Some(program.display().to_string()));
            }
            Event::Unknown { instructions, arch, reason } => {
                self.unknown.add(instructions, arch, reason)
            }
            Event::Uncertain(uncertainty) => {
                let (kernels, sum) = &mut self.uncertain;
                *kernels += 1;
                sum.unknown_instructions += uncertainty.unknown_instructions;
                sum.unknown_targets += uncertainty.unknown_targets;
            }
            Event::NoLines => self.without_lines += 1,
            Event::UnreadableLines(error) => {
                let text = error.to_string();
                if text != self.last_lines_error {
                    self.last_lines_error = text;
                    return Some(error);
                }
            }
            Event::Failed(error) => match error.cause() {
                Cause::Sass(sass::Error::NoTable { .. } | sass::Error::Vendor(_))
                | Cause::NoRegisters
                | Cause::Amdgpu(amdgpu::Error::NoDecoder(_) | amdgpu::Error::NoVendorDecoder) => {
                    let cause = error.cause().to_string();
                    let is_same = |other: &Error| other.cause().to_string() == cause;
                    match self.repeated.iter_mut().find(|(other, _)| is_same(other)) {
                        Some((_, kernels)) => *kernels += 1,
                        None => self.repeated.push((error, 1)),
                    }
                }
                _ => return Some(error),
            },
        }
        None
    }

    pub fn report(self) -> Vec<Diagnostic> {
        let Self { stood_in, unknown, uncertain, without_lines, .. } = &self;
        let stood_in = stood_in.detail.as_ref().map(|program| {
            format!("{program} decoded {} that our tables do not cover", stood_in.describe())
        });
        let unknown = (unknown.instructions > 0).then(|| {
            let reason = unknown.detail.as_ref().map_or(String::new(), |it| format!(": {it}"));
            format!("{} left as .unknown{reason}", unknown.describe())
        });
        let uncertain = describe_uncertainty(uncertain.1).map(|reasons| {
            format!("the results for {} are uncertain: {reasons}", counted(uncertain.0, "kernel"))
        });
        let without_lines = (*without_lines > 0).then(|| {
            let kernels = counted(*without_lines, "kernel");
            format!("no source lines in {kernels}; compile with nvcc -lineinfo or clang -g")
        });
        let sums = [
            (Level::Note, stood_in),
            (Level::Warning, unknown),
            (Level::Warning, uncertain),
            (Level::Note, without_lines),
        ];
        let repeated = self.repeated.iter().map(|(error, kernels)| Diagnostic {
            message: format!("{} not decoded: {}", counted(*kernels, "kernel"), error.cause()),
            ..error.into()
        });
        let sums = sums.into_iter().filter_map(|(level, it)| Some(Diagnostic::new(level, it?)));
        sums.chain(repeated).collect()
    }
}
