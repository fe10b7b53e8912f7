//! What people ship and what caches keep: each gives the kernels of the plain file.

use std::fs;

use isascope_library::{Decoder, Error, Kernel, Reader};
use serde_json::json;

use crate::build::{compressed, elf};
use crate::files::{Scratch, assert_contains, built, bytes, replaced, sample};
use crate::gates::{runs_on, verdict};
use crate::support::{code, infos, listed, memory, named, read, refusal};
use crate::wrappers::{WRAPPERS, tar, wrapped};

const FIELDS: &str = "name arch kind registers spills code_bytes";

#[test]
fn every_wrapper_gives_the_kernels_inside_it_from_a_file_a_folder_or_memory() {
    for file in ["frames.cubin", "amd/libtwo.so"] {
        let plain = listed(&read(built(file)), FIELDS);
        for wrapper in WRAPPERS {
            let scratch = Scratch::new();
            let (name, content) = wrapped(wrapper, file.trim_start_matches("amd/"), &bytes(file));
            let path = scratch.write(&name, &content);
            for kernels in [read(path), read(scratch.root()), read(memory(content))] {
                assert_eq!(listed(&kernels, FIELDS), plain, "{name}");
            }
        }
    }
}

#[test]
fn wrappers_nest_only_so_deep() {
    let nested =
        |depth| (0..depth).fold(bytes("frames.cubin"), |inner, _| compressed("gz", &inner));
    assert_eq!(infos(&read(memory(nested(3)))).len(), 2);
    assert_contains(&refusal(memory(nested(64))), &["deep"]);
}

#[test]
fn a_layer_must_have_the_digest_that_names_it() {
    let image = tar(&[(
        &format!("blobs/sha256/{}", "0".repeat(64)),
        &tar(&[("k.cubin", &bytes("frames.cubin"))]),
    )]);
    assert_contains(&refusal(memory(image)), &["blobs/sha256/000"]);
}

/// As the format's documentation lays it out: a header, the frames with their sizes, and the index.
fn kpack(binary: &str, gfx: &str, code: &[u8]) -> Vec<u8> {
    let frame = compressed("zst", code);
    let blob = [&1_u32.to_le_bytes()[..], &(frame.len() as u32).to_le_bytes(), &frame].concat();
    let index = json!({
        "format_version": 1, "group_name": "k", "gfx_arch_family": gfx, "gfx_arches": [gfx],
        "toc": {binary: {gfx: {"type": "hsaco", "ordinal": 0, "original_size": code.len()}}},
        "compression_scheme": "zstd-per-kernel", "zstd_offset": 64, "zstd_size": blob.len(),
    });
    let mut file =
        [&b"KPAK"[..], &1_u32.to_le_bytes(), &(64 + blob.len() as u64).to_le_bytes()].concat();
    file.resize(64, 0);
    [file, blob, rmp_serde::to_vec(&index).unwrap()].concat()
}

#[test]
fn a_library_leads_to_its_kpack_archives() {
    let scratch = Scratch::new();
    let marker = json!({"kpack_search_paths": ["../.kpack/k_@GFXARCH@.kpack"], "kernel_name": "lib/libk.so"});
    let library = scratch
        .write("lib/libk.so", elf(&[(".rocm_kpack_ref", &rmp_serde::to_vec(&marker).unwrap())]));
    assert_contains(&refusal(&library), &["kpack"]);
    for gfx in ["gfx908", "gfx942"] {
        let code = bytes(&format!("amd/acc.{gfx}.hsaco"));
        scratch.write(&format!(".kpack/k_{gfx}.kpack"), kpack("lib/libk.so#0", gfx, &code));
    }
    for input in [&library, scratch.root()] {
        assert_eq!(listed(&named("^acc$", input), "arch"), ["gfx908", "gfx942"]);
        let verdicts = ["gfx908", "gfx942", "gfx1100"].map(|gpu| verdict(&runs_on(gpu), input));
        assert_eq!(verdicts, ["passed", "passed", "failed"]);
    }
}

/// As `llvm/Object/OffloadBinary.h` declares version 2: a header, the entries, their keys, the images.
fn offload_binary(images: &[(&str, &str, &[u8])]) -> Vec<u8> {
    let words =
        |all: &[usize]| Vec::from_iter(all.iter().flat_map(|it| (*it as u64).to_le_bytes()));
    let (mut entries, mut rest) = (Vec::new(), Vec::new());
    let start = 32 + 40 * images.len();
    for (triple, arch, image) in images {
        let keys = start + rest.len();
        let (mut table, mut strings) = (Vec::new(), Vec::<u8>::new());
        for (key, value) in [("triple", triple), ("arch", arch)] {
            let at = keys + 48 + strings.len();
            table.extend(words(&[at, at + key.len() + 1, value.len()]));
            strings.extend(format!("{key}\0{value}\0").bytes());
        }
        rest.extend([table, strings].concat());
        rest.resize(rest.len().next_multiple_of(8), 0);
        entries.extend(words(&[1 | 1 << 16, keys, 2, start + rest.len(), image.len()]));
        rest.extend(*image);
        rest.resize(rest.len().next_multiple_of(8), 0);
    }
    [
        &b"\x10\xff\x10\xad\x02\0\0\0"[..],
        &words(&[start + rest.len(), 32, images.len()]),
        &entries,
        &rest,
    ]
    .concat()
}

#[test]
fn an_offload_binary_of_version_2_has_images_of_both_vendors() {
    let binary = offload_binary(&[
        ("nvptx64-nvidia-cuda", "sm_80", &bytes("mark-13.5-sm_80.cubin")),
        ("amdgcn-amd-amdhsa", "gfx942", &bytes("amd/acc.gfx942.hsaco")),
    ]);
    for content in [elf(&[(".llvm.offloading", &binary)]), binary] {
        assert_eq!(
            listed(&named("^(mark|acc)$", memory(content)), "name arch"),
            ["mark sm_80", "acc gfx942"]
        );
    }
}

#[test]
fn code_behind_a_caches_prefix_is_found() {
    let hash = b"3f786850e387550fdab836ed7e6dc881de23001b";
    for (name, file, prefix) in [
        ("a.cubin", "frames.cubin", &hash[..]),
        ("a.hsaco", "amd/v5.hsaco", hash),
        ("kernel.py311.1.nbc", "frames.cubin", b"\x80\x05\x95\x10\0\0\0\0\0\0\0B\x10\x20\0\0"),
        ("0/1/5d1e", "mixed.fatbin", b"\x01\0\0\0\x07\0\0\0\0\0\0\0options"),
    ] {
        let scratch = Scratch::new();
        scratch.write(name, [prefix, &bytes(file)].concat());
        assert_eq!(
            listed(&read(scratch.root()), FIELDS),
            listed(&read(built(file)), FIELDS),
            "{name}"
        );
    }
}

#[test]
fn gfx940_and_gfx941_have_the_instructions_of_gfx942() {
    let (object, source) = (bytes("amd/acc.gfx942.hsaco"), bytes("amd/acc.gfx942.s"));
    let listing = |content: Vec<u8>| {
        let kernels = read(memory(content));
        let texts =
            Vec::from_iter(kernels.iter().map(|it| code(it, "offset line text label notes")));
        format!("{:?} {texts:?}", listed(&kernels, &format!("id {FIELDS}")))
    };
    // The values of EF_AMDGPU_MACH in LLVM 19's guide.
    for (name, machine) in [("gfx940", 0x40), ("gfx941", 0x4b)] {
        let mut older = replaced(&object, b"gfx942", name.as_bytes());
        older[48] = machine;
        assert_eq!(listing(older), listing(object.clone()).replace("gfx942", name));
        assert_eq!(
            listing(replaced(&source, b"gfx942", name.as_bytes())),
            listing(source.clone()).replace("gfx942", name)
        );
    }
}

#[test]
fn no_flipped_bit_of_a_compressed_bundle_gives_other_code() {
    let whole = fs::read(sample("saxpy.hipfb")).unwrap();
    let decode = |content: Vec<u8>| {
        let kernels = Reader::new().open_bytes("k", content);
        let decoded = |kernel: Kernel| {
            let listing = kernel.disassemble(Decoder::Own)?;
            let code = String::from_iter(listing.instructions().iter().map(|it| listing.text(it)));
            Ok((kernel.id().to_owned(), *kernel.resources(), code))
        };
        kernels.map(|kernel| decoded(kernel?)).collect::<Result<Vec<_>, Error>>()
    };
    let (right, mut rng, mut refused) =
        (decode(whole.clone()).unwrap(), fastrand::Rng::with_seed(3), 0);
    for _ in 0..300 {
        let (mut copy, at) = (whole.clone(), rng.usize(..whole.len()));
        copy[at] ^= 1 << rng.u8(..8);
        match decode(copy) {
            Ok(found) => assert!(found == right, "byte {at}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 250, "{refused}");
}
