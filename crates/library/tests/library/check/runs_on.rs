//! Whether a GPU runs the code is decided for each fatbin and each package, with that GPU's limits.

use isascope_library::GivenLaunch;
use isascope_library::check::CheckOptions;

use super::objection;
use crate::build::{elf, wheel};
use crate::files::{Scratch, assert_contains, built, bytes, replaced, sample};
use crate::gates::{checked, messages, runs_on, verdict};
use crate::support::{fields, memory};

fn mark(arch: &str) -> Vec<u8> {
    bytes(&format!("mark-13.5-{arch}.cubin"))
}

/// A fatbin of cubins that are stored as they are.
fn fatbin(cubins: &[(u32, &[u8])]) -> Vec<u8> {
    let mut entries = Vec::new();
    for (number, cubin) in cubins {
        let (mut header, len) = ([0; 64], cubin.len().next_multiple_of(8));
        header[..8].copy_from_slice(&[2, 0, 1, 1, 64, 0, 0, 0]);
        header[8..16].copy_from_slice(&(len as u64).to_le_bytes());
        header[28..32].copy_from_slice(&number.to_le_bytes());
        header[40] = 0x11;
        entries.extend(header.iter().chain(*cubin).chain(&[0; 8][..len - cubin.len()]));
    }
    [&b"\x50\xed\x55\xba\x01\0\x10\0"[..], &(entries.len() as u64).to_le_bytes(), &entries].concat()
}

fn verdict_on(gpu: &str, files: &[(&str, &[u8])]) -> &'static str {
    let scratch = Scratch::new();
    files.iter().for_each(|(name, content)| drop(scratch.write(name, content)));
    verdict(&runs_on(gpu), scratch.root())
}

#[test]
fn a_gpu_gets_machine_code_or_ptx_or_nothing() {
    // It has cubins for sm_80 and sm_90, and PTX for sm_90.
    let mixed = built("mixed.fatbin");
    for (gpu, input, runs, wanted) in [
        ("sm_89", &mixed, "native", "passed"),
        ("sm_120", &mixed, "jit", "passed"),
        ("sm_75", &mixed, "none", "failed"),
        ("gfx942", &mixed, "none", "failed"),
        ("sm_103", &built("mark-13.5-sm_100f.cubin"), "native", "passed"),
        ("sm_103", &built("mark-13.5-sm_100a.cubin"), "none", "failed"),
        ("sm_90", &built("lto.fatbin"), "unsure", "unsure"),
        ("gfx1100", &built("amd/plain.hipfb"), "native", "passed"),
        ("gfx1101", &built("amd/plain.hipfb"), "none", "failed"),
        ("gfx90a", &built("amd/v5.hsaco"), "unsure", "unsure"),
        ("gfx90a:xnack-", &built("amd/v5.hsaco"), "native", "passed"),
        ("gfx90a:xnack+", &built("amd/v5.hsaco"), "none", "failed"),
    ] {
        let found = checked(&runs_on(gpu), input);
        assert_eq!((found.runs_on[0].kernels[0].runs, found.verdict), (runs, wanted), "{gpu}");
    }
    let found = checked(&CheckOptions { no_jit: true, ..runs_on("sm_120") }, &mixed);
    assert_eq!((found.runs_on[0].kernels[0].runs, found.verdict), ("jit", "failed"));
}

#[test]
fn loose_images_stand_in_for_each_other_and_libraries_do_not() {
    let scratch = Scratch::new();
    for name in ["mark-13.5-sm_80.cubin", "mark-13.5-sm_120a.cubin", "amd/plain.hipfb"] {
        scratch.write(name, bytes(name));
    }
    let found = checked(&runs_on("sm_120"), scratch.root());
    assert_eq!((found.verdict, found.runs_on[0].other_vendor), ("passed", 1));
    assert_eq!(fields(&found.runs_on[0].kernels, "name runs"), ["mark native"]);
    // The same kernel, for sm_80 and sm_90a.
    scratch.write("group.fatbin", bytes("group.fatbin"));
    assert_eq!(verdict(&runs_on("sm_120"), scratch.root()), "failed");
}

#[test]
fn a_name_is_not_shared_between_fatbins_or_packages() {
    let (old, new) = (mark("sm_80"), mark("sm_90"));
    let apart = [fatbin(&[(80, &old)]), fatbin(&[(90, &new)])];
    let library = |content: &[u8]| elf(&[(".nv_fatbin", content)]);
    assert_eq!(
        verdict_on("sm_90", &[("libk.so", &library(&fatbin(&[(80, &old), (90, &new)])))]),
        "passed"
    );
    assert_eq!(verdict_on("sm_90", &[("libk.so", &library(&apart.concat()))]), "failed");
    assert_eq!(
        verdict_on("sm_90", &[("add.fatbin", &apart[0]), ("scale.fatbin", &apart[1])]),
        "failed"
    );
    assert_eq!(
        verdict_on(
            "sm_90",
            &[("a.whl", &wheel(&[("k.cubin", &old)])), ("b.whl", &wheel(&[("k.cubin", &new)]))]
        ),
        "failed"
    );
    assert_eq!(
        verdict_on("sm_90", &[("add_sm80.cubin", &old), ("scale_sm90.cubin", &new)]),
        "failed"
    );
}

#[test]
fn a_file_for_each_gpu_passes_unless_one_lacks_a_kernel() {
    let (old, new) = (mark("sm_80"), mark("sm_90"));
    let (packed_old, packed_new) = (fatbin(&[(80, &old)]), fatbin(&[(90, &new)]));
    for files in [
        [("ampere.cubin", &old[..]), ("hopper.cubin", &new)],
        [("k_sm80.fatbin", &packed_old), ("k_sm90.fatbin", &packed_new)],
        [("sm_80/k.fatbin", &packed_old), ("sm_90/k.fatbin", &packed_new)],
    ] {
        assert_eq!(
            ["sm_80", "sm_86", "sm_90", "sm_100"].map(|gpu| verdict_on(gpu, &files)),
            ["passed", "passed", "passed", "failed"],
            "{}",
            files[0].0
        );
        let more = replaced(&old, b"mark", b"more");
        let files = [files[0], files[1], ("sm_80/more.cubin", &more)];
        assert_eq!(
            ["sm_80", "sm_90"].map(|gpu| verdict_on(gpu, &files)),
            ["passed", "failed"],
            "{}",
            files[0].0
        );
    }
}

#[test]
fn the_loader_takes_one_image_of_a_fatbin() {
    // The flags of an ELF file of ABI 8 have the SM number in their second byte.
    let mut newer = replaced(&mark("sm_80"), b"mark", b"more");
    newer[49] = 86;
    let scratch = Scratch::new();
    let file = scratch.write("k.fatbin", fatbin(&[(80, &mark("sm_80")), (86, &newer)]));
    let found = checked(&runs_on("sm_86"), &file);
    assert_eq!(found.verdict, "failed");
    assert_contains(
        found.runs_on[0]
            .kernels
            .iter()
            .find(|it| it.name == "mark")
            .unwrap()
            .reason
            .as_ref()
            .unwrap(),
        &["the loader takes an image of its fatbin that lacks it"],
    );
}

#[test]
fn the_limits_are_those_of_the_gpu_that_is_asked_about() {
    let cubin = mark("sm_80");
    let launch = r#"{"name": "mark", "hash": "0", "target": {"backend": "cuda", "arch": 80, "warp_size": 32}, "num_warps": 4, "shared": 147456}"#;
    let files = [("mark.cubin", &cubin[..]), ("mark.json", launch.as_bytes())];
    // A block can have 163 KiB on sm_80, and 99 on sm_86.
    assert_eq!(["sm_80", "sm_86"].map(|gpu| verdict_on(gpu, &files)), ["passed", "failed"]);
    assert_eq!(verdict_on("sm_86", &[files[0], ("mark.json", &launch.as_bytes()[..90])]), "unsure");
    assert_eq!(
        verdict_on("sm_86", &[files[0], ("mark.ttir", b"tt.func public @mark() {}")]),
        "unsure"
    );
    let launch = GivenLaunch::new(None, Some(147_456));
    let found = checked(&CheckOptions { launch, ..runs_on("sm_86") }, memory(cubin));
    assert_contains(
        &messages(&found),
        &["needs 147,456 bytes of shared memory and can have 101,376"],
    );
}

#[test]
fn what_nobody_promises_is_unsure_and_an_unknown_gpu_is_refused() {
    for (gpu, file, reason) in [
        ("sm_87", "mark-13.5-sm_80.cubin", "does not promise"),
        ("sm_80", "relocatable.cubin", "yet to be linked"),
        ("gfx1030", "amd/v4.o", "yet to be linked"),
    ] {
        let found = checked(&runs_on(gpu), built(file));
        assert_eq!(found.verdict, "unsure", "{file}");
        assert_contains(&messages(&found), &[reason]);
    }
    for gpu in ["sm_1200", "sm_91"] {
        assert_contains(&objection(&runs_on(gpu), &built("mixed.fatbin")), &[gpu]);
    }
}

#[test]
fn ptx_names_the_driver_that_it_needs() {
    // From the release history in the PTX guide, and the drivers in the toolkit's release notes.
    for (version, driver) in [
        ("7.8", "CUDA 11.8 (R520)"),
        ("8.4", "CUDA 12.4 (R550)"),
        ("8.7", "CUDA 12.8 (R570)"),
        ("9.0", "CUDA 13.0 (R580)"),
    ] {
        let ptx = memory(format!(".version {version}\n.target sm_80\n.entry k() {{ ret; }}\n"));
        assert_eq!(checked(&runs_on("sm_90"), ptx).runs_on[0].driver.as_deref(), Some(driver));
    }
    assert_eq!(checked(&runs_on("sm_90"), sample("matmul.fatbin")).runs_on[0].driver, None);
}
