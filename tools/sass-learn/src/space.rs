//! The coordinates of a form's words: single bits, and the class of each field's value.

use isascope_sass_decode::bits::{Pattern, positions};
use isascope_sass_decode::word::OPCODE_MASK;

use crate::layout::Layout;

/// Something that a lookup can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Atom {
    /// A bit outside all fields.
    Bit(u8),
    /// The class of a variable's value.
    Class(usize),
}

/// The bits of one or more fields. Values are held in place, not shifted down.
pub struct Variable {
    pub mask: u128,
    /// The most significant bit.
    pub top: u128,
    /// The index of the first field that prints it.
    pub field: usize,
    /// Class 0 is every value that no other class has; the base has one of them.
    pub classes: Vec<Class>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Ordinary,
    /// The top bit is set, and the value is not an exact one.
    Negative,
    Exact(u128),
}

impl Variable {
    pub fn class_of(&self, word: u128) -> usize {
        let position = |class| self.classes.iter().position(|&known| known == class);
        let negative = || position(Class::Negative).filter(|_| word & self.top != 0);
        position(Class::Exact(word & self.mask)).or_else(negative).unwrap_or(0)
    }

    pub fn is_exact(&self, word: u128) -> bool {
        self.classes.contains(&Class::Exact(word & self.mask))
    }
}

pub struct Space {
    pub base: u128,
    pub variables: Vec<Variable>,
    /// The bits that belong to neither the opcode nor a variable.
    pub loose_bits: u128,
}

impl Space {
    pub fn new(layout: &Layout) -> Space {
        let mut space =
            Space { base: layout.base, variables: Vec::new(), loose_bits: !OPCODE_MASK };
        for (at, (_, field)) in layout.fields.iter().enumerate() {
            let mask = field.mask();
            if space.loose_bits & mask != 0 {
                space.loose_bits &= !mask;
                let top = field.top_bit();
                space.variables.push(Variable {
                    mask,
                    top,
                    field: at,
                    classes: vec![Class::Ordinary],
                });
            }
        }
        space
    }

    pub fn radix(&self, atom: Atom) -> usize {
        match atom {
            Atom::Bit(_) => 2,
            Atom::Class(variable) => self.variables[variable].classes.len(),
        }
    }

    /// How many entries a lookup on these atoms has.
    pub fn size(&self, atoms: &[Atom]) -> usize {
        atoms.iter().fold(1, |size, &atom| size.saturating_mul(self.radix(atom)))
    }

    pub fn mask(&self, atoms: &[Atom]) -> u128 {
        let mask = |atom: &Atom| match *atom {
            Atom::Bit(bit) => 1 << bit,
            Atom::Class(variable) => self.variables[variable].mask,
        };
        atoms.iter().map(mask).fold(0, |all, mask| all | mask)
    }

    /// The entry of a lookup that `word` selects; the first atom varies fastest.
    pub fn index(&self, atoms: &[Atom], word: u128) -> usize {
        atoms.iter().rev().fold(0, |index, &atom| {
            let digit = match atom {
                Atom::Bit(bit) => (word >> bit & 1) as usize,
                Atom::Class(variable) => self.variables[variable].class_of(word),
            };
            index * self.radix(atom) + digit
        })
    }

    /// `word`, changed so that it selects entry `index`.
    pub fn select(&self, atoms: &[Atom], mut index: usize, mut word: u128) -> u128 {
        for &atom in atoms {
            let digit = index % self.radix(atom);
            index /= self.radix(atom);
            let Pattern { mask, value } = match atom {
                Atom::Bit(bit) => Pattern { mask: 1 << bit, value: (digit as u128) << bit },
                Atom::Class(variable) => {
                    let Variable { mask, top, ref classes, .. } = self.variables[variable];
                    match classes[digit] {
                        Class::Ordinary => Pattern::like(self.base, mask),
                        Class::Negative => Pattern::like(self.base | top, mask),
                        Class::Exact(value) => Pattern { mask, value },
                    }
                }
            };
            word = word & !mask | value;
        }
        word
    }

    /// For each entry of a lookup, the word that selects it and is otherwise the base.
    pub fn entry_words(&self, atoms: &[Atom]) -> Vec<u128> {
        (0..self.size(atoms)).map(|index| self.select(atoms, index, self.base)).collect()
    }

    /// The steps from the base to `word`, as bits to flip. A variable's sign is a step of its own.
    pub fn steps(&self, word: u128) -> Vec<u128> {
        let difference = word ^ self.base;
        let bits = positions(difference & self.loose_bits).map(|bit| 1 << bit);
        let values = self.variables.iter().flat_map(|v| [v.mask & !v.top, v.top]);
        bits.chain(values.map(|mask| mask & difference).filter(|&step| step != 0)).collect()
    }

    /// The atoms in which `word` differs from the base.
    pub fn atoms_changed(&self, word: u128) -> Vec<Atom> {
        let difference = word ^ self.base;
        let variables =
            (0..self.variables.len()).filter(|&at| self.variables[at].mask & difference != 0);
        positions(difference & self.loose_bits)
            .map(Atom::Bit)
            .chain(variables.map(Atom::Class))
            .collect()
    }
}

/// The sorted atoms that are in either list.
pub fn union(first: &[Atom], second: &[Atom]) -> Vec<Atom> {
    let mut atoms = [first, second].concat();
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}

pub fn overlap(first: &[Atom], second: &[Atom]) -> bool {
    first.iter().any(|atom| second.contains(atom))
}
