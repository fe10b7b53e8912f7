//! Comparisons, EXEC, and the conditions of branches.

use isascope_model::RegisterFile;
use isascope_model::semantics::{Comparison, Condition, Input, Op, Source};

use super::mnemonic::{AND, Job, Masks, Mnemonic, OR};
use super::operands::{EXEC, Instruction, SCC, VCC, nth};

impl Instruction<'_> {
    /// Floats are followed only in a kernel that `divides` integers.
    pub(super) fn masks(&mut self, divides: bool) -> Option<()> {
        let Some(Job::Masks(job)) = self.mnemonic.job else { return None };
        let first = self.operands.len().saturating_sub(2);
        let mask = match job {
            Masks::Compare(comparison) => {
                self.compare(comparison, first).unwrap_or(Input::Unknown.into())
            }
            Masks::CompareFloats => {
                divides.then(|| self.compare_floats(first)).flatten().unwrap_or(Input::Data.into())
            }
            Masks::TestBit(is_set) if self.mnemonic.bits == 32 => {
                let (word, place) =
                    (self.word(0, 0)?, self.word(1, 0).map(|it| self.out.and(it, 31))?);
                let bit = self.out.step(Op::Extract { is_signed: false }, [word, place, 1.into()]);
                self.out.compare(Comparison::Equal, false, [bit, u32::from(is_set).into()])
            }
            Masks::TestBit(_) => return None,
            Masks::SetExec(table, saves) => return self.set_exec(table, saves),
            Masks::Branch => return self.branch(),
        };
        for run in self.effect.writes() {
            match run.file {
                RegisterFile::Scc => self.out.write(SCC, &[mask]),
                _ => self.set_mask(nth(run, 0), mask),
            }
        }
        Some(())
    }

    fn compare(&mut self, comparison: Comparison, first: usize) -> Option<Source> {
        let Mnemonic { bits, is_signed, is_vector, .. } = self.mnemonic;
        let both = [self.wide(first)?, self.wide(first + 1)?];
        self.is_plain(&[]).then_some(())?;
        // This is how code asks whether a mask has a lane.
        if let (
            false,
            Comparison::Equal | Comparison::NotEqual,
            [mask, [Source::ZERO, Source::ZERO]],
        ) = (is_vector, comparison, both)
        {
            let any = self.out.step(Op::Any, mask);
            return Some(if comparison == Comparison::Equal { self.out.not(any) } else { any });
        } else if bits == 64 {
            return Some(self.out.compare_wide(comparison, is_signed, both));
        }
        let both = [self.source(first, 0, bits)?, self.source(first, 1, bits)?];
        Some(self.out.compare(comparison, is_signed, both))
    }

    /// A division of 24 bits asks whether its rest is as large as its divisor.
    fn compare_floats(&mut self, first: usize) -> Option<Source> {
        self.effect.operation.opcode.ends_with("_cmp_ge_f32").then_some(())?;
        // Floats compare as integers do, once the negative ones are reversed.
        let both = [self.float(first)?, self.float(first + 1)?].map(|float| {
            let sign = self.out.shift_right(float, 31, true);
            let magnitude = self.out.and(sign, i32::MAX as u32);
            self.out.xor(float, magnitude)
        });
        Some(self.out.compare(Comparison::GreaterOrEqual, true, both))
    }

    fn set_exec(&mut self, table: u8, saves: bool) -> Option<()> {
        let (given, count) = (self.wide(1)?, self.mnemonic.bits as usize / 32);
        let old = self.words_of(EXEC);
        let new = [0, 1].map(|at| {
            let word = self.out.step(Op::Logic(table), [given[at], old[at]]);
            if table == OR { self.out.step(Op::Reconverge, [word]) } else { word }
        });
        self.out.widens_exec = table != AND;
        self.out.write(EXEC, new.get(..count)?);
        self.set_scc(|out| {
            out.step(Op::Any, [new[0], if count == 2 { new[1] } else { Source::ZERO }])
        });
        self.set(if saves { &old } else { &new })
    }

    fn branch(&mut self) -> Option<()> {
        let name = self.effect.operation.opcode.rsplit('_').next()?;
        let mask = match name {
            "execz" | "execnz" => {
                self.out.condition = Some(Condition::Exec { is_empty: name == "execz" });
                return Some(());
            }
            "scc0" | "scc1" => Source::Register(SCC),
            "vccz" | "vccnz" => self.out.step(Op::Any, self.words_of(VCC)),
            _ => return None,
        };
        let mask = if matches!(name, "scc0" | "vccz") { self.out.not(mask) } else { mask };
        self.out.condition = Some(Condition::Mask(mask));
        Some(())
    }
}
