//! Nsight Compute's reports.

use isascope_library::{GivenLaunch, Reader};
use isascope_profiles::writer::{Launch, Report};
use object::{Object, ObjectSection, ObjectSymbol};

use super::{causes, launched, profile_of, waits_for};
use crate::files::{assert_contains, bytes};
use crate::made_up::{REDUCE, reduce_cubin, reduce_launch, report_of};
use crate::support::{code, listed, memory, read};

fn report(launches: &[Launch]) -> Vec<u8> {
    report_of(&reduce_cubin(), launches)
}

#[test]
fn each_stall_is_charged_to_what_it_waits_for_and_the_total_is_kept() {
    let profile = profile_of(report(&[reduce_launch(600)]));
    assert_eq!(
        causes(&profile),
        [
            "600 global-memory 00d0",
            "200 barrier 0230",
            "60 issue 00d0",
            "50 slow-result 0140",
            "40 dependency 0110",
            "30 shared-memory 0290",
            "20 uncharged",
        ]
    );
    let summary = &profile.summary;
    assert_eq!((summary.samples, summary.uncharged["misc"]), (Some(1000), 20));
    assert_eq!(waits_for(&profile, 0x110), [(0xd0, 600)]);
    assert_eq!(
        summary.breakdown.causes[0].sentence,
        "wait for the global load at 0x00d0, which is issued 4 instructions before its first use; \
         a request takes 32 sectors where 4 would do"
    );
    assert_contains(&summary.breakdown.causes[1].sentence, &["for the global load at 0x00d0"]);
}

#[test]
fn trips_lanes_and_excess_come_from_the_counts() {
    let summary = profile_of(report(&[reduce_launch(600)])).summary;
    // 11 instructions before the loop, 8 in it, 18 up to the first exit and 21 after that.
    assert_eq!(summary.executed, Some(11 * 8 + 8 * 80 + 18 * 8 + 21 * 4));
    let ([inner], [excess]) = (&summary.breakdown.loops[..], &summary.breakdown.excess[..]) else {
        panic!("{summary:?}")
    };
    assert_eq!((inner.trips, inner.samples, inner.active_lanes), (Some(10.0), 700, Some(32.0)));
    assert_eq!(
        (excess.space, excess.requests, excess.actual, excess.ideal),
        ("global", 80, 2560, 320)
    );
}

#[test]
fn samples_of_reasons_that_were_not_collected_stay_in_the_total() {
    let launch = Launch::new(REDUCE, [1; 3], [32, 1, 1])
        .series("smsp__pcsamp_sample_count", [(0x110, 10)])
        .stalls("long_scoreboard", [(0x110, 7)]);
    let profile = profile_of(report(&[launch]));
    assert_eq!(causes(&profile), ["7 global-memory 00d0", "3 uncharged"]);
    assert_eq!(profile.summary.reported_samples, Some(10));
}

#[test]
fn a_report_is_an_input_like_its_cubin_with_the_real_launch() {
    let launch = Launch::new(REDUCE, [4, 2, 1], [32, 4, 1])
        .metric("launch__shared_mem_per_block_dynamic", 40_000.0);
    let plain = report(&[launch]);
    // The profiler ends its stream with an empty frame.
    let packed = [&plain[..], &[]].map(|it| zstd::encode_all(it, 1).unwrap()).concat();
    for file in [plain, packed] {
        let kernels = read(memory(file));
        assert_eq!(code(&kernels[0], "text"), code(&read(memory(reduce_cubin()))[0], "text"));
        assert_eq!(listed(&kernels, "name dynamic_shared_bytes"), [format!("{REDUCE} 40000")]);
        // Of an A100's 164 KiB a block takes 41,216 bytes, so 4 blocks of 4 warps fit.
        let occupancy = kernels[0].info(&GivenLaunch::default()).unwrap().occupancy.unwrap();
        let occupancy = serde_json::to_value(occupancy).unwrap();
        assert_eq!(
            (&occupancy["waves"], &occupancy["threads_from"]),
            (&16.into(), &"profile".into())
        );
    }
}

#[test]
fn launches_stay_apart_and_add_up() {
    let file = report(&[reduce_launch(600), reduce_launch(100).metric("a new name", 1.0)]);
    let each = read(memory(file.clone()))[0].profiles().unwrap();
    let facts = each.iter().map(|it| (it.summary.launch, it.summary.samples));
    assert_eq!(Vec::from_iter(facts), [(Some(0), Some(1000)), (Some(1), Some(500))]);
    let all = profile_of(file);
    assert_eq!((all.summary.launch, all.summary.duration_ns), (None, Some(150_000)));
    assert_eq!(causes(&all)[0], "700 global-memory 00d0");
}

#[test]
fn the_limit_is_a_busy_unit_or_a_small_grid_or_else_latency() {
    let limiter = |blocks, rates: &[(&str, f64)]| {
        let launch = Launch::new(REDUCE, [blocks, 1, 1], [64, 1, 1])
            .metric("device__attribute_multiprocessor_count", 108.0)
            .stalls("long_scoreboard", [(0x110, 500)]);
        let launch = rates.iter().fold(launch, |launch, (unit, rate)| {
            launch.metric(&format!("{unit}.avg.pct_of_peak_sustained_elapsed"), *rate)
        });
        profile_of(report(&[launch])).summary.limiter.map(|it| it.sentence)
    };
    let rates = |dram| {
        [
            ("dram__throughput", dram),
            ("gpu__compute_memory_throughput", dram),
            ("sm__throughput", 9.0),
        ]
    };
    assert_eq!(limiter(1000, &rates(91.0)).unwrap(), "DRAM bandwidth, at 91% of its peak");
    assert_eq!(limiter(4, &rates(20.0)).unwrap(), "its small grid: 4 blocks for 108 SMs");
    assert_contains(&limiter(1000, &rates(20.0)).unwrap(), &["latency", "for global memory"]);
    assert_eq!(limiter(1000, &rates(20.0)[..1]), None);
}

#[test]
fn a_report_with_no_source_counters_says_how_to_collect_them() {
    let launch = Launch::new(REDUCE, [4, 1, 1], [64, 1, 1]).metric("gpu__time_duration.sum", 5e4);
    let profile = profile_of(report(&[launch]));
    let summary = &profile.summary;
    assert_eq!(
        (summary.duration_ns, summary.samples, summary.executed),
        (Some(50_000), None, None)
    );
    assert!(profile.instructions.iter().all(|it| it.samples.or(it.executed).is_none()));
    assert_contains(&summary.notes[0], &["no samples"]);
    assert_contains(summary.collect.as_ref().unwrap(), &["ncu --set full", "-k regex:reduce "]);
}

#[test]
fn a_callee_has_its_own_causes_and_unknown_code_keeps_its_samples() {
    // `fibonacci` returns at 0x180, and waits there for four loads of local memory.
    let launch = Launch::new("_Z7recursePi", [1; 3], [32, 1, 1])
        .stalls("long_scoreboard", [(0x70, 10), (-0x1000 + 0x180, 80), (0x9000, 5)]);
    let module =
        Report::new(7).module(&bytes("relocatable.cubin"), &[], &[("_Z9fibonaccii", -0x1000)]);
    let profile = profile_of(module.launch(&launch).bytes);
    assert_eq!(
        causes(&profile),
        ["80 local-memory 0160 0150 0140 0120", "10 global-memory 0040", "5 uncharged"]
    );
    assert_eq!(profile.summary.breakdown.causes[0].function.as_deref(), Some("fibonacci"));
    assert_eq!((profile.summary.samples, profile.callees.len()), (Some(95), 1));
}

/// A cubin as the profiler copies it from memory, where its one kernel lies at an address.
fn loaded(cubin: &[u8], kernel: &str) -> Vec<u8> {
    let (elf, mut copy) = (object::File::parse(cubin).unwrap(), cubin.to_vec());
    let table = elf.section_by_name(".symtab").unwrap().file_range().unwrap().0 as usize;
    let value = table + 24 * elf.symbol_by_name(kernel).unwrap().index().0 + 8;
    copy[value..value + 8].copy_from_slice(&0x7f12_3450_0000_u64.to_le_bytes());
    copy
}

#[test]
fn lines_and_their_text_come_from_the_report_also_where_symbols_hold_addresses() {
    let (cubin, source) = (bytes("lines/wave.cubin"), "1\n2\n  float a = kept[0];\n");
    for cubin in [loaded(&cubin, "wave"), cubin] {
        let launch = Launch::new("wave", [1; 3], [32, 1, 1]).stalls("long_scoreboard", [(0x60, 9)]);
        let module = Report::new(7).module(&cubin, &[("/isascope/lines/wave.cu", source)], &[]);
        let kernels = launched(&Reader::new(), vec![memory(module.launch(&launch).bytes)]);
        let breakdown = kernels[0].profile().unwrap().unwrap().summary.breakdown;
        assert_contains(&breakdown.causes[0].sentence, &["the global load at wave.cu:3"]);
        let lines = breakdown
            .lines
            .iter()
            .map(|it| (it.source.as_ref().unwrap().line, it.samples, it.caused));
        assert_eq!(Vec::from_iter(lines), [(3, 0, 9), (4, 9, 0)]);
    }
}
