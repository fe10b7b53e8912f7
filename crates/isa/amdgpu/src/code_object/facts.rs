//! Joins what symbols, descriptors and metadata say about each function.

use isascope_model::{Arch, Argument, Descriptor, DynamicShared, Gfx, Kernel, Kind};
use rustc_hash::FxHashMap;

use super::elf::Note;
use super::symbols::{Descriptors, Role};
use super::{Function, descriptor, metadata, metadata_v2};
use crate::Error;

const NT_AMD_HSA_METADATA: u32 = 10;
const NT_AMDGPU_METADATA: u32 = 32;

/// The block that a kernel requires, and its cluster.
pub(super) type Shapes = [Option<[u64; 3]>; 2];

/// What one source says about a kernel.
#[derive(Debug, Default)]
pub(super) struct Facts {
    pub(super) vgprs: Option<u64>,
    pub(super) sgprs: Option<u64>,
    pub(super) agprs: Option<u64>,
    pub(super) vgpr_spills: Option<u64>,
    pub(super) sgpr_spills: Option<u64>,
    pub(super) shared_bytes: Option<u64>,
    pub(super) scratch_bytes: Option<u64>,
    pub(super) has_dynamic_stack: bool,
    pub(super) wave_size: Option<u64>,
    pub(super) max_threads: Option<u64>,
    pub(super) required_threads: Option<u64>,
    pub(super) shapes: Shapes,
    /// Whether the runtime passes it the size of its dynamic LDS.
    pub(super) has_dynamic_lds: bool,
    /// Set for a shader of PAL's, which has no descriptor.
    pub(super) shader: Option<Box<isascope_amdgpu_source::Resources>>,
    pub(super) arguments: Option<Vec<Argument>>,
    pub(super) settings: Option<descriptor::Settings>,
}

/// A kernel for each function, whose header and wave size are filled in too.
pub(super) fn describe(
    image: &[u8],
    gfx: Gfx,
    functions: &mut [Function],
    roles: &[Role],
    descriptors: &Descriptors<'_>,
    notes: &[Note<'_>],
) -> Result<Vec<Kernel>, Error> {
    let mut declared = read_metadata(functions, notes)?;
    let mut kernels = Vec::with_capacity(functions.len());
    for ((function, &role), declared) in functions.iter_mut().zip(roles).zip(&mut declared) {
        let hardware = if role == Role::HeadedKernel {
            let header = image[function.padded.clone()].first_chunk().ok_or_else(|| {
                Error::Corrupt(format!("{} is shorter than a kernel's header", function.name))
            })?;
            function.header_bytes = descriptor::HEADER_BYTES;
            function.code.end = function.code.end.max(function.code.start + function.header_bytes);
            Some(descriptor::read_header(header))
        } else {
            descriptors.get(function.name.as_bytes()).copied().map(descriptor::read)
        };
        let mut kernel = Kernel::new(function.name.clone(), Kind::Hsaco, Some(Arch::Gfx(gfx)));
        kernel.is_entry = (role != Role::Label).then(|| hardware.is_some() || declared.is_some());
        kernel.resources.code_bytes = Some((function.code.len() - function.header_bytes) as u64);
        let (has_metadata, hardware) = (declared.is_some(), hardware.unwrap_or_default());
        let mut declared = declared.take().unwrap_or_default();
        let shader = declared.shader.take();
        function.words = hardware.settings.map(descriptor::Settings::words);
        function.shapes = has_metadata.then_some(declared.shapes);
        fill(&mut kernel, declared, &hardware);
        kernel.wave_size = gfx.fixed_wave_size().or(kernel.wave_size);
        if let Some(shader) = shader {
            kernel.gaps.dynamic_shared = DynamicShared::Unused;
            kernel.descriptor =
                kernel.wave_size.and_then(|size| crate::assembly::descriptor(&shader, gfx, size));
        }
        if let (Some(settings), Some(size), true) =
            (hardware.settings, kernel.wave_size, gfx.is_known())
        {
            kernel.descriptor = Some(Descriptor { has_metadata, ..settings.decode(gfx, size) });
            kernel.supplied = settings.supplied(gfx);
        }
        kernels.push(kernel);
    }
    // A function runs with the wave size of the kernels that call it.
    let mut sizes = kernels.iter().filter_map(|kernel| kernel.wave_size);
    let common = sizes.next().filter(|&first| sizes.all(|size| size == first));
    for (kernel, function) in kernels.iter_mut().zip(functions) {
        kernel.wave_size = kernel.wave_size.or(common);
        function.wave_size = kernel.wave_size;
    }
    Ok(kernels)
}

/// What the metadata says about each function.
fn read_metadata(functions: &[Function], notes: &[Note<'_>]) -> Result<Vec<Option<Facts>>, Error> {
    let names = functions.iter().map(|function| function.name.as_bytes());
    let by_name: FxHashMap<&[u8], usize> = names.zip(0..).collect();
    let mut declared = Vec::from_iter(functions.iter().map(|_| None));
    let mut add = |names: [&[u8]; 2], facts| {
        let mut given = names.into_iter().filter(|name| !name.is_empty());
        if let Some(&index) = given.find_map(|name| by_name.get(name)) {
            declared[index] = Some(facts);
        }
    };
    for note in notes {
        match (note.owner, note.kind) {
            (b"AMDGPU", NT_AMDGPU_METADATA) => metadata::read(note.content, &mut add)?,
            (b"AMD", NT_AMD_HSA_METADATA) => metadata_v2::read(note.content, &mut add)?,
            _ => {}
        }
    }
    Ok(declared)
}

/// The metadata has the last word, except on the wave size, which decides what the code means.
fn fill(kernel: &mut Kernel, declared: Facts, hardware: &Facts) {
    let count = |value: Option<u64>| u32::try_from(value?).ok();
    let resources = &mut kernel.resources;
    resources.registers = count(declared.vgprs.or(hardware.vgprs));
    resources.sgprs = count(declared.sgprs.or(hardware.sgprs));
    resources.agprs = count(declared.agprs);
    resources.vgpr_spills = count(declared.vgpr_spills);
    resources.sgpr_spills = count(declared.sgpr_spills);
    resources.spills = declared.vgpr_spills.max(declared.sgpr_spills).map(|most| most > 0);
    resources.all_spill_bytes = crate::spills::bytes(resources);
    resources.shared_bytes = declared.shared_bytes.or(hardware.shared_bytes);
    resources.scratch_bytes = declared.scratch_bytes.or(hardware.scratch_bytes);
    let has_dynamic_stack = declared.has_dynamic_stack || hardware.has_dynamic_stack;
    resources.stack_bytes = resources.scratch_bytes.filter(|_| !has_dynamic_stack);
    let mut sizes = [hardware.wave_size, declared.wave_size].into_iter().flatten();
    kernel.wave_size = sizes.find(|size| matches!(size, 32 | 64)).map(|size| size as u8);
    kernel.max_threads = count(declared.max_threads).filter(|&threads| threads > 0);
    kernel.required_threads = count(declared.required_threads).filter(|&threads| threads > 0);
    kernel.arguments = declared.arguments;
    kernel.parameter_bytes = kernel.argument_bytes();
    kernel.gaps.dynamic_shared =
        if declared.has_dynamic_lds { DynamicShared::Likely } else { DynamicShared::Open };
}
