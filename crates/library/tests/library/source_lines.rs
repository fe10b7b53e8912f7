//! Source lines. Expected chains are what `nvdisasm -gi` 13.5 and `llvm-symbolizer --inlines` 22
//! print for the fixtures, or follow from the text that a test writes.

use std::path::Path;

use isascope_containers::Walk;
use isascope_library::{Decoder, Kernel, Log, Quote};
use isascope_model::{Origin, SourceLine};

use crate::files::{Scratch, assert_contains, built, bytes, find, fixtures, replaced, text};
use crate::support::{instructions, memory, named, read, undecodable};

const FOLDER: &str = "/isascope/lines/";

/// The chain of each instruction that starts with `opcode`, as `a.h:1 b.cu:2`.
fn chains(kernel: &Kernel, opcode: &str) -> Vec<String> {
    let wanted = instructions(kernel).into_iter().filter(|it| it.text.starts_with(opcode));
    let chains = wanted.map(|it| {
        Vec::from_iter(it.source.unwrap().iter().map(|it| format!("{}:{}", it.file, it.line)))
    });
    chains.map(|chain| chain.join(" ").replace(FOLDER, "")).collect()
}

/// A line of a file, as it is quoted for an input at `input`.
fn quoted(input: &Path, file: &Path, line: u32) -> Option<String> {
    let line = SourceLine { file: file.to_str().unwrap(), line };
    let mut object = Walk::path(built("calls.cubin")).next().unwrap().unwrap();
    object.origin = Origin::new(input);
    Log::default().source_text(&Quote::Anything).line(&object, line)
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
        let kernel = &read(built("lines").join(file))[0];
        assert_eq!(chains(kernel, load), ["wave.cu:3"], "{file}");
        assert_eq!(chains(kernel, sine), ["util.cuh:2 util.cuh:5 wave.cu:4"], "{file}");
        assert_eq!(chains(kernel, add), ["util.cuh:5 wave.cu:4"], "{file}");
    }
}

#[test]
fn inlined_code_has_its_whole_chain_in_every_amd_form() {
    for file in ["wave.hsaco", "wave-dwarf4.o", "wave.s"] {
        // clang makes a function of a kernel's body, and inlines that at the kernel's line.
        let kernels = read(built("lines").join(file));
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
    let two = &named("^two", &linked)[0];
    // The second is in the callee, which lies in the kernel's section.
    assert_eq!(chains(two, "MUFU.SIN"), [sine(9), sine(3)]);
    // This is in the routine for division that `ptxas` appends.
    assert_eq!(chains(two, "MUFU.RSQ"), [""]);
    assert_eq!(chains(&named("^one", &linked)[0], "MUFU.SIN"), [sine(3)]);
    for (name, line) in [("^two", 9), ("callee", 3)] {
        let kernel = &named(name, &relocatable)[0];
        assert_eq!(chains(kernel, "MUFU.SIN"), [sine(line)]);
    }
}

#[test]
fn names_of_files_in_ptx_are_only_text() {
    let kernel = &read(fixtures().join("ptx/twice.ptx"))[0];
    assert_eq!(chains(kernel, "shl"), ["src/{util}.py:3 src//main; v2.py:11"]);
    assert_eq!(chains(kernel, "st"), ["src//main; v2.py:12"]);
}

#[test]
fn text_saved_without_inlining_has_the_innermost_lines() {
    let listing = "//## File \"a.h\", line 2\n/*0000*/ NOP;\n//## File \"b.cu\", line 7\n\
                   //## File \"b.cu\", line 8\n/*0010*/ NOP;\n/*0020*/ NOP;\n";
    let kernel = &read(memory(listing))[0];
    assert_eq!(chains(kernel, "NOP"), ["a.h:2", "b.cu:8", "b.cu:8"]);
}

#[test]
fn a_caller_in_assembly_gets_a_folder_only_if_its_name_is_one_files() {
    let assembly = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nk:\n\
                    .file 1 \"/a\" \"x.py\"\n.file 2 \"/b\" \"x.py\"\n\
                    .loc 2 1 2 ; x.py:1:2 @[ x.py:3:4 @[ main.py:5 ] ]\ns_endpgm\n\
                    .file 3 \"/c\" \"main.py\"\n";
    let kernel = &read(memory(assembly))[0];
    assert_eq!(chains(kernel, "s_endpgm"), ["/b/x.py:1 x.py:3 /c/main.py:5"]);
}

#[test]
fn source_text_is_escaped_cut_and_only_from_plain_files() {
    let scratch = Scratch::new();
    let recorded = scratch.write("src/k.cu", format!("\tred \x1b[31m\r\n{}\n", "x".repeat(999)));
    let large = scratch.write("large.cu", "text\n".repeat(4 << 20));
    scratch.write("out/k.cu", "the recorded path comes first");
    for (path, line, expected) in [
        (&recorded, 1, Some("red \\u{1b}[31m".to_owned())),
        (&recorded, 2, Some(format!("{}…", "x".repeat(160)))),
        (&recorded, 3, None),
        (&large, 1, None),
        (&scratch.path("src"), 1, None),
    ] {
        assert_eq!(quoted(&scratch.path("out/k.ptx"), path, line), expected, "{path:?}:{line}");
    }
}

#[test]
fn a_source_file_in_utf_16_is_quoted_like_one_in_utf_8() {
    let (scratch, source) = (Scratch::new(), "\u{feff}int a;\r\n  float größe;\r\n");
    let wide = |order: fn(u16) -> [u8; 2]| Vec::from_iter(source.encode_utf16().flat_map(order));
    for content in [source.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        let file = scratch.write("k.cu", content);
        let lines = [1, 2, 3].map(|line| quoted(&scratch.path("k.cubin"), &file, line));
        assert_eq!(
            lines.each_ref().map(Option::as_deref),
            [Some("int a;"), Some("float größe;"), None]
        );
    }
}

#[test]
fn a_corrupt_line_table_is_an_error_and_the_code_can_still_be_had() {
    let cubin = bytes("lines/divide.cubin");
    // The opcode for inlining, whose next byte is the number of a row.
    let mut later_row = cubin.clone();
    later_row[find(&cubin, b"\x00\x03\x90") + 3] = 0x7f;
    // The header's fields from the size of an instruction on. Its length is before them.
    let mut too_long = cubin.clone();
    too_long[find(&cubin, b"\x01\x01\xfb\x0e") - 7] = 0x7f;
    for (image, cause) in [(later_row, "inlined at a later row"), (too_long, "not there")] {
        let kernels = read(memory(image.clone()));
        assert_contains(
            &undecodable(memory(image)),
            &["the unit at offset 0x0 of .debug_line", cause],
        );
        assert_eq!(kernels.iter().filter(|it| it.disassemble(Decoder::Own).is_ok()).count(), 2);
    }
}

#[test]
fn a_section_that_does_not_unpack_is_named() {
    let object = replaced(&bytes("lines/wave-dwarf4.o"), b"\x78\x9c", b"\0\0");
    assert_contains(&undecodable(memory(object)), &["corrupt debug information in .debug_"]);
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
        assert_contains(&undecodable(memory(input)), &[message]);
    }
}
