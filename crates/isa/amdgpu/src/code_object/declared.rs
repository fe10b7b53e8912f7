//! What a kernel declares, as the model has it. A source text and its code object share this.

use isascope_amdgpu_source::{Allocation, Resources};
use isascope_model::{BlockShape, Descriptor, DynamicShared, Gfx, Kernel};

pub(crate) fn fill(kernel: &mut Kernel, declared: Resources) {
    let count = |value: Option<u64>| u32::try_from(value?).ok();
    let resources = &mut kernel.resources;
    resources.registers = count(declared.vgpr_count);
    resources.sgprs = count(declared.sgpr_count);
    resources.agprs = count(declared.agpr_count);
    resources.vgpr_spills = count(declared.vgpr_spill_count);
    resources.sgpr_spills = count(declared.sgpr_spill_count);
    resources.spills =
        declared.vgpr_spill_count.max(declared.sgpr_spill_count).map(|most| most > 0);
    resources.all_spill_bytes = crate::spills::bytes(resources);
    resources.shared_bytes = declared.group_segment_fixed_size;
    resources.scratch_bytes = declared.private_segment_fixed_size;
    resources.stack_bytes =
        resources.scratch_bytes.filter(|_| declared.uses_dynamic_stack != Some(true));
    let required =
        declared.reqd_workgroup_size.map(|sizes| sizes.into_iter().fold(1, u64::saturating_mul));
    kernel.required_threads = count(required).filter(|&threads| threads > 0);
    kernel.required_block = declared.reqd_workgroup_size.and_then(BlockShape::new);
    kernel.launch_sizes_offset = count(declared.launch_sizes_offset);
    kernel.max_threads = count(declared.max_flat_workgroup_size).filter(|&threads| threads > 0);
    kernel.arguments = declared.arguments;
    kernel.parameter_bytes = kernel.argument_bytes();
    kernel.gaps.dynamic_shared = match declared.has_dynamic_lds {
        true => DynamicShared::Likely,
        false if declared.is_shader => DynamicShared::Unused,
        false => DynamicShared::Open,
    };
}

/// The descriptor that an assembler would write.
pub(crate) fn descriptor(declared: &Resources, gfx: Gfx, wave_size: u8) -> Option<Descriptor> {
    let Allocation { vgprs, sgprs, is_encoded, accum_offset, is_wgp_mode } =
        declared.allocation.filter(|_| gfx.is_known())?;
    let new = if is_encoded { Descriptor::from_fields } else { Descriptor::new };
    let mut descriptor = new(gfx, wave_size, vgprs, sgprs);
    descriptor.accum_offset = accum_offset.and_then(|offset| offset.try_into().ok());
    descriptor.is_wgp_mode &= is_wgp_mode != Some(false);
    descriptor.has_metadata = declared.arguments.is_some() || declared.is_shader;
    Some(descriptor)
}
