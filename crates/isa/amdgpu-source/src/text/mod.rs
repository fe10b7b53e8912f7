//! From bytes to statements: comments, macros and repeats.

pub mod cursor;
pub mod lines;
pub mod macros;
pub mod stream;
