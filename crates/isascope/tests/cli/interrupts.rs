//! A run that is killed, or has no room to write, leaves every file as it was.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{PROGRAM, Run, Scratch, assert_contains, built, isascope};

#[test]
fn a_killed_run_leaves_nothing_behind() {
    let scratch = Scratch::new();
    let out = scratch.write("out.txt", "old");
    // It writes the first input's text, reports the second, and then waits for standard input.
    let mut run =
        isascope("disasm -j1 -o").arg(&out).arg(built("long.fatbin")).arg("none").arg("-");
    let mut child = run.command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut complaint = String::new();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut complaint).unwrap();
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None, "{complaint}");
    assert_eq!(scratch.list(""), ["out.txt"]);
    assert_eq!(fs::read_to_string(&out).unwrap(), "old");
}

#[test]
fn a_write_that_fails_halfway_leaves_nothing_behind() {
    let scratch = Scratch::new();
    let with_little_room = |command: &str| {
        let line = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {command} \"$1\"");
        let mut run = Run::new("/bin/sh", "-c").arg(line).arg(PROGRAM).arg(built("plain.fatbin"));
        run.command.current_dir(scratch.root());
        run.error()
    };
    let out = scratch.write("out", "old");
    let commands = ["disasm", "stats --format parquet", "report", "graph --format svg", "embed"];
    for command in commands {
        assert_contains(&with_little_room(&format!("{command} -o out")), &["cannot write out"]);
    }
    assert_contains(&with_little_room("extract -o ."), &["cannot write"]);
    assert_eq!(scratch.list(""), ["out"]);
    assert_eq!(fs::read_to_string(&out).unwrap(), "old");
}
