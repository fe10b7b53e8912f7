//! What each instruction of a listing does. Analyses read this, and never an instruction's text.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::operand::{Operand, Syntax};
use crate::{Access, Direction, InstId, Operation};

/// How much is known about the registers that an instruction reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It makes exactly the accesses that are listed.
    Exact,
    /// It makes no access that is not listed.
    AtMost,
    /// It may read and write anything.
    Unknown,
}

/// What one instruction does.
#[derive(Clone, Copy, Debug)]
pub struct Effect<'effects> {
    /// Its kind of work.
    pub operation: &'effects Operation,
    /// The place of that in [`Effects::operations`].
    pub operation_index: usize,
    /// The registers that it reads and writes, implicit ones included.
    pub accesses: &'effects [Access],
    /// How far `accesses` can be relied on.
    pub certainty: Certainty,
}

impl<'effects> Effect<'effects> {
    /// The accesses that read.
    pub fn reads(self) -> impl Iterator<Item = Access> + Clone + 'effects {
        self.accesses.iter().copied().filter(|access| access.direction == Direction::Read)
    }

    /// The accesses that write.
    pub fn writes(self) -> impl Iterator<Item = Access> + Clone + 'effects {
        self.accesses.iter().copied().filter(|access| access.direction == Direction::Write)
    }
}

#[derive(Clone, Debug)]
struct Entry {
    operation: u32,
    accesses: Range<u32>,
    certainty: Certainty,
}

/// An [`Effect`] for each instruction of a kernel's code, in order and without the padding.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    operations: Vec<Arc<Operation>>,
    entries: Vec<Entry>,
    accesses: Vec<Access>,
    pub(crate) syntax: Option<Arc<dyn Syntax>>,
    /// Those of each instruction that has been asked about.
    pub(crate) operands: OnceLock<Vec<OnceLock<Box<[Operand]>>>>,
}

impl Effects {
    /// None yet, with room for so many instructions.
    pub fn with_capacity(instructions: usize) -> Self {
        let (entries, accesses) =
            (Vec::with_capacity(instructions), Vec::with_capacity(4 * instructions));
        Self { entries, accesses, ..Self::default() }
    }

    /// Says how the operands of these instructions are read. Without that, they have none.
    pub fn set_syntax(&mut self, syntax: impl Syntax + 'static) {
        self.syntax = Some(Arc::new(syntax));
    }

    /// Adds an operation for instructions to refer to, and returns its index.
    pub fn add_operation(&mut self, operation: impl Into<Arc<Operation>>) -> usize {
        self.operations.push(operation.into());
        self.operations.len() - 1
    }

    /// Adds the next instruction. `append` adds its accesses to those before.
    #[inline]
    pub fn push(&mut self, operation: usize, append: impl FnOnce(&mut Vec<Access>) -> Certainty) {
        let start = self.accesses.len() as u32;
        let certainty = append(&mut self.accesses);
        let accesses = start..self.accesses.len() as u32;
        self.entries.push(Entry { operation: operation as u32, accesses, certainty });
    }

    /// The operations that occur. Two of them can be equal.
    pub fn operations(&self) -> impl ExactSizeIterator<Item = &Operation> + Clone {
        self.operations.iter().map(Arc::as_ref)
    }

    /// The instructions whose operation passes a test, which each operation is put to only once.
    pub fn having(
        &self,
        test: impl FnMut(&Operation) -> bool,
    ) -> impl Iterator<Item = (InstId, Effect<'_>)> + Clone {
        let passes = Vec::from_iter(self.operations().map(test));
        let entries = if passes.contains(&true) { &self.entries[..] } else { &[] };
        let found =
            entries.iter().zip(InstId::all()).filter(move |it| passes[it.0.operation as usize]);
        found.map(|(_, index)| (index, self.at(index)))
    }

    /// Each of those with the number of its instructions.
    pub fn uses(&self) -> impl Iterator<Item = (&Operation, u64)> {
        let mut uses = vec![0; self.operations.len()];
        self.entries.iter().for_each(|entry| uses[entry.operation as usize] += 1);
        self.operations().zip(uses)
    }

    /// The effect of the instruction at an index.
    ///
    /// # Panics
    ///
    /// If there is no such instruction.
    #[inline]
    pub fn at(&self, index: impl Into<InstId>) -> Effect<'_> {
        let Entry { operation, accesses, certainty } = &self.entries[index.into()];
        Effect {
            operation: &self.operations[*operation as usize],
            operation_index: *operation as usize,
            accesses: &self.accesses[accesses.start as usize..accesses.end as usize],
            certainty: *certainty,
        }
    }

    /// Those of all instructions, in order.
    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// That of each instruction.
    pub fn certainties(&self) -> impl Iterator<Item = Certainty> {
        self.entries.iter().map(|entry| entry.certainty)
    }

    /// The effects, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Effect<'_>> + Clone {
        (0..self.entries.len()).map(|index| self.at(index))
    }
}
