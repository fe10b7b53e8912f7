//! The MessagePack metadata of version 3 and later. Every key is optional.

use isascope_model::Argument;

use super::facts::Facts;
use super::msgpack::{Reader, Token};
use crate::Error;

/// Gives `add` each kernel's symbol and name, and its facts.
pub(super) fn read(note: &[u8], add: &mut impl FnMut([&[u8]; 2], Facts)) -> Result<(), Error> {
    let mut reader = Reader { rest: note };
    let whole = reader.map(|key, reader| match key {
        b"amdhsa.kernels" => {
            reader.array(|reader| kernel(reader).map(|(names, facts)| add(names, facts)))
        }
        _ => reader.value().map(drop),
    });
    whole.ok_or_else(|| {
        let offset = note.len() - reader.rest.len();
        Error::Corrupt(format!("its metadata is not MessagePack at byte {offset} of the note"))
    })
}

fn kernel<'data>(reader: &mut Reader<'data>) -> Option<([&'data [u8]; 2], Facts)> {
    let (mut symbol, mut name, mut arguments) = (&[][..], &[][..], Vec::new());
    let mut facts = Facts::default();
    reader.map(|key, reader| {
        match key {
            b".args" => reader.array(|reader| argument(reader, &mut arguments))?,
            b".reqd_workgroup_size" => reader.array(|reader| {
                let size = reader.value()?.unsigned().unwrap_or(0);
                facts.required_threads =
                    Some(facts.required_threads.unwrap_or(1).saturating_mul(size));
                Some(())
            })?,
            _ => match (key, reader.value()?) {
                (b".symbol", value) => symbol = value.text(),
                (b".name", value) => name = value.text(),
                (b".uses_dynamic_stack", Token::Bool(is_used)) => facts.has_dynamic_stack = is_used,
                (b".vgpr_count", value) => facts.vgprs = value.unsigned(),
                (b".sgpr_count", value) => facts.sgprs = value.unsigned(),
                (b".agpr_count", value) => facts.agprs = value.unsigned(),
                (b".vgpr_spill_count", value) => facts.vgpr_spills = value.unsigned(),
                (b".sgpr_spill_count", value) => facts.sgpr_spills = value.unsigned(),
                (b".group_segment_fixed_size", value) => facts.shared_bytes = value.unsigned(),
                (b".private_segment_fixed_size", value) => facts.scratch_bytes = value.unsigned(),
                (b".wavefront_size", value) => facts.wave_size = value.unsigned(),
                (b".max_flat_workgroup_size", value) => facts.max_threads = value.unsigned(),
                _ => {}
            },
        }
        Some(())
    })?;
    facts.arguments = Some(arguments);
    Some(([symbol.strip_suffix(b".kd").unwrap_or(symbol), name], facts))
}

/// Adds an argument, unless it is one that the runtime passes.
fn argument(reader: &mut Reader<'_>, arguments: &mut Vec<Argument>) -> Option<()> {
    let (mut name, mut offset, mut size, mut is_hidden) = (&[][..], None, None, false);
    reader.map(|key, reader| {
        let value = reader.value()?;
        match key {
            b".name" => name = value.text(),
            b".offset" => offset = value.unsigned(),
            b".size" => size = value.unsigned(),
            b".value_kind" => is_hidden = value.text().starts_with(b"hidden_"),
            _ => {}
        }
        Some(())
    })?;
    if let (Some(offset), Some(size), false) = (offset, size, is_hidden) {
        let name = (!name.is_empty()).then(|| String::from_utf8_lossy(name).into_owned());
        arguments.push(Argument { name, offset, size });
    }
    Some(())
}
