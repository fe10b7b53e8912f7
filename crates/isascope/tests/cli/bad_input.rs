//! Bad input gets an error that names the file, the place and the cause, and status 2.

use crate::build::{elf, wheel};
use crate::support::{Scratch, assert_contains, built, bytes, fields_of, isascope, kernels_of};

#[test]
fn a_fault_gives_no_result_and_no_file() {
    let cases = [
        (Vec::new(), "is empty"),
        (elf(&[(".rodata", b"hello")]), "no GPU code in this host binary"),
        (bytes("calls.cubin")[..2000].to_vec(), "truncated cubin: the section table"),
    ];
    let scratch = Scratch::new();
    for (content, cause) in cases {
        let path = scratch.write("input.bin", content);
        for command in ["ls", "ls --format json", "disasm", "disasm --style vendor"] {
            assert_contains(&isascope(command).arg(&path).error(), &[cause, "input.bin"]);
        }
        isascope("extract -o").arg(scratch.path("out")).arg(&path).error();
        assert_eq!(scratch.list(""), ["input.bin"]);
    }
    assert_contains(&isascope("ls missing.so").error(), &["missing.so"]);
}

#[test]
fn a_broken_part_is_reported_and_the_rest_is_shown() {
    let good = bytes("mark-13.5-sm_90.cubin");
    let outcome = isascope("ls --format json")
        .stdin(wheel(&[("bad.o", &good[..999]), ("good.o", &good)]))
        .finish();
    assert_eq!(outcome.status, 2);
    assert_eq!(fields_of(&kernels_of(&outcome.stdout), "name"), ["mark"]);
    assert_contains(&outcome.stderr, &["<stdin> > bad.o"]);
    assert_contains(&outcome.stdout, &["\"errors\":[{", "<stdin> > bad.o"]);
}

#[test]
fn code_that_cannot_be_decoded_says_why() {
    let ptx = ".version 8.0\n.target sm_80\n.entry k() { ret; }";
    assert_contains(
        &isascope("disasm --style vendor").stdin(ptx).error(),
        &["PTX is not machine code", "without --style"],
    );
    let old = isascope("disasm --style vendor").arg(built("mark-12.6-sm_60.cubin")).error();
    assert_contains(&old, &["no table for sm_60", "nvdisasm is not on PATH"]);
    let forced = isascope("disasm --decoder vendor").arg(built("calls.cubin")).error();
    assert_contains(&forced, &["2 kernels not decoded: nvdisasm is not on PATH"]);
}

#[test]
fn a_future_architecture_is_listed_but_never_guessed() {
    let mut cubin = bytes("mark-13.5-sm_90.cubin");
    cubin[0x31] = 250;
    assert_eq!(isascope("ls").stdin(cubin.clone()).fields("arch"), ["sm_250"]);
    let outcome = isascope("disasm --style triton").stdin(cubin).finish();
    let instructions: Vec<&str> =
        outcome.stdout.lines().filter_map(|line| Some(line.split_once('\t')?.1)).collect();
    assert!(
        !instructions.is_empty() && instructions.iter().all(|text| text.starts_with(".unknown 0x"))
    );
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stderr, &["no table for sm_250"]);
}
