//! Runs the program as a user does. Unless a test says otherwise, no vendor tool is on `PATH`.
//!
//! Expected values come from the vendor's tools: recorded in `fixtures/`, quoted in a test, or, in
//! the `vendor` module, asked for while the test runs.

mod addkernels;
mod amd;
mod amd_assembly;
mod amd_disasm;
mod bad_input;
mod build;
mod check;
mod data_sets;
mod diff;
mod disasm;
#[cfg(unix)]
mod docs;
mod embed;
mod explain;
mod extract;
mod files;
mod flow;
mod gpu_ptx_parser;
mod graph;
mod interface;
#[cfg(unix)]
mod interrupts;
mod kgraph;
mod large;
mod live;
mod loops;
mod ls;
mod made_up;
mod manual;
#[cfg(unix)]
mod markdown;
mod memory;
mod occupancy;
#[cfg(unix)]
mod outputs;
mod privacy;
mod profile;
mod ptx;
mod report;
mod saved_text;
mod short_answers;
mod size;
mod source_lines;
mod stats;
mod support;
mod triton_disasm;
#[cfg(unix)]
mod unread;
mod variants;
mod vendor;
mod waits;
