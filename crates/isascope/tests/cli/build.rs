//! Builds containers around the fixtures.

use std::io::{Cursor, Write};

use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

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

/// A 64-bit Windows image with one section, whose name the format cuts to eight characters.
pub fn pe(name: &str, content: &[u8]) -> Vec<u8> {
    const SIGNATURE: usize = 0x40;
    const OPTIONAL_HEADER: usize = SIGNATURE + 24;
    const SECTION_HEADER: usize = OPTIONAL_HEADER + 112;
    const CONTENT: usize = 0x200;
    let padded = content.len().next_multiple_of(0x200);
    let mut image = vec![0; CONTENT + padded];
    let mut put = |at: usize, bytes: &[u8]| image[at..at + bytes.len()].copy_from_slice(bytes);
    put(0, b"MZ");
    put(0x3c, &[SIGNATURE as u8]);
    put(SIGNATURE, b"PE\0\0\x64\x86\x01\0");
    put(SIGNATURE + 20, &[112, 0, 0x22, 0x20]);
    put(OPTIONAL_HEADER, &0x20b_u16.to_le_bytes());
    put(SECTION_HEADER, &name.as_bytes()[..name.len().min(8)]);
    let fields = [content.len(), 0x1000, padded, CONTENT, 0, 0, 0, 0x4000_0040];
    put(SECTION_HEADER + 8, &fields.map(|field| (field as u32).to_le_bytes()).concat());
    put(CONTENT, content);
    image
}

/// A static library, in the format that `.a` and `.lib` share.
pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = b"!<arch>\n".to_vec();
    for (name, content) in members {
        writeln!(
            archive,
            "{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`",
            format!("{name}/"),
            0,
            0,
            0,
            644,
            content.len()
        )
        .unwrap();
        archive.extend_from_slice(content);
        archive.resize(archive.len().next_multiple_of(2), b'\n');
    }
    archive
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
