//! Findings in committed files. The command's `vendor::explain` compiles a kernel and a twin for each.

use isascope_library::{GivenLaunch, Kernel};
use isascope_results::types::SpillCount;

use crate::files::{built, sample};
use crate::support::{fields, instructions, named, read};

fn kinds(kernel: &Kernel, dynamic_shared_bytes: Option<u64>) -> Vec<&'static str> {
    let launch = GivenLaunch::new(None, dynamic_shared_bytes);
    kernel.explain(&launch).unwrap().findings.iter().map(|it| it.kind).collect()
}

#[test]
fn a_stack_frame_is_not_a_spill() {
    // `ptxas -v` gives no spill for `table`, and 84 bytes each way for `crowded`.
    let table = kinds(&named("table", built("frames.cubin"))[0], None);
    assert!(table.contains(&"local-array") && !table.contains(&"spills"), "{table:?}");
    let crowded = named("crowded", built("frames.cubin"))[0].findings().unwrap();
    assert_eq!(fields(&crowded, "kind severity loop_depth"), ["spills medium 0"]);
    let outside = &crowded[0].spills.as_ref().unwrap().kinds["memory"].outside;
    assert_eq!(fields(&[outside], "stores loads store_bytes load_bytes"), ["21 21 84 84"]);
}

#[test]
fn the_cause_of_a_spill_is_the_line_that_made_the_values() {
    let finding = read(sample("filters.cubin"))[0].findings().unwrap().remove(0);
    assert_eq!((finding.kind, finding.severity, finding.loop_depth), ("spills", "high", Some(1)));
    let spills = finding.spills.unwrap();
    // The source has 40 sums, all updated on line 10.
    let most = spills.cause.unwrap().values.remove(0);
    assert_eq!((most.registers, most.source.unwrap().line), (40, 10));
    // `ptxas -v` gives 444 bytes of stores and 316 of loads.
    let memory = &spills.kinds["memory"];
    let total = |bytes: fn(&SpillCount) -> u64| bytes(&memory.in_loops) + bytes(&memory.outside);
    assert_eq!((total(|it| it.store_bytes), total(|it| it.load_bytes)), (444, 316));
}

#[test]
fn the_inner_loop_has_its_traffic_and_the_sum_of_its_stalls() {
    let kernel = &read(sample("filters.cubin"))[0];
    let inner = kernel.explain(&GivenLaunch::default()).unwrap().inner_loop.unwrap();
    // An iteration loads a float and ten float4, and does a product in double and 40 FMAs.
    assert_eq!((inner.memory["global"].bytes, inner.float), (Some(164), 41));
    let [first, last] = [inner.start, inner.repeat].map(|end| end.offset as usize / 16);
    let body = &instructions(kernel)[first..=last];
    let sum = body.iter().map(|it| u64::from(it.controls.as_ref().unwrap().stall)).sum();
    assert_eq!(inner.least_issue_cycles, Some(sum));
}

#[test]
fn a_launch_is_refused_only_past_the_limit() {
    // gfx942 gives a block 65,536 bytes of LDS.
    let kernel = &read(built("amd/acc.gfx942.hsaco"))[0];
    assert_eq!(kinds(kernel, Some(65537)), ["cannot-launch"]);
    assert_eq!(kinds(kernel, Some(65536)), [""; 0]);
}

#[test]
fn a_step_is_a_finding_only_when_it_is_near() {
    // Two blocks fit into 65,536 bytes from 32,768 down.
    let kernel = &read(built("amd/acc.gfx942.hsaco"))[0];
    assert_eq!(kinds(kernel, Some(33000)), ["occupancy-step"]);
    assert_eq!(kinds(kernel, Some(40000)), [""; 0]);
}

#[test]
fn a_tuned_kernel_has_no_findings() {
    let kernels = named("saxpy", sample("saxpy.hipfb"));
    assert_eq!(Vec::from_iter(kernels.iter().map(|it| kinds(it, None))), [[""; 0]; 2]);
}
