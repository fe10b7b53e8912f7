//! Profiles, whose numbers are made up. Expected causes follow from the listings that the tests
//! quote, and from the vendors' descriptions of their reasons for stalls.

mod amd;
mod bad_input;
mod joins;
mod reports;
mod uses;

use isascope_library::{Input, Kernel, Log, Reader};
use isascope_results::types::Profile;

use crate::support::memory;

/// The kernels that were launched, in inputs that have no error.
#[track_caller]
fn launched(reader: &Reader, inputs: Vec<Input>) -> Vec<Kernel> {
    let build = reader.build(inputs, &mut Log::default());
    assert_eq!(build.errors(), []);
    let all = build.kernels().iter().filter(|it| it.model().launches.is_some());
    all.cloned().collect()
}

/// That of the only kernel that was launched.
#[track_caller]
fn profile_of(file: impl Into<Vec<u8>>) -> Profile {
    let [kernel] = &launched(&Reader::new(), vec![memory(file)])[..] else { panic!("not one") };
    kernel.profile().unwrap().unwrap()
}

/// Such as `600 global-memory 00d0`, with `~` before an estimate.
fn causes(profile: &Profile) -> Vec<String> {
    Vec::from_iter(profile.summary.breakdown.causes.iter().map(|it| {
        let offsets = String::from_iter(it.offsets.iter().map(|it| format!(" {it:04x}")));
        format!("{}{} {}{offsets}", if it.estimated { "~" } else { "" }, it.samples, it.kind)
    }))
}

/// What the stalls at an offset are charged to.
fn waits_for(profile: &Profile, offset: u32) -> Vec<(u32, u64)> {
    let own = profile.instructions.iter().find(|it| it.offset == offset).unwrap();
    own.waits_for.clone().into_iter().collect()
}
