//! rocRoller's liveness files, and the graphs in its assembly and logs.

pub mod graphs;
pub mod live;
