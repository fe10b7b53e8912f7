//! `disasm --source`. Expected chains are what `nvdisasm -gi` 13.5 and `llvm-symbolizer --inlines` 22
//! print for the fixtures, or follow from the text that a test writes.

use std::fs;

use serde_json::Value;

use crate::support::{
    Run, Scratch, assert_contains, built, bytes, find, fixtures, isascope, kernels_of, replaced,
    text,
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

/// A kernel of one instruction, which comes after `directives`.
fn ptx(directives: &str, files: &str) -> String {
    format!(".version 8.0\n.target sm_80\n.entry k() {{\n{directives}\nret;\n}}\n{files}\n")
}

#[test]
fn inlined_code_has_its_whole_chain_in_every_nvidia_form() {
    for (file, [load, sine, add]) in [
        ("wave.cubin", ["LDG", "MUFU.SIN", "FADD"]),
        ("wave.sass", ["LDG", "MUFU.SIN", "FADD"]),
        ("wave.ptx", ["ld.global", "sin", "add.f32"]),
    ] {
        let kernel = &source("").arg(built("lines").join(file)).kernels()[0];
        assert_eq!(chains(kernel, load), ["wave.cu:3"], "{file}");
        assert_eq!(chains(kernel, sine), ["util.cuh:2 util.cuh:5 wave.cu:4"], "{file}");
        assert_eq!(chains(kernel, add), ["util.cuh:5 wave.cu:4"], "{file}");
    }
}

#[test]
fn inlined_code_has_its_whole_chain_in_every_amd_form() {
    for file in ["wave.hsaco", "wave-dwarf4.o", "wave.s"] {
        // clang makes a function of a kernel's body, and inlines that at the kernel's line.
        let kernels = source("").arg(built("lines").join(file)).kernels();
        for (kernel, outermost) in kernels.iter().zip([" wave.cl:2", ""]) {
            let sine = format!("./util.h:2 ./util.h:5 wave.cl:4{outermost}");
            assert_eq!(chains(kernel, "v_sin"), [sine], "{file}");
            assert_eq!(chains(kernel, "global_load"), [format!("wave.cl:3{outermost}")], "{file}");
        }
        assert_eq!(kernels.len(), 2);
    }
}

#[test]
fn each_function_of_a_cubin_has_its_own_lines() {
    let sine = |line| format!("util.cuh:2 util.cuh:5 divide.cu:{line}");
    let [linked, relocatable] = ["lines/divide.cubin", "lines/divide-rdc.cubin"].map(built);
    let two = &source("-k ^two").arg(&linked).kernels()[0];
    // The second is in the callee, which lies in the kernel's section.
    assert_eq!(chains(two, "MUFU.SIN"), [sine(9), sine(3)]);
    // This is in the routine for division that `ptxas` appends.
    assert_eq!(chains(two, "MUFU.RSQ"), [""]);
    assert_eq!(chains(&source("-k ^one").arg(&linked).kernels()[0], "MUFU.SIN"), [sine(3)]);
    for (name, line) in [("^two", 9), ("callee", 3)] {
        let kernel = &source("-k").arg(name).arg(&relocatable).kernels()[0];
        assert_eq!(chains(kernel, "MUFU.SIN"), [sine(line)]);
    }
}

#[test]
fn names_of_files_in_ptx_are_only_text() {
    let kernel = &source("").arg(fixtures().join("ptx/twice.ptx")).kernels()[0];
    assert_eq!(chains(kernel, "shl"), ["src/{util}.py:3 src//main; v2.py:11"]);
    assert_eq!(chains(kernel, "st"), ["src//main; v2.py:12"]);
}

#[test]
fn text_saved_without_inlining_has_the_innermost_lines() {
    let listing = "//## File \"a.h\", line 2\n/*0000*/ NOP;\n//## File \"b.cu\", line 7\n\
                   //## File \"b.cu\", line 8\n/*0010*/ NOP;\n/*0020*/ NOP;\n";
    let kernel = &source("").stdin(listing).kernels()[0];
    assert_eq!(chains(kernel, "NOP"), ["a.h:2", "b.cu:8", "b.cu:8"]);
}

#[test]
fn a_caller_in_assembly_gets_a_folder_only_if_its_name_is_one_files() {
    let assembly = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nk:\n\
                    .file 1 \"/a\" \"x.py\"\n.file 2 \"/b\" \"x.py\"\n\
                    .loc 2 1 2 ; x.py:1:2 @[ x.py:3:4 @[ main.py:5 ] ]\ns_endpgm\n\
                    .file 3 \"/c\" \"main.py\"\n";
    let kernel = &source("").stdin(assembly).kernels()[0];
    assert_eq!(chains(kernel, "s_endpgm"), ["/b/x.py:1 x.py:3 /c/main.py:5"]);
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
fn source_text_is_escaped_cut_and_only_from_plain_files() {
    let scratch = Scratch::new();
    let recorded = scratch.write("src/k.cu", format!("\tred \x1b[31m\r\n{}\n", "x".repeat(999)));
    let large = scratch.write("large.cu", "text\n".repeat(4 << 20));
    scratch.write("out/k.cu", "the recorded path comes first");
    for (path, line, expected) in [
        (&recorded, 1, "// k.cu:1  red \\u{1b}[31m\n".to_owned()),
        (&recorded, 2, format!("// k.cu:2  {}…\n", "x".repeat(160))),
        (&recorded, 3, "// k.cu:3\n".to_owned()),
        (&large, 1, "// large.cu:1\n".to_owned()),
        (&scratch.path("src"), 1, "// src:1\n".to_owned()),
    ] {
        let text = ptx(&format!(".loc 1 {line} 0"), &format!(".file 1 \"{}\"", path.display()));
        assert_contains(&source("").arg(scratch.write("out/k.ptx", text)).stdout(), &[&expected]);
    }
}

#[test]
fn json_and_csv_have_lines_only_when_asked() {
    let cubin = built("lines/wave.cubin");
    let plain = &isascope("disasm").arg(&cubin).kernels()[0];
    assert_eq!(plain["instructions"][0].get("source"), None);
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
    let cubin = bytes("lines/divide.cubin");
    // The opcode for inlining, whose next byte is the number of a row.
    let mut later_row = cubin.clone();
    later_row[find(&cubin, b"\x00\x03\x90") + 3] = 0x7f;
    // The header's fields from the size of an instruction on. Its length is before them.
    let mut too_long = cubin.clone();
    too_long[find(&cubin, b"\x01\x01\xfb\x0e") - 7] = 0x7f;
    for (image, cause) in [(later_row, "inlined at a later row"), (too_long, "not there")] {
        let outcome = source("--format json").stdin(image.clone()).finish();
        assert_eq!((outcome.status, outcome.stderr.matches("error:").count()), (2, 1));
        assert_contains(&outcome.stderr, &["the unit at offset 0x0 of .debug_line", cause]);
        assert_eq!(kernels_of(&outcome.stdout).len(), 2);
        assert_eq!(isascope("disasm").stdin(image).kernels().len(), 2);
    }
}

#[test]
fn a_section_that_does_not_unpack_is_named() {
    let object = replaced(&bytes("lines/wave-dwarf4.o"), b"\x78\x9c", b"\0\0");
    let outcome = source("").stdin(object).finish();
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stderr, &["corrupt debug information in .debug_"]);
}

#[test]
fn faults_in_text_name_their_line() {
    let endless = ".loc 1 1 1, function_name f, inlined_at 1 1 1\n".repeat(600);
    let assembly = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nk:\n.loc 4 1 1\ns_endpgm\n";
    for (input, message) in [
        (ptx(".loc 2 1 1", ".file 1 \"a\""), "line 4: no `.file` names file 2"),
        (ptx(".loc 1 4294967296 1", ".file 1 \"a\""), "line 4: there can be no line 4294967296"),
        (ptx(&endless, ".file 1 \"a\""), "line 515: calls are inlined over 512 deep"),
        (assembly.to_owned(), "line 3: no `.file` names file 4"),
        (text("lines/wave.sass").replace("line 3", "line x"), "expected `File \"NAME\", line"),
    ] {
        let outcome = source("").stdin(input).finish();
        assert_eq!(outcome.status, 2, "{message}");
        assert_contains(&outcome.stderr, &[message]);
    }
}
