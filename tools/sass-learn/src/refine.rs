//! Learns one form: tests the draft, shrinks the words that it gets wrong, and repairs it.

use fastrand::Rng;

use crate::draft::Draft;
use crate::layout;
use crate::oracle::Oracle;
use crate::repair::{self, Fault};
use crate::rounds::join_all;
use crate::sample;

/// A draft is done when it gets this many fresh random words right, plus some for each entry.
const TEST_WORDS: usize = 120;
const MAX_TEST_WORDS: usize = 1200;
const MAX_REPAIRS: usize = 80;
/// How many wrong words are shrunk side by side.
const SHRUNK_AT_ONCE: usize = 6;

/// Learns the form around `seed`, or gives `None` if no draft of it holds up.
pub async fn learn_form(oracle: &Oracle, seed: u128, keep_aliases: bool) -> Option<Draft> {
    let mut draft = Draft::new(oracle, layout::discover(oracle, seed, keep_aliases).await?)?;
    draft.templates(oracle, draft.space.base)?;
    draft.observe(oracle, sample::single_changes(&draft)).await;
    settle(&mut draft, oracle).await?;
    let mut words = sample::double_changes(&draft);
    words.push(seed);
    refine(&mut draft, oracle, words).await?;
    Some(draft)
}

/// Makes the draft right on `words` too, and then on fresh random ones.
pub async fn refine(draft: &mut Draft, oracle: &Oracle, words: Vec<u128>) -> Option<()> {
    draft.observe(oracle, words).await;
    settle(draft, oracle).await?;
    let base = draft.space.base;
    let mut rng = Rng::with_seed((base ^ base >> 64) as u64 ^ draft.evidence.len() as u64);
    for _ in 0..MAX_REPAIRS {
        let entries = draft.lookups.iter().flat_map(|lookup| &lookup.entries).flatten().count();
        let count = (TEST_WORDS + entries / 2).min(MAX_TEST_WORDS);
        let words: Vec<u128> = (0..count).map(|_| sample::random_word(draft, &mut rng)).collect();
        draft.observe(oracle, words.clone()).await;
        if !words.iter().any(|&word| draft.errs_on(oracle, word)) {
            return Some(());
        }
        settle(draft, oracle).await?;
    }
    None
}

/// Repairs the draft until it is right on all its evidence.
async fn settle(draft: &mut Draft, oracle: &Oracle) -> Option<()> {
    for _ in 0..MAX_REPAIRS {
        repair::fill(draft, oracle).await.then_some(())?;
        let mut wrong: Vec<u128> =
            draft.evidence.iter().copied().filter(|&w| draft.errs_on(oracle, w)).collect();
        if wrong.is_empty() {
            return Some(());
        }
        wrong.sort_by_cached_key(|&word| draft.space.steps(word).len());
        // Only evidence counts here, so that what the cache happens to hold changes nothing.
        let is_smallest = |word: &u128| {
            let is_right = |word| {
                word == draft.space.base || draft.has_seen(word) && !draft.errs_on(oracle, word)
            };
            draft.steps_back(*word).into_iter().all(|step| is_right(word ^ step))
        };
        let mut smallest: Vec<u128> = wrong.iter().copied().filter(is_smallest).collect();
        if smallest.is_empty() {
            let (steps, errs) = (|word| draft.steps_back(word), |word| draft.errs_on(oracle, word));
            let ask = async |words| oracle.ask(words).await;
            let shrinking = wrong
                .iter()
                .take(SHRUNK_AT_ONCE)
                .map(|&word| shrink(word, draft.space.base, steps, errs, ask));
            smallest = join_all(shrinking).await;
            draft.observe(oracle, smallest.clone()).await;
        }
        let faults: Vec<Fault> =
            smallest.iter().map(|&word| Fault::diagnose(draft, oracle, word)).collect();
        if !faults.iter().all(|fault| fault.repair(draft)) {
            return None;
        }
    }
    None
}

/// Moves a wrong word towards the base until no single step back leaves it wrong.
pub async fn shrink(
    mut word: u128,
    base: u128,
    steps_back: impl Fn(u128) -> Vec<u128>,
    is_wrong: impl Fn(u128) -> bool,
    ask: impl AsyncFn(Vec<u128>),
) -> u128 {
    let neighbours = |word: u128| steps_back(word).into_iter().map(move |step| word ^ step);
    loop {
        ask(neighbours(word).collect()).await;
        let needless: Vec<u128> =
            neighbours(word).filter(|&w| is_wrong(w)).map(|w| w ^ word).collect();
        if needless.is_empty() {
            return word;
        }
        // Usually all of them can go at once. With several causes, fewer can.
        let taking_back =
            |count: usize| word ^ needless[..count].iter().fold(0, |bits, step| bits | step);
        let counts = std::iter::successors(Some(needless.len()), |&count| {
            (count > 1).then(|| count * 2 / 3)
        });
        let candidates: Vec<u128> = counts.map(taking_back).filter(|&w| w != base).collect();
        let Some(&boldest) = candidates.first() else { return word };
        ask(candidates.iter().copied().chain(neighbours(boldest)).collect()).await;
        match candidates.into_iter().find(|&word| is_wrong(word)) {
            Some(smaller) => word = smaller,
            None => return word,
        }
    }
}
