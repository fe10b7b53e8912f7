//! Each finding on a small kernel that has it, and on a twin that does not. The severities are
//! those that `docs/reference/findings.md` gives.

use isascope_model::{Idioms, InstId, Kernel, PlainLoad, SlowPath, Spill, SpillKind};

use super::Severity::{Error, High, Low, Medium};
use super::{Detail, Severity};
use crate::occupancy::GivenLaunch;
use crate::tests::{context, kernel};

type Found = Vec<(&'static str, Severity, Vec<usize>)>;

fn found_in(kernel: &Kernel, threads: Option<u32>, text: &str, idioms: Idioms) -> Found {
    let given = GivenLaunch { threads, ..GivenLaunch::default() };
    let context = context(kernel, text, idioms);
    let findings = context.explain(&given).unwrap().findings.into_iter();
    findings
        .map(|it| {
            (it.detail.name(), it.severity, it.sites.iter().map(|it| it.index.as_usize()).collect())
        })
        .collect()
}

fn found(text: &str, idioms: Idioms) -> Found {
    found_in(&kernel(), None, text, idioms)
}

/// Loads of four bytes, each with its displacement.
fn loads(loads: &[(u32, i64)]) -> Idioms {
    let load =
        |&(index, displacement): &_| PlainLoad { index: InstId(index), displacement, bytes: 4 };
    Idioms { plain_loads: loads.iter().map(load).collect(), ..Idioms::default() }
}

/// One value's spill and reload.
fn spills(kind: SpillKind, store: u32, reload: u32) -> Idioms {
    let spill = |index| Spill {
        index: InstId(index),
        kind,
        is_reload: index == reload,
        bytes: 4,
        slot: Some(0),
    };
    Idioms { spills: vec![spill(store), spill(reload)], ..Idioms::default() }
}

#[test]
fn registers_can_keep_a_block_from_launching_or_from_the_next_step() {
    let with = |registers, threads| {
        let mut kernel = kernel();
        (kernel.arch, kernel.is_entry) = (Some("sm_90".parse().unwrap()), Some(true));
        (kernel.resources.registers, kernel.resources.shared_bytes) = (Some(registers), Some(0));
        found_in(&kernel, Some(threads), "exit", Idioms::default())
    };
    // An SM has 65,536 registers: 64 each for 1,024 threads, and 128 each for 512.
    assert_eq!(with(65, 1024), [("cannot-launch", Error, vec![])]);
    assert_eq!(with(64, 1024), []);
    assert_eq!(with(70, 256), [("occupancy-step", Low, vec![])]);
    assert_eq!(with(130, 256), [("occupancy-step", Medium, vec![])]);
    assert_eq!(with(80, 256), []);
}

#[test]
fn a_missing_wait_is_an_error_only_if_no_branch_can_avoid_it() {
    let found = |text| found(text, Idioms::default());
    assert_eq!(found("load R1 = R0; store R1"), [("missing-wait", Error, vec![1])]);
    assert_eq!(
        found("load R1 = R0; @P0 jump 3; wait; store R1"),
        [("missing-wait", High, vec![3])]
    );
    assert_eq!(found("load R1 = R0; wait; store R1"), []);
}

#[test]
fn spills_weigh_by_their_place_and_their_loops() {
    let [straight, looped] =
        ["exit", "@P0 jump 2"].map(|last| format!("op R2 =; stl R2; ldl R2 =; {last}"));
    for (text, kind, severity, sites) in [
        (&looped, SpillKind::Memory, High, [2, 1]),
        (&straight, SpillKind::Memory, Medium, [1, 2]),
        (&looped, SpillKind::Register, Medium, [2, 1]),
        (&straight, SpillKind::Register, Low, [1, 2]),
    ] {
        assert_eq!(found(text, spills(kind, 1, 2)), [("spills", severity, sites.to_vec())]);
    }
}

/// The peak's instruction and budget, and each maker's instruction, registers and spilled ones.
type Cause = (usize, Option<u32>, Vec<(Option<usize>, u32, u32)>);

fn cause(text: &str, idioms: Idioms) -> Cause {
    let kernel = kernel();
    let context = context(&kernel, text, idioms);
    let explanation = context.explain(&GivenLaunch::default()).unwrap();
    let Detail::Spills(spills) = &explanation.findings[0].detail else { panic!("{explanation:?}") };
    let demand = spills.demand.as_ref().unwrap();
    let makers =
        demand.makers.iter().map(|it| (it.index.map(InstId::as_usize), it.registers, it.spilled));
    (demand.index.as_usize(), demand.budget, makers.collect())
}

#[test]
fn a_spilled_value_is_charged_to_what_made_it_before_its_copies() {
    let text = "fma R2 =; mov R3 = R2; stl R3; op R2 R3 =; store R2 R3; ldl R2 =; store R2";
    let makers = vec![(Some(3), 2, 0), (Some(0), 1, 1)];
    assert_eq!(cause(text, spills(SpillKind::Memory, 2, 5)), (3, None, makers));
}

#[test]
fn a_part_that_spills_is_held_against_its_own_budget() {
    // The first part needs four registers and has them. The second needs three and has two.
    let text = "@P0 jump 5; op; op R2 R3 R4 R5 =; store R2 R3 R4 R5; exit; \
        op; fma R2 =; stl R2; @P0 jump 9; op R2 R3 =; store R2 R3; ldl R2 =; store R2";
    let idioms = spills(SpillKind::Memory, 7, 11);
    assert_eq!(cause(text, idioms.clone()).0, 2);
    let (index, budget, _) =
        cause(text, Idioms { register_budgets: vec![(InstId(1), 4), (InstId(5), 2)], ..idioms });
    assert_eq!((index, budget), (9, Some(2)));
}

#[test]
fn a_local_array_is_one_that_is_read() {
    let idioms = || Idioms { local_accesses: vec![InstId(0), InstId(1)], ..Idioms::default() };
    assert_eq!(found("stl R2; ldl R3 = R4", idioms()), [("local-array", Medium, vec![1])]);
    assert_eq!(found("stl R2; stl R3", idioms()), []);
}

#[test]
fn the_frame_of_a_sine_is_no_array() {
    let kinds = |stack_bytes| {
        let mut kernel = kernel();
        kernel.resources.stack_bytes = Some(stack_bytes);
        let slow_paths = vec![(InstId(0), SlowPath::Trigonometry)];
        let idioms = Idioms { local_accesses: vec![InstId(1)], slow_paths, ..Idioms::default() };
        Vec::from_iter(found_in(&kernel, None, "op; ldl R2 =", idioms).iter().map(|it| it.0))
    };
    assert_eq!(kinds(32), ["trigonometry"]);
    assert_eq!(kinds(256), ["local-array", "trigonometry"]);
}

#[test]
fn a_wait_is_early_right_behind_a_lone_load_in_a_loop() {
    let early = found("load R1 = R0; wait; store R1; @P0 jump 0", loads(&[(0, 0)]));
    assert_eq!(early, [("early-wait", Medium, vec![1])]);
    let far = format!("load R1 = R0; {} wait; store R1; @P0 jump 0", "op;".repeat(8));
    for (twin, idioms) in [
        ("load R1 = R0; wait; store R1", loads(&[(0, 0)])),
        ("wait; store R1; load R1 = R0; @P0 jump 0", loads(&[(2, 0)])),
        ("load R1 = R0; load R2 = R0; wait; store R1 R2; @P0 jump 0", loads(&[(0, 0), (1, 64)])),
        (&far, loads(&[(0, 0)])),
    ] {
        assert_eq!(found(twin, idioms), [], "{twin}");
    }
}

#[test]
fn doubles_are_a_finding_between_floats() {
    let found = |text| found(text, Idioms::default());
    let between = found("widen R2 = R0; dmul R2 = R2; narrow R0 = R2");
    assert_eq!(between, [("double-precision", Low, vec![1])]);
    assert_eq!(found("widen R2 = R0; dmul R2 = R2; store R2"), []);
}

#[test]
fn slow_paths_and_calls_weigh_more_in_the_inner_loop() {
    let text = "op; op; @P0 jump 1";
    let at = |index, path| {
        found(text, Idioms { slow_paths: vec![(InstId(index), path)], ..Idioms::default() })
    };
    for (path, name) in [
        (SlowPath::IntegerDivision, "integer-division"),
        (SlowPath::FloatDivision, "float-division"),
        (SlowPath::SquareRoot, "square-root"),
        (SlowPath::Trigonometry, "trigonometry"),
    ] {
        assert_eq!([at(0, path), at(1, path)], [[(name, Low, vec![0])], [(name, Medium, vec![1])]]);
    }
    // A compare-and-swap outside a loop is what the source asked for.
    assert_eq!(at(0, SlowPath::AtomicLoop), []);
    assert_eq!(at(1, SlowPath::AtomicLoop), [("atomic-loop", Medium, vec![1])]);
    let calls = Idioms { calls: vec![(InstId(0), None), (InstId(1), None)], ..Idioms::default() };
    assert_eq!(found(text, calls), [("calls", Medium, vec![1, 0])]);
}

#[test]
fn slow_paths_on_doubles_are_counted_apart() {
    let (kernel, path) = (kernel(), SlowPath::SquareRoot);
    let slow_paths = InstId::up_to(3).map(|index| (index, path)).collect();
    let idioms =
        Idioms { slow_paths, double_paths: vec![InstId(0), InstId(2)], ..Idioms::default() };
    let context = context(&kernel, "op; op; op", idioms);
    let findings = context.explain(&GivenLaunch::default()).unwrap().findings;
    assert_eq!(findings[0].detail, Detail::SlowPath { path, doubles: 2 });
}

#[test]
fn loads_are_narrow_if_they_are_neighbours_behind_one_address() {
    let text = |third| format!("load R1 = R0; load R2 = R0; {third}; load R3 = R0; load R4 = R0");
    let spaced = |step| loads(&[(0, 0), (1, step), (3, 2 * step), (4, 3 * step)]);
    assert_eq!(found(&text("op"), spaced(4)), [("narrow-loads", Low, vec![0])]);
    assert_eq!(found(&text("op"), spaced(8)), []);
    assert_eq!(found(&text("op R0 = R0"), spaced(4)), []);
}

#[test]
fn a_loop_is_load_heavy_if_it_loads_both_factors_of_each_product() {
    let with = |more| {
        let text =
            format!("load R1 = R0; load R2 = R0; wait; fma R3 = R1 R2 R3; {more}; @P0 jump 0");
        found(&text, Idioms::default())
    };
    assert_eq!(with("op"), [("load-heavy-loop", Low, vec![5])]);
    assert_eq!(with("fma R4 = R1 R2 R4"), []);
    assert_eq!(with("store R3"), []);
}
