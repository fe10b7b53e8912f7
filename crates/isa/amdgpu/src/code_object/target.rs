//! The target of a code object, from its header's flags or an old note.

use isascope_model::Gfx;
use object::LittleEndian as LE;

use super::elf::{Elf, Note, array_at};
use crate::Error;

const NT_AMD_HSA_ISA_VERSION: u32 = 3;

pub(super) fn read(elf: &Elf<'_>, notes: &[Note<'_>]) -> Result<Gfx, Error> {
    let flags = elf.flags();
    // Before version 2 had a processor in its flags, their lowest bits were features.
    if flags & 0xff < 0x20 {
        let is_isa =
            |note: &&Note| (note.name(), note.n_type(LE).0) == (b"AMD", NT_AMD_HSA_ISA_VERSION);
        return (notes.iter().find(is_isa).and_then(|note| from_isa_version(note.desc())))
            .ok_or_else(|| Error::Corrupt("it names no target; build it with -mcpu".to_owned()));
    }
    let mut gfx = Gfx::from_elf_number(flags as u8);
    (gfx.xnack, gfx.sramecc) = if elf.version() >= Some(4) {
        let setting = |shift: u32| (flags >> shift & 2 != 0).then_some(flags >> shift & 1 != 0);
        (setting(8), setting(10))
    } else {
        // A clear bit does not tell "off" from "not supported".
        let setting = |bit: u32| (flags >> bit & 1 != 0).then_some(true);
        (setting(8), setting(9))
    };
    Ok(gfx)
}

fn from_isa_version(note: &[u8]) -> Option<Gfx> {
    let field = |offset| array_at(note, offset).map(u32::from_le_bytes);
    let (major, minor, stepping) = (field(4)?, field(8)?, field(12)?);
    isascope_amdgpu_source::target::parse(&format!("gfx{major}{minor}{stepping:x}"))
}
