//! `--inline-includes`.

use object::{Object, ObjectSection, ObjectSymbol};

use super::folder::Folder;
use crate::support::assert_contains;

/// What is embedded for `top.cl`.
#[track_caller]
fn embedded(folder: &Folder, flags: &str) -> String {
    folder.embed(&format!("top.cl -o k.o --target x86_64-linux {flags}")).stdout();
    let bytes = folder.read("k.o");
    let object = object::File::parse(&*bytes).unwrap();
    let symbol = object.symbol_by_name("top_cl").unwrap();
    let section = object.section_by_index(symbol.section_index().unwrap()).unwrap();
    let data = section.data_range(symbol.address(), symbol.size() - 1).unwrap().unwrap();
    data.iter().copied().map(char::from).collect()
}

#[track_caller]
fn inlined(files: &[(&str, &str)]) -> String {
    embedded(&Folder::with(files), "--inline-includes")
}

#[track_caller]
fn error(files: &[(&str, &str)]) -> String {
    Folder::with(files).embed("top.cl --inline-includes").error()
}

#[test]
fn includes_are_found_as_a_compiler_finds_them() {
    let top = "\n#include \"sub/a.h\"\n#include <b.h>\n#include <math.h>\n.include \"c.inc\"\nend";
    let folder = Folder::with(&[
        ("top.cl", top),
        ("sub/a.h", "a\n#include \"b.h\"\n"),
        ("sub/b.h", "beside"),
        ("b.h", "never\n"),
        ("one/b.h", "first\n"),
        ("one/c.inc/not-a-file", ""),
        ("two/b.h", "second\n"),
        ("two/c.inc", "c\n"),
    ]);
    let text = embedded(&folder, "--inline-includes -I one -Itwo");
    assert_eq!(text, "\na\nbeside\nfirst\n#include <math.h>\nc\nend");
    assert_eq!(embedded(&folder, ""), top);
    assert_contains(&folder.embed("top.cl -I one").finish().stderr, &["warning: -I has no effect"]);
}

#[test]
fn text_may_be_saved_in_any_way() {
    let folder = Folder::with(&[("a b.h", "\u{feff}a\r\n")]);
    folder.write("top.cl", b"\xef\xbb\xbf\t#\tinclude\t\"a b.h\" // \xff\r\n// \xe9\r\n");
    assert_eq!(embedded(&folder, "--inline-includes"), "a\r\n// \u{e9}\r\n");
}

#[test]
fn a_binary_file_is_left_alone() {
    let binary = "\0\n#include \"gone.h\"\n";
    assert_eq!(inlined(&[("top.cl", binary)]), binary);
    let error = error(&[("top.cl", "#include \"a\""), ("a", binary)]);
    assert_contains(&error, &["top.cl:1: a cannot be included"]);
}

#[test]
fn an_optional_include_may_be_missing() {
    let top = "//inliner-include-optional\n#include \"gone.h\"\nend\n";
    assert_eq!(inlined(&[("top.cl", top)]), "//inliner-include-optional\nend\n");
}

#[test]
fn pragma_once_ends_repeats_and_cycles() {
    let text = inlined(&[
        ("top.cl", "#pragma once\n#include \"a.h\"\n#include \"./a.h\"\n"),
        ("a.h", "#pragma once\n#include \"top.cl\"\n#include \"a.h\"\na\n"),
    ]);
    assert_eq!(text, "#pragma once\na\n");
}

#[test]
#[ignore = "needs gcc"]
fn inlined_text_means_the_same_under_any_condition() {
    let folder = Folder::with(&[
        ("top.cl", "#ifdef X\n#include \"a.h\"\n#endif\nb\n#include \"a.h\"\n#include \"a.h\"\n"),
        ("a.h", "#pragma once\na\n"),
    ]);
    folder.write("flat.cl", embedded(&folder, "--inline-includes"));
    for flag in ["-DX", "-UX"] {
        let [flat, original] = ["flat.cl", "top.cl"].map(|name| {
            let mut text = folder.tool(&format!("gcc -E -P -x c {flag} {name}"));
            text.retain(|byte| !byte.is_ascii_whitespace());
            text
        });
        assert_eq!(flat, original);
    }
}

#[test]
fn an_error_has_a_trace() {
    let missing = error(&[
        ("top.cl", "\n\n#include \"a.h\"\n"),
        ("a.h", "#include \"b.h\"\n"),
        ("b.h", "\n#include \"gone.h\"\n"),
    ]);
    assert_eq!(
        missing,
        "error: b.h:2: cannot find the included file gone.h\n  help: name its folder with -I\n\
         note: included from a.h:1\nnote: included from top.cl:3\n"
    );
    let cycle = error(&[("top.cl", "#include \"a.h\""), ("a.h", "\n#include \"./top.cl\"")]);
    assert_contains(&cycle, &["a.h:2: include cycle", "from top.cl:1"]);
    assert_contains(&error(&[("top.cl", "#include \"a\n\"")]), &["top.cl:1", "not closed"]);
    assert_contains(&error(&[("top.cl", "#include \".\"")]), &["top.cl:1", "not a file"]);
}

#[test]
fn expansion_is_capped() {
    let folder = Folder::with(&[("top.cl", "#include \"0\""), ("40", "")]);
    for level in 0..40 {
        folder.write(&level.to_string(), format!("#include \"{}\"\n", level + 1).repeat(2));
    }
    assert_contains(&folder.embed("top.cl --inline-includes").error(), &["over 100000 files"]);
    folder.write("40", "x".repeat(1 << 18));
    assert_contains(&folder.embed("top.cl --inline-includes").error(), &["256 MiB"]);
}
