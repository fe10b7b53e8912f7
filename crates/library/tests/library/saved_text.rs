//! Text saved from `cuobjdump -sass` and `nvdisasm` as input.

use isascope_library::{Log, Reader};

use crate::files::{assert_contains, built, text};
use crate::support::{listed, memory, named, notes, read, undecodable};

#[test]
fn functions_keep_their_architecture_and_size() {
    let names = "name arch kind code_bytes registers";
    let saved = listed(&read(built("mixed.fatbin.sass")), names);
    assert_eq!(saved, ["ramp sm_80 sass 384 null", "ramp sm_90 sass 384 null"]);
    let names = "id entry code_bytes";
    let twice = listed(&read(memory(text("calls.nvdisasm.sass").repeat(2))), names);
    let cubin = built("calls.cubin");
    assert_eq!(
        twice,
        listed(Reader::new().build([&cubin, &cubin], &mut Log::default()).kernels(), names)
    );
}

#[test]
fn nvdisasms_remarks_are_kept() {
    let kernels = named("choose", built("calls.nvdisasm.sass"));
    assert_eq!(
        notes(&kernels[0], "targets").len(),
        text("calls.nvdisasm.sass").matches("BRANCH_TARGETS").count()
    );
    let marked =
        "/*0000*/ STL [R1], R2 (*\"SpillRefill\"*);\n/*0010*/ LDL R2, [R1] (*\"SpillRefill\"*);";
    assert_eq!(notes(&read(memory(marked))[0], "spill"), ["0000 spill", "0010 refill"]);
}

#[test]
fn a_fragment_has_no_name_and_no_size() {
    let fragment = "/*0100*/ @!P1 BRA !P2, 0x120 ;\n/*0110*/ BRA P1, 0x100 ;\n/*0120*/ EXIT ;";
    assert_eq!(listed(&read(memory(fragment)), "name arch code_bytes"), ["null null null"]);
}

#[test]
fn damage_is_reported_with_its_line() {
    let listing = text("mark-12.6-sm_90a.cubin.sass");
    let first_lines = String::from_iter(listing.split_inclusive('\n').take(8));
    assert_contains(
        &undecodable(memory(first_lines)),
        &["line 7: the listing of mark is cut short"],
    );
    assert_contains(
        &undecodable(memory(listing.replacen(';', "", 1))),
        &["line 5: ", "no closing `;`"],
    );
    assert_contains(
        &undecodable(memory(listing.replacen("LDC", "\x1b[", 1))),
        &["line 5: ", "printable"],
    );
}

#[test]
fn text_whose_only_way_out_is_guarded_cannot_prove_an_absence() {
    use crate::gates::{forbid, verdict};
    let start = "/*0000*/ MOV R1, c[0x0][0x28] ;\n/*0010*/ @P0 EXIT ;\n/*0020*/ MOV R2, RZ ;\n";
    assert_eq!(verdict(&forbid("STL"), memory(start)), "unsure");
    assert_eq!(verdict(&forbid("STL"), memory(format!("{start}/*0030*/ EXIT ;\n"))), "passed");
}
