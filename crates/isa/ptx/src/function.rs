//! One function of a module.

use std::ops::Range;

use crate::signature::Signature;

/// Where a function is in the text, and what its signature says.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) signature: Signature,
    pub(crate) start: usize,
    /// From its `{` to after its `}`.
    pub(crate) body: Range<usize>,
    /// The line of that `{`.
    pub(crate) line: usize,
}
