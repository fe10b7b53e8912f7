//! Loops in a listing, and choosing a part of a kernel.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::{Run, Scratch, assert_contains, built, isascope, sample};

/// Each instruction takes 4 bytes. The blocks start at 0x00, 0x04, 0x08, 0x10, 0x14, 0x1c and 0x20.
/// The last of those lies after the end, and goes back into the outer loop.
const NEST: &str = "\
.amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"
nest:
  s_mov_b32 s0, 0
outer:
  s_mov_b32 s1, 0
inner:
  s_add_u32 s1, s1, 1
  s_cbranch_scc1 inner
  s_cbranch_vccz cold
back:
  s_add_u32 s0, s0, 1
  s_cbranch_scc1 outer
  s_endpgm
cold:
  v_mov_b32 v0, 0
  s_branch back
";

fn nest(arguments: &str) -> Run {
    isascope(arguments).stdin(NEST)
}

fn offsets(run: Run) -> Vec<u64> {
    let kernels = run.kernels();
    let all = kernels.iter().flat_map(|it| it["instructions"].as_array().unwrap());
    all.map(|it| it["offset"].as_u64().unwrap()).collect()
}

#[test]
fn nested_loops_and_their_pieces_are_marked() {
    let expected = "
   3    s_mov_b32 s0, 0
outer:
     ┌ loop bb1 at line 5, depth 1, 8 instructions
   5 │  s_mov_b32 s1, 0
inner:
     │┌ loop bb2 at line 7, depth 2, 2 instructions
   7 ││ s_add_u32 s1, s1, 1
   8 ││ s_cbranch_scc1 inner
     │└ end of loop bb2
   9 │  s_cbranch_vccz cold
back:
  11 │  s_add_u32 s0, s0, 1
  12 │  s_cbranch_scc1 outer
     └ loop bb1 has more further on
  13    s_endpgm
cold:
     ┌ more of loop bb1 at line 5, depth 1
  15 │  v_mov_b32_e32 v0, 0
  16 │  s_branch back
     └ end of loop bb1
";
    assert_contains(&nest("disasm").stdout(), &[expected]);
    for other in ["disasm --style vendor", "disasm --grep s_add"] {
        assert!(nest(other).stdout().is_ascii(), "{other}");
    }
}

/// `graph` follows every instruction, and the listing only an outline of them.
#[test]
fn the_marked_loops_are_those_of_graph() {
    let mut count = 0;
    let files =
        ["branches.cubin", "calls.cubin", "paths.cubin", "matmul.sm_90.sass", "amd/v5.hsaco"];
    for file in files.map(built).into_iter().chain(["reduce.fatbin", "matmul.fatbin"].map(sample)) {
        let run = |command: &str, file: &Path| isascope(command).arg(file);
        let mut expected = BTreeSet::new();
        for kernel in run("graph", &file).kernels() {
            expected.extend(kernel["loops"].as_array().unwrap().iter().map(|it| {
                format!("bb{} depth {} {}", it["header"], it["depth"], it["instructions"])
            }));
        }
        let listing = run("disasm", &file).stdout().replace(',', "");
        let marks =
            listing.lines().filter_map(|line| line.split_once("┌ loop ")).map(|(_, mark)| {
                let size = mark.split_once(" depth ").unwrap().1.rsplit_once(' ').unwrap().0;
                format!("{} depth {size}", mark.split_once(' ').unwrap().0)
            });
        assert_eq!(BTreeSet::from_iter(marks), expected, "{file:?}");
        count += expected.len();
    }
    assert!(count > 5, "{count}");
}

#[test]
fn a_loop_is_chosen_by_its_name_or_its_start() {
    for name in ["bb2", "2", "0x8", "0x0008", "7"] {
        assert_eq!(offsets(nest(&format!("disasm --loop {name}"))), [8, 12], "{name}");
    }
    assert_eq!(offsets(nest("disasm --loop bb1")), [4, 8, 12, 16, 20, 24, 32, 36]);
    assert_eq!(offsets(nest("disasm --loop bb1 --range 0x18..")), [24, 32, 36]);
    assert_eq!(offsets(nest("disasm --loop bb2 --grep s_add")), [8]);
    let text = nest("disasm --loop bb2").stdout();
    assert_contains(&text, &["inner:\n", "│┌ loop bb2", "│└ end of loop bb2"]);
    assert!(!text.contains("outer:") && !text.contains("s_mov"), "{text}");
}

#[test]
fn a_range_is_read_as_the_listing_shows_places() {
    let of_binary = |range: &str| {
        offsets(
            isascope("disasm -k uniform_loop")
                .arg(built("branches.cubin"))
                .arg(format!("--range={range}")),
        )
    };
    for range in ["0xa0..0xd0", "a0..D0", "00a0:00d0", "0xa0..=0xc0", "a0-c0", "0x91 .. 0xc1"] {
        assert_eq!(of_binary(range), [0xa0, 0xb0, 0xc0], "{range}");
    }
    assert_eq!(of_binary("..20"), [0, 0x10]);
    assert_eq!(of_binary("100.."), [0x100]);
    assert_eq!(offsets(nest("disasm --range 9-12")), [16, 20, 24]);
    assert_eq!(offsets(nest("disasm --range 0x8..0x10")), [8, 12]);
}

#[test]
fn stats_count_only_what_is_chosen() {
    let [outer] = &nest("stats --loop bb1").kernels()[..] else { panic!("not one") };
    assert_eq!((&outer["instructions"], &outer["opcodes"]["s_add_u32"]), (&8.into(), &2.into()));
    assert!(outer["opcodes"]["s_endpgm"].is_null());
    assert_contains(&nest("stats --range 0x1c..").stdout(), &["3 instructions in 0x1c.."]);
    let rows = nest("stats --loop bb2 --sequence --format csv").stdout();
    assert_eq!(
        Vec::from_iter(rows.lines().map(|it| it.split(',').nth(1).unwrap())),
        ["offset", "8", "12"]
    );
}

#[test]
fn what_is_not_there_is_an_error_that_says_what_is() {
    let scratch = Scratch::new();
    let files = [scratch.write("nest.s", NEST), built("mark-13.5-sm_80.cubin")];
    for command in ["disasm", "stats"] {
        let error = |flags: &str| isascope(&format!("{command} {flags}")).arg(&files[0]).error();
        assert_contains(
            &error("--loop bb3"),
            &["there is no loop bb3", "has 2 loops: bb1 at line 5, bb2 at line 7"],
        );
        assert_contains(
            &error("--range 0x100.."),
            &["no instruction in 0x100..", "from line 3 to line 16"],
        );
        assert_contains(&error("--range 0x40..0x10"), &["ends before it starts"]);
        for bad in ["0x10", "1..x", "..100000000", "+1.."] {
            assert_contains(&error(&format!("--range {bad}")), &["START..END"]);
        }
        assert_contains(&error("--loop inner"), &["bb2 or 2"]);

        let run = |files: &[_]| files.iter().fold(isascope(command).arg("--loop=bb1"), Run::arg);
        assert_contains(&run(&files[1..]).error(), &["mark has no loop"]);
        let outcome = run(&files).finish();
        assert_eq!((outcome.status, outcome.stdout.contains("mark")), (0, false));
        assert_contains(&outcome.stderr, &["left out 1 kernel"]);
    }
}
