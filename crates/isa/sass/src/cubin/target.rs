//! A cubin's architecture, which each ELF ABI version records in its own way.

use isascope_model::{Arch, SmSuffix};

use super::attributes::{self, Attribute};
use super::elf::Elf;
use crate::Error;

/// The flags of ABI 7 that `cuobjdump` names, in its order.
const ABI7_FLAGS: [(u32, &str); 6] = [
    (0x100, "EF_CUDA_TEXMODE_UNIFIED"),
    (0x200, "EF_CUDA_TEXMODE_INDEPENDANT"),
    (0x400, "EF_CUDA_64BIT_ADDRESS"),
    (ABI7_ACCELERATORS, "EF_CUDA_ACCELERATORS"),
    (0x1000, "EF_CUDA_SW_FLAG_V2"),
    (0x2000, "EF_CUDA_SW_FLAG_V3"),
];
const ABI7_ACCELERATORS: u32 = 0x800;

/// How CUDA 12 marks the suffix `a` in ABI 8. CUDA 13 uses `.nv.compat` instead.
const ABI8_ACCELERATORS: u32 = 0x8;

/// A note's header and its owner, `NVIDIA Corp`.
const NOTE_HEADER_BYTES: usize = 24;

/// The architecture, and the names of the header's flags.
pub(super) fn read(elf: &Elf<'_>) -> Result<(Arch, String), Error> {
    let flags = elf.flags();
    let [low, middle, high, _] = flags.to_le_bytes().map(u16::from);
    let (number, virtual_number, is_specific, mut names) = match elf.abi_version() {
        ..=7 => {
            let names =
                ABI7_FLAGS.iter().filter(|flag| flags & flag.0 != 0).map(|flag| flag.1.to_owned());
            (low, high, flags & ABI7_ACCELERATORS != 0, names.collect())
        }
        8 => {
            let is_specific = flags & ABI8_ACCELERATORS != 0 || has_accelerator_attribute(elf)?;
            let names = Vec::from_iter(is_specific.then(|| "EF_CUDA_ACCELERATORS".to_owned()));
            (middle, noted_virtual_number(elf)?.unwrap_or(middle), is_specific, names)
        }
        newer => return Err(Error::Corrupt(format!("ELF ABI version {newer} is not known"))),
    };
    if number < 10 {
        return Err(Error::Corrupt(format!("the ELF flags {flags:#x} name no architecture")));
    }
    let suffix = match is_specific {
        true => SmSuffix::Specific,
        false if was_compiled_for_family(elf, number)? => SmSuffix::Family,
        false => SmSuffix::None,
    };
    names.push(format!("EF_CUDA_SM{number} EF_CUDA_VIRTUAL_SM(EF_CUDA_SM{virtual_number})"));
    Ok((Arch::Sm { number, suffix }, names.join(" ")))
}

fn has_accelerator_attribute(elf: &Elf<'_>) -> Result<bool, Error> {
    for record in attributes::records(elf.data_named(b".nv.compat")?) {
        let record = record?;
        if record.attribute == Attribute::COMPAT_CUDA_ACCELERATOR_TARGET {
            return Ok(record.value.first() == Some(&1));
        }
    }
    Ok(false)
}

/// The note holds its version, then the SM number of the PTX. CUDA 12 calls it `cuver`.
fn noted_virtual_number(elf: &Elf<'_>) -> Result<Option<u16>, Error> {
    let notes = [elf.data_named(b".note.nv.cuinfo")?, elf.data_named(b".note.nv.cuver")?];
    let field = notes.iter().find_map(|note| note.get(NOTE_HEADER_BYTES + 2..)?.first_chunk());
    Ok(field.copied().map(u16::from_le_bytes))
}

/// The only trace of the suffix `f` is the compiler's command line.
fn was_compiled_for_family(elf: &Elf<'_>, number: u16) -> Result<bool, Error> {
    let option = format!("-arch sm_{number}f");
    Ok(memchr::memmem::find(elf.data_named(b".note.nv.tkinfo")?, option.as_bytes()).is_some())
}
