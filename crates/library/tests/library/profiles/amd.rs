//! rocprofv3's traces and samples.

use isascope_library::Reader;
use serde_json::{Value, json};

use super::{causes, launched, profile_of, waits_for};
use crate::files::{assert_contains, sample};
use crate::made_up::{SAXPY, SAXPY_NAME, SAXPY_START, saxpy_stall, saxpy_trace};
use crate::support::memory;

/// Rows of an instruction, its hits and its stall. An access takes 8 bytes, and any other 4.
fn trace(rows: &[(&str, u64, u64)]) -> String {
    let heading = "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source";
    let (mut table, mut at) = (format!("{heading}\n1,0,; k,0,0,0,0,\n"), 0);
    for (text, hits, stall) in rows {
        table += &format!("1,{at},\"{text}\",{hits},{stall},{stall},0,\n");
        at += if text.starts_with(['g', 'd']) { 8 } else { 4 };
    }
    table
}

#[test]
fn the_waits_of_a_trace_are_charged_to_their_loads() {
    let profile = profile_of(saxpy_trace());
    // A wait's own 8 cycles go with its stall. The nearer load has twice the weight.
    assert_eq!(waits_for(&profile, 0x58), [(0x48, 1003), (0x50, 2005)]);
    assert_eq!([0x10, 0x34].map(|it| waits_for(&profile, it)), [[(0, 108)], [(0x20, 208)]]);
    assert_eq!(causes(&profile)[0], "3008 global-memory 0050 0048");
    let summary = profile.summary;
    assert_eq!(
        (summary.unit, summary.samples, summary.executed),
        ("cycles", Some(3300 + 18 * 8), Some(36))
    );
}

#[test]
fn a_count_leaves_the_newer_loads_out() {
    let profile = profile_of(trace(&[
        ("global_load_dword v1, v[4:5], off", 1, 0),
        ("ds_read_b32 v3, v0", 1, 0),
        ("global_load_dword v2, v[6:7], off", 1, 0),
        ("s_waitcnt vmcnt(1)", 1, 500),
        ("s_waitcnt vmcnt(0)", 1, 70),
        ("s_waitcnt lgkmcnt(0)", 1, 30),
        ("s_barrier", 1, 200),
        ("s_endpgm", 1, 0),
    ]));
    assert_eq!([24, 28, 32].map(|it| waits_for(&profile, it)), [[(0, 500)], [(16, 70)], [(8, 30)]]);
    assert_eq!(causes(&profile)[1..], ["200 barrier 0024", "30 shared-memory 0008"]);
}

#[test]
fn two_ways_share_a_stall_by_how_often_each_ran() {
    let charged = |first: u64, second: u64| {
        let profile = profile_of(trace(&[
            ("s_cbranch_scc1 3", 4, 0),
            ("global_load_dword v1, v[4:5], off", first, 0),
            ("s_branch 3", first, 0),
            ("global_load_dword v1, v[6:7], off", second, 0),
            ("v_mov_b32_e32 v2, 0", second, 0),
            ("s_waitcnt vmcnt(0)", 4, 1000),
            ("s_endpgm", 4, 0),
        ]));
        assert_eq!(profile.summary.samples, Some(1000));
        (waits_for(&profile, 28), profile.summary.breakdown.causes[0].estimated)
    };
    assert_eq!(charged(3, 1), (vec![(4, 750), (16, 250)], true));
    assert_eq!(charged(0, 4), (vec![(16, 1000)], false));
}

#[test]
fn a_load_is_waited_for_in_the_next_iteration() {
    let profile = profile_of(trace(&[
        ("global_load_dword v1, v[4:5], off", 2, 0),
        ("s_nop 1", 2, 0),
        ("s_waitcnt vmcnt(0)", 20, 1000),
        ("global_load_dword v1, v[6:7], off", 20, 0),
        ("s_cbranch_scc1 65532", 20, 0),
        ("s_endpgm", 2, 0),
    ]));
    // Of 20 times, 2 are a wave's first.
    assert_eq!(waits_for(&profile, 12), [(0, 100), (16, 900)]);
    assert_eq!(profile.summary.breakdown.loops[0].trips, Some(10.0));
}

#[test]
fn a_table_is_the_same_as_a_spreadsheet_saves_it() {
    let clean = saxpy_trace();
    let semicolons = String::from_iter(clean.split('"').enumerate().map(|(at, part)| {
        if at % 2 == 0 {
            part.replace(",;", ",\";").replace("PKfPf", "PKfPf\"")
        } else {
            format!("\"{part}\"")
        }
    }));
    let tabs = semicolons.replace(", ", "\0").replace(',', "\t").replace('\0', ", ");
    let wide = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 4] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        tabs.replace('\t', ";").replace(";3008;3000;", ";3.008;3.000;").into(),
        format!("My trace\n\n{clean},,,,,,,\n").into(),
        wide,
    ];
    for form in forms {
        assert_eq!(profile_of(form), profile_of(clean.clone()));
    }
}

#[test]
fn code_json_holds_a_trace_or_samples() {
    let rows = |cells: &dyn Fn(u64) -> Value| {
        let name = (0, &*format!("; {SAXPY_NAME}"), u64::MAX);
        let all = [name].into_iter().chain(SAXPY.map(|it| (it.0, it.1, it.0))).map(
            |(offset, text, key)| {
                let mut row = vec![json!(text), json!(1), json!(SAXPY_START + offset)];
                row.extend(cells(key).as_array().unwrap().clone());
                row
            },
        );
        Vec::from_iter(all)
    };
    let code = rows(&|at| json!([2, saxpy_stall(at) + 8, saxpy_stall(at), 0]));
    let header = "ISA, Codeobj, Vaddr, Hit, Latency, Stall, Idle";
    let traced = json!({"code": code, "header": header, "version": "3.0.0"});
    assert_eq!(profile_of(traced.to_string()), profile_of(saxpy_trace()));

    // The fourth reason is WAITCNT.
    let code = rows(&|at| json!([u64::from(at == 8), saxpy_stall(at), [0, 0, 0, saxpy_stall(at)]]));
    let header = ["ISA", "Codeobj", "Vaddr", "PC_Issued", "PC_Stalled", "Stall_Reasons"];
    let sampled = profile_of(json!({"code": code, "header": header}).to_string());
    assert_eq!(
        (sampled.summary.method, sampled.summary.samples),
        ("stochastic_sampling", Some(3301))
    );
    assert_eq!(waits_for(&sampled, 0x58), [(0x48, 1000), (0x50, 2000)]);
}

/// rocprofv3's results for a dispatch of `saxpy`, with a sample at each of some of its instructions.
pub(super) fn samples(method: &str, indices: &[usize]) -> String {
    let reason = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_WAITCNT";
    let sample = |&index: &usize| {
        let pc = json!({"code_object_id": 2, "code_object_offset": SAXPY_START + SAXPY[index].0});
        let snapshot = (method == "stochastic").then(|| json!({"stall_reason": reason}));
        let record = json!({"pc": pc, "exec_mask": 0xffff, "dispatch_id": 7, "snapshot": snapshot});
        json!({"record": record, "inst_index": index})
    };
    let sizes = |x| json!({"x": x, "y": 1, "z": 1});
    let info = json!({"kernel_id": 5, "dispatch_id": 7, "group_segment_size": 512,
                      "workgroup_size": sizes(256), "grid_size": sizes(1024)});
    let process = json!({
        "metadata": {"pid": 1, "command": ["secret"]},
        "agents": [{"id": {"handle": 3}, "name": "gfx942", "cu_count": 304}],
        "strings": {"pc_sample_instructions": SAXPY.map(|it| it.1)},
        "code_objects": [{"code_object_id": 2, "agent_id": {"handle": 3}, "load_delta": 0x10000}],
        "kernel_symbols": [{"kernel_id": 5, "code_object_id": 2, "kernel_name": format!("{SAXPY_NAME}.kd"),
                            "kernel_address": {"handle": 0x10000 + SAXPY_START}}],
        "buffer_records": {
            "kernel_dispatch": [{"start_timestamp": 1000, "end_timestamp": 21_000, "dispatch_info": info}],
            format!("pc_sample_{method}"): Vec::from_iter(indices.iter().map(sample)),
        },
    });
    json!({"rocprofiler-sdk-tool": [process]}).to_string()
}

#[test]
fn samples_alone_keep_their_launch_and_guess_no_load() {
    let profile = profile_of(samples("stochastic", &[14, 14, 14]));
    let summary = &profile.summary;
    assert_eq!((summary.launch, summary.duration_ns), (Some(7), Some(20_000)));
    assert_eq!((&summary.grid, &summary.block), (&Some(vec![4, 1, 1]), &Some(vec![256, 1, 1])));
    assert_eq!((summary.dynamic_shared_bytes, summary.active_lanes), (Some(512), Some(16.0)));
    assert_eq!(causes(&profile), ["3 uncharged"]);
    assert_contains(&summary.notes.concat(), &["Give the code object too"]);
}

#[test]
fn with_the_code_samples_reach_the_loads_and_late_ones_are_estimates() {
    for (method, index, cause) in [
        ("stochastic", 14, "3 global-memory 0050 0048"),
        ("host_trap", 15, "~3 global-memory 0050 0048"),
    ] {
        let inputs = vec![memory(samples(method, &[index; 3])), sample("saxpy.hipfb").into()];
        let [kernel] = &launched(&Reader::new(), inputs)[..] else { panic!("{method}") };
        assert_eq!(causes(&kernel.profile().unwrap().unwrap()), [cause]);
    }
}
