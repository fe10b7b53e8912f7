//! Remembers what was worked out for words that differ only in their numbers.
//!
//! A library of millions of instructions has a few thousand such shapes, so nearly every word is
//! decoded by one look into a hash table. All threads share it, with no lock once it is warm.

use std::sync::OnceLock;

use crate::bits::Pattern;
use crate::choice::Term;
use crate::form::Form;
use crate::template::Template;

const SLOTS: usize = 1 << 13;
/// A shape that finds no free slot among this many is worked out each time.
const PROBES: usize = 8;
/// Classes with more values than this are looked up instead of being tested one by one.
const MAX_TESTS_PER_CLASS: usize = 2;

/// Two words with the same key are both covered by a form or both not, and have the same template.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key {
    bits: u128,
    outcomes: usize,
    /// The address of the form's source, which tells it from every other form.
    form: usize,
}

/// A form, and all that it looks at in a word other than the numbers.
#[derive(Debug)]
pub(crate) struct KeyedForm {
    pub form: Form,
    id: usize,
    mask: u128,
    tests: Vec<Pattern>,
    classes: Vec<Term>,
}

impl KeyedForm {
    pub fn parse(source: &'static str) -> Option<KeyedForm> {
        let form = Form::parse(source)?;
        let (mut mask, mut tests, mut classes) = (0, form.exceptions.clone(), Vec::new());
        for term in form.terms() {
            match term {
                Term::Bits(run) => mask |= run.mask(),
                Term::Class { field, exact, negative, .. }
                    if exact.len() <= MAX_TESTS_PER_CLASS =>
                {
                    exact.iter().for_each(|&(value, _)| add_new(&mut tests, field.holding(value)));
                    mask |= if *negative == 0 { 0 } else { field.top_bit() };
                }
                Term::Class { .. } => add_new(&mut classes, term.clone()),
            }
        }
        let mut radixes = tests.iter().map(|_| 2).chain(classes.iter().map(Term::radix));
        if radixes.try_fold(1, usize::checked_mul).is_none() {
            (mask, tests, classes) = (u128::MAX, Vec::new(), Vec::new());
        }
        Some(KeyedForm { form, id: source.as_ptr().addr(), mask, tests, classes })
    }

    #[inline]
    fn key(&self, word: u128) -> Key {
        let tests =
            self.tests.iter().fold(0, |all, test| all * 2 + usize::from(test.matches(word)));
        let outcomes =
            self.classes.iter().fold(tests, |all, term| all * term.radix() + term.digit(word));
        Key { bits: word & self.mask, outcomes, form: self.id }
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

#[derive(Debug)]
struct Shape {
    key: Key,
    /// `None` if the form does not cover these words.
    template: Option<Template>,
}

/// What a form makes of a word that has its fixed bits.
pub(crate) enum Verdict<'a> {
    Refused,
    /// With the template and its slot, if there was room to keep it.
    Covered(Option<(&'a Template, usize)>),
}

#[derive(Debug)]
pub(crate) struct Shapes(Vec<OnceLock<Box<Shape>>>);

impl Shapes {
    pub fn new() -> Shapes {
        Shapes(std::iter::repeat_with(OnceLock::new).take(SLOTS).collect())
    }

    #[inline]
    pub fn judge(&self, keyed: &KeyedForm, word: u128) -> Verdict<'_> {
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        let key = keyed.key(word);
        let parts = [
            (key.bits >> 64) as u64,
            key.bits as u64,
            (key.form ^ key.outcomes.rotate_left(20)) as u64,
        ];
        let hash = parts
            .into_iter()
            .fold(0, |hash: u64, part| (hash.rotate_left(29) ^ part).wrapping_mul(SPREAD));
        let home = (hash >> (64 - SLOTS.ilog2())) as usize;
        match self.0[home].get().map(Box::as_ref) {
            Some(Shape { key: own, template: Some(template) }) if *own == key => {
                Verdict::Covered(Some((template, home)))
            }
            _ => self.probe(keyed, word, home),
        }
    }

    fn probe(&self, keyed: &KeyedForm, word: u128, home: usize) -> Verdict<'_> {
        let (key, form) = (keyed.key(word), &keyed.form);
        let work_out =
            || Box::new(Shape { key, template: form.covers(word).then(|| form.template(word)) });
        let slots = (home..home + PROBES).map(|at| at % SLOTS);
        let mut shapes = slots.map(|slot| (self.0[slot].get_or_init(work_out), slot));
        match shapes.find(|it| it.0.key == key).map(|(shape, slot)| (&shape.template, slot)) {
            Some((Some(template), slot)) => Verdict::Covered(Some((template, slot))),
            None if form.covers(word) => Verdict::Covered(None),
            _ => Verdict::Refused,
        }
    }
}
