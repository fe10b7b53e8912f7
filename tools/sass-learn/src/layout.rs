//! Finds the numeric fields of a form by flipping each bit of one word.

use isascope_model::RegisterFile;
use isascope_sass_decode::bits::{Run, positions};
use isascope_sass_decode::field::{FORMATS, Field, Format};
use isascope_sass_decode::word::{self, OPCODE_MASK};

use crate::nvdisasm::Answer;
use crate::oracle::Oracle;
use crate::syntax::{Kind, Statement};

/// Narrower immediates are cheaper to tabulate like modifiers.
const MIN_IMMEDIATE_BITS: usize = 3;

/// A word with an ordinary value in every field, and those fields.
pub struct Layout {
    pub base: u128,
    /// Each field with the slot that prints it, in the order of the text. Two fields have either
    /// the same bits or none in common.
    pub fields: Vec<(usize, Field)>,
}

/// Every word that differs from `word` in one bit outside the opcode.
pub fn flips(word: u128) -> impl Iterator<Item = u128> + Clone {
    (0..128).map(|bit| 1u128 << bit).filter(|bit| bit & OPCODE_MASK == 0).map(move |bit| word ^ bit)
}

/// The low bits of `value`, spread over the set bits of `mask`.
pub fn deposit(value: u128, mask: u128) -> u128 {
    positions(mask).enumerate().fold(0, |word, (at, bit)| word | (value >> at & 1) << bit)
}

/// The word with a guard that is printed and a schedule from which every flip is legal.
pub fn with_plain_schedule(word: u128) -> u128 {
    const GUARD: Run = Run { low: 12, len: 4 };
    let kept = word & !(GUARD.mask() | word::SCHEDULE_MASK);
    kept | 1 << GUARD.low | word::IDLE_SCHEDULE | word::HOLD.mask() | 3 << word::STALL.low
}

/// One number of the base's text, and what the flips that change it make of it.
struct Probe {
    slot: usize,
    kind: Kind,
    base: Reading,
    changes: Vec<Change>,
    is_relative: bool,
}

#[derive(Clone)]
struct Reading {
    text: String,
    value: Option<i128>,
    offset: u32,
}

impl Reading {
    fn distance(&self) -> Option<i128> {
        Some(self.value? - i128::from(self.offset))
    }
}

struct Change {
    bit: u8,
    to: Reading,
    /// Whether the flip changes nothing but numbers.
    is_pure: bool,
}

/// Moves from `seed` to a word whose fields are all ordinary, and reads the fields off it.
///
/// `RZ` can select an alias such as `IMAD.MOV`; with `keep_aliases` such a field is left alone.
pub async fn discover(oracle: &Oracle, seed: u128, keep_aliases: bool) -> Option<Layout> {
    let skeleton = |word| Some(Statement::parse(oracle.legal(word)?.text()).skeleton());
    let mut base = seed;
    for attempts_left in (0..3).rev() {
        oracle.ask(flips(base).chain([base])).await;
        let probes = probe(oracle, base)?;
        let marked = mark(base, &probes, keep_aliases);
        if marked != base && attempts_left > 0 {
            oracle.ask(flips(marked).chain([marked])).await;
            let as_rich = probe(oracle, marked).is_some_and(|other| other.len() >= probes.len());
            if as_rich && skeleton(marked) == skeleton(base) {
                base = marked;
                continue;
            }
        }
        return Some(Layout { base, fields: fields(base, &probes) });
    }
    None
}

/// The numbers of an answer, and the text around them.
fn read(answer: &Answer) -> (Vec<(usize, Kind, Reading)>, String) {
    let statement = Statement::parse(answer.text());
    let mut slots: Vec<String> = statement.slots.iter().map(|&slot| slot.to_owned()).collect();
    let mut numbers = Vec::new();
    for (slot, number) in statement.numbers().into_iter().rev() {
        let text = statement.slots[slot][number.span.clone()].to_owned();
        numbers.push((
            slot,
            number.kind,
            Reading { text, value: number.value, offset: answer.offset },
        ));
        slots[slot].replace_range(number.span, "$");
    }
    numbers.reverse();
    (numbers, format!("{} {}", statement.mnemonic, slots.join(",")))
}

fn probe(oracle: &Oracle, base: u128) -> Option<Vec<Probe>> {
    let (numbers, frame) = read(&*oracle.legal(base)?);
    let as_probe =
        |(slot, kind, base)| Probe { slot, kind, base, changes: Vec::new(), is_relative: false };
    let mut probes: Vec<Probe> = numbers.into_iter().map(as_probe).collect();
    for word in flips(base) {
        let Some(answer) = oracle.legal(word) else { continue };
        let (numbers, other_frame) = read(&answer);
        let shape = numbers.iter().map(|(slot, kind, _)| (*slot, *kind));
        if !shape.eq(probes.iter().map(|probe| (probe.slot, probe.kind))) {
            continue;
        }
        let bit = (word ^ base).trailing_zeros() as u8;
        for (probe, (_, _, to)) in probes.iter_mut().zip(numbers) {
            probe.changes.push(Change { bit, to, is_pure: other_frame == frame });
        }
    }
    for probe in &mut probes {
        let base = probe.base.clone();
        let moved_with_word = |change: &&Change| {
            change.to.offset != base.offset && change.to.distance() == base.distance()
        };
        let moved = probe.changes.iter().filter(moved_with_word).count();
        let stayed = probe.changes.iter().filter(|change| change.to.text == base.text).count();
        probe.is_relative = probe.kind == Kind::Hex && moved > stayed;
        if probe.is_relative {
            probe.base.value = base.distance();
            probe.changes.iter_mut().for_each(|change| change.to.value = change.to.distance());
            probe.changes.retain(|change| change.to.value != base.distance());
        } else {
            probe.changes.retain(|change| change.to.text != base.text);
        }
    }
    Some(probes)
}

/// Gives each number a value that is positive, unlike the others of its kind, and not one flip away from
/// all ones, which could hide the operand.
fn mark(mut word: u128, probes: &[Probe], keep_aliases: bool) -> u128 {
    // Any two differ in at least two of their low five bits, so no flip turns one into another.
    const MARKERS: [u128; 6] = [
        0x1a5b_34d6_2b4c_3a52,
        0x2c95_2b3a_365c_294c,
        0x19a6_2d53_31a9_352a,
        0x25ac_1963_2d35_2c86,
        0x2d31_1a56_2659_3234,
        0x1693_3259_3493_2d49,
    ];
    const PREDICATES: [i128; 4] = [1, 2, 4, 0];
    let mut done = 0;
    for (at, probe) in probes.iter().enumerate() {
        let is_constant = matches!(probe.kind, Kind::Register(_)) && probe.base.value.is_none();
        let movable = probe.changes.iter().filter(|c| c.is_pure || is_constant && !keep_aliases);
        let mask = movable.fold(0u128, |mask, change| mask | 1 << change.bit);
        if mask == 0 || mask & done != 0 {
            continue;
        }
        let rank = probes[..at].iter().filter(|other| other.kind == probe.kind).count();
        done |= mask;
        if matches!(probe.kind, Kind::Register(RegisterFile::P | RegisterFile::UP)) {
            // Some predicates are stored inverted, so aim at the printed number.
            let number = |reading: &Reading| reading.value.unwrap_or(7);
            let wrong = number(&probe.base) ^ PREDICATES[rank % PREDICATES.len()];
            let mends = |change: &&Change| (number(&change.to) ^ number(&probe.base)) & wrong != 0;
            word ^= mask
                & probe.changes.iter().filter(mends).fold(0, |bits, change| bits | 1 << change.bit);
            continue;
        }
        let marker = match mask.count_ones() {
            ..=3 => 1 << (rank % 2),
            width => MARKERS[rank % MARKERS.len()] & ((1 << (width - 1)) - 1),
        };
        word = word & !mask | deposit(marker, mask);
    }
    word
}

fn fields(base: u128, probes: &[Probe]) -> Vec<(usize, Field)> {
    let mut fields: Vec<(usize, Field)> = Vec::new();
    for probe in probes {
        let field =
            if probe.kind == Kind::Float { float(base, probe) } else { integer(base, probe) };
        let Some(field) = field else { continue };
        let mask = field.mask();
        let fits =
            |(_, other): &(usize, Field)| other.mask() & mask == 0 || other.runs == field.runs;
        let is_wide = mask.count_ones() as usize >= MIN_IMMEDIATE_BITS;
        if (is_wide || probe.kind != Kind::Hex) && fields.iter().all(fits) {
            fields.push((probe.slot, field));
        }
    }
    fields
}

/// Fits `value = scale * bits + add` to the longest chain of bits whose weights double.
fn integer(base: u128, probe: &Probe) -> Option<Field> {
    let value = probe.base.value?;
    let weigh = |change: &Change| {
        let step = change.to.value? - value;
        Some((change.bit, if base >> change.bit & 1 == 0 { step } else { -step }))
    };
    let weights: Vec<(u8, i128)> =
        probe.changes.iter().filter(|c| c.is_pure).filter_map(weigh).collect();
    let double = |&(_, weight): &(u8, i128)| {
        weights.iter().copied().find(|(_, next)| next.abs() == 2 * weight.abs())
    };
    let chain_from =
        |&first| std::iter::successors(Some(first), double).take(64).collect::<Vec<_>>();
    let chain =
        weights.iter().filter(|(_, weight)| *weight != 0).map(chain_from).max_by_key(Vec::len)?;

    let top = 1u64 << (chain.len() - 1);
    let negative =
        chain.iter().enumerate().fold(0, |bits, (at, link)| bits | u64::from(link.1 < 0) << at);
    let (format, flip) = match probe.kind {
        Kind::Register(file) => (Format::Register(file), negative),
        _ if probe.is_relative => (Format::Relative, negative ^ top),
        _ if negative == top => (Format::Signed, 0),
        _ => (Format::Unsigned, negative),
    };
    let runs = Run::join(chain.iter().map(|&(bit, _)| bit));
    let mut field = Field { format, runs, flip, scale: chain[0].1.abs() as i64, add: 0 };
    field.add = (value as i64).wrapping_sub(field.value(base, 0));
    Some(field)
}

/// Finds the format, and the most bits, that give the text of the base and of each of its flips.
fn float(base: u128, probe: &Probe) -> Option<Field> {
    let changes: Vec<&Change> = probe.changes.iter().filter(|change| change.is_pure).collect();
    let prints = |field: &Field, word: u128, text: &str| {
        let mut printed = Vec::new();
        field.write(word, 0, &mut printed);
        printed == text.as_bytes()
    };
    let mut windows = (8..=changes.len().min(64)).rev().flat_map(|width| changes.windows(width));
    windows.find_map(|window| {
        FORMATS.iter().find_map(|&(_, format)| {
            let Format::Float(exponent, fraction) = format else { return None };
            let missing_bits = usize::from(1 + exponent + fraction).checked_sub(window.len())?;
            let runs = Run::join(window.iter().map(|change| change.bit));
            let field = Field { format, runs, flip: 0, scale: 1 << missing_bits, add: 0 };
            let flips_agree =
                || window.iter().all(|c| prints(&field, base ^ 1 << c.bit, &c.to.text));
            (prints(&field, base, &probe.base.text) && flips_agree()).then_some(field)
        })
    })
}
