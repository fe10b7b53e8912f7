//! The backward slice of addresses: the integer work that can go into them.

use isascope_model::{Class, Code, Register, RegisterFile, Space};

use crate::{Chains, Context, Liveness, TooLarge};

impl Context<'_> {
    /// For each instruction, whether it is one of `accesses` or computes a register for one. `None`
    /// if that cannot be followed, as through the stack.
    pub fn address_slice(&self, accesses: Vec<usize>) -> Result<Option<Vec<bool>>, TooLarge> {
        Ok(address_slice(&self.code, self.liveness()?, accesses))
    }
}

fn address_slice(code: &Code, liveness: &Liveness, uses: Vec<usize>) -> Option<Vec<bool>> {
    use RegisterFile::{Agpr, M0, R, Sgpr, UR, Vgpr};
    let (mut chains, mut is_in, mut pending) =
        (Chains::new(liveness), vec![false; code.len()], uses);
    pending.iter().for_each(|&index| is_in[index] = true);
    while let Some(index) = pending.pop() {
        let inputs = chains.inputs(index).into_iter();
        let inputs = inputs.filter(|it| matches!(it.file, R | UR | Vgpr | Agpr | Sgpr | M0));
        for register in inputs.filter(|&it| !is_only_stored(code, index, it)) {
            let definitions = Some(chains.definitions(index, register)).filter(|it| !it.is_cut)?;
            for writer in definitions.writers.into_iter().map(|writer| writer as usize) {
                let operation = code.effects.at(writer).operation;
                match operation.class {
                    Class::Load if operation.space == Some(Space::Local) => return None,
                    Class::Load | Class::Float | Class::Special | Class::Matrix => {}
                    _ => pending
                        .extend((!std::mem::replace(&mut is_in[writer], true)).then_some(writer)),
                }
            }
        }
    }
    Some(is_in)
}

/// Whether a register is no part of the address that a store has in brackets.
fn is_only_stored(code: &Code, index: usize, register: Register) -> bool {
    let is_store =
        code.effects.at(index).operation.class == Class::Store && register.file == RegisterFile::R;
    code.text(index).rsplit_once("], ").filter(|_| is_store).is_some_and(|(address, _)| {
        let mut names = address.split(|it: char| !it.is_ascii_alphanumeric());
        !names.any(|name| {
            name.strip_prefix('R').and_then(|it| it.parse().ok()) == Some(register.number)
        })
    })
}
