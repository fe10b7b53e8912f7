//! Resources, and the choice of kernels.

use isascope_library::{Log, Reader};

use crate::files::{built, sample};
use crate::support::{for_arch, listed, read};

/// From `cuobjdump -res-usage`, and for spills `ptxas -v`.
#[test]
fn resources_equal_those_of_the_vendors_tools() {
    let names = "name registers shared_bytes stack_bytes spills";
    let spill = listed(&for_arch("sm_90", sample("spill.fatbin")), names);
    assert_eq!(spill, ["tally 10 0 32 false", "reverse 32 0 56 true"]);
    let matmul = listed(&read(sample("matmul.fatbin")), "arch registers shared_bytes");
    assert_eq!(matmul, ["sm_80 30 5120", "sm_90 29 6144", "sm_100 28 6144", "sm_120 40 6144"]);
    let calls = listed(&read(built("calls.cubin")), names);
    assert_eq!(calls, ["_Z7recursePi 24 0 null false", "_Z6choosePii4Pair 10 0 0 false"]);
    assert_eq!(read(built("long.fatbin"))[0].resources().code_bytes, Some(0x10800));
}

#[test]
fn device_functions_are_told_from_kernels() {
    assert_eq!(listed(&read(built("relocatable.cubin")), "entry"), ["false", "true", "true"]);
}

#[test]
fn a_pattern_is_text_or_an_expression_in_either_name() {
    let cases = [
        ("_Z7rec", "recurse"),
        ("choose(int*, int", "choose"),
        ("^re.*e\\(", "recurse"),
        ("*oos*", "choose"),
        ("my$kern", "my$kern"),
    ];
    for (pattern, name) in cases {
        let inputs = ["calls.cubin", "branches.cubin"].map(built);
        let build = Reader::new().kernel(pattern).build(inputs, &mut Log::default());
        let found = listed(build.kernels(), "demangled");
        assert!(found.len() == 1 && found[0].starts_with(name), "{pattern}: {found:?}");
    }
}

#[test]
fn a_plain_architecture_selects_its_variants() {
    let found = |wanted: &[&str]| {
        let reader =
            wanted.iter().fold(Reader::new(), |reader, it| reader.arch(it.parse().unwrap()));
        let inputs = ["group.fatbin", "mark-13.5-sm_90.cubin"].map(built);
        listed(reader.build(inputs, &mut Log::default()).kernels(), "arch")
    };
    assert_eq!(found(&["sm_90"]), ["sm_90a", "sm_90"]);
    assert_eq!(found(&["sm_90a", "sm_80"]), ["sm_80", "sm_90a"]);
    assert_eq!(found(&["sm_75"]), [""; 0]);
}
