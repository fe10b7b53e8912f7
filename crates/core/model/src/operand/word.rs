//! The words of an instruction's text, and what each stands for.

use std::ops::Range;

use crate::{Access, Counter, Modifier, Piece};

/// A dimension of a block or a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the vendors' names")]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    /// In order.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// A register that the hardware keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Special {
    /// A thread's place in its block.
    ThreadId(Axis),
    /// A block's place in the grid.
    BlockId(Axis),
    /// The threads of a block.
    BlockSize(Axis),
    /// The blocks of the grid.
    GridSize(Axis),
    /// A thread's place in its warp.
    LaneId,
    /// Where shared memory lies among generic addresses.
    SharedWindow,
    /// It reads as 0.
    Zero,
    /// Any other. Its text tells which.
    Other,
}

/// What a word stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Nothing: it is the opcode, or punctuation.
    None,
    /// Registers as the text spells them, as a read. SASS spells only the first of a run.
    Register(Access),
    /// A register that reads as 0 and drops what is written: `RZ`, `null`, or PTX's `_`.
    Zero,
    /// A predicate that reads as true and drops what is written.
    True,
    /// A register that [`Effects`](crate::Effects) do not list under this name, such as `B0`.
    OtherRegister,
    /// A whole number as it is printed, so `0xffffffff` is not -1. One of 64 bits wraps.
    Integer(i64),
    /// A floating-point number.
    Float(f64),
    /// A register that the hardware keeps.
    Special(Special),
    /// A counter of unfinished operations.
    Counter(Counter),
    /// A place in this kernel, by its offset.
    Label(u32),
    /// The name of something that the compiler or the linker places.
    Symbol,
    /// A word of the instruction set, such as `offset`, `glc` or `2D`.
    Keyword(Modifier),
    /// It refines the term after it, as `desc` and `sext` do, and is no term itself.
    Prefix(Modifier),
    /// It refines the term or the opcode before it, as `.reuse` does, and is no term itself.
    Suffix(Modifier),
}

/// A piece of an instruction's text. The words of an instruction, joined, give its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// The part that it plays.
    pub piece: Piece,
    /// Where it is in the text.
    pub span: Range<usize>,
    /// What it stands for. A guard such as `@!P0` is one word, which stands for its predicate.
    pub value: Value,
}

/// Makes one word of a part of the text that a lexer takes apart, such as `32@lo(name)`.
pub fn merge(words: &mut Vec<Word>, span: Range<usize>, piece: Piece, value: Value) {
    let first = words.partition_point(|word| word.span.end <= span.start);
    let covered = first..words.partition_point(|word| word.span.start < span.end).max(first);
    let (head, tail) = (words[covered.clone()].first(), words[covered.clone()].last());
    let before = head.map(|it| Word { span: it.span.start..span.start, ..*it });
    let after = tail.map(|it| Word { span: span.end..it.span.end, ..*it });
    let merged = [before, Some(Word { piece, span, value }), after].into_iter().flatten();
    words.splice(covered, merged.filter(|word| !word.span.is_empty()));
}
