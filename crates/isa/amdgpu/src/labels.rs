//! Names for the places in a listing.

use std::collections::BTreeSet;

use isascope_model::{Label, Listing, Note};

/// Adds labels and notes. Places keep the `names` that they have; other targets are numbered.
pub(crate) fn annotate(
    listing: &mut Listing,
    names: impl Iterator<Item = (u32, String)>,
    notes: impl Iterator<Item = Note>,
) {
    let mut labels =
        Vec::from_iter(names.map(|(offset, name)| Label { offset, name, is_function: false }));
    let mut unnamed =
        BTreeSet::from_iter(listing.instructions().iter().filter_map(|each| each.target));
    for label in &labels {
        unnamed.remove(&label.offset);
    }
    let starts = |offset: &u32| {
        listing.instructions().binary_search_by_key(offset, |each| each.offset).is_ok()
    };
    let numbered = unnamed.into_iter().filter(starts).enumerate();
    labels.extend(numbered.map(|(number, offset)| Label {
        offset,
        name: format!(".L{number}"),
        is_function: false,
    }));
    let notes = listing.notes().iter().cloned().chain(notes).collect();
    listing.annotate(labels, notes);
}

/// The offset of the last instruction that starts at or before a byte.
pub(crate) fn instruction_around(listing: &Listing, byte: u64) -> Option<u32> {
    let after = listing.instructions().partition_point(|each| u64::from(each.offset) <= byte);
    Some(listing.instructions()[after.checked_sub(1)?].offset)
}
