//! `disasm` with our own decoder.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{
    assert_contains, assert_same_text, built, bytes, fields_of, find, isascope, notes, sample, text,
};

/// `calls.cubin` with the word at offset 0x10 of `choose` made one that no GPU has.
pub fn with_an_illegal_word() -> Vec<u8> {
    let mut cubin = bytes("calls.cubin");
    let at = find(&cubin, &0x0000_8600_ff04_7b82_u64.to_le_bytes());
    cubin[at..at + 16].fill(0xff);
    cubin
}

/// The offsets that have a label in a kernel from `disasm --format json`.
pub fn labelled(kernel: &Value) -> BTreeSet<u64> {
    let instructions = kernel["instructions"].as_array().unwrap().iter();
    instructions.filter(|i| !i["label"].is_null()).map(|i| i["offset"].as_u64().unwrap()).collect()
}

#[test]
fn the_vendor_style_equals_cuobjdump_byte_for_byte() {
    for name in
        ["mixed.fatbin", "group.fatbin", "lto.fatbin", "calls.cubin", "mark-12.6-sm_90a.cubin"]
    {
        let ours = isascope("disasm --style vendor").arg(built(name)).stdout();
        assert_same_text(&ours, &text(&format!("{name}.sass")));
    }
    let matmul =
        isascope("disasm --style vendor --arch sm_90").arg(sample("matmul.fatbin")).stdout();
    assert_same_text(&matmul, &text("matmul.sm_90.sass"));
}

#[test]
fn code_past_offset_0xffff_is_all_there() {
    let listing = isascope("disasm --style vendor").arg(built("long.fatbin")).stdout();
    assert_eq!((listing.matches(" FFMA ").count(), listing.matches(';').count()), (4200, 4224));
    assert_contains(
        &listing,
        &["/*106f0*/                   STG.E ", "/*10700*/                   EXIT ;"],
    );
    assert_contains(
        &isascope("disasm").arg(built("long.fatbin")).stdout(),
        &["\n  00000  ", "\n  10700  "],
    );
}

#[test]
fn every_sample_decodes_in_full_on_every_architecture() {
    for (name, opcode) in
        [("matmul.fatbin", "HMMA"), ("reduce.fatbin", "SHFL"), ("spill.fatbin", "STL")]
    {
        let found =
            isascope("disasm --decoder own --grep").arg(opcode).arg(sample(name)).fields("arch");
        assert_eq!(
            BTreeSet::from_iter(found),
            ["sm_80", "sm_90", "sm_100", "sm_120"].map(String::from).into()
        );
    }
}

#[test]
fn labels_and_targets_are_those_of_nvdisasm() {
    let [ours, theirs] = ["calls.cubin", "calls.nvdisasm.sass"]
        .map(|name| isascope("disasm").arg(built(name)).kernels());
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert_eq!(labelled(ours), labelled(theirs));
        assert_eq!(notes(ours, "targets"), notes(theirs, "targets"));
    }
    // nvdisasm: the inner function, `BSSY B6` and `@!P0 BRA` to one place, and the closing branch.
    assert_eq!(labelled(&ours[0]), [0xa0, 0x1f0, 0x200, 0x290].into());
    assert_eq!(notes(&ours[1], "targets").len(), 2);
    let listing = isascope("disasm").arg(built("calls.cubin")).stdout();
    assert_contains(
        &listing,
        &["CALL.REL.NOINC _Z9fibonaccii\n", "@!P0 BRA .L0\n", "\n.L0:\n  01f0 "],
    );
}

/// Parameters start at 0x210 on sm_90. `Pair` is aligned to 8, so it is at 0x220.
#[test]
fn parameters_are_named_where_they_are_read() {
    let kernels = isascope("disasm -k choose").arg(built("calls.cubin")).kernels();
    let found = notes(&kernels[0], "parameter");
    for note in
        ["0010 param1 (int)", "00a0 param0 (int*)", "00f0 param2 (Pair)", "0280 param2+8 (Pair)"]
    {
        assert!(found.contains(&note.to_owned()), "{note}: {found:?}");
    }
    let listing = text("calls.cubin.sass");
    let choose = listing.split_once("Function : _Z6choose").unwrap().1;
    assert_eq!(
        found.len(),
        choose.matches("c[0x0][0x21").count() + choose.matches("c[0x0][0x22").count()
    );
}

/// `ptxas -v` gives 52 bytes of spill stores and of loads for `reverse`, and none for `tally`.
#[test]
fn spills_are_marked_and_a_local_array_is_not() {
    let kernels =
        isascope("disasm --arch sm_90 --grep STL|LDL").arg(sample("spill.fatbin")).kernels();
    let count =
        |kernel, what| notes(kernel, "spill").iter().filter(|note| note.ends_with(what)).count();
    assert_eq!([count(&kernels[0], "spill"), count(&kernels[0], "refill")], [0, 0]);
    assert_eq!([count(&kernels[1], "spill"), count(&kernels[1], "refill")], [52 / 4, 52 / 4]);
}

/// As `nvdisasm` prints them, where `.L_x_2@srel` is the offset after the call.
#[test]
fn relocations_name_their_symbols() {
    let kernels = isascope("disasm").arg(built("relocatable.cubin")).kernels();
    let recurse =
        ["0050 32@lo(_Z7recursePi+0x80)", "0060 32@hi(_Z7recursePi+0x80)", "0070 _Z9fibonaccii"];
    assert_eq!(notes(&kernels[1], "relocation"), recurse);
    assert_contains(
        &notes(&kernels[2], "relocation").join("\n"),
        &["01c0 32@lo(table)", "01d0 32@hi(table)"],
    );
}

/// The high half 0x001fc800078e0002 has wait mask 1, no scoreboards, yield bit 0 and stall 4.
#[test]
fn controls_have_a_column_and_padding_is_folded() {
    let listing = isascope("disasm --arch sm_90").arg(built("mixed.fatbin")).stdout();
    assert_contains(&text("mixed.fatbin.sass"), &["0x001fc800078e0002"]);
    let lines = [
        "        wait   rd wr y stall\n",
        "  0040  0.....  .  . Y     4       IMAD.WIDE.U32 R2, R5, 0x4, R2\n",
    ];
    assert_contains(&listing, &lines);
    assert!(listing.ends_with("BRA .L0\n  (14 instructions of padding)\n\n"), "{listing}");
}

#[test]
fn a_word_that_the_tables_lack_is_unknown_and_said_to_be() {
    let outcome = isascope("disasm --style vendor").stdin(with_an_illegal_word()).finish();
    assert_eq!(outcome.stdout.matches(".unknown").count(), 1);
    assert_contains(
        &outcome.stdout,
        &[&format!("/*0010*/                   .unknown 0x{}", "f".repeat(32))],
    );
    assert_eq!(
        outcome.stderr,
        "warning: 1 instruction (sm_90) left as .unknown: nvdisasm is not on PATH\n"
    );
    assert_eq!(outcome.status, 0);
}

#[cfg(unix)]
#[test]
fn only_such_a_word_goes_to_the_vendors_tool_and_never_with_decoder_own() {
    let tools = crate::support::fixtures().join("stand-in");
    let run =
        |arguments| isascope(arguments).with_tools(&tools).stdin(with_an_illegal_word()).finish();
    let auto = run("disasm");
    assert_contains(&auto.stdout, &["NEWOP R1, R2\n"]);
    assert!(!auto.stdout.contains("WRONG") && !auto.stdout.contains(".unknown"));
    let note = format!(
        "note: {}/nvdisasm decoded 1 instruction (sm_90) that our tables do not cover\n",
        tools.display()
    );
    assert_eq!((auto.status, auto.stderr), (0, note));
    assert_contains(&run("disasm --decoder own").stdout, &[".unknown 0xffff"]);
}

#[test]
fn json_has_operands_and_on_request_columns() {
    let run = isascope("disasm --live --arch sm_90 --kind cubin");
    let kernel = &run.arg(sample("matmul.fatbin")).kernels()[0];
    let wide = &kernel["instructions"][0x5c0 / 16];
    assert_eq!(wide["text"], "IMAD.WIDE.U32 R12, R13, 0x4, R2");
    // A 32-bit product is added to a 64-bit pair, and gives a pair.
    assert_eq!(
        fields_of(wide["operands"].as_array().unwrap(), "text kind read written registers"),
        [
            r#"R12 register false true ["R12","R13"]"#,
            r#"R13 register true false ["R13"]"#,
            "0x4 immediate true false []",
            r#"R2 register true false ["R2","R3"]"#,
        ]
    );
    // The first instruction only sets the stack pointer.
    assert_eq!(
        fields_of(&kernel["columns"].as_array().unwrap()[..1], "name heading"),
        ["live_R R"]
    );
    assert_eq!(kernel["columns"][0]["values"][0], 1);
}
