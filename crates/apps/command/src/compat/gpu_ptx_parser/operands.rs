//! The words that the original takes for an instruction's sources and destinations.

use super::vocabulary::Mnemonic;
use super::words::Word;

/// Reused from line to line.
#[derive(Default)]
pub(super) struct Operands<'text> {
    pub(super) sources: Vec<&'text [u8]>,
    pub(super) destinations: Vec<&'text [u8]>,
    /// The word with the address of a load or store, for the trace.
    pub(super) address: Option<&'text [u8]>,
}

/// A line that holds an instruction.
#[derive(Clone, Copy)]
pub(super) struct Line<'line, 'text> {
    pub(super) text: &'text [u8],
    pub(super) words: &'line [Word<'text>],
    pub(super) commas: usize,
    /// The file from this line on.
    pub(super) onwards: &'text [u8],
}

impl<'text> Operands<'text> {
    pub(super) fn read(&mut self, mnemonic: &Mnemonic, line: Line<'_, 'text>) {
        self.sources.clear();
        self.destinations.clear();
        self.address = None;
        if self.read_words(mnemonic, line).is_none() {
            let names = isascope_ptx::operand_names(line.onwards).unwrap_or_default();
            (self.sources, self.destinations) = (names.read, names.written);
            let brackets = memchr::memchr(b'[', line.text).zip(memchr::memrchr(b']', line.text));
            let address = brackets.and_then(|(open, close)| line.text.get(open..=close));
            self.address = address.filter(|_| mnemonic.is_load || mnemonic.is_store);
        }
    }

    /// `None` where the original crashes.
    fn read_words(&mut self, mnemonic: &Mnemonic, line: Line<'_, 'text>) -> Option<()> {
        let word = |index: usize| Some(line.words.get(index)?.whole);
        if mnemonic.is_store {
            self.read_address(before(word(1)?, b","))?;
            match mnemonic.vector_len {
                Some(len) => read_vector(line.text, len, &mut self.sources)?,
                None => self.sources.push(before(word(2)?, b";")),
            }
        } else if let (true, Some(len)) = (mnemonic.is_load, mnemonic.vector_len) {
            self.read_address(before(word(len + 1)?, b";"))?;
            read_vector(line.text, len, &mut self.destinations)?;
        } else {
            if mnemonic.is_load {
                self.read_address(line.words.get(2)?.cut)?;
            } else if let Some(sources) = line.words.get(2..line.commas + 2) {
                self.sources.extend(sources.iter().map(|word| word.cut));
            } else {
                let mut pieces = word(1)?.split(|&byte| byte == b',');
                self.sources.extend([pieces.next()?, before(pieces.next()?, b";")]);
            }
            self.destinations.push(line.words.get(1)?.cut);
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
