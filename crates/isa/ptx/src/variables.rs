//! The variables of a module, whose content is part of what its functions do.

use std::ops::Range;

use isascope_model::{Setting, digest, stable_name};
use rustc_hash::FxHashSet;

use crate::cursor::ascii;

/// A function is mostly words, and a table of numbers has signs too.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && !b"_$.-".contains(byte))
        .filter(|word| !word.is_empty())
}

/// What the `declarations` that a body names give their variables.
pub(crate) fn named_in(
    text: &[u8],
    body: Range<usize>,
    declarations: &[Range<usize>],
) -> Option<Setting> {
    let used = FxHashSet::from_iter(words(&text[body]).filter(|_| !declarations.is_empty()));
    Setting::variables(declarations.iter().filter_map(|range| {
        let declaration = &text[range.clone()];
        let name = words(declaration.split(|byte| b"[=;".contains(byte)).next()?).last()?;
        let rest = words(declaration).filter(|word| *word != name);
        used.contains(name).then(|| {
            digest(rest.flat_map(|word| format!("{} ", stable_name(ascii(word))).into_bytes()))
        })
    }))
}
