//! Runs the program as a user does. Unless a test says otherwise, no vendor tool is on `PATH`.
//!
//! Expected values come from the vendor's tools: recorded in `fixtures/`, quoted in a test, or, in
//! the `vendor` module, asked for while the test runs.

mod bad_input;
mod build;
mod containers;
mod disasm;
mod extract;
mod interface;
mod ls;
mod mutation;
mod saved_text;
mod support;
mod triton_disasm;
mod vendor;
