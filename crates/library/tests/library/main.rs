//! Asks the library what its users ask, with no program and no vendor tool.
//!
//! Expected values come from the vendor's tools: recorded in the fixtures of the crate `isascope`,
//! or quoted in a test.

#[path = "../../../isascope/tests/cli/build.rs"]
mod build;
mod check;
mod diff;
#[path = "../../../isascope/tests/cli/files.rs"]
mod files;
mod findings;
mod flow;
mod gates;
mod mix;
mod occupancy;
mod ptx;
mod resources;
mod size;
mod source_lines;
mod support;
mod waits;
mod wrappers;
