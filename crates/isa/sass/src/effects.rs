//! What a listing's instructions do: the operation from the text, the registers from the bits.

use std::cell::RefCell;
use std::sync::Arc;

use isascope_model::{Arch, Certainty, Effects, Listing, Operation};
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
    operations: Vec<Arc<Operation>>,
    by_mnemonic: FxHashMap<String, usize>,
    shapes: FxHashMap<Option<*const Table>, Shapes>,
}

/// The place of an instruction's operation, and the decoding of one with the same shape.
type Known = (usize, Option<Decoded<'static>>);

/// Those of one table.
#[derive(Default)]
struct Shapes {
    /// By a shape's number, its place in `known` plus 1.
    places: Vec<u16>,
    known: Vec<Known>,
}

impl Shapes {
    #[inline]
    fn find(&mut self, shape: usize, look_up: impl FnOnce() -> Known) -> &Known {
        if self.places.get(shape).is_none_or(|&place| place == 0) {
            self.known.push(look_up());
            self.places.resize(self.places.len().max(shape + 1), 0);
            self.places[shape] = self.known.len() as u16;
        }
        &self.known[usize::from(self.places[shape] - 1)]
    }
}

/// Registers are known for the words that our tables cover, whoever made the text.
pub(crate) fn build(listing: &Listing, arch: Option<Arch>) -> Effects {
    thread_local!(static MEMO: RefCell<Memo> = RefCell::default());
    let sass = Sass(arch.and_then(|arch| Table::for_arch(&arch.to_string())));
    let (mut effects, mut own) = (Effects::with_capacity(listing.code().len()), Vec::new());
    effects.set_syntax(sass);
    MEMO.with_borrow_mut(|memo| {
        let Memo { operations, by_mnemonic, shapes } = memo;
        let shapes = shapes.entry(sass.0.map(std::ptr::from_ref)).or_default();
        for instruction in listing.code() {
            let mut look_up = || {
                let mnemonic = split_mnemonic(listing.text_checked_alone(instruction)).0;
                let known = by_mnemonic.get(mnemonic).copied().unwrap_or_else(|| {
                    operations.push(opcodes::describe(mnemonic).into());
                    by_mnemonic.insert(mnemonic.to_owned(), operations.len() - 1);
                    operations.len() - 1
                });
                (known, sass.decode(instruction))
            };
            let &(known, ref decoded) = match instruction.shape.filter(|_| sass.0.is_some()) {
                Some(shape) => shapes.find(shape.get().into(), &mut look_up),
                None => &look_up(),
            };
            debug_assert_eq!(known, look_up().0, "a shape has one mnemonic");
            if own.len() <= known {
                own.resize(operations.len(), None);
            }
            let operation =
                *own[known].get_or_insert_with(|| effects.add_operation(operations[known].clone()));
            effects.push(operation, |accesses| match (decoded, word(instruction)) {
                (Some(first), Some(own)) if first.with_word(own).accesses(accesses) => {
                    Certainty::Exact
                }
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
