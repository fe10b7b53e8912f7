//! `disasm --source`. Expected chains are what `nvdisasm -gi` 13.5 prints for the fixtures.

use std::fs;

use serde_json::Value;

use crate::support::{
    Run, Scratch, assert_contains, built, bytes, find, fixtures, isascope, kernels_of,
};

const FOLDER: &str = "/isascope/lines/";

fn source(arguments: &str) -> Run {
    isascope(&format!("disasm --source {arguments}"))
}

/// The chain of each instruction that starts with `opcode`, as `a.h:1 b.cu:2`.
pub fn chains(kernel: &Value, opcode: &str) -> Vec<String> {
    let place = |it: &Value| format!("{}:{}", it["file"].as_str().unwrap(), it["line"]);
    let chain = |it: &Value| Vec::from_iter(it["source"].as_array().unwrap().iter().map(place));
    let instructions = kernel["instructions"].as_array().unwrap().iter();
    let wanted = instructions.filter(|it| it["text"].as_str().unwrap().starts_with(opcode));
    wanted.map(|it| chain(it).join(" ").replace(FOLDER, "")).collect()
}

#[test]
fn the_text_of_a_line_comes_from_beside_the_input() {
    let scratch = Scratch::new();
    let cubin = scratch.write("wave.cubin", bytes("lines/wave.cubin"));
    fs::copy(fixtures().join("sources/lines/wave.cu"), scratch.path("wave.cu")).unwrap();
    let listing = source("--grep MUFU|FADD|EXIT").arg(cubin).stdout();
    let comments = Vec::from_iter(listing.lines().filter(|line| line.starts_with("  //")));
    let expected = [
        "  // util.cuh:2",
        "  //   inlined at util.cuh:5",
        "  //   inlined at wave.cu:4  float b = outer(a);",
        "  // util.cuh:5",
        "  //   inlined at wave.cu:4",
        "  // wave.cu:6  }",
    ];
    assert_eq!(comments, expected);
    assert_contains(
        &listing,
        &["from /isascope/lines/wave.cu\n", "from /isascope/lines/util.cuh\n"],
    );
}

#[test]
fn json_and_csv_have_lines_only_when_asked() {
    let cubin = built("lines/wave.cubin");
    let plain = &isascope("disasm").arg(&cubin).kernels()[0];
    assert_eq!(plain["instructions"][0].get("source"), None);
    assert_eq!(chains(&source("").arg(&cubin).kernels()[0], "FADD"), ["util.cuh:5 wave.cu:4"]);
    let csv = source("--format csv --grep MUFU").arg(&cubin).stdout().replace(FOLDER, "");
    assert_contains(
        &csv,
        &[",line,source_file,source_line,inlined_at\n", ",util.cuh,2,util.cuh:5;wave.cu:4\n"],
    );
    assert_contains(&source("--style vendor").arg(cubin).error(), &["only for the default style"]);
}

#[test]
fn one_note_says_how_to_get_lines() {
    let outcome = source("").arg(built("mixed.fatbin")).finish();
    let note = "note: no source lines in 3 kernels; compile with nvcc -lineinfo or clang -g\n";
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, note));
    assert_eq!(outcome.stdout, isascope("disasm").arg(built("mixed.fatbin")).stdout());
}

#[test]
fn a_corrupt_line_table_is_one_error_and_the_code_is_still_shown() {
    let mut image = bytes("lines/divide.cubin");
    // The opcode for inlining, whose next byte is the number of a row.
    let row = find(&image, b"\x00\x03\x90") + 3;
    image[row] = 0x7f;
    let outcome = source("--format json").stdin(image.clone()).finish();
    assert_eq!((outcome.status, outcome.stderr.matches("error:").count()), (2, 1));
    assert_contains(&outcome.stderr, &["inlined at a later row"]);
    assert_eq!(kernels_of(&outcome.stdout).len(), 2);
    assert_eq!(isascope("disasm").stdin(image).kernels().len(), 2);
}
