//! AMD's assembly text, and listings saved from `llvm-objdump -d`.

use std::fs;

use serde_json::Value;

use crate::support::{
    Run, Scratch, assert_contains, assert_same_text, fields_of, isascope, kernels_of, notes, sample,
};

/// What `llvm-objdump -d` prints of `scale.s`, assembled by `llvm-mc --defsym COUNT=2`.
pub const SCALE_LISTING: &str = include_str!("../fixtures/compat/llvm-objdump/scale.txt");

fn scale(arguments: &str) -> Run {
    isascope(&format!("{arguments} --defsym COUNT=0x2")).arg(sample("scale.s"))
}

fn instructions(kernel: &Value, names: &str) -> Vec<String> {
    fields_of(kernel["instructions"].as_array().unwrap(), names)
}

fn from_first_section(listing: &str) -> &str {
    &listing[listing.find("Disassembly").unwrap()..]
}

#[test]
fn source_gives_the_listing_of_its_object() {
    let ours = scale("disasm --style vendor").stdout();
    assert_same_text(from_first_section(&ours), from_first_section(SCALE_LISTING));
    let facts = scale("ls").fields("name arch kind registers sgprs shared_bytes code_bytes");
    assert_eq!(facts, ["scale gfx90a assembly 8 2 0 68"]);
}

#[test]
fn instructions_keep_their_lines_comments_and_labels() {
    let kernel = &scale("disasm").kernels()[0];
    assert_eq!(instructions(kernel, "line").join(" "), "32 33 34 35 36 36 37 38 38 38 38 40");
    assert_eq!(notes(kernel, "comment"), ["0000 the array", "0008 this work-item's part of it"]);
    assert_eq!(instructions(kernel, "label").last().unwrap(), "done");
}

#[test]
fn the_way_that_it_was_saved_does_not_matter() {
    let text = fs::read_to_string(sample("scale.s")).unwrap();
    let wide = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let plain = isascope("disasm").stdin(text.clone()).stdout();
    for variant in [text.replace('\n', "\r\n").into(), format!("\u{feff}{text}").into(), wide] {
        assert_same_text(&isascope("disasm").stdin(variant).stdout(), &plain);
    }
}

#[test]
fn a_saved_listing_opens_with_or_without_its_words() {
    let source = &scale("disasm").kernels()[0];
    let bare = SCALE_LISTING.lines().map(|line| line.split("//").next().unwrap().to_owned() + "\n");
    for text in [SCALE_LISTING.to_owned(), bare.collect()] {
        let kernels = isascope("disasm --arch gfx90a").stdin(text).kernels();
        assert_eq!(fields_of(&kernels, "name"), ["scale"]);
        assert_eq!(
            instructions(&kernels[0], "offset text target"),
            instructions(source, "offset text target")
        );
    }
}

#[test]
fn a_text_without_a_target_takes_one_or_says_what_it_assumed() {
    let text = "v_accvgpr_write a0, v1\ns_endpgm\n";
    assert_eq!(isascope("ls --arch gfx942").stdin(text).fields("arch"), ["gfx942"]);
    let outcome = isascope("ls --format json").stdin(text).finish();
    assert_eq!(fields_of(&kernels_of(&outcome.stdout), "arch code_bytes"), ["null 12"]);
    assert_contains(&outcome.stderr, &["note:", "read as gfx908", "--arch"]);
}

#[test]
fn version_2_names_xnack_by_an_odd_stepping() {
    let text = ".hsa_code_object_isa 9,0,7,\"AMD\",\"AMDGPU\"\ns_endpgm\n";
    assert_eq!(isascope("ls").stdin(text).fields("arch xnack"), ["gfx906 true"]);
}

#[test]
fn includes_are_found_and_unresolved_symbols_are_noted() {
    let scratch = Scratch::new();
    scratch.write("other folder/body.inc", "s_add_u32 s0, s0, table@rel32@lo+4\n");
    let top = scratch.write("top.s", "s_nop 0\n.include \"body.inc\"\n");
    let run = || isascope("disasm --arch gfx1100").arg(&top);
    assert_contains(&run().error(), &["top.s:2", "body.inc", "-I"]);
    let kernel = &run().arg("-I").arg(scratch.path("other folder")).kernels()[0];
    assert_eq!(notes(kernel, "relocation"), ["0004 table@rel32@lo+4"]);
}

#[test]
fn each_part_of_a_bundle_has_the_lines_of_the_file() {
    let text = crate::support::text("amd/bundled.s");
    let lines = Vec::from_iter(text.lines());
    let kernels = isascope("disasm").stdin(text.clone()).kernels();
    assert!(kernels.len() > 1);
    for first in kernels.iter().map(|kernel| &kernel["instructions"][0]) {
        let line = lines[first["line"].as_u64().unwrap() as usize - 1];
        assert_eq!(
            line.split_whitespace().next(),
            first["text"].as_str().unwrap().split(' ').next()
        );
    }
}

#[test]
fn what_cannot_be_encoded_is_shown_and_never_guessed() {
    let text = "s_nop 0\nv_mov_b32 v0, v1, v2 \ns_endpgm\n";
    let outcome = isascope("disasm --arch gfx906 --format json").stdin(text).finish();
    let texts = instructions(&kernels_of(&outcome.stdout)[0], "text");
    assert_eq!(texts, ["s_nop 0", ".unknown v_mov_b32 v0, v1, v2", "s_endpgm"]);
    assert_contains(&outcome.stderr, &["warning:", ":2: cannot encode `v_mov_b32`"]);
}

#[test]
fn bad_text_is_refused_with_its_line() {
    for (text, parts) in [
        ("s_nop 0\n.rept MISSING\n.endr\n", &[":2:", "MISSING", "--defsym"][..]),
        ("s_nop 0\n.if .amdgcn.gfx_generation_number > 9\n.endif\n", &[":2:", "--arch"]),
        (".macro m\nm\n.endm\ns_nop 0\nm\n", &[":2:", "macro"]),
        ("s_branch nowhere\n", &[":1:", "nowhere"]),
    ] {
        assert_contains(&isascope("ls").stdin(text).error(), parts);
    }
    assert_contains(&isascope("ls x.s --defsym A").error(), &["NAME=VALUE"]);
}
