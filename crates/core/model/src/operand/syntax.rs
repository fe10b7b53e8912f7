//! What a front end supplies for the operands of its instructions.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use super::term::Operand;
use super::word::Word;
use crate::{Access, InstId, Instruction, Operation};

/// An instruction whose operands are asked for.
#[derive(Clone, Copy, Debug)]
pub struct Site<'code> {
    /// Its place in the code.
    pub index: InstId,
    /// Its bits.
    pub instruction: &'code Instruction,
    /// Its text.
    pub text: &'code str,
    /// Its kind of work.
    pub operation: &'code Operation,
    /// The registers that it reads and writes.
    pub accesses: &'code [Access],
}

/// An instruction set's way of writing operands.
pub trait Syntax: Debug + Send + Sync + RefUnwindSafe {
    /// Appends the pieces that its [`Lexer`](crate::Lexer) finds, with their values.
    fn words(&self, site: Site<'_>, words: &mut Vec<Word>);

    /// Gives each register its direction and width. It is called only where the accesses are exact.
    fn bind(&self, site: Site<'_>, operands: &mut [Operand]);

    /// Whether square brackets hold an address. Otherwise they hold a list.
    fn has_addresses(&self) -> bool {
        true
    }
}
