//! `--runs-on` decides for each fatbin and each package, with the limits of the GPU that is asked about.

use serde_json::Value;

use super::{check, json};
use crate::build::{elf, wheel};
use crate::support::{Scratch, assert_contains, built, bytes, isascope, replaced, sample};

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

fn status(gpu: &str, files: &[(&str, &[u8])]) -> i32 {
    let scratch = Scratch::new();
    files.iter().for_each(|(name, content)| drop(scratch.write(name, content)));
    check(&format!("--runs-on {gpu}"), scratch.root()).status
}

#[test]
fn a_name_is_not_shared_between_fatbins_or_packages() {
    let (old, new) = (mark("sm_80"), mark("sm_90"));
    let apart = [fatbin(&[(80, &old)]), fatbin(&[(90, &new)])];
    let library = |content: &[u8]| elf(&[(".nv_fatbin", content)]);
    assert_eq!(status("sm_90", &[("libk.so", &library(&fatbin(&[(80, &old), (90, &new)])))]), 0);
    assert_eq!(status("sm_90", &[("libk.so", &library(&apart.concat()))]), 1);
    assert_eq!(status("sm_90", &[("add.fatbin", &apart[0]), ("scale.fatbin", &apart[1])]), 1);
    assert_eq!(
        status(
            "sm_90",
            &[("a.whl", &wheel(&[("k.cubin", &old)])), ("b.whl", &wheel(&[("k.cubin", &new)]))]
        ),
        1
    );
    assert_eq!(status("sm_90", &[("add_sm80.cubin", &old), ("scale_sm90.cubin", &new)]), 1);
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
            ["sm_80", "sm_86", "sm_90", "sm_100"].map(|gpu| status(gpu, &files)),
            [0, 0, 0, 1],
            "{}",
            files[0].0
        );
        let more = replaced(&old, b"mark", b"more");
        let files = [files[0], files[1], ("sm_80/more.cubin", &more)];
        assert_eq!(["sm_80", "sm_90"].map(|gpu| status(gpu, &files)), [0, 1], "{}", files[0].0);
    }
}

#[test]
fn the_loader_takes_one_image_of_a_fatbin() {
    // The flags of an ELF file of ABI 8 have the SM number in their second byte.
    let mut newer = replaced(&mark("sm_80"), b"mark", b"more");
    newer[49] = 86;
    let scratch = Scratch::new();
    let file = scratch.write("k.fatbin", fatbin(&[(80, &mark("sm_80")), (86, &newer)]));
    let outcome = check("--runs-on sm_86", &file);
    assert_eq!(outcome.status, 1);
    assert_contains(
        &outcome.stdout,
        &["mark: the loader takes an image of its fatbin that lacks it"],
    );
}

#[test]
fn the_limits_are_those_of_the_gpu_that_is_asked_about() {
    let cubin = mark("sm_80");
    let launch = r#"{"name": "mark", "hash": "0", "target": {"backend": "cuda", "arch": 80, "warp_size": 32}, "num_warps": 4, "shared": 147456}"#;
    let files = [("mark.cubin", &cubin[..]), ("mark.json", launch.as_bytes())];
    // A block can have 163 KiB on sm_80, and 99 on sm_86.
    assert_eq!(["sm_80", "sm_86"].map(|gpu| status(gpu, &files)), [0, 1]);
    assert_eq!(status("sm_86", &[files[0], ("mark.json", &launch.as_bytes()[..90])]), 2);
    assert_eq!(status("sm_86", &[files[0], ("mark.ttir", b"tt.func public @mark() {}")]), 2);
    let outcome = check("--runs-on sm_86 --dynamic-shared 147456", &built("mark-13.5-sm_80.cubin"));
    assert_contains(
        &outcome.stdout,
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
        let outcome = check(&format!("--runs-on {gpu}"), &built(file));
        assert!(
            outcome.status == 2 && outcome.stdout.contains(reason),
            "{file}: {}",
            outcome.stdout
        );
    }
    for gpu in ["sm_1200", "sm_91", "gfx999"] {
        assert_contains(
            &isascope("check --runs-on").arg(gpu).arg(built("mixed.fatbin")).error(),
            &[gpu],
        );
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
        let scratch = Scratch::new();
        let ptx = scratch
            .write("k.ptx", format!(".version {version}\n.target sm_80\n.entry k() {{ ret; }}\n"));
        assert_eq!(json("--runs-on sm_90", &ptx)["runs_on"][0]["driver"], driver);
        assert_contains(&check("--runs-on sm_90", &ptx).stdout, &[driver]);
    }
    assert_eq!(
        json("--runs-on sm_90", &sample("matmul.fatbin"))["runs_on"][0]["driver"],
        Value::Null
    );
}

#[test]
fn sarif_is_always_written_and_never_too_long() {
    let scratch = Scratch::new();
    let results = |flags: &str, input: &str| {
        let log = scratch.write("log.sarif", "an earlier run's");
        let status = isascope(&format!("check {flags} {input} -o log.sarif"))
            .within(scratch.root())
            .finish()
            .status;
        let mut log: Value = serde_json::from_slice(&std::fs::read(log).unwrap()).unwrap();
        (status, serde_json::from_value::<Vec<Value>>(log["runs"][0]["results"].take()).unwrap())
    };
    scratch.write("empty.cubin", "");
    let entries =
        String::from_iter((0..25_010).map(|number| format!(".entry k{number}() {{ ret; }}\n")));
    scratch.write("many.ptx", format!(".version 8.0\n.target sm_90\n{entries}"));
    for (flags, input) in [
        ("--no-spills", "empty.cubin"),
        ("--no-spills", "absent"),
        ("--baseline absent.json", "many.ptx"),
        ("--no-spills -k absent", "many.ptx"),
    ] {
        let (status, results) = results(flags, input);
        assert_eq!((status, results.len()), (2, 1), "{flags} {input}");
    }
    let (status, results) = results("--runs-on sm_80", "many.ptx");
    assert_eq!((status, results.len()), (1, 25_000));
    assert_contains(results[24_999]["message"]["text"].as_str().unwrap(), &["11 more"]);
}
