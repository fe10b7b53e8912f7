//! Every kind of file that can hold GPU code.

use isascope_library::Reader;
use object::BinaryFormat;
use zip::CompressionMethod;

use crate::build::{elf, object_file, wheel, zip};
use crate::files::{Scratch, built, bytes, find};
use crate::support::{for_arch, infos, listed, memory, read};
use crate::wrappers::{archive, pe};

/// `cuobjdump -res-usage` and `-lelf -lptx` of each of the four `ramp` fatbins.
const RAMP: [&str; 3] = ["ramp sm_80 cubin 8", "ramp sm_90 ptx null", "ramp sm_90 cubin 8"];
const FIELDS: &str = "name arch kind registers";

#[test]
fn the_architecture_is_read_from_both_elf_layouts() {
    let compiled =
        [("13.5", "80 90 90a 100 100a 100f 120a"), ("12.9", "100a"), ("12.6", "60 70 80 90a")];
    for (ptxas, numbers) in compiled {
        for arch in numbers.split(' ').map(|number| format!("sm_{number}")) {
            let found = listed(&read(built(&format!("mark-{ptxas}-{arch}.cubin"))), "name arch");
            assert_eq!(found, [format!("mark {arch}")]);
        }
    }
}

#[test]
fn fatbins_open_whatever_their_compression() {
    for name in ["plain", "mixed", "speed", "size"] {
        assert_eq!(listed(&read(built(&format!("{name}.fatbin"))), FIELDS), RAMP, "{name}");
    }
}

#[test]
fn groups_and_lto_entries_are_listed() {
    assert_eq!(listed(&read(built("group.fatbin")), "name arch"), ["mark sm_80", "mark sm_90a"]);
    assert_eq!(
        listed(&read(built("lto.fatbin")), "name arch kind"),
        ["ramp sm_100f cubin", "null sm_90 lto"]
    );
}

#[test]
fn containers_are_told_by_content_and_can_nest() {
    let fatbin = bytes("speed.fatbin");
    let linux = elf(&[(".nv_fatbin", &fatbin)]);
    let windows = object_file(BinaryFormat::Coff, &[(".text", b"\xc3"), (".nv_fatbin", &fatbin)]);
    let library = archive(&[("notes.txt", b"odd"), ("k.o", &linux)]);
    let cases = [
        (linux.clone(), ".nv_fatbin"),
        (elf(&[("__nv_relfatbin", &fatbin)]), "__nv_relfatbin"),
        (windows.clone(), ".nv_fatbin"),
        (pe(".nv_fatbin", &fatbin), ".nv_fatb"),
        (library.clone(), "k.o > .nv_fatbin"),
        (archive(&[("k.obj", &windows)]), "k.obj > .nv_fatbin"),
        (wheel(&[("p/__init__.py", b""), ("p/k.so", &linux)]), "p/k.so > .nv_fatbin"),
        (wheel(&[("k.pyd", &pe(".nv_fatbin", &fatbin))]), "k.pyd > .nv_fatb"),
        (
            zip(CompressionMethod::Stored, &[("p.whl", &wheel(&[("k.a", &library)]))]),
            "p.whl > k.a > k.o > .nv_fatbin",
        ),
    ];
    for (content, way) in cases {
        assert_eq!(listed(&read(memory(content.clone())), FIELDS), RAMP, "{way}");
        assert_eq!(listed(&read(memory(content)), "origin")[2], format!("input > {way} > entry 3"));
    }
}

#[test]
fn fatbins_follow_each_other_with_or_without_padding() {
    let section =
        [bytes("size.fatbin"), bytes("mixed.fatbin"), vec![0; 24], bytes("speed.fatbin")].concat();
    let found = listed(&for_arch("sm_80", memory(elf(&[(".nv_fatbin", &section)]))), "id");
    assert_eq!(found, ["ramp@sm_80", "ramp@sm_80#2", "ramp@sm_80#3"]);
}

#[test]
fn images_among_data_are_found_once_and_lookalikes_are_not() {
    let lookalikes =
        b"\x50\xed\x55\xba\x01\x00\x10\x00 \x7fELF\0.version %d\n.target sm_%d\n.entry\0".to_vec();
    let ptx = b"// mine\n.version 8.0\n.target sm_86\n.entry from_text() { ret; }\n\0".to_vec();
    // The cubin's magic number lies across a power of two, where a search might cut its input.
    let filler = vec![1; (1 << 20) - 2 - lookalikes.len()];
    let data =
        [lookalikes, filler, bytes("relocatable.cubin"), vec![7; 3], bytes("plain.fatbin"), ptx]
            .concat();
    for host in [elf(&[(".rodata", &data)]), pe(".rdata", &data)] {
        let found = listed(&read(memory(host.clone())), "demangled kind");
        let relocatable =
            ["fibonacci(int) cubin", "recurse(int*) cubin", "choose(int*, int, Pair) cubin"];
        assert_eq!(found[..3], relocatable);
        assert_eq!(found[3..], ["ramp cubin", "ramp ptx", "ramp cubin", "from_text ptx"]);
        assert!(listed(&read(memory(host)), "origin")[0].ends_with("data > offset 0xffffe"));
    }
}

#[test]
fn a_member_too_large_for_memory_goes_through_a_file() {
    let library =
        elf(&[(".debug_info", &vec![0; 33 << 20]), (".nv_fatbin", &bytes("size.fatbin"))]);
    assert_eq!(listed(&read(memory(library.clone())), FIELDS), RAMP);
    assert_eq!(listed(&read(memory(wheel(&[("big.so", &library)]))), FIELDS), RAMP);
}

#[test]
fn a_folder_is_read_in_order_and_each_file_once() {
    let scratch = Scratch::new();
    scratch.write("b/deep/libk.so.1", bytes("mark-13.5-sm_90.cubin"));
    scratch.write("a.bin", bytes("mark-13.5-sm_80.cubin"));
    scratch.write("b/empty", "");
    scratch.write("notes.md", "Look at this:\n    /*0000*/ MOV R1, R2 ;\n");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("libk.so.1", scratch.path("b/deep/libk.so")).unwrap();
        std::os::unix::fs::symlink("..", scratch.path("b/loop")).unwrap();
    }
    assert_eq!(listed(&read(scratch.root()), "arch"), ["sm_80", "sm_90"]);
}

#[test]
fn a_triton_cache_gives_launch_metadata_and_stable_variants() {
    let metadata = r#"{"target": {"warp_size": 32}, "num_warps": 8, "num_stages": 2, "num_ctas": 1, "shared": 49152}"#;
    let source = "tt.func public @mark(%out: !tt.ptr<i32> {tt.divisibility = 16 : i32} loc(\"out\"(#loc))) {\n\
                  %0 = arith.addi %a, %b : tensor<128xi32>\n}";
    let edited = source.replace("addi", "muli");
    let resized = source.replace("128", "256");
    let cubin = bytes("mark-13.5-sm_90a.cubin");
    let ids = [source, &edited, &resized].map(|source| {
        let files: [(&str, &[u8]); 3] = [
            ("H/mark.cubin", &cubin),
            ("H/mark.json", metadata.as_bytes()),
            ("H/mark.source", source.as_bytes()),
        ];
        let scratch = Scratch::new();
        for (name, content) in files {
            scratch.write(name, content);
        }
        scratch.write("H/tmp.pid_7_x/mark.cubin", &cubin[..100]);
        let [kernel] = &infos(&read(scratch.root()))[..] else { panic!("not one kernel") };
        assert_eq!((kernel.dynamic_shared_bytes, kernel.shared_bytes), (Some(49152), Some(0)));
        let launch = kernel.launch.as_ref().unwrap();
        assert_eq!((launch.threads, launch.stages), (Some(256), Some(2)));
        assert_eq!(read(memory(wheel(&files)))[0].id(), kernel.identity.id);
        kernel.identity.id.clone()
    });
    assert!(ids[0].starts_with("mark@sm_90a/w8-s2-"), "{}", ids[0]);
    assert_eq!(ids[0], ids[1]);
    assert_ne!(ids[0], ids[2]);
}

#[test]
fn a_filter_by_architecture_does_not_unpack_the_rest() {
    let mut fatbin = bytes("size.fatbin");
    let first_frame = find(&fatbin, b"\x28\xb5\x2f\xfd");
    fatbin[first_frame] = 0;
    assert_eq!(listed(&for_arch("sm_90", memory(fatbin)), FIELDS), RAMP[1..]);
}

#[test]
fn link_inputs_in_memory_are_read_on_request() {
    let host =
        elf(&[("__nv_relfatbin", &bytes("group.fatbin")), (".nv_fatbin", &bytes("size.fatbin"))]);
    let has_input = |reader: Reader| {
        reader.open_bytes("k.so", host.clone()).any(|it| it.unwrap().name() == "mark")
    };
    assert!(has_input(Reader::new().link_inputs(true)) && !has_input(Reader::new()));
}
