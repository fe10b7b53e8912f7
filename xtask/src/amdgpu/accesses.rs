//! The numbered registers that we say a word reads and writes, against LLVM's operands for it.
//!
//! The tables add reads of destinations that LLVM leaves out. Those are allowed for.

use std::collections::BTreeSet;

use isascope_amdgpu_decode::{Banks, Table, Words};
use isascope_amdgpu_learn::Oracle;
use isascope_model::{Direction, RegisterFile};

use super::tally::Tally;
use super::words::bytes;

const FILES: [RegisterFile; 4] =
    [RegisterFile::Vgpr, RegisterFile::Agpr, RegisterFile::Sgpr, RegisterFile::Ttmp];

type Use = (Direction, &'static str, u32);

pub fn compare(oracle: &Oracle, table: &Table, words: &Words, tally: &mut Tally) {
    let (code, mut text, mut accesses) = (bytes(words), Vec::new(), Vec::new());
    let decoded = table.decode(&code, &mut text).filter(|decoded| decoded.fit.is_legal);
    let Some((decoded, answer)) = decoded.zip(oracle.llvm.decode(words)) else { return };
    let text = String::from_utf8_lossy(&text);
    // An export has operands that it does not use, and these reach further than their operands.
    if text.starts_with("exp") || decoded.facts().is_indirect && text.contains("rel") {
        return;
    }
    let is_known = decoded.accesses(&code, Banks::default(), &mut accesses);
    let numbered = accesses.iter().filter(|access| FILES.contains(&access.file));
    let mut ours: BTreeSet<Use> = numbered
        .flat_map(|access| {
            (access.first..access.first + access.count)
                .map(|number| (access.direction, access.file.name(), number))
        })
        .collect();
    let mut theirs: BTreeSet<Use> = BTreeSet::new();
    // LLVM drops the low bit of the second half's tied source.
    for &register in
        answer.registers().iter().filter(|each| !each.is_tied() || !text.contains("::"))
    {
        let direction = if register.is_written() { Direction::Write } else { Direction::Read };
        for part in oracle.llvm.register_name(register).split('_') {
            let numbered = |file: RegisterFile| {
                Some((direction, file.name(), part.strip_prefix(file.name())?.parse().ok()?))
            };
            theirs.extend(FILES.into_iter().find_map(numbered));
        }
    }
    ours.retain(|&(direction, file, number)| {
        theirs.contains(&(direction, file, number))
            || direction == Direction::Write
            || !theirs.contains(&(Direction::Write, file, number))
    });
    if text.contains("cmpswap") {
        // Only half of the data comes back.
        theirs.retain(|each| each.0 == Direction::Read || ours.contains(each));
    }
    let spell = |uses: &BTreeSet<Use>| format!("{text} {uses:?}");
    tally.compare(is_known.then(|| spell(&ours)).as_deref(), Some(&spell(&theirs)), || {
        format!("{words:08x?}")
    });
}
