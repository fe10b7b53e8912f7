//! What a layout is given to show.

use isascope_analysis::Liveness;
use isascope_library::loops::Loops;
use isascope_model::{Instruction, Listing};
use isascope_results::column::Column;
use isascope_results::places::Source;

/// A listing, or the instructions of it that a search found.
#[derive(Clone, Copy, Debug)]
pub struct Excerpt<'listing> {
    /// The whole listing.
    pub listing: &'listing Listing,
    /// The instructions to show, if not all.
    pub matches: Option<&'listing [Instruction]>,
    /// Whether those are a search's, and so stand alone without labels or loops.
    pub is_search: bool,
    /// The loops to mark.
    pub loops: Option<&'listing Loops>,
    /// Their source lines, if those are to be shown.
    pub source: Option<Source<'listing>>,
    /// The values to show beside each.
    pub columns: &'listing [Column],
    /// Their live ranges, if those are to be shown.
    pub liveness: Option<&'listing Liveness>,
}

impl<'listing> Excerpt<'listing> {
    /// All of a listing, and nothing beside it.
    pub fn whole(listing: &'listing Listing) -> Self {
        Self {
            listing,
            matches: None,
            is_search: false,
            loops: None,
            source: None,
            columns: &[],
            liveness: None,
        }
    }

    pub(super) fn instructions(self) -> &'listing [Instruction] {
        self.matches.unwrap_or(self.listing.instructions())
    }
}
