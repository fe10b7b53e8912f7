//! Caps on what a profile may ask for. All are far above what real ones need.

/// The header of one block of a report, or the results of one launch.
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// The launches of one file.
pub const MAX_LAUNCHES: usize = 1 << 22;

/// The reasons for stalls that one file tells apart.
pub const MAX_REASONS: usize = 256;

/// The distance of a listed instruction from the start of its function.
pub const MAX_FUNCTION_BYTES: u64 = 1 << 28;

/// The text of one listed instruction.
pub const MAX_INSTRUCTION_BYTES: usize = 1024;

/// The sum of one count over a kernel's launches, so that no sum of sums overflows.
pub const MAX_TOTAL: u64 = 1 << 60;
