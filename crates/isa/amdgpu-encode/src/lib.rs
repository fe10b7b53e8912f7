//! AMDGPU instructions to machine code: the inverse of the decoder's tables.
//!
//! Each operand and modifier is respelled as LLVM prints it, and looked up in the dictionary of a
//! field. The first form whose fields all agree is taken, if its words decode to that form again.
//!
//! | Topic | Forms |
//! | --- | --- |
//! | Mnemonics | With or without `_e32`, `_e64`, `_sdwa` and `_dpp`; older names, such as `s_load_dwordx4` on gfx11 |
//! | Operands | `vcc` and scalar offsets left out; `neg()`, `abs()`, `sext()`, `lit()`; register lists; `v0` for `v0.l` |
//! | Numbers | Integers, floats and symbols, as inline constants or literals by the operand's type |
//! | Modifiers | In any order, with defaults left out or written; `dim:2D`, `dfmt`, `nfmt`, short `op_sel` lists |
//! | Immediates | Numbers, or `vmcnt()`, `depctr_*()`, `instid0()`, `hwreg()`, `sendmsg()`, `gpr_idx()`, `swizzle()` |
//!
//! `cargo xtask learn amdgpu-aliases` asks `llvm-mc` for the older names, and writes `tables/`.
//!
//! ```
//! use isascope_amdgpu_encode::TableEncoder;
//! use isascope_amdgpu_source::{Options, assemble};
//!
//! let options = Options { processor: Some("gfx90a"), ..Options::default() };
//! let assembly = assemble(b"v_mov_b32 v1, 1.0", &options, &mut TableEncoder::default()).unwrap();
//! assert_eq!(assembly.sections[0].bytes, 0x7e02_02f2_u32.to_le_bytes());
//! ```

mod constant;
mod immediate;
mod lookup;
mod mnemonic;
mod modifier;
mod operand;
mod search;

use isascope_amdgpu_decode::{Table, WaveSize};
use isascope_amdgpu_source::{Context, Encoder, Instruction, Output, target};
use isascope_model::Gfx;

use crate::lookup::Lookup;
use crate::mnemonic::Mnemonics;
use crate::search::Statement;

/// Encodes for every processor that has a table. It keeps what it has looked up.
#[derive(Default)]
pub struct TableEncoder {
    /// The last processor, with its tables for wave32 and wave64.
    tables: Option<(Gfx, [&'static Table; 2], [u32; 3])>,
    mnemonics: Mnemonics,
    lookup: Lookup,
    needs_wave64: bool,
}

impl TableEncoder {
    /// Whether code of no stated wave size had an instruction that only wave64 has.
    pub fn needs_wave64(&self) -> bool {
        self.needs_wave64
    }

    /// The tables for each wave size, and the processor's version.
    fn tables(&mut self, gfx: Gfx) -> Option<([&'static Table; 2], [u32; 3])> {
        if self.tables.is_none_or(|(known, ..)| known != gfx) {
            let table = |size| Table::for_processor(gfx.processor(), size);
            let tables = [table(WaveSize::Wave32)?, table(WaveSize::Wave64)?];
            self.tables = Some((gfx, tables, target::version(gfx)));
        }
        self.tables.map(|(_, tables, version)| (tables, version))
    }
}

impl Encoder for TableEncoder {
    fn encode(
        &mut self,
        instruction: &Instruction,
        context: &Context,
        output: &mut Output,
    ) -> Result<(), String> {
        let processor = context.target.ok_or("the text names no target")?.base();
        let (mut tables, version) =
            self.tables(processor).ok_or_else(|| format!("there is no table for {processor}"))?;
        if context.wave_size == Some(64) {
            tables.reverse();
        }
        let mut is_known = false;
        // Like llvm-mc, this takes the masks of either wave size.
        for (index, table) in tables.into_iter().enumerate() {
            let forms = self.mnemonics.forms(table, instruction.mnemonic);
            is_known |= !forms.is_empty();
            let statement = Statement::new(instruction, table, version);
            if statement.is_some_and(|statement| statement.encode(forms, &mut self.lookup, output))
            {
                self.needs_wave64 |= index == 1 && context.wave_size.is_none();
                return Ok(());
            }
        }
        Err(match is_known {
            true => format!("no form of it on {processor} takes these operands"),
            false => format!("{processor} has no such instruction"),
        })
    }
}
