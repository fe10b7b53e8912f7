//! Turns 128-bit SASS words into the vendor's text and into register accesses.

use isascope_model::Access;

/// The instruction set of one architecture.
#[derive(Debug)]
pub struct Table {}

impl Table {
    /// The table for an architecture such as `sm_90a`, or `None` if there is none.
    pub fn for_arch(_name: &str) -> Option<&'static Table> {
        None
    }

    /// Decodes a word, or returns `None` unless the table accounts for all of it.
    pub fn decode(&self, _word: u128) -> Option<Decoded<'_>> {
        None
    }
}

/// A word that a table accounts for.
#[derive(Clone, Copy, Debug)]
pub struct Decoded<'table> {
    _table: &'table Table,
}

impl Decoded<'_> {
    /// Appends the text as `cuobjdump -sass` prints it, from the guard up to but not including
    /// the closing ` ;` or `;`. `offset` is the instruction's place in its section.
    pub fn write_text(&self, _offset: u64, _out: &mut Vec<u8>) {}

    /// The section offset that a relative branch, call or `BSSY` names.
    pub fn target(&self, _offset: u64) -> Option<i64> {
        None
    }

    /// Appends the registers read and written. Returns false if they are not known.
    pub fn accesses(&self, _out: &mut Vec<Access>) -> bool {
        false
    }
}

/// What `cuobjdump -sass` prints after the text of this word: ` ;` or `;`.
pub fn terminator(_word: u128) -> &'static str {
    " ;"
}
