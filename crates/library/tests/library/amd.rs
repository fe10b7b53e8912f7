//! AMD's code objects and their containers.

use std::path::Path;
use std::process::Command;

use isascope_amdgpu::{CodeObject, Label, Relocation};
use isascope_library::{Log, Reader};
use isascope_model::Gfx;

use crate::build::{compressed_bundle, elf, wheel};
use crate::files::{Scratch, assert_contains, built, bytes, replaced, sample, text};
use crate::support::{for_arch, infos, listed, memory, named, read, refusal};
use crate::wrappers::archive;

const FIRST: [&str; 2] = ["first gfx1100 32", "first gfx942 64"];

fn rows_of(content: Vec<u8>, names: &str) -> Vec<String> {
    listed(&read(memory(content)), names)
}

#[test]
fn resources_are_those_that_llvm_readelf_prints() {
    let keys = [
        ("registers", ".vgpr_count:", "NumVGPRs:"),
        ("sgprs", ".sgpr_count:", "NumSGPRs:"),
        ("agprs", ".agpr_count:", "NumAGPRs:"),
        ("shared_bytes", ".group_segment_fixed_size:", "GroupSegmentFixedSize:"),
        ("scratch_bytes", ".private_segment_fixed_size:", "PrivateSegmentFixedSize:"),
        ("wave_size", ".wavefront_size:", "WavefrontSize:"),
        ("max_threads", ".max_flat_workgroup_size:", "MaxFlatWorkGroupSize:"),
        ("vgpr_spills", ".vgpr_spill_count:", ""),
        ("sgpr_spills", ".sgpr_spill_count:", ""),
    ];
    for file in ["v2.o", "v3.o", "v4.o", "v5.hsaco", "v6.hsaco"] {
        let metadata = text(&format!("amd/{file}.notes"));
        let mut entries = read(built(&format!("amd/{file}")));
        entries.retain(|kernel| kernel.is_entry() == Some(true));
        for (field, key, old_key) in keys {
            let key = if file == "v2.o" { old_key } else { key };
            let values = metadata.split(key).skip(1).map(|rest| rest.split_whitespace().next());
            let mut ours = listed(&entries, field);
            ours.retain(|value| value != "null");
            assert!(key.is_empty() || values.map(Option::unwrap).eq(&ours), "{field} of {file}");
        }
    }
}

#[test]
fn kernels_and_functions_are_as_their_source_declares() {
    for (file, target) in [
        ("v4.o", "gfx1030 null 64"),
        ("v5.hsaco", "gfx90a false 64"),
        ("v6.hsaco", "gfx11-generic null 32"),
    ] {
        let content = bytes(&format!("amd/{file}"));
        let rows = rows_of(content.clone(), "name entry spills required_threads parameter_bytes");
        // `depth` saves registers on its stack, and nothing in a binary says whether those are spills.
        for row in
            ["depth false null null null", "recurse true null null 8", "spill true true 64 16"]
        {
            assert!(rows.iter().any(|ours| ours == row), "{file}: {rows:?}");
        }
        assert!(rows_of(content, "arch xnack wave_size").iter().all(|row| row == target), "{file}");
    }
    let recursive = named("^recurse$", built("amd/v5.hsaco"));
    assert_eq!(listed(&recursive, "id stack_bytes"), ["recurse@gfx90a:xnack- null"]);
    let [old, new] = ["v2.o", "v3.o"].map(|file| {
        rows_of(bytes(&format!("amd/{file}")), "name arch code_bytes spills parameters")
    });
    assert_eq!(old, new);
}

#[test]
fn code_without_metadata_is_cut_at_its_symbols() {
    let image = bytes("amd/bare.o");
    let rows = rows_of(image.clone(), "name entry code_bytes registers wave_size");
    assert_eq!(
        rows,
        ["null null 8 null null", "unsized false 8 null null", "sized false 4 null null"]
    );
    let (object, _) = CodeObject::parse(&image).unwrap();
    let [lead, without_size, sized] = &object.functions[..] else { panic!("three functions") };
    assert_eq!((sized.address, sized.padded.len(), &*sized.section_name(&image)), (16, 8, ".text"));
    let label =
        Label { offset: 4, heading: "retry".into(), operand: Some("again".into()), is_data: false };
    assert_eq!(object.labels(&image, without_size), [label]);
    // Kind 1 is R_AMDGPU_ABS32_LO.
    let relocation = Relocation { offset: 4, kind: 1, symbol: "elsewhere".into(), addend: Some(0) };
    assert_eq!(object.relocations(&image, lead).unwrap(), [relocation]);
}

#[test]
fn a_processor_that_is_too_new_is_listed() {
    const FLAGS: usize = 48;
    let mut image = bytes("amd/v6.hsaco");
    image[FLAGS] = 0x7e;
    assert_eq!(listed(&named("^spill$", memory(image)), "arch"), ["gfx-unknown-0x7e"]);
}

#[test]
fn two_compressed_bundles_in_one_section_give_four_code_objects() {
    let rows = rows_of(bytes("amd/libtwo.so"), "name arch wave_size");
    assert_eq!(rows, [FIRST, ["second gfx1100 32", "second gfx942 64"]].concat());
}

#[test]
fn every_bundle_opens_in_every_container() {
    let packed = [1, 2, 3]
        .into_iter()
        .flat_map(|version| [true, false].map(|is_zstd| compressed_bundle(version, is_zstd)));
    for bundle in packed.chain([bytes("amd/plain.hipfb")]) {
        let twice = [&bundle[..], &[0; 5], &bundle].concat();
        let object = elf(&[(".hip_fatbin", &twice)]);
        let data = elf(&[(".rodata", &[b"CCOB, no", &twice[..], b"end"].concat())]);
        for content in [wheel(&[("k.a", &archive(&[("k.o", &object)]))]), data, twice] {
            assert_eq!(rows_of(content, "name arch wave_size"), [FIRST, FIRST].concat());
        }
        assert_eq!(listed(&for_arch("gfx942", memory(bundle)), "arch"), ["gfx942"]);
    }
    let hidden = elf(&[(".rodata", &[b"abc", &bytes("amd/v3.o")[..], b"def"].concat())]);
    assert_eq!(rows_of(hidden, "name origin"), ["old input > .rodata > offset 0x3"]);
}

#[test]
fn bitcode_and_bundled_text_are_listed_by_target() {
    for (file, kind) in [("rdc.o", "bitcode"), ("rdc-new.o", "bitcode"), ("bundled.s", "assembly")]
    {
        let mut rows = rows_of(bytes(&format!("amd/{file}")), "arch kind");
        rows.sort();
        assert_eq!(rows, [format!("gfx1100 {kind}"), format!("gfx942 {kind}")], "{file}");
    }
}

#[test]
fn features_narrow_the_choice_of_architecture() {
    let found = |arch: &str| {
        let reader = Reader::new().kernel("^spill$").arch(arch.parse().unwrap());
        listed(reader.build([built("amd/v5.hsaco")], &mut Log::default()).kernels(), "id")
    };
    for arch in ["gfx90a", "gfx90a:xnack-"] {
        assert_eq!(found(arch), ["spill@gfx90a:xnack-"]);
    }
    assert_eq!(found("gfx90a:xnack+"), [""; 0]);
}

#[test]
fn a_triton_cache_gives_the_launch_and_no_stray_text() {
    let scratch = Scratch::new();
    scratch.write("A/old.hsaco", bytes("amd/v3.o"));
    scratch.write("A/old.json", r#"{"num_warps": 4, "shared": 8192, "target": {"warp_size": 64}}"#);
    scratch.write("A/host.s", ".text\nmain:\n movl $0, %eax\n");
    scratch.write("A/part.inc", ".macro stop\n s_endpgm\n.endm\n");
    let kernels = infos(&read(scratch.root()));
    assert_eq!((kernels.len(), kernels[0].launch.as_ref().unwrap().threads), (1, Some(256)));
    assert_eq!(kernels[0].dynamic_shared_bytes, Some(8192));
}

#[test]
fn the_sample_has_both_targets() {
    let rows = listed(&named("block_sum", sample("saxpy.hipfb")), "arch shared_bytes");
    assert_eq!(rows, ["gfx1100 1024", "gfx942 1024"]);
}

#[test]
fn broken_input_is_named_with_its_cause() {
    let (plain, image) = (bytes("amd/plain.hipfb"), bytes("amd/v5.hsaco"));
    let patched = |content: &[u8], at: usize, patch: &[u8]| {
        [&content[..at], patch, &content[at + patch.len()..]].concat()
    };
    let cases = [
        (image[..2000].to_vec(), "truncated code object: the section table"),
        (replaced(&image, b"\xa5.args", b"\xc1.args"), "its metadata is not MessagePack"),
        (replaced(&bytes("amd/v2.o"), b"1, 0 ]", b"1, 0 }"), "its metadata is not YAML"),
        (patched(&plain, 24, &[0xff; 8]), "entries are over the limit of 4096"),
        (plain[..60].to_vec(), "its table ends early"),
        (compressed_bundle(3, true)[..100].to_vec(), "truncated: the compressed bundle"),
        (patched(&compressed_bundle(3, true), 4, &[4]), "bundles of version 4 cannot be read"),
        (patched(&compressed_bundle(3, true), 16, &[0xff; 8]), "more than the limit of 16 GiB"),
        (
            patched(&compressed_bundle(2, false), 12, &[9, 0, 0, 0]),
            "an entry ends after the bundle does",
        ),
        (bytes("amd/bundled.s")[..300].to_vec(), "the part that starts at line 2 has no end"),
    ];
    for (content, message) in cases {
        assert_contains(&refusal(memory(content)), &["input", message]);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_processor_has_its_number_with_llvm22() {
    let scratch = Scratch::new();
    let source = scratch.write("k.s", "s_endpgm\n");
    // LLVM 22 has dropped these two.
    for name in Gfx::all().map(Gfx::processor).filter(|name| !["gfx940", "gfx941"].contains(name)) {
        let flags = "-triple=amdgcn-amd-amdhsa --amdhsa-code-object-version=6 -filetype=obj";
        let object = scratch.path(name);
        llvm22("llvm-mc-22", &format!("{flags} -mcpu={name} -o"), &[&object, &source]);
        assert_eq!(listed(&read(object), "arch"), [name]);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_bundles_that_these_tests_compress_open_with_llvm22() {
    let scratch = Scratch::new();
    for (version, is_zstd) in [(1, true), (1, false), (2, true), (2, false), (3, true), (3, false)]
    {
        let bundle = scratch.write("k.hipfb", compressed_bundle(version, is_zstd));
        let ids = llvm22("clang-offload-bundler-22", "--type=o --list --input", &[&bundle]);
        assert_contains(&ids, &["--gfx942", "--gfx1100"]);
    }
}

pub fn llvm22(program: &str, flags: &str, paths: &[&Path]) -> String {
    let output = Command::new(program).args(flags.split(' ')).args(paths).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
