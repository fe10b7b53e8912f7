//! The instruction mix of many kernels. It needs no paths, so it is quicker than an analysis.

use std::collections::BTreeMap;
use std::io;

use isascope_analysis::{Mix, producers};
use isascope_results::mix::Step;
use isascope_results::subject::Subject;
use isascope_results::words::counted;

use crate::analysis::Member;
use crate::demangle::demangle;
use crate::log::Log;
use crate::scan::Scan;
use crate::tally::{self, Event};

/// What is wanted of each kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Each {
    /// Only its share of the totals.
    Nothing,
    Mix,
    /// Its mix, and the features of each instruction.
    Sequence,
}

impl Each {
    pub fn new(sums: bool, with_sequence: bool) -> Self {
        match (sums, with_sequence) {
            (true, _) => Self::Nothing,
            (_, true) => Self::Sequence,
            _ => Self::Mix,
        }
    }
}

/// By instruction set, the number of kernels and their mix.
pub type Totals = BTreeMap<&'static str, (usize, Mix)>;

impl Scan {
    pub fn stats<Output: Send + 'static>(
        self,
        each: Each,
        log: &mut Log,
        work: impl Fn(Subject<'_>, &Mix, Option<&[Step<'_>]>) -> Output + Send + Sync + 'static,
        mut consume: impl FnMut(Output) -> io::Result<()>,
    ) -> io::Result<Totals> {
        let decoder = self.reader.chosen_decoder();
        let count = move |(module, index, id): Member<'_>, events: &mut Vec<Event>| {
            let (effects, mut disassembly) = module.effects(index, decoder)?;
            disassembly.iter().for_each(|it| tally::observe(events, module, it));
            if each == Each::Sequence && disassembly.is_none() {
                disassembly = Some(module.disassemble(index, decoder)?);
            }
            let (kernel, origin) = (&module.kernels[index], &module.object.origin);
            let producers = producers(&effects);
            let mix = Mix::new(&effects, &producers);
            let listing = disassembly.as_ref().filter(|_| each == Each::Sequence);
            let steps = listing.map(|it| Step::all(&it.listing, &effects, &producers));
            let output = (each != Each::Nothing).then(|| {
                let subject = Subject { kernel, id, demangled: &demangle(&kernel.name), origin };
                work(subject, &mix, steps.as_deref())
            });
            Ok((kernel.kind.instruction_set(), mix, output))
        };
        let mut totals = Totals::new();
        self.map(log, count, |(instruction_set, mix, output)| {
            let (kernels, total) = totals.entry(instruction_set).or_default();
            *kernels += 1;
            total.add(&mix);
            output.map_or(Ok(()), &mut consume)
        })?;
        if let unknown @ 1.. = totals.values().map(|(_, mix)| mix.unknown as usize).sum() {
            let count = counted(unknown, "instruction");
            log.warning(&format!(
                "{count} of a kind that isascope does not know: counted by opcode, with class unknown"
            ));
        }
        Ok(totals)
    }
}
