//! The flags for AMD's assembly text, and what is printed of it.

use crate::support::{Scratch, assert_contains, assert_same_text, isascope, sample};

/// What `llvm-objdump -d` prints of `scale.s`, assembled by `llvm-mc --defsym COUNT=2`.
const SCALE_LISTING: &str = include_str!("../fixtures/compat/llvm-objdump/scale.txt");

fn from_first_section(listing: &str) -> &str {
    &listing[listing.find("Disassembly").unwrap()..]
}

#[test]
fn source_gives_the_listing_of_its_object() {
    let ours = isascope("disasm --style vendor --defsym COUNT=0x2").arg(sample("scale.s")).stdout();
    assert_same_text(from_first_section(&ours), from_first_section(SCALE_LISTING));
    assert_contains(&isascope("ls x.s --defsym A").error(), &["NAME=VALUE"]);
}

#[test]
fn a_flag_names_the_folder_of_includes_and_remarks_go_to_standard_error() {
    let scratch = Scratch::new();
    scratch.write("other folder/body.inc", "v_mov_b32 v0, v1, v2\n");
    let top = scratch.write("top.s", "v_accvgpr_write a0, v1\n.include \"body.inc\"\ns_endpgm\n");
    assert_contains(&isascope("disasm").arg(&top).error(), &["top.s:2", "body.inc", "-I"]);
    let outcome = isascope("disasm -I").arg(scratch.path("other folder")).arg(top).finish();
    assert_contains(
        &outcome.stderr,
        &["note:", "read as", "warning:", "cannot encode `v_mov_b32`"],
    );
}
