//! What a cubin records about single instructions and parameters of a function.

use super::Function;
use super::attributes::{self, Attribute, Record};
use super::elf::{Elf, Relocation};
use crate::Error;

/// Where a kernel parameter lies in constant bank 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ParameterSlot {
    pub(crate) ordinal: u32,
    pub(crate) offset: u32,
    pub(crate) size: u32,
}

/// The input for a listing's labels and notes. Offsets count from the function's start.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    pub(crate) inner_functions: Vec<(u32, String)>,
    /// Each indirect branch with the places that it can reach.
    pub(crate) indirect_branches: Vec<(u32, Vec<u32>)>,
    pub(crate) spills: Vec<u32>,
    pub(crate) relocations: Vec<Relocation>,
    /// In the order of declaration.
    pub(crate) parameters: Vec<ParameterSlot>,
}

impl Facts {
    pub(crate) fn read(image: &[u8], function: &Function) -> Result<Self, Error> {
        let elf = Elf::parse(image)?;
        let mut facts =
            Self { inner_functions: function.inner_functions.clone(), ..Self::default() };
        let mut parameter_base = None;
        for record in attributes::records(elf.data_at(function.sections.info)?) {
            let record = record?;
            match record.attribute {
                Attribute::ANNOTATIONS => facts.spills.extend(record.spill_offsets()),
                Attribute::INDIRECT_BRANCH_TARGETS => facts.add_indirect_branches(record),
                Attribute::PARAM_CBANK => parameter_base = record.word(1).map(|word| word & 0xffff),
                Attribute::KPARAM_INFO => facts.parameters.extend(parameter_slot(record, 18)),
                Attribute::KPARAM_INFO_V2 => facts.parameters.extend(parameter_slot(record, 0)),
                _ => {}
            }
        }
        match parameter_base {
            Some(base) => facts.parameters.iter_mut().for_each(|slot| slot.offset += base),
            None => facts.parameters.clear(),
        }
        facts.parameters.sort_unstable();
        for section in function.sections.relocations.iter().filter_map(|&index| elf.section(index))
        {
            facts.relocations.append(&mut elf.relocations(section)?);
        }
        Ok(facts)
    }

    /// For each branch: its offset, a zero, a count, and that many targets.
    fn add_indirect_branches(&mut self, record: Record<'_>) {
        let mut words = record.words();
        while let (Some(branch), Some(count)) = (words.next(), words.nth(1)) {
            self.indirect_branches.push((branch, words.by_ref().take(count as usize).collect()));
        }
    }
}

/// An index, the ordinal and offset in 16 bits each, and a word with the size from `size_bit` up.
fn parameter_slot(record: Record<'_>, size_bit: u32) -> Option<ParameterSlot> {
    let (place, sized) = (record.word(1)?, record.word(2)?);
    let size = (sized >> size_bit) & 0xffff;
    Some(ParameterSlot { ordinal: place & 0xffff, offset: place >> 16, size })
}
