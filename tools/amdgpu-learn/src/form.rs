//! A form as the learner holds it, and the words to try it on.

use fastrand::Rng;
use isascope_amdgpu_decode::{Banks, Entry, Fit, Shape, Words};

use crate::words::{blend, combine, overlap};
use crate::{field, literals};

/// A mnemonic with its fixed bits and its shape.
pub struct Form {
    pub mnemonic: String,
    pub base: Words,
    pub mask: Words,
    pub shape: Shape,
    /// The shape's line in the tables.
    pub line: String,
}

impl Form {
    fn write(&self, words: &Words) -> Option<(Vec<u8>, Fit)> {
        if overlap(combine(*words, self.base, |a, b| a ^ b), self.mask) {
            return None;
        }
        let mut text = self.mnemonic.clone().into_bytes();
        self.shape.write(words, &mut text).map(|fit| (text, fit))
    }

    /// The text and the length that it gives some words, if it takes them as legal.
    pub fn predict(&self, words: &Words) -> Option<(Vec<u8>, usize)> {
        self.write(words).filter(|(_, fit)| fit.is_legal).map(|(text, fit)| (text, fit.len))
    }

    /// Whether no other form could do better. None could with a literal that has no known spelling.
    pub fn covers(&self, words: &Words) -> bool {
        self.write(words).is_some_and(|(_, fit)| fit.is_legal || fit.len > 4 * self.shape.words)
    }

    pub fn lacks_role(&self, words: &Words) -> bool {
        !self.shape.facts.is_indirect
            && !self.shape.accesses(words, Banks::default(), &mut Vec::new())
            && self.predict(words).is_some()
    }

    /// Random words that mostly fit it, with special values as likely as all others together.
    pub fn random_words(&self, probes: &[Vec<u32>], random: &mut Rng) -> Words {
        let noise = if random.bool() { std::array::from_fn(|_| random.u32(..)) } else { self.base };
        let (mut words, mut scratch) = (blend(noise, self.base, self.mask), Vec::new());
        for (field, probes) in self.shape.fields.iter().zip(probes) {
            let mut candidates = (0..6).map(|_| match random.bool() {
                true => probes[random.usize(..probes.len())],
                false => random.u32(..field.dictionary.size()),
            });
            let is_legal = |&value: &u32| {
                matches!(field.dictionary.write(value, &mut scratch), Entry::Text | Entry::Literal)
            };
            field.bits.scatter(
                candidates.find(is_legal).unwrap_or(field.bits.gather(&self.base)),
                &mut words,
            );
        }
        let classes = literals::by_class(if random.u32(..4) == 0 { 8 } else { 4 });
        let class = &classes[random.usize(..classes.len())];
        let literal = random.choice(class).copied();
        literals::with(words, self.shape.words, literal.unwrap_or(literals::ORDINARY))
    }

    /// Every combination of the values of two narrow neighbours, such as `th` and `scope`.
    pub fn pairs(&self) -> impl Iterator<Item = Words> {
        const MAX_BITS: u32 = 6;
        let narrow = self
            .shape
            .fields
            .windows(2)
            .filter(|pair| pair[0].bits.count() + pair[1].bits.count() <= MAX_BITS);
        narrow.flat_map(move |pair| {
            (0..pair[0].dictionary.size() * pair[1].dictionary.size()).map(move |values| {
                let mut words = self.base;
                pair[0].bits.scatter(values, &mut words);
                pair[1].bits.scatter(values >> pair[0].bits.count(), &mut words);
                words
            })
        })
    }

    pub fn probes(&self) -> Vec<Vec<u32>> {
        self.shape.fields.iter().map(|field| field::probes(field.bits.count())).collect()
    }
}
