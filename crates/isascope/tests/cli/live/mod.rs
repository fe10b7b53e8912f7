//! `live`, and the reading of `.live` files. Expected counts are those of the symbols shown.

mod kernels;
mod table;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_contains, fields_of, isascope, sample};

pub const KERNEL: &str = "\
ACCVGPR|VGPR    |SGPR|Instruction
  |        |::  | 1. // Arguments;
  |^      _|v:  | 2. v_mov_b32 v0, s0 // \"a\", b;
^_|v^x:   _| :  | 4. v_add_f32 v1, |v0|, v2;
v_| v::^   |    | 5. v_accvgpr_read v4, a0;
  |        |    | 6. s_endpgm;

";

#[test]
fn the_summary_has_each_peak_its_place_and_a_chart() {
    let text = isascope("live").stdin(KERNEL).stdout();
    assert_contains(
        &text,
        &[
            "<stdin>: 5 rows\n",
            "VGPR: peak 4 live, 5 allocated, highest v7\n    4 ┤                ████████████████\n",
            "    0 └────────────────▲──",
            "▲ line 4 and 1 later row\n       v_add_f32 v1, |v0|, v2;\n",
            "SGPR: peak 2 live, 2 allocated, highest s1\n",
            "ACCVGPR: peak 1 live, 2 allocated, highest a1\n",
        ],
    );
}

#[test]
fn a_class_without_a_column_has_no_chart() {
    let text = isascope("live").stdin("VGPR|Instruction\n^| 1. v_mov_b32 v0, 0;\n").stdout();
    assert!(text.ends_with("\nSGPR: none live\n\nACCVGPR: none live\n"), "{text}");
}

#[test]
fn csv_has_the_live_counts_and_then_the_allocation() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.write("my gemm.s.live", KERNEL), scratch.path("out.csv"));
    isascope("live --filter-comments -o").arg(&output).arg(input).stdout();
    assert_eq!(
        fs::read_to_string(output).unwrap(),
        "kernel,offset,instruction,VGPR,AGPR,SGPR,VGPR_allocated,VGPR_max_allocated,\
         AGPR_allocated,AGPR_max_allocated,SGPR_allocated,SGPR_max_allocated,line\n\
         my gemm@unknown,,\"v_mov_b32 v0, s0 // \"\"a\"\", b\",1,0,2,2,8,0,0,2,2,2\n\
         my gemm@unknown,,\"v_add_f32 v1, |v0|, v2\",4,1,1,5,8,2,2,1,2,4\n\
         my gemm@unknown,,\"v_accvgpr_read v4, a0\",4,1,0,4,5,2,2,0,0,5\n\
         my gemm@unknown,,s_endpgm,0,0,0,0,0,0,0,0,0,6\n"
    );
}

#[test]
fn json_names_what_is_live_on_entry_and_leaves_the_unknown_null() {
    let kernels = isascope("live").stdin(KERNEL).kernels();
    assert_eq!(fields_of(&kernels, "name demangled arch"), ["null null null"]);
    let peak = json!({"live": 4, "index": 2, "line": 4, "allocated": 5, "max_allocated": 8});
    assert_eq!(kernels[0]["peaks"]["VGPR"], peak);
    let rows = kernels[0]["instructions"].as_array().unwrap();
    assert_eq!(
        fields_of(rows, "offset line live_in"),
        [
            r#"null 1 ["s0","s1"]"#,
            r#"null 2 ["s0","s1"]"#,
            r#"null 4 ["v0","v2","v3","s1"]"#,
            r#"null 5 ["v1","v2","v3","a0"]"#,
            "null 6 []",
        ]
    );
    assert_eq!(rows[2]["live"], json!({"VGPR": 4, "AGPR": 1, "SGPR": 1}));
}

#[test]
fn columns_wider_than_a_byte_can_count_are_counted() {
    let text = format!("VGPR|Instruction\n{}_  | 1. s_nop 0;\n", ":".repeat(700));
    let summary = isascope("live").stdin(text).stdout();
    assert_contains(&summary, &["VGPR: peak 700 live, 701 allocated, highest v700"]);
}

#[test]
fn a_file_of_comments_alone_filters_to_nothing() {
    let text = "SGPR|Instruction\n:| 1. // Nothing;\n";
    assert_contains(&isascope("live --filter-comments").stdin(text).stdout(), &["0 rows"]);
    let kernels = isascope("live --filter-comments").stdin(text).kernels();
    assert_eq!(kernels[0]["instructions"], Value::Array(Vec::new()));
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let csv = |text: Vec<u8>| isascope("live --format csv --filter-comments").stdin(text).stdout();
    let (before, after) = KERNEL.split_once("Arguments").unwrap();
    for variant in [
        KERNEL.replace('\n', "\r\n").into_bytes(),
        KERNEL.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{KERNEL}").into_bytes(),
        format!("\u{feff}{KERNEL}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        KERNEL.replace(". ", ".\t").replace("b32 ", "b32\t").into_bytes(),
        KERNEL.trim_end().into(),
        [before.as_bytes(), b"caf\xe9", after.as_bytes()].concat(),
    ] {
        assert_eq!(csv(variant), csv(KERNEL.into()));
    }
}

#[test]
fn text_from_the_file_cannot_act() {
    let text = "VGPR|Instruction\n:| 1. =cmd \x1b[2J\n";
    assert_contains(&isascope("live").stdin(text).stdout(), &["=cmd \\u{1b}[2J\n"]);
    assert_contains(&isascope("live --format csv").stdin(text).stdout(), &[",'=cmd \\u{1b}[2J,"]);
}

#[test]
fn a_bad_file_is_reported_with_its_line_and_leaves_the_output_alone() {
    let scratch = Scratch::new();
    let output = scratch.write("good", "good");
    for (text, complaint) in [
        ("", "line 1: the file is empty"),
        (".version 8.0\n", "line 1: not a rocRoller .live file"),
        ("VGPR|VGPR|Instruction\n", "line 1: not a rocRoller .live file"),
        ("VGPR|Instruction\n\n", "line 1: no row follows the header"),
        (
            "VGPR|SGPR|Instruction\r\n:|:| 1. a\r\n\r\n:|:",
            "line 4: the row has 1 of the header's 2",
        ),
        ("VGPR|Instruction\n:| v_mov_b32 v0, 0\n", "line 2: the register columns are not followed"),
        ("VGPR|SGPR|Instruction\n:|:\t| 1. a\n", "line 2: the SGPR column has `\\t`"),
    ] {
        let input = scratch.write("bad.live", text);
        for command in ["live -o", "report -o"] {
            let error = isascope(command).arg(&output).arg(&input).error();
            assert_contains(&error, &[&format!("bad.live: {complaint}")]);
        }
    }
    assert_eq!(fs::read_to_string(output).unwrap(), "good");
}

#[test]
fn filters_are_refused() {
    let error = isascope("live -k gemm").arg(sample("gemm.s.live")).error();
    assert_contains(&error, &["-k gemm cannot apply"]);
}

#[test]
fn cut_and_mutated_files_never_crash() {
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..120 {
        let mut text = KERNEL.as_bytes()[..rng.usize(1..=KERNEL.len())].to_vec();
        for _ in 0..rng.usize(..4) {
            let at = rng.usize(..text.len());
            text[at] = rng.choice(*b"|\n\r ;:.9\xff\0").unwrap();
        }
        let (command, failure) =
            [("live", 2), ("live --format json", 2), ("compat liveness-table", 1)][round % 3];
        let outcome = isascope(command).stdin(text).finish();
        let failed_cleanly = outcome.status == failure
            && [": line ", "no GPU code"].iter().any(|cause| outcome.stderr.contains(cause));
        assert!(outcome.status == 0 || failed_cleanly, "round {round}: {}", outcome.stderr);
    }
}
