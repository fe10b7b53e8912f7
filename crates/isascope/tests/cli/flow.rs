//! `graph` on the code of kernels.

use serde_json::Value;

use crate::support::{Scratch, assert_contains, built, fields_of, fixtures, isascope, sample};

fn blocks(kernel: &Value, fields: &str) -> Vec<String> {
    fields_of(kernel["blocks"].as_array().unwrap(), fields)
}

#[test]
fn blocks_and_edges_are_those_of_nvdisasm() {
    // From `nvdisasm -bbcfg -poff`. The last block is the closing branch, which that leaves out.
    let kernels = isascope("graph -k uniform_loop").arg(built("branches.cubin")).kernels();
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
fn a_call_has_no_edge_and_a_barrier_has_its_meeting() {
    let kernels = isascope("graph -k recurse").arg(built("calls.cubin")).kernels();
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
    let kernels = isascope("graph").stdin(text).kernels();
    let expected = ["0 [1] 0", "2 [2] 1", "3 [2,3] 2", "5 [1,4] 1", "6 [] 0"];
    assert_eq!(blocks(&kernels[0], "offset successors loop_depth"), expected);
    let loops =
        fields_of(kernels[0]["loops"].as_array().unwrap(), "header parent depth instructions");
    assert_eq!(loops, ["1 null 1 4", "2 0 2 2"]);
}

#[test]
fn debug_directives_are_no_instructions() {
    let kernels = isascope("graph").arg(fixtures().join("ptx/twice.ptx")).kernels();
    assert_eq!(blocks(&kernels[0], "instructions successors"), ["6 []"]);
}

#[test]
fn a_drawing_frames_loops_and_marks_the_peak() {
    let dot = isascope("graph --format dot").arg(sample("filters.cubin")).stdout();
    assert_contains(
        &dot,
        &["subgraph \"cluster_loop0\"", "loop, depth 1", " (peak)", "filters.cu:"],
    );
    assert_eq!(dot.matches("(peak)").count(), 1);
    let scratch = Scratch::new();
    isascope("graph -o").arg(scratch.path("k.svg")).arg(sample("filters.cubin")).stdout();
    assert_contains(
        &std::fs::read_to_string(scratch.path("k.svg")).unwrap(),
        &["<svg", "loop, depth 1"],
    );
    let error = isascope("graph --format svg").arg(built("branches.cubin")).error();
    assert_contains(&error, &["there are 3: use --pick or -k"]);
}

#[test]
fn a_name_stays_text_in_a_drawing() {
    let text =
        ".version 8.0\n.target sm_80\n.entry k() {\n.loc 1 2 0\n ret; }\n.file 1 \"a<b>&];x.cu\"\n";
    let svg = isascope("graph --format svg").stdin(text).stdout();
    assert!(svg.contains("];x.cu:2") && !svg.contains("<b>"), "{svg}");
}

#[test]
fn assembly_with_stored_graphs_shows_its_flow_on_request() {
    let text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.text\nk:\n s_endpgm\n.amdgpu_metadata
---
amdhsa.kernels:\n  - .name: k\n    .kernel_graph_dot: \"digraph { a -> b }\"\n...\n.end_amdgpu_metadata\n";
    assert_contains(&isascope("graph").stdin(text).stdout(), &["NODES"]);
    assert_contains(&isascope("graph --flow").stdin(text).stdout(), &["1 block, 0 loops"]);
}
