//! What a source text declares, as the model's kernels.

use isascope_amdgpu_source::{self as source, settings};
use isascope_model::{Gfx, Kernel, Kind, Setting};

use crate::code_object::declared::{descriptor, fill};

/// A kernel with the same facts as that of the assembled code object. `gfx` is `None` if it was guessed.
pub(super) fn describe(
    function: &source::Function,
    section: &source::Section,
    gfx: Option<Gfx>,
) -> Kernel {
    let mut kernel = Kernel::new(function.name.clone().unwrap_or_default(), Kind::Assembly, None);
    kernel.is_entry = function.name.is_some().then_some(function.is_kernel);
    let mut declared = function.resources.clone();
    // A descriptor has zero for what it leaves out.
    if function.is_kernel {
        declared.group_segment_fixed_size.get_or_insert(0);
        declared.private_segment_fixed_size.get_or_insert(0);
    }
    fill(&mut kernel, declared);
    // The length of an instruction that was not encoded is not known.
    let is_unknown = |item: &source::Item| matches!(item.kind, source::ItemKind::Unknown { .. });
    let is_exact = !section.items[function.items.clone()].iter().any(is_unknown);
    kernel.resources.code_bytes = is_exact.then_some(function.bytes.len() as u64);
    let size = function.wave_size.filter(|size| matches!(size, 32 | 64)).map(|size| size as u8);
    if let Some(gfx) = gfx {
        kernel.wave_size = gfx.fixed_wave_size().or(size);
        kernel.descriptor =
            kernel.wave_size.and_then(|it| descriptor(&function.resources, gfx, it));
        kernel.supplied = function.resources.supplied;
    } else {
        kernel.wave_size = function.resources.wavefront_size.and(size);
    }
    kernel
}

/// What a kernel's descriptor and metadata say of its modes and its launch.
pub(super) fn settings(declared: &source::Resources, gfx: Gfx) -> Vec<Setting> {
    let modes = declared.supplied.map(|_| settings::of_directives(gfx, &declared.directives));
    let shapes = (declared.arguments.as_ref())
        .map(|_| settings::of_shapes(declared.reqd_workgroup_size, declared.cluster_dims));
    modes.into_iter().flatten().chain(shapes.into_iter().flatten()).collect()
}
