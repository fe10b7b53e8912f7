//! What all subcommands share: usage, output, colour, threads and search.

use std::fs;
use std::process::Stdio;

use crate::support::{Scratch, assert_contains, built, bytes, isascope, sample, text};

#[test]
fn bad_usage_has_status_2_and_a_hint() {
    let cases = [
        ("disam k.cubin", "disasm"),
        ("ls", "<PATH>"),
        ("ls k --arch hopper", "such as sm_80"),
        ("disasm k --grep (", "unclosed group"),
        ("disasm k --style vendor --format json", "only for --format text"),
        ("extract k", "-o DIR"),
        ("ls k -j 0", "--jobs"),
        ("compat unheard-of", "triton-disasm"),
    ];
    for (arguments, hint) in cases {
        assert_contains(&isascope(arguments).error(), &[hint]);
    }
    assert_contains(&isascope("--help").stdout(), &["disasm", "Exit status"]);
}

#[test]
fn an_output_file_appears_whole_or_is_left_alone() {
    let scratch = Scratch::new();
    let out = scratch.write("out.txt", "old");
    isascope("ls -o").arg(&out).stdin("not GPU code").error();
    assert_eq!((fs::read_to_string(&out).unwrap(), scratch.list("").len()), ("old".to_owned(), 1));
    assert_eq!(isascope("ls -o").arg(&out).arg(built("calls.cubin")).stdout(), "");
    assert_eq!(
        fs::read_to_string(&out).unwrap(),
        isascope("ls").arg(built("calls.cubin")).stdout()
    );

    let input = scratch.write("k.cubin", bytes("calls.cubin"));
    assert_contains(&isascope("ls -o").arg(&input).arg(&input).error(), &["also an input"]);
    assert!(fs::read(&input).unwrap() == bytes("calls.cubin"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    assert_contains(
        &isascope("ls -o /dev/full").arg(built("calls.cubin")).error(),
        &["cannot write /dev/full"],
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    let mut run =
        isascope("disasm").arg(scratch.write("long.sass", text("calls.cubin.sass").repeat(200)));
    let mut child = run.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn colour_adds_nothing_but_colour() {
    for command in ["ls", "disasm"] {
        let run = || isascope(command).arg(built("calls.nvdisasm.sass"));
        let coloured = run().arg("--color=always").stdout();
        let (first, rest) = coloured.split_once('\x1b').unwrap();
        let stripped = rest.split('\x1b').map(|part| part.split_once('m').unwrap().1);
        assert_eq!(format!("{first}{}", String::from_iter(stripped)), run().stdout());
    }
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let parts =
        [bytes("long.fatbin"), fs::read(sample("spill.fatbin")).unwrap(), bytes("group.fatbin")];
    let library = parts.concat().repeat(6);
    for command in ["ls --format json", "disasm", "disasm --style vendor", "disasm --format json"] {
        let [one, many] = ["-j1", "-j7"]
            .map(|jobs| isascope(command).arg(jobs).stdin(library.clone()).finish().stdout);
        assert_eq!(one.matches("long_chain").count() % 6, 0);
        assert!(one.contains("long_chain") && one == many, "{command}");
    }
}

#[test]
fn a_search_names_the_kernels_that_have_the_instruction() {
    let run = |arguments| isascope(arguments).arg(built("calls.cubin.sass"));
    let found = run("disasm --grep ^BRX").stdout();
    assert_contains(
        &found,
        &["choose(int*, int, Pair)", "2 matching instructions", "BRX R2 -0xa0"],
    );
    assert!(!found.contains("recurse") && !found.contains("EXIT"));
    assert_eq!(run("disasm --grep CALL|RET").fields("name"), ["_Z7recursePi"]);
    let csv = run("disasm --grep !P0.BRA --format csv").stdout();
    assert!(
        csv.lines().nth(1).unwrap().starts_with("_Z7recursePi@sm_90,320,BRA 0x1f0,!P0,"),
        "{csv}"
    );
    let none = run("disasm --grep HMMA").finish();
    assert_eq!(
        (none.status, none.stdout.as_str(), none.stderr.as_str()),
        (0, "", "note: no instruction matches\n")
    );
}
