//! The instruction mix of many kernels. It needs no paths, so it is quicker than an analysis.

use std::collections::BTreeMap;
use std::io;

use isascope_analysis::{Mix, producers};
use isascope_results::mix::Step;
use isascope_results::subject::Subject;
use isascope_results::words::counted;
use isascope_sass::Disassembly;

use crate::analysis::Member;
use crate::demangle::demangle;
use crate::log::Log;
use crate::loops::Loops;
use crate::scan::Scan;
use crate::selection::{Misses, Selection};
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

/// By instruction set, the number of kernels. Their mixes are added up only for [`Each::Nothing`].
pub type Totals = BTreeMap<&'static str, (usize, Mix)>;

impl Scan {
    pub fn stats<Output: Send + 'static>(
        self,
        (each, selection): (Each, &Selection),
        log: &mut Log,
        work: impl Fn(Subject<'_>, &Mix, Option<&[Step<'_>]>) -> Output + Send + Sync + 'static,
        mut consume: impl FnMut(Output) -> io::Result<()>,
    ) -> io::Result<Totals> {
        let (decoder, own) = (self.reader.chosen_decoder(), selection.clone());
        let count = move |(module, index, id): Member<'_>, events: &mut Vec<Event>| {
            let (effects, mut disassembly) = module.effects(index, decoder)?;
            disassembly.iter().for_each(|it| tally::observe(events, module, it));
            if (each == Each::Sequence || !own.is_whole()) && disassembly.is_none() {
                disassembly = Some(module.disassemble(index, decoder)?);
            }
            let (kernel, origin) = (&module.kernels[index], &module.object.origin);
            let mut chosen = None;
            if let Some(Disassembly { listing, .. }) =
                disassembly.as_ref().filter(|_| !own.is_whole())
            {
                let loops =
                    own.one_loop.as_ref().map(|_| Loops::find_in_plain(module, index, listing));
                match own.choose(&kernel.name, listing, &loops.transpose()?.unwrap_or_default()) {
                    Ok(indexes) => chosen = Some(indexes),
                    Err(miss) => return Ok(Err(miss)),
                }
            }
            let producers = producers(&effects);
            let mix = match &chosen {
                Some(chosen) => Mix::of_some(&effects, &producers, chosen),
                None => Mix::new(&effects, &producers),
            };
            let listing = disassembly.as_ref().filter(|_| each == Each::Sequence);
            let mut steps = listing.map(|it| Step::all(&it.listing, &effects, &producers));
            if let Some((steps, chosen)) = steps.as_mut().zip(chosen) {
                *steps = chosen.into_iter().map(|at| steps[at]).collect();
            }
            let output = (each != Each::Nothing).then(|| {
                let subject = Subject { kernel, id, demangled: &demangle(&kernel.name), origin };
                work(subject, &mix, steps.as_deref())
            });
            let (unknown, share) = (mix.unknown as usize, (each == Each::Nothing).then_some(mix));
            Ok(Ok((kernel.kind.instruction_set(), unknown, share, output)))
        };
        let (mut totals, mut misses, mut seen) = (Totals::new(), Misses::default(), 0);
        let mut unknown = 0;
        self.map(log, count, |counted| {
            seen += 1;
            let Ok((instruction_set, own_unknown, share, output)) =
                counted.map_err(|miss| misses.add(miss))
            else {
                return Ok(());
            };
            let (kernels, total) = totals.entry(instruction_set).or_default();
            *kernels += 1;
            unknown += own_unknown;
            share.iter().for_each(|mix| total.add(mix));
            output.map_or(Ok(()), &mut consume)
        })?;
        misses.report(selection, seen, log);
        if unknown > 0 {
            let count = counted(unknown, "instruction");
            log.warning(&format!(
                "{count} of a kind that isascope does not know: counted by opcode, with class unknown"
            ));
        }
        Ok(totals)
    }
}
