//! The bounds of loops, in code that is small enough to work them out.

use isascope_library::check::CheckOptions;
use isascope_library::{GivenLaunch, Input};
use isascope_results::types::Cycles;

use crate::diff::{assembly, between};
use crate::files::{Scratch, assert_contains, built, fixtures, sample};
use crate::gates::{checked, forbid_findings, messages, verdict};
use crate::made_up::{reduce_cubin, reduce_launch, report_of};
use crate::support::{fields, memory, named, read};

fn cycles(input: impl Into<Input>) -> Cycles {
    read(input)[0].cycles(&GivenLaunch::default()).unwrap()
}

/// A loop of 16 trips on gfx942.
fn looped(body: &str) -> Input {
    let text = format!(
        "s_mov_b32 s0, 0 | again: | {body} | s_add_i32 s0, s0, 1 | s_cmp_lt_i32 s0, 16 | s_cbranch_scc1 again"
    );
    memory(assembly(&[("k", &text)]))
}

/// 32 by 32 by 8 multiply-adds, which take one of four SIMDs 32 cycles.
const PRODUCT: &str = "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]";

#[test]
fn matrix_instructions_take_what_amds_calculator_gives() {
    let table =
        std::fs::read_to_string(fixtures().join("sources/cycles/matrix_cycles.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().filter(|it| !it.starts_with('#')));
    assert_eq!(rows.len(), 121);
    for row in rows {
        let [gpu, wanted, operations, text] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let found = cycles(memory(assembly(&[("k", text)]).replace("gfx942", gpu)));
        let (simds, lanes) = if gpu.starts_with("gfx9") { (4.0, 64.0) } else { (2.0, 32.0) };
        assert_eq!(
            [
                found.instructions[0].pipes["matrix"] * simds,
                found.whole.matrix_flops.unwrap() * lanes
            ],
            [wanted, operations].map(|it| it.parse::<f64>().unwrap()),
            "{row}"
        );
    }
}

#[test]
fn the_busiest_pipe_bounds_a_loop_and_its_trips_make_up_the_kernel() {
    let found = cycles(looped(PRODUCT));
    assert_eq!(
        fields(&found.loops, "bound cycles matrix_flops peak_share trips"),
        ["matrix 8.0 256.0 1.0 16.0"]
    );
    assert_eq!(found.whole.loads["matrix"], 16.0 * 8.0);
    // Each of four SIMDs takes four cycles for a wave's addition, and for the issue of the product.
    let sums = Vec::from_iter((10..25).map(|it| format!("v_add_f32 v{it}, v4, v5"))).join(" | ");
    let crowded = cycles(looped(&format!("{PRODUCT} | {sums}")));
    assert_eq!(fields(&crowded.loops, "bound cycles peak_share"), ["valu 16.0 0.5"]);
}

#[test]
fn the_chain_lists_what_each_iteration_waits_for() {
    let body =
        "v_mul_f32 v1, v1, v2 | v_mov_b32 v7, v8 | v_add_f32 v3, v1, v2 | v_fma_f32 v1, v3, v3, v2";
    let chain = cycles(looped(body)).loops.remove(0).chain.unwrap();
    // Offsets are from `llvm-mc`. The move is no part of it.
    assert_eq!(fields(&chain.links, "offset latency"), ["4 4.0", "12 4.0", "16 4.0"]);
    assert_eq!(chain.cycles, 12.0);
}

#[test]
fn a_tile_has_the_flops_and_bytes_of_its_source() {
    let found =
        named("vector_loads", sample("steps.cubin"))[0].cycles(&GivenLaunch::default()).unwrap();
    let hot = &found.loops[found.hot_loop.unwrap()];
    // A thread has 8 by 8 sums over a depth of 8, and loads two float4.
    assert_eq!((hot.flops, hot.bytes["global_read"]), (2.0 * 8.0 * 8.0 * 8.0, 32.0));
}

#[test]
fn a_conflict_multiplies_the_wavefronts() {
    let launch = GivenLaunch::default().with_block(Some("32,8".parse().unwrap()));
    let [tiled, padded] = ["tiled", "padded"]
        .map(|name| named(name, sample("transpose.cubin"))[0].cycles(&launch).unwrap().whole);
    // Four stores of a row, and four loads of a column that lies in one bank.
    assert_eq!(
        (tiled.bound, tiled.cycles, tiled.conflict_wavefronts),
        ("shared", 4.0 + 4.0 * 32.0, 4.0 * 31.0)
    );
    assert_eq!((padded.loads["shared"], padded.conflict_wavefronts), (8.0, 0.0));
}

#[test]
fn a_profile_sets_the_measured_cycles_beside_the_bound() {
    let launch = reduce_launch(600)
        .metric("sm__cycles_active.avg", 1000.0)
        .metric("device__attribute_multiprocessor_count", 2.0)
        .metric("sm__inst_executed_pipe_lsu.avg.pct_of_peak_sustained_active", 7.0);
    let found = cycles(memory(report_of(&reduce_cubin(), &[launch])));
    // Two SMs took 1,000 cycles each for 8 warps.
    assert_eq!((found.analysis, found.whole.measured_cycles), ("profile", Some(250.0)));
    assert_eq!((found.loops[0].executed, found.measured_pipes["lsu"].measured), (Some(80.0), 7.0));
    assert_contains(&found.summary, &["In the profile it took"]);
}

#[test]
fn diff_judges_the_bound_for_the_same_work() {
    let sums = Vec::from_iter((10..25).map(|it| format!("v_add_f32 v{it}, v4, v5"))).join(" | ");
    let (crowded, twice) =
        (format!("{PRODUCT} | {sums}"), format!("{PRODUCT} | {sums} | {PRODUCT} | {sums}"));
    let judged = |old: &str, new: &str| {
        between(looped(old), looped(new)).kernels.remove(0).hot_loop.unwrap()
    };
    let helped = judged(&crowded, PRODUCT);
    assert_eq!(
        (helped.verdict, helped.per, (helped.old.cycles / helped.new.cycles).round()),
        ("helped", "mflop", 2.0)
    );
    assert_eq!(judged(PRODUCT, &crowded).verdict, "hurt");
    let unrolled = judged(&crowded, &twice);
    assert_eq!(unrolled.old.cycles, unrolled.new.cycles);
}

#[test]
fn a_baseline_with_bounds_fails_a_slower_loop() {
    let (scratch, plain) = (Scratch::new(), CheckOptions::default);
    // Both bodies have the same registers and the same size.
    let body = |opcode| format!("{PRODUCT} | {}", vec![format!("{opcode} v4, v5"); 7].join(" | "));
    let (quick, slow) = (body("v_mov_b32"), body("v_rcp_f32"));
    for (with_bounds, wanted) in [(false, "passed"), (true, "failed")] {
        let file = Some(scratch.path(&format!("{with_bounds}.json")));
        let saving = CheckOptions { save_baseline: file.clone(), with_bounds, ..plain() };
        assert_eq!(verdict(&saving, looped(&quick)), "passed");
        let comparing = CheckOptions { baseline: file, ..plain() };
        assert_eq!(verdict(&comparing, looped(&quick)), "passed");
        let found = checked(&comparing, looped(&slow));
        assert_eq!(found.verdict, wanted);
        assert_eq!(messages(&found).contains("cycles for each MFLOP in its hot loop"), with_bounds);
        assert_eq!(
            verdict(&CheckOptions { bound_tolerance: Some(400.0), ..comparing }, looped(&slow)),
            "passed"
        );
    }
}

#[test]
fn a_finding_that_rests_on_bounds_is_not_ruled_out_without_them() {
    let gate = forbid_findings("not-pipelined");
    assert_eq!(verdict(&gate, built("lines/wave.cubin")), "passed");
    assert_contains(&messages(&checked(&gate, built("lines/wave.ptx"))), &["may have the finding"]);
}
