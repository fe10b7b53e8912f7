//! `compat addkernels`: the same as the original where that is right.

mod mended;

use crate::embed::folder::{Folder, files_in};
use crate::support::{Outcome, Run, assert_contains, fixtures};

fn addkernels(folder: &Folder, arguments: &str) -> Run {
    folder.isascope(&format!("compat addkernels {arguments}"))
}

/// The bytes of the one array in the header, without the closing zero.
#[track_caller]
fn data(files: &[(&str, &str)], arguments: &str) -> String {
    let header = addkernels(&Folder::with(files), arguments).stdout();
    let rows = header.lines().filter(|line| line.starts_with("0x"));
    let numbers = rows.flat_map(|row| row.split_terminator(','));
    let digits = numbers.map(|number| number.trim_matches('\'')[2..].to_owned());
    let bytes = digits.map(|digits| u8::from_str_radix(&digits, 16).unwrap());
    String::from_utf8(bytes.collect()).unwrap().strip_suffix('\0').unwrap().to_owned()
}

/// Its complaint, given that it fails with status 1 and prints nothing else.
#[track_caller]
fn failure(folder: &Folder, arguments: &str) -> String {
    let Outcome { status, stdout, stderr } = addkernels(folder, arguments).finish();
    assert_eq!((status, stdout.as_str()), (1, ""), "{arguments}");
    stderr
}

#[test]
fn output_is_what_the_original_wrote() {
    for (case, arguments) in [
        ("asm-output", "-asm gen/blob.S gen/blob.bin -t gen/blob.h -extern -s weights.co relu.cl"),
        ("assembly-extern", "-extern -s gemm_a.s gemm_b.s"),
        ("by-extension", "-s hip_copy.cpp plain.h empty.txt upper.CL"),
        ("line-and-buffer", "-L 10 -Buffer 64 -s table.bin"),
        ("no-recurse-marked", "-no-recurse -mark-includes -e -source tile.hpp lib.cl"),
        ("opencl-includes", "-guard GUARD_CONV_KERNELS -target conv.h -source src/Conv3x3.cl"),
    ] {
        let case = fixtures().join("compat/addkernels").join(case);
        let folder = Folder::copy_of(&case.join("in"));
        std::fs::create_dir(folder.path("gen")).unwrap();
        let stdout = addkernels(&folder, arguments).stdout();
        if !stdout.is_empty() {
            folder.write("stdout", stdout);
        }
        let mut wanted = [files_in(&case.join("in")), files_in(&case.join("want"))].concat();
        wanted.sort();
        assert!(files_in(folder.root()) == wanted, "{arguments}");
    }
}

#[test]
fn usage_goes_to_standard_output() {
    let folder = Folder::with(&[("a.cl", "")]);
    for (arguments, status, cause) in [
        ("", 2, "Usage"),
        ("-Verbose -s a.cl", 1, "unknown argument - -Verbose"),
        ("-e", 1, "no source"),
        ("-s a.cl -asm a.S", 1, "-asm needs two paths"),
    ] {
        let outcome = addkernels(&folder, arguments).finish();
        assert_eq!((outcome.status, outcome.stderr.as_str()), (status, ""));
        assert_contains(&outcome.stdout, &[cause, "Usage"]);
    }
}

#[test]
fn sources_accumulate_and_the_last_target_wins() {
    let folder = Folder::with(&[("a", ""), ("b c", ""), ("@d", ""), ("list", "# b\n\nb c\n")]);
    let outcome = addkernels(&folder, "-s a -t no.h @list -t k.h -S @d").finish();
    assert_contains(&outcome.stderr, &["warning"]);
    let header = folder.text("k.h");
    let arrays = header.lines().filter_map(|line| line.strip_prefix("extern const char "));
    assert_eq!(Vec::from_iter(arrays), ["A[];", "B_C[];", "_D[];"]);
    assert!(!folder.path("no.h").exists());
}

#[test]
fn includes_are_inlined_without_preprocessing() {
    let top = "/*\n \t#INCLUDE \"d/a.h\"\r\n*/\n# include \"x\"\n#include\"x\"\n#include <b.h>";
    let files = [("k/t.cl", top), ("k/d/a.h", "#include \"b.h\"\na\n"), ("k/b.h", "b")];
    assert_eq!(data(&files, "-s k/t.cl"), "/*\nb\na\n\n*/\n# include \"x\"\n#include\"x\"\nb");

    let optional = "//inliner-include-optional\n.include";
    let top = format!("a\n{optional} \"b\"\n#include \"b\"\n{optional} \"gone\"");
    assert_eq!(data(&[("t.s", &top), ("b", "b")], "-s t.s"), "a\nb\n#include \"b\"");
}

#[test]
fn a_missing_include_is_traced_and_nothing_is_written() {
    let folder = Folder::with(&[
        ("good.cl", &"x".repeat(100_000)),
        ("top.cl", "// top\n#include \"mid.h\"\n"),
        ("mid.h", "#include \"gone.h\"\n"),
        ("k.h", "old"),
        ("k.bin", "old"),
    ]);
    let before = files_in(folder.root());
    for flags in ["", "-t k.h", "-asm k.S k.bin"] {
        assert_eq!(
            failure(&folder, &format!("{flags} -s good.cl top.cl")),
            "Include file not found (if it is optional put //inliner-include-optional on line \
             before it): <gone.h>\n    mid.h:1\n    from top.cl:2\n"
        );
        assert!(files_in(folder.root()) == before);
    }
}

#[test]
fn a_bad_directive_is_an_error_at_its_line() {
    for (name, text, cause) in [
        ("a.cl", "\n#include NAME", "names no file"),
        ("a.cl", "\n#include \"b", "not closed"),
        ("a.s", "\n.include <b>", "angle brackets"),
        ("a.cl", "//inliner-include-optional\n\n#include \"b\"", "must follow"),
        ("a.cl", "\n//inliner-include-optional", "must follow"),
        ("a.hpp", "#pragma once\n#include \"a.hpp\"", "cycle"),
    ] {
        let error = failure(&Folder::with(&[(name, text), ("b", "")]), &format!("-s {name}"));
        assert_contains(&error, &[cause, &format!("{name}:2")]);
    }
}

#[test]
fn at_most_256_files_are_open() {
    let folder = Folder::with(&[("257.cl", "end")]);
    for depth in 1..=256 {
        folder.write(&format!("{depth}.cl"), format!("#include \"{}.cl\"", depth + 1));
    }
    assert_contains(&addkernels(&folder, "-s 2.cl").stdout(), &["_SIZE = 3;"]);
    assert_contains(&failure(&folder, "-s 1.cl"), &["256 files deep", "256.cl:1"]);
}

#[test]
fn damaged_sources_never_crash_it() {
    let text = b"//inliner-include-optional\n#include \"b\" // c\n #include /* */ <b>\r\nd\n";
    let (folder, mut random) = (Folder::with(&[("b", "b\n")]), fastrand::Rng::with_seed(7));
    for _ in 0..60 {
        let mut damaged = text[..random.usize(1..text.len())].to_vec();
        let at = random.usize(..damaged.len());
        damaged[at] = *random.choice(b"\n\"<> \0\xff").unwrap();
        folder.write("a.cl", &damaged);
        let Outcome { status, stderr, .. } = addkernels(&folder, "-s a.cl").finish();
        assert!(status == 0 || (status == 1 && stderr.contains("a.cl:")), "{stderr}");
    }
}
