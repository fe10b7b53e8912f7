//! The kernels in AMD's metadata: MessagePack in a code object from v3 on, and otherwise YAML.
//!
//! YAML is first turned into MessagePack, as an assembler does, so there is one reader for both.

mod hsa;
mod pal;
mod reader;
#[cfg(test)]
mod tests;
mod yaml;

use saphyr_parser::ScanError;

pub use self::hsa::Kernel;
use self::reader::Reader;

/// Gives `add` each kernel of a code object's note. The error is the offset at which that is broken.
pub fn read_message_pack(note: &[u8], add: &mut impl FnMut(Kernel)) -> Result<(), usize> {
    let mut reader = Reader { rest: note };
    let whole = reader.map(|key, reader| match key.bytes() {
        b"amdhsa.kernels" | b"Kernels" => reader.list(|reader| hsa::read(reader).map(&mut *add)),
        b"amdpal.pipelines" => reader.list(|reader| pal::read(reader, add)),
        _ => reader.value().map(drop),
    });
    whole.ok_or(note.len() - reader.rest.len())
}

/// Gives `add` each kernel of all the documents in a text, or none if it is malformed.
pub fn read_yaml(text: &str, add: &mut impl FnMut(Kernel)) -> Result<(), ScanError> {
    for document in yaml::to_message_pack(text)? {
        // What was just written is whole.
        let _ = read_message_pack(&document, add);
    }
    Ok(())
}
