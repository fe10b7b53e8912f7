//! The words of an instruction, and the bits of them that make up a field.

use crate::cells::{split, split_once};

/// As many words as the longest instruction with its literal could have. Those past the end of the
/// code are 0.
pub type Words = [u32; 6];

/// Neighbouring bits within one word.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    mask: u32,
    word: u8,
    shift: u8,
    /// Where they go in the field's value.
    place: u8,
}

impl Run {
    #[inline]
    fn gather(self, words: &Words) -> u32 {
        (words[usize::from(self.word)] >> self.shift & self.mask) << self.place
    }
}

/// Bits from anywhere in an instruction that form one number.
#[derive(Clone, Debug, Default)]
pub struct Bits {
    /// Most fields have no other.
    first: Run,
    rest: Box<[Run]>,
}

impl Bits {
    /// Reads runs such as `32+9,61+1`, each a first bit and a count. The first is the lowest.
    pub fn parse(text: &str) -> Option<Self> {
        let mut place = 0;
        let parse_run = |run: &str| {
            let (first, count) = split_once(run, b'+')?;
            let (first, count): (u8, u8) = (first.parse().ok()?, count.parse().ok()?);
            let fits = count > 0 && first % 32 + count <= 32 && first < 192 && place + count < 32;
            place += count;
            let (word, shift) = (first / 32, first % 32);
            fits.then(|| Run { mask: (1 << count) - 1, word, shift, place: place - count })
        };
        let mut runs = split(text, b',').filter(|run| !run.is_empty()).map(parse_run);
        Some(Self {
            first: runs.next().unwrap_or(Some(Run::default()))?,
            rest: runs.collect::<Option<_>>()?,
        })
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        [&self.first].into_iter().chain(&self.rest)
    }

    /// The first run alone, which gives the value while the other bits are 0.
    pub(crate) fn first_run(&self) -> Self {
        Self { first: self.first, rest: Box::default() }
    }

    /// How many there are.
    pub fn count(&self) -> u32 {
        self.runs().map(|run| run.mask.count_ones()).sum()
    }

    /// Their value.
    #[inline]
    pub fn gather(&self, words: &Words) -> u32 {
        let low = words[usize::from(self.first.word)] >> self.first.shift & self.first.mask;
        self.rest.iter().fold(low, |value, run| value | run.gather(words))
    }

    /// Gives them a value.
    pub fn scatter(&self, value: u32, words: &mut Words) {
        for run in self.runs() {
            let word = &mut words[usize::from(run.word)];
            *word = *word & !(run.mask << run.shift) | (value >> run.place & run.mask) << run.shift;
        }
    }

    /// Words with only these bits set.
    pub fn mask(&self) -> Words {
        let mut words = Words::default();
        self.scatter(u32::MAX, &mut words);
        words
    }
}

/// Reads words in hexadecimal with a `_` between them, the first word first.
pub(crate) fn parse_words(text: &str) -> Option<Words> {
    let mut words = Words::default();
    for (index, digits) in split(text, b'_').enumerate() {
        *words.get_mut(index)? = u32::from_str_radix(digits, 16).ok()?;
    }
    Some(words)
}

/// The first four words as one number. No fixed bit lies beyond them.
#[inline]
pub(crate) fn joined(words: &Words) -> u128 {
    words[..4].iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word))
}
