//! The instructions that a thread has lowered. Most of a library's come again and again.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Range;

use isascope_model::Register;
use isascope_model::semantics::{Condition, Lowered, MemoryAccess, Source, Step};
use rustc_hash::FxBuildHasher;

/// The steps and the writes of one instruction are each a bit.
pub(super) const MAX_PARTS: usize = u128::BITS as usize;

/// With more, it would no longer stay in the processor's cache.
const MAX_ENTRIES: usize = 1 << 15;

const HASH_BITS: u32 = 16;

/// A lowered instruction.
#[derive(Clone)]
pub(super) struct Entry {
    steps: Range<u32>,
    writes: Range<u32>,
    accesses: Range<u32>,
    text: Range<u32>,
    dialect: u32,
    pub(super) condition: Option<Condition>,
    pub(super) ignores_exec: bool,
    pub(super) widens_exec: bool,
    /// Whether it may write anything.
    pub(super) clobbers: bool,
}

#[derive(Default)]
pub(super) struct Memo {
    entries: Vec<Entry>,
    /// The parts of all entries.
    all: Lowered,
    texts: Vec<u8>,
    /// For the low bits of a hash, the last entry that had them. Its key tells whether it still counts.
    by_hash: Vec<u32>,
    one: Lowered,
}

fn part<'a, Item>(all: &'a [Item], range: &Range<u32>) -> &'a [Item] {
    &all[range.start as usize..range.end as usize]
}

fn append<Item: Copy>(all: &mut Vec<Item>, own: &[Item]) -> Range<u32> {
    all.extend_from_slice(own);
    (all.len() - own.len()) as u32..all.len() as u32
}

impl Memo {
    /// Lends this thread's memo for one kernel.
    pub(super) fn with<Output>(work: impl FnOnce(&mut Self) -> Output) -> Output {
        thread_local!(static MEMO: RefCell<Memo> = RefCell::default());
        MEMO.with_borrow_mut(|memo| {
            memo.by_hash.resize(1 << HASH_BITS, u32::MAX);
            let output = work(memo);
            if memo.entries.len() > MAX_ENTRIES {
                memo.entries.clear();
                memo.all.clear();
                memo.texts.clear();
            }
            output
        })
    }

    /// The number of the entry for a dialect and a text, or of a new one if there is no such key.
    /// `lower` returns whether it tells all that the instruction writes.
    #[inline]
    pub(super) fn find_or_add(
        &mut self,
        key: Option<(u32, &[u8])>,
        lower: impl FnOnce(&mut Lowered) -> bool,
    ) -> u32 {
        let next = self.entries.len() as u32;
        if let Some(key) = key {
            let known = &mut self.by_hash[FxBuildHasher.hash_one(key) as usize % (1 << HASH_BITS)];
            let entry = self.entries.get(*known as usize);
            if entry.is_some_and(|it| (it.dialect, part(&self.texts, &it.text)) == key) {
                return *known;
            }
            *known = next;
        }
        let (Self { all, one, .. }, (dialect, text)) = (&mut *self, key.unwrap_or_default());
        one.clear();
        let mut clobbers = !lower(one);
        if one.steps.len().max(one.writes.len()) > MAX_PARTS {
            clobbers = true;
            one.clear();
        }
        let entry = Entry {
            steps: append(&mut all.steps, &one.steps),
            writes: append(&mut all.writes, &one.writes),
            accesses: append(&mut all.accesses, &one.accesses),
            condition: one.condition,
            ignores_exec: one.ignores_exec,
            widens_exec: one.widens_exec,
            text: append(&mut self.texts, text),
            dialect,
            clobbers,
        };
        self.entries.push(entry);
        next
    }

    #[inline]
    pub(super) fn entry(&self, number: u32) -> &Entry {
        &self.entries[number as usize]
    }

    #[inline]
    pub(super) fn steps(&self, entry: &Entry) -> &[Step] {
        part(&self.all.steps, &entry.steps)
    }

    #[inline]
    pub(super) fn writes(&self, entry: &Entry) -> &[(Register, Source)] {
        part(&self.all.writes, &entry.writes)
    }

    #[inline]
    pub(super) fn accesses(&self, entry: &Entry) -> &[MemoryAccess] {
        part(&self.all.accesses, &entry.accesses)
    }
}
