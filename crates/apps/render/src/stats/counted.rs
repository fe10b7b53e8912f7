//! Whose instructions are counted, and the bars that show them.

use isascope_analysis::Mix;
use isascope_library::selection::Selection;
use isascope_results::mix::Grouping;
use isascope_results::subject::Subject;
use isascope_results::words::counted;
use schemars::JsonSchema;
use serde::Serialize;

/// The bars that people see: the largest first, or distances in ranges that double.
pub(super) fn bars(by: Grouping, mix: &Mix) -> Vec<(String, u64)> {
    if by != Grouping::Distance {
        return by.rows(mix);
    }
    let mut bars: Vec<(String, u64)> = Vec::new();
    for (&distance, count) in mix.distances.iter().filter(|(distance, _)| **distance > 0) {
        let label = match distance {
            ..=4 => distance.to_string(),
            65.. => "65+".to_owned(),
            _ => {
                let last = distance.next_power_of_two();
                format!("{}-{last}", last / 2 + 1)
            }
        };
        match bars.last_mut() {
            Some(last) if last.0 == label => last.1 += count,
            _ => bars.push((label, count)),
        }
    }
    bars
}

/// Whose instructions are counted.
#[derive(Clone, Copy, Debug)]
pub enum Counted<'a> {
    Kernel(&'a Subject<'a>),
    Total(Total<'a>),
}

/// All the kernels in one instruction set.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Total<'a> {
    /// `SASS`, `AMDGPU` or `PTX`.
    pub instruction_set: &'a str,
    /// How many kernels are added up.
    pub kernels: usize,
}

impl Counted<'_> {
    pub(super) fn title(self) -> String {
        match self {
            Self::Kernel(subject) => subject.short_name().to_owned(),
            Self::Total(Total { instruction_set, kernels }) => {
                format!("{} of {instruction_set}", counted(kernels, "kernel"))
            }
        }
    }

    /// `sm_90 cubin, 1,200 instructions`
    pub(super) fn facts(self, mix: &Mix, selection: &Selection) -> String {
        let mut facts = counted(mix.instructions as usize, "instruction");
        if !selection.is_whole() {
            facts += &format!(" {selection}");
        }
        if mix.unknown > 0 {
            facts += &format!(" ({} unknown)", mix.unknown);
        }
        let Self::Kernel(Subject { kernel, .. }) = self else { return facts };
        let arch = kernel.arch.map_or(String::new(), |arch| format!("{arch} "));
        format!("{arch}{}, {facts}", kernel.kind.name())
    }
}
