//! `ls`: flags, JSON, order and layout.

use crate::build::{elf, wheel};
use crate::support::{assert_contains, built, bytes, isascope, replaced, sample};

/// From `cuobjdump -res-usage`, and for spills `ptxas -v`.
#[test]
fn json_has_the_resources_and_the_summary_tells_functions_from_kernels() {
    let spill = isascope("ls --arch sm_90 -k reverse").arg(sample("spill.fatbin"));
    assert_eq!(
        spill.fields("name entry registers shared_bytes stack_bytes spills"),
        ["reverse true 32 0 56 true"]
    );
    assert_contains(
        &isascope("ls").arg(built("relocatable.cubin")).stdout(),
        &["2 kernels and 1 device function"],
    );
}

#[test]
fn flags_choose_architectures_and_link_inputs() {
    let linked =
        elf(&[("__nv_relfatbin", &bytes("group.fatbin")), (".nv_fatbin", &bytes("size.fatbin"))]);
    let run = |flags: &str| isascope(&format!("ls {flags}")).stdin(linked.clone());
    assert_eq!(run("--arch sm_80").fields("id"), ["ramp@sm_80"]);
    assert_eq!(
        run("--arch sm_90a,sm_80 --all").fields("id"),
        ["mark@sm_80", "mark@sm_90a", "ramp@sm_80"]
    );
    assert_contains(&run("--arch sm_75").error(), &["no kernel matches --arch sm_75"]);
}

#[test]
fn a_pipe_can_bring_a_package_or_more_than_is_kept_in_memory() {
    let library =
        elf(&[(".debug_info", &vec![0; 33 << 20]), (".nv_fatbin", &bytes("size.fatbin"))]);
    for content in [library, wheel(&[("k.fatbin", &bytes("size.fatbin"))])] {
        assert_eq!(
            isascope("ls").stdin(content).fields("id"),
            ["ramp@sm_80", "ramp@sm_90/ptx", "ramp@sm_90"]
        );
    }
}

#[test]
fn sorting_puts_the_largest_first_and_the_unknown_last() {
    let run = |key| {
        isascope("ls --arch sm_90 --sort")
            .arg(key)
            .arg(built("calls.cubin"))
            .arg(sample("spill.fatbin"))
    };
    assert_eq!(run("registers").fields("registers"), ["32", "24", "10", "10"]);
    assert_eq!(run("stack").fields("stack_bytes"), ["56", "32", "0", "null"]);
    assert_eq!(
        run("name").fields("name"),
        ["_Z6choosePii4Pair", "_Z7recursePi", "reverse", "tally"]
    );
}

#[test]
fn the_table_lines_up_and_a_bare_path_means_ls() {
    let expected = "\
ARCH   KIND   REGS  SHARED  STACK  SPILLS   CODE  OCCUPANCY  LIMIT  ORIGIN   NAME
sm_80  cubin     8       0      0      no  384 B     64/64*  max    entry 1  ramp
sm_90  ptx       -       -      -       -      -         -   -      entry 2  ramp
sm_90  cubin     8       0      0      no  384 B     64/64*  max    entry 3  ramp

3 kernels in <stdin>
  cubin sm_80 sm_90, 768 B of code
  ptx sm_90
* Assumes 256 threads per block. Set the launch with --threads and --dynamic-shared.
";
    for arguments in ["ls", "", "--sort arch", "-j1"] {
        assert_eq!(isascope(arguments).stdin(bytes("mixed.fatbin")).stdout(), expected);
    }
}

#[test]
fn many_kernels_fold_into_a_row_per_template() {
    let instances = (100..400).map(|n| format!(".entry _Z4tileILi{n}EEvPi() {{ ret; }}\n"));
    let ptx = format!(
        ".version 8.0\n.target sm_80\n{}.entry other() {{ ret; }}",
        String::from_iter(instances)
    );
    let folded = isascope("ls").stdin(ptx.clone()).stdout();
    assert!(
        folded.lines().any(|row| row.starts_with("  300 ") && row.ends_with(" tile<…>")),
        "{folded}"
    );
    assert!(folded.lines().count() < 10);
    for arguments in ["ls --long", "ls -k tile", "ls --sort name"] {
        assert_eq!(
            isascope(arguments).stdin(ptx.clone()).stdout().matches("void tile<").count(),
            300
        );
    }
}

#[test]
fn names_never_act_as_escapes_or_formulas() {
    let named = |name: &[u8; 4]| replaced(&bytes("mark-13.5-sm_80.cubin"), b"mark", name);
    for arguments in
        ["ls", "ls --format csv", "disasm", "disasm --style vendor", "disasm --style triton"]
    {
        let outcome = isascope(arguments).stdin(named(b"\x1b[2J")).finish();
        assert_contains(&outcome.stdout, &["\\u{1b}[2J"]);
        assert!(!outcome.stdout.contains('\x1b') && !outcome.stderr.contains('\x1b'));
    }
    assert_eq!(isascope("ls").stdin(named(b"\x1b\"\\\n")).fields("name"), ["\x1b\"\\\n"]);
    let csv = isascope("ls --format csv").stdin(named(b"=1,\"")).stdout();
    assert_contains(&csv, &["\n\"'=1,\"\"@sm_80\",\"'=1,\"\"\","]);
}
