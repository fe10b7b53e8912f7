//! Runs of bits in an instruction word, written `72` or `72:3` (lowest bit, then length).

use std::fmt;

/// Consecutive bits of a word; at most 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The position of the lowest bit.
    pub low: u8,
    /// The number of bits.
    pub len: u8,
}

impl Run {
    /// Joins bit positions into as few runs as keep their order.
    pub fn join(bits: impl IntoIterator<Item = u8>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for bit in bits {
            match runs.last_mut() {
                Some(run) if run.low + run.len == bit && run.len < 64 => run.len += 1,
                _ => runs.push(Run { low: bit, len: 1 }),
            }
        }
        runs
    }

    pub(crate) fn parse(text: &str) -> Option<Run> {
        let (low, len) = text.split_once(':').unwrap_or((text, "1"));
        let (low, len): (u8, u8) = (low.parse().ok()?, len.parse().ok()?);
        ((1..=64).contains(&len) && low <= 128 - len).then_some(Run { low, len })
    }

    /// The value that these bits hold in `word`.
    #[inline]
    pub fn of(self, word: u128) -> u64 {
        (word >> self.low) as u64 & ones(self.len)
    }

    /// A word with exactly these bits set.
    pub const fn mask(self) -> u128 {
        (ones(self.len) as u128) << self.low
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.len {
            1 => write!(f, "{}", self.low),
            len => write!(f, "{}:{len}", self.low),
        }
    }
}

/// A word as two numbers, from which a short run takes one shift to get.
pub(crate) struct Halves([u64; 2]);

impl Halves {
    #[inline]
    pub fn new(word: u128) -> Halves {
        Halves([word as u64, (word >> 64) as u64])
    }
}

/// At most 16 bits of one half of a word. The default has no bits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShortRun {
    low: u8,
    mask: u16,
}

impl ShortRun {
    pub fn new(run: Run) -> Option<ShortRun> {
        let mask = ones(run.len).try_into().ok()?;
        (run.low % 64 + run.len <= 64).then_some(ShortRun { low: run.low, mask })
    }

    #[inline]
    pub fn of(self, word: &Halves) -> usize {
        (word.0[usize::from(self.low / 64 % 2)] >> (self.low % 64)) as usize
            & usize::from(self.mask)
    }
}

/// The lowest `count` bits, for a count from 1 to 64.
#[inline]
pub(crate) const fn ones(count: u8) -> u64 {
    u64::MAX >> (64 - count)
}

/// The words that have given values in given bits, written `81:3=7 110=0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pattern {
    /// The bits that matter.
    pub mask: u128,
    /// What they must hold.
    pub value: u128,
}

impl Pattern {
    /// The words that agree with `word` on `mask`.
    pub fn like(word: u128, mask: u128) -> Pattern {
        let value = word & mask;
        Pattern { mask, value }
    }

    pub(crate) fn parse(text: &str) -> Option<Pattern> {
        let mut pattern = Pattern::default();
        for term in text.split_ascii_whitespace() {
            let (run, value) = term.split_once('=')?;
            let run = Run::parse(run)?;
            pattern.mask |= run.mask();
            pattern.value |= u128::from(value.parse::<u64>().ok()?) << run.low;
        }
        Some(pattern)
    }

    /// Whether `word` is one of these words.
    #[inline]
    pub fn matches(self, word: u128) -> bool {
        word & self.mask == self.value
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = Run::join(positions(self.mask)).into_iter();
        let terms: Vec<_> = terms.map(|run| format!("{run}={}", run.of(self.value))).collect();
        f.write_str(&terms.join(" "))
    }
}

/// The positions of the set bits, lowest first.
pub fn positions(mut mask: u128) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as u8)?;
        mask &= mask - 1;
        Some(bit)
    })
}
