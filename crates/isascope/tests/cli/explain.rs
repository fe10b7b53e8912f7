//! `explain` on committed files. `vendor::explain` compiles a kernel and a twin for each finding.

use serde_json::Value;

use crate::support::{Scratch, assert_contains, built, bytes, fields_of, isascope, sample};

pub fn findings(kernel: &Value) -> &[Value] {
    kernel["findings"].as_array().unwrap()
}

pub fn finding<'kernel>(kernel: &'kernel Value, kind: &str) -> Option<&'kernel Value> {
    findings(kernel).iter().find(|finding| finding["kind"] == kind)
}

fn kinds(arguments: &str, file: &str) -> Vec<String> {
    fields_of(findings(&isascope(arguments).arg(built(file)).kernels()[0]), "kind")
}

#[test]
fn a_stack_frame_is_not_a_spill() {
    // `ptxas -v` gives no spill for `table`, and 84 bytes each way for `crowded`.
    let table = kinds("explain -k table", "frames.cubin");
    assert!(
        table.contains(&"local-array".to_owned()) && !table.contains(&"spills".to_owned()),
        "{table:?}"
    );
    let crowded = isascope("explain -k crowded").arg(built("frames.cubin")).kernels().remove(0);
    assert_eq!(fields_of(findings(&crowded), "kind severity loop_depth"), ["spills medium 0"]);
    let outside = &findings(&crowded)[0]["spills"]["kinds"]["memory"]["outside"];
    assert_eq!(
        fields_of(std::slice::from_ref(outside), "stores loads store_bytes load_bytes"),
        ["21 21 84 84"]
    );
}

#[test]
fn the_cause_of_a_spill_is_the_line_that_made_the_values() {
    let kernel = isascope("explain").arg(sample("filters.cubin")).kernels().remove(0);
    let spills = &findings(&kernel)[0];
    assert_eq!(
        fields_of(std::slice::from_ref(spills), "kind severity loop_depth"),
        ["spills high 1"]
    );
    // The source has 40 sums, all updated on line 10.
    let most = &spills["spills"]["cause"]["values"][0];
    assert_eq!((&most["registers"], &most["source"]["line"]), (&40.into(), &10.into()));
    // `ptxas -v` gives 444 bytes of stores and 316 of loads.
    let memory = &spills["spills"]["kinds"]["memory"];
    let total = |field| {
        ["in_loops", "outside"]
            .map(|part| memory[part][field].as_u64().unwrap())
            .iter()
            .sum::<u64>()
    };
    assert_eq!((total("store_bytes"), total("load_bytes")), (444, 316));

    let text = isascope("explain").arg(sample("filters.cubin")).stdout();
    assert_contains(
        &text,
        &["filters.cu:10  sum.x += x * tap.x", "the kernel has 32", "try: ", "static analysis"],
    );
}

#[test]
fn the_inner_loop_has_its_traffic_and_the_sum_of_its_stalls() {
    let kernel = isascope("explain").arg(sample("filters.cubin")).kernels().remove(0);
    let inner = &kernel["inner_loop"];
    // An iteration loads a float and ten float4, and does a product in double and 40 FMAs.
    assert_eq!((&inner["memory"]["global"]["bytes"], &inner["float"]), (&164.into(), &41.into()));
    let listing = isascope("disasm").arg(sample("filters.cubin")).kernels().remove(0);
    let [first, last] =
        ["start", "repeat"].map(|end| inner[end]["offset"].as_u64().unwrap() as usize / 16);
    let stalls = listing["instructions"].as_array().unwrap()[first..=last].iter();
    let sum: u64 = stalls.map(|each| each["controls"]["stall"].as_u64().unwrap()).sum();
    assert_eq!(inner["least_issue_cycles"], sum);
}

#[test]
fn a_launch_is_refused_only_past_the_limit() {
    // gfx942 gives a block 65,536 bytes of LDS.
    let file = "amd/acc.gfx942.hsaco";
    assert_eq!(kinds("explain --dynamic-shared 65537", file), ["cannot-launch"]);
    assert_eq!(kinds("explain --dynamic-shared 65536", file), [""; 0]);
}

#[test]
fn a_step_is_a_finding_only_when_it_is_near() {
    // Two blocks fit into 65,536 bytes from 32,768 down.
    let file = "amd/acc.gfx942.hsaco";
    assert_eq!(kinds("explain --dynamic-shared 33000", file), ["occupancy-step"]);
    assert_eq!(kinds("explain --dynamic-shared 40000", file), [""; 0]);
}

#[test]
fn a_tuned_kernel_has_no_findings() {
    let text = isascope("explain -k saxpy").arg(sample("saxpy.hipfb")).stdout();
    assert_contains(&text, &["no findings", "0 findings in 2 kernels"]);
}

#[test]
fn findings_are_ranked_and_can_be_cut() {
    let csv = isascope("explain --format csv --dynamic-shared 999999")
        .arg(sample("filters.cubin"))
        .stdout();
    let rows = Vec::from_iter(
        csv.lines().skip(1).map(|row| Vec::from_iter(row.split(',').skip(1).take(3)).join(" ")),
    );
    assert_eq!(rows[..2], ["1 cannot-launch error", "2 spills high"]);
    let worst = isascope("explain --min-severity high")
        .arg(sample("filters.cubin"))
        .arg(built("frames.cubin"))
        .kernels();
    assert_eq!(
        (fields_of(&worst, "name"), findings(&worst[0]).len()),
        (vec!["filters".to_owned()], 1)
    );
}

#[test]
fn mutated_code_never_crashes_an_analysis() {
    let scratch = Scratch::new();
    let mut rng = fastrand::Rng::with_seed(5);
    let seeds = [
        "calls.cubin",
        "frames.cubin",
        "amd/v5.hsaco",
        "amd/v6.hsaco",
        "lines/divide.ptx",
        "lines/wave.s",
    ];
    for (number, name) in seeds.iter().cycle().take(600).enumerate() {
        let mut content = bytes(name);
        for _ in 0..rng.usize(1..24) {
            let at = rng.usize(..content.len());
            match content[at] {
                b'0'..=b'9' => content[at] = rng.u8(b'0'..=b'9'),
                _ if name.contains("lines/") => {}
                _ => content[at] ^= 1 << rng.u8(..8),
            }
        }
        scratch.write(&format!("{number}-{}", name.replace('/', "-")), content);
    }
    for command in
        ["explain", "live --format json", "live --source", "waits", "graph", "disasm --live --deps"]
    {
        let outcome = isascope(command).arg(scratch.root()).finish();
        assert!(
            matches!(outcome.status, 0 | 2) && outcome.stdout.len() > 50_000,
            "{command}: {}",
            outcome.stderr
        );
    }
}
