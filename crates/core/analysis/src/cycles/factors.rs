//! Where the factors of plain multiplications come from, which tells a product from other arithmetic.

use isascope_model::work::Job;
use isascope_model::{BlockId, Class, InstId, Register, RegisterFile};
use smallvec::SmallVec;

use super::costs::Costs;
use crate::Context;
use crate::register_map::RegisterMap;

/// A register, with the instruction that last wrote it.
type Value = (Register, Option<InstId>);

/// The floating-point instructions of some blocks, each with the values that it reads.
pub(crate) struct Factors {
    pub(crate) all: Vec<(InstId, SmallVec<[Value; 3]>)>,
    /// The last instruction in the blocks that writes each register, and whether that gives it a loaded value.
    writers: RegisterMap<(InstId, bool)>,
    /// How many of them multiply two loaded values.
    of_loads: usize,
}

impl Factors {
    pub(crate) fn new(context: &Context<'_>, costs: &Costs, blocks: &[BlockId]) -> Self {
        let mut own = Self { all: Vec::new(), writers: RegisterMap::default(), of_loads: 0 };
        // The first round finds what one iteration leaves for the next.
        for _ in 0..2 {
            own.all.clear();
            own.of_loads = 0;
            for index in
                blocks.iter().flat_map(|&it| context.control_flow().blocks.instructions(it))
            {
                own.add(context, costs.jobs[index], index.into());
            }
        }
        own
    }

    fn add(&mut self, context: &Context<'_>, (job, flops): (Job, u8), index: InstId) {
        let effect = context.code.effects.at(index);
        let is_data = |file: RegisterFile| {
            matches!(file, RegisterFile::R | RegisterFile::UR | RegisterFile::Sgpr)
                || file.has_lanes()
        };
        let reads = effect
            .reads()
            .filter(|it| is_data(it.file))
            .map(|it| Register { file: it.file, number: it.first });
        let mut reads = SmallVec::<[_; 4]>::from_iter(reads.map(|it| (it, self.writers.get(it))));
        reads.dedup();
        let loaded = reads.iter().filter(|it| it.1.is_some_and(|own| own.1)).count();
        if flops > 0 {
            self.of_loads += usize::from(loaded >= 2);
            self.all.push((index, reads.iter().map(|it| (it.0, it.1.map(|own| own.0))).collect()));
        }
        // NVIDIA widens a half by adding 0 to it.
        let only_passes =
            matches!(effect.operation.class, Class::Move | Class::Convert) || job == Job::Half;
        let is_loaded = effect.operation.class == Class::Load
            || (only_passes && loaded == 1 && reads.len() == 1);
        effect.writes().for_each(|it| self.writers.set(it, (index, is_loaded)));
    }

    /// Whether the arithmetic is mostly that of a sum of products of loaded values. The sums can be
    /// instructions of their own.
    pub(super) fn are_loaded(&self) -> bool {
        10 * self.of_loads >= 3 * self.all.len()
    }

    /// Whether the blocks write a register. One that they only read is a coefficient.
    pub(crate) fn varies(&self, register: Register) -> bool {
        self.writers.get(register).is_some()
    }
}
