//! Exchanges between lanes, the hardware's registers, and registers that M0 chooses.

use isascope_model::semantics::{Comparison, Input, LOCAL_WINDOW, Op, SHARED_WINDOW, Source};
use isascope_model::{Code, Register, RegisterFile};

use super::mnemonic::{Job, Lanes};
use super::operands::{Instruction, nth};

const LANE: Source = Source::Input(Input::LaneId);

/// A scalar that is parked in a lane counts as an SGPR from this number on. It would otherwise be
/// known no better than the least known of its neighbours.
const FIRST_PARKED: u32 = 128;

/// LLVM keeps no longer array in registers.
const LONGEST_ARRAY: usize = 32;

/// The VGPRs and lanes that `v_writelane` names, in order.
pub(super) fn parked(code: &Code) -> Vec<(u32, u32)> {
    let writes = code.effects.having(|it| it.opcode == "v_writelane_b32");
    let mut all = Vec::from_iter(writes.filter_map(|(at, _)| {
        let operands = code.operands().unbound(at);
        Some((operands.first()?.register()?.first, operands.get(2)?.integer()? as u32))
    }));
    all.sort_unstable();
    all.dedup();
    all
}

impl Instruction<'_> {
    pub(super) fn lanes(&mut self, parked: &[(u32, u32)]) -> Option<()> {
        let Some(Job::Lanes(job)) = self.mnemonic.job else { return None };
        let parked_in = |vector: usize| {
            let place = (self.register(vector)?.first, self.operands.get(2)?.integer()? as u32);
            let number = FIRST_PARKED + parked.binary_search(&place).ok()? as u32;
            Some(Register { file: RegisterFile::Sgpr, number })
        };
        let (places, last_lane) =
            ([parked_in(0), parked_in(1)], if self.target.is_wave64 { 63 } else { 31 });
        let (a, b) = (self.word(1, 0)?, self.word(2, 0).unwrap_or(Source::ZERO));
        self.out.ignores_exec = matches!(job, Lanes::Read | Lanes::Write);
        let result = match (job, places) {
            (Lanes::First, _) => self.out.step(Op::FirstLane, [a]),
            (Lanes::Read, [_, Some(place)]) => Source::Register(place),
            (Lanes::Read, _) => {
                let lane = self.out.and(b, last_lane);
                self.out.step(Op::Shuffle, [a, lane])
            }
            (Lanes::Write, [place, _]) => {
                place.inspect(|&it| self.out.write(it, &[a]));
                let (is_chosen, old) =
                    (self.out.compare(Comparison::Equal, false, [LANE, b]), self.word(0, 0)?);
                self.out.select(is_chosen, a, old)
            }
            (Lanes::Permute, _) => {
                // RDNA's halves of a wave of 64 each keep to themselves before gfx12.
                let reach = if matches!(self.target.generation, 10 | 11) { 31 } else { last_lane };
                let offset = self.number("offset");
                let address = self.out.add(a, offset);
                let word = self.out.shift_right(address, 2, false);
                let [lane, half] =
                    [self.out.and(word, reach), self.out.and(LANE, last_lane & !reach)];
                let lane = self.out.or(lane, half);
                self.out.step(Op::Shuffle, [b, lane])
            }
            (Lanes::CountBelow { is_high }, _) => {
                let from_first = self.out.subtract(LANE, 32 * u32::from(is_high));
                let lanes = self.out.step(Op::Max { is_signed: true }, [from_first, Source::ZERO]);
                let below = self.out.low_bits(lanes);
                let chosen = self.out.and(a, below);
                let count = self.out.step(Op::PopCount, [chosen]);
                self.out.add(count, b)
            }
            (Lanes::Relative { of_result }, _) => {
                let (first, count) =
                    (nth(self.register(0)?, 0), if of_result { LONGEST_ARRAY } else { 1 });
                self.out.write(first, &[Input::Unknown.into(); LONGEST_ARRAY][..count]);
                return Some(());
            }
            (Lanes::Hardware, _) => self.hardware_register(),
        };
        self.set(&[result])
    }

    fn hardware_register(&self) -> Source {
        match self.text.split_once("hwreg(").map_or("", |it| it.1) {
            "HW_REG_SH_MEM_BASES, 16, 16)" => Source::Constant(SHARED_WINDOW >> 16),
            "HW_REG_SH_MEM_BASES, 0, 16)" => Source::Constant(LOCAL_WINDOW >> 16),
            // The block's cluster, of which it is taken to have none.
            "HW_REG_IB_STS2, 6, 4)" | "HW_REG_WAVE_IB_STS2, 6, 4)" => Source::ZERO,
            _ => Input::Uniform.into(),
        }
    }
}
