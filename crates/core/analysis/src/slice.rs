//! The backward slice of addresses: the integer work that can go into them.

use isascope_model::operand::{OperandKind, Term};
use isascope_model::{Access, Class, Code, InstId, Register, RegisterFile, Space};

use crate::{Chains, Context, TooLarge};

impl Context<'_> {
    /// For each instruction, whether it is one of `accesses` or computes a register for one. `None`
    /// if that cannot be followed, as through the stack.
    pub fn address_slice(&self, accesses: Vec<usize>) -> Result<Option<Vec<bool>>, TooLarge> {
        use RegisterFile::{Agpr, M0, R, Sgpr, UR, Vgpr};
        let (code, mut chains) = (&self.code, Chains::new(self.liveness()?));
        let (mut is_in, mut pending) =
            (vec![false; code.len()], Vec::from_iter(accesses.into_iter().map(InstId::new)));
        pending.iter().for_each(|&index| is_in[index] = true);
        while let Some(index) = pending.pop() {
            let inputs = stored_to(code, index).unwrap_or_else(|| chains.inputs(index));
            for register in
                inputs.into_iter().filter(|it| matches!(it.file, R | UR | Vgpr | Agpr | Sgpr | M0))
            {
                let definitions = chains.definitions(index, register);
                if definitions.is_cut {
                    return Ok(None);
                }
                for writer in definitions.writers {
                    let operation = code.effects.at(writer).operation;
                    match operation.class {
                        Class::Load if operation.space == Some(Space::Local) => return Ok(None),
                        Class::Load | Class::Float | Class::Special | Class::Matrix => {}
                        _ if std::mem::replace(&mut is_in[writer], true) => {}
                        _ => pending.push(writer),
                    }
                }
            }
        }
        Ok(Some(is_in))
    }
}

/// The registers of a store's address, if an operand tells those apart from its data.
fn stored_to(code: &Code, index: InstId) -> Option<Vec<Register>> {
    (code.effects.at(index).operation.class == Class::Store).then_some(())?;
    let operands = code.operands().read(index);
    let address = operands.iter().find(|it| it.kind() == OperandKind::Memory)?;
    Some(address.terms().iter().flat_map(Term::accesses).flat_map(Access::registers).collect())
}
