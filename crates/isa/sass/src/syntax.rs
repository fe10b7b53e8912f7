//! Typed operands: the values from the text's pieces, the directions and widths from the bits.

use std::ops::Range;

use isascope_model::operand::{
    Axis, Operand, OperandKind, Site, Special, Syntax, Term, Usage, Value, Word, merge,
};
use isascope_model::{
    Access, Class, Counter, Direction, Instruction, Modifier, Piece, RegisterFile,
};
use isascope_sass_decode::{Decoded, Named, Table, Widths};

use crate::lexer::{lex_inline, parse_hex};
use crate::opcodes::modifier;

/// SASS for one architecture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sass(pub(crate) Option<&'static Table>);

impl Sass {
    #[inline]
    pub(crate) fn decode(self, instruction: &Instruction) -> Option<Decoded<'static>> {
        self.0?.decode(word(instruction)?)
    }
}

/// Its bits, if it has all 128.
#[inline]
pub(crate) fn word(instruction: &Instruction) -> Option<u128> {
    Some(u128::from_le_bytes(instruction.encoding.bytes().try_into().ok()?))
}

impl Syntax for Sass {
    fn words(&self, Site { text, operation, .. }: Site<'_>, words: &mut Vec<Word>) {
        let (mut start, mut has_symbol) = (0, false);
        lex_inline(text, |piece, word| {
            let span = start..start + word.len();
            let value = match piece {
                Piece::Guard => guard(word.as_bytes()).map_or(Value::OtherRegister, |it| it.0),
                Piece::Register | Piece::Predicate => register(word.as_bytes()),
                Piece::Modifier => Value::Suffix(modifier(&word[1..])),
                // Only the scoreboards in braces are whole numbers in decimal.
                Piece::Number if matches!(text.as_bytes()[..start], [.., b'{' | b',']) => {
                    word.parse().map_or(Value::Keyword(Modifier::Other), Value::Integer)
                }
                Piece::Number => number(word),
                Piece::Name if text[span.end..].starts_with('[') => Value::Prefix(match word {
                    "c" | "cx" => Modifier::Bank,
                    "desc" | "gdesc" | "idesc" => Modifier::Descriptor,
                    _ => Modifier::Other,
                }),
                Piece::Name if operation.opcode == "BMOV" => Value::Special(Special::Other),
                Piece::Name => name(word),
                _ => {
                    has_symbol |= word.bytes().any(|byte| byte == b'(');
                    Value::None
                }
            };
            start = span.end;
            words.push(Word { piece, span, value });
        });
        if let Some(span) = has_symbol.then(|| symbol(text)).flatten() {
            merge(words, span, Piece::Name, Value::Symbol);
        }
    }

    fn bind(&self, site: Site<'_>, operands: &mut [Operand]) {
        let Some(decoded) = self.decode(site.instruction) else { return };
        let usage =
            |direction| if direction == Direction::Read { Usage::READ } else { Usage::WRITE };
        let named = decoded.named_registers();
        let mut named = named.iter().skip(site.text.starts_with('@').into());
        for term in operands.iter_mut().flat_map(Operand::terms_mut) {
            match term.value {
                Value::Register(_) | Value::Zero | Value::True => {
                    named.next().into_iter().for_each(|named| bind(term, named, site.accesses));
                }
                Value::OtherRegister => term.usage = decoded.predicate_set_direction().map(usage),
                _ => {}
            }
        }
        let addresses = operands.iter_mut().filter(|it| it.kind() == OperandKind::Memory);
        for (position, address) in addresses.enumerate() {
            address.usage = match (site.operation.opcode.as_str(), position) {
                ("LDGSTS", 0) => Some(Usage::WRITE),
                ("LDGSTS", _) => Some(Usage::READ),
                _ if site.operation.class == Class::Matrix => {
                    address.has(Modifier::Descriptor).then_some(Usage::READ)
                }
                _ => None,
            };
        }
    }
}

/// Saved text may have been edited, so a register counts only where the bits name it too.
fn bind(term: &mut Term, named: &Named, accesses: &[Access]) {
    let spelled = term.register().map(|it| (it.file, it.first));
    let is_same = spelled == named.register.map(|(file, first)| (file, first.into()));
    // One with no bits of its own, as `idesc[UR5]` after `tmem[UR4]`, continues another's run.
    let continued = || {
        let own = term.register()?.registers().next()?;
        let runs = accesses.iter().filter(|it| it.first < own.number && it.contains(own));
        let has = |direction| u16::from(runs.clone().any(|it| it.direction == direction));
        runs.clone()
            .next()
            .map(|_| Widths { read: has(Direction::Read), written: has(Direction::Write) })
    };
    let Some(Widths { read, written }) = named.widths.or_else(continued).filter(|_| is_same) else {
        return;
    };
    let run = |count: u16, direction| {
        let (file, first) = spelled.filter(|_| count > 0)?;
        Some(Access::new(file, first, count.into(), direction))
    };
    term.usage = Some(Usage { is_read: read > 0, is_written: written > 0 });
    (term.read, term.written) = (run(read, Direction::Read), run(written, Direction::Write));
}

#[inline]
fn register(word: &[u8]) -> Value {
    let (file, digits) = match word {
        b"RZ" | b"URZ" => return Value::Zero,
        b"PT" | b"UPT" => return Value::True,
        b"SRZ" => return Value::Special(Special::Zero),
        [b'S', b'B', digit @ b'0'..=b'9'] => {
            return Value::Counter(Counter::Scoreboard(digit - b'0'));
        }
        [b'R', ..] => (RegisterFile::R, &word[1..]),
        [b'P', ..] => (RegisterFile::P, &word[1..]),
        [b'U', b'R', ..] => (RegisterFile::UR, &word[2..]),
        [b'U', b'P', ..] => (RegisterFile::UP, &word[2..]),
        _ => return Value::OtherRegister,
    };
    let number = digits.iter().try_fold(0, |sum: u16, &digit| {
        sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)? as u16)
    });
    let read = |number: u16| Value::Register(Access::new(file, number.into(), 1, Direction::Read));
    number.filter(|_| !digits.is_empty()).map_or(Value::OtherRegister, read)
}

/// Whole numbers are in hexadecimal, and floats in decimal. `2D` is neither.
fn number(word: &str) -> Value {
    let value = match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|it| Value::Integer(it as i64)),
        None if word.ends_with("NAN") => Some(Value::Float(f64::NAN)),
        None => word.parse().ok().map(Value::Float),
    };
    value.unwrap_or(Value::Keyword(Modifier::Other))
}

fn name(word: &str) -> Value {
    let (stem, axis) = match word.split_once('.') {
        Some((stem, "X")) => (stem, Some(Axis::X)),
        Some((stem, "Y")) => (stem, Some(Axis::Y)),
        Some((stem, "Z")) => (stem, Some(Axis::Z)),
        _ => (word, None),
    };
    Value::Special(match (stem, axis) {
        ("SR_TID", Some(axis)) => Special::ThreadId(axis),
        ("SR_CTAID", Some(axis)) => Special::BlockId(axis),
        ("SR_LANEID", _) => Special::LaneId,
        _ if word.starts_with("SR_SWIN") => Special::SharedWindow,
        _ if word.starts_with("SR") || matches!(word, "Rpc" | "SM_SHADER_TYPE") => Special::Other,
        ("gsb0", _) => return Value::Counter(Counter::Warpgroup),
        // The condition code, before sm_70.
        ("CC", _) => return Value::OtherRegister,
        _ => return Value::Keyword(Modifier::Other),
    })
}

/// What `nvdisasm` prints for a relocation: `` `(name) `` or `32@lo(name)`.
fn symbol(text: &str) -> Option<Range<usize>> {
    let (start, end) = (text.find("32@").or_else(|| text.find("`("))?, text.rfind(')')? + 1);
    (start < end).then_some(start..end)
}

/// A guard's predicate, and whether it is negated. Every instruction is asked, so no more is read.
#[inline]
pub(crate) fn guard(text: &[u8]) -> Option<(Value, bool)> {
    let word = text.strip_prefix(b"@")?.split(|&byte| byte == b' ').next()?;
    let name = word.strip_prefix(b"!").unwrap_or(word);
    Some((register(name), name.len() < word.len()))
}

/// The whole number that is an instruction's last operand. Searches ask many, so no more is read.
pub(crate) fn last_number(text: &[u8]) -> Option<u32> {
    let last = text.rsplit(|&byte| byte == b' ').next().filter(|last| last.starts_with(b"0x"))?;
    parse_hex(str::from_utf8(last).ok()?)
}

/// An operand `c[BANK][ADDRESS]`.
#[derive(Debug, PartialEq)]
pub(crate) struct Constant {
    pub(crate) bank: u32,
    /// The address, unless a register is a part of it.
    pub(crate) offset: Option<u32>,
    /// Where the address is in the text.
    pub(crate) span: Range<usize>,
}

/// An instruction's constant. Plain listings ask many, so no more is read.
#[inline]
pub(crate) fn constant(text: &[u8]) -> Option<Constant> {
    let after =
        |byte, from: usize| Some(from + text[from..].iter().position(|&it| it == byte)? + 1);
    let bank_start = after(b'[', 0)?;
    text[..bank_start].ends_with(b"c[").then_some(())?;
    let bank_end = after(b']', bank_start)? - 1;
    let bank = parse_hex(str::from_utf8(&text[bank_start..bank_end]).ok()?)?;
    let start = after(b'[', bank_end)?;
    let span = start..after(b']', start)? - 1;
    let address = str::from_utf8(&text[span.clone()]).ok()?;
    let offset =
        parse_hex(address).or_else(|| (register(address.as_bytes()) == Value::Zero).then_some(0));
    Some(Constant { bank, offset, span })
}

/// The address in an instruction's last brackets.
pub(crate) fn memory(operands: &[Operand]) -> Option<&Operand> {
    operands.iter().rfind(|it| it.kind() == OperandKind::Memory)
}

/// Where in the frame that address is, if it is the stack pointer plus a constant.
pub(crate) fn frame_slot(operands: &[Operand]) -> Option<i64> {
    const STACK_POINTER: Access = Access::new(RegisterFile::R, 1, 1, Direction::Read);
    let memory = memory(operands)?;
    let others = memory.address().filter(|term| term.integer().is_none());
    memory.displacement().filter(|_| others.map(Term::register).eq([Some(STACK_POINTER)]))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use isascope_model::Code;

    use super::*;
    use crate::testing::described;
    use crate::{Decoder, Image, Module};

    /// One instruction as `cuobjdump` prints it, with its bits unless they are 0.
    fn code(arch: &str, word: u128, text: &str) -> Code {
        let bits = format!("/* {:#018x} */\n/* {:#018x} */", word as u64, (word >> 64) as u64);
        let saved =
            format!("code for {arch}\n/*0000*/ {text} ; {}\n", if word == 0 { "" } else { &bits });
        let module = Module::from_text(&(Arc::new(saved) as Image)).remove(0);
        let listing = module.disassemble(0, Decoder::Own).unwrap().listing;
        Code { effects: module.effects(&listing), listing, flow: <_>::default() }
    }

    fn operands(text: &str) -> Vec<Operand> {
        code("sm_90", 0, text).operands().read(0)
    }

    /// The words are `nvdisasm`'s. The widths follow from each opcode's types and its `.64` and `.128`.
    #[test]
    fn the_bits_tell_direction_and_width() {
        for (arch, word, text, wanted) in [
            (
                "sm_75",
                0x000fc800078e000a0000000c0d0a7225,
                "IMAD.WIDE.U32 R10, R13, R12, R10",
                "register:w R10>2, register:r R13<1, register:r R12<1, register:r R10<2",
            ),
            (
                "sm_100a",
                0x000fda0003f06270ffffffe80500780c,
                "ISETP.GE.AND P0, PT, R5, -0x18, PT",
                "register:w P0>1, register:w, register:r R5<1, immediate:r, register:r",
            ),
            (
                "sm_90a",
                0x000f62000c1e1900000020040c137981,
                "LDG.E R19, desc[UR4][R12.64+0x20]",
                "register:w R19>1, memory:r UR4<2 R12<2",
            ),
            (
                "sm_75",
                0x0001e8000010e9000000000906007386,
                "STG.E.SYS [R6], R9",
                "memory:w R6<2, register:r R9<1",
            ),
            (
                "sm_75",
                0x001ea800001f410900000008060673a9,
                "ATOMG.E.CAS.STRONG.GPU PT, R6, [R6], R8, R9",
                "register:w, register:w R6>1, memory:rw R6<2, register:r R8<1, register:r R9<1",
            ),
            (
                "sm_90a",
                0x0023e20008141d440000000004077fae,
                "LDGSTS.E.BYPASS.LTC128B.128.ZFILL [R7], desc[UR4][R4.64], P0",
                "memory:w R7<1, memory:r UR4<2 R4<2, register:r P0<1",
            ),
            (
                "sm_75",
                0x000f30000000080000c0000031157b82,
                "LDC R21, c[0x3][R49]",
                "register:w R21>1, constant:r R49<1",
            ),
            (
                "sm_107a",
                0x000f24000800110000000000060075bf,
                "USYNCS.PHASECHK.TRANS64.TRYWAIT UP0, [UR6], UR7",
                "register:w UP0>1, memory:? UR6<2, register:r UR7<1",
            ),
            (
                "sm_86",
                0x000e2200000021000000000000117919,
                "S2R R17, SR_TID.X",
                "register:w R17>1, special:r",
            ),
            // These bits name R9, so the text was edited.
            (
                "sm_75",
                0x0001e8000010e9000000000906007386,
                "STG.E.SYS [R6], R8",
                "memory:w R6<2, register:?",
            ),
            (
                "sm_75",
                0,
                "IMAD.WIDE.U32 R8, R9, 0x2, R4",
                "register:?, register:?, immediate:r, register:?",
            ),
        ] {
            assert_eq!(described(&code(arch, word, text), 0), wanted, "{text}");
        }
    }

    #[test]
    fn a_guard_is_apart_and_is_read_even_without_bits() {
        let code = code("sm_90", 0, "@!UP1 BRA 0x0");
        let guard = code.operands().guard(0.into()).unwrap();
        assert_eq!((guard.span(), guard.terms()[0].span()), (0..5, 2..5));
        assert_eq!(
            guard.terms()[0].read,
            Some(Access::new(RegisterFile::UP, 1, 1, Direction::Read))
        );
        assert!(guard.has(Modifier::Inverted));
        assert_eq!(
            Vec::from_iter(code.operands().of(0).iter().map(Operand::value)),
            [Value::Label(0)]
        );
    }

    #[test]
    fn signs_and_suffixes_are_typed() {
        let all = operands("HFMA2 R3, -|R2|.reuse, -2.5e-07, -INF , ~UR4, SR_CTAID.Y");
        let has = |at: usize| {
            [Modifier::Negated, Modifier::Absolute, Modifier::Reuse, Modifier::Inverted]
                .map(|it| all[at].has(it))
        };
        assert_eq!(
            [1, 2, 4].map(has),
            [[true, true, true, false], [false; 4], [false, false, false, true]]
        );
        assert_eq!((all[1].span(), all[1].terms()[0].span()), (10..21, 12..14));
        assert_eq!(
            [2, 3].map(|at| all[at].value()),
            [-2.5e-7, f64::NEG_INFINITY].map(Value::Float)
        );
        assert_eq!(all[5].value(), Value::Special(Special::BlockId(Axis::Y)));
    }

    #[test]
    fn an_address_is_a_sum() {
        let all = operands("LDS R0, [R2.X4+UR4+-0x10]");
        assert_eq!((all[1].displacement(), all[1].fixed_offset()), (Some(-16), None));
        assert_eq!(
            Vec::from_iter(all[1].address().map(|it| it.modifiers.has(Modifier::Times4))),
            [true, false, false]
        );
        for (text, slot) in [
            ("[R1]", Some(0)),
            ("[R1+0x8]", Some(8)),
            ("[R1+UR4]", None),
            ("[R10]", None),
            ("[0x8]", None),
        ] {
            assert_eq!(frame_slot(&operands(&format!("LDL R0, {text}"))), slot, "{text}");
        }
    }

    #[test]
    fn the_quick_reading_of_a_constant_is_that_of_its_operand() {
        for (text, wanted) in [
            ("c[0x0][0x210]", Some((0, Some(0x210)))),
            ("-|c[0x3] [0x8].H0_H0|", Some((3, Some(8)))),
            ("c[0x4][RZ]", Some((4, Some(0)))),
            ("c[0x2][R4+0x8]", Some((2, None))),
            ("cx[UR4][0x8]", None),
            ("desc[UR4][R2.64]", None),
        ] {
            let text = format!("FADD R0, R1, {text}");
            assert_eq!(constant(text.as_bytes()).map(|it| (it.bank, it.offset)), wanted, "{text}");
            let [.., last] = &operands(&text)[..] else { unreachable!() };
            assert_eq!(last.span(), 13..text.len());
            assert_eq!(
                last.bank().map(|bank| (bank, last.fixed_offset().map(|it| it as u32))),
                wanted
            );
        }
    }

    #[test]
    fn spaces_separate_but_not_within_a_symbol() {
        let kinds = |text| Vec::from_iter(operands(text).iter().map(|it| it.kind().name()));
        assert_eq!(kinds("RET.REL.NODEC R4 -0x3c50"), ["register", "immediate"]);
        assert_eq!(kinds("MOV R20, 32@lo((R2 + .L_x_1@srel))"), ["register", "symbol"]);
        assert_eq!(kinds("LDC R2, c[`(table)]"), ["register", "constant"]);
        assert_eq!(kinds("DEPBAR.LE SB0, 0x1, {2,1}"), ["counter", "immediate", "list"]);
        assert_eq!(kinds("TEX R0, R2, 0x0, 2D"), ["register", "register", "immediate", "modifier"]);
    }
}
