//! What waits wait for, the waits that are missing, and def-use chains.

use isascope_library::analysis::Detail;
use isascope_library::{Log, Quote, Reader};
use isascope_results::types::{Instruction, Wait, Waits};

use crate::files::{assert_contains, fixtures, sample};
use crate::gates::{forbid_findings, verdict};
use crate::support::{fields, for_arch, memory, read};

fn waits(text: &str) -> Waits {
    read(memory(text))[0].waits().unwrap()
}

fn spelled(found: &Waits) -> Vec<String> {
    let describe = |wait: &Wait| {
        let awaited = fields(&wait.awaited, "offset distance").join(", ");
        format!("{} {} {}: {awaited}", wait.place.offset, wait.counter, wait.allowed)
    };
    found.waits.iter().map(describe).collect()
}

fn source() -> String {
    std::fs::read_to_string(fixtures().join("sources/waits.s")).unwrap()
}

#[test]
fn a_load_into_lds_counts_as_vector_memory_alone() {
    // By the counters' rules, with offsets from `llvm-objdump`.
    let found = waits(&source());
    assert_eq!(
        spelled(&found),
        ["36 vmcnt 2: 4 4", "40 lgkmcnt 0: 12 4", "48 vmcnt 0: 20 5, 28 4"]
    );
    assert_eq!(found.missing_waits, []);
}

#[test]
fn a_wait_that_allows_too_much_is_missing() {
    // The first of three loads, at line 7, writes v4.
    let found = waits(&source().replace("vmcnt(2)", "vmcnt(3)"));
    let first = &found.missing_waits[..1];
    assert_eq!(
        fields(first, "offset line register reads counter allowed distance"),
        ["44 13 v4 true vmcnt 2 6"]
    );
    assert_eq!(first[0].producer.line, Some(7));
}

#[test]
fn a_scoreboard_leads_to_the_loads_that_raise_it() {
    // In the listing, 0x10 and 0x50 raise scoreboard 0, and 0x110 raises 2 in the loop.
    let kernels = for_arch("sm_90", sample("reduce.fatbin"));
    let found = spelled(&kernels[0].waits().unwrap());
    assert_eq!(found[0], "128 SB0 0: 16 7, 80 3");
    assert!(found.contains(&"320 SB2 0: 272 3".to_owned()), "{found:?}");
}

#[test]
fn a_chain_reaches_across_thousands_of_blocks() {
    // Each of two guarded writes, and then a read, comes after 1,500 skipped instructions.
    let skips = ".rept 1500\n s_cbranch_scc0 1f\n s_nop 0\n1:\n.endr\n";
    let write = format!("{skips} s_cbranch_vccz 1f\n v_add_u32 v1, v1, v0\n1:\n");
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n v_mov_b32 v1, 0\n{write}{write}{skips} v_mov_b32 v2, v1\n s_endpgm\n"
    );
    let mut log = Log::default();
    let build = Reader::new().build([memory(text)], &mut log);
    let loader = build.reader.loader(&Quote::Nothing, &log);
    let inputs = build.kernels()[0].analyse(&loader, Detail::Annotated, &mut Vec::new(), |it| {
        let (all, inputs) = (it.code().listing.instructions(), it.inputs()?);
        Ok(Instruction::new(it.code(), &all[all.len() - 2], None, Some(&inputs)).inputs)
    });
    // Every instruction has four bytes.
    assert_eq!(
        fields(&inputs.unwrap().unwrap(), "made_at from_start"),
        [format!("[0,{},{}] false", 4 * 3002, 4 * 6004)]
    );
}

#[test]
fn ptx_has_no_waits() {
    let error = read(fixtures().join("ptx/twice.ptx"))[0].waits().unwrap_err();
    assert_contains(&error.to_string(), &["until it is compiled"]);
}

/// The register and the distance of each missing wait, and how the gate on them ends.
fn missing(gfx: &str, body: &str) -> (Vec<String>, &'static str) {
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{gfx}\"\n.type k,@function\nk:\n{}\ns_endpgm\n",
        body.replace("; ", "\n")
    );
    let missing = fields(&waits(&text).missing_waits, "register distance");
    (missing, verdict(&forbid_findings("missing-wait"), memory(text)))
}

#[test]
fn a_read_of_lds_needs_the_load_into_it() {
    let (fill, read) = ("global_load_lds_dword v1, s[4:5]", "ds_read_b32 v2, v1");
    let run = |body: String| missing("gfx942", &body);
    assert_eq!(
        run(format!("s_mov_b32 m0, 0; {fill}; s_waitcnt vmcnt(0); {read}")),
        (vec![], "passed")
    );
    assert_eq!(
        run(format!("s_mov_b32 m0, 0; {fill}; s_barrier; {read}")),
        (vec!["LDS 2".to_owned()], "failed")
    );
    let first = format!("s_mov_b32 m0, 0; {fill}; s_waitcnt vmcnt(0)");
    assert_eq!(run(format!("{first}; {fill}; {read}")), (vec!["LDS 1".to_owned()], "failed"));
    // It may be reading the first buffer, or the second.
    assert_eq!(run(format!("{first}; s_mov_b32 m0, 256; {fill}; {read}")), (vec![], "unsure"));
}

#[test]
fn only_loads_that_write_in_order_may_share_a_register() {
    // `llc` 22 puts a wait between the two on gfx12, and between a load and a sample before that.
    let twice = "global_load_b32 v4, v[0:1], off; global_load_b32 v4, v[2:3], off";
    assert_eq!(missing("gfx1100", twice), (vec![], "passed"));
    assert_eq!(missing("gfx1200", twice), (vec!["v4 1".to_owned()], "failed"));
    let mixed = "image_sample v4, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D; global_load_b32 v4, v[2:3], off";
    assert_eq!(missing("gfx1100", mixed), (vec!["v4 1".to_owned()], "failed"));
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
        read(memory(text))[0].findings().unwrap()[0].severity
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
        "passed"
    );
}
