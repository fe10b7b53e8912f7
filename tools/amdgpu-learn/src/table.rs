//! Learns all the forms of one processor at one wave size.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use isascope_amdgpu_decode::Words;
use rustc_hash::FxHashMap;

use crate::draft::Draft;
use crate::field::Dictionaries;
use crate::form::Form;
use crate::oracle::Oracle;
use crate::seeds::seeds;
use crate::words;

/// An opcode that needs more has fields that interact in ways that no real code relies on.
const MAX_FORMS_PER_IDENTITY: usize = 16;
const MAX_FAILURES_PER_IDENTITY: usize = 2;

/// Random words of each form, with a fixed bit flipped, that are tried as seeds.
const NEIGHBOURS: usize = 24;

/// One form, as the tables have it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Row {
    pub(crate) key: u32,
    /// The first form that fits is taken. Short ones come early, as they are the most used. But a
    /// product with scales must precede the instruction that its first half would be alone.
    pub(crate) rank: usize,
    pub(crate) mnemonic: String,
    /// `VALUE/MASK`
    pub(crate) fixed: String,
    pub(crate) shape: String,
}

/// A table, and how its learning went.
#[derive(Default)]
pub struct Learned {
    pub(crate) rows: Vec<Row>,
    pub(crate) dictionaries: BTreeMap<String, String>,
    /// LLVM's numbers for the opcodes that have a form.
    pub opcodes: BTreeSet<u32>,
    /// The words for which no form came about, each with the reason.
    pub failures: Vec<String>,
}

impl Learned {
    /// The number of forms.
    pub fn forms(&self) -> usize {
        self.rows.len()
    }

    /// Adds another table's forms for the keys that this one was not learned for.
    pub fn complete_from(&mut self, other: &Self, was_learned: impl Fn(u32) -> bool) {
        self.rows.extend(other.rows.iter().filter(|row| !was_learned(row.key)).cloned());
        self.dictionaries.extend(other.dictionaries.clone());
    }
}

/// Learns the forms of the keys that are wanted. The same input gives the same table.
pub fn learn(oracle: &Oracle, is_wanted: impl Fn(u32) -> bool) -> Learned {
    let (mut learned, mut known) = (Learned::default(), Dictionaries::default());
    let keys = Vec::from_iter(oracle.generation.keys().into_iter().filter(|&key| is_wanted(key)));
    let mut scaled = Vec::new();
    for &key in &keys {
        let forms =
            learn_bucket(oracle, key, seeds(oracle.generation, key), &mut known, &mut learned);
        scaled.extend(
            forms.iter().filter(|form| form.mnemonic.ends_with("f4")).map(|form| form.base),
        );
    }
    // A matrix product with scales is two instructions' words in one, which no seed would hit on.
    for &key in
        keys.iter().filter(|&&key| scaled.iter().any(|product| product[0] >> 23 == key >> 23))
    {
        let joined = scaled.iter().flat_map(|product| {
            [(0x2_0100, 0x800), (0x402_0100, 0)]
                .map(|(scales, flag)| [key, scales, product[0] | flag, product[1], 0, 0])
        });
        let is_joined = |words: &Words| {
            oracle.read(words).is_some_and(|it| {
                it.mnemonic().contains("_scale")
                    && it.answer.size == 16
                    && !it.mnemonic().contains("_ld_")
            })
        };
        let seeds = joined.filter(is_joined).collect();
        learn_bucket(oracle, key, seeds, &mut known, &mut learned);
    }
    learned.dictionaries = known.store.lines;
    learned
}

fn learn_bucket(
    oracle: &Oracle,
    key: u32,
    mut seeds: Vec<Words>,
    known: &mut Dictionaries,
    learned: &mut Learned,
) -> Vec<Form> {
    let mut random = Rng::with_seed(u64::from(key) + 1);
    let mut forms: Vec<Form> = Vec::new();
    // For each identity, its forms and its failures.
    let mut attempts: FxHashMap<u64, (usize, usize)> = FxHashMap::default();
    let checks = seeds.clone();
    // The plainest seed comes last, and so is taken first.
    seeds.sort_by_key(|seed| std::cmp::Reverse(words::count(seed)));
    while let Some(seed) = seeds.pop() {
        let is_new = |words: &Words| forms.iter().all(|form| !form.covers(words));
        let Some(reading) =
            is_new(&seed).then(|| oracle.read(&seed)).flatten().filter(|it| it.is_legal)
        else {
            continue;
        };
        let (made, failed) = attempts.entry(reading.identity).or_default();
        if *made >= MAX_FORMS_PER_IDENTITY || *failed >= MAX_FAILURES_PER_IDENTITY {
            continue;
        }
        let Some(mut draft) = Draft::new(oracle, seed, is_new) else { continue };
        let result = draft.finish(&checks, known, &mut random);
        seeds.extend(draft.strangers.into_iter().rev());
        match result.and_then(|form| {
            form.covers(&form.base).then_some(form).ok_or("it does not cover its base".to_owned())
        }) {
            Ok(form) => {
                *made += 1;
                seeds.extend(neighbours(oracle, key, &form, &mut random));
                learned.opcodes.insert(reading.answer.opcode);
                learned.rows.push(row(key, &form));
                forms.push(form);
            }
            Err(reason) => {
                *failed += 1;
                learned.failures.push(format!("{}: {reason}", reading.text));
            }
        }
    }
    forms
}

fn neighbours(oracle: &Oracle, key: u32, form: &Form, random: &mut Rng) -> Vec<Words> {
    let (mut fixed, probes) = (form.mask, form.probes());
    fixed[0] &= !oracle.generation.key_mask(key);
    let fixed = Vec::from_iter(words::ones(fixed));
    let neighbour =
        |_| Some(words::flipped(form.random_words(&probes, random), *random.choice(&fixed)?));
    (0..NEIGHBOURS).filter_map(neighbour).collect()
}

fn row(key: u32, form: &Form) -> Row {
    let len = form.shape.words;
    let value = words::combine(form.base, form.mask, |a, b| a & b);
    let fixed = format!("{}/{}", words::spell(&value[..len]), words::spell(&form.mask[..len]));
    Row {
        key,
        rank: if len == 4 { 0 } else { len },
        mnemonic: form.mnemonic.clone(),
        fixed,
        shape: form.line.clone(),
    }
}
