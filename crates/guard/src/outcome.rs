//! What became of one kernel from one build to the next.

use isascope_analysis::diff::{Comparison, Status};
use isascope_model::Kernel;

use crate::matching::Match;
use crate::{Measures, Metric};

/// Its instructions and its resources together.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The kernels.
    pub pair: Match,
    /// How far they differ.
    pub status: Status,
    /// How far their instructions do, if those were compared.
    pub code_status: Option<Status>,
    /// The old and the new. None is known for a kernel that is not there.
    pub measures: [Measures; 2],
    /// How many more of each opcode the new one has.
    pub opcodes: Vec<(String, i64)>,
    /// The instructions whose registers are not known, which were compared as text.
    pub unknown_instructions: usize,
}

impl Outcome {
    /// That of a kernel on its own. A pair counts as changed until it is [complete](Self::complete).
    pub fn new(pair: Match, measures: [Measures; 2]) -> Self {
        let status = match pair.kernels {
            [None, _] => Status::Added,
            [_, None] => Status::Removed,
            _ => Status::Changed,
        };
        Self {
            pair,
            status,
            code_status: None,
            measures,
            opcodes: Vec::new(),
            unknown_instructions: 0,
        }
    }

    /// Adds what their instructions show.
    pub fn complete(&mut self, [old, new]: [&Kernel; 2], comparison: &Comparison) {
        let differs = |metric| self.measures[0].change_to(&self.measures[1], metric).is_some();
        let bounds = |kernel: &Kernel| {
            (
                kernel.required_threads,
                kernel.max_threads,
                kernel.launch.as_ref().map(|it| it.threads),
            )
        };
        // Other registers can change their count and the occupancy, and other waits the size.
        let is_other_kernel = differs(Metric::Shared)
            || differs(Metric::Stack)
            || (old.kind == new.kind && bounds(old) != bounds(new))
            || (comparison.status == Status::Identical
                && [Metric::Registers, Metric::Sgprs, Metric::Occupancy].into_iter().any(differs));
        self.status = if is_other_kernel { Status::Changed } else { comparison.status };
        (self.code_status, self.unknown_instructions) =
            (Some(comparison.status), comparison.unknown_instructions);
    }

    /// The greater is the worse.
    pub fn weight(&self) -> impl Ord + use<> {
        let mut harm = self.measures[0].harm_of(&self.measures[1]);
        if self.status == Status::Added {
            harm[Metric::Spills as usize] = self.measures[1].get(Metric::Spills).unwrap_or(0);
        }
        (harm, self.status, self.opcodes.iter().map(|(_, count)| count.unsigned_abs()).sum::<u64>())
    }
}
