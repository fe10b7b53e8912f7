//! Entries of a dictionary that have been spelled out, in a form that is quick to copy.

pub(crate) const PAGE_ENTRIES: u32 = 16;

/// A text that is no longer is copied in one step, with whatever follows it.
const COPIED_BYTES: usize = 32;

/// Each text has this before it, so that the same step can copy as much of it as the field needs.
pub(crate) const SEPARATOR: &[u8; 2] = b", ";

/// What a value of a field means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// It has a text, which may be empty.
    Text,
    /// With it, the word is not of this form.
    Invalid,
    /// The word is of this form and has its length, but LLVM calls the operand invalid.
    Illegal,
    /// The operand is the literal: see [`Dictionary::literal`](crate::Dictionary::literal).
    Literal,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    text: [u8; SEPARATOR.len() + COPIED_BYTES],
    /// With the separator.
    len: u8,
    entry: Entry,
}

/// What does not fit into a cell.
#[derive(Clone, Debug)]
pub(crate) enum Extra<Literal> {
    None,
    /// With the separator.
    Text(Box<[u8]>),
    Literal(Literal),
}

#[derive(Debug)]
pub(crate) struct Page<Literal> {
    cells: [Cell; PAGE_ENTRIES as usize],
    /// One for each cell, or none at all.
    extras: Vec<Extra<Literal>>,
}

impl<Literal: Clone> Page<Literal> {
    /// `spell` appends the text of the entry at an index, and gives a literal's details.
    pub(crate) fn new(spell: impl Fn(u32, &mut Vec<u8>) -> (Entry, Extra<Literal>)) -> Box<Self> {
        let (mut text, mut extras) = (Vec::with_capacity(2 * COPIED_BYTES), Vec::new());
        let cells = std::array::from_fn(|index| {
            text.clear();
            text.extend_from_slice(SEPARATOR);
            let (entry, mut extra) = spell(index as u32, &mut text);
            let len = text.len();
            if len > COPIED_BYTES {
                extra = Extra::Text(text.as_slice().into());
            }
            if !matches!(extra, Extra::None) {
                extras.resize(PAGE_ENTRIES as usize, Extra::None);
                extras[index] = extra;
            }
            text.resize(SEPARATOR.len() + COPIED_BYTES, 0);
            Cell { text: std::array::from_fn(|at| text[at]), len: len.min(255) as u8, entry }
        });
        Box::new(Self { cells, extras })
    }

    /// Appends an entry's text after its separator, less the first `skipped` bytes of that.
    #[inline]
    pub(crate) fn write(&self, value: u32, skipped: usize, out: &mut Vec<u8>) -> Entry {
        let (cell, skipped) =
            (&self.cells[(value % PAGE_ENTRIES) as usize], skipped.min(SEPARATOR.len()));
        if usize::from(cell.len) <= COPIED_BYTES {
            let end = out.len() + usize::from(cell.len) - skipped;
            out.extend_from_slice(&cell.text[skipped..][..COPIED_BYTES]);
            out.truncate(end);
        } else if let Some(Extra::Text(text)) = self.extra(value) {
            out.extend_from_slice(&text[skipped..]);
        }
        cell.entry
    }

    #[inline]
    pub(crate) fn text(&self, value: u32) -> Option<&[u8]> {
        let cell = &self.cells[(value % PAGE_ENTRIES) as usize];
        let text = match self.extra(value) {
            Some(Extra::Text(text)) => text,
            _ => cell.text.get(..cell.len.into())?,
        };
        text.get(SEPARATOR.len()..).filter(|_| cell.entry == Entry::Text)
    }

    #[inline]
    pub(crate) fn extra(&self, value: u32) -> Option<&Extra<Literal>> {
        self.extras.get((value % PAGE_ENTRIES) as usize)
    }
}
