//! `waits`, and `disasm --deps`.

use serde_json::Value;

use crate::support::{assert_contains, fields_of, fixtures, isascope, notes, sample};

fn waits(kernel: &Value) -> Vec<String> {
    let describe = |wait: &Value| {
        let awaited = fields_of(wait["awaited"].as_array().unwrap(), "offset distance");
        format!(
            "{}: {}",
            fields_of(std::slice::from_ref(wait), "offset counter allowed")[0],
            awaited.join(", ")
        )
    };
    kernel["waits"].as_array().unwrap().iter().map(describe).collect()
}

fn source() -> String {
    std::fs::read_to_string(fixtures().join("sources/waits.s")).unwrap()
}

#[test]
fn a_load_into_lds_counts_as_vector_memory_alone() {
    // By the counters' rules, with offsets from `llvm-objdump`.
    let kernels = isascope("waits").stdin(source()).kernels();
    assert_eq!(
        waits(&kernels[0]),
        ["36 vmcnt 2: 4 4", "40 lgkmcnt 0: 12 4", "48 vmcnt 0: 20 5, 28 4"]
    );
    assert_eq!(kernels[0]["missing_waits"], Value::Array(Vec::new()));
    assert_contains(
        &isascope("waits --missing").stdin(source()).finish().stderr,
        &["no missing wait in 1 kernel"],
    );
}

#[test]
fn a_wait_that_allows_too_much_is_reported_everywhere() {
    let text = source().replace("vmcnt(2)", "vmcnt(3)");
    let complaint = "reads v4 before global_load_dword at line 7 is done: needs vmcnt(2)";
    for command in ["waits", "waits --missing", "explain", "disasm --deps"] {
        let outcome = isascope(command).stdin(text.clone()).finish();
        assert_eq!(outcome.status, 0);
        assert_contains(&outcome.stdout, &[complaint]);
    }
    let csv = isascope("waits --missing --format csv").stdin(text).finish().stdout;
    assert_eq!(
        csv.lines().nth(1),
        Some(
            "waits@gfx942/assembly,44,13,0,vmcnt,2,4,7,\"global_load_dword v4, v[0:1], off\",6,missing"
        )
    );
}

#[test]
fn a_scoreboard_leads_to_the_loads_that_raise_it() {
    // In the listing, 0x10 and 0x50 raise scoreboard 0, and 0x110 raises 2 in the loop.
    let kernels = isascope("waits --arch sm_90").arg(sample("reduce.fatbin")).kernels();
    let found = waits(&kernels[0]);
    assert_eq!(found[0], "128 SB0 0: 16 7, 80 3");
    assert!(found.contains(&"320 SB2 0: 272 3".to_owned()), "{found:?}");
}

#[test]
fn inputs_come_from_before_the_loop_and_from_its_last_iteration() {
    // `IADD3 R7, R8, R7, RZ` at 0x120 is in the loop. 0xc0 sets R7 before it, and 0xf0 sets R8.
    let kernels = isascope("disasm --deps --arch sm_90").arg(sample("reduce.fatbin")).kernels();
    let inputs = kernels[0]["instructions"][0x12]["inputs"].as_array().unwrap();
    assert_eq!(
        fields_of(inputs, "registers made_at from_start"),
        [r#"["R7"] [192,288] false"#, r#"["R8"] [240] false"#]
    );
    assert!(
        notes(&kernels[0], "inputs")
            .iter()
            .any(|note| note.ends_with("R7 from 0x00c0 or 0x0120, R8 from 0x00f0"))
    );
}

#[test]
fn a_chain_reaches_across_thousands_of_blocks() {
    // Each of two guarded writes, and then a read, comes after 1,500 skipped instructions.
    let skips = ".rept 1500\n s_cbranch_scc0 1f\n s_nop 0\n1:\n.endr\n";
    let write = format!("{skips} s_cbranch_vccz 1f\n v_add_u32 v1, v1, v0\n1:\n");
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n v_mov_b32 v1, 0\n{write}{write}{skips} v_mov_b32 v2, v1\n s_endpgm\n"
    );
    let kernels = isascope("disasm --deps").stdin(text).kernels();
    let all = kernels[0]["instructions"].as_array().unwrap();
    // Every instruction has four bytes.
    let inputs = all[all.len() - 2]["inputs"].as_array().unwrap();
    assert_eq!(
        fields_of(inputs, "made_at from_start"),
        [format!("[0,{},{}] false", 4 * 3002, 4 * 6004)]
    );
}

#[test]
fn ptx_has_no_waits() {
    assert_contains(
        &isascope("waits").arg(fixtures().join("ptx/twice.ptx")).error(),
        &["until it is compiled"],
    );
}

/// The register, the distance and the certainty of each missing wait, and how the gate on them ends.
fn missing(gfx: &str, body: &str) -> (Vec<String>, i32) {
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{gfx}\"\n.type k,@function\nk:\n{}\ns_endpgm\n",
        body.replace("; ", "\n")
    );
    let found = crate::support::kernels_of(
        &isascope("waits --format json").stdin(text.clone()).finish().stdout,
    );
    let status = isascope("check --forbid-findings missing-wait").stdin(text).finish().status;
    (fields_of(found[0]["missing_waits"].as_array().unwrap(), "register distance"), status)
}

#[test]
fn a_read_of_lds_needs_the_load_into_it() {
    let (fill, read) = ("global_load_lds_dword v1, s[4:5]", "ds_read_b32 v2, v1");
    let run = |body: String| missing("gfx942", &body);
    assert_eq!(run(format!("s_mov_b32 m0, 0; {fill}; s_waitcnt vmcnt(0); {read}")), (vec![], 0));
    assert_eq!(
        run(format!("s_mov_b32 m0, 0; {fill}; s_barrier; {read}")),
        (vec!["LDS 2".to_owned()], 1)
    );
    let first = format!("s_mov_b32 m0, 0; {fill}; s_waitcnt vmcnt(0)");
    assert_eq!(run(format!("{first}; {fill}; {read}")), (vec!["LDS 1".to_owned()], 1));
    // It may be reading the first buffer, or the second.
    assert_eq!(run(format!("{first}; s_mov_b32 m0, 256; {fill}; {read}")), (vec![], 2));
}

#[test]
fn only_loads_that_write_in_order_may_share_a_register() {
    // `llc` 22 puts a wait between the two on gfx12, and between a load and a sample before that.
    let twice = "global_load_b32 v4, v[0:1], off; global_load_b32 v4, v[2:3], off";
    assert_eq!(missing("gfx1100", twice), (vec![], 0));
    assert_eq!(missing("gfx1200", twice), (vec!["v4 1".to_owned()], 1));
    let mixed = "image_sample v4, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D; global_load_b32 v4, v[2:3], off";
    assert_eq!(missing("gfx1100", mixed), (vec!["v4 1".to_owned()], 1));
}

#[test]
fn the_use_that_is_nearest_to_its_load_comes_first() {
    let load = |register| format!("global_load_dword {register}, v[0:1], off");
    let body = format!(
        "{}; {}v_mov_b32 v6, v4; {}; v_mov_b32 v6, v5",
        load("v4"),
        "s_nop 0; ".repeat(9),
        load("v5")
    );
    assert_eq!(missing("gfx942", &body).0, ["v5 1", "v4 10"]);
    let severity = |gap: usize| {
        let target = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"";
        let text = format!(
            "{target}\n{}\n{}v_mov_b32 v6, v4\ns_endpgm\n",
            load("v4"),
            "s_nop 0\n".repeat(gap)
        );
        let json = isascope("explain --format json").stdin(text).finish().stdout;
        crate::support::kernels_of(&json)[0]["findings"][0]["severity"].clone()
    };
    assert_eq!([3, 300].map(severity), ["error", "high"]);
}

#[test]
fn an_analysis_that_stopped_early_passes_no_gate() {
    let branches = String::from_iter(
        (0..600).map(|it| format!("s_cbranch_scc0 .L{it}; ds_read_b32 v2, v3; .L{it}:; ")),
    );
    assert_ne!(
        missing(
            "gfx942",
            &format!("global_load_dword v9, v[0:1], off; {branches}v_mov_b32 v10, v9")
        )
        .1,
        0
    );
}
