//! Tells a text that stops in the middle of a function.

use isascope_model::Listing;

/// What can come last in a function that is whole.
const LAST: [&str; 9] = [
    "s_endpgm",
    "s_setpc",
    "s_set_pc",
    "s_branch",
    "s_trap",
    "s_rfe",
    "s_sethalt",
    "s_swappc",
    "s_swap_pc",
];

/// What fills the room after it.
const FILLERS: [&str; 5] = ["s_nop", "s_code_end", "v_illegal", ".long", ".byte"];

/// Whether its last instruction is one that the next would have to follow.
pub(super) fn runs_on(listing: &Listing) -> bool {
    let is_filler =
        |text: &str, bytes: &[u8]| FILLERS.iter().any(|it| text.starts_with(it)) || bytes == [0; 4];
    let last = listing.code().iter().rfind(|it| !is_filler(listing.text(it), it.encoding.bytes()));
    last.is_none_or(|last| {
        let text = listing.text(last).trim_start_matches(".unknown ").to_ascii_lowercase();
        !LAST.iter().any(|start| text.starts_with(start))
    })
}
