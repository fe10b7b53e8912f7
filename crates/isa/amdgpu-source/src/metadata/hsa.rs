//! A kernel in HSA's metadata, under the keys of code object v2 or of later ones. Each is optional.

use isascope_model::Argument;

use super::reader::{Reader, Value};
use crate::Resources;

/// A kernel that metadata describes.
#[derive(Debug, Default)]
pub struct Kernel {
    /// The symbol of its code, if that is given.
    pub symbol: Option<String>,
    /// Its name, which is usually the same.
    pub name: Option<String>,
    /// What it declares.
    pub resources: Resources,
}

pub(super) fn read(reader: &mut Reader) -> Option<Kernel> {
    let (mut kernel, mut arguments, mut end) = (Kernel::default(), Vec::new(), Some(0));
    let own = &mut kernel.resources;
    reader.map(|key, reader| {
        match key.bytes() {
            b".symbol" => {
                let stem = reader.value()?.bytes().strip_suffix(b".kd");
                kernel.symbol = stem.and_then(|stem| Value::Text(stem).string());
            }
            b".name" | b"Name" => kernel.name = reader.value()?.string(),
            b".args" | b"Args" => reader.list(|reader| {
                argument(reader, &mut end, own).map(|visible| arguments.extend(visible))
            })?,
            b"Attrs" => reader.map(|key, reader| resource(key, reader, own))?,
            b"CodeProps" => {
                // Code object v2 leaves out counts that are zero.
                (own.vgpr_spill_count, own.sgpr_spill_count) = (Some(0), Some(0));
                reader.map(|key, reader| resource(key, reader, own))?;
            }
            _ => resource(key, reader, own)?,
        }
        Some(())
    })?;
    own.arguments = Some(arguments);
    Some(kernel)
}

fn resource(key: Value, reader: &mut Reader, own: &mut Resources) -> Option<()> {
    let count = match key.bytes() {
        b".vgpr_count" | b"NumVGPRs" => &mut own.vgpr_count,
        b".agpr_count" => &mut own.agpr_count,
        b".sgpr_count" | b"NumSGPRs" => &mut own.sgpr_count,
        b".vgpr_spill_count" | b"NumSpilledVGPRs" => &mut own.vgpr_spill_count,
        b".sgpr_spill_count" | b"NumSpilledSGPRs" => &mut own.sgpr_spill_count,
        b".group_segment_fixed_size" | b"GroupSegmentFixedSize" => {
            &mut own.group_segment_fixed_size
        }
        b".private_segment_fixed_size" | b"PrivateSegmentFixedSize" => {
            &mut own.private_segment_fixed_size
        }
        b".max_flat_workgroup_size" | b"MaxFlatWorkGroupSize" => &mut own.max_flat_workgroup_size,
        other => {
            match other {
                b".reqd_workgroup_size" | b"ReqdWorkGroupSize" => {
                    own.reqd_workgroup_size = reader.shape()?
                }
                b".cluster_dims" => own.cluster_dims = reader.shape()?,
                b".uses_dynamic_stack" | b"IsDynamicCallStack" => {
                    own.uses_dynamic_stack = reader.value()?.flag()
                }
                b".wavefront_size" | b"WavefrontSize" => {
                    own.wavefront_size = reader.value()?.wave_size()
                }
                _ => _ = reader.value()?,
            }
            return Some(());
        }
    };
    reader.value().map(|value| *count = value.number())
}

/// The argument after those that `end` there, unless it is one that the runtime passes.
fn argument(
    reader: &mut Reader,
    end: &mut Option<u64>,
    own: &mut Resources,
) -> Option<Option<Argument>> {
    let (mut name, mut kind, mut offset, mut size) = (Value::Other, &[][..], None, None);
    reader.map(|key, reader| {
        let value = reader.value()?;
        match key.bytes() {
            b".name" | b"Name" => name = value,
            b".value_kind" | b"ValueKind" => kind = value.bytes(),
            b".size" | b"Size" => size = value.number(),
            b".offset" => offset = value.number(),
            b"Align" => offset = end.and_then(|end| end.checked_next_multiple_of(value.number()?)),
            _ => {}
        }
        Some(())
    })?;
    *end = offset.and_then(|offset| offset.checked_add(size?));
    own.has_dynamic_lds |= matches!(kind, b"hidden_dynamic_lds_size" | b"dynamic_shared_pointer");
    if kind == b"hidden_block_count_x" {
        own.launch_sizes_offset = offset;
    }
    let place =
        offset.zip(size).filter(|_| !kind.starts_with(b"hidden_") && !kind.starts_with(b"Hidden"));
    Some(place.map(|(offset, size)| Argument { name: name.string(), offset, size }))
}
