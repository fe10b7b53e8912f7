//! `diff`: pairing, statuses and formats.

mod mutations;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{
    Scratch, assert_contains, built, bytes, fields_of, isascope, replaced, sample,
};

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

pub fn pair(scratch: &Scratch, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> [PathBuf; 2] {
    [scratch.write("old", old), scratch.write("new", new)]
}

pub fn compared(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Vec<Value> {
    let scratch = Scratch::new();
    let [old, new] = pair(&scratch, old, new);
    isascope("diff").arg(old).arg(new).kernels()
}

/// The rows of a kernel's hunks.
pub fn rows(kernel: &Value) -> Vec<&Value> {
    kernel["hunks"].as_array().unwrap().iter().flat_map(|hunk| hunk.as_array().unwrap()).collect()
}

/// The status of two bodies, and the change of each row that is shown.
fn verdict(old: &str, new: &str) -> String {
    let kernel = &compared(assembly(&[("k", old)]), assembly(&[("k", new)]))[0];
    let changes =
        rows(kernel).into_iter().map(|row| format!(" {}", row["change"].as_str().unwrap()));
    kernel["status"].as_str().unwrap().to_owned() + &String::from_iter(changes)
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
    let (scratch, body) = (Scratch::new(), format!("{BODY} | .long 0xffffffff"));
    let [old, new] =
        pair(&scratch, assembly(&[("k", &body)]), assembly(&[("k", &body.replace("v7", "v9"))]));
    let text = isascope("diff").arg(old).arg(new).finish().stdout;
    assert_contains(
        &text,
        &["1 changed", "uncertain: 2 instructions whose registers are not known"],
    );
}

#[test]
fn a_changed_scheduling_control_counts() {
    let old = bytes("frames.cubin");
    let mut new = old.clone();
    let kernel = &isascope("disasm -k crowded").arg(built("frames.cubin")).kernels()[0];
    // The stall count is in bits 105 to 108.
    new[mutations::place_of(&old, kernel) + 13] ^= 2;
    assert_eq!(
        fields_of(&compared(&old, &new), "name status"),
        ["crowded rescheduled", "table identical"]
    );
    assert!(rows(&compared(&old, &new)[0])[0]["remark"].as_str().unwrap().starts_with("stall "));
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
        fields_of(&compared(old, new), "name status paired_by"),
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
        isascope("diff").arg(scratch.path("1")).arg(scratch.path(folder)).fields("status ambiguous")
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
    assert_eq!(fields_of(&kernels, "name status"), ["table changed", "tabel changed"]);
    let sides = ["old", "new"].map(|side| kernels[0][side].clone());
    assert_eq!(
        fields_of(&sides, "registers stack_bytes spill_bytes spills"),
        ["19 256 0 false", "32 88 84 true"]
    );
    // The case `stack-is-not-spill` has 45 and 21 of these.
    assert_eq!(kernels[0]["opcodes"]["STL"], json!(21 - 45));
}

#[test]
fn two_kernels_of_one_file_can_be_chosen() {
    let run = |flags: &str| isascope(&format!("diff {flags}")).arg(sample("spill.fatbin"));
    assert_eq!(
        run("--old tally@sm_80 --new reverse@sm_90").fields("name arch status paired_by"),
        ["reverse sm_90 changed request"]
    );
    assert_contains(
        &run("--old tally --new reverse").error(),
        &["--old tally matches 4 kernels", "tally@sm_80"],
    );
    assert_contains(&run("").error(), &["the old build and the new"]);
}

#[test]
fn a_binary_equals_its_other_forms() {
    let same = |old: &str, new: &str| {
        isascope("diff --exit-code").arg(built(old)).arg(built(new)).finish().status
    };
    assert_eq!(same("plain.fatbin", "size.fatbin"), 0);
    assert_eq!(same("calls.cubin", "calls.nvdisasm.sass"), 0);
    assert_eq!(same("amd/acc.gfx942.hsaco", "amd/acc.gfx942.s"), 0);
    assert_eq!(same("lto.fatbin", "lto.fatbin"), 0);
    assert_eq!(same("calls.cubin", "frames.cubin"), 1);
}

#[test]
fn every_format_shows_the_change_and_keeps_names_inert() {
    let (scratch, name) = (Scratch::new(), "k|`@all<b>");
    let [old, new] =
        pair(&scratch, assembly(&[(name, BODY)]), assembly(&[(name, &BODY.replace(", 3", ", 8"))]));
    let text = |flags: &str| isascope(&format!("diff {flags}")).arg(&old).arg(&new).stdout();
    let hunk = "@@ line 6 @@\n- line 6  v_mov_b32_e32 v5, 3\n+ line 6  v_mov_b32_e32 v5, 8\n";
    assert_contains(&text("-U0"), &["1 kernel: 1 changed", hunk]);
    assert!(text("-U0 --format unified").ends_with(hunk));
    assert_contains(&text("--format side-by-side"), &["v5, 3", " | line 6  v_mov_b32_e32 v5, 8"]);
    assert_contains(
        &text("-U0 --format markdown"),
        &["| `` k\\|`@all<b> `` | gfx942 | changed |", &format!("```diff\n{hunk}```")],
    );
    assert_contains(&text("--format csv"), &["id,name,demangled,arch,status,", ",gfx942,changed,"]);
    assert!(!text("--summary").contains("@@"));
}

#[test]
fn git_can_call_it() {
    let call = |old: PathBuf, new: PathBuf| {
        isascope("diff k.cubin").arg(old).arg("1a").arg("100644").arg(new).arg("2b").arg("100644")
    };
    assert!(
        call("/dev/null".into(), built("frames.cubin"))
            .stdout()
            .starts_with("k.cubin: 2 kernels: 2 added")
    );
    let outcome = call(sample("spill.cu"), sample("reduce.cu")).finish();
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, "note: k.cubin has no GPU code\n"));
}

#[test]
fn a_build_that_cannot_be_read_is_not_taken_for_empty() {
    let scratch = Scratch::new();
    let [old, new] = pair(&scratch, bytes("frames.cubin"), &bytes("frames.cubin")[..900]);
    assert_contains(
        &isascope("diff --exit-code").arg(&old).arg(&new).error(),
        &["truncated", "new"],
    );
    assert_contains(&isascope("diff -o").arg(&old).arg(&old).arg(&old).error(), &["also an input"]);
    assert_eq!(fs::read(old).unwrap(), bytes("frames.cubin"));
}

#[test]
fn a_cubin_equals_its_own_listings() {
    for listing in ["calls.cubin.sass", "calls.nvdisasm.sass"] {
        let outcome =
            isascope("diff --exit-code").arg(built("calls.cubin")).arg(built(listing)).finish();
        assert_eq!(outcome.status, 0, "{listing}: {}", outcome.stdout);
    }
}

#[test]
fn another_float_mode_is_a_change_with_the_same_instructions() {
    let (scratch, old) = (Scratch::new(), built("amd/acc.gfx942.s"));
    let text = std::fs::read_to_string(&old).unwrap();
    let new =
        scratch.write("new.s", text.replace("float_denorm_mode_32 3", "float_denorm_mode_32 0"));
    for old in [old, built("amd/acc.gfx942.hsaco")] {
        for format in ["text", "markdown", "csv"] {
            let outcome =
                isascope("diff --exit-code --format").arg(format).arg(&old).arg(&new).finish();
            assert_eq!(outcome.status, 1);
            assert_contains(&outcome.stdout, &["float_denorm_mode_32 3 → 0"]);
        }
    }
}
