//! Words to hold a draft against.

use fastrand::Rng;
use isascope_sass_decode::bits::positions;
use isascope_sass_decode::word::{self, HOLD, OPCODE_MASK, REUSE, STALL};

use crate::draft::{Draft, Role};
use crate::layout::{deposit, flips};
use crate::modifiers::pairs;
use crate::oracle::Oracle;
use crate::space::{Class, Variable};

/// The bits of one modifier are rarely further apart than this.
const NEAR: u8 = 3;
const MAX_FAR_MODES: usize = 1024;

/// The base with one thing changed: a bit, a field at an edge, or the reuse flags.
pub fn single_changes(draft: &Draft) -> Vec<u128> {
    let base = draft.space.base;
    let edges = draft.space.variables.iter().flat_map(|variable| edges(variable, base));
    let reuse = HOLD.mask() | REUSE.mask();
    let schedules = (0..16).map(|value| base & !reuse | deposit(value, reuse));
    flips(base).chain(edges).chain(schedules).collect()
}

fn edges(variable: &Variable, word: u128) -> [u128; 3] {
    [word & !variable.mask, word | variable.mask, word | variable.top]
}

/// The base with two things changed that are likely to be related.
pub fn double_changes(draft: &Draft) -> Vec<u128> {
    let space = &draft.space;
    let matters = draft.lookups.iter().fold(0, |mask, lookup| mask | space.mask(&lookup.atoms));
    let bits: Vec<u8> = positions(space.loose_bits & !word::SCHEDULE_MASK).collect();
    let is_related = |(a, b): &(&u8, &u8)| match (matters >> **a & 1) + (matters >> **b & 1) {
        2 => **b - **a <= NEAR,
        1 => **b - **a == 1,
        _ => false,
    };
    let mut words: Vec<u128> =
        pairs(&bits).filter(is_related).map(|(a, b)| space.base ^ 1 << a ^ 1 << b).collect();
    for (first, second) in pairs(&space.variables) {
        if draft.fields[first.field].0 == draft.fields[second.field].0 {
            words.extend(edges(first, space.base).into_iter().flat_map(|word| edges(second, word)));
        }
    }
    words
}

/// `word` with every setting of `bits`, or with `limit` random ones if there are more.
pub fn settings(word: u128, bits: u128, limit: usize, rng: &mut Rng) -> Vec<u128> {
    match 1usize.checked_shl(bits.count_ones()).filter(|&count| count <= limit) {
        Some(count) => (0..count).map(|value| word ^ deposit(value as u128, bits)).collect(),
        None => (0..limit).map(|_| word ^ rng.u128(..) & bits).collect(),
    }
}

/// The bits, other than scheduling ones, of the lookups that refuse some words.
pub fn gap_bits(draft: &Draft) -> u128 {
    let with_gaps = draft.lookups.iter().filter(|lookup| lookup.entries.contains(&None));
    let gaps = with_gaps.fold(0, |mask, lookup| mask | draft.space.mask(&lookup.atoms));
    gaps & draft.space.loose_bits & !word::SCHEDULE_MASK
}

/// A covered word for each mnemonic that a modifier lookup gives.
pub fn modes(draft: &Draft) -> impl Iterator<Item = u128> {
    let lookups = draft.lookups.iter().filter(|lookup| lookup.role == Role::Modifiers);
    let words = lookups.flat_map(|lookup| draft.space.entry_words(&lookup.atoms));
    words.chain([draft.space.base]).filter(|&word| draft.covers(word))
}

/// Each mode with each bit whose flip alone is illegal. That bit may belong to a modifier whose
/// other bits are far away, as in the types of `QMMA`.
pub fn blocked_modes(draft: &Draft, oracle: &Oracle) -> Vec<u128> {
    let flips = positions(gap_bits(draft)).map(|bit| 1 << bit);
    let blocked = flips.filter(|bit| oracle.legal(draft.space.base ^ bit).is_none());
    blocked.flat_map(|bit| modes(draft).map(move |word| word ^ bit)).collect()
}

/// Settings of the bits that the draft has gaps for. Some legal modes are several flips from any
/// other, as when a conversion's two types must suit each other.
pub fn far_modes(draft: &Draft, oracle: &Oracle) -> Vec<u128> {
    let space = &draft.space;
    let bits = gap_bits(draft);
    let is_illegal = |word| oracle.legal(word).is_none();
    let blocked_bits = positions(bits).filter(|bit| is_illegal(space.base ^ 1 << bit)).count();
    let blocked_constants =
        space.variables.iter().map(|v| space.base | v.mask).filter(|&word| is_illegal(word));

    let modifiers = draft.lookups.iter().filter(|lookup| lookup.role == Role::Modifiers);
    let modifiers =
        modifiers.fold(0, |mask, lookup| mask | space.mask(&lookup.atoms)) & space.loose_bits;
    let mut rng = Rng::with_seed(space.base as u64);
    let mut words = Vec::new();
    for start in blocked_constants {
        words.extend((0..MAX_FAR_MODES / 32).map(|_| start ^ rng.u128(..) & (bits | modifiers)));
    }
    match 1usize.checked_shl(bits.count_ones()).filter(|&count| count <= MAX_FAR_MODES) {
        _ if blocked_bits < 2 => {}
        Some(count) => {
            words.extend((0..count).map(|value| space.base ^ deposit(value as u128, bits)))
        }
        None => {
            let singles: Vec<u128> = positions(bits).map(|bit| 1 << bit).collect();
            words.extend(pairs(&singles).map(|(a, b)| space.base ^ a ^ b));
            words.extend((0..MAX_FAR_MODES / 2).map(|_| space.base ^ rng.u128(..) & bits));
        }
    }
    words
}

/// A word that the draft most likely covers, or that is one flip away from such a word. Words
/// near the base come up as well as words with everything changed.
pub fn random_word(draft: &Draft, rng: &mut Rng) -> u128 {
    let space = &draft.space;
    let density = [0.25, 0.6, 1.0][rng.usize(..3)];
    let barred = draft.barred.iter().fold(0, |mask, pattern| mask | pattern.mask);
    let matters =
        draft.lookups.iter().fold(barred, |mask, lookup| mask | space.mask(&lookup.atoms));
    let mut word = space.base;
    if rng.bool() {
        word ^= rng.u128(..) & space.loose_bits & !matters & !STALL.mask();
    }
    let mut order: Vec<_> = draft.lookups.iter().collect();
    rng.shuffle(&mut order);
    for lookup in order {
        if rng.f32() < density {
            let tries = (0..12)
                .map(|_| space.select(&lookup.atoms, rng.usize(..lookup.entries.len()), word));
            word = tries.into_iter().find(|&word| draft.covers(word)).unwrap_or(word);
        }
    }
    let edge_rate = [0.1, 0.4, 0.8][rng.usize(..3)];
    for variable in &space.variables {
        if rng.f32() < density {
            let changed = word & !variable.mask | random_value(variable, edge_rate, rng);
            word = if draft.covers(changed) { changed } else { word };
        }
    }
    if rng.u8(..5) == 0 {
        let bits: Vec<u8> = positions(matters & space.loose_bits & !word::SCHEDULE_MASK).collect();
        word ^= rng.choice(bits).map_or(0, |bit| 1 << bit);
    }
    with_random_stall(word, rng)
}

fn random_value(variable: &Variable, edge_rate: f32, rng: &mut Rng) -> u128 {
    let mask = variable.mask;
    if rng.f32() >= edge_rate {
        return rng.u128(..) & mask;
    }
    let power = 1u128 << rng.u32(..mask.count_ones());
    let is_register_sized = mask.count_ones() <= 8;
    match rng.u8(..12) {
        0 => match variable.classes[rng.usize(..variable.classes.len())] {
            Class::Exact(value) => value,
            _ => variable.top,
        },
        1 => 0,
        2 => deposit(u128::MAX - rng.u128(..4), mask),
        3 => deposit(rng.u128(..4), mask),
        4 => deposit(power - 1, mask),
        5 => deposit(power, mask),
        _ if is_register_sized => mask,
        6 | 7 => deposit(power, mask),
        8 => deposit(1, mask),
        9 => deposit(power.wrapping_neg(), mask),
        10 => 0,
        _ => mask,
    }
}

/// Gives the word a stall that is legal and, so that its text ends the usual way, not zero.
pub fn with_random_stall(word: u128, rng: &mut Rng) -> u128 {
    let most = if HOLD.of(word) == 1 { 11 } else { 15 };
    word & !STALL.mask() | rng.u128(1..=most) << STALL.low
}

/// `word` with one to four bits flipped, none of them in the opcode.
pub fn mutate(mut word: u128, rng: &mut Rng) -> u128 {
    for _ in 0..rng.u8(1..=4) {
        word ^= 1 << rng.u8(12..128) & !OPCODE_MASK;
    }
    with_random_stall(word, rng)
}
