//! Which inlined call each address lies in, from `.debug_info`.

use std::collections::BTreeMap;
use std::ops::Range;

use gimli::{AttributeValue, DebuggingInformationEntry, UnitRef};

use crate::error::Problem;
use crate::frames::{FrameIndex, Frames};
use crate::program::Files;
use crate::sections::Reader;

/// Entries can share a list of ranges, and units a table of files. This bounds the bytes that are
/// read again, so that time stays linear.
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn for_bytes(total: usize) -> Self {
        Self(total.saturating_mul(64))
    }

    pub(crate) fn spend(&mut self, bytes: usize) -> Result<(), Problem> {
        self.0 = self.0.checked_sub(bytes).ok_or("it refers to the same tables over and over")?;
        Ok(())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Calls {
    /// The innermost call, from each address up to the next.
    innermost: BTreeMap<u64, Option<FrameIndex>>,
}

impl Calls {
    /// Adds the calls of a unit.
    pub(crate) fn read(
        &mut self,
        unit: UnitRef<'_, Reader<'_>>,
        files: &Files,
        frames: &mut Frames,
        budget: &mut Budget,
    ) -> Result<(), Problem> {
        let (mut entries, mut entry) = (unit.entries_raw(None)?, DebuggingInformationEntry::null());
        // The functions and calls around the entry, each with its depth in the tree.
        let mut open: Vec<(isize, Option<FrameIndex>)> = Vec::new();
        while !entries.is_empty() {
            let (depth, mut ahead) = (entries.next_depth(), entries.clone());
            while open.pop_if(|(outer, _)| *outer >= depth).is_some() {}
            let abbreviation = ahead.read_abbreviation()?;
            if abbreviation.is_none_or(|it| it.tag() != gimli::DW_TAG_inlined_subroutine) {
                if abbreviation.is_some_and(|it| it.tag() == gimli::DW_TAG_subprogram) {
                    open.push((depth, None));
                }
                ahead.skip_attributes(abbreviation.map_or(&[], |it| it.attributes()))?;
                entries = ahead;
                continue;
            }
            entries.read_entry(&mut entry)?;
            let caller = open.last().and_then(|(_, call)| *call);
            let line = entry.attr(gimli::DW_AT_call_line).and_then(|line| line.udata_value());
            let call = match (entry.attr_value(gimli::DW_AT_call_file), line) {
                (Some(AttributeValue::FileIndex(file)), Some(line @ 1..)) => {
                    Some(frames.add(files.get(file)?, line, caller)?)
                }
                _ => caller,
            };
            open.push((depth, call));
            let mut ranges = unit.die_ranges(&entry)?;
            while let Some(range) = ranges.next()? {
                budget.spend(size_of_val(&range))?;
                self.cover(range.begin..range.end, call);
            }
        }
        Ok(())
    }

    /// A call comes after the one around it, and so replaces it.
    fn cover(&mut self, addresses: Range<u64>, call: Option<FrameIndex>) {
        // Address 0 is that of a function which the linker dropped.
        if addresses.is_empty() || addresses.start == 0 {
            return;
        }
        let after = self.at(addresses.end);
        self.innermost.extract_if(addresses.clone(), |_, _| true).for_each(drop);
        self.innermost.extend([(addresses.start, call), (addresses.end, after)]);
    }

    pub(crate) fn at(&self, address: u64) -> Option<FrameIndex> {
        *self.innermost.range(..=address).next_back()?.1
    }

    /// The addresses at which [`Self::at`] can change.
    pub(crate) fn edges(&self, addresses: Range<u64>) -> impl Iterator<Item = u64> {
        self.innermost.range(addresses).map(|(address, _)| *address)
    }
}
