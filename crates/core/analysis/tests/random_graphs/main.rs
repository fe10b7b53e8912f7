//! Holds the fast analyses against slow and obvious ones, on seeded random programs.

mod chains;
mod diff;
mod guards;
mod liveness;
mod nesting;
mod program;
mod walk;
