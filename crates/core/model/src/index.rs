//! Indices that say what they count, so that none is taken for another or for an offset.

use std::fmt;
use std::ops::{Index, IndexMut};

macro_rules! index_by {
    ($name:ident, $list:ty) => {
        impl<Item> Index<$name> for $list {
            type Output = Item;

            #[inline]
            fn index(&self, id: $name) -> &Item {
                &self[id.as_usize()]
            }
        }

        impl<Item> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut Item {
                &mut self[id.as_usize()]
            }
        }
    };
}

macro_rules! define_index {
    ($(#[$doc:meta] $name:ident),* $(,)?) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// The one at a position.
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its position.
            #[inline]
            pub const fn as_usize(self) -> usize {
                self.0 as usize
            }

            /// The one after it.
            #[inline]
            pub const fn next(self) -> Self {
                Self(self.0 + 1)
            }

            /// The first `count` of them.
            pub fn up_to(count: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
                (0..count as u32).map(Self)
            }
        }

        impl From<$name> for usize {
            #[inline]
            fn from(id: $name) -> Self {
                id.as_usize()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        index_by!($name, [Item]);
        index_by!($name, Vec<Item>);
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

impl InstId {
    /// From the first on, to be zipped with a list of instructions.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..).map(Self)
    }
}

/// A position in a list of instructions names one too. An offset is a `u32`, and does not.
impl From<usize> for InstId {
    #[inline]
    fn from(index: usize) -> Self {
        Self::new(index)
    }
}
