//! What a listing's instructions do: the operation from the text, the registers from the bits.

use std::cell::RefCell;

use isascope_model::{Arch, Certainty, Effects, Listing, Operation};
use isascope_sass_decode::Table;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::lexer::split_mnemonic;
use crate::opcodes;
use crate::syntax::{Sass, word};

const USUAL_MNEMONICS: usize = 100;
const USUAL_SHAPES: usize = 400;

/// Saved text can have any number of them.
const MAX_KNOWN_MNEMONICS: usize = 1 << 12;

/// Registers are known for the words that our tables cover, whoever made the text.
pub(crate) fn build(listing: &Listing, arch: Option<Arch>) -> Effects {
    let sass = Sass(arch.and_then(|arch| Table::for_arch(&arch.to_string())));
    let mut effects = Effects::with_capacity(listing.code().len());
    effects.set_syntax(sass);
    let mut by_mnemonic = FxHashMap::with_capacity_and_hasher(USUAL_MNEMONICS, FxBuildHasher);
    let mut by_shape = FxHashMap::with_capacity_and_hasher(USUAL_SHAPES, FxBuildHasher);
    for instruction in listing.code() {
        let mut look_up = || {
            // Finding the mnemonic among the bytes spares checking the whole text.
            let mut words = listing.text_bytes(instruction).split(|&byte| byte == b' ');
            let key = words.find(|word| !matches!(word, [] | [b'@', ..]));
            let describe = || describe_once(key.unwrap_or_default(), || listing.text(instruction));
            let operation =
                by_mnemonic.entry(key).or_insert_with(|| effects.add_operation(describe()));
            (*operation, sass.decode(instruction))
        };
        let (operation, decoded) = match instruction.shape {
            Some(shape) => *by_shape.entry(shape).or_insert_with(&mut look_up),
            None => look_up(),
        };
        debug_assert_eq!(operation, look_up().0, "a shape has one mnemonic");
        let decoded = decoded.zip(word(instruction)).map(|(first, own)| first.with_word(own));
        effects.push(operation, |accesses| match decoded {
            Some(decoded) if decoded.accesses(accesses) => Certainty::Exact,
            _ => Certainty::Unknown,
        });
    }
    effects
}

/// A library's kernels share their mnemonics, which are slow to describe.
fn describe_once<'a>(mnemonic: &[u8], text: impl FnOnce() -> &'a str) -> Operation {
    thread_local!(static KNOWN: RefCell<FxHashMap<Vec<u8>, Operation>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        known.get(mnemonic).cloned().unwrap_or_else(|| {
            let operation = opcodes::describe(split_mnemonic(text()).0);
            if known.len() < MAX_KNOWN_MNEMONICS {
                known.insert(mnemonic.to_vec(), operation.clone());
            }
            operation
        })
    })
}

/// Marks the `NOP`s after the branch to itself that closes a kernel. Nothing can reach them.
pub(crate) fn mark_padding(listing: &mut Listing) {
    let mut backwards = listing.instructions().iter().rev();
    let fillers = backwards.clone().take_while(|i| listing.text_bytes(i) == b"NOP").count();
    if backwards.nth(fillers).is_some_and(|last| last.target == Some(last.offset)) {
        listing.set_padding(fillers);
    }
}
