//! Output that appears whole or not at all, and never replaces an input.

pub mod draft;
pub mod staged;
