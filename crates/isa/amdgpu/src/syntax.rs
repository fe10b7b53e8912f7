//! Typed operands: the values from the text's pieces, the directions from the bits.

use isascope_amdgpu_decode::{Role, Table};
use isascope_model::operand::{
    Operand, Site, Special, Syntax, Term, Usage, Value, Word, group, merge,
};
use isascope_model::{Access, Class, Counter, Direction, Modifier, Piece};

use crate::lexer::lex_with_registers;

/// No instruction has more operands in other banks. This bounds the work on saved text.
const MAX_COMMENTS: usize = 16;

/// LLVM's syntax, for one processor.
#[derive(Debug)]
pub(crate) struct Amdgpu(pub(crate) Option<&'static Table>);

impl Syntax for Amdgpu {
    fn words(&self, site: Site<'_>, words: &mut Vec<Word>) {
        read_words(site.text, words);
        // A branch can name a label outside its function.
        if let Some(Word { value: value @ Value::Keyword(_), .. }) = words.last_mut()
            && site.operation.class == Class::Control
        {
            *value = Value::Symbol;
        }
    }

    /// The accesses of the operands come first and in the text's order. The implicit ones follow.
    fn bind(&self, site: Site<'_>, operands: &mut [Operand]) {
        let code = site.instruction.encoding.bytes();
        let Some(decoded) = self.0.and_then(|table| table.decode(code, &mut Vec::new())) else {
            return;
        };
        let terms = operands.iter_mut().flat_map(Operand::terms_mut);
        let terms = terms.filter(|term| matches!(term.value, Value::Register(_) | Value::Zero));
        let (mut rest, mut has_source) = (site.accesses.iter().copied().peekable(), false);
        for (term, Role { reads, writes, .. }) in terms.zip(decoded.roles(code)) {
            match term.register() {
                None => term.usage = Some(Usage { is_read: reads, is_written: writes }),
                Some(named) if reads || writes => {
                    // Narrowing takes the read from a load of one half, and some modifiers add one.
                    let read =
                        rest.next_if(|it| it.file == named.file && it.direction == Direction::Read);
                    term.bind(read, rest.next_if(|_| writes));
                }
                Some(named) => bind_fixed(term, named, rest.clone(), has_source),
            }
            has_source |= !writes && term.written.is_none();
        }
    }

    fn has_addresses(&self) -> bool {
        false
    }
}

/// An operand that has no bits, such as `vcc`, is a result only before the first source.
fn bind_fixed(
    term: &mut Term,
    named: Access,
    rest: impl Iterator<Item = Access> + Clone,
    has_source: bool,
) {
    let find = |direction| {
        rest.clone().filter(|it| (it.file, it.direction) == (named.file, direction)).last()
    };
    match (find(Direction::Read), find(Direction::Write)) {
        (_, written @ Some(_)) if !has_source => term.bind(None, written),
        (read @ Some(_), _) => term.bind(read, None),
        _ => {}
    }
}

/// The operands of a text whose effects are still being worked out.
pub(crate) fn parse(text: &str) -> Vec<Operand> {
    const USUAL_WORDS: usize = 32;
    let mut words = Vec::with_capacity(USUAL_WORDS);
    read_words(text, &mut words);
    group(text, &words)
}

fn read_words(text: &str, words: &mut Vec<Word>) {
    let (mut start, mut comments) = (0, Vec::new());
    lex_with_registers(text, |piece, word, register| {
        let span = start..start + word.len();
        let value = match piece {
            // These two are registers only as operands, which follow the opcode or a comma.
            Piece::Register | Piece::Predicate
                if matches!(word, "a16" | "scc")
                    && words.len() > 2
                    && !text[..start].ends_with(", ") =>
            {
                Value::Keyword(Modifier::Other)
            }
            Piece::Register | Piece::Predicate => {
                comments.extend(text.as_bytes()[..start].ends_with(b" /*").then_some(span.clone()));
                register.map_or(Value::OtherRegister, Value::Register)
            }
            Piece::Number => number(word),
            Piece::Modifier => Value::Keyword(keyword(word)),
            Piece::Name => name(word),
            _ => Value::None,
        };
        start = span.end;
        words.push(Word { piece, span, value });
    });
    // Past v255, the true name follows the encoded one, as in `v0 /*v256*/`.
    for name in
        comments.into_iter().filter(|it| text[it.end..].starts_with("*/")).take(MAX_COMMENTS)
    {
        let at = words.partition_point(|word| word.span.start < name.start);
        if let [.., encoded, _, own] = &words[..=at] {
            let (span, value) = (encoded.span.start..name.end + "*/".len(), own.value);
            merge(words, span, Piece::Register, value);
        }
    }
}

fn number(word: &str) -> Value {
    let value = match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|it| Value::Integer(it as i64)),
        None => word.parse().map(Value::Integer).or_else(|_| word.parse().map(Value::Float)).ok(),
    };
    value.unwrap_or(Value::Keyword(Modifier::Other))
}

fn name(word: &str) -> Value {
    match word {
        "null" => Value::Zero,
        "sext" => Value::Prefix(Modifier::SignExtended),
        "neg" => Value::Prefix(Modifier::Negated),
        "abs" => Value::Prefix(Modifier::Absolute),
        "lit" | "lit64" => Value::Prefix(Modifier::Other),
        "tba" | "tba_lo" | "tba_hi" | "tma" | "tma_lo" | "tma_hi" => Value::OtherRegister,
        "src_shared_base" | "HW_REG_SH_MEM_BASES" => Value::Special(Special::SharedWindow),
        _ if word == "hwreg" || word.starts_with("src_") => Value::Special(Special::Other),
        _ => counter(word).map_or_else(|| Value::Keyword(keyword(word)), Value::Counter),
    }
}

fn keyword(word: &str) -> Modifier {
    match word {
        "offset" => Modifier::Offset,
        "op_sel" => Modifier::OpSel,
        "op_sel_hi" => Modifier::OpSelHi,
        "lds" => Modifier::Lds,
        "idxen" => Modifier::Idxen,
        "glc" | "sc1" | "scope" => Modifier::Ordered,
        "wait_exp" => Modifier::WaitExp,
        "UNUSED_PRESERVE" => Modifier::KeepsRest,
        "MSG_DEALLOC_VGPRS" => Modifier::Deallocates,
        "DST" => Modifier::IndexesResult,
        _ => Modifier::Other,
    }
}

/// The counter with a name such as `vmcnt`.
pub(crate) fn counter(name: &str) -> Option<Counter> {
    Counter::ALL.iter().copied().find(|counter| counter.name() == name)
}

/// Whether a text can name the window of LDS. Few do, and this spares parsing the rest.
pub(crate) fn may_name_window(text: &str) -> bool {
    text.contains("_base") || text.contains("_BASE")
}

/// Whether any operand has a modifier.
pub(crate) fn has(operands: &[Operand], modifier: Modifier) -> bool {
    operands.iter().any(|operand| operand.has(modifier))
}

/// The operand that is a keyword, such as `offset:16`.
pub(crate) fn keyed(operands: &[Operand], keyword: Modifier) -> Option<&Operand> {
    operands.iter().find(|operand| operand.value() == Value::Keyword(keyword))
}

/// The constant of `offset:16`, or 0.
pub(crate) fn displacement(operands: &[Operand]) -> i64 {
    keyed(operands, Modifier::Offset).and_then(Operand::integer).unwrap_or(0)
}

/// An immediate's whole number. One of 32 bits has a sign.
pub(crate) fn signed(operand: &Operand) -> Option<i64> {
    let number = operand.terms().first()?.integer()?;
    Some(u32::try_from(number).map_or(number, |narrow| (narrow as i32).into()))
}

#[cfg(test)]
mod tests {
    use isascope_model::{Code, Part, RegisterFile};

    use super::*;
    use crate::assembly::{Assembly, Settings};
    use crate::testing::described;

    fn code(target: &str, text: &str) -> Code {
        let source = format!(".amdgcn_target \"amdgcn-amd-amdhsa--{target}\"\nk:\n{text}\n");
        let (assembly, _) =
            Assembly::read(source.as_bytes(), &Settings::default()).unwrap().remove(0);
        let (listing, unknown) = assembly.disassemble(&assembly.functions[0]).unwrap();
        assert_eq!(unknown, 0, "{text}");
        Code {
            effects: assembly.effects(&assembly.functions[0], &listing),
            listing,
            flow: <_>::default(),
        }
    }

    /// After the descriptions of these instructions in AMD's instruction set references.
    #[test]
    fn the_bits_tell_the_direction() {
        for (target, text, wanted) in [
            (
                "gfx1100",
                "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v2",
                "register:w v0>1, register:r v1<1, register:w v1>1, register:r v2<1",
            ),
            (
                "gfx900",
                "v_addc_co_u32_e32 v0, vcc, 0, v2, vcc",
                "register:w v0>1, register:w vcc>2, immediate:r, register:r v2<1, register:r vcc<2",
            ),
            (
                "gfx1030",
                "v_cmp_lt_f32_e32 vcc_lo, s0, v1",
                "register:w vcc_lo>1, register:r s0<1, register:r v1<1",
            ),
            (
                "gfx1030",
                "v_mad_u64_u32 v[0:1], null, v2, v3, v[0:1]",
                "register:w v[0:1]>2, register:w, register:r v2<1, register:r v3<1, register:r v[0:1]<2",
            ),
            (
                "gfx942",
                "v_fmac_f32_e32 v2, s4, v3",
                "register:rw v2<1 v2>1, register:r s4<1, register:r v3<1",
            ),
            (
                "gfx942",
                "global_store_dword v[0:1], v4, off offset:-16",
                "register:r v[0:1]<2, register:r v4<1, modifier:-, modifier:-",
            ),
            (
                "gfx942",
                "v_pk_mul_f32 v[0:1], v[2:3], s[4:5] op_sel_hi:[1,0]",
                "register:w v[0:1]>2, register:r v[2:3]<2, register:r s[4:5]<1, modifier:-",
            ),
            (
                "gfx1030",
                "image_load v0, [v2, v7], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D",
                "register:w v0>1, list:r v2<1 v7<1, register:r s[0:7]<8, modifier:-, modifier:-",
            ),
            (
                "gfx900",
                "image_load v0, v2, s[0:7] dmask:0x1 a16",
                "register:w v0>1, register:r v2<1, register:r s[0:7]<8, modifier:-, modifier:-",
            ),
            ("gfx942", "s_waitcnt vmcnt(2) lgkmcnt(0)", "counter:r, counter:r"),
            ("gfx942", "s_cbranch_scc0 k", "label:r"),
        ] {
            assert_eq!(described(&code(target, text), 0), wanted, "{text}");
        }
    }

    #[test]
    fn each_half_of_a_dual_instruction_has_its_own_operands() {
        let code = code("gfx1100", "v_dual_mov_b32 v0, 0 :: v_dual_add_f32 v1, v2, v3");
        assert_eq!(
            Vec::from_iter(code.operands().of(0).iter().map(Operand::half)),
            [0, 0, 1, 1, 1]
        );
    }

    #[test]
    fn an_access_can_differ_from_the_name() {
        let half = code("gfx942", "global_load_short_d16_hi v1, v[2:3], off");
        let result = &half.operands().of(0)[0].terms()[0];
        assert_eq!((result.read, result.written.map(|it| it.part)), (None, Some(Part::High)));
        // Bits 6 and 7 choose the destination's bank of 256.
        let banked = code("gfx1250", "s_set_vgpr_msb 0x40\nv_mov_b32_e32 v3, v4");
        let result = &banked.operands().of(1)[0];
        assert_eq!(&banked.text(1)[result.span()], "v3 /*v259*/");
        assert_eq!(
            result.terms()[0].written,
            Some(Access::new(RegisterFile::Vgpr, 259, 1, Direction::Write))
        );
    }

    #[test]
    fn values_are_typed() {
        let all = parse("v_fma_f32 v0, -|s2|, neg(0.5), -4 op_sel:[0,1,0] offset:-16");
        assert!(all[1].has(Modifier::Negated) && all[1].has(Modifier::Absolute));
        assert!(all[2].has(Modifier::Negated) && all[2].value() == Value::Float(0.5));
        assert!(!all[3].has(Modifier::Negated) && all[3].integer() == Some(-4));
        let bits = keyed(&all, Modifier::OpSel).unwrap().terms().iter().filter_map(Term::integer);
        assert_eq!((Vec::from_iter(bits), displacement(&all)), (vec![0, 1, 0], -16));
        let literal = &parse("s_add_u32 s4, s4, 0xfffffff0")[2];
        assert_eq!((literal.integer(), signed(literal)), (Some(0xffff_fff0), Some(-16)));
    }
}
