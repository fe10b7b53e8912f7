//! Learns the AMDGPU decoder's tables from what LLVM's disassembler answers.
//!
//! For each bucket of opcodes, seeds give some valid words. Flipping the bits of one shows which
//! piece of the text each bit decides, and counting through those bits gives the piece's dictionary.
//! The form is then tried on random words, and narrowed until it is never wrong. Any word met on
//! the way that no form covers is a seed for another.

mod banks;
mod compress;
mod counter;
mod dependence;
mod draft;
mod emit;
mod facts;
mod field;
mod form;
mod images;
mod literals;
pub mod llvm;
mod oracle;
mod reading;
mod seeds;
mod table;
mod words;

pub use emit::{Column, files};
pub use oracle::Oracle;
pub use seeds::{fingerprint, is_vector_alu, random_word};
pub use table::{Learned, learn};
