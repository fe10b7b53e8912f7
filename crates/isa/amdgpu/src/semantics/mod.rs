//! What AMD's instructions compute, after the pseudocode in its instruction set references.

mod arithmetic;
mod lanes;
mod launch;
mod masks;
mod memory;
mod mnemonic;
mod operands;

use isascope_model::semantics::{Lowered, Semantics, Source, Table};
use isascope_model::{Argument, Class, Code, Gfx, InstId, Kernel};

use self::mnemonic::{Job, Mnemonic};
use self::operands::{Instruction, Target};

/// The semantics of one kernel's code.
pub struct Amdgpu<'code> {
    code: &'code Code,
    kernel: &'code Kernel,
    gfx: Gfx,
    target: Target,
    /// For each of the code's operations that has been asked about.
    mnemonics: Vec<Option<Mnemonic>>,
    /// The VGPRs and lanes in which the code parks scalars, in order.
    parked: Vec<(u32, u32)>,
    /// Whether M0 can be added to the numbers of registers.
    has_indexing: bool,
    /// Whether it divides integers.
    divides: bool,
}

impl<'code> Amdgpu<'code> {
    /// `None` if the processor is not known.
    pub fn new(code: &'code Code, kernel: &'code Kernel) -> Option<Self> {
        let (operations, gfx) = (code.effects.operations(), kernel.arch?.gfx()?);
        let generation = gfx.generation()?;
        Some(Self {
            code,
            kernel,
            gfx,
            target: Target {
                generation,
                is_wave64: kernel.wave_size.map_or(generation < 10, |it| it == 64),
            },
            mnemonics: vec![None; operations.len()],
            parked: lanes::parked(code),
            divides: operations.clone().any(|it| it.opcode.starts_with("v_rcp_iflag")),
            has_indexing: operations.clone().any(|it| it.opcode == "s_set_gpr_idx_on"),
        })
    }

    /// Whether it stands between `s_set_gpr_idx_on` and `_off`, which LLVM keeps close together.
    fn is_indexed(&self, index: InstId) -> bool {
        const MAX_DISTANCE: usize = 16;
        let before = InstId::up_to(index.as_usize()).rev().take(MAX_DISTANCE);
        let mut opcodes = before.map(|it| self.code.effects.at(it).operation.opcode.as_str());
        opcodes.find(|it| it.starts_with("s_set_gpr_idx_o")) == Some("s_set_gpr_idx_on")
    }
}

impl Semantics for Amdgpu<'_> {
    fn start(&self, out: &mut Lowered) {
        launch::start(self.kernel, self.gfx, out);
    }

    fn lower(&mut self, index: InstId, out: &mut Lowered) -> Option<()> {
        let (code, effect) = (self.code, self.code.effects.at(index));
        let mnemonic = *self.mnemonics[effect.operation_index]
            .get_or_insert_with(|| Mnemonic::new(effect.operation));
        let job = mnemonic.job?;
        if self.has_indexing && mnemonic.is_vector && self.is_indexed(index) {
            return None;
        }
        let (text, operands) = (code.text(index), code.operands().unbound(index));
        let target = self.target;
        let halves = operands.split_at(operands.partition_point(|it| it.half() == 0));
        let mut own = Instruction::new(text, effect, mnemonic, halves.0, target, out);
        match job {
            Job::Arithmetic(_) | Job::Dual => {
                let first = own.arithmetic();
                let Some(second) = mnemonic.second else { return first };
                let mnemonic = Mnemonic {
                    job: Some(Job::Arithmetic(second.0)),
                    is_signed: second.1,
                    is_reversed: second.2,
                    ..mnemonic
                };
                Instruction::new(text, effect, mnemonic, halves.1, target, out)
                    .arithmetic()
                    .or(first)
            }
            Job::Masks(_) => own.masks(self.divides),
            Job::Lanes(_) => own.lanes(&self.parked),
            Job::Memory(_) => own.memory(),
        }
    }

    fn dialect(&self, index: InstId) -> Option<u32> {
        let may_park =
            !self.parked.is_empty() && self.code.effects.at(index).operation.class == Class::Warp;
        let flags = u32::from(self.target.is_wave64) | u32::from(self.divides) << 1;
        (!self.has_indexing && !may_park)
            .then_some(1 << 31 | u32::from(self.target.generation) << 2 | flags)
    }

    fn word(&self, table: Table, offset: u32) -> Source {
        launch::word(self.kernel, table, offset)
    }

    fn parameters(&self) -> Vec<Argument> {
        self.kernel.arguments.clone().unwrap_or_default()
    }
}
