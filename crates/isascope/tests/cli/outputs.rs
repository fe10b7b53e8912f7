//! No output replaces what a run reads, or what a stream already holds.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{PROGRAM, Scratch, assert_contains, bytes, isascope};

const KERNEL: &str =
    ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nk:\n.include \"body.inc\"\ns_endpgm\n";

fn shell(scratch: &Scratch, line: &str) -> Option<i32> {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", line])
        .env("I", PROGRAM)
        .current_dir(scratch.root())
        .output()
        .unwrap()
        .status
        .code()
}

#[test]
fn an_input_is_kept_however_it_was_reached() {
    let scratch = Scratch::new();
    scratch.write("build/k.cubin", bytes("frames.cubin"));
    scratch.write(
        "build/k.json",
        r#"{"name": "table", "hash": "0", "num_warps": 4, "shared": 0, "target": {}}"#,
    );
    scratch.write("sources/frames.cu", "// A line\n".repeat(100));
    scratch.write("asm/k.s", KERNEL);
    scratch.write("asm/body.inc", "s_nop 0\n");
    symlink("build", scratch.path("linked")).unwrap();
    fs::hard_link(scratch.path("build/k.cubin"), scratch.path("twin")).unwrap();
    for (command, target) in [
        ("ls build", "build/k.cubin"),
        ("ls linked", "build/k.cubin"),
        ("ls build/k.cubin", "twin"),
        ("ls build", "build/k.json"),
        ("explain build", "sources/frames.cu"),
        ("disasm asm/k.s", "asm/body.inc"),
        ("report build", "linked/k.cubin"),
        ("check build --no-spills", "build/k.cubin"),
    ] {
        let before = fs::read(scratch.path(target)).unwrap();
        let outcome = isascope(&format!("{command} -o {target}")).within(scratch.root()).finish();
        assert_contains(&outcome.stderr, &["also an input"]);
        assert!(
            outcome.status == 2 && fs::read(scratch.path(target)).unwrap() == before,
            "{command}"
        );
    }
    assert_eq!(shell(&scratch, "$I ls - -o twin < twin"), Some(2));
    assert_eq!(fs::read(scratch.path("twin")).unwrap(), bytes("frames.cubin"));
}

#[test]
fn an_earlier_report_in_the_folder_is_replaced() {
    let scratch = Scratch::new();
    scratch.write("k.cubin", bytes("frames.cubin"));
    for command in
        ["ls . -o kernels.json", "report . -o page.html", "check . --save-baseline b.json"]
            .repeat(2)
    {
        assert_eq!(isascope(command).within(scratch.root()).finish().status, 0, "{command}");
    }
}

#[test]
fn streams_are_written_through() {
    let scratch = Scratch::new();
    scratch.write("k.cubin", bytes("frames.cubin"));
    symlink("/dev/stdout", scratch.path("out")).unwrap();
    let listed = isascope("ls k.cubin").within(scratch.root()).stdout();
    for line in [
        "$I ls k.cubin -o /dev/stdout >> log",
        "$I ls k.cubin -o out >> log",
        "$I ls k.cubin -o /dev/fd/3 3>> log",
        "$I ls k.cubin -o /dev/stdout | cat >> log",
        "mkfifo pipe; cat pipe >> log & $I ls k.cubin -o pipe; wait",
    ] {
        let log = scratch.write("log", "earlier\n");
        assert_eq!(shell(&scratch, line), Some(0));
        assert_eq!(fs::read_to_string(log).unwrap(), format!("earlier\n{listed}"), "{line}");
    }
}
