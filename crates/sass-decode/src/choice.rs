//! Lookups from a few parts of a word, written `<72:2 b=255?first;second*3;#>`.
//!
//! The terms before `?` are the digits of the index, least significant first. `*3` repeats an
//! entry, and `#` is an entry that has no value.

use crate::bits::{Run, ones};
use crate::field::Field;

/// One digit of a lookup's index.
#[derive(Clone, Debug)]
enum Term {
    /// The value of some bits.
    Bits(Run),
    /// The class of a field's stored value, written `b=0,2|4,neg`: the position (from 1) of the
    /// list that has the value, else that of `neg` if the top bit is set, else 0.
    Class { field: Field, exact: Box<[(u64, u16)]>, negative: u16, count: u16 },
}

impl Term {
    fn parse(text: &str, fields: &[Field]) -> Option<Term> {
        let Some((name, lists)) = text.split_once('=') else {
            return Run::parse(text).filter(|run| run.len <= 16).map(Term::Bits);
        };
        let field = fields.get(field_index(name)?)?.clone();
        let (mut exact, mut negative, mut count) = (Vec::new(), 0, 0);
        for list in lists.split(',') {
            count += 1;
            for value in list.split('|') {
                match value {
                    "neg" => negative = count,
                    _ => exact.push((value.parse().ok()?, count)),
                }
            }
        }
        exact.sort_unstable();
        Some(Term::Class { field, exact: exact.into(), negative, count: count + 1 })
    }

    fn radix(&self) -> usize {
        match self {
            Term::Bits(run) => 1 << run.len,
            Term::Class { count, .. } => usize::from(*count),
        }
    }

    #[inline]
    fn digit(&self, word: u128) -> usize {
        match self {
            Term::Bits(run) => run.of(word) as usize,
            Term::Class { field, exact, negative, .. } => {
                let (stored, width) = field.stored(word);
                usize::from(match exact.binary_search_by_key(&stored, |&(value, _)| value) {
                    Ok(at) => exact[at].1,
                    Err(_) => negative * (stored >> (width - 1)) as u16,
                })
            }
        }
    }
}

/// A word laid out so that any short run of its bits takes one load.
pub(crate) struct Spread {
    pub word: u128,
    bytes: [u8; 20],
}

impl Spread {
    #[inline]
    pub fn new(word: u128) -> Spread {
        let mut bytes = [0; 20];
        bytes[..16].copy_from_slice(&word.to_le_bytes());
        Spread { word, bytes }
    }
}

/// A run of at most [`Self::MAX_BITS`] bits, and what one step of its term adds to the index.
/// The default adds nothing.
#[derive(Clone, Copy, Debug, Default)]
struct ShortRun {
    low: u8,
    mask: u16,
    stride: u16,
}

impl ShortRun {
    const MAX_BITS: u8 = 16;

    fn new(run: Run, stride: usize) -> Option<ShortRun> {
        let mask = (run.len <= Self::MAX_BITS).then(|| ones(run.len) as u16)?;
        Some(ShortRun { low: run.low, mask, stride: stride.try_into().ok()? })
    }

    #[inline]
    fn of(self, word: &Spread) -> usize {
        let at = usize::from(self.low / 8 % 16);
        let bytes = [word.bytes[at], word.bytes[at + 1], word.bytes[at + 2], word.bytes[at + 3]];
        (u32::from_le_bytes(bytes) >> (self.low % 8)) as usize & usize::from(self.mask)
    }
}

/// A value that depends on a few parts of the word.
///
/// Nearly all lookups have at most two runs of bits and one test for a value. Those are evaluated
/// with no loop, since mispredicted loops are most of the cost of decoding.
#[derive(Clone, Debug)]
pub(crate) struct Choice<T> {
    runs: [ShortRun; 2],
    test: (ShortRun, u16),
    /// The other terms, each with what one step of it adds to the index.
    others: Vec<(Term, usize)>,
    entries: Vec<T>,
}

impl<T: Clone> Choice<T> {
    /// Parses what stands between `<` and `>`, or a lone entry. `entry` gets `None` for `#`.
    pub fn parse(
        text: &str,
        fields: &[Field],
        mut entry: impl FnMut(Option<&str>) -> Option<T>,
    ) -> Option<Self> {
        let (selector, list) = text.split_once('?').unwrap_or(("", text));
        let (runs, test) = Default::default();
        let mut choice = Choice { runs, test, others: Vec::new(), entries: Vec::new() };
        let mut size = 1usize;
        for term in selector.split_ascii_whitespace() {
            let term = Term::parse(term, fields)?;
            let stride = size;
            size = size.checked_mul(term.radix())?;
            if choice.add_short(&term, stride).is_none() {
                choice.others.push((term, stride));
            }
        }
        for item in list.split(';') {
            let (item, times) = item.split_once('*').unwrap_or((item, "1"));
            let value = entry((item != "#").then_some(item))?;
            choice.entries.extend(std::iter::repeat_n(value, times.parse().ok()?));
        }
        (choice.entries.len() == size).then_some(choice)
    }

    fn add_short(&mut self, term: &Term, stride: usize) -> Option<()> {
        match term {
            Term::Bits(run) => {
                *self.runs.iter_mut().find(|run| run.stride == 0)? = ShortRun::new(*run, stride)?;
            }
            Term::Class { field, exact, negative: 0, .. } if self.test.0.stride == 0 => {
                let ([run], [(value, _)]) = (&field.runs[..], &exact[..]) else { return None };
                self.test = (ShortRun::new(*run, stride)?, (*value).try_into().ok()?);
            }
            Term::Class { .. } => return None,
        }
        Some(())
    }

    #[inline]
    pub fn pick(&self, word: &Spread) -> &T {
        let ([first, second], (tested, value)) = (self.runs, self.test);
        let mut index = first.of(word) * usize::from(first.stride)
            + second.of(word) * usize::from(second.stride)
            + usize::from(tested.of(word) == usize::from(value)) * usize::from(tested.stride);
        for (term, stride) in &self.others {
            index += term.digit(word.word) * stride;
        }
        &self.entries[index]
    }
}

/// Fields are named `a`, `b` and so on, in the order of their form's list.
pub(crate) fn field_index(name: &str) -> Option<usize> {
    match name.as_bytes() {
        [letter @ b'a'..=b'z'] => Some(usize::from(letter - b'a')),
        _ => None,
    }
}
