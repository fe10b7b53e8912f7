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
mod gates;
mod size;
mod support;
mod wrappers;
