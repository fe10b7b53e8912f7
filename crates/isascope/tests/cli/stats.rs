//! The formats of `stats`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_contains, built, fields_of, fixtures, isascope};

#[test]
fn json_has_the_counts_and_each_step() {
    let text = ".version 8.0\n.target sm_80\n.entry k() { .reg .f32 %f<3>; .reg .b64 %rd1;\nld.global.f32 %f1, [%rd1]; neg.f32 %f2, %f1; }";
    let kernel = &isascope("stats --sequence").stdin(text).kernels()[0];
    assert_eq!(kernel["opcodes"], json!({"ld": 1, "neg": 1}));
    let names = "opcode class type space distance producer producer_operation";
    let steps = fields_of(kernel["sequence"].as_array().unwrap(), names);
    assert_eq!(steps, ["ld load f32 global 0 none null", "neg float f32 null 1 memory ld"]);
}

#[test]
fn sums_keep_instruction_sets_apart() {
    let each = isascope("stats").arg(built("plain.fatbin")).kernels();
    let count = |index: usize| each[index]["instructions"].as_u64().unwrap();
    let sums = isascope("stats --sum --format json").arg(built("plain.fatbin")).stdout();
    let sums: Value = serde_json::from_str(&sums).unwrap();
    assert_eq!(
        fields_of(sums["totals"].as_array().unwrap(), "instruction_set kernels instructions"),
        [format!("PTX 1 {}", count(1)), format!("SASS 2 {}", count(0) + count(2))]
    );
}

#[test]
fn the_table_and_the_csv_give_counts_and_shares() {
    let text = isascope("stats --by opcode,space").arg(fixtures().join("ptx/twice.ptx")).stdout();
    assert_contains(
        &text,
        &["6 instructions", "ld      2  33.3% ████████████████\n", "param   1  16.7% ████████\n"],
    );
    let csv = isascope("stats --by space,distance --format csv")
        .arg(fixtures().join("ptx/twice.ptx"))
        .stdout();
    let rows = ["space,global,2", "space,param,1", "distance,0,2", "distance,1,4"];
    let origin = fixtures().join("ptx/twice.ptx").display().to_string();
    let rows = String::from_iter(rows.map(|row| format!("twice@sm_80/ptx,{row},sm_80,{origin}\n")));
    assert_eq!(csv, format!("kernel,by,key,count,arch,origin\n{rows}"));
}

fn many_kernels(count: usize) -> String {
    ".version 8.0\n.target sm_80\n".to_owned()
        + &String::from_iter((0..count).map(|n| format!(".entry k{n}() {{ exit; }}\n")))
}

#[test]
fn an_svg_has_a_chart_for_every_kernel() {
    for count in [1, 5, 301] {
        let svg = isascope("stats --format svg").stdin(many_kernels(count)).stdout();
        assert_eq!(svg.matches("1 instruction, by opcode</text>").count(), count);
    }
}

#[test]
#[ignore = "needs pdftotext"]
fn a_pdf_has_a_chart_for_every_kernel_with_poppler() {
    let scratch = Scratch::new();
    isascope("stats -o").arg(scratch.path("mix.pdf")).stdin(many_kernels(77)).stdout();
    let output = Command::new("pdftotext").arg(scratch.path("mix.pdf")).arg("-").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches("by opcode").count(), 77);
}
