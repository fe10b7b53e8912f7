//! `graph` on the code of kernels.

use crate::support::{Scratch, assert_contains, built, fields_of, isascope, sample};

#[test]
fn json_has_blocks_and_loops() {
    // From `nvdisasm -bbcfg -poff`.
    let kernel = &isascope("graph -k uniform_loop").arg(built("branches.cubin")).kernels()[0];
    let rows = |list: &str, names| fields_of(kernel[list].as_array().unwrap(), names);
    let names =
        "offset instructions successors reachable dominator loop_depth calls reconverges_at ends";
    assert_eq!(rows("blocks", names)[2], "160 4 [2,3] true 1 1 [] [] null");
    assert_eq!(rows("loops", "header parent depth instructions"), ["2 null 1 4"]);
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
