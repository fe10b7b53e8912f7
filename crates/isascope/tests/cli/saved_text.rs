//! Text saved from `cuobjdump -sass` and `nvdisasm` as input.

use crate::support::{assert_contains, assert_same_text, built, isascope, text};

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
fn nvdisasms_labels_are_kept() {
    let listing = isascope("disasm").arg(built("calls.nvdisasm.sass")).stdout();
    assert_contains(&listing, &["\n_Z9fibonaccii:\n  00a0 ", "CALL.REL.NOINC _Z9fibonaccii\n"]);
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
fn nothing_is_made_up_for_a_fragment() {
    let fragment = "/*0100*/ @!P1 BRA !P2, 0x120 ;\n/*0110*/ BRA P1, 0x100 ;\n/*0120*/ EXIT ;";

    let expected = "Function:\nLBB1:\n??:?:?:?:?\t@!P1 BRA !P2, LBB0;\n??:?:?:?:?\tBRA P1, LBB1;\nLBB0:\n??:?:?:?:?\tEXIT;\n\n";
    assert_eq!(isascope("disasm --style triton").stdin(fragment).stdout(), expected);
}
