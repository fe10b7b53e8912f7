//! The MessagePack metadata of version 3 and later. Every key is optional.

use isascope_amdgpu_source::metadata::Node;
use isascope_amdgpu_source::pal;
use isascope_model::Argument;

use super::facts::Facts;
use super::msgpack::{Reader, Token};
use crate::Error;
use crate::usage::is_dynamic_lds;

/// Gives `add` each kernel's symbol and name, and its facts.
pub(super) fn read(note: &[u8], add: &mut impl FnMut([&[u8]; 2], Facts)) -> Result<(), Error> {
    let mut reader = Reader { rest: note };
    let whole = reader.map(|key, reader| match key {
        b"amdhsa.kernels" => {
            reader.array(|reader| kernel(reader).map(|(names, facts)| add(names, facts)))
        }
        b"amdpal.pipelines" => {
            let key = Node { text: "amdpal.pipelines".to_owned(), children: Vec::new() };
            let root = Node { text: String::new(), children: vec![key, tree(reader, 0)?] };
            pal::shaders(&root)
                .into_iter()
                .for_each(|it| add([it.label.as_bytes(), &[]], shader(it.resources)));
            Some(())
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
            b".args" => reader.array(|reader| argument(reader, &mut arguments, &mut facts))?,
            b".reqd_workgroup_size" => {
                facts.shapes[0] = shape(reader)?;
                facts.required_threads = facts.shapes[0].map(threads);
            }
            b".cluster_dims" => facts.shapes[1] = shape(reader)?,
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

fn shape(reader: &mut Reader<'_>) -> Option<Option<[u64; 3]>> {
    let mut sizes = Vec::new();
    reader.array(|reader| reader.value().map(|size| sizes.push(size.unsigned().unwrap_or(0))))?;
    Some(sizes.try_into().ok())
}

fn threads(shape: [u64; 3]) -> u64 {
    shape.into_iter().fold(1, u64::saturating_mul)
}

/// The next value as its YAML would be read, so that one reader serves PAL's text and binaries.
fn tree(reader: &mut Reader<'_>, depth: usize) -> Option<Node> {
    const MAX_DEPTH: usize = 6;
    let (text, len) = match if depth < MAX_DEPTH {
        reader.token()?
    } else {
        reader.value().map(|_| Token::Other)?
    } {
        Token::Unsigned(number) => (number.to_string(), 0),
        Token::Bool(flag) => (flag.to_string(), 0),
        Token::Text(text) => (String::from_utf8_lossy(text).into_owned(), 0),
        Token::Array(len) => (String::new(), len),
        Token::Map(len) => (String::new(), 2 * len),
        Token::Other => (String::new(), 0),
    };
    Some(Node { text, children: (0..len).map(|_| tree(reader, depth + 1)).collect::<Option<_>>()? })
}

fn shader(declared: isascope_amdgpu_source::Resources) -> Facts {
    Facts {
        vgprs: declared.vgpr_count,
        sgprs: declared.sgpr_count,
        shared_bytes: declared.group_segment_fixed_size,
        scratch_bytes: declared.private_segment_fixed_size,
        wave_size: declared.wavefront_size.map(u64::from),
        required_threads: declared.reqd_workgroup_size.map(threads),
        shapes: [declared.reqd_workgroup_size, None],
        shader: Some(Box::new(declared)),
        ..Facts::default()
    }
}

/// Adds an argument, unless it is one that the runtime passes.
fn argument(
    reader: &mut Reader<'_>,
    arguments: &mut Vec<Argument>,
    facts: &mut Facts,
) -> Option<()> {
    let (mut name, mut offset, mut size, mut is_hidden) = (&[][..], None, None, false);
    reader.map(|key, reader| {
        let value = reader.value()?;
        match key {
            b".name" => name = value.text(),
            b".offset" => offset = value.unsigned(),
            b".size" => size = value.unsigned(),
            b".value_kind" => {
                is_hidden = value.text().starts_with(b"hidden_");
                facts.has_dynamic_lds |= is_dynamic_lds(value.text());
            }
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
