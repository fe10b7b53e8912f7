//! The values that an instruction reads, and those that are live at it.

use std::ops::Deref;

use isascope_model::{Access, Direction, Register, RegisterFile};

use crate::chains::{Chains, Definitions};
use crate::liveness::{Liveness, State};

/// Neighbouring registers that were made together and are next used together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// The registers.
    pub registers: Access,
    /// Where it can have been made.
    pub definitions: Definitions,
    /// Its nearest read. `None` if there is none in this function.
    pub next_use: Option<usize>,
}

/// The values of all the registers of a file that count at an instruction, in order.
pub(crate) fn values_at(
    liveness: &Liveness,
    chains: &mut Chains<impl Deref<Target = Liveness>>,
    index: usize,
    file: RegisterFile,
) -> Vec<Value> {
    let mut values: Vec<Value> = Vec::new();
    liveness.rows().at(index).visit(file, |number, state| {
        let register = Register { file, number };
        let (definitions, next_use) = match state {
            State::Written => (
                Definitions { writers: vec![index as u32], ..Definitions::default() },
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
            _ => values.push(Value { registers: single(register), definitions, next_use }),
        }
    });
    values
}

/// Neighbouring registers that an instruction reads, and that were made together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// The registers.
    pub registers: Access,
    /// Where they can have been made.
    pub definitions: Definitions,
}

/// What an instruction reads, but for the mask of active lanes, which nearly all of AMD's read.
pub(crate) fn inputs_of(
    chains: &mut Chains<impl Deref<Target = Liveness>>,
    index: usize,
) -> Vec<Input> {
    let mut inputs: Vec<Input> = Vec::new();
    for register in chains.inputs(index).into_iter().filter(|it| it.file != RegisterFile::Exec) {
        let definitions = chains.definitions(index, register);
        match inputs.last_mut() {
            Some(last)
                if continues(last.registers, register) && last.definitions == definitions =>
            {
                last.registers.count += 1;
            }
            _ => inputs.push(Input { registers: single(register), definitions }),
        }
    }
    inputs
}

fn continues(run: Access, register: Register) -> bool {
    (run.file, run.first + run.count) == (register.file, register.number)
}

fn single(Register { file, number }: Register) -> Access {
    Access::new(file, number, 1, Direction::Read)
}
