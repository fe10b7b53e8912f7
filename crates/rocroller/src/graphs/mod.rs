//! The kernel graphs in assembly and logs.
