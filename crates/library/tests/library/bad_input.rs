//! Bad input gets an error that names the file, the place and the cause.

use isascope_library::{Log, Reader};

use crate::build::{elf, wheel, zip};
use crate::files::{Scratch, assert_contains, bytes, find};
use crate::support::{listed, memory, refusal, told};
use crate::wrappers::{archive, pe};

/// The offsets of the fields of a fatbin's first entry.
const PAYLOAD_SIZE: usize = 16 + 8;
const UNPACKED_SIZE: usize = 16 + 56;

fn patched(name: &str, at: usize, value: u64) -> Vec<u8> {
    let mut content = bytes(name);
    content[at..at + 8].copy_from_slice(&value.to_le_bytes());
    content
}

/// The second member's directory entry claims the first member's bytes.
fn overlapping_zip(content: &[u8]) -> Vec<u8> {
    const COMPRESSED_SIZE: usize = 20;
    const HEADER_OFFSET: usize = 42;
    let mut file = zip(zip::CompressionMethod::Stored, &[("a", content), ("b", b"")]);
    let first = find(&file, b"PK\x01\x02");
    let second = first + 4 + find(&file[first + 4..], b"PK\x01\x02");
    for field in [COMPRESSED_SIZE, HEADER_OFFSET] {
        file.copy_within(first + field..first + field + 4, second + field);
    }
    file
}

#[test]
fn each_fault_is_named() {
    let cubin = bytes("calls.cubin");
    let library = elf(&[(".nv_fatbin", &bytes("size.fatbin"))]);
    let nested = (0..12).fold(cubin.clone(), |inner, _| wheel(&[("z", &inner)]));
    let cases = [
        (Vec::new(), "is empty"),
        (b"int main() {}".to_vec(), "no GPU code: not a cubin"),
        (elf(&[(".rodata", b"hello")]), "no GPU code in this host binary"),
        (wheel(&[("a.py", b"pass")]), "no GPU code in this zip file"),
        (cubin[..40].to_vec(), "truncated cubin: the ELF header"),
        (cubin[..2000].to_vec(), "truncated cubin: the section table"),
        (library[..300].to_vec(), "truncated: the ELF section table"),
        (pe(".nv_fatbin", &bytes("size.fatbin"))[..600].to_vec(), "truncated: the section"),
        (bytes("size.fatbin")[..10].to_vec(), "truncated: the fatbin header"),
        (bytes("size.fatbin")[..200].to_vec(), "truncated: the fatbin entry at offset 0x10"),
        (patched("size.fatbin", PAYLOAD_SIZE, u64::MAX), "truncated: the fatbin entry"),
        (archive(&[("k.o", &library)])[..500].to_vec(), "truncated: the member"),
        (wheel(&[("k.so", &library)])[..500].to_vec(), "truncated zip file"),
        (nested, "nested more than 8 deep"),
        (elf(&[(".rodata", &cubin[..20].repeat(5000))]), "over 4096 headers with no image"),
        (overlapping_zip(&cubin), "its members overlap"),
    ];
    let scratch = Scratch::new();
    for (content, cause) in cases {
        let path = scratch.write("input.bin", content);
        assert_contains(&refusal(path), &[cause, "input.bin"]);
    }
    assert_contains(&refusal("missing.so"), &["missing.so"]);
    assert_contains(&refusal(Scratch::new().root()), &["no GPU code in this folder"]);
}

#[test]
fn a_claimed_size_is_not_believed() {
    let cases = [
        ("size.fatbin", 1 << 60, "more than the limit of 2 GiB"),
        ("size.fatbin", 1 << 30, "does not unpack to the 1073741824 bytes"),
        ("size.fatbin", 100, "corrupt zstd frame"),
        ("speed.fatbin", 1 << 30, "cannot unpack to 1073741824"),
        ("speed.fatbin", 100, "corrupt LZ4 block"),
    ];
    for (name, claimed, cause) in cases {
        let reader = Reader::new().arch("sm_80".parse().unwrap());
        let build =
            reader.build([memory(patched(name, UNPACKED_SIZE, claimed))], &mut Log::default());
        assert!(build.kernels().is_empty());
        assert_contains(&told(build.errors()), &[cause, "input > entry 1"]);
    }
}

#[test]
fn a_broken_part_is_reported_and_the_rest_is_shown() {
    let good = bytes("mark-13.5-sm_90.cubin");
    let mut flipped =
        zip(zip::CompressionMethod::Stored, &[("bad", &bytes("calls.cubin")), ("good", &good)]);
    let inside = find(&flipped, b"_Z7rec");
    flipped[inside] ^= 1;
    let broken_first =
        [patched("size.fatbin", PAYLOAD_SIZE, 1 << 40), bytes("group.fatbin")].concat();
    let cases = [
        (archive(&[("bad.o", &good[..999]), ("good.o", &good)]), "bad.o", &["mark"][..]),
        (flipped, "bad", &["mark"]),
        (patched("size.fatbin", UNPACKED_SIZE, 100), "entry 1", &["ramp", "ramp"]),
        (elf(&[(".nv_fatbin", &broken_first)]), ".nv_fatbin", &["mark", "mark"]),
    ];
    for (content, place, shown) in cases {
        let build = Reader::new().build([memory(content)], &mut Log::default());
        assert_eq!(listed(build.kernels(), "name"), shown);
        assert_contains(&told(build.errors()), &[&format!("input > {place}")]);
    }
}
