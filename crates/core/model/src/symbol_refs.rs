//! What an instruction's text owes to the layout of its file. A comparison sees through that.

use std::ops::Range;

use crate::{InstId, stable_name};

/// What an operand stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// The instruction at this index, which the code goes to later.
    Place(InstId),
    /// Something outside the code, in words that stay the same for as long as it does. Empty if
    /// another operand or the flow already tells it.
    Named(String),
}

impl Referent {
    /// A place in a symbol. `digest` is that of its initial content, if that is to count.
    pub fn in_symbol(symbol: &str, offset: i64, digest: Option<u32>) -> Self {
        // Compilers number these through a file, so only their content tells them apart.
        let is_literal =
            ["$str", ".str", ".L", "__unnamed"].iter().any(|it| symbol.starts_with(it));
        let mut text = match digest {
            Some(_) if is_literal => "literal".to_owned(),
            _ => stable_name(symbol).into_owned(),
        };
        if offset != 0 {
            text += &format!("{offset:+}");
        }
        text.extend(digest.map(|digest| format!(", content #{digest:08x}")));
        Self::Named(text)
    }
}

/// A hash that, unlike the standard library's, is the same in every release: FNV-1a.
pub fn digest(bytes: impl IntoIterator<Item = u8>) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    bytes.into_iter().fold(0x811c_9dc5, step)
}

/// An operand that is an address, or a name that a compiler made up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The instruction.
    pub index: InstId,
    /// The part of its text that the referent replaces. Empty if it adds to the text.
    pub operand: Range<usize>,
    /// What that stands for.
    pub referent: Referent,
}

/// The references of one kernel. The operand that gives an instruction's `target` is always one.
#[derive(Clone, Debug)]
pub struct SymbolRefs {
    /// In order of instruction.
    pub references: Vec<Reference>,
}

impl SymbolRefs {
    /// Puts references in order of instruction.
    pub fn new(mut references: Vec<Reference>) -> Self {
        references.sort_by_key(|reference| reference.index);
        Self { references }
    }

    /// The references of one instruction.
    pub fn references_at(&self, index: InstId) -> &[Reference] {
        let start = self.references.partition_point(|each| each.index < index);
        let rest = &self.references[start..];
        &rest[..rest.iter().take_while(|each| each.index == index).count()]
    }
}
