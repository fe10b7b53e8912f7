//! Typed operands.
