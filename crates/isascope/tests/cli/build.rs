//! Builds containers around the fixtures.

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

pub fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        builder.append_data(&mut header, name, *content).unwrap();
    }
    builder.into_inner().unwrap()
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

pub const WRAPPERS: [&str; 11] =
    ["gz", "xz", "zst", "bz2", "tar", "tgz", "whl", "a", "conda", "deb", "docker"];

/// The name and the content of a file that holds another in one of [`WRAPPERS`].
pub fn wrapped(wrapper: &str, name: &str, content: &[u8]) -> (String, Vec<u8>) {
    use sha2::Digest;
    let in_tar = || tar(&[(&format!("usr/lib/{name}"), content), ("README", b"About it\n")]);
    let bytes = match wrapper {
        "tar" => in_tar(),
        "tgz" => compressed("gz", &in_tar()),
        "whl" => wheel(&[(&format!("pkg/{name}"), content)]),
        "a" => archive(&[(name, content)]),
        "conda" => zip(
            CompressionMethod::Stored,
            &[("metadata.json", b"{}"), ("pkg-k-1.tar.zst", &compressed("zst", &in_tar()))],
        ),
        "deb" => archive(&[
            ("debian-binary", b"2.0\n"),
            ("control.tar.gz", &compressed("gz", &tar(&[("control", b"Package: k\n")]))),
            ("data.tar.xz", &compressed("xz", &in_tar())),
        ]),
        "docker" => {
            let layer = compressed("gz", &in_tar());
            let digest = String::from_iter(
                sha2::Sha256::digest(&layer).iter().map(|it| format!("{it:02x}")),
            );
            let image =
                tar(&[(&format!("blobs/sha256/{digest}"), &layer), ("manifest.json", b"[]")]);
            return (format!("{name}.tar"), image);
        }
        _ => compressed(wrapper, content),
    };
    (format!("{name}.{wrapper}"), bytes)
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
