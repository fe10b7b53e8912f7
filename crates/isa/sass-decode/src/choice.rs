//! Lookups from a few parts of a word, written `<72:2 b=255?first;second*3;#>`.
//!
//! The terms before `?` are the digits of the index, least significant first. `*3` repeats an
//! entry, and `#` is an entry that has no value.

use crate::bits::Run;
use crate::field::Field;

/// One digit of a lookup's index.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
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

    pub fn radix(&self) -> usize {
        match self {
            Term::Bits(run) => 1 << run.len,
            Term::Class { count, .. } => usize::from(*count),
        }
    }

    #[inline]
    pub fn digit(&self, word: u128) -> usize {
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

/// A value that depends on a few parts of the word.
#[derive(Clone, Debug)]
pub(crate) struct Choice<T> {
    /// Each term with what one step of it adds to the index.
    terms: Box<[(Term, usize)]>,
    entries: Box<[T]>,
}

impl<T: Clone> Choice<T> {
    /// Parses what stands between `<` and `>`, or a lone entry. `entry` gets `None` for `#`.
    pub fn parse(
        text: &'static str,
        fields: &[Field],
        mut entry: impl FnMut(Option<&'static str>) -> Option<T>,
    ) -> Option<Self> {
        let Some((selector, list)) = text.split_once('?') else {
            let only = entry((text != "#").then_some(text))?;
            return Some(Choice { terms: [].into(), entries: [only].into() });
        };
        let (mut terms, mut size) = (Vec::new(), 1usize);
        for term in selector.split_ascii_whitespace() {
            let term = Term::parse(term, fields)?;
            let stride = size;
            size = size.checked_mul(term.radix())?;
            terms.push((term, stride));
        }
        let mut entries = Vec::with_capacity(size.min(list.len()));
        for item in list.split(';') {
            let (item, times) = item.split_once('*').unwrap_or((item, "1"));
            let value = entry((item != "#").then_some(item))?;
            entries.extend(std::iter::repeat_n(value, times.parse().ok()?));
        }
        (entries.len() == size).then(|| Choice { terms: terms.into(), entries: entries.into() })
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().map(|(term, _)| term)
    }

    #[inline]
    pub fn pick(&self, word: u128) -> &T {
        let digits = self.terms.iter().map(|(term, stride)| term.digit(word) * stride);
        &self.entries[digits.sum::<usize>()]
    }
}

/// Fields are named `a`, `b` and so on, in the order of their form's list.
pub(crate) fn field_index(name: &str) -> Option<usize> {
    match name.as_bytes() {
        [letter @ b'a'..=b'z'] => Some(usize::from(letter - b'a')),
        _ => None,
    }
}
