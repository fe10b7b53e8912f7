//! Where the original is at fault.

use super::{addkernels, data, failure};
use crate::embed::folder::Folder;
use crate::support::assert_contains;

#[test]
fn an_option_after_the_sources_is_obeyed() {
    let folder = Folder::with(&[("a.txt", "a")]);
    assert_contains(&addkernels(&folder, "-source a.txt -extern").stdout(), &["MIOPEN_KERNEL_A["]);
    assert_eq!(addkernels(&folder, "-source a.txt -t o.h").stdout(), "");
    assert_contains(&folder.text("o.h"), &["const char A[] = {\n0x61,\n0x00,\n};"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs g++ and clang++"]
fn all_byte_values_compile_with_clang_and_gcc() {
    let main = "#include <cstdio>\n#include \"k.h\"\n\
                int main() { std::fwrite(ALL, 1, ALL_SIZE, stdout); }\n";
    let (folder, all) = (Folder::with(&[("main.cpp", main)]), Vec::from_iter(0..=255));
    folder.write("all.bin", &all);
    addkernels(&folder, "-t k.h -s all.bin").stdout();
    for compiler in ["g++ -fsigned-char", "g++ -funsigned-char", "clang++"] {
        folder.tool(&format!("{compiler} {} main.cpp -o main", crate::embed::folder::STRICT));
        assert_eq!(folder.tool("./main"), all);
    }
}

#[test]
fn names_are_valid_and_never_repeated() {
    let names = ["conv-3x3.v2.cl", "3x3.cl", "k.cl", "k.s", "k_size.cl", "null.cl"];
    let folder = Folder::with(&names.map(|name| (name, "")));
    let header = addkernels(&folder, "-s conv-3x3.v2.cl 3x3.cl").stdout();
    assert_contains(&header, &[" CONV_3X3_V2[]", " _3X3[]"]);
    assert_contains(&addkernels(&folder, "-e -s 3x3.cl").stdout(), &[" MIOPEN_KERNEL_3X3[]"]);
    for arguments in ["-s k.cl k.s", "-s k.cl k_size.cl", "-g K -s k.cl", "-s null.cl"] {
        assert_contains(&failure(&folder, arguments), &["would share the symbol"]);
    }
}

#[test]
fn leading_empty_lines_are_kept() {
    assert_eq!(data(&[("a.cl", "\n\na\n")], "-s a.cl"), "\n\na\n");
    assert_eq!(data(&[("a.cl", "\n#include \"b\""), ("b", "\nb")], "-s a.cl"), "\n\nb");
}

#[test]
fn an_optional_include_is_left_alone_when_nothing_is_inlined() {
    let text = "a\n//inliner-include-optional\n#include \"b\"\n";
    assert_eq!(data(&[("a.cl", text)], "-n -s a.cl"), "a\n#include \"b\"\n");
    assert_eq!(data(&[("a.cpp", text)], "-s a.cpp"), "a\n#include \"b\"\n");
}

#[test]
fn quotes_in_a_comment_are_not_the_name() {
    let files = [("a.cl", "#include <x.h> // see \"notes\""), ("x.h", "x"), ("notes", "no")];
    assert_eq!(data(&files, "-s a.cl"), "x");
}

#[test]
fn a_bad_or_missing_value_is_an_error() {
    let folder = Folder::with(&[("a.cl", "a")]);
    for flags in ["-l 0", "-b 0", "-l abc", "-b 99999999999999999999", "-t", "-g", "-t -e"] {
        let outcome = addkernels(&folder, &format!("-s a.cl {flags}")).finish();
        assert_eq!(outcome.status, 1);
        assert_contains(&outcome.stdout, &[&format!("{} needs", &flags[..2])]);
    }
}

#[test]
fn a_folder_is_neither_a_source_nor_an_include() {
    let folder = Folder::with(&[("a.cl", "#include \"sub\""), ("sub/b", "")]);
    assert_contains(&failure(&folder, "-s sub"), &["cannot read sub"]);
    assert_contains(&failure(&folder, "-s a.cl"), &["sub is not a file", "a.cl:1"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::with(&[("a.cl", "a")]);
    for flags in ["-t /dev/full", "-asm /dev/full k.bin", "-asm k.S /dev/full"] {
        assert_contains(
            &failure(&folder, &format!("{flags} -s a.cl")),
            &["cannot write /dev/full"],
        );
        assert_eq!(folder.list(""), ["a.cl"]);
    }
}

#[test]
fn a_list_may_have_crlf_and_a_byte_order_mark() {
    assert_eq!(data(&[("list", "\u{feff}# all\r\n\r\na.cl\r\n"), ("a.cl", "a")], "@list"), "a");
}

#[test]
fn a_byte_order_mark_neither_hides_a_directive_nor_lands_mid_file() {
    let files = [("a.cl", "\u{feff}#include \"b\"\n#include \"b\""), ("b", "\u{feff}b")];
    assert_eq!(data(&files, "-s a.cl"), "b\nb");
}

#[test]
fn an_input_is_never_the_target() {
    let folder = Folder::with(&[("a.cl", "#include \"b.h\""), ("b.h", "b")]);
    assert_contains(&failure(&folder, "-t b.h -s a.cl"), &["also an input"]);
    assert_eq!(folder.text("b.h"), "b");
}
