//! The value of a register in all lanes.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::mask::Mask;
use super::taint::{Origins, Taint};
pub(crate) use crate::dataflow::bits::each_bit as each_lane;

/// A word for each lane. A warp of 32 uses the first half.
pub(crate) type Lanes = [u32; 64];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// `base + scale * vector[lane]`, so that most arithmetic on addresses touches no lane.
    Number,
    /// One of [`Values::masks`].
    Mask,
    /// A write to some lanes, with what it left in the others. Only a slot holds one.
    Partial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Value {
    pub(super) kind: Kind,
    /// Its vector, mask or write. The vector 0 is all zeros.
    pub(super) id: u32,
    pub(super) base: u32,
    pub(super) scale: u32,
    pub(super) taint: Taint,
}

impl Value {
    pub(super) const ZERO: Self = Self::uniform(0, Origins::NONE);

    /// What a kernel finds in a register that nothing has set.
    pub(super) const UNSET: Self =
        Self { base: 1, taint: Taint { stride: Origins::UNKNOWN, ..Taint::NONE }, ..Self::ZERO };

    #[inline]
    pub(super) const fn uniform(base: u32, origins: Origins) -> Self {
        Self {
            kind: Kind::Number,
            id: 0,
            base,
            scale: 0,
            taint: Taint { base: origins, ..Taint::NONE },
        }
    }

    /// The `nth` of the numbers that stand for what is not known. Each is large, so that bounds hold,
    /// and a multiple of 128, so that rows are aligned. Its odd factor keeps a product from being 0.
    pub(super) const fn stand_in(nth: usize, origins: Origins) -> Self {
        Self::uniform(128 * (129 + 2 * (nth as u32 % 64)), origins)
    }

    /// One of which no lane is known, for the opaque ones among these origins.
    #[inline]
    pub(super) fn unknown(origins: Origins) -> Self {
        let stride = origins.whole() | origins.cause();
        Self { taint: Taint { stride, ..Taint::NONE }, ..Self::ZERO }
    }

    /// The same, where it is known to be one number for the whole warp.
    pub(super) fn opaque(origins: Origins) -> Self {
        Self::stand_in(63, Self::unknown(origins).taint.stride)
    }

    #[inline]
    pub(super) fn is_uniform(self) -> bool {
        self.kind == Kind::Number && self.id == 0 && !self.taint.is_unknown()
    }

    /// Whether the two differ by one number in all lanes, if at all.
    #[inline]
    pub(super) fn is_parallel(self, other: Self) -> bool {
        (self.kind, self.id, self.scale) == (other.kind, other.id, other.scale)
    }

    #[inline]
    pub(super) fn is_same(self, other: Self) -> bool {
        self.is_parallel(other) && self.base == other.base
    }

    #[inline]
    pub(super) fn with(self, taint: Taint) -> Self {
        Self { taint, ..self }
    }
}

/// The vectors and masks that values name. Equal vectors have one number.
#[derive(Clone, Debug)]
pub(crate) struct Values {
    /// The lanes of a warp.
    pub(crate) width: usize,
    vectors: Vec<u32>,
    by_hash: FxHashMap<u64, u32>,
    pub(super) masks: Vec<Mask>,
    /// Whether a condition has turned on nothing that is open but the thread's place.
    pub(super) tests_threads: bool,
}

impl Values {
    pub(super) fn new(width: usize) -> Self {
        Self {
            width,
            vectors: vec![0; width],
            by_hash: FxHashMap::default(),
            masks: Vec::new(),
            tests_threads: false,
        }
    }

    #[inline]
    pub(super) fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// `base + scale * vector[lane]`.
    #[inline]
    pub(crate) fn spell_out(&self, [vector, base, scale]: [u32; 3], out: &mut Lanes) {
        let vector = &self.vectors[vector as usize * self.width..][..self.width];
        for (word, own) in out.iter_mut().zip(vector) {
            *word = base.wrapping_add(scale.wrapping_mul(*own));
        }
    }

    #[inline]
    pub(super) fn words(&self, value: Value) -> Lanes {
        let mut words = [value.base; 64];
        if value.id != 0 {
            self.spell_out([value.id, value.base, value.scale], &mut words);
        }
        words
    }

    /// The number with these words in these lanes, of which there is at least one.
    pub(super) fn of_words(&mut self, words: &mut Lanes, lanes: u64, taint: Taint) -> Value {
        let (base, idle) = (words[lanes.trailing_zeros() as usize], self.all_lanes() & !lanes);
        each_lane(idle).for_each(|lane| words[lane] = base);
        let (words, mut differences) = (&mut words[..self.width], 0);
        for word in words.iter_mut() {
            *word = word.wrapping_sub(base);
            differences |= *word;
        }
        if differences == 0 {
            return Value::uniform(base, Origins::NONE).with(taint);
        }
        let next = (self.vectors.len() / self.width) as u32;
        let known = *self.by_hash.entry(FxBuildHasher.hash_one(&*words)).or_insert(next);
        let is_known =
            known != next && self.vectors[known as usize * self.width..].starts_with(words);
        if !is_known {
            self.vectors.extend_from_slice(words);
        }
        Value { kind: Kind::Number, id: if is_known { known } else { next }, base, scale: 1, taint }
    }

    #[inline]
    pub(super) fn of_mask(&mut self, mask: Mask, origins: Origins) -> Value {
        let origins = if mask.is_open(self.all_lanes()) { origins.whole() } else { Origins::NONE };
        self.masks.push(mask);
        Value { kind: Kind::Mask, id: self.masks.len() as u32 - 1, ..Value::uniform(0, origins) }
    }

    /// A value as a condition.
    #[inline]
    pub(super) fn mask(&self, value: Value) -> Mask {
        let is_truth = matches!(value.base, 0 | u32::MAX);
        match value.kind {
            Kind::Mask => self.masks[value.id as usize],
            _ if !value.is_uniform() || (value.taint.base.has(Origins::OPAQUE) && !is_truth) => {
                Mask::UNKNOWN
            }
            _ => Mask::given(i64::from(value.base as i32) as u64, value.taint.all()),
        }
    }

    /// A value as a number. A mask gives its low word.
    #[inline]
    pub(super) fn number(&self, value: Value) -> Value {
        match value.kind {
            Kind::Mask => match self.mask(value) {
                mask if mask.depends_on_data(u32::MAX.into()) => Value::opaque(value.taint.base),
                mask => Value::uniform(mask.yes as u32, value.taint.base),
            },
            _ => value,
        }
    }

    /// `a` in the lanes of `first`, and `b` in the rest of `lanes`.
    pub(super) fn blend(&mut self, first: u64, [a, b]: [Value; 2], lanes: u64) -> Value {
        let [mut a, mut b] = [a, b].map(|it| self.number(it));
        (a.taint.holes, b.taint.holes) = (a.taint.holes & first, b.taint.holes & !first);
        let is_lost = |it: Value| it.taint.stride.whole().has(Origins::OPAQUE);
        let with_holes = |known: Value, lost: Value, holes: u64| {
            let mark = lost.taint.stride.of_holes() & Origins::DATA_IN_HOLES;
            known.with(known.taint | Taint { base: mark, holes, ..Taint::NONE })
        };
        let mut taint = a.taint | b.taint;
        match (is_lost(a), is_lost(b)) {
            (true, true) => return Value::unknown(taint.all()),
            (true, false) => return with_holes(b, a, lanes & first),
            (false, true) => return with_holes(a, b, lanes & !first),
            _ if a.is_same(b) => return a.with(taint),
            _ => {}
        }
        // A stand-in that only one side has, or that stands for two things, sets the lanes apart.
        taint.stride |= taint.base - ((a.taint.base & b.taint.base) - Origins::OPAQUE);
        let (own, mut words) = (self.words(a), self.words(b));
        each_lane(first & lanes).for_each(|lane| words[lane] = own[lane]);
        self.of_words(&mut words, lanes, taint)
    }

    /// `a` or `b`, as something with these origins decides for each lane.
    pub(super) fn either(&mut self, [a, b]: [Value; 2], origins: Origins) -> Value {
        let taint = a.taint | b.taint;
        match a.is_same(b) && !taint.is_unknown() {
            true => a.with(taint),
            false => Value::unknown(origins | taint.stride),
        }
    }
}
