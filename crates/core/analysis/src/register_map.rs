//! A value for some registers, in a table for each file. It is far quicker than a hash map.

use isascope_model::{Access, Register, RegisterFile};

pub(crate) struct RegisterMap<Value>([Vec<Option<Value>>; RegisterFile::ALL.len()]);

impl<Value> Default for RegisterMap<Value> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<Value: Copy> RegisterMap<Value> {
    #[inline]
    pub(crate) fn get(&self, Register { file, number }: Register) -> Option<Value> {
        *self.0[file as usize].get(number as usize)?
    }

    /// Gives all the registers of an access one value.
    #[inline]
    pub(crate) fn set(&mut self, Access { file, first, count, .. }: Access, value: Value) {
        let (own, end) = (&mut self.0[file as usize], (first + count) as usize);
        if own.len() < end {
            own.resize(end.next_multiple_of(32), None);
        }
        own[first as usize..end].fill(Some(value));
    }
}
