//! The values that an instruction reads, and those that are live at it.

use std::iter::zip;

use isascope_model::{Access, InstId, Register, RegisterFile};
use rustc_hash::FxHashMap;

use crate::{Context, Definitions, State, TooLarge};

/// Neighbouring registers that were made together and are next used together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// The registers.
    pub registers: Access,
    /// Where it can have been made.
    pub definitions: Definitions,
    /// Its nearest read. `None` if there is none in this function.
    pub next_use: Option<InstId>,
}

/// Neighbouring registers that an instruction reads, and that were made together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// The registers.
    pub registers: Access,
    /// Where they can have been made.
    pub definitions: Definitions,
}

impl Context<'_> {
    /// The values of all the registers of a file that count at an instruction, in order.
    pub fn values_at(&self, index: InstId, file: RegisterFile) -> Result<Vec<Value>, TooLarge> {
        let (liveness, mut registers, mut states) = (self.liveness()?, Vec::new(), Vec::new());
        liveness.rows().at(index.as_usize()).visit(file, |number, state| {
            registers.push(Register { file, number });
            states.push(state);
        });
        let made = liveness.definitions_at(index, &registers);
        let used = liveness.next_uses_after(index, &registers);
        let mut values = Vec::<Value>::new();
        for ((register, state), (made, used)) in zip(zip(registers, states), zip(made, used)) {
            let (definitions, next_use) = match state {
                State::Written => (Definitions { writers: vec![index], ..<_>::default() }, used),
                State::Live => (made, used),
                State::Read | State::Both => (made, Some(index)),
            };
            match values.last_mut() {
                Some(last)
                    if continues(last.registers, register)
                        && (&last.definitions, last.next_use) == (&definitions, next_use) =>
                {
                    last.registers.count += 1;
                }
                _ => values.push(Value { registers: register.into(), definitions, next_use }),
            }
        }
        Ok(values)
    }

    /// What an instruction reads, but for the mask of active lanes, which nearly all of AMD's read.
    pub fn inputs_of(&self, index: InstId) -> Result<Vec<Input>, TooLarge> {
        let mut chains = self.chains()?;
        let all = chains.inputs(index).into_iter().filter(|it| it.file != RegisterFile::Exec);
        Ok(in_runs(all.map(|register| (register, chains.definitions(index, register)))))
    }

    /// For each instruction, the values just before it that are not those last given for their
    /// registers. A live register's definitions are thus the nearest ones above it in this list.
    pub fn value_changes(&self) -> Result<impl Iterator<Item = Vec<Input>>, TooLarge> {
        let (liveness, mut chains) = (self.liveness()?, self.chains()?);
        let (blocks, mut rows, mut last) =
            (&liveness.blocks, liveness.rows(), FxHashMap::default());
        let changes = InstId::up_to(self.code.len()).map(move |index| {
            let (block, mut registers) = (blocks.block_at(index), Vec::new());
            let goes_on = blocks.instructions(block).start < index.as_usize()
                || matches!(blocks.predecessors(block), [only] if only.0 + 1 == block.0)
                    && blocks.entries().binary_search(&block).is_err();
            if goes_on {
                registers = chains.outputs(InstId(index.0 - 1));
            } else {
                for &file in self.kernel.kind.register_files() {
                    let add = |number, _| registers.push(Register { file, number });
                    rows.at(index.as_usize()).visit(file, add);
                }
            }
            let all = registers.into_iter().map(|it| (it, chains.definitions(index, it)));
            in_runs(all.filter(|(register, now)| {
                last.insert(*register, now.clone()).as_ref() != Some(now)
            }))
        });
        Ok(changes)
    }
}

fn in_runs(all: impl Iterator<Item = (Register, Definitions)>) -> Vec<Input> {
    let mut runs = Vec::<Input>::new();
    for (register, definitions) in all {
        match runs.last_mut() {
            Some(last)
                if continues(last.registers, register) && last.definitions == definitions =>
            {
                last.registers.count += 1;
            }
            _ => runs.push(Input { registers: register.into(), definitions }),
        }
    }
    runs
}

fn continues(run: Access, register: Register) -> bool {
    (run.file, run.first + run.count) == (register.file, register.number)
}
