//! The operands and modifiers that the forms of many opcodes have in common.

use std::sync::Arc;

use isascope_model::{Access, Counter, Direction, RegisterFile};

use crate::dictionary::{SHORT_BYTES, append};
use crate::{Banks, Bits, Dictionary, Entry, Words, literal, register};

/// With these, only a part of the destination is written, and the rest keeps its value.
const KEEP_DESTINATION: [&str; 3] = [" dst_unused:UNUSED_PRESERVE", " tfe", " lwe"];

/// What happens to the registers that a field names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    /// They are read.
    pub reads: bool,
    /// They are written.
    pub writes: bool,
    /// Only the first half of them is written, as by a compare-and-swap.
    pub writes_half: bool,
    /// Which pair of the bits of [`Banks`] chooses their bank.
    pub bank: Option<u8>,
}

/// An operand or a modifier.
#[derive(Debug)]
pub struct Field {
    /// The modifier's name, or that of its family such as `dpp` and `omod`. Empty for an operand.
    pub modifier: Box<str>,
    /// What happens to its registers.
    pub role: Role,
    /// Its bits. Two fields can share some, and a fixed operand such as `vcc` has none.
    pub bits: Bits,
    /// Its text. That of a modifier starts with a space, or is empty.
    pub dictionary: Arc<Dictionary>,
    separator: [u8; SHORT_BYTES],
    separator_len: u8,
}

/// What an instruction does besides what its operands show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The registers that it always uses.
    pub implicit: Vec<Access>,
    /// The wait counters that it raises.
    pub counters: Vec<Counter>,
    /// Whether its low 16 bits are the distance to a place in the code, in words.
    pub is_relative: bool,
    /// Whether it can use registers that its bits do not name, as by an index in M0.
    pub is_indirect: bool,
}

/// How some words fit a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fit {
    /// Their length in bytes, with any literal.
    pub len: usize,
    /// False if LLVM calls an operand invalid. The text is then incomplete.
    pub is_legal: bool,
}

/// All of a form but its mnemonic and its fixed bits.
#[derive(Debug)]
pub struct Shape {
    /// The number of words before any literal.
    pub words: usize,
    /// What it does.
    pub facts: Facts,
    /// Its operands, then its modifiers.
    pub fields: Vec<Field>,
}

impl Shape {
    /// Reads what follows the name in a line of `shapes.txt`. `find` gives its dictionaries.
    pub fn parse(
        line: &str,
        find: &mut dyn FnMut(&str) -> Option<Arc<Dictionary>>,
    ) -> Option<Self> {
        let mut cells = line.split('\t');
        Some(Self {
            words: cells.next()?.parse().ok()?,
            facts: Facts::parse(cells.next()?)?,
            fields: cells.map(|field| Field::parse(field, find)).collect::<Option<_>>()?,
        })
    }

    /// Appends the text after the mnemonic. `None` if a field says that the words are not of this
    /// shape, in which case some text may have been appended.
    #[inline]
    pub fn write(&self, words: &Words, out: &mut Vec<u8>) -> Option<Fit> {
        self.write_with(words, out, |_, _| {})
    }

    /// [`Self::write`], with a call after the text of each field.
    #[inline]
    pub(crate) fn write_with(
        &self,
        words: &Words,
        out: &mut Vec<u8>,
        after: impl Fn(&Field, &mut Vec<u8>),
    ) -> Option<Fit> {
        let (mut literal_bytes, mut is_legal) = (0, true);
        for field in &self.fields {
            append(&field.separator, field.separator_len.into(), out);
            let value = field.bits.gather(words);
            match field.dictionary.write(value, out) {
                Entry::Text => after(field, out),
                Entry::Invalid => return None,
                Entry::Illegal => is_legal = false,
                Entry::Literal => {
                    let (bytes, classes) = field.dictionary.literal(value)?;
                    // All operands share one literal.
                    if std::mem::replace(&mut literal_bytes, bytes) + bytes == 12 {
                        return None;
                    }
                    let halves = words.get(self.words..self.words + bytes / 4)?.iter().rev();
                    let value = halves.fold(0, |value, &half| value << 32 | u64::from(half));
                    match classes.text(literal::class(value, bytes)) {
                        Some(text) => literal::write(text, value, out),
                        None => is_legal = false,
                    }
                }
            }
        }
        Some(Fit { len: 4 * self.words + literal_bytes, is_legal })
    }

    /// Appends the registers that words of this shape read and write. Returns whether that is all.
    pub fn accesses(&self, words: &Words, banks: Banks, out: &mut Vec<Access>) -> bool {
        let texts = self.fields.iter().filter_map(|field| Some((field, field.text(words)?)));
        let keeps = texts.clone().any(|(_, text)| KEEP_DESTINATION.contains(&text));
        let uses_gds = texts.clone().any(|(_, text)| text == " gds");
        let mut is_known = !self.facts.is_indirect;
        for (field, text) in texts.filter(|(field, _)| field.modifier.is_empty()) {
            let Some(read) = banks.registers(field, text) else { continue };
            let Role { reads, writes, writes_half, .. } = field.role;
            let count = if writes_half { read.count / 2 } else { read.count };
            out.extend((reads || (writes && keeps)).then_some(read));
            out.extend(writes.then_some(Access { direction: Direction::Write, count, ..read }));
            // A fixed operand is among the implicit registers.
            is_known &= reads || writes || field.bits.count() == 0;
        }
        out.extend(uses_gds.then_some(Access::new(RegisterFile::M0, 0, 1, Direction::Read)));
        out.extend_from_slice(&self.facts.implicit);
        is_known
    }
}

impl Field {
    /// Reads `MODIFIER:ROLE:BITS:DICTIONARY:SEPARATOR`, where the separator has `_` for a space.
    fn parse(text: &str, find: &mut dyn FnMut(&str) -> Option<Arc<Dictionary>>) -> Option<Self> {
        let mut parts = text.split(':');
        let mut next = || parts.next();
        let (modifier, role, bits, dictionary, before) =
            (next()?, next()?, next()?, next()?, next()?);
        let mut separator = [b' '; SHORT_BYTES];
        for (index, byte) in before.bytes().enumerate().filter(|(_, byte)| *byte != b'_') {
            *separator.get_mut(index)? = byte;
        }
        Some(Self {
            modifier: modifier.into(),
            role: Role {
                reads: role.contains('r'),
                writes: role.contains(['w', 'h']),
                writes_half: role.contains('h'),
                bank: role.bytes().find(u8::is_ascii_digit).map(|digit| (digit - b'0') % 4),
            },
            bits: Bits::parse(bits)?,
            dictionary: find(dictionary)?,
            separator,
            separator_len: before.len().try_into().ok()?,
        })
    }

    /// Its text in some words, unless it is the literal or a large offset.
    pub fn text(&self, words: &Words) -> Option<&str> {
        str::from_utf8(self.dictionary.text(self.bits.gather(words))?).ok()
    }
}

impl Facts {
    /// Reads words such as `r:exec w:scc vmcnt relative`.
    fn parse(text: &str) -> Option<Self> {
        let mut facts = Self::default();
        for word in text.split(' ').filter(|word| !word.is_empty()) {
            match word.split_once(':') {
                Some(("r", name)) => facts.implicit.push(register::parse(name, Direction::Read)?),
                Some((_, name)) => facts.implicit.push(register::parse(name, Direction::Write)?),
                None if word == "relative" => facts.is_relative = true,
                None if word == "indirect" => facts.is_indirect = true,
                None => facts.counters.push(*Counter::ALL.iter().find(|each| each.name() == word)?),
            }
        }
        Some(facts)
    }
}
