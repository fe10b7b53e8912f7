//! Turns 128-bit SASS words into the vendor's text and into register accesses.
//!
//! Everything known about an instruction set is in `tables/`, which `cargo xtask learn sass`
//! writes; this crate only walks those tables. A word that no form covers in full is not decoded.
//!
//! There is a text file for each architecture, and `form.rs` describes its lines. A file that
//! `inherits` another holds only the opcodes that differ, and an opcode with no forms takes the
//! inherited one away. An opcode's lines are found by bisection and parsed when a word first needs
//! them, so start-up parses nothing. Words that differ only in their numbers share a template.

pub mod bits;
mod choice;
pub mod field;
mod float;
mod form;
mod register;
mod shape;
mod table;
#[path = "../tables/index.rs"]
mod tables;
mod template;
pub mod word;

use std::num::NonZeroU16;

use isascope_model::{Access, Direction, RegisterFile};

pub use form::Widths;
pub use table::Table;

/// A word that a table accounts for.
#[derive(Clone, Copy, Debug)]
pub struct Decoded<'table> {
    form: &'table form::Form,
    template: Option<&'table template::Template>,
    /// Words with the same number in one table have the same form and mnemonic.
    pub shape: Option<NonZeroU16>,
    word: u128,
}

/// A register that an instruction's text names.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    /// Its file and number. `None` for a constant one such as `RZ`.
    pub register: Option<(RegisterFile, u16)>,
    /// What is done from there on, if that is known.
    pub widths: Option<Widths>,
}

impl Decoded<'_> {
    /// Another word of the same shape.
    #[must_use]
    pub fn with_word(self, word: u128) -> Self {
        Self { word, ..self }
    }

    /// Appends the text as `cuobjdump -sass` prints it, from the guard up to but not including
    /// the [terminator](Self::terminator). `offset` is the instruction's place in its section.
    #[inline]
    pub fn write_text(&self, offset: u64, out: &mut Vec<u8>) {
        let Self { form, template, word, .. } = *self;
        match template {
            Some(template) => template.write(&form.fields, word, offset, out),
            None => form.template(word).write(&form.fields, word, offset, out),
        }
    }

    /// What `cuobjdump -sass` prints after the text: ` ;`, or `;` when nothing is scheduled.
    pub fn terminator(&self) -> &'static str {
        if self.is_spaced() { " ;" } else { ";" }
    }

    /// Whether that starts with a space.
    #[inline]
    pub fn is_spaced(&self) -> bool {
        self.form.is_spaced(self.word)
    }

    /// The section offset that a relative branch, call or `BSSY` names.
    #[inline]
    pub fn target(&self, offset: u64) -> Option<i64> {
        self.form.target(self.word, offset)
    }

    /// The registers in its text, in order and with the guard's.
    pub fn named_registers(&self) -> Vec<Named> {
        let Self { form, template, word, .. } = *self;
        let named = |&index: &u8| {
            let field = &form.fields[usize::from(index)];
            let (register, widths) = (field.register(word), form.widths(index.into(), word));
            matches!(field.format, field::Format::Register(_)).then_some(Named { register, widths })
        };
        match template {
            Some(template) => template.printed.iter().filter_map(named).collect(),
            None => form.template(word).printed.iter().filter_map(named).collect(),
        }
    }

    /// What is done to the predicates that `PR` or `UPR` stands for, if the text has either.
    pub fn predicate_set_direction(&self) -> Option<Direction> {
        self.form.predicate_set_direction()
    }

    /// Appends the registers read and written. Returns false, and appends nothing, if they are
    /// not known.
    #[inline]
    pub fn accesses(&self, out: &mut Vec<Access>) -> bool {
        let before = out.len();
        let known = self.form.accesses(self.word, out).is_some();
        if !known {
            out.truncate(before);
        }
        known
    }
}
