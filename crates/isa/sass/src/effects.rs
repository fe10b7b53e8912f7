//! What a listing's instructions do: the operation from the text, the registers from the bits.

use std::cell::RefCell;
use std::num::NonZeroU16;

use isascope_model::{Arch, Certainty, Effects, Instruction, Listing, Operation};
use isascope_sass_decode::{Decoded, Table};
use rustc_hash::FxHashMap;

use crate::lexer::split_mnemonic;
use crate::opcodes;
use crate::syntax::{Sass, word};

/// Saved text can have any number of them.
const MAX_KNOWN_MNEMONICS: usize = 1 << 12;

/// What a thread has learnt of a library, whose kernels share their mnemonics and shapes.
#[derive(Default)]
struct Memo {
    operations: Vec<Operation>,
    by_mnemonic: FxHashMap<String, usize>,
    by_shape: FxHashMap<(*const Table, NonZeroU16), (usize, Option<Decoded<'static>>)>,
}

impl Memo {
    /// The place of an instruction's operation, and the decoding of one with the same shape.
    #[inline]
    fn find(
        &mut self,
        sass: Sass,
        listing: &Listing,
        instruction: &Instruction,
    ) -> (usize, Option<Decoded<'static>>) {
        let Self { operations, by_mnemonic, by_shape } = self;
        let mut look_up = || {
            let mnemonic = split_mnemonic(listing.text(instruction)).0;
            let known = by_mnemonic.get(mnemonic).copied().unwrap_or_else(|| {
                operations.push(opcodes::describe(mnemonic));
                by_mnemonic.insert(mnemonic.to_owned(), operations.len() - 1);
                operations.len() - 1
            });
            (known, sass.decode(instruction))
        };
        let found = match sass.0.map(std::ptr::from_ref).zip(instruction.shape) {
            Some(shape) => *by_shape.entry(shape).or_insert_with(&mut look_up),
            None => look_up(),
        };
        debug_assert_eq!(found.0, look_up().0, "a shape has one mnemonic");
        found
    }
}

/// Registers are known for the words that our tables cover, whoever made the text.
pub(crate) fn build(listing: &Listing, arch: Option<Arch>) -> Effects {
    thread_local!(static MEMO: RefCell<Memo> = RefCell::default());
    let sass = Sass(arch.and_then(|arch| Table::for_arch(&arch.to_string())));
    let (mut effects, mut own) = (Effects::with_capacity(listing.code().len()), Vec::new());
    effects.set_syntax(sass);
    MEMO.with_borrow_mut(|memo| {
        for instruction in listing.code() {
            let (known, decoded) = memo.find(sass, listing, instruction);
            own.resize(memo.operations.len(), None);
            let operation = *own[known]
                .get_or_insert_with(|| effects.add_operation(memo.operations[known].clone()));
            let decoded = decoded.zip(word(instruction)).map(|(first, own)| first.with_word(own));
            effects.push(operation, |accesses| match decoded {
                Some(decoded) if decoded.accesses(accesses) => Certainty::Exact,
                _ => Certainty::Unknown,
            });
        }
        if memo.operations.len() > MAX_KNOWN_MNEMONICS {
            *memo = Memo::default();
        }
    });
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
