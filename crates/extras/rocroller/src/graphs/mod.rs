//! The kernel graphs in assembly and logs.
//!
//! All of it works on text with LF line ends, which [`decode`] makes of any file.

mod log;
mod metadata;
mod normalize;
mod scan;
#[cfg(test)]
mod tests;
mod text;
mod yaml;

pub use log::graphs_in_log;
pub use metadata::{Kernel, Serialized, is_assembly, kernels};
pub use normalize::normalize;
pub use scan::attribute_list_ends;
pub use text::{count_lines, decode, lines};
pub use yaml::Error;
