//! The words that the original takes for an instruction's sources and destinations.

use super::vocabulary::Mnemonic;
use super::words::{self, Word};

/// Reused from line to line.
#[derive(Default)]
pub(super) struct Line<'text> {
    text: &'text [u8],
    /// The file from this line on.
    onwards: &'text [u8],
    words: Vec<Word<'text>>,
    pub(super) commas: usize,
    pub(super) sources: Vec<&'text [u8]>,
    pub(super) destinations: Vec<&'text [u8]>,
    /// The word with the address of a load or store, for the trace.
    pub(super) address: Option<&'text [u8]>,
}

impl<'text> Line<'text> {
    /// Goes on to the line that is the first `len` bytes of `onwards`, and returns its first word.
    pub(super) fn start(&mut self, onwards: &'text [u8], len: usize) -> Option<&'text [u8]> {
        (self.text, self.onwards) = (&onwards[..len], onwards);
        self.commas = words::split(onwards, len, &mut self.words);
        self.words.first().map(|word| word.whole)
    }

    pub(super) fn read_operands(&mut self, mnemonic: &Mnemonic) {
        self.sources.clear();
        self.destinations.clear();
        self.address = None;
        if self.read_words(mnemonic).is_none() {
            let names = isascope_ptx::operand_names(self.onwards).unwrap_or_default();
            (self.sources, self.destinations) = (names.read, names.written);
            let brackets = memchr::memchr(b'[', self.text).zip(memchr::memrchr(b']', self.text));
            let address = brackets.and_then(|(open, close)| self.text.get(open..=close));
            self.address = address.filter(|_| mnemonic.is_load || mnemonic.is_store);
        }
    }

    /// `None` where the original crashes.
    fn read_words(&mut self, mnemonic: &Mnemonic) -> Option<()> {
        if mnemonic.is_store {
            self.read_address(before(self.words.get(1)?.whole, b","))?;
            match mnemonic.vector_len {
                Some(len) => read_vector(self.text, len, &mut self.sources)?,
                None => self.sources.push(before(self.words.get(2)?.whole, b";")),
            }
        } else if let (true, Some(len)) = (mnemonic.is_load, mnemonic.vector_len) {
            self.read_address(before(self.words.get(len + 1)?.whole, b";"))?;
            read_vector(self.text, len, &mut self.destinations)?;
        } else {
            if mnemonic.is_load {
                self.read_address(self.words.get(2)?.cut)?;
            } else if let Some(sources) = self.words.get(2..self.commas + 2) {
                self.sources.extend(sources.iter().map(|word| word.cut));
            } else {
                let mut pieces = self.words.get(1)?.whole.split(|&byte| byte == b',');
                self.sources.extend([pieces.next()?, before(pieces.next()?, b";")]);
            }
            self.destinations.push(self.words.get(1)?.cut);
        }
        Some(())
    }

    fn read_address(&mut self, word: &'text [u8]) -> Option<()> {
        self.address = Some(word);
        self.sources.push(before(&word[memchr::memchr(b'[', word)? + 1..], b"[]"));
        Some(())
    }
}

/// The first `len` names in the first braces. A line without braces has none.
fn read_vector<'text>(line: &'text [u8], len: usize, names: &mut Vec<&'text [u8]>) -> Option<()> {
    let inside = memchr::memchr(b'{', line).and_then(|open| {
        let close = open + 2 + memchr::memchr(b'}', line.get(open + 2..)?)?;
        Some(&line[open + 1..close])
    });
    if let Some(inside) = inside {
        let mut pieces = inside.split(|&byte| byte == b',');
        for _ in 0..len {
            names.push(pieces.next()?.trim_ascii());
        }
    }
    Some(())
}

#[inline]
fn before<'text>(word: &'text [u8], ends: &[u8]) -> &'text [u8] {
    &word[..word.iter().position(|byte| ends.contains(byte)).unwrap_or(word.len())]
}
