//! Caps on what a text may ask for. Each is far above real files.

/// Macros and repeats open at once.
pub const EXPANSION_DEPTH: usize = 256;
/// Included files open at once.
pub const INCLUDE_DEPTH: usize = 64;
/// Lines and repetitions that macros, repeats and includes may add to a text.
pub const EXPANDED_LINES: u64 = 5_000_000;
/// Bytes of text that they may add.
pub const EXPANDED_BYTES: u64 = 128 << 20;
/// Bytes in one line after substitution.
pub const LINE_BYTES: usize = 1 << 20;
/// Instructions and data items in code sections.
pub const ITEMS: usize = 4_000_000;
/// Bytes in all code sections.
pub const CODE_BYTES: u64 = 256 << 20;
/// Parentheses, brackets and unary operators open at once.
pub const EXPRESSION_DEPTH: usize = 100;
/// Labels, and terms that wait for labels or later symbols.
pub const PENDING_TERMS: usize = 8_000_000;
/// Visits to such terms.
pub const EVALUATION_STEPS: u64 = 100_000_000;
/// Warnings, and `.print` messages, that are kept. Later ones are dropped.
pub const MESSAGES: usize = 1000;
