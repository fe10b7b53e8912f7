//! Many files in one run. Python's tests read the Parquet back, with other projects' readers.

use std::fs;

use crate::support::{Scratch, assert_contains, built, bytes, isascope};

#[test]
fn a_bad_file_becomes_a_row_of_the_error_list() {
    let scratch = Scratch::new();
    scratch.write("in/a.cubin", bytes("calls.cubin"));
    let bad = scratch.write("in/b.cubin", &bytes("calls.cubin")[..2000]);
    scratch.write("in/c.hsaco", bytes("amd/v5.hsaco"));
    let run = isascope("stats --format csv --errors").arg(scratch.path("bad.csv"));
    let outcome = run.arg(scratch.path("in")).finish();
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stdout, &["a.cubin\n", "c.hsaco\n"]);
    let list = fs::read_to_string(scratch.path("bad.csv")).unwrap();
    assert_eq!(list.lines().count(), 2);
    assert_contains(
        &list,
        &[&format!("file,origin,message\n{0},{0},", bad.display()), "truncated"],
    );
}

#[test]
fn the_error_list_replaces_neither_input_nor_output() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.write("k.cubin", bytes("calls.cubin")), scratch.path("mix.csv"));
    for list in [&input, &output, &scratch.path("./k.cubin"), &scratch.path("../x/mix.csv")] {
        isascope("stats -o").arg(&output).arg("--errors").arg(list).arg(&input).error();
    }
    assert!(fs::read(&input).unwrap() == bytes("calls.cubin"));
}

#[test]
fn the_extension_asks_for_parquet() {
    let scratch = Scratch::new();
    for command in ["ls -o", "stats -o", "stats --sequence -o"] {
        isascope(command).arg(scratch.path("out.parquet")).arg(built("calls.cubin")).stdout();
        let file = fs::read(scratch.path("out.parquet")).unwrap();
        assert!(file.starts_with(b"PAR1") && file.ends_with(b"PAR1"), "{command}");
    }
}
