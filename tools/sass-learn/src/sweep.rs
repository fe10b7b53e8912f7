//! Finds which opcodes exist, and words to start learning each from.

use std::collections::BTreeMap;

use fastrand::Rng;
use isascope_sass_decode::bits::Run;
use isascope_sass_decode::word::{self, OPCODE_MASK};
use rustc_hash::FxHashSet;

use crate::layout::{deposit, flips, with_plain_schedule};
use crate::oracle::Oracle;
use crate::rounds::join_all;
use crate::sample::settings;
use crate::syntax::Statement;

const FILLINGS: usize = 20;
/// Tried on each opcode that is known to exist, to find modes that few words have.
const MORE_FILLINGS: usize = 60;
/// Tried on the usual variants of each operation that has not turned up: `FRND.F64` is legal
/// with only one setting of six bits.
const DEEP_FILLINGS: usize = 240;
const USUAL_VARIANTS: [u16; 4] = [0x0200, 0x0800, 0x1200, 0x1800];
const MAX_SETTINGS: usize = 2048;
const HINTS_PER_OPCODE: usize = 40;
/// The bits that choose between an instruction's register, immediate and constant variants.
const VARIANT_BITS: u128 = 0xe00 | 1 << 91;
/// Where registers and predicates usually are. Some modes need `RZ` or `PT` in one of them.
const USUAL_REGISTERS: [Run; 7] = [
    Run { low: 16, len: 8 },
    Run { low: 24, len: 8 },
    Run { low: 32, len: 8 },
    Run { low: 64, len: 8 },
    Run { low: 81, len: 3 },
    Run { low: 84, len: 3 },
    Run { low: 87, len: 3 },
];

pub type WordsByOpcode = BTreeMap<u16, Vec<u128>>;

/// Whether two opcodes are variants of one instruction.
pub fn are_siblings(first: u16, second: u16) -> bool {
    first != second && word::from_opcode(first ^ second) & !VARIANT_BITS == 0
}

pub fn by_opcode(words: impl IntoIterator<Item = u128>) -> WordsByOpcode {
    let mut groups = WordsByOpcode::new();
    for word in words {
        groups.entry(word::opcode(word)).or_default().push(word);
    }
    groups
}

/// Made-up words with this opcode, each the same on every run.
pub fn fillings(opcode: u16, numbers: std::ops::Range<usize>) -> impl Iterator<Item = u128> {
    numbers.map(move |number| {
        let mut rng = Rng::with_seed(u64::from(opcode) << 16 | number as u64);
        let [a, b, c] = [(); 3].map(|()| rng.u128(..));
        let constants =
            USUAL_REGISTERS.iter().filter(|_| rng.bool()).fold(0, |bits, run| bits | run.mask());
        let kinds = [a, a & b & c, a & b & c | constants, a & b, constants];
        let bits = if number == 0 { 0 } else { kinds[number % kinds.len()] };
        with_plain_schedule(bits & !OPCODE_MASK | word::from_opcode(opcode))
    })
}

/// The words for which the oracle prints anything, among made-up ones and samples of `hints`.
pub async fn seeds(oracle: &Oracle, hints: &[&WordsByOpcode]) -> WordsByOpcode {
    let printed = |words: Vec<u128>| async move {
        oracle.ask(words.iter().copied()).await;
        words.into_iter().filter(|&word| oracle.printed(word).is_some()).collect::<Vec<_>>()
    };
    let mut words: Vec<u128> =
        (0..word::OPCODE_COUNT).flat_map(|op| fillings(op as u16, 0..FILLINGS)).collect();
    for some in hints.iter().flat_map(|hints| hints.values()) {
        let step = some.len().div_ceil(HINTS_PER_OPCODE);
        words.extend(some.iter().step_by(step).map(|&word| with_plain_schedule(word)));
    }
    let mut found = printed(words).await;

    let operation = |word: &u128| word & OPCODE_MASK & !VARIANT_BITS;
    let known: FxHashSet<u128> = found.iter().map(operation).collect();
    let unknown = (1..0x200).filter(|&low| !known.contains(&u128::from(low)));
    let unknown = unknown.flat_map(|low| USUAL_VARIANTS.map(|variant| low | variant));
    found.extend(
        printed(unknown.flat_map(|op| fillings(op, FILLINGS..DEEP_FILLINGS)).collect()).await,
    );

    let opcodes = by_opcode(found.iter().copied()).into_keys();
    found.extend(
        printed(opcodes.flat_map(|op| fillings(op, FILLINGS..FILLINGS + MORE_FILLINGS)).collect())
            .await,
    );

    let groups = by_opcode(found.iter().copied()).into_values();
    let never_legal = groups.filter(|words| words.iter().all(|&word| oracle.legal(word).is_none()));
    found.extend(join_all(never_legal.map(|words| define_fields(oracle, words))).await.concat());

    let mut kinds = FxHashSet::default();
    let is_new_kind = |word: &&u128| {
        let skeleton =
            oracle.legal(**word).map(|answer| Statement::parse(answer.text()).skeleton());
        skeleton.is_some() && kinds.insert((word::opcode(**word), skeleton))
    };
    let variants =
        |&word: &u128| (0..16).map(move |at| word & !VARIANT_BITS | deposit(at, VARIANT_BITS));
    let siblings = found.iter().filter(is_new_kind).flat_map(variants).collect();
    found.extend(printed(siblings).await);
    by_opcode(found)
}

/// Legal words for an opcode that has only been printed with undefined fields, from trying the
/// settings of the bits that those fields print.
async fn define_fields(oracle: &Oracle, words: Vec<u128>) -> Vec<u128> {
    let undefined = |word| {
        let answer = oracle.printed(word)?;
        let tokens = answer.line.split(['.', ' ', ',']);
        let tokens = tokens.filter(|token| token.contains("???") || token.contains("INVALID"));
        Some(tokens.map(str::to_owned).collect::<Vec<_>>())
    };
    let Some(word) = words.into_iter().min_by_key(|&word| undefined(word).map(|all| all.len()))
    else {
        return Vec::new();
    };
    oracle.ask(flips(word)).await;
    let matters = |&other: &u128| undefined(other) != undefined(word);
    let bits = flips(word).filter(matters).fold(0, |bits, other| bits | other ^ word);
    let mut rng = Rng::with_seed(word as u64);
    let mut tries = settings(word, bits & !word::SCHEDULE_MASK, MAX_SETTINGS, &mut rng);
    oracle.ask(tries.iter().copied()).await;
    tries.retain(|&word| oracle.legal(word).is_some());
    tries
}
