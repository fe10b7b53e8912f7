//! Not built yet.

pub(super) fn run(_: &[std::ffi::OsString]) -> u8 {
    1
}
