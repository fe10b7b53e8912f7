//! Learns forms for one opcode until they cover every legal word that turns up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fastrand::Rng;
use isascope_sass_decode::word;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::draft::Draft;
use crate::layout::{flips, with_plain_schedule};
use crate::oracle::Oracle;
use crate::refine::{learn_form, refine};
use crate::rounds::join_all;
use crate::sample::{
    blocked_modes, far_modes, gap_bits, modes, mutate, settings, with_random_stall,
};
use crate::syntax::Statement;

const MAX_GENERATIONS: usize = 40;
/// Batches of mutated words are tried until one finds nothing, or this many have been.
const MAX_STRESS_TESTS: usize = 4;
const MUTANTS_PER_FORM: usize = 40;
/// Opcodes that real code uses get as many mutants as they have words, between these limits.
const MUTANTS_OF_REAL_CODE: (usize, usize) = (600, 4000);
const REAL_WORDS_AT_ONCE: usize = 400;
const MAX_MODES_TRIED: usize = 1 << 14;

/// The forms of one opcode. Each is right on its own, so their order does not matter.
pub struct Cover<'a> {
    oracle: &'a Oracle,
    /// The opcode's words in real code; the oracle has been asked about only some.
    real: &'a [u128],
    pub drafts: Vec<Draft>,
    /// Legal words that no form has taken yet.
    strays: Vec<u128>,
    /// The strays that a form has been asked to take.
    offered: FxHashSet<u128>,
    /// How often each stray has been the seed of a form.
    attempts: FxHashMap<u128, usize>,
    /// The bases of the forms around which far modes have been sought.
    searched: FxHashSet<u128>,
    has_far_modes: bool,
    rng: Rng,
}

impl<'a> Cover<'a> {
    pub async fn learn(
        oracle: &'a Oracle,
        opcode: u16,
        seeds: Vec<u128>,
        real: &'a [u128],
    ) -> Cover<'a> {
        let mut cover = Cover {
            oracle,
            real,
            drafts: Vec::new(),
            strays: enrich(oracle, seeds).await,
            offered: FxHashSet::default(),
            attempts: FxHashMap::default(),
            searched: FxHashSet::default(),
            has_far_modes: false,
            rng: Rng::with_seed(opcode.into()),
        };
        cover.complete().await;
        cover
    }

    async fn complete(&mut self) {
        let mut stress_tests = 0;
        for _ in 0..MAX_GENERATIONS {
            if !self.grow().await {
                stress_tests += 1;
                if stress_tests > MAX_STRESS_TESTS || !self.stress().await {
                    break;
                }
            }
        }
        self.drop_needless_forms();
    }

    /// A covered word for each mnemonic that a modifier lookup gives.
    pub fn modes(&self) -> impl Iterator<Item = u128> {
        self.drafts.iter().flat_map(modes)
    }

    /// Looks for modes that were missed: among `candidates`, behind illegal flips, and, if far modes have turned up,
    /// among many more settings of the bits that any form has gaps for.
    pub async fn widen(&mut self, mut candidates: Vec<u128>) {
        candidates.extend(self.drafts.iter().flat_map(|draft| blocked_modes(draft, self.oracle)));
        let mut seen = FxHashSet::default();
        candidates.retain(|&word| !self.covers(word) && seen.insert(word));
        if let Some(first) = self.drafts.first().filter(|_| self.has_far_modes) {
            let bits = self.drafts.iter().fold(0, |bits, draft| bits | gap_bits(draft));
            let bits = bits & first.space.loose_bits;
            candidates.extend(settings(first.space.base, bits, MAX_MODES_TRIED, &mut self.rng));
        }
        self.oracle.ask(candidates.iter().copied()).await;
        candidates.retain(|&word| self.oracle.legal(word).is_some() && !self.covers(word));
        if !candidates.is_empty() {
            self.strays.extend(candidates);
            self.complete().await;
        }
    }

    /// A form that was learned from a poor seed can lie inside a later one.
    fn drop_needless_forms(&mut self) {
        for at in (0..self.drafts.len()).rev() {
            let draft = &self.drafts[at];
            let own = || draft.evidence.iter().chain(self.real).filter(|&&word| draft.covers(word));
            let mut others = self.drafts.iter().filter(|other| !std::ptr::eq(*other, draft));
            if others.any(|other| {
                other.skeleton == draft.skeleton && own().all(|&word| other.covers(word))
            }) {
                self.drafts.remove(at);
            }
        }
    }

    pub fn covers(&self, word: u128) -> bool {
        self.drafts.iter().any(|draft| draft.covers(word))
    }

    /// The legal words that were found and that no form covers.
    pub fn uncovered(&self) -> impl Iterator<Item = u128> {
        self.strays.iter().copied().filter(|&word| !self.covers(word))
    }

    /// Offers the strays to the forms that they would fit, and seeds new forms with the others.
    /// Returns false if there was nothing to try.
    async fn grow(&mut self) -> bool {
        let oracle = self.oracle;
        let mut seen = FxHashSet::default();
        self.strays = self
            .uncovered()
            .filter(|&word| oracle.legal(word).is_some() && seen.insert(word))
            .collect();

        let mut offers = vec![Vec::new(); self.drafts.len()];
        let mut unwanted = Vec::new();
        for &word in &self.strays {
            let is_new = self.offered.insert(word);
            let takers = self
                .drafts
                .iter()
                .enumerate()
                .filter(|(_, draft)| is_new && draft.errs_on(oracle, word));
            match takers.min_by_key(|(_, draft)| (draft.space.base ^ word).count_ones()) {
                Some((at, _)) => offers[at].push(word),
                None => unwanted.push(word),
            }
        }
        let seeds = self.choose_seeds(unwanted, &offers);
        if seeds.is_empty() && offers.iter().all(Vec::is_empty) {
            return false;
        }
        self.advance(offers, seeds).await;
        true
    }

    /// The richest word of each skeleton, unless a form of that skeleton is about to grow.
    fn choose_seeds(&mut self, words: Vec<u128>, offers: &[Vec<u128>]) -> Vec<(u128, bool)> {
        let mut best = BTreeMap::new();
        let mut failures: FxHashMap<String, usize> = FxHashMap::default();
        for word in words {
            let attempts = self.attempts.get(&word).copied().unwrap_or(0);
            let Some((skeleton, richness)) = describe(self.oracle, word) else { continue };
            if attempts >= 2 {
                *failures.entry(skeleton).or_default() += 1;
                continue;
            }
            let rank = (richness, attempts, Reverse(word));
            let held = best.entry(skeleton).or_insert(rank);
            *held = rank.max(*held);
        }
        for (draft, offer) in self.drafts.iter().zip(offers) {
            if !offer.is_empty() {
                best.remove(&draft.skeleton);
            }
        }
        best.retain(|skeleton, _| failures.get(skeleton).is_none_or(|&count| count < 2));
        let begin = |(_, attempts, Reverse(word))| {
            self.attempts.insert(word, attempts + 1);
            (word, attempts > 0)
        };
        best.into_values().map(begin).collect()
    }

    /// Refines each form on the words offered to it, and learns a form for each seed.
    async fn advance(&mut self, offers: Vec<Vec<u128>>, seeds: Vec<(u128, bool)>) {
        enum Job {
            Refine(Box<Draft>, Vec<u128>),
            Learn(u128, bool),
        }
        let oracle = self.oracle;
        let old = self
            .drafts
            .drain(..)
            .zip(offers)
            .map(|(draft, words)| Job::Refine(draft.into(), words));
        let new = seeds.into_iter().map(|(seed, keep_aliases)| Job::Learn(seed, keep_aliases));
        let run = async |job| match job {
            Job::Refine(mut draft, words) => {
                let known = draft.evidence.len();
                if !words.is_empty() {
                    refine(&mut draft, oracle, words).await?;
                }
                Some((*draft, known))
            }
            Job::Learn(seed, keep_aliases) => {
                let plain = with_plain_schedule(seed);
                oracle.ask([plain]).await;
                let same =
                    describe(oracle, plain).map(|d| d.0) == describe(oracle, seed).map(|d| d.0);
                let start = if same && !keep_aliases { plain } else { seed };
                Some((learn_form(oracle, start, keep_aliases).await?, 0))
            }
        };
        for (draft, known) in join_all(old.chain(new).map(run)).await.into_iter().flatten() {
            self.strays.extend(draft.evidence[known..].iter().filter(|&&word| !draft.covers(word)));
            self.drafts.push(draft);
        }
    }

    /// Tries real words and mutants of known ones. Returns whether they showed anything to mend.
    async fn stress(&mut self) -> bool {
        let oracle = self.oracle;
        let mut words = self.real_words_to_try();
        let mut far = Vec::new();
        if !self.real.is_empty() {
            for _ in 0..self.real.len().clamp(MUTANTS_OF_REAL_CODE.0, MUTANTS_OF_REAL_CODE.1) {
                let word = self.real[self.rng.usize(..self.real.len())];
                words.push(mutate(word, &mut self.rng));
            }
        }
        for draft in &self.drafts {
            if self.searched.insert(draft.space.base) {
                let modes = far_modes(draft, oracle);
                far.extend(&modes);
                words.extend(modes);
            }
            let own: Vec<u128> =
                draft.evidence.iter().copied().filter(|&word| draft.covers(word)).collect();
            for _ in 0..MUTANTS_PER_FORM {
                let word = own[self.rng.usize(..own.len())];
                words.push(mutate(word, &mut self.rng));
            }
        }
        oracle.ask(words.iter().copied()).await;

        let misprinted_by = |draft: &Draft| {
            words
                .iter()
                .copied()
                .filter(|&word| draft.covers(word) && !draft.prints_right(oracle, word))
                .collect()
        };
        let misprinted: Vec<Vec<u128>> = self.drafts.iter().map(misprinted_by).collect();
        let is_stray = |word: &u128| oracle.legal(*word).is_some() && !self.covers(*word);
        let (found_stray, found_far) = (words.iter().any(is_stray), far.iter().any(is_stray));
        self.has_far_modes |= found_far;
        let found_fault = misprinted.iter().any(|words| !words.is_empty());
        self.strays.extend(words);
        self.advance(misprinted, Vec::new()).await;
        found_stray || found_fault
    }

    /// Real words that no form covers, then one for each new combination of lookup entries.
    fn real_words_to_try(&mut self) -> Vec<u128> {
        let mut shapes = FxHashSet::default();
        let (mut uncovered, mut covered) = (Vec::new(), Vec::new());
        for &word in self.real {
            match self.drafts.iter().position(|draft| draft.covers(word)) {
                None => uncovered.push(word),
                Some(at) => {
                    let Draft { space, lookups, .. } = &self.drafts[at];
                    let entries: Vec<usize> =
                        lookups.iter().map(|l| space.index(&l.atoms, word)).collect();
                    if shapes.insert((at, word & space.loose_bits & !word::SCHEDULE_MASK, entries))
                    {
                        covered.push(word);
                    }
                }
            }
        }
        let mut words = Vec::new();
        for mut some in [uncovered, covered] {
            self.rng.shuffle(&mut some);
            some.truncate(REAL_WORDS_AT_ONCE);
            words.extend(some.into_iter().map(|word| with_random_stall(word, &mut self.rng)));
        }
        words
    }
}

/// A legal word's skeleton, and how good a seed it is: the more numbers it shows, and the fewer
/// of them are constant registers, the more words its form will cover.
fn describe(oracle: &Oracle, word: u128) -> Option<(String, (usize, usize))> {
    let answer = oracle.legal(word)?;
    let statement = Statement::parse(answer.text());
    let mut numbers = statement.numbers();
    numbers.retain(|(slot, _)| *slot > 0);
    let ordinary =
        numbers.iter().filter(|(_, number)| number.value.is_some_and(|value| value > 1)).count();
    Some((statement.skeleton(), (numbers.len(), ordinary)))
}

/// Climbs from the seeds to more skeletons, to words that show more numbers, and from words with
/// undefined fields to legal ones.
async fn enrich(oracle: &Oracle, mut words: Vec<u128>) -> Vec<u128> {
    const MAX_STEPS: usize = 6;
    let mut best: FxHashMap<String, (Reverse<usize>, usize)> = FxHashMap::default();
    let mut found = Vec::new();
    for _ in 0..MAX_STEPS {
        oracle.ask(words.iter().copied()).await;
        let mut improved = BTreeMap::new();
        for &word in &words {
            let Some(answer) = oracle.printed(word) else { continue };
            let statement = Statement::parse(answer.text());
            let rank = (Reverse(answer.undefined_fields()), statement.numbers().len());
            let skeleton = statement.skeleton();
            if best.get(&skeleton).is_none_or(|&known| known < rank) {
                best.insert(skeleton.clone(), rank);
                improved.insert(skeleton, word);
            }
        }
        found.extend(words.iter().filter(|&&word| oracle.legal(word).is_some()));
        words = improved.into_values().flat_map(flips).collect();
    }
    found
}
