//! What the hardware is told about a kernel: its descriptor, or version 2's `amd_kernel_code_t`.

use isascope_amdgpu_source::Resources;
use isascope_amdgpu_source::settings::Words;
use isascope_model::target::Feature;
use isascope_model::{Descriptor, Enabled, Gfx, Supplied};

use super::elf::array_at;

/// The size of a kernel descriptor.
pub(super) const BYTES: usize = 64;

/// The size of `amd_kernel_code_t`.
pub(super) const HEADER_BYTES: usize = 256;

fn u16_at(bytes: &[u8], offset: usize) -> u64 {
    array_at(bytes, offset).map_or(0, u16::from_le_bytes).into()
}

fn u32_at(bytes: &[u8], offset: usize) -> u64 {
    array_at(bytes, offset).map_or(0, u32::from_le_bytes).into()
}

/// The words that the hardware's registers of these names are set to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    rsrc1: u64,
    rsrc2: u64,
    rsrc3: Option<u64>,
    /// Its properties, and above them its preload.
    properties: u64,
}

impl Settings {
    fn read(bytes: &[u8], rsrc3: Option<u64>) -> Self {
        let word = |offset| u32_at(bytes, offset);
        Self { rsrc1: word(48), rsrc2: word(52), rsrc3, properties: word(56) }
    }

    /// Version 2's header has other flags where a descriptor has its preload.
    pub(super) fn words(self) -> Words {
        let preload = self.rsrc3.map_or(0, |_| self.properties >> 16);
        [self.rsrc1, self.rsrc2, self.rsrc3.unwrap_or(0), self.properties, preload]
            .map(|it| it as u32)
    }

    /// Not read from version 2's header, as its text is not either.
    pub(super) fn supplied(self, gfx: Gfx) -> Option<Supplied> {
        let user_bits = if gfx.has(Feature::WideDescriptor) { 63 } else { 31 };
        let enabled = Enabled {
            user: self.properties as u8 & 127,
            preloaded: (self.properties >> 16) as u8 & 127,
            preload_offset: (self.properties >> 23) as u16,
            user_sgprs: (self.rsrc2 >> 1 & user_bits) as u8,
            system: (self.rsrc2 >> 7 & 15) as u8,
            dimensions: (self.rsrc2 >> 11 & 3) as u8 + 1,
        };
        self.rsrc3.map(|_| Supplied::new(gfx, enabled, self.rsrc2 & 1 == 1))
    }

    pub(super) fn decode(self, gfx: Gfx, wave_size: u8) -> Descriptor {
        const WGP_MODE: u64 = 1 << 29;
        let mut descriptor =
            Descriptor::from_fields(gfx, wave_size, self.rsrc1 & 63, self.rsrc1 >> 6 & 15);
        descriptor.is_wgp_mode &= self.rsrc1 & WGP_MODE != 0;
        let rsrc3 = self.rsrc3.filter(|_| gfx.has_unified_registers());
        descriptor.accum_offset = rsrc3.map(|word| (word as u32 % 64 + 1) * 4);
        descriptor
    }
}

/// Adds to what the metadata says. That has the last word, except on the wave size, which decides
/// what the code means. A descriptor has no exact register counts: only the blocks that are allocated.
pub(super) fn read(descriptor: &[u8; BYTES], own: &mut Resources) -> Settings {
    const WAVE32: u64 = 1 << 10;
    const DYNAMIC_STACK: u64 = 1 << 11;
    let settings = Settings::read(descriptor, Some(u32_at(descriptor, 44)));
    own.group_segment_fixed_size.get_or_insert(u32_at(descriptor, 0));
    own.private_segment_fixed_size.get_or_insert(u32_at(descriptor, 4));
    own.wavefront_size = Some(if settings.properties & WAVE32 != 0 { 32 } else { 64 });
    *own.uses_dynamic_stack.get_or_insert(false) |= settings.properties & DYNAMIC_STACK != 0;
    settings
}

/// The same for version 2's header.
pub(super) fn read_header(header: &[u8; HEADER_BYTES], own: &mut Resources) -> Settings {
    const DYNAMIC_CALL_STACK: u64 = 1 << 20;
    let settings = Settings::read(header, None);
    *own.uses_dynamic_stack.get_or_insert(false) |= settings.properties & DYNAMIC_CALL_STACK != 0;
    own.private_segment_fixed_size.get_or_insert(u32_at(header, 60));
    own.group_segment_fixed_size.get_or_insert(u32_at(header, 64));
    own.sgpr_count.get_or_insert(u16_at(header, 84));
    own.vgpr_count.get_or_insert(u16_at(header, 86));
    own.wavefront_size =
        matches!(header[103], 5 | 6).then(|| 1 << header[103]).or(own.wavefront_size);
    settings
}
