//! Builds the containers and packages that only these tests need.

use std::io::Write;

use zip::CompressionMethod;

use crate::build::{compressed, wheel, zip};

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

pub fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        builder.append_data(&mut header, name, *content).unwrap();
    }
    builder.into_inner().unwrap()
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
