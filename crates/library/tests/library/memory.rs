//! What accesses cost: the hardware's rules, the assumptions, and the gates and diffs on them.

use isascope_library::check::CheckOptions;
use isascope_library::diff::{DiffOptions, diff};
use isascope_library::{GivenLaunch, Log, Reader};
use isascope_results::types::{Memory, MemoryAccess};

use crate::files::{assert_contains, sample};
use crate::gates::{checked, checked_with, forbid_findings, messages};
use crate::support::{fields, memory, named, read};

fn block(shape: &str) -> GivenLaunch {
    GivenLaunch::default().with_block(Some(shape.parse().unwrap()))
}

/// AMD assembly of a kernel with a thread's index in v0. `|` stands for a new line.
fn kernel(target: &str, body: &str) -> String {
    let own = if target.starts_with("gfx9") {
        ".amdhsa_accum_offset 16"
    } else {
        ".amdhsa_wavefront_size32 1"
    };
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{target}\" | .text | .type k,@function | k: | {body} | s_endpgm | .rodata | \
         .amdhsa_kernel k | .amdhsa_next_free_vgpr 16 | .amdhsa_next_free_sgpr 16 | {own} | \
         .amdhsa_user_sgpr_kernarg_segment_ptr 1 | .end_amdhsa_kernel\n"
    );
    text.replace(" | ", "\n")
}

fn followed(target: &str, threads: &str, body: &str) -> Memory {
    read(memory(kernel(target, body)))[0].memory(&block(threads)).unwrap()
}

/// The lanes of a wave that conflict with one lane, when only those two use one bank.
fn rivals(target: &str, lane: u32, access: &str, distance: u32) -> Vec<u32> {
    let (width, exec) = if target.starts_with("gfx9") { (64, "exec_hi") } else { (32, "s9") };
    let others = Vec::from_iter((0..width).filter(|&it| it != lane));
    let pair = |other: &u32| {
        let mask = 1_u64 << lane | 1 << other;
        format!("s_mov_b32 exec_lo, {} | s_mov_b32 {exec}, {} | {access}", mask as u32, mask >> 32)
    };
    let pairs = Vec::from_iter(others.iter().map(pair)).join(" | ");
    let body = format!("v_mul_u32_u24 v1, {distance}, v0 | {pairs}");
    let accesses = followed(target, &width.to_string(), &body).accesses;
    assert_eq!(accesses.len(), others.len());
    others.into_iter().zip(accesses).filter(|it| it.1.ways == Some(2)).map(|it| it.0).collect()
}

#[test]
fn amds_lanes_conflict_in_the_groups_that_were_measured() {
    // The groups of lane 0, and the banks, by HazyResearch/HipKittens and nod-ai/amd-shark-ai.
    let measured: [(_, _, u32, &[(u32, u32)]); 12] = [
        ("gfx950", "ds_read_b32 v2, v1", 64, &[(1, 63)]),
        ("gfx950", "ds_read_b64 v[2:3], v1", 64, &[(1, 31)]),
        ("gfx950", "ds_read_b96 v[2:4], v1", 32, &[(1, 3), (20, 23)]),
        ("gfx950", "ds_read_b128 v[2:5], v1", 64, &[(1, 3), (12, 15), (20, 27)]),
        ("gfx950", "ds_write_b64 v1, v[2:3]", 32, &[(1, 15)]),
        ("gfx942", "ds_read_b32 v2, v1", 32, &[(1, 31)]),
        ("gfx942", "ds_read_b64 v[2:3], v1", 32, &[(1, 15)]),
        ("gfx942", "ds_read_b128 v[2:5], v1", 32, &[(1, 3), (20, 23)]),
        ("gfx1100", "ds_load_b64 v[2:3], v1", 32, &[(1, 15)]),
        ("gfx1100", "ds_load_b128 v[2:5], v1", 32, &[(1, 3), (20, 23)]),
        ("gfx1201", "ds_load_b32 v2, v1", 32, &[(1, 31)]),
        ("gfx1201", "ds_load_b128 v[2:5], v1", 32, &[(1, 7)]),
    ];
    for (target, access, banks, group) in measured {
        let group = Vec::from_iter(group.iter().flat_map(|&(first, last)| first..=last));
        assert_eq!(rivals(target, 0, access, 4 * banks), group, "{access} on {target}");
        let even = Vec::from_iter(group.into_iter().filter(|it| it % 2 == 0));
        assert_eq!(rivals(target, 0, access, 2 * banks), even, "{access} on {target}");
    }
}

#[test]
fn padded_rows_on_gfx950_take_the_cycles_that_were_measured() {
    // ROCm/gfx950-gluon-tutorials reads 16 rows of 1,024 bytes, 32 bytes on for each 16 lanes. These
    // are its paddings of each row and each second row, and its cycles with four waves.
    let measured = [
        (4, 0, 256),
        (16, 0, 32),
        (32, 0, 32),
        (64, 0, 32),
        (128, 0, 64),
        (256, 0, 128),
        (16, 32, 16),
    ];
    for (each, second, cycles) in measured {
        let body = format!(
            "v_and_b32 v1, 15, v0 | v_lshrrev_b32 v2, 1, v1 | v_mul_u32_u24 v1, {}, v1 | \
             v_mad_u32_u24 v1, v2, {second}, v1 | v_and_b32 v2, 48, v0 | v_lshl_add_u32 v1, v2, 1, v1 | \
             ds_read_b128 v[4:7], v1",
            1024 + each
        );
        let cost = followed("gfx950", "256", &body).accesses[0].cost.unwrap();
        assert_eq!(4.0 * cost, f64::from(cycles), "padded by {each} and {second}");
    }
}

#[test]
fn each_kind_of_access_has_its_width_and_its_rule() {
    // By the ISA guide: 32 banks serve 32 lanes at once, and a cache line has 128 bytes.
    let cases = [
        (0, "ds_read_b32 v2, v1", "2.0 2.0 all lanes have one address"),
        (1, "ds_read_u8 v2, v1", "2.0 2.0 lanes are side by side"),
        (8, "ds_write_b32 v1, v2", "4.0 2.0 lanes are 8 bytes apart"),
        (8, "ds_read2_b32 v[2:3], v1 offset1:1", "8.0 4.0 lanes are 8 bytes apart"),
        (0, "ds_add_u32 v1, v2", "64.0 64.0 all lanes have one address"),
        (16, "global_load_dwordx4 v[4:7], v1, s[2:3]", "8.0 8.0 lanes are side by side"),
        (
            4,
            "global_load_dword v2, v1, s[2:3] offset:4",
            "3.0 2.0 lanes are side by side, from an unaligned start",
        ),
        (4, "global_atomic_add v1, v2, s[2:3]", "2.0 2.0 lanes are side by side"),
        (8, "global_atomic_add_x2 v1, v[2:3], s[2:3]", "4.0 4.0 lanes are side by side"),
        (256, "global_store_dword v1, v2, s[2:3]", "64.0 2.0 lanes are 256 bytes apart"),
    ];
    for (step, access, wanted) in cases {
        let body =
            format!("s_load_dwordx2 s[2:3], s[0:1], 0 | v_mul_u32_u24 v1, {step}, v0 | {access}");
        let found = followed("gfx942", "64", &body).accesses;
        assert_eq!(fields(&found, "cost ideal pattern"), [wanted], "{access}");
    }
}

#[test]
fn what_is_not_known_has_no_cost_and_is_no_finding() {
    for (maker, reason) in [("ds_read_b32 v1, v3", "data"), ("v_sin_f32 v1, v0", "unknown_value")] {
        let body = format!("v_lshlrev_b32 v3, 2, v0 | {maker} | s_waitcnt 0 | ds_write_b32 v1, v0");
        let found = followed("gfx942", "64", &body);
        let last = fields(&found.accesses, "cost finding reason").pop().unwrap();
        assert_eq!((last, found.unjudged), (format!("null null {reason}"), 1));
        let gate = CheckOptions { launch: block("64"), ..forbid_findings("bank-conflicts") };
        let check = checked(&gate, memory(kernel("gfx942", &body)));
        assert_eq!(check.verdict, "unsure");
        assert_contains(&messages(&check), &["1 of its accesses could not be judged"]);
    }
}

fn naive_store(launch: &GivenLaunch) -> MemoryAccess {
    named("naive", sample("transpose.cubin"))[0].memory(launch).unwrap().accesses.pop().unwrap()
}

#[test]
fn an_unknown_row_length_gives_a_verdict_with_its_assumption() {
    let store = naive_store(&block("32,8"));
    assert_eq!(
        (store.cost, store.ideal, store.finding),
        (Some(32.0), Some(4.0), Some("uncoalesced"))
    );
    assert_eq!(store.assumes, ["unless `param2` is below 8"]);
    // 32 floats that are n apart span 4 n sectors. Warp y starts y floats on, so 8 - n of the 8 need
    // one more.
    for (n, sectors) in [(1, 4.88), (2, 8.75), (8, 32.0), (1000, 32.0)] {
        let launch =
            GivenLaunch { arguments: vec![format!("2={n}").parse().unwrap()], ..block("32,8") };
        let store = naive_store(&launch);
        assert_eq!(store.cost, Some(sectors), "{n}");
        assert_eq!(store.assumes, [""; 0]);
    }
}

#[test]
fn an_argument_that_a_kernel_lacks_is_an_error() {
    let launch = GivenLaunch { arguments: vec!["n=4".parse().unwrap()], ..block("32,8") };
    let error = named("naive", sample("transpose.cubin"))[0].memory(&launch).unwrap_err();
    assert_contains(&error.to_string(), &["n=4"]);
}

#[test]
fn a_shape_that_is_not_recorded_is_inferred_and_said_to_be() {
    let found =
        named("tiled", sample("transpose.cubin"))[0].memory(&GivenLaunch::default()).unwrap();
    assert_eq!((found.block, found.block_from), (vec![32, 8, 1], "assumed"));
    assert!(
        found.accesses.iter().all(|it| it.assumes.contains(&"a block has 32x8 threads".to_owned()))
    );
}

#[test]
fn a_gate_on_accesses_needs_the_blocks_shape() {
    let verdict = |name: &str, kind: &str, launch: GivenLaunch| {
        let gate = CheckOptions { launch, ..forbid_findings(kind) };
        checked_with(&Reader::new().kernel(name), &gate, sample("transpose.cubin")).verdict
    };
    let steps = ["naive", "tiled", "padded", "swizzled"];
    assert_eq!(
        steps.map(|it| verdict(it, "uncoalesced", block("32,8"))),
        ["failed", "passed", "passed", "passed"]
    );
    assert_eq!(
        steps.map(|it| verdict(it, "bank-conflicts", block("32,8"))),
        ["passed", "failed", "passed", "passed"]
    );
    assert_eq!(verdict("padded", "bank-conflicts", GivenLaunch::default()), "unsure");
}

#[test]
fn a_diff_has_the_worst_accesses_of_both_builds() {
    let [old, new] = [128, 132].map(|step| {
        let text = kernel("gfx942", &format!("v_mul_u32_u24 v1, {step}, v0 | ds_read_b32 v2, v1"));
        Reader::new().build([memory(text)], &mut Log::default())
    });
    let found = diff(&old, &new, &DiffOptions::default(), &mut Log::default()).unwrap();
    let ways = [&found.kernels[0].old, &found.kernels[0].new]
        .map(|it| it.as_ref().unwrap().accesses.unwrap().conflict_ways);
    assert_eq!(ways, [32, 1]);
}

#[test]
fn the_work_for_a_kernel_is_bounded() {
    // Each loop ends on data and changes the stride, so following all of them would never end.
    let opens = (0..24)
        .map(|at| format!(".L{at}: | v_mul_u32_u24 v1, 3, v1 | ds_read_b32 v2, v1 | s_waitcnt 0"));
    let closes =
        (0..24).rev().map(|at| format!("v_cmp_lt_u32 vcc, v2, v0 | s_cbranch_vccnz .L{at}"));
    let body = Vec::from_iter(opens.chain(closes)).join(" | ");
    let found = followed("gfx942", "1024", &format!("v_lshlrev_b32 v1, 2, v0 | {body}"));
    assert_eq!(found.accesses.len(), 24);
    assert!(found.accesses.iter().all(|it| it.cost.is_some() != it.reason.is_some()));
}

#[test]
fn a_jump_out_of_a_callee_is_said_not_to_be_followed() {
    let body = |end: &str| {
        format!(
            "v_lshlrev_b32 v1, 7, v0 | s_cbranch_execz .L0 | .L0: | ds_read_b32 v2, v1 | s_call_b64 s[4:5], .L1 | \
             s_endpgm | .L1: | ds_read_b32 v3, v1 | {end}"
        )
    };
    let is_cut = |end| followed("gfx942", "128", &body(end)).cut;
    assert_eq!(["s_setpc_b64 s[4:5]", "s_branch .L0"].map(is_cut), [false, true]);
}

#[test]
fn arguments_that_the_input_does_not_tell_apart_go_by_their_bytes() {
    let body = "s_load_dword s2, s[0:1], 16 | v_mul_lo_u32 v1, s2, v0 | ds_read_b32 v2, v1";
    let unknown = followed("gfx942", "64", body).accesses.remove(0);
    assert_eq!(unknown.pattern, "depends on `args+16`, which --arg can give");
    let launch = GivenLaunch { arguments: vec!["args+16=8".parse().unwrap()], ..block("64") };
    let given = read(memory(kernel("gfx942", body)))[0].memory(&launch).unwrap();
    assert_eq!(given.accesses[0].ways, Some(2));
}
