//! Caps on what input may ask for. All are far above what real files need.

/// Containers inside containers, such as a library in a wheel in a zip file.
pub const MAX_NESTING: usize = 8;

/// One unpacked code object.
pub const MAX_CODE_OBJECT_BYTES: u64 = 2 << 30;

/// One unpacked member of a zip file, one unpacked offload bundle, or all of standard input.
pub const MAX_STREAM_BYTES: u64 = 16 << 30;

/// The part of a stream that is held in memory. A longer one goes to a temporary file.
pub const STREAM_MEMORY_BYTES: u64 = 32 << 20;

/// The entries of one offload bundle.
pub const MAX_BUNDLE_ENTRIES: u64 = 4096;

/// The id of an entry of an offload bundle.
pub const MAX_BUNDLE_ID_BYTES: u64 = 4096;

/// The zstd window of a compressed offload bundle, as a power of two.
pub const MAX_WINDOW_LOG: u32 = if usize::BITS > 32 { 31 } else { 30 };

/// Headers in one data section that no image follows. Telling can take a pass over
/// the section for each.
pub const MAX_FALSE_STARTS: usize = 4096;
