//! Indices that say what they count, so that none is taken for another or for an offset.

use std::fmt;
use std::ops::{Index, IndexMut};

macro_rules! define_index {
    ($(#[$doc:meta] $name:ident),* $(,)?) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// The one at a position.
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its position.
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The first `count` of them.
            pub fn up_to(count: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
                (0..count as u32).map(Self)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> Self {
                id.index()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<Item> Index<$name> for Vec<Item> {
            type Output = Item;

            fn index(&self, id: $name) -> &Item {
                &self[id.index()]
            }
        }

        impl<Item> IndexMut<$name> for Vec<Item> {
            fn index_mut(&mut self, id: $name) -> &mut Item {
                &mut self[id.index()]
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
