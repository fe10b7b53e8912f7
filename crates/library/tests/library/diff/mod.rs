//! Pairing the kernels of two builds, and the status of each pair.

mod mutations;

use isascope_library::diff::{DiffOptions, diff};
use isascope_library::{Diagnostic, Input, Log, Reader};
use isascope_results::types::{Diff, Edit, KernelDiff};

use crate::files::{Scratch, assert_contains, built, bytes, replaced, sample, text};
use crate::support::{fields, memory, named};

/// AMD assembly with a function for each name and body. `|` stands for a new line.
pub fn assembly(functions: &[(&str, &str)]) -> String {
    let function = |(name, body): &(&str, &str)| {
        format!(
            ".type \"{name}\",@function\n\"{name}\":\n{}\ns_endpgm\n",
            body.replace(" | ", "\n")
        )
    };
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.text\n{}",
        String::from_iter(functions.iter().map(function))
    )
}

/// The comparison of two inputs that can be read, and what there is to tell of it.
fn attempt(
    inputs: [Input; 2],
    options: &DiffOptions,
) -> (Result<Diff, Diagnostic>, Vec<Diagnostic>) {
    let mut log = Log::default();
    let [old, new] = inputs.map(|input| Reader::new().build([input], &mut log));
    let found = diff(&old, &new, options, &mut log);
    assert_eq!(log.errors(), []);
    (found, log.finish())
}

#[track_caller]
pub fn between(old: impl Into<Input>, new: impl Into<Input>) -> Diff {
    let (found, diagnostics) = attempt([old.into(), new.into()], &DiffOptions::default());
    assert_eq!(diagnostics, []);
    found.unwrap()
}

#[track_caller]
fn compared(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Vec<KernelDiff> {
    between(memory(old.as_ref()), memory(new.as_ref())).kernels
}

/// The rows of a kernel's hunks.
fn rows(kernel: &KernelDiff) -> Vec<&Edit> {
    kernel.hunks.as_ref().unwrap().iter().flatten().collect()
}

/// The status of two bodies, and the change of each row that is shown.
fn verdict(old: &str, new: &str) -> String {
    let kernel = &compared(assembly(&[("k", old)]), assembly(&[("k", new)]))[0];
    let changes = rows(kernel).into_iter().map(|row| format!(" {}", row.change));
    kernel.status.to_owned() + &String::from_iter(changes)
}

const BODY: &str =
    "global_load_dword v4, v[0:1], off | v_mov_b32 v5, 3 | v_mov_b32 v6, 4 | s_waitcnt vmcnt(0)
    v_sub_u32 v7, v4, v5 | v_mul_lo_u32 v7, v7, v6 | global_store_dword v[0:1], v7, off";

#[test]
fn each_status_has_its_cause() {
    for (from, to, expected) in [
        ("v7", "v7", "identical"),
        ("v7", "v9", "renamed-registers"),
        ("v5, 3 | v_mov_b32 v6, 4", "v6, 4 | v_mov_b32 v5, 3", "rescheduled moved"),
        ("vmcnt(0)", "vmcnt(0) lgkmcnt(0)", "rescheduled retimed"),
        ("v5, 3", "v5, 3 | s_nop 1", "rescheduled retimed"),
        ("v5, 3", "v5, 5", "changed replaced"),
        ("v_sub_u32", "v_add_u32", "changed replaced"),
        ("v7, off", "v7, off nt", "changed replaced"),
        ("v4, v5", "v5, v4", "changed swapped"),
        ("v7, v7, v6", "v7, v7, v5", "changed rewired"),
        // The registers in which a kernel finds its inputs are not its to rename.
        ("v[0:1]", "v[2:3]", "changed rewired rewired"),
        ("v7, v6 |", "v7, v6 | v_not_b32 v7, v7 |", "changed added"),
    ] {
        assert_eq!(verdict(BODY, &BODY.replace(from, to)), expected, "{from} to {to}");
    }
}

#[test]
fn labels_count_by_where_they_are() {
    let body = "v_mov_b32 v2, 0 | a: | v_add_u32 v2, 1, v2 | b: | v_add_u32 v2, 2, v2 | s_cbranch_scc0 a | s_cbranch_vccz b | ds_write_b32 v0, v2";
    assert_eq!(verdict(body, &body.replace("a:", "top:").replace(" a |", " top |")), "identical");
    assert_eq!(verdict(body, &format!("s_nop 0 | {body}")), "rescheduled retimed");
    assert_eq!(
        verdict(body, &body.replace("vccz b", "vccz a").replace("scc0 a", "scc0 b")),
        "changed retargeted retargeted"
    );
}

#[test]
fn the_order_of_memory_is_data_flow_where_accesses_meet() {
    let swapped = |first: &str, second: &str| {
        let body =
            |a, b| format!("{a} | {b} | s_waitcnt lgkmcnt(0) | global_store_dword v[4:5], v2, off");
        verdict(&body(first, second), &body(second, first))
    };
    assert_eq!(swapped("ds_write_b32 v0, v1", "ds_read_b32 v2, v0"), "changed relocated");
    assert_eq!(swapped("ds_write_b32 v0, v1 offset:8", "ds_read_b32 v2, v0"), "rescheduled moved");
    assert_eq!(swapped("s_barrier", "ds_read_b32 v2, v0"), "changed relocated");
}

#[test]
fn a_masked_write_leaves_the_other_lanes_their_value() {
    let body =
        "v_mov_b32 v2, 1 | v_mov_b32 v3, 2 | s_and_saveexec_b64 s[4:5], vcc | v_mov_b32 v2, 7
        s_or_b64 exec, exec, s[4:5] | ds_write_b32 v0, v2";
    assert_eq!(
        verdict(body, &body.replace("v2, 7", "v3, 7").replace("v0, v2", "v0, v3")),
        "changed rewired"
    );
    assert_eq!(verdict(body, &body.replace("v2", "v9")), "renamed-registers");
}

#[test]
fn an_unknown_instruction_proves_no_renaming() {
    let body = format!("{BODY} | .long 0xffffffff");
    let inputs = [&body, &body.replace("v7", "v9")].map(|it| memory(assembly(&[("k", it)])));
    let kernels = attempt(inputs, &DiffOptions::default()).0.unwrap().kernels;
    assert_eq!(fields(&kernels, "status unknown_instructions"), ["changed 2"]);
}

#[test]
fn a_changed_scheduling_control_counts() {
    let old = bytes("frames.cubin");
    let mut new = old.clone();
    let kernel = &named("crowded", built("frames.cubin"))[0];
    // The stall count is in bits 105 to 108.
    new[mutations::place_of(&old, kernel) + 13] ^= 2;
    assert_eq!(
        fields(&compared(&old, &new), "name status"),
        ["crowded rescheduled", "table identical"]
    );
    assert!(rows(&compared(&old, &new)[0])[0].remark.as_ref().unwrap().starts_with("stall "));
}

#[test]
fn kernels_are_paired_by_name_and_then_by_likeness() {
    let other = "s_load_dword s4, s[0:1], 0 | s_waitcnt lgkmcnt(0) | s_lshl_b32 s4, s4, 2 | s_store_dword s4, s[0:1], 8";
    let third = "ds_read_b32 v1, v0 | v_exp_f32 v1, v1 | v_log_f32 v1, v1 | ds_write_b32 v0, v1";
    let old = assembly(&[("same", other), ("before", BODY), ("gone", third)]);
    let new = assembly(&[
        ("fresh", "s_sleep 1 | s_sleep 2"),
        ("after", &BODY.replace(", 3", ", 8")),
        ("same", other),
    ]);
    assert_eq!(
        fields(&compared(old, new), "name status paired_by"),
        ["after changed likeness", "fresh added null", "gone removed null", "same identical name"]
    );
}

#[test]
fn namesakes_are_paired_by_file_or_else_said_to_be_ambiguous() {
    let (scratch, edited) = (Scratch::new(), BODY.replace(", 3", ", 8"));
    for (file, body) in [
        ("1/a.s", BODY),
        ("1/b.s", &edited),
        ("2/a.s", &edited),
        ("2/b.s", BODY),
        ("3/c.s", BODY),
        ("3/d.s", &BODY.replace(", 3", ", 9")),
    ] {
        scratch.write(file, assembly(&[("k", body)]));
    }
    let against = |folder| {
        fields(&between(scratch.path("1"), scratch.path(folder)).kernels, "status ambiguous")
    };
    assert_eq!(against("2"), ["changed false", "changed false"]);
    assert_eq!(against("3"), ["changed true", "identical false"]);
}

#[test]
fn the_worst_change_comes_first_with_its_resources() {
    // The two names trade places, so the frame of 88 bytes and its spills go to `table`.
    let old = replaced(&bytes("frames.cubin"), b"crowded", b"tabel\0\0");
    let new = replaced(&replaced(&old, b"table", b"taleb"), b"tabel", b"table");
    let kernels = compared(&old, replaced(&new, b"taleb", b"tabel"));
    assert_eq!(fields(&kernels, "name status"), ["table changed", "tabel changed"]);
    let sides = [&kernels[0].old, &kernels[0].new];
    assert_eq!(
        fields(&sides, "registers stack_bytes spill_bytes spills"),
        ["19 256 0 false", "32 88 84 true"]
    );
    // The case `stack-is-not-spill` has 45 and 21 of these.
    assert_eq!(kernels[0].opcodes["STL"], 21 - 45);
}

#[test]
fn two_kernels_of_one_file_can_be_chosen() {
    let chosen = |names: [&str; 2]| {
        let options =
            DiffOptions { pair: Some(names.map(str::to_owned)), ..DiffOptions::default() };
        attempt([(); 2].map(|()| sample("spill.fatbin").into()), &options).0
    };
    let kernels = chosen(["tally@sm_80", "reverse@sm_90"]).unwrap().kernels;
    assert_eq!(fields(&kernels, "name arch status paired_by"), ["reverse sm_90 changed request"]);
    assert_contains(
        &chosen(["tally", "reverse"]).unwrap_err().message,
        &["--old tally matches 4 kernels", "tally@sm_80"],
    );
}

#[test]
fn a_binary_equals_its_other_forms() {
    let is_same = |old, new| between(built(old), built(new)).changed().next().is_none();
    assert!(is_same("plain.fatbin", "size.fatbin"));
    assert!(is_same("calls.cubin", "calls.cubin.sass"));
    assert!(is_same("calls.cubin", "calls.nvdisasm.sass"));
    assert!(is_same("amd/acc.gfx942.hsaco", "amd/acc.gfx942.s"));
    assert!(is_same("lto.fatbin", "lto.fatbin"));
    assert!(!is_same("calls.cubin", "frames.cubin"));
}

#[test]
fn another_float_mode_is_a_change_with_the_same_instructions() {
    let new = text("amd/acc.gfx942.s").replace("float_denorm_mode_32 3", "float_denorm_mode_32 0");
    for old in ["amd/acc.gfx942.s", "amd/acc.gfx942.hsaco"] {
        let found = between(built(old), memory(new.clone()));
        let setting = &found.changed().next().unwrap().settings["float_denorm_mode_32"];
        assert_eq!([&setting.old, &setting.new], ["3", "0"]);
    }
}
