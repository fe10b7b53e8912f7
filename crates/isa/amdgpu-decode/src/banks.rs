//! The VGPRs above 255, which gfx125 reaches by a mode that `s_set_vgpr_msb` sets.

use std::io::Write;

use isascope_model::{Access, Direction, Part, RegisterFile};

use crate::register;

/// Two bits each for the banks of the first, second and third source and of the destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Banks(u8);

impl Banks {
    /// The word of `s_set_vgpr_msb 0`.
    pub const SET: u32 = 0xbf86_0000;

    /// The mode after the instruction that starts `code`. As in `llvm-objdump`, it is taken to be
    /// 0 after a branch, which is how compilers leave it.
    pub fn after(self, mnemonic: &str, code: &[u8]) -> Self {
        const LEAVE: [&str; 5] = ["s_branch", "s_cbranch", "s_endpgm", "s_set_pc", "s_add_pc"];
        match mnemonic {
            "s_set_vgpr_msb" => Self(code[0]),
            _ if self.0 == 0 => self,
            name if LEAVE.iter().any(|start| name.starts_with(start)) => Self(0),
            _ => self,
        }
    }

    /// The registers that a field's text stands for. `bank` is that of its role.
    pub(crate) fn registers(self, bank: Option<u8>, text: &[u8]) -> Option<Access> {
        let access = register::parse_bytes(text, Direction::Read)?;
        let selector = bank.filter(|_| access.file == RegisterFile::Vgpr);
        let bank = selector.map_or(0, |selector| self.0 >> (2 * selector) & 3);
        Some(Access { first: access.first + 256 * u32::from(bank), ..access })
    }

    /// Puts the true name in a comment after the register in the operand that `out` ends with.
    pub(crate) fn comment(self, bank: Option<u8>, text: &str, out: &mut Vec<u8>) {
        let Some(Access { first: first @ 256.., count, part, .. }) =
            self.registers(bank, text.as_bytes())
        else {
            return;
        };
        let closers = text.len() - text.trim_end_matches(['|', ')']).len();
        let closers = out.split_off(out.len() - closers);
        let _ = match (count, part) {
            (1, Part::Whole) => write!(out, " /*v{first}*/"),
            (1, half) => write!(out, " /*v{first}.{}*/", if half == Part::Low { 'l' } else { 'h' }),
            _ => write!(out, " /*v[{first}:{}]*/", first + count - 1),
        };
        out.extend(closers);
    }
}
