//! Containers built here byte by byte, after Clang's "Offload Bundler" and each format's own library.

use std::io::{Cursor, Write};

use isascope_containers::{Cause, Part, Walk, shared_utf8};
use isascope_model::{Extent, Kind};

const PTX: &[u8] = b".version 8.0\n.target sm_90\n.entry k() { ret; }\n";

/// An entry for the host, and one of bitcode for each target.
fn bundle(targets: &[&str]) -> Vec<u8> {
    let ids = targets.iter().map(|it| format!("hipv4-amdgcn-amd-amdhsa--{it}"));
    let ids = Vec::from_iter(["host-x86_64-linux".to_owned()].into_iter().chain(ids));
    let mut bytes = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &(ids.len() as u64).to_le_bytes()].concat();
    for (id, start) in ids.iter().zip((512..).step_by(16)) {
        bytes.extend([start, 4, id.len() as u64].map(u64::to_le_bytes).as_flattened());
        bytes.extend(id.as_bytes());
    }
    for start in (512..).step_by(16).take(ids.len()) {
        bytes.resize(start, 0);
        bytes.extend(b"BC\xc0\xde");
    }
    bytes
}

fn tarred(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, path, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in members {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_origin_leads_through_every_container() {
    let tar = tarred(&[("k.hipfb", &bundle(&["gfx942", "gfx90a:xnack-"])), ("README", b"hello")]);
    let zip = zipped(&[("a.tar.zst", &zstd::encode_all(&tar[..], 1).unwrap()), ("k.ptx", PTX)]);
    let found = Walk::bytes("w.whl", zip).map(Result::unwrap);
    let found =
        found.map(|it| (it.origin.to_string(), it.kind, it.arch().map(|it| it.to_string())));
    let entry = |number, arch: &str| {
        (
            format!("w.whl > a.tar.zst > k.hipfb > entry {number}"),
            Kind::Bitcode,
            Some(arch.to_owned()),
        )
    };
    let ptx = ("w.whl > k.ptx".to_owned(), Kind::Ptx, None);
    assert_eq!(Vec::from_iter(found), [entry(1, "gfx942"), entry(2, "gfx90a:xnack-"), ptx]);
}

#[test]
fn either_archive_gives_a_member_the_launch_beside_it() {
    let members = [("c/k.ptx", PTX), ("c/k.json", br#"{"num_warps": 8}"#)];
    for archive in [tarred(&members), zipped(&members)] {
        let object = Walk::bytes("cache", archive).next().unwrap().unwrap();
        assert_eq!(object.launch.unwrap().warps, Some(8));
    }
}

#[test]
fn a_bundle_that_is_cut_anywhere_gives_an_error_and_its_bytes_add_up() {
    let whole = bundle(&["gfx942", "gfx950"]);
    for len in 24..=whole.len() {
        let (mut counted, mut has_error) = (0, false);
        for part in Walk::bytes("k", whole[..len].to_vec()).parts() {
            match part {
                Ok(Part::Object(it)) => {
                    counted += it.storage.header_bytes
                        + it.storage.payload_bytes
                        + it.storage.padding_bytes
                }
                Ok(Part::Extent(Extent::Overhead(_, bytes))) => counted += bytes,
                Ok(_) => {}
                Err(_) => has_error = true,
            }
        }
        assert_eq!((counted, has_error), (len as u64, len < whole.len()));
    }
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| (0..depth).fold(PTX.to_vec(), |inner, _| tarred(&[("inner", &inner)]));
    let first = |depth| Walk::bytes("outer", nested(depth)).next().unwrap();
    assert_eq!(*first(8).unwrap().unpack().unwrap(), *PTX);
    assert!(matches!(first(9).unwrap_err().cause, Cause::TooDeep));
}

#[test]
fn a_byte_order_mark_says_how_text_is_read() {
    let saved: [&[u8]; 4] =
        [b"a\xc3\xa9", b"\xef\xbb\xbfa\xc3\xa9", b"\xff\xfea\0\xe9\0", b"\xfe\xff\0a\0\xe9"];
    for bytes in saved {
        assert_eq!(*shared_utf8(&bytes.to_vec().into()), *"aé".as_bytes());
    }
    assert_eq!(*shared_utf8(&b"\xe9".to_vec().into()), *b"\xe9");
}
