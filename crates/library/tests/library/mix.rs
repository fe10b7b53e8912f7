//! The instruction mix, and each instruction's producer. Distances are counted in the text of each test.

use std::collections::BTreeMap;

use isascope_library::selection::Selection;
use isascope_library::stats::Each;
use isascope_library::{Diagnostic, Input, Log, Quote, Reader, Scan};
use isascope_results::types::Mix;
use serde_json::{Value, json};

use crate::files::{assert_contains, built, sample, text};
use crate::ptx::{fixture, kernel};
use crate::support::{fields, memory, read, read_with, told};

const REGISTERS: &str = ".reg .pred %p<3>; .reg .b32 %r<9>; .reg .f32 %f<9>; .reg .b64 %rd<3>;";

pub fn counts(all: &[(&str, u64)]) -> BTreeMap<String, u64> {
    all.iter().map(|&(name, count)| (name.to_owned(), count)).collect()
}

/// The steps of each kernel, as JSON since they borrow its code, and what there is to tell.
fn scan(reader: Reader, input: Input) -> (Vec<Vec<Value>>, Vec<Diagnostic>) {
    let (mut all, mut log) = (Vec::new(), Log::default());
    let keep = |steps| {
        all.push(steps);
        Ok(())
    };
    Scan::of_inputs(reader, vec![input], Quote::Nothing)
        .stats(
            (Each::Sequence, &Selection::default()),
            &mut log,
            |_, _, steps| steps.unwrap().iter().map(|it| json!(it)).collect(),
            keep,
        )
        .unwrap();
    (all, log.finish())
}

#[track_caller]
pub fn sequences(reader: Reader, input: impl Into<Input>) -> Vec<Vec<Value>> {
    let (all, diagnostics) = scan(reader, input.into());
    assert_eq!(diagnostics, []);
    all
}

fn ptx(body: &str) -> Input {
    memory(kernel(&format!("{REGISTERS}{body}")))
}

fn mix(body: &str) -> Mix {
    read(ptx(body))[0].mix().unwrap()
}

fn steps(body: &str, names: &str) -> Vec<String> {
    fields(&sequences(Reader::new(), ptx(body))[0], names)
}

/// The producer of the last instruction.
fn last(body: &str) -> String {
    steps(body, "distance producer").pop().unwrap()
}

#[test]
fn guarded_instructions_and_those_without_operands_count() {
    let body = "setp.eq.u32 %p1, %r1, 0; @%p1 bra L; @!%p1 exit; L: ret;";
    assert_eq!(mix(body).opcodes, counts(&[("setp", 1), ("bra", 1), ("exit", 1), ("ret", 1)]));
    assert_eq!(steps(body, "distance"), ["0", "1", "2", "0"]);
}

#[test]
fn a_producers_kind_is_where_its_value_came_from() {
    for (producer, wanted) in [
        ("ld.shared.f32 %f1, [%rd1]", "1 shared"),
        ("ld.shared::cta.f32 %f1, [%rd1]", "1 shared"),
        ("ld.param.f32 %f1, [p]", "1 memory"),
        ("ld.global.nc.f32 %f1, [%rd1]", "1 memory"),
        ("atom.global.add.f32 %f1, [%rd1], %f3", "1 memory"),
        ("sqrt.rn.f32 %f1, %f3", "1 core"),
    ] {
        assert_eq!(last(&format!("{producer}; neg.f32 %f2, %f1;")), wanted, "{producer}");
    }
    let both = "ld.global.f32 %f1, [%rd1]; mov.f32 %f2, 0f00000000; add.f32 %f3, %f2, %f1; add.f32 %f4, %f1, %f1;";
    assert_eq!(
        steps(both, "distance producer producer_operation")[2..],
        ["1 core mov", "3 memory ld"]
    );
}

#[test]
fn an_address_is_read_whatever_its_form() {
    for user in [
        "ld.global.u32 %r1, [%rd1+4]",
        "ld.global.b32 { %r1 }, [ %rd1 + 0 ]",
        "atom.global.add.u32 %r1, [%rd1], 1",
        "red.global.add.u32 [%rd1], 1",
        "cp.async.ca.shared.global [%r1], [%rd1], 16",
    ] {
        assert_eq!(last(&format!("add.s64 %rd1, %rd2, 8; {user};")), "1 core", "{user}");
    }
}

#[test]
fn a_first_operand_is_not_always_written() {
    assert_eq!(last("bar.sync 0; mov.u32 %r1, 0;"), "0 none");
    for reader in
        ["bar.sync %r1", "nanosleep.u32 %r1", "st.shared.u32 [%r1], 1", "bar.warp.sync %r1"]
    {
        assert_eq!(last(&format!("mov.u32 %r1, 1; {reader}; mov.u32 %r2, %r1;")), "2 core");
    }
}

#[test]
fn every_result_of_an_instruction_is_written() {
    for producer in [
        "mov.b64 {%r2, %r5}, %rd1",
        "shfl.sync.bfly.b32 %r5|%p1, %r1, 1, 31, -1",
        "bar.red.popc.u32 %r5, 0, %p2",
        "call.uni (%r5),\nf,\n(\n%r1\n)",
        "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%r4,%r5}, {%r1,%r2}, {%r3}, {%r6,%r7}",
    ] {
        assert_eq!(last(&format!("{producer}; not.b32 %r6, %r5;")), "1 core", "{producer}");
    }
    assert_eq!(last("shfl.sync.bfly.b32 %r5|%p1, %r1, 1, 31, -1; @%p1 ret;"), "1 core");
    assert_eq!(
        last("ld.global.v8.f32 {%f1,%f2,%f3,%f4,%f5,%f6,%f7,%f8}, [%rd1]; neg.f32 %f1, %f1;"),
        "1 memory"
    );
    assert_eq!(last("add.cc.u32 %r1, %r2, %r3; membar.gl; addc.u32 %r4, %r5, %r6;"), "2 core");
}

#[test]
fn operations_that_the_manual_lists_apart_are_counted_apart() {
    let found = mix("add.u32 %r1, %r1, 1; add.cc.u32 %r1, %r1, 1; bar.sync 0; bar.warp.sync -1;
         match.any.sync.b32 %r2, %r1, -1;");
    assert_eq!(found.opcodes, counts(&[("add", 2), ("bar", 2), ("match", 1)]));
    let wanted = [("add", 1), ("add.cc", 1), ("bar", 1), ("bar.warp.sync", 1), ("match.sync", 1)];
    assert_eq!(found.operations, counts(&wanted));
}

#[test]
fn scopes_vectors_and_accumulators_are_followed() {
    let kernels = sequences(Reader::new(), fixture("syntax.ptx"));
    let wanted = "\
        ld load u64 param 0, ld load u32 param 0, mov move b64 null 2, shfl warp b32 null 1, \
        bra control null null 1, mov move u32 null 0, add integer u32 null 1, \
        setp compare u32 null 1, bra control null null 1, mbarrier sync b64 shared 0, \
        bra control null null 1, call control null null 8, ld load f32 global 12, \
        mov move f32 null 0, add float f32 null 2, cp copy null shared 15, \
        wgmma matrix bf16 null 2, brx control null null 6, st store f32 global 2, \
        exit control null null 0";
    assert_eq!(fields(&kernels[1], "opcode class type space distance").join(", "), wanted);
}

#[test]
fn kernels_share_no_registers_and_need_no_comment() {
    let module =
        kernel("mov.u32 %r1, 1;") + ".entry second() { .reg .b32 %r<3>; not.b32 %r2, %r1; }";
    let kernels = read(memory(module.clone()));
    let sizes = kernels.iter().map(|it| (it.name(), it.mix().unwrap().instructions));
    assert_eq!(Vec::from_iter(sizes), [("k", 1), ("second", 1)]);
    assert_eq!(fields(&sequences(Reader::new(), memory(module))[1], "distance"), ["0"]);
}

#[test]
fn an_opcode_from_the_future_is_counted_and_what_it_touches_is_unknown() {
    let body = "mov.u32 %r1, 1; mov.u32 %r2, 2; warpgizmo.sync.u32 %r3, %r1;
                not.b32 %r4, %r3; not.b32 %r5, %r1; not.b32 %r6, %r2;";
    let (kernels, diagnostics) = scan(Reader::new(), ptx(body));
    assert_eq!(diagnostics.len(), 1);
    assert_contains(
        &told(&diagnostics),
        &["Warning: 1 instruction of a kind that isascope does not know"],
    );
    assert_eq!((mix(body).opcodes["warpgizmo"], mix(body).unknown), (1, 1));
    assert_eq!(fields(&kernels[0], "distance"), ["0", "0", "null", "null", "null", "4"]);
}

/// Counts the opcodes in what `cuobjdump -sass` printed, up to the `NOP`s at the end.
#[test]
fn sass_opcodes_equal_those_in_the_vendors_listing() {
    let listing = text("calls.cubin.sass");
    let kernels = read(built("calls.cubin"));
    let functions = Vec::from_iter(listing.split("Function : ").skip(1));
    assert_eq!(kernels.len(), functions.len());
    for (kernel, function) in kernels.iter().zip(functions) {
        let words = function.lines().filter(|line| line.contains(';')).map(|line| {
            line.split_whitespace().skip(1).find(|word| !word.starts_with('@')).unwrap()
        });
        let mut opcodes = Vec::from_iter(words.map(|word| word.split(['.', ';']).next().unwrap()));
        while opcodes.pop_if(|last| *last == "NOP").is_some() {}
        let mut wanted = BTreeMap::new();
        opcodes.iter().for_each(|&opcode| *wanted.entry(opcode.to_owned()).or_insert(0) += 1);
        let ours = kernel.mix().unwrap();
        assert_eq!((ours.opcodes, ours.instructions), (wanted, opcodes.len() as u64));
    }
}

#[test]
fn sass_dependencies_see_the_registers_that_the_text_hides() {
    let kernels = sequences(Reader::new().arch("sm_90".parse().unwrap()), sample("matmul.fatbin"));
    let rows = fields(&kernels[0], "text class type space distance producer");
    // B is the pair R18 and R19, and the text names only the first.
    let product = rows.iter().position(|row| row.starts_with("HMMA.16816.F32 R8, R12")).unwrap();
    let writes_input =
        |row: &String| (12..16).chain(18..20).any(|n| row.starts_with(&format!("LDS R{n},")));
    let back = rows[..product].iter().rev().position(writes_input).unwrap() + 1;
    assert!(
        rows[product].ends_with(&format!("matrix f16 null {back} shared")),
        "{}",
        rows[product]
    );
    assert!(
        rows.iter().any(|row| row.starts_with("LDG.E.128") && row.contains("load b128 global"))
    );
}

#[test]
fn saved_text_without_bits_has_a_mix_but_no_distances() {
    let text = "/*0000*/ MOV R1, 0x1 ;\n/*0010*/ DADD R2, R4, R6 ;\n/*0020*/ STS.U8 [R1], R2 ;\n";
    let kernels = sequences(Reader::new(), memory(text));
    let wanted = ["move b32 null null", "float f64 null null", "store u8 shared null"];
    assert_eq!(fields(&kernels[0], "class type space distance"), wanted);
}

#[test]
fn amds_mix_and_producers_are_those_of_the_text() {
    let reader = Reader::new().arch("gfx1100".parse().unwrap()).kernel("saxpy");
    let found = read_with(&reader, sample("saxpy.hipfb"))[0].mix().unwrap();
    assert_eq!((found.instructions, found.opcodes["v_fmac_f32"]), (23, 1));
    assert_eq!(found.spaces, counts(&[("const", 2), ("global", 3)]));
    let rows =
        fields(&sequences(reader, sample("saxpy.hipfb"))[0], "opcode class type distance producer");
    // The second load fills the accumulator, two places before, and `s_cbranch_execz` reads EXEC.
    for row in [
        "v_fmac_f32 float f32 2 memory",
        "s_cbranch_execz control null 1 core",
        "global_store_b32 store b32 1 core",
    ] {
        assert!(rows.iter().any(|each| each == row), "{row} is not in {rows:#?}");
    }
}
