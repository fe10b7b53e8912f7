//! Special registers, exchanges between lanes, and the conditions of branches.

use isascope_model::operand::{Special, Value};
use isascope_model::semantics::{
    Comparison, Condition, Input, LOCAL_WINDOW, Op, SHARED_WINDOW, Source,
};

use super::mnemonic::Lanes::*;
use super::mnemonic::{Flag, Opcode};
use super::operands::Instruction;

const LANE: Source = Source::Input(Input::LaneId);

impl Instruction<'_> {
    pub(super) fn lanes(&mut self) -> Option<()> {
        let Some(Opcode::Lanes(opcode)) = self.mnemonic.opcode else { return None };
        match opcode {
            S2R | S2UR => self.special().and_then(|it| self.set(&[it])),
            CS2R | CS2UR => {
                let words = if self.text.contains(".32") { 1 } else { 2 };
                self.special().and_then(|it| self.set(&[it; 2][..words]))
            }
            R2UR if !self.has(Flag::OR) => {
                self.sources::<1>().and_then(|it| self.set_to(Op::FirstLane, it))
            }
            R2UR => None,
            SHFL => self.shuffle(),
            VOTE | VOTEU => self.vote(),
            ELECT => {
                let first = self.out.step(Op::FirstLane, [LANE]);
                self.set_predicate(0, |out| out.compare(Comparison::Equal, false, [LANE, first]));
                self.set(&[first])
            }
            BRA | EXIT | RET | CALL => {
                // The slow way that a warp takes if it has diverged has the same accesses.
                let mask = if self.has(Flag::DIV) {
                    Source::ZERO
                } else {
                    self.predicate(0).unwrap_or(Source::TRUE)
                };
                let mask = if self.has(Flag::ANY) { self.any(mask) } else { mask };
                self.out.condition = Some(Condition::Mask(mask));
                Some(())
            }
        }
    }

    fn special(&mut self) -> Option<Source> {
        let operand = *self.values.get(1)?;
        let Value::Special(special) = operand.value() else { return None };
        Some(match (special, &self.text[operand.span()]) {
            (Special::ThreadId(axis), _) => Input::ThreadId(axis).into(),
            (Special::BlockId(axis), _) => Input::BlockId(axis).into(),
            (Special::LaneId, _) => LANE,
            // A block is taken to be the first of its cluster.
            (Special::Zero, _) | (_, "SR_SWINLO" | "SR_LWINLO" | "SR_CgaCtaId") => Source::ZERO,
            (_, "SR_SWINHI") => SHARED_WINDOW.into(),
            (_, "SR_LWINHI") => LOCAL_WINDOW.into(),
            (_, "SR_EQMASK") => self.out.shift_left(1, LANE),
            (_, "SR_GEMASK") => self.out.shift_left(u32::MAX, LANE),
            (_, "SR_GTMASK") => self.out.shift_left(u32::MAX - 1, LANE),
            (_, "SR_LTMASK") => self.out.low_bits(LANE),
            (_, "SR_LEMASK") => {
                let next = self.out.add(LANE, 1);
                self.out.low_bits(next)
            }
            (_, "SR_TID") => Input::Unknown.into(),
            _ => Input::Uniform.into(),
        })
    }

    /// As the PTX manual has `shfl.sync`.
    fn shuffle(&mut self) -> Option<()> {
        let [value, given, control] = self.sources()?;
        let (up, down, butterfly) =
            (self.has(Flag::UP), self.has(Flag::DOWN), self.has(Flag::BFLY));
        let Source::Constant(control) = control else { return None };
        let (out, segment) = (&mut *self.out, control >> 8 & 31);
        let (first, given) = (out.and(LANE, segment), out.and(given, 31));
        let bound = out.or(first, Source::Constant(control & 31 & !segment));
        let lane = match (up, down, butterfly) {
            (true, ..) => out.subtract(LANE, given),
            (_, true, _) => out.add(LANE, given),
            (.., true) => out.xor(LANE, given),
            _ => {
                let inside = out.and(given, !segment);
                out.or(first, inside)
            }
        };
        let comparison = if up { Comparison::GreaterOrEqual } else { Comparison::LessOrEqual };
        let is_inside = out.compare(comparison, true, [lane, bound]);
        let is_whole = control == 31 && !up && !down;
        let lane = if is_whole { lane } else { out.select(is_inside, lane, LANE) };
        self.set_predicate(0, |_| is_inside);
        self.set_to(Op::Shuffle, [value, lane])
    }

    fn among_active(&mut self, mask: Source) -> Source {
        let active = self.out.step(Op::Active, []);
        self.out.and(mask, active)
    }

    fn any(&mut self, mask: Source) -> Source {
        let ballot = self.among_active(mask);
        self.out.step(Op::Any, [ballot])
    }

    fn vote(&mut self) -> Option<()> {
        let mask = self.predicate(1)?;
        let (ballot, opposite) = (self.among_active(mask), self.out.not(mask));
        let (some, not_all) = (self.any(mask), self.any(opposite));
        let (is_any, is_all) = (self.has(Flag::ANY), self.has(Flag::ALL));
        self.set_predicate(0, |out| match (is_any, is_all) {
            (true, _) => some,
            (_, true) => out.not(not_all),
            _ => out.xor(some, not_all),
        });
        self.set(&[ballot])
    }
}
