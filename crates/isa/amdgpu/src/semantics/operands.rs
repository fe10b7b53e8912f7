//! An instruction's operands as sources of the form.

use isascope_model::operand::{Operand, OperandKind, Special, Value};
use isascope_model::semantics::{Input, LOCAL_WINDOW, Lowered, Op, SHARED_WINDOW, Source};
use isascope_model::{Access, Effect, Modifier, Part, Register, RegisterFile};

use super::mnemonic::Mnemonic;

pub(super) const EXEC: Register = Register { file: RegisterFile::Exec, number: 0 };
pub(super) const VCC: Register = Register { file: RegisterFile::Vcc, number: 0 };
pub(super) const SCC: Register = Register { file: RegisterFile::Scc, number: 0 };

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) generation: u8,
    pub(super) is_wave64: bool,
}

/// One instruction, or one half of a `v_dual`, on its way into the form.
pub(super) struct Instruction<'a> {
    pub(super) text: &'a str,
    pub(super) effect: Effect<'a>,
    pub(super) mnemonic: Mnemonic,
    /// Those that have a place, as `off` has. A result comes first.
    pub(super) operands: &'a [Operand],
    /// The keywords that follow.
    keywords: &'a [Operand],
    pub(super) target: Target,
    pub(super) out: &'a mut Lowered,
}

/// One of the registers of a run.
pub(super) fn nth(run: Access, word: u32) -> Register {
    Register { file: run.file, number: run.first + word }
}

impl<'a> Instruction<'a> {
    pub(super) fn new(
        text: &'a str,
        effect: Effect<'a>,
        mnemonic: Mnemonic,
        all: &'a [Operand],
        target: Target,
        out: &'a mut Lowered,
    ) -> Self {
        let has_place =
            |it: &Operand| it.kind() != OperandKind::Modifier || &text[it.span()] == "off";
        let (operands, keywords) =
            all.split_at(all.iter().position(|it| !has_place(it)).unwrap_or(all.len()));
        Self { text, effect, mnemonic, operands, keywords, target, out }
    }

    fn keyword(&self, name: &str) -> Option<&'a Operand> {
        self.keywords
            .iter()
            .find(|it| it.terms().first().is_some_and(|it| &self.text[it.span()] == name))
    }

    pub(super) fn has(&self, keyword: &str) -> bool {
        self.keyword(keyword).is_some()
    }

    /// The number after a keyword, or 0.
    pub(super) fn number(&self, keyword: &str) -> u32 {
        self.keyword(keyword).and_then(Operand::integer).unwrap_or(0) as u32
    }

    /// Whether `op_sel:` chooses the high half of the source at a place.
    pub(super) fn selects_high(&self, at: usize) -> bool {
        self.keyword("op_sel").and_then(|it| it.terms().get(at + 1)?.integer()) == Some(1)
    }

    /// The first bit and the bits of the part that an SDWA keyword chooses, unless that is all.
    fn part(&self, keyword: &str) -> Option<(u32, u32)> {
        let name = &self.text[self.keyword(keyword)?.terms().get(1)?.span()];
        let (kind, number) = name.split_once('_')?;
        let bits = if kind == "BYTE" { 8 } else { 16 };
        Some((bits * number.parse::<u32>().ok().filter(|&it| it < 4)?, bits))
    }

    /// Whether it has no keyword but those that are understood.
    pub(super) fn is_plain(&self, more: &[&str]) -> bool {
        const KNOWN: [&str; 5] = ["op_sel", "dst_sel", "dst_unused", "src0_sel", "src1_sel"];
        let name = |it: &Operand| it.terms().first().map_or("", |it| &self.text[it.span()]);
        self.keywords.iter().map(name).all(|it| KNOWN.contains(&it) || more.contains(&it))
    }

    pub(super) fn register(&self, at: usize) -> Option<Access> {
        self.operands.get(at)?.register()
    }

    /// One word of an operand, as it stands.
    pub(super) fn word(&self, at: usize, word: u32) -> Option<Source> {
        let operand = self.operands.get(at)?;
        let window = |high: u32| {
            Source::Constant(if word == 0 && self.mnemonic.bits == 64 { 0 } else { high })
        };
        Some(match operand.value() {
            Value::Register(run) if word < run.count => Source::Register(nth(run, word)),
            Value::Register(_) | Value::Zero | Value::Keyword(_) => Source::ZERO,
            Value::Integer(number) if self.mnemonic.is_short && self.mnemonic.is_signed => {
                Source::Constant(number as i16 as u32)
            }
            Value::Integer(number) => Source::Constant((number >> (32 * word)) as u32),
            Value::Float(number) if self.mnemonic.bits == 64 => {
                Source::Constant((number.to_bits() >> (32 * word)) as u32)
            }
            Value::Float(number) => Source::Constant((number as f32).to_bits()),
            Value::Special(Special::SharedWindow) => window(SHARED_WINDOW),
            Value::Special(_) if &self.text[operand.span()] == "src_private_base" => {
                window(LOCAL_WINDOW)
            }
            Value::Special(_) | Value::Symbol | Value::OtherRegister => Input::Uniform.into(),
            _ => return None,
        })
    }

    pub(super) fn wide(&self, at: usize) -> Option<[Source; 2]> {
        Some([self.word(at, 0)?, self.word(at, 1)?])
    }

    /// The source that is `nth` from the operand at `first`, with the part of it that is chosen,
    /// widened from so many bits.
    pub(super) fn source(&mut self, first: usize, nth: usize, bits: u32) -> Option<Source> {
        let (operand, mut word) = (self.operands.get(first + nth)?, self.word(first + nth, 0)?);
        (!operand.has(Modifier::Negated) && !operand.has(Modifier::Absolute)).then_some(())?;
        if let Some((low, bits)) = ["src0_sel", "src1_sel"].get(nth).and_then(|it| self.part(it)) {
            let is_signed = operand.has(Modifier::SignExtended);
            word = self.out.step(Op::Extract { is_signed }, [word, low.into(), bits.into()]);
        }
        let part = operand.register().map_or(Part::Whole, |it| it.part);
        if bits == 16 || part != Part::Whole {
            let is_high = part == Part::High || (part == Part::Whole && self.selects_high(nth));
            word = self.out.step(Op::Half { is_high }, [word]);
        }
        let is_signed = self.mnemonic.is_signed;
        Some(if bits == 24 || (bits < 32 && is_signed) {
            self.out.narrow(word, bits, is_signed)
        } else {
            word
        })
    }

    /// Gives the result these words.
    pub(super) fn set(&mut self, words: &[Source]) -> Option<()> {
        if let Some(run) = self.register(0) {
            self.out.write(nth(run, 0), &words[..words.len().min(run.count as usize)]);
        }
        Some(())
    }

    /// Gives it one word, of which SDWA or a type of 16 bits takes a part.
    pub(super) fn set_part(&mut self, mut word: Source) -> Option<()> {
        let Some(run) = self.register(0) else { return Some(()) };
        let is_short = self.mnemonic.result_bits == 16 && self.mnemonic.is_vector;
        let is_high =
            run.part == Part::High || (is_short && self.selects_high(self.operands.len() - 1));
        let (old, keeps) = (
            Source::Register(nth(run, 0)),
            self.keywords.iter().any(|it| it.has(Modifier::KeepsRest)),
        );
        word = match self.part("dst_sel") {
            Some((low, 16)) if keeps => {
                self.out.step(Op::SetHalf { is_high: low > 0 }, [old, word])
            }
            Some(_) if keeps || self.text.contains("UNUSED_SEXT") => return None,
            Some((low, bits)) => {
                let part = self.out.narrow(word, bits, false);
                self.out.shift_left(part, low)
            }
            // Before gfx10, most instructions of 16 bits clear the other half.
            None if is_high
                || run.part == Part::Low
                || (is_short && self.target.generation >= 10) =>
            {
                self.out.step(Op::SetHalf { is_high }, [old, word])
            }
            None if is_short => self.out.step(Op::Half { is_high: false }, [word]),
            None => word,
        };
        self.set(&[word])
    }

    /// The mask in one register, or in two.
    pub(super) fn mask_of(&mut self, words: [Source; 2]) -> Source {
        if self.target.is_wave64 { self.out.step(Op::JoinMask, words) } else { words[0] }
    }

    pub(super) fn mask(&mut self, at: usize) -> Option<Source> {
        self.wide(at).map(|words| self.mask_of(words))
    }

    /// The words of EXEC or VCC.
    pub(super) fn words_of(&self, first: Register) -> [Source; 2] {
        let high = Source::Register(Register { number: 1, ..first });
        [Source::Register(first), if self.target.is_wave64 { high } else { Source::ZERO }]
    }

    /// Writes a mask, in which the lanes that do not run are 0.
    pub(super) fn set_mask(&mut self, first: Register, mask: Source) {
        let exec = self.mask_of(self.words_of(EXEC));
        let low = self.out.and(mask, exec);
        let words = [low, self.out.step(Op::HighMask, [low])];
        self.out.write(first, &words[..1 + usize::from(self.target.is_wave64)]);
    }

    /// Sets SCC, if the instruction writes that.
    pub(super) fn set_scc(&mut self, mask: impl FnOnce(&mut Lowered) -> Source) {
        if self.effect.writes().any(|it| it.file == RegisterFile::Scc) {
            let mask = mask(self.out);
            self.out.write(SCC, &[mask]);
        }
    }
}
