//! What a source text declares, as the model's kernels.

use isascope_amdgpu_source as source;
use isascope_model::{Argument, Descriptor, DynamicShared, Gfx, Kernel, Kind, Setting};

use crate::usage::is_dynamic_lds;

/// A kernel with the same facts as that of the assembled code object.
pub(super) fn describe(function: &source::Function, section: &source::Section) -> Kernel {
    let declared = &function.resources;
    let count = |value: Option<u64>| u32::try_from(value?).ok();
    let mut kernel = Kernel::new(function.name.clone().unwrap_or_default(), Kind::Assembly, None);
    kernel.is_entry = function.name.is_some().then_some(function.is_kernel);

    let resources = &mut kernel.resources;
    resources.registers = count(declared.vgpr_count);
    resources.sgprs = count(declared.sgpr_count);
    resources.agprs = count(declared.agpr_count);
    resources.vgpr_spills = count(declared.vgpr_spill_count);
    resources.sgpr_spills = count(declared.sgpr_spill_count);
    resources.spills =
        declared.vgpr_spill_count.max(declared.sgpr_spill_count).map(|most| most > 0);
    resources.all_spill_bytes = crate::spills::bytes(resources);
    // A descriptor has zero for what it leaves out.
    let default = function.is_kernel.then_some(0);
    resources.shared_bytes = declared.group_segment_fixed_size.or(default);
    resources.scratch_bytes = declared.private_segment_fixed_size.or(default);
    resources.stack_bytes =
        resources.scratch_bytes.filter(|_| declared.uses_dynamic_stack != Some(true));
    // The length of an instruction that was not encoded is not known.
    let is_unknown = |item: &source::Item| matches!(item.kind, source::ItemKind::Unknown { .. });
    let is_exact = !section.items[function.items.clone()].iter().any(is_unknown);
    resources.code_bytes = is_exact.then_some(function.bytes.len() as u64);

    let required =
        declared.reqd_workgroup_size.map(|sizes| sizes.into_iter().fold(1, u64::saturating_mul));
    kernel.required_threads = count(required).filter(|&threads| threads > 0);
    kernel.max_threads = count(declared.max_flat_workgroup_size).filter(|&threads| threads > 0);
    kernel.wave_size =
        function.wave_size.filter(|size| matches!(size, 32 | 64)).map(|size| size as u8);
    kernel.arguments =
        has_metadata(declared).then(|| declared.arguments.iter().filter_map(visible).collect());
    kernel.parameter_bytes = kernel.argument_bytes();
    let is_dynamic = |it: &source::Argument| {
        it.value_kind.as_ref().is_some_and(|kind| is_dynamic_lds(kind.as_bytes()))
    };
    kernel.gaps.dynamic_shared = match declared.arguments.iter().any(is_dynamic) {
        true => DynamicShared::Likely,
        false if declared.is_shader => DynamicShared::Unused,
        false => DynamicShared::Open,
    };
    kernel
}

/// What a kernel's descriptor and metadata say of its modes and its launch.
pub(super) fn settings(declared: &source::Resources, gfx: Gfx) -> Vec<Setting> {
    let modes = declared.inputs.map(|_| crate::settings::of_directives(gfx, &declared.directives));
    let shapes = has_metadata(declared)
        .then(|| crate::settings::of_shapes(declared.reqd_workgroup_size, declared.cluster_dims));
    modes.into_iter().flatten().chain(shapes.into_iter().flatten()).collect()
}

/// Only the metadata has arguments, and it must give the most threads.
fn has_metadata(declared: &source::Resources) -> bool {
    !declared.arguments.is_empty() || declared.max_flat_workgroup_size.is_some()
}

/// The descriptor that an assembler would write.
pub(crate) fn descriptor(
    declared: &source::Resources,
    gfx: Gfx,
    wave_size: u8,
) -> Option<Descriptor> {
    let (mut descriptor, is_wgp_mode) = match declared.allocation.filter(|_| gfx.is_known())? {
        source::Allocation::Counted { vgprs, sgprs, accum_offset, is_wgp_mode } => {
            let accum_offset = accum_offset.and_then(|offset| offset.try_into().ok());
            (
                Descriptor { accum_offset, ..Descriptor::new(gfx, wave_size, vgprs, sgprs) },
                is_wgp_mode,
            )
        }
        source::Allocation::Encoded { vgprs, sgprs, is_wgp_mode } => {
            (Descriptor::from_fields(gfx, wave_size, vgprs, sgprs), is_wgp_mode)
        }
    };
    descriptor.is_wgp_mode &= is_wgp_mode != Some(false);
    descriptor.has_metadata = has_metadata(declared) || declared.is_shader;
    Some(descriptor)
}

/// An argument, unless it is one that the runtime passes.
fn visible(argument: &source::Argument) -> Option<Argument> {
    let kind = argument.value_kind.as_deref().unwrap_or_default();
    let is_hidden = kind.starts_with("hidden_") || kind.starts_with("Hidden");
    let (offset, size) = argument.offset.zip(argument.size).filter(|_| !is_hidden)?;
    Some(Argument { name: argument.name.clone().filter(|name| !name.is_empty()), offset, size })
}
