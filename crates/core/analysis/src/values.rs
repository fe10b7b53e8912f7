//! The values that an instruction reads, and those that are live at it.

use isascope_model::{Access, InstId, Register, RegisterFile};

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
        let (mut values, mut chains) = (Vec::<Value>::new(), self.chains()?);
        self.liveness()?.rows().at(index.as_usize()).visit(file, |number, state| {
            let register = Register { file, number };
            let (definitions, next_use) = match state {
                State::Written => (
                    Definitions { writers: vec![index], ..Definitions::default() },
                    chains.next_use_after(index, register),
                ),
                State::Live => {
                    (chains.definitions(index, register), chains.next_use_after(index, register))
                }
                State::Read | State::Both => (chains.definitions(index, register), Some(index)),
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
        });
        Ok(values)
    }

    /// What an instruction reads, but for the mask of active lanes, which nearly all of AMD's read.
    pub fn inputs_of(&self, index: InstId) -> Result<Vec<Input>, TooLarge> {
        let (mut inputs, mut chains) = (Vec::<Input>::new(), self.chains()?);
        for register in chains.inputs(index).into_iter().filter(|it| it.file != RegisterFile::Exec)
        {
            let definitions = chains.definitions(index, register);
            match inputs.last_mut() {
                Some(last)
                    if continues(last.registers, register) && last.definitions == definitions =>
                {
                    last.registers.count += 1;
                }
                _ => inputs.push(Input { registers: register.into(), definitions }),
            }
        }
        Ok(inputs)
    }
}

fn continues(run: Access, register: Register) -> bool {
    (run.file, run.first + run.count) == (register.file, register.number)
}
