//! Builds containers around the fixtures. The library's tests use this file too.

use std::io::{Cursor, Write};

use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::files::bytes;

/// An object file with these data sections.
pub fn object_file(format: BinaryFormat, sections: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = Object::new(format, Architecture::X86_64, Endianness::Little);
    for (name, content) in sections {
        let section =
            file.add_section(Vec::new(), name.as_bytes().to_vec(), SectionKind::ReadOnlyData);
        file.append_section_data(section, content, 8);
    }
    file.write().unwrap()
}

pub fn elf(sections: &[(&str, &[u8])]) -> Vec<u8> {
    object_file(BinaryFormat::Elf, sections)
}

pub fn zip(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        writer.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn wheel(members: &[(&str, &[u8])]) -> Vec<u8> {
    zip(CompressionMethod::Deflated, members)
}

/// In the format that an extension names.
pub fn compressed(extension: &str, content: &[u8]) -> Vec<u8> {
    let mut reader: Box<dyn std::io::Read> = match extension {
        "gz" => Box::new(flate2::read::GzEncoder::new(content, flate2::Compression::fast())),
        "xz" => Box::new(liblzma::read::XzEncoder::new(content, 1)),
        "bz2" => Box::new(bzip2::read::BzEncoder::new(content, bzip2::Compression::fast())),
        "zst" => Box::new(zstd::stream::read::Encoder::new(content, 1).unwrap()),
        _ => panic!("{extension} is no compression"),
    };
    let mut packed = Vec::new();
    reader.read_to_end(&mut packed).unwrap();
    packed
}

/// `plain.hipfb` under a `CCOB` header. The hash is left as zeros.
pub fn compressed_bundle(version: u16, is_zstd: bool) -> Vec<u8> {
    let plain = bytes("amd/plain.hipfb");
    let data = if is_zstd {
        // Without a known size, the frame asks for the whole window: 256 MiB.
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(28).unwrap();
        encoder.write_all(&plain).unwrap();
        encoder.finish().unwrap()
    } else {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
        encoder.write_all(&plain).unwrap();
        encoder.finish().unwrap()
    };
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().to_vec(),
        2 => [data.len() + 24, plain.len()].map(|len| (len as u32).to_le_bytes()).concat(),
        _ => [data.len() + 32, plain.len()].map(|len| (len as u64).to_le_bytes()).concat(),
    };
    [b"CCOB", &version.to_le_bytes()[..], &[is_zstd.into(), 0], &sizes, &[0; 8], &data].concat()
}
