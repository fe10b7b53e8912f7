//! What a listing's instructions do: the operation from the text, the registers from the bits.

use isascope_model::{Arch, Certainty, Effects, Listing};
use isascope_sass_decode::Table;
use rustc_hash::FxHashMap;

use crate::lexer::split_mnemonic;
use crate::opcodes;
use crate::syntax::Sass;

const USUAL_MNEMONICS: usize = 100;

/// Registers are known for the words that our tables cover, whoever made the text.
pub(crate) fn build(listing: &Listing, arch: Option<Arch>) -> Effects {
    let sass = Sass(arch.and_then(|arch| Table::for_arch(&arch.to_string())));
    let (mut effects, mut known) = (Effects::default(), FxHashMap::default());
    effects.set_syntax(sass);
    known.reserve(USUAL_MNEMONICS);
    for instruction in listing.code() {
        // Finding the mnemonic among the bytes spares checking the whole text.
        let mut words = listing.text_bytes(instruction).split(|&byte| byte == b' ');
        let key = words.find(|word| !matches!(word, [] | [b'@', ..]));
        let operation = *known.entry(key).or_insert_with(|| {
            effects.add_operation(opcodes::describe(split_mnemonic(listing.text(instruction)).0))
        });
        effects.push(operation, |accesses| match sass.decode(instruction) {
            Some(decoded) if decoded.accesses(accesses) => Certainty::Exact,
            _ => Certainty::Unknown,
        });
    }
    effects
}

/// Marks the `NOP`s after the branch to itself that closes a kernel. Nothing can reach them.
pub(crate) fn mark_padding(listing: &mut Listing) {
    let mut backwards = listing.instructions().iter().rev();
    let fillers = backwards.clone().take_while(|i| listing.text_bytes(i) == b"NOP").count();
    if backwards.nth(fillers).is_some_and(|last| last.target == Some(last.offset)) {
        listing.set_padding(fillers);
    }
}
