//! The operations of the form on values, with their taints.

use isascope_model::semantics::{Comparison, Op};

use super::arithmetic::{apply, compare};
use super::mask::Mask;
use super::taint::{Origins, Taint};
use super::value::{Kind, Value, Values, each_lane};

impl Values {
    /// The result in `lanes`, of which there is at least one. Loads are left to the caller.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, op: Op, [a, b, c]: [Value; 3], lanes: u64) -> Value {
        let (taint, are_numbers) =
            (a.taint | b.taint, a.kind == Kind::Number && b.kind == Kind::Number);
        let is_plain = are_numbers && !taint.is_unknown();
        match op {
            Op::Copy => a,
            Op::Add if is_plain && (a.id == b.id || a.id == 0 || b.id == 0) => affine(
                a.id | b.id,
                a.base.wrapping_add(b.base),
                a.scale.wrapping_add(b.scale),
                taint,
            ),
            Op::Subtract if is_plain && (a.id == b.id || a.id == 0 || b.id == 0) => affine(
                a.id | b.id,
                a.base.wrapping_sub(b.base),
                a.scale.wrapping_sub(b.scale),
                taint,
            ),
            Op::Multiply if is_plain && b.id == 0 => scaled(a, b.base, b.taint),
            Op::Multiply if is_plain && a.id == 0 => scaled(b, a.base, a.taint),
            Op::ShiftLeft if is_plain && b.id == 0 && !b.taint.all().has(Origins::ARGUMENTS) => {
                scaled(a, 1_u32.unbounded_shl(b.base), b.taint)
            }
            _ => self
                .of_masks(op, [a, b, c], lanes)
                .unwrap_or_else(|| self.of_numbers(op, [a, b, c], lanes)),
        }
    }

    fn of_masks(&mut self, op: Op, sources @ [a, b, c]: [Value; 3], lanes: u64) -> Option<Value> {
        let are_masks = |all: &[Value]| {
            all.iter().any(|it| it.kind == Kind::Mask)
                && all.iter().all(|it| it.kind == Kind::Mask || it.is_uniform())
        };
        let mask = match op {
            Op::Logic(table) if are_masks(&sources) => {
                Mask::logic(table, [self.mask(a), self.mask(b), self.mask(c)])
            }
            Op::Select if are_masks(&[b, c]) => self.mask(a).select(self.mask(b), self.mask(c)),
            Op::Select => return Some(self.select(sources, lanes)),
            Op::Active => Mask::certain(lanes),
            Op::JoinMask => self.mask(a).join(self.mask(b)),
            Op::HighMask => self.mask(a).zip(Mask::TRUE, |own, _| own >> 32),
            Op::Any if a.is_uniform() && b.is_uniform() => {
                self.tests_threads |= a.taint.base.has(Origins::THREAD);
                Mask::given(
                    u64::from(a.base | b.base != 0).wrapping_neg(),
                    (a.taint | b.taint).all(),
                )
            }
            Op::Any => self.mask(a).join(self.mask(b)).any(u64::MAX),
            Op::Reconverge if a.kind == Kind::Mask => {
                let own = self.mask(a);
                let mask = Mask { no: !own.yes, may_no: !own.yes, ..own };
                return Some(self.of_mask(mask, a.taint.base - Origins::OPAQUE));
            }
            Op::Reconverge => return Some(a),
            Op::Compare { comparison, is_signed } => {
                let mask = self.compare(comparison, is_signed, [a, b], lanes);
                let varies = [a, b].iter().any(|it| it.kind == Kind::Number && it.id != 0);
                let (taint, divergent) =
                    (a.taint | b.taint, if varies { Origins::DIVERGENT } else { Origins::NONE });
                self.tests_threads |=
                    taint.base.has(Origins::THREAD) && !taint.all().is_uncertain();
                let mask = mask.zip(Mask::TRUE, |rail, _| rail | taint.holes);
                return Some(self.of_mask(mask, taint.all() | divergent));
            }
            _ => return None,
        };
        Some(self.of_mask(mask, (a.taint | b.taint | c.taint).all()))
    }

    fn compare(
        &self,
        comparison: Comparison,
        is_signed: bool,
        both: [Value; 2],
        lanes: u64,
    ) -> Mask {
        let (a, b) = (self.number(both[0]), self.number(both[1]));
        let origins = (a.taint | b.taint).all();
        if a.is_uniform() && b.is_uniform() {
            let holds = compare(comparison, is_signed, [&[a.base], &[b.base]]) & 1;
            return Mask::given(holds.wrapping_neg(), origins);
        } else if origins.has(Origins::OPAQUE) {
            return Mask::UNKNOWN;
        }
        let words = [self.words(a), self.words(b)];
        let mask = Mask::given(
            compare(comparison, is_signed, [&words[0][..self.width], &words[1][..self.width]]),
            origins,
        );
        // Whatever the stand-ins stand for, lanes that differ are seldom equal to it all at once.
        let first = lanes & lanes.wrapping_neg();
        match comparison {
            Comparison::Equal if mask.yes & lanes == 0 => {
                Mask { may_yes: mask.may_yes & first, ..mask }
            }
            Comparison::NotEqual if mask.no & lanes == 0 => {
                Mask { may_no: mask.may_no & first, ..mask }
            }
            _ => mask,
        }
    }

    fn select(&mut self, [condition, a, b]: [Value; 3], lanes: u64) -> Value {
        let (mask, origins) = (self.mask(condition), condition.taint.all());
        let mut chosen = match (mask.yes & lanes, mask.no & lanes) {
            (_, 0) => a,
            (0, _) => b,
            _ if mask.depends_on_data(lanes) => return self.either([a, b], origins),
            (first, _) => self.blend(first, [a, b], lanes),
        };
        if mask.is_open(lanes) {
            chosen.taint.base |= origins.of_choice();
        }
        chosen
    }

    fn of_numbers(&mut self, op: Op, [a, b, c]: [Value; 3], lanes: u64) -> Value {
        let sources @ [a, b, c] = [self.number(a), self.number(b), self.number(c)];
        let mut taint = a.taint | b.taint | c.taint;
        let are_uniform = sources.iter().all(|it| it.is_uniform());
        match op {
            Op::SetHalf { .. } if a.taint.holes != 0 => {
                return self.of_halves(op, [Value::unknown(Origins::NONE), b], lanes);
            }
            Op::Half { .. } | Op::SetHalf { .. } if taint.is_unknown() => {
                return self.of_halves(op, [a, b], lanes);
            }
            // ptxas spills predicates to single bits of such a register, and reads no others.
            Op::Logic(_) if a == Value::UNSET && b.is_uniform() && b.base.count_zeros() == 1 => {
                return self.of_numbers(op, [Value::ZERO, b, c], lanes);
            }
            Op::FirstLane => {
                return self.shuffle(
                    a,
                    Value::uniform(lanes.trailing_zeros(), Origins::NONE),
                    lanes,
                );
            }
            Op::Shuffle => return self.shuffle(a, b, lanes),
            _ if taint.stride & Origins::OPAQUE == Origins::HALVES[1] => {
                return self.of_low_halves(op, sources, lanes);
            }
            Op::Opaque if are_uniform && taint.holes == 0 => return Value::opaque(taint.all()),
            _ if op == Op::Opaque || taint.is_unknown() => return Value::unknown(taint.all()),
            Op::ToFloat { .. } | Op::WideToFloat => taint.base |= Origins::CONVERTED,
            _ => {}
        }
        if is_untypical(op, sources) {
            let origins = taint.all() | Origins::UNTYPICAL;
            return if are_uniform { Value::opaque(origins) } else { Value::unknown(origins) };
        } else if are_uniform {
            let mut word = [0];
            apply(op, [&[a.base], &[b.base], &[c.base]], &mut word);
            return Value::uniform(word[0], Origins::NONE).with(taint);
        }
        let (mut words, mut result, width) = ([[0; 64]; 3], [0; 64], self.width);
        for (words, it) in words.iter_mut().zip(sources) {
            self.spell_out([it.id, it.base, it.scale], words);
        }
        apply(op, words.each_ref().map(|it| &it[..width]), &mut result[..width]);
        // An `|` can stand for a sum, and a bound may never be reached. The lanes then only shift.
        let mut varying = (0..3).filter(|&at| sources[at].id != 0);
        if let (Some(at), None) = (varying.next(), varying.next()) {
            let mut shifts =
                each_lane(lanes).map(|lane| result[lane].wrapping_sub(words[at][lane]));
            if let Some(shift) = shifts.next().filter(|&first| shifts.all(|it| it == first)) {
                return Value { base: sources[at].base.wrapping_add(shift), taint, ..sources[at] };
            }
        }
        let taint = if matches!(op, Op::Add | Op::Subtract) { taint } else { taint.mixed() };
        if taint.is_unknown() {
            Value::unknown(taint.all())
        } else {
            self.of_words(&mut result, lanes, taint)
        }
    }

    /// AMD's code keeps unrelated values in the halves of a register.
    fn of_halves(&mut self, op: Op, [whole, part]: [Value; 2], lanes: u64) -> Value {
        let (Op::Half { is_high } | Op::SetHalf { is_high }) = op else { return whole };
        let [own, other] = [is_high, !is_high].map(|it| Origins::HALVES[usize::from(it)]);
        // A half that is unknown by itself has its origins forgotten.
        let without = |value: Value, half: Origins| value.with(value.taint.without(half));
        let (whole, part) = match op {
            Op::Half { .. } => (without(whole, other), part),
            _ => (without(whole, own), without(part, Origins::HALVES[1])),
        };
        let (whole, part, lost) = match (op, whole.taint.is_unknown(), part.taint.is_unknown()) {
            (_, false, false) => (whole, part, Origins::NONE),
            (Op::SetHalf { .. }, true, false) => (Value::ZERO, part, other),
            (Op::SetHalf { .. }, false, true) => (whole, Value::ZERO, own),
            _ => return Value::unknown((whole.taint | part.taint).all()),
        };
        let mut result = self.of_numbers(op, [whole, part, Value::ZERO], lanes);
        result.taint.stride |= lost;
        result
    }

    /// It also works on whole registers where only their low halves matter.
    fn of_low_halves(&mut self, op: Op, sources: [Value; 3], lanes: u64) -> Value {
        let ([a, b, c], high) = (sources, Origins::HALVES[1]);
        let is_small = |it: Value| it.is_uniform() && it.base >> 16 == 0;
        let ignores_high = |table: u8| {
            let [zeros, ones] = [0, u32::MAX].map(|open| {
                let [a, b, c] = sources.map(|it| if it.is_uniform() { it.base } else { open });
                Op::look_up(table, a, b, c) >> 16
            });
            zeros == ones && sources.iter().filter(|it| it.is_uniform()).count() == 2
        };
        let lost = match op {
            Op::Logic(table) if ignores_high(table) => Origins::NONE,
            Op::ShiftLeft if b.is_uniform() && b.base >= 16 => Origins::NONE,
            Op::Extract { .. } if is_small(b) && is_small(c) && b.base + c.base <= 16 => {
                Origins::NONE
            }
            Op::ShiftLeft if b.is_uniform() => high,
            Op::Add | Op::Subtract | Op::Multiply | Op::Logic(_) => high,
            _ => return Value::unknown((a.taint | b.taint | c.taint).all()),
        };
        let mut result =
            self.evaluate(op, sources.map(|it| it.with(it.taint.without(high))), lanes);
        result.taint.stride |= lost;
        result
    }

    fn shuffle(&mut self, value: Value, lane: Value, lanes: u64) -> Value {
        let taint = (value.taint | lane.taint.mixed()).for_all(u64::MAX);
        if value.is_uniform() && value.taint.holes == 0 {
            return value;
        } else if taint.is_unknown() {
            return if lane.is_uniform() {
                Value::opaque(taint.all())
            } else {
                Value::unknown(taint.all())
            };
        }
        let (words, last) = (self.words(value), self.width - 1);
        let mut result = self.words(lane).map(|from| words[from as usize & last]);
        self.of_words(&mut result, lanes, taint)
    }
}

#[inline]
fn affine(id: u32, base: u32, scale: u32, taint: Taint) -> Value {
    Value { kind: Kind::Number, id: if scale == 0 { 0 } else { id }, base, scale, taint }
}

#[inline]
fn scaled(value: Value, factor: u32, of_factor: Taint) -> Value {
    let taint = value.taint | if value.id == 0 { of_factor } else { of_factor.mixed() };
    affine(value.id, value.base.wrapping_mul(factor), value.scale.wrapping_mul(factor), taint)
}

/// Whether it takes a stand-in for a number of bits, or for a float.
fn is_untypical(op: Op, [a, b, c]: [Value; 3]) -> bool {
    let is_argument = |it: Value| it.is_uniform() && it.taint.all().has(Origins::ARGUMENTS);
    let is_raw = |it: Value| is_argument(it) && !it.taint.all().has(Origins::CONVERTED);
    match op {
        Op::ShiftLeft | Op::ShiftRight { .. } => is_argument(b),
        Op::FunnelLeft | Op::FunnelRight { .. } => is_argument(c),
        Op::Extract { .. } => is_argument(b) || is_argument(c),
        Op::ToInteger { .. }
        | Op::ToWideInteger { .. }
        | Op::Truncate
        | Op::Reciprocal
        | Op::MultiplyAdd => [a, b, c].into_iter().any(is_raw),
        _ => false,
    }
}
