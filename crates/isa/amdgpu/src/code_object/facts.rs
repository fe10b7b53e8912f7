//! Joins what symbols, descriptors and metadata say about each function.

use isascope_amdgpu_source::{Resources, metadata};
use isascope_model::{Arch, Descriptor, Gfx, Kernel, Kind};
use object::LittleEndian as LE;
use rustc_hash::FxHashMap;

use super::elf::Note;
use super::symbols::{Descriptors, Function, Role};
use super::{declared, descriptor};
use crate::Error;

const NT_AMD_HSA_METADATA: u32 = 10;
const NT_AMDGPU_METADATA: u32 = 32;

/// A kernel for each function, whose header and wave size are filled in too.
pub(super) fn describe(
    image: &[u8],
    gfx: Gfx,
    functions: &mut [Function],
    descriptors: &Descriptors<'_>,
    notes: &[Note<'_>],
) -> Result<Vec<Kernel>, Error> {
    let declared = read_metadata(functions, notes)?;
    let mut kernels = Vec::with_capacity(functions.len());
    for (function, declared) in functions.iter_mut().zip(declared) {
        let (has_metadata, mut declared) = (declared.is_some(), declared.unwrap_or_default());
        let settings = if function.role == Role::HeadedKernel {
            let header = image[function.padded.clone()].first_chunk().ok_or_else(|| {
                Error::Corrupt(format!("{} is shorter than a kernel's header", function.name))
            })?;
            function.header_bytes = descriptor::HEADER_BYTES;
            function.code.end = function.code.end.max(function.code.start + function.header_bytes);
            Some(descriptor::read_header(header, &mut declared))
        } else {
            descriptors.get(function.name.as_bytes()).map(|it| descriptor::read(it, &mut declared))
        };
        let mut kernel = Kernel::new(function.name.clone(), Kind::Hsaco, Some(Arch::Gfx(gfx)));
        kernel.is_entry =
            (function.role != Role::Label).then_some(settings.is_some() || has_metadata);
        kernel.resources.code_bytes = Some((function.code.len() - function.header_bytes) as u64);
        function.words = settings.map(descriptor::Settings::words);
        function.shapes =
            has_metadata.then_some([declared.reqd_workgroup_size, declared.cluster_dims]);
        kernel.wave_size = gfx.fixed_wave_size().or(declared.wavefront_size.map(|size| size as u8));
        if let (Some(settings), Some(size), true) = (settings, kernel.wave_size, gfx.is_known()) {
            kernel.descriptor = Some(Descriptor { has_metadata, ..settings.decode(gfx, size) });
            kernel.supplied = settings.supplied(gfx);
        } else {
            // A shader of PAL's has none, and its metadata says what one would hold.
            kernel.descriptor =
                kernel.wave_size.and_then(|size| declared::descriptor(&declared, gfx, size));
        }
        declared::fill(&mut kernel, declared);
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
fn read_metadata(
    functions: &[Function],
    notes: &[Note<'_>],
) -> Result<Vec<Option<Resources>>, Error> {
    let names = functions.iter().map(|function| function.name.as_str());
    let by_name: FxHashMap<&str, usize> = names.zip(0..).collect();
    let mut declared = vec![None; functions.len()];
    let mut add = |kernel: metadata::Kernel| {
        let mut given = kernel.symbol.iter().chain(&kernel.name);
        if let Some(&index) = given.find_map(|name| by_name.get(name.as_str())) {
            declared[index] = Some(kernel.resources);
        }
    };
    let is_not = |form: String| Error::Corrupt(format!("its metadata is not {form}"));
    for note in notes {
        match (note.name(), note.n_type(LE).0) {
            (b"AMDGPU", NT_AMDGPU_METADATA) => {
                metadata::read_message_pack(note.desc(), &mut add)
                    .map_err(|offset| is_not(format!("MessagePack at byte {offset} of the note")))?
            }
            (b"AMD", NT_AMD_HSA_METADATA) => {
                let text = String::from_utf8_lossy(note.desc());
                metadata::read_yaml(text.trim_end_matches('\0'), &mut add)
                    .map_err(|error| is_not(format!("YAML: {error}")))?
            }
            _ => {}
        }
    }
    Ok(declared)
}
