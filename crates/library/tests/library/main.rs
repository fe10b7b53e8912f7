//! Asks the library what its users ask, with no program and no vendor tool.
//!
//! Expected values come from the vendor's tools: recorded in the fixtures of the crate `isascope`,
//! or quoted in a test.

mod amd;
mod amd_assembly;
mod amd_code;
mod bad_input;
#[path = "../../../isascope/tests/cli/build.rs"]
mod build;
mod builds;
mod check;
mod containers;
mod cycles;
mod diff;
#[path = "../../../isascope/tests/cli/files.rs"]
mod files;
mod findings;
mod flow;
mod gates;
#[path = "../../../isascope/tests/cli/made_up.rs"]
mod made_up;
mod memory;
mod mix;
mod mutation;
mod occupancy;
mod packages;
mod profiles;
mod ptx;
mod resources;
mod saved_text;
mod size;
mod source_lines;
mod support;
mod transcripts;
mod waits;
mod wrappers;
