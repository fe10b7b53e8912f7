//! AMD's assembly text, and listings saved from `llvm-objdump -d`.

use std::fs;

use isascope_library::{Kernel, Log, Reader};

use crate::files::{Scratch, assert_contains, sample, text};
use crate::support::{
    code, fields, for_arch, infos, instructions, listed, memory, notes, read, read_with, refusal,
    told,
};

/// What `llvm-objdump -d` prints of `scale.s`, assembled by `llvm-mc --defsym COUNT=2`.
pub const SCALE_LISTING: &str =
    include_str!("../../../isascope/tests/fixtures/compat/llvm-objdump/scale.txt");

fn scale() -> Vec<Kernel> {
    read_with(&Reader::new().define("COUNT", 2), sample("scale.s"))
}

#[test]
fn source_gives_the_resources_of_its_object() {
    let facts = listed(&scale(), "name arch kind registers sgprs shared_bytes code_bytes");
    assert_eq!(facts, ["scale gfx90a assembly 8 2 0 68"]);
}

#[test]
fn instructions_keep_their_lines_comments_and_labels() {
    let kernel = &scale()[0];
    assert_eq!(code(kernel, "line").join(" "), "32 33 34 35 36 36 37 38 38 38 38 40");
    assert_eq!(notes(kernel, "comment"), ["0000 the array", "0008 this work-item's part of it"]);
    assert_eq!(code(kernel, "label").last().unwrap(), "done");
}

#[test]
fn the_way_that_it_was_saved_does_not_matter() {
    let text = fs::read_to_string(sample("scale.s")).unwrap();
    let wide = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let decoded = |content: Vec<u8>| {
        let kernels = read(memory(content));
        (infos(&kernels), instructions(&kernels[0]))
    };
    let plain = decoded(text.clone().into());
    for variant in [text.replace('\n', "\r\n").into(), format!("\u{feff}{text}").into(), wide] {
        assert_eq!(decoded(variant), plain);
    }
}

#[test]
fn a_saved_listing_opens_with_or_without_its_words() {
    let source = &scale()[0];
    let bare = SCALE_LISTING.lines().map(|line| line.split("//").next().unwrap().to_owned() + "\n");
    for text in [SCALE_LISTING.to_owned(), bare.collect()] {
        let kernels = for_arch("gfx90a", memory(text));
        assert_eq!(listed(&kernels, "name"), ["scale"]);
        assert_eq!(code(&kernels[0], "offset text target"), code(source, "offset text target"));
    }
}

#[test]
fn a_text_without_a_target_takes_one_or_says_what_it_assumed() {
    let text = "v_accvgpr_write a0, v1\ns_endpgm\n";
    assert_eq!(listed(&for_arch("gfx942", memory(text)), "arch"), ["gfx942"]);
    let mut log = Log::default();
    let build = Reader::new().build([memory(text)], &mut log);
    assert_eq!(listed(build.kernels(), "arch code_bytes"), ["null 12"]);
    assert_contains(&told(&log.finish()), &["Note:", "read as gfx908", "--arch"]);
}

#[test]
fn version_2_names_xnack_by_an_odd_stepping() {
    let text = ".hsa_code_object_isa 9,0,7,\"AMD\",\"AMDGPU\"\ns_endpgm\n";
    assert_eq!(listed(&read(memory(text)), "arch xnack"), ["gfx906 true"]);
}

#[test]
fn includes_are_found_and_unresolved_symbols_are_noted() {
    let scratch = Scratch::new();
    scratch.write("other folder/body.inc", "s_add_u32 s0, s0, table@rel32@lo+4\n");
    let top = scratch.write("top.s", "s_nop 0\n.include \"body.inc\"\n");
    let reader = Reader::new().arch("gfx1100".parse().unwrap());
    let build = reader.build([&top], &mut Log::default());
    assert!(build.kernels().is_empty());
    assert_contains(&told(build.errors()), &["top.s:2", "body.inc", "-I"]);
    let kernel = &read_with(&reader.include_folder(scratch.path("other folder")), top)[0];
    assert_eq!(notes(kernel, "relocation"), ["0004 table@rel32@lo+4"]);
}

#[test]
fn each_part_of_a_bundle_has_the_lines_of_the_file() {
    let text = text("amd/bundled.s");
    let lines = Vec::from_iter(text.lines());
    let kernels = read(memory(text.clone()));
    assert!(kernels.len() > 1);
    for first in kernels.iter().map(|kernel| instructions(kernel).remove(0)) {
        let line = lines[first.line.unwrap() as usize - 1];
        assert_eq!(line.split_whitespace().next(), first.text.split(' ').next());
    }
}

#[test]
fn what_cannot_be_encoded_is_shown_and_never_guessed() {
    let text = "s_nop 0\nv_mov_b32 v0, v1, v2 \ns_endpgm\n";
    let mut log = Log::default();
    let build = Reader::new().arch("gfx906".parse().unwrap()).build([memory(text)], &mut log);
    let texts = fields(&build.kernels()[0].instructions().unwrap(), "text");
    assert_eq!(texts, ["s_nop 0", ".unknown v_mov_b32 v0, v1, v2", "s_endpgm"]);
    assert_contains(&told(&log.finish()), &["Warning:", ":2: cannot encode `v_mov_b32`"]);
}

#[test]
fn bad_text_is_refused_with_its_line() {
    for (text, parts) in [
        ("s_nop 0\n.rept MISSING\n.endr\n", &[":2:", "MISSING", "--defsym"][..]),
        ("s_nop 0\n.if .amdgcn.gfx_generation_number > 9\n.endif\n", &[":2:", "--arch"]),
        (".macro m\nm\n.endm\ns_nop 0\nm\n", &[":2:", "macro"]),
        ("s_branch nowhere\n", &[":1:", "nowhere"]),
    ] {
        assert_contains(&refusal(memory(text)), parts);
    }
}
