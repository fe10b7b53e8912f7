//! Remembers what was worked out for words that differ only in their numbers.
//!
//! A library of millions of instructions has a few thousand such shapes, so nearly every word is
//! decoded by one look into a hash table. All threads share it, with no lock once it is warm.

use std::sync::OnceLock;

use crate::bits::Pattern;
use crate::choice::Term;
use crate::form::Form;
use crate::template::Template;
use crate::word::OPCODE_MASK;

const SLOTS: usize = 1 << 14;
/// A shape that finds no free slot among this many is worked out each time.
const PROBES: usize = 8;
/// Classes with more values than this are looked up instead of being tested one by one.
const MAX_TESTS_PER_CLASS: usize = 2;

/// Two words with the same key have the same form and template.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key {
    bits: u128,
    outcomes: u64,
}

/// The forms of an opcode, and all that they look at in a word other than the numbers.
#[derive(Debug)]
pub(crate) struct Opcode {
    forms: Vec<Form>,
    mask: u128,
    tests: Vec<Pattern>,
    classes: Vec<Term>,
}

impl Opcode {
    pub fn new(forms: Vec<Form>) -> Opcode {
        let (mut mask, mut tests, mut classes) = (OPCODE_MASK, Vec::new(), Vec::new());
        let fields = forms.iter().flat_map(Form::fields);
        let numbers = fields.fold(0, |numbers, field| numbers | field.mask());
        for pattern in forms.iter().flat_map(Form::patterns) {
            mask |= pattern.mask & !numbers;
            add_new(&mut tests, Pattern::like(pattern.value, pattern.mask & numbers));
        }
        for term in forms.iter().flat_map(Form::terms) {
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
        tests.retain(|test| test.mask & !mask != 0);
        let mut radixes = tests.iter().map(|_| 2).chain(classes.iter().map(Term::radix));
        if radixes.try_fold(1, usize::checked_mul).is_none() {
            (mask, tests, classes) = (u128::MAX, Vec::new(), Vec::new());
        }
        Opcode { forms, mask, tests, classes }
    }

    #[inline]
    fn key(&self, word: u128) -> Key {
        let tests =
            self.tests.iter().fold(0, |all, test| all * 2 + usize::from(test.matches(word)));
        let outcomes =
            self.classes.iter().fold(tests, |all, term| all * term.radix() + term.digit(word));
        Key { bits: word & self.mask, outcomes: outcomes as u64 }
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
    form: usize,
    template: Template,
}

#[derive(Debug)]
pub(crate) struct Shapes(Vec<OnceLock<Box<Shape>>>);

impl Shapes {
    pub fn new() -> Shapes {
        Shapes(std::iter::repeat_with(OnceLock::new).take(SLOTS).collect())
    }

    /// The form that covers a word of this opcode, and its template if there was room to keep it.
    #[inline]
    pub fn find<'a>(
        &'a self,
        opcode: &'a Opcode,
        word: u128,
    ) -> Option<(&'a Form, Option<&'a Template>)> {
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        let key = opcode.key(word);
        let mix = |hash: u64, part: u64| (hash.rotate_left(29) ^ part).wrapping_mul(SPREAD);
        let hash =
            [(key.bits >> 64) as u64, key.bits as u64, key.outcomes].into_iter().fold(0, mix);
        let home = (hash >> (64 - SLOTS.ilog2())) as usize;
        let covering = || opcode.forms.iter().position(|form| form.covers(word));
        for slot in (home..home + PROBES).map(|at| &self.0[at % SLOTS]) {
            let shape = match slot.get() {
                Some(shape) => shape,
                None => {
                    let form = covering()?;
                    let template = opcode.forms[form].template(word);
                    slot.get_or_init(|| Box::new(Shape { key, form, template }))
                }
            };
            if shape.key == key {
                return Some((&opcode.forms[shape.form], Some(&shape.template)));
            }
        }
        Some((&opcode.forms[covering()?], None))
    }
}
