//! Text saved from `cuobjdump -sass` and `nvdisasm` as input.

use crate::support::{assert_contains, assert_same_text, built, isascope, notes, text};

#[test]
fn a_cuobjdump_listing_comes_back_unchanged() {
    for name in ["calls.cubin.sass", "mark-12.6-sm_90a.cubin.sass"] {
        assert_same_text(&isascope("disasm --style vendor").arg(built(name)).stdout(), &text(name));
    }
}

#[test]
fn an_nvdisasm_listing_gives_the_instructions_of_cuobjdump() {
    let ours = isascope("disasm --style vendor").arg(built("calls.nvdisasm.sass")).stdout();
    // Only cuobjdump prints the flags of this cubin.
    let theirs = text("calls.cubin.sass");
    assert_same_text(
        &ours,
        &String::from_iter(
            theirs.split_inclusive('\n').filter(|line| !line.contains(".headerflags")),
        ),
    );
}

#[test]
fn functions_keep_their_architecture_and_size() {
    let fields = "name arch kind code_bytes registers";
    let saved = isascope("ls").arg(built("mixed.fatbin.sass")).fields(fields);
    assert_eq!(saved, ["ramp sm_80 sass 384 null", "ramp sm_90 sass 384 null"]);
    let fields = "id entry code_bytes";
    let twice = isascope("ls").stdin(text("calls.nvdisasm.sass").repeat(2)).fields(fields);
    assert_eq!(
        twice,
        isascope("ls").arg(built("calls.cubin")).arg(built("calls.cubin")).fields(fields)
    );
}

#[test]
fn nvdisasms_labels_and_remarks_are_kept() {
    let listing = isascope("disasm").arg(built("calls.nvdisasm.sass")).stdout();
    assert_contains(&listing, &["\n_Z9fibonaccii:\n  00a0 ", "CALL.REL.NOINC _Z9fibonaccii\n"]);
    let kernels = isascope("disasm -k choose").arg(built("calls.nvdisasm.sass")).kernels();
    assert_eq!(
        notes(&kernels[0], "targets").len(),
        text("calls.nvdisasm.sass").matches("BRANCH_TARGETS").count()
    );
    let marked =
        "/*0000*/ STL [R1], R2 (*\"SpillRefill\"*);\n/*0010*/ LDL R2, [R1] (*\"SpillRefill\"*);";
    assert_eq!(
        notes(&isascope("disasm").stdin(marked).kernels()[0], "spill"),
        ["0000 spill", "0010 refill"]
    );
}

#[test]
fn the_way_that_it_was_saved_does_not_matter() {
    let clean = text("calls.cubin.sass");
    let crlf = clean.replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{crlf}").encode_utf16().flat_map(order))
    };
    let forms = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("\u{feff}{crlf}").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace('\t', "    ").replace('\n', "  \n\n").into_bytes(),
        clean.replace(' ', "\u{a0}").into_bytes(),
        format!("$ cuobjdump -sass calls.cubin\n{}\n$ exit", clean.trim()).into_bytes(),
    ];
    for form in forms {
        assert_same_text(&isascope("disasm --style vendor").stdin(form).stdout(), &clean);
    }
}

#[test]
fn a_fragment_has_no_name_and_nothing_is_made_up_for_it() {
    let fragment = "/*0100*/ @!P1 BRA !P2, 0x120 ;\n/*0110*/ BRA P1, 0x100 ;\n/*0120*/ EXIT ;";
    assert_eq!(isascope("ls").stdin(fragment).fields("name arch code_bytes"), ["null null null"]);
    let expected = "Function:\nLBB1:\n??:?:?:?:?\t@!P1 BRA !P2, LBB0;\n??:?:?:?:?\tBRA P1, LBB1;\nLBB0:\n??:?:?:?:?\tEXIT;\n\n";
    assert_eq!(isascope("disasm --style triton").stdin(fragment).stdout(), expected);
}

#[test]
fn damage_is_reported_with_its_line() {
    let listing = text("mark-12.6-sm_90a.cubin.sass");
    let first_lines = String::from_iter(listing.split_inclusive('\n').take(8));
    assert_contains(
        &isascope("disasm").stdin(first_lines).error(),
        &["line 7: the listing of mark is cut short"],
    );
    assert_contains(
        &isascope("disasm").stdin(listing.replacen(';', "", 1)).error(),
        &["line 5: ", "no closing `;`"],
    );
    assert_contains(
        &isascope("disasm").stdin(listing.replacen("LDC", "\x1b[", 1)).error(),
        &["line 5: ", "printable"],
    );
}
