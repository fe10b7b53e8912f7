//! The two solvers of dataflow problems: one for sets of registers, and one for any lattice.

pub(crate) mod bits;
pub(crate) mod lattice;
