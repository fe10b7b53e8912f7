//! The operands and modifiers that the forms of many opcodes have in common.

use std::sync::Arc;

use isascope_model::{Access, Counter, Direction, RegisterFile};

use crate::bits::joined;
use crate::cells::{split, split_once};
use crate::page::SEPARATOR;
use crate::{Banks, Bits, Dictionary, Entry, Words, literal, register};

/// With these, only a part of the destination is written, and the rest keeps its value.
const KEEP_DESTINATION: [&[u8]; 3] = [b" dst_unused:UNUSED_PRESERVE", b" tfe", b" lwe"];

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
#[derive(Clone, Debug)]
pub struct Field {
    /// The modifier's name, or that of its family such as `dpp` and `omod`. Empty for an operand.
    pub modifier: Box<str>,
    /// What happens to its registers.
    pub role: Role,
    /// Its bits. Two fields can share some, and a fixed operand such as `vcc` has none.
    pub bits: Bits,
    /// Its text. That of a modifier starts with a space, or is empty.
    pub dictionary: Arc<Dictionary>,
    /// How much of a comma and a space is left out before it.
    skipped: u8,
    /// Whether it has two spaces before it.
    is_indented: bool,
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
    usual: Usual,
}

/// A shorter list of fields for words in which no flag is set, as is true of most.
#[derive(Debug, Default)]
struct Usual {
    /// The bits of flags and of operands' signs, which must be 0.
    mask: u128,
    fields: Vec<Field>,
}

impl Usual {
    fn new(fields: &[Field]) -> Self {
        const MAX_FLAG_BITS: u32 = 5;
        let mut usual = Self::default();
        for field in fields {
            let (all, first) = (joined(&field.bits.mask()), field.bits.first_run());
            let is_flag = !field.modifier.is_empty() && field.bits.count() <= MAX_FLAG_BITS;
            if is_flag && field.dictionary.text(0) == Some(b"") {
                usual.mask |= all;
            } else if field.modifier.is_empty() {
                usual.mask |= all & !joined(&first.mask());
                usual.fields.push(Field { bits: first, ..field.clone() });
            } else {
                usual.fields.push(field.clone());
            }
        }
        usual
    }
}

impl Shape {
    /// Reads what follows the name in a line of `shapes.txt`. `find` gives its dictionaries.
    pub fn parse(
        line: &str,
        find: &mut dyn FnMut(&str) -> Option<Arc<Dictionary>>,
    ) -> Option<Self> {
        let mut cells = split(line, b'\t');
        let (words, facts) = (cells.next()?.parse().ok()?, Facts::parse(cells.next()?)?);
        let fields: Vec<Field> =
            cells.map(|field| Field::parse(field, find)).collect::<Option<_>>()?;
        Some(Self { words, facts, usual: Usual::new(&fields), fields })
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
        for field in self.fields_for(words) {
            if field.is_indented {
                out.push(b' ');
            }
            let value = field.bits.gather(words);
            let entry = field.dictionary.write_separated(value, field.skipped.into(), out);
            if entry == Entry::Text {
                after(field, out);
            } else {
                is_legal &=
                    self.write_special(field, value, entry, words, &mut literal_bytes, out)?;
            }
        }
        Some(Fit { len: 4 * self.words + literal_bytes, is_legal })
    }

    #[inline]
    fn fields_for(&self, words: &Words) -> &[Field] {
        if joined(words) & self.usual.mask == 0 { &self.usual.fields } else { &self.fields }
    }

    /// Appends the literal, if that is the entry. Returns whether the operand is legal.
    #[inline(never)]
    fn write_special(
        &self,
        field: &Field,
        value: u32,
        entry: Entry,
        words: &Words,
        literal_bytes: &mut usize,
        out: &mut Vec<u8>,
    ) -> Option<bool> {
        let Some((bytes, classes)) = field.dictionary.literal(value) else {
            return (entry == Entry::Illegal).then_some(false);
        };
        // All operands share one literal, so they must agree on its length.
        if ![0, bytes].contains(&std::mem::replace(literal_bytes, bytes)) {
            return None;
        }
        let halves = words.get(self.words..self.words + bytes / 4)?.iter().rev();
        let value = halves.fold(0, |value, &half| value << 32 | u64::from(half));
        let text = classes.text(literal::class(value, bytes));
        Some(text.inspect(|text| literal::write(text, value, out)).is_some())
    }

    /// The role of each operand that names a register or `null`, in the text's order.
    pub(crate) fn roles(&self, words: &Words) -> Vec<Role> {
        let names_register = |field: &&Field| {
            // The `m0` of a barrier has no comma before it, so the tables take it for a modifier.
            let is_operand = matches!(&*field.modifier, "" | "m0");
            let text = field.text(words).filter(|_| is_operand).unwrap_or_default();
            register::parse(text, Direction::Read).is_some() || text.contains("null")
        };
        self.fields_for(words).iter().filter(names_register).map(|field| field.role).collect()
    }

    /// Appends the registers that words of this shape read and write. Returns whether that is all.
    pub fn accesses(&self, words: &Words, banks: Banks, out: &mut Vec<Access>) -> bool {
        let (mut keeps, mut uses_gds, fields) = (false, false, self.fields_for(words).iter());
        for field in fields.clone().filter(|field| !field.modifier.is_empty()) {
            let text = field.text_bytes(words).unwrap_or_default();
            keeps |= KEEP_DESTINATION.contains(&text);
            uses_gds |= text == b" gds";
        }
        let mut is_known = !self.facts.is_indirect;
        for field in fields.filter(|field| field.modifier.is_empty()) {
            let text = field.text_bytes(words).unwrap_or_default();
            let Some(read) = banks.registers(field.role.bank, text) else { continue };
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
        let mut parts = split(text, b':');
        let mut next = || parts.next();
        let (modifier, role, bits, dictionary, before) =
            (next()?, next()?, next()?, next()?, next()?);
        let skipped = match before {
            ",_" => 0,
            "_" | "__" => 1,
            _ => before.is_empty().then_some(SEPARATOR.len() as u8)?,
        };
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
            skipped,
            is_indented: before == "__",
        })
    }

    /// Its text in some words, unless it is the literal or a large offset.
    pub fn text(&self, words: &Words) -> Option<&str> {
        str::from_utf8(self.text_bytes(words)?).ok()
    }

    #[inline]
    fn text_bytes(&self, words: &Words) -> Option<&[u8]> {
        self.dictionary.text(self.bits.gather(words))
    }
}

impl Facts {
    /// Reads words such as `r:exec w:scc vmcnt relative`.
    fn parse(text: &str) -> Option<Self> {
        let mut facts = Self::default();
        for word in split(text, b' ').filter(|word| !word.is_empty()) {
            match split_once(word, b':') {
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
