//! Indices that say what they count, and dense vectors that take only their own kind.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

macro_rules! define_index {
    ($(#[$doc:meta] $name:ident),* $(,)?) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(pub(crate) u32);

        impl $name {
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl<Item> Index<$name> for IndexVec<$name, Item> {
            type Output = Item;

            fn index(&self, id: $name) -> &Item {
                &self.items[id.index()]
            }
        }

        impl<Item> IndexMut<$name> for IndexVec<$name, Item> {
            fn index_mut(&mut self, id: $name) -> &mut Item {
                &mut self.items[id.index()]
            }
        }
    )*};
}

define_index! {
    /// An instruction, by its place in the code.
    InstId,
    /// A basic block, by its place in the code.
    BlockId,
    /// A loop, by the order of the headers.
    LoopId,
}

/// An item for each index of one kind.
#[derive(Clone, Debug)]
pub(crate) struct IndexVec<Id, Item> {
    items: Vec<Item>,
    id: PhantomData<Id>,
}

impl<Id, Item: Clone> IndexVec<Id, Item> {
    pub(crate) fn filled(item: Item, len: usize) -> Self {
        Self { items: vec![item; len], id: PhantomData }
    }
}
