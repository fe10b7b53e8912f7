//! Files as C, C++, assembly, object files and Rust.
