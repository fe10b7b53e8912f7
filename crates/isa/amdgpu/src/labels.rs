//! Names for the places in a listing.

use std::collections::BTreeSet;

use isascope_model::{Label, Listing, Note};

/// Adds labels and notes. Places keep the `names` that they have; other targets are numbered.
pub(crate) fn annotate(
    listing: &mut Listing,
    names: impl Iterator<Item = (u32, String)>,
    notes: Vec<Note>,
) {
    let label = |(offset, name)| Label { offset, name, is_function: false };
    let mut labels = Vec::from_iter(names.map(label));
    let mut unnamed = BTreeSet::from_iter(listing.instructions().iter().filter_map(|it| it.target));
    for label in &labels {
        unnamed.remove(&label.offset);
    }
    let places = unnamed.into_iter().filter(|&offset| listing.instruction_at(offset).is_some());
    labels.extend(places.zip((0..).map(|number| format!(".L{number}"))).map(label));
    listing.annotate(labels, listing.notes().iter().cloned().chain(notes).collect());
}

/// The offset of the last instruction that starts at or before a byte.
pub(crate) fn instruction_around(listing: &Listing, byte: u64) -> Option<u32> {
    let after = listing.instructions().partition_point(|each| u64::from(each.offset) <= byte);
    Some(listing.instructions()[after.checked_sub(1)?].offset)
}
