//! What the constant banks hold, besides a kernel's parameters.
//!
//! | Bank | Holds |
//! |---|---|
//! | 2 | A kernel's own literals and jump tables |
//! | 3 | The file's `__constant__` variables |
//! | 4 | The addresses of its `__device__` variables, its strings and outside functions |

use std::collections::HashMap;

use isascope_model::{Referent, digest};

use super::elf::{DataSymbol, Elf};
use crate::Error;

/// The banks that all the functions of a cubin share.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedBanks {
    /// Those of bank 3, in order: start, end, name and digest.
    variables: Vec<(u64, u64, String, u32)>,
    variables_digest: u32,
    addresses: HashMap<u64, (String, Referent)>,
}

impl SharedBanks {
    pub(super) fn read(image: &[u8]) -> Result<Self, Error> {
        let (elf, mut banks) = (Elf::parse(image)?, Self::default());
        let index_of = |name: &[u8]| elf.section_named(name).map(|section| section.index);
        let (variables, addresses) = (index_of(b".nv.constant3"), index_of(b".nv.constant4"));
        banks.variables_digest = digest(elf.data_at(variables)?.iter().copied());
        let (mut digests, mut budget) = (HashMap::new(), image.len());
        for DataSymbol { name, section, offset, content } in elf.data_symbols()? {
            // Symbols that overlap would make the work quadratic.
            let Some(left) = budget.checked_sub(content.len()) else { break };
            budget = left;
            let (name, digest) = (String::from_utf8_lossy(name), digest(content.iter().copied()));
            if Some(section) == variables {
                let end = offset + content.len() as u64;
                banks.variables.push((offset, end, name.to_string(), digest));
            }
            digests.insert(name, digest);
        }
        banks.variables.sort_unstable();
        let tables = elf.sections().filter(|section| section.holds_relocations());
        for table in tables.filter(|table| Some(table.info() as usize) == addresses) {
            for each in elf.relocations(table)? {
                let digest = digests.get(each.symbol.as_str()).copied();
                let referent = Referent::in_symbol(&each.symbol, each.addend, digest);
                banks.addresses.insert(each.offset, (each.symbol, referent));
            }
        }
        Ok(banks)
    }
}

/// The banks as one function sees them.
pub(crate) struct Constants<'cubin> {
    pub(super) literals: &'cubin [u8],
    pub(super) shared: &'cubin SharedBanks,
}

impl Constants<'_> {
    /// What an operand of `len` bytes reads.
    pub(crate) fn at(&self, bank: u32, offset: u32, len: u32) -> Option<Referent> {
        let place = u64::from(offset);
        match bank {
            2 => {
                let bytes = self.literals.get(offset as usize..)?.iter().take(len as usize);
                let digits = String::from_iter(bytes.rev().map(|byte| format!("{byte:02x}")));
                Some(Referent::Named(format!("0x{digits}")))
            }
            3 => {
                let all = &self.shared.variables;
                let (start, _, name, digest) = all[..all.partition_point(|it| it.0 <= place)]
                    .last()
                    .filter(|(_, end, ..)| place < *end)?;
                Some(Referent::in_symbol(name, (place - start) as i64, Some(*digest)))
            }
            4 => match &self.shared.addresses.get(&(place & !7))?.1 {
                Referent::Named(name) if place & 7 != 0 => {
                    Some(Referent::Named(format!("{name}, high half")))
                }
                referent => Some(referent.clone()),
            },
            _ => None,
        }
    }

    /// The symbol whose address is at an offset in bank 4.
    pub(crate) fn symbol_at(&self, offset: u32) -> Option<String> {
        Some(self.shared.addresses.get(&offset.into())?.0.clone())
    }

    /// What an operand can read if a register chooses the place.
    pub(crate) fn anywhere_in(&self, bank: u32) -> Option<Referent> {
        let digest = match bank {
            2 => digest(self.literals.iter().copied()),
            3 => self.shared.variables_digest,
            _ => return None,
        };
        Some(Referent::in_symbol(&format!("bank {bank}"), 0, Some(digest)))
    }
}
