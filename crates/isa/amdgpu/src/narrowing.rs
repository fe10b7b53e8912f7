//! Operands that name more than the instruction touches.
//!
//! Compilers leave the rest unset, or keep something else there, even a load that is under way.

use isascope_model::operand::Operand;
use isascope_model::{Access, Class, Direction, Modifier, Operation, Part, RegisterFile, Space};

use crate::syntax;

/// How an operation's operands are cut down.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Narrowing {
    /// `op_sel` and `op_sel_hi` choose a register of each source's pair for each result.
    Pairs,
    /// `op_sel` alone chooses, as each source gives one result.
    PairMove,
    /// A `d16` load fills one half.
    Load(Part),
    /// A store of 16 bits or fewer takes them from one half of the operand at a position.
    Store(Part, usize),
    /// A message that only gives up the wave's registers takes nothing from M0.
    Message,
}

impl Narrowing {
    pub(crate) fn of(operation: &Operation) -> Option<Self> {
        let opcode = operation.opcode.as_str();
        let half = if opcode.contains("_d16_hi") { Part::High } else { Part::Low };
        match operation.class {
            _ if opcode == "v_pk_mov_b32" => Some(Self::PairMove),
            _ if opcode == "s_sendmsg" => Some(Self::Message),
            Class::Float if operation.result_type.is_some_and(|it| it.is_float(32, 2)) => {
                Some(Self::Pairs)
            }
            // A `format` operation can leave a half empty, but in another way on each generation.
            _ if operation.bytes().is_none_or(|bytes| bytes > 2) => None,
            Class::Load if opcode.contains("_d16") => Some(Self::Load(half)),
            Class::Store if operation.space != Some(Space::Texture) => {
                Some(Self::Store(half, usize::from(!opcode.starts_with("buffer_"))))
            }
            _ => None,
        }
    }

    /// Narrows the accesses from `start` on, which are in the order of the operands.
    pub(crate) fn apply(self, operands: &[Operand], accesses: &mut Vec<Access>, start: usize) {
        let named = operands.iter().enumerate().filter(|(_, operand)| operand.register().is_some());
        let own = &mut accesses[start..];
        match self {
            Self::Pairs | Self::PairMove => {
                for (position, access) in named.map(|it| it.0).zip(own).skip(1) {
                    let is_high =
                        |key, default| selects(operands, key, position - 1).unwrap_or(default);
                    let first = is_high(Modifier::OpSel, false);
                    let is_single =
                        matches!(self, Self::PairMove) || first == is_high(Modifier::OpSelHi, true);
                    if is_single && access.count == 2 {
                        (access.first, access.count) = (access.first + u32::from(first), 1);
                    }
                }
            }
            Self::Message if syntax::has(operands, Modifier::Deallocates) => {
                if let Some(at) = own.iter().position(|access| access.file == RegisterFile::M0) {
                    accesses.remove(start + at);
                }
            }
            Self::Message => {}
            Self::Load(part) => {
                if let [kept, written, ..] = own
                    && *written == (Access { direction: Direction::Write, count: 1, ..*kept })
                {
                    written.part = part;
                    accesses.remove(start);
                }
            }
            Self::Store(part, position) => {
                let data = named.zip(own).find(|((at, _), _)| *at == position);
                if let Some((_, data)) = data.filter(|(_, it)| it.file.has_lanes() && it.count == 1)
                {
                    data.part = part;
                }
            }
        }
    }
}

/// The bit for a source in a list such as `op_sel:[0,1,0]`.
fn selects(operands: &[Operand], key: Modifier, source: usize) -> Option<bool> {
    Some(syntax::keyed(operands, key)?.terms().get(1 + source)?.integer()? == 1)
}
