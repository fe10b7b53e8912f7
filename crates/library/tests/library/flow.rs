//! Blocks, edges and loops.

use isascope_library::Kernel;

use crate::files::{built, fixtures};
use crate::support::{fields, memory, named, read};

fn blocks(kernel: &Kernel, names: &str) -> Vec<String> {
    fields(&kernel.control_flow().unwrap().blocks, names)
}

#[test]
fn blocks_and_edges_are_those_of_nvdisasm() {
    // From `nvdisasm -bbcfg -poff`. The last block is the closing branch, which that leaves out.
    let kernels = named("uniform_loop", built("branches.cubin"));
    let expected = [
        "0 9 [1,3] true",
        "144 1 [2] true",
        "160 4 [2,3] true",
        "224 2 [] true",
        "256 1 [4] false",
    ];
    assert_eq!(blocks(&kernels[0], "offset instructions successors reachable"), expected);
    assert_eq!(
        blocks(&kernels[0], "dominator loop_depth"),
        ["null 0", "0 0", "1 1", "0 0", "null 0"]
    );
}

#[test]
fn a_call_has_no_edge_and_a_barrier_has_its_reconvergence() {
    let kernels = named("recurse", built("calls.cubin"));
    let expected = ["[] [1] [] exit", "[2,3] [] [3] null", "[3] [1] [] null", "[] [] [] return"];
    assert_eq!(blocks(&kernels[0], "successors calls reconverges_at ends")[..4], expected);
}

#[test]
fn ptx_has_nested_loops_and_a_table_of_targets() {
    let text = ".version 8.0\n.target sm_80\n.entry k() { .reg .pred %p; .reg .u32 %i;
        mov.u32 %i, 0; setp.eq.u32 %p, %i, 0;
        outer: add.u32 %i, %i, 1;
        inner: add.u32 %i, %i, 2; @%p bra inner;
        table: .branchtargets outer, done;
        brx.idx %i, table;
        done: ret; }";
    let kernels = read(memory(text));
    let expected = ["0 [1] 0", "2 [2] 1", "3 [2,3] 2", "5 [1,4] 1", "6 [] 0"];
    assert_eq!(blocks(&kernels[0], "offset successors loop_depth"), expected);
    let loops =
        fields(&kernels[0].control_flow().unwrap().loops, "header parent depth instructions");
    assert_eq!(loops, ["1 null 1 4", "2 0 2 2"]);
}

#[test]
fn debug_directives_are_no_instructions() {
    let kernels = read(fixtures().join("ptx/twice.ptx"));
    assert_eq!(blocks(&kernels[0], "instructions successors"), ["6 []"]);
}
