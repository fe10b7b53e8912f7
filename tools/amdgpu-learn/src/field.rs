//! A field's dictionary, from counting through its bits.

use std::hash::{Hash, Hasher};

use isascope_amdgpu_decode::{Bits, Words, template};
use rustc_hash::{FxHashMap, FxHasher};

use crate::compress::{Cell, Store};
use crate::counter::Counter;
use crate::dependence::Slot;
use crate::literals;
use crate::oracle::Oracle;
use crate::reading::{ILLEGAL, Reading};
use crate::words::{self, overlap};

/// A wider field must be a number.
pub const MAX_COUNTED_BITS: u32 = 16;

/// A narrower field is always counted through.
const MIN_SAMPLED_BITS: u32 = 7;

/// Dictionaries, and what is known about which fields have which.
#[derive(Default)]
pub struct Dictionaries {
    pub store: Store,
    /// By the hash of a field's text at its [`probes`].
    by_probes: FxHashMap<u64, String>,
    by_cells: FxHashMap<Vec<Cell>, String>,
}

/// One slot of a form, with all the others as they are in its base words.
pub struct Counting<'a> {
    pub oracle: &'a Oracle,
    pub base: Words,
    pub reading: &'a Reading,
    /// The number of words before any literal.
    pub len: usize,
    pub slots: &'a [Slot],
    pub slot: &'a Slot,
    pub bits: Bits,
    /// Values that have gone wrong together with another field's.
    pub excluded: &'a [u32],
}

/// The values at which kinds of operand differ: the ends of each range of registers and constants,
/// and everything that has a name. Higher bits vary along with them.
pub fn probes(bits: u32) -> Vec<u32> {
    if bits < MIN_SAMPLED_BITS {
        return (0..1 << bits).collect();
    }
    let special = [
        0..4,
        96..130,
        192..194,
        207..210,
        229..258,
        320..324,
        336..338,
        352..354,
        480..481,
        495..512,
    ];
    let low =
        special.into_iter().flatten().zip(0..).map(|(low, index): (u32, u32)| match index % 3 {
            0 if bits > 9 => low | index.wrapping_mul(0x9e37_79b9) << 9,
            _ => low,
        });
    let high = (1..1u32 << bits.saturating_sub(8).min(6))
        .flat_map(|high| [2, 129, 255].map(|low| high << 8 | low));
    let top = (9..bits).flat_map(|bit| [1 << bit, (2 << bit) - 1]);
    let literals = [254, 255];
    let mut values = Vec::from_iter(
        low.chain(high).chain(top).chain(literals).map(|value| value & ((1 << bits) - 1)),
    );
    values.sort_unstable();
    values.dedup();
    values
}

impl Counting<'_> {
    /// The dictionary's name. Unless it is to be `thorough`, a field that agrees with an earlier one
    /// at every probe gets that one's.
    pub fn dictionary(
        &self,
        known: &mut Dictionaries,
        thorough: bool,
        strangers: &mut Vec<Words>,
    ) -> Option<String> {
        let count = self.bits.count();
        if count > MAX_COUNTED_BITS {
            return Some(known.store.add_line(self.number_line()?));
        }
        let key = (count >= MIN_SAMPLED_BITS && !thorough && self.excluded.is_empty())
            .then(|| self.probe(strangers));
        if let Some(name) = key.and_then(|key| known.by_probes.get(&key)) {
            return Some(name.clone());
        }
        let mut unheeded = Vec::new();
        let strangers = if count < MIN_SAMPLED_BITS { strangers } else { &mut unheeded };
        let cells = Vec::from_iter((0..1 << count).map(|value| self.cell(value, known, strangers)));
        let name = known.name(cells);
        known.by_probes.extend(key.map(|key| (key, name.clone())));
        Some(name)
    }

    fn words(&self, value: u32) -> Words {
        let mut words = self.base;
        self.bits.scatter(value, &mut words);
        words
    }

    /// The reading, unless the value gives another instruction or changes a piece that it should not.
    fn read(&self, words: Words, strangers: &mut Vec<Words>) -> Option<Reading> {
        let reading = self.oracle.read(&words)?;
        let may_change = |key| {
            self.slots.iter().any(|slot| slot.key == key && overlap(slot.bits, self.slot.bits))
        };
        if reading.identity == self.reading.identity
            && self.reading.differences(&reading).all(may_change)
        {
            return Some(reading);
        }
        strangers.extend(reading.is_legal.then_some(words));
        None
    }

    /// The piece's text with another literal.
    fn with_literal(&self, value: u32, literal: u64) -> Option<String> {
        let words = literals::with(self.words(value), self.len, literal);
        let reading = self.oracle.read_as(&words, self.reading.identity)?;
        Some(reading.piece(self.slot.key).to_owned()).filter(|text| text != ILLEGAL)
    }

    fn is_literal(&self, value: u32, reading: &Reading) -> bool {
        let text = reading.piece(self.slot.key);
        reading.answer.size as usize > 4 * self.len
            && text.contains("0x")
            && self.with_literal(value, !literals::ORDINARY).is_some_and(|other| other != text)
    }

    fn probe(&self, strangers: &mut Vec<Words>) -> u64 {
        let mut hasher = FxHasher::default();
        self.bits.count().hash(&mut hasher);
        for value in probes(self.bits.count()) {
            let reading = self.read(self.words(value), strangers);
            reading
                .as_ref()
                .map(|it| {
                    (
                        it.piece(self.slot.key),
                        it.answer.size - self.reading.answer.size.min(it.answer.size),
                    )
                })
                .hash(&mut hasher);
            if value < 256 && reading.is_some_and(|reading| self.is_literal(value, &reading)) {
                literals::TELLING
                    .map(|literal| self.with_literal(value, literal))
                    .hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    fn cell(&self, value: u32, known: &mut Dictionaries, strangers: &mut Vec<Words>) -> Cell {
        let reading =
            self.read(self.words(value), strangers).filter(|_| !self.excluded.contains(&value));
        let Some(reading) = reading else { return Cell::Invalid };
        match reading.piece(self.slot.key) {
            ILLEGAL => Cell::Illegal,
            _ if self.is_literal(value, &reading) => {
                let bytes = reading.answer.size as usize - 4 * self.len;
                let class = |literals: &Vec<u64>| {
                    let samples = literals
                        .iter()
                        .map(|&literal| Some((literal, self.with_literal(value, literal)?)));
                    let text = samples
                        .collect::<Option<Vec<_>>>()
                        .and_then(|samples| literals::generalise(&samples));
                    text.map_or(Cell::Illegal, Cell::Text)
                };
                Cell::Literal(
                    bytes,
                    known.name(literals::by_class(bytes).iter().map(class).collect()),
                )
            }
            _ if reading.answer.size != self.reading.answer.size
                && self.reading.answer.size as usize == 4 * self.len =>
            {
                Cell::Invalid
            }
            text if text.contains("BITMASK_PERM") => {
                let lanes = template::permutation(value);
                Cell::Text(text.replace(
                    &format!("\"{}\"", lanes.escape_ascii()),
                    &format!("\"{}\"", template::PERMUTATION),
                ))
            }
            text if self.bits.count() == MAX_COUNTED_BITS
                && text.strip_prefix(' ') == Some(&value.to_string())
                && self.reading.mnemonic().starts_with("s_sendmsg") =>
            {
                Cell::Text(format!(" {}", template::VALUE))
            }
            text => Cell::Text(text.to_owned()),
        }
    }

    /// The line of an offset, whose zero may be special and whose upper half may be negative.
    fn number_line(&self) -> Option<String> {
        let text = |value| {
            Some(self.read(self.words(value), &mut Vec::new())?.piece(self.slot.key).to_owned())
        };
        let (count, mut spelled) = (self.bits.count(), Vec::new());
        let mut line =
            format!("{count}\t0{}", text(0).map_or("!".to_owned(), |text| format!("={text}")));
        for (start, end) in [(1, 1 << (count - 1)), (1 << (count - 1), 1 << count)] {
            let counter = Counter::between(&text(start)?, &text(start + 1)?)?;
            let mut checked = (0..count)
                .map(|bit| start + (1 << bit))
                .chain([end - 1])
                .filter(|&value| value < end);
            let mut fits = |value| {
                text(value).is_some_and(|text| {
                    text.as_bytes() == counter.spell((value - start) as usize, &mut spelled)
                })
            };
            checked.all(&mut fits).then(|| line += &format!("\t{start}={}", counter.template()))?;
        }
        Some(line)
    }
}

impl Dictionaries {
    fn name(&mut self, cells: Vec<Cell>) -> String {
        self.by_cells.entry(cells).or_insert_with_key(|cells| self.store.add(cells)).clone()
    }
}

/// Bits as the tables spell them.
pub fn spell_bits(bits: Words) -> String {
    Vec::from_iter(words::runs(bits).iter().map(|(first, count)| format!("{first}+{count}")))
        .join(",")
}
