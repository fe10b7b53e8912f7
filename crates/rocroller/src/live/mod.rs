//! The `.live` files.
